"""Forecasts and losses in time, from the table to the verdict."""

import json
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from scipy import special
from shared_data import shared
from typed_tables import codes, refusal, study

import nofluke
from nofluke import stats

N = 48
DAYS = [datetime(2023, 12, 1) + timedelta(days=day) for day in range(N)]
MONTHS = [datetime(2020 + month // 12, month % 12 + 1, 1) for month in range(N)]
HOURS = [DAYS[0] + timedelta(hours=hour) for hour in range(N)]


def forecasts(times=DAYS, seed=0):
    """b's loss follows a slow cycle about a's."""
    luck = np.random.default_rng(seed).normal(size=(3, N))
    actual, cycle = 10 + luck[0], np.sin(np.arange(N) / 8)
    a, b = actual + 2 + luck[1] / 20, actual - 2 - cycle + luck[2] / 20
    return pl.DataFrame({"date": times, "actual": actual, "a": a, "b": b})


def losses(frame):
    return [(frame[model] - frame["actual"]).abs().to_numpy() for model in "ab"]


def shuffled(frame):
    return frame.sample(fraction=1, shuffle=True, seed=1)


def pvalue(frame, **options):
    return nofluke.compare(frame, **{"metric": "mae"} | options).pairs[0].pvalue


EXPECTED = pytest.approx(stats.series_t_test(*losses(forecasts())).pvalue)


@pytest.mark.parametrize(
    "times",
    [
        DAYS,
        [day.date() for day in DAYS],
        *(
            [day.strftime(form) for day in DAYS]
            for form in (
                "%F",
                "%Y%m%d",
                "%d.%m.%Y",
                "%m/%d/%Y",
                "%d/%m/%y",
                "%d-%b-%y",
                "%B %d, %Y",
            )
        ),
        *([month.strftime(form) for month in MONTHS] for form in ("%Y-%m", "%b %Y", "%d/%m/%Y")),
        *([hour.strftime(form) for hour in HOURS] for form in ("%FT%TZ", "%m/%d/%Y %I:%M %p")),
        [f"{hour + timedelta(hours=i % 3):%F %T}+0{i % 3}:00" for i, hour in enumerate(HOURS)],
        [f"{2000 + quarter // 4}Q{quarter % 4 + 1}" for quarter in range(N)],
        list(range(45_261, 45_261 + N)),
        [int(day.timestamp()) for day in DAYS],
    ],
    ids=lambda times: str(times[1]),
)
def test_dates_in_any_spelling_and_order(times):
    result = nofluke.compare(shuffled(forecasts(times)), metric="mae")
    assert (result.pairs[0].pvalue, result.to_dict()["unit"]) == (EXPECTED, "time")
    assert "time_gaps" not in codes(result)


def test_long_wide_and_losses_agree():
    wide = forecasts()
    long = shuffled(wide.unpivot(index=["date", "actual"], variable_name="model"))
    assert pvalue(long.rename({"value": "forecast", "actual": "y"})) == EXPECTED
    assert "--metric mae" in refusal(long.rename({"value": "forecast", "actual": "y"}))
    loss = long.select("date", "model", loss=(pl.col("value") - pl.col("actual")).abs())
    assert pvalue(loss, metric=None) == EXPECTED
    assert pvalue(wide.rename({"actual": "Real price"}), only=["a", "b"]) == EXPECTED
    assert pvalue(nofluke.read(wide, metric="mae").table()) == EXPECTED


def test_forecasts_of_several_horizons_are_pooled():
    long = forecasts().unpivot(index=["date", "actual"], variable_name="model")
    assert "--metric mae" in refusal(long)
    long = pl.concat([long.with_columns(step=step) for step in (1, 2, 3)])
    assert pvalue(long) == EXPECTED
    loss = long.select("date", "model", "step", mae=(pl.col("value") - pl.col("actual")).abs())
    assert pvalue(loss, metric=None) == EXPECTED
    assert pvalue(loss.rename({"step": "seed"}), metric=None) == EXPECTED


def retrained(shifts):
    """Each of b's runs has the same losses, shifted."""
    a, b = losses(forecasts())
    runs = [("a", 0, a), *(("b", seed, b + shift) for seed, shift in enumerate(shifts))]
    return pl.concat(
        pl.DataFrame({"model": model, "seed": seed, "date": DAYS, "mae": loss})
        for model, seed, loss in runs
    )


def test_runs_add_their_variance_to_that_of_the_times():
    shifts = np.array([-1.0, 0.2, 0.8])
    alone = stats.series_t_test(*losses(forecasts()))
    error, df = alone.standard_error, alone.df
    variances = np.array([error**2, shifts.var(ddof=1) / 3])
    df = variances.sum() ** 2 / np.sum(variances**2 / [df, 2])
    expected = 2 * special.stdtr(df, -abs(alone.interval.estimate) / np.sqrt(variances.sum()))
    assert pvalue(shuffled(retrained(shifts)), metric=None) == pytest.approx(expected)
    levers = nofluke.plan(retrained(shifts), difference=1).to_dict()["levers"]
    assert [lever["unit"] for lever in levers] == ["time", "run"]


@pytest.mark.parametrize("asked", [{"test": "diebold_mariano"}, {"confidence_set": True}])
def test_what_would_ignore_the_runs_is_refused(asked):
    with pytest.raises(nofluke.NoflukeError, match="how the runs in 'seed' vary"):
        nofluke.compare(retrained([0, 1]), **asked)


def test_one_models_interval_allows_for_time():
    _, loss = losses(forecasts())
    frame = shuffled(pl.DataFrame({"date": DAYS, "mae": loss}))
    expected, found = stats.series_t_test(loss).interval, nofluke.interval(frame)
    assert (found.low, found.high) == pytest.approx((expected.low, expected.high))
    assert found.to_dict()["unit"] == "time"
    assert "ordered by 'date'" in nofluke.interval(frame, sigma=1).caveats[0].message


def test_counted_times_need_an_option_that_a_caveat_names():
    frame = forecasts(list(range(N))).rename({"date": "i"})
    assert pvalue(frame.rename({"i": "week"})) == pvalue(frame.rename({"i": "t"})) == EXPECTED
    assert "--time i" in nofluke.compare(frame, metric="mae").caveats[-1].message
    assert pvalue(shuffled(frame), time="i") == EXPECTED
    assert pvalue(frame.drop("i"), design="series") == EXPECTED


def test_dated_items_can_still_be_taken_as_items():
    found = study(shuffled(forecasts()), metric="mae", design="items")
    assert (found.design, codes(found)) == ("items", ["items_in_order"])


@pytest.mark.parametrize("metric", ["mae", "rmse"])
def test_series_of_unequal_length_give_the_pooled_score(metric):
    parts = [
        forecasts(seed=seed)[10 * seed :].with_columns(store=pl.lit("pq"[seed])) for seed in (0, 1)
    ]
    result = nofluke.compare(frame := pl.concat(parts), metric=metric)
    power = 1 if metric == "mae" else 2
    pooled = [np.mean(loss**power) ** (1 / power) for loss in losses(frame)]
    assert sorted(model.estimate for model in result.models) == pytest.approx(sorted(pooled))
    assert result.to_dict()["n"] == N


def test_a_cross_validation_frame():
    frame = forecasts(list(range(N))).rename({"date": "ds", "actual": "y"})
    frame = frame.with_columns(unique_id=pl.lit("H1"), cutoff=pl.col("ds") // 3 * 3 - 1)
    frame = frame.with_columns((pl.col("a", "b") + 9).name.suffix("-hi-80"))
    by_windows = stats.diebold_mariano(*losses(forecasts()), horizon=3).pvalue
    assert pvalue(frame) == EXPECTED
    assert pvalue(frame, test="diebold_mariano") == pytest.approx(by_windows)
    upper = study(frame, metric="pinball@0.9")
    assert (upper.models, upper.scores[0].mean()) == (("a", "b"), pytest.approx(1.1, abs=0.01))
    assert "quantile_missing" in codes(study(frame, metric="pinball@0.2"))


def test_gaps_and_repeats_are_named():
    frame = forecasts([f"{day:%F}" for day in DAYS])
    (gap,) = study(pl.concat([frame[:5], frame[9:]]), metric="mae").caveats
    assert "between 2023-12-05 and 2023-12-10" in gap.message
    (repeat,) = study(pl.concat([frame, frame[3]]), metric="mae").caveats
    assert "2023-12-04" in repeat.message
    assert not study(forecasts().filter(pl.col("date").dt.weekday() < 6), metric="mae").caveats


def test_faulty_tables_are_refused():
    frame = forecasts([f"{day:%F}" for day in DAYS[:-1]] + ["2024-02-30"])
    assert "'2024-02-30' is no date" in refusal(frame, metric="mae")
    assert "at least 8" in refusal(frame[:5], metric="mae", time="date")
    either = [f"{day}/{month}/2024" for day in (1, 2, 3) for month in (1, 2, 3)]
    assert "day or the month" in refusal(
        frame[:9].with_columns(date=pl.Series(either)), metric="mae"
    )
    words = frame[:9].with_columns(date=pl.Series(list("abcdefghi")))
    assert "no clear order" in refusal(words, metric="mae", design="series")
    long = forecasts().unpivot(index=["date", "actual"], variable_name="model")
    assert "shifted" in refusal(
        long.with_columns(pl.col("actual").shift(fill_value=0)), metric="mae"
    )


def test_a_constant_difference_claims_nothing():
    frame = forecasts().select("date", "a", b=pl.col("a") + 0.1)
    assert codes(nofluke.compare(frame, higher_is_better=False)) == ["no_variation"]


def test_the_figure_sums_the_differences():
    line = nofluke.compare(forecasts(), metric="mae", baseline="a").plot().lines[0]
    a, b = losses(forecasts())
    assert line.get_ydata() == pytest.approx(np.cumsum(b - a))


def test_hourly_prices():
    path = shared("data/series/epf_DE.csv")
    answers = json.loads(shared("reference/peer_answers.json").read_text())["epf_DE.csv"]
    found = nofluke.compare(path, metric="mae", confidence_set=True, resamples=1000).to_dict()
    assert {m["name"]: m["estimate"] for m in found["models"]} == pytest.approx(answers["mae"])
    assert 10 <= sum(pair["verdict"] == "better" for pair in found["pairs"]) <= 30
    assert found["confidence_set"] == ["DNN Ensemble"]


def short_holdout(days):
    series, day = np.indices((12, days)).reshape(2, -1)
    y = np.random.default_rng(0).normal(size=len(day))
    when = np.datetime64("2024-01-01", "ns") + day * np.timedelta64(1, "D")
    return pl.DataFrame({"unique_id": series, "ds": when, "y": y, "ets": y / 2, "naive": -y})


def test_many_series_with_a_short_holdout_can_be_the_units():
    with pytest.raises(nofluke.NoflukeError, match="design='items', cluster='unique_id'"):
        nofluke.compare(short_holdout(6), metric="mae")
    found = nofluke.compare(short_holdout(6), metric="mae", design="items", cluster="unique_id")
    assert [found.to_dict()[key] for key in ("unit", "n")] == ["cluster", 12]


def test_days_are_named_without_a_time_of_day():
    assert "from 2024-01-01 to 2024-01-09," in str(nofluke.compare(short_holdout(9), metric="mae"))


def test_the_clock_of_one_day_is_a_time():
    clock = [f"{minute // 60}:{minute % 60:02}" for minute in range(540, 540 + 5 * N, 5)]
    timed = forecasts(clock).rename({"date": "time"}).reverse()
    found, dated = (nofluke.compare(table, metric="mae") for table in (timed, forecasts()))
    assert found.design == "series"
    assert found.pair("a", "b").low == pytest.approx(dated.pair("a", "b").low)


@pytest.mark.parametrize(("classes", "advice"), [(0, "rmse"), (2, "auc")])
def test_many_fractions_are_no_classes(classes, advice):
    values = np.random.default_rng(0).random((3, 120_000))
    actual = np.floor(values[0] * classes) if classes else values[0]
    assert f"--metric {advice}" in refusal({"actual": actual, "a": values[1], "b": values[2]})
