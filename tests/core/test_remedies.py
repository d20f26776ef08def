import pickle

import pytest

from nofluke import Caveat, NoflukeError
from nofluke.core.errors import marked, remedies_of
from nofluke.core.remedies import Remedy, as_flags, as_keywords, option, options


@pytest.mark.parametrize(
    ("advice", "flag", "keyword"),
    [
        (option("missing", "drop"), "--missing drop", "missing='drop'"),
        (option("test_fraction"), "--test-fraction", "`test_fraction`"),
        (option("margin", 0.1 + 0.2), "--margin 0.3", "margin=0.3"),
        (option("rng", 1), "--random-seed 1", "rng=1"),
        (option("bayes", True), "--bayes", "bayes=True"),
        (option("higher_is_better", False), "--lower-is-better", "higher_is_better=False"),
        (option("model", ["a", "b c"]), "--model a --model 'b c'", "model=['a', 'b c']"),
        (option("where", {"größe": "]"}), "--where 'größe=]'", "where={'größe': ']'}"),
        (options({"score": "f1", "n": 5}), "--score f1 --n 5", "score='f1', n=5"),
    ],
)
def test_an_option_is_spelt_for_its_reader(advice, flag, keyword):
    assert as_flags(f"Pass {advice}.") == f"Pass {flag}."
    assert as_keywords(f"Pass {advice}.") == f"Pass {keyword}."


def test_users_text_is_left_alone():
    error = NoflukeError(f"No model 'sort --parallel 4'. Pass {option('only', 'x')}.")
    assert str(error) == "No model 'sort --parallel 4'. Pass only='x'."


def test_an_error_keeps_its_remedies_through_a_pickle():
    error = pickle.loads(pickle.dumps(NoflukeError(f"Pass {option('missing', 'drop')}.")))
    assert remedies_of(error) == (Remedy("missing", "drop"),)
    assert as_flags(marked(error)) == "Pass --missing drop."


def test_a_caveat_reads_as_in_the_json():
    assert Caveat(code="x", message=f"Pass {option('bayes', True)}.").message == "Pass --bayes."
