"""Ratings from battles between pairs of models."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nofluke.core import checks
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError
from nofluke.core.results import Interval
from nofluke.stats.intervals import student_intervals
from nofluke.stats.outcome_words import outcome_of
from nofluke.stats.strengths import Battles, fit_strengths

ELO_CENTRE, ELO_SCALE = 1000.0, 400 / math.log(10)


@dataclass(frozen=True, kw_only=True, eq=False)
class Ratings:
    """Each array has an entry for each of `models`.

    Attributes
    ----------
    models : tuple
        The names, sorted.
    log_strengths : ndarray
        Their mean is 0, and the gap between two is the log odds of a win.
    standard_errors, covariance : ndarray
        Sandwich estimates, with Fay and Graubard's correction for small samples.
    elo : ndarray
        1000 + 400 / ln 10 × the log strength.
    intervals : tuple of Interval
        For the log strengths.

    Examples
    --------
    >>> bradley_terry(["p"] * 4, ["q"] * 4, [1, 1, 1, 0]).elo.round()
    array([1095.,  905.])
    """

    models: tuple[object, ...]
    log_strengths: Floats
    standard_errors: Floats
    covariance: Floats
    elo: Floats
    intervals: tuple[Interval, ...]


def bradley_terry(
    first: ArrayLike,
    second: ArrayLike,
    outcome: ArrayLike,
    *,
    clusters: ArrayLike | None = None,
    confidence: float = 0.95,
) -> Ratings:
    """Rate models from battles, by maximum likelihood.

    Parameters
    ----------
    first, second : array_like
        The two models of each battle.
    outcome : array_like
        1 where the first won, 0 where it lost, 0.5 for a tie, or any share between. Words such as
        'left', 'model_b' and 'tie' serve too.
    clusters : array_like, optional
        Battles that share a label, such as their prompt, are not taken to be independent.
    confidence : float
        The intervals' level.

    Returns
    -------
    Ratings
        It is an error if a model never lost or never won, as its strength is then infinite.

    Examples
    --------
    >>> bradley_terry(["p"] * 4, ["q"] * 4, [1, 1, 0.5, 0.5]).log_strengths.round(3)
    array([ 0.549, -0.549])
    """
    confidence = checks.probability(confidence, "confidence")
    shares = _shares(outcome)
    rows = len(shares)
    for side, name in ((first, "first"), (second, "second")):
        checks.label_codes(side, name, rows)
    names, codes = np.unique(np.append(first, second), return_inverse=True)
    if (is_alone := codes[:rows] == codes[rows:]).any():
        raise NoflukeError(f"Battle {is_alone.argmax()} has one model on both sides. Remove it.")
    groups = None if clusters is None else checks.label_codes(clusters, "clusters", rows)
    if groups is not None and not groups.any():
        raise NoflukeError("clusters needs at least 2 different labels.")
    battles = Battles(
        models=len(names),
        first=codes[:rows],
        second=codes[rows:],
        count=np.ones(rows),
        wins=shares,
        squares=shares**2,
        covariates=np.empty((rows, 0)),
        clusters=groups,
    )
    fit, each = fit_strengths(battles.pooled()), np.arange(len(names))
    errors = np.sqrt(fit.covariance.diagonal())
    return Ratings(
        models=tuple(names.tolist()),
        log_strengths=fit.coefficients,
        standard_errors=errors,
        covariance=fit.covariance,
        elo=ELO_CENTRE + ELO_SCALE * fit.coefficients,
        intervals=tuple(
            student_intervals(fit.coefficients, errors, fit.df(each, each), confidence)
        ),
    )


def _shares(outcome: ArrayLike) -> Floats:
    given = np.asarray(outcome)
    if given.ndim == 1 and given.size and isinstance(given[0], str):
        words, codes = np.unique(given.astype(str), return_inverse=True)
        known = np.array([np.nan if word.isdigit() else outcome_of(word) for word in words])
        if np.isnan(known).any():
            raise NoflukeError(
                f"outcome holds {str(words[np.isnan(known)][0])!r}, which names no side and no tie."
            )
        return np.asarray(known[codes])
    shares = checks.finite_array(outcome, "outcome")
    if (outside := (shares < 0) | (shares > 1)).any():
        raise NoflukeError(f"outcome[{outside.argmax()}] is not from 0 (a loss) to 1 (a win).")
    return shares
