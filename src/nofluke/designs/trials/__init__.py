"""The trials of hyperparameter searches. A model is a search method."""

from nofluke.core.lazy import deferred
from nofluke.core.options import COLUMNS, Option
from nofluke.designs.design import Design, Wording

DESIGN = Design(
    name="trials",
    units=("trial",),
    uses=("run",),
    options=(
        Option("trial", "Names the trials of a search.", metavar="COLUMN", heading=COLUMNS),
        Option("budget", "Judge searches by the best of this many trials.", kind=int, metavar="K"),
    ),
    selected_by="trial",
    is_paired=False,
    claim=deferred(f"{__name__}.tables", "claim"),
    analysis=deferred(f"{__name__}.analysis", "trials_analysis"),
    wording=Wording(lone="The best score to expect of {name} is {score}."),
)
