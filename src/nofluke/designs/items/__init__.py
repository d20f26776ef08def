"""Models on the same items of one test set."""

from nofluke.columns.request import OwnRole
from nofluke.core.lazy import deferred
from nofluke.core.options import COLUMNS, Option
from nofluke.designs.design import Design

DESIGN = Design(
    name="items",
    units=("item",),
    uses=(
        *("dataset", "run", "fold", "item", "sample", "cluster"),
        *("label", "prediction", "metric", "positive", "aggregate"),
    ),
    options=(
        Option(
            "gold",
            "Holds trusted scores for some items, or is a file of them. The score is then an "
            "automatic judge's.",
            metavar="COLUMN",
            heading=COLUMNS,
        ),
    ),
    roles=(OwnRole("gold"),),
    metrics=("samples", "text"),
    selected_by="gold",
    takes_over=lambda table, request: (
        "aggregate" in request.own and deferred(f"{__name__}.study", "has_tasks")(table, request)
    ),
    fits=lambda found, request: (
        found.truth is not None or ("item" in found.keys and not request.normalize)
    ),
    build=deferred(f"{__name__}.study", "items_study"),
    analysis=deferred(f"{__name__}.analysis", "items_analysis"),
    assumes=("sd", "accuracy", "disagreement", "cluster_size", "icc"),
    forecast=deferred(f"{__name__}.planning", "forecast"),
)
