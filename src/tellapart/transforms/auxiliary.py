"""The auxiliary graph G', with features made of the input's own values.

`Test.auxiliary_graph` labels G' with codes that mean nothing to a network, or in another call.
"""

from dataclasses import replace
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
import torch

from tellapart.graphs.building import from_edges
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Labels
from tellapart.models.distance_wl import DistanceWL, ResistanceWL, ShortestPathWL
from tellapart.models.parts import Test
from tellapart.models.subgraph_wl import SubgraphWL
from tellapart.models.tuple_wl import TupleWL
from tellapart.refinement.subgraph_kernels import DELETED, MARKED
from tellapart.runtime.arrays import Array, offsets_of, owners_of, positions_of
from tellapart.runtime.errors import InputError
from tellapart.runtime.limits import require_memory
from tellapart.transforms.encodings import all_pairs, pair_distances
from tellapart.transforms.growing import grow, moved
from tellapart.transforms.joined import Joined
from tellapart.transforms.values import spelled

_FEWER = "transform fewer or smaller graphs at once"


class _Built(NamedTuple):
    sizes: Array
    x: Array
    ends: Array
    edge_attr: Array


class _Features:
    """The rows of nodes and of pairs of nodes. Node -1 stands for none, and gets zeros."""

    def __init__(self, joined: Joined) -> None:
        nodes, edges = (joined.feature_rows(level).numpy(force=True) for level in ("node", "edge"))
        self.dtype = np.result_type(nodes, edges)
        self._nodes = np.vstack([nodes, np.zeros((1, nodes.shape[1]), nodes.dtype)])
        self._base = np.int64(len(nodes) + 1)
        keys = self._key(joined.ends, joined.ends[::-1])  # Each arc, then its reverse.
        self._keys, pairs = np.unique(np.append(keys, self._base**2), return_inverse=True)
        sums = np.zeros((len(self._keys), 2, 1 + edges.shape[1]))
        counted = np.column_stack([np.ones(len(edges)), edges])
        for way, places in enumerate(pairs[:-1].reshape(2, -1)):
            np.add.at(sums[:, way], places, counted)
        self._sums = sums.reshape(len(sums), -1).astype(self.dtype)

    def of_nodes(self, nodes: Array) -> Array:
        rows: Array = self._nodes[self._fitting(nodes, self._nodes)]
        return rows

    def of_pairs(self, firsts: Array, seconds: Array) -> Array:
        """Return the count and the summed features of the arcs from first to second, then back."""
        wanted = self._key(self._fitting(firsts, self._sums), seconds)
        places = self._keys.searchsorted(wanted)
        return self._sums.take(np.where(self._keys[places] == wanted, places, -1), axis=0)

    def of_loops(self, nodes: Array) -> Array:
        return self.of_pairs(nodes, nodes)[:, : self._sums.shape[1] // 2]

    def adjacent_pairs(self) -> tuple[Array, Array]:
        """Return the sorted pairs of nodes with an arc either way, and their `of_pairs`."""
        return np.array(np.divmod(self._keys[:-1], self._base)) - 1, self._sums[:-1]

    def _key(self, tails: Array, heads: Array) -> Array:
        keys: Array = (tails + 1) * self._base + heads + 1
        return keys

    @staticmethod
    def _fitting(items: Array, table: Array) -> Array:
        size = 8.0 * len(items) * table.shape[1] * table.itemsize
        require_memory(size, "the features of the auxiliary graph", _FEWER)
        return items


def require_auxiliary(test: Test) -> None:
    """Refuse a test that no message passing on another graph can do."""
    if not isinstance(test, DistanceWL | TupleWL | SubgraphWL):
        raise InputError(
            f"{test.name} is no kind of message passing, so no transform gives a network its "
            "power: choose a test such as wl, rd-wl, marked-wl or 2-fwl"
        )


def build_auxiliary(joined: Joined, test: Test) -> None:
    """Replace each graph by its G'."""
    graphs, features = joined.graphs(labelled=isinstance(test, DistanceWL)), _Features(joined)
    if isinstance(test, DistanceWL):
        built = _complete(joined, graphs, test, features)
    elif isinstance(test, TupleWL):
        built = _tuples(graphs, test, features)
    else:
        assert isinstance(test, SubgraphWL)
        built = _subgraphs(joined, graphs, test.radius, features)
    joined.drop_features("node")
    joined.drop_features("edge")
    edges = grow(joined, built.sizes, built.ends, keep_edges=False)["edge"]
    joined.add("node", "x", torch.from_numpy(built.x.astype(features.dtype, copy=False)))
    edge_attr = edges.arranged(built.edge_attr.astype(features.dtype, copy=False))
    joined.add("edge", "edge_attr", torch.from_numpy(edge_attr))


def _complete(joined: Joined, graphs: GraphSet, test: DistanceWL, features: _Features) -> _Built:
    """All pairs, each with its arcs and its distance, in both directions."""
    pairs, offsets = all_pairs(graphs)
    if isinstance(test, ShortestPathWL | ResistanceWL):
        kind = "hops" if isinstance(test, ShortestPathWL) else "resistance"
        forward = pair_distances(joined.graphs(), kind, scaled=True).numpy()
    else:
        forward = spelled(test.rule(graphs, None).keys(graphs))
    owners = owners_of(offsets)
    firsts, seconds = pairs - graphs.node_offsets[owners]
    backward = forward[offsets[owners] + seconds * graphs.sizes[owners] + firsts]
    own = (firsts == seconds)[:, None]
    edge_attr = np.hstack([own, features.of_pairs(*pairs), forward, backward])
    return _Built(graphs.sizes, features.of_nodes(np.arange(graphs.num_nodes)), pairs, edge_attr)


def _tuples(graphs: GraphSet, test: TupleWL, features: _Features) -> _Built:
    """Tuples with their atomic types spelled out, and edges with their place one-hot."""
    # With the nodes' numbers as labels, a tuple's type shows which nodes it is made of.
    numbered = replace(graphs, node_labels=Labels.of(np.arange(graphs.num_nodes)))
    auxiliary = test.auxiliary_graph(numbered)
    places = list(combinations_with_replacement(range(test.order), 2))
    types = _label_rows(auxiliary.node_labels, auxiliary.num_nodes, len(places))
    members = [-1 - types[:, places.index((place, place))] for place in range(test.order)]
    columns = [(members[0] >= 0)[:, None], *map(features.of_nodes, members)]
    for first, second in ((members[i], members[j]) for i, j in places):
        if first is second:
            columns.append(features.of_loops(first))
        else:
            columns += [(first == second)[:, None], features.of_pairs(first, second)]
    arcs = auxiliary.arcs
    edge_attr = _label_rows(arcs.labels, len(arcs), 1) == np.arange(test.order + 1)
    ends = np.stack([arcs.tails(), arcs.indices])
    return _Built(auxiliary.sizes, np.hstack(columns), ends, edge_attr)


def _subgraphs(joined: Joined, graphs: GraphSet, radius: int, features: _Features) -> _Built:
    """Roots, then their subgraphs; then, unless marking implies it, a plain copy of the graph.

    The copy computes each root's 1-WL color, and hands it over along a one-way edge.
    """
    plain, relations = features.adjacent_pairs()
    owners, edge_offsets = graphs.graph_of_node, plain[0].searchsorted(graphs.node_offsets)
    edge_counts = (edge_offsets[1:] - edge_offsets[:-1])[owners]
    total = float(edge_counts.sum() + 2 * graphs.sizes[owners].sum(dtype=np.int64))
    require_memory(total * (100 + 16 * relations.shape[1]), "the subgraphs", _FEWER)
    (roots, members), pair_offsets = all_pairs(graphs)
    if radius in (MARKED, DELETED):
        inside = (roots != members) | (radius == MARKED)
    else:
        hops = pair_distances(from_edges(graphs.sizes, *plain), "hops", scaled=False).float()
        inside = ((hops >= 0) & (hops <= radius)).numpy().ravel()

    # A pair (root, member) that is inside becomes a node; ``before`` counts the earlier ones.
    before = offsets_of(inside)
    counts = before[pair_offsets[1:]] - before[pair_offsets[:-1]]
    sizes = graphs.sizes * (1 + (radius != MARKED)) + counts
    own = moved(joined, sizes)
    shifts = offsets_of(sizes)[:-1] + graphs.sizes - before[pair_offsets[:-1]]
    places = before[:-1] + shifts.repeat(pair_offsets[1:] - pair_offsets[:-1])

    # Each root gets the edges of its graph, as two such pairs, and keeps those that are inside.
    edges = positions_of(edge_offsets, owners)
    rows = offsets_of(graphs.sizes[owners])[:-1] - graphs.node_offsets[owners]
    pairs = plain.take(edges, axis=1) + rows.repeat(edge_counts)
    if not inside.all():
        kept = inside.take(pairs[0]) & inside.take(pairs[1])
        pairs, edges = pairs.compress(kept, axis=1), edges.compress(kept)
    spokes = np.stack([own[roots[inside]], places[inside]])
    within, to_root = [places.take(pairs)], [spokes, spokes[::-1]]

    # The roles are root, member, the root's own member, and node of the plain copy.
    nodes, roles = np.empty(sizes.sum(), np.int64), np.zeros(sizes.sum(), np.int64)
    nodes[own], nodes[spokes[1]] = np.arange(len(own)), members[inside]
    roles[spokes[1]] = 1 + (roots == members)[inside]
    if radius != MARKED:
        copies = own + (graphs.sizes + counts)[owners]
        nodes[copies], roles[copies] = nodes[own], 3
        within.append(copies[plain])
        to_root.append(np.stack([copies, own]))
        edges = np.append(edges, np.arange(len(relations)))
    ends, width = np.concatenate(within + to_root, axis=1), 1 + relations.shape[1]
    table = np.zeros((len(relations) + 1, width), features.dtype)
    table[:-1, 1:], table[-1, 0] = relations, 1  # The last row marks the edges at a root.
    edge_attr = table.take(np.append(edges, np.full(ends.shape[1] - len(edges), -1)), axis=0)
    x = np.concatenate([roles[:, None] == np.arange(4), features.of_nodes(nodes)], axis=1)
    return _Built(sizes, x, ends, edge_attr)


def _label_rows(labels: Labels | None, count: int, width: int) -> Array:
    if not count or labels is None:
        return np.zeros((count, width), np.int64)
    rows: Array = np.asarray(labels.blocks[0])[labels.codes]
    return rows
