"""A model whose classes are spelt or numbered otherwise than the labels' is no poor model."""

import re
from collections.abc import Sequence

import numpy as np

from nofluke.columns.keys import grouped, key_of, name_at, subset
from nofluke.columns.layout import Layout
from nofluke.columns.vocabulary import canonical
from nofluke.core.errors import NoflukeError, listing
from nofluke.table import Labels

_FEWEST = 5  # items, for a stranger to be taken as another name of their class


def refuse_other_codings(layout: Layout, labels: Labels, predicted: Sequence[Labels]) -> None:
    """`predicted` has the classes in each of the layout's columns."""
    true, rows = set(map(canonical, labels.names)), len(layout.table)
    for place, (column, own) in enumerate(zip(layout.columns, predicted, strict=True)):
        if len(true) < 2 or true.issuperset(map(canonical, own.names)):
            continue
        models = subset(layout.keys["model"], place * rows + np.arange(rows))
        for entries in grouped(np.arange(rows), key_of(models)):
            scored = entries[(own.codes[entries] >= 0) & (labels.codes[entries] >= 0)]
            said = subset(own, scored)
            if _is_coded_otherwise(_spelt(said), _spelt(subset(labels, scored)), true):
                who = f" for {name_at(models, entries[0])}" if layout.model_columns else ""
                raise NoflukeError(
                    f"Column '{column}' of {layout.table.source} predicts "
                    f"{listing(said.names)}{who}, but the labels in '{layout.roles['label']}' are "
                    f"{listing(labels.names)}. Write the classes the same way in both."
                )


def _spelt(labels: Labels) -> np.ndarray:
    return np.array([canonical(name) for name in labels.names], dtype=object)[labels.codes]


def _is_coded_otherwise(said: np.ndarray, labels: np.ndarray, true: set[str]) -> bool:
    used = set(said)
    if not (strangers := used - true):
        return False
    return (
        strangers == used
        or {name.casefold() for name in strangers} <= {name.casefold() for name in true}
        or _is_shifted(said, labels, used, true)
        or any(_is_renamed(said, labels == name, strangers) for name in true - used)
    )


def _is_shifted(said: np.ndarray, labels: np.ndarray, used: set[str], true: set[str]) -> bool:
    """As 0, 1, 2 are against 1, 2, 3."""
    if not all(re.fullmatch(r"-?\d{1,9}", name) for name in used | true):
        return False
    numbers, classes = said.astype(int), labels.astype(int)
    for shift in (-1, 1):
        moved = {str(int(name) + shift) for name in used}
        fits_better = np.sum(numbers + shift == classes) > np.sum(numbers == classes)
        if moved == true or (moved < true and fits_better):
            return True
    return False


def _is_renamed(said: np.ndarray, members: np.ndarray, strangers: set[str]) -> bool:
    """Whether a stranger mostly stands for a class that is never predicted, as −1 does for 0."""
    if members.sum() < _FEWEST:
        return False
    names, counts = np.unique(said[members], return_counts=True)
    name, count = names[counts.argmax()], counts.max()
    return bool(name in strangers and 2 * count > max(members.sum(), np.sum(said == name)))
