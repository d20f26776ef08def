"""The small frozen records that procedures return."""

import dataclasses
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from nofluke.core.remedies import as_flags

Alternative = Literal["two-sided", "less", "greater"]
Question = Literal["mean_difference", "most_probable_outcome", "next_dataset"]


@dataclass(frozen=True, kw_only=True)
class Caveat:
    """A doubt about an answer. The code is stable; the message gives the remedy."""

    code: str
    message: str

    def __post_init__(self) -> None:
        # A caveat is part of the JSON, which is the same from Python as from the command.
        object.__setattr__(self, "message", as_flags(self.message))


@dataclass(frozen=True, kw_only=True)
class Interval:
    """An estimate and its bounds. An end that the data cannot bound is infinite."""

    estimate: float
    low: float
    high: float
    confidence: float
    method: str
    caveats: tuple[Caveat, ...] = ()


@dataclass(frozen=True, kw_only=True)
class TestResult:
    """A test's outcome.

    `method` is how the p-value was really found: exact, normal, t, f, chi2 or monte_carlo.
    """

    __test__ = False  # pytest would collect it by its name

    statistic: float
    pvalue: float
    alternative: Alternative
    n: int
    method: str
    monte_carlo_error: float | None = None
    caveats: tuple[Caveat, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Posterior:
    """Probabilities of three outcomes, which mean what `question` says."""

    question: Question
    a_better: float
    equivalent: float
    b_better: float
    margin: float
    caveats: tuple[Caveat, ...] = ()


def bounds_of(interval: Interval) -> dict[str, Any]:
    return {"estimate": interval.estimate, "low": interval.low, "high": interval.high}


def plain(value: Any) -> Any:
    """Records and arrays as strict JSON values: what is infinite or undefined becomes None."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return value + 0.0 if math.isfinite(value) else None  # adding 0 clears a negative zero
    if value is None or isinstance(value, str | int):
        return value
    if dataclasses.is_dataclass(value):
        return {f.name: plain(getattr(value, f.name)) for f in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {key: plain(entry) for key, entry in value.items()}
    return [plain(entry) for entry in value]
