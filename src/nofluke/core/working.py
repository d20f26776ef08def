"""The working behind an answer. Steps are yielded lazily, so they cost nothing unless asked for."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from nofluke.core.charts import Chart
from nofluke.core.errors import listing

if TYPE_CHECKING:
    from nofluke.core.results import Alternative

Test = TypeVar("Test")

MOST_ROWS = 30
_RELATIONS = {"two-sided": ("=", "≠"), "greater": ("≤", ">"), "less": ("≥", "<")}


@dataclass(frozen=True, kw_only=True)
class Tabulation:
    columns: tuple[str, ...]
    rows: tuple[tuple[Any, ...], ...]
    omitted: int  # rows that were cut


def tabulated(columns: Mapping[str, Any], most: int = MOST_ROWS) -> Tabulation:
    """The first rows of equally long columns."""
    rows = tuple(zip(*(column[:most] for column in columns.values()), strict=True))
    total = len(next(iter(columns.values())))
    return Tabulation(columns=tuple(columns), rows=rows, omitted=total - len(rows))


@dataclass(frozen=True)
class Step:
    """A statement, such as a hypothesis, has no value."""

    name: str
    formula: str
    value: float | Tabulation | Chart | None = None


@dataclass(frozen=True)
class Derivation:
    """The steps to one of a result's figures, which is the last step's value."""

    title: str
    steps: Sequence[Step]
    cites: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Hypothesis:
    """The null that a − b equals `shift`, or that `groups` are alike, and how it is tested."""

    a: str = "x"
    b: str = "y"
    shift: float = 0.0
    alternative: "Alternative" = "two-sided"
    alpha: float = 0.05
    groups: Sequence[str] = ()

    @property
    def area(self) -> float:
        """Of one tail."""
        return self.alpha / 2 if self.alternative == "two-sided" else self.alpha

    @property
    def level(self) -> str:
        tails = "two" if self.alternative == "two-sided" else "one"
        return f"{tails}-tailed at α = {self.alpha:g}"

    @property
    def difference(self) -> str:
        return f"{self.a} − {self.b}" if self.b else self.a

    @property
    def centred(self) -> str:
        """The numerator of a t or z."""
        sign = "−" if self.shift > 0 else "+"
        return f"(estimate {sign} {abs(self.shift):g})" if self.shift else "estimate"

    def stated(self) -> list[Step]:
        if self.groups:
            return [
                Step("Null hypothesis", f"{listing(self.groups)} are alike"),
                Step("Alternative", "at least two differ"),
            ]
        null, other = _RELATIONS[self.alternative]
        difference, shift = self.difference, self.shift + 0.0
        return [
            Step("Null hypothesis", f"{difference} {null} {shift:g}"),
            Step("Alternative", f"{difference} {other} {shift:g}"),
        ]


def decision(pvalue: float, alpha: float, conclusion: str = "") -> Step:
    ruling = f"p ≤ {alpha:g}: reject" if pvalue <= alpha else f"p > {alpha:g}: cannot reject"
    return Step("Decision", f"{ruling}; {conclusion}" if conclusion else ruling, pvalue)


@dataclass(frozen=True)
class Recipe:
    """What a test on arrays keeps in order to show its working."""

    title: str
    steps: Callable[[Any, Hypothesis], Iterable[Step]]  # from the result, up to its p-value
    hypothesis: Hypothesis
    cites: tuple[str, ...] = ()

    def kept_by(self, result: Test) -> Test:
        # It is no field, so that equality, repr and dataclasses.asdict see only the figures.
        object.__setattr__(result, "_recipe", self)
        return result


class Working(str):
    """The working as text, which shows as it prints. `steps` holds it as the JSON does."""

    steps: list[dict[str, Any]]

    def __repr__(self) -> str:
        return str(self)
