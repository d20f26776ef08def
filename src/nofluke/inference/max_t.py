"""The step-down max-t correction, which gains on Holm's where the tests are correlated."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nofluke.core.arrays import Floats, Ints
from nofluke.core.chunks import chunks
from nofluke.core.streams import generator
from nofluke.inference.settings import Settings
from nofluke.stats.group_summaries import difference_variances
from nofluke.stats.ratios import ratio
from nofluke.stats.student import t_critical

_CHUNK = 1_000_000
_MOST_DF = 300  # past this, the standard errors are as good as known
_SHARING = 10  # draws of the estimates that share one draw of the standard errors


@dataclass(frozen=True, kw_only=True, eq=False)
class JointLaw:
    """The normal law of the models' estimates, and the pairs that are tested."""

    covariance: Floats  # models × models, on any scale
    df: float  # behind the covariance
    a: Ints
    b: Ints
    settings: Settings

    def step_down(self, pvalues: Floats) -> Floats:
        """How often the largest |t| of a pair and those less significant reaches the pair's own.

        Each pair keeps its own test: its p-value is only read as a t. Holm's value is an upper
        bound that has no Monte Carlo floor, so any alpha can be reached.
        """
        order = np.argsort(-pvalues, kind="stable")
        df = max(int(self.df), 1) if self.df <= _MOST_DF else None
        observed = t_critical(df or np.inf, np.maximum(pvalues[order] / 2, 1e-100))
        reached, draws = np.zeros(len(order)), 0
        for sizes in self._sizes(self.a[order], self.b[order], df):
            reached += (np.maximum.accumulate(sizes, axis=1) >= observed).sum(axis=0)
            draws += len(sizes)

        holm = np.arange(1, len(order) + 1) * pvalues[order]
        single = np.clip((reached + 1) / (draws + 1), pvalues[order], holm)
        # Few units for so many models show correlations that are not there.
        doubt = min(len(self.covariance) / self.df, 1.0)
        single = np.minimum((1 - doubt) * single + doubt * holm, 1.0)
        adjusted = np.empty_like(pvalues)
        adjusted[order] = np.maximum.accumulate(single[::-1])[::-1]
        return adjusted

    def _sizes(self, a: Ints, b: Ints, df: int | None) -> Iterator[Floats]:
        """Draws × pairs of |t| among equal models.

        Each pair has a standard error of its own, whose noise loosens the ties between the tests.
        Taken as known, they give 11% false wins among 8 models on 6 clusters.
        """
        variances, axes = np.linalg.eigh(self.covariance)
        root = (axes * np.sqrt(np.maximum(variances, 0))) @ axes.T
        rng, models = generator(self.settings.seed), len(root)
        groups = math.ceil(self.settings.resamples / _SHARING)
        step = max(1, _CHUNK // max(_SHARING * len(a), models * max(models, df or 0)))
        for chunk in chunks(groups, step, "Correcting by max-t"):
            count, sample = chunk.stop - chunk.start, root[None]
            if df:
                sample = rng.standard_normal((count, df, models)) @ root / math.sqrt(df)
            errors = np.sqrt(difference_variances(sample.mT @ sample, a, b))
            noise = rng.standard_normal((_SHARING, count, models)) @ root
            yield ratio(np.abs(noise[..., a] - noise[..., b]), errors).reshape(-1, len(a))
