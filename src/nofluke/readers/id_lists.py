"""JSON that lists the ids of the items solved, a file a model, as SWE-bench writes it."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nofluke.core.errors import NoflukeError
from nofluke.core.results import Guess
from nofluke.readers.columns import table_of
from nofluke.readers.json_text import json_in
from nofluke.readers.several import stack
from nofluke.readers.tree import levels_of
from nofluke.table import Hints, Table

_ENDING = "(?:_ids|_instances)?"
_SOLVED = re.compile(f"(resolved|solved|passed){_ENDING}")
# With one of these, a file names its failures too.
_TRIED = re.compile(f"(unresolved|unsolved|failed|submitted|completed|generated){_ENDING}")
_NOT_RUN = "incomplete_ids"
_OPENING = rf'"(?:{_SOLVED.pattern}|{_TRIED.pattern}|no_generation)"\s*:\s*\[\s*["\]]'.encode()


def owns(path: Path, head: bytes) -> bool:
    if not re.match(rb"\s*\{", head) or not re.search(_OPENING, head):
        return False
    try:
        return any(map(_SOLVED.fullmatch, _lists(path)))
    except NoflukeError:
        return False  # JSON Lines, or a fault that the reader of JSON will name


def read(paths: Sequence[Path], source: str) -> Table:
    files = [_lists(path) for path in paths]
    own = [_listed(lists) for lists in files]
    complete = [any(map(_TRIED.fullmatch, lists)) for lists in files]
    everyones = set().union(*own)
    key = next(filter(None, map(_SOLVED.fullmatch, files[0])))[1]
    hints = Hints(roles={"item": "item", "score": key}, design="items")
    tables = []
    for path, lists, listed, is_complete in zip(paths, files, own, complete, strict=True):
        solved = {item for name in lists if _SOLVED.fullmatch(name) for item in lists[name]}
        items = sorted(listed if is_complete else everyones)
        columns = {"item": items, key: [item in solved for item in items]}
        tables.append(table_of(columns.items(), str(path), hints=hints, paths=[path]))
    table = stack(tables, levels_of(paths, tables)) if len(tables) > 1 else tables[0]
    if any(complete):
        return table
    message = (
        f"The files list what was {key}, but not what was tried. Only the {len(everyones):,} items "
        "that some file names are counted, so every rate and gap is too large, though the order "
        'holds. Add all the ids to one file, as "submitted".'
    )
    return table.noting(
        Guess(
            code="unsolved_items_unknown",
            message=message,
            about="item",
            taken="those that some file names",
            remedy="a list of all the ids",
        )
    )


def _lists(path: Path) -> dict[str, list[str]]:
    document: dict[str, Any] = json_in(path)
    return {
        key: ids
        for key, ids in document.items()
        if isinstance(ids, list) and all(isinstance(each, str) for each in ids)
    }


def _listed(lists: dict[str, list[str]]) -> set[str]:
    """Lists such as unstopped_containers hold no items."""
    states = re.compile(r".*_ids|no_\w+|(with|install|reset|test)_\w+|applied")
    names = [n for n in lists if any(kind.fullmatch(n) for kind in (_SOLVED, _TRIED, states))]
    return {item for name in names if name != _NOT_RUN for item in lists[name]}
