"""The labels that raters gave to items, from a row for each label or a column for each rater."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from nofluke.columns import vocabulary
from nofluke.columns.joint_headers import headers_of_score, joined_criteria
from nofluke.columns.keys import Key, determines, joint, key_of, subset
from nofluke.columns.label_spellings import placeholders
from nofluke.columns.labels_file import label_column
from nofluke.columns.lexicon import RATERS, word_set
from nofluke.columns.rater_columns import (
    has_raters_across,
    may_be_a_rater,
    pooled_labels,
    rater_columns,
)
from nofluke.columns.roles import FILE, places_within, with_joined
from nofluke.columns.spelling import similar_names
from nofluke.columns.tallies import class_counts, with_a_row_an_item
from nofluke.columns.values import holds_times
from nofluke.core.errors import NoflukeError, listing
from nofluke.core.questions import Choice, Question
from nofluke.core.remedies import option
from nofluke.core.results import Caveat
from nofluke.table import Labels, Table
from nofluke.table.labels import labels_of

_USUAL = {
    "rater": f"{RATERS}|user|participant|respondent|expert|reader|marker|model",
    "label": "label|rating|annotation|answer|response|vote|class|category|score|grade|judge?ment"
    "|value|code|verdict|choice|prediction",
}
_ITEMS = "task|unit|subject|sample|text|tweet|patient|object|hit|essay|id|index"
_DOCUMENTS = word_set("doc document file article passage conversation dialogue dialog video")
_PREFIXES = {"label": ("Answer.", "OUTPUT:"), "item": ("INPUT:",)}  # of crowd platforms


@dataclass(frozen=True, kw_only=True, eq=False)
class Votes:
    """An entry for each label that was given."""

    source: str
    roles: Mapping[str, str]
    items: Labels
    raters: Labels
    labels: Labels
    caveats: tuple[Caveat, ...]
    is_anonymous: bool = False  # `raters` then only numbers the labels of each item


def votes_in(table: Table, given: Mapping[str, str | None]) -> Votes:
    """`given` may name the columns of the item, the rater and the label."""
    if not any(given.values()):
        table = with_a_row_an_item(table)
    table, given = _for_one_criterion(table, given)
    roles = {role: table.find(name) for role, name in given.items() if name is not None}
    if len(set(roles.values())) < len(roles):
        raise NoflukeError("The item, the rater and the label each need a column of their own.")
    if "rater" not in roles and (rater := _rater_column(table, roles)):
        roles["rater"] = rater
    if roles.keys() <= {"item"} and (anonymous := _counted_votes(table, roles)):
        return anonymous
    notes: tuple[Caveat, ...] = ()
    if _has_a_row_for_each_rater(table, roles):
        down = {"item": roles.get("rater", table.columns[0])}
        raters, items, labels, notes = _wide(table, down, takes_all=True)
        roles = {"rater": down["item"]}
    elif "rater" in roles:
        items, raters, labels = _long(table, roles)
    else:
        items, raters, labels, notes = _wide(table, roles, takes_all=False)
    is_given = labels.codes >= 0
    if marks := placeholders(items.codes, labels):
        is_given &= ~np.isin(labels.codes, list(map(labels.names.index, marks)))
        message = f"{listing(marks)} counted as no label. If it is one, give it another number."
        notes += (Caveat(code="possible_sentinels", message=message),)
    for role, names in (("item", items), ("rater", raters)):
        if (blank := is_given & (names.codes < 0)).any():
            raise NoflukeError(f"{table.place(blank.argmax() % len(table))}: the {role} is blank.")
    rows = np.flatnonzero(is_given) % len(table)
    items, raters, labels = (subset(each, is_given) for each in (items, raters, labels))
    if len(raters.names) < 2:
        raise NoflukeError(
            f"{table.source} shows fewer than two raters. Give a column for each, or name the "
            f"columns with {option('item')}, {option('rater')} and {option('label')}."
        )
    cells = joint(key_of(items), key_of(raters))
    if cells.size < len(rows):
        first, second = np.flatnonzero(cells.codes == cells.counts().argmax())[:2]
        differ = (c for c in _free(table, roles) if not _is_unique(table, c))
        cells_of = ((c, table.frame[c].gather(rows[[first, second]])) for c in differ)
        raise Question(
            f"Rater {raters.names[raters.codes[first]]} labelled item "
            f"{items.names[items.codes[first]]} twice ({table.place(rows[first])} and "
            f"{table.place(rows[second])}).",
            [Choice({"where": {c: str(two[0])}}) for c, two in cells_of if two[0] != two[1]][:1],
            otherwise="If that is a copy, remove it.",
        )
    alike = similar_names({"the labels": labels.names, "the raters": raters.names})
    return Votes(
        source=table.source,
        roles={role: roles[role] for role in ("item", "rater", "label") if role in roles},
        items=items,
        raters=raters,
        labels=labels,
        caveats=(*table.caveats, *notes, *alike),
    )


def _counted_votes(table: Table, roles: Mapping[str, str]) -> Votes | None:
    item = roles.get("item") or next(iter([*_named(table, "item", roles), *table.unnamed]), None)
    found = class_counts(table, [column for column in table.columns if column != item])
    if found is None or (item and not _is_unique(table, item)):
        return None
    if item and (blank := table.labels(item).codes < 0).any():
        raise NoflukeError(f"{table.place(blank.argmax())}: the item is blank.")
    classes, rows, columns = found
    ids = table.frame[item] if item else pl.int_range(1, len(table) + 1, eager=True)
    return Votes(
        source=table.source,
        roles={"item": item} if item else {},
        items=labels_of(ids.gather(rows)),
        raters=labels_of(pl.Series(places_within(Key(rows, len(table))) + 1)),
        labels=labels_of(pl.Series(classes).gather(columns)),
        caveats=table.caveats,
        is_anonymous=True,
    )


def known_labels(truth: Table, votes: Votes) -> dict[str, str]:
    """Of those items that the raters saw."""
    item = next(iter(_named(truth, "item", {})), truth.columns[0])
    if len(truth.columns) < 2:
        raise NoflukeError(f"{truth.source} needs a column of items beside the known labels.")
    label = label_column(replace(truth, frame=truth.frame.drop(item)), None)
    items, labels, seen = truth.labels(item), pooled_labels(truth, [label]), set(votes.items.names)
    spelt = {name.casefold(): name for name in votes.labels.names}
    pairs = {
        (items.names[i], spelt.get(labels.names[j].casefold(), labels.names[j]))
        for i, j in zip(items.codes, labels.codes, strict=True)
        if min(i, j) >= 0 and items.names[i] in seen
    }
    if not pairs or len(dict(pairs)) < len(pairs):
        raise NoflukeError(
            f"{truth.source} must give one label each to some of the items of {votes.source}. "
            f"Check that '{item}' names them alike."
        )
    return dict(sorted(pairs))


def _for_one_criterion(
    table: Table, given: Mapping[str, str | None]
) -> tuple[Table, Mapping[str, str | None]]:
    """Under headers such as rater1_fluency, the label names a criterion."""
    label, criteria = given.get("label"), joined_criteria(table.columns)
    if criteria and not label and not given.get("rater"):
        problem = f"The raters of {table.source} judged {listing(criteria, most=12)}."
        raise Question(problem, [Choice({"label": name}) for name in criteria], any_one=True)
    if not label or table.has(label) or not (own := headers_of_score(table.columns, label)):
        return table, given
    rated = {c for name in criteria for c in headers_of_score(table.columns, name)}
    rest = (c for c in table.columns if c not in own and (c in rated or not _is_unique(table, c)))
    return table.setting_aside(*rest), {**given, "label": None}


def _named(table: Table, role: str, roles: Mapping[str, str]) -> list[str]:
    """The free columns with one of the role's usual names. Of items, the finest comes first."""

    def fits(column: str) -> bool:
        if column.startswith(_PREFIXES.get(role, ())):
            return True
        name = vocabulary.bare(column.removeprefix("ASSIGNMENT:"))
        if re.fullmatch(f"({_USUAL.get(role, _ITEMS)})(id|name)?", name):
            return not (role == "label" and name.endswith("id") and _is_unique(table, column))
        return role == "item" and vocabulary.likely_role(column) == role

    found = list(filter(fits, _free(table, roles)))
    return sorted(found, key=lambda c: -table.frame[c].n_unique()) if role == "item" else found


def _rater_column(table: Table, roles: Mapping[str, str]) -> str | None:
    """In a wide table, 'judge' and 'human' are two raters, and a model is what they rated."""
    items = [roles["item"]] if "item" in roles else _named(table, "item", roles)
    repeats = any(not _is_unique(table, column) for column in items)
    is_long = repeats or "label" in roles or _named(table, "label", roles)
    found = _named(table, "rater", roles) if is_long else []
    sure = list(filter(vocabulary.is_rater, found))
    if found and not sure and has_raters_across(table, by_name=repeats):
        found = []
    is_a_file = FILE in _free(table, roles) and len(table.inputs) > 1
    return _sole(table, "rater", sure or found) or (FILE if is_a_file else None)


def _sole(table: Table, role: str, found: list[str]) -> str | None:
    if len(found) > 1:
        problem = f"In {table.source}, {listing(map(repr, found))} could each be the {role} column."
        raise Question(problem, [Choice({role: column}) for column in found])
    return found[0] if found else None


def _has_a_row_for_each_rater(table: Table, roles: Mapping[str, str]) -> bool:
    column = roles.get("rater", table.columns[0])
    is_named = "rater" in roles or re.fullmatch(
        f"({_USUAL['rater']})s?(id|name)?", vocabulary.bare(column)
    )
    if column == "Timestamp" and "rater" not in roles and "label" not in roles:
        return True  # a form's responses
    is_long = roles.keys() - {"rater"} or any(_named(table, r, roles) for r in ("item", "label"))
    return bool(is_named) and not is_long and _is_unique(table, column)


def _free(table: Table, roles: Mapping[str, str]) -> list[str]:
    return [column for column in table.columns if column not in roles.values()]


def _is_unique(table: Table, *columns: str) -> bool:
    return table.frame.select(columns).n_unique() == len(table)


def _long(table: Table, roles: dict[str, str]) -> tuple[Labels, Labels, Labels]:
    if "label" not in roles and (label := _sole(table, "label", _named(table, "label", roles))):
        roles["label"] = label
    if "item" not in roles and (item := _item_column(table, roles)):
        roles["item"] = item
    for role in ("item", "label"):
        free = _free(table, roles)
        if role == "label" and role not in roles:
            free = [column for column in free if _may_hold_labels(table, column, roles)] or free
        if role not in roles and len(free) != 1:
            problem = f"{table.source} does not say which column holds the {role}s."
            raise Question(problem, [Choice({role: column}) for column in free])
        roles.setdefault(role, free[0] if free else "")
    table, roles["item"] = _with_whole_items(table, roles, roles["rater"])
    labels = pooled_labels(table, [roles["label"]])
    return table.labels(roles["item"]), table.labels(roles["rater"]), labels


def _item_column(table: Table, roles: Mapping[str, str]) -> str | None:
    """By name, or else the one that each rater has each value of once. Neither numbers the rows."""
    named = _named(table, "item", roles)
    if repeating := [column for column in named if not _is_unique(table, column)]:
        return repeating[0]
    keys = [
        column
        for column in _free(table, roles)
        if not _is_unique(table, column) and _is_unique(table, column, roles["rater"])
    ]
    return next(iter(keys or named or [c for c in table.unnamed if c in _free(table, roles)]), None)


def _with_whole_items(table: Table, roles: Mapping[str, str], *beside: str) -> tuple[Table, str]:
    """Each model's output for an item is an item of its own, as is each document's sentence 1."""
    free, name = _free(table, roles), [roles["item"]]
    models = [column for column in free if vocabulary.suggests_models(column)][:1]
    parts = _named(table, "item", roles) if _is_document(name[0]) else filter(_is_document, free)
    for column in (*models, *parts):
        cells = joint(*(key_of(table.labels(each)) for each in (*name, *beside)))
        if not determines(cells, key_of(table.labels(column))):
            name.insert(0, column)
    return with_joined(table, name)


def _is_document(column: str) -> bool:
    return column != FILE and not _DOCUMENTS.isdisjoint(vocabulary.words(column))


def _may_hold_labels(table: Table, column: str, roles: Mapping[str, str]) -> bool:
    """Labels vary among the raters of an item, and among the items of a rater."""
    is_detail = vocabulary.is_id(column) or "time" in vocabulary.words(column)
    if is_detail or vocabulary.is_bookkeeping(column) or holds_times(table, column):
        return False
    own = key_of(table.labels(column))
    return not any(determines(key_of(table.labels(other)), own) for other in roles.values())


def _wide(
    table: Table, roles: dict[str, str], *, takes_all: bool
) -> tuple[Labels, Labels, Labels, tuple[Caveat, ...]]:
    chosen = roles.pop("label", None)
    if "item" not in roles and (named := [*_named(table, "item", roles), *table.unnamed[:1]]):
        roles["item"] = named[0]
    free = _free(table, roles)
    if takes_all:  # but for a respondent's name
        raters = [
            c
            for c in free
            if may_be_a_rater(table, c)
            and (table.is_numeric(c) or not _is_unique(table, c) or len(table) < 5)
        ]
    else:
        raters = rater_columns(table, free, chosen)
    rest = [column for column in free if column not in raters]
    if "item" not in roles and (unique := [c for c in rest if _is_unique(table, c)]):
        roles["item"] = unique[0]
    elif "item" in roles and not takes_all:
        table, roles["item"] = _with_whole_items(table, roles)
    rest = [column for column in rest if column in _free(table, roles)]
    items = (
        table.labels(roles["item"])
        if "item" in roles
        else labels_of(pl.int_range(1, len(table) + 1, eager=True))
    )
    if len(raters) < 2 or len(items.names) < np.sum(items.codes >= 0):
        raise Question(
            f"{table.source} has neither a column of raters, nor a row for each item with a column "
            "for each rater.",
            otherwise=f"Name the columns with {option('item')}, {option('rater')} and "
            f"{option('label')}.",
        )
    message = f"Left out {listing(map(repr, rest))}, as not holding one rater's labels."
    headers = labels_of(pl.Series(raters))
    return (
        Labels(np.tile(items.codes, len(raters)), items.names),
        Labels(np.repeat(headers.codes, len(table)), headers.names),
        pooled_labels(table, raters),
        (Caveat(code="columns_left_out", message=message),) if rest else (),
    )
