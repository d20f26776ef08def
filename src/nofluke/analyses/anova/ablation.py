"""An ablation: every factor is a component that is on or off."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from nofluke.analyses.anova.outcomes import Effect
from nofluke.columns.factor_tables import build_factor_study
from nofluke.columns.factors import Factor, FactorStudy
from nofluke.columns.keys import joint, key_of
from nofluke.columns.switches import on_level
from nofluke.inference.contrasts import Method, StudentContrasts
from nofluke.stats.corrections import adjust
from nofluke.stats.families import Means
from nofluke.table import Table

_METHOD = Method(key="t", name="t test")


class BlockFactor(Factor):
    """Blocks as one more main effect, which leaves configuration × block as the error."""


def is_ablation(study: FactorStudy) -> bool:
    return all(on_level(factor.levels) is not None for factor in _components(study))


def _components(study: FactorStudy) -> list[Factor]:
    return [factor for factor in study.factors if not isinstance(factor, BlockFactor)]


def partial_ablation(
    table: Table, score: str, factors: Sequence[str], block: str, missing: str
) -> FactorStudy | None:
    """None, unless only some configurations were run, each at most once in a block."""
    labels = [table.labels(table.find(name)) for name in (*factors, block)]
    *switches, blocks = map(key_of, labels)
    if not switches or any(on_level(each.names) is None for each in labels[:-1]):
        return None
    configurations = joint(*switches)
    is_full = configurations.size == 2 ** len(switches)
    if is_full or joint(configurations, blocks).size < len(table):
        return None
    study = build_factor_study(table, scores=[score], factors=[*factors, block], missing=missing)
    *components, last = study.factors
    return replace(
        study,
        factors=(*components, BlockFactor(name=last.name, levels=last.levels, within=False)),
        caveats=tuple(each for each in study.caveats if each.code != "fixed_datasets"),
    )


def component_effects(
    study: FactorStudy, means: Mapping[str, Means], alpha: float
) -> tuple[Effect, ...]:
    """On − off, averaged over the other components. Empty unless all can be estimated."""
    components = _components(study)
    if not is_ablation(study) or any(factor.name not in means for factor in components):
        return ()
    ons = [np.array([on_level(factor.levels)]) for factor in components]
    gaps = [means[f.name].tukey(on, 1 - on) for f, on in zip(components, ons, strict=True)]
    estimate, error, df = np.array([(gap.estimate[0], gap.error[0], gap.df[0]) for gap in gaps]).T
    contrasts = StudentContrasts(method=_METHOD, estimate=estimate, error=error, df=df)
    low, high = contrasts.interval(1 - alpha)
    pvalues = np.minimum(2 * np.minimum(*contrasts.tails()), 1.0)
    rows = np.column_stack([estimate, low, high, pvalues, adjust(pvalues)]).tolist()
    return tuple(
        Effect(
            factor=factor.name, estimate=gap, low=lower, high=upper, pvalue=p, adjusted_pvalue=holm
        )
        for factor, (gap, lower, upper, p, holm) in zip(components, rows, strict=True)
    )
