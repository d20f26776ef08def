"""The columns of a wide table that describe its rows or its scores, and so are not compared."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import product

import numpy as np

from nofluke.columns import vocabulary
from nofluke.columns.lexicon import word_set
from nofluke.columns.values import (
    SAMPLE,
    holds_times,
    is_binary,
    is_whole,
    rank_correlation,
    readable,
)
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError, listing
from nofluke.core.questions import Choice, Question
from nofluke.core.remedies import option
from nofluke.table import Table

_BOUND = re.compile(
    r"(?P<of>.+?)[\s_.(-]+(?P<kind>lo|hi|low|high|lower|upper|lb|ub|min|max|median|q|p|ci)(?P<level>[\s_.-]*[\d.]+%?)?\)?",
    re.IGNORECASE,
)
_DESCRIBING = word_set(
    "len length num n size count ratio dim dims dimension year imbalance missing id horizon"
)
_HEAD = 50
_FEWEST_ROWS = 8  # to tell by the values
_RELATED = 0.5  # models do well on the same rows, so their ranks correlate at least this much


def descriptions(table: Table, columns: Sequence[str], *, are_models: bool) -> dict[str, str]:
    """Each such column, with the reason. Among models, 'mean' is a baseline and no total."""
    subjects = [vocabulary.subject(column) for column in columns]
    counts, bounds = _counts_among_rates(table, columns, are_models), _bounds(table, columns)
    bounds += _ends_of_intervals(table, columns)
    unscored = [column for column in columns if not vocabulary.metric_words(column)]
    flags = [c for c in columns if str(table.frame[c][0]).casefold() in ("true", "false")]
    if are_models:  # a model may pass or fail, but is not called is_valid
        flags = [c for c in flags if vocabulary.words(c)[:1] in (("is",), ("has",))]
    details = counts + (flags if 2 * len(flags) < len(columns) else [])
    reasons = {}
    for column, subject in zip(columns, subjects, strict=True):
        if column in bounds or (vocabulary.is_spread(column) and subjects.count(subject) > 1):
            reasons[column] = "a spread or bound of another column"
        elif vocabulary.is_bookkeeping(column) or column in details or holds_times(table, column):
            reasons[column] = "a detail of the row"
        elif unscored == [column] and vocabulary.usual_role(column) == "label":
            reasons[column] = "the truth, beside the models' scores"
        elif _is_contrast(table, column, columns) or (
            not are_models and vocabulary.is_total(column)
        ):
            reasons[column] = "sums up other columns"
    return reasons if len(reasons) < len(columns) else {}


def _is_contrast(table: Table, column: str, columns: Sequence[str]) -> bool:
    """By its whole name, or by a word of it and the values: Diff-Net is a model."""
    if vocabulary.is_contrast(column):
        return True
    if not any(map(vocabulary.is_contrast, vocabulary.words(column))):
        return False
    own = np.abs(readable(table, column)[:_HEAD])
    others = np.array([readable(table, c)[:_HEAD] for c in columns if c != column] or [own])
    misses = np.nan_to_num(np.abs(np.abs(others[:, None] - others) - own)).mean(axis=2)
    return bool(misses.min() < np.nan_to_num(own).mean() / 10)


def unlike_the_models(table: Table, columns: Sequence[str], details: Collection[str]) -> list[str]:
    """Those of another kind or scale than most, besides the `details` that are known already."""
    heads = {c: readable(table, c)[:SAMPLE] for c in columns if c not in details}
    heads = {column: values for column, values in heads.items() if not np.isnan(values).all()}
    if len(heads) < 3 or len(table) < _FEWEST_ROWS:
        return []
    _refuse_unlike_scales(table.source, heads)
    kinds = {column: _kind(values) for column, values in heads.items()}
    ((usual, count),) = Counter(kinds.values()).most_common(1)
    if 2 * count <= len(heads):
        return []
    alike = np.array([heads[column] for column in heads if kinds[column] == usual])
    typical = np.nanmedian(np.where(np.isnan(alike).all(axis=0), 0, alike), axis=0)
    size, rows_matter = np.nanmedian(np.abs(alike)), rank_correlation(*alike[:2]) > _RELATED

    def is_unrelated(column: str) -> bool:
        values = heads[column]
        return bool(np.nanstd(values) > 0) and abs(rank_correlation(values, typical)) < _RELATED / 2

    def is_odd(column: str) -> bool:
        own = np.nanmedian(np.abs(heads[column]))
        if 50 * size < own < min(200 * size, 100) and kinds[column] != "counts":
            return False  # percentages among fractions, which have a caveat of their own
        if kinds[column] == usual and not (rows_matter and own > 100 * size > 0):
            return False
        is_apart = (
            own > 5 * size
            or kinds[column] == "counts"
            or (kinds[column] == "flags" and rows_matter)
        )
        is_judged = rows_matter or usual == "rates"
        return _says_description(column) or bool(is_apart and is_judged and is_unrelated(column))

    odd = list(filter(is_odd, heads))
    sure = [c for c in odd if _says_description(c) or (kinds[c] == "counts" and usual == "rates")]
    if odd and not sure:
        raise Question(
            f"In {table.source}, the values of {listing(map(repr, odd))} are unlike those of the "
            "other columns, and may describe the rows rather than score a model.",
            [Choice({"only": [c for c in heads if c not in odd]}, "to leave them out")],
            otherwise=f"If they are models, name them too with {option('only')}.",
        )
    block = _block_of(columns, [*sure, *details])
    return [
        c
        for c in heads
        if c in odd
        or (
            c in block
            and (kinds[c] != usual or _says_description(c) or (rows_matter and is_unrelated(c)))
        )
    ]


def refuse_tallies(table: Table, columns: Sequence[str]) -> None:
    """Counts of which neighbours add up to another in every row, as wins, draws and losses do."""
    heads = [readable(table, column)[:_HEAD] for column in columns[:_HEAD]]
    if len(table) < 3 or not all(map(is_whole, heads)):
        return
    for start, size in product(range(len(heads) - 1), (3, 2)):
        parts, total = columns[start : start + size], sum(heads[start : start + size])
        for column, own in zip(columns, heads, strict=False):
            if column not in parts and own.min() > 5 and np.array_equal(own, total):
                raise NoflukeError(
                    f"In {table.source}, {listing(map(repr, parts))} add up to '{column}', so they "
                    "count outcomes, and are no models or data sets. Give a row for each game or "
                    "item, or counts headed correct and total."
                )


def _refuse_unlike_scales(source: str, heads: Mapping[str, Floats]) -> None:
    """Models' scores are mostly of one size. Where no size prevails, they are sundry measures."""
    sizes = np.array([np.nanmedian(np.abs(values)) for values in heads.values()])
    sizes = np.sort(sizes[sizes > 0])
    if len(sizes) < 3 or sizes[-1] < 200 * sizes[0] or vocabulary.share_of_models(list(heads)) > 0:
        return
    most_alike = np.max(np.searchsorted(sizes, 5 * sizes) - np.arange(len(sizes)))
    if 2 * most_alike <= len(sizes) and not any(map(_says_description, heads)):
        raise NoflukeError(
            f"In {source}, {listing(map(repr, heads), most=8)} are on scales too unlike to be "
            f"scores of one kind. If they are models all the same, name each with {option('only')}."
        )


def _block_of(columns: Sequence[str], described: Sequence[str]) -> Sequence[str]:
    """Models stand side by side, so descriptions form a block at one end of the table."""
    places = [columns.index(column) for column in described]
    blocks = (columns[min(places) :], columns[: max(places) + 1]) if len(places) > 1 else ()
    return next((b for b in blocks if len(b) < min(2 * len(places), len(columns) - 1)), ())


def _kind(values: Floats) -> str:
    if is_binary(values):
        return "flags"
    if np.nanmax(np.abs(values)) <= 1:
        return "rates"
    return "counts" if is_whole(values) else "numbers"


def _says_description(column: str) -> bool:
    return not _DESCRIBING.isdisjoint(vocabulary.words(column))


def _bounds(table: Table, columns: Sequence[str]) -> list[str]:
    """Such as NHITS-lo-90 and loss__MIN. The values must agree: pool_max may be a model."""
    bases = {vocabulary.subject(column): column for column in columns}
    found = {}
    for column in columns:
        match = _BOUND.fullmatch(column)
        if match and (base := bases.get(vocabulary.subject(match["of"]))):
            found[column] = base, match
    families = Counter(base for base, _ in found.values())

    def is_bound(column: str, base: str, match: re.Match[str]) -> bool:
        if families[base] < 2:
            return False
        kind, gaps = match["kind"].casefold(), readable(table, column) - readable(table, base)
        if match["level"] or kind in ("median", "ci"):
            return True
        return not np.any(gaps > 0 if kind.startswith(("l", "min")) else gaps < 0)

    return [column for column, (base, match) in found.items() if is_bound(column, base, match)]


def _ends_of_intervals(table: Table, columns: Sequence[str]) -> list[str]:
    """Two columns named as ends, however else, with a third between them in every row."""
    pairs: dict[tuple[str, ...], dict[str, str]] = {}
    for column in columns:
        if end := vocabulary.interval_end(column):
            rest = tuple(w for w in vocabulary.words(column) if not vocabulary.interval_end(w))
            pairs.setdefault(rest, {})[end] = column
    inner = [column for column in columns if not vocabulary.interval_end(column)]
    found: list[str] = []
    for pair in (pair for pair in pairs.values() if len(pair) == 2):
        # gpt_low and gpt_high may be models, with gpt_medium between them.
        is_plain = "low" in vocabulary.words(pair["low"]) and not vocabulary.is_interval(
            pair["low"]
        )
        low, high = readable(table, pair["low"]), readable(table, pair["high"])
        middles = (
            readable(table, c) for c in inner if not is_plain or vocabulary.says_prediction(c)
        )
        if any(np.any(low < m) and not np.any((m < low) | (m > high)) for m in middles):
            found += pair.values()
    return found


def _counts_among_rates(table: Table, columns: Sequence[str], are_models: bool) -> list[str]:
    """Columns of whole numbers above 1, where two or more others all hold fractions of 1."""
    if len(columns) < 3 or vocabulary.numbered(columns):
        return []
    heads = np.column_stack([readable(table, column)[:SAMPLE] for column in columns])
    whole, large = ~np.any(heads % 1 > 0, axis=0), np.any(np.abs(heads) > 1, axis=0)
    is_beyond = np.any(heads > 100, axis=0)
    if not are_models and np.sum(~whole) > 3 and is_beyond.any() and whole[is_beyond].all():
        whole = large = is_beyond  # among percentages
    if np.any(whole != large) or np.sum(~whole) < 2:
        return []
    return [column for column, is_count in zip(columns, whole, strict=True) if is_count]
