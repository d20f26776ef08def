"""Models on many data sets. The data set is the unit; runs and folds were averaged first."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from nofluke.core import ties
from nofluke.core.arrays import Floats, Ints
from nofluke.core.errors import counted, listing
from nofluke.core.lazy import deferred
from nofluke.core.remedies import option
from nofluke.core.results import Caveat
from nofluke.designs.datasets.mean_ranks import MEAN_RANK_TESTS
from nofluke.designs.datasets.study import DatasetsStudy
from nofluke.inference.analysis import Test
from nofluke.inference.blocked import (
    BLOCKED_DUNNETT,
    BLOCKED_TUKEY,
    SIGN,
    SIGNED_RANK,
    BlockedAnalysis,
)
from nofluke.inference.caveats import named_pairs
from nofluke.inference.contrasts import Contrasts
from nofluke.inference.paired import PAIRED_T
from nofluke.inference.study import Row, Study, counted_range
from nofluke.inference.verdicts import margin_pvalues

_POSTERIORS = "nofluke.designs.datasets.posteriors"


class DatasetsAnalysis(BlockedAnalysis[DatasetsStudy]):
    unit = "dataset"

    def tests(self) -> Sequence[Test]:
        scales, means = DatasetsAnalysis._different_scales, DatasetsAnalysis._disagreeing_means

        def with_ranks_posterior(test: Test) -> Test:
            return replace(test, posterior=deferred(_POSTERIORS, "usual_model"))

        return (
            with_ranks_posterior(SIGNED_RANK).checking(scales, means),
            PAIRED_T.checking(scales),
            with_ranks_posterior(BLOCKED_TUKEY).checking(scales),
            with_ranks_posterior(BLOCKED_DUNNETT).checking(scales),
            replace(SIGN, posterior=deferred(_POSTERIORS, "SignModel")).checking(means),
            *(with_ranks_posterior(test).checking(means) for test in MEAN_RANK_TESTS),
        )

    @property
    def scores(self) -> Floats:
        return self.study.scores

    def extent(self) -> str:
        fewest, most = self.study.averaged
        if most == 1:
            return counted(self.n, self.noun)
        behind = counted_range(fewest, most, "fold" if self.study.folds else "run")
        return f"{counted(self.n, self.noun)} ({behind} averaged in each)"

    def mean_ranks(self) -> Floats:
        return np.asarray(ties.midranks(-self.study.sign * self.scores).mean(axis=0))

    def caveats(self, a: Ints, b: Ints, contrasts: Contrasts) -> Iterator[Caveat]:
        yield from super().caveats(a, b, contrasts)
        if self.settings.margin is not None:
            yield from self._largest_losses(a, b, contrasts, self.settings.margin)

    def _different_scales(self, *_: object) -> Iterator[Caveat]:
        if sizes := self.study.unlike_sizes:
            yield Caveat(
                code="different_scales",
                message=f"The data sets' scores are on very different scales (from {sizes[0]:.3g} "
                f"to {sizes[-1]:.3g}), so those with large scores weigh most. Pass "
                f"{option('normalize', 'range')}, or count only wins and losses with "
                f"{option('test', 'sign')}.",
            )

    def _disagreeing_means(self, a: Ints, b: Ints, contrasts: Contrasts) -> Iterator[Caveat]:
        opposed = np.sign(contrasts.estimate) * np.sign(self.differences(a, b).mean) < 0
        if opposed.any():
            yield Caveat(
                code="shift_and_mean_disagree",
                message=f"For {named_pairs(self.study, a, b, opposed)}, the typical shift and the "
                "mean difference have opposite signs: a few data sets pull the other way, and "
                "ranks give them little weight. If the mean is what matters, use "
                f"{option('test', 'paired_t')}.",
            )

    def _largest_losses(
        self, a: Ints, b: Ints, contrasts: Contrasts, margin: float
    ) -> Iterator[Caveat]:
        """Ranks cannot see a collapse on a few data sets, so name what a margin would hide."""
        facing = list(zip(a, b, strict=True))
        if not self.settings.gating:
            within = margin_pvalues(contrasts.tails, self.study.sign, margin, one_sided=False)
            alike = [
                pair for pair, p in zip(facing, within, strict=True) if p <= self.settings.alpha
            ]
            facing = [view for pair in alike for view in (pair, pair[::-1])]
        found = []
        for i, j in facing:
            oriented = self.study.sign * self.scores[:, [j, i]].T
            beyond = ties.differences(oriented[0], oriented[1], margin)
            worst = np.argsort(-beyond, kind="stable")[: np.sum(beyond > 0)]
            if len(worst):
                names = (f"{self.study.datasets[d]} ({beyond[d] + margin:.3g})" for d in worst)
                models = self.study.models
                sentence = f"{models[i]} loses more than the margin to {models[j]} on "
                found.append((beyond[worst[0]], f"{sentence}{listing(names, most=4)}."))
        if found:
            yield Caveat(
                code="largest_losses",
                message=" ".join(sentence for _, sentence in sorted(found, reverse=True)[:2])
                + " A verdict on the typical data set does not vouch for each one.",
            )

    def parts(self) -> Mapping[str, Study]:
        return self.study.folds

    def rows(self) -> Sequence[Row]:
        study, count = self.study.unscaled or self.study, len(self.study.models)
        if study.folds:
            return super().rows()
        cells = study.cells() if study.cells else list(study.scores.reshape(-1, 1))
        return [
            study.row_of(name, cells[row * count : (row + 1) * count], are_runs=study.has_runs)
            for row, name in enumerate(study.datasets)
        ]

    def omissions(self) -> Iterator[tuple[str, Study]]:
        names = self.study.datasets
        for row, name in enumerate(names if self.n > 2 else ()):
            kept, scores = names[:row] + names[row + 1 :], np.delete(self.scores, row, axis=0)
            yield name, replace(self.study, datasets=kept, scores=scores, folds={}, cells=None)
