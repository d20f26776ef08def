import numpy as np
import pytest

from nofluke.analyses.comparison.compare import compare_study
from nofluke.core.charts import Chart
from nofluke.designs.datasets.study import DatasetsStudy
from nofluke.designs.folds.study import FoldsStudy
from nofluke.designs.items.study import ItemsStudy
from nofluke.inference.settings import Settings
from nofluke.render.figures import draw
from nofluke.report.document import Paragraph
from nofluke.report.posteriors import bayesian_section

COMMON = {"models": ("a", "b"), "score": "accuracy", "higher_is_better": True}
NOISE = np.linspace(-1, 1, 10) / np.linspace(-1, 1, 10).std(ddof=1)
STANDARD_ERROR = np.sqrt(1 / 10 + 1 / 9)


def folds(t, **changes):
    """Ten folds whose corrected t statistic is `t`."""
    scores = np.column_stack([NOISE + t * STANDARD_ERROR, np.zeros(10)])
    fields = {"repeats": 1, "test_fraction": 0.1, "test_fraction_given": True}
    return FoldsStudy(**COMMON | fields | {"scores": scores} | changes)


def datasets(**changes):
    fields = {"datasets": tuple("abcdefghij"), "scores": folds(2).scores}
    return DatasetsStudy(**COMMON | fields | changes)


def section(study, *, full=False, **options):
    comparison = compare_study(study, Settings(bayes=True, resamples=1000, **options))
    return bayesian_section(comparison, comparison.pairs, full=full)


def charts(study, **options):
    return [b for b in section(study, full=True, **options).blocks if isinstance(b, Chart)]


def test_the_wording_follows_the_question():
    by_mean, by_rank = (section(study, margin=0.1).blocks[0] for study in (folds(2), datasets()))
    assert "true mean accuracy is better by over 0.1" in by_mean.caption
    assert "The prior is flat." in by_mean.caption
    assert "the most probable one" in by_rank.caption
    assert "0.5 data sets" in by_rank.caption


def test_equivalence_needs_a_margin():
    titles = [column.title for column in section(folds(2)).blocks[0].columns]
    assert titles[1:] == ["P(better)", "P(worse)"]


@pytest.mark.parametrize(
    ("study", "options", "reason"),
    [
        (folds(2), {}, "two-sided"),
        (folds(3), {"margin": 1}, "passes the margin of 1"),
        (folds(2.5), {"prior": 20}, "rests on a prior"),
        (folds(0), {"margin": 2 * STANDARD_ERROR}, "counts both"),
        (folds(0, scores=np.ones((10, 2))), {"margin": 1}, "do not vary"),
        (datasets(scores=folds(9).scores[:3], datasets=tuple("abc")), {}, "most probable"),
    ],
)
def test_disagreements_are_explained(study, options, reason):
    assert reason in section(study, **options).blocks[1].parts[0]


@pytest.mark.parametrize("t", [0.5, 6])
def test_agreement_needs_no_sentence(t):
    assert not any(isinstance(block, Paragraph) for block in section(folds(t)).blocks)


def test_a_density_has_its_probabilities_on_the_right_sides():
    (chart,) = charts(folds(2, higher_is_better=False), baseline="b", margin=0.1)
    (row,) = chart.rows
    assert np.trapezoid(row.y, row.x) == pytest.approx(1, abs=0.01)
    assert row.x[row.y.argmax()] == pytest.approx(2 * STANDARD_ERROR, abs=0.02)
    assert [text.get_text() for text in draw(chart).texts][2::3] == ["94.6%", "worse"]


def test_simplex_dots_lie_towards_the_better_model():
    (chart,) = charts(datasets(higher_is_better=False), margin=0.1)
    (triangle,) = chart.triangles
    assert triangle.a == "b"
    assert np.mean(triangle.points.argmax(axis=0) == 0) > 0.9
    assert draw(chart).collections[0].get_offsets()[:, 0].mean() > 0.7


def test_a_density_is_in_the_scores_units():
    right = 100.0 * (np.arange(200) < np.array([[150], [130]]))
    study = ItemsStudy(**COMMON, items=[str(i) for i in range(200)], values=tuple(right[:, None]))
    (row,) = charts(study)[0].rows
    assert np.trapezoid(row.x * row.y, row.x) == pytest.approx(10, abs=0.3)


def test_the_hierarchical_model_shows_its_shrinkage():
    parts = {name: folds(t) for t, name in enumerate("abcd")}
    scores = np.array([part.scores.mean(axis=0) for part in parts.values()])
    _, shrinkage = charts(datasets(datasets=tuple(parts), scores=scores, folds=parts))
    assert [row.label for row in shrinkage.rows] == list("dcba")
    assert shrinkage.rows[0].estimate < shrinkage.rows[0].points[0]


def test_a_point_has_no_figure():
    assert charts(folds(0, scores=np.ones((10, 2)))) == []
