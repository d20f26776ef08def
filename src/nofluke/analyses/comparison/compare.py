"""Compare a study's models, whatever its design."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from nofluke.analyses.comparison.caveats import (
    caveats_of_correction,
    caveats_of_sizes,
    not_compared,
)
from nofluke.analyses.comparison.outcomes import Comparison, Pair, Standing
from nofluke.core.arrays import Floats, Ints
from nofluke.core.charts import Chart
from nofluke.core.errors import NoflukeError
from nofluke.core.lazy import Lazy
from nofluke.core.progress import track
from nofluke.core.results import Interval, Posterior, bounds_of
from nofluke.designs import analysis_of
from nofluke.inference.analysis import Analysis
from nofluke.inference.contrasts import Contrasts
from nofluke.inference.family import (
    best_first,
    check_control,
    check_family,
    check_one_sided,
    family,
    planning_level,
)
from nofluke.inference.sample_size import smallest_gain, units_needed
from nofluke.inference.settings import ALONE, Settings
from nofluke.inference.study import Study
from nofluke.inference.verdicts import Evidence, Rulings, bounds, rank_ranges, rule, weigh


def compare_study(study: Study, settings: Settings) -> Comparison:
    check_family(study, settings)
    analysis = analysis_of(study, settings)
    check_control(analysis)
    estimates = analysis.estimates()
    order = best_first(analysis, estimates)
    picked = None
    if (settings.picked or study.searched) and len(order) > 1:
        from nofluke.analyses.comparison.picked import picked_winner

        picked = picked_winner(analysis, estimates, order)
    unpaired = Comparison(
        study=study,
        settings=settings,
        unit=analysis.unit,
        n=analysis.n,
        extent=analysis.extent(),
        estimand=analysis.estimand,
        models=_standings(analysis, estimates, order),
        supplement=analysis.supplement(order),
        picked=picked,
        unit_scores=analysis.unit_scores(),
        figures=Lazy(partial(_figures, study, settings, order)),
        caveats=study.caveats,
    )
    comparison = unpaired if len(order) == 1 else _with_pairs(unpaired, analysis, order)
    return _with_parts(comparison, analysis)


def _figures(study: Study, settings: Settings, order: Ints) -> Sequence[Chart]:
    return analysis_of(study, settings).figures(order)


def _standings(
    analysis: Analysis[Study], estimates: Sequence[Interval], order: Ints
) -> tuple[Standing, ...]:
    mean_ranks, sds = analysis.mean_ranks(), analysis.sds()
    return tuple(
        Standing(
            name=analysis.study.models[model],
            **bounds_of(estimates[model]),
            mean_rank=None if mean_ranks is None else float(mean_ranks[model]),
            sd=None if sds is None else float(sds[model]),
        )
        for model in order
    )


def _with_pairs(unpaired: Comparison, analysis: Analysis[Study], order: Ints) -> Comparison:
    study, settings = unpaired.study, unpaired.settings
    a, b = family(study, order, settings.baseline)
    contrasts = analysis.contrasts(a, b)
    check_one_sided(analysis, contrasts)
    evidence = weigh(contrasts, study.sign, settings.margin, settings.alternative)
    rulings = rule(evidence, contrasts, settings)

    bayes = None
    if settings.bayes:
        from nofluke.analyses.comparison.bayesian import bayesian_view

        bayes = bayesian_view(analysis, a, b, contrasts)
    pairs = _pairs(
        analysis, a, b, contrasts, evidence, rulings, bayes.posteriors if bayes else None
    )

    models = unpaired.models
    if settings.baseline is None:
        shown = rulings.adjusted_pvalue <= settings.alpha
        winners, losers = np.where(evidence.favours_a, [a, b], [b, a])[:, shown]
        highest, lowest = rank_ranges(winners, losers, len(order))
        models = tuple(
            replace(model, rank_low=int(highest[index]), rank_high=int(lowest[index]))
            for model, index in zip(models, order, strict=True)
        )
    return replace(
        unpaired,
        method=contrasts.method,
        simultaneous=contrasts.simultaneous,
        adjusted_confidence=1 - rulings.level,
        critical_difference=contrasts.critical_difference,
        models=models,
        omnibus=analysis.omnibus(),
        pairs=pairs,
        bayes=bayes,
        caveats=(
            *study.caveats,
            *caveats_of_correction(pairs, contrasts, evidence, settings),
            *caveats_of_sizes(pairs, study.sign),
            *analysis.caveats(a, b, contrasts),
            *(bayes.caveats if bayes else ()),
        ),
    )


def _pairs(
    analysis: Analysis[Study],
    a: Ints,
    b: Ints,
    contrasts: Contrasts,
    evidence: Evidence,
    rulings: Rulings,
    posteriors: Sequence[Posterior] | None,
) -> tuple[Pair, ...]:
    names, settings = analysis.study.models, analysis.settings
    low, high = adjusted = bounds(contrasts, settings, settings.alpha)
    if rulings.level != settings.alpha:
        adjusted = bounds(contrasts, settings, rulings.level)
    records = analysis.records(a, b)
    effect_sizes, details = analysis.effect_sizes(a, b), analysis.details(a, b)
    detectable, needed = _sensitivity(analysis, a, b, contrasts.estimate, rulings)
    return tuple(
        Pair(
            a=names[a[pair]],
            b=names[b[pair]],
            difference=float(contrasts.estimate[pair]),
            low=float(low[pair]),
            high=float(high[pair]),
            adjusted_low=float(adjusted[0][pair]),
            adjusted_high=float(adjusted[1][pair]),
            method=contrasts.method.key,
            pvalue=float(evidence.pvalue[pair]),
            adjusted_pvalue=float(rulings.adjusted_pvalue[pair]),
            verdict=rulings.verdicts[pair],
            record=None if records is None else tuple(records[pair].tolist()),
            effect_size=effect_sizes[pair],
            detectable=None if math.isnan(detectable[pair]) else float(detectable[pair]),
            n_needed=None if math.isnan(needed[pair]) else int(needed[pair]),
            posterior=posteriors[pair] if posteriors else None,
            details={key: estimates[pair] for key, estimates in details.items()},
        )
        for pair in range(len(a))
    )


def _sensitivity(
    analysis: Analysis[Study], a: Ints, b: Ints, observed: Floats, rulings: Rulings
) -> tuple[Floats, Floats]:
    """What each pair could have detected, and the data that each open one would need."""
    settings = analysis.settings
    level = planning_level(settings, len(a))
    detectable = smallest_gain(analysis.power_curves(a, b)[0], level=level, power=settings.power)
    needed = np.full(len(a), np.nan)
    # More data cannot show a difference on the side that a one-sided test ignores.
    side = {"less": -1, "greater": 1}.get(settings.alternative, 0)
    if np.any(
        still_open := (np.array(rulings.verdicts) == "inconclusive") & (side * observed >= 0)
    ):
        gain = np.full(len(a), settings.margin) if settings.margin else np.abs(observed)
        curve = analysis.power_curves(a[still_open], b[still_open])[0]
        needed[still_open] = units_needed(
            curve, gain[still_open], level=level, power=settings.power
        )
    return detectable, needed


def _with_parts(comparison: Comparison, analysis: Analysis[Study]) -> Comparison:
    studies = analysis.parts()
    parts, refusals = {}, {}
    for name, study in track(studies.items(), "Comparing each part", len(studies)):
        same_design = study.design == comparison.study.design
        settings = replace(
            comparison.settings,
            others=ALONE,
            bayes=False,
            test=comparison.settings.test if same_design else None,
        )
        try:
            parts[name] = compare_study(study, settings)
        except NoflukeError as error:
            refusals[name] = error
    caveats = comparison.caveats + not_compared(refusals)
    return replace(comparison, parts=parts, caveats=caveats)
