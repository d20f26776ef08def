"""The central limit theorem on a named distribution, with no sample."""

import math

from nofluke.analyses.interval.findings import Estimation, SampleMean, bayesian_estimate
from nofluke.analyses.interval.settings import IntervalSettings
from nofluke.stats.central_limit import central_limit_check
from nofluke.stats.t_tests import student_result


def estimate_from_distribution(name: str, n: int | None, settings: IntervalSettings) -> Estimation:
    check = central_limit_check(name, n=n, rate=settings.rate, rng=settings.seed, **settings.level)
    rate = 0.5 if settings.rate is None else settings.rate
    law, mean, variance = {
        "uniform": ("a uniform distribution from 0 to 1", 0.5, 1 / 12),
        "exponential": ("an exponential distribution of mean 1", 1.0, 1.0),
        "bernoulli": (f"a Bernoulli distribution of rate {rate:g}", rate, rate * (1 - rate)),
    }[name]
    error = math.sqrt(variance / check.n)
    finding = SampleMean(
        interval=student_result(mean, error, math.inf, check.n, **settings.level).interval,
        n=check.n,
        standard_error=error,
        law=law,
        sd=math.sqrt(variance),
    )
    return Estimation(
        finding=finding,
        alternative=settings.alternative,
        bayes=bayesian_estimate(finding, settings.alternative) if settings.bayes else None,
        central_limit=check,
    )
