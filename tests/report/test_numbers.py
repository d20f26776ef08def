import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nofluke.report import numbers


@pytest.mark.parametrize(
    ("low", "high", "text"),
    [
        (1e-15, 0.031, "0.000 to +0.031"),
        (-0.031, -1e-15, "-0.031 to 0.000"),
        (-0.0002, 0.031, "-0.0002 to +0.031"),  # the interval does hold 0
        (1.2e-15, 4.4e-15, "+1.2e-15 to +4.4e-15"),  # the scores themselves are that small
        (1234.5, 98765.4, "+1234 to +98765"),
        (0.5, math.inf, "+0.50 to ∞"),
        (-math.inf, math.inf, "unbounded"),
    ],
)
def test_an_interval_is_rounded_to_its_width(low, high, text):
    assert numbers.span(low, high, numbers.places_for([high - low]), signed=True) == text


@given(st.floats(0, 1), st.sampled_from([0.1, 0.05, 0.001, 1e-6]))
def test_a_pvalue_never_reads_as_zero_or_crosses_alpha(p, alpha):
    shown = float(numbers.pvalue(p, alpha).lstrip("<"))
    assert shown > 0
    assert (shown <= alpha) == (p <= alpha)


def test_pvalues_at_the_edges():
    assert numbers.p_equals(0.0) == "p < 0.0001"
    assert numbers.p_equals(0.00031) == "p = 0.00031"
    assert numbers.p_equals(0.05004) == "p = 0.05004"
