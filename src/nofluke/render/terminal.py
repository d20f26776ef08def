"""A document as text for a terminal, a log or `print`."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from rich.cells import cell_len

from nofluke.core.charts import Tone
from nofluke.render.text import one_line
from nofluke.render.wrapping import wrap
from nofluke.report.bibliography import passages
from nofluke.report.document import Document, Paragraph, Section
from nofluke.report.grid import Cell, Column, Grid

GAP = 2
NARROWEST_TEXT = 12  # a column of words keeps this much room, however wide the table is

_ANSI: dict[Tone, str] = {"plain": "", "good": "32", "bad": "31", "equal": "36", "muted": "2"}
# What our own wording becomes on a screen that has only ASCII.
_SPELLED = {
    **dict(zip("–—−─×≈·’‘“”šáéíö", "----x~.''\"\"saeio", strict=True)),
    **{letter: unicodedata.name(letter).split()[-1].lower() for letter in "αβδεηθμνπσχω"},
    "±": "+/-",
    "↑": "^",
    "↓": "v",
    "∞": "inf",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "…": "...",
    "²": "^2",
    "→": "->",
    "√": "sqrt",
    "Σ": "sum",
    "Λ": "Lambda",
    "½": "1/2",
    "⌊": "floor(",
    "⌋": ")",
}


@dataclass(frozen=True, kw_only=True)
class Screen:
    width: int = 80
    color: bool = False
    encoding: str = "utf-8"

    def clean(self, text: str) -> str:
        """Text that this screen can show. It comes before layout, since it can change widths."""
        text = one_line(text)
        return text if text.isascii() else "".join(map(self._showable, text))

    def paint(self, text: str, tone: Tone = "plain", *, strong: bool = False) -> str:
        codes = ";".join(filter(None, ["1" if strong else "", _ANSI[tone]]))
        return f"\x1b[{codes}m{text}\x1b[0m" if self.color and codes and text else text

    def prose(
        self, text: str, tone: Tone = "plain", *, strong: bool = False, lead: str = ""
    ) -> Iterator[str]:
        """Wrapped lines that hang under the end of `lead`."""
        hang = cell_len(lead)
        for place, line in enumerate(wrap(self.clean(text), max(self.width - hang, 20))):
            start = " " * hang if place else self.paint(lead, "muted")
            yield start + self.paint(line, tone, strong=strong)

    def _showable(self, character: str) -> str:
        if character.encode(self.encoding, "ignore"):
            return character
        return _SPELLED.get(character) or character.encode("unicode_escape").decode()


def as_text(document: Document, screen: Screen) -> str:
    """What was understood, the answer, the tables, then the footnotes."""
    parts = [
        [*screen.prose(document.title, strong=True), *_facts(document.facts, screen)],
        list(screen.prose(document.answer, document.tone, strong=True)),
        *(part for section in document.sections for part in _section(section, screen)),
        [
            line
            for number, caveat in enumerate(document.caveats, start=1)
            for line in screen.prose(caveat.message, lead=f"[{number}] ")
        ],
    ]
    blocks = ("\n".join(line.rstrip(" ") for line in part) for part in parts)
    return "\n\n".join(filter(None, blocks))


def _facts(facts: Sequence[tuple[str, str]], screen: Screen) -> Iterator[str]:
    labels = [screen.clean(label) for label, _ in facts]
    width = max(map(cell_len, labels), default=0) + GAP
    for label, (_, value) in zip(labels, facts, strict=True):
        yield from screen.prose(value, lead=label + " " * (width - cell_len(label)))


def _section(section: Section, screen: Screen) -> list[list[str]]:
    parts = []
    for block in section.blocks:
        if isinstance(block, Paragraph):
            parts.append(list(screen.prose("".join(text for text, _ in passages(block)))))
        elif isinstance(block, Grid):
            grid = _starred(block) if block.is_matrix else block
            widths = [
                GAP + max(cell_len(screen.clean(cell.text)) for cell in column)
                for column in zip([Cell(c.title) for c in grid.columns], *grid.cells, strict=True)
            ]
            widths[0] = min(widths[0], 2 * NARROWEST_TEXT)  # a longer name runs on
            parts += [
                list(_table(each, screen)) for each in grid.panels(widths, screen.width + GAP)
            ]
            parts[-1] += screen.prose(grid.caption, "muted") if grid.caption else ()
    if parts and section.title:
        parts[0][:0] = screen.prose(section.title, strong=True)
    return parts


def _starred(grid: Grid) -> Grid:
    """Bold is lost in a log or a pipe."""
    rows = tuple(
        tuple(replace(cell, text="*" * cell.strong + cell.text) for cell in row)
        for row in grid.cells
    )
    caption = grid.caption.replace("Bold marks", "* marks").replace("(bold)", "(*)")
    return replace(grid, rows=rows, caption=caption)


def _table(grid: Grid, screen: Screen) -> Iterator[str]:
    header = [Cell(column.title, tone="muted") for column in grid.columns]
    rows = [[replace(c, text=screen.clean(c.text)) for c in row] for row in (header, *grid.cells)]
    natural = [max(cell_len(cell.text) for cell in column) for column in zip(*rows, strict=True)]
    widths = _fit(grid.columns, natural, screen.width)
    headings = [""] * len(rows)
    if _is_cramped_pairs(grid.columns, natural, widths):
        headings = _headings(rows)
        rows = [[Cell(""), *row[1:]] for row in rows]
        widths = _fit(grid.columns, [0, *natural[1:]], screen.width)
    for place, (heading, row) in enumerate(zip(headings, rows, strict=True)):
        yield from wrap(heading, screen.width) if heading else ()
        yield from _row([(row[at], grid.columns[at], widths[at]) for at in widths], screen)
        if place == 0 or (grid.foot and place == len(grid.rows) - grid.foot):
            yield screen.paint(screen.clean("─") * min(_span(widths), screen.width), "muted")


def _is_cramped_pairs(
    columns: Sequence[Column], natural: list[int], widths: dict[int, int]
) -> bool:
    """Whether the table starts with two columns of names that do not fit side by side."""
    names = [place for place in (0, 1) if place in widths and not columns[place].numeric]
    is_pair = len(names) == 2 and not columns[1].prose
    return is_pair and any(widths[place] < natural[place] for place in names)


def _headings(rows: Sequence[Sequence[Cell]]) -> list[str]:
    """Each first name once, above the rows that share it."""
    header, *names = (row[0].text for row in rows)
    return [header, *("" if name == above else name for above, name in pairwise(["", *names]))]


def _span(widths: dict[int, int]) -> int:
    return sum(widths.values()) + GAP * (len(widths) - 1)


def _fit(columns: Sequence[Column], natural: list[int], room: int) -> dict[int, int]:
    """The width of each column that stays: optional ones go first, then the widest text narrows."""
    widths = dict(enumerate(natural))
    for place in reversed(range(len(columns))):
        if columns[place].optional and _span(widths) > room:
            del widths[place]
    texts = [place for place in widths if not columns[place].numeric]
    widths.update({place: min(widths[place], room) for place in texts})
    while texts and _span(widths) > room:
        widest = max(texts, key=widths.__getitem__)
        if widths[widest] <= NARROWEST_TEXT:
            break
        widths[widest] -= 1
    return widths


def _row(row: Sequence[tuple[Cell, Column, int]], screen: Screen) -> Iterator[str]:
    """As in `df`, a long name runs on, whole, and the numbers keep their columns on a new line."""
    line, used, start = "", 0, 0
    for cell, column, width in row:
        if start and start + width > screen.width:
            start = GAP  # the columns that are left continue underneath
        size = cell_len(cell.text)
        at = start + width - size if column.numeric else start
        pieces = [cell.text] if column.numeric else wrap(cell.text, max(screen.width - at, width))
        for piece in filter(None, pieces):
            if used and used + GAP > at:
                yield line
                line, used = "", 0
            line += " " * (at - used) + screen.paint(piece, cell.tone, strong=cell.strong)
            used = at + cell_len(piece)
        start += width + GAP
    yield line
