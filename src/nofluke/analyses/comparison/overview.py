"""Compare the models on several scores or slices, as one family of tests."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from nofluke.analyses.comparison.compare import compare_study
from nofluke.analyses.comparison.outcomes import Comparison, indices
from nofluke.analyses.parts import Part, merged_caveats
from nofluke.core.progress import track
from nofluke.core.results import Caveat
from nofluke.designs import analysis_of
from nofluke.inference.analysis import Analysis
from nofluke.inference.family import best_first, check_control, check_family, family
from nofluke.inference.settings import Others, Settings
from nofluke.inference.study import Study
from nofluke.inference.variation import SlicedPair, Variation, variations
from nofluke.inference.verdicts import Evidence, weigh

_FIRST_TO_READ = "cannot_be_significant"
_MOST_VARIED = 5  # pairs whose difference is tested for varying between slices


@dataclass(frozen=True, kw_only=True, eq=False)
class Overview:
    parts: Mapping[str, Comparison]
    whole: Comparison | None  # all the slices of one score together, where that has a meaning
    by: str | None  # the column of slices
    is_one_score: bool
    variations: tuple[Variation, ...]
    caveats: tuple[Caveat, ...]

    @property
    def comparisons(self) -> list[Comparison]:
        """The whole first."""
        return [*filter(None, [self.whole]), *self.parts.values()]

    @property
    def settings(self) -> Settings:
        """The first comparison's. Only the margin and the test can differ between them."""
        return self.comparisons[0].settings

    @property
    def size(self) -> int:
        return sum(len(comparison.pairs) for comparison in self.comparisons)


def compare_parts(
    parts: Sequence[Part], whole: Study | None, settings: Settings, caveats: Sequence[Caveat]
) -> Overview:
    """`caveats` are about the parts that could not be read."""
    studies = [(part.study, replace(settings, margin=part.margin)) for part in parts]
    if whole is not None:
        test = settings.test if whole.design == parts[0].study.design else None
        studies.append((whole, replace(studies[0][1], test=test)))
    analyses = [analysis_of(*each) for each in studies]
    evidence = list(map(_evidence, analyses))
    comparisons = [
        compare_study(study, replace(own, others=_others(evidence, place)))
        for place, (study, own) in enumerate(track(studies, "Comparing each part", len(studies)))
    ]
    named = {part.name: each for part, each in zip(parts, comparisons, strict=False)}
    overall = None if whole is None else comparisons[-1]
    by_part = {"the whole": overall.caveats} if overall else {}
    by_part |= {name: each.caveats for name, each in named.items()}
    return Overview(
        parts=named,
        whole=overall,
        by=parts[0].slice.column if parts[0].slice else None,
        is_one_score=len({part.score for part in parts}) == 1,
        variations=variations(list(_sliced_pairs(parts, analyses, named, overall))),
        caveats=(
            *caveats,
            *sorted(merged_caveats(by_part), key=lambda c: c.code != _FIRST_TO_READ),
        ),
    )


def _evidence(analysis: Analysis[Study]) -> Evidence:
    study, settings = analysis.study, analysis.settings
    check_family(study, settings)
    check_control(analysis)
    if len(study.models) < 2:
        return Evidence(np.ones(0), np.ones(0, bool), np.ones(0))
    a, b = family(study, best_first(analysis, analysis.estimates()), settings.baseline)
    return weigh(analysis.contrasts(a, b), study.sign, settings.margin, settings.alternative)


def _others(evidence: Sequence[Evidence], place: int) -> Others:
    rest = [*evidence[:place], *evidence[place + 1 :]]
    return Others(
        pvalues=[each.pvalue for each in rest],
        equivalence_pvalues=[each.equivalence_pvalue for each in rest],
    )


def _sliced_pairs(
    parts: Sequence[Part],
    analyses: Sequence[Analysis[Study]],
    comparisons: Mapping[str, Comparison],
    whole: Comparison | None,
) -> Iterator[SlicedPair]:
    usable = [
        (part, analysis)
        for part, analysis in zip(parts, analyses, strict=False)
        if part.slice is not None and analysis.test.gives_interval
    ]
    for score, group in groupby(usable, lambda each: each[0].score):
        slices = list(group)
        leading = whole or comparisons[slices[0][0].name]
        for pair in leading.headline_pairs[:_MOST_VARIED]:
            contrasts = {
                part.slice.name: analysis.contrasts(*indices(part.study, [(pair.a, pair.b)]))
                for part, analysis in slices
                if part.slice and {pair.a, pair.b} <= {*part.study.models}
            }
            sign = leading.study.sign
            yield SlicedPair(score=score, sign=sign, a=pair.a, b=pair.b, contrasts=contrasts)
