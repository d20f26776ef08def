import numpy as np
import pytest
from scipy import stats

from nofluke import NoflukeError
from nofluke.mixture import likelihood_ratio_test, select

THREE = np.random.default_rng(0).normal(np.repeat([0, 7, 15], 50))


def codes(result):
    return [caveat.code for caveat in result.caveats]


def test_bic_finds_three_groups_in_any_unit():
    for x in (THREE, THREE * 1e-9 + 1e-4):
        chosen = select(x, 4, rng=0)
        assert (chosen.best.components, len(chosen.fits), codes(chosen)) == (3, 4, [])


def test_the_edge_of_the_search_is_reported():
    assert codes(select(THREE, 3, rng=0)) == ["most_components"]


def test_a_split_of_few_points_is_doubted():
    assert "few_points" in codes(select(THREE[35:65], 3, rng=0))


def test_a_likelihood_set_by_the_floor_does_not_choose():
    chosen = select([0.8] * 8 + [0.9, 0.91, 0.92] * 3, 2, rng=0)
    assert chosen.fits[1].log_likelihood > chosen.best.log_likelihood
    assert (chosen.best.components, len(chosen.fits), codes(chosen)) == (1, 2, ["next_collapsed"])


@pytest.mark.parametrize("covariance", ["full", "tied", "diagonal", "spherical"])
@pytest.mark.parametrize("values", [[2.0, 5.0], [2.0, 5.0, 9.0]])
def test_repeated_values_are_never_one_normal_distribution(values, covariance):
    x = np.repeat(values, 30)
    with pytest.raises(NoflukeError, match=r"exactly repeated values: 30 at 2.* 30 at 5.*sigma"):
        select(x, covariance=covariance, rng=0)
    assert select(x, sigma=0.3, rng=0).best.means.ravel() == pytest.approx(values)


def test_a_tied_variance_finds_failures_that_all_score_the_same():
    x = [0.1] * 4 + list(0.9 + 0.01 * stats.norm.ppf(np.linspace(0.03, 0.97, 16)))
    assert select(x, 4, "tied", rng=0).best.weights == pytest.approx([0.2, 0.8])


def test_dependent_columns_are_refused():
    with pytest.raises(NoflukeError, match="follows from the others"):
        select(np.column_stack([THREE, 2 * THREE]))


def test_the_test_rejects_too_few_components_only():
    too_few, enough = (
        likelihood_ratio_test(THREE, k, "tied", resamples=19, restarts=3, rng=0) for k in (2, 3)
    )
    fits = select(THREE, 3, "tied", rng=0).fits
    gain = 2 * (fits[2].log_likelihood - fits[1].log_likelihood)
    assert too_few.statistic == pytest.approx(gain, abs=0.05)
    assert too_few.pvalue == 1 / 20 < enough.pvalue


def test_p_values_are_uniform_under_the_null():
    rng = np.random.default_rng(0)
    pvalues = [
        likelihood_ratio_test(rng.normal(size=30), 1, "tied", resamples=4, restarts=1, rng=rng)
        for _ in range(100)
    ]
    counts = np.bincount([round(5 * test.pvalue) for test in pvalues], minlength=6)[1:]
    assert stats.chisquare(counts).pvalue > 0.01


def test_a_collapse_never_becomes_a_p_value():
    with pytest.raises(NoflukeError, match="collapses"):
        likelihood_ratio_test([0.8] * 5 + [0.9] * 5, rng=0)
