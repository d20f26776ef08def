"""A document: everything that is said about a result, worded and rounded, in no format yet.

Every string is plain text. Renderers escape all of it, so users' names need no special care here.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from nofluke.core.charts import Chart, Tone
from nofluke.core.results import Caveat


@dataclass(frozen=True)
class Cite:
    """A key of the bibliography."""

    key: str


@dataclass(frozen=True)
class Paragraph:
    parts: tuple[str | Cite, ...]


def paragraph(*parts: str | Cite) -> Paragraph:
    return Paragraph(parts)


@dataclass(frozen=True)
class Cell:
    text: str
    value: float | None = None  # what the column sorts by
    strong: bool = False
    tone: Tone = "plain"


@dataclass(frozen=True)
class Column:
    title: str
    numeric: bool = False  # aligned right and never wrapped
    optional: bool = False  # left out, last first, where a narrow terminal needs the room
    prose: bool = False  # phrases, which wrap more readily than names


@dataclass(frozen=True, kw_only=True)
class Grid:
    name: str
    columns: tuple[Column, ...]
    rows: tuple[tuple[Cell | str, ...], ...]
    caption: str = ""  # under the table, in every format
    foot: int = 0  # how many of the last rows sum up the others
    # Its bold cells carry a finding, and where it is too wide, its columns go into panels.
    is_matrix: bool = False

    @classmethod
    def by_column(
        cls, name: str, columns: Mapping[Column, Sequence[Cell | str]], notes: Sequence[str]
    ) -> "Grid":
        rows = tuple(zip(*columns.values(), strict=True))
        return cls(name=name, columns=tuple(columns), rows=rows, caption=" ".join(notes))


@dataclass(frozen=True, kw_only=True)
class MatrixCell:
    """The row's model against the column's."""

    verdict: str  # better, worse, equivalent or inconclusive
    difference: str
    record: str  # wins–ties–losses, or empty
    detail: str  # one sentence, with the interval and p


@dataclass(frozen=True, kw_only=True)
class Matrix:
    """Every pair at a glance. Only pages show it; the pairs' grid holds the same facts."""

    names: tuple[str, ...]
    cells: tuple[tuple[MatrixCell | None, ...], ...]
    caption: str = ""


Block = Paragraph | Grid | Matrix | Chart


@dataclass(frozen=True, kw_only=True)
class Section:
    title: str  # may be empty in a brief document
    blocks: tuple[Block, ...]
    in_order: bool = False  # its tables are read one after another, so they may not float


def sections_of(blocks: Mapping[str, Sequence[Block]], *, full: bool) -> tuple[Section, ...]:
    """A section for each title that has blocks. Only a full document shows the titles."""
    return tuple(
        Section(title=title if full else "", blocks=tuple(own))
        for title, own in blocks.items()
        if own
    )


@dataclass(frozen=True, kw_only=True)
class Document:
    """Brief, it fits a terminal or a pull request. Full, it adds charts, all rows and methods."""

    title: str
    facts: tuple[tuple[str, str], ...]  # what was understood, as label and value
    answer: str
    tone: Tone = "plain"
    sections: tuple[Section, ...] = ()
    caveats: tuple[Caveat, ...] = ()
    methods: Paragraph | None = None

    def charts(self) -> list[Chart]:
        return [b for section in self.sections for b in section.blocks if isinstance(b, Chart)]
