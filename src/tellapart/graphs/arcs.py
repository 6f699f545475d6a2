"""`Arcs`: the sorted CSR that holds the structure of a `GraphSet`."""

from typing import Any

import numpy as np

from tellapart.graphs import arc_kernels
from tellapart.graphs.labels import Labels
from tellapart.runtime.arrays import Floats, Indices, frozen, offsets_of, owners_of
from tellapart.runtime.threads import map_chunks, serial_chunks, weighted_chunks

NO_CODES: Indices = frozen(np.empty(0, np.int32))
"""What kernels are given in place of the codes of unlabelled items."""

_COMPARISON_SORT_ROWS = 2**15


class Arcs:
    """Arcs sorted by tail, then head, then label code. All arrays are read-only.

    An undirected edge is two arcs, an undirected loop is one, and parallel edges repeat.

    Attributes
    ----------
    indptr, indices
        The arcs of node ``u`` point to ``indices[indptr[u]:indptr[u + 1]]``. Both are int32.
    labels, weights
        One an arc, or None. Weights are always part of the labels.
    directed
        Whether some arc lacks a reverse arc with an equal label.
    has_loops, has_parallel
        Whether some arc joins a node to itself, or the same nodes as another arc.
    """

    __slots__ = ("directed", "has_loops", "has_parallel", "indices", "indptr", "labels", "weights")

    def __init__(
        self,
        indptr: Indices,
        indices: Indices,
        labels: Labels | None = None,
        weights: Floats | None = None,
        flags: int | None = None,
    ) -> None:
        """Take ownership of valid, sorted arrays. ``flags`` spares inspecting them, if known."""
        self.indptr = frozen(indptr)
        self.indices = frozen(indices)
        self.labels = labels
        self.weights = None if weights is None else frozen(weights)
        if flags is None:
            flags = _inspect(indptr, indices, self.codes)
        self.directed = flags & arc_kernels.ONE_WAY != 0
        self.has_loops = flags & arc_kernels.LOOPS != 0
        self.has_parallel = flags & arc_kernels.PARALLEL != 0

    def __len__(self) -> int:
        return len(self.indices)

    def __reduce__(self) -> tuple[Any, ...]:
        return Arcs, (self.indptr, self.indices, self.labels, self.weights)

    @property
    def codes(self) -> Indices:
        """The label code of each arc; empty if there are no labels."""
        return NO_CODES if self.labels is None else self.labels.codes

    @property
    def simple(self) -> bool:
        """Whether the arcs make an undirected graph without loops or parallel edges."""
        return not (self.directed or self.has_loops or self.has_parallel)

    def tails(self) -> Indices:
        """Return the node that each arc starts at."""
        return owners_of(self.indptr)


def _inspect(indptr: Indices, indices: Indices, codes: Indices) -> int:
    """Return the flags of a sorted CSR."""

    def inspect(start: int, stop: int) -> Any:
        upward = np.empty((indptr.item(stop) - indptr.item(start), 3), np.int32)
        return arc_kernels.inspect(indptr, indices, codes, start, stop, upward)

    chunks = [(0, len(indptr) - 1)] if len(indices) < 2**14 else weighted_chunks(indptr, 16)
    flags = balance = 0
    for found, surplus in map_chunks(inspect, chunks):
        flags, balance = flags | found, balance + surplus
    return flags | arc_kernels.ONE_WAY * (balance != 0)


def count_keys(keys: Indices, size: int) -> Indices:
    """Return how often each of ``range(size)`` occurs, without a 64-bit copy of large keys."""
    if len(keys) <= _COMPARISON_SORT_ROWS:
        return np.bincount(keys, minlength=size).astype(np.int32)
    counts, keys = np.zeros(size, np.int32), frozen(np.ascontiguousarray(keys).view())
    for start, stop in serial_chunks(len(keys)):
        arc_kernels.count_keys(keys, start, stop, counts)
    return counts


def sort_order(*columns: tuple[Indices, int]) -> Indices:
    """Return the stable order of rows by ``(keys, number of keys)`` columns, the first leading.

    Large input takes linear time.
    """
    length = len(columns[0][0])
    if length <= _COMPARISON_SORT_ROWS:
        return np.lexsort([keys for keys, _ in reversed(columns)]).astype(np.int32)
    order: Indices | None = None
    for keys, size in reversed(columns):
        cursors = offsets_of(count_keys(keys, size))
        rows = np.arange(length, dtype=np.int32) if order is None else order
        keys = frozen(np.ascontiguousarray(keys).view() if order is None else gather(keys, order))
        order = np.empty(length, np.int32)
        for start, stop in serial_chunks(length):
            arc_kernels.scatter(keys, rows, start, stop, cursors, order)
    assert order is not None
    return order


def gather(values: Indices, positions: Indices) -> Indices:
    """Return ``values[positions]``, in steps that Ctrl-C can come between."""
    if len(positions) <= _COMPARISON_SORT_ROWS:
        return values.take(positions)
    gathered = np.empty(len(positions), np.int32)
    for start, stop in serial_chunks(len(positions)):
        values.take(positions[start:stop], out=gathered[start:stop], mode="clip")
    return gathered
