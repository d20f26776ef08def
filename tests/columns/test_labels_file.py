import numpy as np
import pandas as pd
import pytest

import nofluke

PREDICTIONS = {"a": [0, 1, 1, 0], "b": [1, 1, 0, 0]}
LABELS = [0, 1, 1, 1]


def accuracies(result):
    return {model.name: model.estimate for model in result.models}


@pytest.mark.parametrize(
    "labels", [LABELS, np.array(LABELS), pd.Series(LABELS), pd.DataFrame({"y": LABELS})]
)
def test_labels_in_memory_pair_by_position(labels):
    assert accuracies(nofluke.compare(PREDICTIONS, labels=labels)) == {"a": 0.75, "b": 0.25}


def test_submissions_join_their_solution_by_id(tmp_path):
    texts = {
        "a": "Id,target\n1,x\n2,y\n3,y",
        "b": "Id,target\n3,x\n1,x\n2,x",
        "solution": "id,target\n2,y\n9,x\n3,y\n1,x",
    }
    for name, text in texts.items():
        (tmp_path / f"{name}.csv").write_text(text)
    result = nofluke.compare(sorted(tmp_path.glob("*.csv")), labels=tmp_path / "solution.csv")
    assert accuracies(result) == pytest.approx({"a": 1, "b": 1 / 3})
    assert result.caveats[0].code == "labels_unused"


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        (LABELS[:3], "3 labels for 4 predictions"),
        ({"id": [1, 2, 3, 3], "y": LABELS}, "blank or repeats"),
        ({"id": [1, 2, 3, 5], "y": LABELS}, "no label for 4"),
        ({"id": [1, 2, 3, 4], "u": LABELS, "v": LABELS}, "label='u' or label='v'"),
    ],
)
def test_labels_that_do_not_fit_are_refused(labels, words):
    with pytest.raises(nofluke.NoflukeError, match=words):
        nofluke.compare({"id": [1, 2, 3, 4]} | PREDICTIONS, labels=labels)
