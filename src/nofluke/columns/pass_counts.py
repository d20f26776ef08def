"""A row for each item with its counts of samples and passes, as pass@K's estimator takes them."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from nofluke.columns.request import Request
from nofluke.core.errors import NoflukeError
from nofluke.core.remedies import option
from nofluke.table import Table
from nofluke.table.table import folded

_SAMPLE = "(counted samples)"
_MOST_SAMPLES = 50_000_000
_SAMPLES = re.compile("n|total|(n|num|total)?(sample|attempt|generation|completion|rollout)s")
_PASSES = re.compile("c|(n|num|total)?(correct|pass|passed|passes|solved|success(es)?)(count)?")
_COUNTS = re.compile("c|(n|num|total).+|.+count")


def with_a_row_a_sample(table: Table, request: Request) -> tuple[Table, Request]:
    """Unchanged unless the name or a value over 1 shows counts: 0 and 1 may be one sample's."""
    samples = _column(table, request.n, _SAMPLES)
    passes = _column(table, request.score, _PASSES)
    if passes is None or (samples is None and not isinstance(request.n, int)):
        return table, request
    c = table.numbers(passes)
    if not (_COUNTS.fullmatch(folded(passes)) or np.any(c > 1)):
        return table, request
    n = table.numbers(samples) if samples else np.full(len(c), request.n, dtype=float)
    is_blank = np.isnan(n + c)
    if (wrong := ~is_blank & ((n % 1 > 0) | (c % 1 > 0) | (c < 0) | (c > n) | (n < 1))).any():
        row = int(wrong.argmax())
        raise NoflukeError(
            f"{table.place(row)}: {c[row]:g} passes in {n[row]:g} samples cannot be. Correct the "
            f"row, or name the columns of counts with {option('score')} and {option('n')}."
        )
    if np.nansum(n) > _MOST_SAMPLES:
        raise NoflukeError(
            f"{table.source} counts over {_MOST_SAMPLES:,} samples, the most allowed."
        )
    sizes = np.where(is_blank, 1, n).astype(np.int64)  # a blank stays one missing score
    rows = np.repeat(np.arange(len(table)), sizes)
    number = np.arange(len(rows)) - (np.cumsum(sizes) - sizes)[rows]
    passed = pl.Series(passes, np.where(is_blank[rows], np.nan, number < c[rows]), nan_to_null=True)
    frame = table.frame.drop([samples] if samples else [])[rows]
    frame = frame.with_columns(passed, pl.Series(_SAMPLE, number))
    return table.with_frame(frame, rows), replace(request, score=passes, sample=_SAMPLE, n=None)


def _column(table: Table, given: str | int | None, usual: re.Pattern[str]) -> str | None:
    if given is not None:
        return table.find(given) if isinstance(given, str) else None
    found = [c for c in table.columns if usual.fullmatch(folded(c)) and table.is_numeric(c)]
    return found[0] if len(found) == 1 else None
