"""The table of `nofluke.sklearn.evaluate`: one row a fit. It is known by its columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from nofluke.readers.scikit_learn import directions
from nofluke.table import Table

_BEFORE_SCORES = {"dataset": pl.String, "model": pl.String, "run": pl.Int64, "fold": pl.Int64}
_AFTER_SCORES = {"n_train": pl.Int64, "n_test": pl.Int64, "failure": pl.String}
FIXED_COLUMNS = (*_BEFORE_SCORES, *_AFTER_SCORES)


@dataclass(frozen=True, kw_only=True)
class Fit:
    dataset: str
    model: str
    run: int
    fold: int
    n_train: int
    n_test: int


@dataclass(frozen=True, kw_only=True)
class Outcome:
    scores: Mapping[str, float]  # without those that failed
    failure: str | None = None


def frame_of_fits(
    fits: Sequence[Fit], outcomes: Sequence[Outcome], scores: Sequence[str]
) -> pl.DataFrame:
    rows = [
        {**vars(fit), **outcome.scores, "failure": outcome.failure}
        for fit, outcome in zip(fits, outcomes, strict=True)
    ]
    schema = {**_BEFORE_SCORES, **dict.fromkeys(scores, pl.Float64), **_AFTER_SCORES}
    return pl.DataFrame(rows, schema=schema)


def is_fits(table: Table) -> bool:
    return {"model", "fold", *_AFTER_SCORES} <= set(table.columns)


def read_fits(table: Table) -> Table:
    others = [name for name in table.columns if name not in (*FIXED_COLUMNS, *table.unnamed)]
    scores = [name for name in others if table.is_numeric(name) or table.is_blank(name)]
    roles = {role: role for role in _BEFORE_SCORES if role in table.columns}
    return table.hinting(
        roles=roles | ({"score": scores[0]} if scores else {}),
        scores=tuple(scores),
        higher_is_better=directions(table, scores),
        design="folds",
        split_sizes=("n_train", "n_test"),
        failures="failure",
    )
