"""Solve a power function for the sample size or the effect, or say why nothing solves it."""

from bisect import bisect_left
from collections.abc import Callable
from functools import partial

from nofluke.core import checks
from nofluke.core.errors import NoflukeError
from nofluke.core.results import Alternative
from nofluke.core.roots import bisect


class Power(float):
    """The chance that a test rejects, as a plain number.

    Examples
    --------
    >>> round(Power(0.8).type_ii_error, 2)
    0.2
    """

    __slots__ = ()

    @property
    def type_ii_error(self) -> float:
        """The chance of missing the effect."""
        return 1 - self


def rejection_chance(
    one_sided: Callable[[int, float], float], alpha: float, alternative: Alternative
) -> Power:
    """`one_sided(sign, level)` is the chance of rejecting in favour of an effect of that sign."""
    alpha = checks.probability(alpha, "alpha")
    signs = {"two-sided": (1, -1), "greater": (1,), "less": (-1,)}[checks.sidedness(alternative)]
    return Power(min(1.0, sum(one_sided(sign, alpha / len(signs)) for sign in signs)))


def sample_size(
    power_of: Callable[..., Power],
    effect: float,
    power: float,
    alpha: float,
    alternative: Alternative,
    *,
    fewest: int = 1,
    most: int = checks.LARGEST_COUNT,
) -> int:
    """The n at which `power_of(effect, n, alpha=, alternative=)` reaches `power`."""
    target = checked_target(power, alpha)
    check_findable(effect, alternative)
    power_at = partial(power_of, effect, alpha=alpha, alternative=alternative)
    return smallest_n(lambda n: power_at(n) >= target, fewest=fewest, most=most)


def detectable(
    power_of: Callable[..., Power],
    n: int,
    power: float,
    alpha: float,
    alternative: Alternative,
    *,
    largest: float = 1e12,
) -> float:
    """The effect at which `power_of(effect, n, alpha=, alternative=)` reaches `power`."""
    target, sign = checked_target(power, alpha), direction(alternative)
    power_at = partial(power_of, n=n, alpha=alpha, alternative=alternative)
    return sign * smallest_effect(lambda size: power_at(sign * size) >= target, largest=largest)


def checked_target(power: float, alpha: float) -> float:
    if checks.probability(power, "power") <= checks.probability(alpha, "alpha"):
        raise NoflukeError(
            f"A power of {power:g} is no more than alpha ({alpha:g}), which a test reaches with no "
            "effect at all. Ask for a higher power, such as 0.8."
        )
    return float(power)


def check_findable(effect: float, alternative: Alternative) -> None:
    if checks.number(effect, "effect") == 0:
        raise NoflukeError(
            "No sample size reaches the target: with an effect of zero, power never exceeds alpha. "
            "Give the smallest effect that would matter."
        )
    if checks.sidedness(alternative) == ("less" if effect > 0 else "greater"):
        raise NoflukeError(
            f"No sample size reaches the target: the effect ({effect:g}) is in the opposite "
            f"direction to alternative={alternative!r}. Change its sign, or the alternative."
        )


def direction(alternative: Alternative) -> int:
    """The sign of a detectable effect."""
    return -1 if checks.sidedness(alternative) == "less" else 1


def smallest_n(
    is_enough: Callable[[int], bool], *, fewest: int, most: int = checks.LARGEST_COUNT
) -> int:
    """An n that is enough where n − 1 is not: the smallest, if more data never does worse."""
    low = high = fewest
    while not is_enough(high):
        if high == most:
            raise NoflukeError(
                f"No sample size up to {most:,} reaches the target. Plan for a larger difference."
            )
        low, high = high + 1, min(2 * high, most)
    return bisect_left(range(high), True, low, key=is_enough)


def smallest_effect(
    is_enough: Callable[[float], bool], *, largest: float = 1e12, precision: float = 1e-12
) -> float:
    low, high = 0.0, min(1.0, largest)
    while not is_enough(high):
        if high == largest:
            raise NoflukeError(
                "No effect, however large, reaches that power with so little data. Raise n."
            )
        low, high = high, min(2 * high, largest)
    return float(bisect(lambda effect: not is_enough(float(effect)), low, high, rtol=precision)[1])
