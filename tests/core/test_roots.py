import numpy as np
import pytest

from nofluke.core.roots import bisect


def test_each_bracket_closes_on_its_own_root():
    targets = np.random.default_rng(0).uniform(-8, 8, 50)
    low, high = bisect(lambda x: x**3 < targets, np.full(50, -2), np.full(50, 2))
    assert low == pytest.approx(np.cbrt(targets), rel=1e-14)
    assert high == pytest.approx(np.cbrt(targets), rel=1e-14)


@pytest.mark.parametrize("stop", [{"steps": 3}, {"atol": 1}, {"rtol": 0.2}])
def test_it_stops_when_told(stop):
    assert bisect(lambda x: x < 5.5, 0, 8, **stop) == (5, 6)
