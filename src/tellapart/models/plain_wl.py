"""``wl``: 1-WL, and what all tests share that color a graph by its nodes' colors."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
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
from tellapart.refinement.multisets import combine
from tellapart.refinement.request import Request
from tellapart.refinement.separations import Separation, first_differences
from tellapart.runtime.arrays import Array, Indices, Integers, Words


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


Search = Callable[[int, Integers], Mapping[int, Separation]]


class NodeBasedTest(Test):
    """A test that colors a graph by the multiset of its nodes' colors."""

    @abstractmethod
    def compared(self, graphs: GraphSet, request: Request) -> tuple[Search, int, float]:
        """Return what compares some pairs at a depth, the last depth, and the error bound."""

    def separations(self, graphs: GraphSet, request: Request) -> Separations:
        found: dict[int, Separation | None] = {}

        def bisect(pairs: Integers, alike_at: int, depth: int, apart_at: int) -> None:
            """Compare at a depth, and find the first at which each pair differs."""
            found.update(differing := compare(depth, pairs))
            early = np.fromiter(differing, np.int64, len(differing))
            if len(early) and depth > alike_at + 1:
                bisect(early, alike_at, _middle(alike_at, depth), depth)
            if len(early) < len(pairs) and apart_at > depth + 1:
                bisect(np.setdiff1d(pairs, early), depth, _middle(depth, apart_at), apart_at)

        # One pair that differs at all nearly always does so after the first round.
        glance = len(graphs) == 2 and request.depth not in (0, 1)
        for depth in [1, request.depth] if glance else [request.depth]:
            compare, last, error = self.compared(graphs, request._replace(depth=depth))
            bisect(np.arange(len(graphs) // 2), -1, last, last)
            if found:
                break
        return Separations(found, error)


def _middle(alike_at: int, apart_at: int) -> int:
    return min((alike_at + apart_at) // 2, 2 * alike_at + 3)  # Most pairs differ early.


@dataclass(frozen=True, repr=False)
class PlainWL(NodeBasedTest):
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

    def compared(self, graphs: GraphSet, request: Request) -> tuple[Search, int, float]:
        if request.depth is None and request.direction == "both":
            history = graphs.derived(refine_graphs)  # The search for mappings needs it too.
        else:
            history = refine_graphs(graphs, request.depth, request.direction)

        def compare(depth: int, pairs: Integers) -> Mapping[int, Separation]:
            return first_differences(history.at(depth), graphs.node_offsets, pairs, depth)

        return compare, history.depth, 0.0

    def auxiliary_graph(self, graphs: GraphSet) -> GraphSet:
        return graphs
