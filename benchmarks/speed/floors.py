"""python -m benchmarks.speed.floors: the whole command's CPU time, over that of its bare imports."""

import os
import tempfile

from benchmarks.speed.scale import UCR, cost, long_csv

DATA = UCR.parents[1]
FLOOR = ("-c", "import numpy, polars, scipy.special")
ATARI = (DATA / "suite/atari100k.csv", "--score", "human_normalized", "--aggregate", "iqm")
FOLDS = (DATA / "folds/benavoli2017.csv", "--dataset", "dataset_id", "--score", "percent_correct")


def floors(*arguments, repeats=5, cold=False):
    """The two take turns, since the machine's speed drifts."""
    times = []
    for _ in range(repeats + 1):
        with tempfile.TemporaryDirectory() as empty:
            os.environ["NUMBA_CACHE_DIR"] = empty if cold else ""
            ours = cost("-m", "nofluke", "compare", *arguments, repeats=1)
        times.append((ours.cpu_seconds, cost(*FLOOR, repeats=1).cpu_seconds))
    return tuple(map(min, zip(*times[1:], strict=True)))


def main():
    for library in ("OPENBLAS", "OMP", "NUMBA"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    os.environ["POLARS_MAX_THREADS"] = "1"
    rows = {
        "ucr128.csv": (1.25, (UCR, "--score", "accuracy"), {}),
        "humaneval_plus.jsonl": (1.4, (DATA / "items/humaneval_plus.jsonl",), {}),
        "Atari IQM": (2, ATARI, {}),
        "The same, with nothing compiled": (3.5, ATARI, {"cold": True, "repeats": 3}),
        "Hierarchical model": (6, (*FOLDS, "--bayes", "--margin", "1"), {"repeats": 2}),
        "200 models × 30 data sets": (8, (long_csv(200, 30, "dataset"),), {"repeats": 2}),
    }
    print("| Work | CPU time | Floors | Target |\n|---|--:|--:|--:|")
    for name, (target, arguments, how) in rows.items():
        ours, floor = floors(*arguments, **how)
        miss = " **miss**" * int(ours / floor > target)
        print(f"| {name} | {ours:.2f} s | {ours / floor:.2f} | {target}{miss} |", flush=True)


if __name__ == "__main__":
    main()
