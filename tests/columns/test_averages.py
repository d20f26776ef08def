from fractions import Fraction

import numpy as np
import pytest

from nofluke.columns.averages import group_means
from nofluke.columns.keys import Key, joint


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1, 1e12), (1e-300, 0), (1e307, 0)])
def test_means_match_exact_arithmetic_in_any_order(scale, offset):
    rng = np.random.default_rng(0)
    values, codes = rng.uniform(-1, 1, 600) * scale + offset, rng.integers(0, 7, 600)
    means = group_means(values, Key(codes, 7))
    exact = [float(sum(map(Fraction, values[codes == g])) / (codes == g).sum()) for g in range(7)]
    np.testing.assert_allclose(means, exact, rtol=3e-16)
    order = rng.permutation(600)
    assert np.array_equal(group_means(values[order], Key(codes[order], 7)), means)


def test_a_constant_is_its_own_mean():
    codes = np.repeat(np.arange(30), np.arange(1, 31))
    assert set(group_means(np.full(len(codes), 0.7), Key(codes, 30))) == {0.7}


@pytest.mark.parametrize("size", [3, 40, 100_000])
def test_joint_codes_are_those_of_sorting(size):
    first, second = np.random.default_rng(1).integers(0, size, (2, 300))
    distinct, expected = np.unique(first * size + second, return_inverse=True)
    key = joint(Key(first, size), Key(second, size))
    assert key.size == len(distinct)
    assert np.array_equal(key.codes, expected)
