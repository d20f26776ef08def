"""How often `interval` misses one model's true metric, on 200 items."""

from functools import cache, partial

import numpy as np

import nofluke
from benchmarks.calibration.scenario import OURS, Finding, Scenario
from nofluke.stats.metrics import metric_of


def predictions(name, rng, effect, items=200):
    if (takes := metric_of(name).takes) == "numbers":
        signal = rng.normal(size=items)
        return {"label": signal + 0.6 * rng.normal(size=items), "prediction": signal}
    chances = rng.beta(1, 2, items)
    labels = 1.0 * (rng.random(items) < chances**1.1)
    return {"label": labels, "prediction": 1.0 * (chances > 0.5) if takes == "either" else chances}


@cache
def truth(name):
    metric, columns = (
        metric_of(name),
        predictions(name, np.random.default_rng(0), 0, 10**6).values(),
    )
    return (
        metric.sums(*columns) if metric.sums else metric.weighted(*columns, np.ones((1, 10**6)))[0]
    )


def covered(name, table):
    found = nofluke.interval(table, metric=name, resamples=400)
    return Finding(not found.low <= truth(name) <= found.high, False, found.high - found.low)


SCENARIOS = [
    Scenario(
        name=f"One model's {name}, 200 items",
        error="misses",
        most_wrong=0.07,
        effect=0.0,
        draw=partial(predictions, name),
        methods={OURS: partial(covered, name)},
    )
    for name in (
        "r2",
        "pearson",
        "spearman",
        "kappa",
        "average_precision",
        "sensitivity@0.9",
        "ece",
    )
]
