"""What a probe sees of an item within 0 or 1 hops, as named columns of floats."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from tellapart import features
from tellapart.auditing.pair_features import PairFeature
from tellapart.auditing.tasks import Task
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Labels
from tellapart.models.neighborhoods import Neighborhoods
from tellapart.models.parts import Step
from tellapart.runtime.arrays import Array, Floats, offsets_of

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
    return Signals(neighborhoods=dict(_pooled(columns, offsets, "neighbors s, t")))


def view(task: Task, signals: Signals, radius: int) -> Columns:
    """Return each item's own values and, at radius 1, summaries of those around it.

    A graph's own values are summaries of all its nodes and edges.
    """
    graphs = task.graphs
    if task.nodes is None:
        on_nodes = _pooled(signals.nodes | signals.neighborhoods, graphs.node_offsets, "nodes")
        return dict([*on_nodes, *_pooled(signals.arcs, graphs.arc_offsets, "edges")])
    of_nodes = dict(signals.nodes)
    if radius:
        seen = {name: values[graphs.arcs.indices] for name, values in signals.nodes.items()}
        of_nodes |= signals.neighborhoods
        of_nodes |= _pooled(seen, graphs.arcs.indptr, "neighbors")
        of_nodes |= _pooled(signals.arcs, graphs.arcs.indptr, "edges")
    if not task.of_pairs:
        return {name: values[task.nodes[:, 0]] for name, values in of_nodes.items()}
    own = dict(signals.items)
    if task.level == "edge" and signals.arcs:
        arcs = task.arcs()
        own |= {name: values[arcs] for name, values in signals.arcs.items()}
    for name, values in of_nodes.items() if radius else ():
        ends = values[task.nodes]
        own |= {f"lesser end's {name}": ends.min(axis=1), f"greater end's {name}": ends.max(axis=1)}
    return own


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
    for index, column in enumerate(table.T.astype(np.float64)):
        finite = np.isfinite(column)
        column[~finite] = 2 * np.abs(column[finite]).max(initial=0) + 1
        if len(column) and column.min() < column.max():
            columns[name if table.shape[1] == 1 else f"{name}[{index}]"] = column
    return columns


def _pooled(columns: Columns, offsets: Array, over: str) -> Iterator[tuple[str, Floats]]:
    """Yield each column's least, greatest and total value in each segment."""
    filled = np.flatnonzero(np.diff(offsets))
    for name, values in columns.items() if len(filled) else ():
        for word, function, empty in (
            ("min", np.minimum, values.max() + 1),
            ("max", np.maximum, values.min() - 1),
            ("sum", np.add, 0),
        ):
            pooled = np.full(len(offsets) - 1, empty, np.float64)
            pooled[filled] = function.reduceat(values, offsets[filled])
            yield f"{word} over {over} of ({name})", pooled
