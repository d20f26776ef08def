"""The whole command on large and small files.

`python -m benchmarks.speed scale` runs the races. `python -m benchmarks.speed.scale` measures time
and peak memory in child processes, and how they grow with ten times the data.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

import nofluke
from benchmarks.speed.race import Race

UCR = Path(__file__).resolve().parents[3] / "shared/data/datasets/ucr128.csv"
AUTORANK = """
import sys, pandas, autorank
scores = pandas.read_csv(sys.argv[1]).pivot_table("accuracy", "dataset_name", "classifier_name")
print(autorank.autorank(scores).rankdf["meanrank"].to_json())
"""
# A child's peak memory starts at its parent's, so a small process stands between the two.
METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


@cache
def scratch() -> tempfile.TemporaryDirectory:
    return tempfile.TemporaryDirectory()


@cache
def long_csv(models: int, units: int, unit: str, *, shuffled: bool = False) -> Path:
    """Right and wrong answers on items, or accuracies on data sets, a model at a time."""
    rng = np.random.default_rng(0)
    model, own = np.indices((models, units)).reshape(2, -1)
    skill = rng.normal(size=units)[own] + model / models + rng.normal(size=len(own))
    scores = (skill > 0).astype(np.int8) if unit == "item" else np.round(0.7 + skill / 30, 5)
    frame = pl.DataFrame({"model": model, unit: own, "score": scores}).with_columns(
        pl.format(f"{name}-{{}}", name).alias(name) for name in ("model", unit)
    )
    path = Path(scratch().name, f"{models}_{units}_{unit}_{shuffled}.csv")
    (frame[rng.permutation(len(frame))] if shuffled else frame).write_csv(path)
    return path


def python(*arguments) -> str:
    # With compiled modules, as after an ordinary install.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, env=environment).stdout.decode()


def compare(path: Path, *options: str) -> dict:
    return json.loads(python("-m", "nofluke", "compare", path, "--format", "json", *options))


def ten_million_rows() -> Race:
    path = long_csv(100, 100_000, "item")

    def agree(ours, frame):
        means = dict(frame.group_by("model").agg(pl.mean("score")).rows())
        return all(np.isclose(model.estimate, means[model.name]) for model in ours.models)

    return Race(
        name="compare on a CSV of 100 models × 100,000 items",
        peer="polars.read_csv alone",
        target=1 / 3,
        ours=lambda: nofluke.compare(path),
        theirs=lambda: pl.read_csv(path),
        agree=agree,
        sized_elsewhere=True,
    )


def cold_start() -> Race:
    return Race(
        name="Whole process, ucr128.csv",
        peer="a script with autorank",
        target=2.5,
        sized_elsewhere=True,
        ours=lambda: compare(UCR, "--score", "accuracy"),
        theirs=lambda: json.loads(python("-c", AUTORANK, UCR).splitlines()[-1]),
        agree=lambda ours, ranks: all(
            abs(model["mean_rank"] - ranks[model["name"]]) < 0.02  # rounding decides some ties
            for model in ours["models"]
        ),
    )


RACES = [ten_million_rows, *([cold_start] if UCR.exists() else [])]


def cost(*arguments, repeats: int = 5) -> Cost:
    costs = []
    for _ in range(repeats):
        start = time.perf_counter()
        cpu_seconds, peak = map(float, python("-c", METER, sys.executable, *arguments).split())
        costs.append(Cost(time.perf_counter() - start, cpu_seconds, peak / 1e6))
    return Cost(*np.min(costs, axis=0))


def show(name: str, own: Cost, base: Cost | None = None) -> None:
    times = ", ".join(f"{a / b:.1f}×" for a, b in zip(own, base, strict=True)) if base else ""
    print(
        f"| {name} | {own.seconds:.2f} s | {own.cpu_seconds:.2f} s | {own.megabytes:,.0f} MB "
        f"| {times} |",
        flush=True,
    )


def main() -> None:
    print("| Process | Time | CPU | Peak memory | Times the first of its group |")
    print("|---|--:|--:|--:|---|")
    command = ("-m", "nofluke", "compare")
    path = long_csv(100, 100_000, "item")
    reading = cost("-c", "import sys, polars; polars.read_csv(sys.argv[1])", path)
    show("polars reads 100 × 100,000 items", reading)
    show("nofluke compares them", cost(*command, path), reading)
    shuffled = long_csv(100, 100_000, "item", shuffled=True)
    show("The same with rows shuffled", cost(*command, shuffled), reading)
    for models, units, unit in ((100, 10_000, "item"), (10, 1_000, "dataset")):
        small, large = (cost(*command, long_csv(models, n, unit)) for n in (units, 10 * units))
        show(f"{models} models × {units:,} {unit}s", small)
        show(f"{models} models × {10 * units:,} {unit}s", large, small)


if __name__ == "__main__":
    main()
