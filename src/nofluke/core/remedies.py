"""Options named in messages, as data: the command prints a flag, and Python a keyword.

A message is written once, with `option` where it names one. That leaves a mark in the text, which
`as_flags` or `as_keywords` spells out for whoever reads it.
"""

import json
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

# Unicode sets these two aside for a program's own use, so users' names do not hold them.
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
_MARK = re.compile(rf'{_OPEN}(\["\w+", [ -~]*\]){_CLOSE}')
_FLAGS = {"rng": "random_seed", "factors": "factor", "columns": "column", "weights": "weight"}
_NEGATED = {"higher_is_better": "lower_is_better"}


def flag_of(keyword: str) -> str:
    return "--" + _FLAGS.get(keyword, keyword).replace("_", "-")


@dataclass(frozen=True)
class Remedy:
    """An option, by its Python keyword, and the value to give it. None names the option alone.

    A list repeats the flag, and so does a mapping, as KEY=VALUE.
    """

    option: str
    value: Any = None

    @property
    def flag(self) -> str:
        value = self.value
        if value is None or isinstance(value, bool):
            return flag_of(_NEGATED[self.option] if value is False else self.option)
        if isinstance(value, Mapping):
            value = [f"{key}={entry}" for key, entry in value.items()]
        typed = (
            shlex.quote(f"{entry:.12g}" if isinstance(entry, float) else str(entry))
            for entry in (value if isinstance(value, list | tuple) else [value])
        )
        return " ".join(f"{flag_of(self.option)} {entry}" for entry in typed)

    @property
    def keyword(self) -> str:
        if self.value is None:
            return f"`{self.option}`"
        value = f"{self.value:.12g}" if isinstance(self.value, float) else repr(self.value)
        return f"{self.option}={value}"


def option(keyword: str, value: Any = None) -> str:
    """Stands for an option in a message.

    >>> advice = f"Pass {option('missing', 'drop')}."
    >>> as_flags(advice), as_keywords(advice)
    ('Pass --missing drop.', "Pass missing='drop'.")
    """
    return f"{_OPEN}{json.dumps([keyword, value], default=str)}{_CLOSE}"


def options(values: Mapping[str, Any]) -> str:
    """Several options that are to be passed together."""
    return "".join(option(keyword, value) for keyword, value in values.items())


def remedies_in(message: str) -> tuple[Remedy, ...]:
    return tuple(Remedy(*json.loads(mark)) for mark in _MARK.findall(message))


def as_flags(message: str) -> str:
    return _spelt(message, " ", "flag")


def as_keywords(message: str) -> str:
    return _spelt(message, ", ", "keyword")


def _spelt(message: str, between: str, spelling: str) -> str:
    spaced = message.replace(_CLOSE + _OPEN, _CLOSE + between + _OPEN)
    return _MARK.sub(lambda mark: getattr(Remedy(*json.loads(mark[1])), spelling), spaced)
