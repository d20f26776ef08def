"""Decide whether a candidate is no worse than a baseline, to within a margin."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from nofluke.core.errors import NoflukeError
from nofluke.core.remedies import option
from nofluke.core.results import Caveat, Interval
from nofluke.designs import analysis_of
from nofluke.inference.analysis import Estimand
from nofluke.inference.contrasts import Method
from nofluke.inference.family import check_model
from nofluke.inference.sample_size import units_needed
from nofluke.inference.settings import Settings
from nofluke.inference.study import Study
from nofluke.inference.verdicts import margin_pvalues
from nofluke.stats.corrections import adjust

Outcome = Literal["pass", "fail", "inconclusive"]


@dataclass(frozen=True, kw_only=True, eq=False)
class Check:
    """The gate on one score. The difference is candidate − baseline."""

    study: Study
    unit: str
    n: int
    extent: str
    estimand: Estimand
    method: Method
    margin: float
    candidate: Interval
    baseline: Interval
    difference: Interval  # at 1 − 2α, so that each end is a one-sided bound at α
    pass_pvalue: float
    fail_pvalue: float  # corrected for the number of scores
    outcome: Outcome
    n_needed: int | None  # to pass, if the two models are really equal
    caveats: tuple[Caveat, ...]


@dataclass(frozen=True, kw_only=True, eq=False)
class Gate:
    candidate: str
    baseline: str
    settings: Settings
    checks: tuple[Check, ...]

    @property
    def outcome(self) -> Outcome:
        outcomes = {check.outcome for check in self.checks}
        if "fail" in outcomes:
            return "fail"
        return "pass" if outcomes == {"pass"} else "inconclusive"

    @property
    def caveats(self) -> tuple[Caveat, ...]:
        return tuple(dict.fromkeys(caveat for check in self.checks for caveat in check.caveats))


def gate_studies(
    studies: Sequence[Study],
    margins: Sequence[float],
    *,
    candidate: str,
    baseline: str,
    settings: Settings,
) -> Gate:
    """Passing takes every score, so it needs no correction. Any one can fail it, so that does."""
    if settings.alpha >= 0.5:
        raise NoflukeError(f"A gate is one-sided, so {option('alpha')} must be under 0.5.")
    checks = [
        _check(study, candidate, baseline, replace(settings, margin=margin, gating=True))
        for study, margin in zip(studies, margins, strict=True)
    ]
    corrected = adjust([check.fail_pvalue for check in checks]).tolist()
    return Gate(
        candidate=candidate,
        baseline=baseline,
        settings=settings,
        checks=tuple(
            replace(check, fail_pvalue=p, outcome="fail" if p <= settings.alpha else check.outcome)
            for check, p in zip(checks, corrected, strict=True)
        ),
    )


def _check(study: Study, candidate: str, baseline: str, settings: Settings) -> Check:
    check_model(study, candidate, "candidate")
    check_model(study, baseline, "baseline")
    a, b = np.array([[study.models.index(candidate)], [study.models.index(baseline)]])
    analysis = analysis_of(study, settings)
    contrasts, estimates = analysis.contrasts(a, b), analysis.estimates()

    margin = settings.margin or 0.0
    worse, _ = contrasts.tails(-study.sign * margin)[:: study.sign]
    no_worse = margin_pvalues(contrasts.cautious_tails, study.sign, margin, one_sided=True)
    passed = bool(no_worse[0] <= settings.alpha)

    needed = math.nan
    if not passed and worse[0] > settings.alpha:
        curve = analysis.power_curves(a, b)[0]
        (needed,) = units_needed(
            curve, np.zeros(1), level=settings.alpha, power=settings.power, margin=margin
        )
    confidence = 1 - 2 * settings.alpha
    low, high = contrasts.interval(confidence)
    return Check(
        study=study,
        unit=analysis.unit,
        n=analysis.n,
        extent=analysis.extent(),
        estimand=analysis.estimand,
        method=contrasts.method,
        margin=margin,
        candidate=estimates[a[0]],
        baseline=estimates[b[0]],
        difference=Interval(
            estimate=float(contrasts.estimate[0]),
            low=float(low[0]),
            high=float(high[0]),
            confidence=confidence,
            method=contrasts.method.key,
        ),
        pass_pvalue=float(no_worse[0]),
        fail_pvalue=float(worse[0]),
        outcome="pass" if passed else "inconclusive",
        n_needed=None if math.isnan(needed) else int(needed),
        caveats=(*study.caveats, *analysis.caveats(a, b, contrasts)),
    )
