"""The caveats of an analysis of one test set."""

from collections.abc import Callable, Iterator

import numpy as np

from nofluke.core.arrays import Bools, Floats, Ints
from nofluke.core.errors import counted
from nofluke.core.remedies import option
from nofluke.core.results import Caveat
from nofluke.designs.items.contrasts import GuardedContrasts
from nofluke.designs.items.study import ItemsStudy
from nofluke.designs.items.variance import Units
from nofluke.inference.run_variance import caveats_of_runs
from nofluke.inference.settings import Settings

FEW = 10
PairNames = Callable[[Bools], str]  # names the chosen pairs


def of_design(study: ItemsStudy, units: Units, runs: Ints) -> Iterator[Caveat]:
    if study.clusters is not None and units.df + 1 < FEW:
        uneven = f", as uneven in size as to count for {units.df + 1:.1f}"
        yield Caveat(
            code="few_clusters",
            message=f"There are only {counted(units.count, 'cluster')}"
            f"{uneven if units.df + 1 < 0.8 * units.count else ''}. The intervals are wide, and "
            "rest on the clusters' scores being roughly normal. More clusters help; more items in "
            "the same clusters hardly do.",
        )
    yield from caveats_of_runs(study.models, runs)


def of_variation(names: PairNames, error: Floats, differing: Floats, unit: str) -> Iterator[Caveat]:
    if np.any(flat := error == 0):
        yield Caveat(
            code="no_variation",
            message=f"The difference is the same on every {unit} for {names(flat)}, so there is "
            f"no standard error. The interval and p-value allow instead for {unit}s that were not "
            "drawn, within the range of the scores seen. Check that the same scores were not given "
            "twice.",
        )
    if np.any(sparse := ~flat & (differing < FEW)):
        yield Caveat(
            code="few_disagreements",
            message=f"Fewer than {FEW} {unit}s tell {names(sparse)} apart, so the interval is "
            f"rough and may be too narrow. Score more {unit}s.",
        )


def of_disagreements(names: PairNames, counts: Floats, settings: Settings) -> Iterator[Caveat]:
    alpha = settings.alpha
    needed = int(np.ceil(np.log2(settings.sides / alpha)))
    if np.any(few := counts < needed):
        yield Caveat(
            code="few_disagreements",
            message=f"Fewer than {needed} items tell {names(few)} apart, so no split of them "
            f"could have been significant at {alpha:g}. Score more items, or pass "
            f"{option('margin')} to ask whether the two are equivalent.",
        )


def of_margin(
    names: PairNames, contrasts: GuardedContrasts, settings: Settings, sign: int, unit: str
) -> Iterator[Caveat]:
    if not (margin := settings.margin):
        return
    doubted = np.zeros(len(contrasts.estimate), dtype=bool)
    # The lower tail clears the upper end, and the upper tail the lower. A gate has one end.
    for side in (sign,) if settings.gating else (-1, 1):
        plain, wary = (
            tails(-side * margin)[side > 0] for tails in (contrasts.tails, contrasts.cautious_tails)
        )
        doubted |= (plain <= settings.alpha) & (wary > settings.alpha)
    if doubted.any():
        yield Caveat(
            code="unseen_losses",
            message=f"For {names(doubted)}, the interval clears an end of the margin, but the "
            f"differences are so sparse or skewed that rare {unit}s not drawn could undo that. "
            f"That end does not count as cleared. Score more {unit}s.",
        )
