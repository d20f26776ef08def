"""The working, as a document's sections and as JSON."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count, groupby
from numbers import Real
from typing import Any

from nofluke.core.charts import Chart
from nofluke.core.errors import counted
from nofluke.core.results import plain
from nofluke.core.working import Derivation, Step, Tabulation
from nofluke.report.bibliography import bibliography
from nofluke.report.document import Block, Document, Section
from nofluke.report.grid import Column, Grid, numeric
from nofluke.report.numbers import fixed

_DIGITS, _MOST_DIGITS = 4, 6
_SMALLEST_PLAIN = 1e-4


def with_working(document: Document, working: Iterable[Derivation]) -> Document:
    return replace(document, sections=(*document.sections, *working_sections(working)))


def working_sections(working: Iterable[Derivation]) -> tuple[Section, ...]:
    names = (f"working, part {number}" for number in count(1))
    return tuple(
        Section(title=f"Working: {each.title}", blocks=list(_blocks(each, names)), in_order=True)
        for each in working
    )


def steps_json(working: Iterable[Derivation]) -> list[dict[str, Any]]:
    return [
        {
            "topic": each.title,
            "name": step.name,
            "formula": step.formula,
            "value": plain(step.value),
        }
        for each in working
        for step in _sourced(each)
        if not isinstance(step.value, Chart)
    ]


def _sourced(derivation: Derivation) -> list[Step]:
    works = "; ".join(bibliography()[key].label for key in derivation.cites)
    return [*([Step("Source", works)] if works else []), *derivation.steps]


def _blocks(derivation: Derivation, names: Iterator[str]) -> Iterator[Block]:
    """Neighbouring figures share a grid. Charts come last, where a terminal does not miss them."""
    steps = [step for step in _sourced(derivation) if not isinstance(step.value, Chart)]
    for is_table, run in groupby(steps, lambda step: isinstance(step.value, Tabulation)):
        if is_table:
            yield from (_table(step, next(names)) for step in run)
        else:
            yield _figures(list(run), next(names))
    yield from (step.value for step in derivation.steps if isinstance(step.value, Chart))


def _figures(steps: Sequence[Step], name: str) -> Grid:
    columns = {
        Column("Step"): [step.name for step in steps],
        Column("How", prose=True): [step.formula for step in steps],
    }
    if any(step.value is not None for step in steps):
        columns[numeric("Value")] = [_shown(step.value) for step in steps]
    return Grid.by_column(name, columns)


def _table(step: Step, name: str) -> Grid:
    table = step.value
    assert isinstance(table, Tabulation)
    notes = [f"{step.name}: {step.formula}."]
    if table.omitted:
        notes.append(f"Cut: {counted(table.omitted, 'more row')} not shown.")
    columns = {
        Column(title, numeric=not any(isinstance(v, str) for v in values)): _column(values)
        for title, *values in zip(table.columns, *table.rows, strict=True)
    }
    return Grid.by_column(name, columns, *notes)


def _column(values: Sequence[object]) -> list[str]:
    """Decimal points line up, and scores that differ do not look tied."""
    for digits in range(_DIGITS, _MOST_DIGITS):
        texts = [_shown(value, digits) for value in values]
        if len(set(texts)) == len({_shown(value, _MOST_DIGITS) for value in values}):
            break
    places = max((len(text.partition(".")[2]) for text in texts if "e" not in text), default=0)
    return [
        fixed(float(value), places) if isinstance(value, Real) and "e" not in text else text
        for value, text in zip(values, texts, strict=True)
    ]


def _shown(value: object, digits: int = _DIGITS) -> str:
    """Four significant digits or two decimals, whichever says more, without trailing zeros."""
    if not isinstance(value, Real):
        return "" if value is None else str(value)
    number = float(value)
    if number == 0 or not math.isfinite(number):
        return fixed(number, 0)
    text = fixed(number, max(digits - 1 - math.floor(math.log10(abs(number))), 2))
    if abs(number) < _SMALLEST_PLAIN:
        return f"{number:.{digits - 1}e}"
    return text if "e" in text else text.rstrip("0").rstrip(".")
