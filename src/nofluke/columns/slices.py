"""The rows that share a value of one column: a slice of the data, or one kind of score."""

from nofluke.columns import vocabulary
from nofluke.columns.request import Slice
from nofluke.columns.selection import select_rows
from nofluke.core import limits
from nofluke.table import Table


def slices_of(table: Table, name: str) -> list[Slice]:
    column = table.find(name)
    labels = table.labels(column)
    limits.SLICES.check(len(labels.names), f"'{column}'")
    is_score = vocabulary.names_measure(column) or all(map(vocabulary.is_metric, labels.names))
    values = (*labels.names, *[""] * bool(labels.codes.min() < 0))
    return [Slice(column=column, value=value, is_score=is_score) for value in values]


def sliced(table: Table, chosen: Slice | None) -> Table:
    if chosen is None:
        return table
    column = chosen.column
    if chosen.is_score and not any(map(vocabulary.names_measure, table.columns)):
        # Under its usual header, the column names the score and so gives its direction.
        table = table.with_frame(table.frame.with_columns(measure=table.frame[column]))
    if chosen.value is not None:
        table = select_rows(table, {column: chosen.value})
    # A column of text may tell the whole's units apart. Otherwise it would pass for a score.
    is_spent = chosen.value is not None or table.is_numeric(column)
    if is_spent and not vocabulary.names_measure(column) and not vocabulary.usual_role(column):
        return table.setting_aside(column)
    return table
