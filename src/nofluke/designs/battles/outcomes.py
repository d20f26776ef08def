"""How each battle ended, from any of the ways in which people write that down."""

import re
from dataclasses import dataclass, field
from itertools import compress
from typing import Any

import numpy as np

from nofluke.columns import vocabulary
from nofluke.columns.request import Request
from nofluke.columns.values import is_whole
from nofluke.columns.vocabulary import bare
from nofluke.core.arrays import Floats
from nofluke.core.errors import NoflukeError, listing
from nofluke.core.questions import Choice, Question
from nofluke.core.remedies import option
from nofluke.core.results import Guess
from nofluke.designs.battles.sides import COLOURS, DUELLISTS, OUTCOME, side_of, twins
from nofluke.stats.outcome_words import outcome_of
from nofluke.table import Labels, Table

_WINS = re.compile(
    "(n|num)?(model|player|system|team|agent|bot|policy)?(wins?|won|votes)(model|count)?|winner(model)?"
)
_TIES = re.compile("(n|num|winner|is)?(tie|draw)s?(bothbad|count)?|(winner)?bothbad")
_TOTAL = re.compile("(n|num|total)?(count|n|total|battles|games|matches|votes|comparisons|freq)")
_COLOUR = re.compile("colou?r|side|symbol|mark|piece|play(s|ed)")
_COLOUR_OF = {"1-0": "white", "0-1": "black"}
_LOSING = vocabulary.word_set("loser rejected")
_POINTS = re.compile("(score|point|goal|rating|reward|grade)s?")


@dataclass(frozen=True, kw_only=True, eq=False)
class Outcomes:
    """For each row, sums over its battles of the first side's share. NaN where it is blank."""

    count: Floats
    wins: Floats
    squares: Floats
    columns: dict[str, str] = field(default_factory=dict)  # role -> column
    guesses: tuple[Guess, ...] = ()
    has_positions: bool = True  # false where the first side is the winner


def read_outcomes(table: Table, sides: tuple[str, str], request: Request) -> Outcomes:
    rest = [column for column in table.frame.columns if column not in sides]
    given = request.own.get("winner") or request.score
    total = _numeric_column(table, rest, _TOTAL)
    count = np.ones(len(table)) if total is None else counts(table, total)
    columns = {} if total is None else {"count": total}
    if not given:
        words = {word for side in sides for word in vocabulary.words(side)}
        if not _LOSING.isdisjoint(words):
            return _winners_first(table, sides, rest, count, columns)
        if tallies := _tallies(table, rest, total):
            return tallies
    column = table.find(given) if given else _outcome_column(table, rest, sides)
    if column is None:
        shares, roles, guesses = _by_points(table, sides, rest)
    elif table.is_numeric(column) and (
        _side_favoured(column) is not None or not _names_winners(table, column, sides)
    ):
        roles, (shares, guesses) = {"winner": column}, _from_numbers(table, column, sides, request)
    else:
        roles, by_colour = {"winner": column}, _by_colour(table, column, sides, rest)
        shares = _from_words(table, column, sides) if by_colour is None else by_colour
        guesses = _colour_guess(table, column, sides) if by_colour is None else ()
    return _of_shares(count, shares, columns=roles | columns, guesses=guesses)


def _of_shares(count: Floats, shares: Floats, **rest: Any) -> Outcomes:
    return Outcomes(count=count, wins=count * shares, squares=count * shares**2, **rest)


def counts(table: Table, column: str) -> Floats:
    values = table.numbers(column)
    if (wrong := (values < 0) | (2 * values % 1 > 0)).any():
        raise NoflukeError(
            f"{table.place(wrong.argmax())}, column '{column}': {values[wrong][0]:g} is no count "
            f"of battles. If it is the first side's share of one, pass {option('winner', column)}."
        )
    return values


def _numeric_column(table: Table, columns: list[str], pattern: re.Pattern[str]) -> str | None:
    return next((c for c in columns if pattern.fullmatch(bare(c)) and table.is_numeric(c)), None)


def _ties(table: Table, rest: list[str]) -> list[str]:
    return [c for c in rest if _TIES.fullmatch(bare(c)) and table.is_numeric(c)]


def _winners_first(
    table: Table, sides: tuple[str, str], rest: list[str], count: Floats, columns: dict[str, str]
) -> Outcomes:
    shares = np.full(len(table), float(_LOSING.isdisjoint(vocabulary.words(sides[0]))))
    for column in _ties(table, rest):
        shares[table.numbers(column) > 0], columns["ties"] = 0.5, column
    for column in (c for c in rest if OUTCOME.fullmatch(bare(c)) and not table.is_numeric(c)):
        labels = table.labels(column)
        is_tie = np.array([*(outcome_of(name) == 0.5 for name in labels.names), False])
        shares[is_tie[labels.codes]], columns["ties"] = 0.5, column
    return _of_shares(count, shares, columns=columns, has_positions=False)


def _tallies(table: Table, rest: list[str], total: str | None) -> Outcomes | None:
    """Wins, losses and ties in a column each: counts for a pair, or one 1 among 0s for a battle."""
    numeric = list(filter(table.is_numeric, rest))
    named = {bare(column): column for column in numeric}
    won, lost = next(
        (pair for stem, pair in twins(numeric).items() if _WINS.fullmatch(stem)),
        (named.get("wins"), named.get("losses")),
    )
    if won is None and total is not None:
        won = next(
            (c for c in numeric if (s := side_of(c)) and not s[0] and _WINS.fullmatch(s[1])), None
        )
    if won is None:
        return None
    tied = _ties(table, rest)
    wins, ties = counts(table, won), sum((counts(table, c) for c in tied), np.zeros(len(table)))
    count = wins + ties + (counts(table, lost) if lost else 0)
    if total is not None:
        stated = counts(table, total)
        if (short := stated < count).any():
            raise NoflukeError(f"{table.place(short.argmax())}: '{total}' is less than its parts.")
        ties, count = ties + (stated - count if lost else 0), stated
    roles = {"wins": won, "losses": lost, "count": total}
    roles |= {"ties" + " too" * place: column for place, column in enumerate(tied)}
    return Outcomes(
        count=count,
        wins=wins + ties / 2,
        squares=wins + ties / 4,
        columns={role: column for role, column in roles.items() if column},
        has_positions=bool(lost or total),
    )


def _side_favoured(column: str) -> int | None:
    """0 for a_wins or white_score. Its 1 is then a yes, even where a model is numbered 1."""
    side = side_of(column)
    return side[0] if side and re.search("win|won|pref|prob|better|score", side[1]) else None


def _outcome_column(table: Table, rest: list[str], sides: tuple[str, str]) -> str | None:
    def holds_sides(column: str) -> bool:
        words = table.frame[column].head(200).drop_nulls().unique()
        return (
            not table.is_numeric(column)
            and 2 * sum(outcome_of(str(w)) >= 0 for w in words) > len(words) > 1
        )

    found = [column for column in rest if OUTCOME.fullmatch(bare(column))]
    points = {c for stem, pair in twins(rest).items() if "score" in stem for c in pair}
    favouring = [c for c in rest if _side_favoured(c) is not None and c not in points]
    found = found or favouring[:1] or list(filter(holds_sides, rest))
    found = found or [c for c in rest if bare(c) in ("score", "label", "y", "win")]
    if len(found) > 1:  # a winner's name says more than its number, or than 'win' in every row
        found = [column for column in found if table.frame[column].n_unique() > 1] or found
        worded = [column for column in found if not table.is_numeric(column)]
        if len(worded) == 1 and _names_winners(table, worded[0], sides):
            others = (column for column in found if column != worded[0])
            found = worded if all(bare(c).startswith("winner") for c in others) else found
    if len(found) > 1:
        raise Question(
            f"In {table.source}, {listing(map(repr, found))} could each hold the outcome.",
            [Choice({"winner": column}) for column in found],
        )
    return found[0] if found else None


def _by_points(
    table: Table, sides: tuple[str, str], rest: list[str]
) -> tuple[Floats, dict[str, str], tuple[Guess, ...]]:
    pairs = twins(list(filter(table.is_numeric, rest))).items()
    pair = next((pair for stem, pair in pairs if _POINTS.fullmatch(stem)), None)
    # One fraction for each side of each pair is a table of means, and no battle.
    is_summary = (
        pair
        and not is_whole(table.numbers(*pair))
        and len(table.labels(*sides).names) == len(table)
    )
    if pair is None or is_summary:
        raise Question(
            f"{table.source} pairs models, but no column says who won.",
            otherwise=f"Name it with {option('winner')}.",
        )
    guess = Guess(
        code="outcome_guessed",
        message=f"The side with the higher of '{pair[0]}' and '{pair[1]}' was taken to have won. "
        f"If not, add a column for the outcome, and name it with {option('winner')}.",
        about="winner",
        taken="the higher score",
        remedy=option("winner"),
    )
    lead = table.numbers(pair[0]) - table.numbers(pair[1])
    return (1 + np.sign(lead)) / 2, {"wins": pair[0], "losses": pair[1]}, (guess,)


def _is_named(winners: Labels, side: Labels) -> np.ndarray:
    places = {name.casefold(): place for place, name in enumerate(side.names)}
    places |= {name: place for place, name in enumerate(side.names)}
    codes = [places.get(name, places.get(name.casefold(), -2)) for name in winners.names]
    return np.asarray(np.array([*codes, -2])[winners.codes] == side.codes)


def _names_winners(table: Table, column: str, sides: tuple[str, str]) -> bool:
    """Models may be numbered, or be called A and B, as sides are."""
    winners = table.labels(column)
    is_open = np.array([*(outcome_of(name) == 0.5 for name in winners.names), True])
    named = np.logical_or(*(_is_named(winners, table.labels(side)) for side in sides))
    return bool(named.any() and np.all(named | is_open[winners.codes]))


def _by_colour(table: Table, column: str, sides: tuple[str, str], rest: list[str]) -> Floats | None:
    """Where the winner is a colour, and a column such as a_color says who played it."""
    for other in (c for c in rest if c != column and _COLOUR.search(bare(c))):
        winners, played, owner = table.labels(column), table.labels(other), _owner(other, sides)
        won = [_COLOUR_OF.get(name, name).casefold() for name in winners.names]
        is_tie = np.array([outcome_of(name) == 0.5 for name in won])
        names = [name.casefold() for name in played.names]
        if owner is None or len({*compress(won, ~is_tie), *names}) > 2:
            continue
        is_own = np.equal.outer(np.array(won, object), np.array(names, object))
        shares = np.where(is_tie[:, None], 0.5, is_own != owner)
        return np.pad(shares, (0, 1), constant_values=np.nan)[winners.codes, played.codes]
    return None


def _owner(column: str, sides: tuple[str, str]) -> int | None:
    """The side that a header is about."""
    own, words = set(vocabulary.words(column)), [set(vocabulary.words(side)) for side in sides]
    return next((side for side in (0, 1) if own & words[side] - words[1 - side]), None)


def _colour_guess(table: Table, column: str, sides: tuple[str, str]) -> tuple[Guess, ...]:
    is_coloured = any(str(cell).casefold() in COLOURS for cell in table.frame[column].head(50))
    if not is_coloured or sides == DUELLISTS or _owner(" ".join(COLOURS), sides) is not None:
        return ()
    message = (
        f"'{sides[0]}' was taken to play white in every battle. If not, head the sides' columns "
        "white and black."
    )
    taken, remedy = f"{sides[0]} is white", "columns headed white and black"
    return (
        Guess(code="outcome_guessed", message=message, about="winner", taken=taken, remedy=remedy),
    )


def _from_words(table: Table, column: str, sides: tuple[str, str]) -> Floats:
    winners = table.labels(column)
    words = [set(vocabulary.words(side)) for side in sides]  # O names the side player_o
    headers = dict.fromkeys([bare(sides[0]), *words[0] - words[1]], 1.0)
    headers |= dict.fromkeys([bare(sides[1]), *words[1] - words[0]], 0.0)
    said = ((re.sub("(?<=.)(wins?|won)$", "", bare(name)), name) for name in winners.names)
    known = np.array([*(headers.get(side, outcome_of(name)) for side, name in said), np.nan])
    shares = known[winners.codes]
    models = {str(name).casefold() for side in sides for name in table.frame[side].head(200)}
    could_be_names = any(name.casefold() in models for name in winners.names)
    if np.isnan(known[:-1]).any() or (could_be_names and _names_winners(table, column, sides)):
        first, second = (_is_named(winners, table.labels(side)) for side in sides)
        if (first | second).any():
            shares = np.select([first, second, shares == 0.5], [1, 0, 0.5], np.nan)
    if (unknown := np.isnan(shares) & (winners.codes >= 0)).any():
        strays = [winners.names[code] for code in np.unique(winners.codes[unknown])]
        raise NoflukeError(
            f"{table.place(unknown.argmax())}, column '{column}': the outcome "
            f"'{winners.names[winners.codes[unknown][0]]}' names no side, neither of that battle's "
            f"models, and no tie. Correct or remove the rows with {listing(map(repr, strays))}."
        )
    return np.asarray(shares)


def _from_numbers(
    table: Table, column: str, sides: tuple[str, str], request: Request
) -> tuple[Floats, tuple[Guess, ...]]:
    """Whether 1 favours the first side or the second decides the whole ranking."""
    values = table.numbers(column)
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if 1 <= low <= high <= 2 and high > 1:
        return 2 - values, ()  # the number of the side
    is_stated = not {"first", "second"}.isdisjoint(request.own)
    if (low, high) == (0, 2) and is_whole(values):
        if is_stated:
            return np.where(values == 0, 0.5, 2 - values), ()
        raise Question(
            f"In {table.source}, '{column}' holds 0, 1 and 2, and any could stand for a tie.",
            [Choice({"first": sides[0]}, f"if 0 is a tie, and 1 a win for {sides[0]}")],
            otherwise="If not, write the outcomes as words.",
        )
    is_signed = -1 <= low < 0 and high <= 1
    if not (is_signed or 0 <= low <= high <= 1):
        row = np.argmax((values < 0) | (values > 1))
        raise NoflukeError(
            f"{table.place(row)}, column '{column}': the outcome {values[row]:g} is not from 0 to "
            "1. Write 1 where the first side won, 0 where it lost and 0.5 for a tie; or use words."
        )
    shares = (1 + values) / 2 if is_signed else values
    if (side := _side_favoured(column)) is not None:
        first = side_of(sides[0])
        return (shares if side == (first[0] if first else 0) else 1 - shares), ()
    if is_stated:
        return shares, ()
    if np.isin(values, (0, 1)).all() and re.search(
        "winner|choice|preferred|label|vote", bare(column)
    ):
        raise Question(
            f"In {table.source}, '{column}' holds 0 and 1, and either could stand for "
            f"'{sides[0]}'.",
            [Choice({"first": side}, f"if 1 means that {side} won") for side in sides],
        )
    guess = Guess(
        code="outcome_guessed",
        message=f"A 1 in '{column}' was taken as a win for '{sides[0]}'. If it is one for "
        f"'{sides[1]}', the ranking is upside down: pass {option('first', sides[1])}.",
        about="winner",
        taken=f"1 is a win for {sides[0]}",
        remedy=option("first", sides[0]),
    )
    return shares, (guess,)
