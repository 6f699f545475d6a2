"""The diagonals of an operator's powers in one ring: planning, limits and threads."""

from functools import partial

import numpy as np

from tellapart.features import walk_kernels
from tellapart.features.arithmetic_kernels import LANES
from tellapart.features.costs import Cost, PerThread, chunks_by_cost
from tellapart.features.operators import STOCHASTIC, Matrix, walk_matrix
from tellapart.features.residues import FLOAT_RING, RESIDUE_SLOWDOWN
from tellapart.features.twins import first_twins
from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.arrays import Array, Floats, Indices
from tellapart.runtime.limits import require_memory, thread_limit
from tellapart.runtime.threads import even_chunks, map_chunks

_ADVICE = "use a smaller length, or tellapart.features.estimate_closed_walks"
_ONE_CALL = 2**17
_LARGE_GRAPH = _HUB_DEGREE = 512
_SAMPLES = 32
_CACHE_SLOWDOWNS = (4e3, 1e5, 1e6), (1, 3, 8)  # By the number of nodes in a ball.
_OWN_ORDER: Indices = np.empty(0, np.int32)


class Powers:
    """A plan for ``diag(S^k)`` up to a length, to be run in floats or modulo primes."""

    def __init__(self, graphs: GraphSet, length: int, operator: str) -> None:
        self.graphs, self.length, self.operator = graphs, length, operator
        nodes, arcs = graphs.num_nodes, len(graphs.arcs)
        self.what = f"closed walks of length {length:,} at {nodes:,} nodes"
        self._largest = nodes if len(graphs) <= 1 else int(graphs.sizes.max())
        self._order = _OWN_ORDER
        self._twins: Indices | None = None
        self._sources = graphs.sizes
        self._graph_costs: Floats | None = None
        operations = (self._largest // LANES + 1) * (arcs + 2 * nodes) * (length // 2 + 2.0)
        memory = 8.0 * nodes * (length + 1) + 24 * arcs
        if operations > _ONE_CALL:
            memory += 16.0 * LANES * self._largest * thread_limit()
            self._graph_costs = self._plan()
            operations = float(self._graph_costs.sum())
        operations *= (4 if graphs.directed else 1) * (2 if operator in STOCHASTIC else 1)
        self.cost = Cost(operations, memory)

    def floats(self, absolute: bool = False) -> Floats:
        """Return the diagonals as floats; if ``absolute``, those of the entries' magnitudes."""
        self.cost.require(self.what, _ADVICE)
        matrix = walk_matrix(self.graphs, self.operator, FLOAT_RING)
        if absolute:
            matrix = matrix._replace(values=np.abs(matrix.values))
        return self._run(matrix, FLOAT_RING, 1)

    def residue_cost(self, primes: int) -> Cost:
        """Return the cost of the diagonals modulo that many primes."""
        operations, memory = self.cost
        return Cost(operations * primes * RESIDUE_SLOWDOWN, memory * (primes + 1))

    def require_residues(self, primes: int) -> None:
        """Refuse to compute the diagonals modulo that many primes if that passes a limit."""
        self.residue_cost(primes).require(f"exact {self.what}", _ADVICE)

    def require_integers(self, entries: int, bits: float) -> None:
        """Refuse to hold that many Python integers if that passes the limit."""
        size = self.cost.memory * 3 + entries * 3 * (40 + bits / 7)
        require_memory(size, f"exact {self.what}", _ADVICE)

    def residues(self, ring: Array) -> Array:
        """Return the diagonals modulo the ring's prime."""
        matrix = walk_matrix(self.graphs, self.operator, ring)
        return self._run(matrix, ring, RESIDUE_SLOWDOWN)

    def _run(self, matrix: Matrix, ring: Array, slowdown: float) -> Array:
        offsets = self.graphs.node_offsets
        result = np.empty((self.graphs.num_nodes, self.length + 1), ring.dtype)
        fill = partial(walk_kernels.diagonals, tuple(matrix), ring, offsets)
        if self._graph_costs is None:
            if len(result):
                fill(self._order, 0, len(result), self._scratch(ring), result)
            return result
        scratch = PerThread(lambda: self._scratch(ring))
        # Each graph's sources come first in the order, and the rest of it costs nothing.
        spans = np.stack([offsets[:-1], offsets[:-1] + self._sources], axis=1)
        costs = np.outer(self._graph_costs, [slowdown, 0])
        map_chunks(
            lambda start, stop: fill(self._order, start, stop, scratch.get(), result),
            chunks_by_cost(np.append(spans, offsets[-1]), costs.ravel()),
            "Counting closed walks",
        )
        if self._twins is not None:
            copies = np.flatnonzero(self._twins != np.arange(len(result)))
            for start, stop in even_chunks(len(copies), self.length + 1):
                result[copies[start:stop]] = result[self._twins[copies[start:stop]]]
        return result

    def _scratch(self, ring: Array) -> tuple[Array, ...]:
        return *self._ball(self.length // 2), np.empty((2 * self._largest + 7) * LANES, ring.dtype)

    def _ball(self, radius: int) -> tuple[Indices, Indices, Indices]:
        places, ball = np.zeros(self._largest, np.int32), np.empty(self._largest + 1, np.int32)
        return places, ball, np.empty(radius + 1, np.int32)

    def _plan(self) -> Floats:
        """Return the operations for each graph. Large graphs are clustered, and balls sampled."""
        graphs, arcs = self.graphs, self.graphs.arcs
        blocks = np.ceil(graphs.sizes / LANES)
        costs: Floats = (
            blocks * (np.diff(graphs.arc_offsets) + 2.0 * graphs.sizes) * (self.length // 2 + 2)
        )
        large = np.flatnonzero(graphs.sizes > _LARGE_GRAPH).tolist()
        if not large:
            return costs
        indptr, indices = arcs.indptr, arcs.indices
        if graphs.directed:
            indptr, indices, *_ = walk_matrix(graphs, "adjacency", FLOAT_RING)
        self._order = np.arange(graphs.num_nodes, dtype=np.int32)
        taken, row_costs = np.zeros(graphs.num_nodes, np.bool_), np.diff(indptr) + 2.0
        if not graphs.directed and row_costs.max() > _HUB_DEGREE and self.length > 3:
            self._twins = graphs.derived(first_twins)  # The ball of each leaf holds all the others.
            taken = self._twins != self._order
        self._sources = graphs.sizes.copy()
        radius = min(self.length // 2, self._largest)
        places, ball, layers = self._ball(radius)
        for graph in large:
            first, stop = graphs.node_offsets[graph : graph + 2].tolist()
            self._sources[graph] = sources = stop - first - int(taken[first:stop].sum())
            walk_kernels.cluster(indptr, indices, first, first + sources, taken, self._order)
            self._order[first + sources : stop] = -1
            samples = int(np.clip(2**26 * blocks[graph] / costs[graph], 4, _SAMPLES))
            count, spent = min(sources, LANES), 0.0
            starts = np.unique(np.linspace(0, sources - count, samples).astype(int) // LANES)
            for start in first + LANES * starts if sources else []:
                ball[:count] = self._order[start : start + count]
                size = walk_kernels.grow_ball(indptr, indices, first, count, places, ball, layers)
                rows = row_costs[ball[:size]]
                if radius:  # Hubs at the rim are searched, and not read.
                    rim = rows[layers[-2] :]
                    np.minimum(rim, walk_kernels.LOOKUP_COST * size, out=rim)
                within = rows.cumsum()[layers - 1]
                steps = within.sum() + within[-1] * (self.length // 2 - radius + 1)
                spent += steps * np.interp(size, *_CACHE_SLOWDOWNS)
                places[ball[:size] - first] = 0
            costs[graph] = -(-sources // LANES) * spent / len(starts) + (stop - first)
        return costs
