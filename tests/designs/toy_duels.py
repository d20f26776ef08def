"""A whole design in one module. Each row is a duel, and names only its winner and its loser."""

from dataclasses import dataclass

import numpy as np

from nofluke.core.charts import Line, LineChart
from nofluke.core.options import Option
from nofluke.designs.design import Design, Wording
from nofluke.inference.analysis import Supplement
from nofluke.inference.paired import PAIRED_T, PairedAnalysis
from nofluke.inference.study import Study


@dataclass(frozen=True, kw_only=True, eq=False)
class DuelsStudy(Study):
    design = "duels"
    points: np.ndarray  # duels × models


def claim(table, request):
    if not {"victor", "vanquished"} <= {*table.columns}:
        return None
    victors = table.labels("victor")
    return DuelsStudy(
        models=victors.names,
        score="points",
        higher_is_better=True,
        points=request.own.get("stake", 1.0) * np.eye(len(victors.names))[victors.codes],
    )


class DuelsAnalysis(PairedAnalysis):
    unit = "duel"

    def tests(self):
        return [PAIRED_T]

    @property
    def scores(self):
        return self.study.points

    def extent(self):
        return f"{self.n} duels"

    def supplement(self, order):
        return Supplement(json={"duels": self.n}, sentences=("No duel was drawn.",))

    def figures(self, order):
        line = Line(label="", x=np.arange(self.n), y=self.scores[:, order[0]].cumsum())
        caption = "The leader's running total."
        return [
            LineChart(
                name="tally",
                main=True,
                caption=caption,
                lines=(line,),
                x_axis="Duel",
                y_axis="Points",
            )
        ]


DESIGN = Design(
    name="duels",
    units=("duel",),
    options=(Option("stake", "The points for a win.", 1.0, kind=float),),
    claim=claim,
    analysis=DuelsAnalysis,
    wording=Wording(dots=True),
)
