"""The tables of an analysis of variance."""

from collections.abc import Sequence

from nofluke.analyses.anova.outcomes import Anova, AnovaTerm, ErrorTerm, LevelPair, PostHoc
from nofluke.core.errors import counted
from nofluke.report import numbers
from nofluke.report.document import Cell, Column, Grid
from nofluke.report.numbers import fixed, places_for, significant, span
from nofluke.report.phrases import capitalised, with_article

RANK_PLACES = 2
MOST_LETTERS = 24  # more than this for one level can no longer be read


def _number(title: str) -> Column:
    return Column(title, numeric=True)


def _statistic(value: float | None) -> Cell:
    return Cell(significant(value), value)


def _p(value: float | None, alpha: float) -> Cell:
    return Cell(numbers.pvalue(value, alpha), value, strong=value is not None and value <= alpha)


def degrees(df: float) -> str:
    return f"{df:.0f}" if float(df).is_integer() else f"{df:.1f}"


def share(part: float) -> str:
    return "<0.1%" if 0 < part < 0.0005 else f"{part:.1%}"


def terms_grid(anova: Anova, score: str | None) -> Grid:
    """Each error term follows the terms that it tests. A paper's caption names the `score`."""

    def squares(row: AnovaTerm | ErrorTerm) -> tuple[Cell, ...]:
        return _statistic(row.ss), Cell(str(row.df), row.df), _statistic(row.ms)

    rows: list[tuple[Cell | str, ...]] = []
    for error in anova.errors:
        tested = [term for term in anova.terms if term.error == error.term]
        for term in tested:
            rows.append(
                (
                    Cell(term.term, strong=term.significant),
                    *squares(term),
                    _statistic(term.statistic),
                    _p(term.deciding_pvalue, anova.alpha),
                    Cell(share(term.share), term.share),
                )
            )
        name = f"{error.term} (error)" if tested and anova.block else error.term
        part = Cell(share(error.share), error.share)
        rows.append((Cell(name, tone="muted"), *squares(error), "", "", part))

    notes = [] if score is None else [f"Analysis of variance of {score}."]
    notes.append("Share is each term's part of the total variation.")
    if anova.block:
        notes.append("Each term is tested against the next error below it.")
    if any(term.sphericity for term in anova.terms):
        notes.append("p has the Greenhouse-Geisser correction.")
    if anova.welch:
        notes.append(f"F and p are Welch's, on {degrees(anova.terms[0].error_df)} error df.")
    return Grid(
        name="terms",
        columns=(Column("Term"), *map(_number, ("SS", "df", "MS", "F", "p", "Share"))),
        rows=tuple(rows),
        caption=" ".join(notes),
    )


def effect_sizes_grid(anova: Anova) -> Grid:
    def sizes(term: AnovaTerm) -> list[Cell]:
        values = term.eta_squared, term.partial_eta_squared, term.omega_squared
        return [Cell(fixed(value, 3), value) for value in values]

    return Grid(
        name="effect sizes",
        columns=(Column("Term"), *map(_number, ("η²", "Partial η²", "ω²"))),
        rows=tuple((term.term, *sizes(term)) for term in anova.terms),
    )


def sphericity_grid(anova: Anova) -> Grid:
    titles = "Mauchly W", "p of W", "Plain p", "GG ε", "GG p", "HF ε", "HF p"
    return Grid(
        name="sphericity",
        columns=(Column("Term"), *map(_number, titles)),
        rows=tuple(
            (
                term.term,
                Cell(fixed(check.mauchly_w, 3), check.mauchly_w),
                Cell(numbers.pvalue(check.mauchly_pvalue, anova.alpha), check.mauchly_pvalue),
                _p(term.pvalue, anova.alpha),
                Cell(fixed(check.gg_epsilon, 2), check.gg_epsilon),
                _p(check.gg_pvalue, anova.alpha),
                Cell(fixed(check.hf_epsilon, 2), check.hf_epsilon),
                _p(check.hf_pvalue, anova.alpha),
            )
            for term in anova.terms
            if (check := term.sphericity)
        ),
        caption="Greenhouse-Geisser (GG) and Huynh-Feldt (HF) multiply both df by ε, which is 1 "
        "when all differences between levels vary alike.",
    )


def omissions_grid(anova: Anova) -> Grid:
    return Grid(
        name="omissions",
        columns=(Column("Fit"), *map(_number, ("Error MS", "Error df", "F", "Plain p"))),
        rows=tuple(
            (
                "as fitted" if row.without is None else f"without {row.without}",
                _statistic(row.error_ms),
                Cell(str(row.error_df), row.error_df),
                _statistic(row.statistic),
                _p(row.pvalue, anova.alpha),
            )
            for row in anova.omissions
        ),
        caption=f"The test of {anova.factors[0].name}. What is left out joins the error.",
    )


def _places(found: PostHoc) -> int:
    if found.on_ranks:
        return RANK_PLACES
    gap = max(abs(pair.difference) for pair in found.pairs)
    return places_for((pair.high - pair.low for pair in found.pairs), gap or found.levels[0].mean)


def levels_grid(found: PostHoc, anova: Anova, most: int | None) -> Grid:
    places, levels = _places(found), found.levels[:most]
    spread = abs(found.levels[0].mean - found.levels[-1].mean)
    mean_places = places_for([spread / 10], found.levels[0].mean) if found.on_ranks else places
    lettered = all(level.letters and len(level.letters) <= MOST_LETTERS for level in found.levels)
    columns = [Column(found.factor), _number("Mean")]
    rows: list[list[Cell | str]] = [
        [level.name, Cell(fixed(level.mean, mean_places), level.mean)] for level in levels
    ]
    notes = [_first(len(levels), len(found.levels), "level")]
    if not anova.balanced and len(anova.factors) > 1:
        notes.append("Means are fitted ones, which weight the other factors' levels equally.")
    if found.on_ranks:
        columns.append(_number("Mean rank"))
        notes.append("The lowest score has rank 1.")
        for row, level in zip(rows, levels, strict=True):
            row.append(Cell(fixed(level.mean_rank, RANK_PLACES), level.mean_rank))
    if lettered:
        columns.append(Column("Group"))
        test = with_article(found.method.name)
        notes.append(f"Levels that share a letter were not shown to differ by {test}.")
        for row, level in zip(rows, levels, strict=True):
            row.append(level.letters or "")
    if found.critical_difference is not None:
        notes.append(f"It takes a gap of {fixed(found.critical_difference, places)} to differ.")
    return Grid(
        name=f"levels of {found.factor}",
        columns=tuple(columns),
        rows=tuple(map(tuple, rows)),
        caption=" ".join(filter(None, notes)),
    )


def pairs_grid(found: PostHoc, anova: Anova, shown: Sequence[LevelPair], note: str = "") -> Grid:
    places, count = _places(found), len(found.pairs)
    test = capitalised(found.method.name) + " on mean ranks" * found.on_ranks
    family = f"; intervals and p-values allow for {count:,} pairs" * (count > 1)
    return Grid(
        name=f"pairs of {found.factor}",
        columns=(
            Column("a"),
            Column("b"),
            _number("a − b"),
            _number(f"{numbers.percent(1 - anova.alpha)} interval"),
            _number("p"),
            Column("Verdict"),
        ),
        rows=tuple(
            (
                pair.a,
                pair.b,
                Cell(fixed(pair.difference, places, signed=True), pair.difference),
                Cell(span(pair.low, pair.high, places, signed=True), pair.low),
                _p(pair.pvalue, anova.alpha),
                _verdict(pair),
            )
            for pair in shown
        ),
        caption=f"{test}{family}. {note}".strip(),
    )


def _verdict(pair: LevelPair) -> Cell:
    if not pair.significant:
        return Cell("inconclusive", tone="muted")
    return Cell("higher" if pair.difference > 0 else "lower", strong=True)


def _first(shown: int, count: int, noun: str) -> str:
    return f"The highest {shown} of {counted(count, noun)}." if shown < count else ""
