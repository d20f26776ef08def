"""Steps that several tests share."""

import math
from collections.abc import Iterator

import numpy as np
from scipy import special

from nofluke.core.arrays import Floats
from nofluke.core.charts import Line, LineChart
from nofluke.core.results import Alternative
from nofluke.core.working import Hypothesis, Step, tabulated
from nofluke.stats.student import t_critical

TAIL_RULES = {"two-sided": "twice the smaller tail", "greater": "upper tail", "less": "lower tail"}
_PERCENTILES = (0.5, 2.5, 25, 50, 75, 97.5, 99.5)
_BINS = 40


def asked(
    alternative: Alternative, confidence: float, lone: bool = False, shift: float = 0.0
) -> Hypothesis:
    """About the arrays x and y, or x alone."""
    alpha = float(f"{1 - confidence:.12g}")
    return Hypothesis(b="" if lone else "y", shift=shift, alternative=alternative, alpha=alpha)


def numbered(groups: int) -> Hypothesis:
    return Hypothesis(groups=[f"group {number + 1}" for number in range(groups)])


def student_steps(
    t: float, df: float, hypothesis: Hypothesis, df_formula: str = "of the standard error"
) -> Iterator[Step]:
    """From a statistic that follows Student's t or, with infinite `df`, the normal law."""
    letter = "z" if math.isinf(df) else "t"
    if letter == "t":
        yield Step("Degrees of freedom", df_formula, df)
    yield Step(letter, f"{hypothesis.centred} / standard error", t)
    critical = float(t_critical(df, hypothesis.area))
    yield Step(
        f"Critical {letter}",
        hypothesis.level,
        -critical if hypothesis.alternative == "less" else critical,
    )


def critical_f(df: tuple[float, float], alpha: float) -> Step:
    formula = f"on {df[0]:.4g} and {df[1]:,.6g} degrees of freedom, α = {alpha:g}"
    return Step("Critical F", formula, float(special.fdtri(*df, 1 - alpha)))


def d_step(d: float, formula: str) -> Step:
    from nofluke.stats.effects import effect_label

    return Step("Cohen's d", f"{formula}: {effect_label(d)}", d)


def resampling_steps(
    draws: Floats, subject: str, marks: dict[str, float], name: str = "resamples"
) -> Iterator[Step]:
    """The distribution of `draws`, as a table and as a figure with `marks`."""
    table = {"Percentile": _PERCENTILES, "Value": np.percentile(draws, _PERCENTILES)}
    yield Step("Resamples", f"{len(draws):,} values of {subject}", tabulated(table))
    if np.ptp(draws) <= _BINS * np.spacing(np.abs(draws).max()):
        return
    counts, edges = np.histogram(draws, _BINS)
    chart = LineChart(
        name=name,
        caption=f"The {len(draws):,} resampled values of {subject}, around the observed one.",
        main=True,
        lines=(Line(label="", x=np.r_[edges[0], edges], y=np.r_[0.0, counts, 0.0], filled=True),),
        x_axis=subject,
        y_axis="Resamples",
        steps=True,
        x_marks=tuple((at, label) for label, at in marks.items() if math.isfinite(at)),
    )
    yield Step("Resamples", subject, chart)
