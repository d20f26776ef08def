"""The confidence intervals that a leaderboard prints beside its scores."""

import re
from dataclasses import dataclass

import numpy as np

from nofluke.columns import vocabulary
from nofluke.columns.observations import Observations
from nofluke.core.arrays import Floats, Ints
from nofluke.core.results import Guess
from nofluke.stats.student import t_critical

_LEVEL = re.compile(r"(?<![\d.])(68|80|90|95|99)(?![\d.])|(97\.?5)")


@dataclass(frozen=True, kw_only=True, eq=False)
class PublishedIntervals:
    half_widths: Floats
    columns: dict[str, str]  # by role

    @property
    def stated_level(self) -> float | None:
        match = _LEVEL.search(" ".join(self.columns.values()))
        return int(match[1] or 95) / 100 if match else None

    @property
    def standard_errors(self) -> Floats:
        return self.half_widths / self._quantile(np.inf)

    def sds(self, counts: Ints) -> Floats:
        return np.asarray(self.half_widths / self._quantile(counts - 1) * np.sqrt(counts))

    def noted_on(self, found: Observations) -> Observations:
        if self.stated_level:
            return found
        return found.guessing(
            Guess(
                code="interval_level_assumed",
                message="The intervals were taken as 95% confidence intervals. If they are not, "
                "put their level in a header, as in ci90_low, or give a column called se.",
                about="confidence",
                taken="0.95",
                remedy="a level in the header",
            )
        )

    def _quantile(self, df: Ints | float) -> Floats:
        return t_critical(df, (1 - (self.stated_level or 0.95)) / 2)


def published_intervals(found: Observations) -> PublishedIntervals | None:
    """From two columns of bounds, from the score's own cells, or from a column of ± figures."""
    table, rows = found.layout.table, found.rows()
    if (score := found.layout.roles.get("score")) is None:
        return None
    own = vocabulary.metric_words(score)
    others = [
        c for c in table.columns if c != score and vocabulary.metric_words(c) <= own | {"error"}
    ]
    ends = {
        end: [c for c in others if vocabulary.interval_end(c) == end] for end in ("low", "high")
    }
    if all(len(columns) == 1 for columns in ends.values()):
        low, high = (table.numbers(columns[0])[rows] for columns in ends.values())
        is_around = (low <= found.values) & (found.values <= high)
        if 2 * np.sum((low > found.values) | (found.values > high)) > len(rows):
            return None  # they are another column's, as any ± beside them is
        half_widths = np.where(is_around, (high - low) / 2, np.nan)
        return PublishedIntervals(
            half_widths=half_widths, columns={end: c[0] for end, c in ends.items()}
        )
    named = [c for c in others if vocabulary.is_interval(c)]
    columns = {"interval": named[0]} if len(named) == 1 else {}
    if bounds := table.intervals(score):
        return PublishedIntervals(half_widths=(bounds[1] - bounds[0])[rows] / 2, columns=columns)
    if columns and table.is_numeric(named[0]):
        return PublishedIntervals(half_widths=table.numbers(named[0])[rows], columns=columns)
    return None
