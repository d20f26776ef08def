"""From a table to a study."""

from dataclasses import dataclass, replace

import numpy as np

from nofluke.columns.duplicates import refuse_mixed_settings
from nofluke.columns.gold import with_gold_in_rows
from nofluke.columns.listed_scores import with_a_row_a_repeat
from nofluke.columns.observations import Observations
from nofluke.columns.observe import checked, observe
from nofluke.columns.ordered_headers import with_a_row_a_moment
from nofluke.columns.request import Request
from nofluke.columns.score_columns import holds_measures
from nofluke.columns.selection import select_rows, unselected
from nofluke.columns.slices import sliced
from nofluke.columns.truth_rows import with_the_truth_beside
from nofluke.core.errors import NoflukeError, marked
from nofluke.core.remedies import option
from nofluke.core.results import Guess
from nofluke.designs import all_designs, design_named
from nofluke.designs.choice import checked_request, choose_design, refuse_unused_options
from nofluke.inference.study import Study
from nofluke.table import Table


@dataclass(frozen=True, kw_only=True, eq=False)
class Reading:
    """A study, and what it was made from."""

    study: Study
    table: Table  # the rows that were chosen
    request: Request
    found: Observations | None  # None where a design claimed the table


def read_study(whole: Table, request: Request) -> Reading:
    """Work out the columns' roles and the design, pair the scores, and check for gaps."""
    request = checked_request(whole, request)
    whole, request = with_the_truth_beside(with_a_row_a_moment(whole, request), request)
    chosen = select_rows(whole, request.where)
    table, request = _by_measure(sliced(chosen, request.slice), request)
    reading = _claimed(table, request) or _scored(*with_a_row_a_repeat(table, request))
    # A reader guesses at roles before it is told what the user said of them.
    settled = {
        keyword
        for keyword, value in vars(request).items()
        if isinstance(value, str | list | tuple) and value
    }
    caveats = tuple(
        c
        for c in reading.study.caveats
        if not (isinstance(c, Guess) and c in table.caveats and c.is_settled_by(settled))
    )
    removed = tuple(unselected(whole, chosen if request.slice else table, reading.study.roles))
    return replace(reading, study=replace(reading.study, unselected=removed, caveats=caveats))


def order_columns(whole: Table, request: Request) -> dict[str, str]:
    """By role, any columns of training steps or of an ordered design's units."""
    try:
        request = checked_request(whole, request)
        layout = observe(select_rows(whole, request.where), request).layout
    except NoflukeError:
        return {}
    roles = ["step", *(design.units[0] for design in all_designs() if design.is_ordered)]
    return {role: layout.roles[role] for role in roles if role in layout.keys}


def _by_measure(table: Table, request: Request) -> tuple[Table, Request]:
    """A score may be named by a value in a column of metrics."""
    if request.score is None or table.has(request.score):
        return table, request
    for column in (column for column in table.columns if holds_measures(table, column)):
        if str(request.score).casefold() in map(str.casefold, table.labels(column).names):
            return select_rows(table, {column: request.score}), replace(request, score=None)
    return table, request


def _claimed(table: Table, request: Request) -> Reading | None:
    for design in [design_named(request.design)] if request.design else all_designs():
        if design.claim and (study := design.claim(table, request)):
            refuse_unused_options(design, request, table.source, study.roles)
            if request.fill_from is not None or request.missing == "worst" or request.measure:
                raise NoflukeError(
                    f"{option('fill_from')}, {option('missing', 'worst')} and {option('measure')} "
                    f"are for tables of scores, and have no use in the {design.name} design."
                )
            if request.at is not None or request.window is not None:
                raise NoflukeError(
                    f"{option('at')} and {option('window')} are for learning curves, and have no "
                    f"use in the {design.name} design."
                )
            return Reading(study=study, table=table, request=request, found=None)
    return None


def _scored(table: Table, request: Request) -> Reading:
    found = observe(with_gold_in_rows(table, request), request)
    try:
        found = checked(found, request)
        study = _study(found, request)
        study = replace(study, score_range=study.score_range or _score_range(found))
    except NoflukeError as error:
        # A misspelt name shows up as a gap or a lone run, far from its cause.
        if causes := [c.message for c in found.caveats if c.code == "similar_names"]:
            raise NoflukeError(" ".join([marked(error), *causes])) from None
        raise
    return Reading(study=study, table=found.layout.table, request=request, found=found)


def _study(found: Observations, request: Request) -> Study:
    design = choose_design(found, request)
    if design.build is None:
        raise NoflukeError(f"{found.source} does not have the columns of the {design.name} design.")
    if "item" not in found.keys:
        found = refuse_mixed_settings(found, vouched=request.run is not None)
    return design.build(found if "cluster" in design.uses else found.without("cluster"), request)


def _score_range(found: Observations) -> tuple[float, float] | None:
    if found.truth is None:
        return float(np.nanmin(found.values)), float(np.nanmax(found.values))
    return found.truth.metric.finite_range
