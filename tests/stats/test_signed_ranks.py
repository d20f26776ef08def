import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from shared_data import r_answers, shared

from nofluke.core.errors import NoflukeError
from nofluke.stats.corrections import adjust
from nofluke.stats.signed_rank_pairs import SignedRankPairs
from nofluke.stats.signed_ranks import (
    sign_bounds,
    sign_tails,
    sign_test,
    signed_rank,
    signed_rank_tails,
)

SIDES = ("less", "greater", "two-sided")
tied = st.lists(st.integers(-4, 9), min_size=1, max_size=11).map(lambda d: np.array(d, float))


def one_pair(x, y):
    return SignedRankPairs(np.column_stack([x, y]), np.array([0]), np.array([1]))


def signed_rank_bounds(x, y, confidence):
    return tuple(end[0] for end in one_pair(x, y).bounds(confidence))


def hodges_lehmann(x, y):
    return one_pair(x, y).estimates()[0]


def pvalues(*data, **options):
    return [signed_rank(*data, alternative=side, **options).pvalue for side in SIDES]


def enumerated_tails(d):
    signed = stats.rankdata(np.abs(d)) * np.sign(d)
    sums = np.array(list(itertools.product([-1, 1], repeat=len(d)))) @ signed
    return np.mean(sums <= signed.sum()), np.mean(sums >= signed.sum())


@given(tied)
def test_exact_tails_agree_with_enumeration(d):
    assert pvalues(d)[:2] == pytest.approx(enumerated_tails(d))
    assert pvalues(d, zeros="split")[:2] == pytest.approx(enumerated_tails(d))
    assert pvalues(d, zeros="drop")[:2] == pytest.approx(enumerated_tails(d[d != 0]))


@pytest.mark.parametrize(
    ("zeros", "peer"), [("pratt", "pratt"), ("drop", "wilcox"), ("split", "zsplit")]
)
def test_the_normal_form_agrees_with_scipy(zeros, peer):
    d = np.random.default_rng(0).integers(-5, 7, size=600)
    ours, theirs = signed_rank(d, zeros=zeros), stats.wilcoxon(d, zero_method=peer, method="approx")
    assert ours.method == "normal"
    assert (ours.statistic, ours.pvalue) == pytest.approx(tuple(theirs))


@pytest.mark.parametrize(
    ("tails", "bounds"), [(signed_rank_tails, signed_rank_bounds), (sign_tails, sign_bounds)]
)
@pytest.mark.parametrize("sizes", [range(1, 41), [505, 520]])
def test_the_interval_is_the_shifts_that_the_test_keeps(tails, bounds, sizes):
    rng = np.random.default_rng(0)
    for n in sizes:
        y = rng.integers(50, 90, size=n)
        x, y = (y + rng.integers(-2, 3 + n % 7, size=n)) / 100, y / 100
        confidence = rng.choice([0.5, 0.9, 0.95])
        low, high = bounds(x, y, confidence)
        for shift in [0, *np.arange(-0.0325, 0.1, 0.005)]:
            kept = 2 * min(tails(x, y, shift)) > (1 - confidence) * (1 + 1e-12)
            assert kept == (low <= shift <= high)


@given(tied, st.sampled_from(SIDES), st.sampled_from(["exact", "normal"]))
def test_p_and_the_interval_agree(d, side, method):
    for test in (signed_rank(d, alternative=side, method=method), sign_test(d, alternative=side)):
        assert (test.pvalue > 0.05) == (test.interval.low <= 0 <= test.interval.high)


def test_an_end_at_a_rejected_zero_is_open():
    result = signed_rank([0] * 20 + [1] * 7)
    assert result.pvalue == 2 / 2**7
    assert 0 < result.interval.low < 1e-14


def test_dropping_zeros_warns_when_it_contradicts_the_interval():
    d = [-1, -1, -1, 0, 2, 2, 4, 5, 6, 8]
    result = signed_rank(d, zeros="drop")
    assert result.pvalue < 0.05
    assert result.interval.low < 0 < result.interval.high
    assert [caveat.code for caveat in result.caveats] == ["zeros_decide"]


@given(tied, st.sampled_from([1e-170, 0.01, 7, 1e170]), st.sampled_from([0, 0.3, 1000]))
def test_order_unit_offset_and_swapping(d, unit, offset):
    y = np.arange(len(d)) + offset
    plain, moved = signed_rank(d), signed_rank(y[::-1] * unit, (y + d)[::-1] * unit)
    assert (moved.pvalue, moved.w_minus) == (plain.pvalue, plain.w_plus)
    assert -moved.interval.high / unit == pytest.approx(plain.interval.low, abs=1e-9)


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_decimal_ties_are_ties(kind):
    x = np.array([0.57, 0.73, 0.87, 0.71, 0.72, 0.81, 0.95, 0.87], kind)
    y = np.array([0.56, 0.72, 0.85, 0.7, 0.71, 0.82, 0.93, 0.86], kind)
    assert signed_rank(x, y).w_plus == 32.5
    assert pvalues(x, y) == [0.99609375, 0.02734375, 0.0546875]
    assert pvalues(y, x) == [0.02734375, 0.99609375, 0.0546875]


@pytest.mark.parametrize("n", [1, 2, 3, 16, 600])
@pytest.mark.parametrize("zeros", ["pratt", "drop", "split"])
def test_identical_models(n, zeros):
    x = np.linspace(0.61, 0.91, n)
    assert pvalues(x, x, zeros=zeros) == [1, 1, 1]
    assert [caveat.code for caveat in signed_rank(x, x, zeros=zeros).caveats] == ["no_variation"]
    assert sign_test(x, x).pvalue == 1


def test_the_far_tail_keeps_its_digits():
    d = np.array([-1, -2, *range(3, 63)])
    assert pvalues(d, method="exact") == pytest.approx([1, 5 / 2**62, 10 / 2**62], rel=1e-14, abs=0)
    assert signed_rank(-d).pvalue == signed_rank(d).pvalue
    assert signed_rank(np.ones(1000), method="exact").pvalue == 2.0**-999


def test_five_pairs_bound_nothing():
    result = signed_rank([1, 2, 3, 4, 5])
    assert (result.interval.low, result.interval.high) == (-np.inf, np.inf)
    assert result.caveats[0].code == "cannot_be_significant"
    assert pickle.loads(pickle.dumps(result)) == result


def test_the_interval_from_r():
    x = [1.83, 0.5, 1.62, 2.48, 1.68, 1.88, 1.55, 3.06, 1.3]
    y = [0.878, 0.647, 0.598, 2.05, 1.06, 1.29, 1.06, 3.14, 1.29]
    interval = signed_rank(x, y).interval
    assert (interval.low, interval.high) == pytest.approx((0.01, 0.786))


def test_the_sign_test_agrees_with_scipy():
    d = np.random.default_rng(0).normal(0.3, size=41)
    result = sign_test(d)
    assert result.pvalue == pytest.approx(stats.binomtest(result.wins, 41).pvalue)
    assert (result.interval.low, result.interval.high) == stats.quantile_test(
        d
    ).confidence_interval()


@pytest.mark.parametrize("name", ["ucr128", "demsar2006_auc", "garcia2008"])
def test_every_pair_of_the_published_tables(name):
    path = shared(f"data/datasets/{name}.csv")
    if name == "ucr128":
        table = pd.read_csv(path).pivot_table("accuracy", "dataset_name", "classifier_name")
    else:
        table = pd.read_csv(path, index_col=0)
    pairs, found = r_answers()[f"datasets/{name}.csv"]["pairs"], []
    for pair in pairs:
        x, y = table[pair["a"]].to_numpy(), table[pair["b"]].to_numpy()
        found.append(signed_rank(x, y).pvalue)
        signs = sign_test(x, y)
        assert [signs.wins, signs.ties, signs.losses] == [
            pair[k] for k in ("wins", "ties", "losses")
        ]
        assert hodges_lehmann(x, y) == pytest.approx(pair["hodges_lehmann"], rel=1e-9)
    assert found == pytest.approx([pair["pvalue"] for pair in pairs], rel=1e-10, abs=0)
    assert adjust(found) == pytest.approx([pair["holm"] for pair in pairs], rel=1e-10, abs=0)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (([1, 2], [1]), {}, "must match"),
        (([1, np.nan],), {}, r"x\[1\]"),
        (([1, 2],), {"zeros": "keep"}, "zeros must be"),
        ((np.ones(1001),), {"method": "exact"}, "normal method"),
    ],
)
def test_refusals(data, options, message):
    with pytest.raises(NoflukeError, match=message):
        signed_rank(*data, **options)


@pytest.mark.parametrize("n", [4, 13, 30, 300, 520])
def test_many_pairs_at_once_are_each_pair_alone(n):
    scores = np.random.default_rng(n).normal(size=(n, 5)) / 10
    scores[:, 2:4], scores[:, 4] = scores[:, 2:4].round(2), scores[:, 2].round(2).astype(np.float32)
    a, b = np.triu_indices(5, 1)
    pairs = SignedRankPairs(scores, a, b)
    found = np.column_stack([pairs.estimates(), *pairs.bounds(0.95), pairs.tails(0)[1]])
    for i, j, row in zip(a, b, found, strict=True):
        alone = signed_rank(scores[:, i], scores[:, j]).interval
        greater = signed_rank_tails(scores[:, i], scores[:, j])[1]
        assert tuple(row) == (alone.estimate, alone.low, alone.high, greater)
