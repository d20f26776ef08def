"""How an analysis of variance is to be done."""

from dataclasses import dataclass

from nofluke.core.errors import NoflukeError, listing
from nofluke.core.options import declare
from nofluke.core.remedies import option

POST_HOC_TESTS = ("tukey", "games_howell", "dunnett", "dunn", "nemenyi", "bonferroni_dunn", "none")


@dataclass(frozen=True, kw_only=True)
class AnovaSettings:
    ss_type: int = declare("Sums of squares for unequal cells.", 2, kind=int, metavar="1|2|3")
    order: int | None = declare("The most factors in an interaction. By default all.", kind=int)
    welch: bool = declare("Allow unequal spreads, with one factor.", False, kind=bool)
    post_hoc: str | None = declare(
        f"For the first factor: {listing(POST_HOC_TESTS, most=9, last='or')}. By default tukey.",
        metavar="NAME",
    )
    baseline: str | None = declare(
        "Compare the first factor's levels with this one.", metavar="LEVEL"
    )
    alpha: float = declare("The chance of a false claim.", 0.05, kind=float)

    def __post_init__(self) -> None:
        from nofluke.core import checks

        checks.probability(self.alpha, option("alpha"))
        if self.ss_type not in (1, 2, 3):
            raise NoflukeError(f"{option('ss_type')} must be 1, 2 or 3, not {self.ss_type!r}.")
        if self.order is not None:
            checks.whole_number(self.order, option("order"), at_least=1)
        checks.one_of(self.test, POST_HOC_TESTS, option("post_hoc"))
        if self.baseline is None and self.test in ("dunnett", "bonferroni_dunn"):
            raise NoflukeError(
                f"{option('post_hoc', self.test)} compares each level with one. Name it with "
                f"{option('baseline')}."
            )
        if self.baseline is not None and self.test not in ("dunnett", "dunn", "bonferroni_dunn"):
            raise NoflukeError(
                f"{option('post_hoc', self.test)} takes no baseline. Leave out "
                f"{option('baseline')}, or use {option('post_hoc', 'dunnett')}, dunn or "
                "bonferroni_dunn."
            )

    @property
    def test(self) -> str:
        if self.post_hoc is not None:
            return self.post_hoc
        if self.baseline is not None:
            return "dunnett"
        return "games_howell" if self.welch else "tukey"
