"""The one table and the one figure of several scores or slices."""

import math

from nofluke.analyses.comparison.outcomes import Comparison, Pair
from nofluke.analyses.comparison.overview import Overview
from nofluke.core.charts import Chart, IntervalChart, IntervalRow, TileChart, Tone
from nofluke.report import numbers, phrases
from nofluke.report.answers import difference_places
from nofluke.report.document import Cell, Column, Grid

_MARKS = {"better": "+", "worse": "−", "equivalent": "="}
_MOST_ROWS = 60


def sole_pairs(overview: Overview) -> list[Pair]:
    """Where every part compares the same two models, that pair in each, the same way round."""
    found = overview.comparisons
    if {(len(each.pairs), each.study.models) for each in found} != {(1, found[0].study.models)}:
        return []
    return [each.pair(found[0].pairs[0].a, found[0].pairs[0].b) for each in found]


def overview_grid(overview: Overview, *, full: bool) -> Grid:
    if pairs := sole_pairs(overview):
        return _pair_grid(overview, pairs)
    rows, columns, cells = _matrix(overview)
    if overview.comparisons[0].settings.baseline is None:
        marks = "* could be the best: no other model is shown to be better."
    else:
        baseline = overview.comparisons[0].settings.baseline
        marks = f"Against {baseline}: + better, − worse, = equivalent; no mark, inconclusive."
    more = "" if full else " --report or --format json has every pair."
    return Grid(
        name="overview",
        columns=(Column(""), *(Column(name, numeric=True) for name in columns)),
        rows=tuple((name, *row) for name, row in zip(rows, cells, strict=True))[
            : None if full else _MOST_ROWS
        ],
        caption=f"{marks if overview.size else ''}{more}".strip(),
    )


def overview_chart(overview: Overview) -> Chart:
    pairs = sole_pairs(overview)
    if pairs and (overview.is_one_score or all(0 < p.high - p.low < math.inf for p in pairs)):
        return _forest(overview, pairs)
    rows, columns, cells = _matrix(overview)
    legend: dict[Tone, str] = {"good": "could be the best", "muted": "worse than some other"}
    if (baseline := overview.comparisons[0].settings.baseline) is not None:
        legend = {"good": "better", "bad": "worse", "equal": "equivalent", "muted": "inconclusive"}
        legend["plain"] = "baseline"
    used = {cell.tone for row in cells for cell in row if cell.value is not None}
    return TileChart(
        name="overview",
        main=True,
        caption="Each model's score"
        + (f", with its verdict against {baseline}." if baseline else "."),
        rows=tuple(rows),
        columns=tuple(columns),
        tiles=tuple(tuple((cell.text.rstrip(" *+−="), cell.tone) for cell in row) for row in cells),
        legend=tuple((tone, text) for tone, text in legend.items() if tone in used),
    )


def _titles(overview: Overview) -> list[str]:
    """Scores differ in direction, so each has its arrow."""
    if overview.is_one_score:
        return ["(overall)"] * bool(overview.whole) + list(overview.parts)
    return [f"{name} {'↓↑'[p.study.higher_is_better]}" for name, p in overview.parts.items()]


def _matrix(overview: Overview) -> tuple[list[str], list[str], list[tuple[Cell, ...]]]:
    """Models × parts, with whichever are more down the side."""
    models = list(dict.fromkeys(m.name for each in overview.comparisons for m in each.models))
    titles = _titles(overview)
    by_part = [
        tuple(cells.get(model, Cell("")) for model in models)
        for cells in map(_cells, overview.comparisons)
    ]
    if len(titles) > len(models):
        return titles, models, by_part
    return models, titles, list(zip(*by_part, strict=True))


def _cells(part: Comparison) -> dict[str, Cell]:
    places = numbers.places_for((m.high - m.low for m in part.models), part.models[0].estimate)
    verdicts = {pair.a: pair.verdict for pair in part.pairs}
    cells = {}
    for model in part.models:
        tone: Tone
        if part.best is None:
            verdict = verdicts.get(model.name, "")
            mark, tone = _MARKS.get(verdict, ""), phrases.TONES.get(verdict, "plain")
        else:
            mark, tone = ("*", "good") if model.name in part.best and part.pairs else ("", "muted")
        text = f"{numbers.fixed(model.estimate, places)}{mark or ' '}"
        cells[model.name] = Cell(text, model.estimate, strong=mark == "*", tone=tone)
    return cells


def _pair_grid(overview: Overview, pairs: list[Pair]) -> Grid:
    first, a, b = overview.comparisons[0], pairs[0].a, pairs[0].b
    alpha = first.settings.alpha

    def row(title: str, part: Comparison, pair: Pair) -> tuple[Cell | str, ...]:
        places = difference_places(pair)
        if overview.is_one_score:
            places = numbers.places_for((p.high - p.low for p in pairs), pairs[0].difference)
        scores = {model.name: model.estimate for model in part.models}
        chance = [numbers.chance(pair.posterior.a_better)] if pair.posterior else []
        return (
            title,
            Cell(f"{part.n:,}", part.n),
            *(Cell(numbers.fixed(scores[name], places), scores[name]) for name in (a, b)),
            Cell(numbers.fixed(pair.difference, places, signed=True), pair.difference),
            Cell(numbers.span(pair.low, pair.high, places, signed=True), pair.low),
            Cell(numbers.pvalue(pair.adjusted_pvalue, alpha), pair.adjusted_pvalue),
            *chance,
            Cell(pair.verdict, tone=phrases.TONES[pair.verdict]),
        )

    return Grid(
        name="overview",
        columns=(
            Column("Score" if overview.by is None else overview.by),
            *(Column(title, numeric=True, optional=True) for title in ("n", a, b)),
            Column("Diff.", numeric=True),
            Column(f"{numbers.percent(first.settings.confidence)} CI", numeric=True),
            Column("p" if first.settings.correction == "none" else "Adj. p", numeric=True),
            *[Column("P(better)", numeric=True)] * first.settings.bayes,
            Column("Verdict"),
        ),
        rows=tuple(map(row, _titles(overview), overview.comparisons, pairs)),
        caption=f"{a} minus {b}. Each interval is for its row alone.",
    )


def _forest(overview: Overview, pairs: list[Pair]) -> IntervalChart:
    first, a, b = overview.comparisons[0], pairs[0].a, pairs[0].b

    def row(title: str, part: Comparison, pair: Pair) -> IntervalRow:
        scale = 1.0 if overview.is_one_score else 2 * part.study.sign / (pair.high - pair.low)
        low, high = sorted([scale * pair.low, scale * pair.high])
        size = numbers.fixed(pair.difference, difference_places(pair), signed=True)
        return IntervalRow(
            label=title,
            estimate=scale * pair.difference,
            low=low,
            high=high,
            tone=phrases.TONES[pair.verdict],
            note=pair.verdict if overview.is_one_score else f"{pair.verdict}, {size}",
        )

    is_one, margin = overview.is_one_score, first.settings.margin
    return IntervalChart(
        name="overview",
        main=True,
        caption=f"{a} against {b}, with {numbers.percent(first.settings.confidence)} intervals, "
        "one row at a time. The verdicts allow for all rows.",
        rows=tuple(map(row, _titles(overview), overview.comparisons, pairs)),
        axis=f"{a} minus {b}: {first.study.score}"
        if is_one
        else f"Lead of {a} over {b}, in half-widths of each interval",
        reference=0.0,
        margins=(-margin, margin) if margin and is_one else (),
    )
