"""The picked winner's interval, and the best score to expect of a search."""

from functools import cache, partial
from operator import itemgetter

import numpy as np
from scipy import special

from benchmarks.calibration.gates import MARGIN, our_gate
from benchmarks.calibration.plans import Planned, from_typical_pilot
from benchmarks.calibration.scenario import OURS, Finding, Scenario
from benchmarks.calibration.scores import Drawn, right_or_wrong
from nofluke.analyses.comparison.picked import picked_winner
from nofluke.api.options import study_from, table_from
from nofluke.designs import analysis_of
from nofluke.inference.family import best_first
from nofluke.inference.settings import Settings

# Quantile functions of a trial's score.
LAWS = {
    "normal": special.ndtri,
    "uniform": lambda u: u,
    "a long tail of failures": lambda u: -np.exp(-special.ndtri(u)),
    "a long tail of successes": lambda u: -np.log1p(-u),
    "rounded to 0.5 sd": lambda u: np.round(2 * special.ndtri(u)) / 2,
}


def settings_on_items(shared, rng, effect, items=200, skill=1.2):
    """`shared` is the sd of the items' difficulty, in logits."""
    skills = skill + 0.05 * rng.normal(size=40) + effect * (np.arange(40) == 0)
    nodes, weights = np.polynomial.hermite_e.hermegauss(40)
    truth = special.expit(skills[:, None] + shared * nodes) @ weights / weights.sum()
    scores = right_or_wrong(rng, skills[:, None] + shared * rng.normal(size=items))
    return Drawn(scores, ("item",), tuple(truth))


def settings_on_folds(rng, effect):
    drawn = settings_on_items(2.0, rng, effect, items=150)
    return Drawn(drawn.scores.reshape(40, 5, 30).mean(axis=2), ("fold",), drawn.truth)


def settings_on_runs(rng, effect):
    truth = 0.1 * rng.normal(size=10) + effect * (np.arange(10) == 0)
    return Drawn(rng.normal(truth[:, None], 1, (10, 5)), ("run",), tuple(truth))


def winners_intervals(draw, rng, effect):
    """It skips the 780 pairs, which cost far more than the winner."""
    drawn = draw(rng, effect)
    analysis = analysis_of(study_from(table_from(drawn.table(), {}), {}), Settings())
    estimates = analysis.estimates()
    order = best_first(analysis, estimates)
    both = picked_winner(analysis, estimates, order), estimates[order[0]]
    truth = drawn.truth[int(analysis.study.models[order[0]])]
    return [
        Finding(not each.low <= truth <= each.high, False, each.high - each.low) for each in both
    ]


def picked(name, draw, effect=0.0):
    return Scenario(
        name=f"Tuning, the best of {name}",
        error="misses",
        most_wrong=0.07,
        effect=effect,
        draw=partial(winners_intervals, draw),
        methods={OURS: itemgetter(0), "raw": itemgetter(1)},
    )


@cache
def true_best(law, budget):
    return LAWS[law](((np.arange(10**6) + 0.5) / 10**6) ** (1 / budget)).mean()


def trials(law, sizes, rng, effect):
    scores = [LAWS[law](rng.random(size)) + effect * (not m) for m, size in enumerate(sizes)]
    return Drawn(scores, ("trial",), (effect, 0.0))


def searched(drawn, budget):
    """The analysis alone, without the whole curve that a comparison adds."""
    study = study_from(table_from(drawn.table(), {}), {"trial": "trial", "budget": budget})
    return analysis_of(study, Settings(resamples=999))


def band(law, budget, drawn):
    found = searched(drawn, budget).estimates()[0]
    truth = true_best(law, budget) + drawn.truth[0]
    return Finding(not found.low <= truth <= found.high, False, found.high - found.low)


def verdict(budget, drawn):
    (low,), (high,) = searched(drawn, budget).contrasts(np.array([0]), np.array([1])).interval(0.95)
    return drawn.finding([(0, 1)] * int(low > 0) + [(1, 0)] * int(high < 0), high - low)


def at_the_margin(rng, effect):
    scores = rng.normal([[effect - MARGIN], [0]], MARGIN, (2, 30))
    return Drawn(scores, ("trial",), (), {"trial": "trial", "budget": 5, "resamples": 999})


def five_tries(rng, n):
    scores = rng.normal([[0.6], [0]], 1, (2, n))
    return Drawn(scores, ("trial",), (), {"trial": "trial", "budget": 5, "resamples": 999})


SCENARIOS = [
    picked("40 settings on 200 items", partial(settings_on_items, 3.0)),
    picked("40 settings on 200 items, with independent errors", partial(settings_on_items, 0.0)),
    picked("40 settings on 200 items, 91% right", partial(settings_on_items, 2.0, skill=3.5)),
    picked("40 settings on 5 folds of 30 rows", settings_on_folds),
    picked("10 settings on 5 runs", settings_on_runs),
    *(
        Scenario(
            name=f"Tuning, {budget} of {n} trials, {law}",
            error="misses",
            most_wrong=0.07,
            effect=0.0,
            draw=partial(trials, law, [n]),
            methods={OURS: partial(band, law, budget)},
        )
        for law, n, budget in [
            ("normal", 8, 8),
            ("normal", 30, 5),
            *((law, 30, 30) for law in LAWS),
        ]
    ),
    *(
        Scenario(
            name=f"Tuning, two searches of 30 and 60 trials, a budget of {budget}",
            error="false wins",
            effect=1.0,
            draw=partial(trials, "normal", [30, 60]),
            methods={OURS: partial(verdict, budget)},
        )
        for budget in (5, 30)
    ),
    Scenario(
        name="Gate, tuning, 30 trials and a budget of 5",
        error="passes",
        effect=MARGIN,
        draw=at_the_margin,
        methods={OURS: our_gate},
    ),
]
PLANS = [
    Planned(
        "tuning, a budget of 5, from a typical pilot of 100",
        partial(from_typical_pilot, five_tries, 100, 0.6),
        five_tries,
    )
]
