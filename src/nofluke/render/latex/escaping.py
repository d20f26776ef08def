"""Any text as ASCII source that pdflatex sets in any font encoding, with no package."""

import re
import unicodedata
from functools import cache

from nofluke.render.text import one_line

LONG_WORD = 14  # characters, past which a word may break at the end of a line

_TEXT = {
    **{sign: f"\\{sign}" for sign in "#%&_{}"},
    # Braces keep these from being read as an argument of \\ or \item, or as half a ligature.
    **{sign: f"{{{sign}}}" for sign in "[]*"},
    "`": "{}`{}",
    "$": r"{\char36}",
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "\u00a0": "~",
    "–": r"\textendash{}",
    "—": r"\textemdash{}",
    "‘": "{}`",
    "’": "'",
    "“": "``",
    "”": "''",
    "…": r"\dots{}",
    "ß": r"\ss{}",
    "ı": r"\i{}",
    **{
        "æÆœŒøØłŁ"[at]: f"\\{name}{{}}" for at, name in enumerate(["ae", "AE", "oe", "OE", *"oOlL"])
    },
}
_MATH = {
    "−": "-",
    "±": r"\pm",
    "×": r"\times",
    "·": r"\cdot",
    "∞": r"\infty",
    "≤": r"\leq",
    "≥": r"\geq",
    "≠": r"\neq",
    "≈": r"\approx",
    "→": r"\rightarrow",
    "↑": r"\uparrow",
    "↓": r"\downarrow",
    "√": r"\surd",
    "½": r"\frac{1}{2}",
    "⌊": r"\lfloor",
    "⌋": r"\rfloor",
    "†": r"\dagger",
    "°": r"^\circ",
    "²": "^2",
    "³": "^3",
    "µ": r"\mu",
    "λ": r"\lambda",
    "Λ": r"\Lambda",
    **{c: "\\" + unicodedata.name(c).split()[-1].lower() for c in "αβγδεζηθικμνξπρστυφχψω"},
    **{c: "\\" + unicodedata.name(c).split()[-1].title() for c in "ΓΔΘΞΠΣΥΦΨΩ"},
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
        "`'^~=u.\"rHvdc",
        strict=True,
    )
)
_MINUS = re.compile(r"(?<![^ (])-(?=[\d∞])")
_BEFORE_LIGATURE = re.compile(r"([-,])(?=\1)")
_RANGE_DASH = re.compile(r"(?<=\w)\\textendash\{\}(?=\w)")  # as an author would type it


def escape(text: str) -> str:
    r"""A character that pdflatex cannot set is spelled out, which keeps names distinct.

    >>> print(escape("a_b & 50% é 模"))
    a\_b \& 50\% \'{e} {[}U+6A21{]}
    """
    text = _MINUS.sub("−", unicodedata.normalize("NFC", one_line(text)))
    source = _BEFORE_LIGATURE.sub(r"\1\\kern0pt", " ".join(map(_word, text.split(" "))))
    return _RANGE_DASH.sub("--", source)


def spell(text: str) -> str:
    """Like `escape`, for text that needs no help to break across lines."""
    return "".join(map(_character, text))


def typewritten(text: str) -> str:
    """A command or a hash, which may break anywhere if it must."""
    letters = [
        rf"\char{ord(c)}{{}}" if c in "\\{}_^~<>|" else _character(c) for c in one_line(text)
    ]
    source = "".join(c + r"\penalty9999{}" * (at % 8 == 7) for at, c in enumerate(letters))
    return rf"\texttt{{{source}}}"


def printed_width(text: str) -> float:
    """Roughly how many ems the text takes in Computer Modern."""
    return sum(map(_width, one_line(text)))


def _word(word: str) -> str:
    """A long word may break after punctuation, or failing that every so many letters."""
    if printed_width(word) <= LONG_WORD / 2:
        return spell(word)
    source, unbroken = "", 0.0
    for character, following in zip(word, word[1:] + " ", strict=True):
        source += _character(character)
        unbroken += _width(character)
        in_number = character in "0123456789.,+−" and following in "0123456789.,"
        if not in_number and following.isalnum() and (character in "-_/" or unbroken > 4.5):
            # Breaks inside a run of letters are a last resort.
            source += r"\allowbreak{}" if character in "-_/" else r"\penalty9999{}"
            unbroken = 0
    return source


@cache
def _character(character: str) -> str:
    if character in _TEXT:
        return _TEXT[character]
    if character in _MATH:
        return f"${_MATH[character]}$"
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if not letter.isascii() or not set(marks) <= _ACCENTS.keys():
        return f"{{[}}U+{ord(character):04X}{{]}}"
    if marks and letter == "i" and marks[0] not in "\u0323\u0327":
        letter = r"\i"  # dotless, under an accent
    for mark in marks:
        letter = f"\\{_ACCENTS[mark]}{{{letter}}}"
    return _TEXT.get(letter, letter)


@cache
def _width(character: str) -> float:
    if "U+" in _character(character):
        return 4.6
    if character in " .,:;'!|()[]-fijlrtI":
        return 0.34
    if character in "MW∞—":
        return 1.0
    return 0.78 if character.isupper() or character in "mw%&@#+<>=±−×" else 0.52
