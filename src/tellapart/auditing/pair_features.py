"""What a model can be told about an edge or a link besides the colors of its ends."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from tellapart import features
from tellapart.features.costs import Cost
from tellapart.features.neighbors import common_neighbor_cost, common_neighbors
from tellapart.graphs.building import add_labels
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Labels
from tellapart.models.parts import Change, CostClass
from tellapart.models.plain_wl import wl_cost
from tellapart.models.steps import KEY_ERROR
from tellapart.refinement.engine import graph_colors, refine_graphs
from tellapart.refinement.relations import Direction
from tellapart.runtime.arrays import Array


@dataclass(frozen=True)
class PairFeature:
    """A function of graphs and pairs of their nodes: exact ``keys``, and ``values`` if numeric.

    ``code`` is the expression that computes it for a PyG user, of ``data`` and ``pairs``.
    """

    name: str
    change: Change
    cost_class: CostClass
    estimate: Callable[[GraphSet, Array], Cost]
    keys: Callable[[GraphSet, Array, Direction], Array]
    values: Callable[[GraphSet, Array], Array] | None
    code: str | None
    error: float = 0.0


def _hops(graphs: GraphSet, pairs: Array) -> Array:
    return features.distances(graphs, pairs, weighted=False)


def _marked_cost(graphs: GraphSet, pairs: Array) -> Cost:
    sizes = (graphs.sizes + np.diff(graphs.arc_offsets))[graphs.graph_of_node[pairs[:, 0]]]
    share = 2 * float(sizes.sum()) / (graphs.num_nodes + len(graphs.arcs))
    plain = wl_cost(graphs)
    return Cost(share * plain.operations, share * plain.memory)


def _marked_classes(graphs: GraphSet, pairs: Array, direction: Direction) -> Array:
    """Run 1-WL on a copy of the graph for each pair, with the pair's ends marked."""
    homes = graphs.graph_of_node[pairs[:, 0]]
    copies = replace(graphs, targets=None, splits=())[homes]
    ends = pairs + (copies.node_offsets[:-1] - graphs.node_offsets[homes])[:, None]
    marks = np.zeros(copies.num_nodes, np.int8)
    marks[ends[:, 0]] += 1
    marks[ends[:, 1]] += 1 + graphs.directed
    marked = add_labels(copies, nodes=Labels.of(marks))
    return graph_colors(marked, refine_graphs(marked, None, direction).colors)


PAIR_FEATURES = {
    feature.name: feature
    for feature in (
        PairFeature(
            "distance",
            Change.EDGE_FEATURES,
            CostClass(2),
            lambda graphs, pairs: features.distance_cost(graphs, pairs, weighted=False),
            lambda graphs, pairs, _: _hops(graphs, pairs),
            _hops,
            "1 / (1 + ta.distances(data, pairs, weighted=False))",
        ),
        PairFeature(
            "common-neighbors",
            Change.EDGE_FEATURES,
            CostClass(2),
            common_neighbor_cost,
            lambda graphs, pairs, _: common_neighbors(graphs, pairs),
            common_neighbors,
            "np.log1p(ta.features.common_neighbors(data, pairs))",
        ),
        PairFeature(
            "link-resistance",
            Change.EDGE_FEATURES,
            CostClass(3),
            lambda graphs, pairs: features.resistance_cost(graphs, pairs, keys=True),
            lambda graphs, pairs, _: features.resistance_keys(graphs, pairs, seed=0),
            lambda graphs, pairs: features.resistance(graphs, pairs),
            "1 / (1 + ta.resistance(data, pairs))",
            KEY_ERROR,
        ),
        PairFeature(
            "marked-ends",
            Change.ARCHITECTURE,
            CostClass(2),
            _marked_cost,
            _marked_classes,
            None,
            None,
        ),
    )
}
