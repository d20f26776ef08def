"""What a full report says of the checks on its verdicts."""

from nofluke.analyses.comparison.outcomes import Comparison
from nofluke.analyses.comparison.robustness import MOST_OMISSIONS, Robustness
from nofluke.core.errors import listing
from nofluke.report import phrases
from nofluke.report.comparison_grids import pair_names
from nofluke.report.document import Block, Paragraph, Section
from nofluke.report.grid import Cell, Column, Grid
from nofluke.report.verdicts import verdict_cell


def robustness_section(comparison: Comparison, checked: Robustness) -> Section:
    blocks: list[Block] = [Paragraph(_sentence(comparison, checked))]
    if checked.other_method or checked.omissions:
        blocks.append(_grid(comparison, checked))
    return Section(title="Robustness", blocks=blocks)


def _sentence(comparison: Comparison, checked: Robustness) -> str:
    pairs = comparison.headline_pairs
    changes = {}
    if checked.other_method is not None:
        verdicts = zip(pairs, checked.other_verdicts, strict=True)
        changes["Another test"] = sum(pair.verdict != verdict for pair, verdict in verdicts)
    if checked.omissions:
        changes["Leaving one out"] = sum(map(bool, checked.influential))
    if not changes:
        return "Not checked: there is no second test for these data, and nothing was left out."

    def amount(count: int) -> str:
        if len(pairs) == 1:
            return "changes the verdict" if count else "does not change the verdict"
        return f"changes {count or 'none'} of these {len(pairs)} verdicts"

    return " ".join(f"{check} {amount(count)}." for check, count in changes.items())


def _grid(comparison: Comparison, checked: Robustness) -> Grid:
    shown = comparison.headline_pairs
    columns = pair_names(shown)
    columns[Column("Verdict")] = [verdict_cell(pair.verdict) for pair in shown]
    notes = ["Whether each verdict holds."]
    if checked.other_method is not None:
        columns[Column("By another test")] = [
            Cell("holds") if verdict == pair.verdict else Cell(verdict, strong=True)
            for pair, verdict in zip(shown, checked.other_verdicts, strict=True)
        ]
        notes.append(f"The other test: {checked.other_method.name}.")
    if checked.omissions:
        columns[Column("Leaving one out")] = [
            Cell(f"changes without {listing(gone, most=3, last='or')}", strong=True)
            if gone
            else Cell("holds")
            for gone in checked.influential
        ]
        unit = comparison.study.word_for(phrases.wording(comparison.study.design).omitted)
        notes.append(f"Each {unit} was left out in turn, {checked.omissions:,} in all.")
    elif comparison.n > MOST_OMISSIONS:
        units = phrases.plural(comparison.unit)
        notes.append(f"With over {MOST_OMISSIONS} {units}, nothing was left out.")
    return Grid.by_column("robustness", columns, *notes)
