"""Gaps: name them, or drop them and say so. An absent row is a gap like a blank cell."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nofluke.columns import vocabulary
from nofluke.columns.filling import filled
from nofluke.columns.keys import Key, joint, name_at
from nofluke.columns.observations import Observations
from nofluke.columns.vocabulary import NOUNS
from nofluke.core.arrays import Bools
from nofluke.core.errors import NoflukeError, counted, listing
from nofluke.core.pairing import Pairing
from nofluke.core.questions import Choice, Question
from nofluke.core.remedies import option

_SHOWN = 4
_AS_FAILURES = (
    f" To count them as failures, pass {option('missing', 'worst')} or {option('fill_from')}."
)


def refuse_blank_labels(found: Observations) -> None:
    """A run or sample may go unnumbered; the rest cannot be paired without a name."""
    for role in (role for role in found.key_roles if role not in ("run", "sample", "step")):
        codes = found.keys[role].codes
        if codes.min() < 0:
            row = found.cell(int(codes.argmin())) % len(found.layout.table)
            raise NoflukeError(
                f"{found.layout.table.place(row)}: column '{found.layout.roles[role]}' is blank, "
                f"so the row belongs to no {NOUNS[role]}. Fill it in, or remove the row."
            )


def without_blank_scores(found: Observations, *, drop: bool) -> Observations:
    """For scores that need no partner, such as unpaired runs."""
    blank = np.isnan(found.values)
    if not blank.any():
        return found
    entries = np.flatnonzero(blank)
    named = [found.describe(entry, found.key_roles) for entry in entries[:_SHOWN]]
    if not drop:
        raise NoflukeError(
            f"{found.place(entries[0])}: {_missing(len(entries))}: {_some(named, len(entries))}. "
            f"Fill {'it' if len(entries) == 1 else 'them'} in, or pass "
            f"{option('missing', 'drop')} to use the rest."
        )
    _refuse_empty_models(found, ~blank)
    return found.keeping(~blank).noting(
        "missing_dropped",
        f"Left out {counted(len(entries), 'missing score')}: {_some(named, len(entries))}. "
        "If runs failed because they went badly, the rest flatter their model.",
    )


def complete(
    found: Observations, units: Sequence[str], *, drop: bool, within: Sequence[str] = ()
) -> Observations:
    """Keep to units that every model has: in each of its runs too, if `within` says so."""
    pairing = Pairing(roles=tuple(found.keys), units=(*found.having(*units),), within=tuple(within))
    drop = drop or found.fill_worst  # a unit on which every model failed has no worst score
    found = filled(replace(found, pairing=pairing), pairing)
    blank = np.isnan(found.values)
    owner, unit = found.key("model", *within), found.key(*units)
    repeats = set(found.keys) - {"model", "cluster", *within, *units}
    if not repeats and not blank.any() and len(blank) == owner.size * unit.size:
        return found

    owners, held = owner.codes, unit.codes
    if blank.any():
        owners, held = owners[~blank], held[~blank]
    if repeats and len(held):  # count each cell once, however many scores it has
        members = joint(Key(owners, owner.size), Key(held, unit.size)).members()
        owners, held = owners[members], held[members]
    counts = np.bincount(held, minlength=unit.size)
    whole = counts == owner.size
    if whole.all():
        return without_blank_scores(found, drop=drop)

    _refuse_empty_models(found, ~blank)
    noun = NOUNS[found.having(*units)[-1]]
    lacking = unit.size - np.bincount(owners, minlength=owner.size)
    if not drop or whole.sum() < 2:
        gaps = []
        examples, speakers = unit.members(), owner.members()
        for code in np.flatnonzero(~whole)[:_SHOWN]:
            absent = np.setdiff1d(np.arange(owner.size), owners[held == code])
            who = listing((_owner(found, speakers[each], within) for each in absent), most=3)
            gaps.append(f"{found.describe(examples[code], units)} lacks {who}")
        first, are_few = "", 3 * lacking.sum() <= owner.size * unit.size
        if blank.any():
            place = found.place(int(blank.argmax())).removeprefix(found.source + ", ")
            first = f" The first blank is at {place}."
        raise NoflukeError(
            f"{found.source}: {_missing(int(lacking.sum()))}: "
            f"{_some(gaps, int((~whole).sum()), noun)}.{first} "
            f"{_remedy(int(whole.sum()), unit.size, noun, len(found.models))}"
            + _AS_FAILURES
            * bool(found.truth is None and counts.all() and are_few and not drop)
        )

    examples = unit.members()[~whole]
    names = [
        " / ".join(name_at(found.keys[role], entry) for role in found.having(*units))
        for entry in examples[:_SHOWN]
    ]
    dropped = found.keeping(whole[unit.codes]).noting(
        "missing_dropped",
        f"Left out {len(examples):,} of {counted(unit.size, noun)} that not every model has: "
        f"{_some(names, len(examples))}.",
    )
    if noun != NOUNS["dataset"] and (tasks := "dataset" in found.keys and dropped.gone("dataset")):
        dropped = dropped.noting(
            "tasks_left_out", f"Nothing is left of {vocabulary.members('dataset', tasks)}."
        )
    if len(found.models) > 2 and _pairs_lose_data(found, unit, ~blank & ~whole[unit.codes]):
        worst = _owner(found, int(np.argmax(owner.codes == lacking.argmax())), ())
        dropped = dropped.noting(
            "pairs_had_more_data",
            f"Some pairs of models share more than the {counted(int(whole.sum()), noun)} used; "
            f"{worst} lacks the most ({lacking.max():,}). To use all that a pair has, choose it "
            f"with {option('only')}.",
        )
    return without_blank_scores(dropped, drop=True)


def _pairs_lose_data(found: Observations, unit: Key, lost: Bools) -> bool:
    """Whether two models both have a score on some unit that is dropped."""
    models = len(found.models)
    cells = np.unique(unit.codes[lost].astype(np.int64) * models + found.keys["model"].codes[lost])
    return bool(np.any(np.diff(cells // models) == 0))


def _refuse_empty_models(found: Observations, filled: Bools) -> None:
    counts = np.bincount(found.keys["model"].codes[filled], minlength=len(found.models))
    if empty := [found.models[code] for code in np.flatnonzero(counts == 0)]:
        others = [model for model in found.models if model not in empty]
        problem = f"{found.source} has no score at all for {listing(empty)}: every one is missing."
        if 1 < len(others) < 10:
            raise Question(problem, [Choice({"only": others}, "to go on without")])
        raise Question(problem, otherwise=f"Choose the other models with {option('only')}.")


def _owner(found: Observations, entry: int, within: Sequence[str]) -> str:
    detail = found.describe(entry, within)
    return name_at(found.keys["model"], entry) + (f" ({detail})" if detail else "")


def _missing(count: int) -> str:
    return f"{counted(count, 'score is', 'scores are')} missing"


def _some(shown: Sequence[str], total: int, noun: str = "") -> str:
    rest = total - len(shown)
    more = f"; and {counted(rest, 'more ' + noun) if noun else f'{rest:,} more'}" if rest else ""
    return "; ".join(shown) + more


def _remedy(whole: int, total: int, noun: str, models: int) -> str:
    if whole >= 2:
        fewer = f", or choose models with {option('only')}" if models > 2 else ""
        return (
            f"Pass {option('missing', 'drop')} to use the {whole:,} of {counted(total, noun)} "
            f"that every model has{fewer}."
        )
    return (
        f"{'Only one' if whole else 'No'} {noun} has a score for every model, so even "
        f"{option('missing', 'drop')} leaves too little to pair. Check that the models name their "
        f"{noun}s alike" + (f", or choose some with {option('only')}." if models > 2 else ".")
    )
