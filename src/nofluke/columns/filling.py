"""Count a failure as a failure: give it the worst score on its unit, or a fallback model's."""

from dataclasses import replace

import numpy as np

from nofluke.columns.gaps import with_gaps
from nofluke.columns.observations import Observations
from nofluke.columns.vocabulary import NOUNS
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError, counted, listing
from nofluke.core.pairing import Pairing
from nofluke.core.remedies import option


def filled(found: Observations, pairing: Pairing) -> Observations:
    """A gap that nothing can fill stays a gap."""
    if found.fill_from is None and not found.fill_worst:
        return found
    _check(found)
    done = replace(_filled(found, pairing), fill_from=None, fill_worst=False)
    if not found.lends_only:
        return done
    done = done.keeping(done.keys["model"].codes != done.models.index(str(found.fill_from)))
    # Or the lender would count as left out for its own gaps.
    layout = replace(done.layout, keys={**done.layout.keys, "model": done.keys["model"]})
    return replace(done, layout=layout)


def _filled(found: Observations, pairing: Pairing) -> Observations:
    gapped = with_gaps(found, pairing)
    values, sources = gapped.values, []
    noun = NOUNS[pairing.units[-1]] if pairing.units else None
    if found.fill_from is not None:
        values = np.where(np.isnan(values), _fallback(gapped, pairing), values)
        own = f"score on the same {noun}" if noun else "mean score"
        sources.append(f"{found.fill_from}'s {own}")
    if found.fill_worst:
        values = np.where(np.isnan(values), _worst(gapped, pairing), values)
        sources.append("the worst score seen" + (f" on the same {noun}" if noun else ""))
    is_filled = np.isnan(gapped.values) & ~np.isnan(values)
    if not is_filled.any():
        return found
    counts = np.bincount(gapped.keys["model"].codes[is_filled], minlength=len(found.models))
    failures = dict(zip(found.models, counts.tolist(), strict=True))
    if found.lends_only:
        del failures[str(found.fill_from)]
    most_first = sorted(filter(failures.get, failures), key=lambda model: -failures[model])
    thing = "missing score" if "item" in found.keys else "failed fit"
    return replace(
        found, keys=gapped.keys, cells=gapped.cells, values=values, failures=failures
    ).noting(
        "failures_filled",
        f"{counted(sum(failures.values()), thing)} got {', or else '.join(sources)}: "
        f"{listing((f'{failures[model]:,} of {model}' for model in most_first), most=6)}.",
    )


def _check(found: Observations) -> None:
    asked = option("missing", "worst") if found.fill_worst else option("fill_from")
    if found.truth is not None:
        raise NoflukeError(
            f"{asked} fills in scores, and {found.source} holds predictions. Give a score for "
            f"each item, or pass {option('missing', 'drop')}."
        )
    if found.fill_from not in (None, *found.models):
        raise NoflukeError(
            f"{option('fill_from', found.fill_from)} is not among the models: "
            f"{listing(found.models, most=12)}."
        )


def _fallback(gapped: Observations, pairing: Pairing) -> Floats:
    """For each entry, the fallback model's mean score on its unit."""
    unit, model = gapped.key(*pairing.units), gapped.models.index(str(gapped.fill_from))
    own = (gapped.keys["model"].codes == model) & ~np.isnan(gapped.values)
    counts = np.bincount(unit.codes[own], minlength=unit.size)
    sums = np.bincount(unit.codes[own], gapped.values[own], minlength=unit.size)
    return np.asarray((sums / np.where(counts, counts, np.nan))[unit.codes])


def _worst(gapped: Observations, pairing: Pairing) -> Floats:
    unit = gapped.key(*pairing.units)
    worst = np.full(unit.size, np.nan)
    (np.fmin if gapped.higher_is_better else np.fmax).at(worst, unit.codes, gapped.values)
    return worst[unit.codes]
