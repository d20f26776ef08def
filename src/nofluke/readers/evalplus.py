"""EvalPlus's eval_results.json, and BigCodeBench's, which has the same form."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from nofluke.readers.columns import columns_of, table_of
from nofluke.readers.json_text import json_in
from nofluke.readers.tree import short_names
from nofluke.table import Hints, Table

_OPENING = rb'"eval"\s*:\s*\{\s*"[^"]+/\d+"\s*:\s*(\[\s*\{\s*"task_id"|\{\s*"nfiles")'
_PASSED = ("pass", "success")


def owns(path: Path, head: bytes) -> bool:
    return re.search(_OPENING, head) is not None


def read(paths: Sequence[Path], source: str) -> Table:
    benchmarks: dict[str, dict[Path, Any]] = defaultdict(dict)
    for path in paths:
        problems = json_in(path)["eval"]
        benchmarks[next(iter(problems)).partition("/")[0]][path] = problems
    rows = [
        {"model": re.sub(r"[._/]eval_results(\.json)?$", "", name), "benchmark": benchmark} | row
        for benchmark, files in benchmarks.items()
        for name, problems in zip(short_names(list(files)), files.values(), strict=True)
        for row in _samples(problems)
    ]
    columns = columns_of(rows)
    scores = tuple(name for name in ("plus", "base") if name in columns)
    hints = Hints(
        roles={"model": "model", "dataset": "benchmark", "item": "item", "sample": "sample"}
        | {"score": scores[0]},
        scores=scores,
        higher_is_better=dict.fromkeys(scores, True),
        design="items",
        is_log=True,
    )
    return table_of(columns.items(), source, hints=hints, paths=paths)


def _samples(problems: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for item, samples in problems.items():
        if isinstance(samples, dict):  # early versions have a list for each set of tests
            extra = samples["plus"] or [[None]] * len(samples["base"])
            statuses = [(a[0], b[0]) for a, b in zip(samples["base"], extra, strict=False)]
        else:
            statuses = [
                (s.get("status") or s["base_status"], s.get("plus_status")) for s in samples
            ]
        for sample, (base, plus) in enumerate(statuses):
            row = {"item": item, "sample": sample, "base": base in _PASSED}
            # A sample passes the plus benchmark only if it passes the base tests too.
            yield row | ({"plus": base in _PASSED and plus in _PASSED} if plus else {})
