"""The manual's examples, and those in docstrings, give what they show."""

import doctest
import importlib
import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from nofluke.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SOURCES = [
    path for path in sorted((ROOT / "src").rglob("*.py")) if ">>>" in path.read_text("utf-8")
]
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def fences(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def pages_with(language):
    return [pytest.param(page, id=page.name) for page in PAGES if fences(page, language)]


@pytest.fixture(autouse=True)
def beside_the_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", pages_with("pycon"))
def test_python_examples(page):
    text = "\n".join(fences(page, "pycon"))
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    assert doctest.DocTestRunner(optionflags=LOOSELY).run(examples).failed == 0


@pytest.mark.parametrize("page", pages_with("console"))
def test_commands(page):
    text = "".join(fences(page, "console")).replace(" \\\n", " ")
    for example in re.split(r"^\$ ", text, flags=re.M)[1:]:
        command, shown = example.split("\n", 1)
        program, *arguments = shlex.split(command)
        assert program == "nofluke"
        result = CliRunner().invoke(main, arguments, catch_exceptions=False, prog_name=program)
        assert doctest.OutputChecker().check_output(shown, result.output, LOOSELY), (
            f"{command} prints:\n{result.output}"
        )


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_docstrings(source):
    parts = source.relative_to(ROOT / "src").with_suffix("").parts
    module = importlib.import_module(".".join(parts).removesuffix(".__init__"))
    assert doctest.testmod(module, optionflags=LOOSELY).failed == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_index_lists_every_page():
    index = (ROOT / "docs/index.md").read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"({page.name})" not in index] == ["index.md"]


def test_every_example_is_run_by_some_page():
    shown = "".join(fence for page in PAGES for fence in fences(page, "console"))
    files = [path for path in (ROOT / "examples").rglob("*.*") if path.suffix not in (".py", ".md")]
    assert [path.name for path in files if path.relative_to(ROOT).as_posix() not in shown] == []
