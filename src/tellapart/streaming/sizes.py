"""`Size`: what a report says of all graphs together, which adds up over chunks."""

from typing import NamedTuple

from tellapart.graphs.graphset import GraphSet


class Size(NamedTuple):
    """Sums over some graphs, and the nodes of the ``largest``.

    They are ``simple`` without direction, loops or parallel edges.
    """

    graphs: int = 0
    nodes: int = 0
    arcs: int = 0
    undirected_edges: int = 0
    largest: int = 0
    directed: bool = False
    simple: bool = True

    @staticmethod
    def of(graphs: GraphSet) -> "Size":
        """Measure a set."""
        counts = len(graphs), graphs.num_nodes, len(graphs.arcs), graphs.num_edges
        largest = int(graphs.sizes.max(initial=0))
        return Size(*counts, largest, graphs.directed, graphs.arcs.simple)

    @staticmethod
    def added(parts: list["Size"]) -> "Size":
        """Return the size of any number of sets together."""
        *counts, largest, directed, simple = zip(Size(), *parts, strict=True)
        graphs, nodes, arcs, edges = map(sum, counts)
        return Size(graphs, nodes, arcs, edges, max(largest), any(directed), all(simple))

    @property
    def edges(self) -> int:
        """The number of edges; of arcs, if any graph is directed."""
        return self.arcs if self.directed else self.undirected_edges
