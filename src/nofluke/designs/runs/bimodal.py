"""Notice runs that fall clearly into two groups: those that trained and those that failed.

Two groups that are far apart need no EM. Every responsibility is then 0 or 1, so the mixture is a
cut in the sorted scores, and all the cuts can be tried. Nor would a likelihood ratio do, since two
normal components also fit merely skewed runs better than one. What tells is an empty gap.
"""

from collections.abc import Iterator

import numpy as np

from nofluke.columns.unlabelled_rows import BY_POSITION
from nofluke.core import ties
from nofluke.core.arrays import Bools, Floats
from nofluke.core.errors import listing
from nofluke.core.results import Caveat
from nofluke.designs.runs.study import RunsStudy
from nofluke.stats.proportions import proportion_interval

FEWEST_RUNS = 8
FEWEST_TRAINED = 3  # one or two runs far ahead are luck, not the norm that the rest fell short of
LEAST_GAP = 3.0  # standard deviations of the larger group
LEAST_LOG_GAP = 2.0  # a lone failure is 7.4 times as far behind as the next run, and four 1.6 times
LEVEL = 0.04  # shared among all the cuts of all the models

_MOST_NAMED = 12


def failed_runs(gains: Floats, level: float = LEVEL) -> Bools:
    """Which runs lie below a clear gap, if there is one. Higher `gains` are better."""
    n, none = len(gains), np.zeros(len(gains), dtype=bool)
    if n < FEWEST_RUNS:
        return none
    snapped = ties.snap(gains, ties.tolerance(gains))
    ordered = np.sort(snapped)
    if ordered[0] == ordered[-1]:
        return none
    scaled = (ordered - ordered[n // 2]) / (ordered[-1] - ordered[0])
    gaps, below = np.diff(scaled), np.arange(1, n)
    sd_below, sd_above = _running_sds(scaled)[:-1], _running_sds(scaled[::-1])[-2::-1]
    # Runs that sit at a ceiling say nothing of how far the others trail.
    trailing = np.maximum(n - below - np.sum(ordered == ordered[-1]), 0)
    sd_above = sd_above * np.sqrt((n - below) / (trailing + 1))
    smaller, most_fail = np.minimum(below, n - below), below > n - below
    sd_larger, sd_smaller = np.where(most_fail, (sd_below, sd_above), (sd_above, sd_below))
    # Rounding, or a ceiling, can hide any spread that is finer than the usual step between scores.
    step = np.quantile(gaps[gaps > 0], 0.5, method="lower")

    # In an exponential tail, m times the gap after the m-th value is itself exponential. Over an
    # estimated scale, that is about F(2, df), whose quantile is this.
    df = np.minimum(n - smaller - 1, 2 * np.count_nonzero(gaps))  # ties tell less of the scale
    by_chance = df / 2 * ((level / n) ** (-2 / df) - 1) / smaller
    clarity = gaps / (np.maximum(sd_larger, step) * np.maximum(by_chance, LEAST_GAP))
    clarity[(n - below < FEWEST_TRAINED) | (gaps < 1.5 * sd_smaller)] = 0
    # A longer tail is exponential in the logarithm of the distance from the best run.
    behind = scaled[-1] - scaled
    clarity[behind[:-1] < np.exp(LEAST_LOG_GAP / below) * behind[1:]] = 0
    cut = int(clarity.argmax())
    return snapped <= ordered[cut] if clarity[cut] > 1 else none


def _running_sds(values: Floats) -> Floats:
    """Of the first value, the first two, and so on."""
    counts, shifted = np.arange(1, len(values) + 1), values - values[0]
    squares = np.cumsum(shifted**2) - np.cumsum(shifted) ** 2 / counts
    return np.asarray(np.sqrt(np.maximum(squares, 0) / np.maximum(counts - 1, 1)))


def bimodal_runs(study: RunsStudy, confidence: float) -> Iterator[Caveat]:
    # Runs that only their order names have been sorted, and lost those names.
    has_names = study.paired or study.roles.get("run") != BY_POSITION
    for model, runs, scores in zip(study.models, study.runs, study.scores, strict=True):
        failed = failed_runs(study.sign * scores, LEVEL / len(study.models))
        if not (count := int(failed.sum())):
            continue
        share = proportion_interval(count, len(runs), confidence=confidence)
        bad, good = scores[failed].mean(), scores[~failed].mean()
        digits = 3 + max(0, int(np.log10(max(abs(bad), abs(good)) / abs(good - bad))) + 1)
        if has_names:
            which = listing(np.array(runs)[failed], most=_MOST_NAMED)
        else:
            which = listing((f"{score:.{digits}g}" for score in scores[failed]), most=_MOST_NAMED)
        subject = f"{'run' if count == 1 else 'runs'} {'' if has_names else 'that scored '}{which}"
        yield Caveat(
            code="bimodal_runs",
            message=f"{model}'s runs fall into two groups, and their overall mean describes "
            f"neither. {count:,} of {len(runs):,} seem to have failed ({share.estimate:.0%}; "
            f"{100 * confidence:.10g}% interval {share.low:.1%} to {share.high:.1%}): "
            f"{'' if has_names else 'the '}{subject}. The failed group averages "
            f"{bad:.{digits}g}, and the rest {good:.{digits}g}. Report the share of failures and "
            "both means; leaving the failures out would flatter the model.",
        )
