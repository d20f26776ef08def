"""Columns that say whether a component is on or off, as in an ablation."""

from collections.abc import Collection, Sequence

from nofluke.columns.vocabulary import usual_role
from nofluke.table import Table

_ON = {"1", "1.0", "true", "t", "on", "yes", "y", "with", "enabled", "+", "✓", "✔", "√", "✅"}
_OFF = {"0", "0.0", "false", "f", "off", "no", "n", "without", "disabled", "-", "−", "–"}
_OFF |= {"✗", "✘", "×", "x", "❌"}


def on_level(levels: Sequence[str]) -> int | None:
    """Which of two levels means on; None unless the other means off."""
    said = [level.strip().casefold() for level in levels]
    if len(said) != 2:
        return None
    return next((on for on in (0, 1) if said[on] in _ON and said[1 - on] in _OFF), None)


def switch_columns(table: Table, taken: Collection[str]) -> list[str]:
    """Seeds or folds that are numbered 0 and 1 switch nothing."""
    return [
        column
        for column in table.columns
        if column not in taken
        and usual_role(column) is None
        and on_level(table.labels(column).names) is not None
    ]
