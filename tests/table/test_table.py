import hashlib
import pickle

import numpy as np
import pytest

from nofluke.core.errors import NoflukeError
from nofluke.readers import read


def names(values):
    labels = read({"x": values}).labels("x")
    return [labels.names[code] if code >= 0 else None for code in labels.codes]


def test_labels_keep_their_spelling():
    spelled = ["007", "7", "1.10", "1.1", "NA", "2.0"]
    assert names(spelled) == spelled


def test_one_name_written_two_ways_is_one_label():
    written = ["0.0", "0", " a", "**a**", "e\u0301", "é", "", None]
    assert names(written) == ["0", "0", "a", "a", "é", "é", None, None]
    assert names([0.0, 1.5, np.nan]) == ["0", "1.5", None]
    assert read({"run": ["0.0", "1.0"]}).labels("run").code(1) == 1


@pytest.mark.parametrize("count", [12, 6000])
@pytest.mark.parametrize("form", ["Run{}", "{}", int, float])
def test_labels_are_in_natural_order_at_any_size(count, form):
    order = np.random.default_rng(0).permutation(count).tolist()
    make, shown = (form, str) if callable(form) else (form.format, form.format)
    labels = read({"x": [*map(make, order), None]}).labels("x")
    assert labels.names == tuple(map(shown, range(count)))
    assert labels.codes.tolist() == [*order, -1]


def test_combined_labels_stay_distinct():
    labels = read({"a": ["y", "x", "x", None], "b": [1, 10, 2, None]}).labels("a", "b")
    assert labels.names == ("x / 2", "x / 10", "y / 1")
    assert labels.codes.tolist() == [2, 1, 0, -1]
    assert len(set(read({"a": ["x", None], "b": [None, "x"]}).labels("a", "b").names)) == 2


@pytest.mark.parametrize(
    ("columns", "value"),
    [
        ({"a": ["1,234", "0.5"]}, 1234),
        ({"a": ["1,234", "0,5"]}, 1.234),
        ({"a": ["1,234", "7"], "b": ["2", "1,000,000"]}, 1234),
        ({"a": ["1.234", "7"], "b": ["2", "0,5"]}, 1234),
        ({"a": ["1.234", "7"]}, 1.234),
        ({"a": [1.234, "N/A"], "b": ["2", "0,5"]}, 1.234),
    ],
)
def test_the_rest_of_the_table_settles_the_decimal_mark(columns, value):
    table = read(columns)
    assert table.numbers("a")[0] == value
    assert table.filter(np.array([True, False])).numbers("a")[0] == value


def test_an_unsettled_number_is_refused_until_the_mark_is_named():
    columns = {"a": ["7", "1,234"]}
    with pytest.raises(NoflukeError, match=r"row 2, column 'a'.*1234 or 1.234.*decimal="):
        read(columns).numbers("a")
    assert read(columns, decimal=",").numbers("a")[1] == 1.234
    assert read(columns, decimal=".").numbers("a")[1] == 1234


@pytest.mark.parametrize(
    ("cells", "problem"),
    [
        (["1", "OOM", "2"], "'OOM' is not a number"),
        (["1", "inf", "2"], "'inf' is infinite"),
        ([1, -np.inf, 2], "'-inf' is infinite"),
        (["91%", "0.9", "92%"], "'0.9' has no percent sign"),
    ],
)
def test_a_bad_score_is_named_and_the_column_is_still_numeric(cells, problem):
    table = read({"a": cells})
    assert table.is_numeric("a")
    with pytest.raises(NoflukeError, match=f"row 2, column 'a': {problem}"):
        table.numbers("a")


def test_columns_of_one_score_cannot_mix_percent_and_fractions():
    table = read({"a": ["91%", "92%"], "b": ["90", "93"], "c": ["0.9", "0.8"]})
    assert table.numbers("a", "b").tolist() == [91, 92, 90, 93]
    with pytest.raises(NoflukeError, match="'a' is in percent and 'c'"):
        table.numbers("a", "c")


def test_find_forgives_spelling_and_lists_the_columns():
    table = read({"Test Accuracy": [1], "loss": [2]})
    assert table.find("test_accuracy") == "Test Accuracy"
    with pytest.raises(NoflukeError, match="Did you mean 'loss'"):
        table.find("lose")


def test_a_filtered_table_keeps_its_places_and_fingerprint(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("d,a\nx,1 ± 2\n\ny,3 ± 4\n")
    table = pickle.loads(pickle.dumps(read(path).filter(np.array([False, True]))))
    assert table.place(0) == "t.csv, line 4"
    assert table.spreads("a").tolist() == [4]
    assert table.fingerprint() == hashlib.sha256(path.read_bytes()).hexdigest()


def test_the_callers_array_is_not_shared():
    scores = np.array([1.0, 2.0])
    table = read({"a": scores})
    scores[0] = 9
    assert table.numbers("a").tolist() == [1, 2]


@pytest.mark.parametrize("order", ["runs", "cycles", "both", "ragged", "shuffled", "one", "unique"])
def test_long_columns_of_names_in_any_order(order):
    rng = np.random.default_rng(0)
    numbers = {
        "runs": np.repeat(rng.permutation(30), 400),
        "cycles": np.tile(rng.integers(0, 900, 1000), 12)[:-7],
        "both": np.tile(np.repeat(np.arange(30), 5), 80),
        "ragged": np.delete(np.tile(np.arange(1000), 12), 7777),
        "shuffled": rng.integers(0, 3000, 12_000),
        "one": np.zeros(12_000, dtype=int),
        "unique": rng.permutation(12_000),
    }[order]
    labels = read({"item": [f"q{number}" for number in numbers]}).labels("item")
    distinct, expected = np.unique(numbers, return_inverse=True)
    assert labels.names == tuple(f"q{number}" for number in distinct)
    np.testing.assert_array_equal(labels.codes, expected)


@pytest.mark.parametrize("odd", ["q-6000", "q-007", " q-7", "Q-3", "q-", "q-1.0", "r-1"])
def test_many_numbered_ids_are_named_and_ordered_like_a_few(odd):
    ids = [f"q-{number}" for number in np.random.default_rng(0).permutation(6000)] + [odd]
    labels = read({"x": ids}).labels("x")
    assert [labels.names[code] for code in labels.codes] == [name.strip() for name in ids]
    few = read({"x": [name for name in ids if len(name) < 5 or name == odd]}).labels("x").names
    assert tuple(name for name in labels.names if name in few) == few


def test_a_long_column_of_text_gives_its_numbers_in_order():
    scores = np.random.default_rng(0).normal(size=250_000)
    texts = list(map(repr, scores.tolist()))
    texts[200_000], scores[200_000] = "n/a", np.nan
    np.testing.assert_array_equal(read({"score": texts}).numbers("score"), scores)


@pytest.mark.parametrize(
    "cells",
    [
        {"a": ["71.2 [69.1, 73.1]"]},
        {"a": ["71.2 [69.1,73.1]"]},
        {"a": ["71.2% (69.1–73.1)"]},
        {"a": ["71,2 [69,1; 73,1]"]},
        {"a": ["71.2 (-2.1, +1.9)"]},
        {"a": ["71.2 (−2.1,1.9)"]},
        {"a": ["71.2 +1.9/-2.1"]},
        {"a": [71.2], "95% CI": ["+1.9/-2.1"]},
        {"a": [71.2], "95% CI": ["(-2.1, 1.9)"]},
        {"a": [71.2], "95% CI": ["[69.1, 73.1]"]},
    ],
)
def test_intervals(cells):
    table = read(cells)
    assert (table.numbers("a").tolist(), table.spreads("a")) == ([71.2], None)
    np.testing.assert_allclose(table.intervals("a"), [[69.1], [73.1]])


def test_bounds_round_zero_are_not_offsets():
    table = read({"a": ["0.3 [-0.1, +0.7]", "0.1", None], "b": ["1 ± 2"] * 3})
    np.testing.assert_array_equal(
        table.intervals("a"), [[-0.1, np.nan, np.nan], [0.7, np.nan, np.nan]]
    )
    assert table.intervals("b") is None


def test_a_number_outside_its_interval():
    with pytest.raises(NoflukeError, match=r"row 2, column 'a'.*outside its interval"):
        read({"a": ["1 [0.5, 2]", "5 [1, 2]"]}).intervals("a")
