"""`GraphSet`: any number of graphs in one immutable CSR."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from types import EllipsisType
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np

from tellapart.graphs.annotations import Source, Split, Targets
from tellapart.graphs.arcs import Arcs
from tellapart.graphs.counting import gather, sort_by
from tellapart.graphs.labels import Labels
from tellapart.runtime.arrays import (
    Array,
    Floats,
    Indices,
    frozen,
    offsets_of,
    owners_of,
    positions_of,
)
from tellapart.runtime.errors import InputError
from tellapart.runtime.limits import require_indexable

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Ids: TypeAlias = Array | Sequence[Hashable]
_Chosen: TypeAlias = slice | Array
_Derived = TypeVar("_Derived")


@dataclass(frozen=True, eq=False, repr=False)
class GraphSet:
    """Any number of graphs, with their labels, the user's ids, and any targets and splits.

    Get one from `tellapart.read` or `tellapart.as_graphs`. One graph is a set of one. Nodes are
    numbered from 0 through the whole set, in the input's order. Indexing by a position, a slice, a
    mask or an array of positions gives another `GraphSet`.

    Attributes
    ----------
    node_offsets
        Graph ``g`` has the nodes ``range(node_offsets[g], node_offsets[g + 1])``.
    arcs
        The structure, with the edges' labels and weights.
    node_labels
        One label a node, or None.
    graph_ids, node_ids
        The input's names for graphs and nodes; None where they are positions.
    targets, splits
        What is to be predicted, and how the items are divided.
    source
        How the data was read.
    input_arcs
        The arc that each input row became, where the input had an order of its own.

    Examples
    --------
    >>> import tellapart as ta
    >>> graphs = ta.read("csl")
    >>> len(graphs), graphs.num_nodes, graphs[0].num_edges
    (150, 6150, 82)
    """

    node_offsets: Indices
    arcs: Arcs
    node_labels: Labels | None = None
    graph_ids: Ids | None = None
    node_ids: Ids | None = None
    targets: Targets | None = None
    splits: tuple[Split, ...] = ()
    source: Source = field(default=Source())
    input_arcs: Indices | None = None

    def __post_init__(self) -> None:
        frozen(self.node_offsets)

    def __reduce__(self) -> tuple[Any, ...]:
        return GraphSet, tuple(getattr(self, each.name) for each in fields(self))

    def __len__(self) -> int:
        return len(self.node_offsets) - 1

    def __iter__(self) -> Iterator["GraphSet"]:
        return (self._take(slice(graph, graph + 1)) for graph in range(len(self)))

    def __repr__(self) -> str:
        kind = "arcs" if self.directed else "edges"
        return f"GraphSet({len(self)} graphs, {self.num_nodes} nodes, {self.num_edges} {kind})"

    @property
    def shape(self) -> tuple[int]:
        """``(len(self),)``, so that scikit-learn takes a fold in one step, not graph by graph."""
        return (len(self),)

    @property
    def num_nodes(self) -> int:
        """The number of nodes in all graphs together."""
        return len(self.arcs.indptr) - 1

    @property
    def num_edges(self) -> int:
        """The number of edges in all graphs together; of arcs, if any graph is directed."""
        if self.arcs.simple:
            return len(self.arcs) // 2
        return len(self.arcs) if self.directed else len(self.edge_arcs)

    @property
    def directed(self) -> bool:
        """Whether some arc lacks a reverse arc with an equal label."""
        return self.arcs.directed

    @property
    def has_edge_items(self) -> bool:
        """Whether the targets or some split follow the rows of `edges`."""
        on_edges = self.targets is not None and self.targets.level == "edge"
        return on_edges or "edge" in [split.level for split in self.splits]

    @cached_property
    def sizes(self) -> Indices:
        """The number of nodes in each graph."""
        return frozen(self.node_offsets[1:] - self.node_offsets[:-1])

    @cached_property
    def arc_offsets(self) -> Indices:
        """Graph ``g`` has the arcs ``range(arc_offsets[g], arc_offsets[g + 1])``."""
        return frozen(self.arcs.indptr[self.node_offsets])

    @cached_property
    def graph_of_node(self) -> Indices:
        """The graph that each node belongs to."""
        return frozen(owners_of(self.node_offsets))

    @cached_property
    def edge_arcs(self) -> Indices:
        """The arc behind each row of `edges`."""
        arcs = self.input_arcs
        arcs = np.arange(len(self.arcs), dtype=np.int32) if arcs is None else arcs
        if not self.directed and len(arcs) == len(self.arcs):  # Both directions were given.
            arcs = arcs[(self.arcs.tails() <= self.arcs.indices)[arcs]]
        return frozen(arcs)

    @cached_property
    def edges(self) -> Indices:
        """The two nodes of each edge, in the input's order, in an array of shape (edges, 2).

        Where the input listed an undirected edge both ways, the row with the lower node first
        stands for it.
        """
        ends = (self.arcs.tails()[self.edge_arcs], self.arcs.indices[self.edge_arcs])
        return frozen(np.stack(ends, axis=1))

    def adjacency(self) -> "csr_array[np.float64]":
        """Return the block-diagonal matrix of weights, with parallel edges added up."""
        from scipy.sparse import csr_array

        arcs, shape = self.arcs, (self.num_nodes, self.num_nodes)
        weights: Floats = np.ones(len(arcs)) if arcs.weights is None else arcs.weights
        matrix = csr_array((weights, arcs.indices, arcs.indptr), shape=shape, copy=True)
        matrix.sum_duplicates()
        return matrix

    def ids_of_graphs(self, graphs: Array) -> Ids:
        """Return the user's ids of the graphs at these positions."""
        return graphs if self.graph_ids is None else _pick(self.graph_ids, graphs)

    def ids_of_nodes(self, nodes: Array) -> Ids:
        """Return the user's ids of these nodes; by default, their positions in their graphs."""
        if self.node_ids is not None:
            return _pick(self.node_ids, nodes)
        owners = self.node_offsets.searchsorted(nodes, side="right") - 1
        positions: Array = nodes - self.node_offsets[owners]
        return positions

    def derived(self, compute: Callable[["GraphSet"], _Derived]) -> _Derived:
        """Return ``compute(self)``, computing it only once for this set."""
        cache: dict[object, _Derived] = self.__dict__.setdefault("_derived", {})
        if compute not in cache:
            cache[compute] = compute(self)
        return cache[compute]

    def __getitem__(self, which: int | slice | Sequence[int] | Array) -> "GraphSet":
        if isinstance(which, tuple) and [*map(type, which[1:])] == [EllipsisType]:
            which = which[0]  # scikit-learn indexes whatever has a shape as ``[rows, ...]``.
        if isinstance(which, slice | int | np.integer):
            picked = range(len(self))[which]
            if isinstance(picked, int):
                return self._take(slice(picked, picked + 1))
            is_run = picked.step == 1 and len(picked) > 0
            return self._take(slice(picked.start, picked.stop) if is_run else _spelled(picked))
        index = np.asarray(which)
        if index.ndim > 1 or (index.size and index.dtype.kind not in "biu"):
            raise InputError(f"index a GraphSet by positions, a slice or a mask, not {which!r}")
        if index.dtype.kind == "b" or not index.size:
            return self._take(np.arange(len(self))[index if index.size else slice(0)].reshape(-1))
        if not -len(self) <= index.min() <= index.max() < len(self):
            raise IndexError(f"a position is out of range for {len(self):,} graphs")
        return self._take(index.astype(np.int64).reshape(-1) % len(self))

    def _take(self, graphs: _Chosen) -> "GraphSet":
        """Return the chosen graphs, in time that follows their size. Link targets are dropped."""
        old, input_arcs = self.arcs, None
        nodes, offsets = _select(self.node_offsets, graphs)
        kept, indptr = _select(old.indptr, nodes)
        arc_offsets = indptr[offsets]
        shifts = offsets[:-1] - self.node_offsets[graphs]
        arcs = Arcs(
            indptr,
            _shifted(old.indices[kept], shifts, arc_offsets),
            None if old.labels is None else old.labels.take(kept),
            None if old.weights is None else old.weights[kept],
            0 if old.simple else None,
        )
        if self.input_arcs is not None:
            starts, listed = self.derived(_input_arcs_by_graph)
            rows, row_offsets = _select(starts, graphs)
            shifts = arc_offsets[:-1] - self.arc_offsets[graphs]
            input_arcs = _shifted(listed[rows], shifts, row_offsets)
        taken = GraphSet(
            offsets,
            arcs,
            None if self.node_labels is None else self.node_labels.take(nodes),
            self.ids_of_graphs(_spelled(graphs)),
            None if self.node_ids is None else _pick(self.node_ids, _spelled(nodes)),
            source=self.source,
            input_arcs=input_arcs,
        )
        if self.targets is None and not self.splits:
            return taken
        items = {"graph": _spelled(graphs), "node": _spelled(nodes)}
        if self.has_edge_items:
            items["edge"] = self.derived(_edge_of_arc)[kept][taken.edge_arcs]
        targets = self.targets if self.targets and self.targets.level in items else None
        return replace(
            taken,
            targets=targets and targets.take(items[targets.level]),
            splits=tuple(s.take(items[s.level]) for s in self.splits if s.level in items),
        )


def _select(offsets: Indices, segments: _Chosen) -> tuple[_Chosen, Indices]:
    """Return the positions of the chosen segments, and where each then starts."""
    if isinstance(segments, slice):
        first, stop = offsets.item(segments.start), offsets.item(segments.stop)
        return slice(first, stop), offsets[segments.start : segments.stop + 1] - first
    sizes = offsets[1:][segments] - offsets[segments]
    require_indexable(int(sizes.sum()), "nodes or arcs")
    return positions_of(offsets, segments), offsets_of(sizes)


def _shifted(values: Indices, shifts: Indices, offsets: Indices) -> Indices:
    """Add its own shift to each segment of values."""
    return values + (shifts if len(shifts) == 1 else shifts.repeat(offsets[1:] - offsets[:-1]))


def _spelled(chosen: _Chosen | range) -> Array:
    if isinstance(chosen, np.ndarray):
        return chosen
    return np.arange(chosen.start, chosen.stop, chosen.step or 1)


def _pick(ids: Ids, positions: Array) -> Ids:
    if isinstance(ids, np.ndarray):
        picked: Array = ids[positions]
        return picked
    return [ids[position] for position in positions.tolist()]


def _input_arcs_by_graph(graphs: GraphSet) -> tuple[Indices, Indices]:
    assert graphs.input_arcs is not None
    owners = gather(owners_of(graphs.arc_offsets), graphs.input_arcs)
    starts, (listed,) = sort_by(owners, len(graphs), graphs.input_arcs)
    return starts, listed


def _edge_of_arc(graphs: GraphSet) -> Indices:
    edges = np.full(len(graphs.arcs), -1, np.int32)
    edges[graphs.edge_arcs] = np.arange(len(graphs.edge_arcs), dtype=np.int32)
    return edges
