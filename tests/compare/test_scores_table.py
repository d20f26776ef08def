"""--table scores."""

import json
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from scipy import stats
from statsmodels.stats.multitest import multipletests

import nofluke
from nofluke.cli import main

MODELS, TASKS = "abcd", ("glass", "iris", "sonar", "wine", "yeast")
SCORES = 0.7 + 0.01 * np.random.default_rng(0).normal(np.arange(4)[:, None], size=(5, 4, 8))


def table(repeat="seed", scores=SCORES, models=MODELS):
    rows = [
        {"dataset": TASKS[d], "model": models[m], repeat: r, "accuracy": value}
        for (d, m, r), value in np.ndenumerate(scores)
    ]
    return pl.DataFrame(rows)


def welch(x, y):
    return stats.ttest_ind(x, y, equal_var=False).pvalue


def corrected_t(x, y):
    gaps = x - y
    t = gaps.mean() / np.sqrt((1 / 8 + 1 / 7) * gaps.var(ddof=1))
    return 2 * stats.t.sf(abs(t), 7)


@pytest.mark.parametrize(("repeat", "test"), [("seed", welch), ("fold", corrected_t)])
def test_each_row_is_tested_as_its_repeats_call_for(repeat, test):
    rows = nofluke.compare(table(repeat), baseline="a").table("scores")
    assert {"better", "inconclusive"} <= set(rows["verdict"])
    for task, scores in zip(TASKS, SCORES, strict=True):
        row = rows.filter(dataset=task).sort("model")
        assert row["mean"].to_list() == pytest.approx(scores.mean(axis=1))
        assert row["sd"].to_list() == pytest.approx(scores.std(axis=1, ddof=1))
        shown = multipletests([test(own, scores[0]) for own in scores[1:]], method="holm")[0]
        assert row["verdict"].to_list() == [None, *np.where(shown, "better", "inconclusive")]
        pairs, best = list(combinations(range(4), 2)), scores.mean(axis=1).argmax()
        shown = multipletests([test(*scores[list(pair)]) for pair in pairs], method="holm")[0]
        worse = {
            sum(pair) - best for pair, s in zip(pairs, shown, strict=True) if s and best in pair
        }
        assert row["could_be_best"].to_list() == [model not in worse for model in range(4)]


def test_single_scores_are_not_tested():
    data = {"dataset": list("xyz"), "a": [91.5, 80.1, 70.0], "b": [90.2, 80.1, 72.5]}
    text = " ".join(nofluke.compare(data, baseline="a").render(table="scores").split())
    assert "x *91.5 90.2 y *80.1 *80.1 z 70.0 *72.5" in text
    assert "W/T/L 1/1/1 Mean rank 1.50 1.50" in text
    assert "Nothing within a row was tested." in text


def test_every_format_has_it(tmp_path):
    table().write_csv(path := tmp_path / "scores.csv")

    def printed(form):
        arguments = ["compare", str(path), "--table", "scores", "--format", form]
        return CliRunner().invoke(main, arguments, catch_exceptions=False).output

    cell = f"{SCORES[0, 0].mean():.4f}"
    assert all(cell in printed(form) for form in ("text", "markdown", "latex"))
    assert printed("csv").startswith("dataset,model,mean,sd,n,verdict")
    assert len(json.loads(printed("json"))["scores"]) == 20
    assert "scores" not in nofluke.compare(path).to_dict()
    assert "<tfoot>" in nofluke.compare(path).render("html")


def test_a_wide_table_is_cut_into_panels():
    names = [f"model_{letter}" for letter in "abcdefghijkl"]
    result = nofluke.compare(table(scores=np.tile(SCORES, (1, 3, 1)), models=names))
    lines = result.render(table="scores").splitlines()
    assert max(map(len, lines)) <= 80
    assert all(line.count("±") == 4 or line.count("±") == 3 for line in lines if "glass" in line)
    latex = result.render("latex", table="scores")
    assert latex.count("glass &") > 1
    assert "tiny" not in latex


def test_several_scores_have_a_table_each():
    data = table().with_columns(error=1 - pl.col("accuracy"))
    rows = nofluke.compare(data, score=["accuracy", "error"]).table("scores")
    accuracy, error = (rows.filter(part=name)["could_be_best"] for name in ("accuracy", "error"))
    assert accuracy.to_list() == error.to_list()
