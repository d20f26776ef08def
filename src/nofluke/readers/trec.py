"""Rankings and relevance judgements: TREC's runs and qrels, and BEIR's and MS MARCO's forms."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from nofluke.core.errors import NoflukeError
from nofluke.readers.formats import expecting_fields, suffix_of
from nofluke.readers.json_text import parse_json
from nofluke.readers.lines import lines_of

_RUN = re.compile(r"\S+\s+(Q0|0(?=.*[a-z]\S*$))\s+\S+\s+\d+\s+-?[\d.]+(e[-+]?\d+)?\s+\S+", re.I)
_QRELS = re.compile(r"\S+\s+Q?\d(\.\d)?\s+\S+\s+-?\d+|query-id\s+corpus-id\s+score")
# Where the query, the document and the number stand, by the number of fields.
_RUN_FIELDS = {6: (0, 2, 4)}
_RANK_FIELDS = {3: (0, 1, 2)}
_QRELS_FIELDS = {4: (0, 2, 3), 3: (0, 1, 2)}


def is_run(lines: Sequence[str]) -> bool:
    filled = [line.strip() for line in lines if line.strip()]
    return bool(filled) and all(map(_RUN.fullmatch, filled[:3]))


def lists_ranks(lines: Sequence[str]) -> bool:
    """MS MARCO's run has a query, a document and its rank."""
    rows = [line.split() for line in lines if line.strip()][:3]
    return [row[2:] for row in rows] == [["1"], ["2"], ["3"]] and rows[0][0] == rows[2][0]


def is_qrels(lines: Sequence[str]) -> bool:
    return bool(lines and _QRELS.fullmatch(lines[0].strip()))


def read_run(path: Path) -> pl.DataFrame:
    """`query`, `document` and `score`. A file with several tags holds as many systems."""
    lines = lines_of(path)
    if lists_ranks(lines.head(20).to_list()):
        ranks = _read(path, lines, _RANK_FIELDS, "an MS MARCO run: query document rank")
        return ranks.with_columns(-pl.col("score"))
    return _read(path, lines, _RUN_FIELDS, "a TREC run: query Q0 document rank score tag")


def read_qrels(path: Path) -> pl.DataFrame:
    return _read(path, lines_of(path), _QRELS_FIELDS, "qrels: query 0 document relevance")


def of_nested(scores: Mapping[Any, Any], source: str) -> pl.DataFrame:
    """From {query: {document: number}}."""
    with expecting_fields(source, "mapping of queries to documents to numbers"):
        rows = [(str(q), str(d), s + 0.0) for q, own in scores.items() for d, s in own.items()]
    schema = {"query": pl.String, "document": pl.String, "score": pl.Float64}
    return pl.DataFrame(rows, schema=schema, orient="row")


def _read(
    path: Path, lines: pl.Series, layouts: Mapping[int, tuple[int, int, int]], kind: str
) -> pl.DataFrame:
    if suffix_of(path) == ".json":
        return of_nested(parse_json("\n".join(lines).encode(), path.name), path.name)
    cells = pl.col("text")
    rows = lines.str.extract_all(r"\S+").to_frame().with_row_index("line", 1)
    rows = rows.filter(cells.list.len() > 0)
    width = next((n for n in layouts if n == rows["text"].list.len().first()), max(layouts))
    query, document, number = (cells.list.get(at, null_on_oob=True) for at in layouts[width])
    rows = rows.with_columns(
        query=query, document=document, score=number.cast(pl.Float64, strict=False)
    )
    if width == 3 and rows["score"][0] is None:  # BEIR's header
        rows = rows[1:]
    faulty = rows.filter((cells.list.len() != width) | pl.col("score").fill_nan(None).is_null())
    if len(faulty) or rows.is_empty():
        line = faulty["line"][0] if len(faulty) else 1
        raise NoflukeError(f"{path.name}, line {line} is not a line of {kind}.")
    frame = rows.select("query", "document", "score")
    if width == 6:
        tags = rows["text"].list.last().alias("system")
        # Some tools tag each query apart, and then no query has two tags.
        if frame.select("query").with_columns(tags).n_unique() > frame["query"].n_unique():
            return frame.select(tags, pl.all())
    return frame
