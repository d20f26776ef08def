import math

import numpy as np
import pytest
from scipy import stats
from shared_data import shared
from statsmodels.stats.power import TTestIndPower, TTestPower
from statsmodels.stats.proportion import samplesize_proportions_2indep_onetail
from studies import codes, long

import nofluke
from nofluke.designs.items.power_curves import McNemarCurve
from nofluke.inference.power_curves import StudentCurve
from nofluke.inference.rank_power import SignedRankCurve
from nofluke.inference.sample_size import smallest_gain, units_needed


@pytest.mark.parametrize(("effect", "n"), [(0.2, 394), (0.5, 64), (0.8, 26)])
def test_runs_match_r(effect, n):
    assert nofluke.plan(design="runs", sd=1, difference=effect).n_needed == n


def test_pairing_comparisons_and_gates_are_respected():
    assert nofluke.plan(design="runs", paired=True, sd=1, difference=0.5).n_needed == 34
    many = TTestIndPower().solve_power(0.5, alpha=0.005, power=0.8)
    assert nofluke.plan(design="runs", sd=1, difference=0.5, comparisons=10).n_needed == math.ceil(
        many
    )
    gate = TTestIndPower().solve_power(0.4, alpha=0.05, power=0.8, alternative="larger")
    assert nofluke.plan(design="runs", sd=1, difference=-0.1, margin=0.5).n_needed == math.ceil(
        gate
    )


def test_clusters_cost_their_design_effect():
    plan = nofluke.plan(design="items", sd=1, difference=0.1, cluster_size=10, icc=0.2)
    expected = TTestPower().solve_power(0.1 / math.sqrt(2.8 / 10), alpha=0.05, power=0.8)
    assert (plan.unit, plan.n_needed) == ("cluster", math.ceil(expected))


def test_accuracy_alone_states_its_assumption():
    plan = nofluke.plan(design="items", accuracy=0.85, difference=0.01)
    assert "12.4% of items just one model is right" in " ".join(str(plan).split())
    n = nofluke.plan(design="items", accuracy=0.85, difference=0.05, disagreement=0.15).n_needed
    wins, losses, _ = np.random.default_rng(0).multinomial(n, [0.1, 0.05, 0.85], 40_000).T
    power = np.mean(stats.binom.cdf(losses, wins + losses, 0.5) <= 0.025)
    assert power == pytest.approx(0.8, abs=0.015)


def test_more_repeats_cannot_always_reach_the_power():
    plan = nofluke.plan(design="folds", sd=0.02, difference=0.01)
    assert plan.n_needed is None
    ceiling = stats.norm.sf(stats.norm.isf(0.025) - 0.5 * 3)
    assert plan.to_dict()["levers"][0]["power_ceiling"] == pytest.approx(ceiling)
    assert "No number of folds" in plan.answer


def test_a_pilot_gives_the_noise():
    scores = np.array([-1.0, 0.0, 1.0])
    plan = nofluke.plan(long("seed", A=scores + 3, B=scores), difference=0.5)
    assert plan.n_needed == 64
    assert "small_pilot" in codes(plan)


def test_humaneval_is_answered_in_a_sentence():
    only = ["claude-3-opus-20240229", "deepseek-coder-33b-instruct"]
    plan = nofluke.plan(shared("data/items/humaneval_plus.jsonl"), only=only, difference=0.02)
    # Connor's approximation for 28 disagreements in 164, before the exact test's caution.
    normal = (1.96 * math.sqrt(28 / 164) + 0.8416 * math.sqrt(28 / 164 - 0.02**2)) ** 2 / 0.02**2
    assert normal < plan.n_needed < 1.05 * normal
    assert plan.answer.startswith(f"It takes {plan.n_needed:,} items")


@pytest.mark.parametrize(("run_sd", "lever"), [(0.1, "runs a model"), (0.0, "items")])
def test_the_plan_names_what_would_help_most(run_sd, lever):
    rng = np.random.default_rng(0)
    scores = rng.normal(0, 0.2, (2, 1, 200)) + rng.normal(0, 0.01, (2, 4, 200))
    scores += rng.normal(0, run_sd, (2, 4, 1))
    model, run, item = np.indices(scores.shape).reshape(3, -1)
    table = {"model": model, "run": run, "item": item, "score": scores.ravel()}
    assert f"More {lever} would help most" in nofluke.plan(table, difference=0.05).answer


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"difference": 0}, "No amount of data"),
        ({"difference": -0.1}, "wrong way"),
        ({"difference": 0.1, "power": 0.04}, "chance alone"),
        ({"difference": -0.2, "margin": 0.1}, "not inside a margin"),
        ({}, "Give `difference`"),
        ({"difference": 0.1, "sd": None}, "give `sd`"),
        ({"difference": 0.1, "icc": 0.1}, "does not use `icc`"),
        ({"difference": 0.1, "score": "f1"}, "needs a pilot"),
    ],
)
def test_an_impossible_request_gets_the_reason(options, reason):
    with pytest.raises(nofluke.NoflukeError, match=reason):
        nofluke.plan(**{"design": "runs", "sd": 1, **options})


def test_the_solvers_invert_the_curve():
    variance = np.geomspace(1e-4, 1e4, 30)
    curve = StudentCurve(unit="run", current=8, variance=variance)
    gain = smallest_gain(curve, level=0.001, power=0.9)
    assert curve.power_now(gain, level=0.001) == pytest.approx(0.9, abs=1e-4)
    ones = np.ones(30)
    n = units_needed(curve, ones, level=0.025, power=0.8)
    assert np.all(curve.power(ones, n, level=0.025) >= 0.8)
    assert np.all((curve.power(ones, n - 1, level=0.025) < 0.8) | (n == 2))


@pytest.mark.parametrize(
    ("n", "effect", "level"), [(8, 1.3, 0.025), (15, 1.2, 0.002), (45, 0.45, 0.025)]
)
def test_signed_rank_power_matches_simulation(n, effect, level):
    samples = np.random.default_rng(0).normal(effect, 1, (20_000, n))
    pvalues = stats.wilcoxon(samples, axis=1, alternative="greater", method="exact").pvalue
    curve = SignedRankCurve(unit="dataset", current=n, sd=np.ones(1), robust_sd=np.ones(1))
    predicted = curve.power_now(np.array([effect]), level=level)
    assert predicted == pytest.approx(np.mean(pvalues <= level), abs=0.02)


def test_a_pairs_sample_size_does_not_depend_on_when_the_others_settle():
    rates, gains = np.linspace(0.05, 0.6, 12), np.geomspace(0.04, 0.004, 12)

    def needed(pairs):
        curve = McNemarCurve(current=500, disagreement=rates[pairs])
        return units_needed(curve, gains[pairs], level=0.025, power=0.8).tolist()

    assert needed(slice(None)) == [needed([pair])[0] for pair in range(12)]


@pytest.mark.parametrize(("old", "gain"), [(0.8, 0.05), (0.5, 0.1), (0.95, 0.02)])
def test_published_accuracies_match_statsmodels(old, gain):
    expected = samplesize_proportions_2indep_onetail(gain, old, 0.8)
    plan = nofluke.plan(design="summaries", accuracy=old, difference=gain)
    assert (plan.unit, plan.n_needed) == ("item", math.ceil(expected))


def test_published_means_match_r():
    assert nofluke.plan(design="summaries", sd=1, difference=0.5).n_needed == 64
