"""A gate as a document."""

import math
from collections.abc import Iterator

from nofluke.analyses.gate import Check, Gate
from nofluke.core.charts import IntervalChart, IntervalRow
from nofluke.core.errors import listing
from nofluke.report import numbers, phrases
from nofluke.report.document import (
    Block,
    Cell,
    Cite,
    Column,
    Document,
    Grid,
    Paragraph,
    paragraph,
    sections_of,
)
from nofluke.report.methods import SIGNATURE, cited, full_stop

_BARS = {
    "too_much_missing": "too many of its scores are missing",
    "constant_score": "a model's score looks like a placeholder",
}


def gate_document(gate: Gate, *, full: bool) -> Document:
    first = gate.checks[0]
    tests = listing(dict.fromkeys(check.method.name for check in gate.checks))
    blocks: list[Block] = [_grid(gate), *_remedies(gate)]
    if full:
        blocks += [_chart(gate, check) for check in gate.checks]
    return Document(
        title=f"Gate: {gate.outcome}",
        facts=(
            phrases.design_fact(first.study, first.extent),
            ("Score", "; ".join(phrases.direction(check.study) for check in gate.checks)),
            *phrases.column_facts(first.study),
            ("Test", f"{tests}, one-sided at α = {gate.settings.alpha:g}"),
        ),
        answer=f"{_answer(gate)[:-1]}{phrases.proviso(check.study for check in gate.checks)}.",
        tone=phrases.TONES[gate.outcome],
        sections=sections_of({"Checks": blocks}, full=full),
        caveats=gate.caveats,
        methods=_methods(gate) if full else None,
    )


def _answer(gate: Gate) -> str:
    deciding = [check for check in gate.checks if check.outcome == gate.outcome]
    if barred := next((check.barred_by for check in deciding if check.barred_by), None):
        return f"INCONCLUSIVE: {gate.candidate} cannot pass on these data: {_BARS[barred.code]}."
    if not any(check.margin for check in deciding):
        scores = listing(check.study.score for check in deciding)
        against = f"than {gate.baseline} in {scores}"
        return {
            "pass": f"PASS: {gate.candidate} is shown to be better {against}.",
            "fail": f"FAIL: {gate.candidate} is worse {against}.",
            "inconclusive": f"INCONCLUSIVE: {gate.candidate} is not shown to be better {against}.",
        }[gate.outcome]
    limits = listing(
        (f"{check.margin:g} in {check.study.score}" for check in deciding),
        last="and" if gate.outcome == "fail" else "or",
    )
    worse = f"worse than {gate.baseline} by more than {limits}"
    return {
        "pass": f"PASS: {gate.candidate} is shown not to be {worse}.",
        "fail": f"FAIL: {gate.candidate} is {worse}.",
        "inconclusive": f"INCONCLUSIVE: the data cannot tell whether {gate.candidate} is {worse}.",
    }[gate.outcome]


def _limit(check: Check) -> float:
    return -check.study.sign * check.margin


def _grid(gate: Gate) -> Grid:
    def row(check: Check) -> tuple[Cell | str, ...]:
        difference = check.difference
        places = numbers.places_for([difference.high - difference.low], difference.estimate)
        return (
            check.study.score,
            numbers.fixed(check.candidate.estimate, places),
            numbers.fixed(check.baseline.estimate, places),
            numbers.fixed(difference.estimate, places, signed=True),
            numbers.span(difference.low, difference.high, places, signed=True),
            f"{_limit(check):+g}" if check.margin else "0",
            Cell(check.outcome, tone=phrases.TONES[check.outcome]),
        )

    first = gate.checks[0]
    measure = "Hodges-Lehmann shift" if first.estimand.pairs == "hodges_lehmann" else "difference"
    level = numbers.percent(gate.settings.confidence)
    ends = f"Each end of the interval is a one-sided {level} bound."
    if math.isnan(first.difference.low):
        ends = "This test gives no interval."
    return Grid(
        name="checks",
        columns=(
            Column("Score"),
            Column("Candidate", numeric=True, optional=True),
            Column("Baseline", numeric=True, optional=True),
            Column("Diff.", numeric=True),
            Column(f"{numbers.percent(first.difference.confidence)} CI", numeric=True),
            Column("Limit", numeric=True),
            Column("Outcome"),
        ),
        rows=tuple(map(row, gate.checks)),
        caption=f"The {measure} is {gate.candidate} minus {gate.baseline}. {ends}",
    )


def _remedies(gate: Gate) -> Iterator[Paragraph]:
    open_checks = [check for check in gate.checks if check.n_needed]
    if not open_checks or gate.outcome == "fail":
        return
    check, power = min(open_checks, key=lambda check: check.n), numbers.percent(gate.settings.power)
    count, is_alone = check.n_needed or 0, len(gate.checks) == 1
    opening = f"If the two are really equal in {check.study.score if is_alone else 'every check'}, "
    needed = phrases.units(phrases.rounded_up(count), check.unit, check.study.design)
    aim = "pass" if is_alone else "pass them all"
    if count > check.n:
        yield paragraph(opening, f"about {needed} would {aim} {power} of the time.")
    else:
        yield paragraph(opening, f"this much data would {aim} at least {power} of the time.")


def _chart(gate: Gate, check: Check) -> IntervalChart:
    difference = check.difference
    name = phrases.difference_name(check.estimand.pairs, check.study.score)
    number = "" if len(gate.checks) == 1 else f"_{gate.checks.index(check) + 1}"
    return IntervalChart(
        name=f"difference{number}",
        main=True,
        caption=f"{gate.candidate} minus {gate.baseline}, with its "
        f"{numbers.percent(difference.confidence)} interval and the gate's limit.",
        rows=(
            IntervalRow(
                label=gate.candidate,
                estimate=difference.estimate,
                low=difference.low,
                high=difference.high,
                tone=phrases.TONES[check.outcome],
                note=check.outcome,
            ),
        ),
        axis=f"{phrases.capitalised(name)} from {gate.baseline}",
        reference=0.0,
        margins=(_limit(check),),
    )


def _methods(gate: Gate) -> Paragraph:
    parts: list[str | Cite] = [
        f"We tested {gate.candidate} for non-inferiority to {gate.baseline}, one-sided at "
        f"α = {gate.settings.alpha:g}, with {gate.checks[0].extent}. ",
        *dict.fromkeys(phrases.exclusions(check.study) for check in gate.checks),
    ]
    for check in gate.checks:
        parts += [f"For {check.study.score}, the margin was {check.margin:g}, tested by "]
        parts += [*cited(check.method), full_stop(check.method, margin=True)]
    for method in dict.fromkeys(check.confirmation for check in gate.checks if check.confirmation):
        parts += ["A pass also needed the agreement of ", *cited(method), ". "]
    if len(gate.checks) > 1:
        parts += [
            "A pass needed every score; a failure had Holm's correction",
            Cite("holm1979"),
            ". ",
        ]
    return paragraph(*parts, SIGNATURE)
