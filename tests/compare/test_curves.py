"""Learning curves, from the table to one score a run."""

import pickle

import numpy as np
import polars as pl
import pytest
from schema_checks import validator
from scipy import stats
from shared_data import shared
from typed_tables import codes, refusal, study

import nofluke
from nofluke.stats.bands import difference_band

STEPS = np.arange(0, 200, 10)
# Models × runs × steps. b draws ahead from step 100.
REWARD = STEPS / 100 + np.random.default_rng(0).normal(size=(2, 4, 20)) / 50
REWARD[1, :, 10:] += 1


def curves():
    model, seed, step = np.indices(REWARD.shape).reshape(3, -1)
    names = np.array(["a", "b"])[model]
    return pl.DataFrame(
        {"model": names, "seed": seed, "step": STEPS[step], "reward": REWARD.ravel()}
    )


def crashed(model):
    return curves().filter(
        (pl.col("model") != model) | (pl.col("seed") != 2) | (pl.col("step") <= 30)
    )


def scores(table, **options):
    return np.array(study(table, **options).scores)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, REWARD[..., -1]),
        ({"window": 3}, REWARD[..., -3:].mean(axis=2)),
        ({"at": "50", "window": 2}, REWARD[..., 4:6].mean(axis=2)),
        ({"at": 0}, REWARD[..., 0]),
        ({"at": 45}, REWARD[..., 4:6].mean(axis=2)),
        ({"at": "best"}, REWARD.max(axis=2)),
        ({"at": "best", "higher_is_better": False}, REWARD.min(axis=2)),
        ({"at": "area"}, np.trapezoid(REWARD) / 19),
        ({"where": "step=30"}, REWARD[..., 3]),
    ],
)
def test_one_score_a_run(options, expected):
    shuffled = curves().sample(fraction=1, shuffle=True, seed=0)
    assert scores(shuffled, **options) == pytest.approx(expected)
    assert codes(study(shuffled, **options)) == ["peak_optimistic"] * (options.get("at") == "best")


def test_other_layouts_give_the_same_scores():
    named = curves().select("step", "reward", name=pl.format("{}_seed{}", "model", "seed"))
    for table in (
        named.pivot("name", index="step"),
        curves().drop("seed"),
        curves().rename({"step": "iteration"}),
        curves().with_columns(epoch=pl.col("step") // 40, lr=1 / (1 + pl.col("step"))),
    ):
        assert np.sort(scores(table)) == pytest.approx(np.sort(REWARD[..., -1]))
    assert "--step x" in refusal(curves().rename({"step": "x"}))


@pytest.mark.parametrize("header", ["iteration", "episode"])
def test_a_counter_without_a_trend_is_no_step(header):
    flat = curves().with_columns(pl.col("reward").shuffle(0)).rename({"step": header})
    assert f"differ in '{header}'" in refusal(flat)
    assert study(flat, window=20).roles["step"] == header


def test_a_restart_that_a_column_explains_is_no_new_run():
    table = curves().filter(pl.col("seed") < 2)
    table = table.with_columns(split=pl.col("seed").replace_strict({0: "train", 1: "test"}))
    assert "--where split=test" in refusal(table.drop("seed"))


def test_runs_that_log_at_different_steps_are_aligned():
    table = curves().with_columns(
        step=pl.col("step") + pl.col("seed") + 4 * (pl.col("model") == "b")
    )
    found = study(table.with_columns(reward=pl.col("step") / 10))
    assert (np.array(found.scores), codes(found)) == (pytest.approx(np.full((2, 4), 19)), [])


def test_a_run_that_falls_short_is_named():
    found = study(crashed("a"))
    assert np.array(found.scores) == pytest.approx(REWARD[..., 3])
    assert "a (run 2) at step 30" in found.caveats[0].message
    assert "--at 190 --missing drop" in found.caveats[0].message
    assert "a (run 2) at step 30" in refusal(crashed("a"), at=190)
    kept = study(crashed("a"), at=190, window=5, missing="drop")
    assert ([len(runs) for runs in kept.scores], codes(kept)) == ([3, 4], ["missing_dropped"])


def test_a_crash_is_a_missing_score_in_a_gate():
    terms = {"candidate": "b", "baseline": "a", "margin": 0.5}
    assert nofluke.gate(curves(), **terms).outcome == "pass"
    with pytest.raises(nofluke.NoflukeError, match=r"b \(run 2\) at step 30"):
        nofluke.gate(crashed("b"), **terms)
    result = nofluke.gate(crashed("b"), **terms, missing="drop")
    assert (result.outcome, "too_much_missing" in codes(result)) == ("inconclusive", True)


def test_each_data_set_has_its_own_last_step():
    short = curves().filter(pl.col("step") <= 50)
    table = pl.concat(
        [part.with_columns(env=pl.lit(e)) for e, part in (("p", curves()), ("q", short))]
    )
    found = study(table)
    assert (found.design, codes(found)) == ("datasets", [])
    assert found.scores == pytest.approx(REWARD[..., [19, 5]].mean(axis=1).T)
    assert study(table, aggregate="iqm").design == "suite"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"at": "first"}, "last, best, area"),
        ({"at": 500}, "--at 190"),
        ({"at": 10, "window": 5}, "begins at 40"),
        ({"window": 21}, "20 logged steps"),
        ({"window": 0}, "--window"),
        ({"where": "seed=0"}, "one run of a and b"),
        ({"where": "step=0", "at": "best"}, "for learning curves"),
    ],
)
def test_refusals(options, words):
    assert words in refusal(curves(), **options)


def test_the_curves_and_who_is_ahead():
    result = nofluke.compare(curves())
    validator("compare").validate(pickle.loads(pickle.dumps(result)).to_dict())
    first = result.to_dict()["curves"][0]
    low, _ = stats.ttest_1samp(REWARD[1], 0).confidence_interval()
    assert (first["model"], first["steps"], first["low"]) == ("b", list(STEPS), pytest.approx(low))
    assert "b is ahead at steps 100–190." in " ".join(str(result).split())
    assert len(result.plot(kind="lead").patches) == 1


def test_the_band_of_one_step_or_of_parallel_curves_is_welchs_interval():
    x, y = REWARD[..., 0]
    low, high = stats.ttest_ind(x, y, equal_var=False).confidence_interval()
    _, reach = difference_band(x[:, None] + STEPS, y[:, None] + STEPS, 0.05)
    assert reach == pytest.approx((high - low) / 2, rel=0.01)


def test_the_band_holds_over_all_steps():
    walks = np.random.default_rng(0).normal(size=(300, 2, 5, 100)).cumsum(axis=-1)
    bands = (difference_band(x, y, 0.05) for x, y in walks)
    assert np.mean([np.any(np.abs(gap) > reach) for gap, reach in bands]) < 0.07


@pytest.mark.parametrize(
    ("options", "name", "score"),
    [({}, "C51", 31025.85), ({"window": 10}, "C51", 31722.27), ({"at": 50}, "IQN", 17310.82)],
)
def test_dopamine(options, name, score):
    first = nofluke.compare(shared("corpus/dopamine_seaquest/seaquest.json"), **options).models[0]
    assert (first.name, round(first.estimate, 2)) == (name, score)


@pytest.mark.parametrize(("column", "spelling"), [("step", "{}k"), ("saved", "checkpoint-{}000")])
def test_steps_written_with_words(column, spelling):
    steps = [spelling.format(step) for step in curves()["step"]]
    worded = curves().drop("step").with_columns(pl.Series(column, steps))
    assert np.array_equal(study(worded, at=100_000).scores, REWARD[:, :, 10])


def test_a_few_checkpoints_under_any_header():
    few = curves().filter(pl.col("step").is_in([50, 100, 150]))
    worded = few.with_columns(saved=pl.format("checkpoint-{}", "step")).drop("step")
    assert np.array_equal(study(worded).scores, REWARD[:, :, 15])


def test_decimal_millions_are_exact():
    worded = curves().with_columns(step=pl.format("{}.1M", pl.col("step") // 10))
    assert "4,100,000" in str(nofluke.compare(worded, at=4_100_000))


def test_a_runs_best_checkpoint_is_no_step():
    last = curves().filter(pl.col("step") == 190).drop("step")
    best = last.with_columns(best=pl.format("checkpoint-{}00", pl.int_range(1, 9)))
    assert np.array_equal(study(best).scores, REWARD[:, :, -1])


def test_stages_and_sizes_are_no_steps():
    scores = {"model": list("aaabbb"), "accuracy": [0.5, 0.6, 0.7, 0.6, 0.8, 0.7]}
    assert study(scores | {"exam": ["Step 1", "Step 2", "Step 3"] * 2}).design == "datasets"
    sizes = pl.DataFrame(scores | {"checkpoint": ["7b", "13b", "70b"] * 2})
    seeded = sizes.join(pl.DataFrame({"seed": [0, 1, 2]}), how="cross")
    assert "--where checkpoint=7b" in refusal(seeded)
