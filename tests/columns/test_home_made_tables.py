"""Tables that people's own scripts write: searches, sweeps, lists in cells, rows that sum up."""

import json
from itertools import product

import numpy as np
import pytest
from typed_tables import codes, refusal, study

import nofluke


def uniform(count, seed=0):
    return np.random.default_rng(seed).uniform(0.5, 0.9, count).round(4).tolist()


def grid(score="accuracy", **levels):
    rows = list(product(*levels.values()))
    columns = dict(zip(levels, map(list, zip(*rows, strict=True)), strict=True))
    return columns | {score: uniform(len(rows))}


def test_trials_with_settings_of_their_own_are_a_search():
    table = grid("mae", model="ab", trial=range(5))
    assert study(table).design == "runs"
    assert study(table | {"params": [f"{{'c': {i}}}" for i in range(10)]}).design == "trials"
    assert study(table | {"params": ["{'c': 1}"] * 5 + ["{'c': 2}"] * 5}).design == "runs"


def test_symbols_are_settings_only_beside_trials_and_their_score():
    drawn = {"C": uniform(10, 1), "gamma": uniform(10, 2)}
    assert study(grid(model="ab", trial=range(5)) | drawn).design == "trials"
    assert study({"trial": range(10), "B": uniform(10)} | drawn).models == ("B", "C", "gamma")


def test_a_trait_of_the_items_is_no_column_of_models():
    table = {"sex": list("ffmffmfmff"), "outcome": [0, 1] * 5, "marker": uniform(10)}
    found = nofluke.interval(table, metric="auc", label="outcome", prediction="marker")
    marks = np.array(table["marker"])
    assert found.estimate == pytest.approx(np.mean(marks[1::2, None] > marks[::2]))


def test_a_grid_of_settings_without_models_is_a_search():
    found = study(grid("val_rmse", max_depth=(2, 4, 8), min_samples_leaf=(1, 5)))
    assert (found.design, found.higher_is_better) == ("trials", False)


def test_a_schedule_is_no_search():
    log = {"epoch": range(8), "lr": uniform(8, 1), "momentum": uniform(8, 2), "loss": uniform(8)}
    assert "names the models" in refusal(log)


@pytest.mark.parametrize(
    ("column", "levels"),
    [
        ("condition", ("clean", "20 dB", "10 dB", "-5 dB")),
        ("condition", ("10%", "25%", "50%")),
        ("task", ("0-shot", "1-shot", "5-shot")),
        ("dataset", ("original", "q90", "q50")),
        ("train_size", (100, 300, 900)),
        ("noise", (0.1, 0.2, 0.4)),
        ("N", (100, 300, 900)),
    ],
)
def test_the_levels_of_a_sweep_are_no_data_sets(column, levels):
    table = grid(model=("svm", "knn"), **{column: levels})
    assert "levels of a setting" in refusal(table)


def test_a_sweep_down_the_side_or_across_the_top():
    table = {"noise": [0.1, 0.2, 0.4], "svm": uniform(3), "knn": uniform(3, 1)}
    assert "--where noise=0.4" in refusal(table)
    assert study(table, design="datasets").models == ("knn", "svm")
    assert "levels of a setting" in refusal("model,0dB,5dB,10dB; a,.1,.2,.3; b,.2,.3,.5")


def test_seeds_at_each_level_are_compared_by_level():
    table = grid(model="ab", budget=("5pct", "10pct", "20pct", "50pct"), seed=range(3))
    assert "--by budget" in refusal(table)
    assert study(table, where="budget=5pct").design == "runs"


@pytest.mark.parametrize("names", [("cifar10", "cifar100"), ("ZDT1", "ZDT4"), ("n20", "n50")])
def test_numbered_data_sets_are_no_sweep(names):
    assert study(grid(model="ab", dataset=names)).design == "datasets"


def listed(name):
    return {
        model: {name: uniform(4, seed), "f1_mean": 0.7 + seed / 10, "f1_std": 0.1}
        for seed, model in enumerate(("svm", "knn"))
    }


@pytest.mark.parametrize(("name", "design"), [("fold_f1", "folds"), ("f1_per_seed", "runs")])
def test_a_list_of_scores_beside_its_mean(name, design):
    found = study(listed(name))
    assert (found.design, found.score, found.models) == (design, name, ("knn", "svm"))
    assert study(listed(name), score="f1").design == design
    assert study(listed(name), n=4).design == "summaries"


def test_a_list_that_does_not_say_what_it_holds():
    assert "--design runs" in refusal(listed("scores"))
    assert study(listed("scores"), design="folds").design == "folds"
    assert "--n" in refusal(listed("per_class_f1"))


def test_a_mean_and_spread_by_model_are_no_data_sets():
    figures = {"a": {"f1_mean": 0.9, "f1_std": 0.01}, "b": {"f1_mean": 0.8, "f1_std": 0.02}}
    assert study(figures, n=5).design == "summaries"


def test_a_confusion_matrix_holds_no_runs():
    def scores(seed):
        own = zip("pqr", uniform(3, seed), strict=True)
        return {task: {"accuracy": score, "confusion": [[1, 2], [3, 4]]} for task, score in own}

    assert "run" not in study({"a": scores(0), "b": scores(1)}).roles


def test_seeds_in_names_on_several_data_sets():
    names = [f"{model} (Seed {seed})" for model in "ab" for seed in (1, 2)]
    assert study(grid(model=names, dataset="pqr")).models == ("a", "b")


def test_rows_that_are_no_fold_or_data_set():
    found = study(grid(model="ab", fold=(0, 1, 2, -1)))
    assert (found.test_fraction, codes(found)) == (pytest.approx(1 / 3), ["totals_left_out"])
    assert study(grid(model="ab", scope=("overall", *"pqr"))).datasets == tuple("pqr")
    assert "ALL" in study(grid(model="ab", dataset=("ALL", *"pqr"))).datasets


def test_a_difference_of_two_models_is_no_model():
    a, b = np.array(uniform(5)), np.array(uniform(5, 1))
    table = {"dataset": list("pqrst"), "a": a, "b": b, "Diff-Net": uniform(5, 2)}
    assert study(table | {"abs_diff": abs(a - b)}).models == ("a", "b", "Diff-Net")


def test_settings_tell_apart_the_rows_of_one_model():
    summaries = "model,depth,auc,sd; rf,2.0,.7,.01; rf,4.0,.8,.02; nb,,.6,.01"
    assert "--model model --model depth" in refusal(summaries, n=5)
    folds = "model,k,fold1,fold2,fold3; knn,3,.1,.2,.3; knn,9,.2,.3,.5; nb,,.3,.5,.6"
    assert study(folds, model=["model", "k"]).design == "folds"


def test_graded_scenarios_are_items():
    table = grid(system="ab", scenario_id=("H01", "H02", "H03")) | {"accuracy": [4, 3, 5, 2, 3, 3]}
    assert study(table).design == "items"


def test_a_remark_in_every_row_names_no_model():
    table = {"prompt_id": list("pqrspq"), "source": list("aaaabb"), "reason": list("uvwxyz")}
    assert study(table | {"score": uniform(6)}, missing="drop").models == ("a", "b")


def test_a_summary_in_spanish():
    table = "modelo,metrica,media,desviación; a,rmse,3.1,.2; b,rmse,2.5,.1; a,r2,.5,.1; b,r2,.6,.1"
    found = study(table, score="rmse", n=5)
    assert (found.design, found.higher_is_better) == ("summaries", False)


def test_a_drop_is_bad():
    assert not study(grid("accuracy_drop", model="ab", seed=range(3))).higher_is_better


def test_the_subsets_of_an_mteb_task(tmp_path):
    for seed, model in enumerate("ab"):
        (tmp_path / model).mkdir()
        own = [{"cos_sim": {"spearman": score}} for score in uniform(3, seed)]
        for task, test in {"One": own[0], "Two": {"en-de": own[1], "fr": own[2]}}.items():
            text = json.dumps({"mteb_version": "1", "test": test})
            (tmp_path / model / f"{task}.json").write_text(text)
    assert "--dataset file --dataset subset" in refusal(tmp_path)
    assert study(tmp_path, dataset=["file", "subset"]).datasets == (
        "One",
        "Two / en-de",
        "Two / fr",
    )


def test_a_summary_in_french():
    table = "modèle,f1 (moyenne),f1 (écart-type); a,.7,.02; b,.6,.01"
    assert study(table, n=5).roles["sd"] == "f1 (écart-type)"


def test_headers_that_join_a_task_and_a_model():
    table = {name: uniform(9, seed) for seed, name in enumerate(("p|svm", "p|knn", "q|svm"))}
    table |= {"q|knn": uniform(9, 3), "fold": range(9)}
    assert len(study(table).models) == 4
    table |= {name: np.array(table[name]) - 0.4 for name in ("q|svm", "q|knn")}
    assert "--score p" in refusal(table)
    assert study(table, score="p").models == ("knn", "svm")


def test_the_truth_is_headed_like_the_models():
    table = "item,gold_label,gold_match,a_match,b_match; 1,x,1,1,0; 2,y,0,1,0; 3,x,1,1,1"
    assert "--label gold_match --only a_match --only b_match" in refusal(table)


def test_a_list_takes_its_name_from_the_mean_beside_it():
    found = study({m: {"folds": uniform(4, i), "mean_rmse": 0.7} for i, m in enumerate("ab")})
    assert (found.score, found.higher_is_better, found.direction_guess) == ("rmse", False, None)


def test_listed_scores_may_be_text():
    table = {m: {"fold_f1": [f"0.{i}", "0.5", "0.7"], "mean": 0.5} for i, m in enumerate("ab")}
    assert study(table).design == "folds"


@pytest.mark.parametrize("options", [{}, {"metric": "rmse"}])
def test_a_poor_forecaster_is_not_taken_for_the_truth(options):
    rng = np.random.default_rng(0)
    sales = rng.normal(50, 5, 200)
    noises = {"sales": 0, "new": 0.5, "old": 0.8, "tiny": 1.6}
    table = {name: sales + rng.normal(0, sd, 200) for name, sd in noises.items()}
    assert "predictions of one of them" in (message := refusal(table, **options))
    assert all(f"--label {name}" in message for name in noises)


def test_dates_are_the_time_though_one_model_has_few_of_them():
    days = np.datetime_as_string(np.arange(60) + np.datetime64("2024-01-01")).tolist()
    table = {"model": ["a"] * 60 + ["b"] * 20, "date": days + days[:20], "loss": uniform(80)}
    assert "--dataset" not in refusal(table)
    assert study(table, missing="drop").design == "series"


def test_the_grids_of_several_models_can_be_searches():
    table = grid(model=("cnn", "rnn"), hidden_size=(64, 128), n_layers=(1, 2))
    assert "--design trials" in refusal(table)
    assert study(table, design="trials").models == ("cnn", "rnn")


@pytest.mark.parametrize(("topics", "clusters"), [(4, 0), (20, 20)])
def test_a_handful_of_topics_are_no_prompts(topics, clusters):
    table = {"model_a": ["x", "y"] * 30, "model_b": ["y", "x"] * 30}
    table |= {"winner": ["model_a", "model_b", "tie"] * 20}
    found = study(table | {"topic": [f"t{row % topics}" for row in range(60)]})
    assert len(found.clusters) == clusters


@pytest.mark.parametrize(("header", "leader"), [("a_wins", "0"), ("winner", "1")])
def test_a_header_that_names_a_side_holds_no_model_numbers(header, leader):
    table = {"model_a": [0] * 40, "model_b": [1] * 40, header: [1, 1, 1, 0] * 10}
    assert nofluke.compare(table, first="model_a", second="model_b").models[0].name == leader
