"""The rows in a JSON document: its list of records, its entries by name, or itself."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from nofluke.core.errors import listing
from nofluke.core.results import Caveat
from nofluke.design.vocabulary import is_part, metric_words, usual_role
from nofluke.readers.objects import flattened, is_records, key_column, read_objects
from nofluke.table import Table

Document = Mapping[str, Any]
Keys = tuple[str, ...]

_WRAPPER = re.compile("results?|scores|evals?|tasks|datasets|models|instances|items|examples")
_MANY = 10  # entries, more than a record has fields that are all alike


def read_document(data: Any, source: str, *, rivals: int) -> Table:
    """`rivals` counts the other files whose paths may name other models."""
    if not isinstance(data, Mapping) or not data or _is_table(data, rivals):
        return read_objects(data, source)
    if rivals and (rows := _entries(data)):
        return read_objects(rows, source)
    found = dict(_collections(data))
    if not found:
        is_flat = not any(isinstance(value, Mapping | list) for value in data.values())
        is_record = not (is_flat or all(isinstance(value, Mapping) for value in data.values()))
        return read_objects([data] if rivals or is_record else data, source)
    keys = max(found, key=lambda keys: len(found[keys]))
    around = {
        name: value
        for name, value in flattened(data)
        if usual_role(name) in ("model", "dataset", "run", "fold") and isinstance(value, str | int)
    }
    rows = found.pop(keys)
    taken = {usual_role(str(name)) for name in rows[0]}
    around = {name: value for name, value in around.items() if usual_role(name) not in taken}
    table = read_objects([{**around, **row} for row in rows], source)
    if not found:
        return table
    others = listing(repr(".".join(other)) for other in found)
    message = f"The rows under {'.'.join(keys)!r} were read, and not those under {others}."
    return table.noting(Caveat(code="columns_left_out", message=message))


def _is_table(data: Document, rivals: int) -> bool:
    """Whether the top level already names columns or models."""
    values = list(data.values())
    if all(isinstance(value, list) for value in values):
        return not any(map(is_records, values)) or (
            len(values) > 1 and not rivals and all(map(is_records, values))
        )
    if {"columns", "data"} <= set(data):
        return True
    if any(map(_WRAPPER.fullmatch, data)) or not all(isinstance(v, Mapping) for v in values):
        # Fewer names than files, as in {"svm": 0.9, "knn": 0.8} for each data set, are models.
        return (
            _are_scores(data)
            and not _are_fields(data)
            and not _are_outcomes(values)
            and len(data) <= rivals
        )
    return not rivals or not (_are_fields(data) or _entries(data))


def _collections(level: Document, keys: Keys = ()) -> Iterator[tuple[Keys, list[Document]]]:
    """Every place that holds rows with numbers in them."""
    for key, value in level.items():
        rows = value if is_records(value) else None
        if isinstance(value, Mapping) and (_WRAPPER.fullmatch(key) or len(value) >= _MANY):
            rows = _entries(value, scalars=_are_outcomes(list(value.values())))
        if rows and (not keys or _has_numbers(rows)):
            yield (*keys, key), rows
        elif isinstance(value, Mapping):
            yield from _collections(value, (*keys, key))


def _entries(level: Document, *, scalars: bool = True) -> list[Document] | None:
    """Rows from {name: score}, {name: record} or {name: records}, if the entries are alike."""
    values = list(level.values())
    if not values:
        return None
    if all(map(is_records, values)):
        pairs = [(key, record) for key in level for record in level[key]]
    elif _are_fields(level):
        return None
    elif _are_scores(level) and scalars:
        pairs = [(key, {"score": value}) for key, value in level.items()]
    elif all(isinstance(value, Mapping) for value in values) and _are_records(values):
        pairs = list(level.items())
    else:
        return None
    column = "split" if all(map(is_part, level)) else key_column([r for _, r in pairs], "name")
    return [{column: key, **record} for key, record in pairs]


def _are_records(values: list[Document]) -> bool:
    shared = set(values[0]).intersection(*values)
    return any(map(metric_words, shared)) or (
        bool(shared) and len(values) >= _MANY and _are_outcomes([values[0][k] for k in shared], any)
    )


def _are_fields(level: Document) -> bool:
    """Whether the keys name a record's metrics or parts, and not models, tasks or items."""
    named = [key for key in level if metric_words(key) or is_part(key)]
    return bool(named) and (len(level) < _MANY or 3 * len(named) > len(level))


def _are_scores(level: Document) -> bool:
    return all(isinstance(value, int | float | None) for value in level.values())


def _are_outcomes(values: list[Any], among: Any = all) -> bool:
    return bool(among(isinstance(value, bool) for value in values if value is not None))


def _has_numbers(rows: list[Document]) -> bool:
    return any(isinstance(value, int | float) for _, value in flattened(rows[0]))
