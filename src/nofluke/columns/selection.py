"""Choose rows with --where and models with --only."""

import difflib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np
import polars as pl

from nofluke.columns import vocabulary
from nofluke.core.errors import NoflukeError, listing
from nofluke.core.options import as_list
from nofluke.core.remedies import option
from nofluke.table import Labels, Table
from nofluke.table.labels import labels_of, name_of

Where = Mapping[str, object] | str | Sequence[str]


def select_rows(table: Table, where: Where | None) -> Table:
    """The rows that match every column's condition. Several values for a column mean any."""
    conditions = {} if where is None else _conditions(table, where)
    if not conditions:
        return table
    keep = np.ones(len(table), dtype=bool)
    met: list[str] = []
    for column, values in conditions.items():
        labels = table.labels(column)
        matches = np.zeros(len(table), dtype=bool)
        for value in values:
            matching = np.isin(labels.codes, _codes(labels, value)) & keep
            if not matching.any():
                present = [labels.names[c] for c in np.unique(labels.codes[keep]) if c >= 0]
                among = f" with {listing(met)}" if met else ""
                raise NoflukeError(
                    f"{option('where')}: no row of {table.source}{among} has {column} = "
                    f"'{value}'. The values there are {listing(present, most=12) or 'all blank'}."
                )
            matches |= matching
        keep &= table.with_other_tasks(matches) if column in table.hints.choose_one else matches
        met.append(f"{column} = {listing(values, last='or')}")
    return replace(table.filter(keep), failed=_failed_among(table, conditions))


def _failed_among(table: Table, conditions: Mapping[str, list[str]]) -> pl.DataFrame | None:
    """A run that failed before it recorded a value may well have had the one asked for."""
    failed = table.failed
    for column, values in conditions.items():
        if failed is not None and column in failed.columns:
            labels = labels_of(failed[column])
            wanted = [-1, *(code for value in values for code in _codes(labels, value))]
            failed = failed.filter(np.isin(labels.codes, wanted))
    return failed


def unselected(before: Table, after: Table, roles: Mapping[str, str]) -> Iterator[str]:
    """Phrases for the models and data sets of which `select_rows` left no row."""
    for role in ("model", "dataset") if len(after) < len(before) else ():
        usual = (c for c in before.columns if vocabulary.usual_role(c) == role)
        column = roles.get(role) or before.hints.roles.get(role) or next(usual, None)
        if column in before.frame.columns:
            kept = set(after.labels(column).names)
            if gone := [name for name in before.labels(column).names if name not in kept]:
                yield vocabulary.members(role, gone)


def choose_models(models: Sequence[str], only: str | Iterable[object]) -> list[int]:
    """The positions of the models that --only names."""
    chosen = set()
    for wanted in map(name_of, as_list(only)):
        found = [models.index(wanted)] if wanted in models else _positions(models, wanted)
        if len(found) != 1:
            close = difflib.get_close_matches(wanted, models, n=3)
            guess = f" Did you mean {listing(map(repr, close), last='or')}?" if close else ""
            raise NoflukeError(
                f"There is no model '{wanted}'.{guess} The models are {listing(models, most=12)}."
            )
        chosen.update(found)
    return sorted(chosen)


def _conditions(table: Table, where: Where) -> dict[str, list[str]]:
    pairs: list[tuple[str, object]] = []
    if isinstance(where, Mapping):
        for column, wanted in where.items():
            several = isinstance(wanted, Iterable) and not isinstance(wanted, str)
            values = list(wanted) if several else [wanted]  # type: ignore[call-overload]
            if not values:
                raise NoflukeError(f"{option('where')} gives no value for '{column}'.")
            pairs += [(column, value) for value in values]
    else:
        texts: Sequence[Any] = where if isinstance(where, list | tuple) else [where]
        if not all(isinstance(text, str) for text in texts):
            raise NoflukeError(
                "where takes values by column, as in where={'split': 'test'}. For any other "
                "condition, filter the frame first."
            )
        for text in filter(None, texts):
            # A header may hold an equals sign of its own, as k-NN(k=1) does.
            headers = [column for column in table.columns if text.startswith(column + "=")]
            column = max(headers, key=len, default=text.partition("=")[0])
            if column == text:
                raise NoflukeError(f"{option('where')} takes COLUMN=VALUE, not '{text}'.")
            pairs.append((column.strip(), text[len(column) + 1 :]))
    conditions: dict[str, list[str]] = {}
    for column, value in pairs:
        conditions.setdefault(table.find(column), []).append(name_of(value))
    return conditions


def _codes(labels: Labels, value: str) -> list[int]:
    return _positions(labels.names, value) if value else [-1]


def _positions(names: Sequence[str], wanted: str) -> list[int]:
    """Numbers match by value, so 1e-3 finds 0.001. Letter case counts only where it must."""
    number = _decimal(wanted)
    if number is not None:
        return [place for place, name in enumerate(names) if _decimal(name) == number]
    if wanted in names:
        return [names.index(wanted)]
    return [place for place, name in enumerate(names) if name.casefold() == wanted.casefold()]


def _decimal(text: str) -> Decimal | None:
    """Exact, since long ids that differ can be one and the same float."""
    try:
        number = Decimal(text)
    except InvalidOperation:
        return None
    return number if number.is_finite() and "_" not in text else None
