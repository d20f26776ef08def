"""The numbers that a plan rests on where there is no pilot."""

from dataclasses import dataclass

from nofluke.core.options import COMMON, declare


@dataclass(frozen=True, kw_only=True)
class Assumptions:
    accuracy: float | None = declare(
        "Without a pilot: the baseline's accuracy.", kind=float, heading=COMMON
    )
    disagreement: float | None = declare(
        "Without a pilot: the share of items that just one model gets right.", kind=float
    )
    cluster_size: float | None = declare("Without a pilot: the items in a cluster.", kind=float)
    icc: float | None = declare("Without a pilot: their differences' correlation.", kind=float)
    # With a pilot, these options say how to read it.
    sd: float | None = None
    test_fraction: float | None = None
    paired: bool = False
