"""How an interval is to be found."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypedDict

from nofluke.core.options import COMMON, declare
from nofluke.core.remedies import option

if TYPE_CHECKING:
    from nofluke.core.results import Alternative


class Level(TypedDict):
    confidence: float
    alternative: "Alternative"


@dataclass(frozen=True, kw_only=True)
class IntervalSettings:
    confidence: float = declare("The interval's level.", 0.95, kind=float, heading=COMMON)
    alternative: "Alternative" = declare(
        "less gives an upper bound, greater a lower one.",
        "two-sided",
        choices=("two-sided", "less", "greater"),
    )
    method: str | None = declare(
        "Rates: wilson, clopper-pearson, jeffreys, agresti-coull, normal. Means: t, bca, "
        "percentile, studentized. Uniform: central, fixed-length. The first is the default.",
        metavar="NAME",
    )
    sigma: float | None = declare("The known standard deviation of one score.", kind=float)
    uniform_width: float | None = declare(
        "Locate a uniform distribution of this width.", kind=float
    )
    central_limit: bool = declare("Check that the mean is near enough to normal.", False, kind=bool)
    distribution: str | None = declare(
        f"Run that check on this law, for a mean of {option('n')} values, with no sample.",
        choices=("uniform", "exponential", "bernoulli"),
    )
    rate: float | None = declare("The Bernoulli law's chance of a 1. By default 0.5.", kind=float)
    bayes: bool = declare("Add the credible interval.", False, kind=bool)
    resamples: int = declare("Draws for a bootstrap.", 10_000, kind=int)
    seed: int = 0

    @property
    def level(self) -> Level:
        return Level(confidence=self.confidence, alternative=self.alternative)

    def method_among(self, methods: Collection[str], subject: str) -> str:
        """The first is the default."""
        from nofluke.core.checks import one_of

        chosen = next(iter(methods)) if self.method is None else self.method
        return one_of(chosen, methods, f"For {subject}, {option('method')}")
