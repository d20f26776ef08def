"""Every public procedure, with an ordinary call of it. A new public name needs an entry here."""

import inspect
from dataclasses import replace
from functools import cached_property
from operator import attrgetter

import numpy as np
from contracts import layouts
from contracts.layouts import blocks, five_by_two, groups, labelled, nothing, one, splits, two

import nofluke
from nofluke import bayes, mixture, stats

IN_SCORE_UNITS = {"margin", "sigma", "width", "uniform_width", "difference"}


class Entry:
    """`layout` turns the table of scores into the positional arguments.

    `through` stands in for a class. `exempt` names the invariances that the procedure does not
    promise: order, unit or offset.
    """

    def __init__(self, name, layout=nothing, /, *, through=None, exempt=(), **options):
        self.name, self.layout, self.exempt = name, layout, exempt
        self.function = through or attrgetter(name)(nofluke)
        self.parameters = inspect.signature(self.function).parameters
        self.options = ({"rng": 1} if "rng" in self.parameters else {}) | options

    def __str__(self):
        choices = [v if isinstance(v, str) else k for k, v in self.options.items() if _chosen(v)]
        layout = next(name for name, known in vars(layouts).items() if known is self.layout)
        return "-".join([self.name, layout.lower(), *choices]).replace("-nothing", "")

    def __call__(self, arguments, *, unit=1, **changes):
        options = {
            k: float(v * unit) if k in IN_SCORE_UNITS else v for k, v in self.options.items()
        }
        return self.function(*arguments, **options | changes)

    def on(self, table, **changes):
        return self(self.layout(table), **changes)

    @cached_property
    def ordinary(self):
        return self.on(layouts.SCORES)


def _chosen(value):
    return isinstance(value, str | bool)


def _saved_interval(record, confidence):
    return record, type(record).from_json(record.to_json()).interval(confidence=confidence)


def _mean(x, sigma=None, confidence=0.95):
    return _saved_interval(bayes.MeanPosterior(sigma=sigma).update(x), confidence)


def _uniform(x, width, confidence=0.95):
    return _saved_interval(bayes.UniformPosterior(width=width).update(x), confidence)


def _rate(errors, n, confidence=0.95):
    return _saved_interval(bayes.RatePosterior().update(errors, n), confidence)


def _paired(only_a, only_b, n, prior=2.0, confidence=0.95):
    return _saved_interval(bayes.PairedPosterior(prior=prior).update(only_a, only_b, n), confidence)


def _rate_sequence(errors, n, confidence=0.95):
    return _saved_interval(bayes.RateSequence().update(errors, n), confidence)


def _difference_sequence(x, y, confidence=0.95):
    return _saved_interval(bayes.DifferenceSequence().update(x, y), confidence)


def _letters(groups, alpha=0.05):
    return stats.letter_groups(stats.tukey(groups, blocked=True), alpha=alpha)


def _hierarchical(x, y, margin, rng, test_fraction=0.3, prior=0.0, draws=100):
    """Each data set's estimate moves with its row, so they are sorted."""
    options = {"test_fraction": test_fraction, "prior": prior, "draws": draws}
    fit = bayes.hierarchical(x, y, margin=margin, rng=rng, **options)
    return replace(fit, shrunken=sorted(fit.shrunken, key=attrgetter("estimate")))


def _mixture_intervals(x, rng, resamples=20, confidence=0.95):
    fitted = mixture.fit(x, 2, restarts=2, rng=rng)
    return mixture.bootstrap(x, fitted, resamples=resamples, confidence=confidence, rng=rng)


def _censored_mean(rng, restarts=2, max_iter=100, tol=1e-8):
    """Exponential lifetimes of 1, 2 and over 4."""
    steps = lambda mean: (7 + mean, -2 * np.log(mean) - 7 / mean), lambda total: total / 3
    options = {"restarts": restarts, "max_iter": max_iter, "tol": tol, "rng": rng}
    return mixture.em(lambda random: random.uniform(1, 9), *steps, **options)


TWO_RATES = {"successes_a": 30, "n_a": 40, "successes_b": 20, "n_b": 40}
OF_SHARES = ("unit", "offset")
FEW = {"resamples": 499}

STATS = [
    Entry("stats.adjust", layouts.shares, exempt=("order", *OF_SHARES)),
    Entry("stats.aligned_ranks", blocks),
    Entry("stats.bonferroni_dunn", blocks),
    Entry("stats.bootstrap", one, **FEW),
    Entry("stats.bootstrap", one, statistic="median", method="percentile", **FEW),
    Entry("stats.bootstrap", one, statistic="std", **FEW),
    Entry("stats.bootstrap", two, statistic="iqm", method="studentized", resamples=50),
    Entry("stats.bootstrap", two, method="studentized", paired=True, **FEW),
    Entry("stats.central_limit_check", one),
    Entry("stats.cochrans_q", layouts.right_and_wrong),
    Entry("stats.cohens_d", two),
    Entry("stats.cohens_f", groups),
    Entry("stats.cohens_h", **TWO_RATES),
    Entry("stats.convert_effect", value=0.5, source="d", target="odds_ratio"),
    Entry("stats.convert_effect", value=0.5, source="r", target="d"),
    Entry("stats.corrected_t_test", two, test_fraction=0.1),
    Entry("stats.critical_difference", models=4, datasets=14),
    Entry("stats.d_z", two),
    Entry("stats.delong", labelled),
    Entry("stats.diebold_mariano", two, exempt=["order"]),
    Entry("stats.dunn", groups, correction="bonferroni"),  # which its intervals use
    Entry("stats.dunnett", groups),
    Entry("stats.effect_label", value=0.5),
    Entry("stats.five_by_two_f_test", five_by_two, exempt=["order"]),
    Entry("stats.five_by_two_t_test", five_by_two, exempt=["order"]),
    Entry("stats.friedman", blocks),
    Entry("stats.friedman", blocks, method="iman_davenport"),
    Entry("stats.games_howell", groups),
    Entry("stats.hedges_g", two),
    Entry("stats.kendalls_w", blocks),
    Entry("stats.kruskal_wallis", groups),
    Entry("stats.letter_groups", groups, through=_letters),
    Entry("stats.mcnemar", only_a=15, only_b=5),
    Entry("stats.mcnemar", only_a=15, only_b=5, method="chi2"),
    Entry("stats.mean_interval", one),
    Entry("stats.mean_interval", one, sigma=10),
    Entry("stats.model_confidence_set", blocks, exempt=["order"], **FEW),
    Entry("stats.nemenyi", blocks),
    Entry("stats.odds_ratio", **TWO_RATES),
    Entry("stats.one_way_anova", groups),
    Entry("stats.one_way_anova", groups, equal_var=False),
    Entry("stats.paired_odds_ratio", only_a=15, only_b=5),
    Entry("stats.pearson_r", two),
    Entry("stats.permutation_test", two, **FEW),
    Entry("stats.permutation_test", two, paired=True, **FEW),
    Entry("stats.permutation_test", two, statistic="std", **FEW),
    Entry("stats.probability_of_superiority", two),
    Entry("stats.probability_of_superiority", two, paired=True),
    Entry("stats.proportion_coverage", rate=0.05, n=30),
    Entry("stats.proportion_difference_interval", **TWO_RATES),
    Entry("stats.proportion_interval", successes=12, n=40),
    Entry("stats.proportion_interval", successes=12, n=40, method="clopper_pearson"),
    Entry("stats.bradley_terry", layouts.bouts, exempt=["unit", "offset"]),
    Entry("stats.powered_mean", two),
    Entry("stats.krippendorff_alpha", blocks, level="interval"),
    Entry("stats.quade", blocks),
    Entry("stats.rank_biserial", two),
    Entry("stats.rank_biserial", two, paired=True),
    Entry("stats.rank_sum", two),
    Entry("stats.rank_sum", two, method="normal"),
    Entry("stats.rank_sum_critical_value", n1=5, n2=8),
    Entry("stats.series_t_test", two, exempt=["order"]),
    Entry("stats.sign_test", two),
    Entry("stats.signed_rank", two),
    Entry("stats.signed_rank", two, method="normal"),
    Entry("stats.signed_rank_critical_value", n=14),
    Entry("stats.t_test", two),
    Entry("stats.t_test", two, equal_var=True),
    Entry("stats.t_test", two, paired=True),
    Entry("stats.tukey", groups),
    Entry("stats.tukey", groups, blocked=True),
    Entry("stats.uniform_location_interval", one, width=50),
    Entry("stats.z_test", two, sigma=4),
    Entry("stats.z_test", two, sigma=4, paired=True),
]

# Each test has a power, a sample size and a detectable effect.
POWER = [
    Entry(f"power.{test}_{answer}", **given, **fixed)
    for test, effect, fixed in [
        ("anova", {"effect": 0.25}, {"groups": 4}),
        ("mcnemar", {"difference": 0.1}, {"disagreement": 0.3}),
        ("proportion", {"difference": 0.1}, {"baseline": 0.6}),
        ("two_proportions", {"difference": 0.1}, {"baseline": 0.6}),
        ("t_test", {"effect": 0.5}, {}),
        ("z_test", {"effect": 0.5}, {}),
        ("simulated", {"effect": 1.5}, {"test": "sign", "studies": 10}),
    ]
    for answer, given in [
        ("power", effect | {"n": 50}),
        ("sample_size", effect),
        ("detectable", {"n": 50}),
    ]
] + [Entry("power.interval_sample_size", width=0.02)]

BAYES = [
    Entry("bayes.bootstrap", two, margin=1, draws=500),
    Entry("bayes.correlated_t", two, margin=1, test_fraction=0.1),
    Entry("bayes.hierarchical", splits, through=_hierarchical, margin=1),
    Entry("bayes.sign", two, margin=1, draws=500),
    Entry("bayes.signed_rank", two, margin=1, draws=500),
    Entry("bayes.DifferenceSequence", layouts.paired_right_and_wrong, through=_difference_sequence),
    Entry("bayes.MeanPosterior", one, through=_mean),
    Entry("bayes.MeanPosterior", one, through=_mean, sigma=10),
    Entry("bayes.PairedPosterior", through=_paired, only_a=15, only_b=5, n=100),
    Entry("bayes.RatePosterior", through=_rate, errors=12, n=40),
    Entry("bayes.RateSequence", through=_rate_sequence, errors=12, n=40),
    Entry("bayes.UniformPosterior", one, through=_uniform, width=50),
]

# EM starts from rows drawn by position, so another order acts like another seed.
STARTS = {"restarts": 2, "exempt": ["order"]}
MIXTURE = [
    Entry("mixture.bootstrap", one, through=_mixture_intervals, exempt=["order"]),
    Entry("mixture.dawid_skene", layouts.votes, exempt=["order", "unit"]),
    Entry("mixture.em", through=_censored_mean),
    Entry("mixture.fit", one, components=2, **STARTS),
    Entry("mixture.likelihood_ratio_test", one, resamples=19, **STARTS),
    Entry("mixture.select", one, max_components=2, **STARTS),
]

DESIGNS = [
    (layouts.DATASETS, 1, {}),
    (layouts.RUNS, 1, {}),
    (layouts.FOLDS, 1, {}),
    (layouts.ITEMS, 1, {}),
    (layouts.CLUSTERS, 1, {}),
    (layouts.SAMPLES, 1, {}),
    (layouts.SUITE, 1, {"aggregate": "iqm"}),
    (layouts.battles, 50, {"exempt": ["unit", "offset"]}),
    (layouts.SERIES, 1, {"time": "time", "exempt": ["order"]}),
    (layouts.judged, 1, {"score": "judge", "gold": "gold"}),
    (layouts.TRIALS, 1, {"trial": "trial"}),
    (layouts.summaries, 1, {}),
    (layouts.regression, 1, {"metric": "rmse"}),
    (layouts.ANSWERS, 0.1, {"exempt": ["unit"]}),
    (layouts.CLASSES, 0.1, {"metric": "f1", "exempt": ["unit"]}),
    (layouts.RANKINGS, 0.1, {"metric": "auc", "exempt": ["unit"]}),
]

COMMANDS = [
    entry
    for layout, gap, options in DESIGNS
    for entry in (
        Entry("compare", layout, margin=gap, **FEW, **options),
        Entry("gate", layout, candidate="a", baseline="b", margin=gap, **FEW, **options),
        Entry("plan", layout, difference=gap, **FEW, **options),
    )
] + [
    *(
        Entry("compare", layout, margin=1, bayes=True, **FEW)
        for layout in (layouts.DATASETS, layouts.RUNS, layouts.FOLDS, layouts.ITEMS)
    ),
    Entry("compare", layouts.regression, metric="mse", exempt=["unit"], **FEW),
    Entry("compare", layouts.FOLDS, picked=True),
    Entry("compare", layouts.DATASETS, test="nemenyi"),
    Entry("compare", layouts.DATASETS, test="quade"),
    Entry("compare", layouts.RUNS, test="dunn"),
    Entry("agree", layouts.raters, exempt=["unit"]),
    Entry("read", layouts.DATASETS),
    Entry("plan", design="items", accuracy=0.85, difference=0.01),
    Entry("plan", design="runs", sd=0.02, difference=0.01),
    Entry("anova", layouts.RUNS, score="score", factors="model"),
    Entry("anova", layouts.RUNS, score="score", factors="model", welch=True),
    Entry("anova", layouts.RUNS, score="score", factors="model", post_hoc="dunn"),
    Entry("anova", layouts.DATASETS, score="score", factors="model", block="dataset"),
    Entry("anova", layouts.FACTORS, score="score", factors=["model", "size"]),
    Entry("interval", errors=12, n=40),
    Entry("interval", layouts.RUNS, score="score", where="model=a"),
    Entry("interval", layouts.RUNS, score="score", where="model=a", bayes=True),
    Entry("interval", layouts.RUNS, score="score", where="model=a", method="bca", **FEW),
    Entry("interval", layouts.RUNS, score="score", where="model=a", uniform_width=50),
    Entry("interval", layouts.CLUSTERS, score="score", where="model=a"),
    Entry("interval", layouts.ANSWERS, score="score", where="model=a"),
]

ENTRIES = [*STATS, *POWER, *BAYES, *MIXTURE, *COMMANDS]
