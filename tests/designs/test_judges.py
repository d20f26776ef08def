"""A judge's scores, corrected by gold labels."""

import json

import numpy as np
import polars as pl
import pytest
from scipy.stats import binomtest, linregress, ttest_rel
from shared_data import shared
from typed_tables import codes, refusal

import nofluke
from nofluke import NoflukeError, stats

GOLD = {"score": "judge", "gold": "gold"}


def judged(items=600, every=4, seed=0, *, staggered=False, flattery=0.0):
    rng = np.random.default_rng(seed)
    truth = rng.normal(size=items) + rng.normal(size=(2, items)) + np.array([[0.3], [0]])
    judge = truth + rng.normal(0, 0.5, (2, items)) + np.array([[0], [flattery]])
    model, item = np.indices(truth.shape).reshape(2, -1)
    has_gold = (item + staggered * model) % every == 0
    columns = {"model": np.array(["a", "b"])[model], "item": item, "judge": judge.ravel()}
    return pl.DataFrame(columns | {"gold": np.where(has_gold, truth.ravel(), np.nan)})


def test_public_answers_match_ppi_python_and_hold_the_truth():
    peers = json.loads(shared("reference/peer_answers.json").read_text())["evouna_nq.csv"]["models"]
    result = nofluke.compare(shared("data/judges/evouna_nq_hidden.csv"), **GOLD)
    for model in result.models:
        peer = peers[model.name]
        assert model.estimate == pytest.approx(peer["ppi"]["estimate"], abs=0.001)
        assert model.low < peer["all_gold"] < model.high
        assert model.high - model.low < np.ptp(peer["gold_only"]["ci"])
    assert result.pair("newbing", "gpt4").verdict == "inconclusive"
    assert result.to_dict()["judge"]["labelled"] == 604


def test_the_estimate_is_the_regression_estimate():
    frame = judged(4000).filter(model="a")
    gold, judge = frame["gold"].to_numpy(), frame["judge"].to_numpy()
    line = linregress(judge[::4], gold[::4])
    found = stats.powered_mean(gold, judge)
    assert found.estimate == pytest.approx(line.intercept + line.slope * judge.mean(), abs=2e-3)
    variance = gold[::4].var() * ((1 - line.rvalue**2) / 1000 + line.rvalue**2 / 4000)
    assert found.high - found.estimate == pytest.approx(1.96 * variance**0.5, rel=0.03)
    rescaled = stats.powered_mean(gold, 7 - 100 * judge)
    assert (rescaled.low, rescaled.high) == pytest.approx((found.low, found.high))


def test_full_gold_is_the_paired_t_test():
    frame = judged(50, every=1)
    (pair,) = nofluke.compare(frame, **GOLD).pairs
    assert pair.pvalue == pytest.approx(
        ttest_rel(*frame["gold"].reshape((2, 50)).to_numpy()).pvalue
    )


@pytest.mark.parametrize("seed", range(5))
def test_a_judge_that_sees_only_difficulty_does_no_harm_to_a_pair(seed):
    frame, noise = judged(seed=seed), np.random.default_rng(seed).normal(size=1200)
    frame = frame.with_columns(judge=pl.col("judge").mean().over("item") + noise)
    (powered,) = nofluke.compare(frame, **GOLD).pairs
    (alone,) = nofluke.compare(frame.drop("judge"), score="gold", missing="drop").pairs
    assert powered.high - powered.low < 1.01 * (alone.high - alone.low)


def test_twenty_right_answers_are_no_certainty():
    found = stats.powered_mean([1] * 20 + [np.nan] * 80, [1] * 100)
    assert (found.low, found.high) == pytest.approx(
        binomtest(20, 20).proportion_ci(method="wilson")
    )


@pytest.mark.parametrize("staggered", [False, True])
def test_favouritism_is_named_and_corrected(staggered):
    result = nofluke.compare(judged(2000, staggered=staggered, flattery=1), **GOLD)
    pair = result.pair("a", "b")
    assert 0 < pair.low < 0.3 < pair.high
    assert result.to_dict()["judge"]["favours"] == "b"
    assert nofluke.compare(judged(2000), **GOLD).to_dict()["judge"]["favours"] is None


def test_copies_in_a_cluster_add_nothing():
    frame = judged(200)
    copies = frame.join(pl.DataFrame({"copy": range(3)}), how="cross")
    copies = copies.with_columns(cluster="item", item=3 * pl.col("item") + pl.col("copy"))
    once, thrice = (nofluke.compare(each, **GOLD).pairs[0] for each in (frame, copies))
    assert (thrice.low, thrice.high) == pytest.approx((once.low, once.high))


def test_labels_chosen_by_the_judge_are_noticed():
    frame = judged(every=1).with_columns(gold=pl.when(pl.col("judge") < -1).then("gold"))
    assert "gold_not_random" in codes(nofluke.compare(frame, **GOLD))
    assert not codes(nofluke.compare(judged(), **GOLD))


def test_gold_is_never_left_out_unsaid():
    assert "--score judge --gold gold" in refusal(judged())
    assert "gold_left_out" in codes(nofluke.compare(judged(), score="judge"))
    assert "gold_left_out" in codes(nofluke.interval(judged(), score="judge", where="model=a"))


def test_each_model_needs_gold():
    frame = judged().with_columns(gold=pl.when(pl.col("model") == "a").then("gold"))
    with pytest.raises(NoflukeError, match="fewer than 3 items of b"):
        nofluke.compare(frame, **GOLD)


def test_every_command_gives_the_same_figures():
    frame = judged().with_columns(topic=pl.col("item") // 300)
    result = nofluke.compare(frame, **GOLD)
    one = nofluke.interval(frame, where="model=a", **GOLD)
    assert (one.low, one.high) == pytest.approx((result.models[0].low, result.models[0].high))
    assert one.explain().steps[-1]["value"] == one.high
    gate = nofluke.gate(frame, candidate="a", baseline="b", margin=0.1, **GOLD).to_dict()
    assert gate["checks"][0]["difference"] == result.pairs[0].difference
    parts = nofluke.compare(frame, by="topic", **GOLD).to_dict()["parts"]
    assert [part["judge"]["labelled"] for part in parts] == [75, 75]


def test_the_planned_labels_give_the_planned_precision():
    frame, whole = judged(4000, every=20), judged(4000, every=1)
    plan = nofluke.plan(frame, difference=0.1, **GOLD)
    chosen = plan.table()["item"].cast(pl.Int64).to_list()
    assert (plan.unit, len(chosen)) == ("label", plan.n_needed - 200)
    assert all(item % 20 for item in chosen)
    is_labelled = pl.col("item").is_in(chosen) | (pl.col("item") % 20 == 0)
    (pair,) = nofluke.compare(
        whole.with_columns(gold=pl.when(is_labelled).then("gold")), **GOLD
    ).pairs
    assert pair.detectable == pytest.approx(0.1, rel=0.1)
    assert nofluke.plan(frame, difference=0.001, **GOLD).n_needed is None


def test_a_gate_counts_the_items_that_the_candidate_lacks():
    frame = judged().with_columns((pl.col("judge", "gold").fill_nan(None) > -2).cast(int))
    frame = frame.filter((pl.col("model") == "b") | (pl.col("item") % 3 == 0))
    options = {"candidate": "a", "baseline": "b", "margin": 0.15, "missing": "drop"}
    gate = nofluke.gate(frame, **options, **GOLD)
    assert (gate.outcome, "too_much_missing" in codes(gate)) == ("inconclusive", True)


def test_the_tidy_table_keeps_the_judge_and_gold_apart():
    frame = judged(items=40)
    tidy = nofluke.read(frame, **GOLD).table()
    for column in ("judge", "gold"):
        np.testing.assert_array_equal(tidy[column].to_numpy(), frame[column].to_numpy())


def test_a_slice_without_gold_is_left_out_and_named():
    frame = judged().with_columns(lang=pl.Series(["en", "de"] * 600))
    result = nofluke.compare(frame, by="lang", **GOLD)
    assert list(result.parts) == ["en"]
    assert "part_not_compared" in codes(result)
    with pytest.raises(NoflukeError, match="Where lang is de"):
        nofluke.gate(frame, by="lang", candidate="a", baseline="b", margin=0.1, **GOLD)


def test_a_plan_does_not_advise_labels_that_cannot_suffice():
    said = " ".join(str(nofluke.plan(judged(), difference=0.02, **GOLD)).split())
    assert "More items would help most" in said
    assert "all 600 items would be too few" in said


def test_a_perfect_judge_with_gold_throughout_gets_no_idle_words():
    frame = judged(every=1).with_columns(pl.col("gold").sign()).with_columns(judge="gold")
    said = " ".join(str(nofluke.compare(frame, **GOLD)).split())
    assert "mean gold score" in said
    assert "on 100% of the labels. " in said
    assert "as precise as" not in said


def test_picked_shows_for_slices_and_the_methods_own_up_to_wider_intervals(tmp_path):
    frame = judged().with_columns(lang=pl.Series(["en", "de", "fr"] * 400))
    result = nofluke.compare(frame, by="lang", picked=True, **GOLD)
    assert f"{result.parts['de'].to_dict()['picked']['high']:.2f}" in str(result).split("Picked")[1]
    result.report(tmp_path / "report.md")
    assert "one comparison alone" not in (tmp_path / "report.md").read_text()


def test_several_judges_go_by_their_own_names():
    frame = judged().with_columns(rival=-pl.col("judge"))
    result = nofluke.compare(frame, score=["judge", "rival"], gold="gold")
    assert list(result.parts) == ["judge", "rival"]


def test_a_gates_row_is_named_for_the_gold_that_it_shows():
    gate = nofluke.gate(judged(), candidate="a", baseline="b", margin=0.1, **GOLD)
    assert gate.to_dict()["checks"][0]["name"] == "gold"


def numbers(result):
    return [(model.name, model.estimate, model.low, model.high) for model in result.models]


@pytest.mark.parametrize("mark", [-1, -999])
def test_a_placeholder_is_no_label(mark):
    blank = judged().with_columns((pl.col("gold").fill_nan(None) > 0).cast(pl.Int64))
    marked = blank.with_columns(pl.col("gold").fill_null(mark))
    result = nofluke.compare(marked, **GOLD)
    assert numbers(result) == numbers(nofluke.compare(blank, **GOLD))
    assert "possible_sentinels" in codes(result)
    assert "--gold gold" in refusal(marked)


def test_minus_one_is_a_label_among_blanks_or_against_plus_one():
    signs = judged().with_columns(pl.col("gold").sign())
    for table in (signs, signs.with_columns(pl.col("gold").fill_nan(1))):
        assert "possible_sentinels" not in codes(nofluke.compare(table, **GOLD))


@pytest.mark.parametrize("kept", [["model", "item", "gold"], ["item", "judge", "model", "gold"]])
def test_gold_in_a_file_of_its_own(tmp_path, kept):
    table, path = judged(staggered=True), tmp_path / "labelled.csv"
    table.drop_nans().select(kept).reverse().write_csv(path)
    apart = table.drop("gold")
    assert numbers(nofluke.compare(apart, gold=path)) == numbers(nofluke.compare(table, **GOLD))
    one = nofluke.interval(apart, gold=str(path), where="model=a")
    assert one.estimate == nofluke.interval(table, **GOLD, where="model=a").estimate


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("item,gold\n0,1\n", "for one model's answer"),
        ("model,item,gold\na,0,1\na,0,0\n", "not told apart"),
        ("model,item,gold\nc,0,1\n", "line 2: the table has no row for c / 0"),
        ("gold\n1\n0\n", "needs the columns that name"),
    ],
)
def test_gold_that_cannot_be_joined(tmp_path, text, message):
    (path := tmp_path / "labelled.csv").write_text(text)
    with pytest.raises(NoflukeError, match=message):
        nofluke.compare(judged().drop("gold"), gold=path)


def test_minus_one_is_a_grade_where_the_judge_gives_it_too():
    table = judged(every=1).with_columns(pl.col("judge", "gold").round().clip(-1, 1))
    result = nofluke.compare(table, **GOLD)
    assert "possible_sentinels" not in codes(result)
    means = dict(table.group_by("model").agg(pl.col("gold").mean()).rows())
    assert {model.name: model.estimate for model in result.models} == pytest.approx(means)


def test_three_classes_are_not_partial_gold():
    table = judged().select(
        "model", "item", gold=pl.col("item") % 3 - 1, correct=pl.col("judge") > 0
    )
    assert numbers(nofluke.compare(table)) == numbers(nofluke.compare(table.drop("gold")))


def test_a_file_of_gold_may_name_its_raters_and_mark_its_gaps(tmp_path):
    table = judged().with_columns((pl.col("gold").fill_nan(None) > 0).cast(pl.Int64))
    labelled = table.select("model", "item", rating=pl.col("gold").fill_null(-1), annotator=7)
    labelled.write_csv(path := tmp_path / "labelled.csv")
    result = nofluke.compare(table.drop("gold").rename({"model": "bot"}), gold=path, model="bot")
    assert numbers(result) == numbers(nofluke.compare(table, **GOLD))


@pytest.mark.parametrize("gold", ["x" * 300, ["gold"]])
def test_gold_that_is_no_column_and_no_file(gold):
    with pytest.raises(NoflukeError, match="column"):
        nofluke.compare(judged(), score="judge", gold=gold)


def test_a_gold_file_may_respell_its_keys(tmp_path):
    table, path = judged(), tmp_path / "labelled.csv"
    keys = pl.col("model").str.to_uppercase(), pl.col("item").cast(pl.Float64)
    table.drop_nans().select(*keys, "gold").write_csv(path)
    found = nofluke.compare(table.drop("gold"), gold=path)
    assert numbers(found) == numbers(nofluke.compare(table, **GOLD))
