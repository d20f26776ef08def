"""Columns as names: of models, data sets, runs, items."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nofluke.core.arrays import Ints, numbered

Codes = NDArray[np.signedinteger[Any]]
Spread = Callable[[Codes], Codes]  # from a code for each distinct value to one for each row

_DIGITS = re.compile(r"[0-9]+")
_DECIMAL = re.compile(r"-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_STEM = re.compile(r"([A-Za-z][\w/-]*)?", re.ASCII)
_MANY = 5000  # below this, plain Python is quicker than starting a polars query
_SLOT_BITS = 22
_ROWS_AT_ONCE = 2**19
_WIDTH = 20
_PLAIN = {0xA0: " ", 0x202F: " "} | {
    0xFF10 + digit: str(digit) for digit in range(10)
}  # look-alikes
_ZEROS = (".0", ",0", "00")
_WHOLE = re.compile(r"(-?(?:0|[1-9][0-9]*))[.,]0+")


@dataclass(frozen=True, eq=False)
class Labels:
    """Row `i` is called `names[codes[i]]`, or is blank if its code is −1."""

    codes: Codes
    names: tuple[str, ...]  # in natural order: run2 before run10

    def code(self, value: object) -> int | None:
        """The code of a name as the user gave it, where 0 and 0.0 are the same."""
        wanted = _identity(name_of(value))
        return next((i for i, name in enumerate(self.names) if _identity(name) == wanted), None)

    def as_series(self, name: str = "") -> pl.Series:
        return pl.Series(name, [*self.names, None], pl.String).gather(self.codes)


def name_of(value: object) -> str:
    if isinstance(value, str):
        return _tidied(value)
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    return str(value)


def labels_of(column: pl.Series) -> Labels:
    values, spread = _distinct(column)
    if column.dtype.is_integer() and not column.has_nulls() and min(values, default=0) >= 0:
        return Labels(spread(np.arange(len(values), dtype=np.int32)), tuple(map(str, values)))
    many_texts = len(values) >= _MANY and column.dtype == pl.String
    if many_texts and (serial := _serial_order(pl.Series(values))) is not None:
        names = tuple(map(values.__getitem__, serial.tolist()))
        return Labels(spread(np.argsort(serial).astype(np.int32)), names)
    spelled = [_tidied(value) if type(value) is str else name_of(value) for value in values]
    identities = [_identity(name) if name[-2:] in _ZEROS else name for name in spelled]
    shortest = dict(zip(identities, spelled, strict=True))
    if len(shortest) < len(spelled):
        by_length = sorted(spelled, key=lambda name: (len(name), name), reverse=True)
        shortest = {_identity(name): name for name in by_length}
    shortest.pop("", None)
    ordered = _natural_order(list(shortest))
    position = dict(zip(ordered, range(len(ordered)), strict=True))
    recode = np.array([position.get(identity, -1) for identity in identities], dtype=np.int32)
    return Labels(spread(recode), tuple(map(shortest.__getitem__, ordered)))


def group_codes(column: pl.Series) -> Codes:
    """A number for each distinct cell, in no order. Far quicker than labels, for many names."""
    values, spread = _distinct(column)
    return spread(np.arange(len(values), dtype=np.int32))


def combine(parts: Sequence[Labels]) -> Labels:
    """One name for each combination that occurs. It is blank only where every part is."""
    codes = np.zeros(len(parts[0].codes), dtype=np.int64)
    combinations: list[tuple[str, ...]] = [()]
    for part in parts:
        names = ("", *part.names)
        seen, spread = _distinct(pl.Series(codes * len(names) + part.codes + 1))
        codes = spread(np.arange(len(seen)))
        combinations = [(*combinations[key // len(names)], names[key % len(names)]) for key in seen]
    joined = [" / ".join(filter(None, words)) for words in combinations]
    if len(set(joined)) < len(joined):  # ("a", "") is not ("", "a"), nor "a / b" ("a", "b")
        joined = [str(words) if any(words) else "" for words in combinations]
    blanks = joined.count("")  # it sorts first
    return Labels(codes - blanks, tuple(joined[blanks:]))


def _distinct(column: pl.Series) -> tuple[list[Any], Spread]:
    """The distinct values, and the way back to the rows. Integers come sorted."""
    if column.dtype.is_integer() and not column.has_nulls() and len(column):
        distinct, codes = numbered(column.to_numpy())
        return distinct.tolist(), _by(codes)
    if len(column) < _MANY:
        index: dict[object, int] = {}
        if column.dtype == pl.Float32:
            column = column.cast(pl.String).cast(pl.Float64)
        rows = [index.setdefault(value, len(index)) for value in column.to_list()]
        return list(index), _by(np.array(rows, dtype=np.int64))
    text = column.cast(pl.String)
    names, spread = _distinct_texts(text.fill_null("") if text.has_nulls() else text)
    if column.dtype.is_float():
        names = names.cast(pl.Float64, strict=False)
    return names.to_list(), spread


def _by(index: Codes) -> Spread:
    return lambda codes: codes[index]


def _distinct_texts(text: pl.Series) -> tuple[pl.Series, Spread]:
    """Nested loops write a name many times running, or a list of names over and over.

    Comparing neighbours finds either many times faster than looking each row up.
    """
    if len(text) >= _MANY and 2 * len(text.head(_MANY).rle()) < _MANY:
        runs = text.rle().struct.unnest()
        names, spread = _distinct_texts(runs["value"])
        return names, lambda codes: np.repeat(spread(codes), runs["len"].to_numpy())
    if period := (text.slice(1) == text[0]).arg_max():
        period += 1
        if all(
            each.slice(period).equals(each.head(-period))
            for each in (text.head(2 * period + 9), text)
        ):
            names, spread = _distinct_texts(text.head(period))
            return names, lambda codes: np.resize(spread(codes), len(text))
    sample = text.gather_every(len(text) // _MANY + 1).unique(maintain_order=True)
    if 20 * len(sample) < _MANY < len(text):  # so few that the sample may well have them all
        known = text.cast(pl.Enum(sample), strict=False)
        if not known.has_nulls():
            return sample, _by(known.to_physical().to_numpy())
    names, index = _distinct_by_hash(text)
    return names, _by(index)


def _distinct_by_hash(text: pl.Series, seed: int = 0) -> tuple[pl.Series, Codes]:
    slots = _slots(text.hash(seed).to_numpy())
    examples = np.full(slots.max() + 1, -1, np.int32)
    examples[slots] = np.arange(len(text), dtype=np.int32)
    used = examples >= 0
    names, codes = text.gather(examples[used]), (np.cumsum(used, dtype=np.int32) - 1)[slots]
    # Two names can share a hash, about once in a billion tables.
    parts = (slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(text), _ROWS_AT_ONCE))
    is_right = all(names.gather(codes[part]).equals(text[part]) for part in parts)
    return (names, codes) if is_right else _distinct_by_hash(text, seed + 1)


def _slots(hashes: NDArray[np.uint64]) -> NDArray[np.int32]:
    """Hashes are scattered into slots, and only those that lose their slot are sorted."""
    bits = min(len(hashes).bit_length() + 2, _SLOT_BITS)
    slots = (hashes >> np.uint64(64 - bits)).astype(np.int32)
    holders = np.empty(2**bits, dtype=np.uint64)
    holders[slots] = hashes
    lost = np.flatnonzero(holders[slots] != hashes)
    slots[lost] = 2**bits + np.unique(hashes[lost], return_inverse=True)[1]
    return slots


def _serial_order(names: pl.Series) -> Ints | None:
    """The order of ids that are one stem and a counter, such as item-7, which need no tidying."""
    stem = names[0].rstrip("0123456789")
    if not _STEM.fullmatch(stem) or not names.str.starts_with(stem).all():
        return None
    counters = names.str.slice(len(stem))
    if not counters.str.contains(r"^[0-9]{1,15}$").all():
        return None
    numbers = counters.cast(pl.Int64)
    return numbers.arg_sort().to_numpy() if numbers.is_unique().all() else None


def _tidied(text: str) -> str:
    """Without stray spaces or bold marks, and with each accented letter spelled one way."""
    text = text.strip()
    if text[:2] == "**" == text[-2:] and len(text) > 4:
        text = text[2:-2].strip()
    return text if text.isascii() else unicodedata.normalize("NFC", text).translate(_PLAIN)


def _identity(name: str) -> str:
    whole = _WHOLE.fullmatch(name)
    return whole[1] if whole else name


def _natural_order(names: list[str]) -> list[str]:
    if all(map(_DECIMAL.fullmatch, names)):
        return sorted(names, key=lambda name: (float(name), len(name), name))
    if len(names) < _MANY:
        return sorted(names, key=lambda name: (_DIGITS.sub(_padded, name.lower()), name))
    padded = pl.col("name").str.to_lowercase().str.replace_all("[0-9]+", "0" * _WIDTH + "$0")
    key = padded.str.replace_all(f"0*([0-9]{{{_WIDTH}}})", "$1")
    return pl.DataFrame({"name": names}).sort(key, "name")["name"].to_list()


def _padded(digits: re.Match[str]) -> str:
    return digits[0].zfill(_WIDTH)
