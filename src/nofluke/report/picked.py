"""What is said of a winner that was picked by the scores that it is judged on."""

import math
from collections.abc import Iterator

from nofluke.analyses.comparison.outcomes import Comparison
from nofluke.report import numbers
from nofluke.report.document import Cite, Paragraph


def picked_paragraphs(comparison: Comparison, *, full: bool) -> Iterator[Paragraph]:
    if (picked := comparison.picked) is None:
        return
    seen = comparison.scores[picked.name]
    places = numbers.places_for([picked.high - picked.low], seen)
    level = numbers.percent(comparison.settings.confidence)
    span = f"{level} CI {numbers.span(picked.low, picked.high, places)}"
    opening = (
        f"{picked.name} scored {numbers.fixed(seen, places)}, and was picked as the best of "
        f"{len(comparison.models):,} by that score."
    )
    if math.isnan(picked.estimate):
        yield Paragraph(f"{opening} Widened to hold for any pick (Bonferroni): {span}.")
        return
    corrected = numbers.fixed(picked.estimate, places)
    yield Paragraph(f"{opening} Corrected for that luck, it scores {corrected} ({span}).")
    if full:
        yield Paragraph("This is the hybrid estimator", Cite("andrews2024"), ".")
