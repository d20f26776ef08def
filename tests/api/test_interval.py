import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
from scipy import stats
from shared_data import shared

from nofluke import interval
from nofluke.core.errors import NoflukeError
from nofluke.stats.bootstrap_intervals import bootstrap

SCORES = np.random.default_rng(0).normal(0.8, 0.05, 24)
GROUPS = np.repeat(np.arange(8), 3)


def ends(result):
    return result.low, result.high


def codes(result):
    return [caveat.code for caveat in result.caveats]


def t_interval(values):
    return pytest.approx(tuple(stats.ttest_1samp(values, 0).confidence_interval()))


def test_only_a_method_that_falls_short_gets_a_warning():
    for errors in range(4):
        assert "low_coverage" in codes(interval(errors=errors, n=30, method="normal"))
        assert codes(interval(errors=errors, n=30)) == []
    assert codes(interval(errors=3000, n=10_000, method="normal")) == []


def test_two_rates_are_worded_by_what_the_interval_shows():
    clear, unclear = interval(errors=(56, 48), n=(70, 80)), interval(errors=(12, 9), n=40)
    assert ends(clear) == pytest.approx((0.0528, 0.3382), abs=1e-4)
    assert "The first rate is higher" in " ".join(str(clear).split())
    assert "do not show which rate is lower" in " ".join(str(unclear).split())
    assert (codes(clear), codes(unclear)) == ([], ["pairing_unknown"])


@pytest.mark.parametrize("container", [list, np.array, pd.Series, pl.Series])
def test_plain_sequences_are_scores(container):
    assert ends(interval(container(SCORES.tolist()))) == t_interval(SCORES)
    assert ends(interval(container([True] * 25))) == ends(interval(errors=25, n=25))


def test_options_choose_the_method():
    assert ends(interval(SCORES, sigma=0.1)) == pytest.approx(
        stats.norm(SCORES.mean(), 0.1 / np.sqrt(24)).interval(0.95)
    )
    assert ends(interval(SCORES, method="BCa", rng=4)) == ends(bootstrap(SCORES, rng=4))
    assert ends(interval([0, 1, 1, 1], method="t")) == t_interval([0, 1, 1, 1])
    assert ends(interval([0.3, 0.9], uniform_width=1, confidence=1)) == pytest.approx((0.4, 0.8))


def test_models_are_never_pooled_silently():
    names = ["a", "b"] * 12
    with pytest.raises(NoflukeError, match=r"where={'model': 'a'}"):
        interval({"model": names, "score": SCORES})
    chosen = interval({"model": names, "score": SCORES}, where="model=b")
    assert ends(chosen) == t_interval(SCORES[1::2])
    assert codes(interval({"backbone": names, "score": SCORES})) == ["rows_pooled"]


@pytest.mark.parametrize("column", ["item", "dataset", "cluster"])
def test_related_rows_count_once(column):
    result = interval({column: GROUPS, "score": SCORES})
    assert ends(result) == t_interval(SCORES.reshape(8, 3).mean(axis=1))
    assert (result.to_dict()["n"], result.to_dict()["unit"]) == (8, column)


def test_unequal_clusters_get_the_jackknife_error_about_the_pooled_mean():
    groups = np.repeat(np.arange(5), [1, 2, 3, 6, 12])
    result = interval({"passage": groups, "score": SCORES}, cluster="passage")
    left_out = [SCORES[groups != group].mean() for group in range(5)]
    robust = sm.OLS(SCORES, np.ones(24)).fit(cov_type="cluster", cov_kwds={"groups": groups})
    assert result.estimate == pytest.approx(SCORES.mean())
    assert result.to_dict()["standard_error"] == pytest.approx(2 * np.std(left_out))
    assert result.to_dict()["standard_error"] > robust.bse[0]


def test_doubtful_data_are_named():
    assert codes(interval({"fold": range(24), "score": SCORES})) == ["folds_overlap"]
    assert codes(interval({"item": GROUPS, "seed": [1, 2, 3] * 8, "score": SCORES})) == [
        "runs_fixed"
    ]
    skewed = np.exp(40 * SCORES)
    assert codes(interval(skewed)) == ["skewed_scores"]
    assert codes(interval(skewed, central_limit=True)) == ["few_scores", "low_coverage"]
    assert interval([0.5] * 5).to_dict()["low"] is None
    dropped = interval([0.1, None, 0.3, 0.4], missing="drop")
    assert (ends(dropped), codes(dropped)) == (t_interval([0.1, 0.3, 0.4]), ["missing_dropped"])


def test_the_posterior_stands_beside_the_confidence_interval():
    result = interval(errors=1, n=30, method="normal", bayes=True)
    posterior, law = result.to_dict()["posterior"], stats.beta(1.5, 29.5)
    assert (posterior["low"], posterior["high"]) == pytest.approx(law.interval(0.95))
    assert posterior["within_confidence_interval"] == pytest.approx(law.cdf(result.high))
    assert "Jeffreys" in posterior["prior"]

    mean = interval(SCORES, bayes=True, alternative="greater").to_dict()
    assert mean["posterior"]["low"] == pytest.approx(mean["low"])
    options = {"uniform_width": 1, "method": "fixed_length", "confidence": 0.36, "bayes": True}
    found = interval([0.3, 0.9], **options).to_dict()  # 0.5 to 0.7, of a possible 0.4 to 0.8
    assert found["posterior"]["within_confidence_interval"] == pytest.approx(0.5)


@pytest.mark.parametrize(
    "options",
    [
        {"errors": 0, "n": 1, "bayes": True, "alternative": "less"},
        {"errors": (0, 5), "n": (5, 5), "bayes": True, "alternative": "greater"},
        {"data": SCORES, "bayes": True, "central_limit": True, "method": "studentized"},
        {"data": [0.3, 0.9], "uniform_width": 1, "confidence": 1, "bayes": True},
        {"data": [0.5, 0.5], "method": "bca"},
    ],
)
def test_every_kind_of_result_pickles_and_renders(options):
    result = pickle.loads(pickle.dumps(interval(**options)))
    assert json.loads(result.render("json"))["estimate"] == result.estimate
    assert all(len(result.table(name)) for name in result.tables)
    assert not any(" nan" in result.render(f) for f in ("text", "markdown", "latex"))
    assert result.plot().has_data()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "Give `errors` and `n`"),
        ({"errors": 5, "n": 4}, "`errors` .5. cannot exceed `n`"),
        ({"errors": (1, 2, 3), "n": 9}, "twice for a difference"),
        ({"errors": 1, "n": (8, 9)}, "twice for a difference"),
        ({"errors": 1, "n": 9, "sigma": 1}, "`sigma` is for a file"),
        ({"errors": 1, "n": 9, "method": "bca"}, "For a rate"),
        ({"errors": 1, "n": 9, "confidence": 95}, "`confidence` must lie"),
        ({"errors": 1, "n": 9, "central_limit": True}, "central_limit=True checks"),
        ({"data": SCORES, "n": 9}, "not both"),
        ({"data": SCORES, "method": "wilson"}, "For the mean"),
        ({"data": SCORES, "sigma": 1, "uniform_width": 1}, "Pass one"),
        ({"data": [0.4]}, "`sigma`"),
        ({"data": [0.4, None, 0.5]}, "missing='drop'"),
        ({"data": {"item": ["a", None, "b"], "score": [1, 2, 3]}}, "'item' is blank"),
        ({"data": {"cluster": [1, 1], "score": [1, 2]}, "cluster": "cluster"}, "one cluster"),
    ],
)
def test_bad_input_is_refused(options, words):
    with pytest.raises(NoflukeError, match=words):
        interval(**options)


def test_runs_are_averaged_within_the_data_sets_of_a_public_table():
    path = shared("data/datasets/ucr128.csv")
    means = pd.read_csv(path).groupby(["classifier_name", "dataset_name"]).accuracy.mean()
    result = interval(path, score="accuracy", where={"classifier_name": "resnet"})
    assert ends(result) == t_interval(means["resnet"])


def test_learning_curves_are_read_at_one_step():
    seed, epoch = np.indices((4, 30)).reshape(2, -1)
    curves = {"seed": seed, "epoch": epoch, "accuracy": SCORES[seed] * (1 - 0.8 ** (1 + epoch))}
    for asked, step in (({}, 29), ({"at": 2}, 2)):
        scores = curves["accuracy"][epoch == step]
        expected = stats.ttest_1samp(scores, 0).confidence_interval()
        assert ends(interval(curves, **asked)) == pytest.approx(tuple(expected))


def test_dates_leave_rates_named_items_and_clusters_their_own_intervals():
    dates = {"date": [f"2024-01-{day:02}" for day in range(1, 25)]}
    passes = interval(dates | {"correct": [1] * 24})
    assert ends(passes) == ends(interval(errors=24, n=24))
    assert "--time date" in passes.caveats[0].message
    assert ends(interval(dates | {"item": range(24), "dice": SCORES})) == ends(interval(SCORES))
    clustered = {"site": GROUPS, "dice": SCORES}
    expected = interval(clustered, cluster="site")
    assert ends(interval(dates | clustered, cluster="site")) == ends(expected)
