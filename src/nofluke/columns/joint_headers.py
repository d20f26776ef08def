"""Headers that join a score and a model or data set: ACC_GCN, ROC_GCN, ACC_GAT, ROC_GAT."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

from nofluke.columns import vocabulary
from nofluke.table.table import folded

_BREAK = re.compile(r"[\s_./:|~()\[\]-]+")


def headers_of_score(columns: Sequence[str], score: str) -> dict[str, str]:
    """The columns that hold this score, each with the rest of its header."""
    rests = {
        column: rest
        for column in columns
        for part, rest in _splits(column)
        if folded(part) == folded(score)
    }
    return rests if len(set(rests.values())) == len(rests) > 1 else {}


def joined_scores(columns: Sequence[str]) -> list[str]:
    """The scores, if the headers cross two or more with the same two or more other names."""
    by_part: dict[str, set[str]] = {}
    for column in columns:
        for part, rest in _splits(column):
            by_part.setdefault(part, set()).add(rest)
    for part, rests in by_part.items():
        if len(rests) > 1 and vocabulary.is_metric(part) and not vocabulary.is_neutral(part):
            scores = [
                other
                for other, own in by_part.items()
                if own == rests and not vocabulary.is_spread(other)
            ]
            if len(scores) > 1 and not all(map(_only_qualifies, rests)):
                return scores
    return []


def paired_headers(columns: Sequence[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Two sets of columns that are of the same several things: a_pred, b_pred; a_prob, b_prob."""
    by_part: dict[str, dict[str, str]] = {}
    for column in columns:
        for part, rest in _splits(column):
            by_part.setdefault(part, {})[rest] = column
    for first, second in combinations((own for own in by_part.values() if len(own) > 1), 2):
        if first.keys() == second.keys():
            yield list(first.values()), list(second.values())


def crossed_with_models(columns: Sequence[str]) -> Iterator[dict[str, list[str]]]:
    """Each other name's columns, if a bar or the like joins every one to the same models."""
    parts = [re.split(r"\s*(?:\||::|__|/)\s*", column) for column in columns]
    if any(len(own) != 2 for own in parts):
        return
    sides = [list(dict.fromkeys(side)) for side in zip(*parts, strict=True)]
    if sides and min(map(len, sides)) > 1 and len(sides[0]) * len(sides[1]) == len(columns):
        for side in (0, 1):
            if (
                vocabulary.share_of_models(sides[side])
                <= 0
                < vocabulary.share_of_models(sides[1 - side])
            ):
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
