"""Parse JSON within the limit on nesting. A bare NaN, which Python's tools write, is accepted."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from nofluke.core.errors import NoflukeError
from nofluke.core.limits import JSON_DEPTH
from nofluke.readers.content import open_log

Pairs = list[tuple[str, Any]]
_OTHER_BYTES = bytes(set(range(256)) - set(b'"[]{}'))
_CHUNK = 2**20


def parse_json(
    content: bytes, source: str, *, line: int = 1, build: Callable[[Pairs], Any] | None = None
) -> Any:
    """`line` is where the content starts in its file; `build` makes each object from its pairs."""
    check_depth(content, source)
    try:
        return json.loads(content, object_pairs_hook=build)
    except json.JSONDecodeError as error:
        place, cause = f"{source}, line {line + error.lineno - 1}", error.msg.removesuffix(" at")
    except ValueError as error:
        place, cause = source, str(error)
    raise NoflukeError(f"{place} cannot be read as JSON: {cause}. Mend it, or write it again.")


def parse_lines(lines: Iterable[bytes], source: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each record of JSON Lines, with its line number."""
    for number, line in enumerate(lines, start=1):
        if line := line.strip():
            record = parse_json(line, source, line=number)
            if not isinstance(record, dict):
                raise NoflukeError(
                    f'{source}, line {number} is not a record. Write one {{"name": value}} a line.'
                )
            yield number, record


def without_repeats(pairs: Pairs) -> dict[str, Any]:
    """JSON's own rule, that the last value of a key wins, would lose scores silently."""
    built = dict(pairs)
    if len(built) < len(pairs):
        key, _ = Counter(key for key, _ in pairs).most_common(1)[0]
        raise ValueError(f"an object has the key {key!r} twice")
    return built


def check_depth(content: bytes, source: str) -> None:
    if content.count(b"[") + content.count(b"{") <= JSON_DEPTH.most:
        return
    marks = re.sub(rb"\\.", b"", content).translate(None, _OTHER_BYTES)
    depth, quoted = 0, False
    for start in range(0, len(marks), _CHUNK):
        chunk = np.frombuffer(marks[start : start + _CHUNK], dtype=np.uint8)
        inside = np.logical_xor.accumulate(chunk == ord('"')) ^ quoted
        steps = np.isin(chunk, list(b"[{")).astype(np.int64) - np.isin(chunk, list(b"]}"))
        depths = depth + np.cumsum(steps * ~inside)
        JSON_DEPTH.check(int(depths.max()), source)
        depth, quoted = int(depths[-1]), bool(inside[-1])


def json_in(path: Path) -> Any:
    with open_log(path) as file:
        return parse_json(file.read(), path.name)
