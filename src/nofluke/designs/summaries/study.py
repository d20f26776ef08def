"""The study of published figures, and its builder."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from nofluke.columns import vocabulary
from nofluke.columns.observations import Observations
from nofluke.columns.request import Request
from nofluke.columns.score_columns import one_score_a_model, sd_beside
from nofluke.core import checks
from nofluke.core.arrays import Bools, Floats, Ints
from nofluke.core.errors import NoflukeError, listing
from nofluke.core.questions import Choice, Question
from nofluke.core.remedies import option
from nofluke.core.results import Guess
from nofluke.designs.summaries.intervals import published_intervals
from nofluke.inference.study import Study

_FEWEST_TEST_ITEMS = 30  # a smaller n that does not fit the rate is likelier a count of runs


@dataclass(frozen=True, kw_only=True, eq=False)
class SummariesStudy(Study):
    """Published figures: a mean and sd over runs, or a rate on a test set of a known size."""

    design = "summaries"

    means: Floats
    counts: Ints
    sds: Floats | None  # None for rates
    errors: Floats | None = None  # standard errors, where nothing says how much data is behind them
    scale: float = 1  # the value of a rate of one: 100 for percentages


def summaries_study(found: Observations, request: Request) -> SummariesStudy:
    spread_column = _spread_column(found)
    count_column = found.layout.roles.get("n") or (
        _count_column(found) if request.n is None else None
    )
    spreads = _spreads(found, spread_column)
    is_blank = np.isnan(found.values + (0 if spreads is None else spreads))
    if request.missing == "drop" and is_blank.any() and np.sum(~is_blank) > 1:
        names = listing(found.models[code] for code in found.keys["model"].codes[is_blank])
        note = f"Left out {names}, for lack of a score or its spread."
        found = found.keeping(~is_blank).noting("missing_dropped", note)
        spreads = None if spreads is None else spreads[~is_blank]
    intervals = None if spreads is not None else published_intervals(found)
    is_error = spread_column is not None and vocabulary.spread_kind(spread_column) == "se"
    has_count = count_column is not None or request.n is not None
    if np.isnan(found.values).any() and np.sum(~np.isnan(found.values)) > 1:
        entry = int(np.isnan(found.values).argmax())
        problem = f"{found.place(entry)}: {found.describe(entry, ['model'])} has no score."
        raise Question(problem, [Choice({"missing": "drop"}, "to leave such models out")])
    _refuse(found, np.isnan(found.values), "has no score")
    if spreads is not None and np.sum(~np.isnan(spreads)) > 1 and np.isnan(spreads).any():
        raise Question(
            f"{found.place(int(np.isnan(spreads).argmax()))}: the score has no spread.",
            [Choice({"missing": "drop"}, "to leave such models out")],
        )
    scale, means, errors = 1.0, found.values, None
    counts = np.ones(len(found.values), dtype=np.int64)
    if intervals is not None:
        _refuse(found, ~(intervals.half_widths >= 0), "needs an interval around its score")
        found, errors = intervals.noted_on(found), intervals.standard_errors
        if has_count:
            counts = _counts(found, count_column, request, has_spreads=True)
            _refuse(found, counts < 2, "needs an n of at least 2 for its interval")
            spreads, errors = intervals.sds(counts), None
    elif spreads is not None and is_error and not has_count:
        _refuse(found, ~(spreads >= 0), "needs a standard error of 0 or more")
        errors, spreads = spreads, None
    elif spreads is None:
        counts = _counts(found, count_column, request, has_spreads=False)
        found, means, scale = _rates(found, counts, count_column)
    else:
        counts = _counts(found, count_column, request, has_spreads=True)
        _refuse(found, ~(spreads >= 0), "needs a standard deviation of 0 or more")
        _refuse(found, counts < 2, "needs an n of at least 2 for its standard deviation")
        found, spreads = _as_standard_deviations(found, spreads, spread_column, counts)

    fields = found.study_fields()
    used = {"sd": spread_column, "n": count_column, **(intervals.columns if intervals else {})}
    fields["roles"] = {**fields["roles"], **{role: name for role, name in used.items() if name}}
    order = np.argsort(found.keys["model"].codes)
    return SummariesStudy(
        **fields,
        means=means[order],
        counts=counts[order],
        sds=None if spreads is None else spreads[order],
        errors=None if errors is None else errors[order],
        scale=scale,
    )


def _unused(found: Observations, is_wanted: Callable[[str], object]) -> list[str]:
    return [c for c in found.layout.unused if is_wanted(c) and found.layout.table.is_numeric(c)]


def _one(found: Observations, role: str, candidates: list[str]) -> str | None:
    if len(candidates) > 1:
        choices = listing((option(role, column) for column in candidates), last="or")
        raise NoflukeError(
            f"{found.source} has several columns that could be {role}. Pass {choices}."
        )
    return next(iter(candidates), None)


def _spread_column(found: Observations) -> str | None:
    if "sd" in found.layout.roles:
        column = found.layout.roles["sd"]
        if vocabulary.spread_kind(column) == "se":
            raise NoflukeError(
                f"'{column}' is named like a standard error, not a standard deviation. Leave out "
                f"{option('sd')} to have it converted, or rename it."
            )
        return column
    if twin := sd_beside(found.layout.columns[0], _unused(found, bool)):
        return twin
    # f1_std is no spread for accuracy.
    own = vocabulary.metric_words(found.score) | {"error"}
    spreads = _unused(
        found, lambda c: vocabulary.spread_kind(c) and vocabulary.metric_words(c) <= own
    )
    # Of several, the score's own stands next to it.
    columns = found.layout.table.columns
    beside = [after for own, after in pairwise(columns) if own == found.layout.columns[0]]
    if any(map(vocabulary.is_interval, beside)) and not any(map(vocabulary.usual_role, spreads)):
        return None
    if len({*map(vocabulary.spread_kind, spreads)}) == 1:
        spreads = [column for column in spreads if column in beside] or spreads
    return _one(found, "sd", [c for c in spreads if vocabulary.spread_kind(c) == "sd"] or spreads)


def _count_column(found: Observations) -> str | None:
    """bleu_count beside bleu_mean, or else a count for the whole row."""
    subject = vocabulary.subject(found.layout.columns[0])
    own = _unused(found, lambda c: vocabulary.words(c) in ((*subject, "count"), (*subject, "n")))
    if own and subject != vocabulary.words(found.layout.columns[0]):
        return own[0]
    return _one(found, "n", _unused(found, lambda c: vocabulary.usual_role(c) in ("n", "runs")))


def _spreads(found: Observations, column: str | None) -> Floats | None:
    table = found.layout.table
    if column is not None:
        return table.numbers(column)[found.rows()]
    parts = [table.spreads(name) for name in found.layout.columns]
    if all(part is None for part in parts):
        return None
    return np.concatenate([np.full(len(table), np.nan) if part is None else part for part in parts])


def _counts(
    found: Observations, column: str | None, request: Request, *, has_spreads: bool
) -> Ints:
    if column is not None:
        counts = found.layout.table.numbers(column)[found.rows()]
        _refuse(found, ~(counts >= 1) | (counts % 1 != 0), f"needs a whole number in '{column}'")
        return counts.astype(np.int64)
    if request.n is not None:
        return np.full(len(found.values), checks.whole_number(request.n, option("n"), at_least=1))
    if has_spreads:
        raise NoflukeError(
            f"{found.source} has a mean and a spread for each model, but not the number of runs "
            f"behind them. Pass it with {option('n')}."
        )
    raise one_score_a_model(found.source)


def _as_standard_deviations(
    found: Observations, spreads: Floats, column: str | None, counts: Ints
) -> tuple[Observations, Floats]:
    if column is None:
        guess = Guess(
            code="spread_taken_as_sd",
            message="The figure after each mean was taken as a standard deviation. If it is a "
            "standard error, give it in a column called se.",
            about="sd",
            taken="the figure after each mean",
            remedy=option("sd"),
        )
        return found.guessing(guess), spreads
    if vocabulary.spread_kind(column) != "se":
        return found, spreads
    return found.noting(
        "standard_errors_converted",
        f"'{column}' was read as standard errors, and multiplied by √n to give the sd.",
    ), spreads * np.sqrt(counts)


def _rates(
    found: Observations, counts: Ints, count_column: str | None
) -> tuple[Observations, Floats, float]:
    """The rates, and the value of a rate of one."""
    values, is_percent = found.values, found.is_percent
    needs_sd = NoflukeError(
        f"{found.source} gives {found.score} and n, but no spread. That is enough only for a rate, "
        "such as accuracy, on n test items. For a mean over n runs, add a column called sd."
    )
    counts_runs = count_column is not None and vocabulary.usual_role(count_column) == "runs"
    words = vocabulary.words(found.score)
    is_rate = vocabulary.is_rate(found.score)
    is_mean = "mean" in vocabulary.words(found.layout.columns[0]) and not is_rate
    if counts_runs or is_mean or not (is_rate or vocabulary.is_neutral(found.score)):
        raise needs_sd
    is_tally = not {"correct", "errors", "passed", "solved", "resolved"}.isdisjoint(words)
    if is_tally and not is_percent and np.all(values % 1 == 0):
        _refuse(found, (values < 0) | (values > counts), "has a count that is not between 0 and n")
        return found, values / counts, 1.0

    scale = 100.0 if is_percent or values.max() > 1 else 1.0
    _refuse(found, (values < 0) | (values > scale), "has a rate that is not between 0 and 100%")
    if scale == 100 and not is_percent and values.max() > 50:
        _refuse(found, (values > 0) & (values < 1), "seems to be a fraction among percentages")
    nearest = np.round(values / scale * counts) / counts * scale
    fits = np.abs(nearest - values) <= _last_digit(values)
    if not fits.all():
        if not is_rate or counts.min() < _FEWEST_TEST_ITEMS:
            raise needs_sd
        entry = int(fits.argmin())
        found = found.noting(
            "rate_does_not_fit_n",
            f"No count out of {counts[entry]:,} gives the {values[entry]:g} of "
            f"{found.describe(entry, ['model'])}. Check that n is the size of the test set.",
        )
    return found, values, scale


def _last_digit(values: Floats) -> float:
    """The unit of the last digit that any of the figures was printed with."""
    digits = next((d for d in range(6) if np.array_equal(np.round(values, d), values)), 6)
    return 10.0**-digits


def _refuse(found: Observations, faulty: Bools, fault: str) -> None:
    if faulty.any():
        entry = int(faulty.argmax())
        raise NoflukeError(
            f"{found.place(entry)}: {found.describe(entry, ['model'])} {fault}. Correct it, or "
            f"choose other models with {option('only')}."
        )
