"""A plan as a document."""

from collections.abc import Iterator

import numpy as np

from nofluke.analyses.plan import Plan, SampleSize
from nofluke.core.charts import Line, LineChart, normal_curve
from nofluke.core.errors import counted, listing
from nofluke.report import numbers, phrases
from nofluke.report.document import Block, Document, Paragraph, sections_of
from nofluke.report.grid import Cell, Column, Columns, Grid, numeric
from nofluke.report.methods import SIGNATURE

MOST_PAIRS = 5
_FARTHEST = 8.0  # standard errors between the two curves that a figure shows


def plan_document(plan: Plan, *, full: bool) -> Document:
    blocks: list[Block] = [Paragraph(" ".join(plan.assumptions))] if plan.assumptions else []
    if len(plan.sizes) > 1:
        blocks.append(_size_grid(plan))
    if len(plan.pairs) > 1:
        blocks.append(_pairs(plan, None if full else MOST_PAIRS))
    blocks += map(Paragraph, plan.advice.sentences)
    if full:
        blocks.append(_power_curve(plan))
    errors = [_errors(plan, plan.have)] if full and plan.have else []
    methods = [f"The size was planned for this test: {_test(plan)}.", _answer(plan)]
    return Document(
        title="Plan",
        facts=tuple(_facts(plan)),
        answer=(_power_at(plan, plan.have) if plan.have else "") + _answer(plan),
        sections=sections_of({"Both kinds of error": errors, "Power": blocks}, full=full),
        caveats=plan.caveats,
        methods=Paragraph(" ".join([*methods, *plan.assumptions, SIGNATURE])) if full else None,
    )


def _power_at(plan: Plan, n: int) -> str:
    power = plan.power(n)
    miss = "the candidate does not pass" if plan.goal.is_gate else "the difference is missed"
    shown = "over 0.99" if power > 0.995 else numbers.significant(power, 2)
    return (
        f"With {_units(plan, n, plan.curve.unit)}, the power is {shown}: {miss} "
        f"{numbers.chance(1 - power)} of the time. "
    )


def _answer(plan: Plan) -> str:
    main, power = plan.sizes[0], numbers.percent(plan.goal.settings.power)
    if main.n_needed is None:
        remedy = phrases.wording(plan.design).power_ceiling
        return (
            f"No number of {_plural(plan, main)} is enough {_aim(plan)} with {power} power: it "
            f"levels off at {numbers.chance(main.power_ceiling)}. {remedy}{_best_addition(plan)}"
        )
    need = f"It takes {_units(plan, main.n_needed, main.unit)} {_aim(plan)}"
    if main.current is None or main.power_now is None:
        return f"{need} with {power} power."
    return (
        f"{need} with {power} power; the pilot's {main.current:,} give "
        f"{numbers.chance(main.power_now)}.{_best_addition(plan)}"
    )


def _aim(plan: Plan) -> str:
    goal = plan.goal
    if not goal.is_gate:
        return f"to detect a difference of {goal.gain:g}"
    truth = "an equally good candidate"
    if goal.gain:
        truth = f"a candidate that is {abs(goal.gain):g} {'better' if goal.gain > 0 else 'worse'}"
    if plan.checks:
        margins = [f"{own.goal.margin:g}" for own in plan.checks]
        said = f"margins {listing(margins)}" if len({*margins}) > 1 else f"margin {margins[0]}"
        every = "both" if len(margins) == 2 else f"all {len(margins)}"
        return f"for {truth} to pass {every} checks of a gate of {said}"
    return f"for {truth} to pass a gate of margin {goal.margin:g}"


def _best_addition(plan: Plan) -> str:
    if len(plan.sizes) == 1:
        return ""
    main, *others = plan.sizes
    if main.unit == "label" and main.n_needed:
        return ""  # more items bring more labels too, so they would always seem to help most
    best = max(plan.sizes if main.n_needed else others, key=lambda size: size.power_doubled or 0)
    return f" More {_plural(plan, best)} would help most."


def _units(plan: Plan, count: int, unit: str) -> str:
    return phrases.units(count, plan.study.word_for(unit) if plan.study else unit, plan.design)


def _plural(plan: Plan, size: SampleSize) -> str:
    return _units(plan, 2, size.unit).removeprefix("2 ")


def _test(plan: Plan) -> str:
    goal = plan.goal
    sides = "one-sided" if goal.is_gate else "two-sided"
    test = f"{plan.test}, {sides} at α = {goal.settings.alpha:g}"
    if goal.is_gate or goal.comparisons == 1 or goal.settings.correction == "none":
        return test
    return f"{test} shared among {counted(goal.comparisons, 'comparison')}"


def _facts(plan: Plan) -> Iterator[tuple[str, str]]:
    if plan.study is None:
        yield "Design", plan.design
    else:
        yield "Pilot", phrases.design_fact(plan.study, plan.extent)[1]
        yield "Score", "; ".join(map(phrases.direction, plan.studies))
        yield from phrases.column_facts(plan.study)
    yield "Test", _test(plan)


def _count(n: int | None) -> Cell:
    return Cell("never enough" if n is None else f"{n:,}", n)


def _size_grid(plan: Plan) -> Grid:
    columns: Columns = {
        Column("More of"): [_plural(plan, size) for size in plan.sizes],
        numeric("Now"): [_count(size.current) for size in plan.sizes],
        numeric("Power if doubled"): [
            Cell(numbers.chance(size.power_doubled or 0), size.power_doubled) for size in plan.sizes
        ],
        numeric("Needed"): [_count(size.n_needed) for size in plan.sizes],
    }
    note = "Each row changes one thing, and keeps the others as in the pilot."
    return Grid.by_column("levers", columns, note)


def _pairs(plan: Plan, most: int | None) -> Grid:
    which = (
        "neighbours in the ranking" if plan.goal.settings.baseline is None else "with the baseline"
    )
    rows = [(pair.a, pair.b, _count(pair.n_needed)) for pair in plan.pairs[:most]]
    note = f"The plan is for the noisiest of {len(plan.pairs):,} pairs ({which})."
    columns = Column("Model"), Column("vs"), numeric("Needed")
    return Grid.by_row("pairs", columns, rows, note, "--only plans for two models.")


def _power_curve(plan: Plan) -> LineChart:
    main, goal = plan.sizes[0], plan.goal
    marks = [(n, label) for n, label in ((main.current, "pilot"), (main.n_needed, "needed")) if n]
    reach = [n for n, _ in marks] or [100]
    most = max(reach) * (4 if main.n_needed else 100)
    sizes = np.unique(np.geomspace(max(plan.curve.fewest, min(reach) / 10), most, 80).round())
    return LineChart(
        name="power",
        main=True,
        caption=f"The power {_aim(plan)}.",
        lines=(Line(label="", x=sizes, y=np.array([plan.power(n) for n in sizes])),),
        x_axis=phrases.capitalised(_plural(plan, main)),
        y_axis="Power",
        log_x=True,
        x_marks=tuple((n, f"{label}: {n:,}") for n, label in marks),
        y_marks=((goal.settings.power, numbers.percent(goal.settings.power)),),
    )


def _errors(plan: Plan, n: int) -> LineChart:
    level, power = plan.goal.level, plan.power(n)
    critical, centre = plan.normal_equivalent(n)
    centre = min(max(centre, 0.0), _FARTHEST)

    def bell(label: str, mean: float, low: float, high: float, filled: bool = False) -> Line:
        x = np.linspace(low, high, 200)
        return Line(label=label, x=x, y=normal_curve(x, mean), filled=filled)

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
