"""The document of `mixture`."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from nofluke.analyses.mixture.groups import Groups, sds_of
from nofluke.core.arrays import Floats
from nofluke.core.errors import counted, listing
from nofluke.mixture.intervals import INTERVAL_RESAMPLES, MixtureIntervals
from nofluke.mixture.selection import TEST_RESAMPLES
from nofluke.report import mixture_charts, numbers
from nofluke.report.document import Block, Cite, Document, Paragraph, sections_of
from nofluke.report.grid import Cell, Column, Columns, Grid, Row, numeric

_NOT_GROUPS = "A component need not be a real group: several also fit one that is not normal."
_COVARIANCES = {
    "full": "a covariance of its own for each",
    "tied": "one covariance for all",
    "diagonal": "uncorrelated columns within each",
    "spherical": "one variance for all columns within each",
}


def mixture_document(groups: Groups, *, full: bool) -> Document:
    intervals = groups.intervals
    sections: dict[str, list[Block]] = {
        "Components": [_with_intervals(groups, intervals) if intervals else _components(groups)],
        "Number of components": [*_candidates(groups), *_tests(groups)],
    }
    if full:
        sections["Components"].append(mixture_charts.data_chart(groups))
        sections["Convergence"] = [mixture_charts.trace_chart(groups)]
        sections["Number of components"] += mixture_charts.criteria_charts(groups)
    return Document(
        title=f"Gaussian mixture of {listing(groups.points.columns)}",
        facts=tuple(_facts(groups)),
        answer=_answer(groups),
        sections=sections_of(sections, full=full),
        caveats=groups.caveats,
        methods=_methods(groups) if full else None,
    )


def _model(groups: Groups) -> str:
    settings = groups.settings
    if settings.sigma is not None:
        spread = f"a known standard deviation of {listing(f'{sd:g}' for sd in settings.sigma)}"
    elif len(groups.points.columns) > 1:
        spread = _COVARIANCES[settings.covariance]
    else:
        spread = _COVARIANCES["tied" if settings.covariance == "tied" else "full"]
        spread = spread.replace("covariance", "variance")
    fixed = "" if settings.weights is None else "fixed weights and "
    return f"normal components, with {fixed}{spread}"


def _facts(groups: Groups) -> Iterator[tuple[str, str]]:
    fit = groups.fit
    yield "Data", f"{groups.points.table.source}: {counted(fit.n, 'row')}"
    yield "Model", _model(groups)
    if not fit.collapsed:
        steps = counted(fit.iterations, "step")
        yield "Log-likelihood", f"{fit.log_likelihood:.2f} after {steps} of EM"


def _answer(groups: Groups) -> str:
    fit, count = groups.fit, counted(groups.fit.components, "component")
    if fit.collapsed:
        return f"No sound fit of {count} was found. The table shows a collapsed one."
    answer = f"BIC favours {count}" if len(groups.candidates) > 1 else f"The fit has {count}"
    answer += f" for {listing(groups.points.columns)}"
    if fit.components == 1:
        return f"{answer}: a single normal distribution."
    if fit.components > 6:
        return f"{answer}."
    answer += f", with {listing(map(numbers.chance, fit.weights))} of the rows"
    if len(groups.points.columns) > 1:
        return f"{answer}."
    means = (numbers.fixed(mean, _places(groups, 0)) for mean in fit.means[:, 0])
    return f"{answer}, centred on {listing(means)}."


def _places(groups: Groups, column: int) -> int:
    """As many as the means' intervals would support if every row's component were known."""
    fit, spread = groups.fit, float(np.ptp(groups.points.values[:, column]))
    return numbers.places_for([] if fit.collapsed else 4 * groups.mean_errors[:, column], spread)


def _weight_places(groups: Groups) -> int:
    return max(numbers.places_for([2 / math.sqrt(groups.fit.n)]), 2)


def _components(groups: Groups) -> Grid:
    fit, names = groups.fit, groups.points.columns
    places = [_places(groups, column) for column in range(len(names))]
    rows, sds = list(product(range(fit.components), range(len(names)))), sds_of(fit)
    columns: Columns = {
        Column("Component"): [str(c + 1) for c, _ in rows],
        numeric("Weight"): [Cell.fixed(fit.weights[c], _weight_places(groups)) for c, _ in rows],
    }
    if len(names) > 1:
        columns[Column("Column")] = [names[i] for _, i in rows]
    columns[numeric("Mean")] = [Cell.fixed(fit.means[c, i], places[i]) for c, i in rows]
    columns[numeric("SD")] = [Cell.fixed(sds[c, i], places[i]) for c, i in rows]
    return Grid.by_column("components", columns, _NOT_GROUPS if fit.components > 1 else "")


def _with_intervals(groups: Groups, intervals: MixtureIntervals) -> Grid:
    fit, names, level = groups.fit, groups.points.columns, numbers.percent(intervals.confidence)

    def row(c: int, name: str, value: float, ends: Floats, places: int) -> Row:
        span = numbers.span(ends[0], ends[1], places) if ends[0] < ends[1] else "fixed"
        return str(c + 1), name, Cell.fixed(value, places), span

    rows, sds, sd_ends = [], sds_of(fit), sds_of(intervals)
    for c in range(fit.components):
        rows.append(row(c, "Weight", fit.weights[c], intervals.weights[c], _weight_places(groups)))
        for i, name in enumerate(names):
            of, places = f" of {name}" if len(names) > 1 else "", _places(groups, i)
            rows.append(row(c, f"Mean{of}", fit.means[c, i], intervals.means[c, i], places))
            rows.append(row(c, f"SD{of}", sds[c, i], sd_ends[c, i], places))
    titles = "Estimate", f"{level} interval"
    columns = Column("Component"), Column("Parameter"), *map(numeric, titles)
    note = "Bootstrap intervals, which take the number of components as known."
    return Grid.by_row("components", columns, rows, note, _NOT_GROUPS)


def _candidates(groups: Groups) -> Iterator[Grid]:
    fits, fields = groups.candidates, ("log_likelihood", "bic", "aic", "icl")
    if len(fits) < 2:
        return
    lowest = {field: min(getattr(fit, field) for fit in fits) for field in fields[1:]}

    def cell(field: str, value: float) -> Cell:
        return Cell(numbers.fixed(value, 1), value, strong=value == lowest.get(field))

    collapsed = ("collapsed", *[numbers.NOT_AVAILABLE] * 3)
    titles = ("Components", "Log-likelihood", "BIC", "AIC", "ICL")
    yield Grid(
        name="selection",
        columns=tuple(map(numeric, titles)),
        rows=tuple(
            (
                Cell(str(fit.components), fit.components, strong=fit is groups.fit),
                *(collapsed if fit.collapsed else (cell(f, getattr(fit, f)) for f in fields)),
            )
            for fit in fits
        ),
        caption="Lower criteria are better. AIC tends to choose too many components, and ICL "
        "counts only those that stand apart.",
    )


def _tests(groups: Groups) -> Iterator[Grid]:
    if groups.tests:
        samples = groups.settings.resamples_or(TEST_RESAMPLES)
        yield Grid(
            name="tests",
            columns=(Column("Components"), numeric("Statistic"), numeric("p")),
            rows=[
                (f"{k - 1} against {k}", Cell.significant(test.statistic), Cell.pvalue(test.pvalue))
                for k, test in groups.tests.items()
            ],
            caption=f"Likelihood-ratio tests, each on {counted(samples, 'sample')} from the "
            f"smaller mixture, so p is at least 1/{samples + 1:,}. A small p favours the larger.",
        )


def _methods(groups: Groups) -> Paragraph:
    settings = groups.settings
    parts: list[str | Cite] = [
        f"To {counted(groups.fit.n, 'observation')} we fitted a mixture of {_model(groups)}, by "
        "expectation-maximisation",
        Cite("dempster1977"),
        f", keeping the best of {counted(settings.restarts, 'k-means++ start')} and replacing "
        "those in which a component collapsed.",
    ]
    if len(groups.candidates) > 1:
        parts.append(f" The number of components, from 1 to {len(groups.candidates)}, was chosen")
        parts += [" by BIC", Cite("schwarz1978"), "."]
    if groups.tests:
        samples = counted(settings.resamples_or(TEST_RESAMPLES), "sample")
        parts.append(f" Likelihood-ratio tests used a parametric bootstrap of {samples}.")
    if groups.intervals:
        resamples = counted(settings.resamples_or(INTERVAL_RESAMPLES), "resample")
        parts.append(f" Intervals are percentiles of the fits to {resamples} of the observations.")
    return Paragraph(*parts)
