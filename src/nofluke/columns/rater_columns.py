"""Which columns of a wide table each hold one rater's labels."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from nofluke.columns import vocabulary
from nofluke.columns.label_spellings import are_answers, in_one_spelling
from nofluke.columns.lexicon import RATERS, word_set
from nofluke.columns.score_columns import numbers_rows
from nofluke.columns.values import is_binary, is_whole, readable
from nofluke.core.errors import NoflukeError, listing
from nofluke.core.questions import Choice, Question
from nofluke.core.remedies import option
from nofluke.table import Labels, Table
from nofluke.table.cells import is_number
from nofluke.table.labels import labels_of

_JUDGING = re.compile(f"{RATERS}|human|hand|manual|expert|llm|label|vote|verdict|rating")
_DERIVED = word_set(
    "majority consensus final agreement agree agreed disagreement match diff confidence conf"
)
_SETTLED = word_set("verdict decision outcome resolved")


def rater_columns(table: Table, columns: Sequence[str], chosen: str | None) -> list[str]:
    """Of one criterion: that of the `chosen` column, if there are several."""
    found = _criteria(table, _sharing_labels(table, columns))
    if chosen and not (found := [own for own in found if chosen in own]):
        raise NoflukeError(
            f"{option('label')} needs a column of raters: name it with {option('rater')}."
        )
    found = [own for own in found if any(map(_says_rater, own))] or found
    if len(found) > 1:
        sets = "; ".join(listing(own, most=3) for own in found)
        problem = f"In {table.source}, several sets of columns have labels of their own: {sets}."
        raise Question(problem, [Choice({"label": own[0]}) for own in found])
    raters = found[0] if found else []
    # The truth counts as a rater only where one other is all there is.
    others = [column for column in raters if not _is_settled(column)]
    return others if len(others) > 1 else raters


def has_raters_across(table: Table, *, by_name: bool) -> bool:
    """Whether columns share their labels; `by_name`, those whose headers speak of raters."""
    columns = [
        c for c in table.columns if not vocabulary.is_id(c) and (_says_rater(c) or not by_name)
    ]
    return len(columns) > 1 and len(_sharing_labels(table, columns)) > 1


def may_be_a_rater(table: Table, column: str) -> bool:
    if vocabulary.is_total(column) or _DERIVED.intersection(vocabulary.words(column)):
        return False
    is_detail = vocabulary.is_bookkeeping(column) or numbers_rows(table, column)
    return not (is_detail or table.is_blank(column))


def pooled_labels(table: Table, columns: Sequence[str]) -> Labels:
    """The columns end to end, with numbers in one spelling and marks such as NA as gaps."""
    if all(table.is_numeric(c) and table.frame[c].dtype != pl.Boolean for c in columns):
        try:
            return labels_of(pl.Series(table.numbers(*columns), nan_to_null=True))
        except NoflukeError:  # 1, 2 and tie are classes, but a word among grades is a fault
            if sum(map(is_number, _as_text(table, columns).names)) > 2:
                raise
    return _as_text(table, columns)


def _as_text(table: Table, columns: Sequence[str]) -> Labels:
    cells = pl.concat([table.frame[column].cast(pl.String) for column in columns])
    is_gap = cells.is_in(["NA", "N/A", "n/a", "NaN", "nan", "-"]).fill_null(False)
    return in_one_spelling(labels_of(cells.set(is_gap, None)))


def _sharing_labels(table: Table, columns: Sequence[str]) -> dict[str, set[str]]:
    """Raters draw on the same labels, or on the same range of numbers."""
    names = {c: set(pooled_labels(table, [c]).names) for c in columns if may_be_a_rater(table, c)}
    names = {column: set(map(str.casefold, own)) for column, own in names.items() if own}
    answers = [column for column, own in names.items() if are_answers(own)]
    if any(
        _says_rater(c) and sum(bool(names[c] & own) for own in names.values()) == 1 for c in answers
    ):
        names |= {column: {"yes", "no"} for column in answers}  # one rater codes them another way
    numbers = {c: readable(table, c) for c, own in names.items() if all(map(is_number, own))}
    spans = {column: np.nanquantile(own, (0, 0.5, 1)) for column, own in numbers.items()}
    verdicts = {column for column, own in numbers.items() if is_binary(own)}
    fractions = {column for column, own in numbers.items() if not is_whole(own)}

    def draws_on(own: str, other: str) -> bool:
        if {own, other} & verdicts and {own, other} & fractions:
            return False  # a verdict, and the score that it was cut from
        if own in spans and other in spans:
            (low, middle, high), theirs = spans[own], spans[other]
            if low <= theirs[1] <= high and theirs[0] <= middle <= theirs[2]:
                return True
        return 2 * len(names[own] & names[other]) >= len(names[own])

    return {
        column: own
        for column, own in names.items()
        if any(draws_on(column, other) for other in names if other != column)
    }


def _criteria(table: Table, names: dict[str, set[str]]) -> list[list[str]]:
    """Columns with no word in common answer different questions. All numbers are one word."""
    groups: list[tuple[set[str], set[str]]] = []
    for column, own in names.items():
        labels, members = {"0" if is_number(name) else name for name in own}, {column}
        for group in [group for group in groups if group[0] & labels]:
            groups.remove(group)
            labels, members = labels | group[0], members | group[1]
        groups.append((labels, members))
    return [[c for c in table.columns if c in members] for _, members in groups if len(members) > 1]


def _says_rater(column: str) -> bool:
    """As judge and gpt_label do, but not label alone."""
    found = vocabulary.words(column)
    return any(map(_JUDGING.fullmatch, found)) and found not in (("label",), ("rating",))


def _is_settled(column: str) -> bool:
    """The truth, or what the votes came to. ann_label is neither."""
    bare = re.sub("(?i)(?<=.)labels?", "", column)
    return vocabulary.stem(column) in _SETTLED or vocabulary.says_truth(bare)
