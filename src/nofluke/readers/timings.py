"""The JSON of hyperfine, pytest-benchmark and Google Benchmark. Each timing is a run."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from nofluke.core.errors import NoflukeError, listing
from nofluke.core.results import Caveat
from nofluke.readers.columns import columns_of, table_of
from nofluke.readers.formats import File, expecting_fields
from nofluke.readers.json_text import parse_json
from nofluke.table import Hints, Table

Record = Mapping[str, Any]

_HYPERFINE = re.compile(
    r""""results"\s*:\s*\[(?=.*"command")(?=.*"stddev")(?=.*"(times|user)")""", re.DOTALL
)
_PYTEST = re.compile(r'''"benchmarks"\s*:\s*\[.*?"stats"\s*:\s*\{[^{}]*"rounds"''', re.DOTALL)
_GOOGLE = re.compile(r'"benchmarks"\s*:\s*\[.*?"cpu_time"\s*:[^{}]*"time_unit"', re.DOTALL)
_SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}


def owns(file: File) -> bool:
    head = file.text.head
    return head.lstrip()[:1] == "{" and any(
        own.search(head) for own in (_HYPERFINE, _PYTEST, _GOOGLE)
    )


def read(file: File) -> Table:
    document = parse_json(file.text.whole.encode(), file.source)
    with expecting_fields(file.source, "file of timings"):
        if "benchmarks" in document and _GOOGLE.search(file.text.head):
            return _google_benchmark(document["benchmarks"], file)
        if "benchmarks" in document:
            return _pytest_benchmark(document["benchmarks"], file)
        return _hyperfine(document["results"], file.source)


def _hyperfine(results: Sequence[Record], source: str) -> Table:
    """A command that fails is often quick, so its time is no score."""
    timed, failures, commands = [], [], []
    for result in results:
        times, codes = result.get("times") or [], result.get("exit_codes") or []
        failed = {run for run, code in enumerate(codes) if code not in (0, "0")}
        kept = [time for run, time in enumerate(times) if run not in failed]
        commands += [result["command"]] * len(failed)
        if failed:
            failures.append(f"{len(failed)} of {len(codes)} runs of {result['command']!r}")
        if failed and not kept:
            raise NoflukeError(
                f"In {source}, {failures[-1]} failed, which leaves it no timings. Mend the "
                "command or, if its exit code is expected, end it with '|| true'."
            )
        timed.append(({"command": result["command"]}, kept, result, len(times or codes) or None))
    table = _table(timed, {"model": "command"}, source)
    message = (
        f"Left out the timings that ended with a failing exit code: {listing(failures, most=4)}."
    )
    if not failures:
        return table
    unfinished = table.frame.clear(len(commands)).with_columns(command=pl.Series(commands))
    return replace(table, failed=unfinished).noting(Caveat(code="unfinished_runs", message=message))


def _pytest_benchmark(benchmarks: Sequence[Record], file: File) -> Table:
    """One file sets its benchmarks against each other. Several are versions of one suite."""
    counts = Counter(benchmark["name"] for benchmark in benchmarks)
    timed = []
    for benchmark in benchmarks:
        stats = benchmark["stats"]
        name = benchmark["name" if counts[benchmark["name"]] == 1 else "fullname"]
        labels = {"benchmark": name, "group": benchmark.get("group") or "none"}
        timed.append((labels, stats.get("data") or [], stats, stats["rounds"]))
    if file.rivals:
        return _table(timed, {"dataset": "benchmark"}, file.source)
    return _table(timed, {"model": "benchmark"}, file.source).hinting(choose_one=("group",))


def _google_benchmark(records: Sequence[Record], file: File) -> Table:
    """A record is one repetition, or an aggregate of them such as their mean."""
    by_name: dict[str, list[Record]] = {}
    for record in records:
        name = record.get("run_name", record["name"])
        if record.get("error_occurred") or record.get("skipped"):
            raise NoflukeError(
                f"In {file.source}, {name} failed or was skipped. Mend it, or filter it out."
            )
        if "real_time" in record:  # a fit of complexity has no time
            by_name.setdefault(name, []).append(record)
    timed = []
    for name, own in by_name.items():
        seconds = [
            (r.get("aggregate_name"), r["real_time"] * _SECONDS[r["time_unit"]]) for r in own
        ]
        times = [time for aggregate, time in seconds if not aggregate]
        stats = {str(aggregate): time for aggregate, time in seconds}
        timed.append(({"benchmark": name}, times, stats, own[0].get("repetitions")))
    return _table(timed, {"dataset" if file.rivals else "model": "benchmark"}, file.source)


def _table(
    timed: Sequence[tuple[Record, Sequence[float], Record, int | None]],
    roles: Mapping[str, str],
    source: str,
) -> Table:
    """From each thing's labels, timings, summary and number of runs."""
    if has_runs := all(times for _, times, _, _ in timed):
        roles = {**roles, "run": "run"}
        rows = [
            {**labels, "run": run, "seconds": time}
            for labels, times, _, _ in timed
            for run, time in enumerate(times, start=1)
        ]
    else:
        rows = [
            {**labels, "seconds": stats["mean"], "sd": stats["stddev"], **({"n": n} if n else {})}
            for labels, _, stats, n in timed
        ]
    hints = Hints(
        roles=roles,
        scores=("seconds",),
        higher_is_better={"seconds": False},
        design="runs" if has_runs else None,
    )
    return table_of(columns_of(rows).items(), source, hints=hints)
