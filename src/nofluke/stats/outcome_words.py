"""The words in which people write down who won a battle."""

import math
import re

_NOUN = "(model|player|system|agent|team|bot|llm|method|item|response|answer|output|assistant)?"
FIRST, SECOND = "a|1|x|l|left|first|home|white", "b|2|y|r|right|second|away|black"
_OUTCOMES = {
    1.0: rf"{_NOUN}({FIRST})(wins?|won|(is)?better)?|a>>?b|b<<?a|win|won|w|1-0",
    0.0: rf"{_NOUN}({SECOND})(wins?|won|(is)?better)?|b>>?a|a<<?b|loss|lose|lost|0-1",
    0.5: r"(tied?|both|neither)(are)?(both)?(bad|good)?|drawn?|equal(ly(good|bad))?|same|even|"
    r"nopreference|a=b|b=a|=|1/2-1/2|½-½|0\.5-0\.5",
}


def outcome_of(word: str) -> float:
    """The first side's share of the win, from a side's name or a word for a tie; else NaN."""
    bare = re.sub(r"[\s_()\[\]]|(?<=[a-z])-", "", word.casefold())
    return next(
        (share for share, usual in _OUTCOMES.items() if re.fullmatch(usual, bare)), math.nan
    )
