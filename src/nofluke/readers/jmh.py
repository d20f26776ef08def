"""JMH's CSV: each benchmark's mean over its samples, with the half-width of a 99.9% interval."""

import re

import numpy as np
import polars as pl
from scipy import special

from nofluke.readers import delimited
from nofluke.readers.formats import File
from nofluke.table import Table

_ERROR = "Score Error (99.9%)"
_HEADER = re.compile(r"\W*Benchmark\W+Mode\W+Threads\W+Samples\W+Score\W+Score Error \(99\.9%\)")


def owns(file: File) -> bool:
    return bool(_HEADER.match(file.text.head))


def read(file: File) -> Table:
    table = delimited.read(file)
    # A profiler adds rows such as parse:gc.count, which are not timings.
    table = table.filter(~table.frame["Benchmark"].str.contains(":").fill_null(False).to_numpy())
    samples, modes = table.numbers("Samples"), table.labels("Mode").names
    sds = table.numbers(_ERROR) * np.sqrt(samples) / special.stdtrit(samples - 1, 0.9995)
    # Modes differ in direction, so each of several gets a column of its own.
    own = {mode: pl.when(Mode=mode).then("Score") for mode in modes if len(modes) > 1}
    higher = {mode: mode == "thrpt" for mode in own} or {"Score": modes == ("thrpt",)}
    table = table.with_frame(table.frame.with_columns(**own, sd=sds, runs=samples))
    return table.setting_aside(_ERROR).hinting(
        roles={"dataset" if file.rivals else "model": "Benchmark"},
        scores=tuple(higher),
        higher_is_better=higher,
        settings=tuple(c for c in table.columns if c.startswith("Param: ") or c == "Threads"),
        choose_one=("Mode", "Unit"),
    )
