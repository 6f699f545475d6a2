"""What a probe sees of an item within 0 or 1 hops, as named columns of floats."""

from dataclasses import dataclass, field

import numpy as np

from tellapart import features
from tellapart.auditing.pair_features import PairFeature
from tellapart.auditing.tasks import Task
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Labels
from tellapart.models.neighborhoods import Neighborhoods
from tellapart.models.parts import Step
from tellapart.runtime.arrays import Array, Floats, offsets_of, positions_of

Columns = dict[str, Floats]

_WIDEST = 16


@dataclass(frozen=True)
class Signals:
    """Values on nodes, on arcs, on the items themselves, and of each node's whole neighborhood."""

    nodes: Columns = field(default_factory=dict)
    arcs: Columns = field(default_factory=dict)
    items: Columns = field(default_factory=dict)
    neighborhoods: Columns = field(default_factory=dict)


def input_signals(graphs: GraphSet) -> Signals:
    """Return the input's own features, up to 16 columns of each kind, and the degrees."""
    return Signals(
        _named("node feature", _numbers(graphs.node_labels)),
        _named("edge feature", _numbers(graphs.arcs.labels)),
        neighborhoods={"degree": np.diff(graphs.arcs.indptr).astype(np.float64)},
    )


def triangle_signals(graphs: GraphSet) -> Signals:
    """Return the number of edges among each node's neighbors."""
    return Signals(neighborhoods=_named("triangles", features.clique_counts(graphs, 3)))


def step_signals(step: Step | PairFeature, task: Task) -> Signals:
    """Return the values that a step computes."""
    graphs = task.graphs
    if isinstance(step, PairFeature):
        assert step.values is not None
        assert task.nodes is not None
        return Signals(items=_named(step.name, step.values(graphs, task.nodes)[:, None]))
    values = step.values(graphs)
    values = step.keys(graphs).astype(np.float64) if values is None else values
    if step.items == "nodes":
        return Signals(nodes=_named(step.name, values))
    if step.items == "arcs":
        return Signals(arcs=_named(step.name, values))
    rows = Neighborhoods.of(graphs)
    distinct = rows.first_links != rows.second_links
    direct, *legs = values[distinct].T
    offsets = offsets_of(np.bincount(rows.centers[distinct], minlength=graphs.num_nodes))
    columns = {"R(s,t)": direct, "R(s,u) + R(u,t) - R(s,t)": legs[0] + legs[1] - direct}
    every = np.arange(graphs.num_nodes)
    return Signals(neighborhoods=_pooled(columns, offsets, every, "neighbors s, t"))


def view(task: Task, items: Array, signals: Signals, radius: int) -> Columns:
    """Return some items' own values and, at radius 1, summaries of those around them.

    A graph's own values are summaries of all its nodes and edges.
    """
    graphs = task.graphs
    if task.nodes is None:
        of_nodes = signals.nodes | signals.neighborhoods
        return _pooled(of_nodes, graphs.node_offsets, items, "nodes") | _pooled(
            signals.arcs, graphs.arc_offsets, items, "edges"
        )
    nodes, ends = np.unique(task.nodes[items], return_inverse=True)
    of_nodes = _taken(signals.nodes, nodes)
    if radius:
        of_nodes |= _taken(signals.neighborhoods, nodes)
        of_nodes |= _pooled(
            signals.nodes, graphs.arcs.indptr, nodes, "neighbors", graphs.arcs.indices
        )
        of_nodes |= _pooled(signals.arcs, graphs.arcs.indptr, nodes, "edges")
    first, last = ends.reshape(len(items), -1).T[[0, -1]]
    if not task.of_pairs:
        return _taken(of_nodes, first)
    own = _taken(signals.items, items)
    if task.level == "edge" and signals.arcs:
        own |= _taken(signals.arcs, task.arcs[items])
    for name, values in of_nodes.items() if radius else ():
        own[f"lesser end's {name}"] = np.minimum(values[first], values[last])
        own[f"greater end's {name}"] = np.maximum(values[first], values[last])
    return own


def _taken(columns: Columns, rows: Array) -> Columns:
    return {name: values[rows] for name, values in columns.items()}


def _numbers(labels: Labels | None) -> Array:
    if labels is None:
        return np.empty((0, 0))
    codes = np.arange(labels.count)[:, None]
    blocks = [codes if isinstance(block, list) else block[:, :_WIDEST] for block in labels.blocks]
    table: Array = np.hstack(blocks, dtype=np.float64)[:, :_WIDEST]
    return table[labels.codes]


def _named(name: str, table: Array) -> Columns:
    """Name the columns that vary, with infinite or missing values above all others."""
    columns = {}
    for index, column in enumerate(table.T.astype(np.float64, order="C")):
        finite = np.isfinite(column)
        column[~finite] = 2 * np.abs(column[finite]).max(initial=0) + 1
        if len(column) and column.min() < column.max():
            columns[name if table.shape[1] == 1 else f"{name}[{index}]"] = column
    return columns


def _pooled(
    columns: Columns, offsets: Array, segments: Array, over: str, rows: Array | None = None
) -> Columns:
    """Return each column's least, greatest and total value in some segments, of it or of rows."""
    if not columns or not offsets[-1]:
        return {}
    places, sizes = positions_of(offsets, segments), offsets[1:][segments] - offsets[segments]
    places, filled = places if rows is None else rows[places], np.flatnonzero(sizes)
    starts, pooled = offsets_of(sizes)[filled], {}
    for name, values in columns.items():
        inside = values[places]
        for word, function, empty in (
            ("min", np.minimum, values.max() + 1),
            ("max", np.maximum, values.min() - 1),
            ("sum", np.add, 0),
        ):
            pooled[f"{word} over {over} of ({name})"] = column = np.full(
                len(segments), float(empty)
            )
            column[filled] = function.reduceat(inside, starts)
    return pooled
