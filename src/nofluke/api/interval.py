"""nofluke.interval: how well one number is known."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from nofluke.analyses.interval.estimation import estimate_from_counts, estimate_from_scores
from nofluke.analyses.interval.findings import (
    Estimation,
    JudgedMean,
    Mean,
    MetricScore,
    Rate,
    RateDifference,
    UniformLocation,
)
from nofluke.analyses.interval.metric import estimate_by_design
from nofluke.analyses.interval.named_distributions import estimate_from_distribution
from nofluke.analyses.interval.settings import IntervalSettings
from nofluke.analyses.interval.working import interval_working
from nofluke.api.commands import INTERVAL
from nofluke.api.keywords import takes
from nofluke.api.options import normalised, reading_from, table_from, with_gold
from nofluke.api.result import Provenance, Records, Result
from nofluke.columns.one_model import one_models_scores
from nofluke.columns.request import Request
from nofluke.core import checks, limits
from nofluke.core.errors import NoflukeError
from nofluke.core.options import options_of, values_for
from nofluke.core.remedies import option
from nofluke.core.results import Caveat, Interval, plain
from nofluke.core.streams import recordable
from nofluke.core.working import Derivation
from nofluke.designs.build import order_columns
from nofluke.designs.choice import request_from
from nofluke.report.document import Document
from nofluke.report.interval import interval_document
from nofluke.stats.proportions import checked_counts
from nofluke.table import Table

_FOR_SCORES = (*options_of(Request), "gold", "time", "sheet", "decimal", "sigma", "uniform_width")
_FOR_ORDER = ("time", "step", "at", "window")
_FOR_METRICS = ("metric", "label", "labels", "prediction", "positive")


class IntervalResult(Result[Estimation]):
    """An estimate and its bounds. `to_dict()` and the tables hold the rest."""

    @property
    def estimate(self) -> float:
        return self._found.finding.interval.estimate

    @property
    def low(self) -> float:
        return self._found.finding.interval.low

    @property
    def high(self) -> float:
        return self._found.finding.interval.high

    def _json(self) -> dict[str, Any]:
        estimation, finding = self._found, self._found.finding
        scores, bayes, check = estimation.scores, estimation.bayes, estimation.central_limit
        tables = self._records()
        content = {
            **tables["interval"][0],
            "score": scores and scores.name,
            "model": (scores and scores.model) or None,
            "unit": scores and (scores.unit if scores.clusters is None else "cluster"),
            "sigma": finding.sigma if isinstance(finding, Mean) else None,
            "uniform_width": finding.width if isinstance(finding, UniformLocation) else None,
            "resamples": finding.resamples,
            "random_seed": self.provenance.seed,
            "methods": tables.get("methods"),
            "rates": tables.get("rates"),
            "posterior": bayes and tables["posterior"][0],
            "central_limit": check
            and {key: v for key, v in vars(check).items() if key not in ("percentiles", "caveats")},
            **(finding.judge.json if isinstance(finding, JudgedMean) else {}),
            "caveats": estimation.caveats,
        }
        if isinstance(finding, MetricScore):
            content |= {"score": finding.score, "model": finding.model, "unit": finding.unit}
        return content

    def _document(self, *, full: bool) -> Document:
        return interval_document(self._found, full=full)

    def _working(self) -> Iterable[Derivation]:
        return interval_working(self._found)

    def _records(self) -> dict[str, Records]:
        estimation, finding = self._found, self._found.finding
        summary = {
            "estimand": finding.estimand,
            **_record(finding.interval),
            "alternative": estimation.alternative,
            "n": finding.n,
            "standard_error": finding.standard_error,
            "coverage": finding.chosen.coverage if isinstance(finding, Rate) else None,
            "pvalue": finding.pvalue if isinstance(finding, RateDifference) else None,
        }
        tables: dict[str, Records] = {"interval": [summary]}
        if isinstance(finding, Rate):
            tables["methods"] = [
                _record(
                    m.interval, coverage=m.coverage, coverage_at_estimate=m.coverage_at_estimate
                )
                for m in finding.methods
            ]
        if isinstance(finding, UniformLocation):
            certain = _record(finding.certain, method="certain")
            tables["methods"] = [certain, *map(_record, finding.methods)]
        if isinstance(finding, RateDifference):
            rates = zip(finding.rates, finding.counts, finding.sizes, strict=True)
            tables["rates"] = [_record(rate, errors=count, n=n) for rate, count, n in rates]
        if bayes := estimation.bayes:
            within = {"within_confidence_interval": bayes.within_confidence_interval}
            tables["posterior"] = [_record(bayes.credible, prior=bayes.prior, **within)]
        if check := estimation.central_limit:
            tables["central_limit"] = plain(check.sizes)
        return tables


def _record(interval: Interval, **more: object) -> dict[str, Any]:
    return {key: value for key, value in vars(interval).items() if key != "caveats"} | more


@takes(INTERVAL)
def interval(data: object = None, **options: Any) -> IntervalResult:
    """An interval for an error rate, the difference of two, or one model's mean score or metric.

    Parameters
    ----------
    data : path, frame, mapping or sequence of numbers, optional
        One model's scores or predictions. Without them, give `errors` and `n`.
    {options}

    Returns
    -------
    IntervalResult
        It has `estimate`, `low` and `high`.

    Examples
    --------
    >>> rate = interval(errors=12, n=40)
    >>> round(rate.low, 3), round(rate.high, 3)
    (0.181, 0.454)
    """
    seed = recordable(INTERVAL.value(options, "rng"))
    settings = IntervalSettings(**normalised(values_for(IntervalSettings, options)), seed=seed)
    if settings.confidence != 1 or settings.uniform_width is None:
        checks.probability(settings.confidence, option("confidence"))
    limits.RESAMPLES.check(checks.whole_number(settings.resamples, option("resamples"), at_least=2))
    checks.sidedness(settings.alternative)
    table, values, errors, n = None, options.get("value"), options.get("errors"), options.get("n")
    if values is not None and (data is not None or errors is not None or n is not None):
        raise NoflukeError(f"{option('value')} takes the place of a file or counts. Give just one.")
    is_metric = any(name in options for name in _FOR_METRICS)
    is_by_design = is_metric or any(name in options for name in _FOR_ORDER)
    if not is_by_design and (unused := [n for n in ("only", "design") if n in options]):
        raise NoflukeError(f"Here {option(unused[0])} is for predictions. Add {option('metric')}.")
    if is_by_design and data is not None:
        if asked := _for_independent_scores(options):
            subject = "a metric" if is_metric else "times or steps"
            raise NoflukeError(f"{option(asked[0])} has no use with {subject}. Leave it out.")
        table = table_from(data, options)
        estimation = _by_design(table, options, settings)
    elif settings.distribution is not None:
        if data is not None or len(sizes := np.ravel(np.array(n, dtype=object)).tolist()) > 1:
            raise NoflukeError(f"{option('distribution')} takes no file, and one {option('n')}.")
        _refuse(options, ["errors", "value", "method", *_FOR_SCORES], option("distribution"))
        estimation = estimate_from_distribution(settings.distribution, sizes[0], settings)
    elif settings.rate is not None:
        raise NoflukeError(f"{option('rate')} needs {option('distribution', 'bernoulli')}.")
    elif values is not None:
        _refuse(options, (*_FOR_METRICS, *_FOR_ORDER), option("value"))
        numbers = checks.finite_array(np.ravel(values), option("value"))
        typed = table_from({"value": numbers}, options)
        scores = one_models_scores(typed, request_from(options))
        estimation = estimate_from_scores(replace(scores, source="the input"), settings)
    elif data is None:
        counts = _counts(errors, n)
        _refuse(options, _FOR_SCORES, f"{option('errors')} and {option('n')}")
        estimation = estimate_from_counts(*counts, settings)
    elif errors is None and n is None:
        table = table_from(_as_columns(data), options)
        estimation = _of_scores(table, options, settings)
    else:
        raise NoflukeError(
            f"Give a file of scores, or {option('errors')} and {option('n')}, but not both."
        )
    used = seed if estimation.finding.resamples or estimation.central_limit else None
    provenance = Provenance.of("interval", options, data=data, table=table, seed=used)
    return IntervalResult(_found=estimation, provenance=provenance)


def _by_design(table: Table, options: Mapping[str, Any], settings: IntervalSettings) -> Estimation:
    return estimate_by_design(reading_from(table, {**options, "alone": True}), settings)


def _of_scores(table: Table, options: Mapping[str, Any], settings: IntervalSettings) -> Estimation:
    """Rows in order of time or of training are not independent, so their design judges them."""
    scores = one_models_scores(*with_gold(table, request_from(options)))
    order = order_columns(table, request_from({**options, "alone": True}))
    # Beside named items or clusters, a date says only when each was scored.
    is_stamp = "step" not in order and (scores.unit == "item" or scores.clusters is not None)
    if not order or is_stamp:
        return estimate_from_scores(scores, settings)
    role, column = next(iter(order.items()))
    if asked := _for_independent_scores(options):
        remedy = f"Leave out {option(asked[0])}"
    elif role != "step" and np.isin(scores.values, (0, 1)).all():  # a t interval leaves 0 to 1
        remedy = f"Pass {option(role, column)}"
    else:
        return _by_design(table, options, settings)
    caveat = Caveat(
        code="rows_pooled",
        message=f"The rows are ordered by '{column}', and were pooled as if they were not. "
        f"{remedy} to allow for that.",
    )
    return estimate_from_scores(replace(scores, caveats=(caveat, *scores.caveats)), settings)


def _for_independent_scores(options: Mapping[str, Any]) -> list[str]:
    names = ("errors", "n", "gold", *options_of(IntervalSettings))
    shared = ("confidence", "alternative", "resamples")
    return [name for name in names if options.get(name) and name not in shared]


def _refuse(options: Mapping[str, Any], names: Iterable[str], subject: str) -> None:
    if unused := [name for name in names if name in options and name != "n"]:
        raise NoflukeError(f"{option(unused[0])} is for a file of scores, not for {subject}.")


def _counts(errors: object, n: object) -> tuple[list[int], list[int]]:
    if errors is None or n is None:
        raise NoflukeError(
            f"Give {option('errors')} and {option('n')}, as in {option('errors', 12)} "
            f"{option('n', 40)}, scores with {option('value')}, or a file with {option('score')}."
        )
    counts, sizes = (np.ravel(np.array(value, dtype=object)).tolist() for value in (errors, n))
    if len(counts) not in (1, 2) or len(sizes) not in (1, len(counts)):
        raise NoflukeError(
            f"Give {option('errors')} once for a rate or twice for a difference, and "
            f"{option('n')} once or as often. For more models, use nofluke compare."
        )
    checked = [
        checked_counts(count, size, (option("errors"), option("n")))
        for count, size in zip(counts, sizes * 2, strict=False)
    ]
    return [count for count, _ in checked], [size for _, size in checked]


def _as_columns(data: object) -> object:
    """A plain sequence of numbers is one column of scores."""
    is_series = len(getattr(data, "shape", ())) == 1 and isinstance(data, Iterable)
    is_list = isinstance(data, list | tuple) and all(
        isinstance(entry, int | float | np.number | np.bool_ | None) for entry in data
    )
    return {"score": data} if is_series or is_list else data
