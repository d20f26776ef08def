"""A table whose cells are separated by spaces, as programs print it."""

import re
from collections import Counter

from nofluke.readers.formats import File
from nofluke.readers.grid import Row, table_from_grid
from nofluke.table import Table
from nofluke.table.cells import is_number

_SAMPLE_LINES = 40
_RULE = re.compile(r"[-=+ ]*[-=]{3}[-=+ ]*")
_BRACKETED = r"\([^()]*\)|\[[^][]*\]"
# A quoted name, or a word with the spread, interval or unit that follows it.
_CELL = re.compile(rf'"[^"]*"|\S+(?: ?(?:±|\+/-) ?\S+| (?:{_BRACKETED}|[%↑↓]))*')
_DELIMITER = re.compile(r"[\t;|]|(?<!\d),|,(?!\d)")


def owns(file: File) -> bool:
    lines = [line.strip() for line in file.text.head.splitlines()[:_SAMPLE_LINES]]
    lines = [line for line in lines if line and line[0] != "#" and not _RULE.fullmatch(line)]
    bare = [re.sub(rf'{_BRACKETED}|"[^"]*"', "", line) for line in lines]
    # A comma between digits is a decimal mark only where some line, the header, does without.
    if all("," in line for line in bare) or sum(bool(_DELIMITER.search(line)) for line in bare) > 1:
        return False
    rows = [cells for line in lines if len(cells := _words(line)) > 1 and not is_number(line)]
    if any("," in line for line in bare) and len(rows) < len(lines):
        return False
    return 2 * sum(any(map(is_number, cells)) for cells in rows) >= len(lines)


def read(file: File) -> Table:
    return table_from_grid(_rows(file), file.source)


def _rows(file: File) -> list[Row]:
    lines = {
        number: line
        for number, line in enumerate(file.text.whole.splitlines(), start=1)
        if line.strip() and not _RULE.fullmatch(line)
    }
    sample = [line for line in list(lines.values())[:_SAMPLE_LINES] if line[0] != "#"]
    # Names may hold single spaces where wider gaps part the columns.
    split = max(_words, _between_gaps, key=lambda way: _regularity([way(line) for line in sample]))
    rows = [Row(n, [line] if line[0] == "#" else split(line)) for n, line in lines.items()]
    start = next((i for i, row in enumerate(rows) if lines[row.number][0] != "#"), 0)
    first, width = rows[start], len(rows[min(start + 1, len(rows) - 1)].cells)
    if start and any(map(is_number, first.cells)):  # NumPy writes its header as a comment
        above = rows[start - 1]
        names = split(above.cells[0].lstrip("# "))
        if len(names) == width and not any(map(is_number, names)):
            rows[start - 1] = Row(above.number, names)
    elif len(first.cells) == width - 1 and lines[first.number][0] in ' "':
        rows[start] = Row(first.number, ["", *first.cells])  # R and pandas leave row names unheaded
    elif width == 1 and lines[first.number][0] == " " and len(rows) > start + 2:
        # pandas prints the name of its index on a line of its own.
        rows[start : start + 2] = [Row(first.number, [*rows[start + 1].cells, *first.cells])]
    return rows


def _words(line: str) -> list[str]:
    return [cell.strip('"') for cell in _CELL.findall(line)]


def _between_gaps(line: str) -> list[str]:
    return re.split(r"\s{2,}|\t", line.strip())


def _regularity(rows: list[list[str]]) -> int:
    return max(Counter(len(cells) for cells in rows if len(cells) > 1).values(), default=0)
