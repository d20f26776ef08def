"""How often a gate passes a candidate that is worse by exactly the margin.

In each twin the candidate is as good as the baseline.
"""

from functools import partial

import numpy as np
from scipy import stats

import nofluke
from benchmarks.calibration.scenario import ALPHA, OURS, Finding, Scenario
from benchmarks.calibration.scores import NOISES, Drawn, lead

MARGIN = 0.02


def passing(passed, width=np.nan):
    return Finding(passed, passed, width)


def gated(table, **options):
    result = nofluke.gate(table, candidate="0", baseline="1", margin=MARGIN, **options)
    (check,) = result.to_dict()["checks"]
    return passing(bool(result), np.inf if check["low"] is None else check["high"] - check["low"])


def our_gate(drawn):
    return gated(drawn.table(), **drawn.options)


def our_summary_gate(drawn):
    scores = np.array(drawn.scores)
    table = {"model": [0, 1], "n": [scores.shape[1]] * 2}
    if drawn.axes == ("item",):
        return gated(table | {"accuracy": scores.mean(axis=1)})
    return gated(table | {"mean": scores.mean(axis=1), "sd": scores.std(axis=1, ddof=1)})


def normal_interval(drawn):
    """Every score counts as independent, and is paired where the table pairs it."""
    d = np.ravel(drawn.scores[0]) - np.ravel(drawn.scores[1])
    reach = stats.norm.isf(ALPHA) * d.std(ddof=1) / np.sqrt(len(d))
    return passing(d.mean() - reach > -MARGIN, 2 * reach)


def t_on_units(drawn, paired=True):
    x, y = (np.reshape(scores, (len(scores), -1)).mean(axis=1) for scores in drawn.scores)
    result = stats.ttest_rel(x, y) if paired else stats.ttest_ind(x, y, equal_var=False)
    low, high = result.confidence_interval(1 - 2 * ALPHA)
    return passing(low > -MARGIN, high - low)


def noisy(axis, count, sd, noise, rng, effect):
    truth = lead(effect - MARGIN)
    scores = 0.8 + truth[:, None] + sd * NOISES[noise](rng, (2, count))
    return Drawn(scores, (axis,), tuple(truth))


def collapsing(rng, effect):
    """The whole loss comes from 2 of the 30 data sets."""
    scores = 0.8 + rng.normal(0, 0.01, (2, 30))
    scores[0, :2] -= 15 * (MARGIN - effect)
    return Drawn(scores, ("dataset",), tuple(lead(effect - MARGIN)))


def folds(rng, effect):
    """Fold differences that are correlated as the corrected test supposes."""
    d = effect - MARGIN + 0.02 * (rng.normal(size=50) + rng.normal() / 3)
    return Drawn([0.8 + d, np.full(50, 0.8)], ("fold",), (), {"test_fraction": 0.1})


def disagreeing(n, either_way, rng, effect):
    loss = MARGIN - effect
    outcome = rng.choice(3, n, p=[either_way, either_way + loss, 1 - 2 * either_way - loss])
    both_right = (outcome == 2) & (rng.random(n) < 0.8)
    return Drawn(
        1.0 * np.array([both_right | (outcome == model) for model in (0, 1)]), ("item",), ()
    )


def sparse_losses(rng, effect):
    """Graded scores that are the same but for rare falls."""
    baseline = rng.uniform(0.5, 1, 200)
    falls = (rng.random(200) < (MARGIN - effect) / 0.5) * 0.5
    return Drawn([baseline - falls + rng.normal(0, 0.01, 200), baseline], ("item",), ())


def nested(axes, shape, options, rng, effect):
    """A model's luck on each cluster or run, and on each item within it."""
    luck = rng.normal(0, 0.01, (2, shape[0], 1)) + rng.normal(0, 0.05, (2, *shape))
    return Drawn(0.8 + lead(effect - MARGIN)[:, None, None] + luck, axes, (), options)


def uneven_clusters(noise, rng, effect):
    cluster = np.repeat(np.arange(20), [100] * 3 + [5] * 17)
    luck = 0.01 * NOISES[noise](rng, 20)[cluster] + rng.normal(0, 0.01, len(cluster))
    baseline = rng.uniform(0.5, 0.9, len(cluster))
    return Drawn([baseline + effect - MARGIN + luck, baseline], ("item",), (), {"of": cluster})


def our_clustered_gate(drawn):
    return gated(drawn.table() | {"cluster": np.tile(drawn.options["of"], 2)})


def cluster_t_alone(drawn):
    table = drawn.table() | {"cluster": np.tile(drawn.options["of"], 2)}
    pair = nofluke.compare(table, alpha=2 * ALPHA).pair("0", "1")
    return passing(pair.low > -MARGIN, pair.high - pair.low)


def suite(rng, effect):
    scores = np.linspace(0.5, 0.9, 26) + rng.normal(0, 0.04, (2, 3, 26))
    shifted = scores + lead(effect - MARGIN)[:, None, None]
    return Drawn(shifted, ("run", "task"), (), {"aggregate": "iqm"})


def separate_rates(rng, effect):
    rates = 0.9 + lead(effect - MARGIN)
    return Drawn(1.0 * (rng.random((2, 2000)) < rates[:, None]), ("item",), ())


def passes(name, draw, ours=our_gate, paired=True):
    peers = {"normal interval": normal_interval, "t on units": partial(t_on_units, paired=paired)}
    return Scenario(
        name=f"Gate, {name}", error="passes", effect=MARGIN, draw=draw, methods={OURS: ours} | peers
    )


SCENARIOS = [
    *(
        passes(f"30 data sets, {noise}", partial(noisy, "dataset", 30, 0.03, noise))
        for noise in NOISES
    ),
    passes("30 data sets, a collapse on 2", collapsing),
    *(
        passes(f"5 runs, {noise}", partial(noisy, "run", 5, 0.012, noise), paired=False)
        for noise in NOISES
    ),
    passes("50 correlated folds", folds),
    passes("200 items, all disagreements one way", partial(disagreeing, 200, 0.0)),
    passes("1,000 items, disagreements both ways", partial(disagreeing, 1000, 0.03)),
    passes("200 graded items, rare large losses", sparse_losses),
    passes("20 clusters × 10 items", partial(nested, ("cluster", "item"), (20, 10), {})),
    passes(
        "4 retrainings × 300 items", partial(nested, ("run", "item"), (4, 300), {}), paired=False
    ),
    *(
        Scenario(
            name=f"Gate, 3 clusters of 100 and 17 of 5, {noise}",
            error="passes",
            effect=MARGIN,
            draw=partial(uneven_clusters, noise),
            methods={
                OURS: our_clustered_gate,
                "normal interval": normal_interval,
                "cluster-robust t": cluster_t_alone,
            },
        )
        for noise in ("normal", "skewed")
    ),
    passes("IQM of 3 runs × 26 tasks", suite, paired=False),
    passes("means of 5 runs", partial(noisy, "run", 5, 0.012, "normal"), our_summary_gate, False),
    passes("rates on 2,000 items", separate_rates, our_summary_gate, False),
]
