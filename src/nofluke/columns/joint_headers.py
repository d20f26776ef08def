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


def _only_qualifies(name: str) -> bool:
    return vocabulary.is_metric(f"{name} score") or vocabulary.is_spread(name)


def _splits(column: str) -> Iterator[tuple[str, str]]:
    for gap in _BREAK.finditer(column):
        before, after = column[: gap.start()], column[gap.end() :]
        if "(" in gap[0] or "[" in gap[0]:
            after = after.rstrip(")]")
        if before and after:
            yield from ((before, after), (after, before))
