"""False wins across data sets, runs and test items."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import special, stats

from benchmarks.calibration import peers
from benchmarks.calibration.scenario import OURS, Scenario
from benchmarks.calibration.scores import NOISES, Drawn, lead, our_verdicts, right_or_wrong

SHAPES = (*NOISES, "tied", "near the ceiling")


def shaped(shape, rng, centre, size):
    """Scores that are `centre` + noise in units of the noise, bent into the given shape."""
    standard = centre + NOISES.get(shape, NOISES["normal"])(rng, size)
    if shape == "near the ceiling":
        return np.round(special.expit(4 + standard), 3)
    return np.round(0.8 + 0.01 * standard, 2 if shape == "tied" else 12)


def datasets(shape, rng, effect):
    """Model 0 is always ahead, so the null is that of the seven others."""
    truth = lead(effect or 0.5, 8)
    scores = shaped(shape, rng, truth[:, None] + rng.normal(size=30), (8, 30))
    return Drawn(scores, ("dataset",), tuple(truth))


def runs(noise, counts, spreads, rng, effect):
    counts = counts or rng.integers(3, 11, size=2)
    spreads = np.array(spreads or rng.choice([0.25, 0.5, 1, 2, 4], size=2))
    truth = lead(effect * np.sqrt(np.sum(spreads**2 / counts)))
    scores = [truth[m] + spreads[m] * NOISES[noise](rng, counts[m]) for m in range(2)]
    return Drawn(scores, ("run",), tuple(truth))


def like_runs(shape, rng, effect):
    counts, truth = rng.integers(3, 11, size=2), lead(effect)
    return Drawn(
        [shaped(shape, rng, truth[m], counts[m]) for m in range(2)], ("run",), tuple(truth)
    )


def clustered(rng, effect):
    truth = lead(effect)
    logits = 0.5 + truth[:, None, None] + rng.normal(size=(20, 25)) + rng.normal(0, 0.8, (2, 20, 1))
    return Drawn(right_or_wrong(rng, logits), ("cluster", "item"), tuple(truth))


@dataclass(frozen=True)
class InTasks(Drawn):
    tasks: tuple[int, ...] = ()  # each item's

    def table(self):
        return super().table() | {"task": np.tile(self.tasks, 2)}


def unequal_tasks(sizes, rng, effect):
    """One model leads on the largest task by as much as it trails on the smallest."""
    truth, tasks = lead(effect), np.repeat(np.arange(len(sizes)), sizes)
    tilt = (tasks == 0) * 0.5 - (tasks == len(sizes) - 1) * 0.5
    logits = truth[:, None] + np.array([tilt, -tilt]) + rng.normal(size=len(tasks))
    scores = right_or_wrong(rng, logits)
    return InTasks(scores, ("item",), tuple(truth), {"aggregate": "mean"}, tuple(tasks))


def leaderboard(ease, rng, effect):
    truth = lead(effect, 50)
    logits = ease + truth[:, None] + rng.normal(0, 1.5, 200)
    return Drawn(right_or_wrong(rng, logits), ("item",), tuple(truth))


def graded(shape, rng, effect):
    truth = lead(effect)
    scores = shaped(shape, rng, truth[:, None] + rng.normal(size=100), (2, 100))
    return Drawn(scores, ("item",), tuple(truth))


def retrained(rng, effect):
    truth = lead(effect)
    logits = 0.8 + truth[:, None, None] + rng.normal(0, 1.5, 300) + rng.normal(0, 0.45, (2, 4, 1))
    return Drawn(right_or_wrong(rng, logits), ("run", "item"), tuple(truth))


def suite(noise, rng, effect):
    truth = lead(effect)
    scores = (
        truth[:, None, None] + np.linspace(0, 2, 26)[:, None] + 0.4 * NOISES[noise](rng, (2, 26, 3))
    )
    return Drawn(scores, ("task", "run"), tuple(truth), {"aggregate": "iqm"})


def false_wins(name, draw, effect, **methods):
    named = {name.replace("_", " "): method for name, method in methods.items()}
    return Scenario(
        name=name,
        error="false wins",
        effect=effect,
        draw=draw,
        methods={OURS: our_verdicts} | named,
    )


def on_means(test, axis):
    return peers.two_models(lambda x, y: test(x.mean(axis=axis), y.mean(axis=axis)))


def welch(x, y):
    return stats.ttest_ind(x, y, equal_var=False)


ON_RUNS = {"Student_t": peers.student_t, "Welch_t": peers.welch_t, "rank_sum": peers.mann_whitney}

SCENARIOS = [
    *(
        false_wins(
            f"8 models × 30 data sets, 7 equal, {shape}",
            partial(datasets, shape),
            1.0,
            **{"one-sided at 0.1/(k−1)": peers.one_sided_wilcoxon},
            Wilcoxon_with_Holm=peers.wilcoxon,
            Nemenyi=peers.nemenyi,
        )
        for shape in SHAPES
    ),
    *(
        false_wins(
            f"{counts[0]} runs against {counts[1]}, spreads {spreads[0]}:{spreads[1]}",
            partial(runs, "normal", counts, spreads),
            4.0,
            **ON_RUNS,
        )
        for counts, spreads in (
            ((3, 3), (4, 1)),
            ((3, 10), (4, 1)),
            ((3, 10), (1, 4)),
            ((5, 10), (2, 1)),
        )
    ),
    *(
        false_wins(
            f"3 to 10 runs, unequal spreads, {noise}",
            partial(runs, noise, None, None),
            3.0,
            **ON_RUNS,
        )
        for noise in NOISES
    ),
    *(
        false_wins(
            f"3 to 10 runs, equal spreads, {shape}", partial(like_runs, shape), 2.0, **ON_RUNS
        )
        for shape in ("skewed", "tied", "near the ceiling")
    ),
    false_wins(
        "20 clusters × 25 items, model-by-cluster effects",
        clustered,
        0.8,
        McNemar=peers.mcnemar,
        t_on_cluster_means=on_means(stats.ttest_rel, 1),
    ),
    *(
        false_wins(
            f"Tasks of equal weight, with {sizes} items",
            partial(unequal_tasks, sizes),
            effect,
            pooled_McNemar=peers.mcnemar,
        )
        for sizes, effect in (((200, 50, 20), 1.0), ((40, 5, 5), 2.0))
    ),
    *(
        false_wins(
            f"50 equal models × 200 items{label}",
            partial(leaderboard, ease),
            effect,
            uncorrected_McNemar=partial(peers.mcnemar, correction=None),
            McNemar_with_Holm=peers.mcnemar,
        )
        for label, ease, effect in (("", 0.5, 1.3), (", near the ceiling", 3.0, 3.0))
    ),
    *(
        false_wins(
            f"100 graded items, {shape}", partial(graded, shape), 0.4, paired_t=peers.paired_t
        )
        for shape in SHAPES[1:]
    ),
    false_wins(
        "4 retrainings × 300 items, run-to-run variance",
        retrained,
        1.0,
        averaging_runs_first=on_means(stats.ttest_rel, 0),
        Welch_t_on_run_means=on_means(welch, 1),
    ),
    *(
        false_wins(
            f"IQM of 3 runs × 26 tasks, {noise}",
            partial(suite, noise),
            0.2,
            Welch_t_on_run_means=on_means(welch, 0),
        )
        for noise in ("normal", "skewed")
    ),
]
