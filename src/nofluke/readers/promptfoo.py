"""promptfoo's results, as JSON or JSON Lines. A model is a provider with a prompt."""

import json
import re
import zlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nofluke.core.errors import counted
from nofluke.core.remedies import option, options
from nofluke.core.results import Caveat
from nofluke.readers.columns import columns_of, table_of
from nofluke.readers.content import open_log
from nofluke.readers.formats import suffix_of
from nofluke.readers.json_text import json_in, parse_lines
from nofluke.readers.tree import short_names
from nofluke.table import Hints, Table

Result = dict[str, Any]

_ERROR = 2  # the failureReason of a call that failed, rather than an assertion
_ROLES = {"model": "model", "item": "test", "sample": "repeat", "score": "success"}


def owns(path: Path, head: bytes) -> bool:
    is_whole = re.match(rb'\s*\{\s*"evalId"[^{]*"results"\s*:\s*\{', head)
    return bool(is_whole) or (b'"promptIdx"' in head and b'"testIdx"' in head)


def read(paths: Sequence[Path], source: str) -> Table:
    files = zip(short_names(paths), map(_results, paths), strict=True)
    results = [(name, result) for name, own in files for result in own]
    rows, seen = [], Counter[tuple[str, str]]()
    for model, (_, result) in zip(_models(results), results, strict=True):
        seen[model, (test := _test(result))] += 1
        keys = {"model": model, "test": test, "repeat": seen[model, test]}
        scores = {name: result.get(name) for name in ("success", "score", "latencyMs", "cost")}
        failed = {"errored": result.get("failureReason") == _ERROR}
        rows.append((result.get("namedScores") or {}) | keys | scores | failed)
    columns = columns_of(rows)
    hints = Hints(
        roles=_ROLES,
        scores=tuple(
            name for name in columns if name not in ("model", "test", "repeat", "errored")
        ),
        higher_is_better={"success": True, "score": True},
        design="items",
        is_log=True,
    )
    table = table_of(columns.items(), source, hints=hints, paths=paths)
    if not (errors := sum(columns["errored"])):
        return table
    without = options({"where": {"errored": "false"}})
    message = (
        f"{counted(errors, 'call')} ended in an error, which promptfoo scores as a failure. To "
        f"leave those tests out, pass {without} and {option('missing', 'drop')}."
    )
    return table.noting(Caveat(code="errors_scored_zero", message=message))


def _results(path: Path) -> list[Result]:
    if suffix_of(path) == ".jsonl":
        with open_log(path) as file:
            return [result for _, result in parse_lines(file, path.name)]
    found = json_in(path)
    while isinstance(found, dict):
        found = found["results"]
    return list(found)


def _models(results: Sequence[tuple[str, Result]]) -> list[str]:
    """Provider, prompt, file and column, as far as it takes to tell the columns apart."""
    parts = [
        (
            result["provider"].get("label") or result["provider"]["id"],
            " ".join((result["prompt"].get("label") or result["prompt"]["raw"]).split())[:40],
            file,
            f"column {result['promptIdx'] + 1}",
        )
        for file, result in results
    ]
    kinds, kept = set(parts), list[int]()
    for place in range(4):
        before, after = (
            {tuple(k[at] for at in own) for k in kinds} for own in (kept, [*kept, place])
        )
        kept += [place] * (len(after) > len(before))
    return [" / ".join(part[at] for at in kept or [0]) for part in parts]


def _test(result: Result) -> str:
    """By its content: repeats of a test have different indexes, and so may other files."""
    case: Result = result.get("testCase") or {}
    given = {
        k: v for k, v in (case.get("vars") or result.get("vars") or {}).items() if k[:2] != "__"
    }
    content = json.dumps([given, case.get("description"), case.get("assert")], sort_keys=True)
    name = case.get("description") or " ".join(map(str, given.values()))
    return f"{' '.join(name.split())[:40]} #{zlib.crc32(content.encode()):08x}"
