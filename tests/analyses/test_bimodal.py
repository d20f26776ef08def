import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

import nofluke
from nofluke.designs.runs.bimodal import failed_runs
from nofluke.mixture import fit

STEADY = 0.9 + 0.01 * stats.norm.ppf(np.linspace(0.03, 0.97, 20))
FRAGILE = STEADY.copy()
FRAGILE[[2, 5, 11, 17]] = [0.10, 0.12, 0.09, 0.13]


def table(name="accuracy", fragile=FRAGILE, steady=STEADY):
    seeds = list(range(100, 120))
    return {"model": ["a"] * 20 + ["b"] * 20, "seed": seeds * 2, name: [*fragile, *steady]}


def messages(result):
    return [caveat.message for caveat in result.caveats if caveat.code == "bimodal_runs"]


@pytest.mark.parametrize("paired", [False, True])
def test_the_caveat_gives_the_share_the_means_and_the_runs(paired):
    (message,) = messages(nofluke.compare(table(), paired=paired))
    low, high = stats.binomtest(4, 20).proportion_ci(method="wilson")
    assert message.startswith("a's runs")
    assert f"4 of 20 seem to have failed (20%; 95% interval {low:.1%} to {high:.1%})" in message
    assert "runs 102, 105, 111 and 117" in message
    assert f"averages 0.11, and the rest {FRAGILE[FRAGILE > 0.5].mean():.4g}" in message


def test_the_failed_group_is_the_worse_one():
    (message,) = messages(nofluke.compare(table("loss", 1 - FRAGILE, 1 - STEADY)))
    assert "runs 102, 105, 111 and 117" in message
    (message,) = messages(nofluke.compare(table(), higher_is_better=False))
    assert "16 of 20" in message


def test_runs_without_labels_are_named_by_their_scores():
    (message,) = messages(nofluke.compare({"a": FRAGILE, "b": STEADY}, design="runs"))
    assert "the runs that scored 0.09, 0.1, 0.12 and 0.13" in message


def test_the_cut_is_the_mixture_that_em_finds():
    assert failed_runs(FRAGILE).tolist() == (fit(FRAGILE, 2, rng=0).predict(FRAGILE) == 0).tolist()


@pytest.mark.parametrize(("unit", "offset"), [(1e-200, 0), (1e200, 0), (1, 1e9)])
def test_units_do_not_matter(unit, offset):
    assert np.flatnonzero(failed_runs(FRAGILE * unit + offset)).tolist() == [2, 5, 11, 17]


def test_one_collapse_counts_but_not_one_lucky_run_or_too_few_runs():
    assert failed_runs(np.append(STEADY, 0.1)).sum() == 1
    assert not failed_runs(np.append(STEADY, 5.0)).any()
    assert not failed_runs(FRAGILE[:7]).any()
    assert not failed_runs(np.full(20, 0.3)).any()


def rate(draw):
    rng = np.random.default_rng(0)
    return np.mean([failed_runs(draw(rng)).any() for _ in range(400)])


@pytest.mark.parametrize("step", [1e-9, 0.5, 1, 2])
def test_normal_runs_are_left_alone_and_collapses_found_however_rounded(step):
    def runs(rng, fall):
        return np.round((rng.normal(size=20) - fall * (np.arange(20) < 4)) / step + rng.random())

    assert rate(lambda rng: runs(rng, 0)) <= 0.05
    assert rate(lambda rng: runs(rng, 30)) >= 0.95


def test_skewed_runs_are_mostly_left_alone():
    assert rate(lambda rng: -rng.exponential(size=20)) <= 0.06


@pytest.mark.parametrize(
    "trail", [lambda z: np.exp(z) / 2.16, lambda z: np.maximum(z, 0)], ids=["lognormal", "ceiling"]
)
def test_long_tails_are_mostly_left_alone_and_collapses_still_found(trail):
    assert rate(lambda rng: -trail(rng.normal(size=20))) <= 0.07
    assert rate(lambda rng: -trail(rng.normal(size=20)) - 30 * (np.arange(20) < 4)) >= 0.95


def test_a_collapse_from_a_ceiling_is_found():
    assert failed_runs(np.array([500.0] * 16 + [9, 12, 21, 30])).sum() == 4


def test_a_gate_carries_the_caveat():
    result = nofluke.gate(table(), candidate="a", baseline="b", margin=0.01)
    assert messages(result) == messages(nofluke.compare(table()))
    assert "two groups" in str(result)


def test_the_caveat_loads_no_compiler():
    scores = table(fragile=FRAGILE.tolist(), steady=STEADY.tolist())
    script = (
        f"import sys, nofluke; result = nofluke.compare({scores});"
        "print('two groups' in str(result), 'numba' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.split() == ["True", "False"]
