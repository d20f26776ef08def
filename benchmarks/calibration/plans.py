"""The power that studies of the planned size really have, when run through compare or gate."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

import nofluke
from benchmarks.calibration.scenario import stream
from benchmarks.calibration.scores import Drawn, compared, lead

LEAST_AT_N, MOST_BELOW_N = 0.77, 0.83


@dataclass(frozen=True)
class Planned:
    name: str
    plan: Callable[[], object]
    draw: Callable[[np.random.Generator, int], Drawn]
    succeeds: Callable[[Drawn], bool] = lambda drawn: (
        compared(drawn).pair("0", "1").verdict == "better"
    )


@cache
def size(planned):
    return planned.plan().n_needed


def judge(planned, study):
    """Whether a study of the planned size succeeds, and whether one a unit smaller does."""
    rng, n = stream(planned.name, study), size(planned)
    return [planned.succeeds(planned.draw(rng, count)) for count in (n, n - 1)]


def normal(axis, gain, sd, rng, n):
    return Drawn(lead(gain)[:, None] + rng.normal(0, sd, (2, n)), (axis,), ())


def folds(rng, n):
    d = 1.1 + rng.normal(size=n) + rng.normal() / 3
    return Drawn([d, np.zeros(n)], ("fold",), (), {"test_fraction": 0.1})


def right_and_wrong(gain, disagreement, rng, n):
    shares = [(disagreement + gain) / 2, (disagreement - gain) / 2, 1 - disagreement]
    outcome = rng.choice(3, n, p=shares)
    return Drawn([1.0 * (outcome != 1), 1.0 * (outcome != 0)], ("item",), ())


def clusters(rng, n):
    d = 0.3 + rng.normal(0, np.sqrt(0.2), (n, 1)) + rng.normal(0, np.sqrt(0.8), (n, 10))
    return Drawn([d, np.zeros_like(d)], ("cluster", "item"), ())


def suite(rng, n):
    scores = (
        lead(0.1)[:, None, None] + np.linspace(0, 2, 26)[:, None] + rng.normal(0, 0.4, (2, 26, n))
    )
    return Drawn(scores, ("task", "run"), (), {"aggregate": "iqm"})


def rates(rng, n):
    return {"model": [0, 1], "accuracy": rng.binomial(n, [0.9, 0.85]) / n, "n": [n, n]}


def summary_wins(table):
    return nofluke.compare(table).pair("0", "1").verdict == "better"


def passes(margin, drawn):
    return bool(nofluke.gate(drawn.table(), candidate="0", baseline="1", margin=margin))


def from_numbers(design, **numbers):
    return partial(nofluke.plan, design=design, **numbers)


def from_large_pilot(draw, difference):
    pilot = draw(np.random.default_rng(0), 500)
    return nofluke.plan(pilot.table(), difference=difference, **pilot.options)


def from_typical_pilot(draw, size, difference):
    """The median plan, for a design in which no pilot is large enough to give the true spread."""
    pilots = (draw(np.random.default_rng(seed), size) for seed in range(101))
    found = [nofluke.plan(each.table(), difference=difference, **each.options) for each in pilots]
    return sorted(found, key=lambda plan: plan.n_needed)[50]


HALF = np.sqrt(0.5)
PLANS = [
    *(
        Planned(
            f"datasets, effect {gain}",
            from_numbers("datasets", sd=1, difference=gain),
            partial(normal, "dataset", gain, HALF),
        )
        for gain in (0.5, 1.2)
    ),
    *(
        Planned(
            f"runs, effect {gain}",
            from_numbers("runs", sd=1, difference=gain),
            partial(normal, "run", gain, 1),
        )
        for gain in (0.8, 2.0)
    ),
    Planned("folds", from_numbers("folds", sd=1, difference=1.1), folds),
    Planned(
        "items, right or wrong",
        from_numbers("items", disagreement=0.15, difference=0.05),
        partial(right_and_wrong, 0.05, 0.15),
    ),
    Planned(
        "items, graded",
        from_numbers("items", sd=1, difference=0.2),
        partial(normal, "item", 0.2, HALF),
    ),
    Planned(
        "items in clusters",
        from_numbers("items", sd=1, difference=0.3, cluster_size=10, icc=0.2),
        clusters,
    ),
    Planned("suite, from a pilot of 500 runs", partial(from_large_pilot, suite, 0.1), suite),
    Planned(
        "summaries, rates",
        from_numbers("summaries", accuracy=0.85, difference=0.05),
        rates,
        summary_wins,
    ),
    *(
        Planned(
            f"gate, {name}",
            from_numbers(design, sd=1, margin=margin),
            partial(normal, axis, 0.0, sd),
            partial(passes, margin),
        )
        for name, design, axis, sd, margin in (
            ("datasets", "datasets", "dataset", HALF, 0.5),
            ("runs", "runs", "run", 1, 1.0),
            ("graded items", "items", "item", HALF, 0.2),
        )
    ),
    Planned(
        "gate, right or wrong",
        from_numbers("items", disagreement=0.05, margin=0.02),
        partial(right_and_wrong, 0.0, 0.05),
        partial(passes, 0.02),
    ),
]
