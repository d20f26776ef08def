"""The tables of an analysis of variance."""

from collections.abc import Sequence

from nofluke.analyses.anova.outcomes import Anova, AnovaTerm, ErrorTerm, LevelPair, PostHoc
from nofluke.core.errors import counted
from nofluke.report import numbers
from nofluke.report.grid import Cell, Column, Columns, Grid, Row, numeric
from nofluke.report.numbers import fixed, places_for
from nofluke.report.phrases import capitalised, with_article

RANK_PLACES = 2
MOST_LETTERS = 24  # more than this for one level can no longer be read


def _p(value: float | None, alpha: float) -> Cell:
    return Cell(numbers.pvalue(value, alpha), value, strong=value is not None and value <= alpha)


def degrees(df: float) -> str:
    return f"{df:.0f}" if float(df).is_integer() else f"{df:.1f}"


def share(part: float) -> str:
    return "<0.1%" if 0 < part < 0.0005 else f"{part:.1%}"


def terms_grid(anova: Anova, score: str | None) -> Grid:
    """Each error term follows the terms that it tests. A paper's caption names the `score`."""

    def squares(row: AnovaTerm | ErrorTerm) -> tuple[Cell, ...]:
        return Cell.significant(row.ss), Cell(str(row.df), row.df), Cell.significant(row.ms)

    rows: list[Row] = []
    for error in anova.errors:
        tested = [term for term in anova.terms if term.error == error.term]
        for term in tested:
            test = Cell.significant(term.statistic), _p(term.deciding_pvalue, anova.alpha)
            part = Cell(share(term.share), term.share)
            rows.append((Cell(term.term, strong=term.significant), *squares(term), *test, part))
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
    columns = Column("Term"), *map(numeric, ("SS", "df", "MS", "F", "p", "Share"))
    return Grid.by_row("terms", columns, rows, *notes)


def effect_sizes_grid(anova: Anova) -> Grid:
    columns: Columns = {
        Column("Term"): [term.term for term in anova.terms],
        numeric("η²"): [Cell.fixed(term.eta_squared, 3) for term in anova.terms],
        numeric("Partial η²"): [Cell.fixed(term.partial_eta_squared, 3) for term in anova.terms],
        numeric("ω²"): [Cell.fixed(term.omega_squared, 3) for term in anova.terms],
    }
    return Grid.by_column("effect sizes", columns)


def sphericity_grid(anova: Anova) -> Grid:
    terms = [term for term in anova.terms if term.sphericity]
    checks = [term.sphericity for term in anova.terms if term.sphericity]
    columns: Columns = {
        Column("Term"): [term.term for term in terms],
        numeric("Mauchly W"): [Cell.fixed(check.mauchly_w, 3) for check in checks],
        numeric("p of W"): [Cell.pvalue(check.mauchly_pvalue, anova.alpha) for check in checks],
        numeric("Plain p"): [_p(term.pvalue, anova.alpha) for term in terms],
        numeric("GG ε"): [Cell.fixed(check.gg_epsilon, 2) for check in checks],
        numeric("GG p"): [_p(check.gg_pvalue, anova.alpha) for check in checks],
        numeric("HF ε"): [Cell.fixed(check.hf_epsilon, 2) for check in checks],
        numeric("HF p"): [_p(check.hf_pvalue, anova.alpha) for check in checks],
    }
    note = (
        "Greenhouse-Geisser (GG) and Huynh-Feldt (HF) multiply both df by ε, which is 1 when all "
        "differences between levels vary alike."
    )
    return Grid.by_column("sphericity", columns, note)


def omissions_grid(anova: Anova) -> Grid:
    fits = anova.omissions
    columns: Columns = {
        Column("Fit"): ["as fitted", *(f"without {fit.without}" for fit in fits[1:])],
        numeric("Error MS"): [Cell.significant(fit.error_ms) for fit in fits],
        numeric("Error df"): [Cell(str(fit.error_df), fit.error_df) for fit in fits],
        numeric("F"): [Cell.significant(fit.statistic) for fit in fits],
        numeric("Plain p"): [_p(fit.pvalue, anova.alpha) for fit in fits],
    }
    note = f"The test of {anova.factors[0].name}. What is left out joins the error."
    return Grid.by_column("omissions", columns, note)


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
    columns: Columns = {
        Column(found.factor): [level.name for level in levels],
        numeric("Mean"): [Cell.fixed(level.mean, mean_places) for level in levels],
    }
    notes = []
    if len(levels) < len(found.levels):
        notes.append(f"The highest {len(levels)} of {counted(len(found.levels), 'level')}.")
    if not anova.balanced and len(anova.factors) > 1:
        notes.append("Means are fitted ones, which weight the other factors' levels equally.")
    if found.on_ranks:
        columns[numeric("Mean rank")] = [Cell.fixed(each.mean_rank, RANK_PLACES) for each in levels]
        notes.append("The lowest score has rank 1.")
    if lettered:
        columns[Column("Group")] = [level.letters or "" for level in levels]
        test = with_article(found.method.name)
        notes.append(f"Levels that share a letter were not shown to differ by {test}.")
    if found.critical_difference is not None:
        notes.append(f"It takes a gap of {fixed(found.critical_difference, places)} to differ.")
    return Grid.by_column(f"levels of {found.factor}", columns, *notes)


def pairs_grid(found: PostHoc, anova: Anova, shown: Sequence[LevelPair], note: str = "") -> Grid:
    places, count = _places(found), len(found.pairs)
    test = capitalised(found.method.name) + " on mean ranks" * found.on_ranks
    family = f"; intervals and p-values allow for {count:,} pairs" * (count > 1)
    level = numbers.percent(1 - anova.alpha)
    columns: Columns = {
        Column("a"): [pair.a for pair in shown],
        Column("b"): [pair.b for pair in shown],
        numeric("a − b"): [Cell.fixed(pair.difference, places, signed=True) for pair in shown],
        numeric(f"{level} interval"): [
            Cell.span(p.low, p.high, places, signed=True) for p in shown
        ],
        numeric("p"): [_p(pair.pvalue, anova.alpha) for pair in shown],
        Column("Verdict"): list(map(_verdict, shown)),
    }
    return Grid.by_column(f"pairs of {found.factor}", columns, f"{test}{family}.", note)


def _verdict(pair: LevelPair) -> Cell:
    if not pair.significant:
        return Cell("inconclusive", tone="muted")
    return Cell("higher" if pair.difference > 0 else "lower", strong=True)
