"""Models on the same items of one test set."""

from nofluke.core.lazy import deferred
from nofluke.designs.design import Design

DESIGN = Design(
    name="items",
    units=("item",),
    uses=(
        *("dataset", "run", "fold", "item", "sample", "cluster"),
        *("label", "prediction", "metric", "positive"),
    ),
    fits=lambda found, _: "item" in found.keys or found.truth is not None,
    build=deferred(f"{__name__}.study", "items_study"),
    analysis=deferred(f"{__name__}.analysis", "items_analysis"),
    assumes=("sd", "accuracy", "disagreement", "cluster_size", "icc"),
    forecast=deferred(f"{__name__}.planning", "forecast"),
)
