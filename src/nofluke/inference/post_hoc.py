"""Post-hoc tests as contrasts whose tails and intervals allow for the whole family."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from nofluke.core.arrays import Floats, Ints
from nofluke.core.working import Hypothesis, Step
from nofluke.inference.contrasts import Contrasts, Method
from nofluke.stats.families import Family, blocked_means, games_howell_family, independent_means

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


def family_contrasts(family: Family, method: Method) -> FamilyContrasts:
    return FamilyContrasts(
        method=method, estimate=family.estimate, simultaneous=True, family=family
    )


def tukey_contrasts(groups: Sequence[Floats], a: Ints, b: Ints) -> FamilyContrasts:
    return family_contrasts(independent_means(groups).tukey(a, b), tukey_method(POOLED_ERROR))


def blocked_tukey_contrasts(scores: Floats, a: Ints, b: Ints) -> FamilyContrasts:
    """`scores` is blocks × models."""
    return family_contrasts(blocked_means(scores).tukey(a, b), tukey_method(BLOCKED_ERROR))


def games_howell_contrasts(groups: Sequence[Floats], a: Ints, b: Ints) -> FamilyContrasts:
    return family_contrasts(games_howell_family(groups, a, b), GAMES_HOWELL)


def dunnett_contrasts(groups: Sequence[Floats], a: Ints, b: Ints) -> FamilyContrasts:
    """Every b is the baseline."""
    return family_contrasts(independent_means(groups).dunnett(a, b), dunnett_method(POOLED_ERROR))


def blocked_dunnett_contrasts(scores: Floats, a: Ints, b: Ints) -> FamilyContrasts:
    """`scores` is blocks × models, and every b is the baseline."""
    return family_contrasts(blocked_means(scores).dunnett(a, b), dunnett_method(BLOCKED_ERROR))
