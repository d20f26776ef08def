"""HELM's statistics for each instance, in a folder for each scenario and model."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nofluke.core.results import Caveat
from nofluke.readers.columns import columns_of, table_of
from nofluke.readers.json_text import json_in
from nofluke.readers.tree import short_names
from nofluke.table import Hints, Table

_ROLES = {"model": "model", "dataset": "scenario", "item": "instance_id", "run": "trial"}
_MODEL = re.compile(r"[:,](model|model_deployment)=([^,]*)")
_BOOKKEEPING = re.compile(r"num_.*|finish_reason.*|prompt_trunc.*|batch_size|training_.*|.*_index")


def owns(path: Path, head: bytes) -> bool:
    if (
        path.name == "display_predictions.json"
        and path.with_name("per_instance_stats.json").exists()
    ):
        return False  # it repeats some of them
    return all(key in head for key in (b'"instance_id"', b'"train_trial_index"', b'"stats"'))


def read(paths: Sequence[Path], source: str) -> Table:
    rows, has_other_splits = [], False
    for path, name in zip(paths, short_names(paths), strict=True):
        splits = _instances(json_in(path))
        has_other_splits |= "test" in splits and len(splits) > 1
        run = _run(path, name.removesuffix(f"/{path.name}"))
        rows += [
            run | {"instance_id": instance, "trial": trial} | stats
            for split in (["test"] if "test" in splits else splits)
            for (instance, trial), stats in splits[split].items()
        ]
    columns = columns_of(rows)
    stats = [name for name in columns if name not in _ROLES.values()]
    scores = tuple(name for name in stats if not _BOOKKEEPING.fullmatch(name))
    scenarios = dict.fromkeys(columns.get("scenario", ()))
    having = {name: {row["scenario"] for row in rows if name in row} for name in stats}
    hints = Hints(
        roles=_ROLES,
        scores=tuple(sorted(scores, key=lambda name: not re.search("match|correct|f1|acc", name))),
        design="items",
        is_log=True,
        tasks_without={n: tuple(s for s in scenarios if s not in own) for n, own in having.items()},
    )
    table = table_of(columns.items(), source, hints=hints, paths=paths)
    table = table.setting_aside(*(name for name in stats if name not in scores))
    note = Caveat(code="items_left_out", message="Only the instances of the test split were used.")
    return table.noting(note) if has_other_splits else table


def _instances(entries: list[dict[str, Any]]) -> dict[str, dict[tuple[str, int], dict[str, float]]]:
    """By split, then instance and trial. Each group of metrics writes an entry of its own."""
    splits: dict[str, dict[tuple[str, int], dict[str, float]]] = defaultdict(dict)
    for entry in entries:
        if entry.get("perturbation"):
            continue
        key, stats = (entry["instance_id"], entry["train_trial_index"]), entry["stats"]
        if isinstance(stats, dict):
            stats = [{"name": {"name": name}, "mean": mean} for name, mean in stats.items()]
        for stat in stats:
            if "mean" in stat and not (name := stat["name"]).get("perturbation"):
                splits[name.get("split", "")].setdefault(key, {})[name["name"]] = stat["mean"]
    return splits


def _run(path: Path, otherwise: str) -> dict[str, str]:
    """From a folder's name such as mmlu:subject=anatomy,model=openai_gpt2."""
    name = path.absolute().parent.name
    if (spec := path.with_name("run_spec.json")).is_file():
        name = json_in(spec)["name"]
    if not (model := _MODEL.search(name)):
        return {"model": otherwise, "scenario": "all"}
    return {"model": model[2], "scenario": _MODEL.sub("", name)}
