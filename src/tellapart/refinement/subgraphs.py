"""Subgraph tests: 1-WL on the graph with a root marked, with it deleted, or on its ego net."""

import numpy as np

from tellapart.features.costs import PerThread, chunks_by_cost
from tellapart.graphs.graphset import GraphSet
from tellapart.refinement import subgraph_kernels as kernels
from tellapart.refinement.error_bounds import merge_chance, sum_chance, union_bound
from tellapart.refinement.hashing import starting_hashes
from tellapart.refinement.isomorphism import node_orbits
from tellapart.refinement.relations import relations_of
from tellapart.refinement.request import Request
from tellapart.refinement.subgraph_costs import hashing_work
from tellapart.refinement.subgraph_kernels import Questions, Results, Scratch, Structure
from tellapart.runtime.arrays import Array, Indices, Words, frozen, offsets_of
from tellapart.runtime.limits import require_work
from tellapart.runtime.threads import map_chunks

_ORBIT_WORK = 5000
"""From this many operations for each node and arc, orbits cost too little to be felt."""
_NO_QUESTIONS = Questions(np.empty(0, np.int32), np.empty(0, np.int32), np.empty((0, 2), np.uint64))


class Subgraphs:
    """The subgraphs of a set: ego nets of a radius, or MARKED or DELETED in its place."""

    def __init__(self, graphs: GraphSet, radius: int, request: Request) -> None:
        self.graphs, self.radius, self.depth = graphs, min(radius, graphs.num_nodes), request.depth
        self.relations = relations_of(graphs, request.direction)
        self.starts = starting_hashes(graphs, self.relations, request.seed)
        self.work = hashing_work(graphs, self.radius, self.depth)
        self.spaces = PerThread(self._make_space)

    def of_roots(self) -> Results:
        """Return the hash of each node's subgraph."""
        graphs, roots = self.graphs, np.arange(self.graphs.num_nodes, dtype=np.int32)
        if self.work.sum() <= _ORBIT_WORK * (graphs.num_nodes + len(graphs.arcs) + 1000):
            return self._hash(roots, _NO_QUESTIONS)
        _, firsts, orbits = np.unique(graphs.derived(evident_orbits), True, True)
        roots = np.sort(firsts).astype(np.int32)
        rows = roots.searchsorted(firsts)[orbits]
        return Results._make(array[rows] for array in self._hash(roots, _NO_QUESTIONS))

    def of_pairs(self, pairs: Array) -> Words:
        """Return the hash of each pair's second node in the subgraph of its first, or zero."""
        order, out = pairs[:, 0].argsort(), np.zeros((len(pairs), 2), np.uint64)
        roots, counts = np.unique(pairs[:, 0].astype(np.int32), return_counts=True)
        questions = Questions(offsets_of(counts), pairs[order, 1].astype(np.int32), out.copy())
        self._hash(roots, questions)
        out[order] = questions.answers
        return out

    def cut_out(self, root: int) -> tuple[Indices, Structure]:
        """Return the nodes of a root's subgraph, and the entries among them."""
        self._run(np.array([root], np.int32), 0, results := _results(1), _NO_QUESTIONS)
        (scratch, (indptr, indices, codes), _), size = self.spaces.get(), results.sizes[0]
        parts = indptr[: size + 1], indices[: indptr[size]], codes[: indptr[size]]
        return scratch.nodes[:size].copy(), Structure(*map(np.copy, parts))

    def error(self, results: Results) -> float:
        """Bound the chance that any two different colors share a hash."""
        chance = merge_chance(sum_chance(2 * self.relations.longest + 2, 2), 2)
        items = float(results.sizes.sum() + len(results.sizes))
        return union_bound(items, int(results.rounds.max(initial=0)) + 1, chance)

    def _hash(self, roots: Indices, questions: Questions) -> Results:
        """Hash the subgraphs of sorted roots."""
        graphs, results = self.graphs, _results(len(roots))
        depth = -1 if self.depth is None else min(self.depth, graphs.num_nodes + 1)

        def run(start: int, stop: int) -> None:
            part = Results._make(array[start:stop] for array in results)
            asked = questions._replace(offsets=questions.offsets[start:])
            self._run(roots[start:stop], depth, part, asked)

        offsets = roots.searchsorted(graphs.node_offsets)
        work = self.work * (offsets[1:] - offsets[:-1]) / np.maximum(graphs.sizes, 1)
        require_work(work.sum(), "hashing every subgraph", "give a low depth, or use refine")
        map_chunks(run, chunks_by_cost(offsets, work), "Refining subgraphs")
        return results

    def _run(self, roots: Indices, depth: int, results: Results, questions: Questions) -> None:
        graphs, relations = self.graphs, self.relations
        kernels.hash_subgraphs(
            roots,
            graphs.graph_of_node,
            graphs.node_offsets,
            Structure(relations.indptr, relations.indices, relations.codes),
            *self.starts,
            self.radius,
            depth,
            *self.spaces.get(),
            results,
            questions,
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


def evident_orbits(graphs: GraphSet) -> Indices:
    """Number the roots, alike only where a symmetry shows their subgraphs to be isomorphic."""
    return node_orbits(graphs, complete=False)


def _results(count: int) -> Results:
    after, before = np.empty((2, count, 2), np.uint64)
    rounds, sizes = np.empty((2, count), np.int64)
    return Results(after, before, rounds, sizes)
