"""Backtests, games, segmentations and benchmarks, as their scripts save them."""

from itertools import product

import numpy as np
import polars as pl
import pytest
from typed_tables import codes, refusal, study


def grid(score="mae", seed=0, **levels):
    rows = pl.DataFrame(list(product(*levels.values())), schema=list(levels), orient="row")
    return rows.with_columns(**{score: np.random.default_rng(seed).uniform(0.1, 0.9, len(rows))})


def files(folder, make):
    for seed, name in enumerate(("alpha", "beta")):
        make(seed).write_csv(folder / f"{name}.csv")
    return folder


def months(count):
    return [f"{2020 + month // 12}-{month % 12 + 1:02}-01" for month in range(count)]


@pytest.mark.parametrize(
    ("column", "levels", "design"),
    [
        ("cutoff", months(5), "folds"),
        ("phase", months(3), "folds"),
        ("window", range(1, 6), "folds"),
        ("test_year", range(2019, 2023), "folds"),
        ("fold_year", range(2010, 2022), "series"),
        ("test_subject", range(1, 9), "datasets"),
    ],
)
def test_backtest_windows(column, levels, design):
    assert study(grid(model="ab", **{column: levels})).design == design


def test_a_window_length_is_no_backtest():
    assert "does not say what a row is" in refusal(grid(model="ab", window=[5, 10, 20]))


def test_a_model_may_be_called_window():
    table = {"item": range(6), "window": [1, 2, 2, 2, 3, 2], "full": [3, 2, 3, 1, 3, 3]}
    assert study(table).models == ("full", "window")


def test_many_dated_folds_are_a_series():
    table = grid(model="ab", fold=range(14)).with_columns(test_start=pl.Series(months(14) * 2))
    assert study(table).design == "series"
    assert study(table, test_fraction=0.1).design == "folds"


def test_a_column_of_metrics_names_a_wide_tables_score():
    table = grid("ets", dataset="pqrs", metric=["mase", "r2"]).with_columns(theta=pl.col("ets") / 2)
    found = study(table, score="mase")
    assert (found.score, found.higher_is_better, codes(found)) == ("mase", False, [])


def test_quantiles_at_the_foot_are_no_cases(tmp_path):
    labels = [f"scan_{i}" for i in range(40)] + ["Mean", "StdDev", "25quantile", "75quantile"]
    assert len(study(files(tmp_path, lambda seed: grid("dice", seed, Label=labels))).items) == 40


def test_a_flag_is_no_data_set():
    found = study("model,arc,mmlu,gsm,open;a,50.5,60.1,30.2,True;b,55.5,61.2,35.1,False")
    assert found.scores.shape == (3, 2)


def test_numbered_test_problems_are_data_sets():
    table = grid("igd", model="ab", problem=["ZDT1", "ZDT2", "ZDT3"])
    assert study(table).design == "datasets"


@pytest.mark.parametrize(("case", "part"), [("ID", "eye"), ("question_id", "turn")])
def test_the_parts_of_a_case_are_clustered(case, part):
    found = study(grid("accuracy", model="ab", **{case: range(10, 40), part: [1, 2]}))
    assert (found.roles["cluster"], found.roles["item"]) == (case, part)


def test_named_runs_on_shared_items_are_the_models():
    found = study(grid("dice", run=["full", "no_skip"], case=range(20)))
    assert (found.models, found.design) == (("full", "no_skip"), "items")
    assert "names the models" in refusal(grid("dice", run=["run1", "run2"], case=range(20)))


def test_the_truth_is_what_every_model_shares():
    sold = np.tile(np.arange(30.0) * 7 % 31, 2)
    table = grid("prediction", model="ab", item=range(30))
    table = table.with_columns(pl.col("prediction") + sold, units=sold)
    assert study(table, metric="mae").roles["label"] == "units"


def test_actual_and_predicted_quantities(tmp_path):
    def prices(seed):
        table = grid("Predicted Price", seed, **{"Actual Price": np.arange(30) / 7})
        return table.with_columns(Difference=pl.col("Actual Price") - pl.col("Predicted Price"))

    assert study(files(tmp_path, prices), metric="rmse").models == ("alpha", "beta")


def test_duplicates_are_blamed_on_their_cause_alone():
    table = grid("reward", model="ab", seed_id=range(4), season=range(2017, 2022))
    table = table.with_columns(status=pl.Series(["ok", "late", "ok"] * 14).head(40))
    assert "They differ in 'season'. " in refusal(table, score="reward")


def test_ids_beside_a_setting_are_items():
    table = grid("mrr", model="ab", chunk_size=[100, 200], id=[f"q{i}" for i in range(25)])
    assert "--by chunk_size" in refusal(table)


def test_a_count_is_not_taken_for_the_sweep():
    table = grid(model="ab", horizon=["All", "1", "3", "6", "1-3"])
    table = table.with_columns(n=pl.Series([90, 31, 32, 27, 63] * 2))
    assert "--where horizon=All" in refusal(table)


def test_a_curve_that_soon_levels_out():
    noise = np.random.default_rng(0).normal(16, 0.4, (3, 50))
    curves = {f"n{i}": noise[i] + 900 * rate ** np.arange(50) for i, rate in enumerate((0.3, 0.2))}
    assert "learning curves" in refusal({"episode": range(1, 51), **curves})


def test_resamples_across_and_a_file_a_model(tmp_path):
    def resamples(seed):
        table = grid("value", seed, problem_name=["Beef", "Car", "Yoga"], resample=range(5))
        return table.pivot("resample", values="value").rename({"problem_name": "Resamples:"})

    found = study(files(tmp_path, resamples))
    assert (found.models, found.scores.shape) == (("alpha", "beta"), (3, 2))


def test_folds_and_repeats_in_one_name():
    names = [f"Fold{fold}.Rep{repeat}" for fold in range(1, 5) for repeat in (1, 2, 3)]
    found = study(grid(model="ab", Resample=names))
    assert (found.repeats, found.test_fraction) == (3, 0.25)


def test_named_folds_in_a_ragged_grid():
    table = grid(flow=["a_glm", "b_glm", "a_rf"], id=["Fold1", "Fold2", "Fold3"])
    table = table.with_columns(model=pl.col("flow").str.slice(2))
    assert "--model model --model flow" in refusal(table)


def test_files_within_data_sets_are_items():
    table = grid("lof", dataset=["ecg", "nab"], number=range(10)).with_columns(
        iforest=pl.col("lof") ** 2, filename=pl.format("{}_{}.out", "dataset", "number")
    )
    assert len(study(table.drop("number")).items) == 20


@pytest.mark.parametrize(
    "rows", [{"asked": [f"Why {x}?" for x in "abcdef"]}, {"name": np.arange(40) ** 2}]
)
def test_questions_and_query_numbers_are_items(rows, tmp_path):
    assert study(files(tmp_path, lambda seed: grid("ndcg", seed, **rows))).design == "items"


@pytest.mark.parametrize(
    ("name", "higher"),
    [
        ("brier_skill_score", True),
        ("time_saved", True),
        ("efficiency_loss", False),
        ("rank_ic", True),
        ("Rank-1", True),
        ("rank_mean", False),
        ("rank_of_gold", False),
    ],
)
def test_a_later_word_can_turn_the_direction(name, higher):
    assert study(grid(name, model="ab", dataset="pqr"), score=name).higher_is_better == higher


def test_standings_are_no_scores():
    table = "agente,J,V,E,D;x,20,17,1,2;y,20,8,0,12;z,20,3,1,16"
    assert "'V', 'E' and 'D' add up to 'J'" in refusal(table)


def test_windows_within_targets():
    table = grid("rmse", model="ab", target=["co", "no2", "o3"], origin=range(4))
    found = study(table.with_columns(n_test=np.tile(np.arange(400, 412), 2)))
    assert (found.roles["dataset"], found.roles["fold"]) == ("target", "origin")


def test_horizons_are_no_runs():
    assert "--where horizon=1" in refusal(grid(model="ab", dataset="pqr", horizon=[1, 2, 3]))


def test_a_protocol_is_no_fold():
    table = grid(model="ab", split_type=["random", "grouped"], fold=range(5))
    assert "They differ in 'split_type'" in refusal(table)


def test_an_expected_class_is_the_truth():
    expected = list("xyz") * 4
    table = {"Expected topic": expected, "rules": sorted(expected), "bert": expected}
    assert study(table).roles["label"] == "Expected topic"


def test_a_winners_name_outranks_its_number():
    rows = "a,b,win,0,a;b,a,win,0,b;a,b,win,1,b;b,a,win,1,a"
    found = study(f"player_1,player_2,result,winner_seat,winner_name;{rows}")
    assert found.roles["winner"] == "winner_name"


def test_runs_may_tune_themselves():
    assert "--run seed" in refusal(
        grid("lr", model="ab", fold=range(3), seed_id=[1, 2]).with_columns(f1=pl.col("lr") / 2)
    )


def test_votes():
    assert study({"id": list("abcd"), "better": ["new", "old", "tie", "new"]}).design == "battles"
    assert "who competed" in refusal({"rater": list("abcd"), "winner": ["x", "y", "z", "x"]})


def test_records_grouped_under_their_model():
    rows = grid(task="pqr").to_dicts()
    found = study([{"model": name, "results": rows} for name in "ab"])
    assert found.scores.shape == (3, 2)


def test_episodes_of_a_monitor_are_steps(tmp_path):
    def episodes(seed):
        return grid("r", seed, t=np.arange(30) / 3).select("r", pl.lit(20).alias("l"), "t")

    assert "one run of alpha and beta" in refusal(files(tmp_path, episodes))


def test_hyperfines_csv():
    table = "command,mean,stddev,median,user,system;a,1.2,.1,1.1,.9,.2;b,.4,.05,.4,.3,.1"
    found = study(table, n=10)
    assert (found.models, found.higher_is_better) == (("a", "b"), False)
