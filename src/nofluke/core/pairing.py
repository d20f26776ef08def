"""How a design paired the models' scores."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Pairing:
    """Every model, in each of its `within`, needs a score on every combination of `units`."""

    roles: tuple[str, ...]  # all that told scores apart
    units: tuple[str, ...]
    within: tuple[str, ...] = ()
