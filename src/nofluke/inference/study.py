"""A study: complete, paired, labelled scores, with the design that produced them.

Models and units are in the natural order of their names, so that row order cannot matter. Scores
are finite and in the user's own units and direction.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from nofluke.core.arrays import Floats
from nofluke.core.curves import Curves
from nofluke.core.errors import counted
from nofluke.core.measures import Measure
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
    failures: Mapping[str, int] = field(default_factory=dict)  # each model's scores filled in
    # By task, where they differ. If their directions do too, the scores of losses are negated.
    measures: Mapping[str, Measure] = field(default_factory=dict)

    @property
    def direction(self) -> bool | None:
        """Whether higher is better in the user's table; None where that differs by task."""
        return None if any(map(self.is_negated, self.measures)) else self.higher_is_better

    @property
    def has_one_scale(self) -> bool:
        """If not, a mean over tasks says little."""
        return not self.measures

    def score_on(self, task: str) -> tuple[str, bool]:
        """The task's own measure, and whether higher is better."""
        own = self.measures.get(task)
        return (own.name, own.higher_is_better) if own else (self.score, self.higher_is_better)

    def row_of(self, task: str, scores: Sequence[Floats], *, are_runs: bool) -> "Row":
        """From each model's scores on the task as the study holds them, to the task's own."""
        score, higher_is_better = self.score_on(task)
        return Row(
            name=task,
            study=_OneTask(models=self.models, score=score, higher_is_better=higher_is_better),
            scores=tuple(-own if self.is_negated(task) else own for own in scores),
            are_runs=are_runs,
        )

    def word_for(self, unit: str) -> str:
        """What sentences call the unit."""
        return unit

    def is_negated(self, task: str) -> bool:
        return self.score_on(task)[1] != self.higher_is_better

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


class _OneTask(Study):
    design = "one task"


@dataclass(frozen=True, kw_only=True, eq=False)
class Row:
    """One data set or task, in the table of scores."""

    name: str
    study: Study
    scores: Sequence[Floats] | None = None  # each model's, where no design can analyse `study`
    are_runs: bool = False  # whether those are independent, and so can be tested


def unit_noun(unit: str) -> str:
    return {"dataset": "data set", "label": "gold label"}.get(unit, unit)


def counted_range(fewest: int, most: int, noun: str) -> str:
    """'5 runs', or '3 to 5 runs'."""
    return f"{fewest:,} to " * bool(fewest < most) + counted(most, noun)
