"""A design is one module and one row, and nothing outside it knows it."""

import ast
import json
import subprocess
import sys
from functools import partial
from importlib import import_module
from pathlib import Path

import pytest
from scipy import stats

import nofluke
from nofluke.designs import DESIGNS

SOURCE = Path(nofluke.__file__).parent
DUELS = {"victor": list("a" * 30 + "b" * 10), "vanquished": list("b" * 30 + "a" * 10)}


@pytest.fixture
def toy(monkeypatch):
    import_module("nofluke.api.commands")  # so that the toy's option does not outlive the test
    monkeypatch.setitem(DESIGNS, "duels", "designs.toy_duels")


def test_what_a_design_says_it_lost_counts_in_a_gate(toy, monkeypatch):
    duels = import_module("designs.toy_duels")
    assert nofluke.gate(DUELS, candidate="a", baseline="b", margin=0.1)
    monkeypatch.setattr(duels, "DuelsStudy", partial(duels.DuelsStudy, lost={"a": 0.3}))
    assert nofluke.gate(DUELS, candidate="a", baseline="b", margin=0.1).outcome == "inconclusive"


def test_every_command_works_on_a_toy_design(toy):
    result = nofluke.compare(DUELS, bayes=True)
    summary = json.loads(result.render("json"))
    assert [summary[key] for key in ("design", "unit", "n", "duels")] == ["duels", "duel", 40, 40]
    expected = stats.ttest_1samp([1] * 30 + [-1] * 10, 0).pvalue
    assert summary["pairs"][0]["pvalue"] == pytest.approx(expected)
    assert summary["pairs"][0]["posterior"]["a_better"] == pytest.approx(1 - expected / 2)
    page = result.render("html")
    assert "No duel was drawn." in page
    assert "running total" in page
    assert result.plot().get_xlabel() == "Duel"
    assert nofluke.gate(DUELS, candidate="b", baseline="a", margin=0.1).outcome == "fail"
    sliced = nofluke.compare(DUELS | {"arena": ["north", "south"] * 20}, by="arena")
    assert [part.to_dict()["duels"] for part in sliced.parts.values()] == [20, 20]
    assert "duels" in nofluke.plan(DUELS, difference=0.1).answer
    with pytest.raises(nofluke.NoflukeError, match="`paired` has no use in the duels design"):
        nofluke.compare(DUELS, paired=True)


def test_a_designs_own_option_becomes_a_flag_and_a_keyword():
    script = (
        "import nofluke.designs as designs; designs.DESIGNS['duels'] = 'toy_duels'\n"
        "import nofluke, nofluke.cli; assert 'The points for a win.' in nofluke.compare.__doc__\n"
        "nofluke.cli.main('compare - --design duels --stake 2 --format json'.split())"
    )
    path = f"import sys; sys.path.append({str(Path(__file__).parent)!r})\n"
    table = "victor,vanquished\n" + "a,b\n" * 3 + "b,a\n"
    done = subprocess.run(
        [sys.executable, "-c", path + script],
        input=table,
        capture_output=True,
        text=True,
        check=True,
    )
    assert json.loads(done.stdout)["models"][0]["estimate"] == 1.5


def designs_known_to(tree):
    """The designs whose names a module compares against, or whose classes it imports."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Compare | ast.MatchValue) and "design" in ast.unparse(node):
            yield from (c.value for c in ast.walk(node) if isinstance(c, ast.Constant))
        elif isinstance(node, ast.ImportFrom) and (node.module or "").startswith(
            "nofluke.designs."
        ):
            yield node.module.split(".")[2]


def test_no_code_outside_a_design_knows_it():
    known = {
        (path.relative_to(SOURCE).as_posix(), name)
        for path in SOURCE.rglob("*.py")
        for name in designs_known_to(ast.parse(path.read_text("utf-8")))
        if name in DESIGNS and name not in path.relative_to(SOURCE).parts[:2]
    }
    # Each data set's folds are built as a study of their own.
    assert known == {("designs/datasets/study.py", "folds")}
