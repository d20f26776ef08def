"""What every command does with its result: print it, plot it and write its report."""

import os
import shlex
import shutil
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from nofluke.core.errors import NoflukeError
from nofluke.core.files import write_atomically
from nofluke.core.options import OUTPUT, Option
from nofluke.render.formats import FORMATS, PLOT_SUFFIXES, REPORT_SUFFIXES, Format, check_output
from nofluke.render.progress_bar import progress_bar

if TYPE_CHECKING:
    from nofluke.api.result import Result

Held = TypeVar("Held", bound="Result[Any]")

WIDEST = 120  # longer lines of prose are hard to read

# The options of `deliver`, which every command has.
OUTPUT_OPTIONS = (
    Option(
        "format",
        "What to print.",
        "text",
        choices=tuple(name for name in FORMATS if name != "html"),
        heading=OUTPUT,
    ),
    Option(
        "table",
        "The table that --format csv prints. compare prints scores in any format.",
        metavar="NAME",
        heading=OUTPUT,
    ),
    Option(
        "plot",
        "Draw the main figure (.svg, .pdf or .png).",
        kind=Path,
        metavar="FILE",
        heading=OUTPUT,
    ),
    Option(
        "plot_kind",
        "Another figure for --plot, such as roc. A wrong name gives the list.",
        metavar="NAME",
        heading=OUTPUT,
    ),
    Option(
        "report",
        "Write a full report (.html, .md or .tex).",
        kind=Path,
        metavar="FILE",
        heading=OUTPUT,
    ),
)


def deliver(
    run: Callable[[], Held],
    *,
    format: Format = "text",
    table: str | None = None,
    plot: Path | None = None,
    plot_kind: str | None = None,
    report: Path | None = None,
) -> Held:
    """Check the outputs, do the work, write the files and print the result."""
    if table not in (None, "scores") and format != "csv":
        raise NoflukeError("--table chooses what --format csv prints. Add --format csv.")
    if plot_kind is not None and plot is None:
        raise NoflukeError("--plot-kind chooses what --plot draws. Add --plot FILE.")
    for path, suffixes in ((plot, PLOT_SUFFIXES), (report, REPORT_SUFFIXES)):
        if path is not None:
            check_output(path, suffixes)
            _spare_inputs(path)

    with progress_bar():
        result = _run_from_command_line(run())
        if table is not None and format != "csv":
            result, table = result._featuring(table), None
        printed = _for_terminal(result) if format == "text" else result.render(format, table=table)
        if plot is not None:
            from nofluke.render.figures import figure_bytes

            charts = result._chosen_charts(plot_kind, "--plot-kind")
            write_atomically(plot, figure_bytes(charts, plot.suffix.lower()))
        if report is not None:
            result.report(report)
    # Formats for other programs are UTF-8 whatever the locale.
    _print(printed if format == "text" else printed.encode())
    return result


def _print(content: str | bytes) -> None:
    """Left to click, a failure to print would exit with 1, which reads as a failed gate."""
    try:
        click.echo(content)
    except OSError as error:
        # What is still buffered would fail once more as Python exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # a reader such as head has seen enough
            raise NoflukeError(f"Cannot write to standard output: {error.strerror}.") from None


def _spare_inputs(output: Path) -> None:
    """Scores can come from Markdown, so a slip could write the report over them."""
    context = click.get_current_context(silent=True)
    paths = context.params.get("paths", ()) if context else ()
    if any(output.resolve() == Path(path).resolve() for path in paths):
        raise NoflukeError(f"Cannot write {output}: it is an input. Choose another name.")


def _run_from_command_line(result: Held) -> Held:
    provenance = replace(result.provenance, call=shlex.join(["nofluke", *sys.argv[1:]]))
    return replace(result, provenance=provenance)


def _for_terminal(result: "Result[Any]") -> str:
    from nofluke.render.terminal import Screen, as_text

    screen = Screen(encoding=sys.stdout.encoding or "utf-8")
    if sys.stdout.isatty():
        screen = replace(
            screen,
            width=min(shutil.get_terminal_size().columns, WIDEST),
            color=not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb",
        )
    return as_text(result._shown(full=False), screen)
