"""The Bradley-Terry model: the log odds that one model beats another is their gap in strength."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
from scipy import special

from nofluke.core import limits
from nofluke.core.arrays import Bools, Floats, Ints
from nofluke.core.errors import NoflukeError
from nofluke.stats.group_summaries import difference_variances

_MOST_STEPS = 60
_LONGEST_STEP = 2.0  # in log odds; a full Newton step can overshoot
_MOST_LEVERAGE = 0.75  # Fay and Graubard's cap


@dataclass(frozen=True, kw_only=True, eq=False)
class Battles:
    """Each row stands for `count` battles. An outcome is the first side's share of the win."""

    models: int
    first: Ints
    second: Ints
    count: Floats
    wins: Floats  # the sum of the outcomes
    squares: Floats  # and of their squares
    covariates: Floats  # rows × whatever else may favour the first side
    clusters: Ints | None = None

    def rows(self, chosen: Bools) -> "Battles":
        arrays = {f.name: getattr(self, f.name) for f in fields(self)}
        return replace(self, **{key: each[chosen] for key, each in arrays.items() if np.ndim(each)})

    def among(self, kept: Bools) -> "Battles":
        rows, code = self.rows(kept[self.first] & kept[self.second]), np.cumsum(kept) - 1
        return replace(
            rows, models=int(kept.sum()), first=code[rows.first], second=code[rows.second]
        )

    def pooled(self) -> "Battles":
        """A row for each ordered pair, where nothing else tells battles apart."""
        if self.clusters is not None or self.covariates.size:
            return self
        count, wins, squares = map(self.by_pair, (self.count, self.wins, self.squares))
        met = np.nonzero(count)
        return Battles(
            models=self.models,
            first=met[0],
            second=met[1],
            count=count[met],
            wins=wins[met],
            squares=squares[met],
            covariates=np.empty((len(met[0]), 0)),
        )

    def by_pair(self, values: Floats) -> Floats:
        """First × second: the sums."""
        return np.asarray(np.bincount(self._cells, values, self.models**2), float).reshape(
            self.models, -1
        )

    def by_model(self, as_first: Floats, as_second: Floats) -> Floats:
        sides = (self.first, as_first), (self.second, as_second)
        return np.add(*(np.bincount(side, values, self.models) for side, values in sides))

    def log_odds(self, coefficients: Floats) -> Floats:
        """Xβ: of a win for each row's first side."""
        gap = coefficients[self.first] - coefficients[self.second]
        return gap + self.covariates @ coefficients[self.models :]

    def by_coefficient(self, values: Floats) -> Floats:
        """Xᵀv, for a value in each row."""
        return np.append(self.by_model(values, -values), values @ self.covariates)

    @cached_property
    def scored(self) -> Floats:
        """Models × models: the wins of one against the other, on either side."""
        return self.by_pair(self.wins) + self.by_pair(self.count - self.wins).T

    @cached_property
    def _cells(self) -> Ints:
        limits.RATED_MODELS.check(self.models)
        return self.first.astype(np.int64) * self.models + self.second


@dataclass(frozen=True, kw_only=True, eq=False)
class Strengths:
    """Log strengths with a mean of 0, and after them the covariates' coefficients."""

    coefficients: Floats
    covariance: Floats  # the sandwich
    naive: Floats  # the inverse of the information: the covariance if outcomes were coin flips
    overlap: Floats  # Σ over clusters of the products of two coefficients' shares of information
    log_likelihood: float

    def variance(self, a: Ints, b: Ints, *, naive: bool = False) -> Floats:
        """Of the gap between two strengths."""
        return difference_variances(self.naive if naive else self.covariance, a, b)

    def df(self, a: Ints, b: Ints) -> Floats:
        """One less than the number of equal clusters that would weigh as these do."""
        u, v, overlap = self.naive[a, a], self.naive[b, b], self.overlap
        squares = u**2 * overlap[a, a] + v**2 * overlap[b, b] + 2 * u * v * overlap[a, b]
        return np.maximum((u + v) ** 2 / squares - 1, 1)


def reaches(links: Bools) -> Bools:
    """Which models lead to which, through any chain of links."""
    reach = links | np.eye(len(links), dtype=bool)
    while not reach.all():
        steps = reach.astype(np.float32)
        if np.array_equal(further := steps @ steps > 0, reach):
            break
        reach = further
    return reach


def fit_strengths(battles: Battles) -> Strengths:
    """By Newton's method. The maximum is finite only if no group of models won all its battles."""
    if not reaches(battles.scored > 0).all():
        raise NoflukeError(
            "Some models never lost to the others, or never met them, so the strengths have no "
            "finite estimate."
        )
    k = battles.models
    coefficients = np.zeros(k + battles.covariates.shape[1])
    for _ in range(_MOST_STEPS):
        gap = battles.log_odds(coefficients)
        chance = special.expit(gap)
        weights = battles.count * chance * (1 - chance)
        residuals = battles.wins - battles.count * chance
        inverse = _inverse(_cross_products(battles, weights), k)
        step = inverse @ battles.by_coefficient(residuals)
        if (longest := np.abs(step).max()) < 1e-11:
            break
        coefficients += step * min(1, _LONGEST_STEP / longest)
    else:
        raise NoflukeError(
            "What was controlled for decides every battle, so nothing is left to rate."
        )

    if battles.clusters is None:
        squares = battles.squares - 2 * chance * battles.wins + battles.count * chance**2
        meat, overlap = _by_battle(battles, weights, np.maximum(squares, 0))
    else:
        meat, overlap = _by_cluster(battles, battles.clusters, weights, residuals)
    covariance = inverse @ meat @ inverse
    is_noise = np.abs(covariance) < 1e-14 * np.abs(inverse).max()
    return Strengths(
        coefficients=coefficients,
        covariance=np.where(is_noise, 0, covariance),
        naive=inverse,
        overlap=overlap,
        log_likelihood=float(battles.wins @ gap - battles.count @ np.logaddexp(0, gap)),
    )


def _cross_products(battles: Battles, weights: Floats, entries: Floats | None = None) -> Floats:
    """XᵀWX. A row of X has `entries` at its first model, its second and its covariates."""
    ones = np.ones(len(weights))
    u, v, *_ = (ones, -ones) if entries is None else entries
    z = battles.covariates.T if entries is None else entries[2:]
    between = battles.by_pair(weights * u * v)
    models = between + between.T + np.diag(battles.by_model(weights * u**2, weights * v**2))
    mixed = np.reshape(
        [battles.by_model(weights * u * each, weights * v * each) for each in z],
        (len(z), battles.models),
    )
    return np.block([[models, mixed.T], [mixed, (z * weights) @ z.T]])


def _inverse(information: Floats, models: int) -> Floats:
    """On the strengths that sum to 0."""
    level = (np.arange(len(information)) < models) / np.sqrt(models)
    size, common = information.diagonal().mean(), np.outer(level, level)
    values, vectors = np.linalg.eigh(information + size * common)
    if values[0] <= 1e-12 * values[-1]:
        raise NoflukeError(
            "What was controlled for cannot be told apart from the models, or decides the battles."
        )
    return np.asarray((vectors / values) @ vectors.T - common / size)


def _entries(battles: Battles) -> tuple[Ints, Floats]:
    """The design matrix: for each battle, the columns that are not 0 and what they hold."""
    rows, extra = battles.covariates.shape
    others = np.broadcast_to(battles.models + np.arange(extra)[:, None], (extra, rows))
    return (
        np.vstack([battles.first, battles.second, others]),
        np.vstack([np.ones(rows), -np.ones(rows), battles.covariates.T]),
    )


def _inflation(shares: Floats) -> Floats:
    """A fit leans towards a cluster that holds much of its information, which hides noise."""
    return np.asarray((1 - np.minimum(shares, _MOST_LEVERAGE)) ** -0.5)


def _by_battle(battles: Battles, weights: Floats, squares: Floats) -> tuple[Floats, Floats]:
    columns, entries = _entries(battles)
    held = weights * entries**2
    shares = held / battles.count / np.bincount(columns.ravel(), held.ravel())[columns]
    return (
        _cross_products(battles, squares, entries * _inflation(shares)),
        _cross_products(battles, battles.count, shares),
    )


def _by_cluster(
    battles: Battles, clusters: Ints, weights: Floats, residuals: Floats
) -> tuple[Floats, Floats]:
    from scipy import sparse

    columns, entries = _entries(battles)
    width = battles.models + battles.covariates.shape[1]
    cells, cell = np.unique(clusters.astype(np.int64) * width + columns, return_inverse=True)
    cluster, column = np.divmod(cells, width)
    held = np.bincount(cell.ravel(), (weights * entries**2).ravel())
    shares = held / np.bincount(column, held)[column]
    scores = np.bincount(cell.ravel(), (residuals * entries).ravel()) * _inflation(shares)

    def cross_products(values: Floats) -> Floats:
        matrix = sparse.csr_array((values, (cluster, column)), shape=(cluster[-1] + 1, width))
        return np.asarray((matrix.T @ matrix).toarray())

    return cross_products(scores), cross_products(shares)
