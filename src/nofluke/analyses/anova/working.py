"""The working of an analysis of variance."""

import math
from collections.abc import Iterator

import numpy as np

from nofluke.analyses.anova.outcomes import Anova, AnovaTerm, PostHoc
from nofluke.core.working import Derivation, Hypothesis, Step, decision, tabulated
from nofluke.stats.working import critical_f

_MOST_TERMS = 7


def anova_working(anova: Anova) -> Iterator[Derivation]:
    for term in anova.terms[:_MOST_TERMS]:
        steps = list(_term(anova, term))
        if term is anova.terms[0] and len(anova.terms) > _MOST_TERMS:
            steps.insert(0, Step("Shown", f"the first {_MOST_TERMS} of {len(anova.terms):,} terms"))
        yield Derivation(
            f"the F test of {term.term}", steps, ("welch1951",) if anova.welch else ("fisher1925",)
        )
    if anova.post_hoc and not anova.effects:
        found = anova.post_hoc[0]
        title = f"{found.method.name} of {found.factor}"
        yield Derivation(title, list(_post_hoc(anova, found)), found.method.cites)


def _term(anova: Anova, term: AnovaTerm) -> Iterator[Step]:
    if len(term.factors) == 1:
        levels = next(factor.levels for factor in anova.factors if factor.name == term.term)
        yield from Hypothesis(groups=levels).stated()
    else:
        yield Step("Null hypothesis", "these factors do not interact")
    error = next(error for error in anova.errors if error.term == term.error)
    if len(anova.terms) == 1 and len(anova.errors) == 1:
        noise = "within"
        yield Step("SS between", "Σ n (level's mean − grand mean)²", term.ss)
        yield Step("SS within", "Σ (score − its level's mean)²", error.ss)
        yield Step("SS total", "SS between + SS within", term.ss + error.ss)
    else:
        noise = "error"
        yield Step(
            "SS between", f"what {term.term} adds to the fit (type {anova.ss_type})", term.ss
        )
        yield Step("SS error", error.term, error.ss)
        total = sum(each.ss for each in anova.terms) + sum(each.ss for each in anova.errors)
        yield Step("SS total", "of every term and error", total)
    yield Step("MS between", f"SS between / {term.df:,}", term.ms)
    yield Step(f"MS {noise}", f"SS {noise} / {error.df:,}", error.ms)
    if term.statistic is None or term.deciding_pvalue is None:
        yield Step("F", "undefined: no degrees of freedom, or no variation", term.pvalue)
        return
    formula = (
        "Welch's, with means weighted by n / s²" if anova.welch else f"MS between / MS {noise}"
    )
    yield Step("F", formula, term.statistic)
    epsilon = term.sphericity.gg_epsilon if term.sphericity else 1.0
    if term.sphericity:
        yield Step("ε", "Greenhouse-Geisser; multiplies both degrees of freedom", epsilon)
    yield critical_f((epsilon * term.df, epsilon * term.error_df), anova.alpha)
    yield decision(term.deciding_pvalue, anova.alpha)


def _post_hoc(anova: Anova, found: PostHoc) -> Iterator[Step]:
    pairs = found.pairs
    table: dict[str, object] = {
        "Pair": [f"{pair.a} − {pair.b}" for pair in pairs],
        "Difference": [pair.difference for pair in pairs],
    }
    family = None
    if found.method.key in ("tukey", "dunnett"):
        names = next(factor.levels for factor in anova.factors if factor.name == found.factor)
        a, b = np.array([(names.index(pair.a), names.index(pair.b)) for pair in pairs]).T
        family = getattr(anova.means[found.factor], found.method.key)(a, b)
        table["q" if family.is_range else "t"] = family.sizes()
    table["p"] = [pair.pvalue for pair in pairs]
    scale = "mean ranks" if found.on_ranks else "means"
    yield Step("Null hypothesis", "for each pair, the difference is 0")
    yield Step("Pairs", f"differences of {scale}; p allows for them all", tabulated(table))
    hypothesis = Hypothesis(a=pairs[0].a, b=pairs[0].b, alpha=anova.alpha)
    yield Step("Estimate", f"{hypothesis.difference}, the first pair", pairs[0].difference)
    if family is not None:
        yield from family.steps(0, hypothesis)
    elif math.isfinite(half_width := pairs[0].high - pairs[0].difference):
        yield Step("Critical difference", "half the pair's simultaneous interval", half_width)
    yield decision(pairs[0].pvalue, anova.alpha)
