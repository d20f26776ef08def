import pytest

import nofluke
from nofluke.readers import read

SCORES = [0.80, 0.83, 0.81, 0.70, 0.74, 0.72]
MEANS = {"a": 0.8133333, "b": 0.72}
WEB = "Start Time,Duration,Run ID,Name,Source Type,User,Status"


def estimates(data, **options):
    return {model.name: model.estimate for model in nofluke.compare(data, **options).models}


def exported(size=6, **columns):
    own = {"run_id": [f"r{i}" for i in range(size)], "status": ["FINISHED"] * size}
    return own | {name.replace("__", "."): cells for name, cells in columns.items()}


@pytest.mark.parametrize("named_by", ["every run", "the parent's parameter", "the parent's name"])
def test_a_parent_run_is_no_run(named_by):
    runs = exported(
        8,
        metrics__accuracy=[*SCORES, 0.9, 0.1],
        tags__mlflow__runName=["fold_0", "fold_1", "fold_2"] * 2 + ["a", "b"],
        tags__mlflow__parentRunId=["r6"] * 3 + ["r7"] * 3 + [None] * 2,
    )
    if named_by != "the parent's name":
        runs["params.model"] = [*("aaabbb" if named_by == "every run" else [None] * 6), "a", "b"]
    assert estimates(runs, design="runs") == pytest.approx(MEANS)
    assert [caveat.code for caveat in read(runs).caveats] == ["parent_runs"]


def test_parents_with_scores_of_their_own_stay():
    runs = exported(
        4,
        metrics__test_accuracy=[0.9, 0.8, None, None],
        metrics__mean_test_score=[None, None, 0.7, 0.6],
        tags__mlflow__parentRunId=[None, None, "r0", "r1"],
    )
    assert len(read(runs)) == 4


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("learning_rate,accuracy,learning_rate", "0.01,{score},1e-0{seed}"),
        ("loss,loss", "hinge,{score}"),
        ("accuracy,model", "{score},baseline"),
        ("accuracy,status", "{score},staging"),
        ("accuracy,Status", "{score},staging"),
    ],
)
def test_a_header_may_stand_twice_in_a_download(tmp_path, header, cells):
    lines = [f"{WEB},model,seed,{header}"]
    for i, (model, score) in enumerate(zip("aaabbb", SCORES, strict=True)):
        own = cells.format(score=score, seed=i % 3)
        lines.append(f"2026-01-01 10:00:0{i},3s,r{i},n{i},LOCAL,me,FINISHED,{model},{i % 3},{own}")
    (tmp_path / "runs.csv").write_text("\n".join(lines))
    assert estimates(tmp_path / "runs.csv") == pytest.approx(MEANS)


@pytest.mark.parametrize("algorithms", [["auto"] * 3 + [None] * 3, ["auto"] * 3 + ["SAMME"] * 3])
@pytest.mark.parametrize("column", ["tags__estimator_name", "params__model"])
def test_an_autologged_algorithm_is_a_setting(algorithms, column):
    runs = exported(
        metrics__accuracy=SCORES,
        params__algorithm=algorithms,
        params__random_state=[0, 1, 2] * 2,
        tags__status=["staging"] * 6,
        **{column: [*"aaabbb"]},
    )
    assert estimates(runs) == pytest.approx(MEANS)


def test_unfinished_runs_are_kept_beside_the_table(tmp_path):
    runs = exported(metrics__accuracy=SCORES, params__model=[*"aaabbb"])
    assert read(runs).failed is None
    table = read(runs | {"status": ["FINISHED"] * 4 + ["FAILED", "KILLED"]})
    assert (table.failed.columns, table.failed["model"].to_list()) == (table.frame.columns, [*"bb"])

    for name, state in (("x", "finished"), ("y", "crashed")):
        text = f"Name,State,model,accuracy\n1,finished,{name},0.5\n2,{state},{name},0.6"
        (tmp_path / f"{name}.csv").write_text(text)
    both = read(tmp_path)
    assert (both.failed.columns, both.failed["model"].to_list()) == (both.frame.columns, ["y"])
