"""Choose the interval that suits the counts or scores, and say when it cannot be trusted."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from nofluke.analyses.interval.findings import (
    Estimation,
    Finding,
    JudgedMean,
    Mean,
    MethodCheck,
    Rate,
    RateDifference,
    UniformLocation,
    bayesian_estimate,
)
from nofluke.analyses.interval.settings import IntervalSettings
from nofluke.columns.one_model import Scores
from nofluke.core import checks
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError, counted
from nofluke.core.remedies import option
from nofluke.core.results import Caveat
from nofluke.core.tails import pvalue_from_tails
from nofluke.core.ties import is_constant
from nofluke.inference.judges import Judged
from nofluke.stats import bootstrap_intervals, proportions, uniform_location
from nofluke.stats.central_limit import (
    EXCESS_ALLOWED,
    CentralLimitCheck,
    central_limit_check,
    skewness,
)
from nofluke.stats.means import mean_interval
from nofluke.stats.proportions import proportion_coverage, proportion_interval
from nofluke.stats.sampling_plans import sampling_plan
from nofluke.stats.uniform_location import uniform_location_interval

_MEAN_METHODS = ("t", *bootstrap_intervals.METHODS)
_PLAUSIBLE_RATES = 200
_COCHRAN_FACTOR = 25  # Cochran's rule: a mean is near normal from n = 25 × skewness²


def estimate_from_counts(
    counts: Sequence[int], sizes: Sequence[int], settings: IntervalSettings
) -> Estimation:
    if len(counts) == 2:
        return _completed(_rate_difference(counts, sizes, settings), None, settings)
    return _completed(_rate(counts[0], sizes[0], settings), None, settings)


def estimate_from_scores(scores: Scores, settings: IntervalSettings) -> Estimation:
    assumed = settings.sigma is not None or settings.uniform_width is not None
    if assumed and scores.clusters is not None:
        raise NoflukeError(
            f"{option('sigma')} and {option('uniform_width')} are for independent scores, not "
            "clusters."
        )
    is_binary = bool(np.isin(scores.values, (0, 1)).all()) and scores.clusters is None
    finding: Finding
    if scores.gold is not None:
        if assumed or settings.central_limit:
            raise NoflukeError(f"{option('gold')} takes no assumption or check of the scores' law.")
        finding = _judged_mean(scores, scores.gold, settings)
    elif settings.uniform_width is not None:
        finding = _uniform_location(scores.values, settings.uniform_width, settings)
    elif is_binary and not assumed and settings.method not in _MEAN_METHODS:
        settings.method_among((*proportions.METHODS, *_MEAN_METHODS), "0/1 scores")
        finding = _rate(int(scores.values.sum()), len(scores.values), settings)
    else:
        finding = _mean(scores, settings)
    return _completed(finding, scores, settings)


def _completed(finding: Finding, scores: Scores | None, settings: IntervalSettings) -> Estimation:
    check = None
    if settings.central_limit:
        if scores is None or isinstance(finding, UniformLocation):
            raise NoflukeError(
                f"{option('central_limit', True)} checks the mean of scores, or of a "
                f"{option('distribution')}. For "
                f"{option('errors')} the table of coverage answers the same question exactly, and "
                f"{option('uniform_width')} uses no mean."
            )
        values = finding.values if isinstance(finding, Mean) else scores.values
        check = central_limit_check(values, rng=settings.seed, **settings.level)
    return Estimation(
        finding=finding,
        alternative=settings.alternative,
        scores=scores,
        bayes=bayesian_estimate(finding, settings.alternative) if settings.bayes else None,
        central_limit=check,
        caveats=(
            *(scores.caveats if scores else ()),
            *finding.interval.caveats,
            *finding.caveats,
            *_normality_caveats(finding, check),
        ),
    )


def _rate(count: int, n: int, settings: IntervalSettings) -> Rate:
    chosen = settings.method_among(proportions.METHODS, "a rate")
    confidence = settings.confidence
    cautious = proportion_interval(count, n, method="clopper_pearson", confidence=confidence)
    shares = (np.arange(_PLAUSIBLE_RATES) + 0.5) / _PLAUSIBLE_RATES
    plausible = cautious.low + shares * (cautious.high - cautious.low)

    def check(method: str) -> MethodCheck:
        rates = np.append(count / n, plausible)
        coverages = proportion_coverage(rates, n, method=method, **settings.level)
        return MethodCheck(
            interval=proportion_interval(count, n, method=method, **settings.level),
            coverage_at_estimate=float(coverages[0]),
            coverages=coverages[1:],
        )

    methods = {method: check(method) for method in proportions.METHODS}
    return Rate(
        interval=methods[chosen].interval,
        n=n,
        standard_error=float(proportions.standard_error(count, n)),
        caveats=tuple(_short_coverage(methods[chosen], n)),
        count=count,
        plausible=plausible,
        methods=tuple(methods.values()),
    )


def _short_coverage(check: MethodCheck, n: int) -> Iterator[Caveat]:
    promised = check.interval.confidence
    if promised - check.coverage > EXCESS_ALLOWED * (1 - promised):
        places = max(1, -math.floor(math.log10(100 * (promised - check.coverage))))
        yield Caveat(
            code="low_coverage",
            message=f"At n = {n:,} and rates near this one, the chosen method holds the true rate "
            f"{check.coverage:.{places}%} of the time, not {100 * promised:.10g}%. "
            f"{option('method', 'clopper-pearson')} never falls short.",
        )


def _rate_difference(
    counts: Sequence[int], sizes: Sequence[int], settings: IntervalSettings
) -> RateDifference:
    settings.method_among(("miettinen_nurminen",), "the difference of two rates")
    table = counts[0], sizes[0], counts[1], sizes[1]
    less, greater = proportions.rate_difference_tails(*table)
    confidence = settings.confidence
    perhaps_paired = Caveat(
        code="pairing_unknown",
        message="The two rates are taken to come from separate test sets. If both models saw the "
        "same items, nofluke compare on the per-item results is usually much sharper.",
    )
    return RateDifference(
        interval=proportions.proportion_difference_interval(*table, **settings.level),
        n=min(sizes),
        standard_error=math.hypot(*proportions.standard_error(counts, sizes)),
        caveats=(perhaps_paired,) if sizes[0] == sizes[1] else (),
        counts=tuple(counts),
        sizes=tuple(sizes),
        rates=tuple(
            proportion_interval(count, n, confidence=confidence)
            for count, n in zip(counts, sizes, strict=True)
        ),
        pvalue=pvalue_from_tails(float(less), float(greater), settings.alternative),
    )


def _mean(scores: Scores, settings: IntervalSettings) -> Mean:
    values, sigma = np.sort(_independent_values(scores)), settings.sigma
    if sigma is not None:
        method = settings.method_among(("normal",), f"a mean with {option('sigma')}")
        sd = checks.positive(sigma, option("sigma"))
    elif len(values) < 2:
        raise NoflukeError(
            f"{scores.source} gives one score, which cannot show how scores vary. Add more, or "
            f"pass {option('sigma')} if their standard deviation is known."
        )
    else:
        method = settings.method_among(_MEAN_METHODS, f"the mean of '{scores.name}'")
        sd = 0.0 if is_constant(values) else float(values.std(ddof=1))
    replicates, resampled = None, method in bootstrap_intervals.METHODS
    if resampled:
        plan = sampling_plan([scores.values], paired=False, strata=None, clusters=scores.clusters)
        interval, replicates = bootstrap_intervals.resample(
            [scores.values],
            plan,
            "mean",
            method,
            settings.resamples,
            rng=settings.seed,
            **settings.level,
        )
    else:
        interval = mean_interval(values, sigma=sigma, **settings.level)
    return Mean(
        interval=interval,
        n=len(values),
        standard_error=sd / math.sqrt(len(values)),
        values=values,
        sd=sd,
        sigma=sigma,
        resamples=settings.resamples if resampled else None,
        replicates=replicates,
    )


def _judged_mean(scores: Scores, gold: Floats, settings: IntervalSettings) -> JudgedMean:
    settings.method_among(("prediction_powered",), f"a mean with {option('gold')}")
    judged = Judged(
        models=(scores.model or scores.source,),
        gold=gold[None],
        judge=scores.values[None].astype(float),
        clusters=scores.clusters,
        alpha=1 - settings.confidence,
    )
    return JudgedMean(
        interval=judged.moments.intervals(**settings.level)[0],
        n=len(gold if scores.clusters is None else np.unique(scores.clusters)),
        standard_error=float(judged.moments.means().error[0]),
        caveats=tuple(judged.caveats()),
        judge=judged.findings(),
        working=tuple(judged.moments.means().steps()),
    )


def _independent_values(scores: Scores) -> Floats:
    """For clusters, jackknife pseudo-values: the cluster means, where clusters are of one size."""
    if scores.clusters is None:
        return scores.values
    order = np.argsort(scores.values)
    mean, sizes = math.fsum(scores.values) / len(order), np.bincount(scores.clusters)
    totals = np.bincount(scores.clusters[order], scores.values[order] - mean)
    influences = (len(sizes) - 1) * totals / (sizes.sum() - sizes)
    return np.asarray(mean + (influences - influences.mean()))


def _normality_caveats(finding: Finding, check: CentralLimitCheck | None) -> Iterator[Caveat]:
    if check is not None:
        yield from check.caveats
    if not isinstance(finding, Mean) or finding.interval.method != "t":
        return
    remedy = f"{option('method', 'studentized')} allows for skew"
    if check is None:
        skew = skewness(finding.values)
        if abs(skew) > 1 and finding.n < _COCHRAN_FACTOR * skew**2:
            yield Caveat(
                code="skewed_scores",
                message=f"With a skewness of {skew:.1f}, the mean of "
                f"{counted(finding.n, 'score')} may be far from normal, and the t interval too "
                f"narrow on one side. {remedy}, and {option('central_limit', True)} measures the "
                "harm.",
            )
    elif check.t_coverage < check.good_enough:
        yield Caveat(
            code="low_coverage",
            message=f"For scores like these, the t interval holds the true mean about "
            f"{check.t_coverage:.1%} of the time. {remedy}.",
        )


def _uniform_location(values: Floats, width: float, settings: IntervalSettings) -> UniformLocation:
    if settings.sigma is not None:
        raise NoflukeError(
            f"{option('sigma')} and {option('uniform_width')} describe different laws. Pass one."
        )
    width = checks.positive(width, option("uniform_width"))
    chosen = settings.method_among(uniform_location.METHODS, "the centre of a uniform distribution")
    methods = {
        method: uniform_location_interval(values, width=width, method=method, **settings.level)
        for method in uniform_location.METHODS
    }
    return UniformLocation(
        interval=methods[chosen],
        n=len(values),
        extremes=(float(values.min()), float(values.max())),
        width=width,
        certain=uniform_location_interval(values, width=width, confidence=1),
        methods=tuple(methods.values()),
    )
