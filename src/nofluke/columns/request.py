"""What the user says about the table. Whatever is left unsaid is inferred."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from nofluke.core.options import COMMON, READING, declare, declare_column

if TYPE_CHECKING:
    from nofluke.columns.roles import Roles


@dataclass(frozen=True)
class OwnRole:
    """A role that one design declares. Its option of the same name states the column."""

    name: str
    # Runs once the usual roles are given out. It finds the column, if none was stated, and adds
    # the role to `Roles.keys` if it tells rows apart.
    assign: "Callable[[Roles, Request], None]" = lambda *_: None


@dataclass(frozen=True, kw_only=True)
class Slice:
    column: str
    value: str | None  # None for all the slices together
    is_score: bool = False  # the column says which kind of score a row holds

    @property
    def name(self) -> str:
        return self.value or "(blank)"


@dataclass(frozen=True, kw_only=True)
class Request:
    score: str | None = declare_column("The column of scores.", heading=COMMON)
    metric: str | Callable[..., float] | None = declare(
        "Score predictions or samples: accuracy, f1, auc, rmse, pass@5, bleu, wer, ndcg@10, ... In "
        "Python also a function of labels and predictions.",
        metavar="NAME",
        heading=COMMON,
    )
    higher_is_better: bool | None = declare(
        "The score's direction. By default its name says, or higher is assumed.",
        kind=bool,
        heading=COMMON,
    )
    direction: Mapping[str, str] | str | Sequence[str] | None = declare(
        "One score's direction, where there are several. In Python also a mapping.",
        metavar="SCORE=lower|higher",
        repeatable=True,
        heading=READING,
    )
    only: str | Sequence[str] = declare(
        "Keep these models only.", (), metavar="NAME", repeatable=True, heading=COMMON
    )
    where: Mapping[str, object] | str | Sequence[str] | None = declare(
        "Keep the rows with these values only. In Python also a mapping.",
        metavar="COLUMN=VALUE",
        repeatable=True,
        heading=COMMON,
    )

    model: str | Sequence[str] | None = declare_column(
        "Names the models. Several columns are combined.", repeatable=True
    )
    dataset: str | Sequence[str] | None = declare_column(
        "Names the data sets or tasks. Several columns are combined.", repeatable=True
    )
    run: str | None = declare_column("Names the retrainings, or a cross-validation's repeats.")
    fold: str | None = declare_column("Names the folds.")
    item: str | None = declare_column("Names the test items.")
    cluster: str | None = declare_column("Groups items that are not independent.")
    sample: str | None = declare_column("Names repeated draws from one model on one item.")
    step: str | None = declare_column("Holds the steps of training, for learning curves.")
    measure: str | None = declare_column(
        "Names the score that each row holds. Directions may differ by task."
    )
    label: str | None = declare_column("Holds the true labels.")
    prediction: str | None = declare_column("Holds the predictions or probabilities.")
    sd: str | None = declare_column("Holds the standard deviations of published means.")
    n: str | int | None = declare_column(
        "The runs or items behind published figures.", metavar="COLUMN|COUNT"
    )

    design: str | None = declare(
        "The experiment's design, where the table does not say.", heading=READING
    )
    labels: object = declare(
        "The true labels, apart from the predictions: a table, joined by its ids or else by "
        "position; reference text; or qrels. In Python also an array or a frame.",
        metavar="FILE",
        repeatable=True,
        heading=READING,
    )
    at: str | float | None = declare(
        "Where to read learning curves. By default, at the last step that every run reached.",
        metavar="last|best|area|STEP",
        heading=READING,
    )
    window: int | None = declare(
        "Average this many logged steps, ending there.", kind=int, heading=READING
    )
    missing: str = declare(
        "Refuse gaps, drop the units that have them, or give each the worst score on its unit.",
        "error",
        choices=("error", "drop", "worst"),
        heading=READING,
    )
    fill_from: str | None = declare(
        "Give each gap this model's score on the same unit.", metavar="MODEL", heading=READING
    )
    normalize: str | None = declare(
        "Rescale each data set's scores, from 0 (its worst model) to 1 (its best).",
        choices=("range",),
        heading=READING,
    )
    positive: str | float | None = declare(
        "The positive class, unless labels are 0 and 1.", metavar="LABEL", heading=READING
    )
    test_fraction: float | None = declare(
        "Each split's share of test rows: 0.1 for ten folds.", kind=float, heading=READING
    )

    slice: Slice | None = None  # the one that is being read
    own: Mapping[str, Any] = field(default_factory=dict)  # the options that designs declare
    # Filled in from the design, where the user or the source names one: the role of a row.
    unit: str | None = None
    own_roles: tuple[OwnRole, ...] = ()  # that design's, or else every design's
    takes_predictions: bool = True
    may_have_steps: bool = True
    gating: bool = False
    alone: bool = False  # one model is enough
