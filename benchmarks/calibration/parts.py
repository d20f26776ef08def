"""False claims among several scores or slices. In each twin, one model leads in the first only."""

from functools import partial

import numpy as np
from scipy import stats

import nofluke
from benchmarks.calibration.scenario import ALPHA, OURS, Finding, Scenario


def normal(shape, rng, effect):
    """Models × parts × units."""
    scores = rng.normal(size=(2, *shape))
    scores[0, 0] += effect
    return scores


def as_scores(scores):
    _, parts, items = scores.shape
    table = {"model": np.repeat(["a", "b"], items), "item": np.tile(np.arange(items), 2)}
    columns = {f"score_{part}": scores[:, part].ravel() for part in range(parts)}
    return nofluke.compare(table | columns, score=list(columns), higher_is_better=True)


def as_slices(scores):
    model, part, item = np.indices(scores.shape).reshape(3, -1)
    table = {
        "model": np.array(["a", "b"])[model],
        "item": part * scores.shape[2] + item,
        "topic": part,
        "score": scores.ravel(),
    }
    return nofluke.compare(table, score="score", by="topic")


def our_verdicts(compare, scores):
    result = compare(scores)
    pairs = [part.pair("a", "b") for part in result.parts.values()]
    claims = [pair.verdict != "inconclusive" for pair in (*pairs, *result.pairs)]
    return Finding(any(claims), pairs[0].verdict == "better", pairs[0].high - pairs[0].low)


def paired_t(scores, corrected):
    """With one real difference, Holm's first step is Bonferroni's."""
    result = stats.ttest_rel(*scores, axis=1)
    shown = result.pvalue <= ALPHA / (scores.shape[1] if corrected else 1)
    return Finding(shown.any(), shown[0] and result.statistic[0] > 0)


def false_wins(name, compare, shape, effect):
    return Scenario(
        name=name,
        error="false wins",
        effect=effect,
        draw=partial(normal, shape),
        methods={
            OURS: partial(our_verdicts, compare),
            "paired t": partial(paired_t, corrected=False),
            "with Bonferroni": partial(paired_t, corrected=True),
        },
    )


SCENARIOS = [
    false_wins("Parts: 10 slices of 50 items", as_slices, (10, 50), 0.75),
    false_wins("Parts: 5 scores on 100 items", as_scores, (5, 100), 0.5),
]
