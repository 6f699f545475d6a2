"""`Task`: the items of an audit, whether they are graphs, nodes, edges or links."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from tellapart.graphs.annotations import Level, Split, Targets
from tellapart.graphs.graphset import GraphSet, Ids
from tellapart.refinement.engine import graph_colors
from tellapart.refinement.isomorphism import isomorphism_classes, node_orbits, pair_orbits
from tellapart.refinement.multisets import combine
from tellapart.runtime.arrays import Array, Indices
from tellapart.streaming.sizes import Size


@dataclass(frozen=True, eq=False)
class Task:
    """Items in some graphs, with what is to be predicted of them.

    Attributes
    ----------
    graphs
        The graphs as a model is given them.
    nodes
        The nodes of each item, of shape (items, 1) or (items, 2). None if the items are the graphs.
    own
        For labelled edges, each item's label code.
    """

    level: Level
    graphs: GraphSet
    nodes: Array | None
    targets: Targets | None = None
    splits: tuple[Split, ...] = ()
    own: Indices | None = None

    @staticmethod
    def on(graphs: GraphSet, level: Level) -> "Task":
        """Return the task of all graphs, nodes or edges of a set, or of its target links."""
        nodes: Array | None = None
        own = None
        if level == "node":
            nodes = np.arange(graphs.num_nodes, dtype=np.int32)[:, None]
        elif level == "edge":
            nodes = graphs.edges
            own = None if graphs.arcs.labels is None else graphs.arcs.codes[graphs.edge_arcs]
        elif level == "link":
            assert graphs.targets is not None
            nodes = graphs.targets.pairs
        splits = tuple(split for split in graphs.splits if split.level == level)
        targets = graphs.targets if graphs.targets and graphs.targets.level == level else None
        return Task(level, graphs, nodes, targets, splits, own)

    def __len__(self) -> int:
        return len(self.graphs if self.nodes is None else self.nodes)

    @property
    def sizes(self) -> Array:
        """The number of nodes in each graph."""
        return self.graphs.sizes

    @cached_property
    def size(self) -> Size:
        """The size of all graphs together."""
        return Size.of(self.graphs)

    @property
    def of_pairs(self) -> bool:
        """Whether an item has two ends."""
        return self.level in ("edge", "link")

    def graphs_of(self, items: Array) -> Array:
        """Return the graph that each of these items is, or lies in."""
        return items if self.nodes is None else self.graphs.graph_of_node[self.nodes[items, 0]]

    @cached_property
    def arcs(self) -> Array:
        """For each edge of an edge task, an arc with its ends and its label."""
        assert self.nodes is not None
        arcs, size = self.graphs.arcs, np.int64(self.graphs.num_nodes)
        known: Array = arcs.tails() * size + arcs.indices
        firsts = known.searchsorted(self.nodes[:, 0] * size + self.nodes[:, 1])
        if arcs.labels is None or self.own is None or not arcs.has_parallel:
            return firsts
        labelled: Array = known.searchsorted(known) * arcs.labels.count + arcs.codes
        return labelled.searchsorted(firsts * arcs.labels.count + self.own)

    def classes(self, node_colors: Array) -> Indices:
        """Return the items' classes, without gaps, under node colors that have none."""
        if self.nodes is None:
            return graph_colors(self.graphs, node_colors)
        if self.level == "node" and len(self.nodes) == len(node_colors):
            return node_colors
        ends = node_colors[self.nodes].T
        if self.of_pairs and not self.graphs.directed:
            ends = np.stack([ends.min(axis=0), ends.max(axis=0)])
        return self.with_own(*ends)

    def with_own(self, *columns: Array) -> Indices:
        """Number the items by these columns and their own labels."""
        return combine(*columns, *([] if self.own is None else [self.own]))

    def orbits(self, stable_colors: Indices) -> Indices:
        """Return the classes that no equivariant model can split."""
        if self.nodes is None:
            return isomorphism_classes(self.graphs, stable_colors)
        if self.of_pairs:
            return self.with_own(pair_orbits(self.graphs, self.nodes, stable_colors))
        return self.classes(node_orbits(self.graphs, stable_colors))

    def around(self, items: Array) -> "Task":
        """Return these items, which must be sorted, in only the graphs that they need."""
        needed, places = np.unique(self.graphs_of(items), return_inverse=True)
        bare = replace(self.graphs, targets=None, splits=())
        graphs = self.graphs if len(needed) == len(self.graphs) else bare[needed]
        if self.nodes is None:
            return Task(self.level, graphs, None)
        own = None if self.own is None else self.own[items]
        if graphs.directed != self.graphs.directed:  # Pairs must stay ordered.
            return Task(self.level, self.graphs, self.nodes[items], own=own)
        shifts = graphs.node_offsets[:-1] - self.graphs.node_offsets[needed]
        return Task(self.level, graphs, self.nodes[items] + shifts[places, None], own=own)

    def in_memory(self) -> "Task":
        """Return the task with all its graphs at hand."""
        return self

    def id_columns(self, items: Array) -> dict[str, Ids]:
        """Return the user's ids of some items: of the graph if there are several, and nodes."""
        columns: dict[str, Ids] = {}
        if self.nodes is None or len(self.graphs) > 1:
            columns["graph"] = self.graphs.ids_of_graphs(self.graphs_of(items))
        if self.nodes is not None:
            titles = ("from", "to") if self.of_pairs else ("node",)
            for title, nodes in zip(titles, self.nodes[items].T, strict=True):
                columns[title] = self.graphs.ids_of_nodes(nodes)
        return columns

    def ids(self, items: Array) -> list[Any]:
        """Return the ids of some items as JSON values: a list each, where an id has parts."""
        columns = [plain_ids(ids) for ids in self.id_columns(items).values()]
        return columns[0] if len(columns) == 1 else list(map(list, zip(*columns, strict=True)))

    def target_text(self, item: int) -> str | None:
        """Write an item's first few targets."""
        if self.targets is None:
            return None
        texts = [
            "missing" if value != value else names[int(value)] if names else f"{value:.10g}"
            for value, names in zip(
                self.targets.values[item, :4], self.targets.classes, strict=False
            )
        ]
        return ", ".join(texts) + (", ..." if len(self.targets.names) > len(texts) else "")


def plain_ids(ids: Ids) -> list[Any]:
    """Return ids as whole numbers or text."""
    if isinstance(ids, np.ndarray) and ids.dtype.kind in "iuU":
        return list(ids.tolist())
    listed = ids.tolist() if isinstance(ids, np.ndarray) else ids
    return [int(x) if isinstance(x, int | np.integer) else str(x) for x in listed]
