"""Which of a folder's files hold its results."""

import re
from collections.abc import Sequence
from pathlib import Path

from nofluke.columns.run_names import is_training_log
from nofluke.columns.vocabulary import is_part, is_step
from nofluke.core.errors import NoflukeError, listing
from nofluke.readers.content import without_packed_copies
from nofluke.readers.formats import EVENTS, FORMATS, Format, log_format, stem_of, suffix_of
from nofluke.table import Table
from nofluke.table.table import folded

_NO_RESULTS = re.compile(  # pictures, code, weights and the like
    r"(readme|licen[cs]e).*|.*\.(png|jpe?g|svg|pdf|html|py|pyc|ipynb|sh|ya?ml|toml|pt|pth|ckpt"
    r"|safetensors|lock)",
    re.IGNORECASE,
)
_SETTINGS = re.compile(
    r"(.*[_-])?(config|meta|metadata|args|h?params|settings|state-\d{4}-[\d_-]+)\.json"
)
_LESSER_SUFFIXES = {EVENTS}, {".txt", ".dat", ".score", ".scores"}, {".npz"}, {".log"}


def files_in(folder: Path) -> list[Path]:
    files = sorted(
        file
        for file in folder.rglob("*")
        if not _NO_RESULTS.fullmatch(file.name)
        and file.is_file()
        and not any(part.startswith((".", "~$")) for part in file.relative_to(folder).parts)
    )
    return without_packed_copies(files)


def results_in(folder: Path) -> list[tuple[Path, Format | None]]:
    """The logs at any depth; failing those, the tables; then each lesser kind in turn."""
    suffixes = {suffix for format in FORMATS if format.in_folders for suffix in format.suffixes}
    files = files_in(folder)
    files = [file for file in files if not _SETTINGS.fullmatch(file.name)] or files
    kinds = suffixes, *_LESSER_SUFFIXES
    files = next(filter(None, ([f for f in files if suffix_of(f) in kind] for kind in kinds)), [])
    if not files:
        raise NoflukeError(f"The folder {folder} holds no logs or tables. Give a file of scores.")
    logs = [(file, kind) for file in files if (kind := log_format(file))]
    return [*logs] or [(file, None) for file in _in_one_format(files)]


def _in_one_format(files: Sequence[Path]) -> list[Path]:
    """A logger that writes progress.csv and progress.json has one run, not two."""
    kept: dict[Path, Path] = {}
    for file in files:
        is_rays_copy = file.name == "result.json" and file.with_name("params.pkl").exists()
        kept.setdefault(file.with_name("progress" if is_rays_copy else stem_of(file)), file)
    return list(kept.values())


def refuse_sundry_files(tables: dict[Path, Table]) -> None:
    """A run's folder may hold a log, a summary and timings, which are neither models nor tasks."""
    by_name: dict[str, list[Path]] = {}
    for file in tables:
        by_name.setdefault(file.name, []).append(file)
    kinds = {name: files for name, files in by_name.items() if len(files) > 1}
    if len(kinds) < 2 or all(is_part(stem_of(files[0])) for files in kinds.values()):
        return
    examples = {name: tables[files[0]] for name, files in kinds.items()}
    logs = [name for name, table in examples.items() if is_training_log(table)]
    first, *others = ({folded(c) for c in t.columns if not is_step(c)} for t in examples.values())
    if 0 < len(logs) < len(kinds) or any(map(first.isdisjoint, others)):
        likeliest = max(logs or kinds, key=lambda name: bool(re.search("test|val", name)))
        raise NoflukeError(
            f"The folders hold several kinds of file: {listing(kinds, most=6)}. Name one kind, as "
            f"in {_pattern(kinds[likeliest])}"
        )


def _pattern(files: Sequence[Path]) -> str:
    """For the shell. Deeper files of the same name are a checkpoint's copies."""
    depth = min(len(file.parts) for file in files)
    levels = zip(*(file.parts for file in files if len(file.parts) == depth), strict=True)
    return str(Path(*(level[0] if len(set(level)) == 1 else "*" for level in levels)))
