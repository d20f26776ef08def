"""Whether a table holds battles, and which columns name the two sides."""

import re
from collections.abc import Sequence
from itertools import combinations

import numpy as np
import polars as pl

from nofluke.columns import vocabulary
from nofluke.columns.request import Request
from nofluke.columns.score_columns import numbers_rows
from nofluke.columns.values import SAMPLE, is_whole, readable
from nofluke.columns.vocabulary import bare
from nofluke.core.errors import NoflukeError, listing
from nofluke.core.remedies import option
from nofluke.inference.study import Study
from nofluke.stats.outcome_words import FIRST, SECOND, outcome_of
from nofluke.table import Table

OUTCOME = re.compile(
    r"(human|judge|gpt4|final)?(winner\w*|outcome|preference|preferred|result|vote|choice|verdict"
    r"|judge?ment|decision|better)"
)
COLOURS = "white", "black"
DUELLISTS = "(one model)", "(the other)"
_VERSUS = r"(?i)^(.+?)[ _-](?:vs\.?|versus)[ _-](.+)$"
_NAMES = re.compile(
    "(model|player|system|agent|team|bot|llm|method|item|generator|policy|algorithm)?(name|id)?"
)
_FIRSTS = f"{FIRST}|winner|chosen|x|candidate|new|challenger".split("|")
_SECONDS = f"{SECOND}|loser|rejected|o|baseline|old|champion".split("|")


def claim(table: Table, request: Request) -> Study | None:
    is_asked = _is_asked_for(request)
    if not is_asked and (request.model or request.label or table.hints.is_log):
        return None
    sides = find_sides(table, request)
    if sides is None and (paired := _as_matches(table, request) or _as_duel(table, request)):
        table, sides = paired, DUELLISTS
    if sides is None and not _is_win_matrix(table):
        if not is_asked:
            return None
        raise NoflukeError(
            f"No two columns of {table.source} name the sides of a battle. Name them with "
            f"{option('first')} and {option('second')}, among {listing(table.columns, most=12)}."
        )
    if request.slice and _is_of_the_battle(table, request.slice.column):
        raise NoflukeError(
            f"{option('by')} cannot take '{request.slice.column}', which holds a side or the "
            "outcome of each battle. Slice by something else, such as the prompts' topic."
        )
    from nofluke.designs.battles.study import battles_study

    return battles_study(table, request, sides)


def _is_of_the_battle(table: Table, column: str) -> bool:
    sides = (pair for rest, pair in twins(table.frame.columns).items() if _NAMES.fullmatch(rest))
    return bool(OUTCOME.fullmatch(bare(column))) or any(column in pair for pair in sides)


def _as_matches(table: Table, request: Request) -> Table | None:
    """With both sides added, from names such as 'alpha vs beta'."""
    texts = (table.frame[c] for c in table.columns if table.frame[c].dtype == pl.String)
    match = next((own for own in texts if own.head(50).str.contains(_VERSUS).sum() > 1), None)
    if match is None or request.score or not match.head(50).str.contains(_VERSUS).all():
        return None
    if "model" in map(vocabulary.usual_role, table.columns):
        return None  # the models are scored on tasks such as 'cat vs dog'
    parts = match.str.extract_groups(_VERSUS).struct.rename_fields(DUELLISTS).struct.unnest()
    matches = table.with_frame(table.frame.hstack(parts))
    words = [set(vocabulary.words(column)) for column in table.frame.columns]
    if any("wins" in own and own.isdisjoint(COLOURS) for own in words):
        return matches
    given = request.own.get("winner")
    named = [table.find(given)] if given else [c for c in table.columns if OUTCOME.match(bare(c))]
    if not named or match.n_unique() == len(table):  # a row a pair is a table of tests
        return None
    for column in named:
        cells = table.frame[column].cast(pl.String)
        if ((cells == parts[:, 0]) | (cells == parts[:, 1])).any():
            return matches
    raise NoflukeError(
        f"'{match.name}' in {table.source} names the two sides, but not which of them "
        f"'{named[0]}' stands for. Write the winner's name there, or give a column for each side."
    )


def _as_duel(table: Table, request: Request) -> Table | None:
    """With both sides added, where two models meet in every row and only the winner is named."""
    named = (c for c in table.columns if re.fullmatch("winner|prefer(red|ence)|better", bare(c)))
    column = table.find(given) if (given := request.own.get("winner")) else next(named, None)
    if column is None or table.is_numeric(column) or request.score:
        return None
    has_scores = any(
        table.is_numeric(c) and not is_whole(readable(table, c)) for c in table.columns
    )
    if not given and (has_scores or "model" in map(vocabulary.usual_role, table.columns)):
        return None
    names = [name for name in table.labels(column).names if outcome_of(name) != 0.5]
    if len(names) > 2 and bare(column) == "winner" and _has_only_votes(table):
        raise NoflukeError(
            f"'{column}' in {table.source} names who won, but no columns name who competed, and a "
            f"win counts only against an opponent. Add a column for each side, or name them with "
            f"{option('first')} and {option('second')}."
        )
    if len(names) != 2:
        return None
    sides = (pl.lit(name).alias(side) for name, side in zip(names, DUELLISTS, strict=True))
    return table.with_frame(table.frame.with_columns(sides))


def _has_only_votes(table: Table) -> bool:
    rest = (c for c in table.columns if not (OUTCOME.fullmatch(bare(c)) or numbers_rows(table, c)))
    return not any(map(table.is_numeric, rest))


def _is_asked_for(request: Request) -> bool:
    return request.design == "battles" or not {"first", "second", "winner"}.isdisjoint(request.own)


def side_of(column: str) -> tuple[int, str] | None:
    """(0, 'wins') for wins_a, and (1, 'model') for RightModel."""
    words = vocabulary.words(column)
    for place, word in reversed(list(enumerate(words))):
        if word in (*_FIRSTS, *_SECONDS):
            return int(word in _SECONDS), "".join(words[:place] + words[place + 1 :])
    return None


def twins(columns: Sequence[str]) -> dict[str, tuple[str, str]]:
    """Columns that come as one for each side, by the rest of their name."""
    by_words = {vocabulary.words(column): column for column in columns}
    return {
        "".join(words[:place] + words[place + 1 :]): (column, twin)
        for words, column in by_words.items()
        for place, word in enumerate(words)
        for first, second in zip(_FIRSTS, _SECONDS, strict=True)
        if word == first and (twin := by_words.get((*words[:place], second, *words[place + 1 :])))
    }


def find_sides(table: Table, request: Request) -> tuple[str, str] | None:
    """Two columns that are headed as the sides of a contest, or that draw on the same names."""
    first, second = (request.own.get(key) for key in ("first", "second"))
    if first and second:
        if table.find(first) == table.find(second):
            raise NoflukeError(f"{option('first')} and {option('second')} name one column.")
        return table.find(first), table.find(second)
    sides = _usual_sides(table, has_winner=_is_asked_for(request))
    given = table.find(str(first or second)) if first or second else None
    if sides is None or given is None:
        return sides
    return (sides if given == sides[not first] else sides[::-1]) if given in sides else None


def _usual_sides(table: Table, *, has_winner: bool) -> tuple[str, str] | None:
    outcomes = [column for column in table.columns if OUTCOME.fullmatch(bare(column))]
    tallies = [
        c for c in table.frame.columns if {"wins", "losses", "winner"} & {*vocabulary.words(c)}
    ]
    has_outcome = has_winner or bool(outcomes or tallies)
    roles = set(map(vocabulary.usual_role, table.columns))
    if not has_outcome and "label" in roles:
        return None  # predictions
    headed = [pair for rest, pair in twins(table.columns).items() if _NAMES.fullmatch(rest)]
    headed.sort(key=lambda pair: table.is_numeric(pair[0]))  # names before ids
    for pair in headed:
        is_text = not any(map(table.is_numeric, pair))
        # Against one fixed opponent, the sides share no name.
        is_plain = is_text and has_outcome and "model" not in roles
        if (is_text or has_outcome) and _are_rivals(table, *pair, must_share=not is_plain):
            return pair
    texts = [c for c in table.columns if c not in outcomes and not table.is_numeric(c)]
    for pair in combinations(texts[:12], 2) if has_outcome else ():
        # Beside a column of models, such a pair is a source and a target, and the result a score.
        others = (vocabulary.likely_role(column) for column in texts if column not in pair)
        is_scored = all(map(table.is_numeric, outcomes)) and not tallies
        is_headed = "model" in map(vocabulary.likely_role, pair)
        if (has_winner or not is_scored or (is_headed and "model" not in others)) and _are_rivals(
            table, *pair, must_share=True
        ):
            return pair
    return None


def _are_rivals(table: Table, first: str, second: str, *, must_share: bool) -> bool:
    """Names recur, and a row seldom has the same one twice."""
    rows = table.frame.select(first, second).gather_every(len(table) // SAMPLE + 1).drop_nulls()
    a, b = (side.cast(pl.String) for side in rows)
    names = set(a), set(b)
    is_shared = 2 * len(names[0] & names[1]) >= min(map(len, names))
    recur = len(names[0] | names[1]) <= len(a) + 2
    if must_share:
        return is_shared and 20 * (a == b).sum() < len(a)
    return (is_shared or recur) and 2 * (a == b).sum() < len(a)


def _is_win_matrix(table: Table) -> bool:
    """The same names down and across, with nothing where a model would meet itself."""
    names, *headers = table.columns
    if not 2 < len(headers) == len(table) or set(table.labels(names).names) != set(headers):
        return False
    labels = table.labels(names)
    cells = np.column_stack([readable(table, header) for header in labels.names])
    diagonal = cells[np.arange(len(table)), labels.codes]
    if is_whole(cells):
        return not np.any(np.abs(diagonal) > 0)
    ordered = cells[np.argsort(labels.codes)]
    sums = (ordered + ordered.T)[np.triu_indices(len(table), 1)]
    if any(np.all(np.abs(sums / full - 1) < 0.02) for full in (1, 100)):
        raise NoflukeError(
            f"{table.source} holds the rates at which models beat each other, and not how many "
            "battles each rate rests on. Give the counts of wins, or a row for each battle."
        )
    if np.isnan(diagonal).all() and not is_whole(2 * cells):
        raise NoflukeError(
            f"{table.source} holds one score for each model against each other, which shows "
            "nothing of how those vary. Give the counts of wins, or a row for each battle."
        )
    return not np.any(np.abs(diagonal) > 0) and is_whole(2 * cells)  # ties count a half
