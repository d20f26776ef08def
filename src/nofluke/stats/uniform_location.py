"""The centre of a uniform distribution whose width is known."""

from numpy.typing import ArrayLike

from nofluke.core import checks
from nofluke.core.errors import NoflukeError
from nofluke.core.results import Alternative, Caveat, Interval
from nofluke.core.tails import tail_areas
from nofluke.core.ties import tolerance
from nofluke.stats.intervals import interval

METHODS = ("central", "fixed_length")


def uniform_location_interval(
    x: ArrayLike,
    *,
    width: float = 1.0,
    method: str = "central",
    confidence: float = 0.95,
    alternative: Alternative = "two-sided",
) -> Interval:
    """An interval for the centre of a uniform distribution of known `width`.

    The centre lies within half a width of every observation, which gives a certain interval.

    Parameters
    ----------
    x
        The observations.
    width
        The distribution's range, from end to end.
    method
        "central" takes the middle part of the certain interval, and is also the credible interval
        under a flat prior. "fixed_length" puts a length that depends on n alone around the
        midrange; it covers as often, but ignores what the spread reveals.
    confidence
        The confidence level. 1 gives the certain interval.
    alternative
        "two-sided", "less" for an upper bound alone, or "greater" for a lower bound alone.

    References
    ----------
    Welch (1939), Annals of Mathematical Statistics 10.

    Examples
    --------
    >>> centre = uniform_location_interval([0.3, 0.9], confidence=0.8)
    >>> round(centre.low, 2), round(centre.high, 2)
    (0.44, 0.76)
    """
    values = checks.finite_array(x, "x")
    width = checks.positive(width, "width")
    method = checks.one_of(str(method).replace("-", "_"), METHODS, "method")
    checks.sidedness(alternative)
    below, above = (0.0, 0.0) if confidence == 1 else tail_areas(confidence, alternative)
    least, most = float(values.min()), float(values.max())
    slack = float(tolerance(least, most, width))
    if most - least > width + slack:
        raise NoflukeError(
            f"The values run from {least:g} to {most:g}, so no uniform distribution of width "
            f"{width:g} gave them. The width must be at least {most - least:g}."
        )
    midrange, certain_reach = (least + most) / 2, max(width - (most - least), 0.0) / 2

    def reach(tail: float) -> float:
        if method == "central":
            return certain_reach * (1 - 2 * tail)
        # The midrange overshoots by more than r with chance (1 − 2r / width)ⁿ / 2.
        size: float = width / 2 * (1 - (2 * min(tail, 1 - tail)) ** (1 / len(values)))
        return size if tail <= 0.5 else -size

    overreach = Caveat(
        code="impossible_values",
        message="The fixed-length interval holds values that these observations rule out: the "
        f"centre is certainly between {midrange - certain_reach:g} and "
        f"{midrange + certain_reach:g}. The central method stays within those bounds.",
    )
    caveats = (overreach,) if max(reach(below), reach(above)) > certain_reach + slack else ()
    low, high = midrange - reach(below), midrange + reach(above)
    return interval(method, midrange, low, high, confidence, caveats)
