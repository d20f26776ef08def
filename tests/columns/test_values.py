"""Roles that come from the values and the structure, and readings that the values rule out."""

import io

import numpy as np
import polars as pl
import pytest
from scipy.stats import norm
from typed_tables import codes, columns, refusal, study

import nofluke


def noise(*shape):
    return np.random.default_rng(0).normal(size=shape)


def grid(**levels):
    """A row for each combination."""
    frame = pl.DataFrame({"_": [0]})
    for name, values in levels.items():
        frame = frame.join(pl.DataFrame({name: list(values)}), how="cross")
    return frame.drop("_")


def scored(frame, name="acc"):
    return frame.with_columns(pl.Series(name, 0.5 + noise(len(frame)) / 20))


def benchmark(rows=30, **more):
    """Three models whose scores follow each data set's difficulty."""
    scores = np.linspace(0.2, 0.8, rows)[:, None] + noise(rows, 3) / 50
    names = {"dataset": [f"set {row}" for row in range(rows)]}
    return names | dict(zip("abc", scores.T, strict=True)) | more


def curves(steps=40, runs=3):
    frame = grid(model="ab", seed=range(runs), x=range(steps))
    return frame.with_columns(reward=pl.col("x") / steps + noise(len(frame)) / 30)


@pytest.mark.parametrize(
    ("headers", "guessed"),
    [
        (("framework", "function", "ExecutionId"), []),
        (("Verfahren", "Datensatz", "Lauf"), []),
        (("u", "v", "w"), ["dataset", "run"]),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_a_grid_gives_the_roles(headers, guessed, order):
    levels = ["svm", "knn"], ["iris", "wine", "glass", "zoo"], range(3)
    found = study(
        scored(grid(**dict(list(zip(headers, levels, strict=True))[::order])), "Genauigkeit")
    )
    assert (found.models, len(found.datasets), found.averaged) == (("knn", "svm"), 4, (3, 3))
    assert [guess.about for guess in found.guesses] == guessed


def test_a_counter_that_shifts_the_scores_is_no_run():
    frame = scored(grid(model="ab", dataset="pqrstuvw", k=range(4)))
    assert study(frame).roles["run"] == "k"
    assert "differ in 'k'" in refusal(frame.with_columns(acc=pl.col("acc") + pl.col("k") / 10))


def test_models_down_the_side_of_a_wide_table():
    found = study(",iris,wine,zoo; svm,.1,.2,.3; knn,.2,.3,.5")
    assert (found.models, found.datasets) == (("knn", "svm"), ("iris", "wine", "zoo"))


def test_details_beside_an_unknown_score_are_not_the_score():
    frame = scored(grid(model="ab", dataset="pqrs"), "zeta").with_columns(
        weight=pl.Series([1.5] * 4 + [2.5] * 4), level=pl.Series([0.1, 0.2, 0.3, 0.4] * 2)
    )
    assert study(frame).score == "zeta"
    assert "fixed for each model" in refusal(
        frame.drop("zeta", "level").with_columns(pl.col("weight") * 2)
    )


def test_descriptions_of_the_rows_are_not_models():
    rng = np.random.default_rng(1)
    table = benchmark(
        ts_len=rng.integers(100, 9000, 30), skew=rng.random(30), n_peaks=rng.integers(2, 9, 30)
    )
    table |= {f"{name}2": table[name] + 0.01 for name in "abc"}
    ordered = {
        name: table[name]
        for name in ("dataset", "a", "b", "c", "a2", "b2", "c2", "ts_len", "skew", "n_peaks")
    }
    found = study(ordered)
    assert found.models == ("a", "a2", "b", "b2", "c", "c2")
    assert "'skew'" in found.guesses[-1].message


def test_a_doubtful_column_is_asked_about():
    assert "'heft' are unlike" in refusal(benchmark(heft=900 + 50 * np.cos(np.arange(30) * 2.0)))


def test_a_model_that_is_far_worse_is_still_a_model():
    table = benchmark()
    assert len(study(table | {"d": table["a"] * 7}).models) == 4
    assert len(study(table | {"d": np.zeros(30)}).models) == 4


@pytest.mark.parametrize("ends", [("-lo-90", "-hi-90"), ("__MIN", "__MAX"), ("_lower", "_upper")])
def test_bounds_are_not_models(ends):
    table = benchmark()
    table |= {"a" + ends[0]: table["a"] - 0.1, "a" + ends[1]: table["a"] + 0.1}
    assert study(table).models == ("a", "b", "c")


def test_a_model_may_be_named_like_a_bound():
    table = benchmark()
    assert len(study(table | {"a_min": table["b"], "a_max": table["c"]}).models) == 5


@pytest.mark.parametrize("truth", ["Real price", "y", "SalePrice"])
def test_the_truth_is_not_a_model(truth):
    signal, luck, *own = noise(5, 200)
    table = {"id": range(200), truth: 50 + 10 * signal + 4 * luck}
    table |= {name: 50 + 10 * signal + error for name, error in zip("abc", own, strict=True)}
    assert "--metric" in refusal(table, design="items")
    found = study(table, metric="mae")
    assert (found.models, found.roles["label"]) == (("a", "b", "c"), truth)


@pytest.mark.parametrize("header", ["", "name", "dataset"])
def test_hundreds_of_passes_and_failures_are_items(header):
    table = {header: [f"repo{row % 7}__x-{row}" for row in range(150)]}
    assert study(table | dict(zip("ab", noise(2, 150) > 0, strict=True))).design == "items"


def test_scans_are_items_and_optimisers_problems_are_data_sets():
    assert (
        study(scored(grid(model="ab", scan_file=[f"{i}x.nii.gz" for i in range(9)]))).design
        == "items"
    )
    assert (
        study(scored(grid(model="ab", problem=["ZDT1", "DTLZ2", "WFG1"], run=range(3)))).design
        == "datasets"
    )


@pytest.mark.parametrize("header", ["step", "Epoch", "trainer/global_step", "iteration", "round"])
def test_steps_are_not_runs(header):
    assert "one run of a and b" in refusal(curves(runs=1).drop("seed").rename({"x": header}))
    found = study(curves().drop("seed").rename({"x": header}))
    assert (found.roles["step"], found.runs[0]) == (header, ("1", "2", "3"))


def test_an_option_overrules_the_values_with_a_caveat():
    assert codes(study(curves(runs=1).drop("seed"), run="x")) == ["reading_in_doubt"]


def test_numbered_runs_without_a_trend_are_runs():
    assert study(scored(grid(model="ab", iteration=range(40)))).design == "runs"


def test_the_times_at_which_runs_began_select_nothing():
    starts = [f"2024-01-{day:02} 10:00" for day in range(1, 21)]
    frame = scored(grid(model="ab", seed=range(10))).with_columns(started=pl.Series(starts))
    assert study(frame).design == study(frame.drop("seed"), design="runs").design == "runs"


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("number,value,params_depth; 0,.5,3; 1,.6,4", "2 finished trials"),
        ("model,item,judge,gold; a,1,1,; a,2,0,1; b,1,1,; b,2,1,0", "judge"),
    ],
)
def test_other_kinds_are_refused_for_what_they_are(table, words):
    assert words in refusal(table)


@pytest.mark.parametrize("header", ["{score}_{model}", "{model} {score}", "{model} ({score})"])
def test_headers_that_join_a_score_and_a_model(header):
    names = [header.format(score=s, model=m) for m in ("GCN_x", "GAT") for s in ("ACC", "RMSE")]
    table = f"seed,{','.join(names)}; 1,.1,2,.3,4; 2,.2,3,.5,6"
    assert "--score ACC" in refusal(table)
    found = study(table, score="rmse")
    assert (found.models, found.higher_is_better, found.guesses) == (("GAT", "GCN_x"), False, ())
    assert found.scores[0].tolist() == [4, 6]


def test_a_files_name_may_say_what_its_rows_are(tmp_path):
    (path := tmp_path / "kfold_accuracy.csv").write_text("a,b\n.1,.2\n.3,.5\n.2,.6\n")
    found = study(path)
    assert (found.design, [guess.taken for guess in found.guesses]) == ("folds", ["folds"])


@pytest.mark.parametrize(
    "table",
    [
        "model,elo,se; a,1210,5; b,1200,2.5",
        "model,elo,ci95_low,ci95_high; a,1210,1200.2,1219.8; b,1200,1195.1,1204.9",
        "model,elo,95% CI; a,1210,+9.8/-9.8; b,1200,+5.9/-3.9",
        "model,elo,95% CI; a,1210,9.8; b,1200,4.9",
        "model,elo; a,1210 [1200.2 to 1219.8]; b,1200 [1195.1 to 1204.9]",
    ],
)
def test_a_leaderboard_with_errors_or_intervals(table):
    (pair,) = nofluke.compare(columns(table)).pairs
    assert pair.pvalue == pytest.approx(2 * norm.sf(10 / np.hypot(5, 2.5)), rel=1e-3)


def test_an_interval_over_few_runs_is_a_t_interval():
    found = study("model,loss,lower,upper,n; a,1,0.5,1.5,5; b,2,1,3,5")
    assert found.sds == pytest.approx(np.array([0.5, 1]) / 2.776445 * np.sqrt(5))


def test_what_is_removed_is_named():
    frame = scored(grid(model="abc", dataset="pqrs")).with_columns(big=pl.col("model") == "c")
    frame = frame.with_columns(acc=pl.when(pl.int_range(12) > 0).then("acc"))
    result = nofluke.compare(frame, where={"big": False}, missing="drop")
    assert "Left out  the model c" in str(result)
    assert (
        "the model c, by choice of rows; and the data set p, for missing scores"
        in result.render("html")
    )
    assert len(result.to_dict()["left_out"]) == 2


def test_a_task_that_gaps_remove_whole_is_named():
    frame = scored(grid(model="ab", task="pq", item=range(5))).slice(5)
    assert "Nothing is left of the data set p" in str(
        nofluke.compare(frame, missing="drop")
    ).replace("\n    ", " ")


def test_names_that_differ_in_punctuation_are_pointed_out():
    assert codes(study("seed,gpt-4o,GPT_4o; 1,1,2; 2,3,5")) == ["similar_names"]
    assert codes(study("seed,gpt-3.5,gpt-35; 1,1,2; 2,3,5")) == []


def test_read_accounts_for_every_column():
    frame = scored(grid(model="ab", seed=range(3))).with_columns(
        host=pl.lit("x"), size=pl.Series([7] * 3 + [9] * 3), duration=pl.Series(range(10, 16))
    )
    found = {
        use["name"]: (use["role"], use["reason"])
        for use in nofluke.read(frame).to_dict()["columns"]
    }
    assert found == {
        "model": ("model", "by its name"),
        "seed": ("run", "by its name"),
        "acc": ("score", "by its name"),
        "host": (None, "the same in every row that is used"),
        "size": (None, "fixed for each model"),
        "duration": (None, "a total or a detail"),
    }


@pytest.mark.parametrize(
    "table",
    [
        benchmark(),
        {"id": [1, 2, 3], "label": list("xyx"), "a": list("xyy"), "b": list("yyx")},
        {"model": ["a", "b"], "mean": [1, 2], "se": [0.5, 0.2], "n": [4, 5]},
    ],
)
def test_the_tidy_table_gives_the_same_answer(table):
    tidy = pl.read_csv(io.StringIO(nofluke.read(table).render("csv")))
    assert nofluke.compare(tidy).pairs == nofluke.compare(table).pairs


def test_sundry_measures_are_not_models():
    size = np.arange(10, 25)
    table = {"nombre": [f"g{n}" for n in size], "aristas": size**2 * 9, "tiempo": size / 70}
    assert "scales too unlike" in refusal(table | {"memoria": size * 4000, "grado": size + 3})


def test_a_recurring_solver_is_no_data_set():
    frame = pl.DataFrame({"seed": range(12), "best_solver": ["tabu", "ils", "ils"] * 4})
    frame = scored(scored(frame, "density"), "best_cost")
    assert "as in --score best_cost" in refusal(frame)


def test_measured_counts_do_not_complete_a_grid():
    frame = grid(Detector="ab", Descriptor="xy", Frame=range(4))
    frame = frame.with_columns(Keypoints=pl.col("Frame") * 7 + (pl.col("Detector") == "a") * 90)
    assert "Descriptor" in refusal(scored(frame, "Matches"), score="Matches", design="items")


def test_variants_of_one_metric_are_not_data_sets():
    table = {"model": ["a", "b"], "cv_rmse": [3.1, 3.3], "test_like_cv_rmse": [3.5, 3.9]}
    assert "one score for each model" in refusal(table)
    table |= {"seuil": [0.4, 0.7], "temps": [4.8, 9.1], "f1_val": [0.5, 0.4]}
    assert "datasets" not in refusal(table)


def test_advice_stands_where_only_a_number_is_still_needed():
    table = {"model": ["a", "b"], "acc_mean": [95.5, 94.5], "acc_std": [1.9, 2.5]}
    assert "Choose one" in refusal(table | {"f1_mean": [88.4, 85.4], "f1_std": [1.9, 2.2]})


@pytest.mark.parametrize(
    "table",
    [
        "model,item,outcome; a,1,PASS; a,2,pass; b,1,Fail; b,2,pass",
        "question,a,b; 1,correct,incorrect; 2,correct,correct",
    ],
)
def test_pass_and_fail_are_scores(table):
    assert [model.estimate for model in nofluke.compare(columns(table)).models] == [1, 0.5]
