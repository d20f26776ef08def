"""The working of any design's test of one pair."""

from collections.abc import Iterator

from nofluke.core.arrays import Floats
from nofluke.core.tails import pvalue_from_tails
from nofluke.core.working import Hypothesis, Step
from nofluke.inference.analysis import Analysis
from nofluke.inference.contrasts import Contrasts
from nofluke.inference.study import Study
from nofluke.stats.working import TAIL_RULES


def pair_steps(
    analysis: Analysis[Study],
    contrasts: Contrasts,
    pair: int,
    hypothesis: Hypothesis,
    tails: tuple[Floats, Floats],
) -> Iterator[Step]:
    """From the hypotheses to the unadjusted p. `tails` are those at the hypothesis's shift."""
    yield from hypothesis.stated()
    yield from analysis.steps(*map(analysis.study.models.index, (hypothesis.a, hypothesis.b)))
    estimand = analysis.estimand.pairs.replace("hodges_lehmann", "Hodges-Lehmann shift")
    difference = f"{hypothesis.a} − {hypothesis.b}: {estimand.replace('_', ' ')}"
    yield Step("Estimate", difference, contrasts.estimate[pair])
    yield from contrasts.steps(pair, hypothesis)
    rule = "for the whole family" if contrasts.simultaneous else TAIL_RULES[hypothesis.alternative]
    pvalue = pvalue_from_tails(tails[0][pair], tails[1][pair], hypothesis.alternative)
    yield Step("p", f"{contrasts.method.name}, {rule}", pvalue)
