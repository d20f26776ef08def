import pickle
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from benavoli import benavoli_scores
from scipy import stats
from shared_data import shared

from nofluke import bayes
from nofluke.analyses.comparison.bayesian import chances
from nofluke.analyses.comparison.compare import compare_study
from nofluke.columns.truth import Truth
from nofluke.core.errors import NoflukeError
from nofluke.designs.datasets.study import DatasetsStudy
from nofluke.designs.folds.study import FoldsStudy
from nofluke.designs.items.study import Grouping, ItemsStudy
from nofluke.designs.runs.study import RunsStudy
from nofluke.designs.suite.study import SuiteStudy
from nofluke.designs.summaries.study import SummariesStudy
from nofluke.inference.settings import Settings
from nofluke.stats.metrics import metric_of

RANDOM = np.random.default_rng(0)
SCORES = RANDOM.normal([0.8, 0.78], 0.04, (30, 2))
RIGHT = (RANDOM.random((2, 120)) < [[0.8], [0.7]]).astype(float)
COMMON = {"models": ("a", "b"), "score": "accuracy", "higher_is_better": True}
FALLBACKS = ("student_posterior", "normal_posterior")


def names(count):
    return tuple(map(str, range(count)))


def folds(scores):
    return FoldsStudy(
        **COMMON, scores=scores, repeats=1, test_fraction=0.1, test_fraction_given=True
    )


def datasets(scores, **more):
    return DatasetsStudy(**COMMON, datasets=names(len(scores)), scores=scores, **more)


def items(scores, **more):
    values = tuple(np.atleast_2d(model) for model in scores)
    return ItemsStudy(**COMMON, items=names(values[0].shape[1]), values=values, **more)


def runs(scores):
    return RunsStudy(**COMMON, runs=(names(len(scores)),) * 2, scores=tuple(scores.T))


def truth(metric):
    return Truth(labels=np.arange(120) % 2.0, classes=("0", "1"), metric=metric_of(metric))


def compared(study, **options):
    return compare_study(study, Settings(**{"bayes": True, "resamples": 2000} | options))


def posterior(study, **options):
    return compared(study, baseline="b", **options).pairs[0].posterior


SPLITS = SCORES.reshape(5, 6, 2)
PREDICTIONS = np.where(RIGHT == 1, np.arange(120) % 2, 1 - np.arange(120) % 2).astype(float)
STUDIES = {
    "datasets": (datasets(SCORES), "bayesian_signed_rank"),
    "datasets with folds": (
        datasets(SPLITS.mean(axis=1), folds=dict(zip(names(5), map(folds, SPLITS), strict=True))),
        "hierarchical",
    ),
    "folds": (folds(SCORES), "correlated_t"),
    "right or wrong": (items(RIGHT), "dirichlet"),
    "accuracy": (items(PREDICTIONS, truth=truth("accuracy")), "dirichlet"),
    "item scores": (items(SCORES.T), "bayesian_bootstrap"),
    "clusters": (
        items(RIGHT, clusters=Grouping(names=names(24), codes=np.arange(120) // 5)),
        "bayesian_bootstrap",
    ),
    "retrained items": (items(RIGHT.reshape(2, 3, 40), runs=(names(3),) * 2), None),
    "metric": (items(PREDICTIONS, truth=truth("macro_f1")), None),
    "runs": (runs(SCORES), "student_posterior"),
    "suite": (
        SuiteStudy(**COMMON, tasks=names(6), scores=tuple(map(tuple, SPLITS.T)), aggregate="iqm"),
        None,
    ),
    "rates": (
        SummariesStudy(**COMMON, means=np.array([0.8, 0.7]), counts=np.array([200, 200]), sds=None),
        "normal_posterior",
    ),
}


@pytest.mark.parametrize(("study", "method"), STUDIES.values(), ids=STUDIES)
def test_every_design_has_a_posterior_that_follows_the_direction(study, method):
    comparison = compared(study, margin=0.01, baseline="b")
    assert comparison.bayes.method.key in ([method] if method else FALLBACKS)
    higher = chances(comparison.pairs[0].posterior)
    assert sum(higher) == pytest.approx(1)
    assert np.sign(higher[0] - higher[2]) == np.sign(comparison.pairs[0].difference)
    lower = posterior(replace(study, higher_is_better=False), margin=0.01)
    assert chances(lower) == pytest.approx(higher[::-1])
    assert pickle.loads(pickle.dumps(comparison.bayes)).posteriors == comparison.bayes.posteriors


def test_published_posteriors():
    scores = benavoli_scores()
    models = tuple(sorted(scores))
    means = np.column_stack([scores[name].mean(axis=1) for name in models])
    comparison = compared(replace(datasets(means), models=models), margin=1, resamples=50_000)
    ours = {(pair.a, pair.b): chances(pair.posterior) for pair in comparison.pairs}
    for a, b, _, *published in pl.read_csv(shared("reference/benavoli2017_pairs.csv")).rows():
        assert (ours.get((a, b)) or ours[b, a][::-1]) == pytest.approx(published, abs=0.006)


def test_the_array_functions_agree():
    x, y = SCORES.T
    options = {"margin": 0.01, "prior": 3}
    drawn = options | {"draws": 2000, "rng": 0}
    assert posterior(datasets(SCORES), **options) == bayes.signed_rank(x, y, **drawn)
    assert posterior(datasets(SCORES), test="sign", **options) == bayes.sign(x, y, **drawn)
    assert chances(posterior(folds(SCORES), **options)) == pytest.approx(
        chances(bayes.correlated_t(x, y, test_fraction=0.1, **options))
    )
    assert chances(posterior(items(SCORES.T), **options)) == pytest.approx(
        chances(bayes.bootstrap(x, y, **drawn)), abs=0.04
    )


@pytest.mark.parametrize(("unit", "margin"), [(1, 0), (1, 0.05), (100, 0.05)])
def test_right_and_wrong_answers_are_counted(unit, margin):
    only_a, only_b = np.sum(RIGHT[0] > RIGHT[1]), np.sum(RIGHT[0] < RIGHT[1])
    expected = bayes.PairedPosterior().update(only_a, only_b, 120).probability(low=margin)
    assert posterior(items(unit * RIGHT), margin=unit * margin).a_better == pytest.approx(expected)


@pytest.mark.parametrize("test", [None, "rank_sum", "dunn", "tukey"])
def test_runs_get_welchs_posterior_whatever_the_test(test):
    welch = stats.ttest_ind(*SCORES.T, equal_var=False, alternative="greater")
    assert posterior(runs(SCORES), test=test).b_better == pytest.approx(welch.pvalue)


def test_a_named_test_replaces_the_hierarchical_model():
    study, _ = STUDIES["datasets with folds"]
    assert compared(study, test="signed_rank").bayes.method.key == "bayesian_signed_rank"
    assert compared(study, test="paired_t").bayes.method.key == "student_posterior"


def test_a_conclusion_that_rests_on_the_prior_gets_a_caveat():
    three_wins = datasets(np.array([[0.8, 0.7], [0.9, 0.85], [0.6, 0.58]]))
    (caveat,) = compared(three_wins).bayes.caveats
    assert caveat.code == "prior_sensitive"
    assert "a vs b" in caveat.message
    assert compared(datasets(SCORES + np.array([0.1, 0]))).bayes.caveats == ()


@pytest.mark.parametrize("design", [folds, lambda scores: items(scores.T)])
@pytest.mark.parametrize("unit", [1, 100])
def test_constant_differences_on_the_edge(design, unit):
    scores = np.array([[95, 85, 75, 65, 55], [94, 84, 74, 64, 54]]).T / unit
    comparison = compared(design(scores), margin=1 / unit)
    assert chances(comparison.pairs[0].posterior) == (0, 1, 0)
    assert [caveat.code for caveat in comparison.bayes.caveats] == ["no_variation"]


def test_right_and_wrong_answers_need_a_prior():
    with pytest.raises(NoflukeError, match="`prior` must be above 0"):
        compared(items(RIGHT), prior=0)
