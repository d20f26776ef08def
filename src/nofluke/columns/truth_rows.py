"""A table made for plotting lists the actual values as one more model."""

from dataclasses import replace

import polars as pl

from nofluke.columns import vocabulary
from nofluke.columns.direction import names_a_score
from nofluke.columns.other_kinds import PERIODS, TICKS
from nofluke.columns.request import Request
from nofluke.columns.values import holds_times
from nofluke.columns.windows import LEADS, ORIGINS
from nofluke.table import Table

_MOST_MODELS = 1000
_ALSO_ORDINARY = ("gold", "target", "label", "true")  # a tier, a network, a shop


def with_the_truth_beside(table: Table, request: Request) -> tuple[Table, Request]:
    """Before any rows are chosen, so that choosing models cannot leave the truth out."""
    roles = {vocabulary.usual_role(column): column for column in table.columns}
    if "label" in roles or request.label is not None or request.score is not None:
        return table, request
    times = [c for c in table.columns if c == request.own.get("time") or _tells_time(table, c)]
    values = [c for c in table.columns if c not in times and _is_measured(table, c)]
    if len(values) != 1 or names_a_score(value := values[0]):
        return table, request
    if not times and not vocabulary.says_prediction(value):
        return table, request  # listeners rate a system called Ground truth like any other
    is_asked = bool(request.metric or request.prediction) or vocabulary.says_prediction(value)
    is_likely = is_asked or (vocabulary.is_neutral(value) and "run" not in roles)
    for column in (c for c in table.columns if c not in times and not table.is_numeric(c)):
        is_apart = roles.get("model", column) != column  # the models have another column
        if joined := _joined(table, column, value, is_asked if is_apart else is_likely):
            if joined.frame[column].n_unique() > 1 and not is_apart:
                request = replace(request, model=request.model or column)
            return joined, replace(request, label=joined.columns[-1], prediction=value)
    return table, request


def _joined(table: Table, column: str, value: str, is_expected: bool) -> Table | None:
    """The other rows, with their truth in a last column, if most have one."""
    kinds = table.labels(column)
    actual = list(filter(_is_the_truth, kinds.names[:_MOST_MODELS]))
    if len(actual) != 1 or (actual[0].casefold() in _ALSO_ORDINARY and not is_expected):
        return None
    is_actual = kinds.codes == kinds.names.index(actual[0])
    truths, others = table.filter(is_actual).frame, table.filter(~is_actual)
    keys = [c for c in table.columns if c != value and truths[c].n_unique() > 1]
    if not keys or truths.n_unique(keys) < len(truths):
        return None
    known = truths.select(*keys, pl.col(value).alias(f"({actual[0]})"))
    frame = others.frame.join(known, on=keys, how="left", maintain_order="left")
    is_matched = 2 * frame[f"({actual[0]})"].null_count() < len(frame)
    return others.with_frame(frame) if is_matched else None


def _tells_time(table: Table, column: str) -> bool:
    return vocabulary.stem(column) in {*PERIODS, *TICKS} or holds_times(table, column)


def _is_measured(table: Table, column: str) -> bool:
    is_key = (
        vocabulary.usual_role(column) in ("dataset", "run", "fold", "item")
        or vocabulary.stem(column) in {*LEADS, *ORIGINS}
        or vocabulary.is_id(column)
        or vocabulary.is_row_number(column)
        or column in table.unnamed
    )
    return not is_key and table.is_numeric(column)


def _is_the_truth(name: str) -> bool:
    return vocabulary.usual_role(name) == "label" or name.casefold() in ("observed", "actuals")
