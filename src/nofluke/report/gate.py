"""A gate as a document."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count, groupby

from nofluke.analyses.gate import Check, Gate
from nofluke.core.charts import IntervalChart, IntervalRow
from nofluke.core.errors import listing
from nofluke.report import numbers, phrases
from nofluke.report.document import Block, Cite, Document, Paragraph, sections_of
from nofluke.report.grid import Column, Grid, Row, numeric
from nofluke.report.methods import SIGNATURE, cited, details_of
from nofluke.report.overview import variation_blocks
from nofluke.report.verdicts import TONES, verdict_cell, verdict_row

_BARS = {
    "too_much_missing": "too many of its scores are missing",
    "constant_score": "a model's score looks like a placeholder",
}


def gate_document(gate: Gate, *, full: bool) -> Document:
    first = gate.checks[0]
    tests = listing(dict.fromkeys(check.method.name for check in gate.checks))
    where = " (in each slice)" * bool(first.slice)
    if len({check.extent for check in gate.checks}) > 1:
        where = f" (in {first.name})"
    blocks: list[Block] = [_grid(gate), *_remedies(gate)]
    is_one_score = len({check.study.score for check in gate.checks}) == 1
    blocks += variation_blocks(gate.variations, gate.settings.alpha, is_one_score=is_one_score)
    if full:
        scores = [[check] for check in gate.checks]
        if first.slice:
            scores = [list(own) for _, own in groupby(gate.checks, lambda check: check.study.score)]
        names = ["difference"] if len(scores) == 1 else (f"difference_{n}" for n in count(1))
        blocks += map(partial(_chart, gate), scores, names)
    proviso = phrases.proviso(check.study for check in gate.checks)
    return Document(
        title=f"Gate: {gate.outcome}",
        facts=(
            phrases.design_fact(first.study, first.extent + where),
            ("Score", phrases.directions(check.study for check in gate.checks)),
            *phrases.column_facts(first.study),
            ("Test", f"{tests}, one-sided at α = {gate.settings.alpha:g}"),
        ),
        answer=f"{_answer(gate)[:-1]}{_slices(gate)}{proviso}.",
        tone=TONES[gate.outcome],
        sections=sections_of({"Checks": blocks}, full=full),
        caveats=gate.caveats,
        methods=_methods(gate) if full else None,
    )


def _answer(gate: Gate) -> str:
    deciding = [check for check in gate.checks if check.outcome == gate.outcome]
    if barred := next((check.barred_by for check in deciding if check.barred_by), None):
        return f"INCONCLUSIVE: {gate.candidate} cannot pass on these data: {_BARS[barred.code]}."
    if not any(check.margin for check in deciding):
        scores = listing(dict.fromkeys(check.study.score for check in deciding))
        against = f"than {gate.baseline} in {scores}"
        return {
            "pass": f"PASS: {gate.candidate} is shown to be better {against}.",
            "fail": f"FAIL: {gate.candidate} is worse {against}.",
            "inconclusive": f"INCONCLUSIVE: {gate.candidate} is not shown to be better {against}.",
        }[gate.outcome]
    limits = listing(
        dict.fromkeys(f"{check.margin:g} in {check.study.score}" for check in deciding),
        last="and" if gate.outcome == "fail" else "or",
    )
    worse = f"worse than {gate.baseline} by more than {limits}"
    return {
        "pass": f"PASS: {gate.candidate} is shown not to be {worse}.",
        "fail": f"FAIL: {gate.candidate} is {worse}.",
        "inconclusive": f"INCONCLUSIVE: the data cannot tell whether {gate.candidate} is {worse}.",
    }[gate.outcome]


def _slices(gate: Gate) -> str:
    """The end of the headline: the slices that it is about."""
    deciding = [check for check in gate.checks if check.outcome == gate.outcome]
    deciding = [check for check in deciding if check.barred_by] or deciding
    if (first := deciding[0].slice) is None:
        return ""
    if gate.outcome == "pass":
        return f", in each slice by {first.column}"
    if len({check.study.score for check in deciding}) > 1:
        return f" ({listing((check.name for check in deciding), most=4)})"
    names = [check.slice.name for check in deciding if check.slice]
    return f", where {first.column} is {listing(names, most=4, last='or')}"


def _grid(gate: Gate) -> Grid:
    def row(check: Check) -> Row:
        difference = check.difference
        alike = [each.difference for each in gate.checks if each.study.score == check.study.score]
        places = max(numbers.places_for([each.high - each.low], each.estimate) for each in alike)
        return (
            check.name,
            numbers.fixed(check.candidate.estimate, places),
            numbers.fixed(check.baseline.estimate, places),
            numbers.fixed(difference.estimate, places, signed=True),
            numbers.span(difference.low, difference.high, places, signed=True),
            f"{check.limit:+g}" if check.margin else "0",
            verdict_cell(check.outcome),
        )

    first = gate.checks[0]
    measure = "Hodges-Lehmann shift" if first.estimand.pairs == "hodges_lehmann" else "difference"
    level = numbers.percent(gate.settings.confidence)
    ends = f"Each end of the interval is a one-sided {level} bound."
    if math.isnan(first.difference.low):
        ends = "This test gives no interval."
    columns = (
        Column(first.slice.column if first.slice else "Score"),
        numeric("Candidate", optional=True),
        numeric("Baseline", optional=True),
        *map(numeric, ("Diff.", f"{numbers.percent(first.difference.confidence)} CI", "Limit")),
        Column("Outcome"),
    )
    subject = f"The {measure} is {gate.candidate} minus {gate.baseline}."
    return Grid.by_row("checks", columns, map(row, gate.checks), subject, ends)


def _remedies(gate: Gate) -> Iterator[Paragraph]:
    open_checks = [check for check in gate.checks if check.n_needed]
    if not open_checks or gate.outcome == "fail":
        return
    check, power = min(open_checks, key=lambda check: check.n), numbers.percent(gate.settings.power)
    total, is_alone = check.n_needed or 0, len(gate.checks) == 1
    opening = f"If the two are really equal in {check.study.score if is_alone else 'every check'}, "
    needed = phrases.units(
        phrases.rounded_up(total), check.study.word_for(check.unit), check.study.design
    )
    needed += " in each slice" if check.slice else ""
    aim = "pass" if is_alone else "pass them all"
    if total > phrases.FAR * check.n:
        yield Paragraph(
            opening, f"it would take over {phrases.FAR:,} times this much data to {aim}."
        )
    elif total > check.n:
        yield Paragraph(opening, f"about {needed} would {aim} {power} of the time.")
    else:
        yield Paragraph(opening, f"this much data would {aim} at least {power} of the time.")


def _chart(gate: Gate, checks: Sequence[Check], title: str) -> IntervalChart:
    """Of one score, with a row for each slice."""

    def row(check: Check) -> IntervalRow:
        label, found = check.slice.name if check.slice else gate.candidate, check.difference
        return verdict_row(label, found.estimate, found.low, found.high, check.outcome)

    first = checks[0]
    name = phrases.difference_name(first.estimand.pairs, first.study.score)
    return IntervalChart(
        name=title,
        main=True,
        caption=f"{gate.candidate} minus {gate.baseline}, with its "
        f"{numbers.percent(first.difference.confidence)} interval and the gate's limit.",
        rows=tuple(map(row, checks)),
        axis=f"{phrases.capitalised(name)} from {gate.baseline}",
        reference=0.0,
        margins=(first.limit,),
    )


def _methods(gate: Gate) -> Paragraph:
    parts: list[str | Cite] = [
        f"We tested {gate.candidate} for non-inferiority to {gate.baseline}, one-sided at "
        f"α = {gate.settings.alpha:g}, with {gate.checks[0].extent}. ",
        *dict.fromkeys(phrases.exclusions(check.study) for check in gate.checks),
    ]
    for check in {(c.study.score, c.margin, c.method.key): c for c in gate.checks}.values():
        parts += [f"For {check.study.score}, the margin was {check.margin:g}, tested by "]
        parts += [*cited(check.method), details_of(check.method, margin=True)]
    for method in dict.fromkeys(check.confirmation for check in gate.checks if check.confirmation):
        parts += ["A pass also needed the agreement of ", *cited(method), ". "]
    if len(gate.checks) > 1:
        every = "every score in every slice" if gate.checks[0].slice else "every score"
        parts += [f"A pass needed {every}; a failure had Holm's correction", Cite("holm1979"), ". "]
    return Paragraph(*parts, SIGNATURE)
