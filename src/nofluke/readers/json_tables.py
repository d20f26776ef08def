"""Tables saved as JSON or JSON Lines."""

import re

import numpy as np
import polars as pl

from nofluke.readers.columns import table_of
from nofluke.readers.documents import read_document
from nofluke.readers.formats import File
from nofluke.readers.json_text import check_depth, parse_json, parse_lines, without_repeats
from nofluke.readers.objects import read_records
from nofluke.table import Table
from nofluke.table.places import Places

_LONG = 2**17  # bytes, from which polars is worth its stricter view of types


def owns(file: File) -> bool:
    return re.match(r'[\[\s]*\{\s*"', file.text.head) is not None


def read(file: File) -> Table:
    text, head = file.text.whole, file.text.head.lstrip()
    by_line = file.suffix in (".jsonl", ".ndjson") or re.match(r"\{.*\}\s*\n\s*\{", head)
    if by_line and head[:1] != "[":
        return _read_lines(text, file.source)
    data = parse_json(text.encode(), file.source, build=without_repeats)
    table = read_document(data, file.source, rivals=file.rivals)
    return table.hinting(is_score_unnamed="score" not in text.lower())


def _read_lines(text: str, source: str) -> Table:
    content = text.encode()
    if len(content) > _LONG and (table := _read_flat(content, source)) is not None:
        return table
    lines = dict(parse_lines(content.splitlines(), source))
    places = Places.within(source, "line", np.array(list(lines), dtype=np.int64))
    return read_records(list(lines.values()), source, places)


def _read_flat(content: bytes, source: str) -> Table | None:
    """None unless every line is a record of plain values."""
    check_depth(content, source)
    try:
        frame = pl.read_ndjson(content, infer_schema_length=None)
    except pl.exceptions.PolarsError:
        return None
    lines = content.count(b"\n") + (not content.endswith(b"\n"))
    if frame.height != lines or any(kind.is_nested() for kind in frame.dtypes):
        return None
    places = Places.within(source, "line", range(1, lines + 1))
    return table_of(frame.to_dict().items(), source, places=places)
