"""A report says what ran, and no more."""

from pathlib import Path

import pytest

from nofluke import compare
from nofluke.report.bibliography import passages
from nofluke.report.grid import Grid

EXAMPLES = Path(__file__).parents[2] / "examples"


def document(file="scores.csv", **options):
    return compare(EXAMPLES / file, **options)._document(full=True)


def words(paragraph):
    return "".join(text for text, _ in passages(paragraph))


def section(report, title):
    return next(section.blocks for section in report.sections if section.title == title)


@pytest.mark.parametrize(
    ("options", "said", "unsaid"),
    [
        ({}, "The 10 p-values were adjusted by Holm's correction.", "margin"),
        ({"margin": 0.01, "correction": "shaffer"}, "equivalence were adjusted by Holm", "Tukey"),
        ({"margin": 0.01}, "only where the paired t test agreed", "simultaneous"),
        ({"correction": "none"}, "were not adjusted", "Holm"),
        ({"test": "tukey"}, "simultaneous 95% confidence intervals", "Holm"),
        ({"test": "quade"}, "by the z test of Quade's weighted ranks", "interval"),
        ({"baseline": "knn"}, "compared with knn by the exact signed-rank test", "Each pair"),
        ({"only": ["knn", "tree"]}, "with its 95% confidence interval", "adjusted"),
    ],
)
def test_the_methods_paragraph(options, said, unsaid):
    methods = words(document(**options).methods)
    assert said in methods
    assert unsaid not in methods


def test_bold_marks_every_model_that_could_be_best():
    ranking = section(document(), "Ranking")[0]
    assert [row[0].text for row in ranking.cells if row[2].strong] == ["logistic", "knn", "forest"]
    assert ranking.caption.startswith("Mean accuracy ± standard deviation over data sets")


def test_a_test_without_intervals_speaks_of_none():
    report = document(test="quade")
    forest, _, pairs = section(report, "Pairs")
    titles = [column.title for column in pairs.columns]
    assert titles == ["Model", "vs", "Diff.", "W–T–L", "Adj. p", "Verdict"]
    assert "interval" not in forest.caption + pairs.caption
    assert [c.code for c in report.caveats if "interval" in c.message] == ["no_interval"]


def test_robustness_leads_with_what_its_table_shows():
    summary, table = section(document(), "Robustness")
    assert [sum(row[at].text != "holds" for row in table.rows) for at in (2, 3)] == [0, 1]
    assert words(summary) == (
        "Another test changes none of these 4 verdicts. "
        "Leaving one out changes 1 of these 4 verdicts."
    )


def test_robustness_is_a_table_too():
    table = compare(EXAMPLES / "scores.csv").table("robustness")
    assert table.row(-1) == (
        *("logistic", "tree", "inconclusive", "paired_t", "inconclusive", 17),
        "modechoice; strikes",
    )
    unchecked = compare(EXAMPLES / "folds.csv").table("robustness")
    assert (unchecked["other_verdict"].to_list(), unchecked["omissions"].sum()) == ([None] * 2, 0)


def test_robustness_says_when_nothing_was_checked():
    blocks = section(document("folds.csv"), "Robustness")
    assert words(blocks[0]).startswith("Not checked")
    assert not any(isinstance(block, Grid) for block in blocks)


def test_two_models_get_their_difference_in_place_of_a_rank_diagram():
    charts = document(only=["knn", "tree"]).charts()
    assert [chart.name for chart in charts if chart.main] == ["models", "differences"]
    assert charts[1].rows[0].label == "vs tree"
