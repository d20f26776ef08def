"""Forecasts and learning curves.

`python -m benchmarks.speed in_time` races the model confidence set against arch's.
`python -m benchmarks.speed.in_time` measures the whole command on large files.
"""

from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.speed.race import Race
from benchmarks.speed.scale import cost, scratch, show
from nofluke import stats

DRAWS = 10_000


def confidence_set(times=1) -> Race:
    from arch.bootstrap import MCS

    losses = np.random.default_rng(0).gamma(2, size=(728 * times, 10)) + np.arange(10) / 25

    def in_arch():
        found = MCS(losses, size=0.05, reps=DRAWS, method="R", seed=0)
        found.compute()
        return found.pvalues.sort_index().to_numpy().ravel()

    return Race(
        name="Model confidence set, 728 × 10, 10,000 draws",
        peer="arch",
        target=5,
        ours=lambda: stats.model_confidence_set(losses, resamples=DRAWS).pvalues,
        theirs=in_arch,
        agree=lambda ours, theirs: np.allclose(ours, theirs, atol=0.025),
    )


RACES = (confidence_set,)


def forecasts() -> pl.DataFrame:
    rng = np.random.default_rng(0)
    hours = np.datetime64("2000-01-01T00", "ms") + np.arange(200_000) * np.timedelta64(1, "h")
    actual = rng.normal(50, 10, len(hours))
    models = {f"model-{i}": actual + rng.normal(0, 3 + i / 100, len(hours)) for i in range(50)}
    return pl.DataFrame({"time": hours, "actual": actual, **models})


def curves() -> pl.DataFrame:
    model, seed, step = np.indices((10, 10, 100_000)).reshape(3, -1)
    reward = np.log1p(step) + model / 10 + np.random.default_rng(0).normal(size=len(step))
    frame = pl.DataFrame({"model": model, "seed": seed, "step": step, "reward": reward})
    return frame.with_columns(pl.format("model-{}", "model").alias("model"))


def main() -> None:
    for name, make, options in (
        ("50 forecasters × 200,000 times", forecasts, ("--metric", "mae")),
        ("10 models × 10 runs × 100,000 steps", curves, ()),
    ):
        make().write_csv(path := Path(scratch().name, "large.csv"), float_precision=4)
        reading = cost("-c", "import sys, polars; polars.read_csv(sys.argv[1])", path, repeats=3)
        show(f"polars reads {name}", reading)
        ours = cost("-m", "nofluke", "compare", path, *options, repeats=3)
        show("nofluke compares them", ours, reading)


if __name__ == "__main__":
    main()
