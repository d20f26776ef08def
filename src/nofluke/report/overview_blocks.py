"""The one table and the one figure of several scores or slices."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import repeat

from nofluke.analyses.comparison.outcomes import Comparison, Pair
from nofluke.analyses.comparison.overview import Overview
from nofluke.core.charts import Chart, IntervalChart, IntervalRow, Tone
from nofluke.core.errors import listing
from nofluke.report import numbers, phrases
from nofluke.report.answers import difference_places
from nofluke.report.comparison_grids import interval_cell, model_places
from nofluke.report.grid import Cell, Column, Grid, Row, numeric
from nofluke.report.verdicts import TONES, verdict_cell, verdict_row

_MORE = "--report or --format json has every pair."
_MARKS = {"better": "+", "worse": "−", "equivalent": "="}
_WIDEST = 80  # characters, past which a brief table names models in place of their scores


@dataclass(frozen=True, kw_only=True, eq=False)
class TileChart(Chart):
    """A table whose cells are coloured by their tone."""

    kind = "tiles"

    rows: tuple[str, ...]
    columns: tuple[str, ...]
    tiles: tuple[tuple[tuple[str, Tone], ...], ...]
    legend: tuple[tuple[Tone, str], ...]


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
    widths = [max(map(len, rows))]
    for name, column in zip(columns, zip(*cells, strict=True), strict=True):
        widths.append(2 + max(len(name), *(len(cell.text) for cell in column)))
    if sum(widths) > _WIDEST and overview.size and not full:
        return _names_grid(overview)
    marks = "* could be the best: no other model is shown to be better."
    if (baseline := overview.settings.baseline) is not None:
        marks = f"Against {baseline}: + better, − worse, = equivalent; no mark, inconclusive."
    notes = [f"Each model's {_entry(overview)}."]
    notes += [marks] + [_MORE] * (not full) if overview.size else []
    side = Column("Model" if columns == _titles(overview) else overview.by or "Score")
    named: list[Row] = [(name, *row) for name, row in zip(rows, cells, strict=True)]
    return Grid.by_row("overview", (side, *map(numeric, columns)), named, *notes)


def _names_grid(overview: Overview) -> Grid:
    parts, baseline = overview.comparisons, overview.settings.baseline

    def names(models: Iterable[str]) -> str:
        return listing(models, most=3) or numbers.NOT_AVAILABLE

    columns = {Column(overview.by or "Score"): _titles(overview)}
    if baseline is None:
        columns[Column("First")] = [part.models[0].name for part in parts]
        columns[Column("Could also be the best")] = [
            names(name for name in part.best or () if name != part.models[0].name) for part in parts
        ]
    for verdict in ("better", "worse") if baseline is not None else ():
        columns[Column(f"{verdict.capitalize()} than {baseline}")] = [
            names(pair.a for pair in part.pairs if pair.verdict == verdict) for part in parts
        ]
    return Grid.by_column("overview", columns, _MORE)


def picked_grids(overview: Overview) -> Iterator[Grid]:
    rows = []
    for title, part in zip(_titles(overview), overview.comparisons, strict=True):
        if picked := part.picked:
            seen = part.scores[picked.name]
            places = numbers.places_for([picked.high - picked.low], seen)
            scores = (numbers.fixed(each, places) for each in (seen, picked.estimate))
            rows.append(
                (title, picked.name, *scores, numbers.span(picked.low, picked.high, places))
            )
    if rows:
        level = numbers.percent(overview.settings.confidence)
        figures = map(numeric, ("Scored", "Corrected", f"{level} CI"))
        columns = Column(overview.by or "Score"), Column("Picked"), *figures
        note = "Each row allows for its winner having been picked by that row's score."
        yield Grid.by_row("picked", columns, rows, note)


def overview_chart(overview: Overview) -> Chart:
    pairs = sole_pairs(overview)
    if pairs and (overview.is_one_score or all(0 < p.high - p.low < math.inf for p in pairs)):
        return _forest(overview, pairs)
    rows, columns, cells = _matrix(overview)
    legend: dict[Tone, str] = {"good": "could be the best", "muted": "worse than some other"}
    if (baseline := overview.settings.baseline) is not None:
        legend = {"good": "better", "bad": "worse", "equal": "equivalent", "muted": "inconclusive"}
        legend["plain"] = "baseline"
    used = {cell.tone for row in cells for cell in row if cell.value is not None}
    return TileChart(
        name="overview",
        main=True,
        caption=f"Each model's {_entry(overview)}"
        + (f", with its verdict against {baseline}." if baseline else "."),
        rows=tuple(rows),
        columns=tuple(columns),
        tiles=tuple(tuple((cell.text.rstrip(" *+−="), cell.tone) for cell in row) for row in cells),
        legend=tuple((tone, text) for tone, text in legend.items() if tone in used),
    )


def _is_by_rank(overview: Overview) -> bool:
    """Where mean ranks place the models, mean scores may be on unlike scales."""
    parts = overview.comparisons
    return all(part.models[0].mean_rank for part in parts) and not sole_pairs(overview)


def _entry(overview: Overview) -> str:
    return "mean rank, 1 being best" if _is_by_rank(overview) else "score"


def _titles(overview: Overview) -> list[str]:
    """Scores differ in direction, so each has its arrow."""
    if overview.is_one_score:
        return ["(overall)"] * bool(overview.whole) + list(overview.parts)
    if _is_by_rank(overview):
        return list(overview.parts)
    return [f"{name} {'↓↑'[p.study.higher_is_better]}" for name, p in overview.parts.items()]


def _matrix(overview: Overview) -> tuple[list[str], list[str], list[tuple[Cell, ...]]]:
    """Models × parts, with whichever are more down the side."""
    models = list(dict.fromkeys(name for each in overview.comparisons for name in each.scores))
    titles = _titles(overview)
    by_rank = _is_by_rank(overview)
    places = [2 if by_rank else model_places(part) for part in overview.comparisons]
    if overview.is_one_score:
        places = [max(places)] * len(places)
    by_part = [
        tuple(cells.get(model, Cell("")) for model in models)
        for cells in map(_cells, overview.comparisons, places, repeat(by_rank))
    ]
    if len(titles) > len(models):
        return titles, models, by_part
    return models, titles, list(zip(*by_part, strict=True))


def _cells(part: Comparison, places: int, by_rank: bool) -> dict[str, Cell]:
    verdicts = {pair.a: pair.verdict for pair in part.pairs}
    cells = {}
    for model in part.models:
        tone: Tone
        if part.best is None:
            verdict = verdicts.get(model.name, "")
            mark, tone = _MARKS.get(verdict, ""), TONES.get(verdict, "plain")
        else:
            mark, tone = ("*", "good") if model.name in part.best and part.pairs else ("", "muted")
        value = model.mean_rank if by_rank else model.estimate
        text = f"{numbers.fixed(value, places)}{mark or ' '}"
        cells[model.name] = Cell(text, value, strong=mark == "*", tone=tone)
    return cells


def _level(overview: Overview) -> str:
    levels = set(map(phrases.pair_level, overview.comparisons))
    return levels.pop() if len(levels) == 1 else "adj."


def _pair_grid(overview: Overview, pairs: list[Pair]) -> Grid:
    first, a, b = overview.comparisons[0], pairs[0].a, pairs[0].b

    def row(title: str, part: Comparison, pair: Pair) -> Row:
        places = difference_places(pair)
        if overview.is_one_score:
            places = numbers.places_for((p.high - p.low for p in pairs), pairs[0].difference)
        chance = [numbers.chance(pair.posterior.a_better)] if pair.posterior else []
        return (
            title,
            Cell.count(part.n),
            *(Cell.fixed(part.scores[name], places) for name in (a, b)),
            Cell.fixed(pair.difference, places, signed=True),
            interval_cell(pair, places),
            Cell.pvalue(pair.adjusted_pvalue, first.settings.alpha),
            *chance,
            verdict_cell(pair.verdict),
        )

    return Grid(
        name="overview",
        columns=(
            Column("Score" if overview.by is None else overview.by),
            *(numeric(title, optional=True) for title in ("n", a, b)),
            numeric("Diff."),
            numeric(f"{_level(overview)} CI"),
            numeric("p" if first.settings.correction == "none" else "Adj. p"),
            *[numeric("P(better)")] * first.settings.bayes,
            Column("Verdict"),
        ),
        rows=tuple(map(row, _titles(overview), overview.comparisons, pairs)),
        caption=" ".join([f"{a} minus {b}.", *phrases.widening_note(first)]),
    )


def _forest(overview: Overview, pairs: list[Pair]) -> IntervalChart:
    first, a, b = overview.comparisons[0], pairs[0].a, pairs[0].b

    def row(title: str, part: Comparison, pair: Pair) -> IntervalRow:
        scale = 1.0 if overview.is_one_score else 2 * part.study.sign / (pair.high - pair.low)
        low, high = sorted([scale * pair.adjusted_low, scale * pair.adjusted_high])
        size = numbers.fixed(pair.difference, difference_places(pair), signed=True)
        drawn = verdict_row(title, scale * pair.difference, low, high, pair.verdict)
        return drawn if overview.is_one_score else replace(drawn, note=f"{pair.verdict}, {size}")

    is_one, margin = overview.is_one_score, first.settings.margin
    return IntervalChart(
        name="overview",
        main=True,
        caption=f"{a} against {b}, with {_level(overview)} intervals. They agree with the "
        "verdicts, which allow for all rows.",
        rows=tuple(map(row, _titles(overview), overview.comparisons, pairs)),
        axis=f"{a} minus {b}: {first.study.score}"
        if is_one
        else f"Lead of {a} over {b}, in half-widths of each unadjusted interval",
        reference=0.0,
        margins=(-margin, margin) if margin and is_one else (),
    )
