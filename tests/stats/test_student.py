import numpy as np
import pytest
from scipy import stats

from nofluke.stats.student import t_half_width, t_power, welch_difference


def test_welchs_interval_is_scipys():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=5), rng.normal(0, 3, 12)
    expected = stats.ttest_ind(x, y, equal_var=False)
    error, df = welch_difference(stats.sem(x), 4, stats.sem(y), 11)
    assert df == pytest.approx(expected.df)
    assert 2 * t_half_width(error, df, 0.025) == pytest.approx(
        np.ptp(expected.confidence_interval())
    )


def test_no_variation_and_an_open_end_bound_nothing():
    assert t_half_width([0, 1], np.inf, 0.025) == pytest.approx([np.inf, 1.959964])
    assert t_half_width([0, 1], 5, 0).tolist() == [np.inf, np.inf]


def test_power_is_a_noncentral_tail():
    assert t_power(1, 0.4, 9, 0.05) == pytest.approx(stats.nct.sf(stats.t.isf(0.05, 9), 9, 2.5))
