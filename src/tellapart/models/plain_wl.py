"""``wl``: 1-WL, and what all tests share that color a graph by its nodes' colors."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from tellapart.features.costs import Cost
from tellapart.graphs.graphset import GraphSet
from tellapart.models.parts import Change, Colors, Separations, Test
from tellapart.refinement.engine import graph_colors, refine_graphs
from tellapart.refinement.fingerprints import (
    graph_fingerprints,
    node_fingerprints,
)
from tellapart.refinement.hashing import Request
from tellapart.refinement.multisets import combine
from tellapart.refinement.separations import Separation, first_difference
from tellapart.runtime.arrays import Array, Bools, Indices, Words, offsets_of, positions_of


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

        return Separations(first_separations(graphs, history.colors, history.depth, colors_at))

    def auxiliary_graph(self, graphs: GraphSet) -> GraphSet:
        return graphs


def first_separations(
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
