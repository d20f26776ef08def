"""Runs exported from MLflow and Weights & Biases."""

import dataclasses
import re
from collections import Counter

import numpy as np

from nofluke.columns.duplicates import seems_swept
from nofluke.columns.vocabulary import metric_words, suggests_models, usual_role
from nofluke.core.errors import NoflukeError, counted, listing
from nofluke.core.results import Caveat
from nofluke.readers import mlflow
from nofluke.table import Hints, Table
from nofluke.table.table import folded

_RUN_NAMES = ("name", "runname", "tags.mlflow.runname", "runid", "id")
_PREFIXES = ("metrics.", "params.", "tags.")
_BOOKKEEPING = re.compile(
    "starttime|endtime|duration|runid|experimentid|artifacturi|sourcetype|sourcename|user|status|"
    "state|notes|tags|created|updated|runtime|sweep|id|hostname|description|commit|github|"
    "gpucount|gputype"
)


def as_export(table: Table) -> Table:
    """The table as it is, unless its columns are a tracker's."""
    names: dict[str, str] = {}
    for name in table.columns:  # the tracker's own Status comes before a tag called status
        names.setdefault(folded(name), name)
    is_mlflow = {"runid", "status", "starttime"} <= set(names) or (
        "runid" in names and any(name.lower().startswith("metrics.") for name in names)
    )
    is_wandb = {"name", "state"} <= set(names) or {"name", "created", "runtime"} <= set(names)
    if not (is_mlflow or is_wandb):
        return table
    run_names = [names[key] for key in _RUN_NAMES if key in names]
    if is_mlflow:
        table = mlflow.without_parents(table, names["runid"], run_names[0])
    if status := names.get("status" if is_mlflow else "state"):
        table = _finished(table, status)
    aside = [
        name
        for name in table.columns
        if _BOOKKEEPING.fullmatch(folded(name))
        or name.lower().startswith(("_", "tags.mlflow.", "mlflow."))
        or name.endswith(mlflow.REPEATED)
        or table.is_blank(name)
    ]
    kept = [name for name in table.columns if name not in aside]
    # A prefix goes unless that would make two names alike. `find` knows both spellings.
    bare = {name: name.partition(".")[2] for name in kept if name.lower().startswith(_PREFIXES)}
    taken = Counter([*table.columns, *bare.values()])
    short = {name: bare[name] if taken[bare.get(name, "")] == 1 else name for name in kept}
    table = dataclasses.replace(
        table,
        frame=table.frame.rename(short),
        failed=None if table.failed is None else table.failed.rename(short),
        set_aside=tuple(aside),
    )
    estimator, arguments = mlflow.autologged(table) if is_mlflow else (None, [])
    plain = [name for name in kept if usual_role(short[name]) is None]
    scores = [short[name] for name in kept if name.lower().startswith("metrics.")] or [
        name for name in plain if name not in bare and metric_words(name) and table.is_numeric(name)
    ]
    # Each row is a run. Where no column names the model, the run's own name does.
    roles = {"model": estimator} if estimator else {}
    if not any(usual_role(name) == "model" for name in table.columns):
        filled = [name for name in run_names if table.labels(name).codes.min() >= 0]
        texts = (short[name] for name in plain if not table.is_numeric(short[name]))
        swept = [name for name in texts if suggests_models(name) and seems_swept(table, name)]
        swept = [name for name in swept if table.frame[name].n_unique() > 1]
        if len(swept) == 1 and (not filled or table.frame[filled[0]].is_unique().all()):
            filled = swept
        roles = {"model": filled[0]} if filled else {}
    hints = Hints(
        roles=roles,
        scores=tuple(scores),
        settings=tuple(arguments)
        + tuple(
            short[name]
            for name in plain
            if (name.lower().startswith("params.") and short[name] not in roles.values())
            or (name not in (*bare, *scores, *roles.values()) and seems_swept(table, name))
        ),
    )
    return dataclasses.replace(table, hints=hints)


def _finished(table: Table, status: str) -> Table:
    """An unfinished run's last score is not its final one."""
    states = table.labels(status)
    finished = [code for code, name in enumerate(states.names) if name.lower() == "finished"]
    done = np.isin(states.codes, finished)
    if done.all():
        return table
    counts = Counter((*states.names, "blank")[code].lower() for code in states.codes[~done])
    kinds = listing(f"{count} {state}" for state, count in sorted(counts.items()))
    if not done.any():
        raise NoflukeError(f"{table.source} has no finished run: {kinds}. Export it again later.")
    message = (
        f"Left out {counted(int((~done).sum()), 'unfinished run')} ({kinds}), the first at "
        f"{table.place(int(done.argmin()))}. If runs fail more often for one model, its "
        "remaining scores flatter it."
    )
    table = dataclasses.replace(table.filter(done), failed=table.frame.filter(~done))
    return table.noting(Caveat(code="unfinished_runs", message=message))
