"""A document as GitHub-flavoured Markdown."""

import re
from collections.abc import Iterator, Mapping, Sequence
from urllib.parse import quote

from nofluke.core.charts import Chart
from nofluke.render.text import one_line
from nofluke.report.bibliography import cited_in, passages
from nofluke.report.document import Block, Document, Paragraph, Section
from nofluke.report.grid import Cell, Grid

FOLD_COMMENT_PAST = 15  # rows
FOLD_REPORT_PAST = 60

_WORD = re.compile(r"([\w@#$:/.+-]*[\w@#$:/+-])")
# A host makes mentions, links, emoji and mathematics of these even when they are escaped.
# Only a code span stops it.
_LIVE = re.compile(r"(?i:(?<![a-z0-9])@|@.*\.|#\d|\bgh-\d|://|www\.|:[\w+-]+:|\$)")
_MARKUP = re.compile(r"[\\*\[\]<>|~&#]|(?<![^\W_])_|_(?![^\W_])")
_LIST_MARK = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+](?:[ -]|$)))")


def escape(text: str) -> str:
    r"""Text that Markdown shows as it is.

    >>> print(escape("a|b by @someone"))
    a\|b by `@someone`
    """
    pieces = _WORD.split(one_line(text))
    return "".join(
        f"`{piece}`"
        if _LIVE.search(piece)
        else _MARKUP.sub(r"\\\g<0>", piece).replace("`", "&#96;")
        for piece in pieces
    )


def as_comment(document: Document) -> str:
    """For a pull request: the answer first, and long tables folded."""
    parts = list(_opening(document, "###"))
    for section in document.sections:
        parts += _section(section, "####", {}, FOLD_COMMENT_PAST)
    if document.caveats:
        parts += ["#### Caveats", _caveats(document)]
    return "\n\n".join(filter(None, parts))


def as_report(
    document: Document, provenance: Sequence[tuple[str, str]], figures: Mapping[Chart, str]
) -> str:
    """`figures` names the file beside the report that holds each chart."""
    parts = list(_opening(document, "#"))
    for section in document.sections:
        parts += _section(section, "##", figures, FOLD_REPORT_PAST)
    closing = {
        "Caveats": _caveats(document),
        "Methods": _paragraph(document.methods) if document.methods else "",
        "References": "\n".join(
            f"- {escape(work.entry)}" + (f" <https://doi.org/{quote(work.doi)}>" * bool(work.doi))
            for work in cited_in(document)
        ),
        "How to reproduce this": "\n".join(
            f"- {label}: {_code(value)}" for label, value in provenance
        ),
    }
    parts += [f"## {title}\n\n{text}" for title, text in closing.items() if text]
    return "\n\n".join(filter(None, parts)) + "\n"


def _opening(document: Document, level: str) -> Iterator[str]:
    yield f"{level} {escape(document.title)}"
    yield _bold(document.answer)
    yield "\n".join(f"- {_line(f'{label}: {value}')}" for label, value in document.facts)


def _caveats(document: Document) -> str:
    numbered = enumerate(document.caveats, start=1)
    return "\n".join(f"{number}. {_line(caveat.message)}" for number, caveat in numbered)


def _section(section: Section, level: str, figures: Mapping[Chart, str], fold: int) -> list[str]:
    blocks = [text for block in section.blocks if (text := _block(block, figures, fold))]
    return [f"{level} {escape(section.title)}", *blocks] if blocks and section.title else blocks


def _block(block: Block, figures: Mapping[Chart, str], fold: int) -> str:
    if isinstance(block, Paragraph):
        return _paragraph(block)
    if isinstance(block, Grid):
        return _table(block, fold)
    if isinstance(block, Chart) and block in figures:
        return f"![{escape(block.name)}]({quote(figures[block])})\n\n{_line(block.caption)}"
    return ""


def _paragraph(paragraph: Paragraph) -> str:
    return _line(
        "".join(
            f"{text} ({'; '.join(work.label for work in works)})" if works else text
            for text, works in passages(paragraph)
        )
    )


def _table(grid: Grid, fold: int) -> str:
    rows = [
        [escape(column.title) for column in grid.columns],
        ["--:" if column.numeric else ":--" for column in grid.columns],
        *(list(map(_cell, row)) for row in grid.cells),
    ]
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    if len(grid.rows) > fold:
        table = (
            f"<details>\n<summary>Show {len(grid.rows):,} rows</summary>\n\n{table}\n\n</details>"
        )
    return f"{table}\n\n{_line(grid.caption)}" if grid.caption else table


def _cell(cell: Cell) -> str:
    return _bold(cell.text) if cell.strong else escape(cell.text)


def _bold(text: str) -> str:
    return f"**{escape(text.strip())}**" if text.strip() else ""


def _line(text: str) -> str:
    """Text that opens a line, where an indent would start code and '1.' a list."""
    return _LIST_MARK.sub(r"\1\\", escape(text).lstrip())


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " * ("`" in text)
    return f"{fence}{padding}{one_line(text)}{padding}{fence}"
