"""One of the several scores or slices that a call asks for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from nofluke.columns.request import Slice
from nofluke.core.errors import listing
from nofluke.core.results import Caveat
from nofluke.designs.build import Reading
from nofluke.inference.study import Study


@dataclass(frozen=True, kw_only=True, eq=False)
class Part:
    name: str
    score: str  # the slices of one score share it
    slice: Slice | None
    reading: Reading
    margin: float | None

    @property
    def study(self) -> Study:
        return self.reading.study


def merged_caveats(by_part: Mapping[str, Sequence[Caveat]]) -> tuple[Caveat, ...]:
    """One caveat for each code, which names its parts unless they all have the same one."""
    kinds: dict[str | Caveat, dict[str, list[Caveat]]] = {}
    for name, caveats in by_part.items():
        for caveat in caveats:
            is_shared = all(caveat in own for own in by_part.values())
            kinds.setdefault(caveat if is_shared else caveat.code, {}).setdefault(name, []).append(
                caveat
            )
    found: list[Caveat] = []
    for having in kinds.values():
        first, *rest = having
        examples = list(dict.fromkeys(having[first]))
        is_same = all(having[name] == having[first] for name in rest)
        if is_same and len(having) == len(by_part):
            found += examples
            continue
        where, likewise = listing(having if is_same else [first], most=4), listing(rest, most=4)
        ending = "" if is_same else f" Likewise in {likewise}."
        found.append(
            Caveat(code=examples[0].code, message=f"In {where}: {examples[0].message}{ending}")
        )
    return tuple(found)
