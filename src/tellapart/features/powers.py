"""The diagonals of an operator's powers in one ring: limits, threads, and each graph's route."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from tellapart.features import scalar_walk_kernels, walk_kernels
from tellapart.features.arithmetic_kernels import LANES
from tellapart.features.costs import Cost, PerThread, chunks_by_cost
from tellapart.features.hubs import Hubs
from tellapart.features.matrices import Matrix, walk_matrix
from tellapart.features.operators import STOCHASTIC, walk_bits
from tellapart.features.residues import FLOAT_RING, RESIDUE_SLOWDOWN
from tellapart.features.routes import LARGE_GRAPH, OWN_ORDER, Routes, block_cost
from tellapart.graphs.arcs import Arcs
from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.arrays import Array, Floats, offsets_of
from tellapart.runtime.limits import thread_limit
from tellapart.runtime.progress import Progress
from tellapart.runtime.threads import Workers, map_chunks

ADVICE = "use a smaller length, or tellapart.features.estimate_closed_walks"
_COUNTING = "Counting closed walks"
_ONE_CALL = 2**17
_CELL_COST = 4
_GRID_SLOWDOWN = 2


class Powers:
    """A plan for ``diag(S^k)`` up to a length, to be run in floats or modulo primes."""

    def __init__(self, graphs: GraphSet, length: int, operator: str) -> None:
        self.graphs, self.length, self.operator = graphs, length, operator
        nodes, arcs = graphs.num_nodes, len(graphs.arcs)
        self._largest = nodes if len(graphs) <= 1 else int(graphs.sizes.max())
        self._routes: Routes | None = None
        blocks = self._largest // LANES + 1
        operations = float(blocks * block_cost(nodes, arcs, length, graphs.directed))
        memory = 8.0 * nodes * (length + 1) + 24 * arcs
        # A large graph takes the same route, and so rounds alike, alone and in any set.
        if operations > _ONE_CALL or self._largest > LARGE_GRAPH:
            self._routes = routes = Routes(graphs, length)
            operations = float(routes.costs.sum())
            for graph, groups in routes.hubs.items():
                operations += routes.hub_cost(graph) * sum(map(len, groups))
            memory += self._largest * (16.0 * LANES * thread_limit())
            memory += self._largest * (24.0 * (length + 1) * bool(routes.hubs))
        self._operations = operations + _CELL_COST * nodes * (length + 1)
        self.cost = Cost(
            self._operations * (_GRID_SLOWDOWN if operator in STOCHASTIC else 1), memory
        )

    def __str__(self) -> str:
        return f"closed walks of length {self.length:,} at {self.graphs.num_nodes:,} nodes"

    @cached_property
    def bits(self) -> float:
        """The `walk_bits` of these diagonals."""
        return walk_bits(self.graphs, self.length, self.operator)

    def floats(self, absolute: bool = False) -> Floats:
        """Return the diagonals as floats; if ``absolute``, with every term made positive."""
        self.cost.require(str(self), ADVICE)
        graphs, arcs = self.graphs, self.graphs.arcs
        if absolute and arcs.weights is not None:  # Or weights might cancel inside a degree.
            unsigned = Arcs(arcs.indptr, arcs.indices, arcs.labels, np.abs(arcs.weights))
            graphs = GraphSet(graphs.node_offsets, unsigned)
        matrix = walk_matrix(graphs, self.operator, FLOAT_RING)
        if absolute:
            matrix = matrix._replace(values=np.abs(matrix.values))
        return self._run(matrix, FLOAT_RING)

    def residue_cost(self, primes: int) -> Cost:
        """Return the cost of the diagonals modulo that many primes."""
        return Cost(self._operations * primes * RESIDUE_SLOWDOWN, self.cost.memory * (primes + 1))

    def residues(self, ring: Array) -> Array:
        """Return the diagonals modulo the ring's prime."""
        return self._run(walk_matrix(self.graphs, self.operator, ring), ring)

    def _run(self, matrix: Matrix, ring: Array) -> Array:
        graphs, routes = self.graphs, self._routes
        result = np.empty((graphs.num_nodes, self.length + 1), ring.dtype)
        if routes is None:
            if len(result):
                fill = self._in_blocks(matrix, ring)
                fill(OWN_ORDER, 0, len(result), self._block_scratch(ring), result)
            return result
        local = matrix.without(routes.is_hub) if routes.hubs else matrix
        if not routes.singly.all():
            fill, scratch = (
                self._in_blocks(local, ring),
                PerThread(lambda: self._block_scratch(ring)),
            )
            map_chunks(
                lambda start, stop: fill(routes.order, start, stop, scratch.get(), result),
                chunks_by_cost(graphs.node_offsets, routes.costs * ~routes.singly),
                _COUNTING,
            )
        if routes.singly.any():
            self._singly(routes, local.scaled(ring), ring, result)
        if routes.hubs:
            self._through_hubs(routes, matrix.scaled(ring), ring, result)
        for graph, twins in routes.twins.items():
            result[slice(*graphs.node_offsets[graph : graph + 2])] = result[twins]
        return result

    def _in_blocks(self, matrix: Matrix, ring: Array) -> Callable[..., None]:
        offsets, both_ways = self.graphs.node_offsets, matrix.padded()[:2]
        return partial(walk_kernels.diagonals, tuple(matrix), both_ways, ring, offsets)

    def _block_scratch(self, ring: Array) -> tuple[Array, ...]:
        size = self._largest
        return (
            np.zeros(size, np.int32),
            np.empty(size + 1, np.int32),
            np.empty(self.length // 2 + 1, np.int32),
            np.empty((2 * size + 7) * LANES, ring.dtype),
        )

    def _singly(self, routes: Routes, matrix: Matrix, ring: Array, result: Array) -> None:
        graphs, size, gridded = self.graphs, self._largest + 2, self._gridded(ring)
        # The ratio of two weighted degrees may pass the range of floats.
        reversible = matrix.reversible and not (gridded and graphs.arcs.weights is not None)
        matrices = matrix[:3], (matrix if reversible else matrix.transposed())[:3]
        balance = reversible, matrix.scales, matrix.masses
        sources = np.flatnonzero(routes.singly.repeat(graphs.sizes)).astype(np.int32)
        scratch = PerThread(
            lambda: (
                np.zeros(graphs.num_nodes, np.int32),
                np.empty(size, np.int32),
                np.zeros((5, size), ring.dtype),
            )
        )
        map_chunks(
            lambda start, stop: scalar_walk_kernels.push_sources(
                matrices, balance, ring, gridded, sources[start:stop], scratch.get(), result
            ),
            chunks_by_cost(offsets_of(graphs.sizes[routes.singly]), routes.costs[routes.singly]),
            _COUNTING,
        )

    def _through_hubs(self, routes: Routes, matrix: Matrix, ring: Array, result: Array) -> None:
        """Add the walks that meet a hub."""
        symmetric, gridded = matrix.reversible and not len(matrix.scales), self._gridded(ring)
        transpose = matrix if symmetric else matrix.transposed()
        with Progress(_COUNTING, int(routes.is_hub.sum())) as progress, Workers() as workers:
            for graph, groups in routes.hubs.items():
                first, stop = self.graphs.node_offsets[graph : graph + 2].tolist()
                matrices = matrix.part(first, stop), transpose.part(first, stop)
                hubs = Hubs(matrices, ring, gridded, routes.is_hub[first:stop], result[first:stop])
                for group in groups:
                    hubs.add(group - first, workers, progress)

    def _gridded(self, ring: Array) -> bool:
        return ring is FLOAT_RING and self.operator in STOCHASTIC
