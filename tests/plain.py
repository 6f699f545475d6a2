"""Graphs as plain Python values, for naive references, and strategies that draw them."""

from dataclasses import dataclass

import numpy as np
from hypothesis import strategies as st

from tellapart.graphs.building import from_edges
from tellapart.graphs.labels import Field


@dataclass(frozen=True)
class Plain:
    """One label a node, and arcs as (tail, head, label). An undirected edge is two arcs."""

    labels: tuple
    arcs: tuple

    def __len__(self):
        return len(self.labels)

    def relabelled(self, order):
        """The same graph with node u renamed to order[u]."""
        labels = dict(zip(order, self.labels, strict=True))
        arcs = tuple((order[u], order[v], label) for u, v, label in reversed(self.arcs))
        return Plain(tuple(labels[u] for u in range(len(self))), arcs)


def undirected(size, edges, labels=None):
    """A Plain from edges (u, v) or (u, v, label)."""
    rows = [(*edge, 1)[:3] for edge in edges]
    back = [(v, u, label) for u, v, label in rows if u != v]
    return Plain(tuple(labels or [1] * size), tuple(rows + back))


def path(size):
    return undirected(size, [(u, u + 1) for u in range(size - 1)])


def cycles(*sizes):
    """One graph of disjoint cycles."""
    starts = np.cumsum([0, *sizes]).tolist()
    edges = [
        (s + u, s + (u + 1) % n) for s, n in zip(starts, sizes, strict=False) for u in range(n)
    ]
    return undirected(sum(sizes), edges)


def build(*graphs):
    """A GraphSet of Plain graphs. Labels that are all 1 are left out."""
    starts = np.cumsum([0, *map(len, graphs)]).tolist()
    arcs = [(u + s, v + s, x) for g, s in zip(graphs, starts, strict=False) for u, v, x in g.arcs]
    ends = np.array([arc[:2] for arc in arcs], np.int64).reshape(-1, 2)
    nodes, edges = [x for g in graphs for x in g.labels], [arc[2] for arc in arcs]
    return from_edges(
        [len(g) for g in graphs],
        ends[:, 0],
        ends[:, 1],
        node_fields=[Field("node", nodes)] if any(x != 1 for x in nodes) else [],
        edge_fields=[Field("edge", edges)] if any(x != 1 for x in edges) else [],
    )


def partition(colors):
    """Colors renamed in order of appearance, so that equal partitions compare equal."""
    names = {}
    values = colors.tolist() if isinstance(colors, np.ndarray) else colors
    return [names.setdefault(color, len(names)) for color in values]


@st.composite
def graphs(draw, max_nodes=7, min_nodes=0, simple=False, directed=True, labelled=True):
    """Any small graph: loops and parallel edges unless simple, one-way arcs if directed."""
    size = draw(st.integers(min_nodes, max_nodes))
    node_label = st.integers(1, draw(st.integers(1, 2)) if labelled else 1)
    edge_label = st.integers(1, draw(st.integers(1, 2)) if labelled else 1)
    labels = draw(st.lists(node_label, min_size=size, max_size=size))
    node = st.integers(0, max(size - 1, 0))
    rows = draw(st.lists(st.tuples(node, node, edge_label), max_size=2 * size))
    if simple or draw(st.booleans()):
        rows = list({frozenset(r[:2]): r for r in rows if r[0] != r[1]}.values())
    if directed and not simple and draw(st.booleans()):
        return Plain(tuple(labels), tuple(rows))
    return undirected(size, rows, labels)


@st.composite
def graph_lists(draw, max_graphs=4, **options):
    """A few graphs, followed by a relabelled copy of the first."""
    drawn = draw(st.lists(graphs(**options), min_size=1, max_size=max_graphs))
    return [*drawn, drawn[0].relabelled(draw(st.permutations(range(len(drawn[0])))))]
