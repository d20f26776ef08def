"""Every score that should be there and is not, as a blank; and the worst that it could have been.

Missing are: failed runs, blank cells, paired units that only another model has, and holes in the
numbering of samples. Having fewer runs or samples is not.
"""

from dataclasses import replace

import numpy as np

from nofluke.columns import vocabulary
from nofluke.columns.keys import Key, key_of, name_at
from nofluke.columns.observations import Observations
from nofluke.columns.truth import Truth
from nofluke.columns.unlabelled_rows import BY_POSITION
from nofluke.core.arrays import Floats, Ints
from nofluke.core.errors import listing
from nofluke.core.pairing import Pairing
from nofluke.stats.metrics import METRICS
from nofluke.table import Labels

_SPARSEST = 3  # with more numbers than this for each sample of the fullest item, they are ids
_FROM_ZERO = vocabulary.word_set("bleu chrf rouge ndcg mrr ap map iou miou dice dsc jaccard")


def with_gaps(found: Observations, pairing: Pairing | None) -> Observations:
    """With a blank entry for each missing score."""
    if pairing is None:
        found = without_padding(found)
    pairing = pairing or _usual_pairing(found)
    found = found.without(*(role for role in found.keys if role not in pairing.roles))
    if "run" in found.keys and "run" not in pairing.units:
        found = _with_failed_runs(found, pairing)
    if "sample" in found.keys:
        found = _with_skipped_samples(found)
    return replace(_with_absent_units(found, pairing), pairing=pairing)


def without_padding(found: Observations) -> Observations:
    """Where each column lists a model's runs, blanks at its foot only mean fewer runs."""
    filled = ~np.isnan(found.values)
    if found.layout.roles.get("run") != BY_POSITION or found.layout.model_columns or filled.all():
        return found
    filled = filled.reshape(len(found.layout.columns), -1)
    listed = np.logical_or.accumulate(filled[:, ::-1], axis=1)[:, ::-1]
    listed[:, 0] = True
    if listed.all():
        return found
    kept = found.keeping(listed.ravel())
    unpadded = tuple(caveat for caveat in kept.caveats if caveat.code != "lists_padded")
    if len(unpadded) < len(kept.caveats):  # lists of unequal length, which is nothing to remark
        return replace(kept, caveats=unpadded)
    counts = zip(kept.models, kept.key("model").counts(), strict=True)
    return kept.noting(
        "unequal_columns",
        "Blanks at the foot of a column were taken to mean fewer runs, not missing scores "
        f"({listing(f'{model} has {count}' for model, count in counts)}).",
    )


def missing_shares(gapped: Observations) -> dict[str, float]:
    """Each model's share of blanks. Units weigh equally, however many repeats they have."""
    assert gapped.pairing is not None
    blank = np.isnan(gapped.values)
    if not blank.any():
        return dict.fromkeys(gapped.models, 0.0)
    cell = gapped.key("model", *gapped.pairing.within, *gapped.pairing.units)
    model = gapped.keys["model"].codes[cell.members()]
    shares = np.bincount(model, np.bincount(cell.codes, blank) / cell.counts()) / np.bincount(model)
    return dict(zip(gapped.models, shares.tolist(), strict=True))


def at_worst(gapped: Observations, model: str) -> Observations | None:
    """With the model's blanks as bad as can be, and no other blank. None if nothing bounds them."""
    truth = gapped.truth
    worst = _worst_predictions(gapped, truth) if truth else _worst_score(gapped)
    if worst is None:
        return None
    own = gapped.keys["model"].codes == gapped.models.index(model)
    values = np.where(own & np.isnan(gapped.values), worst, gapped.values)
    return replace(gapped, values=values).keeping(~np.isnan(values))


def _usual_pairing(found: Observations) -> Pairing:
    units = tuple(role for role in found.keys if role not in ("model", "run", "sample"))
    return Pairing(roles=tuple(found.keys), units=units)


def _with_blanks(found: Observations, like: Ints, **codes: Ints) -> Observations:
    """Add a blank with the labels of each entry in `like`, but for the roles in `codes`."""
    if not len(like):
        return found
    cells = np.arange(len(found.values)) if found.cells is None else found.cells
    return replace(
        found,
        keys={
            role: Labels(np.append(key.codes, codes.get(role, key.codes[like])), key.names)
            for role, key in found.keys.items()
        },
        values=np.append(found.values, np.full(len(like), np.nan, found.values.dtype)),
        cells=np.append(cells, cells[like]),
    )


def _with_absent_units(found: Observations, pairing: Pairing) -> Observations:
    owners = found.having("model", *pairing.within)
    owner, unit = found.key(*owners), found.key(*pairing.units)
    held = np.zeros((owner.size, unit.size), dtype=bool)
    held[owner.codes, unit.codes] = True
    who, where = np.nonzero(~held)
    codes = {role: found.keys[role].codes[owner.members()[who]] for role in owners}
    return _with_blanks(found, unit.members()[where], **codes)


def _with_failed_runs(found: Observations, pairing: Pairing) -> Observations:
    """A run that failed, and later finished under the same label, is not missing."""
    layout = found.layout
    if layout.table.failed is None or not layout.model_columns:
        return found
    failed = replace(layout.table, frame=layout.table.failed)
    units = [role for role in pairing.units if layout.roles[role] in failed.frame.columns]
    runs = ["run"] if layout.roles["run"] in failed.frame.columns else []
    said = [failed.labels(*layout.model_columns)]
    said += [failed.labels(layout.roles[role]) for role in (*units, *runs)]

    def labels_at(entry: int, roles: list[str]) -> tuple[str, ...]:
        return tuple(name_at(found.keys[role], entry) for role in roles)

    examples = {labels_at(entry, units): entry for entry in found.key(*units).members()}
    roles = ["model", *units, *runs]
    counted = {labels_at(entry, roles) for entry in found.key(*roles).members()}
    like, models = [], []
    for row in range(len(failed)):
        model, *rest = labels = tuple(name_at(each, row) for each in said)
        is_repeat = bool(runs) and said[-1].codes[row] >= 0 and labels in counted
        counted.add(labels)
        if model in found.models and not is_repeat:
            # A unit that no model finished still tells against the model that failed on it.
            like.append(examples.get(tuple(rest[: len(units)]), row % len(found.values)))
            models.append(found.models.index(model))
    known = found.keys["run"]
    added = tuple(f"failed {number}" for number in range(len(like)))
    found = replace(found, keys={**found.keys, "run": Labels(known.codes, known.names + added)})
    numbers = len(known.names) + np.arange(len(like))
    return _with_blanks(found, np.array(like, int), model=np.array(models, int), run=numbers)


def _with_skipped_samples(found: Observations) -> Observations:
    """Once a model's numbering has holes, its items that stop short have lost samples too."""
    cell = found.key(*(role for role in found.keys if role != "sample"))
    sample = key_of(found.keys["sample"])
    if found.keys["sample"].codes.min() < 0 or sample.size > 2 * _SPARSEST * cell.counts().max():
        return found
    held = np.zeros((cell.size, sample.size), dtype=bool)
    held[cell.codes, sample.codes] = True
    model = Key(found.keys["model"].codes[cell.members()], len(found.models))
    skipped = np.zeros_like(held)
    for code in range(model.size):
        own = model.codes == code
        first, last = np.flatnonzero(held[own].any(axis=0))[[0, -1]]
        numbered = held[own, first : last + 1]
        is_dense = numbered.shape[1] <= _SPARSEST * numbered.sum(axis=1).max()
        if is_dense and np.any(numbered[:, 1:] > numbered[:, :-1]):
            skipped[own, first : last + 1] = ~numbered
    where, numbers = np.nonzero(skipped)
    return _with_blanks(found, cell.members()[where], sample=numbers)


def _worst_score(found: Observations) -> float | None:
    """Only a score's name, or its being 0 or 1, shows a bound. The extremes seen do not."""
    seen = found.values[~np.isnan(found.values)]
    words = set(vocabulary.words(found.score))
    metric = METRICS.get(found.score.casefold())
    low, high = (metric and metric.finite_range) or (0.0, 1.0)
    is_bounded = (metric and metric.finite_range) or vocabulary.is_share(found.score)
    if not (is_bounded or words & _FROM_ZERO or np.isin(seen, (0, 1)).all()):
        return None
    if np.abs(seen).max() > 1 or found.is_percent:
        low, high = 100 * low, 100 * high
    if seen.min() < low or seen.max() > high:
        return None
    return low if found.higher_is_better else high


def _worst_predictions(found: Observations, truth: Truth) -> Floats | None:
    """For each entry, a prediction as wrong as any."""
    metric, labels = truth.metric, truth.labels[found.rows()]
    if metric.finite_range is None or metric.takes in ("numbers", "text"):
        return None
    if metric.takes == "scores":
        reach = np.nanmax(np.abs(found.values)) + 1
        return np.asarray(reach * (1 - 2 * labels))
    classes = np.unique(labels[~np.isnan(labels)])
    if len(classes) == 1:
        classes = np.append(classes, float(classes[0] == 0))
    others = classes[(np.searchsorted(classes, labels) + 1) % len(classes)]
    return np.where(np.isnan(labels), np.nan, others)
