"""Published figures: a mean with its sd and n, or a rate with the size of its test set."""

from nofluke.core.lazy import deferred
from nofluke.designs.design import Design

DESIGN = Design(
    name="summaries",
    units=("model",),
    uses=("sd", "n"),
    is_paired=False,
    fits=lambda *_: True,
    build=deferred(f"{__name__}.study", "summaries_study"),
    analysis=deferred(f"{__name__}.analysis", "summaries_analysis"),
    assumes=("sd", "accuracy"),
    forecast=deferred(f"{__name__}.planning", "forecast"),
)
