"""Files and folders: which reader each one needs."""

import dataclasses
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from nofluke.core.errors import NoflukeError, listing
from nofluke.core.remedies import option
from nofluke.core.results import Caveat
from nofluke.readers.content import gunzip, is_gzip, open_binary, without_packed_copies
from nofluke.readers.formats import (
    EVENTS,
    FORMATS,
    File,
    Format,
    expecting_fields,
    log_format,
    stem_of,
    suffix_of,
    table_format,
)
from nofluke.readers.several import joint_name, stack
from nofluke.readers.tree import levels_of, may_name_models
from nofluke.table import Table

STANDARD_INPUT = Path("-")
_INSPECT_INDEXES = ("logs.json", "listing.json", "eval-set.json")
_NO_RESULTS = re.compile(  # pictures, code, weights and the like
    r"(readme|licen[cs]e).*|.*\.(png|jpe?g|svg|pdf|html|py|pyc|ipynb|sh|ya?ml|toml|pt|pth|ckpt"
    r"|safetensors|lock)",
    re.IGNORECASE,
)
_PLAIN_SUFFIXES = (".txt", ".dat", ".score", ".scores")
_SETTINGS = re.compile(r"(.*[_-])?(config|meta|metadata|args|h?params|settings)\.json")


def read_paths(paths: Sequence[Path], sheet: str | None, tidy: Callable[[Table], Table]) -> Table:
    """Logs of one tool merge into one table, and other files stack."""
    source = joint_name([_name(path) for path in paths])
    kinds: dict[Format | None, dict[Path, Path]] = {}
    for path in paths:
        for file, kind in _contents(path):
            kinds.setdefault(kind, {}).setdefault(file.resolve(), file)
    (kind, found), *others = kinds.items()
    files = list(found.values())
    if others:
        other = next(iter(others[0][1].values()))
        names = "; ".join(each.name if each else "table" for each in (kind, others[0][0]))
        raise NoflukeError(
            f"{files[0]} and {other} are different kinds of input ({names}), whose rows cannot be "
            "paired. Pass one kind at a time."
        )
    table = _read_logs(kind, files, source) if kind else _read_tables(files, sheet, tidy)
    return table.noting(*_passed_over(paths, [*files, *table.inputs]))


def _read_tables(files: Sequence[Path], sheet: str | None, tidy: Callable[[Table], Table]) -> Table:
    rivals = len(files) - 1 if may_name_models(files) else 0
    alike = len({file.name for file in files}) < len(files)
    tables = [tidy(_read_file(f, str(f) if alike else _name(f), sheet, rivals)) for f in files]
    return tables[0] if len(tables) == 1 else stack(tables, levels_of(files, tables))


def _passed_over(paths: Sequence[Path], read: Sequence[Path | bytes]) -> list[Caveat]:
    used = {file.resolve() for file in read if isinstance(file, Path)}
    names = [
        str(file.relative_to(folder))
        for folder in filter(Path.is_dir, paths)
        for file in files_in(folder)
        if file.resolve() not in used
        and file.name not in _INSPECT_INDEXES
        and not file.with_name("run_spec.json").exists()  # HELM's other records of a run
    ]
    message = f"Not read: {listing(names, most=4)}. If any holds scores, name the files to compare."
    return [Caveat(code="files_left_out", message=message)] if names else []


def _name(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else path.name or path.resolve().name


def _contents(path: Path) -> list[tuple[Path, Format | None]]:
    if path.is_dir():
        return _folder(path)
    if path.name in _INSPECT_INDEXES and path.is_file():
        # An index has no samples, and stands for the logs beside it.
        logs = [entry for entry in _folder(path.parent) if entry[1] and entry[1].name == "Inspect"]
        return logs or [(path, log_format(path))]
    return [(path, log_format(path))]


def _folder(folder: Path) -> list[tuple[Path, Format | None]]:
    """The logs at any depth; failing those, the tables; then event files, other text, or arrays."""
    suffixes = {suffix for format in FORMATS if format.in_folders for suffix in format.suffixes}
    files = files_in(folder)
    files = [file for file in files if not _SETTINGS.fullmatch(file.name)] or files
    kinds = suffixes, {EVENTS}, _PLAIN_SUFFIXES, {".npz"}
    files = next(filter(None, ([f for f in files if suffix_of(f) in kind] for kind in kinds)), [])
    if not files:
        raise NoflukeError(f"The folder {folder} holds no logs or tables. Give a file of scores.")
    found = [(file, log_format(file)) for file in files]
    logs = [(file, kind) for file, kind in found if kind]
    return logs or [(file, None) for file in _in_one_format(files)]


def _in_one_format(files: Sequence[Path]) -> list[Path]:
    """A logger that writes progress.csv and progress.json has one run, not two."""
    kept: dict[Path, Path] = {}
    for file in files:
        kept.setdefault(file.with_name(stem_of(file)), file)
    return list(kept.values())


def files_in(folder: Path) -> list[Path]:
    files = sorted(
        file
        for file in folder.rglob("*")
        if not _NO_RESULTS.fullmatch(file.name)
        and file.is_file()
        and not any(part.startswith((".", "~$")) for part in file.relative_to(folder).parts)
    )
    return without_packed_copies(files)


def _read_logs(kind: Format, files: Sequence[Path], source: str) -> Table:
    with expecting_fields(source, f"{kind.name} log"):
        return kind.read(files, source)


def _read_file(path: Path, source: str, sheet: str | None, rivals: int) -> Table:
    if path == STANDARD_INPUT:
        content = sys.stdin.buffer.read()
    else:
        with open_binary(path) as file:
            content = file.read()
    inputs = (path.absolute() if path != STANDARD_INPUT and path.is_file() else content,)
    if is_gzip(content):
        content = gunzip(content, source)
    unpacked = File(path=path, content=content, source=source, sheet=sheet, rivals=rivals)
    format = table_format(unpacked)
    if sheet is not None and format.name != "workbook":
        raise NoflukeError(
            f"{source} is not a workbook, so it has no sheets. Leave out {option('sheet')}."
        )
    return dataclasses.replace(format.read(unpacked), inputs=inputs)
