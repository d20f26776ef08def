"""Votes between the answers of two models."""

from nofluke.core.lazy import deferred
from nofluke.core.options import COLUMNS, Option
from nofluke.designs.design import Design, Wording


def _column(keyword: str, help: str) -> Option:
    return Option(keyword, help, metavar="COLUMN", heading=COLUMNS)


DESIGN = Design(
    name="battles",
    units=("battle",),
    uses=("item", "cluster"),
    options=(
        _column("first", "Names the model on one side of each battle."),
        _column("second", "Names the model on the other side."),
        _column("winner", "Holds each battle's outcome: a side, a name, or the first's share."),
        _column("control", "Rate as if the sides were equal in this, such as length.").but(
            repeatable=True
        ),
    ),
    claim=deferred(f"{__name__}.sides", "claim"),
    analysis=deferred(f"{__name__}.analysis", "BattlesAnalysis"),
    forecast=deferred(f"{__name__}.planning", "forecast"),
    wording=Wording(omitted="cluster"),
)
