"""The Bayesian models of a difference across data sets."""

from collections.abc import Callable, Iterator, Sequence
from typing import ClassVar, cast

import numpy as np

from nofluke.bayes import hierarchy, outcomes, ranks
from nofluke.bayes.outcomes import Tally
from nofluke.core.arrays import Floats, Ints
from nofluke.core.charts import Chart, IntervalChart, IntervalRow
from nofluke.core.remedies import option
from nofluke.core.results import Posterior, bounds_of
from nofluke.designs.datasets.study import DatasetsStudy
from nofluke.inference.analysis import Analysis
from nofluke.inference.contrasts import Method
from nofluke.inference.posteriors import Fit, Model, Shape

_PAIRS_AT_ONCE = 1_000
_MOST_HIERARCHICAL_CELLS = 1_000  # pairs × data sets: some seconds at the default number of draws


def usual_model(analysis: Analysis[DatasetsStudy], a: Ints, b: Ints) -> Model:
    study, settings, datasets = analysis.study, analysis.settings, analysis.n
    if (
        settings.test is None
        and len(study.folds) == datasets >= hierarchy.FEWEST_DATASETS
        and len(a) * datasets <= _MOST_HIERARCHICAL_CELLS
    ):
        return HierarchicalModel(analysis, a, b)
    return SignedRankModel(analysis, a, b)


class RankModel(Model):
    """A Dirichlet process on the differences, whose prior is one imagined data set."""

    analysis: Analysis[DatasetsStudy]
    count: ClassVar[Callable[..., Tally]]
    takes_draws = True

    def prior(self, weight: float) -> str:
        return f"{self._worth(weight)}, at a difference of 0"

    def fit(self, weight: float, place: float = 0.0) -> Fit:
        options = {"margin": self.margin, "prior": weight, "place": place}
        options |= {"draws": self.settings.resamples, "rng": self.settings.seed}
        posteriors: list[Posterior] = []
        shapes: list[Shape] = []
        scores = self.analysis.study.scores.T
        for start in range(0, len(self.a), _PAIRS_AT_ONCE):
            x, y = (scores[side[start : start + _PAIRS_AT_ONCE]] for side in (self.a, self.b))
            tally = type(self).count(x, y, **options)
            shapes = shapes or list(tally.samples)
            posteriors += [
                outcomes.as_posterior("most_probable_outcome", chances, self.margin)
                for chances in tally.chances
            ]
        return Fit(posteriors=posteriors, shapes=shapes)

    def alternatives(self, weight: float) -> Iterator[tuple[str, Fit]]:
        # At 0 the prior can never favour a side, so its weight matters less than its place.
        for place in (-np.inf, np.inf):
            yield "a prior that leans to one model", self.fit(self.default_weight, place)
        if weight != self.default_weight:
            yield option("prior", self.default_weight), self.fit(self.default_weight)


class SignedRankModel(RankModel):
    method = Method(
        key="bayesian_signed_rank", name="Bayesian signed-rank test", cites=("benavoli2017",)
    )
    default_weight = ranks.SIGNED_RANK_PRIOR
    count = ranks.signed_rank_tally


class SignModel(RankModel):
    method = Method(key="bayesian_sign", name="Bayesian sign test", cites=("benavoli2017",))
    default_weight = ranks.SIGN_PRIOR
    count = ranks.sign_tally


class HierarchicalModel(Model):
    analysis: Analysis[DatasetsStudy]
    method = Method(key="hierarchical", name="hierarchical model", cites=("corani2017",))
    takes_draws = True

    def prior(self, weight: float) -> str:
        centre = f"centred on 0 and {self._worth(weight)}" if weight else "flat"
        return f"{centre} for the typical difference, and vague for the spreads and the tails"

    def fit(self, weight: float) -> Fit:
        fits = (self._fit(a, b, weight) for a, b in zip(self.a, self.b, strict=True))
        return Fit(*zip(*fits, strict=True))

    def alternatives(self, weight: float) -> Iterator[tuple[str, Fit]]:
        other = 0.0 if weight else 1.0

        def screened(a: int, b: int) -> tuple[hierarchy.HierarchicalPosterior, Floats]:
            """A short run will do, unless a probability comes out near the level."""
            rough, shape = self._fit(a, b, other, hierarchy.OTHER_TAILS, share=0.2)
            likeliest = max(rough.a_better, rough.equivalent, rough.b_better)
            is_clear = abs(likeliest - self.settings.confidence) > 0.03
            return (rough, shape) if is_clear else self._fit(a, b, other, hierarchy.OTHER_TAILS)

        words = f"{option('prior', other)} and another prior on the tails"
        yield words, Fit(*zip(*map(screened, self.a, self.b), strict=True))

    def _fit(
        self,
        a: int,
        b: int,
        weight: float,
        tails: hierarchy.TailPrior = hierarchy.USUAL_TAILS,
        share: float = 1,
    ) -> tuple[hierarchy.HierarchicalPosterior, Floats]:
        datasets = [self.analysis.study.folds[name] for name in self.analysis.study.datasets]
        return hierarchy.fit_hierarchy(
            [dataset.scores[:, a] for dataset in datasets],
            [dataset.scores[:, b] for dataset in datasets],
            np.array([dataset.test_fraction for dataset in datasets]),
            margin=self.margin,
            prior=weight,
            draws=max(round(share * self.settings.resamples), hierarchy.FEWEST_DRAWS),
            rng=self.settings.seed,
            tails=tails,
        )

    def supplement(self, fit: Fit) -> dict[str, object]:
        study, fits = self.analysis.study, []
        for a, b, posterior in zip(self.a, self.b, self._posteriors(fit), strict=True):
            named = zip(study.datasets, posterior.shrunken, strict=True)
            fits.append(
                {
                    "a": study.models[a],
                    "b": study.models[b],
                    "r_hat": posterior.r_hat,
                    "effective_draws": posterior.effective_draws,
                    "centre": bounds_of(posterior.centre),
                    "shrunken": [{"dataset": name} | bounds_of(own) for name, own in named],
                }
            )
        return {"hierarchical": fits}

    def figures(self, fit: Fit) -> Iterator[Chart]:
        study, a, b = self.analysis.study, self.a[0], self.b[0]
        observed = (study.scores[:, a] - study.scores[:, b]).tolist()
        shrunken = zip(study.datasets, self._posteriors(fit)[0].shrunken, observed, strict=True)
        rows = (
            IntervalRow(label=name, **bounds_of(own), points=(seen,))
            for name, own, seen in shrunken
        )
        yield IntervalChart(
            name="shrinkage",
            caption=f"{study.models[a]} − {study.models[b]} on each data set: the posterior median "
            "and 95% credible interval, which borrow from the other data sets, and as a small dot "
            "the observed mean.",
            rows=tuple(sorted(rows, key=lambda row: -row.estimate)),
            axis=f"Difference in mean {study.score}",
            reference=0.0,
            margins=(-self.margin, self.margin) if self.margin else (),
        )

    def _posteriors(self, fit: Fit) -> Sequence[hierarchy.HierarchicalPosterior]:
        return cast(Sequence[hierarchy.HierarchicalPosterior], fit.posteriors)
