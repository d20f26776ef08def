"""Caveats about a comparison's verdicts, whatever its design."""

import math
from collections.abc import Iterator, Mapping, Sequence

from nofluke.analyses.comparison.outcomes import Pair
from nofluke.core.errors import NoflukeError, counted, listing, marked
from nofluke.core.remedies import option
from nofluke.core.results import Caveat
from nofluke.inference.contrasts import Contrasts
from nofluke.inference.settings import Settings
from nofluke.inference.verdicts import Evidence


def caveats_of_correction(
    pairs: Sequence[Pair], contrasts: Contrasts, evidence: Evidence, settings: Settings
) -> Iterator[Caveat]:
    family = len(pairs) + settings.others.size

    def lost(chosen: Sequence[Pair], finding: str) -> Iterator[Caveat]:
        if chosen:
            yield Caveat(
                code="lost_to_correction",
                message=f"{counted(len(chosen), 'pair')} would be {finding} alone, but not among "
                f"{family:,} comparisons: {_named(chosen)}.",
            )

    alpha = settings.alpha
    yield from lost(
        [pair for pair in pairs if pair.verdict == "inconclusive" and pair.pvalue <= alpha],
        "significant",
    )
    alone = zip(pairs, evidence.equivalence_pvalue, strict=True)
    yield from lost(
        [pair for pair, p in alone if pair.verdict != "equivalent" and p <= alpha], "equivalent"
    )
    lenient = settings.correction in ("none", "bh", "finner")
    if family > 1 and lenient and not contrasts.simultaneous:
        yield Caveat(
            code="familywise_error_uncontrolled",
            message=f"With {option('correction', settings.correction)}, the chance of at least "
            f"one false win among {family:,} comparisons can be above {alpha:g}, and the rank "
            "ranges do not hold jointly. Holm's correction, the default, controls both.",
        )


def caveats_of_sizes(pairs: Sequence[Pair], sign: int) -> Iterator[Caveat]:
    """A test of ranks can show a win although the estimated difference is 0, or opposed."""
    turns = {"better": sign, "worse": -sign}
    leads = [
        (pair, turns[pair.verdict] * pair.difference) for pair in pairs if pair.verdict in turns
    ]
    if tied := [pair for pair, lead in leads if lead == 0]:
        yield Caveat(
            code="zeros_decide",
            message=f"For {_named(tied)}, so many scores tie that the typical difference is 0, "
            "and the verdict rests on the others. For the size of the mean difference, choose a t "
            f"test with {option('test')}.",
        )
    if math.isnan(pairs[0].low):
        opposed = [pair for pair, lead in leads if lead < 0]
        yield Caveat(
            code="no_interval",
            message="This test says which models differ, but gives no interval for how much. "
            + f"For {_named(opposed)}, its verdict goes against the difference. " * bool(opposed)
            + "The default test gives an interval, and any figures for power are for that test.",
        )


def not_compared(refusals: Mapping[str, NoflukeError]) -> tuple[Caveat, ...]:
    """Names the parts that were refused, with the first one's reason."""
    if not refusals:
        return ()
    first = marked(next(iter(refusals.values())))
    message = f"No separate result for {listing(refusals)}. {first}"
    return (Caveat(code="part_not_compared", message=message),)


def _named(pairs: Sequence[Pair]) -> str:
    return listing((f"{pair.a} vs {pair.b}" for pair in pairs), most=3) if pairs else ""
