"""The three outcomes, always in this order: a − b is above the margin, within it, or below it.

The margin's edges count as within. A margin of 0 asks only which way: nothing is equivalent, and
an exact tie counts half to each side.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nofluke.bayes.distributions import Distribution
from nofluke.core.arrays import Floats
from nofluke.core.chunks import chunks
from nofluke.core.results import Caveat, Posterior, Question

KEPT_PAIRS = 64
KEPT_DRAWS = 4_000

NO_VARIATION = Caveat(
    code="no_variation",
    message="The differences do not vary, so the posterior has no measure of their spread and "
    "is too sure. Check that the scores come from separate evaluations, or add more.",
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Tally:
    chances: Floats  # pairs × outcomes
    samples: Floats  # for figures: the first draws (last axis) of the first pairs (first axis)


def as_posterior(
    question: Question, chances: Floats, margin: float, caveats: tuple[Caveat, ...] = ()
) -> Posterior:
    above, within, below = chances.tolist()
    return Posterior(
        question=question,
        a_better=above,
        equivalent=within,
        b_better=below,
        margin=margin,
        caveats=caveats,
    )


def outcomes_of_law(law: Distribution, margin: float) -> Floats:
    below, upto = law.cdf([-margin, margin])
    return np.array([1 - upto, max(upto - below, 0), below])


def outcomes_of_values(values: Floats, margin: float, slack: Floats | float) -> Floats:
    """Where each difference falls, on a new last axis but one. Within `slack` is on the edge."""
    above, below = values > margin + slack, values < -margin - slack
    within = ~(above | below)
    if margin == 0:
        return np.stack([above + within / 2, np.zeros(values.shape), below + within / 2], axis=-2)
    return np.stack([above, within, below], axis=-2).astype(np.float64)


def outcomes_of_point(value: float, margin: float, slack: float) -> Floats:
    return outcomes_of_values(np.array([value]), margin, slack)[:, 0]


def most_probable(masses: Floats, margin: float) -> Floats:
    """From … × outcomes × draws: in how many draws each outcome has the most probability."""
    if margin == 0:
        lead = np.sign(masses[..., 0, :] - masses[..., 2, :])
        return np.asarray(outcomes_of_values(lead, 0, 0).sum(axis=-1))
    leads = masses == masses.max(axis=-2, keepdims=True)
    return np.asarray((leads / leads.sum(axis=-2, keepdims=True, dtype=np.uint8)).sum(axis=-1))


def tally(draw: Callable[[int], tuple[Floats, Floats]], draws: int, block: int) -> Tally:
    """Add up blocks of draws. `draw(size)` gives one's counts of outcomes, and its samples."""
    counts, kept, room = np.zeros(()), [], KEPT_DRAWS
    for chunk in chunks(draws, block, "Drawing from the posterior"):
        block_counts, samples = draw(chunk.stop - chunk.start)
        counts = counts + block_counts
        if room > 0:
            kept.append(samples[:KEPT_PAIRS, ..., :room].copy())
            room -= samples.shape[-1]
    return Tally(chances=counts / draws, samples=np.concatenate(kept, axis=-1))
