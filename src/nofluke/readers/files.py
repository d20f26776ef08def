"""Files and folders: which reader each one needs."""

import dataclasses
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from nofluke.core.errors import NoflukeError, listing
from nofluke.core.remedies import option
from nofluke.core.results import Caveat
from nofluke.readers.content import gunzip, is_gzip, open_binary
from nofluke.readers.folders import files_in, refuse_sundry_files, results_in
from nofluke.readers.formats import File, Format, expecting_fields, log_format, table_format
from nofluke.readers.several import joint_name, stack
from nofluke.readers.tree import levels_of, may_name_models
from nofluke.table import Table

STANDARD_INPUT = Path("-")
_INSPECT_INDEXES = ("logs.json", "listing.json", "eval-set.json")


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
    if len(tables) == 1:
        return tables[0]
    refuse_sundry_files(dict(zip(files, tables, strict=True)))
    return stack(tables, levels_of(files, tables))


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
        return results_in(path)
    if path.name in _INSPECT_INDEXES and path.is_file():
        # An index has no samples, and stands for the logs beside it.
        logs = [
            entry for entry in results_in(path.parent) if entry[1] and entry[1].name == "Inspect"
        ]
        return logs or [(path, log_format(path))]
    return [(path, log_format(path))]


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
