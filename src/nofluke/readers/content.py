"""From a path to its bytes, and from bytes to text."""

import gzip
import io
import math
import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO

from nofluke.core.errors import NoflukeError
from nofluke.core.limits import UNPACKED_BYTES

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_UNMARKED_UTF_16 = {0: ["utf_16_be"], 1: ["utf_16_le"]}  # by the place of the first NUL
_ENCODING_SAMPLE = 2**23
_CHUNK = 2**22
_REMEDY = "Save the table as CSV in UTF-8."
HEAD = 2**16  # bytes


def is_gzip(content: bytes) -> bool:
    return content.startswith(b"\x1f\x8b")


def gunzip(content: bytes, source: str) -> bytes:
    try:
        # The size that a gzip file states wraps round at 4 GiB, so it is counted, keeping nothing.
        with gzip.GzipFile(fileobj=io.BytesIO(content)) as stream:
            size = 0
            while chunk := stream.read(_CHUNK):
                UNPACKED_BYTES.check(size := size + len(chunk), source)
        return gzip.decompress(content)
    except (OSError, EOFError, zlib.error) as error:
        raise damaged(source, "gzip file", error) from None


def open_binary(path: Path) -> IO[bytes]:
    try:
        return path.open("rb")
    except FileNotFoundError:
        raise NoflukeError(f"There is no file or folder {path}. Check the path.") from None
    except OSError as error:
        raise NoflukeError(f"Cannot read {path}: {error.strerror}.") from None


def open_log(path: Path) -> IO[bytes]:
    if path.suffix.lower() != ".gz":
        return open_binary(path)
    with open_binary(path) as file:
        return io.BytesIO(gunzip(file.read(), path.name))


def without_packed_copies(files: list[Path]) -> list[Path]:
    """A file beside its own gzip is one result, not two."""
    copies = {file.with_name(f"{file.name}.gz") for file in files}
    return [file for file in files if file not in copies]


@dataclass(frozen=True, eq=False)
class Text:
    """A file's text. It is decoded on demand, since polars reads a long table from the bytes."""

    content: bytes
    encoding: str
    source: str

    @cached_property
    def head(self) -> str:
        return self.content[:HEAD].decode(self.encoding, errors="replace")

    @cached_property
    def whole(self) -> str:
        try:
            return self.content.decode(self.encoding)
        except UnicodeDecodeError as error:
            line = self.content.count(b"\n", 0, error.start) + 1
            raise NoflukeError(
                f"{self.source}, line {line} is not in {self.encoding}, as the start is. {_REMEDY}"
            ) from None

    @cached_property
    def utf8(self) -> bytes:
        return self.content if self.encoding == "utf-8" else self.whole.encode()


def as_text(content: bytes, source: str) -> Text:
    from charset_normalizer import from_bytes

    sample = content[:_ENCODING_SAMPLE]
    if len(sample) < len(content):
        sample = sample.rstrip(bytes(range(128, 256)))  # not half a character
    encodings = _UNMARKED_UTF_16.get(content[:2].find(0), _ENCODINGS)
    fitting = from_bytes(sample, cp_isolation=encodings, threshold=math.inf)
    # Unicode wins wherever it fits: a table has too little prose to tell encodings apart by.
    found = min(fitting, key=lambda match: match.encoding == "cp1252", default=None)
    if found is None or "\0" in str(found)[:HEAD]:
        problem = "holds NUL bytes or other control bytes, unlike text"
        raise NoflukeError(f"{source} {problem}. {_REMEDY}")
    encoding = found.encoding.replace("_", "-")
    return Text(content, "utf-8-sig" if found.bom and encoding == "utf-8" else encoding, source)


def damaged(source: str, kind: str, error: BaseException) -> NoflukeError:
    cause = str(error).strip().partition("\n")[0].rstrip(".")
    return NoflukeError(f"{source} is not a readable {kind}: {cause}. Save or copy it again.")
