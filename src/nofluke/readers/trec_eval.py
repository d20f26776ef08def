"""The output of trec_eval -q and its kin: a measure, a query and a value on each line."""

import re

import numpy as np

from nofluke.core.errors import NoflukeError
from nofluke.readers.columns import columns_of, table_of
from nofluke.readers.formats import File
from nofluke.readers.grid import Row, skipped
from nofluke.table import Hints, Table
from nofluke.table.cells import parse_cell
from nofluke.table.places import Places

_MEASURE = re.compile(
    r"(m?ap|m?rr|n?dcg|p|r|f1?|err|recall|success|[a-z]*pref|rprec|recip|iprec|infap|judged|set|gm"
    r"|num|runid)([_@(].*)?",
    re.IGNORECASE,
)
_RANKING = re.compile(r"num_re|recip_rank|ndcg_cut|P_\d")  # only trec_eval spells them so
_AVERAGE = "all"


def owns(file: File) -> bool:
    lines = [row.cells for row in _rows(file.text.head, most=60)[1]]
    if not lines or any(len(cells) != 3 for cells in lines):
        return False
    if lines[0][0] != "runid" and not parse_cell(lines[0][2]).readings:
        return False  # a header
    first, second, _ = map(set, zip(*lines, strict=True))
    measures, queries = (first, second) if _are_measures(first) else (second, first)
    # Data sets have an F1 too, but are not numbered as queries are.
    is_numbered = all(query == _AVERAGE or re.search(r"\d", query) for query in queries)
    return _are_measures(measures) and (is_numbered or any(map(_RANKING.match, measures)))


def read(file: File) -> Table:
    titles, rows = _rows(file.text.whole)
    for row in rows:
        if len(row.cells) != 3:
            raise NoflukeError(
                f"{file.source}, line {row.number} is not a measure, a query and a value, as the "
                "first lines are. Remove it."
            )
    measure_first = _are_measures({row.cells[0] for row in rows})
    queries: dict[str, dict[str, str]] = {}
    starts: dict[str, int] = {}
    for number, (first, second, value) in rows:
        measure, query = (first, second) if measure_first else (second, first)
        if query.lower() == _AVERAGE:
            continue
        starts.setdefault(query, number)
        if measure in (own := queries.setdefault(query, {"query": query})):
            raise NoflukeError(
                f"{file.source}, line {number} gives {measure} for query {query} a second time. "
                "Keep each system's output in a file of its own."
            )
        own[measure] = value
    if not queries:
        raise NoflukeError(
            f"{file.source} has only averages over the queries. Run trec_eval with -q, which "
            "prints each query's scores."
        )
    columns = columns_of(list(queries.values()))
    scores = tuple(name for name in columns if not re.match("query$|num_|relstring", name.lower()))
    hints = Hints(
        roles={"item": "query"},
        scores=scores,
        higher_is_better=dict.fromkeys(scores, True),  # ERR is no error
        design="items",
    )
    places = Places.within(file.source, "query at line", np.array(list(starts.values())))
    table = table_of(columns.items(), file.source, places=places, hints=hints)
    return table.noting(*skipped(titles, file.source, "line"))


def _rows(text: str, most: int | None = None) -> tuple[list[Row], list[Row]]:
    """The titles, and the lines from the first one with three cells."""
    rows = []
    for number, line in enumerate(text.splitlines()[:most], start=1):
        mark = next((mark for mark in "\t;," if line.count(mark) > 1), None)
        cells = [bare for cell in line.split(mark) if (bare := cell.strip(' "'))]
        if cells and not line.startswith(("#", "```")):
            rows.append(Row(number, cells))
    start = next((i for i, row in enumerate(rows[:3]) if len(row.cells) == 3), 0)
    return rows[:start], rows[start:]


def _are_measures(names: set[str]) -> bool:
    return 2 * sum(bool(_MEASURE.fullmatch(name)) for name in names) > len(names)
