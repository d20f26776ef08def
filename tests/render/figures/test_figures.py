import math
from dataclasses import replace
from itertools import combinations

import matplotlib
import numpy as np
import pytest
from documents import AWKWARD, curves, forest, numbered, rank_diagram
from matplotlib.figure import Figure
from matplotlib.text import Text

from nofluke.core.charts import IntervalRow, MatrixChart
from nofluke.render.figures import draw, figure_bytes, new_figure
from nofluke.render.figures.rank_diagram import BAR_COLOR
from nofluke.render.figures.style import label, styled


def drawn_texts(figure, monkeypatch):
    boxes = {}

    def record(text, renderer):
        if text.get_visible() and text.get_text():
            boxes[text] = Text.get_window_extent(text, renderer)

    monkeypatch.setattr(Text, "draw", record)
    with styled():
        figure.canvas.draw()
    return [(text.get_text(), box) for text, box in boxes.items()]


@pytest.mark.parametrize("names", [numbered(2), AWKWARD, numbered(40)], ids=len)
@pytest.mark.parametrize("make", [rank_diagram, forest, curves])
def test_no_text_overlaps_or_is_cut_off(make, names, monkeypatch):
    figure, _ = new_figure([make(names)])
    texts = drawn_texts(figure, monkeypatch)
    written = {"".join(text.split()) for text, _ in texts}
    assert {"".join(label(name).split()) for name in names} <= written
    inside = figure.bbox.padded(1)
    assert [
        text for text, box in texts if not all(inside.contains(*p) for p in box.corners())
    ] == []
    meeting = [
        (a, b) for (a, one), (b, two) in combinations(texts, 2) if one.padded(-1).overlaps(two)
    ]
    assert meeting == []


def bars(axes, style):
    lines = [line for line in axes.lines if line.get_color() == BAR_COLOR]
    return [line.get_xydata() for line in lines if line.get_linestyle() == style]


def test_a_bar_that_passes_a_model_does_not_mark_it():
    """A differs from B, yet neither differs from C, which ranks below both."""
    axes = draw(
        rank_diagram(("A", "B", "C"), mean_ranks=(1.25, 2.25, 2.5), groups=((0, 2), (1, 2)))
    )
    assert [marks[:, 0].tolist() for marks in bars(axes, "None")] == [[1.25, 2.5], [2.25, 2.5]]
    assert [path[:2, 0].tolist() for path in bars(axes, ":")] == [[1.25, 2.5]]
    assert [path[:2, 0].tolist() for path in bars(axes, "-")] == [[2.25, 2.5]]


def test_models_of_equal_rank_in_different_groups_get_their_own_rows():
    axes = draw(rank_diagram(("A", "B", "C"), mean_ranks=(1.5, 2.25, 2.25), groups=((0, 2),)))
    names = {text.get_position()[1]: text.get_text() for text in axes.get_yticklabels()}
    assert [[names[y] for y in marks[:, 1]] for marks in bars(axes, "None")] == [["A", "C"]]


def test_infinite_ends_are_arrows_and_missing_ends_are_nothing():
    rows = (
        IntervalRow(label="both", estimate=1, low=-math.inf, high=math.inf),
        IntervalRow(label="none", estimate=2, low=math.nan, high=math.nan),
    )
    axes = draw(replace(forest(("a",)), rows=rows, reference=None, margins=()))
    arrows = {line.get_marker(): line.get_xdata()[0] for line in axes.lines}
    assert (arrows["<"], arrows[">"]) == axes.get_xlim()
    assert sum(len(line.get_xdata()) == 2 for line in axes.lines) == 1


@pytest.mark.parametrize("value", [0.0, 1e-30, -5e12])
def test_scores_with_no_variation_have_an_axis(value):
    rows = (IntervalRow(label="a", estimate=value, low=value, high=value),)
    low, high = draw(replace(forest(("a",)), rows=rows, reference=None, margins=())).get_xlim()
    assert low < value < high


@pytest.mark.parametrize("make", [rank_diagram, forest, curves])
def test_names_are_not_mathematics_on_a_users_own_axes(make):
    before = dict(matplotlib.rcParams)
    axes = Figure().add_subplot()
    assert draw(make(("$x$", r"$\frac{$")), axes) is axes
    axes.figure.draw_without_rendering()  # mathtext would refuse the second name
    assert dict(matplotlib.rcParams) == before


@pytest.mark.parametrize(
    ("suffix", "start"), [(".svg", b"<?xml"), (".pdf", b"%PDF"), (".png", b"\x89PNG")]
)
def test_files_are_the_same_every_time(suffix, start):
    content = figure_bytes([rank_diagram(numbered(2))], suffix)
    assert content.startswith(start)
    assert content == figure_bytes([rank_diagram(numbered(2))], suffix)


def test_stacked_charts_do_not_meet():
    figure, (upper, lower) = new_figure([forest(numbered(2)), rank_diagram(numbered(3))])
    with styled():
        figure.draw_without_rendering()
    assert upper.get_tightbbox().y0 > lower.get_tightbbox().y1


def test_a_character_that_no_font_has_is_spelled_out():
    assert label("a\U000f0001") == "a[U+F0001]"


def matrix(names, shares):
    return MatrixChart(name="wins", caption="", rows=names, columns=names, shares=shares, even=0.5)


def test_a_matrix_prints_each_share_in_its_cell():
    axes = draw(matrix(("A", "B"), np.array([[np.nan, 0.9], [0.1, np.nan]])))
    cells = {text.get_position(): text.get_text() for text in axes.texts}
    assert cells == {(1.5, 0.5): "90", (0.5, 1.5): "10"}
    assert axes.get_ylim() == (2, 0)
    assert [text.get_text() for text in axes.get_yticklabels()] == ["A", "B"]


@pytest.mark.parametrize("names", [numbered(2), AWKWARD, numbered(20)], ids=len)
def test_a_matrix_has_room_for_its_names(names, monkeypatch):
    figure, _ = new_figure([matrix(names, np.full((len(names),) * 2, 0.5))])
    inside = figure.bbox.padded(1)
    boxes = [box for _, box in drawn_texts(figure, monkeypatch)]
    assert all(inside.contains(*corner) for box in boxes for corner in box.corners())
    axes = figure.axes[0]
    tallest = max(text.get_window_extent().height for text in axes.get_yticklabels())
    assert axes.bbox.height / len(names) >= tallest
    assert axes.bbox.width / len(names) * math.sin(math.pi / 4) >= tallest
