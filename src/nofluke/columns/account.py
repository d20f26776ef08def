"""The reading in full: each column's role or the reason that it has none, and the tidy table."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from nofluke.columns import vocabulary
from nofluke.columns.layout import ACROSS, Layout
from nofluke.columns.observations import Observations
from nofluke.columns.request import Request
from nofluke.columns.roles import holds_setting
from nofluke.columns.score_columns import fixed_by, numbers_rows
from nofluke.columns.values import holds_times
from nofluke.columns.vocabulary import NOUNS
from nofluke.table import Labels, Table


@dataclass(frozen=True, kw_only=True)
class ColumnUse:
    name: str
    role: str | None
    reason: str


def column_uses(
    table: Table, roles: Mapping[str, str], request: Request, layout: Layout | None
) -> list[ColumnUse]:
    """`layout` is None where a design read the table in its own way."""
    role_of = {column: role for role, column in roles.items()}
    across = [role for role, column in roles.items() if column == ACROSS]
    role_of |= dict.fromkeys(layout.model_columns if layout else (), "model")
    uses = []
    for column in table.frame.columns:
        if role := role_of.get(column):
            reason = _why_used(table, column, role, request, layout)
        elif layout and column in layout.columns:
            kind = "predictions" if "label" in roles else "scores"
            role, reason = across[0], f"the {kind} of one {NOUNS[across[0]]}"
        else:
            reason = _why_unused(table, column, layout)
        uses.append(ColumnUse(name=column, role=role, reason=reason))
    return uses


def tidy_table(found: Observations, roles: Mapping[str, str]) -> pl.DataFrame:
    """A row for each score, under the roles' own names."""
    table, rows = found.layout.table, found.rows()
    columns = {role: found.keys[role].as_series() for role in found.key_roles}
    if found.truth is None:
        columns[found.score if found.score not in columns else "score"] = pl.Series(
            found.values, nan_to_null=True
        )
    else:
        cells = pl.concat([table.frame[column].cast(pl.String) for column in found.layout.columns])
        columns["prediction"] = cells if found.cells is None else cells.gather(found.cells)
    for role in ("label", "sd", "n"):
        if roles.get(role) in table.frame.columns:
            name = vocabulary.spread_kind(roles[role]) if role == "sd" else None
            columns[name or role] = table.frame[roles[role]].gather(rows)
    return pl.DataFrame(columns)


def _why_used(table: Table, column: str, role: str, request: Request, layout: Layout | None) -> str:
    if getattr(request, role, None) is not None or role in request.own:
        return "as given"
    if table.hints.roles.get(role) == column or column in table.hints.scores:
        return "as the file's format or place says"
    if role == "step" and vocabulary.is_step(column):
        return "by its name"
    if vocabulary.likely_role(column) == role or (
        role == "score" and vocabulary.metric_words(column)
    ):
        return "by its name"
    if layout is None:
        return "by its name and values"
    return "the only measurement left" if role == "score" else "by its values"


def _why_unused(table: Table, column: str, layout: Layout | None) -> str:
    if layout and column in layout.reasons:
        return layout.reasons[column]
    if table.is_blank(column):
        return "blank"
    distinct = table.frame[column].n_unique()
    if distinct == 1:
        return "the same in every row that is used"
    if holds_times(table, column):
        return "a date or time"
    is_numeric = table.is_numeric(column)
    if is_numeric and distinct == len(table) and numbers_rows(table, column):
        return "numbers the rows"
    if layout:
        keys = {
            role: Labels(each.codes[: len(table)], each.names)
            for role, each in layout.keys.items()
            if layout.roles[role] != ACROSS
        }
        if role := fixed_by(keys, table, column):
            return f"fixed for each {NOUNS[role]}"
    if column.startswith(("params_", "config/")) or holds_setting(table, column):
        return "a setting"
    if not is_numeric:
        return "text that is not needed to tell the rows apart"
    if vocabulary.is_spread(column) or vocabulary.interval_end(column):
        return "a spread or bound"
    if column in table.set_aside or vocabulary.is_bookkeeping(column):
        return "a total or a detail"
    return "another measurement"
