"""Long work in pieces, with progress."""

from collections.abc import Iterator

from nofluke.core.progress import track


def chunks(total: int, size: int, label: str) -> Iterator[slice]:
    """Consecutive slices of `range(total)`, of at most `size` each, but never empty."""
    starts = range(0, total, max(size, 1))
    for start in track(starts, label, len(starts)):
        yield slice(start, min(start + starts.step, total))
