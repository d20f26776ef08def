"""Runs on each task of a fixed suite."""

from nofluke.core.lazy import deferred
from nofluke.core.options import READING, Option
from nofluke.designs.design import Design, Wording

DESIGN = Design(
    name="suite",
    units=("dataset",),
    uses=("dataset", "run", "normalize"),
    options=(
        Option(
            "aggregate",
            "Treat the tasks as a fixed suite, and summarise its runs so.",
            choices=("iqm", "mean", "median"),
            heading=READING,
        ),
    ),
    selected_by="aggregate",
    is_paired=False,
    build=deferred(f"{__name__}.study", "suite_study"),
    analysis=deferred(f"{__name__}.analysis", "SuiteAnalysis"),
    wording=Wording(unit="task", omitted="task", runs_of="a model and task"),
)
