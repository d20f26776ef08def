import subprocess
import sys

import pytest

import nofluke
from nofluke import readers
from nofluke.readers.formats import FORMATS, Format

TOY = """
from nofluke.readers.columns import table_of
from nofluke.table import Hints

def owns(path, head):
    return head.startswith(b"TOY")

def read(paths, source):
    rows = [(p.stem, i, c == "+") for p in paths for i, c in enumerate(p.read_text()[3:])]
    hints = Hints(roles={"model": "who", "item": "what", "score": "how"})
    return table_of(zip(["who", "what", "how"], zip(*rows)), source, hints=hints)
"""


@pytest.mark.parametrize("suffix", [".toy", ".json"])
def test_a_log_format_is_one_module_and_one_row(suffix, tmp_path, monkeypatch):
    (tmp_path / "toy.py").write_text(TOY)
    monkeypatch.setattr(readers, "__path__", [*readers.__path__, str(tmp_path)])
    (logs := tmp_path / "logs").mkdir()
    (logs / f"a{suffix}").write_text("TOY+++-")
    (logs / f"b{suffix}").write_text("TOY+---")
    FORMATS.append(Format("toy", "toy.read", "log", (suffix,)))
    try:
        result = nofluke.compare(logs)
    finally:
        FORMATS.pop()
    assert result.design == "items"
    assert [(model.name, model.estimate) for model in result.models] == [("a", 0.75), ("b", 0.25)]


def test_a_csv_file_imports_no_other_kind_of_reader(tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n1,2\n")
    code = "import sys; from nofluke.readers import read; read(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, tmp_path / "t.csv"], text=True)
    assert "readers.delimited" in loaded
    assert not [name for name in ("fastexcel", "lm_eval", "readers.latex") if name in loaded]
