import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import nofluke
from nofluke.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples"
HEADER = "model,dataset,score\n"


def run(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


def test_json_is_the_python_result():
    printed = run("compare", EXAMPLES / "scores.csv", "--format", "json", "--margin", 0.02).stdout
    assert json.loads(printed) == nofluke.compare(EXAMPLES / "scores.csv", margin=0.02).to_dict()


def test_standard_input_is_read():
    path = EXAMPLES / "runs.csv"
    assert run("compare", "-", input=path.read_text()).stdout == run("compare", path).stdout


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, ["no file", "scores.csv"]),
        ("", ["empty"]),
        (HEADER + "A,x,1\nA,y,2\n", ["only one", "--model"]),
        (HEADER + "A,x,1\nA,y,oops\nB,x,1\nB,y,2\n", ["oops", "score", "3"]),
        (HEADER + "A,x,1\nA,y,inf\nB,x,1\nB,y,2\n", ["inf", "score", "3"]),
        (HEADER + "A,x,1\nA,y,2\nB,x,1\nB,z,2\n", ["--missing drop"]),
        ("model,dataset,split,score\nA,x,dev,1\nA,x,test,2\nB,x,dev,1\nB,x,test,2\n", ["split"]),
    ],
)
def test_bad_input_exits_2_with_one_message(tmp_path, content, words):
    path = tmp_path / "scores.csv"
    if content is not None:
        path.write_text(content)
    result = run("compare", path)
    assert (result.exit_code, result.stdout) == (2, "")
    assert all(word in result.stderr for word in words), result.stderr


@pytest.mark.parametrize(("margin", "code"), [(0.05, 0), (0.001, 1), (0.02, 3)])
def test_the_gates_exit_codes(margin, code):
    models = ("--candidate", "forest_20", "--baseline", "forest_160")
    assert run("gate", EXAMPLES / "runs.csv", *models, "--margin", margin).exit_code == code


def loaded_by(*arguments):
    script = (
        "import sys; from nofluke.cli import main; "
        f"main({list(map(str, arguments))}, standalone_mode=False); print(*sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    return set(done.stdout.splitlines()[-1].split())


def test_help_loads_no_numpy():
    assert "numpy" not in loaded_by("--help")


@pytest.mark.parametrize("example", ["scores", "runs", "folds", "predictions"])
def test_a_plain_comparison_loads_nothing_heavy(example):
    heavy = {"scipy.stats", "numba", "matplotlib", "jinja2", "pandas"}
    unasked = {"gate", "plan", "comparison.robustness", "comparison.scores", "comparison.working"}
    heavy |= {f"nofluke.analyses.{name}" for name in unasked}
    assert not heavy & loaded_by("compare", EXAMPLES / f"{example}.csv")
