"""Does each headline verdict survive another test, and the loss of any one unit?"""

from dataclasses import dataclass, replace

import numpy as np

from nofluke.analyses.comparison.outcomes import Comparison, indices
from nofluke.core.errors import NoflukeError
from nofluke.core.progress import track
from nofluke.designs import analysis_of
from nofluke.inference.analysis import Analysis
from nofluke.inference.contrasts import Contrasts, Method
from nofluke.inference.monte_carlo import draws_needed
from nofluke.inference.study import Study
from nofluke.inference.verdicts import Evidence, Verdict, rule, weigh

MOST_OMISSIONS = 500
_MOST_RESAMPLES = 1000  # for each omission's bootstrap: a standard error good to 2%


@dataclass(frozen=True, kw_only=True)
class Robustness:
    """Both tuples run along the comparison's headline pairs."""

    other_method: Method | None
    other_verdicts: tuple[Verdict, ...]
    omissions: int
    influential: tuple[tuple[str, ...], ...]  # the units whose removal changes the verdict


def robustness(comparison: Comparison) -> Robustness:
    study, settings = comparison.study, comparison.settings
    analysis = analysis_of(study, settings)
    a, b = indices(study, ((pair.a, pair.b) for pair in comparison.pairs))
    headline = comparison.headline_pairs

    def weighed(contrasts: Contrasts) -> Evidence:
        return weigh(contrasts, study.sign, settings.margin, settings.alternative)

    other_method, other_verdicts = None, []
    if (other := _second_opinion(analysis)) is not None:
        contrasts = other.contrasts(a, b)
        other_method = contrasts.method
        other_verdicts = rule(weighed(contrasts), contrasts, other.settings).verdicts

    # Only the headline pairs are tested again: the rest enter the correction as they were.
    # Max-t has no such shortcut, as it resamples the whole family.
    retested = len(a) if settings.correction == "max_t" else len(headline)
    whole = weighed(analysis.contrasts(a, b))
    if analysis.test.resampled == "standard_error" and settings.correction != "max_t":
        resamples = min(settings.resamples, _MOST_RESAMPLES)
        settings = replace(settings, test=analysis.test.name, resamples=resamples)
    elif analysis.test.resampled == "tails":
        # Enough draws for a p-value to survive the correction for the whole family.
        settings = replace(settings, resamples=draws_needed(settings, len(a)))
    influential: list[list[str]] = [[] for _ in headline]
    omissions = 0
    if analysis.n <= MOST_OMISSIONS:
        for name, smaller in track(analysis.omissions(), "Leaving each one out", analysis.n):
            try:
                contrasts = analysis_of(smaller, settings).contrasts(a[:retested], b[:retested])
            except NoflukeError:
                verdicts: list[Verdict] = ["inconclusive"] * len(a)
            else:
                verdicts = rule(_spliced(weighed(contrasts), whole), contrasts, settings).verdicts
            omissions += 1
            for pair, verdict, units in zip(headline, verdicts, influential, strict=False):
                if verdict != pair.verdict:
                    units.append(name)
    return Robustness(
        other_method=other_method,
        other_verdicts=tuple(other_verdicts[: len(headline)]),
        omissions=omissions,
        influential=tuple(map(tuple, influential)),
    )


def _second_opinion(analysis: Analysis[Study]) -> Analysis[Study] | None:
    test = analysis.second_opinion()
    if test is None or (analysis.settings.sides == 1 and not test.gives_interval):
        return None
    correction = "holm" if analysis.settings.correction == "max_t" else analysis.settings.correction
    return analysis_of(
        analysis.study, replace(analysis.settings, test=test.name, correction=correction)
    )


def _spliced(first: Evidence, whole: Evidence) -> Evidence:
    """`whole`, with its first pairs replaced."""
    fields = zip(first, whole, strict=True)
    return Evidence._make(np.concatenate([new, old[len(new) :]]) for new, old in fields)
