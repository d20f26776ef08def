"""A study: complete, paired, labelled scores, with the design that produced them.

Models and units are in the natural order of their names, so that row order cannot matter. Scores
are finite and in the user's own units and direction.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from nofluke.core.curves import Curves
from nofluke.core.pairing import Pairing
from nofluke.core.results import Caveat, Guess


@dataclass(frozen=True, kw_only=True, eq=False)
class Study:
    design: ClassVar[str]

    models: tuple[str, ...]
    score: str
    higher_is_better: bool
    direction_guess: Guess | None = None  # the headline states it, so it need not be a caveat
    unselected: tuple[str, ...] = ()  # phrases for the models and data sets that --where removed
    left_out: tuple[str, ...] = ()  # likewise, for what gaps removed
    roles: Mapping[str, str] = field(default_factory=dict)  # role -> the column that played it
    caveats: tuple[Caveat, ...] = ()
    curves: Curves | None = None  # where each score sums up a learning curve
    score_range: tuple[float, float] | None = None  # as the table or the metric shows it
    searched: bool = False  # the models are the settings of a search
    pairing: Pairing | None = None
    # Each model's share of scores that the design itself left out, such as runs that stop early.
    lost: Mapping[str, float] = field(default_factory=dict)

    @property
    def guesses(self) -> tuple[Guess, ...]:
        notes = (self.direction_guess, *self.caveats)
        return tuple(dict.fromkeys(note for note in notes if isinstance(note, Guess)))

    @property
    def rests_on_scores_alone(self) -> bool:
        """If so, filling a gap with the worst score gives the worst case."""
        return True

    @property
    def sign(self) -> int:
        """Multiplies scores so that more is better."""
        return 1 if self.higher_is_better else -1


def unit_noun(unit: str) -> str:
    return {"dataset": "data set", "label": "gold label"}.get(unit, unit)
