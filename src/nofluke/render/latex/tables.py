"""booktabs tables that fit the page."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from nofluke.render.grids import cells, panels
from nofluke.render.latex.escaping import escape, printed_width
from nofluke.render.text import slug
from nofluke.report.document import Cell, Grid

MOST_LINES = 42  # in a float; a longer table runs over pages
NARROWEST_TEXT = 8.0  # ems
COLUMN_GAP = 4  # points on each side
BOLD = 1.15  # how much wider bold type is

# Points in an em of each size, in a 10-point document.
_SMALL_EM = 9.25
_SMALLER_EMS = {"footnotesize": 8.5, "scriptsize": 8.0, "tiny": 6.8}


def as_table(grid: Grid, *, room: float, placement: str) -> str:
    """`room` is the width of the page's text in points."""
    em = _SMALLER_EMS["scriptsize"]
    first, *rest = panels(grid, [em * ems + 2 * COLUMN_GAP for ems in _natural(grid)], room)
    if (1 + len(rest)) * (len(grid.rows) + 1) <= MOST_LINES:
        return _table([first, *rest], room, placement)
    continued = [
        replace(panel, name=f"{grid.name} {number}", caption="The previous table, continued.")
        for number, panel in enumerate(rest, start=2)
    ]
    return "\n\n".join(_table([panel], room, placement) for panel in (first, *continued))


def _natural(grid: Grid) -> list[float]:
    rows = cells(grid)
    return [
        max([_heading_width(column.title), *(_width(row[place]) for row in rows)])
        for place, column in enumerate(grid.columns)
    ]


def _head(grid: Grid) -> list[str]:
    titles = [_heading(column.title, "r" if column.numeric else "l") for column in grid.columns]
    return [_row(titles), r"\midrule"]


def _body(grid: Grid) -> list[str]:
    lines = [_row([_cell(cell) for cell in row]) for row in cells(grid)]
    if grid.foot:
        lines.insert(-grid.foot, r"\midrule")
    return lines


def _table(stack: Sequence[Grid], room: float, placement: str) -> str:
    """Panels go one under another, in the columns of the first."""
    grid, rows = stack[0], cells(stack[0])
    natural = list(map(max, zip_longest(*map(_natural, stack), fillvalue=0.0)))
    size, widths = _fit(grid, natural, room - 2 * COLUMN_GAP * len(natural))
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
