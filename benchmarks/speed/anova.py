"""Tukey's test and factorial ANOVA."""

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm

import nofluke
from benchmarks.speed.race import Race
from nofluke.stats.post_hoc import tukey
from nofluke.stats.studentized_range import all_pairs


def tukey_on_40_groups(times=1) -> Race:
    groups = np.random.default_rng(0).normal(np.linspace(0, 2, 40)[:, None], size=(40, 10 * times))

    def ours():
        all_pairs.cache_clear()  # a first call has to tabulate the law
        return tukey(groups)

    return Race(
        name="Tukey, 40 groups",
        peer="scipy.stats.tukey_hsd",
        target=391,
        ours=ours,
        theirs=lambda: stats.tukey_hsd(*groups),
        agree=lambda ours, theirs: np.allclose(
            [pair.pvalue for pair in ours], theirs.pvalue[np.triu_indices(40, 1)], atol=1e-7
        ),
    )


def two_way_anova(times=1) -> Race:
    model, dataset, _ = np.indices((8, 128 * times, 5)).reshape(3, -1)
    score = np.random.default_rng(0).normal(model / 8 + dataset / 128)
    frame = pd.DataFrame({"model": model, "dataset": dataset, "score": score})
    return Race(
        name="Two-way ANOVA, 8 × 128 × 5",
        peer="statsmodels",
        target=116,
        ours=lambda: nofluke.anova(frame, score="score", factors=["model", "dataset"]),
        # Type I is its quickest, and the types agree on balanced data.
        theirs=lambda: anova_lm(ols("score ~ C(model) * C(dataset)", frame).fit(), typ=1),
        agree=lambda ours, theirs: np.allclose(
            [term.statistic for term in ours.terms], theirs["F"].iloc[:3]
        ),
    )


RACES = [tukey_on_40_groups, two_way_anova]
