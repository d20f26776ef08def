"""Models on many data sets. Runs, folds and items are averaged within a data set."""

from nofluke.core.lazy import deferred
from nofluke.designs.design import Design, Wording

DESIGN = Design(
    name="datasets",
    units=("dataset",),
    uses=("dataset", "run", "fold", "item", "sample", "test_fraction", "normalize"),
    fits=lambda found, _: "dataset" in found.keys,
    build=deferred(f"{__name__}.study", "datasets_study"),
    analysis=deferred(f"{__name__}.analysis", "DatasetsAnalysis"),
    assumes=("sd",),
    forecast=deferred(f"{__name__}.planning", "forecast"),
    wording=Wording(part="data set", omitted="data set"),
)
