"""Routes along shortest paths, worked out before a run. They depend on the graph alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tellapart.congest.node import Node, Steps
from tellapart.congest.topology import far_ports
from tellapart.graphs.arcs import sort_order
from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.arrays import Array, Indices, offsets_of, positions_of
from tellapart.runtime.limits import require_memory, require_work

_BLOCK = 512


class Routes:
    """The distances in a connected graph, and the next hop of each shortest path."""

    def __init__(self, graph: GraphSet, eccentricity: int) -> None:
        """Search from a block of nodes at once, one bit for each."""
        size, arcs = graph.num_nodes, graph.arcs
        dtype = np.min_scalar_type(2 * eccentricity)
        what, advice = f"routes between {size:,} nodes", "use a smaller graph"
        require_memory(dtype.itemsize * size**2 + len(arcs) * _BLOCK / 8, what, advice)
        require_work(eccentricity * size * (size + len(arcs) / 8), what, advice)
        self.graph = graph
        self.distances = np.zeros((size, size), dtype)
        for start in range(0, size if len(arcs) else 0, _BLOCK):
            block = self.distances[:, start : start + _BLOCK]
            apart = np.packbits(~np.eye(size, _BLOCK, -start, np.bool_), axis=1).view(np.uint64)
            while (far := np.unpackbits(apart.view(np.uint8), 1, block.shape[1])).any():
                block += far
                apart &= np.bitwise_and.reduceat(apart[arcs.indices], arcs.indptr[:-1])

    def next_arcs(self, places: Array, goals: Array) -> Indices:
        """Return the arc to the least neighbor of each place that is nearer to its goal."""
        arcs = self.graph.arcs
        options = positions_of(arcs.indptr, places)
        degrees = arcs.indptr[places + 1] - arcs.indptr[places]
        left = self.distances[goals, places].repeat(degrees)
        nearer = np.flatnonzero(self.distances[goals.repeat(degrees), arcs.indices[options]] < left)
        return options[nearer[nearer.searchsorted(offsets_of(degrees)[:-1])]]


@dataclass(frozen=True)
class Duties:
    """One node's part of a `Timetable`: what it sends and receives in each step, in order."""

    _rows: Indices
    _offsets: Indices

    def move(self, node: Node, step: int, token: str, sender: int | None) -> Steps[str]:
        """Take part in a step, and return the token that ``sender`` sends here, if any.

        All tokens of a step have one length. A node acts as soon as it holds what it must send,
        which is never later than the timetable says.
        """
        held, bits = {node.id: token}, len(token)
        rows = self._rows[self._offsets[step] : self._offsets[step + 1]]
        for receives, port, source in rows.tolist():
            if receives:
                held[source] = yield node.read(port, bits)
            else:
                node.stream(port, held.pop(source))
        return "" if sender is None else held[sender]


class Timetable:
    """Steps that each move tokens along a fixed partial permutation, so need no headers.

    In each slot of a step, each directed edge forwards one waiting token, the one from the least
    node first.

    Attributes
    ----------
    slots
        The number of slots in each step.
    """

    def __init__(self, routes: Routes, steps: Sequence[Array]) -> None:
        """Schedule steps, each given as the goal of every node's token, or -1 for no token."""
        self._graph = routes.graph
        self._steps = [_schedule(routes, goals) for goals in steps]
        self.slots = [len(slots) for slots in self._steps]

    def duties(self, ports: Array | None = None) -> list[Duties]:
        """Return each node's part. ``ports`` gives each arc's port in a network with more edges."""
        graph, count = self._graph, len(self._steps)
        arcs, tails = graph.arcs, graph.arcs.tails()
        if ports is None:
            ports = np.arange(len(arcs)) - arcs.indptr[tails]
        ends = [(tails, ports), (arcs.indices, ports[arcs.indptr[arcs.indices] + far_ports(graph)])]
        events = [np.empty((5, 0), np.int32)]
        for step, slots in enumerate(self._steps):
            for used, sources in slots:
                for receives, (nodes, their_ports) in enumerate(ends):
                    columns = nodes[used], step, receives, their_ports[used], sources
                    events.append(np.array(np.broadcast_arrays(*columns), np.int32))
        table = np.concatenate(events, axis=1)
        del events
        rows = table[2:].T[sort_order((table[0], graph.num_nodes))]
        keys = table[0].astype(np.int64) * count + table[1]
        sizes = np.bincount(keys, minlength=graph.num_nodes * count).reshape(-1, count)
        parts = np.split(rows, sizes.sum(axis=1).cumsum())[:-1]
        return [Duties(part.copy(), offsets_of(s)) for part, s in zip(parts, sizes, strict=True)]


def _schedule(routes: Routes, goals: Array) -> list[tuple[Indices, Indices]]:
    """Return, for each slot of a step, the arcs in use and the source of the token on each."""
    heads = routes.graph.arcs.indices
    sources = np.flatnonzero(goals >= 0).astype(np.int32)
    wanted = routes.next_arcs(sources, goals[sources])
    slots = []
    while len(sources):
        used, moved = np.unique(wanted, return_index=True)
        slots.append((used, sources[moved]))
        arrived = heads[used] == goals[sources[moved]]
        onward, done = moved[~arrived], moved[arrived]
        wanted[onward] = routes.next_arcs(heads[wanted[onward]], goals[sources[onward]])
        sources, wanted = np.delete(sources, done), np.delete(wanted, done)
    return slots
