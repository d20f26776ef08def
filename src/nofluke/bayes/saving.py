"""The saved form of whatever is updated batch by batch. Users store it, so it never changes.

A record's fields are its keys: renaming one needs a new `FORMAT_VERSION`, and a reader for the old.
"""

import dataclasses
import json
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from nofluke.core import checks
from nofluke.core.errors import NoflukeError, listing
from nofluke.core.results import plain

FORMAT_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class Saveable:
    kind: ClassVar[str]

    def to_json(self) -> str:
        """The prior and a summary of the data so far, from which `from_json` carries on.

        Examples
        --------
        >>> from nofluke.bayes import RatePosterior
        >>> json.loads(RatePosterior().update(12, 100).to_json())["errors"]
        12
        """
        return json.dumps({"format_version": FORMAT_VERSION, "kind": self.kind, **plain(self)})

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Read what `to_json` wrote.

        Parameters
        ----------
        text
            The JSON, saved from the same class.

        Examples
        --------
        >>> from nofluke.bayes import RatePosterior
        >>> RatePosterior.from_json(RatePosterior().update(12, 100).to_json()).n
        100
        """
        refusal = f"This is not a saved {cls.__name__}"
        try:
            saved = json.loads(text)
        except (TypeError, ValueError, RecursionError) as error:
            raise NoflukeError(f"{refusal}: {error}. Pass the text from to_json().") from None
        if not isinstance(saved, dict) or not isinstance(saved.get("format_version"), int):
            raise NoflukeError(f"{refusal}: it has no format_version. Save it with to_json().")
        if saved["format_version"] != FORMAT_VERSION:
            raise NoflukeError(
                f"This was saved in format {saved['format_version']!r}, and this nofluke reads "
                f"format {FORMAT_VERSION}. Upgrade nofluke."
            )
        if saved.get("kind") != cls.kind:
            raise NoflukeError(
                f"{refusal}: its kind is {saved.get('kind')!r}, not {cls.kind!r}. "
                "Read it with the class that wrote it."
            )
        names = [field.name for field in dataclasses.fields(cls)]
        if missing := [name for name in names if name not in saved]:
            raise NoflukeError(f"{refusal}: it lacks {listing(missing)}. Save it with to_json().")
        return cls(**{name: saved[name] for name in names})

    def _with_batch(self, n: int, **parts: int) -> Self:
        """For a record of counts: with those of `n` more items added."""
        totals: dict[str, Any] = {
            name: getattr(self, name) + count for name, count in counts_within(n, **parts).items()
        }
        return dataclasses.replace(self, **totals)

    def _store(self, **checked: object) -> None:
        """Replace arguments by their checked forms, so that equal records compare equal."""
        for name, value in checked.items():
            object.__setattr__(self, name, value)


def counts_within(n: object, **parts: object) -> dict[str, int]:
    """`n` and the counts that are parts of it, checked, by name."""
    counts = {name: checks.whole_number(count, name) for name, count in parts.items()}
    total = checks.whole_number(n, "n")
    if sum(counts.values()) > total:
        raise NoflukeError(
            f"{' + '.join(counts)} is {sum(counts.values()):,}, which is more than n, {total:,}."
        )
    return {**counts, "n": total}
