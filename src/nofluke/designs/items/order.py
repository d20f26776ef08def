"""Items that follow on from each other, as times do."""

import math
from collections.abc import Iterator

import numpy as np

from nofluke.columns.observations import Observations
from nofluke.columns.times import time_labels
from nofluke.columns.unlabelled_rows import BY_POSITION
from nofluke.columns.values import SAMPLE, holds_times, is_binary, serial_correlation
from nofluke.core.arrays import Floats, Ints
from nofluke.core.errors import NoflukeError
from nofluke.core.remedies import option

_FEWEST_ITEMS = 20


def noting_order(
    found: Observations, values: Floats, labels: Floats | None, examples: Ints
) -> Observations:
    """`values` are a few models × items. `examples` has an entry of `found` for each item."""
    if "cluster" in found.keys or len(values) < 2 or len(examples) < _FEWEST_ITEMS:
        return found
    if _is_typed_from_counts(found, values[0], examples):
        return found
    for column, order in _orders(found, examples):
        items = order[:SAMPLE]
        scores = values[:, items] if labels is None else np.abs(values[:, items] - labels[items])
        correlation = float(np.median([serial_correlation(d) for d in np.diff(scores, axis=0)]))
        if correlation > max(0.5, 3 / math.sqrt(len(items))):
            along, remedy = f"'{column}'", option("time", column)
            if column == BY_POSITION:
                along, remedy = "the rows", f"{option('design', 'series')} or {option('time')}"
            return found.noting(
                "items_in_order",
                f"Along {along}, each difference is much like the last (correlation "
                f"{correlation:.2f}). Such items are not independent, and give false wins. If "
                f"that is an order in time, pass {remedy}.",
            )
    return found


def _is_typed_from_counts(found: Observations, scores: Floats, examples: Ints) -> bool:
    """Each of several tasks lists its passes and then its failures, which no order in time does."""
    if "dataset" not in found.keys or not is_binary(scores):
        return False
    steps = np.diff(scores)[np.diff(found.keys["dataset"].codes[examples]) == 0]
    return bool(np.any(steps) and (np.all(steps <= 0) or np.all(steps >= 0)))


def _orders(found: Observations, examples: Ints) -> Iterator[tuple[str, Ints]]:
    """The items by each column of dates, then by their own numbers."""
    table, own = found.layout.table, found.layout.roles["item"]
    for column in table.columns:
        if holds_times(table, column):
            try:
                times = time_labels(table, column)
            except NoflukeError:
                continue  # a column that is not used may be faulty
            yield column, np.argsort(times.codes[found.rows()[examples]], kind="stable")
    if found.keys["item"].names[0][-1].isdigit():
        yield own, np.arange(len(examples))
