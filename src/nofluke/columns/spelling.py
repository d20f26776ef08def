"""Names that are probably one name, typed in two ways."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence

from nofluke.core.errors import listing
from nofluke.core.results import Caveat

_MOST_NAMES = 2000  # a longer list was not typed
# Punctuation counts only between digits, as in 1.5 and 15, and as a number's sign.
_DECORATION = re.compile(
    r"\x1b\[[\d;]*m|</?[a-z]+>|&nbsp;|\s+|[.*†]+$|(?<=[^\W\d_])[-_./:,]+(?=\w)|[-_./:,]+(?=[^\W\d])|[()]"
)


def similar_names(names: Mapping[str, Sequence[str]]) -> Iterator[Caveat]:
    """By column. They are never merged: M and m may well be two sizes of a model."""
    for column, own in names.items():
        groups: dict[str, list[str]] = {}
        for name in own if len(own) <= _MOST_NAMES else ():
            bare = _DECORATION.sub("", unicodedata.normalize("NFKC", name)).casefold()
            groups.setdefault(bare, []).append(name)
        if alike := [listing(map(repr, group)) for group in groups.values() if len(group) > 1]:
            yield Caveat(
                code="similar_names",
                message=f"In '{column}', {'; '.join(alike[:3])} count as different names. If they "
                "mean the same, spell them alike.",
            )
