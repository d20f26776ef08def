"""What is particular to MLflow's exports: nested runs, repeated headers and autologging."""

import dataclasses
from collections.abc import Sequence

import polars as pl

from nofluke.columns.units import role_of_names
from nofluke.columns.vocabulary import is_setting, metric_words, usual_role
from nofluke.core.errors import counted
from nofluke.core.results import Caveat
from nofluke.table import Table
from nofluke.table.numbers import mostly_numbers
from nofluke.table.table import folded

REPEATED = (" (metric)", " (tag)")  # endings of columns that yielded their name to an earlier one
# Arguments of scikit-learn's estimators whose names suggest a column of models.
_ARGUMENTS = ("algorithm", "method", "estimator", "regressor")
_ALGORITHMS = {"auto", "ball_tree", "kd_tree", "brute", "SAMME", "SAMME.R", "lloyd", "elkan"}


def with_distinct_names(columns: list[pl.Series]) -> list[pl.Series]:
    """The web page's download lists its own fields, parameters, metrics and tags, unprefixed."""
    if not {"runid", "starttime", "status"} <= {folded(column.name) for column in columns}:
        return columns
    named: list[pl.Series] = []
    first: dict[str, int] = {}
    for place, column in enumerate(columns):
        name = column.name
        if first.setdefault(name, place) != place:
            is_metric = mostly_numbers(column.cast(pl.String))
            if is_metric and not (is_setting(name) or usual_role(name) or name == "Duration"):
                named[first[name]] = named[first[name]].alias(f"params.{name}")
            else:
                column = column.alias(name + REPEATED[0 if is_metric else 1])
        named.append(column)
    return named


def without_parents(table: Table, run_id: str, run_name: str) -> Table:
    """A parent sums up its children, and is no further run. They take its parameters."""
    link = next((name for name in table.columns if folded(name).endswith("parentrunid")), None)
    if link is None:
        return table
    frame = table.frame
    row_of = {run: row for row, run in enumerate(frame[run_id].cast(pl.String)) if run}
    parent = pl.Series([row_of.get(run) for run in frame[link].cast(pl.String)], dtype=pl.Int64)
    is_parent = pl.int_range(len(table), eager=True).is_in(parent.drop_nulls().implode())
    if not is_parent.any() or is_parent.all():
        return table
    metrics = [name for name in table.columns if name.lower().startswith("metrics.")] or [
        name for name in table.columns if metric_words(name) and folded(name) != "duration"
    ]
    above, below = (_logged(frame.filter(rows), metrics) for rows in (is_parent, ~is_parent))
    if above and above.isdisjoint(below):  # a search's test score, over its candidates' own
        return table

    inherited = [
        name
        for name in table.columns
        if name.lower().startswith("params.") or (usual_role(name) and name not in metrics)
    ]
    for _ in range(int(is_parent.sum())):  # a level of nesting at a time
        filled = frame.with_columns(
            pl.coalesce(pl.col(n), pl.col(n).gather(parent)) for n in inherited
        )
        if filled.equals(frame):
            break
        frame = filled
    children = (
        frame[run_name].filter(parent.is_not_null() & ~is_parent).drop_nulls().cast(pl.String)
    )
    if len(children) and role_of_names(children.to_list()):  # fold_0 does not name a model
        frame = frame.with_columns(pl.coalesce(pl.col(run_name).gather(parent), pl.col(run_name)))
    message = (
        f"Left out {counted(int(is_parent.sum()), 'parent run')}, the first at "
        f"{table.place(is_parent.arg_true()[0])}. The runs nested in them are compared."
    )
    table = dataclasses.replace(table, frame=frame).filter(~is_parent.to_numpy())
    return table.noting(Caveat(code="parent_runs", message=message))


def _logged(frame: pl.DataFrame, metrics: Sequence[str]) -> set[str]:
    return {name for name in metrics if frame[name].null_count() < len(frame)}


def autologged(table: Table) -> tuple[str | None, list[str]]:
    """The column that names the models, where others that seem to are estimators' arguments."""
    rivals = [name for name in table.columns if usual_role(name) == "model"]
    estimators = [name for name in rivals if folded(name) == "estimatorname"]
    varies = any(len(table.labels(name).names) > 1 for name in estimators)
    arguments = [
        name
        for name in rivals
        if name in _ARGUMENTS and (varies or set(table.labels(name).names) <= _ALGORITHMS)
    ]
    others = [name for name in rivals if name not in arguments]
    if not arguments or not others:
        return None, []
    return next((name for name in others if name not in estimators), others[0]), arguments
