"""Resistances of one large graph from its sparse factor, by the cheapest of three routes."""

from collections.abc import Callable
from functools import partial

import numpy as np

from tellapart.features import factor_kernels, resistance_kernels
from tellapart.features.arithmetic_kernels import INFINITE, LANES
from tellapart.features.costs import Cost, PerThread, run_in_steps
from tellapart.features.factor_kernels import Factor
from tellapart.features.ordering import Ordering, ordering_of
from tellapart.features.residues import encode
from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.arrays import Array, Indices, Integers, owners_of
from tellapart.runtime.limits import memory_limit
from tellapart.runtime.progress import Progress
from tellapart.runtime.threads import map_chunks, weighted_chunks


class Factoring:
    """A plan for given pairs of one graph, or for all of them, that runs in any ring.

    Pairs on the factor's pattern, such as edges, come from selected inversion, and the pattern can
    be widened to hold other close pairs. A few pairs are solved for one by one, and very many are
    read from the whole matrix.
    """

    def __init__(self, graphs: GraphSet, index: int, ends: Indices | None, on_edges: bool) -> None:
        self._graph = graph = graphs[index] if len(graphs) > 1 else graphs
        self._ends = ends
        self._ordering = ordering = ordering_of(graphs, index)
        self.cost, self.complete = ordering.cost, ordering.complete
        if not ordering.complete:
            return
        size, entries = float(graph.num_nodes), float(ordering.starts[-1])
        operations, memory = ordering.cost
        dense = Cost(operations / 3 + size * (4 * size + entries / 4), memory + 32 * entries)
        if ends is None:
            self.cost = dense
            return
        steps = ordering.steps[ends]
        self._apart = ordering.roots[steps[:, 0]] != ordering.roots[steps[:, 1]]
        self._wanted = ~self._apart & (ends[:, 0] != ends[:, 1])
        solving = operations / 3 + float(ordering.paths[steps[self._wanted]].sum()) / 4
        routes: list[tuple[Cost, Callable[[Factor, Array, Indices], Array]]]
        routes = [(Cost(solving, memory), self._solve_each)]
        if (whole := dense.memory + 8 * size**2) <= memory_limit() / 4:
            routes.append((Cost(dense.operations, whole), self._read_matrix))
        best = min(cost.operations for cost, _ in routes)
        if on_edges and (graph.arcs.weights is None or graph.arcs.weights.all()):
            routes.append((ordering.cost, self._invert_selected))
        elif best > 8 * operations:
            wider = Ordering(graph, ends[self._wanted], best)
            if wider.complete and wider.cost.operations < best:
                self._ordering, routes = wider, [(wider.cost, self._invert_selected)]
        self.cost, self._route = min(routes, key=lambda route: route[0].operations)

    def solve(self, ring: Array, result: Array) -> bool:
        """Fill in the resistances. Return False if the ring's prime happens to divide a pivot."""
        factor = self._factorize(ring)
        if factor is None:
            return False
        if self._ends is None:
            self._fill_matrix(factor, ring, result)
            return True
        result[:] = np.where(self._apart, ring[INFINITE], 0)
        result[self._wanted] = self._route(factor, ring, self._ends[self._wanted])
        return True

    def _factorize(self, ring: Array) -> Factor | None:
        ordering, arcs, size = self._ordering, self._graph.arcs, self._graph.num_nodes
        rows = ordering.rows()
        values, inverses = np.empty(len(rows), ring.dtype), np.zeros(size, ring.dtype)
        factor = ordering.starts, rows, values, inverses
        waiting, links = np.full((2, size), -1, np.int32)
        kernel = partial(
            factor_kernels.factorize,
            (arcs.indptr, arcs.indices, ordering.order, ordering.steps),
            encode(arcs.weights, len(arcs), ring),
            factor,
            ring,
            (np.zeros(size, ring.dtype), waiting, links, np.empty(size, np.int64)),
        )
        return factor if run_in_steps(kernel, size, "Factoring the Laplacian") else None

    def _invert_selected(self, factor: Factor, ring: Array, ends: Indices) -> Array:
        starts, rows, values, inverses = factor
        shares, means = np.zeros((2, len(inverses) + LANES), ring.dtype)
        kernel = partial(factor_kernels.invert_selected, factor, ring, shares, means)
        run_in_steps(kernel, len(inverses), "Inverting on the factor's pattern")
        entries: Integers = np.empty(len(ends), np.int64)
        factor_kernels.find_entries(starts, rows, self._ordering.steps[ends], entries)
        return values[entries]

    def _solve_each(self, factor: Factor, ring: Array, ends: Indices) -> Array:
        steps, result = self._ordering.steps[ends], np.empty(len(ends), ring.dtype)
        currents = PerThread(lambda: np.zeros(self._graph.num_nodes, ring.dtype))
        map_chunks(
            lambda start, stop: factor_kernels.solve_pairs(
                factor, ring, steps[start:stop], currents.get(), result[start:stop]
            ),
            weighted_chunks(np.append(0, self._ordering.paths[steps].sum(axis=1).cumsum())),
            "Solving for pairs",
        )
        return result

    def _read_matrix(self, factor: Factor, ring: Array, ends: Indices) -> Array:
        matrix = np.empty((self._graph.num_nodes,) * 2, ring.dtype)
        self._fill_matrix(factor, ring, matrix.reshape(-1))
        values: Array = matrix[ends[:, 0], ends[:, 1]]
        return values

    def _fill_matrix(self, factor: Factor, ring: Array, matrix: Array) -> None:
        starts, rows, values, inverses = factor
        order, size = self._ordering.order, len(inverses)
        square = matrix.reshape(size, size)
        for start, stop in weighted_chunks(size * np.arange(size + 1)):
            square[start:stop] = 0
        square[order[owners_of(starts)], order[rows]] = values
        square[order, order] = inverses
        nodes, shares = np.empty((4, size), np.int32), np.empty(size, ring.dtype)
        nodes[resistance_kernels.ORDER] = order
        with Progress("Filling in resistances", size) as progress:
            for start, stop in reversed(weighted_chunks(starts + 8 * np.arange(size + 1), size)):
                resistance_kernels.substitute(
                    matrix, size, ring, nodes.reshape(-1), shares, start, stop
                )
                progress.advance(stop - start)
