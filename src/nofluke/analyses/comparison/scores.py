"""The table that a benchmark paper prints: each model's score on each data set."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nofluke.analyses.comparison.outcomes import Comparison, opposite
from nofluke.core import ties
from nofluke.core.arrays import Floats, Ints
from nofluke.core.errors import NoflukeError, marked
from nofluke.core.progress import track
from nofluke.designs import analysis_of
from nofluke.inference.analysis import Analysis, Test
from nofluke.inference.contrasts import Method
from nofluke.inference.family import family
from nofluke.inference.independent import WELCH_T, IndependentAnalysis, Moments
from nofluke.inference.settings import Settings
from nofluke.inference.study import Row, Study
from nofluke.inference.verdicts import FOR_EQUALITY_ONLY, Verdict, rule, weigh


@dataclass(frozen=True, kw_only=True)
class Entry:
    dataset: str
    model: str
    mean: float
    sd: float | None
    n: int
    verdict: Verdict | None  # against the baseline, or else the row's best; None if untested
    could_be_best: bool  # not shown worse than the row's best; if untested, tied with it


@dataclass(frozen=True, kw_only=True, eq=False)
class ScoreRow:
    name: str
    score: str
    sign: int
    unit: str  # what the sd is over
    method: Method | None
    entries: tuple[Entry, ...]  # any baseline, then in the order of the overall ranking


@dataclass(frozen=True, kw_only=True, eq=False)
class ScoreTable:
    comparison: Comparison
    correction: str  # within each row
    rows: tuple[ScoreRow, ...]

    @property
    def oriented(self) -> Floats:
        """Rows × models, with higher being better."""
        return np.array([[row.sign * entry.mean for entry in row.entries] for row in self.rows])

    @property
    def mean_ranks(self) -> Floats:
        return np.asarray(ties.midranks(-self.oriented).mean(axis=0))

    def signs_against(self, model: int) -> Floats:
        """Models × rows: 1 for a win of the mean, 0 for a tie and −1 for a loss."""
        scores = self.oriented.T
        return np.sign([ties.differences(own, scores[model]) for own in scores])


class _Runs(IndependentAnalysis[Study]):
    """One data set's runs."""

    def __init__(self, study: Study, settings: Settings, moments: Moments) -> None:
        self._moments = moments
        super().__init__(study, settings)

    @property
    def moments(self) -> Moments:
        return self._moments

    def tests(self) -> Sequence[Test]:
        return (WELCH_T,)


def score_table(comparison: Comparison) -> ScoreTable:
    study, asked = comparison.study, comparison.settings
    rows = analysis_of(study, asked).rows()
    keeps_test = rows[0].study is study and not comparison.simultaneous
    settings = Settings(
        baseline=asked.baseline,
        alpha=asked.alpha,
        test=asked.test if keeps_test else None,
        correction="holm" if asked.correction in FOR_EQUALITY_ONLY else asked.correction,
        resamples=asked.resamples,
        seed=asked.seed,
    )
    order = [study.models.index(name) for name in comparison.scores]
    order.sort(key=lambda model: study.models[model] != asked.baseline)
    return ScoreTable(
        comparison=comparison,
        correction=settings.correction,
        rows=tuple(_row(row, order, settings) for row in track(rows, "Testing rows", len(rows))),
    )


def _row(row: Row, order: Sequence[int], settings: Settings) -> ScoreRow:
    study = row.study
    moments, analysis = _read(row, settings)
    means, sds = moments.means, moments.sds
    ranks = ties.midranks(-study.sign * means)
    ranking, models = np.argsort(ranks, kind="stable"), range(len(means))
    method, verdicts, beaten = None, dict[int, Verdict](), ranks > ranks.min()
    if analysis is not None and len(means) > 1:
        # The best was picked by these scores, so its tests allow for every pair.
        method, verdicts = _against(analysis, ranking, None)
        beaten = np.array([verdicts.get(model) == "worse" for model in models])
        if settings.baseline is not None:
            _, verdicts = _against(analysis, ranking, settings.baseline)
    return ScoreRow(
        name=row.name,
        score=study.score,
        sign=study.sign,
        unit=analysis.unit if analysis else "score",
        method=method,
        entries=tuple(
            Entry(
                dataset=row.name,
                model=study.models[model],
                mean=float(means[model]),
                sd=None if math.isnan(sds[model]) else float(sds[model]),
                n=int(moments.counts[model]),
                verdict=verdicts.get(model),
                could_be_best=not beaten[model],
            )
            for model in order
        ),
    )


def _read(row: Row, settings: Settings) -> tuple[Moments, Analysis[Study] | None]:
    """An sd is NaN where there is none, and a row that cannot be tested has no analysis."""
    if row.scores is not None:
        moments = _moments(row.scores)
        is_testable = row.are_runs and moments.counts.min() > 1
        return moments, _Runs(row.study, settings, moments) if is_testable else None
    try:
        analysis = analysis_of(row.study, settings)
    except NoflukeError as error:
        raise NoflukeError(f"There is no row of scores for {row.name}. {marked(error)}") from None
    if isinstance(analysis, IndependentAnalysis):
        return analysis.moments, analysis
    sds = analysis.sds()
    if sds is not None and (scores := analysis.unit_scores()) is not None:
        return _moments(scores), analysis
    means = np.array([each.estimate for each in analysis.estimates()])
    counts = np.full(len(means), analysis.n)
    return Moments(means=means, sds=np.nan * means if sds is None else sds, counts=counts), analysis


def _moments(scores: Sequence[Floats]) -> Moments:
    sds = [
        math.nan if len(own) < 2 else 0.0 if ties.is_constant(own) else own.std(ddof=1)
        for own in scores
    ]
    means, counts = np.array([own.mean() for own in scores]), np.array(list(map(len, scores)))
    return Moments(means=means, sds=np.array(sds), counts=counts)


def _against(
    analysis: Analysis[Study], ranking: Ints, baseline: str | None
) -> tuple[Method, dict[int, Verdict]]:
    """Each other model's verdict against the baseline, or else against the first in `ranking`."""
    a, b = family(analysis.study, ranking, baseline)
    contrasts = analysis.contrasts(a, b)
    evidence = weigh(contrasts, analysis.study.sign, None)
    verdicts = rule(evidence, contrasts, analysis.settings).verdicts[: len(ranking) - 1]
    if baseline is None:
        a, verdicts = b, list(map(opposite, verdicts))
    return contrasts.method, dict(zip(a.tolist(), verdicts, strict=False))
