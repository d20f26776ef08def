"""Decide whether a candidate is no worse than a baseline, to within a margin."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from nofluke.analyses.gate_input import GateRules, missing_scores, placeholder_scores
from nofluke.analyses.parts import Part, merged_caveats
from nofluke.columns.request import Slice
from nofluke.core.errors import NoflukeError
from nofluke.core.remedies import option
from nofluke.core.results import Caveat, Interval
from nofluke.designs import analysis_of
from nofluke.inference.analysis import Estimand
from nofluke.inference.contrasts import Contrasts, Method
from nofluke.inference.family import check_model
from nofluke.inference.joint_power import joint_curve
from nofluke.inference.sample_size import units_needed
from nofluke.inference.settings import Settings
from nofluke.inference.study import Study, unit_noun
from nofluke.inference.variation import SlicedPair, Variation, variations
from nofluke.inference.verdicts import margin_pvalues
from nofluke.stats.corrections import adjust
from nofluke.stats.intervals import intervals

Outcome = Literal["pass", "fail", "inconclusive"]


@dataclass(frozen=True, kw_only=True, eq=False)
class Check:
    """The gate on one score. The difference is candidate − baseline."""

    name: str
    slice: Slice | None
    study: Study
    unit: str
    n: int
    extent: str
    estimand: Estimand
    method: Method
    confirmation: Method | None  # a further test that has to agree
    margin: float
    candidate: Interval
    baseline: Interval
    difference: Interval  # at 1 − 2α, so that each end is a one-sided bound at α
    pass_pvalue: float
    fail_pvalue: float  # corrected for the number of scores
    outcome: Outcome
    barred_by: Caveat | None  # a fault in the input, which no test can make up for
    n_needed: int | None = None  # to pass every check, if the two models are really equal
    caveats: tuple[Caveat, ...]

    @property
    def limit(self) -> float:
        """The worst difference that is acceptable."""
        return -self.study.sign * self.margin


@dataclass(frozen=True, kw_only=True, eq=False)
class Gate:
    candidate: str
    baseline: str
    settings: Settings
    checks: tuple[Check, ...]
    variations: tuple[Variation, ...]

    @property
    def outcome(self) -> Outcome:
        outcomes = {check.outcome for check in self.checks}
        if "fail" in outcomes:
            return "fail"
        return "pass" if outcomes == {"pass"} else "inconclusive"

    @property
    def caveats(self) -> tuple[Caveat, ...]:
        return merged_caveats({check.name: check.caveats for check in self.checks})


def gate_parts(parts: Sequence[Part], rules: GateRules, settings: Settings) -> Gate:
    """A pass needs every part, so it needs no correction. A failure needs one, so it has Holm's."""
    if settings.alpha >= 0.5:
        raise NoflukeError(f"A gate is one-sided, so {option('alpha')} must be under 0.5.")
    tests = [
        _MarginTest(part.study, rules, replace(settings, margin=part.margin, gating=True))
        for part in parts
    ]
    corrected = adjust([test.fail_pvalue for test in tests]).tolist()
    checks = list(map(_check, parts, tests, corrected))
    if any(map(_lacks_data, checks)):
        needed = _needed_for_all(tests, settings)
        checks = [replace(each, n_needed=needed) if _lacks_data(each) else each for each in checks]
    return Gate(
        candidate=rules.candidate,
        baseline=rules.baseline,
        settings=settings,
        checks=tuple(checks),
        variations=variations(_sliced_pairs(parts, tests, rules)),
    )


def _sliced_pairs(
    parts: Sequence[Part], tests: Sequence["_MarginTest"], rules: GateRules
) -> list[SlicedPair]:
    by_score: dict[tuple[str, int], dict[str, Contrasts]] = {}
    for part, test in zip(parts, tests, strict=True):
        if part.slice and test.analysis.test.gives_interval:
            by_score.setdefault((part.score, part.study.sign), {})[part.slice.name] = test.contrasts
    return [
        SlicedPair(score=score, sign=sign, a=rules.candidate, b=rules.baseline, contrasts=slices)
        for (score, sign), slices in by_score.items()
    ]


class _MarginTest:
    """The one-sided tests of the candidate at the margin."""

    def __init__(self, study: Study, rules: GateRules, settings: Settings) -> None:
        check_model(study, rules.candidate, "candidate")
        check_model(study, rules.baseline, "baseline")
        a, b = study.models.index(rules.candidate), study.models.index(rules.baseline)
        self.rules, self.settings, self.margin = rules, settings, settings.margin or 0.0
        self.pair = np.array([a]), np.array([b])
        self.analysis = analysis_of(study, settings)
        self.contrasts = self.analysis.contrasts(*self.pair)
        worse, _ = self.contrasts.tails(-study.sign * self.margin)[:: study.sign]
        self.fail_pvalue = float(worse[0])
        tails = self.contrasts.cautious_tails
        self.first_pvalue = float(margin_pvalues(tails, study.sign, self.margin, one_sided=True)[0])
        second = self.analysis.confirmation(a, b, self.margin)
        self.confirmation = second[0] if second else None
        self.pass_pvalue = max(self.first_pvalue, second[1] if second else 0.0)
        self.passes = self.pass_pvalue <= settings.alpha

    def would_pass(self, study: Study) -> bool:
        return _MarginTest(study, self.rules, self.settings).passes

    def caveats(self) -> Iterator[Caveat]:
        if self.confirmation and self.first_pvalue <= self.settings.alpha < self.pass_pvalue:
            yield Caveat(
                code="pass_unconfirmed",
                message=f"The interval clears the margin, but the {self.confirmation.name}, which "
                f"these data call for, does not agree (p = {self.pass_pvalue:.2g}). Score more "
                f"{unit_noun(self.analysis.unit)}s.",
            )
        yield from self.analysis.caveats(*self.pair, self.contrasts)


def _lacks_data(check: Check) -> bool:
    return check.outcome == "inconclusive" and not check.barred_by


def _needed_for_all(tests: Sequence[_MarginTest], settings: Settings) -> int | None:
    curves = [(test.analysis.power_curves(*test.pair)[0], test.margin) for test in tests]
    if not all(curve.scale()[0] > 0 and margin for curve, margin in curves):
        return None
    each, margins = zip(*curves, strict=True)
    (needed,) = units_needed(
        joint_curve(each, margins),
        np.zeros(1),
        level=settings.alpha,
        power=settings.power,
        margin=min(margins),
    )
    return None if math.isnan(needed) else int(needed)


def _check(part: Part, test: _MarginTest, fail_pvalue: float) -> Check:
    study, rules, settings = part.study, test.rules, test.settings
    analysis, contrasts, (a, b) = test.analysis, test.contrasts, test.pair
    estimates = analysis.estimates()
    scores = {model: each.estimate for model, each in zip(study.models, estimates, strict=True)}
    objections = [
        *placeholder_scores(part.reading, rules, scores),
        *missing_scores(part.reading, rules, test.would_pass),
    ]
    barred_by = next((objection.caveat for objection in objections if objection.bars_a_pass), None)
    outcome: Outcome = "pass" if test.passes and not barred_by else "inconclusive"
    if fail_pvalue <= settings.alpha:
        outcome, barred_by = "fail", None
    confidence = 1 - 2 * settings.alpha
    bounds = contrasts.interval(confidence)
    (difference,) = intervals(contrasts.method.key, contrasts.estimate, *bounds, confidence)
    return Check(
        name=part.name,
        slice=part.slice,
        study=study,
        unit=analysis.unit,
        n=analysis.n,
        extent=analysis.extent(),
        estimand=analysis.estimand,
        method=contrasts.method,
        confirmation=test.confirmation,
        margin=test.margin,
        candidate=estimates[a[0]],
        baseline=estimates[b[0]],
        difference=difference,
        pass_pvalue=test.pass_pvalue,
        fail_pvalue=fail_pvalue,
        outcome=outcome,
        barred_by=barred_by,
        caveats=(*(objection.caveat for objection in objections), *study.caveats, *test.caveats()),
    )
