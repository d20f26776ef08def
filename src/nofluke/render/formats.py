"""The formats on offer. This module is light enough for `--help`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, get_args

from nofluke.core.errors import NoflukeError, listing
from nofluke.core.files import check_writable

Format = Literal["text", "json", "markdown", "latex", "csv", "html"]

FORMATS: tuple[Format, ...] = get_args(Format)
PLOT_SUFFIXES = (".svg", ".pdf", ".png")
REPORT_SUFFIXES = (".html", ".md", ".tex")


def check_output(path: Path, suffixes: Sequence[str]) -> None:
    if path.suffix.lower() not in suffixes:
        raise NoflukeError(
            f"Cannot tell what to write to {path}. End the name in {listing(suffixes, last='or')}."
        )
    check_writable(path)
