"""Every kind of error that offers options ends in commands, and those reach the right reading."""

import json
import math
import shlex
from itertools import product

import pytest
from click.testing import CliRunner

import nofluke
from nofluke.cli import main


def rows(header, line, *levels):
    cells = enumerate(product(*levels))
    return ";".join(
        [header, *(line.format(*cell, x=f"{0.5 + math.sin(i * i) / 9:.3f}") for i, cell in cells)]
    )


CURVES = ";".join(
    [
        "model,item,epoch,acc",
        *(f"{m},{s},{e},{e}.{s}" for m in "ab" for s in (1, 2) for e in (1, 2, 3)),
    ]
)

# The table, the options given, and for each command offered: its design, models and score.
CASES = {
    "score": (rows("model,seed,acc,f1", "{},{},{x},{x}", "ab", "123"), "", ["runs 2 acc"]),
    "score, then gaps": (
        "model,task,acc,f1;a,x,.1,.2;a,y,.2,.3;a,z,.4,.1;b,x,.3,.4;b,y,.5,.1",
        "",
        ["datasets 2 acc"] * 2,  # with the gap dropped, or counted as a failure
    ),
    "joint score, then design": (
        "ACC_a,F1_a,ACC_b,F1_b;.1,.2,.3,.4;.3,.1,.5,.9;.2,.6,.1,.1",
        "",
        [f"{design} 2 ACC" for design in ("datasets", "runs", "folds", "items")],
    ),
    "metric column": (
        rows("model,seed,metric,value", "{},{},{},{x}", "ab", "123", ("mae", "r2")),
        "",
        ["runs 2 mae"],
    ),
    "a second condition": (
        rows(
            "model,seed,split,metric,value",
            "{},{},{},{},{x}",
            "ab",
            "12",
            ("train", "test"),
            ("mae", "r2"),
        ),
        "--where metric=r2",
        ["runs 2 r2"],
    ),
    "two columns of models": (
        rows("model,method,seed,acc", "{},{},{},{x}", "ab", "pq", "12"),
        "",
        ["runs 2 acc", "runs 2 acc", "runs 4 acc"],
    ),
    "no column of models": (
        rows("u,v,acc", "{},{},{x}", "ab", "pqr"),
        "",
        ["datasets 2 acc", "datasets 3 acc"],
    ),
    "unlabelled repeats": (rows("model,acc", "{0},{x}", "ab", "123"), "", ["runs 2 acc"]),
    "settings": (
        rows("model,lr,seed,acc", "{},{},{},{x}", "ab", (0.1, 0.2), "12"),
        "",
        ["runs 4 acc", "runs 2 acc"],
    ),
    "last step": (CURVES, "", ["items 2 acc"]),
    "direction": (
        rows("model,seed,accuracy_loss", "{},{},{x}", "ab", "12"),
        "",
        ["runs 2 accuracy_loss"] * 2,
    ),
    "probabilities, then the class": (
        "label,a,b;n,.1,.4;y,.9,.6;n,.3,.2;y,.6,.3",
        "--metric auc",
        ["items 2 auc"] * 2,
    ),
    "numbers": ("label,a,b;1.5,1,2;2.5,2,2;3.5,3,3.1", "", ["items 2 rmse", "items 2 mae"]),
    "a column given as a metric": (
        rows("model,seed,acc,nice", "{},{},{x},{x}", "ab", "12"),
        "--metric nice",
        ["runs 2 nice"],
    ),
    "a model given as a column": (rows("model,seed,acc", "{},{},{x}", "ab", "12"), "--model a", []),
    "one score a model": ("model,acc,u,v;a,.1,.2,.3;b,.2,.5,.6", "", ["datasets 2 score"]),
    "gold": (
        "model,item,judge,gold;"
        + ";".join(
            f"{m},{i},1,{(i % 2, 1, '')[i % 3 if m == 'a' or i % 3 == 2 else 0]}"
            for m in "ab"
            for i in range(9)
        ),
        "",
        ["items 2 gold"],
    ),
    "strict": (",a,b;p,.1,.2;q,.3,.5", "--strict", ["datasets 2 score"]),
}


def run(line):
    return CliRunner().invoke(main, shlex.split(line)[1:])


@pytest.mark.parametrize("case", CASES)
def test_advice_leads_to_the_reading_that_it_promises(case, tmp_path, monkeypatch):
    table, given, expected = CASES[case]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my results.csv").write_text(table.replace(";", "\n"))
    refused = run(f"nofluke compare 'my results.csv' {given}")
    assert refused.exit_code == 2
    readings = []
    for line in refused.stderr.partition("To go on")[2].splitlines()[1:]:
        result = json.loads(run(f"{line} --format json").stdout)
        assert "reading_in_doubt" not in [caveat["code"] for caveat in result["caveats"]]
        readings.append(f"{result['design']} {len(result['models'])} {result['score']}")
    assert readings == expected, refused.stderr


def test_advice_that_would_mislead_is_not_given():
    curves = {"a": [step + step % 3 for step in range(50)], "b": [2 * step for step in range(50)]}
    with pytest.raises(nofluke.NoflukeError, match="not independent") as refusal:
        nofluke.compare(curves)
    assert "design=" not in str(refusal.value)


def test_python_is_told_all_the_keywords_at_once():
    table = {
        "model": list("aaabb"),
        "task": list("xyzxy"),
        "acc": [1, 2, 3, 4, 5],
        "f1": [1, 2, 3, 4, 6],
    }
    with pytest.raises(nofluke.NoflukeError, match="score='acc', missing='drop'"):
        nofluke.compare(table)
