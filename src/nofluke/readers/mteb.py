"""MTEB's results on one task, where it has subsets such as languages."""

import re
from collections.abc import Mapping
from typing import Any

from nofluke.columns.vocabulary import is_part

_LANGUAGES = re.compile(r"[a-z]{2,3}(-[A-Za-z]{2,4}|_[A-Z][a-z]{3})*")


def subset_rows(data: Mapping[str, Any]) -> list[dict[str, Any]]:
    """A row for each subset, with the fields of a task that has none. Empty for other documents."""
    rows: dict[str, dict[str, Any]] = {}
    for split, scores in data.items() if "mteb_version" in data else ():
        if is_part(split) and isinstance(scores, Mapping):
            for name, own in scores.items():
                # max and dot are similarities, whose scores stand where a subset's would.
                is_subset = _LANGUAGES.fullmatch(name) and name not in ("max", "dot")
                if is_subset and isinstance(own, Mapping):
                    rows.setdefault(name, {"subset": name})[split] = own
    loose = {name: value for name, value in data.items() if isinstance(value, str)}
    return [loose | row for row in rows.values()]
