"""What one task of a benchmark is scored by."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Measure:
    name: str
    higher_is_better: bool
