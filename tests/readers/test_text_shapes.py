"""Text with spaces between its cells, with no header, or with two rows of header."""

import numpy as np
import pandas as pd
import pytest
from typed_tables import codes

import nofluke
from nofluke.core.errors import NoflukeError
from nofluke.readers import read

FRAME = pd.DataFrame({"svm": [0.91, 0.5], "knn": [0.8, 0.7]}, index=["iris", "wine"])


@pytest.mark.parametrize(
    "text",
    [
        "dataset svm knn\niris 0.91 0.8\nwine 0.5 0.7\n",
        "dataset svm knn\niris 0,91 0,8\nwine 0,5 0,7\n",
        "Data set  svm         knn\n--------  ---  ---\niris      0.91 ± 0.1  0.8 (0.1)\n"
        "wine      0.5 ± 0.1   0.7 [0.6, 0.8]\n",
        '"svm" "knn"\n"iris" 0.91 0.8\n"wine" 0.5 0.7\n',
        "# dataset svm knn\niris 0.91 0.8\nwine 0.5 0.7\n",
        FRAME.to_string(),
        FRAME.rename_axis("dataset").to_string(),
    ],
)
@pytest.mark.parametrize("name", ["t.txt", "t.csv"])
def test_spaces_between_cells(text, name, save):
    table = read(save({name: text}))
    assert table.columns[1:] == ("svm", "knn")
    assert table.labels(table.columns[0]).names == ("iris", "wine")
    assert table.numbers("svm", "knn").tolist() == [0.91, 0.5, 0.8, 0.7]


def test_spaces_within_a_single_column_part_nothing(save):
    table = read(save({"t.txt": "test loss\n1 234.5\n0.5 ± 0.1\n"}))
    assert table.numbers("test loss").tolist() == [1234.5, 0.5]


@pytest.mark.parametrize("mark", [" ", "\t", ",", ";"])
@pytest.mark.parametrize(
    "rows",
    [
        [[1], [0], [1], [1]],
        [["nan"], [0.5], [0.25]],
        [["a", "None"], ["a", 0.5], ["b", 0.25]],
        [[0, 1], [1, 0], [2, 1]],
        [[301, 0.5], [17, 0.25]],
        [["svm", "iris", 0.5], ["svm", "wine", 0.25]],
        [[f"q{i}", i % 7 / 8] for i in range(9000)],
    ],
    ids=lambda rows: str(rows[0]),
)
def test_a_first_row_of_data_is_never_a_header(rows, mark, save):
    table = read(save({"t.txt": "\n".join(mark.join(map(str, row)) for row in rows)}))
    scores = [np.nan if isinstance(row[-1], str) else row[-1] for row in rows]
    np.testing.assert_array_equal(table.numbers("score"), scores)
    assert codes(table) == ["no_header"] * (len(rows[0]) > 1)


@pytest.mark.parametrize(
    "text",
    [
        "0.9 0.8\n0.7 0.6\n",
        "iris,0.9,OOM,0.8\nwine,0.7,0.6,0.5\n",
        "0\n0.9\n0.8\n",
        "beans,2024\nx,0.9\ny,0.8\n",
        "0,91\n0,85\n",
        "svm 0,91\nknn 0,85\n",
        "100 200\n300 400\n",
        "0,1\n1,1\n0,0\n",
        "cat\ndog\ncat\n",
    ],
)
def test_a_table_whose_columns_cannot_be_named_asks_for_a_header(text, save):
    with pytest.raises(NoflukeError, match=r"line 1 .* where the header should be"):
        read(save({"t.txt": text}))


@pytest.mark.parametrize("first", ["", "#DIV/0!", "about 0.9"])
@pytest.mark.parametrize("labels", [("svm,a", "svm,b", "knn,a"), ("q1", "q2", "q3")])
def test_a_first_row_with_a_faulty_score_is_still_a_row(first, labels, save):
    text = "".join(
        f"{label},{score}\n" for label, score in zip(labels, (first, 0.5, 0.25), strict=True)
    )
    assert read(save({"t.csv": text})).frame["score"].to_list() == [first or None, "0.5", "0.25"]


@pytest.mark.parametrize(
    "text", ["a,0.5,\nb,0.25,\n", "# today\na,0.5\nb,0.25\n", "f1,x,0.5\nf1,y,0.25"]
)
def test_no_header_as_people_save_it(text, save):
    assert read(save({"t.csv": text})).numbers("score").tolist() == [0.5, 0.25]


def test_a_bare_column_for_each_model(save):
    result = nofluke.compare(
        save({"a.txt": "1\n1\n0\n1\n", "b.txt": "0\n1\n0\n0\n"}), design="items"
    )
    assert [(model.name, model.estimate) for model in result.models] == [("a", 0.75), ("b", 0.25)]


def trec(scores, line="{0:22}\t{1}\t{2}\n"):
    rows = [
        (m, q, v)
        for q, ap in enumerate(scores)
        for m, v in (("num_ret", 9), ("map", ap), ("ERR", ap))
    ]
    rows += [("runid", "all", "mine"), ("num_q", "all", len(scores)), ("map", "all", 0.99)]
    return "".join(line.format(*row) for row in rows)


@pytest.mark.parametrize(
    "line", ["{0:22}\t{1}\t{2}\n", "{0} {1} {2}\r\n", "{1}\t{0}\t{2}\n", '"{0}";{1};{2}\r']
)
@pytest.mark.parametrize("score", ["map", "ERR"])
def test_trec_eval(line, score, save):
    folder = save({"a.eval": trec([0.5, 0.75, 1], line), "b.eval": trec([0.5, 0, 0.25], line)})
    assert read(folder).hints.scores == ("map", "ERR")
    result = nofluke.compare(folder, score=score)
    assert (result.design, result.to_dict()["n"]) == ("items", 3)
    assert [(model.name, model.estimate) for model in result.models] == [("a", 0.75), ("b", 0.25)]


@pytest.mark.parametrize(
    ("text", "message"), [(trec([]), "with -q"), (trec([0.5]) * 2, "line 7 .* a second time")]
)
def test_trec_eval_that_cannot_be_compared(text, message, save):
    with pytest.raises(NoflukeError, match=message):
        read(save({"a.eval": text}))


def test_wmt_segments_are_paired_by_their_order(save):
    text = "a\tNone\na\t-1.0\na\t-2.0\nb\t-9.0\nb\t-3.0\nb\t-5.0\n"
    result = nofluke.compare(save({"en-de.mqm.seg.score": text}), missing="drop")
    assert [(model.name, model.estimate) for model in result.models] == [("a", -1.5), ("b", -4)]
    with pytest.raises(NoflukeError, match="cannot be paired"):
        read(save({"en-de.mqm.seg.score": text + "b\t0\n"}))


def test_wmt_systems_are_the_models_in_every_file(save):
    folder = save({f"en-{to}.mqm.sys.score": "a\t2.5\nb\t1.5\n" for to in ("de", "fr", "ru")})
    assert [model.name for model in nofluke.compare(folder).models] == ["a", "b"]


HEADERS = pd.MultiIndex.from_product([["GCN", "GAT"], ["ACC", "F1"]])
NESTED = pd.DataFrame([[1, 2, 3, 4], [5, 6, 7, 8]], index=["x", "y"], columns=HEADERS)
NAMED = NESTED.rename_axis(index="dataset", columns=["model", "metric"])
BODY = "x,1,2,3,4\ny,5,6,7,8\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv", NESTED.to_csv()),
        ("t.csv", NAMED.to_csv()),
        ("t.csv", NAMED.rename_axis(index=None).to_csv()),
        ("t.csv", ",GCN,,GAT,\ndataset,ACC,F1,ACC,F1\n" + BODY),
        ("t.csv", "A title\n\ndataset,GCN,,GAT,\n,ACC,F1,ACC,F1\n" + BODY),
        (
            "t.tex",
            r"\multirow{2}{*}{Data} & \multicolumn{2}{c}{GCN} & \multicolumn{2}{c}{GAT} \\"
            r"& ACC & F1 & ACC & F1 \\ x & 1 & 2 & 3 & 4 \\ y & 5 & 6 & 7 & 8 \\",
        ),
    ],
)
def test_two_header_rows_are_joined(name, text, save):
    table = read(save({name: text}))
    assert table.columns[1:] == ("GCN ACC", "GCN F1", "GAT ACC", "GAT F1")
    assert table.frame.rows() == [tuple("x1234"), tuple("y5678")]


def test_a_group_that_does_not_stand_over_its_first_column_is_not_guessed(save):
    with pytest.raises(NoflukeError, match="2 columns named 'ACC'"):
        read(save({"t.csv": ",,GCN,,GAT\ndataset,ACC,F1,ACC,F1\n" + BODY}))


def test_an_optimisers_marks_and_their_tally(save):
    text = "Problem,A\nx,6.9e-2 (2.2e-3) -\ny,1e-1 (1e-3) ≈\nz,2e-1 (1e-3)+\n+/-/≈,1/1/1\n"
    table = read(save({"t.csv": text}))
    assert table.numbers("A").tolist() == [0.069, 0.1, 0.2]
    assert table.spreads("A").tolist() == [0.0022, 0.001, 0.001]
