"""Chunks of work on all cores.

A pool lives for one call, because a pool that outlives a fork hangs. Chunks last tens of
milliseconds at the most, because Ctrl-C waits for a kernel to return.
"""

import contextvars
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, Self, TypeVar

import numpy as np

from tellapart.runtime.arrays import Array
from tellapart.runtime.limits import limits, thread_limit
from tellapart.runtime.progress import Progress

Chunk = tuple[int, int]
_Result = TypeVar("_Result")

_SERIAL_WORK = 2**16
_CHUNK_WORK = 2**22


def even_chunks(count: int, cost: float = 1) -> list[Chunk]:
    """Cut ``range(count)`` into chunks, given the operations (nanoseconds, roughly) an item."""
    pieces = min(count, _pieces(count * cost))
    if pieces <= 1:
        return [(0, count)] if count else []
    return list(pairwise(count * piece // pieces for piece in range(pieces + 1)))


def weighted_chunks(offsets: Array, cost: float = 1) -> list[Chunk]:
    """Cut items into chunks, where item ``i`` takes ``cost * (offsets[i + 1] - offsets[i])``."""
    count = len(offsets) - 1
    pieces = min(count, _pieces(cost * (offsets.item(-1) + count)))
    if pieces <= 1:
        return [(0, count)] if count else []
    marks = (np.arange(1, pieces) * (float(offsets[-1]) / pieces)).astype(offsets.dtype)
    return list(pairwise(sorted({0, *offsets.searchsorted(marks).tolist(), count})))


def serial_chunks(count: int) -> list[Chunk]:
    """Cut ``range(count)`` for a loop that must run in order, so that Ctrl-C can stop it."""
    return [(start, min(start + _CHUNK_WORK, count)) for start in range(0, count, _CHUNK_WORK)]


def _pieces(work: float) -> int:
    if work < 2 * _SERIAL_WORK:
        return 1
    return int(max(min(work / _SERIAL_WORK, 2 * thread_limit()), work / _CHUNK_WORK))


class Workers:
    """Threads for several `map` calls in a row. They start only if some call has work to share."""

    def __init__(self) -> None:
        self._pool: ThreadPoolExecutor | None = None

    def map(
        self,
        function: Callable[[int, int], _Result],
        chunks: Sequence[Chunk],
        progress: Progress | None = None,
    ) -> list[_Result]:
        """Return ``function(start, stop)`` for each chunk, in order. The caller works too."""
        results: list[Any] = [None] * len(chunks)
        pending = iter(range(len(chunks)))
        failed = threading.Event()

        def work() -> None:
            try:
                for index in pending:
                    if failed.is_set():
                        return
                    start, stop = chunks[index]
                    results[index] = function(start, stop)
                    if progress is not None:
                        progress.advance(stop - start)
            except BaseException:
                failed.set()
                raise

        threads = thread_limit()
        if min(threads, len(chunks)) <= 1:
            work()
            return results
        if self._pool is None:
            self._pool = ThreadPoolExecutor(threads - 1, "tellapart")
        with limits(threads=1):  # Nested calls stay on the thread that makes them.
            helpers = [
                self._pool.submit(contextvars.copy_context().run, work)
                for _ in range(min(threads, len(chunks)) - 1)
            ]
            work()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
        return results

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._pool is not None:
            self._pool.shutdown(cancel_futures=True)


def map_chunks(
    function: Callable[[int, int], _Result], chunks: Sequence[Chunk], description: str = "Working"
) -> list[_Result]:
    """Return ``function(start, stop)`` for each chunk, on all cores, with progress if slow."""
    if len(chunks) <= 1:
        return [function(*chunk) for chunk in chunks]
    with Progress(description, chunks[-1][1] - chunks[0][0]) as progress, Workers() as workers:
        return workers.map(function, chunks, progress)
