"""A study: complete, paired, labelled scores, with the design that produced them.

Models and units are in the natural order of their names, so that row order cannot matter. Scores
are finite and in the user's own units and direction.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from nofluke.core.results import Caveat


@dataclass(frozen=True, kw_only=True, eq=False)
class Study:
    design: ClassVar[str]

    models: tuple[str, ...]
    score: str
    higher_is_better: bool
    roles: Mapping[str, str] = field(default_factory=dict)  # role -> the column that played it
    caveats: tuple[Caveat, ...] = ()
    score_range: tuple[float, float] | None = None  # as the table or the metric shows it

    @property
    def sign(self) -> int:
        """Multiplies scores so that more is better."""
        return 1 if self.higher_is_better else -1


def unit_noun(unit: str) -> str:
    return "data set" if unit == "dataset" else unit
