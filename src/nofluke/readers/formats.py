"""The table of formats. A format is one module and one row, and is imported only to be asked.

A table's module has `owns(file)` and a reader of that `File`. A log's module has
`owns(path, head)` and a reader of `(paths, source)`, since one tool's files are read together.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

from nofluke.core.errors import NoflukeError
from nofluke.readers.content import HEAD, Text, as_text, damaged, open_log
from nofluke.table import Table


@dataclass(frozen=True)
class Format:
    name: str
    reader: str  # module.function
    kind: Literal["log", "binary", "text"]
    suffixes: tuple[str, ...]
    in_folders: bool = True  # whether a folder is searched for these suffixes

    def owns(self, *file: Any) -> bool:
        return bool(self._function("owns")(*file))

    def read(self, *files: Any) -> Table:
        table: Table = self._function(self.reader.partition(".")[2])(*files)
        return table

    def _function(self, name: str) -> Any:
        return getattr(import_module(f"nofluke.readers.{self.reader.partition('.')[0]}"), name)


EVENTS = ".tfevents"  # within a name, which ends with the time and the host

# The first format to own a file reads it.
FORMATS = [
    Format("lm-evaluation-harness", "lm_eval.read_lm_eval", "log", (".json", ".jsonl")),
    Format("Inspect", "inspect_ai.read_inspect", "log", (".eval", ".json", ".jsonl")),
    Format("EvalPlus", "evalplus.read", "log", (".json",)),
    Format("promptfoo", "promptfoo.read", "log", (".json", ".jsonl")),
    Format("HELM", "helm.read", "log", (".json",)),
    Format("id list", "id_lists.read", "log", (".json",)),
    Format("TensorBoard", "tensorboard.read", "log", (EVENTS,), in_folders=False),
    Format("evaluations", "evaluations.read", "binary", (".npz",), in_folders=False),
    Format("workbook", "workbook.read", "binary", (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")),
    Format("Parquet", "parquet.read", "binary", (".parquet",)),
    Format("timings", "timings.read", "text", (".json",)),
    Format("JSON", "json_tables.read", "text", (".json", ".jsonl", ".ndjson")),
    Format("LaTeX", "latex.read", "text", (".tex",), in_folders=False),
    Format("Markdown", "markdown.read", "text", (".md",), in_folders=False),
    Format("WMT", "wmt.read", "text", ()),
    Format("JMH", "jmh.read", "text", (".csv",)),
    Format("trec_eval", "trec_eval.read", "text", (".csv", ".tsv")),
    Format("spaced", "spaced.read", "text", (".csv", ".tsv")),
    Format("CSV", "delimited.read", "text", (".csv", ".tsv")),
]


@dataclass(frozen=True, kw_only=True, eq=False)
class File:
    """A table's file, unpacked."""

    path: Path
    content: bytes
    source: str  # a name for messages
    sheet: str | None = None
    rivals: int = 0  # the other files read with it, if their paths may name other models

    @property
    def suffix(self) -> str:
        return suffix_of(self.path)

    @cached_property
    def text(self) -> Text:
        text = as_text(self.content, self.source)
        if not text.head.strip() and not text.whole.strip():
            raise NoflukeError(
                f"{self.source} is empty. Give a table with a header and rows of scores."
            )
        return text


@contextmanager
def expecting_fields(source: str, kind: str) -> Iterator[None]:
    """Lets a reader index a tool's JSON as the tool writes it."""
    try:
        yield
    except (KeyError, TypeError, AttributeError) as error:
        cause = ValueError(f"a field is missing or of the wrong kind ({error})")
        raise damaged(source, kind, cause) from error


def suffix_of(path: Path) -> str:
    return EVENTS if EVENTS in path.name else Path(path.name.removesuffix(".gz")).suffix.lower()


def stem_of(path: Path) -> str:
    return Path(path.name.removesuffix(".gz")).stem


def log_format(path: Path) -> Format | None:
    asked = [f for f in FORMATS if f.kind == "log" and suffix_of(path) in f.suffixes]
    if not asked or not path.is_file():
        return None
    with open_log(path) as file:
        head = file.read(HEAD)
    return next((format for format in asked if format.owns(path, head)), None)


def table_format(file: File) -> Format:
    """Text is known by its suffix, or by its content where, as on standard input, none says."""
    binary = [format for format in FORMATS if format.kind == "binary"]
    texts = [format for format in FORMATS if format.kind == "text"]
    texts = [format for format in texts if file.suffix in format.suffixes] or texts
    return next((format for format in (*binary, *texts) if format.owns(file)), texts[-1])
