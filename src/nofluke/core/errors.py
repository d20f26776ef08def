"""The one error that nofluke raises, and the phrases that its messages share."""

from collections.abc import Iterable

from nofluke.core.remedies import Remedy, as_keywords, remedies_in


class NoflukeError(ValueError):
    """The question cannot be answered.

    Parameters
    ----------
    message : str
        Names the place and the remedy.

    Examples
    --------
    >>> from nofluke import compare
    >>> compare({"a": [1, 2], "b": [2, 4]}, design="runs", margin=-1)
    Traceback (most recent call last):
    nofluke.core.errors.NoflukeError: `margin` must be at least 0, not -1.
    """

    def __init__(self, message: str) -> None:
        # Data without a file's name are "the table", which often opens the sentence.
        self._marked = "T" + message[1:] if message.startswith("the table") else message
        super().__init__(as_keywords(self._marked))


def marked(error: NoflukeError) -> str:
    """The message with its options still as data, to quote in another or to spell as flags."""
    return error._marked


def remedies_of(error: NoflukeError) -> tuple[Remedy, ...]:
    return remedies_in(error._marked)


def listing(names: Iterable[object], *, most: int = 6, last: str = "and") -> str:
    """Join names as prose: 'a, b and c', or 'a, b and 7 more' when there are over `most`."""
    words = [str(name) for name in names]
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1:,} more"]
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {last} {words[-1]}"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """'1 run', '1,200 runs'."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
