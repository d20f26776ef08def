"""The header of an Inspect log: how the task was set up, and the figures that Inspect printed."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from statistics import fmean
from typing import Any

from nofluke.readers.logs import Log, Mismatch, agrees, score_column

Record = Mapping[str, Any]

# How a model is served does not change what it answers, and another seed is another sample.
_SERVING = re.compile(
    r"(max|adaptive)_connections|max_retries|(.*_)?timeout|seed|batch(_size)?|cache(_prompt)?|"
    r"device|(base_)?url|port"
)
_LIMIT = re.compile(r"\w+_limit(_type)?|approval")
_SPREAD = re.compile(r"(.*_)?(stderr|std|var|ci|lower|upper)\d*(_.*)?")


def settings_of(header: Record) -> dict[str, Any]:
    spec, plan = header["eval"], header.get("plan") or {}
    config = spec.get("config") or {}
    steps = [*(plan.get("steps") or ()), *filter(None, [plan.get("finish")])]
    generation = (spec.get("model_generate_config") or {}) | (plan.get("config") or {})
    settings = {
        "solver": "+".join(step["solver"] for step in steps) or None,
        "task_version": spec.get("task_version") or None,
        "sandbox": spec.get("sandbox"),
        **{key: value for key, value in config.items() if _LIMIT.fullmatch(key)},
    }
    sources = [
        ("task", spec.get("task_args")),
        ("model", _without_serving(spec.get("model_args"))),
        ("generate", _without_serving(generation)),
        ("solver", spec.get("solver_args")),
        *((step["solver"], step.get("params")) for step in steps),
        *((scorer["name"], scorer.get("options")) for scorer in spec.get("scorers") or ()),
        *((role, _role(role, own)) for role, own in (spec.get("model_roles") or {}).items()),
    ]
    for source, arguments in sources:
        for key, value in (arguments or {}).items():
            name = key
            while settings.setdefault(name, value) != value:  # two steps have a template each
                name = f"{source}.{name}"
    return settings


def _role(role: str, models: Any) -> dict[str, Any]:
    """A model that helps with the task, such as its grader."""
    if not isinstance(models, dict):
        return {role: models}
    own = _without_serving((models.get("args") or {}) | (models.get("config") or {}))
    return {role: models.get("model"), **own}


def _without_serving(arguments: Record | None) -> dict[str, Any]:
    return {key: value for key, value in (arguments or {}).items() if not _SERVING.fullmatch(key)}


def declared_cluster(header: Record) -> str | None:
    """The field of the metadata by which a metric, such as stderr, groups the samples."""
    spec = header["eval"]
    return next(_clusters([_results(header), spec.get("metrics"), spec.get("scorers")]), None)


def _clusters(part: Any) -> Iterator[str]:
    """Metrics are listed, or mapped by the keys of a score, or both."""
    if isinstance(part, dict):
        arguments = part.get("params") or part.get("options")
        if isinstance(arguments, dict) and isinstance(arguments.get("cluster"), str):
            yield arguments["cluster"]
        part = list(part.values())
    for each in part if isinstance(part, list) else ():
        yield from _clusters(each)


def mismatches(header: Record, log: Log) -> Iterator[Mismatch]:
    """Each score whose leading figure is not the mean over items of the mean over epochs."""
    for column, (score, metric) in _headlines(header).items():
        figure = score["metrics"][metric].get("value")
        by_item = defaultdict(list)
        for row in log.rows:
            if isinstance(row.get(column), float):
                by_item[row["item"]].append(row[column])
        if not by_item or not isinstance(figure, int | float):
            continue
        if agrees(mean := fmean(map(fmean, by_item.values())), figure):
            continue
        if header.get("invalidated"):
            cause = "Inspect's figure counts samples that have since been invalidated."
        elif score.get("reducer") not in (None, "mean"):
            cause = f"Inspect reduced the epochs by {score['reducer']}."
        elif metric == "all":
            cause = "Inspect's figure weighs its groups equally, or by a metric of its own."
        elif metric in ("accuracy", "mean"):
            cause = "The samples may have been edited, or Inspect turned grades into other numbers."
        else:
            cause = f"The metric {metric} is not a mean over items."
        what = f"{log.setup.model}'s {column} ({metric}) on {log.setup.task}"
        yield Mismatch(what=what, recorded=figure, mean=mean, cause=cause)


def _headlines(header: Record) -> dict[str, tuple[Record, str]]:
    """For each score, the metric that the log declares, or else its first overall one."""
    declared = (header.get("results") or {}).get("headline") or {}
    found: dict[str, tuple[Record, str]] = {}
    for score in _results(header):
        name, metrics = score["name"], score.get("metrics") or {}
        scorer = score.get("scorer", name)
        column = score_column(name) if scorer == name else f"{scorer}.{name}"
        own = {"scorer": scorer, "score": name, "reducer": score.get("reducer")}
        is_declared = all(declared.get(key) in (None, value) for key, value in own.items())
        if "all" in metrics:  # after the figures of grouped()
            found.setdefault(column, (score, "all"))
        elif is_declared and declared.get("metric") in metrics:
            found[column] = score, declared["metric"]
        elif figures := [metric for metric in metrics if not _SPREAD.fullmatch(metric)]:
            found.setdefault(column, (score, figures[0]))
    return {column: pair for column, pair in found.items() if not _SPREAD.fullmatch(pair[1])}


def _results(header: Record) -> list[Record]:
    return (header.get("results") or {}).get("scores") or []
