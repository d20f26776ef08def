"""The table of scores: data sets down, and models across."""

import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import starmap
from operator import mul

from nofluke.analyses.comparison.outcomes import Comparison
from nofluke.analyses.comparison.scores import Entry, ScoreRow, ScoreTable
from nofluke.core.errors import counted, listing
from nofluke.inference.study import counted_range
from nofluke.report import numbers, phrases
from nofluke.report.document import Section
from nofluke.report.grid import Cell, Column, Grid, Row, numeric
from nofluke.report.methods import CORRECTIONS

_MARKS = {"better": " +", "inconclusive": " =", "worse": " −"}
_MOST_MODELS, _MOST_CELLS = 20, 2000
_DIGITS = 4  # significant ones, unless models that differ need more


def suits_a_report(comparisons: Iterable[Comparison]) -> bool:
    """Unasked, a report has the table where there are several rows, and not too many cells."""
    # Where the models are ranked within each unit, the units are the rows.
    shapes = [
        (len(each.parts) if each.models[0].mean_rank is None else each.n, len(each.models))
        for each in comparisons
    ]
    fit = all(rows > 1 and models <= _MOST_MODELS for rows, models in shapes)
    return fit and sum(starmap(mul, shapes)) <= _MOST_CELLS


def scores_sections(tables: Mapping[str, ScoreTable], *, full: bool) -> tuple[Section, ...]:
    """`tables` are by the name of their score or slice, which a lone one lacks."""
    return tuple(
        Section(
            title=f"Scores: {name}" if name else "Scores" * full,
            blocks=(_grid(table, f"scores {name}".strip(), f"{name}: " if name else ""),),
        )
        for name, table in tables.items()
    )


def _grid(table: ScoreTable, name: str, lead: str) -> Grid:
    comparison, foot = table.comparison, tuple(_foot(table))
    noun = phrases.wording(comparison.study.design).part if len(table.rows) > 1 else "score"
    has_measures = len({row.score for row in table.rows}) > 1

    def cells(row: ScoreRow) -> Row:
        title = f"{row.name} ({row.score} {'↑' if row.sign > 0 else '↓'})"
        is_marked = comparison.settings.baseline is not None
        return title if has_measures else row.name, *_cells(row, is_marked=is_marked)

    return Grid(
        name=name,
        columns=(Column(noun.capitalize()), *(numeric(e.model) for e in table.rows[0].entries)),
        rows=(*map(cells, table.rows), *foot),
        caption=lead + " ".join(_notes(table)),
        foot=len(foot),
        is_matrix=True,
    )


def _cells(row: ScoreRow, *, is_marked: bool) -> Iterator[Cell]:
    best = max(row.entries, key=lambda entry: row.sign * entry.mean)
    places = _row_places(row, best)
    for entry in row.entries:
        # A score many times the best has no use for all of the best's decimals.
        own = min(places, _places_of(entry.mean, _DIGITS + 1)) if entry.mean else places
        for other in row.entries:
            if _are_told_apart(entry, other):
                own = numbers.places_apart((entry.mean, other.mean), own, extra=4)
        mark = _MARKS.get(entry.verdict or "", "") if is_marked else ""
        text = numbers.plus_minus(entry.mean, entry.sd, own) + mark
        yield Cell(text, entry.mean, strong=entry.could_be_best and len(row.entries) > 1)


def _row_places(row: ScoreRow, best: Entry) -> int:
    """Four digits of the best score, or three where even the smallest sd needs no more."""
    size = best.mean or max(abs(entry.mean) for entry in row.entries) or 1
    places = _places_of(size, _DIGITS)
    if sds := [entry.sd for entry in row.entries if entry.sd]:
        return places - (numbers.places_for([min(sds)]) < places)
    while places > 0 and all(math.isclose(e.mean, round(e.mean, places - 1)) for e in row.entries):
        places -= 1  # the scores were given with fewer
    return places


def _places_of(value: float, digits: int) -> int:
    return digits - 1 - math.floor(math.log10(abs(value)))


def _are_told_apart(one: Entry, other: Entry) -> bool:
    """Whether the table says that they differ: one is bold, or has a sign against the other."""
    is_signed = {one.verdict, other.verdict} in ({None, "better"}, {None, "worse"})
    return is_signed or one.could_be_best != other.could_be_best


def _reference(table: ScoreTable) -> str:
    return table.comparison.settings.baseline or table.comparison.models[0].name


def _foot(table: ScoreTable) -> Iterator[Row]:
    names = [entry.model for entry in table.rows[0].entries]
    if min(len(table.rows), len(names)) < 2:
        return
    reference = names.index(_reference(table))

    def tally(
        title: str, outcomes: list[list[object]], kinds: tuple[object, ...]
    ) -> tuple[str, ...]:
        counts = ["/".join(str(own.count(kind)) for kind in kinds) for own in outcomes]
        return title, *counts[:reference], "", *counts[reference + 1 :]

    if table.comparison.settings.baseline is not None and any(row.method for row in table.rows):
        columns = zip(*(row.entries for row in table.rows), strict=True)
        yield tally("+/=/−", [[entry.verdict for entry in own] for own in columns], (*_MARKS,))
    yield tally("W/T/L", table.signs_against(reference).tolist(), (1, 0, -1))
    yield "Mean rank", *(numbers.fixed(rank, 2) for rank in table.mean_ranks)


def _notes(table: ScoreTable) -> Iterator[str]:
    comparison, rows, first = table.comparison, table.rows, table.rows[0]
    settings, models = comparison.settings, len(comparison.models)
    entries = [entry for row in rows for entry in row.entries]
    is_one_score = len({row.score for row in rows}) == 1
    score = first.score if is_one_score else "score"
    subject = f"Scored by {score}" if is_one_score else "Scores"
    if any(entry.sd is not None for entry in entries):
        fewest, most = (end(entry.n for entry in entries) for end in (min, max))
        unit = next((row.unit for row in rows if row.method), first.unit)
        extent = counted_range(fewest, most, unit)
        subject = f"Mean {score} ± standard deviation over {extent}"
        subject += " (none where they all agree)" * any(entry.sd == 0 for entry in entries)
    way = "higher" if first.sign > 0 else "lower"
    way = f"{way} is better" if is_one_score else "arrows point the better way"
    yield f"{subject}; {way}."
    if failures := sum(comparison.study.failures.values()):
        yield f"Scores were filled in for {counted(failures, 'failure')}."
    methods = dict.fromkeys(phrases.with_article(row.method.name) for row in rows if row.method)
    if not methods:
        yield "Bold marks each row's best. Nothing within a row was tested."
    else:
        yield "Bold marks the row's best, and all that are not shown to be worse than it."
        if settings.baseline is not None:
            yield f"Against {settings.baseline}: + better, − worse, = not shown to differ."
        yield f"Tests are by {listing(methods, last='or')}, two-sided at α = {settings.alpha:g}."
        yield from _corrections(table)
        if untested := [row.name for row in rows if not row.method]:
            yield f"Too few scores to test: {listing(untested, most=3)}."
    if len(rows) > 1 and models > 1:
        yield f"W/T/L: wins, ties and losses of the means against {_reference(table)}."


def _corrections(table: ScoreTable) -> Iterator[str]:
    models = len(table.comparison.models)
    if models > 2 and table.correction != "none":
        families = counted(models * (models - 1) // 2, "pair")
        if table.comparison.settings.baseline is not None:
            families += f" (bold) or {models - 1:,} with the baseline (signs)"
        name = phrases.capitalised(phrases.with_article(CORRECTIONS[table.correction].name))
        yield f"{name} allows for a row's {families}."
    elif models > 2:
        yield "Nothing allows for the number of models."
    if len(table.rows) > 1:
        yield "Nothing allows for the number of rows."
