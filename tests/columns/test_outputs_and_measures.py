"""Columns that look like models, and are a model's outputs, bounds or measures."""

import numpy as np
import pytest
from typed_tables import codes, refusal, study

import nofluke


def uniform(count, seed=0):
    return np.random.default_rng(seed).uniform(size=count)


def estimates(table, **options):
    models = nofluke.compare(table, **options).to_dict()["models"]
    return {model["name"]: model["estimate"] for model in models}


LABELS = (uniform(40) < 0.5) * 1
A, B = (np.abs(LABELS - uniform(40, seed) ** 2) for seed in (1, 2))


@pytest.mark.parametrize("kind", ["score", "proba"])
def test_the_metric_chooses_between_classes_and_scores(kind):
    table = {"y_true": LABELS, "a_pred": A.round(), f"a_{kind}": A}
    table |= {"b_pred": B.round(), f"b_{kind}": B}
    assert estimates(table) == pytest.approx(
        {"a_pred": np.mean(A.round() == LABELS), "b_pred": np.mean(B.round() == LABELS)}
    )
    assert study(table, metric="auc").models == (f"a_{kind}", f"b_{kind}")


def test_the_truth_is_no_model_beside_scores():
    assert "--metric auc" in refusal({"y_true": LABELS, "a_score": A, "b_score": B})


def test_a_column_of_probabilities_for_each_class():
    table = {"label": np.where(LABELS, "dog", "cat"), "a_cat": 1 - A, "a_dog": A}
    table |= {"b_cat": 1 - B, "b_dog": B}
    assert estimates(table)["a"] == pytest.approx(np.mean(A.round() == LABELS))
    brier = estimates(table, metric="brier", positive="dog")
    assert brier["b"] == pytest.approx(np.mean((B - LABELS) ** 2))


def test_three_classes_in_a_long_table():
    chances = np.random.default_rng(0).dirichlet([1, 1, 1], 60)
    labels = np.tile(np.arange(30) % 3, 2)
    table = {"model": ["a"] * 30 + ["b"] * 30, "item": [*range(30)] * 2, "label": labels}
    table |= {f"p{k}": chances[:, k] for k in range(3)}
    assert estimates(table)["b"] == pytest.approx(np.mean((chances.argmax(1) == labels)[30:]))


def test_numbered_models_are_not_classes():
    assert study({"label": LABELS, "m0": A, "m1": B}, metric="auc").models == ("m0", "m1")


def test_ends_of_an_interval_are_known_by_what_lies_between():
    table = {"actual": 5 * A, "arima_forecast": B, "ets_forecast": A + B}
    table |= {"arima_ci_low_exact": B - 1, "arima_ci_high_exact": B + 1}
    assert study(table, metric="mae").models == ("arima_forecast", "ets_forecast")
    efforts = {"gpt_low": A / 4, "gpt_medium": A / 2, "gpt_high": A}
    assert len(study(efforts, design="datasets").models) == 3


def test_a_judges_criteria_are_not_models():
    table = {"prompt_id": [*range(20)] * 2, "source": ["base"] * 20 + ["tuned"] * 20}
    table |= {"helpfulness": A, "correctness": B, "clarity": A * B}
    assert "could be the score: helpfulness" in refusal(table)
    assert study(table, score="clarity").models == ("base", "tuned")


def test_several_columns_that_could_name_the_models():
    table = {"network": ["x", "y", "z", "w"] * 10, "strategy": ["p"] * 20 + ["q"] * 20}
    table |= {"iters": [600, 1200] * 20, "best_cost": A}
    assert "--model strategy" in refusal(table, design="datasets")


def test_ids_with_a_few_stems_are_items():
    keys = [f"wiki:{language}:{number}" for language in ("sw", "te") for number in range(60)]
    assert study({"key": keys, "bm25": uniform(120), "dense": uniform(120, 1)}).design == "items"


def test_images_within_data_sets_are_items_unless_they_recur():
    table = {"Methode": ["a"] * 20 + ["b"] * 20, "Quelle": (["x"] * 10 + ["y"] * 10) * 2, "dice": A}
    names = [f"{number}.png" for number in range(20)]
    assert study(table | {"Bild": [*names[:19], names[0]] * 2}).design == "items"
    assert "differ in 'Quelle' and 'Bild'" in refusal(table | {"Bild": names[:10] * 4})


def test_a_mean_and_its_sd_in_a_unit():
    found = study("algorithm,runs,mean_seconds,sd_seconds,ci95_seconds; a,30,2,.5,.2; b,30,3,.4,.1")
    assert (found.score, found.sds.tolist()) == ("mean_seconds", [0.5, 0.4])


def test_wins_of_agents_as_counts():
    table = {"Agent_1": ["a", "b"], "Agent_2": ["b", "a"]}
    table |= {"Agent_1_Wins": [60, 45], "Agent_2_Wins": [40, 55]}
    assert nofluke.compare(table).to_dict()["n"] == 200


def test_tasks_that_list_their_passes_first_are_not_in_time():
    table = {"task": ["x"] * 40 + ["y"] * 5, "item": [*range(40), *range(5)]}
    table |= {m: [1] * k + [0] * (40 - k) + [1, 0, 0, 0, 0] for m, k in (("a", 36), ("b", 28))}
    assert "items_in_order" not in codes(study(table))


def test_the_truth_is_no_model_beside_grades():
    table = {"item": range(40), "label": LABELS, "a_score": (5 * A).round(), "b_score": B.round()}
    assert study(table).models == ("a_score", "b_score")
    assert "label" not in study(table).roles


def test_residuals_are_not_forecasts():
    actual = 40 + 10 * uniform(40)
    table = {"actual": actual, "arima": actual + A, "arima_residual": -A}
    table |= {"ets": actual - B, "ets_error": B}
    assert study(table, metric="mae").models == ("arima", "ets")


def test_statistics_of_timings():
    found = study("method,runs,mean_time,std_time,min_time,max_time; a,9,2,.5,1,3; b,9,3,.4,2,4")
    assert found.score == "mean_time"
    assert "one score for each model" in refusal("method,p50_ms,p99_ms; a,1.9,4.2; b,2.8,5.5")
