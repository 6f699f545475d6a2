"""`Arcs`: the sorted CSR that holds the structure of a `GraphSet`."""

from functools import reduce
from operator import or_
from typing import Any

import numpy as np

from tellapart.graphs import arc_kernels
from tellapart.graphs.labels import Labels
from tellapart.runtime.arrays import Floats, Indices, frozen, owners_of
from tellapart.runtime.threads import map_chunks, weighted_chunks

NO_CODES: Indices = frozen(np.empty(0, np.int32))
"""What kernels are given in place of the codes of unlabelled items."""

_FEW_ARCS = 2**14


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
        hints = np.empty(arc_kernels.HINTS, np.int32)
        return arc_kernels.inspect(indptr, indices, codes, start, stop, upward, hints)

    if len(indices) < _FEW_ARCS:
        flags, balance = inspect(0, len(indptr) - 1)
    else:
        found, surpluses = zip(*map_chunks(inspect, weighted_chunks(indptr, 4)), strict=True)
        flags, balance = reduce(or_, found), sum(surpluses)
    return int(flags | arc_kernels.ONE_WAY * (balance != 0))
