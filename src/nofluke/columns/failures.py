"""Fits that the source records as failed."""

from textwrap import shorten

import numpy as np

from nofluke.columns.keys import name_at, subset
from nofluke.columns.observations import Observations
from nofluke.columns.request import Request
from nofluke.core.errors import NoflukeError, counted, listing
from nofluke.core.remedies import option


def account_for_failures(found: Observations, request: Request) -> Observations:
    """A model with no score at all is left out. Other gaps are the user's to drop."""
    table = found.layout.table
    if table.hints.failures is None or found.fill_worst or found.fill_from is not None:
        return found
    reasons = subset(table.labels(table.hints.failures), found.rows())
    failed, model = np.isnan(found.values) & (reasons.codes >= 0), found.key("model")
    if not failed.any():
        return found
    counts, totals = np.bincount(model.codes[failed], minlength=model.size), model.counts()
    accounts = []
    for code in np.flatnonzero(counts):
        first = int(np.argmax(failed & (model.codes == code)))
        accounts.append(
            f"{found.models[code]} has no score on {counts[code]:,} of "
            f"{counted(totals[code], 'fit')} ({found.describe(first, ('dataset', 'run', 'fold'))}: "
            f"{shorten(name_at(reasons, first), 200, placeholder='…').rstrip('.')})"
        )
    account, lost = listing(accounts, most=3), counts == totals
    if np.sum(~lost) < 2:
        raise NoflukeError(f"{found.source}: {account}, which leaves no pair to compare.")
    if counts[~lost].any() and request.missing != "drop":
        raise NoflukeError(
            f"{found.source}: {account}. Fit them again, choose other models with "
            f"{option('only')}, or pass {option('missing', 'drop')} to use the splits that every "
            "model has."
        )
    if lost.any():
        account += f". Left out {listing(np.array(found.models)[lost])}"
    if counts[~lost].any():
        account += ". If a model fails on the hard splits, the rest flatter it"
    return found.keeping(~lost[model.codes]).noting("failed_fits", account + ".")
