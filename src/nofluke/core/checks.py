"""Turn arguments into clean values, or say what is wrong with them."""

import math
from collections.abc import Collection
from numbers import Real
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from nofluke.core.arrays import Floats, Ints
from nofluke.core.errors import NoflukeError, counted, listing
from nofluke.core.results import Alternative

Option = TypeVar("Option", bound=str)

LARGEST_NUMBER = 1e250  # leaves room for sums, and for intervals many errors wide
LARGEST_COUNT = 10**15  # float64 holds every whole number up to here
SQUARABLE = 1e-100, 1e100


def finite_array(values: ArrayLike, name: str, *, ndim: int = 1, at_least: int = 1) -> Floats:
    """Finite numbers with `ndim` axes and `at_least` rows. It may share the caller's memory."""
    try:
        if isinstance(values, np.ma.MaskedArray):  # asarray would uncover what is masked
            values = np.where(values.mask, np.nan, values.data)
        array = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise NoflukeError(f"{name} must be an array of numbers: {error}") from None
    if array.ndim != ndim:
        raise NoflukeError(f"{name} must have {counted(ndim, 'dimension')}, not {array.ndim}.")
    if len(array) < at_least:
        raise NoflukeError(
            f"{name} needs at least {counted(at_least, 'value' if ndim == 1 else 'row')}, "
            f"and has {len(array)}."
        )
    if not (usable := np.abs(array) <= LARGEST_NUMBER).all():
        place = np.argwhere(~usable)[0].tolist()
        value = array[tuple(place)]
        remedy = (
            f"That is past the limit of {LARGEST_NUMBER:g}. Use a larger unit."
            if math.isfinite(value)
            else "Remove or replace missing and infinite values: none is dropped silently."
        )
        raise NoflukeError(f"{name}{place} is {value}. {remedy}")
    return array


def squarable(values: Floats, name: str) -> Floats:
    """For work that holds variances, which overflow or vanish in an extreme unit. NaN passes."""
    largest = max(abs(end.reduce(values, axis=None, initial=0.0)) for end in (np.fmin, np.fmax))
    if largest and not SQUARABLE[0] <= largest <= SQUARABLE[1]:
        raise NoflukeError(
            f"The largest value in {name} is of size {largest:g}, outside the limits of "
            f"{SQUARABLE[0]:g} to {SQUARABLE[1]:g}. Change the unit, or take logarithms."
        )
    return values


def label_codes(labels: ArrayLike, name: str, rows: int) -> Ints:
    """Number the distinct labels from 0, in their own order."""
    entries = np.asarray(labels, dtype=object)
    if entries.shape != (rows,):
        raise NoflukeError(
            f"{name} must have one label for each of the {rows:,} rows, and has {entries.size:,}."
        )
    try:
        missing = (entries != entries) | np.equal(entries, np.array(None))
        if missing.any():
            raise NoflukeError(f"{name}[{missing.argmax()}] is missing. Give every row a label.")
        return np.unique(np.asarray(labels), return_inverse=True)[1]
    except TypeError:
        raise NoflukeError(f"{name} must be all text or all numbers, with none missing.") from None


def paired_arrays(
    x: ArrayLike, y: ArrayLike | None, *, ndim: int = 1, at_least: int = 1
) -> tuple[Floats, Floats]:
    """Two arrays of one shape. Without `y`, `x` holds the differences and is paired with zeros."""
    first = finite_array(x, "x", ndim=ndim, at_least=at_least)
    if y is None:
        return first, np.zeros_like(first)
    second = finite_array(y, "y", ndim=ndim, at_least=at_least)
    if first.shape != second.shape:
        sizes = [" × ".join(map(str, array.shape)) for array in (first, second)]
        raise NoflukeError(f"Paired scores must match, but x has {sizes[0]} and y has {sizes[1]}.")
    return first, second


def number(
    value: object, name: str, *, at_least: float = -math.inf, at_most: float = math.inf
) -> float:
    if not isinstance(value, Real) or not math.isfinite(value):
        raise NoflukeError(f"{name} must be a finite number, not {value!r}.")
    if float(value) < at_least:
        raise NoflukeError(f"{name} must be at least {at_least:g}, not {value}.")
    if float(value) > at_most:
        raise NoflukeError(f"{name} must be at most {at_most:g}, not {value}.")
    return float(value)


def positive(value: object, name: str) -> float:
    checked = number(value, name)
    if checked <= 0:
        raise NoflukeError(f"{name} must be above 0, not {value}.")
    return checked


def whole_number(value: object, name: str, *, at_least: int = 0) -> int:
    checked = number(value, name, at_least=at_least)
    if not checked.is_integer():
        raise NoflukeError(f"{name} must be a whole number, not {value}.")
    if checked > LARGEST_COUNT:
        raise NoflukeError(f"{name} is {checked:g}, past the limit of {LARGEST_COUNT:g}. Check it.")
    return int(checked)


def probability(value: object, name: str) -> float:
    """A level such as alpha, confidence or power: strictly between 0 and 1."""
    checked = number(value, name)
    if not 0 < checked < 1:
        hint = f" For {checked:g}%, give {checked / 100:g}." if 1 < checked < 100 else ""
        raise NoflukeError(f"{name} must lie between 0 and 1, not {checked:g}.{hint}")
    return checked


def one_of(value: Option, options: Collection[str], name: str) -> Option:
    if value not in options:
        raise NoflukeError(f"{name} must be {listing(options, most=60, last='or')}, not {value!r}.")
    return value


def sidedness(alternative: Alternative) -> Alternative:
    return one_of(alternative, ("two-sided", "less", "greater"), "alternative")
