"""booktabs tables that fit the page."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from nofluke.render.latex.escaping import escape, printed_width
from nofluke.render.text import slug
from nofluke.report.grid import Cell, Grid

MOST_LINES = 42  # in a float; a longer table runs over pages
NARROWEST_TEXT = 8.0  # ems
COLUMN_GAP = 4  # points on each side
BOLD = 1.15  # how much wider bold type is

_SHRUNK = 0.85  # how far a float may be scaled down, to keep its panels together
_SPREAD = re.compile(r" ± \S+")

# Points in an em of each size, in a 10-point document.
_SMALL_EM = 9.25
_SMALLER_EMS = {"footnotesize": 8.5, "scriptsize": 8.0, "tiny": 6.8}


def as_table(grid: Grid, *, room: float, placement: str) -> str:
    """`room` is the width of the page's text in points."""
    stack = _panels(grid, room)
    if len(stack) == 1:
        return _table(stack, room, placement)
    stack = _panels(grid, room / _SHRUNK)
    if len(stack) * (len(grid.rows) + 1) <= MOST_LINES:
        return _table(stack, room, placement)
    first, *rest = _panels(_with_spreads_below(grid), room)
    continued = [
        replace(panel, name=f"{grid.name} {number}", caption="The previous table, continued.")
        for number, panel in enumerate(rest, start=2)
    ]
    return "\n\n".join(_table([panel], room, placement) for panel in (first, *continued))


def _panels(grid: Grid, room: float) -> list[Grid]:
    names, *numbers = _natural(grid)
    ems = [min(names, NARROWEST_TEXT), *numbers]  # names can wrap
    return grid.panels([_SMALLER_EMS["scriptsize"] * each + 2 * COLUMN_GAP for each in ems], room)


def _with_spreads_below(grid: Grid) -> Grid:
    """A second line for each row's ± sd nearly halves the table's width."""
    rows: list[tuple[Cell, ...]] = []
    for name, *row in grid.cells:
        spreads = [Cell("".join(_SPREAD.findall(cell.text)).replace(" ", "")) for cell in row]
        rows.append((name, *(replace(cell, text=_SPREAD.sub("", cell.text)) for cell in row)))
        if any(spread.text for spread in spreads):
            rows.append((Cell(""), *spreads))
    return replace(grid, rows=tuple(rows))


def _natural(grid: Grid) -> list[float]:
    rows = grid.cells
    return [
        max([_heading_width(column.title), *(_width(row[place]) for row in rows)])
        for place, column in enumerate(grid.columns)
    ]


def _head(grid: Grid) -> list[str]:
    titles = [_heading(column.title, "r" if column.numeric else "l") for column in grid.columns]
    return [_row(titles), r"\midrule"]


def _body(grid: Grid) -> list[str]:
    lines = [_row([_cell(cell) for cell in row]) for row in grid.cells]
    for place, row in enumerate(grid.cells if grid.is_matrix else ()):
        if place and not row[0].text:  # spreads stay with their means, and apart from the next
            lines[place - 1] += "*"
            lines[place] += "[0.4ex]"
    if grid.foot:
        lines.insert(-grid.foot, r"\midrule")
    return lines


def _table(stack: Sequence[Grid], room: float, placement: str) -> str:
    """Panels go one under another, in the columns of the first."""
    grid, rows = stack[0], stack[0].cells
    natural = list(map(max, zip_longest(*map(_natural, stack), fillvalue=0.0)))
    size, widths = _fit(grid, natural, room - 2 * COLUMN_GAP * len(natural))
    if len(stack) > 1 and size == "tiny":
        size = "scriptsize"  # the box around a float shrinks it as far as is needed
    layout = "".join(
        "r" if column.numeric else "l" if width == full else _wrapping_column(width)
        for column, width, full in zip(grid.columns, widths, natural, strict=True)
    )
    head, body = [r"\toprule", *_head(grid)], _body(grid)
    for panel in stack[1:]:
        body += [r"\midrule[\heavyrulewidth]", *_head(panel), *_body(panel)]
    setup = rf"\{size}\setlength{{\tabcolsep}}{{{COLUMN_GAP}pt}}"
    label = rf"\label{{tab:{slug(grid.name)}}}"
    caption = rf"\caption[]{{{escape(grid.caption or grid.name.capitalize())}}}{label}"
    line_count = sum(
        max(-(-_width(cell) // width) for cell, width in zip(row, widths, strict=True)) or 1
        for row in rows
    )
    if line_count > MOST_LINES:
        lines = [
            rf"\begingroup{setup}\setlength{{\LTcapwidth}}{{\linewidth}}",
            rf"\begin{{longtable}}{{{layout}}}",
            *[rf"{caption} \\", *head, r"\endfirsthead"],
            *[*head, r"\endhead", r"\bottomrule", r"\endfoot"],
            *body,
            r"\end{longtable}\endgroup",
        ]
    else:
        lines = [
            rf"\begin{{table}}[{placement}]\centering",
            caption,
            rf"\smallskip{setup}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{layout}}}",
            *[*head, *body, r"\bottomrule"],
            r"\end{tabular}}",
            r"\end{table}",
        ]
    return "\n".join(lines)


def _fit(grid: Grid, natural: list[float], room: float) -> tuple[str, list[float]]:
    """The largest type in which the table fits, and the columns' widths in ems.

    Slightly smaller type reads better than wrapped names, so text wraps only after that.
    """
    if sum(natural) * _SMALL_EM <= room:
        return "small", natural
    texts = [place for place, column in enumerate(grid.columns) if not column.numeric]
    for size, em in _SMALLER_EMS.items():
        widths = list(natural)
        while texts and sum(widths) * em > room:
            widest = max(texts, key=widths.__getitem__)
            if widths[widest] <= NARROWEST_TEXT:
                break
            widths[widest] = max(0.97 * widths[widest], NARROWEST_TEXT)
        if sum(widths) * em <= room:
            return size, widths
    return "tiny", widths


def _wrapping_column(ems: float) -> str:
    return rf">{{\raggedright\arraybackslash}}p{{{ems:.1f}em}}"


def _heading_lines(title: str) -> list[str]:
    """A long heading takes two lines of about equal length."""
    spaces = [place for place, character in enumerate(title) if character == " "]
    if len(title) <= 14 or not spaces:
        return [title]
    middle = min(spaces, key=lambda place: abs(2 * place - len(title)))
    return [title[:middle], title[middle + 1 :]]


def _heading(title: str, side: str) -> str:
    lines = [escape(line) for line in _heading_lines(title)]
    if len(lines) == 1:
        return lines[0]
    return rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{lines[0]}\\{lines[1]}\end{{tabular}}"


def _heading_width(title: str) -> float:
    return max(1.0, *map(printed_width, _heading_lines(title)))


def _width(cell: Cell) -> float:
    return printed_width(cell.text) * (BOLD if cell.strong else 1)


def _cell(cell: Cell) -> str:
    text = escape(cell.text)
    if not cell.strong:
        return text
    return rf"\textbf{{\boldmath {text}}}" if "$" in text else rf"\textbf{{{text}}}"


def _row(texts: Sequence[str]) -> str:
    row = " & ".join(texts) + r" \\"
    return "{}" + row if row.lstrip().startswith("(") else row
