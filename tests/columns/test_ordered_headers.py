"""Dates or steps across the top, and the truth among the rows."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from typed_tables import codes

import nofluke

RNG = np.random.default_rng(0)
DAYS = [str(date(2024, 1, 1) + timedelta(days=day)) for day in range(30)]
ACTUAL = 10 + RNG.normal(size=30)
ERRORS = {name: size * RNG.normal(size=30) for name, size in (("a", 1), ("b", 2), ("c", 3))}
FORECASTS = pl.DataFrame(
    {"date": DAYS, "actual": ACTUAL} | {name: ACTUAL + own for name, own in ERRORS.items()}
)
MAE = {name: np.abs(own).mean() for name, own in ERRORS.items()}


def means(result):
    return {model.name: model.estimate for model in result.models}


def turned(frame, header):
    return frame.transpose(include_header=True, header_name=header, column_names="date")


@pytest.mark.parametrize("header", ["model", "who"])
def test_losses_under_dates_are_a_series(header):
    losses = pl.DataFrame({"date": DAYS} | {name: np.abs(own) for name, own in ERRORS.items()})
    table = turned(losses, header).with_columns(mean=pl.Series(list(MAE.values())))
    result, long = nofluke.compare(table), nofluke.compare(losses)
    assert (result.design, means(result)) == ("series", pytest.approx(MAE))
    assert result.pair("a", "b").low == pytest.approx(long.pair("a", "b").low)
    assert nofluke.compare(turned(losses, header), design="datasets").design == "datasets"


@pytest.mark.parametrize(
    "table",
    [turned(FORECASTS, "model")]
    + [FORECASTS.unpivot(index="date", variable_name=name) for name in ("model", "series", "type")],
)
def test_the_truth_among_the_rows_is_no_model(table):
    assert means(nofluke.compare(table, metric="mae")) == pytest.approx(MAE)
    chosen = nofluke.compare(table, metric="mae", only=["a", "c"])
    assert means(chosen) == pytest.approx({"a": MAE["a"], "c": MAE["c"]})


def test_each_series_has_a_truth_of_its_own():
    stores = [
        FORECASTS.with_columns(pl.exclude("date") + level, unique_id=pl.lit(f"s{level}"))
        for level in (0, 50)
    ]
    table = pl.concat(stores).unpivot(index=["date", "unique_id"]).sample(fraction=1, shuffle=True)
    assert means(nofluke.compare(table, metric="mae")) == pytest.approx(MAE)


def test_listeners_rate_the_ground_truth_like_any_system():
    table = FORECASTS.with_columns(item=pl.int_range(30)).drop("date").unpivot(index="item")
    assert "actual" in means(nofluke.compare(table.rename({"variable": "system"})))


def curves(name):
    level = np.arange(6) / 8
    runs = {"algo": ["ppo"] * 3 + ["sac"] * 3, "seed": [0, 1, 2] * 2}
    return pl.DataFrame(runs | {name.format(step): level + step for step in range(1, 21)})


@pytest.mark.parametrize(("name", "notes"), [("epoch_{}", []), ("{}000", ["role_guessed"])])
def test_a_row_for_each_run(name, notes):
    result = nofluke.compare(curves(name), higher_is_better=True)
    assert (result.design, means(result)) == ("runs", {"ppo": 20.125, "sac": 20.5})
    assert [code for code in codes(result) if code == "role_guessed"] == notes


def test_checkpoints_on_the_same_data_sets_stay_models():
    table = curves("epoch_{}").drop("algo", "seed").with_columns(dataset=pl.Series(list("uvwxyz")))
    assert len(nofluke.compare(table).models) == 20


@pytest.mark.parametrize(
    ("header", "cell"), [("subject", "S{}"), ("fold", "Fold{}"), ("language", "l{}"), ("id", "q{}")]
)
def test_checkpoints_on_units_of_other_names_stay_models(header, cell):
    units = {header: [cell.format(row) for row in range(10)]}
    table = units | {f"epoch_{step}": np.arange(10) // step % 2 for step in range(1, 6)}
    assert means(nofluke.compare(table))["epoch_4"] == pytest.approx(0.4)


def test_checkpoints_may_hold_predictions():
    guesses = {f"epoch_{k}": ["cat"] * 4 * k + ["dog"] * (40 - 4 * k) for k in range(1, 6)}
    found = means(nofluke.compare({"label": ["cat"] * 20 + ["dog"] * 20} | guesses))
    assert (found["epoch_1"], found["epoch_5"]) == pytest.approx((0.6, 1))


@pytest.mark.parametrize(("header", "only"), [("category", ()), ("area", DAYS[:2])])
def test_dated_snapshots_stay_models(header, only):
    table = {header: list("uvwxyz")} | {d: np.arange(6) ** 2 / (30 + k) for k, d in enumerate(DAYS)}
    assert set(means(nofluke.compare(table, only=only))) == set(only or DAYS)


def test_a_column_called_value_is_left_alone():
    table = curves("epoch_{}").with_columns(value=pl.lit(7))
    assert means(nofluke.compare(table)) == {"ppo": 20.125, "sac": 20.5}


def test_a_named_score_beside_the_steps_is_not_passed_over():
    table = curves("epoch_{}").with_columns(test_accuracy=pl.int_range(6) / 8)
    with pytest.raises(nofluke.NoflukeError, match="several columns that could be the score"):
        nofluke.compare(table)
    assert means(nofluke.compare(table, at="last")) == {"ppo": 20.125, "sac": 20.5}


def test_gold_and_target_are_ordinary_names_too():
    table = FORECASTS.rename({"actual": "gold"}).unpivot(index="date", variable_name="system")
    assert "gold" in means(nofluke.compare(table.rename({"value": "clicks"})))
    assert means(nofluke.compare(table, metric="mae")) == pytest.approx(MAE)
    tiers = pl.concat(table.with_columns(model=pl.lit(name)) for name in "xy")
    tiers = tiers.rename({"system": "tier"})
    found = means(nofluke.compare(tiers, where="tier=gold"))
    assert found == pytest.approx(dict.fromkeys("xy", ACTUAL.mean()))
