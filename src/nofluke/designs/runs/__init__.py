"""Retrainings on one task."""

from nofluke.core.lazy import deferred
from nofluke.core.options import READING, Option
from nofluke.designs.design import Design, Wording

DESIGN = Design(
    name="runs",
    units=("run",),
    uses=("run",),
    options=(
        Option(
            "paired", "Runs with the same label belong together.", False, kind=bool, heading=READING
        ),
    ),
    is_paired=False,
    fits=lambda found, _: "run" in found.keys,
    build=deferred(f"{__name__}.study", "runs_study"),
    analysis=deferred(f"{__name__}.analysis", "runs_analysis"),
    assumes=("sd", "paired"),
    forecast=deferred(f"{__name__}.planning", "forecast"),
    wording=Wording(omitted="run", dots=True),
)
