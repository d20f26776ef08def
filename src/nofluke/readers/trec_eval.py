"""The output of trec_eval -q and its kin: a measure, a query and a value on each line."""

import re

import numpy as np

from nofluke.core.errors import NoflukeError
from nofluke.readers.columns import columns_of, table_of
from nofluke.readers.formats import File
from nofluke.table import Hints, Table
from nofluke.table.cells import parse_cell
from nofluke.table.places import Places

_MEASURE = re.compile(
    r"(m?ap|m?rr|n?dcg|p|r|f1?|err|recall|success|[a-z]*pref|rprec|recip|iprec|infap|judged|set|gm"
    r"|num|runid)([_@(].*)?",
    re.IGNORECASE,
)
_AVERAGE = "all"


def owns(file: File) -> bool:
    head = (line for line in file.text.head.splitlines()[:60] if line.strip() and line[0] != "#")
    lines = [line.split() for line in head]
    if not lines or any(len(cells) != 3 for cells in lines):
        return False
    if lines[0][0] != "runid" and not parse_cell(lines[0][2]).readings:
        return False  # a header
    return _names_measures([cells[0] for cells in lines]) or _names_measures(
        [cells[1] for cells in lines]
    )


def read(file: File) -> Table:
    lines = _lines(file)
    measure_first = _names_measures([cells[0] for cells in lines.values()])
    queries: dict[str, dict[str, str]] = {}
    starts: dict[str, int] = {}
    for number, (first, second, value) in lines.items():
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
    return table_of(columns.items(), file.source, places=places, hints=hints)


def _lines(file: File) -> dict[int, list[str]]:
    lines = {}
    for number, line in enumerate(file.text.whole.splitlines(), start=1):
        if (cells := line.split()) and line[0] != "#":
            if len(cells) != 3:
                raise NoflukeError(
                    f"{file.source}, line {number} is not a measure, a query and a value, as the "
                    "first lines are. Remove it."
                )
            lines[number] = cells
    return lines


def _names_measures(cells: list[str]) -> bool:
    names = set(cells)
    return 2 * sum(bool(_MEASURE.fullmatch(name)) for name in names) > len(names)
