"""The order in which a large graph is eliminated, and the size of the factor that results."""

import math
from functools import partial
from typing import TypeAlias

import numpy as np

from tellapart.features import ordering_kernels as kernels
from tellapart.features.costs import STEP_BUDGET, Cost, run_in_steps
from tellapart.features.simple import simplified
from tellapart.graphs.building import from_edges
from tellapart.graphs.counting import count_keys
from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.arrays import Array, Indices, Integers, frozen, offsets_of, owners_of
from tellapart.runtime.limits import memory_limit, require_indexable, work_limit
from tellapart.runtime.progress import Progress

Pattern: TypeAlias = tuple[Indices, Indices]

_MINOR_NODES = 50_000
"""A factor passes the default limit on work if half of this many nodes end up in one clique."""
_MINOR_EDGES = 32  # For each node. More would only slow its ordering.
_NO_ROWS: Indices = np.empty(0, np.int32)


class Ordering:
    """An elimination order of one undirected graph, whose pattern may hold further pairs.

    Ordering stops as soon as the factor is known to pass a limit, or ``most_operations``. `cost`
    is then only the part found so far, `complete` is False, and nothing else is defined.

    Attributes
    ----------
    order, steps
        The node of each step, and the step of each node.
    starts
        Where each step's column begins in the factor.
    roots, paths
        For each step, the last step of its component, and the work of a solve from it, in entries.
    """

    def __init__(
        self, graph: GraphSet, pairs: Indices | None = None, most_operations: float = math.inf
    ) -> None:
        size, arcs = graph.num_nodes, graph.arcs
        pattern = simplified(graph).indptr, simplified(graph).indices
        if pairs is not None or (arcs.weights is not None and not arcs.weights.all()):
            ends = np.stack([arcs.tails(), arcs.indices], axis=1)
            ends = ends if arcs.weights is None else ends[arcs.weights != 0]
            pattern = _pattern(ends if pairs is None else np.concatenate([ends, pairs]), size)
        self._size, self._most = size, min(most_operations, work_limit())
        # A hopeless graph takes long to order. Its minors are easier, and often hopeless too.
        large = size > 3 * _MINOR_NODES and len(pattern[1]) / 2 - size > _MINOR_NODES
        order = None if large and self._order(_minor(pattern)) is None else self._order(pattern)
        self.complete = order is not None
        if order is None:
            return
        self.order = frozen(order)
        self.steps = np.empty(size, np.int32)
        self.steps[self.order] = np.arange(size)
        self._pattern = pattern
        lengths = np.zeros(size, np.int64)
        parents = self._fill(lengths, _NO_ROWS)
        self.starts: Integers = np.concatenate([[0], lengths.cumsum()])
        self.roots, self.paths = np.empty(size, np.int32), np.empty(size, np.int64)
        kernels.climb(parents, lengths, self.roots, self.paths)
        self.cost = self._cost(float(np.square(lengths, dtype=float).sum()), int(self.starts[-1]))

    def rows(self) -> Indices:
        """Return the later neighbors of each step, sorted, column after column."""
        rows = np.empty(self.starts[-1], np.int32)
        self._fill(self.starts[:-1].copy(), rows)
        return rows

    def _cost(self, squares: float, entries: int) -> Cost:
        """Return the cost of a factor in floats, with the resistances on its pattern."""
        return Cost(
            0.4 * squares + 40.0 * entries + 100.0 * self._size, 12.0 * entries + 200.0 * self._size
        )

    def _fill(self, cursors: Integers, rows: Indices) -> Indices:
        parents, marks = np.full((2, self._size), -1, np.int32)
        graph = (*self._pattern, self.order, self.steps)
        fill = partial(kernels.fill_pattern, graph, parents, marks, cursors, rows)
        run_in_steps(fill, self._size, "Planning the factor")
        result: Indices = parents
        return result

    def _order(self, pattern: Pattern) -> Indices | None:
        # A hub's list would be read at each neighbor's turn, so hubs simply go last.
        indptr, indices = pattern
        is_hub = np.diff(indptr) > 10 * math.sqrt(len(indptr) - 1)
        if not is_hub.any():
            return self._minimum_degree(indptr, indices)
        others, tails = np.flatnonzero(~is_hub), owners_of(indptr)
        kept, places = ~(is_hub[tails] | is_hub[indices]), (~is_hub).cumsum(dtype=np.int32) - 1
        indptr = offsets_of(count_keys(places[tails[kept]], len(others)))
        order = self._minimum_degree(indptr, places[indices[kept]])
        if order is None:
            return None
        return np.append(others[order], np.flatnonzero(is_hub)).astype(np.int32)

    def _minimum_degree(self, indptr: Array, indices: Array) -> Indices | None:
        size = len(indptr) - 1
        records = np.zeros((size + 1, kernels.COLUMNS), np.int32)
        records[:size, kernels.START], records[:size, kernels.LAST] = indptr[:-1], np.arange(size)
        records[:size, kernels.LENGTH] = records[:size, kernels.DEGREE] = np.diff(indptr)
        records[:, kernels.WEIGHT], records[:, kernels.MEMBER] = 1, -1
        heads, buckets = np.full((2, size + 1), -1, np.int32)
        counters, order = np.zeros(6, np.int64), np.empty(size, np.int32)
        pool, counters[kernels.FREE], squares = indices.astype(np.int32), len(indices), 0.0
        with Progress("Ordering nodes", size) as progress:
            while (done := int(counters[kernels.DONE])) < size:
                if counters[kernels.FREE] + size > len(pool):
                    require_indexable(2 * len(pool) + 3 * size, "entries of an elimination order")
                    full, pool = pool, np.empty(2 * len(pool) + size, np.int32)
                    pool[: len(full)] = full
                squares += kernels.minimum_degree(
                    records, pool, heads, buckets, counters, order, STEP_BUDGET // 4
                )
                progress.advance(int(counters[kernels.DONE]) - done)
                clique = int(counters[kernels.WIDEST])  # Whatever follows, it has to be factored.
                entries = max(int(counters[kernels.FILL]), clique * (clique - 1) // 2)
                self.cost = self._cost(max(squares, max(clique - 1, 0) ** 3 / 3), entries)
                if self.cost.operations > self._most or self.cost.memory > memory_limit():
                    return None
        return order


def ordering_of(graphs: GraphSet, graph: int) -> Ordering:
    """Return the ordering of one graph of a set, which keeps it for as long as the limits stay."""
    known, key = graphs.derived(_no_orderings), (graph, work_limit(), memory_limit())
    if key not in known:
        known[key] = Ordering(graphs[graph] if len(graphs) > 1 else graphs)
    return known[key]


def _no_orderings(graphs: GraphSet) -> dict[tuple[int, float, float], Ordering]:
    return {}


def _pattern(ends: Indices, size: int) -> Pattern:
    """Return the simple graph with these edges."""
    arcs = simplified(from_edges([size], ends[:, 0], ends[:, 1], undirected=True))
    return arcs.indptr, arcs.indices


def _minor(pattern: Pattern) -> Pattern:
    """Contract the graph into cells around its busiest nodes, and keep some edges between them."""
    indptr, indices = pattern
    size, random = len(indptr) - 1, np.random.default_rng(0)
    queue, cells = np.full((2, size), -1, np.int32)
    queue[:_MINOR_NODES] = (random.random(size) - np.diff(indptr)).argpartition(_MINOR_NODES)[
        :_MINOR_NODES
    ]
    cells[queue[:_MINOR_NODES]] = np.arange(_MINOR_NODES)
    kernels.grow_cells(indptr, indices, _MINOR_NODES, queue, cells)
    ends = np.stack([cells.repeat(np.diff(indptr)), cells[indices]], axis=1)
    ends = ends[(ends[:, 0] < ends[:, 1]) & (ends[:, 0] >= 0)]
    ends = ends[:: len(ends) // (_MINOR_EDGES * _MINOR_NODES) + 1]
    return _pattern(ends, _MINOR_NODES)
