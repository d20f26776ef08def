"""Join true labels that are kept apart from the predictions."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from nofluke.columns import vocabulary
from nofluke.columns.keys import grouped, name_at
from nofluke.columns.request import Request
from nofluke.columns.roles import FILE, find_roles, places_within
from nofluke.core.arrays import Ints
from nofluke.core.errors import NoflukeError, counted, listing
from nofluke.core.questions import sole_column
from nofluke.core.results import Caveat
from nofluke.table import Labels, Table
from nofluke.table.table import folded

_LABEL = "true label"


def with_labels(table: Table, truth: Table, request: Request) -> tuple[Table, Request]:
    """By the ids that both tables have or, where they have none, by position."""
    in_table = {folded(column): column for column in table.columns}
    label = label_column(truth, request.label)
    keys = {
        c: in_table[folded(c)]
        for c in truth.columns
        if c != label and folded(c) in in_table and is_id_column(truth, c)
    }
    if not keys:
        ids = [
            [c for c in each.columns if c != label and is_id_column(each, c)]
            for each in (truth, table)
        ]
        keys = {ids[0][0]: ids[1][0]} if len(ids[0]) == len(ids[1]) == 1 else {}
    rows = _rows_by_id(table, truth, keys) if keys else _rows_by_position(table, truth, request)
    frame = table.frame.with_columns(truth.frame[label].gather(rows).alias(_LABEL))
    if request.cluster and not table.has(request.cluster) and truth.has(request.cluster):
        frame = frame.with_columns(truth.frame[truth.find(request.cluster)].gather(rows))
    joined = table.with_frame(frame)
    if unused := len(truth) - len(np.unique(rows)):
        message = f"No model has a prediction for {counted(unused, 'item')} of {truth.source}."
        joined = joined.noting(Caveat(code="labels_unused", message=message))
    # A submission usually heads its predictions as the solution heads its labels.
    prediction = request.prediction or in_table.get(folded(label))
    item = next(iter(keys.values())) if len(keys) == 1 else None
    return joined, replace(request, label=_LABEL, prediction=prediction, item=request.item or item)


def label_column(truth: Table, named_as: str | None) -> str:
    if named_as is not None:
        return truth.find(named_as)
    others = [
        column for column in truth.columns if not is_id_column(truth, column)
    ] or truth.columns
    named = [c for c in others if vocabulary.usual_role(c) == "label" or vocabulary.says_truth(c)]
    return sole_column(truth.source, "label", named or others)


def is_id_column(table: Table, column: str) -> bool:
    is_named = (
        vocabulary.is_id(column) or vocabulary.is_row_number(column) or column in table.unnamed[:1]
    )
    return len(table.columns) > 1 and (
        is_named or vocabulary.likely_role(column) in ("item", "dataset")
    )


def _rows_by_id(table: Table, truth: Table, keys: Mapping[str, str]) -> Ints:
    known, wanted = truth.labels(*keys), table.labels(*keys.values())
    if known.codes.min() < 0 or len(known.names) < len(truth):
        raise NoflukeError(
            f"In {truth.source}, {listing(map(repr, keys))} is blank or repeats in some row. Give "
            "each item one label."
        )
    advice = "Check that both name their items alike."
    return rows_of(
        table, wanted, known, lambda name: f"{truth.source} has no label for {name}. {advice}"
    )


def rows_of(table: Table, wanted: Labels, known: Labels, lacking: Callable[[str], str]) -> Ints:
    """Where each of the table's rows is among labels that stand once each.

    `lacking` words the error for a name that is not among them.
    """
    row_of = dict(zip(known.names, np.argsort(known.codes).tolist(), strict=True))
    rows = [row_of.get(name, -1) for name in wanted.names]
    if -1 in rows:  # another program may have saved 7 as 7.0, or a name in another case
        loosely = {_loose(name): row for name, row in row_of.items()}
        if len(loosely) == len(row_of) and len({*map(_loose, wanted.names)}) == len(rows):
            rows = [loosely.get(_loose(name), -1) for name in wanted.names]
    if (found := np.array([*rows, -1])[wanted.codes]).min() < 0:
        first = int(found.argmin())
        raise NoflukeError(f"{table.place(first)}: {lacking(name_at(wanted, first))}")
    return found


def _loose(name: str) -> str:
    return re.sub(r"(?<=\d)\.0+(?= /|$)", "", name).casefold()


def _rows_by_position(table: Table, truth: Table, request: Request) -> Ints:
    roles = find_roles(table, replace(request, label=None))
    roles.keys = {role: key for role, key in roles.keys.items() if role in ("model", "run")}
    owner = roles.cells(*(column for column in table.columns if column == FILE))
    for own in grouped(np.arange(len(table)), owner):
        if len(own) != len(truth):
            raise NoflukeError(
                f"There are {counted(len(truth), 'label')} for {counted(len(own), 'prediction')} "
                f"(from {table.place(own[0])}), and no column of ids in both to join them by."
            )
    return places_within(owner)
