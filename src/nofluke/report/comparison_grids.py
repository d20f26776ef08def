"""A comparison's tables."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from nofluke.analyses.comparison.outcomes import Comparison, Pair, Standing
from nofluke.core.errors import counted, listing
from nofluke.core.results import Interval
from nofluke.report import numbers, phrases
from nofluke.report.answers import difference_places, pair_sentence
from nofluke.report.grid import Cell, Column, Columns, Grid, Matrix, MatrixCell, numeric
from nofluke.report.verdicts import verdict_cell

_FEW_MODELS = 12  # among more, some scores are bound to be close
_BLANK = Cell(numbers.NOT_AVAILABLE)


def rank_range(model: Standing) -> str:
    if model.rank_low == model.rank_high:
        return str(model.rank_low or "")
    return f"{model.rank_low}–{model.rank_high}"


def model_places(comparison: Comparison) -> int:
    """Paired differences are often known better than the scores, and the digits follow them."""
    models, pairs = comparison.models, comparison.pairs
    places = numbers.places_for((model.high - model.low for model in models), models[0].estimate)
    if widths := [pair.high - pair.low for pair in pairs if 0 < pair.high - pair.low < math.inf]:
        places = max(places, numbers.places_for(widths))
    scores = comparison.scores
    if len(models) <= _FEW_MODELS:
        places = numbers.places_apart(scores.values(), places, extra=2)
    for pair in pairs:
        looks_tied = abs(scores[pair.a] - scores[pair.b]) < 10**-places
        if looks_tied and pair.verdict in ("better", "worse"):
            places = numbers.places_apart((scores[pair.a], scores[pair.b]), places, extra=6)
    return places


def ranking(comparison: Comparison, *, most: int | None, full: bool) -> Grid:
    models, best = comparison.models, comparison.best
    places = model_places(comparison)
    title = phrases.score_title(comparison.estimand.models)
    with_sd = full and models[0].sd is not None

    shown = models[:most]

    def marked(cells: Iterable[Cell]) -> list[Cell]:
        could_be_best = (len(models) > 1 and model.name in (best or ()) for model in shown)
        return [replace(cell, strong=on) for cell, on in zip(cells, could_be_best, strict=True)]

    columns: Columns = {Column("Model"): [model.name for model in shown]}
    ranks = [Cell.fixed(model.mean_rank, 2) for model in shown]
    notes = [_ranking_subject(comparison, with_sd)] if full else []
    if phrases.hides_means(comparison):
        notes = ["The data sets' scores are on unlike scales, so no mean is shown."]
        columns[numeric("Mean rank")] = marked(ranks)
    else:
        if models[0].mean_rank is not None:
            columns[numeric("Mean rank")] = ranks
        columns[numeric(f"{title} ± sd" if with_sd else title)] = marked(
            Cell(numbers.plus_minus(m.estimate, m.sd if with_sd else None, places), m.estimate)
            for m in shown
        )
        columns[_interval_column(comparison, optional=True)] = [
            Cell.span(model.low, model.high, places) for model in shown
        ]
    if failures := comparison.study.failures:
        columns[numeric("Failed")] = [Cell.count(failures[model.name]) for model in shown]
    if best is not None and comparison.pairs:
        columns[numeric("Could rank")] = [Cell(rank_range(m), m.rank_low) for m in shown]
        if full:
            notes.append("Bold marks every model that no other is shown to be better than.")
            notes.append("Could rank: the places that the pairwise tests leave open.")
    if len(shown) < len(models):
        notes.append(f"{counted(len(models) - len(shown), 'more model')} place lower.")
    if (omnibus := comparison.omnibus) is not None and len(models) > 2:
        p = numbers.p_equals(omnibus.pvalue, comparison.settings.alpha)
        notes.append(f"{phrases.capitalised(omnibus.method.name)}, all models at once: {p}.")
    if comparison.critical_difference is not None:
        notes.append(f"Critical difference in mean rank: {comparison.critical_difference:.2f}.")
    return Grid.by_column("models", columns, *notes)


def _ranking_subject(comparison: Comparison, with_sd: bool) -> str:
    """A table in a paper has only its caption to say what it holds."""
    study = comparison.study
    score = phrases.score_heading(comparison.estimand.models, study.score)
    spread = f" ± standard deviation over {phrases.plural(comparison.unit)}" if with_sd else ""
    return f"{score}{spread}; {phrases.better_way(study)}."


def pairs(comparison: Comparison, shown: Sequence[Pair], *, full: bool = False) -> Grid:
    alpha, study = comparison.settings.alpha, comparison.study
    columns = pair_names(shown) | _differences(shown, phrases.pair_level(comparison))
    if shown[0].record is not None:
        columns[numeric("W–T–L", optional=True)] = [
            Cell(_record(pair.record), pair.record and pair.record[0]) for pair in shown
        ]
    adjusted = comparison.simultaneous or comparison.settings.correction != "none"
    title = "Adj. p" if adjusted and comparison.family_size > 1 else "p"
    columns[numeric(title)] = [Cell.pvalue(pair.adjusted_pvalue, alpha) for pair in shown]
    columns[Column("Verdict")] = [verdict_cell(pair.verdict) for pair in shown]
    difference = phrases.difference_name(comparison.estimand.pairs, study.score)
    notes = [f"{phrases.capitalised(difference)}, first model minus second."]
    notes += ["Scores for which lower is better are negated."] * (study.direction is None)
    notes += phrases.widening_note(comparison)
    if full:
        notes.append("The verdict is about the first.")
        if shown[0].record is not None:
            notes.append("W–T–L: its wins, ties and losses.")
        if len(shown) > 1:
            notes.append(_scope(comparison))
    if len(shown) < len(comparison.pairs):
        decided = sum(pair.verdict in ("better", "worse") for pair in comparison.pairs)
        notes.append(
            f"Pairs shown to differ: {decided:,} of {len(comparison.pairs):,}. "
            "--report or --format json has every one."
        )
    return Grid.by_column("pairs", columns, *notes)


def _scope(comparison: Comparison) -> str:
    """What allows for the number of pairs, and what does not."""
    if comparison.settings.correction == "none" and not comparison.simultaneous:
        return "Nothing is adjusted for the number of pairs."
    family = f"allow for {comparison.family_size:,} pairs"
    if comparison.simultaneous and phrases.have_intervals(comparison.pairs):
        return f"The p-values and intervals {family}."
    return f"The p-values {family}."


def power(comparison: Comparison, shown: Sequence[Pair]) -> Grid:
    settings = comparison.settings
    sizes = [pair.effect_size for pair in shown]
    cells = [_effect_cells(size) if size else (_BLANK, _BLANK) for size in sizes]
    columns = pair_names(shown)
    if any(sizes):
        columns[numeric("Effect size")] = [estimate for estimate, _ in cells]
        columns[_interval_column(comparison)] = [bounds for _, bounds in cells]
    columns[numeric("Detectable")] = [Cell.significant(pair.detectable, 2) for pair in shown]
    for key in shown[0].details:
        estimates = [pair.details[key] for pair in shown]
        columns[numeric(phrases.capitalised(key.replace("_", " ")))] = [
            Cell(f"{e.estimate:.2f} ({numbers.span(e.low, e.high, 2)})", e.estimate)
            for e in estimates
        ]
    names = dict.fromkeys(phrases.effect_name(size.method) for size in sizes if size)
    target = "the margin" if settings.margin else "the observed difference (a rough guide)"
    unit = comparison.study.word_for(comparison.unit)
    have = phrases.at_hand(comparison.n, unit, comparison.study.design)
    notes = [
        *[f"Effect size: {listing(names)}."] * bool(names),
        f"Detectable: the difference that {have} would show with "
        f"{numbers.percent(settings.power)} power.",
    ]
    if any(pair.n_needed for pair in shown):
        far = phrases.FAR * comparison.n
        columns[numeric("Needed")] = [
            Cell(f"{n:,}" if n <= far else f">{far:,}", n) if (n := pair.n_needed) else _BLANK
            for pair in shown
        ]
        notes.append(
            f"Needed: how many {phrases.plural(unit)} would show {target}, "
            "where the pair is inconclusive."
        )
    return Grid.by_column("power", columns, *notes)


def _effect_cells(size: Interval) -> tuple[Cell, Cell]:
    # Two places, or fewer for an odds ratio that is known only to within tens.
    places = min(2, 1 + numbers.places_for([size.high - size.low]))
    return Cell.fixed(size.estimate, places), Cell.span(size.low, size.high, places)


def parts(comparison: Comparison, *, most: int | None) -> Grid:
    """Each task or data set on its own: the one pair, or else who could be best."""
    shown = dict(list(comparison.parts.items())[:most])
    noun = phrases.wording(comparison.study.design).part
    first = next(iter(shown.values()))
    units = numeric(f"{first.unit.capitalize()}s", optional=True)
    columns: Columns = {
        Column(noun.capitalize()): list(shown),
        units: [Cell.count(part.n) for part in shown.values()],
    }
    notes = [f"Each {noun} is judged alone, with no correction for their number."]
    if comparison.pairs:
        lead = comparison.pairs[0]
        found = [part.pair(lead.a, lead.b) for part in shown.values()]
        levels = {phrases.pair_level(part) for part in shown.values()}
        columns |= _differences(found, levels.pop() if len(levels) == 1 else "Adj.")
        columns[Column("Verdict")] = [verdict_cell(pair.verdict) for pair in found]
        method = first.method.name if first.method else ""
        notes.insert(0, f"{lead.a} minus {lead.b}, by {method}.")
    else:
        models = [part.models[0] for part in shown.values()]
        places = numbers.places_for(model.high - model.low for model in models)
        columns[numeric("Score")] = [Cell.fixed(model.estimate, places) for model in models]
        columns[_interval_column(comparison)] = [Cell.span(m.low, m.high, places) for m in models]
    if len(shown) < len(comparison.parts):
        notes.append(f"--report or --format json has all {len(comparison.parts):,}.")
    return Grid.by_column("parts", columns, *notes)


def matrix(comparison: Comparison) -> Matrix:
    names = tuple(comparison.scores)
    places = numbers.places_for(pair.high - pair.low for pair in comparison.pairs)
    cells = {}
    for pair in comparison.pairs:
        p = numbers.p_equals(pair.adjusted_pvalue, comparison.settings.alpha)
        detail = f"{pair_sentence(comparison, pair)} Adjusted {p}."
        for view in (pair, pair.mirrored()):
            cells[view.a, view.b] = MatrixCell(
                verdict=view.verdict,
                difference=numbers.fixed(view.difference, places, signed=True),
                record=_record(view.record),
                detail=detail,
            )
    return Matrix(
        names=names,
        cells=tuple(tuple(cells.get((row, column)) for column in names) for row in names),
        caption="The row's model against the column's. Differences are row minus column.",
    )


def pair_names(shown: Sequence[Pair]) -> Columns:
    """A name that every row shares goes in the title, which leaves room for the numbers."""
    first, second = [pair.a for pair in shown], [pair.b for pair in shown]
    if len(set(first)) == 1:
        return {Column(f"{shown[0].a} vs"): second}
    if len(set(second)) == 1:
        return {Column(f"vs {shown[0].b}"): first}
    return {Column("Model"): first, Column("vs"): second}


def _differences(shown: Sequence[Pair], level: str) -> Columns:
    places = numbers.places_for((pair.high - pair.low for pair in shown), shown[0].difference)
    # A row that the column's rounding would reduce to zeros keeps the digits that it needs.
    by_row = [max(places, difference_places(pair) - 1) for pair in shown]
    columns: Columns = {
        numeric("Diff."): [
            Cell.fixed(pair.difference, places, signed=True)
            for pair, places in zip(shown, by_row, strict=True)
        ]
    }
    if phrases.have_intervals(shown):
        columns[numeric(f"{level} CI")] = list(map(interval_cell, shown, by_row))
    return columns


def interval_cell(pair: Pair, places: int) -> Cell:
    return Cell.span(pair.adjusted_low, pair.adjusted_high, places, signed=True)


def _interval_column(comparison: Comparison, *, optional: bool = False) -> Column:
    level = numbers.percent(comparison.settings.confidence)
    return numeric(f"{level} CI", optional=optional)


def _record(record: tuple[int, int, int] | None) -> str:
    return "–".join(map(str, record or ()))
