"""Documents for the tests of every output format."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from nofluke.api.result import Provenance, Result
from nofluke.core.charts import IntervalChart, IntervalRow, Line, LineChart
from nofluke.core.results import Caveat
from nofluke.report.comparison_charts import RankDiagram
from nofluke.report.document import Cite, Document, Paragraph, Section
from nofluke.report.grid import Cell, Column, Grid, Matrix, MatrixCell

AWKWARD = (
    "<script>alert(1)</script>",
    "a_b & 50%",
    "$x$",
    "[bold]",
    "a|b",
    "=SUM(A1)",
    "\x1b[31mred\u202e",
    "organisation/a-very-long-model-name-with-many-parts-instruct-v0.2-quantised-checkpoint-120000",
    "通义千问 Модель é",
    r"$\frac{$ #1 ~^\ `x` --> @someone",
)


CALL = Provenance(call="nofluke.compare('a_b.csv')", seed=0)


def numbered(count):
    return tuple(f"model-{number}" for number in range(1, count + 1))


def rank_diagram(names, **options):
    count = len(names)
    reach = 1 + count // 8
    fields = {
        "mean_ranks": tuple(np.linspace(1.2, count - 0.2, count).tolist()),
        "groups": tuple(tuple(range(at, at + reach + 1)) for at in range(0, count - reach, 2)),
    }
    return RankDiagram(name="ranks", caption="Ranks.", main=True, names=names, **fields | options)


def forest(names):
    rows = [
        IntervalRow(label=name, estimate=at, low=at - 2, high=at + 2, note="inconclusive")
        for at, name in enumerate(names)
    ]
    rows[0] = IntervalRow(label=names[0], estimate=0, low=-1, high=np.inf, tone="good")
    return IntervalChart(
        name="differences",
        caption=f"Differences from {names[0]}.",
        rows=tuple(rows),
        axis=f"Difference in {names[-1]}",
        reference=0,
        margins=(-0.5, 0.5),
    )


def curves(names):
    x = np.geomspace(2, 500, 20)
    return LineChart(
        name="power",
        caption="Power.",
        lines=tuple(Line(label=name, x=x, y=x / (x + 9 * at)) for at, name in enumerate(names, 1)),
        x_axis="Items",
        y_axis="Power",
        log_x=True,
        x_marks=((40, "you have 40"), (44, "you need 44")),
        y_marks=((0.8, "80%"), (0.81, "81%")),
    )


def _ranking(names):
    rows = [
        (Cell(name, strong=at == 0), Cell(f"{12 - at:.2f}", 12 - at), "-10.25 to +12.50", "1–3")
        for at, name in enumerate(names)
    ]
    columns = (
        Column("Model"),
        Column("Score", numeric=True),
        Column("95% interval", numeric=True),
        Column("Possible ranks", numeric=True, optional=True),
    )
    return Grid(name="models", columns=columns, rows=tuple(rows), caption=f"{names[0]} leads.")


def _pairs(names):
    rows = [
        (a, b, "+0.012", "-0.031 to +0.055", "<0.0001", Cell("inconclusive", tone="muted"))
        for a, b in combinations(names, 2)
    ]
    numbers = [Column(title, numeric=True) for title in ("Difference", "95% interval", "p")]
    columns = (Column("Model"), Column("Against"), *numbers, Column("Verdict"))
    return Grid(name="pairs", columns=columns, rows=tuple(rows))


def _matrix(names):
    def cell(a, b):
        verdict = "better" if a < b else "worse"
        return MatrixCell(verdict=verdict, difference="+0.012", record="9–1–4", detail=f"{a}: {b}")

    cells = tuple(tuple(None if a == b else cell(a, b) for b in names) for a in names)
    return Matrix(names=names, cells=cells, caption="Every pair.")


def document(names=("forest", "boosting"), *, charts=False):
    figures = (rank_diagram(names), forest(names), curves(names)) if charts else ()
    return Document(
        title=f"Comparison of {names[0]}",
        facts=(("Design", "128 data sets"), ("Models", ", ".join(names))),
        answer=f"{names[0]} is better than {names[1]} by 0.012 ± 0.004.",
        tone="good",
        sections=(
            Section(title="Ranking", blocks=(_ranking(names), *figures)),
            Section(title="Pairs", blocks=(*map(Paragraph, names), _matrix(names), _pairs(names))),
        ),
        caveats=(Caveat(code="few", message=f"{names[-1]} has few runs. Pass --margin."),),
        methods=Paragraph("Pairs had a test", Cite("wilcoxon1945"), Cite("demsar2006"), "."),
    )


@dataclass(frozen=True, kw_only=True, repr=False)
class Example(Result):
    names: tuple[str, ...] = ("forest", "boosting")
    charts: bool = False
    _found: None = None
    provenance: Provenance = CALL

    def _json(self):
        return {"names": list(self.names)}

    def _document(self, *, full):
        return document(self.names, charts=self.charts and full)

    def _working(self):
        return []

    def _records(self):
        models = [{"name": name, "score": -at / 3} for at, name in enumerate(self.names)]
        return {"models": models, "pairs": [{"a": self.names[0], "pvalue": None}]}
