"""What a design declares about itself."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from nofluke.columns.request import OwnRole, Request
from nofluke.core.options import Option
from nofluke.inference.assumptions import Assumptions
from nofluke.inference.settings import Settings

if TYPE_CHECKING:
    from nofluke.columns.observations import Observations
    from nofluke.inference.analysis import Analysis
    from nofluke.inference.planning import Forecast, Goal
    from nofluke.inference.study import Study
    from nofluke.table import Table


@dataclass(frozen=True, kw_only=True)
class Wording:
    """The words in which reports differ from design to design."""

    unit: str | None = None  # in errors, where the role's usual noun is not the field's
    part: str = "task"  # what gets a result of its own
    omitted: str = "cluster, task or run"  # what the robustness check leaves out in turn
    runs_of: str = "a model"  # as in '5 runs a model'
    dots: bool = False  # whether the leaderboard draws each unit's score
    lone: str = "{name} scores {score}. It is the only model here."
    power_ceiling: str = "The noise that is left does not shrink with them."
    undetectable: str = ""  # a sentence about {target}, where no number of units would detect it


@dataclass(frozen=True, kw_only=True)
class Design:
    """`--help` reads these records, so code that needs NumPy is named through `deferred`."""

    name: str
    units: tuple[str, ...]  # the table needs one of these roles; the first is the role of a row
    uses: tuple[str, ...] = ()  # the general roles and options that it has a use for
    options: tuple[Option, ...] = ()  # its own, which arrive in `Request.own`
    roles: tuple[OwnRole, ...] = ()  # its own, which arrive in `Observations.keys`
    metrics: tuple[str, ...] = ()  # metrics that take one of these kinds of input are its alone
    selected_by: str | None = None  # an option of its own that stands for --design
    # Whether it has the table, although an option that was given stands for another design.
    takes_over: "Callable[[Table, Request], bool] | None" = None
    is_paired: bool = True
    is_ordered: bool = False  # its units have an order, so no column is taken for training steps

    # Looks at the table before any score column is sought, and gives None if it is not its own.
    claim: "Callable[[Table, Request], Study | None] | None" = None
    # For a table of scores: whether its roles are this design's, and the study that they make.
    fits: "Callable[[Observations, Request], bool] | None" = None
    build: "Callable[[Observations, Request], Study] | None" = None
    analysis: "Callable[[Any, Settings], Analysis[Study]]"

    # To plan with no pilot: the assumptions that it takes, and the power that they imply.
    assumes: tuple[str, ...] = ()
    forecast: "Callable[[Assumptions, Goal], Forecast] | None" = None

    wording: Wording = Wording()

    @property
    def keywords(self) -> tuple[str, ...]:
        return (*self.uses, *(each.keyword for each in self.options))
