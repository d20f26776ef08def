"""A comparison's figures."""

from dataclasses import dataclass

from nofluke.analyses.comparison.outcomes import Comparison
from nofluke.core.charts import Chart, IntervalChart, IntervalRow
from nofluke.core.errors import counted
from nofluke.inference.study import unit_noun
from nofluke.report import numbers, phrases
from nofluke.report.comparison_grids import rank_range
from nofluke.report.verdicts import verdict_row

MOST_RIVALS = 15


@dataclass(frozen=True, kw_only=True, eq=False)
class RankDiagram(Chart):
    """A critical-difference diagram. A group's members need not be neighbours in rank."""

    kind = "rank_diagram"

    names: tuple[str, ...]  # best first
    mean_ranks: tuple[float, ...]
    groups: tuple[tuple[int, ...], ...]  # within each, no two models were shown to differ
    critical_difference: float | None = None


def ranking_charts(comparison: Comparison) -> list[Chart]:
    usual = _rank_diagram if _has_rank_diagram(comparison) else _leaderboard
    if usual is _leaderboard and phrases.hides_means(comparison):
        return list(comparison.figures())
    return [usual(comparison), *comparison.figures()]


def forest(comparison: Comparison) -> IntervalChart:
    settings, shown = comparison.settings, comparison.headline_pairs
    difference = phrases.difference_name(comparison.estimand.pairs, comparison.study.score)
    notes = []
    if settings.baseline is None:
        notes.append(f"The verdicts are about {shown[0].a}.")
        if len(shown) > MOST_RIVALS:
            notes.append(f"The next {MOST_RIVALS} of {len(shown)} models are drawn.")
        shown = shown[:MOST_RIVALS]
        labels = [f"vs {pair.b}" for pair in shown]
        subject = f"{shown[0].a} minus {'each model' if len(shown) > 1 else shown[0].b}"
    else:
        labels, subject = [pair.a for pair in shown], f"Each model minus {settings.baseline}"
    if settings.margin:
        notes.append("The band is the margin.")
    return IntervalChart(
        name="differences",
        main=not (_has_rank_diagram(comparison) or _has_own_main_figure(comparison)),
        caption=" ".join([f"{subject}{_with_intervals(comparison)}.", *notes]),
        rows=tuple(
            verdict_row(label, pair.difference, pair.adjusted_low, pair.adjusted_high, pair.verdict)
            for label, pair in zip(labels, shown, strict=True)
        ),
        axis=f"{subject}: {difference}",
        reference=0.0,
        margins=(-settings.margin, settings.margin) if settings.margin else (),
    )


def _with_intervals(comparison: Comparison) -> str:
    level = phrases.pair_level(comparison)
    if not phrases.have_intervals(comparison.pairs):
        return ""
    if len(comparison.pairs) == 1:
        return f", with its {level} interval"
    if comparison.simultaneous:
        return f", with simultaneous {level} intervals"
    return f", with {level} intervals, which agree with the verdicts"


def _has_own_main_figure(comparison: Comparison) -> bool:
    return any(chart.main for chart in comparison.figures())


def _has_rank_diagram(comparison: Comparison) -> bool:
    """Two models' mean ranks say no more than their wins and losses."""
    ranked = comparison.models[0].mean_rank is not None and comparison.best is not None
    return ranked and len(comparison.models) > 2


def _rank_diagram(comparison: Comparison) -> RankDiagram:
    groups = comparison.alike_groups()
    notes = [f"Mean ranks over {counted(comparison.n, unit_noun(comparison.unit))}, 1 being best."]
    if any(len(group) > 1 for group in groups):
        notes.append(
            "No two of the models marked on one bar were shown to differ, which does not show "
            "that they are alike."
        )
    else:
        notes.append("Every pair was shown to differ.")
    if any(max(group) - min(group) >= len(group) for group in groups):
        notes.append("A bar is dotted where it passes a model that is not on it.")
    return RankDiagram(
        name="ranks",
        main=not _has_own_main_figure(comparison),
        caption=" ".join(notes),
        names=tuple(comparison.scores),
        mean_ranks=tuple(model.mean_rank or 0.0 for model in comparison.models),
        groups=groups,
        critical_difference=comparison.critical_difference,
    )


def _leaderboard(comparison: Comparison) -> IntervalChart:
    study, best = comparison.study, (comparison.pairs and comparison.best) or ()
    score = phrases.score_name(comparison.estimand.models, study.score)
    level = numbers.percent(comparison.settings.confidence)
    dots = comparison.unit_scores if phrases.wording(study.design).dots else None
    notes = [f"Each model's {score} with its own {level} interval."]
    if dots:
        notes.append(f"The small dots are {phrases.plural(comparison.unit)}.")
    if comparison.pairs:
        if best:
            notes.append("Blue marks each model that could be the best.")
        notes.append("Overlap is not a test: the verdicts rest on the differences.")
    return IntervalChart(
        name="models",
        main=not _has_own_main_figure(comparison),
        caption=" ".join(notes),
        rows=tuple(
            IntervalRow(
                label=model.name,
                estimate=model.estimate,
                low=model.low,
                high=model.high,
                tone="good" if model.name in best else "plain",
                note=f"rank {rank_range(model)}" if model.rank_low else "",
                points=tuple(dots[study.models.index(model.name)].tolist()) if dots else (),
            )
            for model in comparison.models
        ),
        axis=phrases.score_heading(comparison.estimand.models, study.score),
        legend=(("good", "could be the best"), ("plain", "worse than some other")) if best else (),
        dots=f"one {unit_noun(comparison.unit)}" if dots else "",
    )
