"""Files of systems' raw outputs: rankings and texts, and the references or qrels among them."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from nofluke.columns import vocabulary
from nofluke.core.errors import NoflukeError, counted, listing
from nofluke.core.remedies import option
from nofluke.core.results import Caveat, Guess
from nofluke.readers import lines, trec
from nofluke.readers.content import HEAD, open_log
from nofluke.readers.folders import files_in
from nofluke.readers.formats import FORMATS, suffix_of
from nofluke.stats.metrics import metric_of
from nofluke.table import Hints, Table

Paths = Sequence[str | os.PathLike[str]]

OF_TABLES = {suffix for format in FORMATS for suffix in format.suffixes}
_REFERENCES = vocabulary.word_set("ref refs reference references refa refb refc gold truth target")
_SOURCES = vocabulary.word_set("src source sources")


def read_outputs(paths: Paths, labels: Paths, options: Mapping[str, Any]) -> Table | None:
    """None unless the files are runs or sentences, or the metric says that they must be."""
    asked = options.get("metric")
    asked = asked if isinstance(asked, list | tuple) else [asked]
    takes = {metric_of(name).takes for name in asked if is_metric(name)}
    truths = [Path(path).expanduser() for path in labels]
    aside = {key: options.get(key) for key in ("cluster", "by")}
    groups = [Path(name) for name in aside.values() if isinstance(name, str) and _is_file(name)]
    taken = {path.resolve() for path in (*truths, *groups)}
    places = [Path(path).expanduser() for path in paths]
    files = [file for place in places for file in (files_in(place) if place.is_dir() else [place])]
    files = list({f.resolve(): f for f in files if f.resolve() not in taken}.values())
    plain = [file for file in files if suffix_of(file) not in OF_TABLES - {".tsv"}]
    if not takes & {"rankings", "text"} and (takes or len(plain) < len(files)):
        return None
    heads = {file: _head(file) for file in plain if file.is_file()}
    runs = [file for file, head in heads.items() if trec.is_run(head)]
    qrels = [file for file, head in heads.items() if trec.is_qrels(head)]
    if "rankings" in takes:
        runs += [file for file, head in heads.items() if trec.lists_ranks(head)]
        named = [file for file in files if "qrel" in file.name.lower()]
        qrels = list(dict.fromkeys([*qrels, *named]))
        # A faulty file is an error, not skipped, if the user named it or it has a run's ending.
        meant = [f for f in heads if f in places or f.suffix in {run.suffix for run in runs}]
        meant = meant if runs else [f for f in files if f.suffix != ".tsv" and _may_be_run(f)]
        runs = [file for file in dict.fromkeys([*runs, *meant]) if file not in qrels]
    if runs:
        hints = Hints(holds="rankings", labels=tuple(map(str, qrels)))
        table = lines.of_systems(runs, list(map(trec.read_run, runs)), hints)
        return _noting_unread(_with_groups(table, groups, "query"), files, [*runs, *qrels])
    plain = [file for file in plain if suffix_of(file) != ".tsv" and file != Path("-")]
    if "text" not in takes:
        are_prose = [lines.are_sentences(heads.get(file, ())) for file in plain]
        plain = plain if 2 * sum(are_prose) > len(files) else []
    if not plain or any(f in places and f not in plain for f in files):
        return None
    plain = [file for file in plain if not _is_named(file, _SOURCES)] or plain
    named = [file for file in plain if _is_named(file, _REFERENCES)]
    named = named if options.get("labels") is None and len(named) < len(plain) else []
    systems, truths = [file for file in plain if file not in named], truths or named
    table = _read_texts(systems, truths)
    if named:
        message = f"Going by the name, the references were taken from {listing(named)}."
        table = table.noting(
            Guess(
                code="paths_taken_as_roles",
                message=f"{message} If not, give them with {option('labels')}.",
                about="labels",
                taken=listing(named),
                remedy=option("labels", list(map(str, named))),
            )
        )
    return _noting_unread(_with_groups(table, groups, "segment"), files, [*systems, *truths])


def is_metric(metric: Any) -> bool:
    try:
        return metric is not None and bool(metric_of(metric))
    except NoflukeError:
        return False  # it may be a column, which the reading will say


def _is_file(name: str) -> bool:
    return "." in name and Path(name).is_file()


def _is_named(file: Path, words: frozenset[str]) -> bool:
    return not words.isdisjoint(vocabulary.words(file.name))


def _may_be_run(file: Path) -> bool:
    if suffix_of(file) == ".json":
        return "".join(_head(file)).lstrip().startswith("{")
    return suffix_of(file) not in OF_TABLES and file != Path("-")


def _head(file: Path) -> list[str]:
    with open_log(file) as opened:
        head = opened.read(HEAD // 8)
    text = head.decode(
        "utf-16" if head[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace"
    )
    return text.split("\n")[:-1] or [text]


def _read_texts(systems: Sequence[Path], truths: Sequence[Path]) -> Table:
    """References in plain text are joined here, since they must agree line by line."""
    truths = [path for path in truths if suffix_of(path) not in OF_TABLES]
    frames = lines.read_segments([*truths, *systems])
    hints = Hints(roles={"item": "segment", "prediction": "text"}, holds="text")
    table = lines.of_systems(systems, frames[len(truths) :], hints)
    # Each system's folder may have its own copy.
    references = {frozenset(own.iter_rows()): own for own in frames[: len(truths)]}
    frame = table.frame
    for number, reference in enumerate(references.values(), start=1):
        name = f"reference {number}" if len(references) > 1 else "reference"
        named = reference.rename({"text": name})
        frame = frame.join(named, on="segment", how="left", maintain_order="left")
    return replace(table, frame=frame)


def _with_groups(table: Table, files: Sequence[Path], key: str) -> Table:
    """A file of groups has a line a segment, or lines of an id and its group."""
    frame, ids = table.frame, table.frame[key].unique(maintain_order=True)
    for file in files:
        groups = lines.lines_of(file)
        pairs = groups.str.extract_groups(r"^(?<id>\S+)\s+(?<group>.+)$").struct.unnest()
        if ids.is_in(pairs["id"].implode()).any() and pairs["id"].is_unique().all():
            known = dict(pairs.iter_rows())
        elif key == "segment" and len(groups) == len(ids):
            known = dict(zip(ids, groups, strict=True))
        else:
            raise NoflukeError(
                f"{file} has {counted(len(groups), 'line')} for {len(ids):,} items. Give a line "
                f"for each {key}, with its id and its group."
            )
        frame = frame.with_columns(pl.col(key).replace_strict(known, default=None).alias(str(file)))
    return replace(table, frame=frame)


def _noting_unread(table: Table, files: Sequence[Path], used: Sequence[Path]) -> Table:
    names = [file.name for file in files if file not in used]
    message = f"Not read: {listing(names, most=4)}, as not holding a system's {table.hints.holds}."
    return table.noting(Caveat(code="files_left_out", message=message)) if names else table
