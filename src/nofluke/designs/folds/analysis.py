"""Cross-validation on one data set. The folds share training rows, so they are not independent."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from nofluke.core.arrays import Bools, Floats, Ints
from nofluke.core.errors import counted
from nofluke.core.results import Caveat, TestResult
from nofluke.designs.folds.study import FoldsStudy
from nofluke.inference.analysis import Supplement, Test
from nofluke.inference.caveats import named_pairs
from nofluke.inference.contrasts import Contrasts, Method
from nofluke.inference.paired import PAIRED_T, PairedAnalysis
from nofluke.inference.rank_contrasts import UnshiftedContrasts
from nofluke.stats.cross_validation import five_by_two_f_test, five_by_two_t_test, split_overlap

if TYPE_CHECKING:
    from nofluke.inference.posteriors import Model

_CORRELATED_T = Method(
    key="correlated_t", name="Bayesian correlated t test", cites=("benavoli2017",)
)


class FoldsAnalysis(PairedAnalysis[FoldsStudy]):
    unit = "fold"
    t_method = Method(
        key="corrected_t",
        name="corrected resampled t test",
        detail="The variance of the mean difference was widened by the ratio of test to training "
        "rows, since training sets overlap.",
        cites=("nadeau2003", "bouckaert2004"),
    )

    def tests(self) -> Sequence[Test]:
        five_by_two = (self.study.repeats, self.n, self.study.test_fraction) == (5, 10, 0.5)
        return (
            _CORRECTED_T.checking(FoldsAnalysis._narrow_wins),
            *(_FIVE_BY_TWO if five_by_two else ()),
        )

    def second_opinion(self) -> Test | None:
        # The 5×2cv tests take no margin.
        return None if self.settings.margin else super().second_opinion()

    @property
    def scores(self) -> Floats:
        return self.study.scores

    @property
    def overlap(self) -> float:
        return split_overlap(self.study.test_fraction)

    def extent(self) -> str:
        study, splits = self.study, counted(self.n, "fold")
        if 1 < study.repeats < self.n and self.n % study.repeats == 0:
            splits = f"{study.repeats} repeats of {self.n // study.repeats} folds"
        basis = "" if study.test_fraction_given else ", going by the number of folds"
        return f"{splits} (each tests on {100 * study.test_fraction:.3g}% of the rows{basis})"

    def supplement(self, order: Ints) -> Supplement:
        return Supplement(json={"test_fraction": self.study.test_fraction})

    def posterior(self, a: Ints, b: Ints) -> "Model":
        from nofluke.inference.posteriors import StudentModel

        model = StudentModel(self, a, b, self.t_contrasts(a, b))
        model.method = _CORRELATED_T
        model.noun, model.effective_n = "independent fold", self.effective_n
        return model

    def caveats(self, a: Ints, b: Ints, contrasts: Contrasts) -> Iterator[Caveat]:
        yield from super().caveats(a, b, contrasts)
        if self.study.searched:
            yield Caveat(
                code="selection_optimism",
                message="The leading setting was chosen on these same folds, so its own score is "
                "optimistic. Report the corrected one, or use fresh data.",
            )

    def _narrow_wins(self, a: Ints, b: Ints, contrasts: Contrasts) -> Iterator[Caveat]:
        if (narrow := self._significant_by_repeats(a, b)).any():
            found = "gate is decided" if self.settings.gating else "difference is significant"
            yield Caveat(
                code="narrow_win",
                message=f"For {named_pairs(self.study, a, b, narrow)}, the {found} "
                "only because the splits were repeated. There the test can be too "
                "bold, as with nearest neighbours or a weak signal. Confirm it on new rows.",
            )

    def _significant_by_repeats(self, a: Ints, b: Ints) -> Bools:
        """The pairs that differ, but would not with the variance of one pass through the rows."""
        usual, settings = self.t_contrasts(a, b), self.settings
        null = -self.study.sign * (settings.margin or 0.0) if settings.gating else 0.0
        widening = np.sqrt((self.study.test_fraction + self.overlap) * self.effective_n)

        def differ(contrasts: Contrasts) -> Bools:
            pvalues = np.minimum(settings.sides * np.minimum(*contrasts.tails(null)), 1.0)
            return contrasts.adjusted(pvalues, settings.correction) <= settings.alpha

        return differ(usual) & ~differ(replace(usual, error=usual.error * widening))


def _five_by_two(
    test: Callable[[Floats, Floats], TestResult], analysis: FoldsAnalysis, a: Ints, b: Ints
) -> Contrasts:
    repeats, means = analysis.scores.T.reshape(-1, 5, 2), analysis.differences(a, b).mean
    pvalues = np.array([test(repeats[i], repeats[j]).pvalue for i, j in zip(a, b, strict=True)])
    # F has no sign, and t's is that of one fold, so the mean difference gives the direction.
    return UnshiftedContrasts(
        method=analysis.test.method, estimate=means, pvalues=pvalues, statistic=means
    )


def _five_by_two_test(test: Callable[[Floats, Floats], TestResult], method: Method) -> Test:
    return PAIRED_T.variant(method, contrasts=partial(_five_by_two, test), gives_interval=False)


_CORRECTED_T = PAIRED_T.variant(FoldsAnalysis.t_method)
_F = Method(key="5x2cv_f", name="combined 5×2cv F test", cites=("alpaydin1999",))
_T = Method(key="5x2cv_t", name="5×2cv t test", cites=("dietterich1998",))
_FIVE_BY_TWO = _five_by_two_test(five_by_two_f_test, _F), _five_by_two_test(five_by_two_t_test, _T)
