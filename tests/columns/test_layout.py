"""Shapes of table, and the roles of their columns."""

import re

import pytest
from typed_tables import codes, lists, refusal, study

import nofluke

SCORES = [[0.1, 0.3], [0.2, 0.5]]


@pytest.mark.parametrize(
    ("table", "design"),
    [
        ("Data Set,b,a;x10,.5,.2;x2,.3,.1", "datasets"),
        (",a,b;iris,.1,.3;wine,.2,.5", "datasets"),
        ("thing,a,b;iris,.1,.3;wine,.2,.5", "datasets"),
        (",dataset,n_classes,a,b,a_std;0,x,2,.1,.3,.01;1,y,9,.2,.5,.02", "datasets"),
        ("dataset,openml,a,b;x,31,.1,.3;y,61,.2,.5", "datasets"),
        ("dataset,a,b;x,0.1(0.07),0.3 ± 0.1;y,0.2(0.01),0.5 ± 0.2", "datasets"),
        ("dataset,a_seed0,a_seed1,b_seed0,b_seed1;x,.1,.1,.2,.4;y,.2,.2,.5,.5", "datasets"),
        ("Model,iris,wine,Overall Acc;a,.1,.2,.15;b,.3,.5,.4", "datasets"),
        ("method,task,acc,duration,step;a,x,.1,5,1;a,y,.2,6,2;b,x,.3,7,1;b,y,.5,8,3", "datasets"),
        ("net,dataset,acc;a,x,.1;a,y,.2;b,x,.3;b,y,.5", "datasets"),
        ("model,lang,acc;a,de,.1;a,en,.2;b,de,.3;b,en,.5", "datasets"),
        ("fold,a,b;1,.1,.3;2,.2,.5", "folds"),
        (",a,b;Fold 1,.1,.3;Fold 2,.2,.5", "folds"),
        (",fold1,fold2,mean,std;a,.1,.2,.15,.05;b,.3,.5,.4,.1", "folds"),
        ("model,dataset,fold,f1;a,x,0,.1;a,x,1,.2;b,x,0,.3;b,x,1,.5", "folds"),
    ],
)
def test_shapes_that_need_no_option(table, design):
    found = study(table)
    assert (found.design, found.models) == (design, ("a", "b"))
    assert found.scores.ravel().tolist() == pytest.approx([0.1, 0.3, 0.2, 0.5])


@pytest.mark.parametrize(
    "table",
    [
        "seed,a,b;1,.1,.3;2,.2,.5",
        ",a,b;seed_1,.1,.3;seed_2,.2,.5",
        "model,seed1,seed2;a,.1,.2;b,.3,.5",
        "model,run_id,seed,acc;a,u,1,.1;a,v,2,.2;b,w,1,.3;b,z,2,.5",
    ],
)
def test_shapes_of_runs(table):
    assert lists(study(table).scores) == [[0.1, 0.2], [0.3, 0.5]]
    assert study(table, paired=True).paired


@pytest.mark.parametrize(
    "table",
    [
        "a,b;.1,.3;.2,.5;.3,.6",
        ",a,b;0,.1,.3;1,.2,.5;2,.3,.6",
        "#,a,b;1,.1,.3;2,.2,.5;3,.3,.6",
        "trialnr,a,b;1,.1,.3;2,.2,.5;3,.3,.6",
        "model,0,1,2;a,.1,.2,.3;b,.3,.5,.6",
        "model,Accuracy-1,Accuracy-2,Accuracy-3;a,.1,.2,.3;b,.3,.5,.6",
        "model,id,score;a,1,.1;a,2,.2;a,3,.3;b,1,.3;b,2,.5;b,3,.6",
    ],
)
def test_numbers_alone_do_not_tell_the_design(table):
    assert "--design" in refusal(table)
    for design in ("datasets", "folds"):
        assert study(table, design=design).scores.tolist() == [*SCORES, [0.3, 0.6]]
    assert lists(study(table, design="runs").scores) == [[0.1, 0.2, 0.3], [0.3, 0.5, 0.6]]
    assert lists(study(table, design="items").values) == [[[0.1, 0.2, 0.3]], [[0.3, 0.5, 0.6]]]


def test_a_guess_at_data_sets_is_stated():
    assert codes(study(",a,b;iris,.1,.3;wine,.2,.5")) == ["rows_taken_as_datasets"]
    assert codes(study("model,iris,wine;a,.1,.2;b,.3,.5")) == ["columns_taken_as_datasets"]
    assert study(",iris,wine;a,.1,.2;b,.3,.5", model="column 1").scores.tolist() == SCORES


@pytest.mark.parametrize(
    "name", ["InceptionTime", "Time-CNN", "ResNet-SE", "VAR", "EM", "model", "all_features", "y"]
)
def test_a_model_is_not_lost_for_its_name(name):
    table = f"dataset,{name},b,c;x,.1,.2,.3;y,.4,.5,.6"
    assert name in study(table).models


def test_roles_are_recorded():
    found = study("Algorithm,Game,Seed,Return;a,x,1,1;a,x,2,2;a,y,1,3;b,x,1,4;b,y,1,5")
    assert found.roles == {
        "model": "Algorithm",
        "dataset": "Game",
        "run": "Seed",
        "score": "Return",
    }


def test_several_columns_can_name_the_model():
    table = "model,size,seed,acc;a,S,1,1;a,S,2,2;a,L,1,3;a,L,2,4"
    assert study(table, model=["model", "size"]).models == ("a / L", "a / S")


def test_direction():
    long = "model,dataset,metric,value;" + ";".join(
        f"{m},{d},{k},1" for m in "ab" for d in "xy" for k in ("acc", "rmse")
    )
    assert "--where metric=acc" in refusal(long)
    assert study(long, where="metric=acc").higher_is_better
    assert not study(long, where="metric=rmse").higher_is_better
    assert study(long, where="metric=rmse", higher_is_better=True).higher_is_better
    wide = study("dataset,a_rmse,b_rmse;x,1,2;y,3,4")
    assert (wide.score, wide.higher_is_better, codes(wide)) == (
        "rmse",
        False,
        ["direction_assumed"],
    )


@pytest.mark.parametrize(
    ("table", "options", "words"),
    [
        (
            "model,task,acc,f1;a,x,.1,.2;a,y,.2,.3;b,x,.3,.4;b,y,.5,.1",
            {},
            "acc and f1.*--score acc",
        ),
        ("model,method,acc;a,p,1;a,q,2;b,p,3;b,q,4", {}, "--model model, --model method"),
        ("u,v,acc;a,p,1;a,q,2;b,p,3;b,q,4", {}, "--model u or --model v"),
        ("dataset,accuracy,f1;x,.1,.2;y,.3,.4", {}, "names the models"),
        ("dataset,a;x,.1;y,.2", {}, "at least two models"),
        (",a;x,.1;y,.2", {}, "at least two models"),
        (",a,b;accuracy,.1,.2;f1,.3,.4", {}, "kinds of score"),
        (",a,b;mean,.1,.2;sd,.3,.4;n,5,5", {}, "kinds of score"),
        ("model,accuracy,f1;a,.1,.2;b,.3,.4", {}, "no test is possible"),
        ("model,score;a,.1;b,.3", {"design": "runs"}, "no test is possible"),
        ("model,split,acc;a,train,1;a,test,2;b,train,2;b,test,3", {}, "--where split=test"),
        ("model,score;a,1;a,2;b,3;b,4", {}, "--design runs"),
        ("model,score;a,1;a,2;b,3;b,4", {"design": "datasets"}, "cannot be paired"),
        ("dataset,a,b;x,1,oops;y,2,3;z,4,5", {}, "row 1, column 'b': 'oops'"),
        ("dataset,a,b,c;x,1,OOM,1;y,2,OOM,2;z,4,5,3", {}, "row 1, column 'b': 'OOM'"),
        ("dataset,a,b,c;x,1,,1;y,2,,2", {}, "no score at all for b"),
        ("model,dataset,acc;a,x,1;a,,2;b,x,3;b,y,4", {}, "row 2: column 'dataset' is blank"),
        ("seed,a,b;1,1,2;2,3,4", {"run": "seed", "fold": "seed"}, "only one role"),
    ],
)
def test_what_is_ambiguous_or_faulty_is_named(table, options, words):
    assert re.search(words, refusal(table, **options))


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"paired": True}, "--paired"),
        ({"test_fraction": 0.1}, "--test-fraction"),
        ({"n": 5}, "--n"),
        ({"metric": "f1"}, "--metric"),
        ({"positive": "yes"}, "--positive"),
        ({"cluster": "kind"}, "--cluster"),
        ({"design": "datasets", "aggregate": "iqm"}, "--aggregate"),
        ({"design": "runs"}, "--run dataset"),
        ({"design": "trails"}, "--design"),
        ({"missing": "skip"}, "--missing"),
    ],
)
def test_an_option_that_cannot_be_used_is_refused(options, name):
    assert name in refusal("model,dataset,kind,acc;a,x,p,1;a,y,q,2;b,x,p,3;b,y,q,4", **options)


def files(folder, **contents):
    for name, text in contents.items():
        (folder / f"{name}.csv").write_text(text.replace(";", "\n"))
    return [folder / f"{name}.csv" for name in contents]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("dataset,acc;x,.1;y,.2", "dataset,acc;y,.5;x,.3"),
        ("dataset,a;x,.1;y,.2", "dataset,b;y,.5;x,.3"),
        ("dataset,a,b;x,.1,.3", "dataset,b,a;y,.5,.2"),
        ("model,dataset,acc;a,x,.1;b,y,.5", "model,dataset,acc;b,x,.3;a,y,.2"),
    ],
)
def test_several_files(tmp_path, a, b):
    found = study(files(tmp_path, a=a, b=b))
    assert (found.models, found.scores.tolist(), codes(found)) == (("a", "b"), SCORES, [])


def test_one_file_of_predictions_a_model(tmp_path):
    keyed = files(tmp_path, a="id,label,pred;1,0,0;2,1,0", b="id,label,pred;2,1,1;1,0,0")
    assert lists(study(keyed).values) == [[[0, 0]], [[0, 1]]]
    bare = study(files(tmp_path, a="y,guess;0,0;1,0", b="y,guess;0,0;1,1"), label="y")
    assert (lists(bare.values), codes(bare)) == ([[[0, 0]], [[0, 1]]], ["paired_by_position"])


@pytest.mark.parametrize(
    "table",
    [
        "dataset,LR,a,b; x,.8,.7,.9; y,.6,.65,.7; z,.5,.55,.6",
        "seed,LR,a,b; 1,.8,.7,.9; 2,.6,.65,.7; 3,.5,.55,.6",
        "id,label,LR,a,b; 1,1,0,1,1; 2,0,0,1,0; 3,1,1,1,0",
        "item,LR,a,b; 1,0,1,1; 2,0,1,0; 3,1,1,0; 4,1,1,0",
    ],
)
def test_a_model_may_be_called_like_a_setting(table):
    found = study(table)
    assert (found.models, codes(found)) == (("a", "b", "LR"), [])


@pytest.mark.parametrize("header", ["lr", "Gain", "Δ", "p-value"])
def test_settings_and_contrasts_beside_models_are_left_out_with_a_note(header):
    table = f"dataset,a,b,{header}; x,.7,.9,.01; y,.65,.7,.01; z,.55,.6,.001"
    found = study(table)
    assert (found.models, codes(found)) == (("a", "b"), ["columns_left_out"])
    assert len(study(table, only=["a", header]).models) == 2


def test_a_data_set_with_more_words_than_scores_is_left_out_with_a_note():
    found = study("model,iris,wine,huge; a,1,2,OOM; b,3,4,OOM; c,5,6,7")
    assert found.datasets == ("iris", "wine")
    assert "Left out 'huge'" in found.caveats[-1].message


def test_runs_that_differ_in_an_unknown_column_are_doubted():
    rows = (f"{m},{seed},{'ab'[seed % 2]},{seed}.5" for m in "xy" for seed in range(4))
    assert codes(study(";".join(["model,seed,pooling,acc", *rows]))) == ["runs_differ_in_settings"]


def test_roles_without_a_column_are_put_in_words():
    shown = str(nofluke.compare({"a": [1, 2, 4], "b": [2, 5, 3]}, design="runs"))
    assert "a column for each model, runs in the order of the rows" in shown
