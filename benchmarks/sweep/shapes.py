"""The shapes of input, at any size and in every form that users hold graphs in."""

import tempfile
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

import tellapart as ta

_FOLDER = tempfile.TemporaryDirectory(prefix="tellapart-sweep-")


@dataclass(eq=False)
class Sample:
    """Simple graphs with ``sizes`` nodes. The rows of ``edges`` count nodes through all of them.

    Each form is built once. Node labels are the attribute ``x`` in all that can hold them.
    """

    shape: str
    sizes: np.ndarray
    edges: np.ndarray
    directed: bool = False
    labels: np.ndarray | None = None

    @property
    def nodes(self):
        return int(self.sizes.sum())

    @property
    def size(self):
        """Nodes and edges together: the job of a call that reads its input once."""
        return self.nodes + len(self.edges)

    @property
    def pairs(self):
        """Ordered pairs of nodes of one graph."""
        return int((self.sizes**2).sum())

    @property
    def node_attr(self):
        return None if self.labels is None else "x"

    @cached_property
    def arcs(self):
        """Rows (tail, head) sorted by tail, with each undirected edge both ways."""
        arcs = self.edges if self.directed else np.vstack([self.edges, self.edges[:, ::-1]])
        return arcs[np.lexsort(arcs.T[::-1])]

    @cached_property
    def matrix(self):
        """The block-diagonal adjacency matrix."""
        from scipy.sparse import csr_matrix

        return csr_matrix((np.ones(len(self.arcs)), self.arcs.T), shape=(self.nodes,) * 2)

    def graphs(self):
        """A `GraphSet` that has cached nothing. Call this inside the timed function."""
        return replace(self._graphs)

    @cached_property
    def _graphs(self):
        from tellapart.graphs.building import from_edges
        from tellapart.graphs.labels import Field

        fields = [] if self.labels is None else [Field("x", self.labels)]
        ends = self.edges.T
        return from_edges(self.sizes, *ends, undirected=not self.directed, node_fields=fields)

    @cached_property
    def networkx(self):
        import networkx as nx

        graphs = []
        for size, edges, labels in self._each(self.edges):
            graphs.append(graph := nx.empty_graph(size, nx.DiGraph if self.directed else nx.Graph))
            graph.add_edges_from(edges.tolist())
            if labels is not None:
                nx.set_node_attributes(graph, dict(enumerate(_values(labels))), "x")
        return graphs

    @cached_property
    def igraph(self):
        import igraph

        def build(size, edges, labels):
            given = {} if labels is None else {"x": _values(labels)}
            return igraph.Graph(size, edges.tolist(), self.directed, vertex_attrs=given)

        return [build(*graph) for graph in self._each(self.edges)]

    @cached_property
    def rustworkx(self):
        import rustworkx

        graphs = []
        for size, edges, labels in self._each(self.edges):
            graphs.append(graph := rustworkx.PyDiGraph() if self.directed else rustworkx.PyGraph())
            given = [None] * size if labels is None else [{"x": x} for x in _values(labels)]
            graph.add_nodes_from(given)
            graph.add_edges_from_no_data(list(map(tuple, edges.tolist())))
        return graphs

    @cached_property
    def pyg(self):
        """A list of ``Data``. Text labels become integer codes, and no labels become ones."""
        import torch
        from torch_geometric.data import Data

        x = np.ones((self.nodes, 1), np.float32) if self.labels is None else self.labels
        if x.dtype.kind == "U":
            x = np.unique(x, return_inverse=True)[1][:, None]
        return [
            Data(x=torch.tensor(rows), edge_index=torch.tensor(arcs.T.copy()))
            for _, arcs, rows in replace(self, labels=x)._each(self.arcs)
        ]

    @cached_property
    def batch(self):
        from torch_geometric.data import Batch

        return Batch.from_data_list(self.pyg)

    @cached_property
    def folder(self):
        """An empty folder, for files of this sample."""
        return Path(tempfile.mkdtemp(dir=_FOLDER.name))

    @cached_property
    def file(self):
        """An edge list for one unlabelled graph, and otherwise a TU folder."""
        if len(self.sizes) == 1 and self.labels is None:
            header = f"{'Directed' if self.directed else 'Undirected'} graph"
            np.savetxt(self.folder / "edges.txt", self.edges, "%d", header=header)
            return self.folder / "edges.txt"
        (folder := self.folder / "SET").mkdir()
        np.savetxt(folder / "SET_A.txt", self.arcs + 1, "%d", ", ")
        owners = np.arange(1, len(self.sizes) + 1).repeat(self.sizes)
        np.savetxt(folder / "SET_graph_indicator.txt", owners, "%d")
        if self.labels is not None and self.labels.ndim == 2:
            np.savetxt(folder / "SET_node_attributes.txt", self.labels, "%g", ", ")
        elif self.labels is not None:
            codes = np.unique(self.labels, return_inverse=True)[1]
            np.savetxt(folder / "SET_node_labels.txt", codes, "%d")
        return folder

    def _each(self, rows):
        """Yield each graph's size, its own rows, and its labels."""
        starts = np.append(0, self.sizes.cumsum())
        for (start, stop), (first, last) in zip(
            pairwise(starts.tolist()), pairwise(rows[:, 0].searchsorted(starts)), strict=True
        ):
            labels = None if self.labels is None else self.labels[start:stop]
            yield stop - start, rows[first:last] - start, labels


def _values(labels):
    return labels.tolist() if labels.ndim == 1 else list(map(tuple, labels.tolist()))


def _simple(shape, sizes, tails, heads, directed=False, labels=None):
    """Drop loops and repeats, and sort the rows."""
    if not directed:
        tails, heads = np.minimum(tails, heads), np.maximum(tails, heads)
    sizes = np.array(sizes, np.int64)
    keys = np.unique((tails * sizes.sum() + heads)[tails != heads])
    return Sample(shape, sizes, np.stack(np.divmod(keys, sizes.sum()), 1), directed, labels)


def _star(size, random):
    leaves = np.arange(1, size // 2)
    return [size // 2], 0 * leaves, leaves


def _wheel(size, random):
    rim = np.arange(1, size // 3)
    return [size // 3], np.append(0 * rim, rim), np.append(rim, np.roll(rim, 1))


def _path(size, random):
    nodes = np.arange(size // 2)
    return [size // 2], nodes[:-1], nodes[1:]


def _grid(size, random):
    side = round((size / 3) ** 0.5)
    at = np.arange(side**2).reshape(side, side)
    return [side**2], np.append(at[:, :-1], at[:-1]), np.append(at[:, 1:], at[1:])


def _dense(size, random):
    nodes = round(2 * size**0.5)
    return [nodes], *np.triu(random.random((nodes, nodes)) < 0.5, 1).nonzero()


def _scale_free(size, random):
    """Preferential attachment: each new edge copies an end of an earlier one."""
    ends = [0, 1]
    for node, draws in enumerate(random.random((size // 4 - 2, 3)).tolist(), 2):
        for other in [ends[int(draw * len(ends))] for draw in draws]:
            ends += node, other
    return [size // 4], *np.reshape(ends, (-1, 2)).T


def _sparse(size, random):
    """A random tree, and twice as many random edges."""
    nodes = np.arange(1, size // 4)
    tails, heads = random.integers(size // 4, size=(2, size // 2))
    return [size // 4], np.append(nodes, tails), np.append(random.integers(nodes), heads)


def _directed(size, random):
    return *_sparse(size, random), True


def _tiny(size, random):
    """Graphs of 4 to 8 nodes: a random tree, and up to two more edges."""
    sizes = random.integers(4, 9, size=max(size // 12, 1))
    starts = sizes.cumsum() - sizes
    first, nodes = starts.repeat(sizes), np.arange(sizes.sum())
    parents = first + random.integers(np.maximum(nodes - first, 1))
    tails, heads = starts + random.integers(sizes, size=(2, 2, len(sizes)))
    return sizes, np.append(nodes, tails), np.append(parents, heads)


def _giant(size, random):
    sizes, tails, heads = _tiny(size // 4, random)
    giant, more_tails, more_heads = _sparse(3 * size // 4, random)
    ends = np.append(tails, more_tails + sizes.sum()), np.append(heads, more_heads + sizes.sum())
    return np.append(sizes, giant), *ends


def _text(size, random):
    names = np.char.add("kind ", random.integers(size // 40 + 2, size=size // 4).astype(str))
    return *_sparse(size, random), False, names


def _wide(size, random):
    return *_sparse(size, random), False, random.random((size // 4, 64), np.float32).round(1)


SHAPES = {
    "star": _star,
    "wheel": _wheel,
    "path": _path,
    "grid": _grid,
    "dense": _dense,
    "scale-free": _scale_free,
    "directed": _directed,
    "tiny graphs": _tiny,
    "giant among tiny": _giant,
    "text labels": _text,
    "64 features": _wide,
}
SETS = ("tiny graphs", "giant among tiny")
LABELLED = ("text labels", "64 features")


def shapes_but(*left_out):
    return tuple(shape for shape in SHAPES if shape not in left_out)


@cache
def sample(shape, size):
    """That shape, with about ``size`` nodes and edges together."""
    built = _simple(shape, *SHAPES[shape](size, np.random.default_rng(size)))
    assert ta.as_graphs(built.graphs()).num_edges == len(built.edges)
    return built
