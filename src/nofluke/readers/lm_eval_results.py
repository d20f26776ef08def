"""The results file of lm-evaluation-harness: how a run was set up, and the figures it printed."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any

from nofluke.readers.logs import Log, Mismatch, agrees, score_column

Record = Mapping[str, Any]

_PLACEHOLDER = -1  # RULER's "this item is of another length"
# How a model is served does not change what it answers, and another seed is another sample.
_SERVING = re.compile(
    r".*batch.*|device(_map)?|.*parallel.*|.*gpu.*|(.*_)?url|num_concurrent|max_retries|timeout|"
    r"(use_)?cache(_dir)?|(download|offload)_(dir|folder)|trust_remote_code|(.*_)?seed|"
    r"config_source"
)
# The items' hashes settle whether the data are the same, and the prompts' the few-shot examples.
_NOT_SETTINGS = re.compile(
    r"task(_alias)?|tag|group(_alias)?|(custom_)?dataset(_.*)?|process_docs|unsafe_code|"
    r".*decontaminat.*|fewshot_config|generation_kwargs|metadata"
)


def settings_of(summary: Record, task: str) -> dict[str, Any]:
    run, config = summary.get("config", {}), summary.get("configs", {}).get(task, {})
    arguments = run.get("model_args") or {}
    if isinstance(arguments, str):
        arguments = dict(pair.strip().partition("=")[::2] for pair in arguments.split(",") if pair)
    model = {**(config.get("metadata") or {}), **arguments}
    decoding = config.get("generation_kwargs") or {}
    return {
        **{key: value for key, value in config.items() if not _NOT_SETTINGS.fullmatch(key)},
        **{key: str(value) for key, value in model.items() if not _SERVING.fullmatch(key)},
        **{
            f"generation.{key}" if key in model else key: value
            for key, value in decoding.items()
            if key != "seed"
        },
        "backend": run.get("model"),
        "system_instruction": summary.get("system_instruction"),
        "chat_template": summary.get("chat_template_sha"),
    }


def lesser_settings_of(summary: Record, task: str) -> dict[str, Any]:
    run = summary.get("config", {})
    settings = {"model_sha": run.get("model_sha") or None}
    if summary.get("configs", {}).get(task, {}).get("num_fewshot"):
        settings["fewshot_seed"] = run.get("fewshot_seed")
        settings["fewshot_as_multiturn"] = summary.get("fewshot_as_multiturn")
    return settings


def remove_placeholders(rows: Sequence[dict[str, Any]], summary: Record, task: str) -> None:
    """Take out each −1 that the harness left out of its own figure."""
    figures = list(_figures(summary, task))
    has_scores = any(figure != _PLACEHOLDER for *_, figure in figures)
    for metric, chosen, figure in figures:
        own = [row for row in rows if row["filter"] == chosen and metric in row]
        real = [row[metric] for row in own if row[metric] != _PLACEHOLDER]
        if len(real) < len(own) and (agrees(fmean(real), figure) if real else has_scores):
            for row in own:
                if row[metric] == _PLACEHOLDER:
                    del row[metric]


def mismatches(summary: Record, logs: Sequence[Log]) -> Iterator[Mismatch]:
    """The figures of one run's tasks and groups that are not the mean over their items."""
    values = defaultdict(list)
    for log in logs:
        for row in log.rows:
            for metric in row.keys() & log.scores:
                values[log.setup.task, metric, row["filter"]].append(row[metric])
    scores = {log.setup.task: log.scores for log in logs}
    for name in summary.get("results", {}):
        tasks = [name] if name in scores else _tasks_in(summary, name)
        if not scores.keys() >= set(tasks):
            continue
        for metric, chosen, figure in _figures(summary, name):
            parts = [own for task in tasks if (own := values[task, metric, chosen])]
            mean = fmean(value for part in parts for value in part) if parts else None
            if any(metric in scores[task] for task in tasks) and not agrees(mean, figure):
                yield Mismatch(
                    what=f"{logs[0].setup.model}'s {metric} on {name}"
                    + ("" if chosen == "none" else f" ({chosen})"),
                    recorded=figure,
                    mean=mean,
                    cause=_cause(summary, name, metric, parts, figure),
                )


def _cause(
    summary: Record, name: str, metric: str, parts: Sequence[Sequence[float]], figure: float
) -> str:
    if len(parts) > 1:
        if agrees(fmean(map(fmean, parts)), figure):
            return "The group weighs its tasks equally, whatever their sizes."
        return "The group's figure is not the mean over its tasks' items."
    for entry in summary.get("configs", {}).get(name, {}).get("metric_list") or ():
        if entry["metric"] == metric and entry.get("aggregation", "mean") != "mean":
            return "The task aggregates its items in a way of its own."
    return "The samples may have been cut or edited."


def _figures(summary: Record, name: str) -> Iterator[tuple[str, str, float]]:
    for key, figure in summary.get("results", {}).get(name, {}).items():
        metric, comma, chosen = key.partition(",")
        if comma and isinstance(figure, int | float) and not metric.endswith("_stderr"):
            yield score_column(metric), chosen, figure


def _tasks_in(summary: Record, group: str, above: tuple[str, ...] = ()) -> list[str]:
    members = summary.get("group_subtasks", {}).get(group)
    if not members or group in above:
        return [group]
    return [task for member in members for task in _tasks_in(summary, member, (*above, group))]
