"""Battles among the models that can be rated, with their prompts and what is controlled for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_

import numpy as np
import polars as pl

from nofluke.columns import vocabulary
from nofluke.columns.request import Request
from nofluke.columns.selection import choose_models
from nofluke.columns.spelling import similar_names
from nofluke.columns.vocabulary import bare
from nofluke.core.arrays import Bools, Floats, Ints
from nofluke.core.errors import NoflukeError, counted, listing
from nofluke.core.options import as_list
from nofluke.core.questions import Choice, Question
from nofluke.core.remedies import option
from nofluke.core.results import Caveat, Guess
from nofluke.designs.battles.outcomes import counts, read_outcomes
from nofluke.designs.battles.sides import DUELLISTS, twins
from nofluke.designs.battles.unrated import rated_models
from nofluke.inference.study import Study
from nofluke.stats.strengths import Battles
from nofluke.table import Labels, Table
from nofluke.table.labels import labels_of

_PROMPTS = ("instruction", "task", "source", "input", "topic", "conversation")
_FEWEST_PROMPTS = 8


@dataclass(frozen=True, kw_only=True, eq=False)
class BattlesStudy(Study):
    """`--only` chooses the `models` to compare. All battles still inform their ratings."""

    design = "battles"

    battles: Battles
    rated: tuple[str, ...]  # the models that `battles` numbers
    clusters: tuple[str, ...] = ()
    controls: tuple[str, ...] = ()  # the names of the covariates
    has_positions: bool = True

    def word_for(self, unit: str) -> str:
        return "prompt" if unit == "cluster" and _holds_prompts(self.roles["cluster"]) else unit


def _holds_prompts(column: str) -> bool:
    return vocabulary.usual_role(column) == "item" or bare(column).removesuffix("id") in _PROMPTS


def battles_study(table: Table, request: Request, sides: tuple[str, str] | None) -> BattlesStudy:
    """Without `sides`, the table is a matrix of wins."""
    for keyword in ("model", "higher_is_better", "direction", "labels"):
        if getattr(request, keyword) not in (None, (), True):
            raise NoflukeError(f"{option(keyword)} has no use in the battles design. Leave it out.")
    study = _from_rows(table, request, sides) if sides else _from_matrix(table)
    names, battles = study.rated, study.battles
    chosen = choose_models(names, request.only) if request.only else []
    is_rated, doubts = rated_models(battles.scored, names, chosen)
    unrated = [name for name, kept in zip(names, is_rated, strict=True) if not kept]
    rated = tuple(name for name in names if name not in unrated)
    battles = battles.among(is_rated) if unrated else battles
    if battles.clusters is not None and np.ptp(battles.clusters) == 0:
        battles = replace(battles, clusters=None)
    # A reader sets a column of ties aside as a total, though here it counts.
    is_used = not set(table.set_aside).isdisjoint(study.roles.values())
    read = [each for each in table.caveats if not (is_used and each.code == "totals_left_out")]
    return replace(
        study,
        models=tuple(names[place] for place in chosen) or rated,
        rated=rated,
        battles=battles,
        left_out=(*study.left_out, *[vocabulary.members("model", unrated)] * bool(unrated)),
        caveats=(*doubts, *read, *study.caveats, *similar_names({"the sides": names})),
    )


def _study(names: tuple[str, ...], battles: Battles, **more: object) -> BattlesStudy:
    study = BattlesStudy(
        models=names, rated=names, score="Elo rating", higher_is_better=True, battles=battles
    )
    return replace(study, **more)  # type: ignore[arg-type]


def _from_matrix(table: Table) -> BattlesStudy:
    labels = table.labels(table.columns[0])
    cells = np.nan_to_num([counts(table, name) for name in labels.names]).T
    rows, losers = np.nonzero(cells)
    wins = cells[rows, losers]
    battles = Battles(
        models=len(table),
        first=labels.codes[rows],
        second=losers,
        count=wins,
        wins=wins,
        squares=wins,
        covariates=np.empty((len(wins), 0)),
    )
    guess = Guess(
        code="outcome_guessed",
        message="Each cell was taken as the wins of its row's model against its column's. If it "
        "holds the losses, the ranking is upside down: transpose the table.",
        about="winner",
        taken="rows beat columns",
        remedy="a row for each pair, headed model_a, model_b, wins_a and wins_b",
    )
    roles = {"winner": table.columns[0]}
    return _study(labels.names, battles, roles=roles, caveats=(guess,), has_positions=False)


def _from_rows(table: Table, request: Request, sides: tuple[str, str]) -> BattlesStudy:
    outcomes = read_outcomes(table, sides, request)
    names, first, second = _coded_sides(table, sides)
    has_sides = sides != DUELLISTS
    roles = ({"first": sides[0], "second": sides[1]} if has_sides else {}) | outcomes.columns
    controls = _controls(table, request.own.get("control", ()))
    clusters = _clusters(table, request, taken=list(roles.values()))
    battles = Battles(
        models=len(names),
        first=first,
        second=second,
        count=outcomes.count,
        wins=outcomes.wins,
        squares=outcomes.squares,
        covariates=np.reshape(
            [lead for lead, _ in controls.values()], (len(controls), len(table))
        ).T,
        clusters=clusters[1].codes if clusters else None,
    )
    roles |= {"cluster": clusters[0]} if clusters else {}
    used = (column for _, columns in controls.values() for column in columns)
    roles |= {"control" + f" {place}" * (place > 1): c for place, c in enumerate(used, 1)}

    is_blank = (first < 0) | (second < 0) | np.isnan(battles.wins + battles.covariates.sum(axis=1))
    is_blank |= clusters[1].codes < 0 if clusters else False
    if is_blank.any() and request.missing != "drop":
        raise Question(
            f"{table.place(is_blank.argmax())}: a battle has a blank in "
            f"{listing(map(repr, roles.values()), last='or')}. There are {is_blank.sum():,} such.",
            [Choice({"missing": "drop"}, "to use the rest")],
        )
    removed = {
        "with a blank": is_blank,
        "with one model on both sides": (first == second) & ~is_blank,
        "that repeat another from the other side": _mirrored(battles),
    }
    gone = [
        f"{counted(int(rows.sum()), 'row')} {why}" for why, rows in removed.items() if rows.any()
    ]
    kept = ~reduce(or_, removed.values()) & (battles.count > 0)
    if not kept.any():
        raise NoflukeError(f"{table.source} has no complete battle between two models.")
    note = Caveat(code="battles_left_out", message=f"Left out {listing(gone)}.") if gone else None
    return _study(
        names,
        (battles if kept.all() else battles.rows(kept)).pooled(),
        roles=roles,
        clusters=clusters[1].names if clusters else (),
        controls=tuple(controls),
        has_positions=has_sides and outcomes.has_positions and _shows_order(battles),
        left_out=tuple(gone),
        lost=_blank_shares(names, battles, is_blank) if is_blank.any() else {},
        caveats=(*outcomes.guesses, *filter(None, [note])),
    )


def _coded_sides(table: Table, sides: tuple[str, str]) -> tuple[tuple[str, ...], Ints, Ints]:
    first, second = map(table.labels, sides)
    both = labels_of(pl.Series([*first.names, None, *second.names, None], dtype=pl.String))
    codes = np.split(both.codes, [len(first.names) + 1])
    return both.names, codes[0][first.codes], codes[1][second.codes]


def _blank_shares(names: Sequence[str], battles: Battles, is_blank: Bools) -> dict[str, float]:
    sides = np.append(battles.first, battles.second) + 1
    blank, rows = (np.bincount(sides, np.tile(each, 2))[1:] for each in (is_blank, is_blank | True))
    return dict(zip(names, (blank / rows).tolist(), strict=True))


def _mirrored(battles: Battles) -> Bools:
    """Tallies are often listed once from each model's point of view."""
    first, second, none = battles.first, battles.second, np.zeros(len(battles.first), dtype=bool)
    if (
        len(first) > battles.models**2
        or not np.any(battles.count > 1)
        or min(first.min(), second.min()) < 0
    ):
        return none
    wins, losses = battles.by_pair(battles.wins), battles.by_pair(battles.count - battles.wins)
    return first > second if np.array_equal(wins, losses.T) else none


def _shows_order(battles: Battles) -> bool:
    """A table with one tally for each pair lists it in an order that no voter saw."""
    if not np.any(battles.count > 1):
        return True
    pairs = set(zip(battles.first.tolist(), battles.second.tolist(), strict=True))
    return any(pair[::-1] in pairs for pair in pairs) and not _mirrored(battles).any()


def _clusters(table: Table, request: Request, taken: Sequence[str]) -> tuple[str, Labels] | None:
    """What the user names, or else the prompts if any repeats."""
    if given := request.cluster or request.item:
        column = table.find(given)
        if len((labels := table.labels(column)).names) < 2:
            raise NoflukeError(f"'{column}' has one value, and it takes two clusters to see noise.")
        return column, labels
    free = [column for column in table.columns if column not in taken]
    named = [c for c in free if vocabulary.usual_role(c) in ("item", "cluster", "sample")]
    # A handful of topics or sources are kinds of prompt, and no sample of them.
    named = named or [
        c for c in filter(_holds_prompts, free) if table.frame[c].n_unique() >= _FEWEST_PROMPTS
    ]
    found = [(column, table.labels(column)) for column in named]
    repeating = [each for each in found if 1 < len(each[1].names) < np.sum(each[1].codes >= 0)]
    return min(repeating, key=lambda each: len(each[1].names), default=None)


def _controls(table: Table, given: str | Sequence[str]) -> dict[str, tuple[Floats, Sequence[str]]]:
    """The first side's lead in each, over its typical size, and the columns that it comes from."""
    pairs, controls = twins(table.columns), {}
    for name in as_list(given):
        columns: Sequence[str] = pairs.get(bare(name)) or [table.find(name)]
        name, columns = next(((s, p) for s, p in pairs.items() if columns[0] in p), (name, columns))
        lead, *other = map(table.numbers, columns)
        if other:
            is_size = not np.any((lead < 0) | (other[0] < 0))
            total = np.where(lead + other[0] == 0, 1, lead + other[0]) if is_size else 1
            lead = (lead - other[0]) / total
        if not (np.any(lead < 0) and np.any(lead > 0)):
            raise NoflukeError(
                f"{option('control', name)} never favours one of the sides. Give the first side's "
                "value minus the second's, or a column for each side, such as length_a and "
                "length_b."
            )
        controls[name] = lead / np.sqrt(np.nanmean(lead**2)), columns
    return controls
