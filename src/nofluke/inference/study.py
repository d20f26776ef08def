"""A study: complete, paired, labelled scores, with the design that produced them.

Models and units are in the natural order of their names, so that row order cannot matter. Scores
are finite and in the user's own units and direction.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from nofluke.core.remedies import option
from nofluke.core.results import Caveat, Guess


@dataclass(frozen=True, kw_only=True, eq=False)
class Study:
    design: ClassVar[str]

    models: tuple[str, ...]
    score: str
    higher_is_better: bool
    direction_is_known: bool = True
    unselected: tuple[str, ...] = ()  # phrases for the models and data sets that --where removed
    left_out: tuple[str, ...] = ()  # likewise, for what gaps removed
    roles: Mapping[str, str] = field(default_factory=dict)  # role -> the column that played it
    caveats: tuple[Caveat, ...] = ()
    score_range: tuple[float, float] | None = None  # as the table or the metric shows it

    @property
    def guesses(self) -> tuple[Guess, ...]:
        """The direction is not among the caveats, since the headline states it."""
        found = tuple(caveat for caveat in self.caveats if isinstance(caveat, Guess))
        if self.direction_is_known:
            return found
        way = "higher" if self.higher_is_better else "lower"
        direction = Guess(
            code="direction_assumed",
            message=f"Nothing settles which way {self.score} is better, and {way} was assumed.",
            about="direction",
            taken=way,
            remedy=option("direction", {self.score: way}),
        )
        return (direction, *found)

    @property
    def sign(self) -> int:
        """Multiplies scores so that more is better."""
        return 1 if self.higher_is_better else -1


def unit_noun(unit: str) -> str:
    return "data set" if unit == "dataset" else unit
