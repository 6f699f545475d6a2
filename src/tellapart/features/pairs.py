"""The pairs of nodes that a distance is asked for, and the shape of the answer."""

from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from tellapart.features.costs import Cost
from tellapart.graphs.counting import sort_order
from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.arrays import Array, Floats, Indices, Integers, frozen
from tellapart.runtime.errors import InputError, require_choice

PairChoice: TypeAlias = Literal["edges", "arcs", "all", "each"] | ArrayLike

_NO_ENDS: Indices = frozen(np.empty((0, 2), np.int32))


class Pairs:
    """A valid choice of pairs, grouped by graph.

    Attributes
    ----------
    every
        Whether all pairs of each graph are meant, row by row.
    ends
        Otherwise the pairs that lie within a graph, graph after graph.
    offsets
        Graph ``g`` has the items ``range(offsets[g], offsets[g + 1])``.
    count
        The number of pairs asked for, those that join two graphs included.
    """

    def __init__(self, graphs: GraphSet, choice: PairChoice, by_source: bool = False) -> None:
        """With ``by_source``, pairs with the same first node also come together."""
        self._graphs = graphs
        self._name = choice if isinstance(choice, str) else None
        self._rows: Array | None = None
        self.every = self._name in ("all", "each")
        self.offsets: Integers = np.zeros(len(graphs) + 1, np.int64)
        if self.every:
            self.ends = _NO_ENDS
            np.add.accumulate(graphs.sizes.astype(np.int64) ** 2, out=self.offsets[1:])
            self.count = int(self.offsets[-1])
            return
        ends = listed_pairs(graphs, choice)
        self.count = len(ends)
        if len(graphs) > 1:
            owners = graphs.graph_of_node[ends]
            self._rows = np.flatnonzero(owners[:, 0] == owners[:, 1])
            ends, owners = ends.take(self._rows, 0), owners[self._rows, 0]
            self.offsets[1:] = np.bincount(owners, minlength=len(graphs)).cumsum()
        else:
            self.offsets[1:] = len(ends)
        if by_source or len(graphs) > 1:
            order = sort_order((ends[:, 0], graphs.num_nodes))
            ends, self._rows = (
                ends.take(order, 0),
                order if self._rows is None else self._rows[order],
            )
        self.ends = frozen(ends)

    def __str__(self) -> str:
        return f"{self.count:,} pairs of nodes"

    @property
    def cost(self) -> Cost:
        """The cost of listing the pairs and of holding one value for each."""
        operations, memory = (1.0, 8.0) if self.every else (40.0, 48.0)
        return Cost(operations * self.count, memory * self.count)

    @property
    def counts(self) -> Integers:
        """The number of items of each graph."""
        return self.offsets[1:] - self.offsets[:-1]

    def span(self, graph: int) -> slice:
        """Return where the items of a graph lie."""
        return slice(self.offsets[graph], self.offsets[graph + 1])

    def local(self, graph: int) -> Indices:
        """Return the pairs of one graph, with its nodes counted from 0."""
        if self.every:
            return np.indices((self._graphs.sizes[graph],) * 2, np.int32).reshape(2, -1).T
        ends: Indices = self.ends[self.span(graph)] - self._graphs.node_offsets[graph]
        return ends

    def restored(self, values: Array, infinite: float) -> Array:
        """Return one value for each pair asked for, in the order asked for."""
        if self._rows is None:
            return values
        restored = np.full(self.count, infinite, values.dtype)
        restored[self._rows] = values
        return restored

    def shaped(self, values: Floats) -> Floats | list[Floats]:
        """Return floats as the public functions do."""
        if not self.every:
            return self.restored(values, np.inf)
        spans = zip(self.offsets.tolist(), self._graphs.sizes.tolist(), strict=False)
        matrices = [values[at : at + size * size].reshape(size, size) for at, size in spans]
        return matrices[0] if self._name == "all" and len(matrices) == 1 else matrices


def listed_pairs(graphs: GraphSet, choice: PairChoice) -> Indices:
    """Return the nodes of each pair, in the order asked for. Refuse all pairs."""
    if isinstance(choice, str):
        require_choice("pairs", choice, ("edges", "arcs", "all", "each"))
        if choice in ("all", "each"):
            raise InputError('this takes pairs="edges", "arcs" or an array, and not all pairs')
        if choice == "edges":
            return graphs.edges
        ends = np.empty((len(graphs.arcs), 2), np.int32)
        ends[:, 0], ends[:, 1] = graphs.arcs.tails(), graphs.arcs.indices
        return frozen(ends)
    try:
        given = np.asarray(choice)
    except ValueError:
        raise InputError("pairs must have two nodes in every row") from None
    if given.shape in ((0,), (0, 2)):
        return _NO_ENDS
    if given.ndim != 2 or given.shape[1] != 2 or given.dtype.kind not in "iu":
        advice = "count nodes from 0 in the input's order, and do not give their names"
        if given.dtype.kind in "iu":
            advice = "an edge_index needs transposing"
        raise InputError(
            f"pairs must be node positions in an integer array of shape (pairs, 2), not "
            f"{given.dtype} of shape {given.shape}; {advice}"
        )
    outside = (given < 0) | (given >= graphs.num_nodes)
    if outside.any():
        raise InputError(
            f"pair {outside.any(axis=1).argmax()} names node {given[outside][0]}, but nodes are "
            f"given by position, from 0 to {graphs.num_nodes - 1}"
        )
    return frozen(given.astype(np.int32, order="C"))
