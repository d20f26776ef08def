"""How far raters agree beyond chance: 1 less the ratio of seen to expected disagreement."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from nofluke.core import checks, ties
from nofluke.core.arrays import Floats, Ints
from nofluke.core.errors import NoflukeError
from nofluke.core.results import Interval
from nofluke.stats.intervals import interval
from nofluke.stats.student import t_half_width

Level = Literal["nominal", "ordinal", "interval"]
LEVELS = ("nominal", "ordinal", "interval")


@dataclass(frozen=True, kw_only=True, eq=False)
class Disagreement:
    """Sums of distances between labels, for each item that has at least two."""

    sizes: Floats  # its number of labels
    within: Floats  # over ordered pairs of its own labels
    across: Floats  # between its labels and all labels

    @classmethod
    def of(cls, items: Ints, values: Floats, level: Level) -> "Disagreement":
        is_paired = np.bincount(items)[items] > 1
        items, values = np.unique(items[is_paired], return_inverse=True)[1], values[is_paired]
        if not items.any():
            raise NoflukeError("Agreement needs at least two items with two or more labels each.")
        if ties.is_constant(values):
            raise NoflukeError("All labels are the same, so agreement cannot be told from chance.")
        sizes, n = np.bincount(items).astype(float), len(values)
        if level == "nominal":
            _, classes, totals = np.unique(values, return_inverse=True, return_counts=True)
            cells, counts = np.unique(items * len(totals) + classes, return_counts=True)
            within = sizes**2 - np.bincount(cells // len(totals), counts**2)
            across = np.bincount(items, n - totals[classes]).astype(float)
            return cls(sizes=sizes, within=within, across=across)
        # Krippendorff's ordinal distance is the squared difference in midranks.
        x = ties.midranks(values) if level == "ordinal" else values
        x = (x - x.mean()) / np.ptp(x)
        means = np.bincount(items, x) / sizes
        within = 2 * sizes * np.bincount(items, (x - means[items]) ** 2)
        across = n * np.bincount(items, x**2) + sizes * (x @ x)
        return cls(sizes=sizes, within=np.where(within < 1e-24, 0, within), across=across)

    @cached_property
    def _labels(self) -> Floats:
        return _and_without_each(self.sizes)

    @cached_property
    def _total(self) -> Floats:
        return np.asarray(self.across.sum() - np.append(0, 2 * self.across - self.within))

    def for_alpha(self) -> tuple[Floats, Floats]:
        """Seen and expected disagreement: of all items, and then without each in turn."""
        n = self._labels
        return _and_without_each(self.within / (self.sizes - 1)) / n, self._total / (n * (n - 1))

    @property
    def alpha(self) -> float:
        seen, expected = self.for_alpha()
        return float(1 - seen[0] / expected[0])

    def for_fleiss(self) -> tuple[Floats, Floats]:
        seen = _and_without_each(self.within / (self.sizes * (self.sizes - 1)))
        return seen / _and_without_each(np.ones_like(self.sizes)), self._total / self._labels**2


def for_cohen(first: Ints, second: Ints) -> tuple[Floats, Floats]:
    """Chance is judged from each rater's own shares of the classes."""
    classes, n = max(first.max(), second.max()) + 1, _and_without_each(np.ones(len(first)))
    a, b = (np.bincount(side, minlength=classes) for side in (first, second))
    alike = a @ b - np.append(0, b[first] + a[second] - (first == second))
    return _and_without_each(1.0 * (first != second)) / n, 1 - alike / n**2


def coefficient(name: str, seen: Floats, expected: Floats, confidence: float) -> Interval:
    """With a jackknife over items, on the logarithm of the ratio, which is nearer to normal."""
    ratios = seen / np.where(expected > 1e-12 * expected[0], expected, np.nan)
    ratio, n, tail = ratios[0], len(ratios) - 1, (1 - confidence) / 2
    error = np.sqrt((n - 1) * np.var(np.nan_to_num(ratios[1:], nan=1.0)))
    # With no disagreement seen, the exact bound on the share of disputed items stands in.
    unseen = (1 - tail ** (1 / n)) / expected[0]
    least, most = 0.0, unseen
    if ratio > 0:
        reach = float(t_half_width(np.array([error / ratio]), n - 1, tail)[0])
        factor = np.exp(min(reach, 50))
        least, most = ratio / factor, ratio * factor
    return interval(name, 1 - ratio, min(max(1 - most, -1), 1 - ratio), 1 - least, confidence)


def krippendorff_alpha(
    ratings: ArrayLike, *, level: Level = "nominal", confidence: float = 0.95
) -> Interval:
    """Agreement beyond chance among any number of raters: 1 is perfect, and 0 is chance.

    Parameters
    ----------
    ratings : array_like
        A row for each item and a column for each rater, with NaN or None for a gap.
    level : {'nominal', 'ordinal', 'interval'}
        Whether labels are only the same or not, have an order, or have distances. Only nominal
        labels may be text.
    confidence : float
        The interval's level.

    Returns
    -------
    Interval
        For new items and these raters.

    Examples
    --------
    >>> round(krippendorff_alpha([[1, 1], [2, 2], [3, 3], [3, 2], [1, None]]).estimate, 3)
    0.667
    """
    checks.one_of(level, LEVELS, "level")
    cells = np.asarray(ratings, dtype=object)
    if cells.ndim != 2:
        raise NoflukeError("ratings must have a row for each item and a column for each rater.")
    is_given = ~((cells != cells) | np.equal(cells, np.array(None)))
    given = cells[is_given].tolist()
    if level == "nominal" and any(isinstance(label, str) for label in given):
        given = checks.label_codes(given, "ratings", len(given))
    found = Disagreement.of(np.nonzero(is_given)[0], checks.finite_array(given, "ratings"), level)
    confidence = checks.probability(confidence, "confidence")
    return coefficient("krippendorff_alpha", *found.for_alpha(), confidence)


def _and_without_each(parts: Floats) -> Floats:
    return np.asarray(parts.sum() - np.append(0, parts))
