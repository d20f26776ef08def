"""A reading as a document."""

from nofluke.analyses.reading import ReadingSummary
from nofluke.core.errors import counted, listing
from nofluke.core.questions import confirming
from nofluke.core.remedies import as_flags, options
from nofluke.core.working import Derivation, Step, tabulated
from nofluke.report import phrases
from nofluke.report.document import Document, Section
from nofluke.report.grid import Cell, Column, Grid

_MOST_ALIKE = 6  # columns with the same use that get a row each


def reading_document(summary: ReadingSummary) -> Document:
    study = summary.study
    answer = "The reading rests on no guess."
    if guesses := study.guesses:
        answer = f"The reading rests on {counted(len(guesses), 'guess', 'guesses')}."
        if route := confirming(guesses):
            answer += f" If it is right, {as_flags(options(route))} says so."
    return Document(
        title="Reading",
        facts=(
            phrases.design_fact(study, summary.extent),
            ("Models", listing(study.models, most=12)),
            ("Score", phrases.direction(study)),
            *phrases.column_facts(study),
        ),
        answer=answer,
        sections=(Section(title="", blocks=(_columns(summary),)),),
        caveats=study.caveats,
    )


def reading_working(summary: ReadingSummary) -> Derivation:
    study = summary.study
    table = {
        "Column": [use.name for use in summary.columns],
        "Role": [use.role or "none" for use in summary.columns],
    }
    steps = [
        Step("Roles", "from the options, then the columns' names and values", tabulated(table)),
        *(Step("Guess", guess.message) for guess in study.guesses),
        Step("Score", phrases.direction(study)),
        Step("Design", f"{study.design}, from what the scores are indexed by"),
        Step("Scores", "rows of the tidy table", len(summary.tidy)),
        Step("Models", listing(study.models, most=12), len(study.models)),
        Step("n", f"independent units: {summary.extent}", summary.n),
    ]
    return Derivation("the reading", steps)


def _columns(summary: ReadingSummary) -> Grid:
    alike: dict[tuple[str | None, str], list[str]] = {}
    for use in summary.columns:
        alike.setdefault((use.role, use.reason), []).append(use.name)
    rows = [
        (name, Cell(role or "none", tone="plain" if role else "muted"), reason)
        for (role, reason), names in alike.items()
        for name in (names if len(names) <= _MOST_ALIKE else [listing(names, most=4)])
    ]
    return Grid.by_row("columns", map(Column, ("Column", "Role", "Why")), rows)
