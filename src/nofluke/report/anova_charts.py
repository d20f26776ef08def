"""The figures of an analysis of variance."""

from dataclasses import dataclass

import numpy as np

from nofluke.analyses.anova.outcomes import Anova, PostHoc, Profile
from nofluke.core.arrays import Floats, Ints
from nofluke.core.charts import Chart, IntervalChart, IntervalRow
from nofluke.inference.charts import thinned
from nofluke.report.numbers import percent
from nofluke.report.phrases import with_article

MOST_LEVELS = 60
MOST_LINES = 200
MOST_NAMED_LINES = 8
MOST_PAIRS = 45
MOST_POINTS = 2000


@dataclass(frozen=True, kw_only=True, eq=False)
class InteractionChart(Chart):
    """Lines across the levels of one factor. Unnamed ones are drawn faintly, behind their mean."""

    kind = "interaction"

    levels: tuple[str, ...]
    names: tuple[str, ...]
    lines: Floats  # lines × levels; NaN leaves a gap
    half_widths: Floats  # of the lines' error bars
    mean: Floats
    mean_half_widths: Floats
    x_axis: str
    y_axis: str
    legend: str


@dataclass(frozen=True, kw_only=True, eq=False)
class ResidualChart(Chart):
    """Points about the line through the origin with this `slope`."""

    kind = "residuals"

    x: Floats
    y: Floats
    slope: float
    x_axis: str


def interaction_charts(anova: Anova, score: str) -> list[Chart]:
    drawable = [p for p in anova.profiles if len(p.across.levels) <= MOST_LEVELS]
    return [_interaction(profile, place, score, anova) for place, profile in enumerate(drawable)]


def _interaction(profile: Profile, place: int, score: str, anova: Anova) -> InteractionChart:
    across, lines = profile.across, profile.lines
    count, (mean, mean_half_widths) = len(lines.levels), profile.overall
    shown = _spread_out(np.nanmean(profile.means, axis=1), MOST_LINES)
    some = f" ({len(shown)} of {count:,} are drawn)" if len(shown) < count else ""
    return InteractionChart(
        name="interaction" + (f"_{place + 1}" if place else ""),
        caption=f"Mean {score} by {across.name}, with a line for each {lines.name}{some}. "
        f"Bars are {percent(1 - anova.alpha)} intervals from the model's error. Lines that are not "
        "parallel suggest an interaction.",
        main=place == 0 and not anova.effects,
        levels=across.levels,
        names=lines.levels if count <= MOST_NAMED_LINES else (),
        lines=profile.means[np.sort(shown)],
        half_widths=profile.half_widths[np.sort(shown)],
        mean=mean,
        mean_half_widths=mean_half_widths,
        x_axis=across.name,
        y_axis=f"mean {score}",
        legend=lines.name,
    )


def pairs_chart(found: PostHoc, anova: Anova, score: str) -> IntervalChart:
    shown = found.pairs[:MOST_PAIRS]
    some = f" The first {len(shown)} of {len(found.pairs):,} pairs." * (shown != found.pairs)
    place = anova.post_hoc.index(found)
    return IntervalChart(
        name="pairs" + (f"_{place + 1}" if place else ""),
        caption=f"Differences between levels of {found.factor}, with simultaneous "
        f"{percent(1 - anova.alpha)} intervals from {with_article(found.method.name)}.{some}",
        rows=tuple(
            IntervalRow(
                label=f"{pair.a} − {pair.b}",
                estimate=pair.difference,
                low=pair.low,
                high=pair.high,
                tone="plain" if pair.significant else "muted",
                note="differ" if pair.significant else "inconclusive",
            )
            for pair in shown
        ),
        axis=f"difference in mean {'rank' if found.on_ranks else score}",
        reference=0.0,
    )


def residual_charts(anova: Anova, score: str) -> list[Chart]:
    residuals, count = anova.residuals, len(anova.residuals)
    shown = _spread_out(residuals, MOST_POINTS)
    some = f" {len(shown):,} of {count:,} are drawn, evenly by size." * (len(shown) < count)
    quantiles, sd = anova.quantile_plot()
    return [
        ResidualChart(
            name="residuals",
            caption=f"Residuals against fitted values. A funnel means unequal spreads.{some}",
            x=anova.fitted[shown],
            y=residuals[shown],
            slope=0.0,
            x_axis=f"fitted {score}",
        ),
        ResidualChart(
            name="quantiles",
            caption=f"Residuals against normal quantiles. Normal ones follow the line.{some}",
            x=quantiles[thinned(count, MOST_POINTS)],
            y=residuals[shown],
            slope=sd,
            x_axis="normal quantile",
        ),
    ]


def _spread_out(values: Floats, most: int) -> Ints:
    """The positions of up to `most` values from the smallest to the largest, both included."""
    return np.argsort(values, kind="stable")[thinned(len(values), most)]
