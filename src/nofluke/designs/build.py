"""From a table to a study."""

from dataclasses import replace

import numpy as np

from nofluke.columns.duplicates import refuse_mixed_settings
from nofluke.columns.observations import Observations
from nofluke.columns.observe import checked, observe
from nofluke.columns.request import Request
from nofluke.columns.selection import select_rows
from nofluke.core.errors import NoflukeError, marked
from nofluke.designs import all_designs, design_named
from nofluke.designs.choice import checked_request, choose_design, refuse_unused_options
from nofluke.inference.study import Study
from nofluke.table import Table


def build_study(table: Table, request: Request) -> Study:
    """Work out the columns' roles and the design, pair the scores, and check for gaps."""
    request = checked_request(table, request)
    table = select_rows(table, request.where)
    for design in [design_named(request.design)] if request.design else all_designs():
        if design.claim and (study := design.claim(table, request)):
            refuse_unused_options(design, request, table.source, study.roles)
            return study
    found = observe(table, request)
    try:
        return replace(_study(checked(found, request), request), score_range=_score_range(found))
    except NoflukeError as error:
        # A misspelt name shows up as a gap or a lone run, far from its cause.
        if causes := [c.message for c in found.caveats if c.code == "similar_names"]:
            raise NoflukeError(" ".join([marked(error), *causes])) from None
        raise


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
