"""How the closed walks of each graph are computed, and at what cost.

Routes round floats differently, so none is chosen by anything that the order of the nodes could
change. Only the costs come from samples.
"""

from bisect import bisect_left
from functools import partial

import numpy as np

from tellapart.features import walk_kernels
from tellapart.features.arithmetic_kernels import LANES
from tellapart.features.costs import spread_sample
from tellapart.features.matrices import Matrix, pattern_of
from tellapart.features.twins import first_twins
from tellapart.graphs.counting import count_keys
from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.arrays import Array, Floats, Indices

OWN_ORDER: Indices = np.empty(0, np.int32)

LARGE_GRAPH = 512
_HUB_DEGREES = 16
"""A hub has this many times the mean degree, so its arcs alone pay for setting it apart."""

_EXPANSION = 2.8
"""Balls that grow by this factor a step hardly overlap, so blocks of sources would share little."""

_PUSH_COST = 3
_CACHE_SLOWDOWNS = (4e3, 1e5, 1e6), (1, 3, 8)  # By the number of nodes in a ball.


def block_cost(nodes: Array | int, arcs: Array | int, length: int, directed: bool) -> Array | float:
    """Return the operations for a block of sources whose ball is a whole graph."""
    return (arcs + 2.0 * nodes) * (length // 2 + 2) * (4 if directed else 1)


class Routes:
    """A route for each graph: blocks of nearby sources, or one source at a time; hubs apart.

    Attributes
    ----------
    singly
        For each graph, whether its sources go one at a time.
    order
        The sources of the other graphs, with close ones together, and -1 in place of the rest.
    costs
        The operations for each graph, without its hubs.
    hubs, is_hub
        For each graph that has hubs, those of each degree; and a mark on all of them.
    twins
        For each graph in which a few sources stand for all, the one whose row each node gets.
    """

    def __init__(self, graphs: GraphSet, length: int) -> None:
        self._graphs, self._length = graphs, length
        whole = block_cost(graphs.sizes, np.diff(graphs.arc_offsets), length, graphs.directed)
        self.costs: Floats = np.ceil(graphs.sizes / LANES) * whole
        self.order, self.singly = OWN_ORDER, np.zeros(len(graphs), np.bool_)
        self.hubs: dict[int, list[Indices]] = {}
        self.twins: dict[int, Indices] = {}
        self.is_hub = np.zeros(graphs.num_nodes, np.bool_)
        if large := np.flatnonzero(graphs.sizes > LARGE_GRAPH).tolist():
            self._plan(large)

    def hub_cost(self, graph: int) -> float:
        """Return the operations for the walks through one hub of a graph."""
        nodes, arcs = int(self._graphs.sizes[graph]), self._arcs(graph)
        return self._length * (2.0 * arcs + nodes * (2 + self._length / 2))

    def _plan(self, large: list[int]) -> None:
        graphs, pattern = self._graphs, pattern_of(self._graphs)
        size = int(graphs.sizes.max())
        self._radius = min((self._length + 1) // 2, size)
        self._places, self._ball = np.zeros(size, np.int32), np.empty(size + 1, np.int32)
        self._find_hubs(pattern, large)
        self.order = np.arange(graphs.num_nodes, dtype=np.int32)
        if not (large := [graph for graph in large if not self._by_twins(graph)]):
            return
        if self.hubs:
            pattern = pattern.without(self.is_hub)
        outgoing, incoming = _degrees(pattern)
        for graph in large:
            nodes = self._nodes(graph)
            self.singly[graph] = self._expands(pattern, nodes, outgoing[nodes], incoming[nodes])
            if self.singly[graph]:
                self.costs[graph] = self._cost_singly(pattern, nodes, outgoing)
        self.order[self.singly.repeat(graphs.sizes)] = -1
        if blocked := [graph for graph in large if not self.singly[graph]]:
            pattern, taken = pattern.padded(), np.zeros(graphs.num_nodes, np.bool_)
            degrees = np.diff(pattern.indptr)
            for graph in blocked:
                nodes = self._nodes(graph)
                walk_kernels.cluster(*pattern[:2], nodes.start, nodes.stop, taken, self.order)
                self.costs[graph] = self._cost_in_blocks(pattern, graph, degrees)

    def _find_hubs(self, pattern: Matrix, large: list[int]) -> None:
        """Set apart the nodes through which more walks pass than it costs to count them at once."""
        degrees, ways = np.add(*_degrees(pattern)), [pattern]
        for graph in large if self._radius > 1 else []:
            nodes = self._nodes(graph)
            own = degrees[nodes]
            high = np.flatnonzero(own > _HUB_DEGREES * 2 * self._arcs(graph) / len(own))
            if not len(high):
                continue
            high = high[own[high].argsort()]
            groups = np.split(nodes.start + high, 1 + np.flatnonzero(np.diff(own[high])))
            if len(ways) == 1:
                ways.append(pattern if pattern.reversible else pattern.transposed())
            pairs_through = partial(self._pairs_through, ways, nodes.start)
            least = bisect_left(groups, self.hub_cost(graph) / _PUSH_COST, key=pairs_through)
            if least < len(groups):
                self.hubs[graph] = groups[least:]
                self.is_hub[np.concatenate(groups[least:])] = True

    def _by_twins(self, graph: int) -> bool:
        """Replace a graph's hubs by one source for each class of twins, if that is less work."""
        nodes, hubs = self._nodes(graph), sum(map(len, self.hubs.get(graph, [])))
        if hubs < 2 or self._graphs.directed:  # One hub costs about as much as finding twins.
            return False
        size = nodes.stop - nodes.start
        block = _slowed(float(block_cost(size, self._arcs(graph), self._length, False)), size)
        most = hubs * self.hub_cost(graph) // block * LANES
        if (twins := first_twins(self._graphs.arcs, nodes, most)) is None:
            return False
        sources = nodes.start + np.flatnonzero(twins == self.order[nodes])
        blocks, lanes = np.divmod(np.arange(len(sources)), LANES)
        stride = max(size // LANES // (blocks[-1] + 1), 1)  # Chunks take the work to be even.
        del self.hubs[graph]
        self.is_hub[nodes], self.order[nodes] = False, -1
        self.order[nodes.start + blocks * stride * LANES + lanes] = sources
        self.twins[graph], self.costs[graph] = twins, (blocks[-1] + 1) * block
        return True

    def _pairs_through(self, ways: list[Matrix], first: int, group: Array) -> float:
        """Estimate how many pairs of a source and a node of its ball one of these nodes joins."""
        out, back = (
            np.maximum(
                self._layers(way, first, group, self._radius - 1)[1:] / len(group),
                (way.indptr[group + 1] - way.indptr[group]).mean(),
            )
            for way in ways
        )
        return float(np.diff(back, prepend=0) @ out[::-1])

    def _expands(self, pattern: Matrix, nodes: slice, outgoing: Indices, incoming: Indices) -> bool:
        """Whether balls grow like trees, and yet stay a small part of the graph."""
        size, arcs = len(outgoing), int(outgoing.sum())
        branching = int(outgoing.astype(np.int64) @ incoming) / max(arcs, 1)
        with np.errstate(over="ignore"):
            pushes = arcs / size * (branching ** np.arange(self._radius)).sum()
        if _PUSH_COST * pushes > _slowed(arcs, size) * (0.8 if pattern.reversible else 4):
            return False
        if not pattern.reversible or self._radius < 2:
            return True
        busiest = nodes.start + np.flatnonzero(outgoing == outgoing.max())
        layers = self._layers(pattern, nodes.start, busiest, self._radius)
        layers = layers[layers < size / 2]
        return bool(len(layers) > 2 and layers[-1] > _EXPANSION * layers[-2])

    def _cost_singly(self, pattern: Matrix, nodes: slice, degrees: Indices) -> float:
        size, spent = nodes.stop - nodes.start, 0.0
        sources = nodes.start + spread_sample(size, _samples(size))
        for source in sources[:, None]:
            layers = self._layers(pattern, nodes.start, source, self._radius)
            pushes = degrees[self._ball[: layers[-1]]].cumsum()[layers[:-1] - 1].sum()
            spent += _PUSH_COST * pushes + 2 * layers.sum() + 20 * self._length
        return float(size * spent / len(sources) * (1 if pattern.reversible else 2))

    def _cost_in_blocks(self, pattern: Matrix, graph: int, degrees: Indices) -> float:
        nodes, half = self._nodes(graph), self._length // 2
        blocks, radius = -((nodes.start - nodes.stop) // LANES), min(half, self._radius)
        samples, spent = _samples(blocks), 0.0
        for start in nodes.start + LANES * spread_sample(blocks, samples):
            sources = self.order[start : min(start + LANES, nodes.stop)]
            layers = self._layers(pattern, nodes.start, sources, radius)
            within = (degrees[self._ball[: layers[-1]]] + 2.0).cumsum()[layers - 1]
            spent += _slowed(within.sum() + within[-1] * (half - radius + 1), layers[-1])
        return float(blocks * spent / samples * (1 if pattern.reversible else 2))

    def _layers(self, pattern: Matrix, first: int, sources: Array, radius: int) -> Indices:
        """Return how many nodes lie within each distance of the sources, and list them."""
        ball, layers = self._ball, np.empty(radius + 1, np.int32)
        ball[: len(sources)] = sources
        size = walk_kernels.grow_ball(*pattern[:2], first, len(sources), self._places, ball, layers)
        self._places[ball[:size] - first] = 0
        return layers

    def _nodes(self, graph: int) -> slice:
        return slice(*self._graphs.node_offsets[graph : graph + 2].tolist())

    def _arcs(self, graph: int) -> int:
        return int(self._graphs.arc_offsets[graph + 1] - self._graphs.arc_offsets[graph])


def _degrees(pattern: Matrix) -> tuple[Indices, Indices]:
    """Return how many arcs leave each node, and how many enter it."""
    outgoing = np.diff(pattern.indptr)
    return outgoing, outgoing if pattern.reversible else count_keys(pattern.indices, len(outgoing))


def _samples(items: int) -> int:
    """Return how many sources or blocks to sample: a tiny share of the work."""
    return min(1 + items // 512, 16)


def _slowed(operations: float, nodes: int) -> float:
    return float(operations * np.interp(nodes, *_CACHE_SLOWDOWNS))
