"""Forecasts and learning curves, as scripts and tools lay them out."""

from datetime import date, timedelta
from itertools import product

import numpy as np
import pytest
from typed_tables import codes, refusal, study

RNG = np.random.default_rng(0)
TRUTH = 100 + np.cumsum(RNG.normal(0, 2, 200))


def day(number):
    return str(date(2024, 1, 1) + timedelta(number))


def forecasts(times, **columns):
    """Columns are functions of a row's tuple, whose first part is its time."""
    return [
        {name: of(*row) for name, of in columns.items()}
        | {"actual": TRUTH[row[0]], "ets": TRUTH[row[0]] + 1, "lstm": TRUTH[row[0]] - 2}
        for row in times
    ]


def series(rows, **options):
    found = study(rows, metric="mae", **options)
    assert (found.design, found.models) == ("series", ("ets", "lstm"))
    assert found.scores.mean(axis=1) == pytest.approx([1, 2])
    return found


def test_the_time_is_the_date_forecast_and_not_its_origin():
    rows = forecasts(
        product(range(10, 30), (1, 3)),
        origin=lambda t, h: day(t - h),
        target_date=lambda t, h: day(t),
        horizon=lambda t, h: h,
    )
    found = series(rows)
    assert (found.roles["time"], len(found.times.names)) == ("target_date", 20)
    assert "folds_pooled" not in codes(found)


@pytest.mark.parametrize(
    "columns",
    [
        {"t": lambda t: t},
        {"step": lambda t: t},
        {"year": lambda t: 2020 + t // 12, "month": lambda t: t % 12 + 1},
        {"week": lambda t: f"2024-W{t + 1:02}"},
        {"month": lambda t: date(2020 + t // 12, t % 12 + 1, 1).strftime("%Y %b")},
        {"fold": lambda t: t // 12, "step": lambda t: t % 12 + 1},
        {"origin": lambda t: t // 12 * 12, "h": lambda t: t % 12 + 1},
    ],
)
def test_times_that_are_no_plain_dates(columns):
    rows = forecasts(product(range(24)), **columns)
    for t, row in enumerate(rows):
        row["ets"] = row["actual"] + t / 11.5
    assert series(rows[::-1]).scores[0] == pytest.approx(np.arange(24) / 11.5)


def test_many_counted_origins_are_the_times():
    cells = ((4 * window + h, window, h) for window, h in product(range(10), (1, 2, 3)))
    rows = forecasts(cells, fold=lambda t, w, h: w, step=lambda t, w, h: h)
    assert series(rows).per_time == 3


def test_two_columns_name_the_series_where_the_truth_differs_by_both():
    cells = ((t + 40 * s + 20 * k, t, s, k) for t, s, k in product(range(12), (1, 2), (0, 1)))
    rows = forecasts(
        cells, date=lambda _, t, s, k: day(t), shop=lambda *r: r[2], size=lambda *r: 32 + 16 * r[3]
    )
    assert series(rows).per_time == 4


def test_inputs_and_errors_beside_the_forecasts_are_no_models():
    dated = {"date": day}
    errors = forecasts(product(range(30)), **dated, ets_ape=lambda t: 1 + t / 70)
    assert "columns_left_out" in codes(series(errors))
    inputs = forecasts(product(range(30)), **dated, wind=lambda t: t % 7 + 0.5)
    assert "--only ets --only lstm" in refusal(inputs, metric="mae")


def test_the_truth_is_the_one_input_near_the_predictions():
    table = {"rooms": RNG.integers(1, 6, 40), "price": TRUTH[:40]}
    table |= {"pred_a": TRUTH[:40] + 1, "pred_b": TRUTH[:40] - 2}
    assert study(table, metric="mae").roles["label"] == "price"


def test_a_vague_column_that_follows_a_shared_one_is_no_score():
    rows = [
        {"model": model, "date": day(t), "sales": TRUTH[t], "value": TRUTH[t] + miss}
        for (model, miss), t in product([("a", 0.2), ("b", 0.4)], range(40))
    ]
    assert "--label sales --prediction value" in refusal(rows)


def test_signed_errors_are_scored_by_their_size():
    rows = [
        {"model": model, "date": day(t), "error": size * (-1) ** t}
        for (model, size), t in product([("a", 1.5), ("b", 2.5)], range(12))
    ]
    assert "both signs" in refusal(rows)
    assert study(rows, metric="mae").scores.mean(axis=1).tolist() == [1.5, 2.5]
    assert study(rows, higher_is_better=False).score == "error"


def test_a_history_without_epochs_has_one_a_row():
    rows = [
        {"model": model, "seed": seed, "loss": 1 / epoch, "val_loss": seed + 2 / epoch}
        for model, seed, epoch in product("ab", (1, 2), range(1, 21))
    ]
    assert study(rows, score="val_loss").scores[0].tolist() == [1.1, 2.1]


def test_numbered_columns_of_curves_are_runs():
    table = {"step": range(20)} | {f"{m}_{s}": TRUTH[:20] + s for m, s in product("ab", range(3))}
    found = study({name: list(column) for name, column in table.items()})
    assert (found.models, len(found.scores[0])) == (("a", "b"), 3)


def test_tags_name_the_scores_of_a_log():
    rows = [
        {"step": step, "tag": tag, "value": step + seed / 2, "dir_name": f"{model}/seed_{seed}"}
        for model, seed, tag, step in product("ab", (1, 2), ("eval/loss", "lr"), range(9))
    ]
    found = study(rows, score="eval/loss")
    assert (found.models, found.score, found.higher_is_better) == (("a", "b"), "eval/loss", False)


def test_curves_under_one_seed_are_not_merged():
    rows = [
        {"model": model, "noise": noise, "seed": seed, "step": 10 * t + noise, "reward": t / 3}
        for model, noise, seed, t in product("ab", (1, 2), (1, 2), range(20))
    ]
    assert "--where noise=1" in refusal(rows)


def test_the_files_names_say_which_way_is_better(tmp_path):
    for model in "abc":
        text = "".join(f"d{n},{RNG.random()},{RNG.random()},{RNG.random()}\n" for n in range(5))
        (tmp_path / f"{model}_rmse.csv").write_text("name,0,1,2\n" + text)
    assert not study(tmp_path).higher_is_better


def test_predictions_without_the_truth_are_no_scores():
    table = {"date": [*map(day, range(20))], "a_forecast": TRUTH[:20], "b_forecast": TRUTH[1:21]}
    assert "no true values" in refusal(table)


def test_the_actual_values_may_be_listed_as_a_model():
    rows = [
        {"date": day(t), "model": model, "value": TRUTH[t] + miss}
        for (model, miss), t in product([("Actual", 0), ("ets", 1), ("lstm", -2)], range(20))
    ]
    assert series(rows).roles["label"] == "(Actual)"


def test_training_rows_are_not_scored_unasked():
    rows = forecasts(product(range(30)), date=day, split=lambda t: "train" if t < 20 else "test")
    assert "--where split=test" in refusal(rows, metric="mae")
    assert len(series(rows, where=["split=train", "split=test"]).times.names) == 30


def test_the_total_of_the_series_is_not_one_more():
    cells = product(range(10), ("p", "q", "r", "TOTAL"))
    assert series(forecasts(cells, date=lambda t, _: day(t), sku=lambda _, s: s)).per_time == 3


def test_tasks_with_seeds_of_their_own_are_not_pooled_as_runs():
    rows = [
        {"model": model, "scenario": "pqr"[task], "seed": 10 * task + seed, "rmse": RNG.random()}
        for model, task, seed in product("ab", range(3), range(3))
    ]
    assert study(rows).datasets == ("p", "q", "r")


@pytest.mark.parametrize("names", [["prob_positive"], ["prob_0", "prob_1"]])
def test_auc_takes_the_probability_and_not_the_class(names):
    chances = np.linspace(0.05, 0.95, 10)
    rows = [
        {"model": model, "id": item, "y_true": item % 2, "y_pred": int(chance > 0.5)}
        | dict(zip(names[::-1], (chance, 1 - chance), strict=False))
        for model in "ab"
        for item, chance in enumerate(chances)
    ]
    assert study(rows, metric="auc").values[0][0] == pytest.approx(chances)


def test_the_largest_logit_is_the_class():
    rows = [
        {"model": model, "id": item, "label": item % 3}
        | {f"logit_{k}": 4.5 * (k == item % 3) - 2 for k in range(3)}
        for model, item in product("ab", range(9))
    ]
    assert study(rows).values[0].tolist() == [[0, 1, 2] * 3]


def test_the_steps_ahead_of_one_undated_series_are_a_cluster():
    cells = ((4 * s + h, s, h) for s, h in product(range(10), (1, 2, 3)))
    rows = forecasts(cells, series_id=lambda t, s, h: f"M{s}", horizon=lambda t, s, h: h)
    assert len(study(rows, metric="mae").clusters.names) == 10


def test_signed_errors_may_have_a_column_for_each_model():
    signs = (-1.0) ** np.arange(12)
    table = {"date": [*map(day, range(12))], "error_a": 1.5 * signs, "error_b": 9.5 * signs}
    assert study(table, metric="rmse").scores.mean(axis=1) == pytest.approx([1.5, 9.5])


@pytest.mark.parametrize(
    ("text", "design"),
    [
        ("dataset,naive_forecast,drift_forecast; p,1.5,2.5; q,2.5,1.2; r,1.1,3.2", "datasets"),
        ("task,model,result; 0 vs 1,a,.9; 0 vs 1,b,.8; 0 vs 2,a,.7; 0 vs 2,b,.6", "datasets"),
        (
            "model,language,seed,acc; a,c,1,.9; a,c,2,.8; a,c,3,.7; b,c,1,.6; b,c,2,.5; b,c,3,.4;"
            "d,py,1,.3; d,py,2,.2; d,py,3,.1",
            "runs",
        ),
    ],
)
def test_tables_that_only_resemble_those(text, design):
    assert study(text).design == design


def test_a_column_by_which_the_truth_differs_names_series_and_no_models():
    rows = [
        {"date": day(t), "pair": "pq"[s], "y": (y := TRUTH[t + 50 * s]), "pred": y + 1, "rw": y - 2}
        for s, t in product((0, 1), range(12))
    ]
    assert study(rows, metric="mae").models == ("pred", "rw")


def test_inputs_beside_probabilities_are_asked_about():
    table = {"date": [*map(day, range(20))], "y": np.arange(20) % 2, "rates": TRUTH[:20]}
    table |= {"probit": RNG.random(20), "boosted": RNG.random(20)}
    assert "--only probit --only boosted" in refusal(table, metric="brier")


@pytest.mark.parametrize(
    ("name", "hour"),
    [("hour", int), ("Hour Ending", lambda h: h + 1), ("Time", lambda h: f"{h:02}:30")],
)
@pytest.mark.parametrize("options", [{}, {"time": "date"}])
def test_a_day_and_its_hour_are_one_time(name, hour, options):
    parts = {"date": lambda t: day(t // 24), name: lambda t: hour(t % 24)}
    rows = forecasts(product(reversed(range(72))), **parts)
    assert np.diff(study(rows, metric="mae", **options).times.moments).tolist() == [3600] * 71
    series(rows, **options)


def test_the_day_and_time_of_a_run_are_no_series():
    rows = [
        {"model": m, "seed": s, "date": day(s), "time": f"1{k}:0{s}", "accuracy": 0.7 + s / 99}
        for (k, m), s in product(enumerate("ab"), range(9))
    ]
    assert study(rows).design == "runs"


@pytest.mark.parametrize(
    "names", ["q10 q50 q90", "p10 p50 p90", "0.1 0.5 0.9", "q_0.1 q_0.5 q_0.9"]
)
def test_a_loss_chooses_among_the_quantiles_of_a_long_table(names):
    rows = [
        {"date": day(t), "model": model, "y_true": TRUTH[t]}
        | dict(zip(names.split(), TRUTH[t] + shift + np.array([-5, 0, 5]), strict=True))
        for t, (model, shift) in product(range(20), {"ets": 1, "lstm": 2}.items())
    ]
    series(rows)
    assert study(rows, metric="pinball@0.9").scores.mean(axis=1) == pytest.approx([0.6, 0.7])
    assert study(rows, metric="pinball@0.1").scores.mean(axis=1) == pytest.approx([0.4, 0.3])
    assert "--prediction" in refusal(rows, metric="pinball@0.7")
