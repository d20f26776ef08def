"""A Markdown pipe table, alone or within a page."""

import html
import re

from nofluke.core.errors import NoflukeError, listing
from nofluke.readers.formats import File
from nofluke.readers.grid import Row, table_from_grid
from nofluke.table import Table

_PIPE = re.compile(r"(?<!\\)\|")
_EMPHASIS = re.compile(r"(?<![\w\\*])(\*\*\*|\*\*|__|\*|_|`)(?=\S)(.+?)(?<=[^\s\\])\1(?![\w*])")
_TAGS = re.compile(r"<sup>.*?</sup>|</?(?:b|i|u|em|strong|sub|small|span|ins)\b[^>]*>")
_LINK = re.compile(r"\[([^][]*)\]\((?:[a-z]+:|[./#])[^)]*\)")


def is_rule(line: str) -> bool:
    return "|" in line and "-" in line and not line.strip("|-: \t\r")


def owns(file: File) -> bool:
    return re.search(r"^[ |:]*-[- :]*\|[-|: ]*\r?$", file.text.head, re.M) is not None


def read(file: File) -> Table:
    text, source = file.text.whole, file.source
    lines = text.splitlines()
    # A row of dashes for missing scores looks like a rule, but only a table's second line is one.
    rules = [
        i
        for i, line in enumerate(lines)
        if i and is_rule(line) and "|" in lines[i - 1] and (i < 2 or "|" not in lines[i - 2])
    ]
    if not rules:
        raise NoflukeError(f"{source} has no Markdown table: a header with |---|---| below it.")
    if len(rules) > 1:
        raise NoflukeError(
            f"{source} has {len(rules)} tables, on lines {listing(rules)}. Put the one to compare "
            "in a file of its own."
        )
    rows = []
    for number, line in enumerate(lines[rules[0] - 1 :], start=rules[0]):
        if line.strip() and "|" not in line:
            break
        if not is_rule(line):
            rows.append(Row(number, _cells(line)))
    return table_from_grid(rows, source)


def _cells(line: str) -> list[str]:
    inner = re.sub(r"^\||(?<!\\)\|$", "", line.strip())
    return [_plain(cell.strip()) for cell in _PIPE.split(inner)]


def _plain(cell: str) -> str:
    if "$" in cell:
        from nofluke.readers.latex import plain_text

        cell = re.sub(r"\$[^$]+\$", lambda math: plain_text(math[0]), cell)
    cell = _EMPHASIS.sub(r"\2", _LINK.sub(r"\1", _TAGS.sub("", cell).replace("<br>", " ")))
    return html.unescape(re.sub(r"\\([^\w\s])", r"\1", cell)).strip()
