"""An interval for a difference in macro-F1, through `compare`."""

import numpy as np
from scipy import stats
from sklearn.metrics import f1_score

import nofluke
from benchmarks.speed.race import Race, same_ends

ITEMS, CLASSES, DRAWS = 50_000, 10, 10_000


def macro_f1(times=1) -> Race:
    rng, items = np.random.default_rng(0), ITEMS * times
    labels = rng.integers(CLASSES, size=items)
    right = rng.normal(size=items) + rng.normal(size=(2, items)) + [[1.25], [1.2]] > 0
    a, b = np.where(right, labels, rng.integers(CLASSES, size=(2, items)))
    table = {"item": np.arange(items), "label": labels, "a": a, "b": b}

    def ours():
        pair = nofluke.compare(table, metric="macro_f1", resamples=DRAWS).pair("a", "b")
        return pair.low, pair.high

    def gap(labels, a, b):
        return f1_score(labels, a, average="macro") - f1_score(labels, b, average="macro")

    return Race(
        name="Paired macro-F1 interval, 50,000 items, 10 classes, 10,000 draws",
        peer="SciPy + scikit-learn",
        target=639,
        ours=ours,
        # BCa, the default, would add a jackknife of 50,000 more calls.
        theirs=lambda: (
            stats.bootstrap(
                (labels, a, b),
                gap,
                paired=True,
                method="percentile",
                n_resamples=DRAWS,
                batch=20,
                rng=0,
            ).confidence_interval
        ),
        agree=same_ends,
    )


RACES = (macro_f1,)
