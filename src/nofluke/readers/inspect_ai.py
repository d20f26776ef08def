"""Inspect logs: .eval archives and .json files."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from nofluke.core.errors import NoflukeError, counted, listing
from nofluke.core.progress import track
from nofluke.core.results import Caveat
from nofluke.readers.archive import Archive
from nofluke.readers.content import open_log
from nofluke.readers.inspect_headers import Record, declared_cluster, mismatches, settings_of
from nofluke.readers.json_text import Pairs, parse_json
from nofluke.readers.log_names import Setup
from nofluke.readers.logs import Log, about_mismatches, details, merge, score_column
from nofluke.table import Table
from nofluke.table.places import Places

_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_ANSWERS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_SAMPLE_FIELDS = ("id", "epoch", "input", "scores", "metadata", "error", "invalidation")
_RESCORED = re.compile(r"-scored(?:-(\d+))?")


def owns(path: Path, head: bytes) -> bool:
    # trec_eval's text is often named .eval too.
    if path.suffix.lower() == ".eval" and head.startswith(b"PK"):
        return True
    opening = rb'\W*(?:(?:version|status)"[^,]*,\s*")*eval"\s*:\s*\{'
    return re.match(opening, head) is not None and b'"model"' in head


def read_inspect(paths: Sequence[Path], source: str) -> Table:
    unscored = []
    questions: dict[tuple[str, str], set[str]] = {}
    versions: dict[Any, list[tuple[Record, Log]]] = {}
    for path in track(paths, "Reading logs", len(paths)):
        header, samples = _load(path)
        spec, log = header["eval"], _log(path, header, samples)
        if log.scores:
            # A retry keeps its task's id, and so does a log that was scored again.
            key = spec.get("task_id") or path, log.setup.model
            versions.setdefault(key, []).append(({**header, "samples": None}, log))
        else:
            unscored.append(path.name)
        for sample in samples:
            if isinstance(sample["input"], str):
                asked = questions.setdefault((spec["task"], str(sample["id"])), set())
                asked.add(sample["input"][:100])  # summaries cut the rest
    latest, caveats = _latest(list(versions.values()))
    if unscored:
        problem = f"No sample has a score in {listing(unscored, most=3)}"
        if not latest:
            raise NoflukeError(f"{problem}. Score the log first, with `inspect score`.")
        message = f"{problem}, which is left out. `inspect score` adds scores."
        caveats.append(Caveat(code="log_left_out", message=message))
    if changed := [f"{task} {item}" for (task, item), asked in questions.items() if len(asked) > 1]:
        message = (
            f"The logs ask different questions under one id ({listing(changed, most=3)}). Items "
            "are paired by id, which is wrong if the data set was shuffled before it had ids."
        )
        caveats.append(Caveat(code="items_differ", message=message))
    caveats += about_mismatches(each for header, log in latest for each in mismatches(header, log))
    return merge([log for _, log in latest], source).noting(*caveats)


def _latest(
    tasks: Sequence[Sequence[tuple[Record, Log]]],
) -> tuple[list[tuple[Record, Log]], list[Caveat]]:
    """The last version of each log, unless it is a shard that another log has merged."""
    merged = {
        shard["log"]: log
        for versions in tasks
        for header, log in versions
        for shard in (header["eval"].get("shards") or {}).get("ledger") or ()
    }
    latest, messages = [], []
    for versions in tasks:
        *earlier, (header, log) = sorted(versions, key=lambda version: _recency(*version))
        for old_header, old in earlier:
            if _recency(old_header, old) == _recency(header, log) and old.rows != log.rows:
                raise NoflukeError(
                    f"{old.path} and {log.path} score one evaluation differently, and nothing "
                    "says which is the correction. Pass only one of them."
                )
            messages.append(f"{old.path.name}, which {log.path.name} retries, rescores or copies")
        if whole := merged.get(log.path.name):
            messages.append(f"{log.path.name}, which {whole.path.name} holds")
        else:
            latest.append((header, log))
    return latest, [Caveat(code="log_left_out", message=f"Left out {m}.") for m in messages]


def _recency(header: Record, log: Log) -> tuple[Any, ...]:
    """Scoring again leaves no time in the header. It adds -scored, then -scored-1, to the name."""
    return (
        str(header["eval"].get("created")),
        header.get("status") == "success",
        [int(number or 0) for number in _RESCORED.findall(log.path.name)],
        len(log.scores),
        bool(header.get("invalidated")),
    )


def _load(path: Path) -> tuple[Record, list[Record]]:
    with open_log(path) as file:
        if path.suffix.lower() != ".eval":
            log = parse_json(file.read(), path.name, build=_without_transcript)
            return log, log.get("samples") or []
        archive = Archive(file, path.name)
        # A log that is still running, or was killed, has only its journal.
        headers = [name for name in ("header.json", "_journal/start.json") if name in archive.names]
        if not headers:
            raise NoflukeError(f"{path.name} is not an Inspect log: it has no header.json.")
        header = archive.json(headers[0])
        samples = archive.json("summaries.json") if "summaries.json" in archive.names else []
        members = [name for name in archive.names if re.fullmatch(r"samples/.+\.json", name)]
        # Summaries do not say which samples were invalidated, and older ones lack the metadata.
        are_enough = samples and all("metadata" in sample for sample in samples)
        if members and (header.get("invalidated") or not are_enough):
            samples = map(archive.json, members)
        return header, [_needed(sample) for sample in samples]


def _without_transcript(pairs: Pairs) -> Record:
    built = dict(pairs)
    return _needed(built) if {"id", "epoch", "input"} <= built.keys() else built


def _needed(sample: Record) -> Record:
    return {field: sample.get(field) for field in _SAMPLE_FIELDS}


def _log(path: Path, header: Record, samples: Sequence[Record]) -> Log:
    spec = header["eval"]
    config = spec.get("config") or {}
    rows: dict[tuple[str, int], dict[str, Any]] = {}
    scores: dict[str, None] = {}
    gaps: Counter[str] = Counter()
    # Inspect's figures count every score, even that of a sample which ended in an error.
    errors_count = config.get("score_on_error") or header.get("results")
    for sample in {(str(s["id"]), s["epoch"]): s for s in samples}.values():
        gap = "invalidated" if sample["invalidation"] else "errored" if sample["error"] else None
        counts = gap is None or (gap == "errored" and errors_count)
        values = dict(_values(sample["scores"] or {})) if counts else {}
        scores |= dict.fromkeys(values)
        if not values:
            gaps[gap or "unscored"] += 1
        row = {"item": str(sample["id"]), **values, **details(sample["metadata"], "metadata")}
        rows[str(sample["id"]), sample["epoch"] or 1] = row
    status, caveats = header.get("status", "started"), []
    if status != "success":
        epochs = sorted({epoch for _, epoch in rows})
        for item in map(str, (spec.get("dataset") or {}).get("sample_ids") or ()):
            for epoch in epochs:
                if (item, epoch) not in rows:
                    rows[item, epoch] = {"item": item}
                    gaps["never run"] += 1
        message = (
            f"{path.name} ({spec['model']}) did not finish: its status is {status}. The samples "
            "that finish first are often the easier ones."
        )
        caveats.append(Caveat(code="unfinished_log", message=message))
    if gaps:
        kinds = listing(f"{count:,} {kind}" for kind, count in sorted(gaps.items()))
        message = (
            f"{path.name} ({spec['model']}) has {counted(gaps.total(), 'sample')} without a "
            f"score ({kinds}). They count as missing, not as zero."
        )
        caveats.append(Caveat(code="unscored_samples", message=message))
    reducers = config.get("epochs_reducer") or ["mean"]
    if "mean" not in reducers and (config.get("epochs") or 1) > 1:
        message = f"{path.name} reduces epochs by {listing(reducers)}; here they are averaged."
        caveats.append(Caveat(code="epochs_averaged", message=message))
    cluster = declared_cluster(header)
    order = sorted(rows, key=lambda key: key[1])
    return Log(
        path=path,
        setup=Setup(
            model=spec["model"],
            task=spec["task"],
            settings=settings_of(header),
            run=spec.get("run_id"),
        ),
        cluster=cluster and f"metadata.{cluster}",
        rows=[rows[key] for key in order],
        places=Places.within(path.name, "sample", np.array([item for item, _ in order])),
        scores=tuple(scores),
        caveats=tuple(caveats),
    )


def _values(scores: Record) -> Iterator[tuple[str, float | str]]:
    """A mapping is a score a key. What is not a number stays text, to be refused if it is used."""
    for scorer, score in scores.items():
        value = score.get("value")
        parts = value.items() if isinstance(value, dict) else [(None, value)]
        for key, part in parts:
            if isinstance(part, str):
                part = _GRADES.get(part, _ANSWERS.get(part.lower(), part))
            name = score_column(scorer) if key is None else f"{scorer}.{key}"
            if isinstance(part, int | float):
                if not math.isnan(part):
                    yield name, float(part)
            elif part is not None:
                yield name, str(part)
