"""`Subtree`: what a feature stands for, and where it occurs."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cache
from operator import add

import numpy as np

from tellapart.graphs.graphset import GraphSet
from tellapart.refinement.engine import refine_graphs
from tellapart.refinement.relations import Direction, relations_of
from tellapart.runtime.arrays import Array, Indices, positions_of

_LONGEST_TEXT = 2000


@dataclass(frozen=True, eq=False)
class Subtree:
    """One color at one depth, found in some graphs.

    Attributes
    ----------
    column, name
        The column that counts it, and its depth and `node_fingerprint` as text.
    depth
        The number of rounds, which is the height of the tree.
    text
        The tree that 1-WL unfolds at the first root, as ``label(edge child, ...)``, cut at 2,000
        characters. A stronger model sees more at each root than this shows.
    graphs, nodes
        Each root: the position of its graph, and its own id.
    """

    column: int
    name: str
    depth: int
    text: str
    graphs: Indices = field(repr=False)
    nodes: Sequence[Hashable] = field(repr=False)

    def __str__(self) -> str:
        return self.text


class Unfolding:
    """Writes out the trees of a set's nodes, once for each 1-WL color and height."""

    def __init__(self, graphs: GraphSet, depth: int, direction: Direction) -> None:
        self._relations = relations_of(graphs, direction)
        self._labels = graphs.node_labels
        self._node_values = [] if self._labels is None else self._labels.values()
        labels = self._relations.labels
        self._edge_values = None if labels is None else labels.values()
        history = refine_graphs(graphs, depth, direction)
        self._colors = [history.at(height) for height in range(depth + 1)]
        self._texts: list[dict[int, str]] = [{} for _ in self._colors]
        self._edge_text = cache(self._edge)

    def text(self, root: int, depth: int) -> str:
        """Return the tree of this height at a node. All trees together take linear time a level."""
        layers = [self._unwritten(np.array([root]), depth)]
        for height in reversed(range(depth)):
            entries = positions_of(self._relations.indptr, layers[-1])
            layers.append(self._unwritten(self._relations.indices[entries], height))
        for height, nodes in enumerate(reversed(layers)):
            for node in nodes.tolist():
                text = self._branch(node, height) if height else self._label(node)
                self._texts[height][self._colors[height].item(node)] = text
        return self._texts[depth][self._colors[depth].item(root)]

    def _unwritten(self, nodes: Array, height: int) -> Array:
        """Return one of the nodes for each of their colors that has no text yet."""
        of_color = dict(zip(self._colors[height][nodes].tolist(), nodes.tolist(), strict=True))
        return np.array([u for c, u in of_color.items() if c not in self._texts[height]], np.int64)

    def _branch(self, node: int, height: int) -> str:
        relations, below = self._relations, self._texts[height - 1]
        row = slice(*relations.indptr[node : node + 2].tolist())
        colors = self._colors[height - 1][relations.indices[row]].tolist()
        codes = relations.codes[row].tolist() or [0] * len(colors)
        children = Counter(map(add, map(self._edge_text, codes), map(below.__getitem__, colors)))
        text = f"{self._label(node)}("
        for index, (child, count) in enumerate(sorted(children.items())):
            text += ", " * (index > 0) + (child if count == 1 else f"{count} x {child}")
            if len(text) > _LONGEST_TEXT:
                break
        text += ")"
        return text if len(text) <= _LONGEST_TEXT else text[: _LONGEST_TEXT - 3] + "..."

    def _label(self, node: int) -> str:
        return "*" if self._labels is None else repr(self._node_values[self._labels.codes[node]])

    def _edge(self, code: int) -> str:
        """Write a relation: ``-x-`` for an edge, ``-x->`` and ``<-x-`` for arcs, or ``loop-x-``."""
        out, back, loops = map(Counter, self._relations.arcs_of(code))
        forms = {"{}": out & back, "{}>": out - back, "<{}": back - out, "loop{}": loops}
        marks = [f.format(self._line(x)) for f, arcs in forms.items() for x in arcs.elements()]
        return "" if marks == ["-"] else " ".join(sorted(marks)) + " "

    def _line(self, label: int) -> str:
        return "-" if self._edge_values is None else f"-{self._edge_values[label]!r}-"
