"""k-WL and k-FWL, and what all tests share that look at every pair or tuple of nodes."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import partial

import numpy as np

from tellapart.features.costs import Cost
from tellapart.graphs.graphset import GraphSet
from tellapart.models.parts import Colors, Separations, Test
from tellapart.refinement import auxiliary
from tellapart.refinement.batches import hash_colors
from tellapart.refinement.engine import graph_colors, refine_colors, refine_graphs, stable_depths
from tellapart.refinement.hashing import node_types
from tellapart.refinement.multisets import combine, find_rows
from tellapart.refinement.relations import relations_of
from tellapart.refinement.request import Request
from tellapart.refinement.rules import Rule
from tellapart.refinement.separations import Separation, first_differences
from tellapart.refinement.stability import settled_depth
from tellapart.refinement.tuples import Folklore, FolklorePairs, Oblivious
from tellapart.runtime.arrays import Array, Indices, Words, owners_of

_BATCH_BYTES = 2**24
_SIZE_OPERATIONS, _NODE_OPERATIONS = 3e5, 150.0
"""The overhead for each size of graph in the set, and for each node."""


class DenseTest(Test):
    """A test that follows a `Rule`."""

    key_error = 0.0

    @abstractmethod
    def rule(self, graphs: GraphSet, seed: int | None) -> Rule:
        """Return the rule for a set."""

    def setup_operations(self, graphs: GraphSet) -> float:
        """Estimate the work before the first round, beyond that of one round."""
        return 0.0

    def rounds(self, graphs: GraphSet) -> Array:
        """Guess the rounds that each graph takes until stable."""
        # Tuples double the distance that they see in each round, and GD-WL needs no more.
        rounds: Array = 2 + np.log2(graphs.sizes + 1.0) / 2
        return rounds

    def estimate(self, graphs: GraphSet, depth: int | None) -> Cost:
        rule = self.rule(graphs, None)
        sizes = graphs.sizes.astype(np.float64)
        distinct = np.count_nonzero(np.bincount(graphs.sizes))
        rounds = np.minimum(self.rounds(graphs), np.inf if depth is None else depth)
        with np.errstate(over="ignore"):
            operations = (rounds + 1) @ rule.round_work(sizes)
            memory = rule.memory(sizes.max(initial=0))
        overhead = _SIZE_OPERATIONS * distinct + _NODE_OPERATIONS * graphs.num_nodes
        return Cost(
            float(operations + overhead) + self.setup_operations(graphs),
            float(memory) + _BATCH_BYTES + 120.0 * graphs.num_nodes,
        )

    def colors(self, graphs: GraphSet, request: Request) -> Colors:
        hashes = hash_colors(graphs, self.rule(graphs, request.seed), request)
        return Colors(
            partial(combine, hashes.nodes),
            partial(combine, hashes.graphs),
            partial(self._pair_colors, graphs, request),
            settled_depth(hashes.rounds, hashes.before, hashes.after),
            bool(hashes.rounds.max(initial=-1) != request.depth),
            hashes.error + self.key_error,
        )

    def _pair_colors(self, graphs: GraphSet, request: Request, pairs: Array) -> Indices:
        order, found = pairs[:, 0].argsort(), np.empty((len(pairs), 2), np.uint64)
        rule = self.rule(graphs, request.seed)
        found[order] = hash_colors(graphs, rule, request, pairs=pairs[order]).pairs
        return combine(found)

    def fingerprints(self, graphs: GraphSet, request: Request) -> Words:
        return hash_colors(graphs, self.rule(graphs, None), request).graphs

    def node_fingerprints(self, graphs: GraphSet, request: Request) -> Words:
        return hash_colors(graphs, self.rule(graphs, None), request).nodes

    def separations(self, graphs: GraphSet, request: Request) -> Separations:
        rule, alike = self.rule(graphs, request.seed), graphs.sizes[::2] == graphs.sizes[1::2]
        found: dict[int, Separation | None] = {
            **first_differences(node_types(graphs), graphs.node_offsets, np.flatnonzero(~alike), 0)
        }
        part = graphs if alike.all() else graphs[alike.repeat(2)]
        hashes, pairs = hash_colors(part, rule, request, lockstep=True), np.flatnonzero(alike)
        found.update({int(pairs[index]): why for index, why in hashes.separations.items()})
        return Separations(found, hashes.error + self.key_error)


@dataclass(frozen=True, repr=False)
class TupleWL(DenseTest):
    """``K-wl`` and ``K-fwl``, for K of 2 or more."""

    order: int
    folklore: bool

    def __post_init__(self) -> None:
        vars(self).update(name=f"{self.order}-{'fwl' if self.folklore else 'wl'}")

    def rule(self, graphs: GraphSet, seed: int | None) -> Rule:
        if not self.folklore:
            return Oblivious(self.order)
        return FolklorePairs() if self.order == 2 else Folklore(self.order)

    def rounds(self, graphs: GraphSet) -> Array:
        if self.folklore or self.order > 2:
            return super().rounds(graphs)
        return 3.0 + graphs.derived(stable_depths)  # Like 1-WL, 2-WL goes one hop a round.

    def colors(self, graphs: GraphSet, request: Request) -> Colors:
        if self.folklore or self.order > 2 or request.depth is not None:
            return super().colors(graphs, request)
        # Stable 2-WL knows a pair's relation, and the 1-WL colors of its ends and of its graph.
        # Within a graph, its rounds split the nodes as those of 1-WL do.
        own = refine_colors(relations_of(graphs), combine(graphs.graph_of_node, node_types(graphs)))
        colors = own.colors if len(graphs) == 1 else graphs.derived(refine_graphs).colors
        classes = graph_colors(graphs, colors)
        nodes = combine(classes[graphs.graph_of_node], colors)
        pairs = partial(_related_ends, graphs, nodes)
        return Colors(nodes.view, classes.view, pairs, own.depth, True)

    def auxiliary_graph(self, graphs: GraphSet) -> GraphSet:
        return auxiliary.tuple_graph(graphs, self.order, self.folklore)


def _related_ends(graphs: GraphSet, colors: Indices, pairs: Array) -> Indices:
    """Number pairs by the colors of their ends, and by how those are related."""
    relations = relations_of(graphs)
    entries = np.stack([owners_of(relations.indptr), relations.indices], axis=1)
    codes = find_rows(entries, pairs)
    related = codes >= 0
    codes[related] = relations.codes[codes[related]] if len(relations.codes) else 0
    return combine(colors[pairs], codes, pairs[:, 0] == pairs[:, 1])
