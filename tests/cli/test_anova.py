import json
import pickle

import numpy as np
import pytest
from click.testing import CliRunner
from shared_data import shared

from nofluke import anova
from nofluke.cli import main
from nofluke.stats import post_hoc, rank_post_hoc

SCORES = np.random.default_rng(4).normal([0, 2, 0.5], size=(9, 3))
LONG = {"model": list("abc") * 9, "unit": np.repeat(range(9), 3), "y": SCORES.ravel()}


def run(options):
    path = str(shared("data/datasets/ucr128.csv"))
    return CliRunner().invoke(main, ["anova", path, "--score", "accuracy", *options.split()])


def test_models_are_tested_against_the_model_by_dataset_error():
    options = "--factor classifier_name --block dataset_name"
    found = json.loads(run(options + " --format json").stdout)
    (term,) = found["terms"]
    assert (found["format_version"], term["df"], term["error_df"]) == (1, 7, 889)
    assert term["statistic"] == pytest.approx(175, abs=0.5)
    assert "resnet is best" in " ".join(run(options).stdout.split())


def test_datasets_as_a_factor_give_the_two_way_table_and_its_caveat():
    found = json.loads(run("--factor classifier_name --factor dataset_name --format json").stdout)
    assert [(term["term"], term["df"]) for term in found["terms"]] == [
        ("classifier_name", 7),
        ("dataset_name", 127),
        ("classifier_name:dataset_name", 889),
    ]
    assert "these 128 data sets only" in found["caveats"][0]["message"]


@pytest.mark.parametrize(
    ("factor", "words"),
    [("duration", "continuous"), ("recall", "continuous"), ("archive_name", "one level")],
)
def test_an_unusable_factor_exits_2(factor, words):
    result = run(f"--factor {factor}")
    assert (result.exit_code, result.stdout) == (2, "")
    assert words in result.stderr


@pytest.mark.parametrize(
    ("options", "pairs"),
    [
        ({"block": "unit"}, post_hoc.tukey(SCORES.T, blocked=True)),
        ({"baseline": "c"}, post_hoc.dunnett(SCORES.T, control=2)),
        ({"baseline": "a", "block": "unit"}, post_hoc.dunnett(SCORES.T, blocked=True)),
        ({"post_hoc": "games_howell"}, post_hoc.games_howell(SCORES.T)),
        ({"post_hoc": "dunn"}, rank_post_hoc.dunn(SCORES.T)),
        ({"post_hoc": "nemenyi", "block": "unit"}, rank_post_hoc.nemenyi(SCORES)),
        (
            {"post_hoc": "bonferroni_dunn", "block": "unit", "baseline": "a"},
            rank_post_hoc.bonferroni_dunn(SCORES),
        ),
    ],
)
def test_each_post_hoc_test_reaches_the_result_and_its_methods(options, pairs):
    result = pickle.loads(pickle.dumps(anova(LONG, score="y", factors="model", **options)))
    (found,) = result.post_hoc
    assert {frozenset((pair.a, pair.b)): pair.pvalue for pair in found.pairs} == pytest.approx(
        {frozenset(("abc"[pair.a], "abc"[pair.b])): pair.pvalue for pair in pairs}
    )
    assert found.levels[0].name == "b"
    assert found.method.name in " ".join(map(str, result._document(full=True).methods.parts))


def test_figures_and_reports_show_the_data(tmp_path):
    result = anova(LONG, score="y", factors="model", block="unit")
    assert result.plot().lines[-1].get_ydata() == pytest.approx(SCORES.mean(axis=0))
    left = SCORES - SCORES.mean(axis=0) - SCORES.mean(axis=1, keepdims=True) + SCORES.mean()
    assert result.plot(kind="residuals").lines[0].get_ydata() == pytest.approx(
        np.sort(left, axis=None)
    )
    assert "Greenhouse-Geisser" in result.report(tmp_path / "anova.html").read_text()
