"""Features for the auxiliary graph G', made of the input's own values.

`Test.auxiliary_graph` gives the structure, but labels it with codes that mean nothing to a network
or in another call. So it is run on graphs whose labels are the nodes' numbers, which shows what
each of its nodes was made from.
"""

from dataclasses import replace
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
import torch

from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Labels
from tellapart.models.distance_wl import DistanceWL, ResistanceWL, ShortestPathWL
from tellapart.models.parts import Test
from tellapart.models.subgraph_wl import SubgraphWL
from tellapart.models.tuple_wl import TupleWL
from tellapart.refinement.subgraph_kernels import MARKED
from tellapart.runtime.arrays import Array, owners_of
from tellapart.runtime.errors import InputError
from tellapart.runtime.limits import require_memory
from tellapart.transforms.encodings import all_pairs, pair_distances
from tellapart.transforms.growing import grow, moved
from tellapart.transforms.joined import Joined
from tellapart.transforms.values import spelled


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
        keys = [self._key(*joined.ends), self._key(*joined.ends[::-1]), [self._base**2]]
        self._keys, pairs = np.unique(np.concatenate(keys), return_inverse=True)
        sums = np.zeros((len(self._keys), 2, 1 + edges.shape[1]))
        counted = np.column_stack([np.ones(len(edges)), edges])
        np.add.at(sums, (pairs[:-1].reshape(2, -1), [[0], [1]]), counted[None])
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

    def _key(self, tails: Array, heads: Array) -> Array:
        keys: Array = (tails + 1) * self._base + heads + 1
        return keys

    @staticmethod
    def _fitting(items: Array, table: Array) -> Array:
        size = 8.0 * len(items) * table.shape[1] * table.itemsize
        require_memory(
            size, "the features of the auxiliary graph", "transform fewer graphs at once"
        )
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
    else:
        numbered = replace(graphs, node_labels=Labels.of(np.arange(graphs.num_nodes)))
        auxiliary = test.auxiliary_graph(numbered)
        if isinstance(test, TupleWL):
            built = _tuples(auxiliary, test, features)
        else:
            assert isinstance(test, SubgraphWL)
            built = _subgraphs(joined, auxiliary, test, features)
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


def _tuples(auxiliary: GraphSet, test: TupleWL, features: _Features) -> _Built:
    """Tuples with their atomic types spelled out, and edges with their place one-hot."""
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
    return _Built(auxiliary.sizes, np.hstack(columns), _ends(auxiliary), edge_attr)


def _subgraphs(
    joined: Joined, auxiliary: GraphSet, test: SubgraphWL, features: _Features
) -> _Built:
    """Roots, then their subgraphs; then, unless marking implies it, a plain copy of the graph.

    The copy computes each root's 1-WL color, and hands it over along a one-way edge.
    """
    labels = _label_rows(auxiliary.node_labels, auxiliary.num_nodes, 1)[:, 0]
    own = np.arange(joined.num_nodes)
    copied = joined.sizes * (test.radius != MARKED)
    sizes = auxiliary.sizes + copied
    shifts = (copied.cumsum() - copied).repeat(auxiliary.sizes)
    places, roots = np.arange(auxiliary.num_nodes) + shifts, moved(joined, sizes)
    members, roles = np.full(sizes.sum(), -1), np.full(sizes.sum(), 3)
    members[places], roles[places] = labels // 2, np.where(labels < 0, 0, 1 + labels % 2)
    members[roots] = own
    ends = places[_ends(auxiliary)]
    if test.radius != MARKED:
        copies = roots + auxiliary.sizes.repeat(joined.sizes)
        members[copies] = own
        plain = np.unique(np.hstack([joined.ends, joined.ends[::-1]]), axis=1)
        ends = np.hstack([ends, copies[plain], np.stack([copies, roots])])
    to_root = (roles[ends] == 0).any(axis=0)
    relations = features.of_pairs(*np.where(to_root, -1, members[ends]))
    x = [roles[:, None] == np.arange(4), features.of_nodes(members)]
    return _Built(sizes, np.hstack(x), ends, np.hstack([to_root[:, None], relations]))


def _ends(graphs: GraphSet) -> Array:
    return np.stack([graphs.arcs.tails(), graphs.arcs.indices])


def _label_rows(labels: Labels | None, count: int, width: int) -> Array:
    if not count or labels is None:
        return np.zeros((count, width), np.int64)
    rows: Array = np.asarray(labels.blocks[0])[labels.codes]
    return rows
