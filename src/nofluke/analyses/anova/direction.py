"""Which way an ANOVA's scores are better."""

from collections.abc import Mapping, Sequence
from typing import Any

from nofluke.columns.direction import direction_guess, direction_of, settled_direction
from nofluke.columns.request import Request
from nofluke.core.questions import Question
from nofluke.core.results import Guess
from nofluke.table import Table


def shared_direction(
    table: Table, scores: Sequence[str], options: Mapping[str, Any]
) -> tuple[bool | None, Guess | None]:
    """Whether higher is better, or None if the scores disagree; and the guess, if it is one."""
    said = Request(
        direction=options.get("direction"), higher_is_better=options.get("higher_is_better")
    )
    found = {score: _direction(table, score, said) for score in scores}
    ways = {way for way, _ in found.values()}
    if len(ways) > 1:
        return None, None
    way, unsure = ways.pop(), not any(is_sure for _, is_sure in found.values())
    return way, direction_guess(scores[0], way) if unsure else None


def _direction(table: Table, score: str, said: Request) -> tuple[bool, bool]:
    known = table.hints.higher_is_better.get(score)
    if (way := settled_direction(said, [score], table.columns, known)) is not None:
        return way, True
    try:
        return direction_of(score, table.source)
    except Question:  # no test depends on the direction, so the headline can say "if"
        return True, False
