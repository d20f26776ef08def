import numpy as np
import pytest
from scipy import stats

from nofluke.core.streams import new_key
from nofluke.kernels.random_bits import random_below, random_binomial, random_word
from nofluke.stats import task_suites


def test_words_are_those_of_splitmix64():
    words = [random_word(np.uint64(0), counter) for counter in range(3)]
    assert words == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]


def test_draws_are_uniform():
    key = new_key(0)
    assert stats.kstest([random_word(key, i) / 2**64 for i in range(5000)], "uniform").pvalue > 0.01
    counts = np.bincount([random_below(key, i, 7) for i in range(5000)])
    assert len(counts) == 7
    assert stats.chisquare(counts).pvalue > 0.01


@pytest.mark.parametrize(
    ("trials", "chance"), [(1, 0.5), (7, 0.05), (12, 0.97), (16_385, 0.99994), (10**7, 0.0016)]
)
def test_binomial_draws_follow_scipy(trials, chance):
    key, law = new_key(0), stats.binom(trials, chance)
    draws = np.array([random_binomial(key, -i, trials, chance) for i in range(20_000)])
    # Spreading each draw over its step of the distribution function makes it uniform.
    spread = law.cdf(draws) - np.random.default_rng(0).random(len(draws)) * law.pmf(draws)
    assert stats.kstest(spread, "uniform").pvalue > 0.01


def test_few_draws_are_those_that_the_kernel_makes(monkeypatch):
    rng = np.random.default_rng(0)
    suite = task_suites.TaskScores.of([rng.normal(size=runs).round(1) for runs in (3, 5, 2, 8)])
    few = suite.bootstrap("iqm", suite.runs - 1, 300, np.random.default_rng(1))
    monkeypatch.setattr(task_suites, "FEW_DRAWS", 0)
    assert few == pytest.approx(
        suite.bootstrap("iqm", suite.runs - 1, 300, np.random.default_rng(1))
    )
