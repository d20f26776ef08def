import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from learners import Fragile, X, Y, rivals
from polars.testing import assert_frame_equal
from scipy import sparse, stats
from sklearn import metrics
from sklearn import model_selection as ms
from sklearn.dummy import DummyRegressor
from sklearn.exceptions import FitFailedWarning
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import nofluke
from nofluke import NoflukeError
from nofluke.core.progress import watching
from nofluke.sklearn import evaluate

GROUPS = np.arange(61) % 7
TARGET = X @ [3, 2, 1]


def scores(table, model, score="accuracy"):
    return table.filter(model=model)[score].to_numpy()


@pytest.mark.parametrize(
    ("estimator", "features", "target", "scoring"),
    [
        (make_pipeline(StandardScaler(), SVC()), pd.DataFrame(X), pd.Series(Y), "roc_auc"),
        (LogisticRegression(), sparse.coo_matrix(X), Y.astype(str), "neg_log_loss"),
        (GaussianNB(), pl.DataFrame(X), pl.Series(Y), "f1"),
        (Ridge(), X.tolist(), TARGET.tolist(), "neg_mean_absolute_error"),
        (SVC(kernel="precomputed"), X @ X.T, Y, "accuracy"),
    ],
)
def test_scores_are_scikit_learns(estimator, features, target, scoring):
    table = evaluate(estimator, (features, target), cv=3, scoring=scoring)
    expected = ms.cross_val_score(estimator, features, target, cv=3, scoring=scoring)
    assert table[scoring].to_list() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("cv", "groups", "runs"),
    [
        (ms.KFold(4), None, 1),
        (ms.RepeatedStratifiedKFold(n_splits=3, n_repeats=4, random_state=1), None, 4),
        (ms.ShuffleSplit(12, test_size=10, train_size=30, random_state=1), None, 1),
        (ms.GroupShuffleSplit(4, test_size=2, random_state=1), GROUPS, 1),
        (ms.LeaveOneGroupOut(), GROUPS, 1),
    ],
)
def test_the_table_gives_the_corrected_test_however_it_is_saved(cv, groups, runs, tmp_path):
    table = evaluate(rivals(), (X, Y, groups), cv=cv, store=tmp_path / "store")
    table.write_csv(tmp_path / "polars.csv")
    pd.DataFrame(table.to_dict(as_series=False)).to_csv(tmp_path / "pandas.csv")
    share = np.mean(
        [len(test) / (len(test) + len(train)) for train, test in cv.split(X, Y, groups)]
    )
    d = scores(table, "bayes") - scores(table, "tree")
    t = d.mean() / (d.std(ddof=1) * np.sqrt(1 / len(d) + share / (1 - share)))
    assert table["run"].max() == runs
    for source in (table, tmp_path / "polars.csv", tmp_path / "pandas.csv", tmp_path / "store"):
        result = nofluke.compare(source)
        assert result.to_dict()["test_fraction"] == pytest.approx(share)
        assert result.pairs[0].pvalue == pytest.approx(2 * stats.t.sf(abs(t), len(d) - 1))


def test_five_by_two_is_recognised_on_an_odd_number_of_rows():
    table = evaluate(rivals(), (X, Y), cv=ms.RepeatedKFold(n_splits=2, n_repeats=5))
    d = (scores(table, "bayes") - scores(table, "tree")).reshape(5, 2)
    expected = stats.f.sf((d**2).sum() / (2 * d.var(axis=1, ddof=1).sum()), 10, 5)
    assert nofluke.compare(table, test="5x2cv_f").pairs[0].pvalue == pytest.approx(expected)


def test_each_data_set_has_its_own_test_share():
    datasets = {"all": (X, Y), "total": (X[:40], Y[:40])}
    table = evaluate(rivals(), datasets, cv=ms.ShuffleSplit(5, test_size=20))
    together = nofluke.compare(table)
    assert together.design == "datasets"
    parts = dict(together.table("parts").select("part", "pvalue").rows())
    for name, share in (("all", 20 / 61), ("total", 0.5)):
        alone = nofluke.compare(table, where={"dataset": name})
        assert alone.to_dict()["test_fraction"] == pytest.approx(share)
        assert parts[name] == pytest.approx(alone.pairs[0].pvalue)


def test_the_better_model_wins_whatever_the_scorer_is_called(tmp_path):
    scoring = {
        "neg_mean_squared_error": "neg_mean_squared_error",
        "rmse": "neg_root_mean_squared_error",
        "mae": metrics.make_scorer(metrics.mean_absolute_error),  # not negated
        "d2_absolute_error_score": "d2_absolute_error_score",
        "time": "r2",
    }
    table = evaluate([Ridge(), DummyRegressor()], (X, TARGET), cv=5, scoring=scoring)
    table.write_csv(tmp_path / "scores.csv")
    for score in (None, *scoring):
        assert nofluke.compare(tmp_path / "scores.csv", score=score).best == ("Ridge",)


def test_what_is_unseeded_is_seeded_alike_for_all_and_left_untouched():
    cv, tree = ms.KFold(4, shuffle=True), DecisionTreeClassifier(max_features=1)
    search = ms.GridSearchCV(make_pipeline(tree), {"decisiontreeclassifier": [tree]}, cv=cv)
    models = {"a": tree, "b": tree, "search": search}
    table = evaluate(models, (X, Y), cv=cv)
    assert scores(table, "a").tolist() == scores(table, "b").tolist()
    assert_frame_equal(table, evaluate(models, (X, Y), cv=cv))
    assert not table.equals(evaluate(models, (X, Y), cv=cv, rng=1))
    assert (cv.random_state, tree.random_state, hasattr(tree, "tree_")) == (None, None, False)


def test_the_default_is_ten_repeats_of_ten_folds_and_groups_stay_whole():
    assert evaluate(GaussianNB(), (X, Y)).select("run", "fold").max().row(0) == (10, 10)
    search = ms.GridSearchCV(GaussianNB(), {}, cv=ms.GroupKFold(2))
    for cv in (None, 3):
        _, rows = evaluate(search, (X, Y, GROUPS), cv=cv, return_predictions=True)
        assert rows.select("cluster", "fold").n_unique() == 7
        assert rows["prediction"].null_count() == 0


def test_failed_fits_are_recorded_and_never_scored():
    models = rivals() | {"fragile": Fragile(), "broken": LogisticRegression(C=-1)}
    with pytest.warns(FitFailedWarning, match="5 of 16 fits failed"):
        table = evaluate(models, (X, Y), cv=4)
    assert table.filter(model="fragile")["failure"][0] == "MemoryError: out of memory"
    assert table["accuracy"].is_null().equals(table["failure"].is_not_null())
    with pytest.raises(NoflukeError, match=r"fragile has no score on 1 of 4 .*memory.*missing="):
        nofluke.compare(table)
    dropped = nofluke.compare(table, missing="drop").to_dict()
    assert (dropped["n"], dropped["test_fraction"], len(dropped["models"])) == (3, 0.25, 3)
    (caveat,) = nofluke.compare(table, only=["bayes", "tree", "broken"]).caveats[:1]
    assert (caveat.code, caveat.message[-16:]) == ("failed_fits", "Left out broken.")
    assert "failed_fits" not in str(nofluke.compare(table, only=["bayes", "tree"]).caveats)
    with pytest.raises(NoflukeError, match="no pair"):
        nofluke.compare(table, only=["bayes", "broken"])


def test_one_scorers_failure_spares_the_others():
    scoring = {"accuracy": "accuracy", "odd": lambda model, features, target: np.inf}
    with pytest.warns(FitFailedWarning, match="scoring odd: ValueError: the score is inf"):
        table = evaluate(rivals(), (X, Y), cv=3, scoring=scoring)
    assert (table["accuracy"].null_count(), table["odd"].null_count()) == (0, 6)
    assert nofluke.compare(table).to_dict()["n"] == 3


def test_predictions_are_cross_val_predicts_and_go_into_the_items_design():
    labels = np.array(["no", "yes"])[Y]
    _, rows = evaluate(rivals(), (X, labels), cv=3, return_predictions=True)
    own = rows.filter(model="bayes").sort("item")
    predicted = ms.cross_val_predict(GaussianNB(), X, labels, cv=3)
    chances = ms.cross_val_predict(GaussianNB(), X, labels, cv=3, method="predict_proba")[:, 1]
    assert own["prediction"].to_list() == predicted.tolist()
    for options, expected in (
        ({}, metrics.accuracy_score(labels, predicted)),
        ({"metric": "auc", "positive": "yes"}, metrics.roc_auc_score(Y, chances)),
    ):
        result = nofluke.compare(rows, **options)
        assert (result.design, result.caveats[0].code) == ("items", "folds_pooled")
        assert {m.name: m.estimate for m in result.models}["bayes"] == pytest.approx(expected)


def test_repeats_add_no_items_and_a_failed_fit_leaves_a_gap():
    cv = ms.RepeatedKFold(n_splits=3, n_repeats=2)
    _, rows = evaluate([Ridge(), DummyRegressor()], (X, TARGET), cv=cv, return_predictions=True)
    assert nofluke.compare(rows, metric="rmse").to_dict()["n"] == 61
    with pytest.warns(FitFailedWarning):
        _, rows = evaluate([Fragile(), GaussianNB()], (X, Y), cv=3, return_predictions=True)
    with pytest.raises(NoflukeError, match="21 scores are missing"):
        nofluke.compare(rows)


def test_processes_give_the_serial_table_and_announce_progress():
    steps = []
    with watching(lambda *step: steps.append(step)):
        table = evaluate(rivals(), (X, Y), cv=ms.ShuffleSplit(4), n_jobs=2)
    assert_frame_equal(table, evaluate(rivals(), (X, Y), cv=ms.ShuffleSplit(4)))
    assert steps == [("8 fits", done, 8) for done in range(1, 9)]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"estimators": {}}, "at least one estimator"),
        ({"estimators": {"a": GaussianNB}}, "Give an instance"),
        ({"estimators": [SVC(), SVC(C=2)]}, "name of its own"),
        ({"estimators": [SVC(), Ridge()]}, "Pass scoring"),
        ({"datasets": X}, r"must be \(X, y\)"),
        ({"datasets": [(X, Y), (X, Y)]}, "as a mapping"),
        ({"datasets": (X, Y[1:])}, "inconsistent numbers"),
        ({"scoring": "rmse"}, "no scorer 'rmse'"),
        ({"scoring": metrics.f1_score}, "make_scorer"),
        ({"scoring": {"fold": "f1"}}, "Rename"),
        ({"cv": 100}, "cannot split"),
        ({"cv": ms.GroupKFold(2)}, "groups"),
        ({"cv": []}, "no splits"),
        ({"cv": [([0, 1, 2], [2, 3])]}, "other rows"),
        ({"cv": ms.ShuffleSplit(9, test_size=0.5), "return_predictions": True}, "overlap"),
        ({"rng": -1}, "seed"),
    ],
)
def test_bad_arguments_are_refused_before_any_work(changes, message):
    with pytest.raises(NoflukeError, match=message):
        evaluate(**{"estimators": rivals(), "datasets": (X, Y)} | changes)


def test_without_scikit_learn_the_error_says_what_to_install():
    code = "import sys; sys.modules['sklearn'] = None; import nofluke.sklearn"
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip install '.[sklearn]'" in ran.stderr
