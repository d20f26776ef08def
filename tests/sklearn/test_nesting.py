"""Scorers, estimators and back ends that hold more than one thing."""

import joblib
import numpy as np
import pytest
import sklearn
from sklearn.compose import TransformedTargetRegressor
from sklearn.datasets import make_regression
from sklearn.linear_model import Ridge
from sklearn.metrics import make_scorer, mean_absolute_error
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import nofluke
from nofluke.core.errors import NoflukeError
from nofluke.readers import read
from nofluke.sklearn import evaluate

X, Y = make_regression(60, 3, noise=5, random_state=0)
GROUPS = np.arange(60) // 5
MODELS = {"weak": Ridge(1), "strong": Ridge(100)}
SEARCH = GridSearchCV(Ridge(), {"alpha": [1, 100]}, cv=GroupKFold(2))


def both(model, features, target):
    error = mean_absolute_error(target, model.predict(features))
    return {"r2": model.score(features, target), "mae": error}


def test_a_scorer_may_return_a_mapping(tmp_path):
    table = evaluate(MODELS, (X, Y), cv=3, scoring=both, store=tmp_path)
    expected = cross_validate(Ridge(1), X, Y, cv=3, scoring=both)
    for name in ("r2", "mae"):
        assert table.filter(model="weak")[name].to_numpy() == pytest.approx(
            expected[f"test_{name}"]
        )
    assert read(tmp_path).frame.equals(table)
    assert evaluate(MODELS, (X, Y), cv=3, scoring=both, store=tmp_path).equals(table)
    assert read(tmp_path).frame.equals(table)
    several = evaluate(MODELS, (X, Y), cv=3, scoring={"r2": "r2", "own": both})
    assert read(several).hints.scores == ("r2", "own_r2", "own_mae")


@pytest.mark.parametrize("is_routed", [False, True])
def test_groups_reach_a_search_inside_a_pipeline(is_routed):
    model = make_pipeline(StandardScaler(), make_pipeline(SEARCH))
    with sklearn.config_context(enable_metadata_routing=True):
        expected = cross_validate(model, X, Y, cv=GroupKFold(3), params={"groups": GROUPS})
    with sklearn.config_context(enable_metadata_routing=is_routed):
        table = evaluate(model, (X, Y, GROUPS), cv=3)
    assert table["r2"].to_numpy() == pytest.approx(expected["test_score"])


def test_groups_that_cannot_reach_a_search_are_refused():
    with pytest.raises(NoflukeError, match="has no groups"):
        evaluate(make_pipeline(SEARCH), (X, Y), cv=3)
    with pytest.raises(NoflukeError, match="regressor__cv, where its fit cannot pass groups"):
        evaluate(TransformedTargetRegressor(SEARCH), (X, Y, GROUPS), cv=3)


def test_the_multiprocessing_back_end_gives_the_same_table():
    with joblib.parallel_config(backend="multiprocessing"):
        table = evaluate(MODELS, (X, Y), cv=5, n_jobs=2)
    assert table.equals(evaluate(MODELS, (X, Y), cv=5))


@pytest.mark.parametrize("is_negated", [False, True])
@pytest.mark.parametrize("name", [None, "mae", "own"])
def test_a_search_scored_by_a_loss_prefers_less_of_it(name, is_negated):
    scorer = make_scorer(mean_absolute_error, greater_is_better=not is_negated)
    scoring = {name: scorer} if name else scorer
    search = GridSearchCV(Ridge(), {"alpha": [1, 100]}, scoring=scoring, refit=False).fit(X, Y)
    for data in [search, search.cv_results_] if name == "mae" else [search]:
        assert nofluke.compare(data).models[0].name == "alpha=1"
