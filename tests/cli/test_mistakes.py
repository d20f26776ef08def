"""Slips that users make, each with the answer or the remedy that it must get."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from nofluke import compare, interval
from nofluke.cli import main

GATE = "gate new.csv old.csv --candidate new --baseline old"
FILES = {
    "new.csv": "seed,accuracy\n1,0.91\n2,0.92\n3,0.915\n",
    "old.csv": "seed,accuracy\n1,0.90\n2,0.91\n3,0.905\n",
    "percent.csv": "seed,accuracy\n1,80\n2,81\n3,80.5\n",
    "renamed.csv": "seed,test_acc\n1,0.90\n2,0.91\n3,0.905\n",
    "long.csv": "model,seed,val_acc\na,1,91\na,2,92\nb,1,88\nb,2,90\n",
    "claim.csv": "model,accuracy\na,91.2\nb,90.1\n",
    "spread.csv": "model,accuracy\na,0.91 ± 0.02\nb,0.85 ± 0.02\n",
    "spam.csv": "id,text,y_true,y_pred,confidence\n"
    "1,hi,ham,ham,0.9\n2,win,spam,spam,0.8\n3,buy,spam,ham,0.6\n4,ok,ham,ham,0.7\n",
    "prices.csv": "y_true,y_pred\n1.5,1.4\n2.5,2.7\n3.5,3.1\n",
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text, "utf-8")


def run(line):
    return CliRunner().invoke(main, shlex.split(line))


def result(line):
    return json.loads(run(f"{line} --format json").stdout)


@pytest.mark.parametrize(
    ("line", "remedy"),
    [
        (f"{GATE} --margin 1", "pass --margin 0.01."),
        ("compare new.csv old.csv --margin 2", "pass --margin 0.02."),
        ("plan new.csv old.csv --difference 1", "pass --difference 0.01."),
        ("gate percent.csv old.csv --candidate percent --baseline old --margin 0.01", "one unit"),
        (
            GATE.replace("--baseline old", "--baseline olt --margin 0.01"),
            "There is no model 'olt'. Did you mean",
        ),
        (
            f"{GATE} --baseline olt --margin 0.01",
            "--baseline old and --baseline olt cannot both hold",
        ),
        ("compare long.csv --lower-is-better --higher-is-better", "cannot both hold"),
        ("compare long.csv --alpha 0.95", "pass --alpha 0.05."),
        ("anova long.csv --score val_acc --factor model --alpha 0.9", "pass --alpha 0.1."),
        ("interval --errors 1 --n 9 --confidence 95", "give 0.95."),
        ("compare long.csv --metric val_acc", "Pass --score val_acc (in its place)."),
        ("compare long.csv --model a", "pass --where model=a."),
        ("compare new.csv renamed.csv", "the same name in each"),
        ("compare spam.csv", "at least two models"),
        ("compare spam.csv copy.csv --metric auc --positive spam", "'y_pred' holds classes"),
        ("interval prices.csv", "Choose a --metric"),
        ("anova long.csv --factor model", "Name the column of scores with --score. "),
        ("comapre long.csv", "'nofluke compare'"),
        ("long.csv", "'nofluke compare long.csv'"),
    ],
)
def test_a_slip_is_refused_with_its_remedy(line, remedy):
    Path("copy.csv").write_text(FILES["spam.csv"])
    done = run(line)
    assert (done.exit_code, done.stdout) == (2, "")
    assert remedy in done.stderr


@pytest.mark.parametrize(
    ("line", "doubts"),
    [
        (f"{GATE} --margin 0.5", {"unit_in_doubt"}),
        (f"{GATE} --margin 0.05", set()),
        ("compare long.csv --margin 0.01", {"unit_in_doubt"}),
        ("compare long.csv --margin 1", set()),
        ("compare percent.csv old.csv", {"mixed_units"}),
    ],
)
def test_percentages_beside_fractions_are_doubted(line, doubts):
    codes = {caveat["code"] for caveat in result(line)["caveats"]}
    assert codes & {"unit_in_doubt", "mixed_units"} == doubts


@pytest.mark.parametrize(
    ("file", "typed", "n"), [("claim", "500", 500), ("claim", "1,000", 1000), ("spread", "5", 5)]
)
def test_n_may_be_a_count(file, typed, n):
    assert result(f"compare {file}.csv --n {typed}") == compare(f"{file}.csv", n=n).to_dict()


def test_the_interval_of_predictions_is_for_their_accuracy():
    found, counted = interval("spam.csv"), interval(errors=3, n=4)
    assert (found.estimate, found.low, found.high) == (0.75, counted.low, counted.high)


def test_a_margin_of_zero_asks_for_a_win():
    assert "PASS: new is shown to be better than old" in run(f"{GATE} --margin 0").stdout


def test_a_methods_name_may_have_capitals_and_hyphens():
    line = "anova long.csv --score val_acc --factor model --post-hoc"
    assert result(f"{line} Games-Howell") == result(f"{line} games_howell")


def gate_printing_to(stdout):
    command = [sys.executable, "-m", "nofluke", *shlex.split(f"{GATE} --margin 0.02")]
    return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, text=True)


def test_a_closed_pipe_leaves_the_gates_exit_code():
    reader, writer = os.pipe()
    os.close(reader)
    done = gate_printing_to(writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a full device")
def test_a_full_disk_is_not_a_failed_gate():
    with Path("/dev/full").open("w") as full:
        done = gate_printing_to(full)
    assert done.returncode == 2
    assert done.stderr.startswith("Error: Cannot write to standard output")


def test_labels_in_a_file_of_their_own_are_not_taken_for_a_gap():
    for name, column in (("new", "prediction"), ("old", "prediction"), ("truth", "label")):
        Path(f"{name}.csv").write_text(f"id,{column}\n1,a\n2,b\n3,a\n")
    assert "needs its own labels" in run("compare new.csv old.csv truth.csv").stderr


def test_a_gate_without_an_interval_says_so():
    assert "gives no interval" in run(f"{GATE} --margin 0 --test dunn").stdout.replace("\n", " ")
