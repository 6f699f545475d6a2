"""`capacity`: whether a width and a precision suffice for WL steps on a whole data set."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from tellapart.congest import bounds
from tellapart.congest.bitstrings import bits_for
from tellapart.congest.engine import bandwidth_of
from tellapart.congest.hashing import as_probability, hash_values
from tellapart.congest.topology import (
    degrees_of,
    depths_from,
    largest_component,
    underlying,
)
from tellapart.graphs.labels import number_rows
from tellapart.io.convert import as_graphs
from tellapart.runtime.arrays import Array

_AMPLE_BITS = 1000
"""More bits than this would only make a probability too small for a float."""


@dataclass(frozen=True)
class Worst:
    """The greatest depth over a set, and the position of a graph that has it."""

    depth: int
    graph: int


@dataclass(frozen=True)
class Capacity:
    """What one WL step needs on the worst graph of a set. Depths are upper bounds.

    Attributes
    ----------
    one_layer, one_layer_bits
        Whether one layer carries a step on each graph within the risk that was asked for, and the
        least width x precision at which it does (Theorem 4).
    failure_probability, set_failure_probability
        Bounds on the chance that one layer merges two types within the largest graph, and anywhere
        in the set. 1 means that nothing is guaranteed.
    tree, virtual_node, virtual_edges
        The depth of an error-free step (Theorems 1, 9 and 10), or None without such a graph.
        ``tree`` covers the connected graphs only, and ``virtual_edges`` is an estimate.
    disconnected, component_tree
        The number of graphs that ``tree`` leaves out; and if that is all of them, its depth on the
        largest component alone.
    simplified
        Whether direction, loops, parallel edges or edge labels were dropped.
    """

    bandwidth: int
    risk: float
    one_layer: bool
    one_layer_bits: int
    failure_probability: float
    set_failure_probability: float
    tree: Worst | None
    virtual_node: Worst | None
    virtual_edges: Worst | None
    disconnected: int
    component_tree: int | None
    simplified: bool

    def to_dict(self) -> dict[str, Any]:
        """Return the figures as plain values."""
        return asdict(self)

    def sentences(self) -> list[str]:
        """Return the figures in words, for a report."""
        if self.virtual_node is None or self.virtual_edges is None:
            return ["There is no node to color."]
        layer = f"One layer of {self.bandwidth:,} bits (width x precision)"
        if self.failure_probability < 1:
            chance = f"{self.failure_probability:.2g}"
            said = [f"{layer} can carry one WL step, failing with probability at most {chance}."]
        else:
            said = [f"{layer} is too narrow to guarantee one WL step on the largest graph."]
        if not self.one_layer:
            said.append(f"A risk of {self.risk:.2g} takes {self.one_layer_bits} bits.")
        if self.tree is not None:
            rest = f" ({self.disconnected:,} disconnected left out)" if self.disconnected else ""
            said.append(f"An error-free step takes up to {self.tree.depth:,} layers{rest}.")
        else:
            said.append(
                "The plain error-free protocol needs a connected graph: on the largest component "
                f"alone it takes up to {self.component_tree:,} layers."
            )
        said.append(
            f"With a virtual node, an error-free step takes up to {self.virtual_node.depth:,} "
            f"layers, and with virtual edges about {self.virtual_edges.depth:,}."
        )
        scope = "the underlying simple undirected graphs" if self.simplified else "the graphs"
        said.append(f"These figures are for the worst of {scope}, and assume node ids.")
        return said


def capacity(
    graphs: Any, *, width: int, precision: int, failure_probability: float | Fraction = 1e-6
) -> Capacity:
    """Return what one WL step needs on the worst graph of any set, in linear time.

    Each graph is taken on its own, as its `underlying` simple undirected graph, with as many
    colors as it has nodes.

    Examples
    --------
    >>> import tellapart as ta
    >>> result = capacity(ta.read("csl"), width=4, precision=8)
    >>> result.one_layer, result.one_layer_bits, result.virtual_node.depth
    (True, 32, 4)
    """
    given, bandwidth = as_graphs(graphs), bandwidth_of(width, precision)
    risk, simple = as_probability(failure_probability), underlying(given)
    filled = np.flatnonzero(simple.sizes)
    roots = simple.node_offsets[filled]
    depths = depths_from(simple, roots)
    connected = np.minimum.reduceat(depths, roots) >= 0
    columns = [
        simple.sizes[filled],
        np.diff(simple.arc_offsets)[filled] // 2,
        np.maximum.reduceat(degrees_of(simple), roots),
        np.maximum.reduceat(depths, roots),
    ]
    shapes = np.stack(columns, axis=1, dtype=np.int32)
    largest = int(simple.sizes.max(initial=1))

    def with_virtual_edges(shape: bounds.Shape, num_colors: int, bandwidth: int) -> int:
        slots = bounds.typical_slots(shape.size)
        return bounds.virtual_edge_rounds(shape, num_colors, slots, bandwidth)

    by_degree = shapes * np.array([1, 0, 1, 0], np.int32)
    one_layer_bits = bits_for(hash_values(largest, risk))
    component = None
    if len(filled) and not connected.any():
        component = capacity(largest_component(simple), width=width, precision=precision).tree
    return Capacity(
        bandwidth=bandwidth,
        risk=float(risk),
        one_layer=bandwidth >= one_layer_bits,
        one_layer_bits=one_layer_bits,
        failure_probability=_one_layer_risk(largest, bandwidth),
        set_failure_probability=_one_layer_risk(simple.num_nodes, bandwidth),
        tree=_worst(bounds.tree_rounds, shapes[connected], filled[connected], bandwidth),
        virtual_node=_worst(bounds.virtual_node_rounds, by_degree, filled, bandwidth),
        virtual_edges=_worst(with_virtual_edges, by_degree, filled, bandwidth),
        disconnected=int((~connected).sum()),
        component_tree=None if component is None else component.depth,
        simplified=not given.arcs.simple or given.arcs.labels is not None,
    )


def _one_layer_risk(size: int, bandwidth: int) -> float:
    """Theorem 4 with 2^bandwidth colors."""
    return min(1.0, 1.5 * size**2 * 2.0 ** -min(bandwidth, _AMPLE_BITS))


def _worst(
    rounds: Callable[[bounds.Shape, int, int], int], shapes: Array, graphs: Array, bandwidth: int
) -> Worst | None:
    if not len(shapes):
        return None
    distinct = number_rows(shapes)[1]
    depths = [rounds(bounds.Shape(*row), row[0], bandwidth) for row in shapes[distinct].tolist()]
    return Worst(max(depths), int(graphs[distinct[depths.index(max(depths))]]))
