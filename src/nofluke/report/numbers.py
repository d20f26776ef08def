"""Round numbers to what their uncertainty supports."""

import math
from collections.abc import Iterable
from itertools import pairwise
from statistics import median

NOT_AVAILABLE = "–"
_NOISE = 1e-7  # of the last digit shown: what is smaller comes from floating point, and is 0


def places_for(widths: Iterable[float], fallback: float = 1.0) -> int:
    """Decimal places that show the typical interval width to two significant digits."""
    usable = [width for width in widths if 0 < width < math.inf]
    width = median(usable) if usable else abs(fallback) / 10 or 0.1
    return 1 - math.floor(math.log10(width))


def places_apart(values: Iterable[float], places: int, extra: int) -> int:
    """With up to `extra` more places, where unequal values would print alike."""
    ordered = sorted(values)
    unequal = [(x, y) for x, y in pairwise(ordered) if not math.isclose(x, y, rel_tol=1e-12)]
    for tried in range(places, max(places, 0) + extra):
        if all(fixed(x, tried) != fixed(y, tried) for x, y in unequal):
            return tried
    return max(places, 0) + extra


def fixed(value: float | None, places: int, *, signed: bool = False) -> str:
    if value is None or math.isnan(value):
        return NOT_AVAILABLE
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if value == 0 or math.log10(abs(value)) + places < math.log10(_NOISE):
        return f"{0:.{min(max(places, 0), 8)}f}"
    sign = "+" if signed else ""
    if places > 8 or abs(value) >= 1e16:
        digits = min(max(places + math.floor(math.log10(abs(value))), 1), 16)
        return f"{value:{sign}.{digits}e}"
    text = f"{value:{sign}.{max(places, 0)}f}"
    if float(text):
        return text
    # What would round to zero keeps one digit, which tells on which side of zero it lies.
    needed = -math.floor(math.log10(abs(float(f"{value:.0e}"))))
    return f"{value:{sign}.{needed}f}" if needed <= 6 else f"{value:{sign}.0e}"


def plus_minus(mean: float, sd: float | None, places: int) -> str:
    """A spread that is unknown or 0 is left out."""
    spread = fixed(sd, places)
    is_shown = spread != NOT_AVAILABLE and float(spread) > 0
    return fixed(mean, places) + f" ± {spread}" * is_shown


def span(low: float | None, high: float | None, places: int, *, signed: bool = False) -> str:
    if low is None or high is None or math.isnan(low) or math.isnan(high):
        return NOT_AVAILABLE
    if math.isinf(low) and math.isinf(high):
        return "unbounded"
    return f"{fixed(low, places, signed=signed)} to {fixed(high, places, signed=signed)}"


def significant(value: float | None, digits: int = 3) -> str:
    """For a number with no interval of its own, such as a statistic."""
    if value is None or value == 0 or not math.isfinite(value):
        return fixed(value, 0)
    return fixed(value, digits - 1 - math.floor(math.log10(abs(value))))


def pvalue(p: float | None, alpha: float = 0.05) -> str:
    """Never 0, and never rounded onto the other side of alpha."""
    if p is None or math.isnan(p):
        return NOT_AVAILABLE
    smallest = min(0.0001, alpha)
    if p < smallest:
        return f"<{smallest:g}"
    for digits in range(2, 17):
        text = f"{p:#.{digits}g}"
        if (float(text) <= alpha) == (p <= alpha):
            break
    return text


def p_equals(p: float, alpha: float = 0.05) -> str:
    """'p = 0.031' or 'p < 0.0001'."""
    text = pvalue(p, alpha)
    return f"p < {text[1:]}" if text.startswith("<") else f"p = {text}"


def percent(share: float) -> str:
    """A level that the user set: 0.95 is '95%', and 0.975 is '97.5%'."""
    return f"{100 * share:.10g}%"


def level(confidence: float) -> str:
    """A level that was worked out: 1 − 0.05/7 is '99.29%'."""
    return percent(1 - float(f"{1 - confidence:.2g}"))


def chance(probability: float) -> str:
    """An estimated probability, which is never shown as certain."""
    if probability < 0.001:
        return "<0.1%"
    if probability > 0.999:
        return ">99.9%"
    return f"{probability:.0%}" if 0.1 <= probability <= 0.9 else f"{probability:.1%}"
