"""Subgraph tests: 1-WL on the graph with a root marked, with it deleted, or on its ego net."""

import numpy as np

from tellapart.features.costs import Cost, PerThread, chunks_by_cost
from tellapart.graphs.graphset import GraphSet
from tellapart.refinement import subgraph_kernels as kernels
from tellapart.refinement.engine import stable_depths
from tellapart.refinement.error_bounds import merge_chance, sum_chance, union_bound
from tellapart.refinement.hashing import Request, hashed, starting_hashes
from tellapart.refinement.relations import relations_of
from tellapart.refinement.subgraph_kernels import Results, Scratch, Structure
from tellapart.runtime.arrays import Array, Floats, Indices, Words, frozen
from tellapart.runtime.threads import map_chunks

_NO_MEMBERS = np.empty((0, 2), np.uint64)


class Subgraphs:
    """The subgraphs of a set: ego nets of a radius, or MARKED or DELETED in its place."""

    def __init__(self, graphs: GraphSet, radius: int, request: Request) -> None:
        self.graphs, self.radius, self.depth = graphs, min(radius, graphs.num_nodes), request.depth
        self.relations = relations_of(graphs, request.direction)
        self.starts = starting_hashes(graphs, self.relations, request.seed)
        self.spaces = PerThread(self._make_space)

    def of_roots(self) -> Results:
        """Return the hash of each node's subgraph."""
        graphs, results = self.graphs, _results(self.graphs.num_nodes)

        def run(start: int, stop: int) -> None:
            part = Results._make(array[start:stop] for array in results)
            self._run(np.arange(start, stop, dtype=np.int32), part, _NO_MEMBERS)

        work = subgraph_work(graphs, self.radius, self.depth)
        map_chunks(run, chunks_by_cost(graphs.node_offsets, work), "Refining subgraphs")
        return results

    def of_pairs(self, pairs: Array) -> Words:
        """Return the hash of each pair's second node in the subgraph of its first, with that's."""
        graphs, out = self.graphs, np.empty((len(pairs), 2), np.uint64)
        order = pairs[:, 0].argsort()
        roots, starts = np.unique(pairs[order, 0].astype(np.int32), return_index=True)
        for index, rows in enumerate(np.split(order, starts)[1:]):
            graph, results = graphs.graph_of_node[roots[index]], _results(1)
            members = np.zeros((graphs.sizes[graph], 2), np.uint64)
            self._run(roots[index : index + 1], results, members)
            chosen = members[pairs[rows, 1] - graphs.node_offsets[graph]]
            out[rows] = hashed(results.after.repeat(len(rows), axis=0), *chosen.T)
        return out

    def error(self, results: Results) -> float:
        """Bound the chance that any two different colors share a hash."""
        chance = merge_chance(sum_chance(2 * self.relations.longest + 2, 2), 2)
        items = float(results.sizes.sum() + len(results.sizes))
        return union_bound(items, int(results.rounds.max(initial=0)) + 1, chance)

    def _run(self, roots: Indices, results: Results, members: Words) -> None:
        graphs, relations = self.graphs, self.relations
        kernels.hash_subgraphs(
            roots,
            graphs.graph_of_node,
            graphs.node_offsets,
            Structure(relations.indptr, relations.indices, relations.codes),
            *self.starts,
            self.radius,
            -1 if self.depth is None else min(self.depth, graphs.num_nodes + 1),
            *self.spaces.get(),
            results,
            members,
        )

    def _make_space(self) -> tuple[Scratch, Structure, Structure]:
        size = int(self.graphs.sizes.max())
        entries = int(np.diff(self.relations.indptr[self.graphs.node_offsets]).max()) + 1
        lengths = size + 1, entries, entries if len(self.relations.codes) else 0
        part = Structure(*(np.zeros(length, np.int32) for length in lengths))
        nodes, places = np.zeros((2, size), np.int32)
        hashes, table = np.empty((2, size, 2), np.uint64), np.empty(8 * size + 16, np.int32)
        view = Structure(*(frozen(array.view()) for array in part))
        return Scratch(nodes, places, hashes, table), part, view


def subgraph_cost(graphs: GraphSet, radius: int, depth: int | None) -> Cost:
    """Estimate a subgraph test."""
    memory = 160.0 * graphs.num_nodes + 16.0 * len(graphs.arcs)
    return Cost(float(subgraph_work(graphs, radius, depth).sum()), memory)


def subgraph_work(graphs: GraphSet, radius: int, depth: int | None) -> Floats:
    """Estimate the operations for all the subgraphs of each graph."""
    sizes, arcs = graphs.sizes.astype(np.float64), np.diff(graphs.arc_offsets).astype(np.float64)
    branching, nodes = graphs.derived(_branching), sizes
    # Rounds go on until the mark has reached the far end, which takes long in a thin graph.
    rounds = 3 + np.minimum(np.log(sizes + 1) / np.log(np.maximum(branching, 1 + 1e-9)), sizes / 2)
    if radius >= 0:
        growth = radius * np.maximum(branching, 1) ** min(max(radius - 1, 0), 30)
        nodes = np.minimum(sizes, 1 + growth * arcs / np.maximum(sizes, 1))
        arcs, rounds = np.minimum(arcs, nodes * (branching + 1)), np.minimum(rounds, 3.0 + radius)
        if radius == 1:
            arcs = graphs.derived(_arcs_among_neighbors) / np.maximum(sizes, 1)
    elif depth is None or depth > rounds.min(initial=np.inf):
        # Degrees hide a long tail. A mark crosses the graph, while 1-WL meets in the middle.
        rounds = np.maximum(rounds, np.minimum(2 * graphs.derived(stable_depths), sizes / 2))
    rounds = np.minimum(rounds, np.inf if depth is None else depth)
    work: Floats = sizes * (rounds + 1) * (20 + 6 * nodes + 0.6 * arcs)
    return work


def _branching(graphs: GraphSet) -> Floats:
    """Return, for each graph, how many other arcs leave the end of an average arc."""
    degrees = np.diff(graphs.arcs.indptr).astype(np.float64)
    squares = np.bincount(graphs.graph_of_node, degrees * degrees, len(graphs))
    branching: Floats = squares / np.maximum(np.diff(graphs.arc_offsets), 1) - 1
    return branching


def _arcs_among_neighbors(graphs: GraphSet) -> Floats:
    """Bound, for each graph, the arcs in all its ego nets of radius 1."""
    degrees, tails = np.diff(graphs.arcs.indptr), graphs.arcs.tails()
    shared = np.minimum(degrees[tails], degrees[graphs.arcs.indices])
    return np.bincount(graphs.graph_of_node[tails], shared + 1.0, len(graphs)).astype(np.float64)


def _results(count: int) -> Results:
    after, before = np.empty((2, count, 2), np.uint64)
    rounds, sizes = np.empty((2, count), np.int64)
    return Results(after, before, rounds, sizes)
