"""Several tables as one."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from nofluke.core.errors import NoflukeError, counted
from nofluke.design.vocabulary import usual_role
from nofluke.table import Table
from nofluke.table.numbers import POINT_OR_GROUP, decimal_marks
from nofluke.table.places import Places
from nofluke.table.table import folded


def stack(tables: Sequence[Table], names: Sequence[str], column: str = "file") -> Table:
    """Rows one below another. Without a model column, `column` tells them apart by `names`."""
    spelling: dict[str, str] = {}
    frames = []
    for frame in _frames_with_own_decimals(tables):
        renamed = {name: spelling.setdefault(folded(name), name) for name in frame.columns}
        frames.append(frame.rename(renamed) if len({*renamed.values()}) == frame.width else frame)
    first = tables[0]
    for table, frame in zip(tables[1:], frames[1:], strict=True):
        if set(frame.columns).isdisjoint(frames[0].columns):
            raise NoflukeError(
                f"{first.source} and {table.source} have no column in common. Give them the same "
                "header, or compare them one at a time."
            )
    if (
        column not in spelling
        and "model" not in first.hints.roles
        and not any(usual_role(name) == "model" for name in spelling.values())
    ):
        frames = [
            f.select(pl.lit(n).alias(column), pl.all()) for f, n in zip(frames, names, strict=True)
        ]
    hints = dataclasses.replace(
        first.hints,
        scores=tuple(dict.fromkeys(name for table in tables for name in table.hints.scores)),
        settings=tuple(dict.fromkeys(name for table in tables for name in table.hints.settings)),
    )
    return Table(
        frame=pl.concat(frames, how="diagonal_relaxed"),
        source=joint_name([table.source for table in tables]),
        places=Places.joined([table.places for table in tables]),
        hints=hints,
        failed=_failed(tables, frames, names, column),
        caveats=tuple(dict.fromkeys(caveat for table in tables for caveat in table.caveats)),
        unnamed=tuple(dict.fromkeys(name for table in tables for name in table.unnamed)),
        set_aside=tuple(dict.fromkeys(name for table in tables for name in table.set_aside)),
        inputs=tuple(content for table in tables for content in table.inputs),
        decimal=first.decimal,
        usual_decimal="." if all(table.usual_decimal for table in tables) else None,
    )


def _failed(
    tables: Sequence[Table], frames: Sequence[pl.DataFrame], names: Sequence[str], column: str
) -> pl.DataFrame | None:
    """The tables' unfinished runs, under the columns that their finished ones now have."""
    parts = []
    for table, frame, name in zip(tables, frames, names, strict=True):
        if (own := table.failed) is not None:
            if own.width < frame.width:
                own = own.select(pl.lit(name).alias(column), pl.all())
            parts.append(own.rename(dict(zip(own.columns, frame.columns, strict=True))))
    empty = [frame.clear() for frame in frames]
    return pl.concat([*empty, *parts], how="diagonal_relaxed") if parts else None


def joint_name(sources: Sequence[str]) -> str:
    """A name for several inputs that is singular, as the messages' verbs are."""
    if len(sources) == 1:
        return sources[0]
    several = " and ".join(sources) if len(sources) == 2 else counted(len(sources), "file")
    return f"the table from {several}"


def short_names(paths: Sequence[Path]) -> list[str]:
    """The parts in which paths differ: runs/svm/scores.csv and runs/knn/scores.csv are svm, knn."""
    if len({path.stem for path in paths}) == len(paths):
        stems = [Path(path.name.removesuffix(".gz")).stem for path in paths]
        if len(set(stems)) == len(paths):
            return stems
    parts = [list(path.absolute().parts) for path in paths]
    for end in (0, -1):
        while min(map(len, parts)) > 1 and len({part[end] for part in parts}) == 1:
            for part in parts:
                del part[end]
    return ["/".join(part) for part in parts]


def _frames_with_own_decimals(tables: Sequence[Table]) -> list[pl.DataFrame]:
    """One file's 0,5 must not turn another file's 1.234 into a thousand and more."""
    commas = ["," in decimal_marks(table.frame.head(1000).iter_columns()) for table in tables]
    frames = []
    for table, has_commas in zip(tables, commas, strict=True):
        frame = table.frame
        if any(commas) and not has_commas and table.usual_decimal:
            numeric = [c.name for c in frame if c.dtype != pl.Boolean and table.is_numeric(c.name)]
            text = pl.col(numeric).cast(pl.String)
            frame = frame.with_columns(text.str.replace(POINT_OR_GROUP, "${0}0"))
        frames.append(frame)
    return frames
