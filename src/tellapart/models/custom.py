"""Steps and tests from a user's function.

The function must not depend on the order of nodes or on the other graphs of the set. Its values
compare as labels do, by value, so return integers, fractions or text rather than computed floats.
"""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from tellapart.features.costs import Cost
from tellapart.graphs.counting import sort_order
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Labels
from tellapart.io.convert import as_graphs
from tellapart.models.distance_wl import DistanceWL
from tellapart.models.parts import LINEAR, Change, Colors, CostClass, Step, with_labels
from tellapart.models.plain_wl import node_based, wl_cost
from tellapart.models.steps import labelling_cost
from tellapart.models.subgraph_wl import PairedTest
from tellapart.refinement.distances import Distances
from tellapart.refinement.engine import refine_graphs
from tellapart.refinement.multisets import combine
from tellapart.refinement.request import Request
from tellapart.runtime.arrays import Array, Floats, Integers, Words
from tellapart.runtime.errors import InputError


@dataclass(frozen=True, repr=False)
class _Named:
    name: str
    function: Callable[[GraphSet], Any]

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name or not callable(self.function):
            raise InputError(f"give {type(self).__name__} a name, then a function of the graphs")

    def _labels(self, values: Any, count: int, items: str) -> Labels:
        values = values.toarray() if hasattr(values, "toarray") else values
        if hasattr(values, "__array__"):
            values = np.asarray(values)
        if isinstance(values, dict) or not hasattr(values, "__len__") or np.isscalar(values):
            raise InputError(f"{self.name} must return a sequence, not {type(values).__name__}")
        if len(values) != count:
            raise InputError(
                f"{self.name} returned {len(values):,} values for {count:,} {items}: "
                "return exactly one for each"
            )
        return Labels.of(values)


@dataclass(frozen=True, repr=False)
class _UserStep(_Named, Step):
    _: KW_ONLY
    cost_class: CostClass = LINEAR
    radius: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.cost_class, CostClass):
            raise InputError(f"cost_class must be like CostClass(2), not {self.cost_class!r}")

    def estimate(self, graphs: GraphSet) -> Cost:
        # A step that may be #P-hard is taken to be cubic: nothing better is known of it.
        sizes = graphs.sizes.astype(np.float64) ** ((self.cost_class.degree or 3) - 1)
        operations = float(sizes @ (graphs.sizes + np.diff(graphs.arc_offsets)))
        return labelling_cost(Cost(operations, 0), graphs.num_nodes + len(graphs.arcs), 1)


class _LabelStep(_UserStep):
    def labels(self, graphs: GraphSet) -> Labels:
        return self._labels(self.function(graphs), graphs.num_nodes, "nodes")

    def keys(self, graphs: GraphSet, seed: int | None = 0) -> Integers:
        labels = self.labels(graphs)
        if seed is None:
            return labels.digests().view(np.int64)[labels.codes]
        return labels.codes.astype(np.int64)[:, None]

    def values(self, graphs: GraphSet) -> Floats | None:
        labels = self.labels(graphs)
        try:
            table = np.array(labels.values())
            numbers = None if table.dtype.kind in "US" else table.astype(np.float64)
        except (TypeError, ValueError, OverflowError):
            return None
        return None if numbers is None else np.c_[numbers[labels.codes]]

    def apply(self, graphs: GraphSet, seed: int | None = 0) -> GraphSet:
        return with_labels(graphs, self.labels(graphs), self.items, seed)


class NodeStep(_LabelStep):
    """A step whose ``function(graphs)`` returns a label, or a row, for each node of the set.

    Parameters
    ----------
    name, function
        The text form, and the function of a `GraphSet`.
    cost_class, radius
        What the step declares, as in `Step`.

    Examples
    --------
    >>> import tellapart as ta
    >>> def triangles(graphs):
    ...     matrix = graphs.adjacency()
    ...     return (matrix @ matrix * matrix).sum(axis=1) // 2
    >>> model = ta.Model("wl", [NodeStep("triangles", triangles, radius=1)])
    >>> ta.compare("prism", "k33", model).distinguished
    True
    """

    change, items = Change.NODE_FEATURES, "nodes"


class EdgeStep(_LabelStep):
    """A step whose ``function(graphs)`` returns a label, or a row, for each of ``graphs.edges``.

    The parameters are those of `NodeStep`.
    """

    change, items = Change.EDGE_FEATURES, "arcs"

    def labels(self, graphs: GraphSet) -> Labels:
        labels = self._labels(self.function(graphs), graphs.num_edges, "edges")
        rows = np.full(len(graphs.arcs), -1)
        rows[graphs.edge_arcs] = np.arange(graphs.num_edges)
        if not graphs.directed:
            # Sorting by head turns each arc into its reverse. Among parallel edges, both arcs of
            # one such couple may stand for edges, and then neither arc of another does.
            back = rows[sort_order((graphs.arcs.indices, graphs.num_nodes))]
            both, neither = (rows >= 0) & (back >= 0) & (rows != back), (rows < 0) & (back < 0)
            rows = np.where(rows < 0, back, rows)
            rows[neither] = back[both]
        return labels.take(rows)


class GraphStep(_UserStep):
    """A step whose ``function(graphs)`` returns new graphs, as anything that `as_graphs` takes.

    Each graph's own nodes must keep their places, with any added nodes after them. The parameters
    are those of `NodeStep`.
    """

    change, items = Change.ARCHITECTURE, "graphs"

    def apply(self, graphs: GraphSet, seed: int | None = 0) -> GraphSet:
        built = as_graphs(self.function(graphs))
        if len(built) != len(graphs) or (built.sizes < graphs.sizes).any():
            raise InputError(
                f"{self.name} turned {graphs} into {built}: return one graph for each, with its "
                "own nodes first"
            )
        return built


@dataclass(frozen=True, repr=False)
class DistanceTest(_Named, DistanceWL):
    """GD-WL with the distance that ``function(graph)`` returns for one graph, as an n x n table.

    Examples
    --------
    >>> import tellapart as ta
    >>> def common_neighbors(graph):
    ...     return (graph.adjacency() @ graph.adjacency()).toarray()
    >>> ta.compare("prism", "k33", ta.Model(DistanceTest("common", common_neighbors))).depth
    1
    """

    def rule(self, graphs: GraphSet, seed: int | None) -> Distances:
        return Distances(self._keys)

    def _keys(self, graphs: GraphSet) -> Array:
        keys = []
        for graph in graphs:
            table, size = self.function(graph), graph.num_nodes
            table = table.toarray() if hasattr(table, "toarray") else table
            table = np.asarray(table, None if hasattr(table, "__array__") else object)
            if table.shape[:2] != (size, size):
                raise InputError(
                    f"{self.name} returned the shape {table.shape} for {size:,} nodes: "
                    f"return a table of {size:,} x {size:,} distances"
                )
            labels = Labels.of(table.reshape(size * size, -1))
            keys.append(labels.digests()[labels.codes])
        return np.concatenate(keys)


@dataclass(frozen=True, repr=False)
class NodeTest(_Named, PairedTest):
    """A test that pairs each node's 1-WL color with the value from ``function(graphs)``.

    Unlike a `NodeStep`'s, the values are only read out: no message carries them.
    """

    def estimate(self, graphs: GraphSet, depth: int | None) -> Cost:
        return labelling_cost(wl_cost(graphs), graphs.num_nodes, 1)

    def node_hashes(self, graphs: GraphSet, request: Request) -> Words:
        labels = self._labels(self.function(graphs), graphs.num_nodes, "nodes")
        return labels.digests()[labels.codes]

    def colors(self, graphs: GraphSet, request: Request) -> Colors:
        history = refine_graphs(graphs, request.depth, request.direction)
        labels = self._labels(self.function(graphs), graphs.num_nodes, "nodes")
        colors = combine(history.colors, labels.codes)
        return node_based(graphs, colors, history.depth, history.stable)
