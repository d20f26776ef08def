"""Stable-Baselines' monitor.csv: the return and length of each episode of one training run."""

from dataclasses import replace

import numpy as np

from nofluke.table import Table


def is_monitor(table: Table) -> bool:
    return tuple(table.columns[:3]) == ("r", "l", "t")


def read_monitor(table: Table) -> Table:
    """Episodes differ in length, so runs line up by the steps taken so far."""
    frame = table.frame.with_columns(timesteps=np.cumsum(table.numbers("l")))
    hints = replace(table.hints, scores=("r",), higher_is_better={"r": True})
    return replace(table, frame=frame, hints=hints, unfiltered=None)
