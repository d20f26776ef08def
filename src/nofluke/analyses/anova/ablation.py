"""An ablation: every factor is a component that is on or off."""

from collections.abc import Mapping

import numpy as np

from nofluke.analyses.anova.outcomes import Effect
from nofluke.columns.factors import FactorStudy
from nofluke.columns.switches import on_level
from nofluke.inference.contrasts import Method, StudentContrasts
from nofluke.stats.corrections import adjust
from nofluke.stats.families import Means

_METHOD = Method(key="t", name="t test")


def is_ablation(study: FactorStudy) -> bool:
    return all(on_level(factor.levels) is not None for factor in study.factors)


def component_effects(
    study: FactorStudy, means: Mapping[str, Means], alpha: float
) -> tuple[Effect, ...]:
    """On − off, averaged over the other components. None unless every one is determined."""
    if not is_ablation(study) or len(means) < len(study.factors):
        return ()
    ons = [np.array([on_level(factor.levels)]) for factor in study.factors]
    gaps = [means[f.name].tukey(on, 1 - on) for f, on in zip(study.factors, ons, strict=True)]
    estimate, error, df = np.array([(gap.estimate[0], gap.error[0], gap.df[0]) for gap in gaps]).T
    contrasts = StudentContrasts(method=_METHOD, estimate=estimate, error=error, df=df)
    low, high = contrasts.interval(1 - alpha)
    pvalues = np.minimum(2 * np.minimum(*contrasts.tails()), 1.0)
    rows = np.column_stack([estimate, low, high, pvalues, adjust(pvalues)]).tolist()
    return tuple(
        Effect(
            factor=factor.name, estimate=gap, low=lower, high=upper, pvalue=p, adjusted_pvalue=holm
        )
        for factor, (gap, lower, upper, p, holm) in zip(study.factors, rows, strict=True)
    )
