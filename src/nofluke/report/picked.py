"""What is said of a winner that was picked by the scores that it is judged on."""

import math
from collections.abc import Iterator

from nofluke.analyses.comparison.outcomes import Comparison
from nofluke.report import numbers
from nofluke.report.document import Cite, Paragraph, Section, paragraph


def picked_sections(comparison: Comparison, *, full: bool) -> Iterator[Section]:
    if (picked := comparison.picked) is None:
        return
    seen = next(model.estimate for model in comparison.models if model.name == picked.name)
    places = numbers.places_for([picked.high - picked.low], seen)
    level = numbers.percent(comparison.settings.confidence)
    span = f"{level} CI {numbers.span(picked.low, picked.high, places)}"
    opening = (
        f"{picked.name} scored {numbers.fixed(seen, places)}, and was picked as the best of "
        f"{len(comparison.models):,} by that score."
    )
    blocks: list[Paragraph]
    if math.isnan(picked.estimate):
        blocks = [paragraph(f"{opening} Widened to hold for any pick (Bonferroni): {span}.")]
    else:
        corrected = numbers.fixed(picked.estimate, places)
        blocks = [paragraph(f"{opening} Corrected for that luck, it scores {corrected} ({span}).")]
        if full:
            blocks.append(paragraph("This is the hybrid estimator", Cite("andrews2024"), "."))
    yield Section(title="The picked winner" * full, blocks=tuple(blocks))
