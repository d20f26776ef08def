"""A plan's power at a given size, and both kinds of error."""

from dataclasses import replace

import numpy as np
from scipy import special

from nofluke.analyses.plan import Plan
from nofluke.core.arrays import Floats
from nofluke.core.charts import Line, LineChart
from nofluke.report import numbers
from nofluke.report.document import Document, Section
from nofluke.report.plan import plan_units

_FARTHEST = 8.0  # standard errors between the two curves that a figure shows


def with_power_at(n: int, plan: Plan, document: Document, *, full: bool) -> Document:
    power = plan.goal.power(plan.curve, n)
    miss = "the candidate does not pass" if plan.goal.is_gate else "the difference is missed"
    shown = "over 0.99" if power > 0.995 else numbers.significant(power, 2)
    lead = (
        f"With {plan_units(plan, n, plan.curve.unit)}, the power is {shown}: {miss} "
        f"{numbers.chance(1 - power)} of the time."
    )
    errors = [Section(title="Both kinds of error", blocks=(_errors(plan, power),))] if full else []
    return replace(
        document, answer=f"{lead} {document.answer}", sections=(*errors, *document.sections)
    )


def _errors(plan: Plan, power: float) -> LineChart:
    level = plan.goal.level
    critical = -float(special.ndtri(level))
    centre = float(np.clip(critical + special.ndtri(power), 0, _FARTHEST))

    def bell(label: str, mean: float, low: float, high: float, filled: bool = False) -> Line:
        x: Floats = np.linspace(low, high, 200)
        y = np.exp(-((x - mean) ** 2) / 2) / np.sqrt(2 * np.pi)
        return Line(label=label, x=x, y=y, filled=filled)

    low, high = -4.0, max(centre, critical) + 4
    return LineChart(
        name="errors",
        main=True,
        caption="Both kinds of error, drawn as normal curves that have the test's error rates. The "
        "test rejects to the right of the critical value"
        + ("." if plan.goal.is_gate else ", and as often by chance in the other tail."),
        lines=(
            bell("If the null is true", 0, low, high),
            bell("If the planned difference is true", centre, low, high),
            bell(f"Type I error, this tail: {100 * level:.3g}%", 0, critical, high, True),
            bell(f"Type II error: {numbers.chance(1 - power)}", centre, low, critical, True),
        ),
        x_axis="Test statistic, on the normal scale",
        y_axis="Density",
        x_marks=((critical, "critical value"),),
    )
