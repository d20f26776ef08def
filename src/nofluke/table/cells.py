"""One typed cell as a number: 93.12%, −1 234,5, **0.91** ± 0.02, 68.4(7.1), N/A."""

import math
import re
from dataclasses import dataclass
from typing import Literal

Decimal = Literal[".", ","]

_MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "n.a", "#n/a", "<na>", "nan", "-nan", "null", "none", "nil", "?"}
    | {"-", "--", "---", ".", "...", "…", "/", "missing", "nan (nan)"}
)
_WORDS = {"true": "1", "false": "0", "∞": "inf", "-∞": "-inf"} | {
    sign + word: sign + "inf" for sign in ("", "+", "-") for word in ("inf", "infinity")
}
_PLAIN = str.maketrans(
    dict.fromkeys("−–—‐‑‒﹣－", "-")
    | dict.fromkeys("\u00a0\u2007\u2009\u202f", " ")
    | dict.fromkeys("\u200b\u200e\u200f\ufeff")
    | dict(zip("’％．，０１２３４５６７８９", "'%.,0123456789", strict=True))
)
# Emphasis and footnote marks, but not one between digits: 2*3 is not 23.
_MARKS = re.compile(r"</?(?:b|i|u|em|strong)>|(?<![0-9*_`†‡])[*_`†‡]+|[*_`†‡]+(?![0-9*_`†‡])")
_NUMERAL = r"(?:[0-9]+(?:[.,' ][0-9]+)*\.?|[.,][0-9]+)(?:e[-+]?[0-9]+)?"
_PLUS_MINUS = r"(?:±|\+/?-)"
_ENDS = rf"""(?P<first>[-+]?{_NUMERAL})%?\ *(?:,\ |;|/|-|to)\ *(?P<second>[-+]?{_NUMERAL})%?"""
_CELL = re.compile(
    rf"""'?(?P<sign>[-+]?)\ ?(?P<value>{_NUMERAL})\ ?(?P<percent>%?)\ *
    (?: {_PLUS_MINUS}\ *(?P<spread>{_NUMERAL})\ ?(?P<shared_percent>%?)
      | [(\[]\ *{_PLUS_MINUS}?\ *(?P<bracketed>{_NUMERAL})\ ?%?\ *[)\]]
      | (?:[(\[]|(?=[-+][^/]+/\ ?[-+]))\ *{_ENDS}\ *[)\]]?
    )?
    (?:(?:\ |(?<=\)))[-+=≈~])?  # better, worse or the same, by the authors' own test""",
    re.VERBOSE,
)
# The comma in [69.0,73.1] or (-2,+2) is no decimal mark.
_TIGHT_COMMA = re.compile(r"([(\[][-+]?\d*\.\d+,(?=\d*\.)|,(?=[-+]))")
_LONGEST = 120  # characters; longer text is no number, and is not worth matching


def _grammar(point: str, group: str) -> re.Pattern[str]:
    grouped = "|".join(rf"[1-9][0-9]{{0,2}}(?:[{mark}][0-9]{{3}})+" for mark in (group, " ", "'"))
    return re.compile(rf"(?:{grouped}|[0-9]*)(?:[{point}][0-9]*)?(?:e[-+]?[0-9]+)?")


_GRAMMARS: dict[Decimal, re.Pattern[str]] = {".": _grammar(".", ","), ",": _grammar(",", ".")}


@dataclass(frozen=True)
class Reading:
    value: float
    spread: float = math.nan
    ends: tuple[float, float] = (math.nan, math.nan)  # an interval's, or their offsets


@dataclass(frozen=True, kw_only=True)
class Cell:
    """What the text means under each decimal mark that can write it. Plain text has no reading."""

    readings: dict[Decimal, Reading]
    is_percent: bool = False
    is_missing: bool = False

    @property
    def is_ambiguous(self) -> bool:
        return len({repr(reading) for reading in self.readings.values()}) > 1

    @property
    def decimal(self) -> Decimal | None:
        """The decimal mark that this cell proves."""
        return next(iter(self.readings)) if len(self.readings) == 1 else None


def parse_cell(text: str) -> Cell:
    if len(text := text.strip()) > _LONGEST:
        return Cell(readings={})
    bare = _MARKS.sub("", text.translate(_PLAIN).lower()).strip()
    if bare in _MISSING:
        return Cell(readings=dict.fromkeys(_GRAMMARS, Reading(math.nan)), is_missing=True)
    if bare in _WORDS:
        return Cell(readings=dict.fromkeys(_GRAMMARS, Reading(float(_WORDS[bare]))))
    if not (match := _CELL.fullmatch(_TIGHT_COMMA.sub(r"\1 ", bare))):
        return Cell(readings={})
    numerals = [part for part in match.group("value", "spread", "bracketed") if part]
    ends = [part for part in match.group("first", "second") if part]
    readings = {}
    for decimal, grammar in _GRAMMARS.items():
        if all(grammar.fullmatch(numeral.lstrip("+-")) for numeral in numerals + ends):
            value, spread, *_ = *(_number(numeral, decimal) for numeral in numerals), math.nan
            low, high = sorted(_number(end, decimal) for end in ends) or (math.nan, math.nan)
            readings[decimal] = Reading(
                -value if match["sign"] == "-" else value, spread, (low, high)
            )
    return Cell(readings=readings, is_percent=bool(match["percent"] or match["shared_percent"]))


def is_number(text: str) -> bool:
    cell = parse_cell(text)
    return bool(cell.readings) and not cell.is_missing


def _number(numeral: str, decimal: Decimal) -> float:
    return float(re.sub(f"[^-+e0-9{decimal}]", "", numeral).replace(",", "."))
