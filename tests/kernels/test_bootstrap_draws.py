import numpy as np
from scipy import stats

from nofluke.core.streams import new_key
from nofluke.kernels.bootstrap import drawn_counts, drawn_sums

EDGES = np.array([0, 3, 16_388, 70_000])  # a short stratum, one just past a window, and a long one


def test_long_strata_keep_their_sizes_and_both_kernels_draw_alike():
    key, values = new_key(0), np.random.default_rng(0).normal(size=EDGES[-1])
    counts = drawn_counts(key, 0, 50, EDGES, np.arange(EDGES[-1]))
    assert (np.add.reduceat(counts, EDGES[:-1], axis=1) == np.diff(EDGES)).all()
    assert stats.chisquare(counts.sum(axis=0)).pvalue > 0.01
    np.testing.assert_allclose(drawn_sums(key, 0, 50, EDGES, values), counts @ values, atol=1e-8)


def test_sorted_values_vary_between_windows_too():
    values = np.linspace(0, 1, 70_000)
    sums = drawn_sums(new_key(0), 0, 2000, np.array([0, len(values)]), values)
    law = stats.norm(values.sum(), values.std() * np.sqrt(len(values)))
    assert stats.kstest(sums, law.cdf).pvalue > 0.01
