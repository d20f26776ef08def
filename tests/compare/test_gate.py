import numpy as np
import pytest
from scipy import stats
from studies import codes, long

import nofluke

NOISE = np.array([-1.2, -0.7, -0.1, 0.2, 0.6, 1.2]) / 100
NAMES = {"candidate": "new", "baseline": "old"}


def runs(gain):
    return long("seed", new=0.8 + gain + NOISE, old=0.8 + NOISE[::-1], other=NOISE)


@pytest.mark.parametrize(
    ("gain", "outcome"), [(0, "pass"), (-0.02, "inconclusive"), (-0.04, "fail")]
)
def test_three_outcomes_in_either_direction(gain, outcome):
    table = runs(gain)
    assert nofluke.gate(table, margin=0.02, **NAMES).outcome == outcome
    losses = {"model": table["model"], "seed": table["seed"], "loss": 1 - table["score"]}
    assert nofluke.gate(losses, margin=0.02, **NAMES).outcome == outcome


def test_the_test_is_one_sided_at_the_margin():
    (check,) = nofluke.gate(runs(-0.01), margin=0.02, **NAMES).to_dict()["checks"]
    expected = stats.ttest_ind(0.81 + NOISE, 0.8 + NOISE, equal_var=False, alternative="greater")
    assert check["pass_pvalue"] == pytest.approx(expected.pvalue)
    assert check["low"] + 0.02 == pytest.approx(expected.confidence_interval().low)


def test_every_score_must_pass_and_any_can_fail():
    table = runs(0) | {"latency": runs(0.05)["score"]}
    both = {"score": ["score", "latency"], **NAMES}
    assert nofluke.gate(table, margin=[0.02, 0.1], **both).outcome == "pass"
    failed = nofluke.gate(table, margin=0.02, **both)
    assert [check["outcome"] for check in failed.to_dict()["checks"]] == ["pass", "fail"]
    assert failed.outcome == "fail"
    with pytest.raises(nofluke.NoflukeError, match="3 margins for 2 scores"):
        nofluke.gate(table, margin=[1, 2, 3], **both)


def test_thirty_identical_predictions_do_not_pass():
    right = np.arange(30) < 25
    result = nofluke.gate(long("item", new=right, old=right), margin=0.02, **NAMES)
    (check,) = result.to_dict()["checks"]
    assert result.outcome == "inconclusive"
    assert check["low"] < -0.02 < 0.02 < check["high"]
    assert check["n_needed"] > 30


def test_the_assertion_carries_the_report():
    nofluke.gate(runs(0), margin=0.02, **NAMES).assert_passed()
    undecided = nofluke.gate(runs(-0.02), margin=0.02, **NAMES)
    assert not undecided
    with pytest.raises(AssertionError, match="INCONCLUSIVE"):
        undecided.assert_passed()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"margin": -0.1}, "`margin` must be at least 0"),
        ({"candidate": "old"}, "Name two models"),
        ({"candidate": "nwe"}, "nwe"),
        ({"alpha": 0.6}, "under 0.5"),
    ],
)
def test_bad_requests(options, message):
    with pytest.raises(nofluke.NoflukeError, match=message):
        nofluke.gate(runs(0), **{"margin": 0.02, **NAMES, **options})


@pytest.mark.parametrize(
    ("unit", "fewest", "test"),
    [("dataset", 5, None), ("dataset", 5, "sign"), ("seed", 3, "rank_sum")],
)
def test_what_is_out_of_reach_is_judged_one_sided(unit, fewest, test):
    def gated(n):
        table = long(unit, new=0.8 + NOISE[:n], old=0.8 + NOISE[:n])
        result = nofluke.gate(table, margin=0.1, test=test, **NAMES)
        return result.outcome, "cannot_be_significant" in codes(result)

    assert gated(fewest) == ("pass", False)
    assert gated(fewest - 1) == ("inconclusive", True)


def test_five_disagreements_can_pass():
    result = nofluke.gate(long("item", new=[1] * 30, old=np.arange(30) % 6 > 0), margin=0, **NAMES)
    assert (result.outcome, codes(result)) == ("pass", [])


@pytest.mark.parametrize("sign", [1, -1])
def test_unseen_gains_are_no_doubt_about_a_pass(sign):
    rng = np.random.default_rng(0)
    old = rng.uniform(size=200)
    new = old + sign * (0.5 * (np.arange(200) < 3) + rng.normal(0, 0.01, 200))
    table, options = long("item", new=new, old=old), {"margin": 0.02, "higher_is_better": sign > 0}
    forward = nofluke.gate(table, **options, **NAMES)
    backward = nofluke.gate(table, candidate="old", baseline="new", **options)
    assert (forward.outcome, codes(forward)) == ("pass", [])
    assert (backward.outcome, codes(backward)) == ("inconclusive", ["unseen_losses"])


def test_repeats_are_doubted_where_they_decide_the_gate():
    noise = stats.zscore(np.arange(100), ddof=1)
    critical, repeated, once = stats.t.isf(0.05, 99), (0.01 + 1 / 9) ** 0.5, (0.1 + 1 / 9) ** 0.5

    def gated(gain, margin):
        table = long("fold", new=gain + noise, old=0 * noise)
        result = nofluke.gate(table, margin=margin, test_fraction=0.1, **NAMES)
        return result.outcome, "narrow_win" in codes(result)

    assert gated(0, critical * (repeated + once) / 2) == ("pass", True)
    assert gated(2.2 * repeated, critical * once) == ("pass", False)
