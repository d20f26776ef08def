"""Headers that join a score and a model or data set: ACC_GCN, ROC_GCN, ACC_GAT, ROC_GAT."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
import polars as pl

from nofluke.columns import vocabulary
from nofluke.columns.lexicon import RATERS
from nofluke.table import Table
from nofluke.table.table import folded

_BREAK = re.compile(r"[\s_./:|~()\[\]-]+")
_RATER = re.compile(rf"(?i)({RATERS}|human|manual|member|expert|llm|[raj]\d+$)")


def headers_of_score(columns: Sequence[str], score: str) -> dict[str, str]:
    """The columns that hold this score, each with the rest of its header."""
    rests = {
        column: rest
        for column in columns
        for part, rest in _splits(column)
        if folded(part) == folded(score)
    }
    return rests if len(set(rests.values())) == len(rests) > 1 else {}


def crossings(columns: Sequence[str]) -> list[dict[str, dict[str, str]]]:
    """Parts of headers that go with the same several rests, each with its column for a rest."""
    by_part: dict[str, dict[str, str]] = {}
    for column in columns:
        for part, rest in _splits(column):
            by_part.setdefault(part, {})[rest] = column
    by_rests: dict[frozenset[str], dict[str, dict[str, str]]] = {}
    for part, own in by_part.items():
        by_rests.setdefault(frozenset(own), {})[part] = own
    return [parts for rests, parts in by_rests.items() if len(rests) > 1 and len(parts) > 1]


def a_row_a_model(table: Table, name: str, parts: dict[str, dict[str, str]]) -> Table:
    """With a column `name` for the models, and one for each part. The rows become the items."""
    rest = table.frame.drop(column for own in parts.values() for column in own.values())
    rest = rest.with_columns(pl.int_range(1, len(table) + 1).alias("(row)"))
    frames = [
        rest.with_columns(
            pl.lit(model).alias(name),
            *(table.frame[own[model]].alias(p) for p, own in parts.items()),
        )
        for model in next(iter(parts.values()))
    ]
    rows = np.tile(np.arange(len(table)), len(frames))
    table = table.with_frame(pl.concat(frames, how="vertical_relaxed"), rows)
    return table.hinting(roles={**table.hints.roles, "model": name, "item": "(row)"})


def joined_scores(columns: Sequence[str]) -> list[str]:
    """The scores, if the headers cross two or more with the same two or more other names."""
    for parts in crossings(columns):
        scores = [part for part in parts if not vocabulary.is_spread(part)]
        is_named = any(vocabulary.is_metric(p) and not vocabulary.is_neutral(p) for p in parts)
        if is_named and len(scores) > 1 and not all(map(_only_qualifies, parts[scores[0]])):
            return scores
    return []


def joined_criteria(columns: Sequence[str]) -> list[str]:
    """What is rated, if the headers cross several criteria with the same raters."""
    for parts in crossings(columns):
        if all(map(_RATER.match, next(iter(parts.values())))):
            return list(parts)
    return []


def paired_headers(columns: Sequence[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Two sets of columns that are of the same several things: a_pred, b_pred; a_prob, b_prob."""
    for parts in crossings(columns):
        yield from combinations((list(own.values()) for own in parts.values()), 2)


def crossed_with_models(columns: Sequence[str]) -> Iterator[dict[str, list[str]]]:
    """Each other name's columns, if a bar or the like joins every one to the same models."""
    parts = [re.split(r"\s*(?:\||::|__|/)\s*", column) for column in columns]
    if any(len(own) != 2 for own in parts):
        return
    sides = [list(dict.fromkeys(side)) for side in zip(*parts, strict=True)]
    if sides and min(map(len, sides)) > 1 and len(sides[0]) * len(sides[1]) == len(columns):
        shares = list(map(vocabulary.share_of_models, sides))
        for side in (0, 1):
            if shares[side] <= 0 < shares[1 - side]:
                headed = list(zip(columns, parts, strict=True))
                yield {name: [c for c, own in headed if own[side] == name] for name in sides[side]}


def _only_qualifies(name: str) -> bool:
    return vocabulary.is_metric(f"{name} score") or vocabulary.is_spread(name)


def _splits(column: str) -> Iterator[tuple[str, str]]:
    for gap in _BREAK.finditer(column):
        before, after = column[: gap.start()], column[gap.end() :]
        if "(" in gap[0] or "[" in gap[0]:
            after = after.rstrip(")]")
        if before and after:
            yield from ((before, after), (after, before))
