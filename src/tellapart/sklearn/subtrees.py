"""`Subtree`: what a feature stands for, and where it occurs."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from tellapart.graphs.graphset import GraphSet
from tellapart.refinement.relations import Direction, relations_of
from tellapart.runtime.arrays import Indices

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
    """Writes out the trees of a set's nodes."""

    def __init__(self, graphs: GraphSet, direction: Direction) -> None:
        self._relations = relations_of(graphs, direction)
        self._labels = graphs.node_labels
        self._node_values = [] if self._labels is None else self._labels.values()
        labels = self._relations.labels
        self._edge_values = None if labels is None else labels.values()

    def text(self, root: int, depth: int) -> str:
        """Return the tree of this height at a node, in time linear in its surroundings a level."""
        indptr, indices = self._relations.indptr, self._relations.indices
        layers = [{root}]
        for _ in range(depth):
            layers.append({v for u in layers[-1] for v in indices[indptr[u] : indptr[u + 1]]})
        texts = {node: self._label(node) for node in layers.pop()}
        while layers:
            texts = {node: self._branch(node, texts) for node in layers.pop()}
        return texts[root]

    def _branch(self, node: int, below: dict[int, str]) -> str:
        relations = self._relations
        children = Counter(
            self._edge(relations.codes[entry] if len(relations.codes) else 0)
            + below[relations.indices[entry]]
            for entry in range(relations.indptr[node], relations.indptr[node + 1])
        )
        parts = (text if n == 1 else f"{n} x {text}" for text, n in sorted(children.items()))
        text = f"{self._label(node)}({', '.join(parts)})"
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
