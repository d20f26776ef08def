"""Does each headline verdict survive another test, and the loss of any one unit?"""

from dataclasses import dataclass, replace

import numpy as np

from nofluke.analyses.comparison.outcomes import Comparison
from nofluke.core.errors import NoflukeError
from nofluke.core.progress import track
from nofluke.designs import analysis_of
from nofluke.inference.analysis import Analysis
from nofluke.inference.contrasts import Method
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
    upsets: tuple[tuple[str, ...], ...]  # the units whose removal changes the verdict


def robustness(comparison: Comparison) -> Robustness:
    study, settings = comparison.study, comparison.settings
    analysis = analysis_of(study, settings)
    index = {name: model for model, name in enumerate(study.models)}
    a, b = np.array([(index[pair.a], index[pair.b]) for pair in comparison.pairs]).T
    headline = comparison.headline_pairs

    other_method, other_verdicts = None, []
    if (other := _second_opinion(analysis)) is not None:
        contrasts = other.contrasts(a, b)
        evidence = weigh(contrasts, study.sign, settings.margin, settings.alternative)
        other_method = contrasts.method
        other_verdicts = rule(evidence, contrasts, other.settings).verdicts

    # Only the headline pairs are tested again: the rest enter the correction as they were.
    # Max-t has no such shortcut, as it resamples the whole family.
    retested = len(a) if settings.correction == "max_t" else len(headline)
    whole = weigh(analysis.contrasts(a, b), study.sign, settings.margin, settings.alternative)
    if analysis.test.resampled == "standard_error" and settings.correction != "max_t":
        resamples = min(settings.resamples, _MOST_RESAMPLES)
        settings = replace(settings, test=analysis.test.name, resamples=resamples)
    elif analysis.test.resampled == "tails":
        # These few pairs must still be able to reach alpha among all the others.
        settings = replace(settings, resamples=draws_needed(settings, len(a)))
    upsets: list[list[str]] = [[] for _ in headline]
    omissions = 0
    if analysis.n <= MOST_OMISSIONS:
        for name, smaller in track(analysis.omissions(), "Leaving each one out", analysis.n):
            try:
                contrasts = analysis_of(smaller, settings).contrasts(a[:retested], b[:retested])
            except NoflukeError:
                verdicts: list[Verdict] = ["inconclusive"] * len(a)
            else:
                evidence = _spliced(
                    weigh(contrasts, study.sign, settings.margin, settings.alternative), whole
                )
                verdicts = rule(evidence, contrasts, settings).verdicts
            omissions += 1
            for pair, verdict, upset in zip(headline, verdicts, upsets, strict=False):
                if verdict != pair.verdict:
                    upset.append(name)
    return Robustness(
        other_method=other_method,
        other_verdicts=tuple(other_verdicts[: len(headline)]),
        omissions=omissions,
        upsets=tuple(map(tuple, upsets)),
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
    return Evidence(
        **{
            field: np.concatenate([values, getattr(whole, field)[len(values) :]])
            for field, values in vars(first).items()
        }
    )
