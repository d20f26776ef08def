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
        *("label", "prediction", "metric", "positive"),
    ),
    options=(
        Option(
            "gold",
            "Holds trusted scores for some items. The score is then an automatic judge's.",
            metavar="COLUMN",
            heading=COLUMNS,
        ),
    ),
    roles=(OwnRole("gold"),),
    selected_by="gold",
    fits=lambda found, _: "item" in found.keys or found.truth is not None,
    build=deferred(f"{__name__}.study", "items_study"),
    analysis=deferred(f"{__name__}.analysis", "items_analysis"),
    assumes=("sd", "accuracy", "disagreement", "cluster_size", "icc"),
    forecast=deferred(f"{__name__}.planning", "forecast"),
)
