from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from nofluke import NoflukeError, anova
from nofluke.readers import read
from nofluke.table import Hints

ONE_MISSING = [
    [0.81, 0.83, 0.8, 0.86],
    [0.62, 0.66, 0.65, 0.71],
    [0.91, None, 0.88, 0.95],
    [0.74, 0.79, 0.75, 0.78],
    [0.55, 0.56, 0.59, 0.61],
    [0.68, 0.73, 0.66, 0.72],
    [0.85, 0.84, 0.86, 0.9],
]
WIDE = pd.DataFrame(ONE_MISSING, columns=list("ABCD")).assign(dataset=list("stuvwxy"))
LONG = WIDE.melt("dataset", var_name="model", value_name="y")
BLOCKED = {"score": "y", "factors": "model", "block": "dataset"}


def runs():
    frame = pd.DataFrame(np.indices((3, 4, 5)).reshape(3, -1).T, columns=["model", "task", "seed"])
    rng = np.random.default_rng(0)
    return frame.assign(y=rng.normal(size=60), seconds=rng.random(60), same="x")


def codes(result):
    return [caveat.code for caveat in result.caveats]


@pytest.mark.parametrize(
    ("data", "options", "place"),
    [
        (WIDE, {"score": list("ABCD")}, "'B' is missing"),
        (LONG, BLOCKED, "'y' is missing"),
        (LONG.dropna(), BLOCKED, r"\(dataset, model\) = \(u, B\)"),
    ],
)
def test_a_missing_cell_is_named_or_its_whole_block_is_dropped(data, options, place):
    with pytest.raises(NoflukeError, match=f"{place}.*missing='drop'"):
        anova(data, **options)
    result = anova(data, **options, missing="drop")
    assert result.to_dict()["n"] == 6
    assert (result.terms[0].statistic, result.terms[0].pvalue) == pytest.approx(
        (9.988009592326138, 0.0007230063093957802)
    )
    assert {"missing_dropped", "blocks_dropped"}.intersection(codes(result))


def test_replicates_are_averaged_before_blocks_are_tested():
    uneven = runs().iloc[2:]
    averaged = uneven.groupby(["model", "task"], as_index=False).y.mean()
    ours, theirs = (anova(f, score="y", factors="model", block="task") for f in (uneven, averaged))
    assert ours.terms[0].error_df == 6
    assert ours.terms[0].statistic == pytest.approx(theirs.terms[0].statistic)


@pytest.mark.parametrize("options", [{"block": "task"}, {"factors": ["model", "task"]}])
def test_row_order_changes_not_a_bit(options):
    options = {"score": ["y", "seconds"], "factors": "model"} | options
    shuffled = runs().sample(frac=1, random_state=1)
    assert anova(shuffled, **options).to_dict() == anova(runs(), **options).to_dict()


def test_several_scores_are_a_factor_within_rows():
    long = runs().reset_index().melt(["index", "model"], ["y", "seconds"], var_name="measure")
    stacked = anova(long, score="value", factors=["model", "measure"], block="index")
    wide = anova(runs(), score=["y", "seconds"], factors="model")
    assert [term.term for term in wide.terms] == ["model", "measure", "model:measure"]
    assert [term.pvalue for term in wide.terms] == pytest.approx(
        [term.pvalue for term in stacked.terms]
    )


@pytest.mark.parametrize(
    ("names", "options", "expected"),
    [
        ({}, {"factors": ["model", "task"]}, ["fixed_datasets"]),
        ({}, {"factors": "model"}, ["pooled_datasets"]),
        ({}, {"factors": "model", "block": "task"}, []),
        ({}, {"factors": "model", "where": {"task": 1}}, []),
        ({"seed": "fold"}, {"factors": "model", "block": "task"}, []),
        (
            {"seed": "fold"},
            {"factors": "model", "block": "fold", "where": "task=1"},
            ["folds_overlap"],
        ),
    ],
)
def test_doubtful_units_get_a_caveat(names, options, expected):
    result = anova(runs().rename(columns=names), score="y", **options)
    assert [code for code in codes(result) if code.endswith(("datasets", "overlap"))] == expected


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"factors": ["model", "same"]}, "'same' has one level"),
        ({"factors": ["model", "seconds"]}, "'seconds' looks continuous"),
        ({"factors": "model", "where": ["task=0", "seed=0"]}, "own level"),
        ({"factors": ["model", "y"]}, "named twice"),
        ({"factors": "modle"}, "Did you mean 'model'"),
        ({}, "at least one `factors`"),
        ({"factors": "model", "block": "same"}, "at least 2 blocks"),
        ({"factors": "model", "block": "task", "welch": True}, "welch=True is for one factor"),
        ({"factors": "model", "post_hoc": "nemenyi"}, "within blocks"),
        ({"factors": "model", "post_hoc": "dunnett"}, "`baseline`"),
        ({"factors": "model", "baseline": 7}, "not a level"),
        ({"factors": "model", "ss_type": 4}, "1, 2 or 3"),
        ({"factors": "model", "order": 0}, "at least 1"),
    ],
)
def test_what_cannot_be_analysed_is_refused_clearly(options, words):
    with pytest.raises(NoflukeError, match=words):
        anova(runs(), score="y", **options)


def test_too_many_cells_are_refused():
    levels = [f"l{level}" for level in range(101)] * 2
    with pytest.raises(NoflukeError, match="ANOVA cells is past the limit"):
        anova(dict.fromkeys("abc", levels) | {"y": range(202)}, score="y", factors=list("abc"))


def test_a_log_filter_is_never_pooled():
    table = replace(read(runs()), hints=Hints(choose_one=("seed",)))
    with pytest.raises(NoflukeError, match=r"where={'seed': '0'}"):
        anova(table, score="y", factors="model")
    assert anova(table, score="y", factors="model", where="seed=0").terms[0].error_df == 9
