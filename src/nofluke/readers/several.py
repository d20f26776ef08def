"""Several tables as one."""

import dataclasses
from collections.abc import Mapping, Sequence

import polars as pl

from nofluke.columns.roles import FILE
from nofluke.columns.vocabulary import usual_role
from nofluke.core.errors import NoflukeError, counted, listing
from nofluke.core.remedies import option
from nofluke.core.results import Caveat
from nofluke.readers.tree import Levels, column_of, constant, path_guess
from nofluke.table import Table
from nofluke.table.numbers import POINT_OR_GROUP, decimal_marks
from nofluke.table.places import Places
from nofluke.table.table import folded


def stack(tables: Sequence[Table], levels: Levels) -> Table:
    """Rows one below another, told apart by the columns of `levels`."""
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
                "header, or name only the files of one kind."
            )
    levels = _checked_against_models(tables, levels)
    # A table may have a column called file of its own.
    names = {name: f"source {name}" if name in spelling else name for name in levels.columns}
    added = {names[name]: level for name, level in levels.columns.items()}
    frames = [
        frame.select(*(pl.lit(level[i]).alias(name) for name, level in added.items()), pl.all())
        for i, frame in enumerate(frames)
    ]
    caveats = (*(caveat for table in tables for caveat in table.caveats), *levels.caveats)
    hints = dataclasses.replace(
        first.hints,
        roles={**first.hints.roles, **{role: names[name] for role, name in levels.roles.items()}},
        higher_is_better={k: v for t in tables for k, v in t.hints.higher_is_better.items()},
        scores=tuple(dict.fromkeys(name for table in tables for name in table.hints.scores)),
        settings=tuple(dict.fromkeys(name for table in tables for name in table.hints.settings)),
    )
    return Table(
        frame=pl.concat(frames, how="diagonal_relaxed"),
        source=joint_name([table.source for table in tables]),
        places=Places.joined([table.places for table in tables]),
        hints=hints,
        failed=_failed(tables, frames, added),
        caveats=tuple(dict.fromkeys(caveats)),
        unnamed=tuple(dict.fromkeys(name for table in tables for name in table.unnamed)),
        set_aside=tuple(dict.fromkeys(name for table in tables for name in table.set_aside)),
        inputs=tuple(content for table in tables for content in table.inputs),
        decimal=first.decimal,
        usual_decimal="." if all(table.usual_decimal for table in tables) else None,
    )


def _failed(
    tables: Sequence[Table], frames: Sequence[pl.DataFrame], added: Mapping[str, Sequence[str]]
) -> pl.DataFrame | None:
    """The tables' unfinished runs, under the columns that their finished ones now have."""
    parts = []
    for i, (table, frame) in enumerate(zip(tables, frames, strict=True)):
        if table.failed is not None:
            own = table.failed.select(
                *(pl.lit(level[i]).alias(name) for name, level in added.items()), pl.all()
            )
            parts.append(own.rename(dict(zip(own.columns, frame.columns, strict=True))))
    empty = [frame.clear() for frame in frames]
    return pl.concat([*empty, *parts], how="diagonal_relaxed") if parts else None


def joint_name(sources: Sequence[str]) -> str:
    """A name for several inputs that is singular, as the messages' verbs are."""
    if len(sources) == 1:
        return sources[0]
    several = " and ".join(sources) if len(sources) == 2 else counted(len(sources), "file")
    return f"the table from {several}"


def _checked_against_models(tables: Sequence[Table], levels: Levels) -> Levels:
    """Say so where a column gives one model's name to files that nothing else tells apart."""
    column = column_of(tables[0], "model")
    models = [constant(table, column_of(table, "model")) for table in tables]
    files = levels.columns.get(FILE)
    if files is None or None in models or FILE in levels.roles.values():
        return levels
    if len(set(models)) == 1 and (len(levels.columns) > 1 or _repeat_units(*tables[:2])):
        message = (
            f"Every file has {models[0]!r} in {column!r} and scores the same units, so the files "
            f"({listing(dict.fromkeys(files), most=3)}) were taken as the models."
        )
        caveat = path_guess(message, model=FILE)
        return dataclasses.replace(levels, roles={"model": FILE}, caveats=(caveat,))
    pooled: dict[str | None, dict[str, None]] = {}
    for model, file in zip(models, files, strict=True):
        pooled.setdefault(model, {})[file] = None
    caveats = [
        Caveat(
            code="files_pooled",
            message=f"The files {listing(own, most=3)} have {model!r} in {column!r}, which makes "
            f"them one model. If they are several, pass {option('model', FILE)}.",
        )
        for model, own in pooled.items()
        if len(own) > 1
    ]
    return dataclasses.replace(levels, caveats=(*levels.caveats, *caveats[:1]))


def _repeat_units(one: Table, other: Table) -> bool:
    roles = ("dataset", "item", "fold", "run")
    keys = [
        name
        for name in one.columns
        if (usual_role(name) in roles or name in ("id", "name")) and name in other.columns
    ]
    if not keys:
        return False
    units = [set(table.labels(*keys).names) for table in (one, other)]
    return not units[0].isdisjoint(units[1])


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
