"""Forecasts or losses at ordered times."""

from nofluke.columns.request import OwnRole
from nofluke.core.lazy import deferred
from nofluke.core.options import COLUMNS, Option
from nofluke.designs.design import Design, Wording

DESIGN = Design(
    name="series",
    units=("time",),
    uses=("dataset", "run", "fold", "item", "label", "prediction", "metric", "positive"),
    options=(
        Option("time", "Puts the rows in order of time.", metavar="COLUMN", heading=COLUMNS),
        Option("horizon", "For the Diebold-Mariano test: how many steps ahead.", kind=int),
        Option("confidence_set", "Add the model confidence set of a series.", False, kind=bool),
    ),
    roles=(OwnRole("time", deferred(f"{__name__}.roles", "assign_time")),),
    selected_by="time",
    is_ordered=True,
    fits=lambda found, _: "time" in found.keys,
    build=deferred(f"{__name__}.study", "series_study"),
    analysis=deferred(f"{__name__}.analysis", "SeriesAnalysis"),
    wording=Wording(omitted="time"),
)
