"""store_version_1 was written by the first release. It is never changed, and must always open."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from nofluke import NoflukeError
from nofluke.readers import read

STORE = Path(__file__).with_name("store_version_1")


def test_version_1_opens():
    for path in (STORE, STORE / "nofluke-store.json"):
        frame = read(path).frame
        assert frame.filter(model="bayes")["accuracy"].to_list() == [22 / 31, 20 / 30, 19 / 31, 0.7]
        assert frame.row(5) == ("data", "fragile", 1, 2, None, 31, 30, "MemoryError: out of memory")


def test_the_command_reads_it_without_scikit_learn():
    code = (
        "import sys; sys.modules.update(sklearn=None, joblib=None); import nofluke.cli as c; "
        "c.main()"
    )
    arguments = ["compare", STORE, "--only", "bayes", "--only", "tree", "--format", "json"]
    ran = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, check=True)
    result = json.loads(ran.stdout)
    assert (result["design"], result["n"], result["test_fraction"]) == ("folds", 4, 0.5)
    assert result["pairs"][0]["difference"] == pytest.approx((2 / 31 - 1 / 30) / 4)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format_version": 1', '"format_version": 2', "Upgrade"),
        ('"format_version": 1', '"format_version": "1"', "damaged"),
        ("]}", "", "damaged"),
        ('"n_test"', '"other"', "damaged"),
        ('"run": 1', '"run": "x"', "damaged"),
        ('"key": "', '"key": "../', "damaged"),
    ],
)
def test_a_faulty_index_is_refused(tmp_path, old, new, message):
    index = shutil.copytree(STORE, tmp_path / "store") / "nofluke-store.json"
    index.write_text(index.read_text().replace(old, new))
    with pytest.raises(NoflukeError, match=message):
        read(index.parent)


def test_a_store_is_read_alone():
    with pytest.raises(NoflukeError, match="alone"):
        read([STORE, "other.csv"])
