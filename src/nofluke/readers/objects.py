"""Mappings and lists, from Python or JSON: columns, records, or scores nested by name."""

import dataclasses
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from nofluke.columns.vocabulary import (
    are_measures,
    is_metric,
    is_spread,
    metric_words,
    usual_role,
    words,
)
from nofluke.core.errors import NoflukeError, listing
from nofluke.core.results import Caveat
from nofluke.readers.columns import columns_of, series_of, table_of
from nofluke.table import Table
from nofluke.table.cells import parse_cell
from nofluke.table.places import Places

_RUN = re.compile(r"(?:seed|run|trial|rep)?[ _=-]*\d+", re.IGNORECASE)
_FOLD = re.compile(r"(?:fold|split)[ _=-]*\d+", re.IGNORECASE)


def read_objects(data: Any, source: str) -> Table:
    if isinstance(data, Mapping) and data:
        return _read_mapping(data, source)
    if is_records(data):
        data = _ungrouped(data)
        return read_records(data, source, Places.within(source, "record", range(1, len(data) + 1)))
    raise NoflukeError(
        f"{source} has no named scores. Give each model's under its name, as in "
        '{"svm": [...], "knn": [...]} or {"svm": {"task": score}}, or give a list of records.'
    )


def _ungrouped(records: Sequence[Mapping[Any, Any]]) -> Sequence[Mapping[Any, Any]]:
    """Records that only name a list of scored records: {"model": "svm", "results": [...]}."""
    lists = [key for key, value in records[0].items() if is_records(value)]
    if len(lists) != 1 or not all(is_records(record.get(lists[0])) for record in records):
        return records
    outer, inner = [key for key in records[0] if key != lists[0]], records[0][lists[0]][0]
    roles = {usual_role(str(key)) for key in outer if str(key) != "name"}
    if not roles <= {"model", "dataset", "run", "fold"} or "number" not in map(
        _kind, dict(flattened(inner)).values()
    ):
        return records
    names = {key: f"group {key}" if key in inner else key for key in outer}
    return [
        {**{name: record.get(key) for key, name in names.items()}, **row}
        for record in records
        for row in record[lists[0]]
    ]


def read_records(records: Sequence[Mapping[Any, Any]], source: str, places: Places) -> Table:
    flat = [dict(flattened(record)) for record in records]
    return table_of(columns_of(flat).items(), source, places=places)


def _read_mapping(data: Mapping[Any, Any], source: str) -> Table:
    data = _matched_by_index(data, source)
    values = list(data.values())
    if all(isinstance(value, Mapping) for value in values):
        if all("fit_time" in value or "test_score" in value for value in values):
            from nofluke.readers.scikit_learn import is_cross_validate, read_cross_validate

            if all(map(is_cross_validate, values)):
                return read_cross_validate(data, source)
        return _read_nested(data, source)
    if {"columns", "data"} <= set(data) <= {"columns", "data", "index"}:  # pandas, orient="split"
        index = [("", data["index"])] if "index" in data else []
        columns = zip(data["columns"], zip(*data["data"], strict=False), strict=False)
        return _read_columns([*index, *columns], source)
    lists = [value for value in values if _is_list(value)]
    if lists and all(map(is_records, lists)):
        if len(lists) == 1:  # such as {"created": ..., "results": [...]}
            return read_objects(lists[0], source)
        if len(lists) == len(values):
            return read_objects(
                [{"model": name, **record} for name in data for record in data[name]], source
            )
    if not lists and not any(isinstance(value, Mapping) for value in values):
        return table_of([("model", list(data)), ("score", values)], source)
    return _read_columns(data.items(), source)


def _read_columns(pairs: Iterable[tuple[Any, Any]], source: str) -> Table:
    columns = []
    for name, values in pairs:
        if not _is_list(values) or getattr(values, "ndim", 1) != 1:
            raise NoflukeError(f"{source}: {name!r} must be a flat list, with one value a row.")
        columns.append((name, series_of(values)))
    longest = max(len(column) for _, column in columns)
    if all(len(column) == longest for _, column in columns):
        return table_of(columns, source)
    sizes = listing(f"{name} has {len(column):,}" for name, column in columns)
    if any(column.dtype == pl.String for _, column in columns):
        raise NoflukeError(f"The columns of {source} differ in length: {sizes}. Make them equal.")
    padded = [(name, c.extend_constant(None, longest - len(c))) for name, c in columns]
    message = f"The lists differ in length ({sizes}); the shorter ones count as missing at the end."
    return table_of(padded, source).noting(Caveat(code="lists_padded", message=message))


def _read_nested(data: Mapping[Any, Mapping[Any, Any]], source: str) -> Table:
    """Two levels make a wide table. Deeper ones are model, task, and then runs or metrics."""
    leaves = [leaf for inner in data.values() for leaf in inner.values()]
    if _are_described(list(data.values())):
        return _read_described(data, source)
    if not any(isinstance(leaf, Mapping) or _is_list(leaf) for leaf in leaves):
        labels = list(dict.fromkeys(label for inner in data.values() for label in inner))
        columns = [(name, [inner.get(label) for label in labels]) for name, inner in data.items()]
        outcomes = all(isinstance(leaf, bool | None) for leaf in leaves)
        return table_of([("item" if outcomes else "", labels), *columns], source)
    if all(is_metric(str(key)) for inner in data.values() for key in inner):
        return read_objects(
            [{"model": model, **row} for model in data for row in _leaf_records(data[model])],
            source,
        )
    records = []
    for model, inner in data.items():
        level = _level_name(inner) or "dataset"
        for task, leaf in inner.items():
            for record in _leaf_records(leaf):
                if level == "run" and "run" in record:  # a list within a run numbers something else
                    record["iteration"] = record.pop("run")
                records.append({"model": model, level: task, **record})
    return read_objects(records, source)


def _read_described(data: Mapping[Any, Mapping[Any, Any]], source: str) -> Table:
    """Beside scores that are grouped under a metric, loose fields describe the model."""
    column = key_column(list(data.values()), "model")
    table = read_objects([{column: name, **fields} for name, fields in data.items()], source)
    if not any("." in name and is_metric(name.partition(".")[0]) for name in table.columns):
        return table
    loose = [name for name in table.columns[1:] if "." not in name and not metric_words(name)]
    # Here a size is the model's, and not the test set's.
    aside = (name for name in loose if not usual_role(name) or name.lower() == "size")
    return dataclasses.replace(table, set_aside=tuple(aside))


def _are_described(entries: Sequence[Mapping[Any, Any]]) -> bool:
    """Whether each entry is a record, with fields of different kinds, and not scores by task."""
    fields = columns_of(entries)
    kinds = [{_kind(value) for value in values if value is not None} for values in fields.values()]
    is_flat = all(kind <= {"number", "text"} for kind in kinds)
    if is_flat and are_measures(list(map(str, fields))):
        return True
    unmixed = {kind.pop() for kind in kinds if len(kind) == 1}
    # A list beside plain scores is one task's runs, and beside a mean or spread what they sum up.
    if not any(is_spread(str(name)) or "mean" in words(str(name)) for name in fields):
        unmixed.discard("list")
    return len(unmixed) > 1 and len(entries) > 1


def _kind(value: Any) -> str:
    if isinstance(value, Mapping):
        return "mapping"
    if isinstance(value, str):
        return "number" if parse_cell(value).readings else "text"
    return "list" if _is_list(value) else "number"


def key_column(records: Sequence[Mapping[Any, Any]], usual: str) -> str:
    """What to call the keys under which records stand."""
    fields = {str(name): value for name, value in records[0].items()}
    roles = set(map(usual_role, fields))
    outcomes = any(isinstance(value, bool) for value in fields.values())
    if usual != "model" and outcomes and "item" not in roles:
        return "item"
    return "key" if usual in roles or usual in fields else usual


def _leaf_records(leaf: Any, metric: Any = "score") -> list[dict[Any, Any]]:
    if _is_list(leaf):
        leaf = dict(enumerate(leaf, start=1))
    if not isinstance(leaf, Mapping):
        return [{metric: leaf}]
    if level := _level_name(leaf):
        if all(not _is_list(inner) for inner in leaf.values()):
            return [
                {level: key, **record}
                for key, inner in leaf.items()
                for record in _leaf_records(inner, metric)
            ]
        return [{metric: str(leaf)}]  # too deep to name, and refused as text when it is used
    runs: dict[Any, dict[Any, Any]] = {}
    shared = {name: value for name, value in leaf.items() if not _lists_runs(name, value)}
    for name in (name for name in leaf if name not in shared):
        for run, value in enumerate(leaf[name], start=1):
            runs.setdefault(run, {"run": run, **shared})[name] = value
    return list(runs.values()) or [shared]


def _lists_runs(name: Any, value: Any) -> bool:
    """Not a confusion matrix, nor scores for each class."""
    is_flat = _is_list(value) and not any(map(_is_list, value))
    return is_flat and {"class", "classes", "ci"}.isdisjoint(words(str(name)))


def _level_name(level: Mapping[Any, Any]) -> str | None:
    for name, pattern in (("run", _RUN), ("fold", _FOLD)):
        if level and all(pattern.fullmatch(str(key)) for key in level):
            return name
    return None


def flattened(record: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _matched_by_index(data: Mapping[Any, Any], source: str) -> Mapping[Any, Any]:
    """pandas Series are matched by their index, unless one run of numbers is everyone's."""
    indexes = [value.index for value in data.values() if hasattr(value, "iloc") and value.ndim == 1]
    if len(indexes) < len(data) or all(
        index.dtype.kind in "iu" and index.equals(indexes[0]) for index in indexes
    ):
        return data
    if not all(index.is_unique for index in indexes):
        raise NoflukeError(f"A Series in {source} repeats a name in its index. Pass a data frame.")
    return {name: dict(zip(v.index, series_of(v), strict=True)) for name, v in data.items()}


def _is_list(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return hasattr(value, "__len__") and not isinstance(value, str | bytes | Mapping | set)


def is_records(value: Any) -> bool:
    return (
        isinstance(value, list | tuple)
        and len(value) > 0
        and all(isinstance(record, Mapping) for record in value)
    )
