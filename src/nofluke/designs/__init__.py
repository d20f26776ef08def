"""The table of designs. Each row names a module or folder that has a `DESIGN`."""

from importlib import import_module
from typing import TYPE_CHECKING

from nofluke.core.options import Option
from nofluke.designs.design import Design
from nofluke.inference.settings import Settings

if TYPE_CHECKING:
    from nofluke.inference.analysis import Analysis
    from nofluke.inference.study import Study

# Where nothing names the design, the first that claims or fits the table has it.
DESIGNS = {
    "battles": "nofluke.designs.battles",
    "trials": "nofluke.designs.trials",
    "series": "nofluke.designs.series",
    "items": "nofluke.designs.items",
    "datasets": "nofluke.designs.datasets",
    "folds": "nofluke.designs.folds",
    "runs": "nofluke.designs.runs",
    "suite": "nofluke.designs.suite",
    "summaries": "nofluke.designs.summaries",
}


def design_named(name: str) -> Design:
    design: Design = import_module(DESIGNS[name]).DESIGN
    return design


def all_designs() -> list[Design]:
    return list(map(design_named, DESIGNS))


def own_options() -> dict[str, Option]:
    """The options that designs declare, by keyword."""
    return {each.keyword: each for design in all_designs() for each in design.options}


def analysis_of(study: "Study", settings: Settings) -> "Analysis[Study]":
    return design_named(study.design).analysis(study, settings)
