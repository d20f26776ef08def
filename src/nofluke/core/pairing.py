"""How a design paired the models' scores."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Pairing:
    """Each model, in each of its groups by `within`, needs a score on every cell of `units`."""

    roles: tuple[str, ...]  # every role that indexes the scores
    units: tuple[str, ...]
    within: tuple[str, ...] = ()
