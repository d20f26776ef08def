import numpy as np
from scipy import stats

from nofluke.core.streams import new_key
from nofluke.kernels.bootstrap import count_draws, drawn_sums

EDGES = np.array([0, 3, 16_388, 70_000])  # a short stratum, one just past a window, and a long one


def test_long_strata_keep_their_sizes_and_both_kernels_draw_alike():
    key, values = new_key(0), np.random.default_rng(0).normal(size=EDGES[-1])
    counts = np.zeros((50, EDGES[-1]), np.int64)
    count_draws(key, 0, EDGES, np.diff(EDGES)[None], np.arange(EDGES[-1]), counts)
    assert (np.add.reduceat(counts, EDGES[:-1], axis=1) == np.diff(EDGES)).all()
    assert stats.chisquare(counts.sum(axis=0)).pvalue > 0.01
    np.testing.assert_allclose(drawn_sums(key, 0, 50, EDGES, values), counts @ values, atol=1e-8)


def test_sorted_values_vary_between_windows_too():
    values = np.linspace(0, 1, 70_000)
    sums = drawn_sums(new_key(0), 0, 2000, np.array([0, len(values)]), values)
    law = stats.norm(values.sum(), values.std() * np.sqrt(len(values)))
    assert stats.kstest(sums, law.cdf).pvalue > 0.01


def test_each_resample_takes_its_own_number_of_draws_and_units_may_share_a_column():
    edges, draws = np.array([0, 3, 9003]), np.array([[0, 0], [7, 1], [2, 20_000]])
    counts = np.zeros((3, 3))
    count_draws(new_key(0), 0, edges, draws, np.repeat([0, 1, 2], [3, 6000, 3000]), counts)
    assert (np.add.reduceat(counts, [0, 1], axis=1) == draws).all()
    assert stats.binomtest(int(counts[2, 2]), 20_000, 1 / 3).pvalue > 0.01
