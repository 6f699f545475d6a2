"""The order in which a large graph is eliminated, and the size of the factor that results."""

import math
from collections.abc import Callable
from functools import cached_property, partial

import numpy as np
from scipy.sparse import coo_array

from tellapart.features import ordering_kernels as kernels
from tellapart.features.costs import Cost
from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.arrays import Array, Indices, Integers, frozen
from tellapart.runtime.limits import memory_limit, work_limit
from tellapart.runtime.progress import Progress

_BUDGET = 2**23
_NO_ROWS: Indices = np.empty(0, np.int32)


def run_in_steps(kernel: Callable[[int, int], int], count: int, description: str) -> bool:
    """Call ``kernel(start, budget)`` until it returns ``count``, or a negative failure."""
    start = 0
    with Progress(description, count) as progress:
        while 0 <= start < count:
            start, before = kernel(start, _BUDGET), start
            progress.advance(start - before)
    return start >= 0


class Ordering:
    """An elimination order of one undirected graph, whose pattern may hold further pairs.

    Ordering stops as soon as the factor is known to pass a limit, or ``most_operations``. `cost`
    is then a lower bound, `complete` is False, and nothing else is defined.

    Attributes
    ----------
    order, steps
        The node of each step, and the step of each node.
    starts
        Where each step's column begins in the factor.
    roots, paths
        For each step, the last step of its component, and the entries that a solve from it reads.
    """

    def __init__(
        self, graph: GraphSet, pairs: Indices | None = None, most_operations: float = math.inf
    ) -> None:
        size, arcs = graph.num_nodes, graph.arcs
        ends = np.stack([arcs.tails(), arcs.indices])
        ends = ends[:, (ends[0] != ends[1]) & (True if arcs.weights is None else arcs.weights != 0)]
        if pairs is not None:
            ends = np.concatenate([ends, pairs.T, pairs.T[::-1]], axis=1)
        pattern = coo_array((np.ones(ends.shape[1], np.bool_), tuple(ends)), (size, size)).tocsr()
        self._size, self._most = size, min(most_operations, work_limit())
        # A hub's list would be read at each neighbor's turn, so hubs simply go last.
        is_hub = np.diff(pattern.indptr) > 10 * math.sqrt(size)
        others = np.flatnonzero(~is_hub)
        rest = pattern[others][:, others] if is_hub.any() else pattern
        order = self._minimum_degree(rest.indptr, rest.indices)
        self.complete = order is not None
        if order is None:
            return
        self.order = frozen(np.append(others[order], np.flatnonzero(is_hub)).astype(np.int32))
        self.steps = np.empty(size, np.int32)
        self.steps[self.order] = np.arange(size)
        self._pattern = pattern.indptr.astype(np.int32), pattern.indices.astype(np.int32)
        lengths = np.zeros(size, np.int64)
        parents = self._fill(lengths, _NO_ROWS)
        self.starts: Integers = np.concatenate([[0], lengths.cumsum()])
        self.roots, self.paths = np.empty(size, np.int32), np.empty(size, np.int64)
        kernels.climb(parents, lengths, self.roots, self.paths)
        self.cost = self._cost(float(np.square(lengths, dtype=float).sum()), int(self.starts[-1]))

    @cached_property
    def rows(self) -> Indices:
        """The later neighbors of each step, sorted, column after column."""
        rows = np.empty(self.starts[-1], np.int32)
        self._fill(self.starts[:-1].copy(), rows)
        return rows

    def _cost(self, squares: float, entries: int) -> Cost:
        """Return the cost of a factor in floats, with the resistances on its pattern."""
        return Cost(0.4 * squares + 40.0 * entries, 12.0 * entries + 200.0 * self._size)

    def _fill(self, cursors: Integers, rows: Indices) -> Indices:
        parents, marks = np.full((2, self._size), -1, np.int32)
        graph = (*self._pattern, self.order, self.steps)
        fill = partial(kernels.fill_pattern, graph, parents, marks, cursors, rows)
        run_in_steps(fill, self._size, "Planning the factor")
        result: Indices = parents
        return result

    def _minimum_degree(self, indptr: Array, indices: Array) -> Indices | None:
        size = len(indptr) - 1
        records = np.zeros((size + 1, kernels.COLUMNS), np.int64)
        records[:size, kernels.START], records[:size, kernels.LAST] = indptr[:-1], np.arange(size)
        records[:size, kernels.LENGTH] = records[:size, kernels.DEGREE] = np.diff(indptr)
        records[:, kernels.WEIGHT], records[:, kernels.MEMBER] = 1, -1
        heads, buckets = np.full((2, size + 1), -1, np.int32)
        counters, order = np.zeros(5, np.int64), np.empty(size, np.int32)
        pool, counters[kernels.FREE], squares = indices.astype(np.int32), len(indices), 0.0
        with Progress("Ordering nodes", size) as progress:
            while (done := int(counters[kernels.DONE])) < size:
                if counters[kernels.FREE] + size > len(pool):
                    pool = np.concatenate([pool, np.empty(len(pool) + size, np.int32)])
                squares += kernels.minimum_degree(
                    records, pool, heads, buckets, counters, order, _BUDGET
                )
                progress.advance(int(counters[kernels.DONE]) - done)
                self.cost = self._cost(squares, int(counters[kernels.FILL]))
                if self.cost.operations > self._most or self.cost.memory > memory_limit():
                    return None
        return order
