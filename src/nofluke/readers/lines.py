"""Plain text with a segment a line, as translation and speech systems write it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from nofluke.core.errors import NoflukeError, counted
from nofluke.readers.content import as_text, open_log
from nofluke.readers.several import joint_name
from nofluke.readers.tree import short_names
from nofluke.table import Hints, Table
from nofluke.table.places import Places

# Kaldi's ids open a line, and sclite's close it.
_WITH_ID = r"^(?<id>\S*\d\S*)(?:\s+(?<text>.*))?$", r"^(?<text>.*?)\s*\((?<id>\S*\d\S*)\)$"
_SURELY_IDS = 10  # lines; fewer may all open with a number by chance


def lines_of(path: Path) -> pl.Series:
    """Only a line feed ends a line, as in sacrebleu."""
    with open_log(path) as file:
        text = as_text(file.read(), path.name).whole
    if not text:
        raise NoflukeError(f"{path.name} is empty.")
    return pl.Series("text", text.removesuffix("\n").split("\n")).str.strip_chars_end()


def are_sentences(lines: Sequence[str]) -> bool:
    """Unlike the rows of a table, they are mostly letters, and no mark cuts them all alike."""
    lines = [line for line in lines if line.strip()]
    words = [word for line in lines for word in re.findall(r"[^\s,;|]+", line)]
    if len(lines) < 3 or 2 * len(set(lines)) <= len(lines):
        return False
    if 10 * sum(not any(map(str.isalpha, word)) for word in words) > 3 * len(words):
        return False
    cuts = [{line.count(mark) for line in lines} for mark in ",;|\t"]
    cuts.append({len(line.split()) - 1 for line in lines})
    is_unspaced = all(len(line.encode()) > 2 * len(line) for line in lines[:3])
    is_long = len(words) >= 3 * len(lines) or is_unspaced
    return is_long and not any(len(counts) == 1 and counts != {0} for counts in cuts)


def read_segments(paths: Sequence[Path]) -> list[pl.DataFrame]:
    """Each file's `segment` and `text`, by the ids that all the files have or else by line."""
    files = [lines_of(path) for path in paths]
    for pattern in _WITH_ID:
        filled = (lines.filter(lines != "") for lines in files)
        parts = [lines.str.extract_groups(pattern).struct.unnest() for lines in filled]
        have_ids = [part["id"].count() == part["id"].n_unique() == len(part) > 2 for part in parts]
        if all(have_ids):
            return [part.select(segment="id", text=pl.col("text").fill_null("")) for part in parts]
        if any(has and len(part) >= _SURELY_IDS for has, part in zip(have_ids, parts, strict=True)):
            raise NoflukeError(
                f"Each line of {paths[have_ids.index(True)]} has an id of its own, unlike those of "
                f"{paths[have_ids.index(False)]}. Give ids in every file, or in none."
            )
    sizes = [len(lines) for lines in files]
    usual = max(sizes, key=sizes.count)
    for path, size in zip(paths, sizes, strict=True):
        if size != usual:
            raise NoflukeError(
                f"{path} has {counted(size, 'line')}, and {paths[sizes.index(usual)]} has "
                f"{usual:,}. Give each file one line a segment, empty where there is no output."
            )
    numbers = pl.int_range(1, usual + 1, eager=True).cast(pl.String)
    return [pl.DataFrame({"segment": numbers, "text": lines}) for lines in files]


def of_systems(paths: Sequence[Path], frames: Sequence[pl.DataFrame], hints: Hints) -> Table:
    """A table of each file's lines, with the file's name as their `system` unless they have one."""
    frames = [
        frame if "system" in frame else frame.select(pl.lit(name).alias("system"), pl.all())
        for name, frame in zip(short_names(paths), frames, strict=True)
    ]
    places = [
        Places.within(path.name, "line", range(1, len(frame) + 1))
        for path, frame in zip(paths, frames, strict=True)
    ]
    return Table(
        frame=pl.concat(frames),
        source=joint_name([path.name for path in paths]),
        places=Places.joined(places),
        hints=replace(hints, roles={"model": "system", **hints.roles}, design="items"),
        inputs=tuple(path.absolute() for path in paths),
    )
