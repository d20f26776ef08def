import io
import subprocess
import sys

import click
import pytest
from click.testing import CliRunner
from documents import Example

from nofluke.cli import main
from nofluke.cli.flags import _flag
from nofluke.cli.output import OUTPUT_OPTIONS, deliver
from nofluke.core.errors import NoflukeError
from nofluke.core.progress import track
from nofluke.render import progress_bar

NOTHING_MORE = {"format": "text", "table": None, "plot": None, "report": None}


@click.command(params=list(map(_flag, OUTPUT_OPTIONS)))
def command(**output):
    output = {name: values[0] for name, values in output.items() if values}
    deliver(lambda: Example(names=("forest", "模型"), charts="plot" in sys.argv), **output)


class Terminal(io.TextIOWrapper):
    def __init__(self):
        super().__init__(io.BytesIO(), encoding="utf-8", write_through=True)

    def isatty(self):
        return True

    def shown(self):
        return self.buffer.getvalue().decode()


@pytest.mark.parametrize("format", ["text", "json", "markdown", "latex", "csv"])
def test_each_format_is_printed_alone(format):
    done = CliRunner().invoke(command, ["--format", format])
    assert done.stdout == Example(names=("forest", "模型")).render(format) + "\n"
    assert done.stderr == ""


def test_only_text_yields_to_the_encoding_of_the_output():
    runner = CliRunner(charset="ascii")
    assert r"\u6a21\u578b by 0.012 +/- 0.004" in runner.invoke(command).stdout
    assert "模型".encode() in runner.invoke(command, ["--format", "csv"]).stdout_bytes


def test_files_are_written_and_the_report_holds_the_command(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["/bin/nofluke", "plot", "my scores.csv"])
    files = ["--plot", str(tmp_path / "a.SVG"), "--report", str(tmp_path / "b.html")]
    assert CliRunner().invoke(command, files).exit_code == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.SVG", "b.html"]
    assert "nofluke plot &#39;my scores.csv&#39;" in (tmp_path / "b.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("option", "name", "message"),
    [
        ("plot", "a.jpg", ".svg, .pdf or .png"),
        ("report", "a", ".html, .md or .tex"),
        ("plot", "missing/a.png", "Cannot write"),
        ("report", "missing/a.md", "Cannot write"),
        ("table", "pairs", "--format csv"),
        ("plot_kind", "roc", "Add --plot"),
    ],
)
def test_bad_outputs_are_refused_before_the_work(option, name, message, tmp_path):
    with pytest.raises(NoflukeError, match=message):
        deliver(pytest.fail, **NOTHING_MORE | {option: tmp_path / name})


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colour_unless_told_otherwise(no_color, coloured, monkeypatch):
    monkeypatch.setattr(sys, "stdout", terminal := Terminal())
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", no_color)
    deliver(Example, **NOTHING_MORE)
    assert ("\x1b[" in terminal.shown()) == coloured


@pytest.mark.parametrize(
    ("on_terminal", "patience", "shown"), [(True, 0, True), (True, 1e9, False), (False, 0, False)]
)
def test_progress_is_for_long_work_on_a_terminal(on_terminal, patience, shown, monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    monkeypatch.setattr(terminal, "isatty", lambda: on_terminal)
    monkeypatch.setattr(progress_bar, "PATIENCE", patience)
    monkeypatch.setenv("TERM", "xterm")
    with progress_bar.progress_bar():
        list(track(range(3), "Resampling [bold]", 3))
    assert ("Resampling [bold]" in terminal.shown()) == shown


def test_options_load_no_numpy_and_results_no_drawing():
    code = (
        "import sys, nofluke.cli.output; assert 'numpy' not in sys.modules; "
        "import nofluke.api.result; "
        "assert not {'matplotlib', 'jinja2', 'rich.console'} & sys.modules.keys()"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_report_never_replaces_the_input(tmp_path):
    scores = tmp_path / "scores.md"
    scores.write_text("scores")
    done = CliRunner().invoke(main, ["compare", str(scores), "--report", f"{tmp_path}/./scores.md"])
    assert (done.exit_code, scores.read_text()) == (2, "scores")
    assert "it is an input" in done.stderr


def test_any_figure_can_be_drawn_by_its_name(tmp_path):
    rows = (f"{i % 2},{i % 2 + i % 5},{i % 7}" for i in range(40))
    (tmp_path / "p.csv").write_text("\n".join(["label,forest,tree", *rows]))
    line = [
        "compare",
        str(tmp_path / "p.csv"),
        "--metric",
        "auc",
        "--plot",
        str(tmp_path / "a.svg"),
    ]
    assert CliRunner().invoke(main, [*line, "--plot-kind", "roc"]).exit_code == 0
    assert "False positive rate" in (tmp_path / "a.svg").read_text("utf-8")
    assert "roc, precision_recall" in CliRunner().invoke(main, [*line, "--plot-kind", "x"]).stderr
