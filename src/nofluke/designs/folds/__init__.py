"""Cross-validation on one data set."""

from nofluke.core.lazy import deferred
from nofluke.designs.design import Design, Wording

DESIGN = Design(
    name="folds",
    units=("fold", "run"),
    uses=("run", "fold", "item", "test_fraction"),
    fits=lambda found, request: (
        "fold" in found.keys or ("run" in found.keys and request.test_fraction is not None)
    ),
    build=deferred(f"{__name__}.study", "folds_study"),
    analysis=deferred(f"{__name__}.analysis", "FoldsAnalysis"),
    assumes=("sd", "test_fraction"),
    forecast=deferred(f"{__name__}.planning", "forecast"),
    wording=Wording(
        dots=True,
        power_ceiling="Repeats reuse the same rows, so only more rows would help.",
        undetectable="No number of repeats would detect {target}: that takes more rows.",
    ),
)
