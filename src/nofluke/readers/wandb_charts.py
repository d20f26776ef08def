"""A chart exported from Weights & Biases: its x axis, then a column for each run and metric."""

import dataclasses

import numpy as np
import polars as pl

from nofluke.columns.run_names import models_and_runs
from nofluke.columns.vocabulary import is_step
from nofluke.core.errors import NoflukeError
from nofluke.table import Hints, Table

_ENDS = ("__MIN", "__MAX")


def is_chart(table: Table) -> bool:
    is_bounded = any(" - " in name and name.endswith(_ENDS) for name in table.columns)
    return is_bounded and _axis(table) is not None


def _axis(table: Table) -> str | None:
    plain = [name for name in table.frame.columns if " - " not in name]
    return plain[0] if len(plain) == 1 else next(filter(is_step, plain), None)


def read_chart(table: Table) -> Table:
    """A row for each run and step."""
    axis = str(_axis(table))
    runs: dict[str, dict[str, str]] = {}
    for column in table.frame.columns:
        run, _, metric = column.rpartition(" - ")
        if run and not column.endswith(_ENDS) and metric.lower() not in ("_step", axis.lower()):
            runs.setdefault(run, {})[metric] = column
            _refuse_groups(table, column)
    names = list(runs)
    models, seeds, guesses = models_and_runs(names) or (names, ["1"] * len(names), ())
    frames = [
        table.frame.select(
            pl.lit(model).alias("model"),
            pl.lit(seed).alias("run"),
            axis,
            *(pl.col(column).alias(metric) for metric, column in runs[name].items()),
        )
        for name, model, seed in zip(names, models, seeds, strict=True)
    ]
    frame = pl.concat(frames, how="diagonal_relaxed")
    return dataclasses.replace(
        table.with_frame(frame, np.tile(np.arange(len(table)), len(names))),
        hints=Hints(roles={"step": axis}, scores=tuple(frame.columns[3:])),
        caveats=(*table.caveats, *guesses),
    )


def _refuse_groups(table: Table, column: str) -> None:
    """A run's line has bounds of its own where steps were binned, so the name decides."""
    ends = [table.frame[column + end] for end in _ENDS if column + end in table.frame.columns]
    if ": " in column and len(ends) == 2 and not ends[0].equals(ends[1]):
        raise NoflukeError(
            f"In {table.source}, '{column}' is a group's mean at each step, which does not show "
            "how its runs vary. Turn off grouping in the chart, and export it again."
        )
