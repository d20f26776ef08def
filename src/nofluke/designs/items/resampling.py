"""Score resamples of a test set. All models and runs get the same draws."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from nofluke.core.arrays import Floats, Ints
from nofluke.core.chunks import chunks
from nofluke.core.errors import NoflukeError
from nofluke.core.remedies import option
from nofluke.core.streams import generator, new_key
from nofluke.designs.items.variance import Units
from nofluke.inference.contrasts import Method
from nofluke.inference.settings import Settings

_CHUNK = 500_000  # counts held at once
_BINOMIAL_COST = 64  # drawing one count takes as long as drawing this many units
_WORTH_MERGING = 8  # items a cell


@dataclass(frozen=True, kw_only=True, eq=False)
class Cells:
    """The kinds of unit that a resample draws.

    Items with the same label and predictions are interchangeable, so it is enough to draw how many
    of each kind there are. Each cluster is a kind of its own.
    """

    items: Ints  # those that stand for the rest
    cell_of_item: Ints  # along `items`
    cell_of_unit: Ints
    counts: Ints  # of units in each cell

    @classmethod
    def of(cls, units: Units, columns: Sequence[Floats]) -> "Cells":
        every = np.arange(units.count)
        if units.codes is not None:
            items, ones = np.arange(units.items), np.ones_like(every)
            return cls(items=items, cell_of_item=units.codes, cell_of_unit=every, counts=ones)
        first, cell = every, np.zeros_like(every)
        for column in columns:
            levels, level = np.unique(column, return_inverse=True)
            _, first, cell = np.unique(
                cell * len(levels) + level, return_index=True, return_inverse=True
            )
            if len(first) * _WORTH_MERGING > units.count:
                first = cell = every
                break
        cells = np.arange(len(first))
        return cls(items=first, cell_of_item=cells, cell_of_unit=cell, counts=np.bincount(cell))

    def draw(self, rng: np.random.Generator, resamples: int) -> Floats:
        """Resamples × cells. A large cell's count is drawn whole, and the rest unit by unit."""
        from nofluke.kernels.bootstrap import count_draws

        units, large = len(self.cell_of_unit), self.counts >= _BINOMIAL_COST
        rest = np.repeat(np.flatnonzero(~large), self.counts[~large])
        drawn = rng.multinomial(units, np.append(len(rest), self.counts[large]) / units, resamples)
        counts = np.zeros((resamples, len(self.counts)))
        count_draws(new_key(rng), 0, np.array([0, len(rest)]), drawn[:, :1].copy(), rest, counts)
        counts[:, large] = drawn[:, 1:]
        return counts

    def jackknife(self, left_out: Floats) -> Floats:
        """Each unit's deviation, from the scores without one unit of each cell."""
        scores = left_out[self.cell_of_unit]
        return np.asarray((scores.mean() - scores) * np.sqrt(1 - 1 / len(scores)))


class Scorer(ABC):
    """A metric, applied to one run's predictions."""

    chunk = _CHUNK  # the most resamples between two reports of progress

    @abstractmethod
    def score(self, labels: Floats, predictions: Floats) -> float: ...

    @abstractmethod
    def resampler(
        self, labels: Floats, predictions: Floats, cells: Cells
    ) -> Callable[[Floats], Floats]:
        """From resamples × cells of counts to their scores; NaN where one is undefined."""

    def deviations(self, labels: Floats, predictions: Floats, units: Units) -> Floats:
        """A term for each unit, found without random draws, whose squares sum to the variance."""
        cells = Cells.of(units, [labels, predictions])
        scores, every = self.resampler(labels, predictions, cells), np.arange(len(cells.counts))
        step = min(self.chunk, 2 * _CHUNK // len(cells.items))
        left_out = np.concatenate(
            [
                scores(cells.counts - (every[chunk, None] == every).astype(float))
                for chunk in chunks(len(every), step, "Leaving each one out")
            ]
        )
        if not np.isfinite(left_out).all():
            raise NoflukeError(
                "The metric is undefined once an item or cluster is left out. Use "
                f"{option('test', 'bootstrap')}."
            )
        return cells.jackknife(left_out)


def bootstrap_deviations(
    scorer: Scorer,
    labels: Floats,
    values: Sequence[Floats],
    cells: Cells,
    units: Units,
    settings: Settings,
) -> tuple[list[Floats], float]:
    """For each model, runs × resamples, less those on which any score is undefined.

    Also the weight that turns their sum of squares into a variance.
    """
    resamplers = [scorer.resampler(labels, run, cells) for runs in values for run in runs]
    rng, total = generator(settings.seed), settings.bootstrap_resamples
    scores = np.empty((len(resamplers), total))
    for chunk in chunks(total, min(scorer.chunk, _CHUNK // len(cells.items)), "Resampling"):
        counts = cells.draw(rng, chunk.stop - chunk.start)
        scores[:, chunk] = [resampler(counts) for resampler in resamplers]
    scores = scores[:, np.isfinite(scores).all(axis=0)]
    if 2 * scores.shape[1] < total:
        raise NoflukeError(
            "The metric is undefined on most resamples of the test set, as when a class is very "
            "rare. Score more items of each class."
        )
    centred = scores - scores.mean(axis=1, keepdims=True)
    # The bootstrap divides by the number of units where it should by one fewer.
    weight = (units.df + 1) / units.df / (scores.shape[1] - 1)
    return np.split(centred, np.cumsum([len(runs) for runs in values])[:-1]), weight


def bootstrap_method(unit: str, settings: Settings) -> Method:
    return Method(
        key="paired_bootstrap",
        name=f"t test on a paired bootstrap of {unit}s",
        detail=f"The standard error came from {settings.bootstrap_resamples:,} resamples, the same "
        f"for every model (seed {settings.seed}).",
        cites=("efron1993",),
    )


def subset_means(scores: Floats, units: Units, draws: int, seed: int) -> Floats:
    """Models × draws: mean scores on random halves of the units, or on every subset if no more.

    Flipping the signs of a subset's differences, less a shift, raises their sum just when the
    subset's mean is below the shift. So these give the sign-flip test at every shift at once.
    """
    sums = units.sums(scores)
    subsets = halves(units.count, draws, seed)
    return np.hstack([sums @ each.T / (each @ units.sizes) for each in subsets])


def halves(units: int, draws: int, seed: int, label: str = "Permuting") -> Iterator[Floats]:
    """Batches of subsets × units, as 0 and 1: all of them if they are few. None is empty."""
    rng, enumerated = generator(seed), units < draws.bit_length()
    for chunk in chunks(2**units if enumerated else draws, _CHUNK // units, label):
        if enumerated:
            chosen = np.arange(chunk.start, chunk.stop)[:, None] >> np.arange(units) & 1 == 1
        else:
            chosen = rng.integers(2, size=(chunk.stop - chunk.start, units), dtype=np.bool_)
        yield chosen[chosen.any(axis=1)].astype(float)
