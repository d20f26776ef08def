"""Several structures scored for each patient: the patient is the independent unit."""

from nofluke.columns import vocabulary
from nofluke.columns.keys import joint, key_of
from nofluke.columns.request import Request
from nofluke.columns.roles import Roles, looks_like_scores
from nofluke.columns.windows import LEADS

_STRUCTURES = vocabulary.word_set(
    "structure organ roi region lesion tumor tumour nodule tissue anatomy oar vertebra tooth "
    "vessel lobe eye side slice class label turn horizon h"
)
_PATIENTS = vocabulary.word_set(
    "patient subject participant scan volume exam study pid series unique"
)


def assign_structures(roles: Roles, request: Request) -> None:
    """The structures become items, and the patients their clusters."""
    stated = roles.columns.get("cluster")
    if request.unit not in (None, "item") or roles.has_own_key or "step" in roles.keys:
        return
    patients = [c for c in roles.free if _is_among(c, _PATIENTS)]
    if "item" in roles.keys:
        patients = [] if stated else [roles.columns["item"]]
    elif stated:
        patients = [stated]
    structures = [c for c in roles.free if _is_among(c, _STRUCTURES)]
    if roles.named("prediction") or request.prediction or request.label:
        structures = [c for c in structures if vocabulary.stem(c) in LEADS]  # of undated series
    if not (patients or stated):  # a bare id will do, beside a part of the body
        patients = [c for c in roles.free if vocabulary.stem(c) == "id"]
        structures = [c for c in structures if vocabulary.stem(c) not in ("class", "label")]
    if len(patients) != 1 or not structures:
        return
    table, (patient,) = roles.table, patients
    cases = table.labels(patient)
    known = roles.cells(patient)
    for column in structures if known.size < len(table) and len(cases.names) > 1 else ():
        labels = table.labels(column)
        if joint(known, key_of(labels)).size == len(table) and not looks_like_scores(labels):
            roles.assign("cluster", patient, cases)
            roles.assign("item", column, labels)
            return


def _is_among(column: str, names: frozenset[str]) -> bool:
    words = [word for word in vocabulary.words(column) if word not in ("id", "name", "no", "index")]
    return len(words) == 1 and words[0].removesuffix("id").removesuffix("name") in names
