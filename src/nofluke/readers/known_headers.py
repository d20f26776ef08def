"""Tables whose headers show which tool wrote them, and say too little by themselves."""

from dataclasses import replace

import numpy as np

from nofluke.table import Table


def by_known_headers(table: Table) -> Table | None:
    headers = tuple(table.columns)
    if headers[:3] == ("r", "l", "t"):  # Stable-Baselines' monitor.csv
        # Episodes differ in length, so runs line up by the steps taken so far.
        frame = table.frame.with_columns(timesteps=np.cumsum(table.numbers("l")))
        caveats = tuple(each for each in table.caveats if "t_start" not in each.message)
        table = replace(table, caveats=caveats).with_frame(frame)
        return table.hinting(scores=("r",), higher_is_better={"r": True})
    if headers[:6] == ("command", "mean", "stddev", "median", "user", "system"):  # hyperfine
        return table.with_frame(table.frame.rename({"mean": "seconds"})).hinting(
            roles={"model": "command"}, scores=("seconds",), higher_is_better={"seconds": False}
        )
    return None
