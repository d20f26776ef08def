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
from nofluke.stats.intervals import student_intervals
from nofluke.stats.ratings import ELO_SCALE
from nofluke.stats.strengths import Battles, Strengths, fit_strengths

if TYPE_CHECKING:
    from nofluke.designs.battles.analysis import BattlesAnalysis


def fit_with_sides(study: BattlesStudy) -> Strengths | None:
    """With the first side's advantage last, where the battles can tell it from strength."""
    battles = study.battles
    if not study.has_positions:
        return None
    covariates = np.column_stack([battles.covariates, np.ones(len(battles.count))])
    try:
        return fit_strengths(replace(battles, covariates=covariates))
    except NoflukeError:
        return None


def _coefficient(fit: Strengths, place: int, confidence: float) -> Interval:
    at = np.array([place])
    error = np.sqrt(fit.covariance[at, at])
    return student_intervals(fit.coefficients[at], error, fit.df(at, at), confidence)[0]


def advantages(analysis: "BattlesAnalysis") -> Supplement:
    study, confidence = analysis.study, analysis.settings.confidence
    sided = analysis.fit_with_sides
    bias = None if sided is None else _coefficient(sided, -1, confidence)
    controls = {
        name: _coefficient(analysis.fit, len(study.rated) + place, confidence)
        for place, name in enumerate(study.controls)
    }

    def worth(effect: Interval) -> str:
        return (
            f"{effect.estimate:+.3f} in log odds ({100 * confidence:g}% CI {effect.low:+.3f} to "
            f"{effect.high:+.3f}), or {ELO_SCALE * effect.estimate:+.0f} Elo points"
        )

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
    study, sided, settings = analysis.study, analysis.fit_with_sides, analysis.settings
    if not study.has_positions:
        return
    battles, first, second = study.battles, analysis.places[a], analysis.places[b]
    if sided is None:
        tilt = battles.by_model(battles.count, -battles.count)
        tilt /= battles.by_model(battles.count, battles.count)
        wins, played = battles.wins.sum(), battles.count.sum()
        if np.any(np.abs(tilt[first] - tilt[second]) == 2):
            message = (
                "Some models never change sides, so any liking for one side counts as strength. "
                "Show each pair in both orders."
            )
        elif wins in (0, played) and 2 * 0.5**played <= settings.alpha:
            side = study.roles["first" if wins else "second"]
            message = (
                f"The side of '{side}' won every battle, so the ratings show only who was put "
                "there. Check the judge, and the column of outcomes."
            )
        else:
            return
    else:
        bias = _coefficient(sided, -1, settings.confidence)
        leaning = _leaning(battles, analysis.fit)
        uneven = np.abs(leaning[first] - leaning[second])
        # Sides drawn at random leave it at most this sd, and the errors allow for that already.
        by_chance = np.sqrt(analysis.fit.variance(first, second, naive=True)) / 2
        shift = ELO_SCALE * abs(bias.estimate) * uneven * (uneven > 3 * by_chance)
        low, high = contrasts.interval(settings.confidence)
        if not (bias.low * bias.high > 0 and np.any(shift > (high - low) / 8)):
            return
        worst = np.argmax(shift / (high - low))
        message = (
            f"One side has an advantage, and {study.models[a[worst]]} and "
            f"{study.models[b[worst]]} were not on it equally often, which moves their gap by "
            f"some {shift[worst]:.0f} points. Show each pair in both orders."
        )
    yield Caveat(code="position_bias", message=message)


def _leaning(battles: Battles, fit: Strengths) -> Floats:
    """What each coefficient gains from a unit of the first side's advantage, to first order."""
    gap = battles.log_odds(fit.coefficients)
    weights = battles.count * special.expit(gap) * special.expit(-gap)
    return fit.naive @ battles.by_coefficient(weights)


def contradictions(analysis: "BattlesAnalysis", a: Ints, b: Ints) -> Iterator[Caveat]:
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
