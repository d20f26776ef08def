"""Learning curves become one score a run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from nofluke.columns import vocabulary
from nofluke.columns.duplicates import refuse_duplicates
from nofluke.columns.keys import Key, grouped, joint, name_at
from nofluke.columns.observations import Observations
from nofluke.columns.request import Request
from nofluke.columns.steps import numbering_runs
from nofluke.columns.values import SAMPLE
from nofluke.core import checks
from nofluke.core.arrays import Floats
from nofluke.core.curves import Curves
from nofluke.core.errors import NoflukeError, counted, listing
from nofluke.core.questions import Choice, Question
from nofluke.core.remedies import option
from nofluke.table.labels import Codes

_MOST_POINTS = 500  # of a curve in the JSON and the figure


@dataclass(frozen=True, eq=False)
class _Run:
    steps: Floats  # rising
    scores: Floats

    def smoothed(self, window: int) -> "_Run":
        """At each step, the mean of the logged steps that end there."""
        if window == 1:
            return self
        totals = np.cumsum(np.append(0, self.scores - self.scores[0]))
        means = self.scores[0] + (totals[window:] - totals[:-window]) / window
        return _Run(self.steps[window - 1 :], means)

    def at(self, steps: Floats | float) -> Floats:
        """Between two logged steps, on the line that joins them."""
        return np.asarray(np.interp(steps, self.steps, self.scores, left=np.nan, right=np.nan))

    def mean_between(self, first: float, last: float) -> float:
        inside = self.steps[(self.steps > first) & (self.steps < last)]
        steps = np.concatenate([[first], inside, [last]])
        return float(np.trapezoid(self.at(steps), steps) / (last - first))

    def falls_short_of(self, step: float) -> bool:
        """Whether it would have logged again by then."""
        return bool(step - self.steps[-1] >= np.diff(self.steps).max(initial=1e-9) * (1 - 1e-9))


def at_one_step(found: Observations, request: Request) -> Observations:
    """Each data set's runs are read at one step, since data sets can differ in length."""
    at, window = _moment(request), 1 if request.window is None else request.window
    window = checks.whole_number(window, option("window"), at_least=1)
    if "step" not in found.keys:
        if request.at is not None or request.window is not None:
            raise NoflukeError(
                f"{option('window' if request.at is None else 'at')} is for learning curves, and "
                f"no column of {found.source} holds several steps. Name it with {option('step')}."
            )
        return found
    found = numbering_runs(found)
    curve = found.key(*(role for role in found.keys if role != "step"))
    logged = _runs(found, curve)
    found = _one_entry_a_run(found, curve)
    _refuse_single_runs(found)
    runs = _smoothed(found, logged, window, drop=request.missing == "drop")

    scores, ends = np.full(curve.size, np.nan), set()
    goals = np.full(curve.size, np.nan)  # the step that each run should have reached
    for places in grouped(np.arange(curve.size), found.key("dataset")):
        if not (own := {place: runs[place] for place in places.tolist() if place in runs}):
            continue
        goals[places] = at if isinstance(at, float) else max(r.steps[-1] for r in own.values())
        if isinstance(at, float) or (request.gating and at != "best"):
            # A gate must not pass on the early steps that are all that a crash leaves in common.
            own = {p: run for p, run in own.items() if not logged[p].falls_short_of(goals[p])}
        if own:
            end = min(goals[places[0]], *(run.steps[-1] for run in own.values()))
            scores[list(own)] = _summaries(list(own.values()), at, end, found)
            ends.add(float(end))

    short = {p: logged[p] for p in runs if logged[p].falls_short_of(goals[p])}
    found = replace(found, values=scores)
    found = _noting_short_runs(found, short, goals, at, request)
    if at == "best":
        found = found.noting(
            "peak_optimistic",
            "Each run's peak was chosen by these same scores, so it is optimistic, and most so "
            "for a run that is noisy, long or often evaluated. Choose the step on validation "
            f"scores, or pass {option('window')} to damp the noise.",
        )
    step = ends.pop() if len(ends) == 1 else None
    return replace(found, curves=_curves(found, runs, at, step, window))


def _moment(request: Request) -> str | float:
    if request.at in (None, "last", "best", "area"):
        return request.at or "last"
    try:
        return checks.number(float(request.at or 0), option("at"))
    except (TypeError, ValueError):
        raise NoflukeError(
            f"{option('at')} must be last, best, area or a step's number, not {request.at!r}."
        ) from None


def _runs(found: Observations, curve: Key) -> dict[int, _Run]:
    """Those that have any score. A blank is a step at which this score was not logged."""
    table, column = found.layout.table, found.layout.roles["step"]
    filled, codes = ~np.isnan(found.values), curve.codes
    if not filled.any():
        raise NoflukeError(f"{found.source} has no {found.score} at any step.")
    if not filled.all():
        found, codes = found.keeping(filled), codes[filled]
    step = found.keys["step"]
    if step.codes.min() < 0:
        raise NoflukeError(
            f"{found.place(int(step.codes.argmin()))}: the score has no step in '{column}'. Fill "
            "it in, or remove the row."
        )
    rows = found.taking(found.key("step").members()).rows()
    examples = np.zeros(len(table), dtype=bool)
    examples[rows] = True
    numbers = table.filter(examples).numbers(column)[np.argsort(np.argsort(rows))]
    is_rising = np.all(numbers[1:] > numbers[:-1])
    ranks = (
        step.codes if is_rising else np.argsort(np.argsort(numbers)).astype(np.int32)[step.codes]
    )
    order = _by_run_and_step(found, Key(codes, curve.size), Key(ranks, len(numbers)))
    ends = np.searchsorted(codes[order], np.arange(1, curve.size, dtype=codes.dtype))
    rising = np.sort(numbers)  # which the runs that have every step can share
    runs = zip(np.split(ranks[order], ends), np.split(found.values[order], ends), strict=True)
    return {
        place: _Run(rising if len(own) == len(rising) else rising[own], values)
        for place, (own, values) in enumerate(runs)
        if len(own)
    }


def _by_run_and_step(found: Observations, curve: Key, step: Key) -> slice | Codes:
    """The entries in that order. A log has it already, and a slice then spares the copies."""
    before, after = curve.codes[:-1], curve.codes[1:]
    if np.all((after > before) | ((after == before) & (step.codes[1:] > step.codes[:-1]))):
        return slice(None)
    cell = joint(curve, step)
    order = np.empty_like(cell.codes, shape=cell.size)
    order[cell.codes] = np.arange(len(cell.codes), dtype=order.dtype)
    # A final evaluation often logs the last step again, with the same score.
    if cell.size < len(cell.codes) and (found.values[order][cell.codes] != found.values).any():
        refuse_duplicates(found)
    return order


def _one_entry_a_run(found: Observations, curve: Key) -> Observations:
    layout = found.layout
    # Rows from all over the table, since models log different things.
    sample = np.unique(np.linspace(0, len(found.values) - 1, 10 * SAMPLE).astype(int))
    rows, runs = found.taking(sample).rows(), curve.codes[sample]
    used = {*layout.roles.values(), *layout.columns}
    logged = [
        column
        for column in layout.table.columns
        if column not in used
        and pl.DataFrame({"run": runs, "cell": layout.table.frame[column].gather(rows)}).n_unique()
        > len(set(runs))
    ]
    reasons = dict.fromkeys(logged, "also logged along the steps") | dict(layout.reasons)
    found = replace(found, layout=replace(layout, reasons=reasons))
    return found.without("step").taking(curve.members())


def _refuse_single_runs(found: Observations) -> None:
    counts = found.key("model").counts()
    if found.keys.keys() <= {"model", "run"} and counts.min() == 1:
        lone = [model for model, count in zip(found.models, counts, strict=True) if count == 1]
        column, last = found.layout.roles["step"], found.layout.keys["step"].names[-1]
        raise Question(
            f"{found.source} holds learning curves, with one run of {listing(lone, most=3)}. The "
            f"steps in '{column}' are not independent, and one run shows "
            "nothing of how runs vary, so no test is possible. Train each model with several "
            "seeds. If these are seeds already, name them as ppo_seed1 and ppo_seed2 are.",
            [Choice({"where": {column: last}}, "if each row sums up several runs")]
            if any(map(vocabulary.spread_kind, found.layout.table.columns))
            else [],
        )


def _smoothed(
    found: Observations, runs: dict[int, _Run], window: int, *, drop: bool
) -> dict[int, _Run]:
    long = {place: run.smoothed(window) for place, run in runs.items() if len(run.steps) >= window}
    if len(long) < len(runs) and not (drop and long):
        place = min(runs, key=lambda each: len(runs[each].steps))
        raise Question(
            f"{option('window', window)} is more than the "
            f"{counted(len(runs[place].steps), 'logged step')} of {_name(found, place)}.",
            [Choice({"missing": "drop"}, "to leave such runs out")] if long else [],
        )
    return long


def _summaries(runs: Sequence[_Run], at: str | float, end: float, found: Observations) -> Floats:
    if at == "best":
        peak = np.max if found.higher_is_better else np.min
        return np.array([peak(run.scores) for run in runs])
    start = max(run.steps[0] for run in runs)
    if start > end or (at == "area" and start == end):
        raise NoflukeError(
            f"Not every run of {found.source} has a score by step {_step(end)}: one begins at "
            f"{_step(start)}, counting any {option('window')}. Choose a later step with "
            f"{option('at')}."
        )
    return np.array([run.mean_between(start, end) if at == "area" else run.at(end) for run in runs])


def _noting_short_runs(
    found: Observations, short: dict[int, _Run], goals: Floats, at: str | float, request: Request
) -> Observations:
    if not short:
        return found
    places = sorted(short, key=lambda place: short[place].steps[-1])
    earliest, goal = short[places[0]].steps[-1], goals[places[0]]
    named = (f"{_name(found, place)} at step {_step(short[place].steps[-1])}" for place in places)
    problem = f"{counted(len(short), 'run ends', 'runs end')} early: {listing(named, most=3)}."
    scored = np.bincount(found.keys["model"].codes, ~np.isnan(found.values))
    if not np.isnan(found.values[places]).any():
        if at == "best":
            return found.noting("runs_fall_short", f"{problem} Each peak is of a run's own steps.")
        remedy = f"{option('at', _number(goal))} {option('missing', 'drop')}"
        return found.noting(
            "runs_fall_short",
            f"{problem} So no later step was used, though others go on to {_step(goal)}. To "
            f"leave the short runs out instead, pass {remedy}.",
        )
    if request.missing != "drop" or not scored.all():
        choices = [Choice({"at": _number(earliest)}, "to compare all runs there")]
        if scored.all():
            choices.append(Choice({"missing": "drop"}, "to leave those out"))
        raise Question(f"Not every run reaches step {_step(goal)}. {problem}", choices)
    return found


def _name(found: Observations, place: int) -> str:
    within = found.describe(place, [role for role in found.key_roles if role != "model"])
    return f"{name_at(found.keys['model'], place)} ({within})"


def _number(step: float) -> float:
    return int(step) if step % 1 == 0 else float(step)


def _step(step: float) -> str:
    return f"{_number(step):,}"


def _curves(
    found: Observations, runs: dict[int, _Run], at: str | float, step: float | None, window: int
) -> Curves:
    where = "its data set's last common step" if step is None else f"step {_step(step)}"
    if at == "best":
        read = "at its best step" if window == 1 else f"over its best {window:,} steps in a row"
    elif at == "area":
        read = f"by its mean up to {where}"
    else:
        read = f"at {where}" if window == 1 else f"over the {window:,} logged steps up to {where}"
    curves = Curves(read=read, at=step if at not in ("best", "area") else None)
    if found.keys.keys() != {"model", "run"}:
        return curves
    kept = {place: run for place, run in runs.items() if not np.isnan(found.values[place])}
    steps = max((run.steps for run in kept.values()), key=lambda own: own[-1])
    steps = steps[np.linspace(0, len(steps) - 1, _MOST_POINTS).round().astype(int)]
    steps = np.unique(np.append(steps, [] if step is None else step))
    scores = {
        model: np.array([kept[place].at(steps) for place in places if place in kept])
        for model, places in zip(
            found.models, grouped(np.arange(len(found.values)), found.key("model")), strict=True
        )
    }
    return replace(curves, steps=steps, scores=scores)
