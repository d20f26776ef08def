"""Models that have no finite rating: those that never lost, never won or never met the rest."""

from collections.abc import Sequence

import numpy as np

from nofluke.core.arrays import Bools, Floats
from nofluke.core.errors import NoflukeError, listing
from nofluke.core.remedies import option
from nofluke.core.results import Caveat
from nofluke.stats.strengths import reaches


def rated_models(
    scored: Floats, names: Sequence[str], chosen: Sequence[int]
) -> tuple[Bools, tuple[Caveat, ...]]:
    """The largest group that can be rated together, or the group of the `chosen` models."""
    above = reaches(scored > 0)
    together = above & above.T
    battles = (together * scored).sum(axis=1) @ together
    candidates = np.array(chosen or range(len(names)))
    model = candidates[np.lexsort((-battles[candidates], -together[candidates].sum(axis=1)))[0]]
    rated = together[model]
    if rated.all():
        return rated, ()

    def describe(subset: Bools) -> str:
        others = "the rest" if rated.sum() > 1 else names[model]
        kinds = {
            f"never lost to {others}, and may well be the best": above[:, model],
            f"never won against {others}": above[model],
            f"cannot be linked to {others} by wins and losses": ~(above[model] | above[:, model]),
        }
        return "; ".join(
            f"{listing(members, most=6)} {fate}"
            for fate, mask in kinds.items()
            if (
                members := [
                    _record(scored, names, m) for m in np.flatnonzero(mask & subset).tolist()
                ]
            )
        )

    is_chosen = np.isin(np.arange(len(names)), candidates)
    if rated.sum() < 2 or (chosen and np.any(is_chosen & ~rated)):
        raise NoflukeError(
            f"These battles give no finite ratings: {describe(is_chosen & ~rated)}. A rating "
            "needs both wins and losses, or ties."
        )
    other_group = f" To rate another group, name its models with {option('only')}."
    message = f"Not rated: {describe(~rated)}. The verdicts are about the rest."
    has_groups = np.any(together[~rated].sum(axis=1) > 1)
    return rated, (
        Caveat(code="models_not_rated", message=message + other_group * bool(has_groups)),
    )


def _record(scored: Floats, names: Sequence[str], model: int) -> str:
    wins, losses = scored[model].sum(), scored[:, model].sum()
    return f"{names[model]} (won {wins:g} of {wins + losses:g})"
