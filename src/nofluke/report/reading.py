"""A reading as a document."""

from nofluke.analyses.reading import Account
from nofluke.core.errors import counted, listing
from nofluke.core.remedies import as_flags
from nofluke.report import phrases
from nofluke.report.document import Cell, Column, Document, Grid, Section

_MOST_ALIKE = 6  # columns with the same use that get a row each


def reading_document(account: Account) -> Document:
    study = account.study
    guesses = len(study.guesses)
    settled = (
        f"{counted(guesses, 'guess', 'guesses')}, which "
        f"{''.join(g.remedy for g in study.guesses)} would confirm"
    )
    return Document(
        title="Reading",
        facts=(
            phrases.design_fact(study, account.extent),
            ("Models", listing(study.models, most=12)),
            ("Score", phrases.direction(study)),
            *phrases.column_facts(study),
        ),
        answer=as_flags(f"The reading rests on {settled if guesses else 'no guess'}."),
        sections=(Section(title="", blocks=(_columns(account),)),),
        caveats=study.caveats,
    )


def _columns(account: Account) -> Grid:
    alike: dict[tuple[str | None, str], list[str]] = {}
    for use in account.columns:
        alike.setdefault((use.role, use.reason), []).append(use.name)
    rows = [
        (name, Cell(role or "none", tone="plain" if role else "muted"), reason)
        for (role, reason), names in alike.items()
        for name in (names if len(names) <= _MOST_ALIKE else [listing(names, most=4)])
    ]
    return Grid(
        name="columns", columns=tuple(map(Column, ("Column", "Role", "Why"))), rows=tuple(rows)
    )
