"""The trials of searches: how their tables are read, and the best score to expect."""

import pickle
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from scipy import stats

import nofluke
from nofluke.stats.expected_best import expected_best, plausible_bests

SCORES = np.array([0.72, 0.91, 0.85, 0.85, 0.66, 0.79, 0.88])


def optuna(values, name="value", **more):
    n = len(values)
    return {
        "number": np.arange(n),
        name: values,
        "params_lr": np.geomspace(1e-4, 1, n),
        "params_model": ["a", "b"] * (n // 2) + ["a"] * (n % 2),
        "state": ["COMPLETE"] * n,
    } | more


def read(table, **options):
    return nofluke.compare(table, resamples=400, **options).to_dict()


@pytest.mark.parametrize("best", [max, min])
def test_the_expected_best_is_the_mean_over_all_subsets(best):
    found = read(optuna(SCORES), higher_is_better=best is max)
    (curve,) = found["tuning"]
    expected = [np.mean([best(each) for each in combinations(SCORES, k)]) for k in range(1, 8)]
    assert (found["design"], found["unit"], curve["trials"]) == ("trials", "trial", [*range(1, 8)])
    assert curve["estimate"] == pytest.approx(expected)
    assert np.all(np.less(curve["low"], expected))
    assert np.all(np.greater(curve["high"], expected))
    assert {key: curve[key][-1] for key in ("low", "high")}.items() <= found["models"][0].items()


def test_the_expected_best_matches_opda():
    """From EmpiricalDistribution.u_tuning_curve in opda 0.8.0."""
    theirs = [0.032322321745535, 0.442836164355845, 0.895233856129769, 0.994581388463257]
    assert expected_best(np.sin(np.arange(60)), np.array([1, 2, 7, 30])) == pytest.approx(theirs)


def test_a_long_search_has_the_band_of_its_law():
    rng = np.random.default_rng(0)
    draws = plausible_bests(rng.exponential(size=20_000), np.array([1, 10]), 2000, rng)
    assert draws.mean(axis=1) == pytest.approx([1, np.sum(1 / np.arange(1, 11))], rel=0.02)
    assert draws[0].std() == pytest.approx(20_000**-0.5, rel=0.1)


def test_pruned_failed_and_diverged_trials_do_not_count():
    states = ["COMPLETE"] * 8 + ["PRUNED", "FAIL", "TrialState.RUNNING"]
    found = read(optuna([*SCORES, -np.inf, 0.99, None, None], state=states))
    assert (found["n"], found["models"][0]["estimate"]) == (7, 0.91)
    assert "2 failed, 1 pruned and 1 unfinished" in found["caveats"][-1]["message"]


@pytest.mark.parametrize(
    ("table", "higher", "is_guess"),
    [
        (optuna(SCORES, "value_loss"), False, False),
        (optuna(SCORES, user_attrs_rmse=SCORES, user_attrs_r2=1 - SCORES), False, False),
        (optuna([*SCORES, None], **{"User Attrs MAE": [*SCORES, 9]}), False, False),
        (optuna(5 - np.log(np.arange(1, 21))), False, True),
        (optuna(5 + np.log(np.arange(1, 21))), True, True),
        (optuna([3, 2, 4, 7, 8, 9], state=["COMPLETE"] * 3 + ["PRUNED"] * 3), False, True),
        (optuna(SCORES), True, True),
    ],
)
def test_the_direction_comes_from_names_or_else_from_the_search(table, higher, is_guess):
    found = read(table)
    assert (found["higher_is_better"], bool(found["guesses"])) == (higher, is_guess)


@pytest.mark.parametrize(
    ("table", "options", "says"),
    [
        (optuna(10 * SCORES), {}, "raised or lowered"),
        (optuna(SCORES, "values_0", values_1=SCORES), {}, "several scores"),
        (optuna(SCORES), {"budget": 8}, "at most 7"),
        (optuna(SCORES), {"picked": True}, "has just one"),
        (optuna(SCORES, dataset=[*"aaabbbb"]), {}, "must not be pooled"),
        (optuna(SCORES, number=[0, 1, 2, 3, 0, 1, 2]), {}, "a trial has one score"),
    ],
)
def test_what_the_table_does_not_say_is_asked(table, options, says):
    with pytest.raises(nofluke.NoflukeError, match=says):
        read(table, **options)


def test_the_dashboards_csv_with_two_objectives():
    table = {"Number": range(7), "State": ["COMPLETE"] * 7, "accuracy": SCORES, "latency": SCORES}
    found = read(table | {"Param lr": SCORES**2}, score="latency")
    assert found["models"][0]["estimate"] == 0.66


def ray(**more):
    return {
        "loss": np.append(SCORES + 1, SCORES),
        "done": [False] * 7 + [True] * 7,
        "training_iteration": [1] * 7 + [2] * 7,
        "trial_id": [f"12e45_{i:05}" for i in range(7)] * 2,
        "time_total_s": np.arange(14) + 0.5,
        "config/lr": np.tile(SCORES**2, 2),
    } | more


def test_a_ray_trial_is_scored_by_its_last_report():
    found = read(ray(), budget=1)
    assert (found["n"], found["higher_is_better"]) == (7, False)
    assert found["models"][0]["estimate"] == pytest.approx(SCORES.mean())


def test_a_ray_grid_of_models_and_seeds_is_no_search():
    table = {"trial_id": [*"abcdef"], "accuracy": SCORES[:6], "config/model": [*"xxxyyy"]}
    found = read(table | {"config/seed": [0, 1, 2] * 2}, model="config/model", run="config/seed")
    assert found["design"] == "runs"


def test_methods_are_compared_at_an_equal_budget(tmp_path):
    rng = np.random.default_rng(1)
    scores = {"long": rng.uniform(0.5, 0.8, 90), "short": rng.uniform(0.85, 0.9, 20)}
    for name, values in scores.items():
        pl.DataFrame(optuna(values, "value_accuracy")).write_csv(tmp_path / f"{name}.csv")
    result = pickle.loads(pickle.dumps(nofluke.compare(sorted(tmp_path.iterdir()), resamples=400)))
    (pair,) = result.pairs
    gap = scores["short"].max() - expected_best(scores["long"], np.array([20]))[0]
    assert (pair.a, pair.verdict, pair.difference) == ("short", "better", pytest.approx(gap))
    assert [caveat.code for caveat in result.caveats] == ["adaptive_trials"]
    result.report(tmp_path / "report.md")
    assert "Tang" in (tmp_path / "report.md").read_text()


def test_repeated_searches_are_runs_scored_by_their_first_trials():
    scores = np.random.default_rng(2).random((2, 4, 10))
    sampler, seed, number = np.indices(scores.shape).reshape(3, -1)
    table = optuna(scores.ravel(), "value_f1", number=number, sampler=sampler, seed=seed)
    found = read(pl.DataFrame(table).reverse(), budget=6)
    expected = stats.ttest_ind(*scores[:, :, :6].max(axis=2), equal_var=False)
    assert (found["unit"], found["n"], found["caveats"]) == ("run", 4, [])
    assert found["pairs"][0]["pvalue"] == pytest.approx(expected.pvalue)


def test_trials_that_do_not_vary_bound_nothing():
    table = {"model": [*"aaabbb"], "t": [1, 2, 3] * 2, "f1": [0.5] * 3 + [0.1, 0.2, 0.3]}
    (pair,) = read(table, trial="t")["pairs"]
    assert (pair["verdict"], pair["pvalue"], pair["low"]) == ("inconclusive", 1, None)


def test_repeats_called_trials_are_no_search_though_each_data_set_has_its_own_setting():
    model, dataset, trial = np.indices((2, 6, 3)).reshape(3, -1)
    table = {"model": model, "dataset": dataset, "trial": trial, "params_c": dataset + model / 2}
    assert read(table | {"accuracy": np.sin(np.arange(36)) ** 2})["design"] == "datasets"
