"""Bradley-Terry ratings on the Elo scale, and t tests of their gaps."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy import special

from nofluke.core.arrays import Floats, Ints
from nofluke.core.charts import Chart, MatrixChart
from nofluke.core.errors import counted
from nofluke.core.results import Caveat, Interval
from nofluke.core.working import Step, tabulated
from nofluke.designs.battles import biases
from nofluke.designs.battles.planning import matchups
from nofluke.designs.battles.study import BattlesStudy
from nofluke.inference.analysis import Estimand, OneTestAnalysis, Supplement
from nofluke.inference.contrasts import Contrasts, Method, StudentContrasts
from nofluke.inference.planning import Goal
from nofluke.inference.power_curves import PowerCurve, curve_through
from nofluke.inference.study import Study
from nofluke.stats.intervals import intervals, student_intervals
from nofluke.stats.ratings import ELO_CENTRE, ELO_SCALE
from nofluke.stats.ratios import ratio_or_nan
from nofluke.stats.strengths import Strengths, fit_strengths

_MOST_DRAWN = 20
_GAP_TEST = Method(
    key="bradley_terry",
    name="t test of Bradley-Terry ratings",
    detail="Ratings were fitted by maximum likelihood, with a tie as half a win for each side, and "
    "their errors are sandwich errors with a correction for small samples.",
    cites=("bradley1952", "fay2001"),
)


class BattlesAnalysis(OneTestAnalysis[BattlesStudy]):
    method = _GAP_TEST
    estimand = Estimand(models="elo", pairs="elo")

    @cached_property
    def fit(self) -> Strengths:
        return fit_strengths(self.study.battles)

    @cached_property
    def places(self) -> Ints:
        """Of the study's models, among all that are rated."""
        return np.flatnonzero(np.isin(self.study.rated, self.study.models))

    @cached_property
    def fit_with_sides(self) -> Strengths | None:
        return biases.fit_with_sides(self.study)

    @property
    def unit(self) -> str:
        return "battle" if self.study.battles.clusters is None else "cluster"

    @cached_property
    def n(self) -> int:
        clusters = self.study.battles.clusters
        return self._battles if clusters is None else int(np.count_nonzero(np.bincount(clusters)))

    @property
    def _battles(self) -> int:
        return round(float(self.study.battles.count.sum()))

    def extent(self) -> str:
        study, extent = self.study, counted(self._battles, "battle")
        if len(study.rated) > len(study.models):
            extent += f" among {len(study.rated):,} models"
        if self.unit == "battle":
            return extent
        noun = study.word_for(self.unit)
        return f"{extent} {'on' if noun == 'prompt' else 'in'} {counted(self.n, noun)}"

    def estimates(self) -> Sequence[Interval]:
        fit, each = self.fit, self.places
        return student_intervals(
            ELO_CENTRE + ELO_SCALE * fit.coefficients[each],
            ELO_SCALE * np.sqrt(fit.covariance[each, each]),
            fit.df(each, each),
            self.settings.confidence,
        )

    def contrasts(self, a: Ints, b: Ints) -> StudentContrasts:
        fit, a, b = self.fit, self.places[a], self.places[b]
        return StudentContrasts(
            method=_GAP_TEST,
            estimate=ELO_SCALE * (fit.coefficients[a] - fit.coefficients[b]),
            error=ELO_SCALE * np.sqrt(fit.variance(a, b)),
            df=fit.df(a, b),
        )

    def power_curves(self, a: Ints, b: Ints) -> Sequence[PowerCurve]:
        return [curve_through(self.contrasts(a, b), self.unit, self.n)]

    def effect_sizes(self, a: Ints, b: Ints) -> Sequence[Interval | None]:
        return intervals("log_odds", *self._log_odds(a, b), self.settings.confidence)

    def details(self, a: Ints, b: Ints) -> Mapping[str, Sequence[Interval]]:
        estimate, low, high = special.expit(self._log_odds(a, b))
        return {"win_probability": intervals("t", estimate, low, high, self.settings.confidence)}

    def _log_odds(self, a: Ints, b: Ints) -> tuple[Floats, Floats, Floats]:
        gaps = self.contrasts(a, b)
        low, high = gaps.interval(self.settings.confidence)
        return gaps.estimate / ELO_SCALE, low / ELO_SCALE, high / ELO_SCALE

    def steps(self, a: int, b: int) -> Iterator[Step]:
        scored, pair = self.study.battles.scored, self.places[[a, b]]
        strengths = self.fit.coefficients[pair]
        record = {
            "Model": [self.study.rated[model] for model in pair],
            "Battles": (scored + scored.T)[pair].sum(axis=1),
            "Wins": scored[pair].sum(axis=1),
            "Against the other": scored[pair, pair[::-1]],
            "Log strength": strengths,
        }
        yield Step("Model", "P(i beats j) = 1 / (1 + exp(θj − θi)), with Σθ = 0")
        yield Step("Log-likelihood", "at its maximum, over all battles", self.fit.log_likelihood)
        yield Step(
            "Records", "a tie is half a win; θ makes expected wins equal wins", tabulated(record)
        )
        yield Step(
            "Gap in log odds", "θa − θb; × 400 / ln 10 gives Elo points", np.subtract(*strengths)
        )

    def caveats(self, a: Ints, b: Ints, contrasts: Contrasts) -> Iterator[Caveat]:
        yield from biases.uneven_positions(self, a, b, contrasts)
        yield from biases.contradictions(self, a, b)

    def supplement(self, order: Ints) -> Supplement:
        return biases.advantages(self)

    def advice(self, goal: Goal, a: Ints, b: Ints) -> Supplement:
        return matchups(self, goal, a, b)

    def figures(self, order: Ints) -> Sequence[Chart]:
        drawn = self.places[order[:_MOST_DRAWN]]
        wins = self.study.battles.scored[np.ix_(drawn, drawn)]
        names = tuple(self.study.rated[model] for model in drawn)
        cut = f" The first {len(drawn)} of {len(order):,} models are drawn." * (
            len(order) > len(drawn)
        )
        return [
            MatrixChart(
                name="win_rates",
                caption="How often the model of each row beat that of each column, in percent, "
                "with a tie as half a win. Blue is over half, orange under, and a blank never "
                f"met.{cut}",
                rows=names,
                columns=names,
                shares=ratio_or_nan(wins, wins + wins.T),
                even=0.5,
                x_axis="Wins against (%)",
            )
        ]

    def omissions(self) -> Iterator[tuple[str, Study]]:
        battles = self.study.battles
        if battles.clusters is not None and self.n > 2:
            for cluster in np.unique(battles.clusters):
                rest = battles.rows(battles.clusters != cluster)
                yield self.study.clusters[cluster], replace(self.study, battles=rest)
