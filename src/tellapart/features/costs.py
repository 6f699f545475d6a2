"""What a feature will cost, and how its work is shared among threads."""

import threading
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from tellapart.runtime.arrays import Array, Floats
from tellapart.runtime.limits import require_memory, require_work, thread_limit
from tellapart.runtime.progress import Progress
from tellapart.runtime.threads import Chunk, Workers, even_chunks

STEP_BUDGET = 2**23
"""The operations of one call of a kernel that can pause, so that Ctrl-C can come between."""

_Result = TypeVar("_Result")
_Scratch = TypeVar("_Scratch")


class Cost(NamedTuple):
    """An estimate made before a job runs.

    Attributes
    ----------
    operations
        Steps of about a nanosecond each on one core.
    memory
        Bytes, the result included.
    """

    operations: float
    memory: float

    def require(self, what: str, advice: str) -> None:
        """Refuse the job if it would pass a limit."""
        require_memory(self.memory, what, advice)
        require_work(self.operations, what, advice)


class PerThread(Generic[_Scratch]):
    """Scratch space that each thread makes once, so that a chunk costs only what it touches."""

    def __init__(self, make: Callable[[], _Scratch]) -> None:
        self._make = make
        self.made: dict[int, _Scratch] = {}

    def get(self) -> _Scratch:
        """Return the calling thread's scratch space."""
        thread = threading.get_ident()
        if thread not in self.made:
            self.made[thread] = self._make()
        return self.made[thread]


def spread_sample(count: int, samples: int) -> Array:
    """Return the middles of equal parts of a range, whose ends tend to hold the unusual items."""
    return np.arange(1, 2 * samples, 2) * count // (2 * samples)


def chunks_by_cost(offsets: Array, costs: Floats) -> list[Chunk]:
    """Cut ``range(offsets[-1])`` evenly, given the operations for each whole segment of it."""
    count, total = int(offsets[-1]), float(costs.sum())
    pieces = len(even_chunks(count, total / max(count, 1)))
    if pieces <= 1:
        return [(0, count)] if count else []
    marks = np.interp(
        np.arange(1, pieces) * (total / pieces), np.append(0, costs.cumsum()), offsets
    )
    return list(pairwise(sorted({0, *marks.astype(np.int64).tolist(), count})))


def run_in_steps(kernel: Callable[[int, int], int], count: int, description: str) -> bool:
    """Call ``kernel(start, budget)`` until it returns ``count``, or a negative failure."""
    start = kernel(0, STEP_BUDGET)
    if 0 <= start < count:
        with Progress(description, count - start) as progress:
            while 0 <= start < count:
                start, before = kernel(start, STEP_BUDGET), start
                progress.advance(start - before)
    return start >= 0


def map_in_order(
    function: Callable[[int], _Result], count: int, description: str
) -> Iterator[_Result]:
    """Yield ``function(i)`` for ``i`` in ``range(count)``, holding one result for each thread.

    Floats that are added up in this order do not depend on the number of threads.
    """
    threads = thread_limit()
    with Progress(description, count) as progress, Workers() as workers:
        for first in range(0, count, threads):
            wave = list(pairwise(range(first, min(first + threads, count) + 1)))
            yield from workers.map(lambda item, _: function(item), wave, progress)
