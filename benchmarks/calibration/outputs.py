"""BLEU, WER, pass@5 and nDCG on 200 items, drawn from populations whose true scores are known.

Each item is one of a few kinds, and each output one of a few grades, so the truth is a finite sum.
"""

from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np
import polars as pl
from scipy import stats

import nofluke
from benchmarks.calibration.scenario import ALPHA, OURS, Finding, Scenario
from nofluke.stats.metrics import METRICS

ITEMS, KINDS, GRADES, SAMPLES = 200, 16, 6, 10
EASE = np.linspace(0.15, 0.85, KINDS)
MODEL = np.repeat(["a", "b"], ITEMS)
ITEM = np.tile(np.arange(ITEMS), 2)


@dataclass
class Study:
    table: pl.DataFrame
    options: dict
    truth: float  # of b
    by_item: np.ndarray  # each item's own score, for the peer

    @cached_property
    def result(self):
        return nofluke.compare(self.table, **self.options)


def graded(rng, effect):
    kind = rng.integers(KINDS, size=ITEMS)
    return kind, rng.binomial(GRADES - 1, EASE[kind] + [[effect], [0]])


CHANCES = stats.binom.pmf(np.arange(GRADES), GRADES - 1, EASE[:, None]) / KINDS


@cache
def sentences(metric):
    """References of skewed lengths, outputs with fewer faults at each grade, and their counts."""
    rng, segments = np.random.default_rng(0), []
    for length in np.geomspace(4, 40, KINDS).astype(int)[rng.permutation(KINDS)]:
        words = [f"w{word}" for word in rng.integers(300, size=length)]
        for faults in np.linspace(0.6, 0.05, GRADES):
            kept = [w if rng.random() > faults else rng.choice(["x", ""]) for w in words]
            segments.append(((" ".join(words),), " ".join(kept)))
    return segments, METRICS[metric].text.count(segments)[0]


def texts(metric, rng, effect):
    kind, grade = graded(rng, effect)
    (segments, counts), score = sentences(metric), METRICS[metric].text.from_sums
    drawn = (kind * GRADES + grade).ravel()
    table = {"reference": [segments[at][0][0] for at in drawn]}
    table |= {"hypothesis": [segments[at][1] for at in drawn], "model": MODEL, "item": ITEM}
    truth, by_item = score(CHANCES.ravel() @ counts), score(counts[drawn]).reshape(2, -1)
    return Study(pl.DataFrame(table), {"metric": metric}, truth, by_item)


def rankings(rng, effect):
    """The one relevant document stands at a rank that the grade sets, or past the cutoff."""
    ranks, (_, grade) = np.array([4, 4, 3, 2, 1, 1]), graded(rng, effect)
    rank, place = np.repeat(ranks[grade].ravel(), 4), np.tile([1, 2, 3, 4], 2 * ITEMS)
    table = {"model": np.repeat(MODEL, 4), "query": np.repeat(ITEM, 4), "score": -place}
    table["doc_id"] = np.where(place == rank, 0, place)
    gains = (ranks <= 3) / np.log2(1 + ranks)
    options = {"metric": "ndcg@3", "labels": {query: {0: 1} for query in range(ITEMS)}}
    return Study(pl.DataFrame(table), options, CHANCES.sum(axis=0) @ gains, gains[grade])


def samples(rng, effect):
    _, grade = graded(rng, effect)
    rates = np.array([0, 0.02, 0.1, 0.3, 0.7, 1])
    passed = rng.random((2, ITEMS, SAMPLES)) < rates[grade][..., None]
    table = {"model": np.repeat(MODEL, SAMPLES), "item": np.repeat(ITEM, SAMPLES)}
    table |= {"sample": np.tile(np.arange(SAMPLES), 2 * ITEMS), "passed": passed.ravel()}
    truth = CHANCES.sum(axis=0) @ (1 - (1 - rates) ** 5)
    return Study(
        pl.DataFrame(table), {"metric": "pass@5"}, truth, 1.0 * passed[..., :5].any(axis=2)
    )


def verdict(study):
    pair = study.result.pair("a", "b")
    return Finding(pair.verdict != "inconclusive", pair.verdict == "better", pair.high - pair.low)


def own_interval(study):
    """It rides on the same comparison, which is most of a study's cost."""
    (model,) = (model for model in study.result.models if model.name == "b")
    return Finding(not model.low <= study.truth <= model.high, False)


def t_on_items(study):
    is_found = stats.ttest_rel(*study.by_item).pvalue <= ALPHA
    return Finding(is_found, is_found)


SCENARIOS = [
    Scenario(
        name=f"Outputs: {name}, 200 items",
        error="false wins",
        effect=0.06,
        draw=draw,
        methods={OURS: verdict, peer: t_on_items, "a model's interval misses": own_interval},
    )
    for name, draw, peer in (
        ("BLEU", partial(texts, "bleu"), "t on sentence BLEU"),
        ("WER", partial(texts, "wer"), "t on sentence WER"),
        ("pass@5", samples, "t on the first 5 samples"),
        ("nDCG", rankings, "paired t"),
    )
]
