"""lm-evaluation-harness: samples_<task>_<time>.jsonl beside <stem>_<time>.json."""

import dataclasses
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from nofluke.core.errors import NoflukeError, listing
from nofluke.core.progress import track
from nofluke.core.results import Caveat
from nofluke.readers.content import HEAD, open_log, without_packed_copies
from nofluke.readers.json_text import json_in, parse_lines
from nofluke.readers.lm_eval_results import (
    lesser_settings_of,
    mismatches,
    remove_placeholders,
    settings_of,
)
from nofluke.readers.log_names import Setup
from nofluke.readers.logs import Log, about_mismatches, details, merge, score_column
from nofluke.table import Table
from nofluke.table.places import Places

_TIME = r"(?P<time>\d{4}-\d\d-\d\dT[\d.-]+)"
_NAME = re.compile(rf"samples_(?P<task>.+)_{_TIME}\.jsonl(\.gz)?")
_RESULTS = re.compile(rf"(?P<stem>.+?)(_{_TIME})?\.json(\.gz)?")
_FIGURES = re.compile(rb'"results"\s*:\s*\{.*?"[^",]+,[^",]+"\s*:', re.DOTALL)  # "acc,none": 0.5
_NOT_METRICS = re.compile(
    "doc_id|doc|target|arguments|resps|filtered_resps|filter|metrics|doc_hash|prompt_hash|"
    "target_hash"
)


def owns(path: Path, head: bytes) -> bool:
    if _is_results(path, head):
        return True
    first = head.partition(b"\n")[0]
    return bool(_NAME.fullmatch(path.name)) or (b'"doc_id"' in first and b'"doc":' in first)


def _is_results(path: Path, head: bytes | None = None) -> bool:
    name = _RESULTS.fullmatch(path.name)
    if not name or not (name["time"] or any(path.parent.glob("samples_*.jsonl*"))):
        return False
    if head is None:
        with open_log(path) as file:
            head = file.read(HEAD)
    if name["time"] and name["stem"] == "results":
        return b'"results"' in head
    return _FIGURES.search(head) is not None


def _runs(folder: Path) -> dict[Path, list[Path]]:
    """Each results file in a folder, and its samples: those with the same time in their names."""
    files = without_packed_copies(sorted(file for file in folder.iterdir() if file.is_file()))
    samples: dict[str, list[Path]] = {}
    for file in files:
        if name := _NAME.fullmatch(file.name):
            samples.setdefault(name["time"], []).append(file)
    times = {file: _RESULTS.sub(r"\g<time>", file.name) for file in filter(_is_results, files)}
    renamed = [file for file, time in times.items() if not time]
    if len(renamed) == 1 and len(unclaimed := samples.keys() - times.values()) == 1:
        times[renamed[0]] = unclaimed.pop()
    return {file: samples.get(time, []) for file, time in times.items()}


def read_lm_eval(paths: Sequence[Path], source: str) -> Table:
    runs: dict[Path, list[Path]] = {}
    for folder in dict.fromkeys(path.parent for path in paths):
        runs |= _runs(folder)
    results_of = {file: results for results, samples in runs.items() for file in samples}
    files: dict[Path, None] = {}
    alone = []
    for path in paths:
        # Of a file and its gzip, the runs hold only the first.
        beside = runs.get(path, runs.get(path.with_suffix(""), [path]))
        files |= dict.fromkeys(beside)
        alone += [] if beside else [path.name]
    advice = "Run the harness with --log_samples, which saves each item's score."
    if not files:
        raise NoflukeError(f"{listing(alone)} has averages but no samples beside it. {advice}")
    summaries = {
        results: json_in(results)
        for results in dict.fromkeys(results_of[file] for file in files if file in results_of)
    }
    hashes: dict[tuple[str, Any], tuple[str, str]] = {}
    logs = []
    for path in track(files, "Reading logs", len(files)):
        results = results_of.get(path)
        logs.append(_read_log(path, results, summaries[results] if results else {}, hashes))
    if not any(log.scores or "label" in log.rows[0] for log in logs):
        causes = " ".join(dict.fromkeys(c.message for log in logs for c in log.caveats))
        raise NoflukeError(f"{source} has no score for each item. {causes}".strip())
    table = merge([log for log in logs if log.scores] or logs, source)
    table = table.noting(
        *dict.fromkeys(c for log in logs for c in log.caveats if c not in table.caveats)
    )
    table = dataclasses.replace(table, inputs=(*table.inputs, *summaries))
    if alone:
        message = f"Left out {listing(alone)}, with no samples beside it. {advice}"
        table = table.noting(Caveat(code="log_left_out", message=message))
    differences = (
        mismatch
        for results, summary in summaries.items()
        for mismatch in mismatches(summary, [log for log in logs if log.setup.run == results])
    )
    return table.noting(*about_mismatches(differences))


def _read_log(
    path: Path,
    results: Path | None,
    summary: Mapping[str, Any],
    hashes: dict[tuple[str, Any], tuple[str, str]],
) -> Log:
    name = _NAME.fullmatch(path.name)
    task = name["task"] if name else "task"
    config = summary.get("configs", {}).get(task, {})
    filters = [entry["name"] for entry in config.get("filter_list") or ()] or ["none"]
    rows, lines, prompts = [], [], {}
    metrics: dict[str, None] = {}
    unusable = {
        entry["metric"]: None
        for entry in config.get("metric_list") or ()
        if entry.get("aggregation") in ("perplexity", "median")
    }
    seen: Counter[Any] = Counter()
    with open_log(path) as file:
        for line, record in parse_lines(file, path.name):
            if "doc_id" not in record:
                raise NoflukeError(f"{path.name}, line {line} has no doc_id. Remove the line.")
            item, place = record["doc_id"], f"{path.name}, line {line}"
            _check_hash(hashes, (task, item), record.get("doc_hash"), place)
            if prompt := record.get("prompt_hash"):
                prompts[item] = prompt
            # Older logs do not name the filter, but go through the items once for each, in order.
            turn = filters[seen[item]] if seen[item] < len(filters) else f"filter{seen[item] + 1}"
            seen[item] += 1
            row = {"item": item, "filter": record.get("filter", turn)}
            for key, value in record.items():
                if _NOT_METRICS.fullmatch(key):
                    continue
                if key in ("f1", "mcc") and isinstance(value, list) and len(value) == 2:
                    row["label"], row["prediction"] = value
                elif isinstance(value, int | float) and key != "perplexity" and key not in unusable:
                    row[score_column(key)], metrics[score_column(key)] = float(value), None
                elif value is not None:
                    unusable[key] = None
            rows.append(row | details(record.get("doc"), "doc"))
            lines.append(line)
    if not rows:
        raise NoflukeError(f"{path.name} is empty. Remove it, or run the task again.")
    caveats = []
    if unusable := {key: None for key in unusable if key not in metrics}:
        message = f"In {task}, {listing(unusable)} cannot be compared as an average over items."
        caveats.append(Caveat(code="metric_left_out", message=message))
    remove_placeholders(rows, summary, task)
    counts = {metric: sum(metric in row for row in rows) for metric in metrics}
    directions = summary.get("higher_is_better", {}).get(task) or {}
    folder = path.absolute().parent.name.replace("__", "/")
    return Log(
        path=path,
        setup=Setup(
            model=summary.get("model_name") or (folder if name else path.stem),
            task=task,
            # Without a results file, nothing says that two runs in a folder are of one model.
            settings=settings_of(summary, task) if summary else {"run": name and name["time"]},
            lesser=lesser_settings_of(summary, task),
            run=results,
            prompts=prompts,
        ),
        rows=rows,
        places=Places.within(path.name, "line", np.array(lines, dtype=np.int64)),
        scores=tuple(metric for metric, count in counts.items() if count),
        partial_scores=tuple(metric for metric, count in counts.items() if count < len(rows)),
        higher_is_better={k: v for k, v in directions.items() if k in metrics and v is not None},
        caveats=tuple(caveats),
    )


def _check_hash(
    hashes: dict[tuple[str, Any], tuple[str, str]], key: tuple[str, Any], own: Any, place: str
) -> None:
    if own is not None:
        first, first_place = hashes.setdefault(key, (own, place))
        if first != own:
            raise NoflukeError(
                f"Item {key[1]} of {key[0]} is one question in {first_place} and another in "
                f"{place}: their hashes differ. Evaluate the models on one version of the task."
            )
