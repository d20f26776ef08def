"""The rows in a JSON document: its list of records, its entries by name, or itself."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from nofluke.columns.roles import FILE
from nofluke.columns.vocabulary import are_measures, is_part, metric_words, usual_role
from nofluke.core.errors import listing
from nofluke.core.remedies import option
from nofluke.core.results import Caveat, Guess
from nofluke.readers.mteb import subset_rows
from nofluke.readers.objects import flattened, is_records, key_column, read_objects
from nofluke.table import Table

Document = Mapping[str, Any]
Keys = tuple[str, ...]

_WRAPPER = re.compile("results?|scores|evals?|tasks|datasets|models|instances|items|examples")
_MANY = 10  # entries: more than a record has fields that are all alike
_KEYS_AS_MODELS = Guess(
    code="paths_taken_as_roles",
    message="The names in each file were taken as models, since there are more files than names. "
    f"If each file is a model, pass {option('model', FILE)}.",
    about="model",
    taken="the names in each file",
    remedy=option("model"),
)


def read_document(data: Any, source: str, *, rivals: int) -> Table:
    """`rivals` counts the other files whose paths may name other models."""
    if not isinstance(data, Mapping) or not data or _is_table(data, rivals):
        return read_objects(data, source)
    if subsets := subset_rows(data):
        return read_objects(subsets, source)
    if (rivals or all(_outcomes(data.values()))) and (rows := _entries(data)):
        if _are_scores(data) and "name" in rows[0] and len(data) <= rivals:
            return read_objects(data, source).noting(_KEYS_AS_MODELS)
        return read_objects(rows, source)
    if found := dict(_collections(data)):
        return _read_longest(found, data, source)
    wrapped = [data[key] for key in data if _WRAPPER.fullmatch(key)]
    if len(wrapped) == 1 and isinstance(wrapped[0], Mapping) and not _are_fields(wrapped[0]):
        return read_document(wrapped[0], source, rivals=rivals)
    nested = [isinstance(value, Mapping) for value in data.values()]
    is_record = rivals or (any(nested) and not all(nested)) or are_measures(list(data))
    return read_objects([data] if is_record else data, source)


def _is_table(data: Document, rivals: int) -> bool:
    """Whether the top level already names columns or models."""
    values = list(data.values())
    if {"columns", "data"} <= set(data):  # pandas, orient="split"
        return True
    if all(isinstance(value, list) for value in values):
        by_model = all(map(is_records, values)) and not all(map(is_part, data))
        return by_model or not any(map(is_records, values))
    if not all(isinstance(value, Mapping) for value in values):
        return False
    if len(values) > 1 and all(key.isdigit() for value in values for key in value):
        return True  # pandas, orient="columns"
    if rivals and (_are_fields(data) or _entries(data)):
        return False
    if any(map(_WRAPPER.fullmatch, data)) and len({frozenset(value) for value in values}) > 1:
        return False
    return len(values) > 1 and any(not values[0].keys().isdisjoint(other) for other in values[1:])


def _read_longest(found: dict[Keys, list[Document]], data: Document, source: str) -> Table:
    keys = max(found, key=lambda keys: len(found[keys]))
    rows = found.pop(keys)
    # What stands beside the rows, such as the model's name, holds for each of them.
    lacking = {"model", "dataset", "run", "fold"} - set(map(usual_role, rows[0]))
    around = {
        k: v for k, v in data.items() if usual_role(k) in lacking and isinstance(v, str | int)
    }
    table = read_objects([{**around, **row} for row in rows], source)
    if not found:
        return table
    others = listing(repr(".".join(other)) for other in found)
    message = f"The rows under {'.'.join(keys)!r} were read, and not those under {others}."
    return table.noting(Caveat(code="columns_left_out", message=message))


def _collections(level: Document, keys: Keys = ()) -> Iterator[tuple[Keys, list[Document]]]:
    """Every place that holds rows. Below the top, they must have a number in them."""
    for key, value in level.items():
        rows = value if is_records(value) else None
        if isinstance(value, Mapping) and (_WRAPPER.fullmatch(key) or len(value) >= _MANY):
            are_figures = _are_scores(value) and not any(_outcomes(value.values()))
            rows = None if are_figures else _entries(value)
        if rows and (not keys or any(isinstance(v, int | float) for _, v in flattened(rows[0]))):
            yield (*keys, key), rows
        elif isinstance(value, Mapping):
            yield from _collections(value, (*keys, key))


def _entries(level: Document) -> list[Document] | None:
    """Rows from {name: score}, {name: record} or {name: records}, if the entries are alike."""
    values = list(level.values())
    if values and all(map(is_records, values)):
        pairs = [(key, record) for key in level for record in level[key]]
    elif not values or _are_fields(level):
        return None
    elif _are_scores(level):
        pairs = [(key, {"score": value}) for key, value in level.items()]
    elif all(isinstance(value, Mapping) for value in values) and _are_records(values):
        pairs = list(level.items())
    else:
        return None
    column = "split" if any(map(is_part, level)) else key_column([r for _, r in pairs], "name")
    return [{column: key, **record} for key, record in pairs]


def _are_records(values: list[Document]) -> bool:
    shared = set(values[0]).intersection(*values)
    has_outcome = any(_outcomes(values[0][key] for key in shared))
    return any(map(metric_words, shared)) or (has_outcome and len(values) >= _MANY)


def _are_fields(level: Document) -> bool:
    """Whether the keys name a record's metrics or parts, and not models, tasks or items."""
    named = [key for key in level if metric_words(key) or is_part(key)]
    return bool(named) and (len(level) < _MANY or 3 * len(named) > len(level))


def _are_scores(level: Document) -> bool:
    return all(isinstance(value, int | float | None) for value in level.values())


def _outcomes(values: Iterable[Any]) -> Iterator[bool]:
    return (isinstance(value, bool) for value in values)
