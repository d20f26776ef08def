"""What is kept of learning curves, once each run has become one score."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from nofluke.core.arrays import Floats


@dataclass(frozen=True, kw_only=True, eq=False)
class Curves:
    read: str  # how a run was scored: 'at step 198'
    at: float | None  # that step, where there is just one
    # For runs on one task: by model, runs × steps, with NaN beyond a run's ends.
    steps: Floats | None = None
    scores: Mapping[str, Floats] = field(default_factory=dict)
