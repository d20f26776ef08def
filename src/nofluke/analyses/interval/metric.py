"""One model's score, with the interval that its design would give it in a comparison."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from nofluke.analyses.interval.findings import Estimation, MetricScore, OrderedMean
from nofluke.analyses.interval.settings import IntervalSettings
from nofluke.columns.layout import SOLE_MODEL
from nofluke.core.charts import Chart
from nofluke.core.errors import NoflukeError, listing
from nofluke.core.lazy import Lazy
from nofluke.core.remedies import option
from nofluke.core.tails import tail_areas
from nofluke.designs import analysis_of
from nofluke.designs.build import Reading
from nofluke.inference.settings import Settings
from nofluke.inference.study import Study


def estimate_by_design(reading: Reading, settings: IntervalSettings) -> Estimation:
    study, alternative = reading.study, settings.alternative
    _refuse_several_models(reading)
    alpha = 2 * max(tail_areas(settings.confidence, alternative))
    if alpha >= 1:
        raise NoflukeError(f"For one bound on a metric, {option('confidence')} must be over 0.5.")
    judging = Settings(alpha=alpha, resamples=settings.resamples, seed=settings.seed)
    analysis = analysis_of(study, judging)
    two_sided, law = analysis.estimates()[0], analysis.sampling_law()
    kind = MetricScore if "label" in study.roles or reading.request.metric else OrderedMean
    finding = kind(
        interval=replace(
            two_sided,
            low=-math.inf if alternative == "less" else two_sided.low,
            high=math.inf if alternative == "greater" else two_sided.high,
            confidence=settings.confidence,
        ),
        n=analysis.n,
        standard_error=math.sqrt(law.covariance[0, 0]) if law else None,
        score=study.score,
        model=None if study.models == (SOLE_MODEL,) else study.models[0],
        roles={role: name for role, name in study.roles.items() if name in reading.table.columns},
        source=reading.table.source,
        unit=analysis.unit,
        extent=analysis.extent()
        + (f"; each run scored {study.curves.read}" if study.curves else ""),
        resamples=analysis.settings.bootstrap_resamples if analysis.test.resampled else None,
        figures=Lazy(partial(_figures, study, judging)),
    )
    caveats = (*study.caveats, *analysis.estimate_caveats())
    return Estimation(finding=finding, alternative=alternative, caveats=caveats)


def _figures(study: Study, settings: Settings) -> Sequence[Chart]:
    charts = analysis_of(study, settings).figures(np.zeros(1, dtype=np.int64))
    return [chart for chart in charts if not chart.main]  # main ones set models side by side


def _refuse_several_models(reading: Reading) -> None:
    models, column = reading.study.models, reading.study.roles.get("model", "")
    if len(models) > 1:
        is_long = column in reading.table.columns
        choice = option("where", {column: models[0]}) if is_long else option("only", models[0])
        raise NoflukeError(
            f"{reading.table.source} holds several models: {listing(models)}. Choose one, as in "
            f"{choice}, or use nofluke compare."
        )
