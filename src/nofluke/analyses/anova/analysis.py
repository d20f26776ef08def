"""Analysis of variance: from a study of factors to its tests, comparisons and caveats."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nofluke.analyses.anova.ablation import component_effects, is_ablation
from nofluke.analyses.anova.caveats import caveats_of
from nofluke.analyses.anova.levels import compare_levels, marginal_means
from nofluke.analyses.anova.outcomes import Anova, AnovaTerm, Profile, ReducedModel
from nofluke.analyses.anova.settings import AnovaSettings
from nofluke.analyses.anova.table import f_test, tabulate
from nofluke.columns.factors import Factor, FactorStudy
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError
from nofluke.core.remedies import option
from nofluke.core.results import Caveat
from nofluke.stats.cell_models import Term
from nofluke.stats.factorial import Factorial, factorial_anova
from nofluke.stats.group_summaries import cell_means
from nofluke.stats.one_way import one_way_anova
from nofluke.stats.student import t_critical


def analyse_variance(study: FactorStudy, settings: AnovaSettings) -> Anova:
    if settings.order is None and is_ablation(study) and study.empty_cells():
        # Leaving out one component at a time cannot show their interactions.
        settings = replace(settings, order=1)
    order = int(settings.order or len(study.factors))
    shape = [len(factor.levels) for factor in study.between]
    fit = factorial_anova(study.values, study.codes, shape, order=order, ss_type=settings.ss_type)
    if settings.ss_type == 3 and fit.order > 1 and not fit.strata[()].full_rank:
        raise NoflukeError(
            "Type III sums of squares are undefined where cells are empty: there are no scores "
            f"for {study.empty_cells()}. Use {option('ss_type')} 2, or {option('order')} 1."
        )
    terms, errors = tabulate(study, fit, settings.alpha)
    welch_caveats: tuple[Caveat, ...] = ()
    if settings.welch:
        terms, welch_caveats = _with_welch_test(study, terms[0], settings.alpha)
    post_hoc, skipped = compare_levels(study, fit, settings)
    means = {f.name: own for f in study.factors if (own := marginal_means(study, fit, f))}
    residuals = fit.scores.unit * fit.residuals
    caveats = (*study.caveats, *caveats_of(study, fit, terms, post_hoc, settings), *skipped)
    return Anova(
        scores=study.scores,
        factors=study.factors,
        block=study.block,
        n=len(study.values),
        averaged=study.averaged,
        balanced=fit.layout.balanced,
        ss_type=int(settings.ss_type),
        welch=settings.welch,
        alpha=float(settings.alpha),
        terms=terms,
        errors=errors,
        omissions=_reduced_models(study, fit, order, settings.ss_type),
        post_hoc=post_hoc,
        means=means,
        effects=() if settings.welch else component_effects(study, means, settings.alpha),
        profiles=tuple(_profiles(study, fit, settings.alpha)),
        fitted=(study.values - residuals).ravel(),
        residuals=residuals.ravel(),
        caveats=tuple(dict.fromkeys((*caveats, *welch_caveats))),
    )


def _with_welch_test(
    study: FactorStudy, term: AnovaTerm, alpha: float
) -> tuple[tuple[AnovaTerm], tuple[Caveat, ...]]:
    test = one_way_anova(study.groups(option("welch", True), at_least=2), equal_var=False)
    tested = replace(
        term,
        statistic=None if term.statistic is None else test.statistic,
        pvalue=test.pvalue,
        significant=test.pvalue <= alpha,
        error_df=test.df[1],
    )
    return (tested,), test.caveats


def _reduced_models(
    study: FactorStudy, fit: Factorial, order: int, ss_type: int
) -> tuple[ReducedModel, ...]:
    """The first factor's test as fitted, then without each other factor or the blocks."""

    def first_test(without: str | None, model: Factorial, within: Term = ()) -> ReducedModel:
        stratum = model.strata[within]
        statistic, pvalue = f_test(stratum.effects[() if within else (0,)], stratum.error)
        return ReducedModel(
            without=without,
            error_ms=stratum.error.ms * model.scores.unit * model.scores.unit,
            error_df=stratum.error.df,
            statistic=statistic,
            pvalue=pvalue,
        )

    if not study.between:
        shape = study.values.shape[1:]
        codes = np.indices(study.values.shape)[1:].reshape(len(shape), -1).T
        pooled = factorial_anova(study.values.ravel(), codes, shape, order=order, ss_type=ss_type)
        return first_test(None, fit, (0,)), first_test(study.block, pooled)
    if study.factors[0].within or len(study.between) == 1:
        return ()
    rows = [first_test(None, fit)]
    for place, factor in enumerate(study.between[1:], start=1):
        smaller = factorial_anova(
            study.values,
            np.delete(study.codes, place, axis=1),
            np.delete(fit.layout.shape, place).tolist(),
            order=fit.order,
            ss_type=ss_type,
        )
        rows.append(first_test(factor.name, smaller))
    return tuple(rows)


def _profiles(study: FactorStudy, fit: Factorial, alpha: float) -> Iterator[Profile]:
    """The first factor against each other one, and against the blocks."""
    first, *others = study.factors
    layout, axes = fit.layout, (*study.between, *study.within)
    grid = np.full((*layout.shape, *study.values.shape[1:]), np.nan)
    means = cell_means(study.values.reshape(len(study.values), -1), fit.cell_of, layout.counts)
    places, shares = layout.places(tuple(range(len(layout.shape)))), grid.copy()
    grid.reshape(-1, means.shape[1])[places] = means
    shares.reshape(-1, means.shape[1])[places] = 1 / layout.counts[:, None]

    def half_width(*factors: Factor) -> float:
        """Of one score's interval, by the error that tests these factors together."""
        error = fit.strata[tuple(i for i, f in enumerate(study.within) if f in factors)].error
        return float(t_critical(error.df, alpha / 2) * np.sqrt(error.ms)) * fit.scores.unit

    for other in others:
        kept = axes.index(other), axes.index(first)
        filled = _margin(np.isfinite(grid) * 1.0, *kept)
        cells = filled * grid.size / (len(first.levels) * len(other.levels))
        spreads = np.sqrt(_margin(shares, *kept) / np.maximum(cells, 1))
        means, half_widths = _margin(grid, *kept), half_width(first, other) * spreads
        yield Profile(across=first, lines=other, means=means, half_widths=half_widths)
    if first.within and study.block is not None:
        blocks = Factor(name=study.block, levels=study.blocks, within=False)
        means = _margin(study.values, 0, 1)
        half_widths = np.full(
            means.shape, half_width(first) * np.sqrt(means.size / study.values.size)
        )
        yield Profile(across=first, lines=blocks, means=means, half_widths=half_widths)


def _margin(grid: Floats, rows: int, columns: int) -> Floats:
    """The mean of the cells that hold scores, over every other axis."""
    table = np.moveaxis(grid, (rows, columns), (0, 1))
    table = table.reshape(*table.shape[:2], -1)
    filled = np.isfinite(table).sum(axis=2)
    return np.asarray(np.nansum(table, axis=2) / np.where(filled > 0, filled, np.nan))
