"""What may be asked of any result, whatever its type."""

import dataclasses
import math
import re

import numpy as np
import pytest
from schema_checks import validator

from nofluke import NoflukeError

PROBABILITIES = {"pvalue", "adjusted_pvalue", "a_better", "equivalent", "b_better", "power"}
# JSON has null for what is infinite or undefined. For these keys that needs a caveat.
HEADLINES = {"estimate", "difference", "adjusted_pvalue"}
WORDING = {"message", "answer", "assumptions"}


def records(value, path=""):
    """Every record in a result, as a dictionary, with the path that leads to it."""
    if hasattr(value, "to_dict"):
        value = value.to_dict()
    elif dataclasses.is_dataclass(value):
        value = {name: field for name, field in vars(value).items() if name[0] != "_"}
    elif isinstance(value, list | tuple | np.ndarray):
        value = dict(enumerate(np.ravel(value) if isinstance(value, np.ndarray) else value))
    elif not path:
        value = {"value": value}
    if isinstance(value, dict):
        yield path, value
        for key, entry in value.items():
            if key not in WORDING:
                yield from records(entry, f"{path}/{key}")


def facts(result):
    """The numbers, names and codes in a result, by path."""
    return {
        f"{path}/{key}": value
        for path, record in records(result)
        for key, value in record.items()
        if key not in WORDING and (value is None or np.isscalar(value))
    }


def answer_or_refusal(call, *arguments, **options):
    """The result, or None for a NoflukeError. Any other exception passes through."""
    try:
        return call(*arguments, **options)
    except NoflukeError:
        return None


def assert_sound(result):
    for path, record in records(result):
        for key, value in record.items():
            place = f"{path}/{key} is {value}"
            assert not (isinstance(value, float) and math.isnan(value)), place
            if key in PROBABILITIES and value is not None:
                assert 0 <= value <= 1, place
            if key in HEADLINES and value is None:
                assert result.caveats, f"{place}, with no caveat"
        if isinstance(record.get("low"), list):  # a curve, checked point by point
            points = zip(record["low"], record["estimate"], record["high"], strict=True)
            assert all(None in point or sorted(point) == list(point) for point in points), path
        elif record.get("low") is not None and record.get("high") is not None:
            assert record["low"] <= record["high"], f"{path} is upside down"
            estimate = record.get("estimate", record.get("difference"))
            if estimate is not None:
                slack = 1e-9 * abs(estimate)
                assert record["low"] - slack <= estimate <= record["high"] + slack, f"{path} misses"
        if "a_better" in record:
            total = record["a_better"] + record["equivalent"] + record["b_better"]
            assert total == pytest.approx(1)
    if hasattr(result, "to_dict"):
        assert not re.search(r"\bnan\b|\ufdd0", str(result))
        validator(type(result).__name__.removesuffix("Result").lower()).validate(result.to_dict())


def assert_alike(found, expected, *, moved=lambda number: (), rel=1e-7, slack=0.0, but=()):
    """Each number is as it was, or is one of those that it may have `moved` to, within `slack`."""

    def alike(key, new, old):
        if new is None and isinstance(old, float) and math.inf in moved(old):
            return True  # a sum of squares past the largest float
        if not isinstance(old, float) or not isinstance(new, float):
            return new == old
        if math.isclose(new, old, rel_tol=rel, abs_tol=1e-12 if abs(old) < 1e-12 else 0):
            return True
        places = () if key.split("/")[-1] in PROBABILITIES else moved(old)
        return any(math.isclose(new, at, rel_tol=rel, abs_tol=slack) for at in places)

    found, expected = facts(found), facts(expected)
    changes = {
        key: (expected.get(key), found.get(key))
        for key in expected | found
        if not set(but) & set(key.split("/")) and not alike(key, found.get(key), expected.get(key))
    }
    assert not changes, f"(was, is): {changes}"
