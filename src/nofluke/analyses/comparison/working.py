"""The working of a comparison or a gate: its own analysis, run again with the same seed."""

from collections.abc import Iterator
from dataclasses import replace

from nofluke.analyses.comparison.outcomes import Comparison, Pair, indices
from nofluke.analyses.gate import Gate
from nofluke.core.remedies import as_flags, option
from nofluke.core.results import Interval, recipe_of
from nofluke.core.working import Derivation, Hypothesis, Step, decision
from nofluke.designs import analysis_of
from nofluke.inference.analysis import Analysis, Omnibus
from nofluke.inference.contrasts import Contrasts
from nofluke.inference.study import Study
from nofluke.inference.working import pair_steps
from nofluke.stats.working import d_step

MOST_PAIRS = 3


def comparison_working(comparison: Comparison) -> Iterator[Derivation]:
    study, settings, pairs = comparison.study, comparison.settings, comparison.pairs
    analysis = analysis_of(study, settings)
    if not pairs:
        yield _lone(comparison)
        return
    if comparison.omnibus and len(study.models) > 2:
        yield _omnibus(analysis, comparison.omnibus)
    a, b = indices(study, ((pair.a, pair.b) for pair in pairs))
    contrasts = analysis.contrasts(a, b)
    tails = contrasts.tails()
    for place, pair in enumerate(pairs[:MOST_PAIRS]):
        hypothesis = Hypothesis(
            a=pair.a, b=pair.b, alpha=settings.alpha, alternative=settings.alternative
        )
        steps = [
            *(_cut(len(pairs)) if place == 0 else ()),
            *pair_steps(analysis, contrasts, place, hypothesis, tails),
            *_ruling(comparison, pair),
        ]
        yield Derivation(f"{pair.a} against {pair.b}", steps, _cites(contrasts))


def _cites(contrasts: Contrasts) -> tuple[str, ...]:
    return contrasts.method.cites or contrasts.source


def _lone(comparison: Comparison) -> Derivation:
    (model,) = comparison.models
    steps = [
        Step("n", comparison.extent, comparison.n),
        Step("Estimate", comparison.estimand.models, model.estimate),
    ]
    return Derivation(model.name, steps)


def _omnibus(analysis: Analysis[Study], omnibus: Omnibus) -> Derivation:
    hypothesis = Hypothesis(groups=analysis.study.models, alpha=analysis.settings.alpha)
    steps = hypothesis.stated()
    if omnibus.test is None:
        steps.append(Step("Statistic", omnibus.method.name, omnibus.statistic))
    else:
        steps += recipe_of(omnibus.test).steps(omnibus.test, hypothesis)
    steps += [
        Step("p", omnibus.method.name, omnibus.pvalue),
        decision(omnibus.pvalue, hypothesis.alpha, "pairs are tested either way"),
    ]
    return Derivation("all the models", steps, omnibus.method.cites)


def _cut(pairs: int) -> Iterator[Step]:
    if pairs > MOST_PAIRS:
        advice = f"the first {MOST_PAIRS} of {pairs:,} pairs; {option('only')} chooses others"
        yield Step("Shown", as_flags(advice))


def _ruling(comparison: Comparison, pair: Pair) -> Iterator[Step]:
    settings, family = comparison.settings, comparison.family_size
    if family > 1 and not comparison.simultaneous:
        yield Step("Adjusted p", f"{settings.correction}, {family:,} pairs", pair.adjusted_pvalue)
    if pair.effect_size is not None:
        yield _effect_size(pair.effect_size)
    conclusion = f"verdict: {pair.verdict}"
    if pair.verdict == "equivalent":
        conclusion += f", since one-tailed tests at ±{settings.margin:g} both reject"
    yield decision(pair.adjusted_pvalue, settings.alpha, conclusion)


def _effect_size(effect: Interval) -> Step:
    if spread := {"cohens_d": "pooled s", "d_z": "s of the differences"}.get(effect.method):
        return d_step(effect.estimate, f"mean difference / {spread}")
    return Step("Effect size", effect.method.replace("_", " "), effect.estimate)


def gate_working(gate: Gate) -> Iterator[Derivation]:
    for check in gate.checks:
        study, settings = check.study, replace(gate.settings, margin=check.margin, gating=True)
        analysis = analysis_of(study, settings)
        a, b = indices(study, [(gate.candidate, gate.baseline)])
        contrasts = analysis.contrasts(a, b)
        hypothesis = Hypothesis(
            a=gate.candidate,
            b=gate.baseline,
            shift=check.limit,
            alternative="greater" if study.higher_is_better else "less",
            alpha=settings.alpha,
        )
        steps = [*pair_steps(analysis, contrasts, 0, hypothesis, contrasts.tails(hypothesis.shift))]
        if steps[-1].value != check.pass_pvalue:
            steps.append(Step("p to pass", "a second test must agree", check.pass_pvalue))
        if check.barred_by:
            steps.append(Step("No pass", check.barred_by.message))
        steps += [
            Step("p to fail", "the other tail, corrected for the scores", check.fail_pvalue),
            decision(check.pass_pvalue, settings.alpha, f"outcome: {check.outcome}"),
        ]
        yield Derivation(f"the gate on {check.name}", steps, _cites(contrasts))
