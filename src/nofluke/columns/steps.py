"""Which column holds the steps of training, and which rows form one run."""

import math
import re
from dataclasses import replace
from functools import reduce
from operator import and_

import numpy as np
import polars as pl

from nofluke.columns import vocabulary
from nofluke.columns.duplicates import as_settings
from nofluke.columns.keys import Key, determines, key_of, subset
from nofluke.columns.observations import Observations
from nofluke.columns.other_kinds import counts_forecasts, orders_rows
from nofluke.columns.request import Request
from nofluke.columns.roles import FEWEST_STEPS, FILE, Roles, may_count_steps
from nofluke.columns.soundness import is_ordered
from nofluke.columns.unlabelled_rows import BY_POSITION
from nofluke.columns.values import SAMPLE, holds_times, is_binary, readable, serial_correlation
from nofluke.columns.windows import counted_lead, counted_origin
from nofluke.core.errors import NoflukeError
from nofluke.core.questions import Choice, Question
from nofluke.core.results import Guess
from nofluke.table import Labels

_LONGEST_SHUFFLE = 8  # more rows than this do not come in rising order by chance
_RUNS_TO_SEE = 10
_WORDED_STEP = re.compile(r"(?i)(?P<word>[a-z_]*)[ =-]?(?P<number>\d+(\.\d+)?) ?(?P<unit>[kmb]?)")
_ROWS_AS_STEPS = Guess(
    code="role_guessed",
    message="A run's scores follow on from each other, so its rows were taken as its steps.",
    about="step",
    taken=BY_POSITION,
    remedy="a column of steps",
)


def assign_step(roles: Roles, request: Request) -> None:
    _read_worded_steps(roles)
    column = roles.columns.get("step") or _step_by_itself(roles, request)
    if column is None and request.design is None and _is_bare_history(roles):
        if not roles.keys and FILE not in roles.free:
            raise NoflukeError(
                f"{roles.table.source} holds one model's epochs. Give the training histories of "
                "several seeds of each model, in files such as cnn_seed1.csv."
            )
        column = roles.number_rows("(epoch)", roles.files)
    if column is None and request.may_have_steps and _are_unnumbered_curves(roles):
        column = roles.number_rows("(row)", roles.files)
        roles.notes.append(_ROWS_AS_STEPS)
    if column is None:
        return
    if not roles.table.is_numeric(column):
        raise NoflukeError(f"The steps in '{column}' of {roles.table.source} must be numbers.")
    labels = roles.table.labels(column)
    if _holds_predictions(roles, request) or ("item" in roles.keys and request.step is None):
        last = {"where": {column: labels.names[-1]}}
        raise Question(
            f"{roles.table.source} holds results for each item at the steps in '{column}', which "
            "are not independent.",
            [Choice({"step": None, **last} if request.step else last, "the last")],
        )
    roles.assign("step", column, labels)


def _read_worded_steps(roles: Roles) -> None:
    """checkpoint-500 and 50k, unless the checkpoints are themselves the models."""
    if "model" not in roles.keys or "item" in roles.keys or roles.table.hints.is_log:
        return
    for column in (*roles.free, *filter(None, [roles.columns.get("step")])):
        first = _WORDED_STEP.fullmatch(str(roles.table.frame[column][0]))
        if first is None or roles.table.is_numeric(column):
            continue
        is_said, is_named = column == roles.columns.get("step"), vocabulary.is_step(column)
        if not (is_said or is_named or vocabulary.is_step(first["word"])):
            continue
        labels = roles.table.labels(column)
        found = [match for name in labels.names if (match := _WORDED_STEP.fullmatch(name))]
        if len(found) < len(labels.names) or len({m["word"] for m in found}) > 1:
            continue
        units = [" kmb".find(m["unit"].lower()) for m in found]
        steps = [float(f"{m['number']}e{3 * unit}") for m, unit in zip(found, units, strict=True)]
        if not is_said and 3 in units and vocabulary.stem(column) == "checkpoint":
            continue  # 7b and 70b are sizes
        if not (is_said or is_named):
            are_stages = first["word"].lower().startswith("step") and max(steps) < FEWEST_STEPS
            # A run's best checkpoint describes its row, and orders none.
            is_even = np.ptp(roles.cells(column).counts()) == 0
            is_order = orders_rows(roles, column, fewest=3) and (
                is_even or len(steps) >= FEWEST_STEPS
            )
            if are_stages or "step" in roles.columns or not is_order:
                continue
            roles.columns["step"] = column
            roles.table = roles.table.hinting(roles={**roles.table.hints.roles, "step": column})
        roles.add(pl.Series(column, [*steps, None]).gather(labels.codes))


def _is_bare_history(roles: Roles) -> bool:
    """Losses in training and validation, the first falling, as Keras logs them for each epoch."""
    if not {"loss", "val_loss"} <= {*roles.table.columns} or roles.table.hints.is_log:
        return False
    losses = readable(roles.table, "loss")[:SAMPLE]
    return len(losses) >= FEWEST_STEPS and float(np.mean(np.diff(losses) < 0)) > 0.75


def _are_unnumbered_curves(roles: Roles) -> bool:
    """Many rows for each run, with nothing but scores in them, each much like the last."""
    table, free = roles.table, [column for column in roles.free if column != FILE]
    if roles.keys.keys() - {"model", "dataset"} != {"run"} or table.hints.is_log:
        return False
    if not all(map(vocabulary.metric_words, free)) or "label" in roles.columns:
        return False
    runs = roles.cells(*roles.files)
    if runs.counts().min() < FEWEST_STEPS:
        return False
    scores = [roles.columns["score"]] if "score" in roles.columns else free
    curves = [
        readable(table, column)[runs.codes == run]
        for column in scores[:1]
        for run in range(min(runs.size, _RUNS_TO_SEE))
    ]
    # Items that are sorted by topic are alike too, but less so, or are only right or wrong.
    is_graded = bool(curves) and not all(map(is_binary, curves))
    return is_graded and float(np.mean(list(map(serial_correlation, curves)))) > 0.5


def _step_by_itself(roles: Roles, request: Request) -> str | None:
    """A moment in training that varies where all else is the same. Of several, the finest."""
    table = roles.table
    if table.hints.is_log or not request.may_have_steps:
        return None
    named = list(filter(vocabulary.is_step, roles.free))
    if not (
        named
        or "item" in roles.keys
        or request.unit == "item"
        or _holds_predictions(roles, request)
    ):
        named = [column for column in roles.free if may_count_steps(table, column)]
    named = list(filter(table.is_numeric, named))
    named = [column for column in named if not _looks_ahead(roles, column, request)]
    if len(named) > 1:
        named.sort(key=lambda column: -np.nanmax(readable(table, column), initial=0))
    return next((c for c in named if _rises(roles, c) or orders_rows(roles, c, fewest=3)), None)


def _looks_ahead(roles: Roles, column: str, request: Request) -> bool:
    """Beside forecasts, or where every date has every step, a step is a time or the horizon."""
    table = roles.table
    if counts_forecasts(roles, column) or column == counted_lead(roles):
        return True
    if counted_origin(table) and "run" not in roles.keys:
        return True
    for dates in (other for other in roles.free if holds_times(table, other)):
        sizes = [table.frame[each].n_unique() for each in (column, dates)]
        cells = math.prod([*sizes, *(len(labels.names) for labels in roles.keys.values())])
        is_grid = cells == len(table) and sizes[1] >= FEWEST_STEPS and "run" not in roles.keys
        if is_grid or _holds_predictions(roles, request):
            return True
    return False


def _holds_predictions(roles: Roles, request: Request) -> bool:
    if request.score is not None:
        return False
    has_truth = "label" in roles.columns or any(
        vocabulary.usual_role(column) == "label" or column == "y" for column in roles.free
    )
    is_scored = any(map(vocabulary.metric_words, roles.free))
    return request.metric is not None or (has_truth and not is_scored)


def _rises(roles: Roles, column: str) -> bool:
    """As a log's steps do, though no two runs may share one."""
    is_head = np.zeros(len(roles.table), dtype=bool)
    is_head[:SAMPLE] = True
    steps = readable(roles.table.filter(is_head), column)
    same = np.ones(len(steps) - 1, dtype=bool)
    for labels in roles.keys.values():
        same &= np.diff(labels.codes[:SAMPLE]) == 0
    rises, falls = (np.sum(same & (sign * np.diff(steps) > 0)) for sign in (1, -1))
    return bool(rises > _LONGEST_SHUFFLE * (falls + 1))


def reconsidered(found: Observations, request: Request) -> Request | None:
    """Another request, if the scores show that a column such as Iteration has the wrong role."""
    roles, table = found.layout.roles, found.layout.table
    is_asked = request.at is not None or request.window is not None
    if "step" in found.keys:
        is_said = is_asked or request.step or "step" in table.hints.roles
        is_step = is_said or vocabulary.is_step(roles["step"]) or is_ordered(found, "step")
        return None if is_step else replace(request, may_have_steps=False)
    if (
        "step" in roles
        or "run" not in found.keys
        or request.run
        or roles["run"] not in table.columns
    ):
        return None
    is_step = is_ordered(found, "run") or (is_asked and vocabulary.is_iteration(roles["run"]))
    return replace(request, step=roles["run"]) if is_step else None


def numbering_runs(found: Observations) -> Observations:
    """Runs with no label are told apart where the step starts again."""
    if found.having("run", "fold"):
        _refuse_hidden_settings(found)
        return found
    owner = found.key(*(role for role in found.keys if role != "step"))
    if (stretch := _stretches(found, owner)) is None or _explaining(found, owner, stretch):
        return found
    first = np.full(owner.size, stretch.size)
    np.minimum.at(first, owner.codes, stretch.codes)
    numbers = stretch.codes - first[owner.codes]
    runs = Labels(numbers, tuple(map(str, range(1, numbers.max() + 2))))
    layout = replace(found.layout, roles={**found.layout.roles, "run": BY_POSITION})
    return replace(found, layout=layout, keys={**found.keys, "run": runs})


def _refuse_hidden_settings(found: Observations) -> None:
    """Curves that share a run's label and log at different steps would pass for one."""
    others = (labels.codes for role, labels in found.keys.items() if role != "step")
    one = found.keeping(reduce(and_, (codes == codes[0] for codes in others)))
    owner = one.key("model")
    if len(one.keys["step"].names) < len(one.values):
        return  # refused later, as duplicates
    if (stretch := _stretches(one, owner)) and (column := _explaining(one, owner, stretch)):
        settings = {column: subset(found.layout.table.labels(column), one.rows())}
        raise Question(
            f"In {found.source}, the steps of a run start again where '{column}' changes, so "
            "those are several curves.",
            as_settings(one, settings, 0),
        )


def _stretches(found: Observations, owner: Key) -> Key | None:
    """None unless some owner's steps start again."""
    order = np.argsort(owner.codes, kind="stable")
    column = found.layout.roles["step"]
    steps = found.layout.table.numbers(column)[found.rows()[order]]
    is_first = np.append(True, np.diff(owner.codes[order]) > 0)
    falls = np.append(False, np.diff(steps) < 0) & ~is_first
    # A run that resumes, like rows in no order, goes back only part of the way.
    near_start = np.nanmin(steps) + (np.nanmax(steps) - np.nanmin(steps)) / 10
    if not falls.any() or np.any(steps[falls] > near_start):
        return None
    stretches = np.empty(len(order), dtype=np.int64)
    stretches[order] = np.cumsum(is_first | falls) - 1
    return Key(stretches, int(stretches.max()) + 1)


def _explaining(found: Observations, owner: Key, stretch: Key) -> str | None:
    """A column that changes just where the step starts again, as a setting or a split would."""
    layout, rows = found.layout, found.rows()
    few = (
        c
        for c in layout.unused
        if 1 < layout.table.frame[c].gather(rows).n_unique() <= stretch.size
    )
    keys = ((c, key_of(subset(layout.table.labels(c), rows))) for c in few)
    return next((c for c, k in keys if determines(stretch, k) and not determines(owner, k)), None)
