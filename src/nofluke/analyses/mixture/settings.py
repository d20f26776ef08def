"""How a mixture is to be fitted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from nofluke.core.options import COMMON, declare

if TYPE_CHECKING:
    from nofluke.mixture.family import Covariance


@dataclass(frozen=True, kw_only=True)
class MixtureSettings:
    components: int | None = declare("How many. By default BIC chooses.", kind=int, heading=COMMON)
    max_components: int | None = declare("The most that BIC weighs. By default 9.", kind=int)
    covariance: "Covariance" = declare(
        "tied gives all components the same one.",
        "full",
        choices=("full", "tied", "diagonal", "spherical"),
    )
    sigma: Sequence[float] | None = declare(
        "A known standard deviation, or one a column.", kind=float, repeatable=True
    )
    weights: Sequence[float] | None = declare(
        "A fixed weight for each component.", kind=float, repeatable=True
    )
    init_mean: Sequence[float] | None = declare(
        "Start EM here only: a mean for each component, or each one's columns in turn.",
        kind=float,
        repeatable=True,
    )
    intervals: bool = declare("Add bootstrap intervals.", False, kind=bool)
    confidence: float = declare("Their level.", 0.95, kind=float)
    likelihood_ratio: bool = declare(
        "Test the number of components by a bootstrap.", False, kind=bool
    )
    resamples: int | None = declare("By default 1000 for intervals, and 199 for a test.", kind=int)
    restarts: int = declare("Starts of EM for each fit.", 10, kind=int)
    max_iter: int = declare("The most steps from a start.", 1000, kind=int)
    rng: int = 0

    def resamples_or(self, default: int) -> int:
        return default if self.resamples is None else self.resamples
