import pytest
from typed_tables import columns, refusal, study

from nofluke.columns.selection import select_rows
from nofluke.core.errors import NoflukeError
from nofluke.readers import read

TABLE = read(
    columns(
        "n,lr,split,k=1,big;1,0.001,test,x,9007199254740992;2,0.01,Train,y,9007199254740993;"
        "3,1.0,test,y,1;4,,dev,y,1"
    )
)


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ("lr=1e-3", [1]),
        ({"LR": 1}, [3]),
        ("lr=", [4]),
        ("split=train", [2]),
        (["split=test", "split=dev"], [1, 3, 4]),
        ({"split": ["test", "dev"], "k=1": "y"}, [3, 4]),
        ("k=1=x", [1]),
        ("big=9007199254740993", [2]),
        ({}, [1, 2, 3, 4]),
    ],
)
def test_where(where, rows):
    assert select_rows(TABLE, where).numbers("n").tolist() == rows


@pytest.mark.parametrize(
    ("where", "words"),
    [
        ("split=val", "dev, test and Train"),
        (["split=test", "split=val"], "'val'"),
        (["split=test", "lr=0.01"], "with split = test has lr = '0.01'.* 0.001 and 1.0"),
        ("split", "COLUMN=VALUE"),
        ("splat=test", "no column 'splat'"),
    ],
)
def test_where_says_what_there_is(where, words):
    with pytest.raises(NoflukeError, match=words):
        select_rows(TABLE, where)


@pytest.mark.parametrize(
    "table",
    [
        "dataset,a,b,c;x,1,2,oops;y,3,4,",
        "model,dataset,score;a,x,1;a,y,3;b,x,2;b,y,4;c,x,oops;c,z,1",
    ],
)
def test_only_leaves_out_other_models_with_their_faults(table):
    assert study(table, only=["b", "a"]).scores.tolist() == [[1, 2], [3, 4]]
    assert "no model 'd'" in refusal(table, only=["a", "d"])
    assert "Repeat --only" in refusal(table, only="a")
