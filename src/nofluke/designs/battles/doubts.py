"""What can make a leaderboard misleading: position, style, and records that defy the ratings."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from scipy import special

from nofluke.core.arrays import Floats, Ints
from nofluke.core.errors import NoflukeError, listing
from nofluke.core.results import Caveat, Interval, bounds_of
from nofluke.designs.battles.study import BattlesStudy
from nofluke.inference.analysis import Supplement
from nofluke.inference.contrasts import Contrasts
from nofluke.inference.student import student_intervals
from nofluke.stats.ratings import ELO_SCALE
from nofluke.stats.strengths import Battles, Strengths, fit_strengths

if TYPE_CHECKING:
    from nofluke.designs.battles.analysis import BattlesAnalysis


def position_bias(study: BattlesStudy, confidence: float) -> Interval | None:
    """The first side's advantage in log odds, where the battles can tell it from strength."""
    battles = study.battles
    if not study.has_positions:
        return None
    covariates = np.column_stack([battles.covariates, np.ones(len(battles.count))])
    try:
        fit = fit_strengths(replace(battles, covariates=covariates))
    except NoflukeError:
        return None
    return _coefficient(fit, -1, confidence)


def _coefficient(fit: Strengths, place: int, confidence: float) -> Interval:
    at = np.array([place])
    error = np.sqrt(fit.covariance[at, at])
    return student_intervals(fit.coefficients[at], error, fit.df(at, at), confidence)[0]


def advantages(analysis: "BattlesAnalysis") -> Supplement:
    study, confidence, bias = analysis.study, analysis.settings.confidence, analysis.position_bias
    controls = {
        name: _coefficient(analysis.fit, len(study.rated) + place, confidence)
        for place, name in enumerate(study.controls)
    }

    def worth(effect: Interval) -> str:
        return (
            f"{effect.estimate:+.3f} in log odds ({100 * confidence:g}% CI {effect.low:+.3f} to "
            f"{effect.high:+.3f}), or {ELO_SCALE * effect.estimate:+.0f} Elo points"
        ).replace("-", "−")

    sentences = [
        f"A typical lead in {name} is worth {worth(effect)}. The ratings are for equal {name}."
        for name, effect in controls.items()
    ]
    if bias is not None and np.isfinite(bias.low):
        sentences.insert(
            0, f"Being on the side of '{study.roles['first']}' is worth {worth(bias)}."
        )
    return Supplement(
        json={
            "position_bias": bias and bounds_of(bias),
            "controls": [{"name": name, **bounds_of(each)} for name, each in controls.items()],
        },
        sentences=tuple(sentences),
    )


def uneven_positions(
    analysis: "BattlesAnalysis", a: Ints, b: Ints, contrasts: Contrasts
) -> Iterator[Caveat]:
    """A side's advantage cancels out only for models that are on each side about as often."""
    study, bias = analysis.study, analysis.position_bias
    if not study.has_positions:
        return
    battles, places = study.battles, analysis.places
    tilt = battles.by_model(battles.count, -battles.count) / battles.by_model(*[battles.count] * 2)
    gap = np.abs(tilt[places[a]] - tilt[places[b]])
    if bias is None and np.any(gap == 2):
        problem = "Some models never change sides, so any liking for one side counts as strength."
    elif bias is not None and bias.low * bias.high > 0:
        low, high = contrasts.interval(analysis.settings.confidence)
        shift = ELO_SCALE * abs(bias.estimate) * gap / 2
        if not np.any(shift > (high - low) / 8):
            return
        worst = np.argmax(shift / (high - low))
        problem = (
            f"One side has an advantage, and {study.models[a[worst]]} and "
            f"{study.models[b[worst]]} were not on it equally often, which moves their gap by "
            f"some {shift[worst]:.0f} points."
        )
    else:
        return
    yield Caveat(code="position_bias", message=f"{problem} Show each pair in both orders.")


def contradictions(analysis: "BattlesAnalysis", a: Ints, b: Ints, _: Contrasts) -> Iterator[Caveat]:
    """Pairs in which the model that is rated no higher clearly wins their own battles."""
    study, strengths = analysis.study, analysis.fit.coefficients
    battles, a, b = study.battles, analysis.places[a], analysis.places[b]
    if study.controls:
        return  # the raw record is then expected to differ
    scored = battles.scored
    lead = (scored - scored.T) / 2
    spread = _squared_leads(battles)
    z = lead / np.sqrt(np.maximum(spread + spread.T, 1e-300))
    met = max(int(np.count_nonzero((scored + scored.T)[a, b])), 1)
    upsets = (z > -special.ndtri(analysis.settings.alpha / 2 / met)) & (
        np.subtract.outer(strengths[: battles.models], strengths[: battles.models]) < 1e-9
    )
    found = [
        (i, j)
        for x, y in ((a, b), (b, a))
        for i, j in zip(x[upsets[x, y]], y[upsets[x, y]], strict=True)
    ]
    if found:
        records = (
            f"{study.rated[i]} beat {study.rated[j]} by {scored[i, j]:g} to {scored[j, i]:g}"
            for i, j in found
        )
        yield Caveat(
            code="record_contradicts_ratings",
            message=f"{listing(records, most=3)}, without being rated higher. One number a model "
            "does not describe these battles: for such a pair, trust its own record.",
        )


def _squared_leads(battles: Battles) -> Floats:
    """For each pair, the sum over independent units of the square of one model's lead."""
    if battles.clusters is None:
        return battles.by_pair(battles.squares - battles.wins + battles.count / 4)
    k, sides = battles.models, np.sort([battles.first, battles.second], axis=0).astype(np.int64)
    pair_and_cluster = battles.clusters.astype(np.int64) * k**2 + sides[0] * k + sides[1]
    cells, cell = np.unique(pair_and_cluster, return_inverse=True)
    leads = np.sign(battles.second - battles.first) * (battles.wins - battles.count / 2)
    return np.asarray(
        np.bincount(cells % k**2, np.bincount(cell, leads) ** 2, k**2), float
    ).reshape(k, k)
