"""The intervals that are shown agree with the verdicts, and the digits with the differences."""

import re

import numpy as np
import pytest
from scipy import stats

import nofluke


def scores(seed, n=14):
    rng = np.random.default_rng(seed)
    table = rng.normal(size=(n, 1)) + rng.normal(size=(n, 5)) + np.linspace(0, 2, 5)
    return {"dataset": [f"d{i}" for i in range(n)], **dict(zip("abcde", table.T, strict=True))}


def agree(pairs):
    return all(
        (pair.adjusted_low > 0 or pair.adjusted_high < 0) == (pair.verdict != "inconclusive")
        for pair in pairs
    )


@pytest.mark.parametrize("test", ["signed_rank", "paired_t"])
@pytest.mark.parametrize(
    "correction", ["holm", "bonferroni", "hochberg", "hommel", "finner", "shaffer", "bh", "none"]
)
def test_an_interval_excludes_zero_just_where_a_difference_is_shown(test, correction):
    for seed in range(4):
        result = nofluke.compare(scores(seed), test=test, correction=correction)
        assert agree(result.pairs)
        assert agree(pair.mirrored() for pair in result.pairs)


def test_holms_level_gives_scipys_interval():
    data = scores(1)
    result = nofluke.compare(data, test="paired_t")
    kept = sum(pair.verdict == "inconclusive" for pair in result.pairs)
    assert 1 < kept < 10
    assert result.to_dict()["adjusted_confidence"] == pytest.approx(1 - 0.05 / kept)
    for pair in result.to_dict()["pairs"]:
        test = stats.ttest_rel(data[pair["a"]], data[pair["b"]])
        wide = pair["adjusted_low"], pair["adjusted_high"]
        assert wide == pytest.approx(test.confidence_interval(1 - 0.05 / kept))
        assert (pair["low"], pair["high"]) == pytest.approx(test.confidence_interval(0.95))


def test_they_agree_on_one_side_and_over_slices():
    for seed in range(4):
        assert agree(nofluke.compare(scores(seed), baseline="a", alternative="greater").pairs)
        data = scores(seed, 28) | {"size": ["small", "large"] * 14}
        result = nofluke.compare(data, by="size")
        assert all(agree(each.pairs) for each in (result, *result.parts.values()))


def test_models_that_differ_never_print_alike():
    base = np.linspace(0.1, 0.9, 20)
    gain = 1e-5 * (1 + np.cos(np.arange(20)) / 2)
    result = nofluke.compare({"dataset": list("abcdefghijklmnopqrst"), "x": base, "y": base + gain})
    printed = re.findall(r"^[xy] +\d\.\d\d +([\d.]+)", str(result), re.M)
    assert result.pairs[0].verdict == "better"
    assert len(set(printed)) == 2


def test_no_absurd_amount_of_data_is_named():
    runs = np.array([0.1, 0.5, 0.9, 0.3])
    result = nofluke.compare({"x": runs, "y": runs + 1e-5}, design="runs")
    assert "over 1,000 times as many runs" in " ".join(str(result).split())
    assert not re.search(r"\d,\d{3},\d{3}", result.render("latex"))


def test_a_plot_can_be_saved(tmp_path):
    nofluke.compare(scores(0)).plot().figure.savefig(tmp_path / "ranks.png")
    assert (tmp_path / "ranks.png").read_bytes().startswith(b"\x89PNG")
