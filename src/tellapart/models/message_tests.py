"""The tests whose graph colors are the multisets of their node colors, and isomorphism."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NoReturn

import numpy as np

from tellapart.features.costs import Cost
from tellapart.graphs.graphset import GraphSet
from tellapart.models.parts import Change, Colors, Separations, Test
from tellapart.refinement import auxiliary
from tellapart.refinement.canonical import canonical_fingerprints
from tellapart.refinement.chances import ERROR_BUDGET
from tellapart.refinement.engine import graph_colors, refine_graphs
from tellapart.refinement.fingerprints import (
    graph_fingerprints,
    node_fingerprints,
    pooled,
    stable_hashes,
)
from tellapart.refinement.hashing import Request, hashed, settled_depth
from tellapart.refinement.isomorphism import isomorphism_classes, node_orbits, pair_orbits
from tellapart.refinement.multisets import combine
from tellapart.refinement.separations import Separation, first_difference
from tellapart.refinement.subgraph_kernels import DELETED, MARKED
from tellapart.refinement.subgraphs import Subgraphs, subgraph_cost
from tellapart.runtime.arrays import Array, Bools, Indices, Words, offsets_of, positions_of
from tellapart.runtime.errors import InputError

_MOST_RUNS = 4


def wl_cost(graphs: GraphSet) -> Cost:
    """Estimate 1-WL, whose first few rounds take nearly all the time."""
    nodes, arcs = graphs.num_nodes, len(graphs.arcs) * (1 if graphs.arcs.simple else 4)
    return Cost(1e5 + 120.0 * nodes + 12.0 * arcs, 80.0 * nodes + 12.0 * arcs)


def node_based(graphs: GraphSet, colors: Indices, depth: int, stable: bool) -> Colors:
    """Return the exact result in which graphs and pairs are colored by their nodes."""
    of_graphs = partial(graph_colors, graphs, colors)
    return Colors(partial(np.asarray, colors), of_graphs, partial(_ends, colors), depth, stable)


def _ends(colors: Indices, pairs: Array) -> Indices:
    return combine(colors[pairs])


@dataclass(frozen=True, repr=False)
class PlainWL(Test):
    """``wl``: 1-WL."""

    name, change = "wl", Change.NOTHING

    def estimate(self, graphs: GraphSet, depth: int | None) -> Cost:
        return wl_cost(graphs)

    def colors(self, graphs: GraphSet, request: Request) -> Colors:
        history = refine_graphs(graphs, request.depth, request.direction)
        return node_based(graphs, history.colors, history.depth, history.stable)

    def fingerprints(self, graphs: GraphSet, request: Request) -> Words:
        return graph_fingerprints(graphs, request.depth, request.direction)

    def node_fingerprints(self, graphs: GraphSet, request: Request) -> Words:
        assert request.depth is not None
        return node_fingerprints(graphs, request.depth, request.direction)

    def separations(self, graphs: GraphSet, request: Request) -> Separations:
        history = refine_graphs(graphs, request.depth, request.direction)

        def colors_at(depth: int, chosen: Array) -> Indices:
            return history.at(depth)[positions_of(graphs.node_offsets, chosen)]

        return Separations(_bisect(graphs, history.colors, history.depth, colors_at))

    def auxiliary_graph(self, graphs: GraphSet) -> GraphSet:
        return graphs


class PairedTest(Test):
    """A test that colors a node by its 1-WL color together with something more."""

    @abstractmethod
    def node_hashes(self, graphs: GraphSet, request: Request) -> Words:
        """Hash what each node has beyond its 1-WL color."""

    def fingerprints(self, graphs: GraphSet, request: Request) -> Words:
        return pooled(self.node_fingerprints(graphs, request), graphs.node_offsets)

    def node_fingerprints(self, graphs: GraphSet, request: Request) -> Words:
        if request.depth is None:
            plain = stable_hashes(graphs, request.direction)
        else:
            plain = node_fingerprints(graphs, request.depth, request.direction)
        return hashed(plain, *self.node_hashes(graphs, request).T)

    def separations(self, graphs: GraphSet, request: Request) -> Separations:
        def colors_at(depth: int, chosen: Array) -> Indices:
            part = graphs if len(chosen) == len(graphs) else graphs[chosen]
            return self.colors(part, request._replace(depth=depth)).nodes()

        last = self.colors(graphs, request)
        return Separations(_bisect(graphs, last.nodes(), last.depth, colors_at), last.error)


@dataclass(frozen=True, repr=False)
class SubgraphWL(PairedTest):
    """``marked-wl``, ``deleted-wl`` and ``ego-wl:R``."""

    radius: int

    def __post_init__(self) -> None:
        names = {MARKED: "marked-wl", DELETED: "deleted-wl"}
        vars(self).update(name=names.get(self.radius, f"ego-wl:{self.radius}"))

    def estimate(self, graphs: GraphSet, depth: int | None) -> Cost:
        return Cost(*np.add(wl_cost(graphs), subgraph_cost(graphs, self.radius, depth)).tolist())

    def node_hashes(self, graphs: GraphSet, request: Request) -> Words:
        return Subgraphs(graphs, self.radius, request).of_roots().after

    def colors(self, graphs: GraphSet, request: Request) -> Colors:
        history = refine_graphs(graphs, request.depth, request.direction)
        colors, error, requests = history.colors, 1.0, [request]
        while True:
            subgraphs = Subgraphs(graphs, self.radius, requests[-1])
            roots = subgraphs.of_roots()
            colors, error = combine(colors, roots.after), error * subgraphs.error(roots)
            if error <= ERROR_BUDGET or len(requests) == _MOST_RUNS:
                break
            # Billions of colors need a second run: classes stay merged only if both runs err.
            requests.append(request._replace(seed=(request.seed or 0) + len(requests)))
        depth = max(history.depth, settled_depth(roots.rounds, roots.before, roots.after))
        stable = history.stable and roots.rounds.max(initial=-1) != request.depth
        return node_based(graphs, colors, depth, bool(stable))._replace(
            pairs=partial(self._pair_colors, graphs, requests, colors), error=error
        )

    def _pair_colors(
        self, graphs: GraphSet, requests: list[Request], colors: Indices, pairs: Array
    ) -> Indices:
        inner = (Subgraphs(graphs, self.radius, request).of_pairs(pairs) for request in requests)
        return combine(colors[pairs], *inner)

    def auxiliary_graph(self, graphs: GraphSet) -> GraphSet:
        return auxiliary.subgraph_union(graphs, self.radius)


@dataclass(frozen=True, repr=False)
class Isomorphism(Test):
    """``iso``: the bound on every test. Nodes and pairs are colored by their orbits."""

    name = "iso"

    def estimate(self, graphs: GraphSet, depth: int | None) -> Cost:
        plain = wl_cost(graphs)
        return Cost(4 * plain.operations + 5e3 * len(graphs), 4 * plain.memory)

    def colors(self, graphs: GraphSet, request: Request) -> Colors:
        _require_no_depth(request)
        history = refine_graphs(graphs)
        return Colors(
            partial(node_orbits, graphs, history.colors),
            partial(isomorphism_classes, graphs, history.colors),
            partial(pair_orbits, graphs, colors=history.colors),
            history.depth,
            True,
        )

    def fingerprints(self, graphs: GraphSet, request: Request) -> Words:
        _require_no_depth(request)
        return canonical_fingerprints(graphs)

    def node_fingerprints(self, graphs: GraphSet, request: Request) -> NoReturn:
        raise InputError("iso has no node fingerprints: tellapart.refine gives the orbits")

    def separations(self, graphs: GraphSet, request: Request) -> Separations:
        classes = self.colors(graphs, request).graphs()
        return Separations(dict.fromkeys(np.flatnonzero(classes[::2] != classes[1::2]).tolist()))


def _require_no_depth(request: Request) -> None:
    if request.depth is not None:
        raise InputError("iso runs no rounds: leave the depth out")


def _bisect(
    graphs: GraphSet, colors: Indices, depth: int, colors_at: Callable[[int, Array], Indices]
) -> dict[int, Separation | None]:
    """Find the first depth at which each pair differs.

    ``colors`` are those at the last depth, and ``colors_at`` colors the nodes of chosen graphs.
    """
    found: dict[int, Separation | None] = {}

    def differing(pairs: Array, colors: Indices, depth: int) -> Bools:
        offsets = offsets_of(graphs.sizes.reshape(-1, 2)[pairs].ravel()).tolist()
        differ = np.zeros(len(pairs), np.bool_)
        for index, pair in enumerate(pairs.tolist()):
            start, split, stop = offsets[2 * index : 2 * index + 3]
            if why := first_difference(colors[start:stop], split - start, depth):
                found[pair], differ[index] = why, True
        return differ

    def search(pairs: Array, alike_at: int, apart_at: int) -> None:
        if len(pairs) and apart_at > alike_at + 1:
            middle = min((alike_at + apart_at) // 2, 2 * alike_at + 3)  # Most pairs differ early.
            chosen = (2 * pairs[:, None] + np.arange(2)).ravel()
            early = differing(pairs, colors_at(middle, chosen), middle)
            search(pairs[early], alike_at, middle)
            search(pairs[~early], middle, apart_at)

    every = np.arange(len(graphs) // 2)
    search(every[differing(every, colors, depth)], -1, depth)
    return found
