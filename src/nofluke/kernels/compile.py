"""Compile kernels, and run them in chunks on threads."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any, TypeVar, cast, overload

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from nofluke.core.progress import track

Function = TypeVar("Function", bound=Callable[..., Any])
Part = TypeVar("Part")

STEPS_A_CHUNK = 8_000_000  # some milliseconds of compiled work
_QUEUED_A_THREAD = 8


class _OptionalCache(FunctionCache):  # type: ignore[misc]
    """A full disk, or another user's files, cost a compilation and nothing more."""

    def load_overload(self, signature: object, context: object) -> object:
        # numba would first import its whole compiler, and a cached kernel needs only the runtime.
        rtsys.initialize(context)
        with suppress(OSError):
            return self._load_overload(signature, context)
        return None

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(**options: object) -> Callable[[Function], Function]: ...
def kernel(function: Function | None = None, /, **options: object) -> Any:
    """`@kernel`, or `@kernel(fastmath=...)` with numba's options: cached, and free of the GIL.

    Division by zero follows NumPy. The cache notices a change to the kernel's own file only.
    """
    if function is None:
        return partial(kernel, **options)
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    with suppress(RuntimeError):  # no folder can hold a cache
        compiled._cache = _OptionalCache(function)
    return cast(Function, compiled)


def chunk_size(steps_each: int) -> int:
    """How many tasks of this many steps make a chunk short enough for Ctrl-C to feel prompt."""
    return max(1, STEPS_A_CHUNK // max(1, steps_each))


def in_chunks(work: Callable[[int, int], Part], total: int, *, size: int, label: str) -> list[Part]:
    """`work(start, stop)` for each `size` tasks of `total`, on NUMBA_NUM_THREADS threads.

    The chunks and the order of their results are the same for any number of threads. An error or
    Ctrl-C waits only for the chunks that have started.
    """
    starts = range(0, total, size)
    stops = [min(start + size, total) for start in starts]
    threads = min(numba.config.NUMBA_NUM_THREADS, len(starts))
    if threads <= 1:
        return list(track(map(work, starts, stops), label, len(starts)))
    pool = ThreadPoolExecutor(threads)

    def finished() -> Iterator[Part]:
        # pool.map would queue every chunk at once, and a long queue is slow to cancel.
        submitted = (pool.submit(work, *chunk) for chunk in zip(starts, stops, strict=True))
        queue = deque(islice(submitted, _QUEUED_A_THREAD * threads))
        while queue:
            yield queue.popleft().result()
            queue.extend(islice(submitted, 1))

    try:
        return list(track(finished(), label, len(starts)))
    finally:
        pool.shutdown(cancel_futures=True)
