"""A document: everything that is said about a result, worded and rounded, in no format yet.

Every string is plain text. Renderers escape all of it, so users' names need no special care here.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from nofluke.core.charts import Chart, Tone
from nofluke.core.results import Caveat
from nofluke.report.grid import Grid, Matrix


@dataclass(frozen=True)
class Cite:
    """A key of the bibliography."""

    key: str


class Paragraph:
    def __init__(self, *parts: str | Cite) -> None:
        self.parts = parts


Block = Paragraph | Grid | Matrix | Chart


@dataclass(frozen=True, kw_only=True)
class Section:
    title: str  # may be empty in a brief document
    blocks: Sequence[Block]
    in_order: bool = False  # its tables are read one after another, so they may not float


def sections_of(blocks: Mapping[str, Iterable[Block]], *, full: bool) -> tuple[Section, ...]:
    """A section for each title that has blocks. Only a full document shows the titles."""
    sections = (
        Section(title=title if full else "", blocks=list(own)) for title, own in blocks.items()
    )
    return tuple(section for section in sections if section.blocks)


@dataclass(frozen=True, kw_only=True)
class Document:
    """Brief, it fits a terminal or a pull request. Full, it adds charts, all rows and methods."""

    title: str
    facts: Sequence[tuple[str, str]]  # what was understood, as label and value
    answer: str
    tone: Tone = "plain"
    sections: tuple[Section, ...] = ()
    caveats: tuple[Caveat, ...] = ()
    methods: Paragraph | None = None

    def charts(self) -> list[Chart]:
        return [b for section in self.sections for b in section.blocks if isinstance(b, Chart)]
