"""lm-evaluation-harness: samples_<task>_<time>.jsonl beside results_<time>.json."""

import dataclasses
import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from nofluke.core.errors import NoflukeError, listing
from nofluke.core.progress import track
from nofluke.core.results import Caveat
from nofluke.readers.content import open_log, without_packed_copies
from nofluke.readers.json_text import parse_json, parse_lines
from nofluke.readers.logs import Log, details, merge, score_column
from nofluke.table import Table
from nofluke.table.places import Places

_NAME = re.compile(r"samples_(?P<task>.+)_(?P<time>\d{4}-\d\d-\d\dT[\d.-]+)\.jsonl(\.gz)?")
_RESULTS = re.compile(r"results_(?P<time>\d{4}-\d\d-\d\dT[\d.-]+)\.json(\.gz)?")
_NOT_METRICS = re.compile(
    "doc_id|doc|target|arguments|resps|filtered_resps|filter|metrics|doc_hash|prompt_hash|"
    "target_hash"
)
# How a model is served does not change what it answers.
_SERVING = re.compile(
    r"batch|device|paralleli|gpu|url|key|token$|concurrent|retries|timeout|cache|trust_remote|seed"
)


def is_log(path: Path, head: bytes) -> bool:
    if is_results(path):
        return b'"results"' in head
    first = head.partition(b"\n")[0]
    return bool(_NAME.fullmatch(path.name)) or (b'"doc_id"' in first and b'"doc":' in first)


owns = is_log


def is_results(path: Path) -> bool:
    return _RESULTS.fullmatch(path.name) is not None


def read_lm_eval(paths: Sequence[Path], source: str) -> Table:
    files = dict.fromkeys(path for path in paths if not is_results(path))
    alone = []
    for path in filter(is_results, paths):
        time = _RESULTS.sub(r"\g<time>", path.name)
        beside = _plain_or_packed(path.parent, f"samples_*_{time}.jsonl")
        files |= dict.fromkeys(beside)
        alone += [] if beside else [path.name]
    advice = "Run the harness with --log_samples, which saves each item's score."
    if not files:
        raise NoflukeError(f"{listing(alone)} has averages but no samples beside it. {advice}")
    summaries: dict[Path, Mapping[str, Any]] = {}
    hashes: dict[tuple[str, Any], tuple[str, str]] = {}
    logs = [_read_log(path, summaries, hashes) for path in track(files, "Reading logs", len(files))]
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
    if partial := [log.path.name for log in logs if not _matches_summary(log, summaries)]:
        message = (
            f"The samples in {listing(partial, most=3)} do not give the averages in the results "
            "file. They may have been cut or edited; only the samples are used."
        )
        table = table.noting(Caveat(code="log_mismatch", message=message))
    return table


def _results_path(path: Path) -> Path | None:
    name = _NAME.fullmatch(path.name)
    found = _plain_or_packed(path.parent, f"results_{name['time']}.json") if name else []
    return found[0] if found else None


def _plain_or_packed(folder: Path, pattern: str) -> list[Path]:
    return without_packed_copies(sorted([*folder.glob(pattern), *folder.glob(f"{pattern}.gz")]))


def _read_log(
    path: Path,
    summaries: dict[Path, Mapping[str, Any]],
    hashes: dict[tuple[str, Any], tuple[str, str]],
) -> Log:
    name, results = _NAME.fullmatch(path.name), _results_path(path)
    if results and results not in summaries:
        with open_log(results) as file:
            summaries[results] = parse_json(file.read(), results.name)
    summary = summaries[results] if results else {}
    task = name["task"] if name else "task"
    config = summary.get("configs", {}).get(task, {})
    filters = [entry["name"] for entry in config.get("filter_list") or ()] or ["none"]
    rows, lines = [], []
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
    directions = summary.get("higher_is_better", {}).get(task) or {}
    folder = path.absolute().parent.name.replace("__", "/")
    return Log(
        path=path,
        model=summary.get("model_name") or (folder if name else path.stem),
        task=task,
        # Without a results file, nothing says that two runs in a folder are of one model.
        settings=_settings(summary, config) if summary else {"run": name and name["time"]},
        rows=rows,
        places=Places.within(path.name, "line", np.array(lines, dtype=np.int64)),
        scores=tuple(metrics),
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


def _settings(summary: Mapping[str, Any], task: Mapping[str, Any]) -> dict[str, Any]:
    arguments = summary.get("config", {}).get("model_args") or {}
    if isinstance(arguments, str):
        arguments = dict(pair.partition("=")[::2] for pair in arguments.split(",") if pair)
    return {
        **{key: str(value) for key, value in arguments.items() if not _SERVING.search(key)},
        **(task.get("generation_kwargs") or {}),
        "num_fewshot": task.get("num_fewshot"),
        "system_instruction": summary.get("system_instruction"),
        "chat_template": summary.get("chat_template_sha"),
    }


def _matches_summary(log: Log, summaries: Mapping[Path, Mapping[str, Any]]) -> bool:
    results = _results_path(log.path)
    recorded = summaries[results].get("results", {}).get(log.task, {}) if results else {}
    for key, average in recorded.items():
        metric, _, chosen = key.partition(",")
        if metric in log.scores and isinstance(average, float):
            values = [row[metric] for row in log.rows if row["filter"] == chosen and metric in row]
            if not values or not math.isclose(np.mean(values), average, abs_tol=1e-4):
                return False
    return True
