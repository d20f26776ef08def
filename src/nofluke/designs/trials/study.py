"""The study of hyperparameter searches, and its builder."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import PurePath

import numpy as np
import polars as pl

from nofluke.columns import vocabulary
from nofluke.columns.direction import direction_guess
from nofluke.columns.keys import Key, grouped, joint, key_of, name_at
from nofluke.columns.request import Request
from nofluke.columns.roles import FILE
from nofluke.columns.selection import choose_models
from nofluke.core import checks
from nofluke.core.arrays import Floats, Ints
from nofluke.core.errors import NoflukeError, counted, listing
from nofluke.core.questions import Choice, Question
from nofluke.core.remedies import option
from nofluke.core.results import Caveat
from nofluke.designs.trials import direction, tables
from nofluke.inference.study import Study
from nofluke.table import Labels, Table

_UNFINISHED = {
    "prun": "pruned",
    "fail": "failed",
    "error": "failed",
    "crash": "failed",
    "running": "unfinished",
    "waiting": "unfinished",
    "pending": "unfinished",
}
_FEWEST = 3


@dataclass(frozen=True, kw_only=True, eq=False)
class TrialsStudy(Study):
    """The finished trials of one search for each method, or of several."""

    design = "trials"

    searches: tuple[tuple[Floats, ...], ...]  # for each model and search, scores in their order
    best_trials: tuple[str, ...]  # each model's, by name
    budget: int
    limit: float  # a score that cannot be bettered, or an infinity

    @property
    def is_repeated(self) -> bool:
        return len(self.searches[0]) > 1


def trials_study(table: Table, request: Request, trial: str | None) -> TrialsStudy:
    methods = tables.method_columns(table, request)
    if request.only:
        labels = _models(table, methods)
        table = table.filter(np.isin(labels.codes, choose_models(labels.names, request.only)))
    _refuse_pooling(table, [trial, *methods])
    run = _run_column(table, request, trial, methods)
    column = tables.objective_column(table, request, [trial, run, *methods])
    table = _a_row_a_trial(table, trial, [*methods, *filter(None, [run])])
    table = _without_infinities(table, column)
    models, scores = _models(table, methods), checks.squarable(table.numbers(column), repr(column))
    if request.missing == "error" and not tables.is_a_tuners(table) and np.isnan(scores).any():
        raise NoflukeError(
            f"{table.place(np.isnan(scores).argmax())}: '{column}' has no finite score. If such "
            f"trials failed, pass {option('missing', 'drop')}."
        )
    fates = _fates(table, scores)
    rows = _searches(table, models, run, trial, fates == "")
    searches = tuple(tuple(scores[each] for each in own) for own in rows)
    every = [each for own in searches for each in own]

    pruned = scores[(fates == "pruned") & ~np.isnan(scores)]
    higher, is_sure = direction.search_direction(table, request, column, every, pruned)
    sign, name = 1 if higher else -1, direction.objective_name(table, column)
    guess = None if is_sure else direction_guess(name, higher)
    bests = (own[(sign * scores[own]).argmax()] for own in map(np.concatenate, rows))
    seen = np.concatenate(every)
    is_bounded = vocabulary.is_share(name) and seen.max() <= 1 if higher else seen.min() >= 0
    roles = {"model": ", ".join(methods), "run": run, "trial": trial, "score": column}
    roles["state"] = tables.state_column(table)
    study = TrialsStudy(
        models=models.names,
        score=name,
        higher_is_better=higher,
        direction_guess=guess,
        roles={role: played_by for role, played_by in roles.items() if played_by},
        score_range=(float(seen.min()), float(seen.max())),
        lost={
            model: float(np.mean(fates[models.codes == code] == "failed"))
            for code, model in enumerate(models.names)
        },
        searches=searches,
        best_trials=tuple(
            name_at(table.labels(trial), row) if trial else str(row + 1) for row in bests
        ),
        budget=_budget(request, min(map(len, every))),
        limit=float(higher) if is_bounded else sign * np.inf,
    )
    return replace(
        study,
        caveats=(
            *table.caveats,
            *filter(None, [None if higher else guess]),
            *_caveats(study, models, fates),
        ),
    )


def _models(table: Table, methods: list[str]) -> Labels:
    if not methods:
        name = PurePath(table.source).stem if table.inputs else "the search"
        return Labels(np.zeros(len(table), dtype=np.int32), (name,))
    labels = table.labels(*methods)
    if labels.codes.min() < 0:
        place = table.place(labels.codes.argmin())
        raise NoflukeError(f"{place}: '{methods[0]}' is blank. Fill it in, or remove the row.")
    return labels


def _refuse_pooling(table: Table, taken: list[str | None]) -> None:
    for column in table.columns:
        is_a_task = column not in taken and tables.role_of(column) in ("dataset", "fold", "item")
        if is_a_task and 1 < len(names := table.labels(column).names) <= len(table) / 2:
            raise Question(
                f"The trials in {table.source} differ in '{column}', and must not be pooled.",
                [Choice({"where": {column: names[0]}})],
                otherwise=f"For a grid of models, name its columns with {option('model')} and "
                f"{option(str(tables.role_of(column)))}.",
                any_one=True,
            )


def _run_column(
    table: Table, request: Request, trial: str | None, methods: list[str]
) -> str | None:
    """What tells a method's repeated searches apart."""
    if request.run:
        return table.find(request.run)
    if trial is None or (size := _trials(table, trial, methods).size) == len(table):
        return None
    free = [column for column in tables.own_columns(table) if column not in (trial, *methods)]
    runs = (
        c
        for c in free
        if c == FILE or (vocabulary.usual_role(c) == "run" and not vocabulary.is_iteration(c))
    )
    return next((c for c in runs if _trials(table, trial, [*methods, c]).size > size), None)


def _trials(table: Table, trial: str, within: list[str]) -> Key:
    return joint(*(key_of(table.labels(column)) for column in (*within, trial)))


def _a_row_a_trial(table: Table, trial: str | None, within: list[str]) -> Table:
    """Where a trial reports as it trains, its last report is its score."""
    if trial is None or (key := _trials(table, trial, within)).size == len(table):
        return table
    if step := tables.named(table, {"trainingiteration", "epoch", "step"}):
        steps, last = table.numbers(step), np.full(key.size, -np.inf)
        np.fmax.at(last, key.codes, steps)
        if np.array_equal(np.sort(key.codes[is_last := steps == last[key.codes]]), range(key.size)):
            return table.filter(is_last)
    first, second = np.flatnonzero(key.codes == key.counts().argmax())[:2]
    texts = (
        c for c in tables.own_columns(table) if table.frame[c].n_unique() <= key.counts().max()
    )
    differing = [c for c in texts if table.frame[c][int(first)] != table.frame[c][int(second)]]
    raise Question(
        f"Trial {name_at(table.labels(trial), first)} is at both {table.place(first)} and "
        f"{table.place(second)}, and a trial has one score.",
        [Choice({"where": {c: name_at(table.labels(c), first)}}) for c in differing[:3]],
        otherwise=f"If these are separate searches, name their column with {option('model')} or "
        f"{option('run')}.",
    )


def _without_infinities(table: Table, column: str) -> Table:
    """Objectives return an infinity for a trial that diverged."""
    is_infinite = pl.col(column).cast(pl.String).str.contains(r"(?i)^\s*[-+]?inf(inity)?\s*$")
    finite = pl.when(is_infinite).then(None).otherwise(pl.col(column)).alias(column)
    return table.with_frame(table.frame.with_columns(finite))


def _fates(table: Table, scores: Floats) -> np.ndarray:
    """Why each trial does not count; empty if it does. A pruned one's score is an early one."""
    fates = np.where(np.isnan(scores), "failed", "").astype(object)
    if column := tables.state_column(table):
        states = table.labels(column)
        for code, state in enumerate(states.names):
            if word := next((word for word in _UNFINISHED if word in state.lower()), None):
                fates[states.codes == code] = _UNFINISHED[word]
    return fates


def _searches(
    table: Table, models: Labels, run: str | None, trial: str | None, finished: np.ndarray
) -> list[list[Ints]]:
    """For each model and search, the rows of its finished trials. Ids that are no numbers keep
    the table's order."""
    order = np.arange(len(table))
    if trial and tables.is_counter(table, trial):
        order = np.argsort(table.numbers(trial), kind="stable")
    search = joint(key_of(models), *([key_of(table.labels(run))] if run else []))
    rows: list[list[Ints]] = [[] for _ in models.names]
    for own in grouped(order, Key(search.codes[order], search.size)):
        name = models.names[models.codes[own[0]]]
        if (count := int(finished[own].sum())) < _FEWEST:
            raise NoflukeError(
                f"In {table.source}, {'a search by ' * bool(run)}{name} has "
                f"{counted(count, 'finished trial')}, and at least {_FEWEST} are needed to show "
                "how trials vary. Run more."
            )
        rows[models.codes[own[0]]].append(own[finished[own]])
    once = [name for name, own in zip(models.names, rows, strict=True) if len(own) == 1]
    if run and 0 < len(once) < len(rows):
        raise NoflukeError(
            f"{listing(once)} searched only once, unlike the others. Repeat that search, or keep "
            f"one of each with {option('where', {run: table.labels(run).names[0]})}."
        )
    return rows


def _budget(request: Request, fewest: int) -> int:
    budget = checks.whole_number(request.own.get("budget", fewest), option("budget"), at_least=1)
    if budget > fewest:
        raise NoflukeError(
            f"{option('budget')} can be at most {fewest:,}, the finished trials of the shortest "
            f"search. They do not show what {budget:,} would find."
        )
    return budget


def _caveats(study: TrialsStudy, models: Labels, fates: np.ndarray) -> Iterator[Caveat]:
    if not study.is_repeated:
        trends = (study.sign * direction.trend(list(own)) for own in study.searches)
        adaptive = [
            m for m, z in zip(study.models, trends, strict=True) if z > direction.CLEAR_TREND
        ]
        seen = f" The trials of {listing(adaptive)} do improve in order." if adaptive else ""
        yield Caveat(
            code="adaptive_trials",
            message="Trials were taken as independent draws, as in a random search. An adaptive "
            "sampler's are not: its curve is then too good at small budgets, and its interval too "
            f"narrow.{seen} To judge one, repeat the search, and name the repeats with "
            f"{option('run')}.",
        )
    losses = []
    for code, model in enumerate(models.names):
        own = fates[models.codes == code]
        if counts := Counter(filter(None, own)):
            kinds = listing(f"{count:,} {fate}" for fate, count in sorted(counts.items()))
            whose = f" by {model}" * (len(models.names) > 1)
            losses.append(f"{kinds}, of {counted(len(own), 'trial')}{whose}")
    if losses:
        yield Caveat(
            code="trials_left_out",
            message=f"Left out: {'; '.join(losses)}. A budget counts finished trials only"
            f"{', which flatters a method that finishes fewer' * (len(models.names) > 1)}.",
        )
