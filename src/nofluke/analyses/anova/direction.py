"""Which way an ANOVA's scores are better."""

from collections.abc import Mapping, Sequence
from typing import Any

from nofluke.columns.direction import direction_guess, direction_of, stated_direction
from nofluke.core.questions import Question
from nofluke.core.results import Guess
from nofluke.table import Table


def shared_direction(
    table: Table, scores: Sequence[str], options: Mapping[str, Any]
) -> tuple[bool | None, Guess | None]:
    """Whether higher is better, or None if the scores disagree; and the guess, if it is one."""
    found = {score: _direction(table, score, options) for score in scores}
    ways = {way for way, _ in found.values()}
    if len(ways) > 1:
        return None, None
    way, unsure = ways.pop(), not any(is_sure for _, is_sure in found.values())
    return way, direction_guess(scores[0], way) if unsure else None


def _direction(table: Table, score: str, options: Mapping[str, Any]) -> tuple[bool, bool]:
    for said in (
        stated_direction(options.get("direction"), [score], table.columns),
        options.get("higher_is_better"),
        table.hints.higher_is_better.get(score),
    ):
        if said is not None:
            return bool(said), True
    try:
        return direction_of(score, table.source)
    except Question:  # no test depends on the direction, so the headline can say "if"
        return True, False
