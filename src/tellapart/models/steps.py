"""The built-in steps."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from tellapart import features
from tellapart.features.costs import Cost
from tellapart.features.operators import walk_bits
from tellapart.features.residues import ERROR_BITS, PRIME_BITS
from tellapart.graphs.building import node_offsets
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import DEFAULT_LABEL, Labels
from tellapart.graphs.sorting import sort_arcs
from tellapart.models.neighborhoods import Neighborhoods
from tellapart.models.parts import HARD, LINEAR, Change, CostClass, Step, digested, with_labels
from tellapart.refinement.fingerprints import pooled
from tellapart.refinement.hashing import hashed
from tellapart.runtime.arrays import Array, Floats, Integers, offsets_of
from tellapart.runtime.threads import even_chunks

KEY_ERROR = 2.0**-ERROR_BITS


def labelling_cost(cost: Cost, items: int, columns: int) -> Cost:
    """Add to a feature's cost that of turning its rows into labels."""
    cells = float(items) * (columns + 4)
    return Cost(cost.operations + 4 * cells + 1e5, cost.memory + 24 * cells)


@dataclass(frozen=True, repr=False)
class Walks(Step):
    """``walks:K`` and ``rwse:K``: closed walks, or return probabilities, of lengths up to K."""

    length: int
    operator: Literal["adjacency", "random-walk"] = "adjacency"
    change, cost_class, items = Change.NODE_FEATURES, CostClass(2), "nodes"

    def __post_init__(self) -> None:
        counts = self.operator == "adjacency"
        # A probability also needs the degrees of the farthest nodes.
        vars(self).update(
            name=f"{'walks' if counts else 'rwse'}:{self.length}",
            radius=self.length // 2 + (not counts),
        )

    def estimate(self, graphs: GraphSet) -> Cost:
        cost = features.walk_cost(graphs, self.length, self.operator, keys=True)
        return labelling_cost(cost, graphs.num_nodes, self.length + 1)

    def keys(self, graphs: GraphSet, seed: int | None = 0) -> Integers:
        return features.walk_keys(graphs, self.length, self.operator, seed=seed)

    def values(self, graphs: GraphSet) -> Floats:
        return features.closed_walks(graphs, self.length, self.operator, scaled=True)

    def error(self, graphs: GraphSet) -> float:
        bits = walk_bits(graphs, self.length, self.operator)
        return 0.0 if self.operator == "adjacency" and bits < PRIME_BITS else KEY_ERROR


@dataclass(frozen=True, repr=False)
class Substructures(Step):
    """``cycles:K`` and ``cliques:K``: how many of each size from 3 to K contain a node."""

    size: int
    kind: Literal["cycles", "cliques"]
    change, cost_class, items = Change.NODE_FEATURES, HARD, "nodes"

    def __post_init__(self) -> None:
        radius = self.size // 2 if self.kind == "cycles" else 1
        vars(self).update(name=f"{self.kind}:{self.size}", radius=radius)

    def estimate(self, graphs: GraphSet) -> Cost:
        cost = features.cycle_cost if self.kind == "cycles" else features.clique_cost
        return labelling_cost(cost(graphs, self.size), graphs.num_nodes, self.size - 2)

    def keys(self, graphs: GraphSet, seed: int | None = 0) -> Integers:
        counts = features.cycle_counts if self.kind == "cycles" else features.clique_counts
        return counts(graphs, self.size)

    def values(self, graphs: GraphSet) -> Floats:
        return self.keys(graphs).astype(np.float64)


@dataclass(frozen=True, repr=False)
class Resistance(Step):
    """``resistance``: the effective resistance between the ends of each edge."""

    name, radius = "resistance", None
    change, cost_class, items = Change.EDGE_FEATURES, CostClass(3), "arcs"

    def estimate(self, graphs: GraphSet) -> Cost:
        cost = features.resistance_cost(graphs, "arcs", keys=True)
        return labelling_cost(cost, len(graphs.arcs), 4)

    def keys(self, graphs: GraphSet, seed: int | None = 0) -> Integers:
        return features.resistance_keys(graphs, "arcs", seed=seed)

    def values(self, graphs: GraphSet) -> Floats:
        return features.resistance(graphs, "arcs")[:, None]

    def error(self, graphs: GraphSet) -> float:
        return KEY_ERROR


@dataclass(frozen=True, repr=False)
class PairResistance(Step):
    """``pair-resistance``: the resistances between all nodes of each closed neighborhood.

    A row of `keys` or `values` holds R(s, t), R(s, u) and R(u, t), for a row (u, s, t) of
    `Neighborhoods`; keys have one column a prime for each. In the graph that it builds, an edge
    carries its resistance, and node u the multiset over its neighbors s of the multiset over its
    neighbors t of those three with whether s and t are adjacent.
    """

    name, radius = "pair-resistance", None
    change, cost_class, items = Change.ARCHITECTURE, CostClass(3), "neighborhoods"

    def estimate(self, graphs: GraphSet) -> Cost:
        edges, rows = Resistance().estimate(graphs), Neighborhoods.count(graphs)
        # In a large graph, each node that is asked about costs a solve, as for all pairs.
        solves = float(graphs.sizes.astype(np.float64) @ np.diff(graphs.arc_offsets))
        return Cost(2 * edges.operations + 8 * solves + 200 * rows, edges.memory + 250 * rows)

    def keys(self, graphs: GraphSet, seed: int | None = 0) -> Integers:
        rows = Neighborhoods.of(graphs)
        return rows.spread(features.resistance_keys(graphs, rows.pairs(), seed=seed))

    def values(self, graphs: GraphSet) -> Floats:
        rows = Neighborhoods.of(graphs)
        return rows.spread(features.resistance(graphs, rows.pairs())[:, None])

    def error(self, graphs: GraphSet) -> float:
        return 2 * KEY_ERROR

    def apply(self, graphs: GraphSet, seed: int | None = 0) -> GraphSet:
        rows = Neighborhoods.of(graphs)
        keys = features.resistance_keys(graphs, rows.pairs(), seed=seed)
        hashes = np.empty((len(rows.centers), 2), np.uint64)
        for start, stop in even_chunks(len(hashes), 64):  # Ctrl-C can come between the chunks.
            span = slice(start, stop)
            hashes[span] = (seed or 0) % 2**64
            hashes[span] = hashed(hashes[span], *rows.spread(keys, span).T, rows.adjacent[span])
        degrees = np.diff(rows.offsets)
        hashes = pooled(pooled(hashes, offsets_of(degrees.repeat(degrees))), rows.offsets)
        on_arcs = Labels.of(rows.on_arcs(graphs, keys))
        graphs = with_labels(graphs, Labels.of(hashes.view(np.int64)), "nodes", seed)
        return with_labels(graphs, on_arcs, "arcs", seed)


@dataclass(frozen=True, repr=False)
class VirtualNode(Step):
    """``virtual-node``: a last node in each graph, joined to all, marked as its edges are."""

    name, radius = "virtual-node", 0
    change, cost_class, items = Change.ARCHITECTURE, LINEAR, "graphs"

    def estimate(self, graphs: GraphSet) -> Cost:
        return labelling_cost(Cost(0, 0), 3 * graphs.num_nodes + len(graphs.arcs), 2)

    def apply(self, graphs: GraphSet, seed: int | None = 0) -> GraphSet:
        arcs, size = graphs.arcs, graphs.num_nodes
        offsets = node_offsets(graphs.sizes + 1, len(arcs) + 2 * size)
        moved = np.arange(size, dtype=np.int32) + graphs.graph_of_node
        hubs = offsets[1:][graphs.graph_of_node] - 1
        source = np.full(offsets[-1], size)
        source[moved] = np.arange(size)
        new, _ = sort_arcs(
            int(offsets[-1]),
            np.concatenate([moved[arcs.tails()], moved, hubs]),
            np.concatenate([moved[arcs.indices], hubs, moved]),
            _with_virtual(arcs.labels, len(arcs), np.arange(len(arcs) + 2 * size), seed),
            None if arcs.weights is None else np.append(arcs.weights, np.ones(2 * size)),
        )
        labels = _with_virtual(graphs.node_labels, size, source, seed)
        return GraphSet(offsets, new, labels, graphs.graph_ids, source=graphs.source)


def _with_virtual(own: Labels | None, count: int, items: Array, seed: int | None) -> Labels:
    """Return the labels of ``items`` with a last column that is 1 for those from ``count`` on."""
    own = own or Labels.default(count)
    own = digested(own) if seed is None else own
    blocks = [
        [*b, DEFAULT_LABEL] if isinstance(b, list) else np.pad(b, ((0, 1), (0, 0)))
        for b in own.blocks
    ]
    marks = (np.arange(own.count + 1) == own.count)[:, None]
    codes = np.append(own.codes, np.int32(own.count))[np.minimum(items, count)]
    return Labels(codes, (*blocks, marks))
