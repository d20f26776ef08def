"""False wins between forecasts and between learning curves, and the band for two curves."""

from functools import partial

import numpy as np
from scipy import signal, stats

from benchmarks.calibration.gates import MARGIN, normal_interval, our_gate
from benchmarks.calibration.plans import Planned, from_typical_pilot
from benchmarks.calibration.scenario import ALPHA, OURS, Finding, Scenario
from benchmarks.calibration.scores import Drawn, lead, our_verdicts
from nofluke.stats.bands import difference_band

DETECTABLE = 2.8  # standard errors: a test that knew the variance would have 80% power


def ar1(phi, rng, shape):
    """Stationary from the start, with variance 1."""
    shocks = rng.normal(size=shape)
    shocks[..., 1:] *= np.sqrt(1 - phi**2)
    return signal.lfilter([1], [1, -phi], shocks)


def series(noise, correlations, effect):
    n = len(noise)
    error = np.sqrt((2 * correlations @ (1 - np.arange(n) / n) - 1) / n)
    return Drawn(
        [noise + effect * error, np.zeros(n)], ("time",), tuple(lead(effect)), {"time": "time"}
    )


def persistent(phi, n, rng, effect):
    return series(ar1(phi, rng, n), phi ** np.arange(n), effect)


def overlapping(horizon, n, rng, effect):
    noise = np.convolve(rng.normal(size=n + horizon - 1), np.ones(horizon), "valid")
    return series(noise / np.sqrt(horizon), np.maximum(1 - np.arange(n) / horizon, 0), effect)


def drifting(n, rng, effect):
    """A faint drift, with a memory of a fortieth of the period, makes half the mean's variance."""
    phi, lags = 1 - 40 / n, np.arange(n)
    share = (1 - phi) / 2
    noise = np.sqrt(share) * ar1(phi, rng, n) + np.sqrt(1 - share) * rng.normal(size=n)
    return series(noise, np.where(lags, share * phi**lags, 1), effect)


def at_the_margin(rng, effect):
    d = effect - MARGIN + MARGIN * 1.5 * ar1(0.8, rng, 200)
    return Drawn([d, np.zeros(200)], ("time",), (), {"time": "time"})


def with_a_lead(rng, n):
    return Drawn([0.3 + ar1(0.8, rng, n), np.zeros(n)], ("time",), (), {"time": "time"})


def bartlett(lags_for, drawn):
    d = np.subtract(*drawn.scores)
    n, centred, lags = len(d), d - d.mean(), lags_for(len(d))
    weighted = sum((1 - k / (lags + 1)) * centred[k:] @ centred[:-k] for k in range(1, lags + 1))
    reach = stats.t.isf(ALPHA / 2, n - 1) * np.sqrt(centred @ centred + 2 * weighted) / n
    wins = [(0, 1)] * bool(d.mean() > reach) + [(1, 0)] * bool(d.mean() < -reach)
    return drawn.finding(wins, 2 * reach)


def curves(phi, spreads, rng, effect):
    """Runs differ in their plateau, and wander about it. Model 0 draws ahead as both learn."""
    progress = 1 - np.exp(-np.arange(1, 201) / 40)
    luck = progress * rng.normal(size=(2, 5, 1)) + ar1(phi, rng, (2, 5, 200))
    scores = progress * (10 + lead(effect)[:, None, None]) + np.reshape(spreads, (2, 1, 1)) * luck
    return Drawn(scores, ("run", "step"), tuple(lead(effect)))


def steps_as_runs(drawn):
    result = stats.ttest_ind(*drawn.scores.mean(axis=1), equal_var=False)
    winner = (0, 1) if result.statistic > 0 else (1, 0)
    return drawn.finding([winner] * bool(result.pvalue <= ALPHA))


def banded(gap, reach):
    return Finding(np.any(np.abs(gap) > reach), np.any(gap > reach), 2 * np.median(reach))


def our_band(drawn):
    return banded(*difference_band(*drawn.scores, ALPHA))


def welch_band(alpha, drawn):
    low, high = stats.ttest_ind(*drawn.scores, equal_var=False).confidence_interval(1 - alpha)
    return banded((high + low) / 2, (high - low) / 2)


SERIES = {
    "independent, n = 200": partial(persistent, 0.0, 200),
    "AR(1) 0.8, n = 200": partial(persistent, 0.8, 200),
    "AR(1) 0.95, n = 1,000": partial(persistent, 0.95, 1000),
    "overlapping 24-step forecasts, n = 1,000": partial(overlapping, 24, 1000),
    "AR(1) 0.95, n = 50": partial(persistent, 0.95, 50),
    "a slow drift under noise, n = 17,472": partial(drifting, 17_472),
}
CURVES = {
    "smooth": partial(curves, 0.99, (1, 1)),
    "rough": partial(curves, 0.0, (1, 1)),
    "unequal spreads": partial(curves, 0.8, (1.35, 0.4)),
}
SCENARIOS = [
    *(
        Scenario(
            name=f"Series: {name}",
            error="False wins",
            most_wrong=0.065,
            effect=DETECTABLE,
            draw=draw,
            methods={
                OURS: our_verdicts,
                "Paired t": partial(bartlett, lambda n: 0),
                "Newey-West": partial(bartlett, lambda n: int(4 * (n / 100) ** (2 / 9))),
            },
        )
        for name, draw in SERIES.items()
    ),
    Scenario(
        name="Gate, series, AR(1) 0.8, n = 200",
        error="passes",
        effect=MARGIN,
        draw=at_the_margin,
        methods={OURS: our_gate, "normal interval": normal_interval},
    ),
    Scenario(
        name="Learning curves, 5 runs × 200 steps",
        error="False wins",
        effect=3.0,
        draw=partial(curves, 0.8, (1, 1)),
        methods={OURS: our_verdicts, "Steps as runs": steps_as_runs},
    ),
    *(
        Scenario(
            name=f"Band for learning curves, 5 runs × 200 steps, {name}",
            error="Misses",
            most_wrong=0.07,
            effect=4.0,
            draw=draw,
            methods={
                OURS: our_band,
                "Welch at each step": partial(welch_band, ALPHA),
                "Bonferroni": partial(welch_band, ALPHA / 200),
            },
        )
        for name, draw in CURVES.items()
    ),
]
PLANS = [
    Planned(
        "series, AR(1) 0.8, from a typical pilot of 2,000",
        partial(from_typical_pilot, with_a_lead, 2000, 0.3),
        with_a_lead,
    )
]
