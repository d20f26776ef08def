import numpy as np
import pytest
from scipy import stats

from nofluke import plan
from nofluke.core.errors import NoflukeError
from nofluke.power import mcnemar_detectable, mcnemar_power, mcnemar_sample_size
from nofluke.power.mcnemar import mcnemar_tail
from nofluke.stats.binomial import critical_losses


@pytest.mark.parametrize("n", [1, 6, 60])
@pytest.mark.parametrize(("gap", "share"), [(0, 0), (0, 0.3), (0.1, 0.25), (-0.2, 0.2), (0.3, 1)])
def test_agrees_with_every_table_enumerated(n, gap, share):
    a, b = np.array([(a, b) for a in range(n + 1) for b in range(n + 1 - a)]).T
    cells = [(share + gap) / 2, (share - gap) / 2, 1 - share]
    chances = stats.multinomial.pmf(np.column_stack([a, b, n - a - b]), n, cells)
    rejects = 2 * stats.binom.cdf(np.minimum(a, b), a + b, 0.5) <= 0.05
    assert mcnemar_power(gap, n, disagreement=share) == pytest.approx(chances @ rejects, abs=1e-12)


def test_the_approximation_for_many_disagreements_is_accurate():
    n, counts = 10**6, np.arange(195_000, 205_000)
    losses = stats.binom.ppf(0.025, counts, 0.5) - 1
    expected = stats.binom.pmf(counts, n, 0.2) @ stats.binom.cdf(losses, counts, 0.4975)
    assert mcnemar_tail(0.001, 0.2, n, 0.025) == pytest.approx(expected, abs=2e-5)


def test_power_rises_with_n_and_effect_on_a_wide_grid():
    for share in (0.001, 0.1, 0.9):
        gaps = share * np.geomspace(0.02, 1, 8)[:, None]
        grid = mcnemar_tail(gaps, share, [1, 10, 100, 10**4, 10**7, 10**11], 0.025)
        assert ((grid >= 0) & (grid <= 1)).all()
        assert min(np.diff(grid, axis=0).min(), np.diff(grid, axis=1).min()) > -1e-12


def test_the_three_questions_agree():
    n = mcnemar_sample_size(0.05, disagreement=0.2)
    assert (
        mcnemar_power(0.05, n - 1, disagreement=0.2)
        < 0.8
        <= mcnemar_power(0.05, n, disagreement=0.2)
    )
    assert mcnemar_detectable(n, disagreement=0.2) == pytest.approx(0.05, rel=2e-3)


def test_impossible_requests_get_the_reason():
    with pytest.raises(NoflukeError, match="cannot differ"):
        mcnemar_sample_size(0.2, disagreement=0.1)
    with pytest.raises(NoflukeError, match="No effect"):
        mcnemar_detectable(20, disagreement=0.1)


def summed_by_scipy(gap, share, n, level):
    counts = np.arange(1, n + 1)
    losses = stats.binom.ppf(level, counts, 0.5) - 1
    return stats.binom.pmf(counts, n, share) @ stats.binom.cdf(
        losses, counts, (1 - gap / share) / 2
    )


def test_two_points_at_a_tenth_disagreement_take_2043_items():
    assert summed_by_scipy(0.02, 0.1, 2042, 0.025) < 0.8 <= summed_by_scipy(0.02, 0.1, 2043, 0.025)
    assert mcnemar_sample_size(0.02, disagreement=0.1) == 2043
    assert "2,043 items" in str(plan(difference=0.02, disagreement=0.1))


def test_many_pairs_at_once_agree_with_scipy():
    n = np.array([30, 30, 500, 2042, 9000, 14_900, 30_000])
    share = np.array([0.5, 0.5, 0.02, 0.1, 0.999, 1.0, 0.49])
    gap = 2.5 * np.sqrt(share / n) * [1, 1, 1, 1, -0.2, 1, 1]
    expected = [summed_by_scipy(*case, 0.003) for case in zip(gap, share, n, strict=True)]
    assert mcnemar_tail(gap, share, n, 0.003) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("level", [0.7, 0.5, 0.25, 0.025, 1e-5, 1e-12])
def test_critical_values_are_the_largest_that_reject(level):
    counts = np.append(np.arange(17_000.0), np.geomspace(1e5, 1e9, 50).round())
    losses = critical_losses(counts, level)
    assert (stats.binom.cdf(losses, counts, 0.5) <= level * (1 + 1e-12)).all()
    assert (stats.binom.cdf(losses + 1, counts, 0.5) > level).all()
