import numpy as np
import pytest

from nofluke.core.roots import bisect, secant


def test_each_bracket_closes_on_its_own_root():
    targets = np.random.default_rng(0).uniform(-8, 8, 50)
    low, high = bisect(lambda x: x**3 < targets, np.full(50, -2), np.full(50, 2))
    assert low == pytest.approx(np.cbrt(targets), rel=1e-14)
    assert high == pytest.approx(np.cbrt(targets), rel=1e-14)


@pytest.mark.parametrize("stop", [{"steps": 3}, {"atol": 1}, {"rtol": 0.2}])
def test_it_stops_when_told(stop):
    assert bisect(lambda x: x < 5.5, 0, 8, **stop) == (5, 6)


def test_secants_find_each_root_and_drop_those_that_are_solved():
    targets, evaluated = np.array([0.0, -3.0, 40.0]), []

    def miss(x, rows):
        evaluated.append(rows.tolist())
        return np.sinh(x) - targets[rows]

    found = secant(miss, np.zeros(3), 10, tolerance=1e-9)
    assert found == pytest.approx(np.arcsinh(targets), abs=1e-12)
    assert evaluated[:2] == [[0, 1, 2], [1, 2]]


def test_secants_halve_the_bracket_where_the_function_is_infinite():
    def miss(x, rows):
        return np.where(x > 0.4, np.inf, x - 0.3)

    assert secant(miss, np.array([0.9]), 1, low=0, high=1, tolerance=1e-9) == pytest.approx(0.3)
