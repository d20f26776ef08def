"""The levels of a setting, such as 10 dB and 20 dB, which are no independent units."""

import re
from collections.abc import Sequence

from nofluke.columns import vocabulary
from nofluke.columns.lexicon import word_set
from nofluke.columns.values import SAMPLE
from nofluke.core.errors import listing
from nofluke.core.questions import Choice, Question
from nofluke.core.remedies import option
from nofluke.table import Table
from nofluke.table.labels import labels_of

_SWEPT = word_set(
    "snr noise sigma eps epsilon alpha lambda k threshold severity strength budget shots horizon "
    "fraction frac ratio pct percent percentage sparsity temperature lr size samples dropout"
)
_QUALIFYING = word_set(
    "train training label labels data sample missing level std db n num top chunk"
)
_LENGTHS = word_set("pred prediction forecast context")
_UNITS = word_set("db pct percent shot shots bit bits px hz khz ms samples")
_UNALTERED = word_set("clean original noiseless uncompressed")
_WHOLE = _UNALTERED | {"all", "overall"}
_LEVEL = re.compile(r"(\D*?)([-−]?\d+(?:\.\d+)?(?:e-?\d+)?)(\D*)")
_MOST_LEVELS = 50


def names_levels(header: str) -> bool:
    found = set(vocabulary.words(header.replace("dB", "db")))
    if len(found) == 2 and found & {"len", "length"} and found & _LENGTHS:
        return True
    return found == {"n"} or (bool(found & _SWEPT) and found <= _SWEPT | _QUALIFYING)


def are_levels(names: Sequence[str], header: str = "") -> bool:
    """Numbers that a unit or a name shows to be a setting's. One may be a word, such as clean.

    Under a header that says data sets, n100 and size_50 are problems of their own.
    """
    if len(names) > _MOST_LEVELS:
        return False
    if names_levels(header) and 2 * sum(name[:1].isdigit() for name in names) > max(len(names), 3):
        return True  # perhaps with ranges of them, and their total
    matches = [match for name in names if (match := _LEVEL.fullmatch(name))]
    around = {(match[1], match[3]) for match in matches}
    if len(matches) < max(2, len(names) - 1) or len(around) > 1:
        return False
    before, after = around.pop()
    has_unit = "%" in before + after or not _UNITS.isdisjoint(
        vocabulary.words(after.casefold())[:1]
    )
    has_baseline = not _UNALTERED.isdisjoint(map(str.casefold, names))
    is_named = names_levels(before) and vocabulary.likely_role(header) != "dataset"
    return has_unit or has_baseline or is_named or names_levels(header)


def is_swept(table: Table, column: str) -> bool:
    """Numbers count only in percent or under a setting's name, since a score may repeat as well."""
    is_percent = str(table.frame[column][0]).endswith("%") and not vocabulary.metric_words(column)
    if table.is_numeric(column) and not (names_levels(column) or is_percent):
        return False
    is_few = table.frame[column].head(SAMPLE).n_unique() <= _MOST_LEVELS
    return is_few and are_levels(labels_of(table.frame[column].head(SAMPLE)).names, column)


def sweep_question(table: Table, column: str | None, names: Sequence[str]) -> Question:
    """Without a column, the levels are headers."""
    level = next((name for name in names if name.casefold() in _WHOLE), names[-1])
    one_level = {"where": {column: level}} if column else {"score": level}
    otherwise = f"If each has data of its own, pass {option('design', 'datasets')}."
    if may_be_n := column and vocabulary.usual_role(column) == "n":  # alone, it reads as test items
        size = f"and give the size of the test set with {option('n')}"
        otherwise = f"Keep one with {option('where')}, {size}. {otherwise}"
    return Question(
        f"In {table.source}, {repr(column) if column else 'the header'} holds the levels of a "
        f"setting ({listing(names, most=4)}). They score the same models on the same data, so "
        "they are not independent, and each is a comparison of its own.",
        [] if may_be_n else [Choice(one_level)],
        otherwise=otherwise,
        any_one=True,
    )
