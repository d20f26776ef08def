"""Post-hoc tests as contrasts whose tails and intervals allow for the whole family."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from nofluke.core.arrays import Floats, Ints
from nofluke.core.working import Hypothesis, Step
from nofluke.inference.analysis import Analysis, OnPairs, Test
from nofluke.inference.contrasts import Contrasts, Method
from nofluke.inference.study import Study
from nofluke.stats.families import Family

POOLED_ERROR = "The error is the variance within models, pooled over all of them."
BLOCKED_ERROR = "The error is the model × block mean square, pooled over all the models."


def tukey_method(detail: str) -> Method:
    return Method(key="tukey", name="Tukey's HSD", detail=detail, cites=("tukey1949", "kramer1956"))


def dunnett_method(detail: str) -> Method:
    return Method(key="dunnett", name="Dunnett's test", detail=detail, cites=("dunnett1955",))


GAMES_HOWELL = Method(
    key="games_howell",
    name="Games-Howell test",
    detail="Each pair has its own error, with Welch's degrees of freedom.",
    cites=("games1976",),
)


@dataclass(frozen=True, kw_only=True, eq=False)
class FamilyContrasts(Contrasts):
    """The smaller tail is half the family-wise p-value."""

    family: Family

    def tails(self, shift: float = 0.0) -> tuple[Floats, Floats]:
        near = self.family.pvalues(shift) / 2
        above, varies = self.estimate > shift, self.family.error > 0
        return (
            np.where(varies, np.where(above, 1 - near, near), 1.0),
            np.where(varies, np.where(above, near, 1 - near), 1.0),
        )

    def interval(self, confidence: float) -> tuple[Floats, Floats]:
        return self.family.interval(confidence)

    def steps(self, pair: int, hypothesis: Hypothesis) -> Iterator[Step]:
        return self.family.steps(pair, hypothesis)


def post_hoc_test(base: Test, method: Method, family_of: OnPairs[Family]) -> Test:
    """It has the power curves and the caveats of `base`."""
    contrasts, needs_baseline = partial(_contrasts, family_of), method.key == "dunnett"
    return base.variant(method, contrasts=contrasts, needs_baseline=needs_baseline)


def _contrasts(
    family_of: OnPairs[Family], analysis: Analysis[Study], a: Ints, b: Ints
) -> Contrasts:
    family = family_of(analysis, a, b)
    return FamilyContrasts(
        method=analysis.test.method, estimate=family.estimate, simultaneous=True, family=family
    )
