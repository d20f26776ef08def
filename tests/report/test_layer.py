import ast
from pathlib import Path

import nofluke

SOURCE = Path(nofluke.__file__).parent
STATISTICS = ("scipy", *(f"nofluke.{name}" for name in ("stats", "power", "bayes", "mixture")))


def statistics_imported_by(path):
    """Functions and modules. Records and constants, which are capitalised, compute nothing."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = (prefix + each.name for each in node.names if each.name.islower())
            yield from (name for name in names if name.startswith(STATISTICS))


def test_reports_take_their_statistics_from_the_result():
    assert "nofluke.stats.corrections.adjust" in statistics_imported_by(SOURCE / "analyses/gate.py")
    paths = [path for layer in ("report", "render") for path in (SOURCE / layer).rglob("*.py")]
    assert [(path.name, name) for path in paths for name in statistics_imported_by(path)] == []
