"""Which design the roles and options describe, and what that design has no use for."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

from nofluke.columns.observations import Observations
from nofluke.columns.request import Request
from nofluke.columns.score_columns import one_score_a_model
from nofluke.columns.vocabulary import NOUNS
from nofluke.core import checks
from nofluke.core.errors import NoflukeError
from nofluke.core.options import values_for
from nofluke.core.questions import Choice, Question
from nofluke.core.remedies import option
from nofluke.designs import DESIGNS, all_designs, design_named, own_options
from nofluke.designs.design import Design
from nofluke.stats.metrics import METRICS, metric_of
from nofluke.table import Table


def request_from(given: Mapping[str, Any]) -> Request:
    """From keywords, of which those that are not about the table are passed over."""
    declared = own_options()
    own = {key: given[key] for key in declared if given.get(key) not in (None, False)}
    for keyword, value in own.items():
        if choices := declared[keyword].choices:
            checks.one_of(value, choices, option(keyword))
    return Request(
        **values_for(Request, given), own=own, gating="candidate" in given, alone="alone" in given
    )


def checked_request(table: Table, request: Request) -> Request:
    """With the design that an option selects, and the unit of the design that is known so far."""
    checks.one_of(request.missing, ("error", "drop", "worst"), option("missing"))
    checks.one_of(request.normalize or "range", ("range",), option("normalize"))
    if request.design is not None:
        checks.one_of(request.design, DESIGNS, option("design"))
    if request.metric not in METRICS and request.metric in table.columns:
        raise Question(
            f"{option('metric')} scores predictions against labels, and '{request.metric}' is a "
            "column.",
            [Choice({"metric": None, "score": request.metric}, "in its place")],
        )
    takes = metric_of(request.metric).takes
    if able := [design.name for design in all_designs() if takes in design.metrics]:
        name = checks.one_of(request.design or able[0], able, f"For {request.metric}, the design")
        request = replace(request, design=name)
    if request.test_fraction is not None:
        checks.probability(request.test_fraction, option("test_fraction"))
    if request.higher_is_better not in (None, True, False):
        raise NoflukeError(
            f"higher_is_better must be True or False, not {request.higher_is_better!r}."
        )
    selected = chain(
        (
            each.name
            for each in all_designs()
            if each.takes_over and each.takes_over(table, request)
        ),
        (each.name for each in all_designs() if each.selected_by in request.own),
    )
    chosen = request.design or next(selected, None)
    known = chosen or table.hints.design
    possible = [design_named(known)] if known else all_designs()
    return replace(
        request,
        design=chosen,
        unit=possible[0].units[0] if known else None,
        own_roles=tuple(role for design in possible for role in design.roles),
        takes_predictions=any("label" in design.uses for design in possible),
        may_have_steps=any(
            "run" in (*design.uses, *design.units) and not design.is_ordered for design in possible
        ),
    )


def choose_design(found: Observations, request: Request) -> Design:
    design = design_named(request.design) if request.design else _implied(found, request)
    refuse_unused_options(design, request, found.source, found.layout.keys)
    _refuse_unfit_roles(found, design, request)
    return design


def _implied(found: Observations, request: Request) -> Design:
    if (name := found.layout.table.hints.design) is not None:
        hinted = design_named(name)
        # One search is the folds design, but a search on each of many data sets is not.
        if found.having(*hinted.units) and (
            "dataset" not in found.keys or "dataset" in hinted.uses
        ):
            return hinted
    return next(design for design in all_designs() if design.fits and design.fits(found, request))


def refuse_unused_options(
    design: Design, request: Request, source: str, keys: Collection[str]
) -> None:
    """`keys` are the roles that vary: a column with one value does not count."""
    given = vars(request) | dict(request.own)
    for name in dict.fromkeys(name for each in all_designs() for name in each.keywords):
        if given.get(name) is None or (name in NOUNS and name not in keys):
            continue
        has_splits = "run" in keys or "fold" in keys
        if name not in design.keywords or (name == "test_fraction" and not has_splits):
            shown = "" if request.design else f", which is what {source} holds"
            reason = ": scores are paired already" if name == "paired" and design.is_paired else ""
            raise NoflukeError(
                f"{option(name)} has no use in the {design.name} design{shown}. "
                f"Leave it out{reason}."
            )


def _refuse_unfit_roles(found: Observations, design: Design, request: Request) -> None:
    roles, unit = found.layout.roles, design.units[0]
    columns = found.layout.table.columns
    if not found.having(*design.units):
        others = [roles[role] for role in found.keys if role != "model" and roles[role] in columns]
        if not others and len(found.values) == len(found.models):
            raise one_score_a_model(found.source)
        remedy = f"Name their column with {option(unit)}."
        if others:
            remedy = f"If '{others[0]}' names them, pass {option(unit, others[0])}."
        raise NoflukeError(
            f"The {design.name} design needs scores for at least two "
            f"{design.wording.unit or NOUNS[unit]}s, and {found.source} does not show as many. "
            f"{remedy}"
        )
    if spare := [role for role in found.keys if role not in ("model", "cluster", *design.keywords)]:
        column, names = roles[spare[0]], found.keys[spare[0]].names
        keep = f"Keep one with {option('where', {column: names[0]})}"
        chosen_by = next((key for key in request.own if key == design.selected_by), "design")
        undo = f"out {option(chosen_by)}"
        remedy = f"{keep}, or leave {undo}" if request.design else keep
        raise NoflukeError(
            f"The {design.name} design has no place for the {len(names):,} {NOUNS[spare[0]]}s in "
            f"'{column}'. {remedy if column in columns else f'Leave {undo}'}."
        )
