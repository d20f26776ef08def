"""Steps of Dawid and Skene's EM. Each side's time includes its own coding of the labels."""

import numpy as np
import pandas as pd
from crowdkit.aggregation import DawidSkene

from benchmarks.speed.race import Race
from nofluke import mixture

ITEMS, EACH, RATERS, CLASSES, STEPS = 200_000, 5, 500, 4, 20


def steps(times=1) -> Race:
    rng, count = np.random.default_rng(0), ITEMS * times
    items = np.repeat(np.arange(count), EACH)
    raters = (rng.integers(RATERS, size=(count, 1)) + 37 * np.arange(EACH)).ravel() % RATERS
    is_right = rng.random(len(items)) < np.linspace(0.3, 0.9, RATERS)[raters]
    truth = rng.integers(CLASSES, size=count)[items]
    labels = np.where(is_right, truth, rng.integers(CLASSES, size=len(items)))
    frame = pd.DataFrame({"task": items, "worker": raters, "label": labels})
    return Race(
        name=f"Dawid-Skene, {STEPS} steps, {len(items):,} labels",
        peer="crowd-kit",
        target=20,
        ours=lambda: mixture.dawid_skene(items, raters, labels, max_iter=STEPS, tol=0),
        theirs=lambda: DawidSkene(n_iter=STEPS, tol=-np.inf).fit_predict(frame),
        agree=lambda ours, theirs: np.mean(theirs.sort_index() == np.array(ours.labels)) > 0.999,
    )


RACES = [steps]
