"""The study of results in time, and its builder."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nofluke.columns.completeness import complete
from nofluke.columns.keys import grouped, joint
from nofluke.columns.observations import Observations
from nofluke.columns.request import Request
from nofluke.columns.times import DAY, Times, time_labels
from nofluke.columns.truth import Truth
from nofluke.columns.unlabelled_rows import BY_POSITION
from nofluke.core import checks
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError, counted, listing
from nofluke.core.questions import Choice, Question
from nofluke.core.remedies import option
from nofluke.inference.study import Study
from nofluke.stats.metrics import MEAN, SummedMetric
from nofluke.stats.series import FEWEST_TIMES

_UNITS = ("dataset", "item", "fold", "time")


@dataclass(frozen=True, kw_only=True, eq=False)
class SeriesStudy(Study):
    """Models scored at the same ordered times."""

    design = "series"

    runs: tuple[Floats, ...]  # each model's runs × times. A row's mean is the run's score.
    estimand: str  # mean, or the name of a metric that is no mean
    times: Times  # with a code for each time
    per_time: float  # how many scores of a model there are at a time, on average
    horizon: int | None  # as the user gave it
    furthest_ahead: int  # in times after a cutoff, or 1 where there are no cutoffs
    wants_confidence_set: bool

    @cached_property
    def scores(self) -> Floats:
        """Models × times, averaged over runs."""
        return np.array([runs[0] if len(runs) == 1 else runs.mean(axis=0) for runs in self.runs])


def series_study(found: Observations, request: Request) -> SeriesStudy:
    found = complete(found, _UNITS, within=["run"], drop=request.missing == "drop")
    times = _times(found)
    if len(times.names) < FEWEST_TIMES:
        raise _too_short(found, len(times.names))
    if (horizon := request.own.get("horizon")) is not None:
        horizon = checks.whole_number(horizon, option("horizon"), at_least=1)
    is_mean = found.truth is None or found.truth.metric.item_score is not None
    found = _noting_repeats(_noting_gaps(found, times))
    run = found.key("model", "run")
    counts = np.bincount(found.keys["model"].codes[run.members()])
    return SeriesStudy(
        **found.study_fields(),
        runs=tuple(np.split(_scores(found), np.cumsum(counts)[:-1])),
        estimand="mean" if is_mean else found.score,
        times=times,
        per_time=len(found.values) / run.size / len(times.names),
        horizon=horizon,
        furthest_ahead=_furthest_ahead(found),
        wants_confidence_set=bool(request.own.get("confidence_set")),
    )


def _too_short(found: Observations, times: int) -> NoflukeError:
    """Many series with one short hold-out can be the units instead."""
    problem = (
        f"{found.source} has {counted(times, 'time')}, and a series needs at least "
        f"{FEWEST_TIMES} to show how its scores persist."
    )
    if found.key("dataset").size < FEWEST_TIMES:
        return NoflukeError(f"{problem} Give a longer period.")
    by_series = {"design": "items", "cluster": found.layout.roles["dataset"]}
    choice = Choice(by_series, "if the series err independently of each other")
    return Question(problem, [choice], otherwise="If they do not, give a longer period.")


def _times(found: Observations) -> Times:
    """Those that are left once gaps are dropped."""
    whole, kept = found.layout.keys["time"], found.keys["time"]
    if not isinstance(whole, Times):  # the design was named, and rows are only numbered
        table, column = found.layout.table, found.layout.roles["time"]
        moments = np.arange(1.0, len(whole.names) + 1)
        if column in table.columns:
            moments = time_labels(table, column).moments
        whole = Times(whole.codes, whole.names, moments, False)
    codes = np.arange(len(kept.names))
    places = codes if found.cells is None else whole.codes[found.cells[found.key("time").members()]]
    return Times(codes, kept.names, whole.moments[places], whole.are_dates)


def _scores(found: Observations) -> Floats:
    truth, values = found.truth, found.values
    labels = values if truth is None else _actual_values(found, truth)
    if truth is None or truth.metric.item_score:
        if truth and truth.metric.item_score:
            values = truth.metric.item_score(labels, values)
        run, time = found.key("model", "run"), found.key("time")
        if len(values) == run.size * time.size:
            scores = np.empty((run.size, time.size))
            scores[run.codes, time.codes] = values
            return scores
        return _pseudo_values(found, MEAN, labels, values)
    if truth.metric.sums is None:
        raise NoflukeError(
            f"{found.score} does not add up over times, so it has no test for a series. Choose a "
            f"loss with {option('metric')}, give a score for each period, or pass "
            f"{option('design', 'items')} if the rows are independent."
        )
    return _pseudo_values(found, truth.metric.sums, labels, values)


def _pseudo_values(
    found: Observations, metric: SummedMetric, labels: Floats, values: Floats
) -> Floats:
    """The jackknife's, about the pooled score. With equal counts, each time's own mean."""
    time, scores = found.key("time"), []
    for entries in grouped(np.arange(len(values)), found.key("model", "run")):
        tallies = metric.tallies(labels[entries], values[entries]).tocoo()
        width = tallies.shape[1]
        cells = time.codes[entries][tallies.row].astype(np.int64) * width + tallies.col
        sums = np.bincount(cells, tallies.data, time.size * width).reshape(-1, width)
        total = sums.sum(axis=0)
        without = metric.from_sums(total - sums)
        scores.append(metric.from_sums(total) + (time.size - 1) * (without.mean() - without))
    return np.array(scores)


def _actual_values(found: Observations, truth: Truth) -> Floats:
    """For each forecast. Models on rows of their own must agree on what happened."""
    if not found.layout.model_columns and found.cells is None:
        return np.tile(truth.labels, len(found.layout.columns))
    labels, unit = truth.labels[found.rows()], found.key(*_UNITS)
    example = unit.members()[unit.codes]
    if (clash := ~np.isclose(labels, labels[example], rtol=1e-5, atol=0)).any():
        entry = int(clash.argmax())
        raise NoflukeError(
            f"The actual value for {found.describe(entry, _UNITS)} differs between "
            f"{found.place(example[entry])} and {found.place(entry)}. Models must be scored on "
            "the same values: check that their forecasts are not shifted in time."
        )
    return labels


def _furthest_ahead(found: Observations) -> int:
    if "fold" not in found.keys:
        return 1
    window = found.key("dataset", "fold")
    cells = joint(window, found.key("time")).members()
    return int(np.bincount(window.codes[cells]).max())


def _noting_gaps(found: Observations, times: Times) -> Observations:
    moments = times.moments
    if times.are_dates:
        days = (moments // DAY).astype("datetime64[D]")
        if np.is_busday(days).all():  # a weekend is no gap in trading days
            moments = DAY * np.busday_count(days[0], days) + moments % DAY
    steps = np.diff(moments) / np.median(np.diff(moments))
    gaps, is_regular = np.flatnonzero(steps > 1.5), np.mean(np.abs(steps - 1) < 0.15) > 0.5
    if not (len(gaps) and is_regular) or found.gone("time"):
        return found
    longest = gaps[steps[gaps].argmax()]
    return found.noting(
        "time_gaps",
        f"The times have {counted(len(gaps), 'gap')}{', the longest' * (len(gaps) > 1)} between "
        f"{times.names[longest]} and {times.names[longest + 1]}. Times on either side of a gap "
        "were taken as neighbours.",
    )


def _noting_repeats(found: Observations) -> Observations:
    if found.layout.roles.get("item") != BY_POSITION:
        return found
    repeated = np.flatnonzero(found.key("time").counts() > found.key("model", "run").size)
    names = (found.keys["time"].names[code] for code in repeated)
    return found.noting(
        "times_repeated",
        f"Several rows share a time, and were pooled there: {listing(names, most=3)}.",
    )
