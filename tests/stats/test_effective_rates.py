import numpy as np
import pytest
from scipy import stats

from nofluke.stats.proportions import effective_wilson


@pytest.mark.parametrize(
    ("hits", "reach", "trials"),
    [(40, stats.norm.isf(0.025) * np.sqrt(0.16 / 50), 7), (50, np.inf, 50)],
)
def test_a_plain_count_gets_wilsons_interval(hits, reach, trials):
    found = effective_wilson(*np.array([[hits / 50], [reach], [trials]]), 0.95)
    expected = stats.binomtest(hits, 50).proportion_ci(method="wilson")
    assert np.ravel(found) == pytest.approx(tuple(expected))
