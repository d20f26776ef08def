"""What evaluation logs have in common, and their merging into one table of items."""

import hashlib
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nofluke.core.errors import listing
from nofluke.core.results import Caveat
from nofluke.readers.columns import columns_of, table_of
from nofluke.readers.log_names import Setup, model_names
from nofluke.table import Hints, Table
from nofluke.table.labels import name_of
from nofluke.table.places import Places

KEYS = ("model", "task", "item", "sample", "filter", "cluster", "label", "prediction")
_LONGEST_LABEL = 80


@dataclass(frozen=True, kw_only=True)
class Log:
    """One model on one task, once. Rows have an item, perhaps a filter, and scores."""

    path: Path
    setup: Setup
    rows: Sequence[Mapping[str, Any]]
    places: Places
    scores: tuple[str, ...]
    higher_is_better: Mapping[str, bool] = field(default_factory=dict)
    partial_scores: tuple[str, ...] = ()  # scores that are meant for only some of the items
    cluster: str | None = None  # the field of the rows that the log declares to group its items
    caveats: tuple[Caveat, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Mismatch:
    """A figure that a tool printed, and that is not the mean of the scores it logged."""

    what: str
    recorded: float
    mean: float | None  # None where no item has the score
    cause: str


def agrees(mean: float | None, recorded: float) -> bool:
    return mean is not None and math.isclose(mean, recorded, abs_tol=1e-4)


def about_mismatches(mismatches: Iterable[Mismatch]) -> list[Caveat]:
    by_cause: dict[str, list[str]] = {}
    for each in mismatches:
        mean = "none" if each.mean is None else f"{each.mean:.4g}"
        figures = f"{each.what} ({each.recorded:.4g} in the log, {mean} here)"
        by_cause.setdefault(each.cause, []).append(figures)
    return [
        Caveat(
            code="log_mismatch",
            message="Scores here are means over items, which differ from the log's own figure for "
            f"{listing(figures, most=3)}. {cause}",
        )
        for cause, figures in by_cause.items()
    ]


def details(fields: Any, prefix: str) -> dict[str, str]:
    """An item's plain fields, for --cluster and --where. A long passage stands as its hash."""
    kept = {}
    for key, value in fields.items() if isinstance(fields, dict) else ():
        if isinstance(value, str | int | float):
            text = name_of(value).encode(errors="replace")
            long = len(text) > _LONGEST_LABEL
            kept[f"{prefix}.{key}"] = (
                hashlib.sha256(text).hexdigest()[:16] if long else text.decode()
            )
    return kept


def score_column(name: str) -> str:
    return f"{name} score" if name in KEYS else name


def merge(logs: Sequence[Log], source: str) -> Table:
    logs = sorted(logs, key=lambda log: (log.path.name, log.path))  # names begin or end in a time
    drawn: Counter[tuple[Any, ...]] = Counter()
    records = []
    for log, model in zip(logs, model_names([log.setup for log in logs]), strict=True):
        task = log.setup.task
        for row in log.rows:
            # Another epoch, or another evaluation of the same weights, is no retraining.
            drawn[key := (model, task, row["item"], row.get("filter"))] += 1
            records.append({"model": model, "task": task, "sample": drawn[key], **row})
    columns = columns_of(records)
    if max(drawn.values()) == 1:
        del columns["sample"]
    tasks = sorted({log.setup.task for log in logs})
    scores = tuple(dict.fromkeys(name for log in logs for name in log.scores))
    roles = {"model": "model", "item": "item", "dataset": "task"}
    if "sample" in columns:
        roles["sample"] = "sample"
    if clusters := _clusters(logs, records):
        columns["cluster"], roles["cluster"] = clusters, "cluster"
    if len(scores) == 1:
        roles["score"] = scores[0]
    if not scores:
        roles |= {"label": "label", "prediction": "prediction"}
    recorded = {(log.setup.task, name) for log in logs for name in log.scores}
    lacking = {name: tuple(t for t in tasks if (t, name) not in recorded) for name in scores}
    hints = Hints(
        roles=roles,
        scores=scores,
        higher_is_better={k: v for log in logs for k, v in log.higher_is_better.items()},
        design="items",
        is_log=True,
        choose_one=("filter",) if len(set(columns.get("filter", ()))) > 1 else (),
        tasks_without={name: others for name, others in lacking.items() if others},
        partial_scores=tuple(name for log in logs for name in log.partial_scores),
    )
    table = table_of(columns.items(), source)
    shown = {*roles.values(), *scores, *hints.choose_one}
    return Table(
        frame=table.frame,
        source=source,
        places=Places.joined([log.places for log in logs]),
        hints=hints,
        caveats=tuple(dict.fromkeys(caveat for log in logs for caveat in log.caveats)),
        set_aside=tuple(name for name in table.columns if name not in shown),
        inputs=tuple(log.path for log in logs),
    )


def _clusters(logs: Sequence[Log], records: Sequence[Mapping[str, Any]]) -> list[str] | None:
    """Each record's declared cluster. An item that has none is a cluster of its own."""
    fields = {log.setup.task: log.cluster for log in logs if log.cluster}
    if not fields:
        return None
    items = [(record["task"], record["item"]) for record in records]
    stated = [record.get(fields.get(record["task"], "")) for record in records]
    # A sample that was never run has no metadata, but another model's may.
    known = {item: name for item, name in zip(items, stated, strict=True) if name}
    several = len({task for task, _ in items}) > 1
    names = [
        (f"{task} / " if several else "") + (name or known.get((task, item), f"item {item}"))
        for (task, item), name in zip(items, stated, strict=True)
    ]
    return names if len(set(names)) < len(set(items)) else None
