"""A judge that is off by 10 points, corrected by a few gold labels; and raters' agreement."""

from functools import partial

import numpy as np
from scipy import special, stats

import nofluke
from benchmarks.calibration.gates import passing
from benchmarks.calibration.scenario import ALPHA, OURS, Finding, Scenario

ITEMS, RATE = 2000, 0.7
# The chances that the judge accepts a right answer, and a wrong one.
JUDGES = {"lenient": (0.95, 0.45), "harsh": (6 / 7, 0.0)}
GOLD = {"score": "judge", "gold": "gold"}


def judging(rng, right, judge, labels):
    judged = rng.random(right.shape) < np.where(right, *JUDGES[judge])
    return np.where(np.arange(ITEMS) < labels, right, np.nan), 1.0 * judged


def one_model(judge, labels, rng, effect):
    return judging(rng, rng.random(ITEMS) < RATE + effect, judge, labels)


def covering(low, high):
    missed = not low <= RATE <= high
    return Finding(missed, missed, high - low)


def ours(drawn):
    found = nofluke.stats.powered_mean(*drawn)
    return covering(found.low, found.high)


def plain_ppi(drawn):
    """PPI++ with normal quantiles, as ppi-python computes it."""
    gold, judge = drawn
    y, f, rest = gold[~np.isnan(gold)], judge[~np.isnan(gold)], judge[np.isnan(gold)]
    weight = np.cov(y, f, ddof=0)[0, 1] / ((1 + len(y) / len(rest)) * judge.var(ddof=1))
    weight = np.clip(weight, 0, 1)
    error = np.sqrt(np.var(y - weight * f) / len(y) + np.var(weight * rest) / len(rest))
    estimate, reach = (
        np.mean(y - weight * f) + weight * rest.mean(),
        stats.norm.isf(ALPHA / 2) * error,
    )
    return covering(estimate - reach, estimate + reach)


def two_models(labels, rng, effect):
    """The judge is lenient to model 0 and harsh on model 1, which is right 70% of the time."""
    ease = 0.6 * rng.normal(size=ITEMS) + 0.8 * rng.normal(size=(2, ITEMS))
    right = ease < special.ndtri([[RATE + effect], [RATE]])
    gold, judge = np.hstack(
        [judging(rng, *each, labels) for each in zip(right, JUDGES, strict=True)]
    )
    model, item = np.indices(right.shape).reshape(2, -1)
    return {"model": model, "item": item, "judge": judge, "gold": gold}


def compared(table, **options):
    pair = nofluke.compare(table, **options).pair("0", "1")
    return Finding(pair.verdict != "inconclusive", pair.verdict == "better", pair.high - pair.low)


def gated(table):
    return passing(bool(nofluke.gate(table, candidate=0, baseline=1, margin=0.1, **GOLD)))


def raters(rng, effect):
    """Each of three gives the true class, of two, with a chance that makes α 0.7 + effect."""
    skill = (1 + np.sqrt(RATE + effect)) / 2
    return 1.0 * ((rng.random((50, 1)) < 0.5) == (rng.random((50, 3)) < skill))


def alpha(ratings):
    found = nofluke.stats.krippendorff_alpha(ratings)
    return covering(found.low, found.high)


SCENARIOS = [
    *(
        Scenario(
            name=f"Interval with a {judge} judge, {labels} gold labels",
            error="misses",
            most_wrong=0.07,
            effect=-1.1 / np.sqrt(labels),
            draw=partial(one_model, judge, labels),
            methods={OURS: ours, "plain PPI++": plain_ppi},
        )
        for judge in JUDGES
        for labels in (20, 50, 200)
    ),
    Scenario(
        name="A judge that favours one of two models, 50 gold labels",
        error="false wins",
        effect=0.18,
        draw=partial(two_models, 50),
        methods={
            OURS: partial(compared, **GOLD),
            "judge alone": partial(compared, score="judge"),
            "gold alone": partial(compared, score="gold", missing="drop"),
        },
    ),
    Scenario(
        name="Gate, a judge that favours the candidate, 100 gold labels",
        error="passes",
        effect=0.1,
        draw=lambda rng, effect: two_models(100, rng, effect - 0.1),
        methods={OURS: gated},
    ),
    Scenario(
        name="Interval for α of three judges or raters, 50 items",
        error="misses",
        most_wrong=0.07,
        effect=-0.25,
        draw=raters,
        methods={OURS: alpha},
    ),
]
