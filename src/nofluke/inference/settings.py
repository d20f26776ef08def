"""How a study is to be judged."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from nofluke.core.options import COMMON, declare
from nofluke.core.remedies import option

if TYPE_CHECKING:
    from nofluke.core.arrays import Floats
    from nofluke.core.results import Alternative

_FEWEST_RESAMPLES = 200  # for a standard error good to 5%


@dataclass(frozen=True, kw_only=True, eq=False)
class Others:
    """The rest of a family that spans several scores or slices, with an array for each."""

    pvalues: "Sequence[Floats]" = ()
    equivalence_pvalues: "Sequence[Floats]" = ()

    @property
    def size(self) -> int:
        return sum(map(len, self.pvalues))


ALONE = Others()


@dataclass(frozen=True, kw_only=True)
class Settings:
    baseline: str | None = declare(
        "Compare each model with this one only.", metavar="NAME", heading=COMMON
    )
    margin: float | None = declare(
        "The smallest difference that matters, in the score's units.", kind=float, heading=COMMON
    )
    alpha: float = declare("The chance of a false claim.", 0.05, kind=float)
    alternative: "Alternative" = declare(
        f"With {option('baseline')}: test one side only of model − baseline.",
        "two-sided",
        choices=("two-sided", "less", "greater"),
    )
    test: str | None = declare(
        "Another test than the design's own. A wrong name gives the list.", metavar="NAME"
    )
    correction: str = declare(
        "For many comparisons: holm (the default), bonferroni, hochberg, hommel, finner, shaffer, "
        "bh, max_t or none.",
        "holm",
        metavar="NAME",
    )
    power: float = declare("The power to plan for.", 0.8, kind=float)
    bayes: bool = declare("Add posterior probabilities.", False, kind=bool)
    picked: bool = declare(
        "The winner was picked by these scores: correct its own. The default for a search.",
        False,
        kind=bool,
    )
    prior: float | None = declare("The prior's weight, in observations.", kind=float)
    resamples: int = declare("How many draws, where a method needs them.", 10_000, kind=int)
    seed: int = declare(
        "Seeds all draws. In Python also a generator, or None.", 0, keyword="rng", kind=int
    )
    gating: bool = False  # the margin bounds a loss only, not a difference either way
    others: Others = field(default=ALONE, compare=False)

    def __post_init__(self) -> None:
        from nofluke.core import checks, limits

        checks.probability(self.alpha, option("alpha"))
        checks.sidedness(self.alternative)
        checks.probability(self.power, option("power"))
        checks.number(self.seed, option("rng"), at_least=0)
        limits.RESAMPLES.check(checks.whole_number(self.resamples, option("resamples"), at_least=1))
        if self.margin is not None:
            checks.number(self.margin, option("margin"), at_least=0)
        if self.prior is not None:
            checks.number(self.prior, option("prior"), at_least=0)

    @property
    def confidence(self) -> float:
        return 1 - self.alpha

    @property
    def sides(self) -> int:
        return 1 if self.gating or self.alternative != "two-sided" else 2

    @property
    def bootstrap_resamples(self) -> int:
        return max(self.resamples, _FEWEST_RESAMPLES)
