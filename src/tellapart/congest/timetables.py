"""Routes along shortest paths, worked out before a run. They depend on the graph alone."""

from array import array
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tellapart.congest import timetable_kernels
from tellapart.congest.node import Node, Steps
from tellapart.congest.topology import far_ports, require_connected
from tellapart.graphs.counting import sort_order
from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.arrays import Array, Indices, offsets_of
from tellapart.runtime.limits import require_memory, require_work

HOP_BYTES = 100
"""What one hop of a token takes while a timetable is made."""

_ADVICE = "use a smaller graph"


class Routes:
    """The distances in a connected graph, and the next hop of each shortest path."""

    def __init__(self, graph: GraphSet, purpose: str) -> None:
        size, arcs = graph.num_nodes, graph.arcs
        reach, sources = (
            int(require_connected(graph, purpose).max(initial=0)),
            timetable_kernels.SOURCES,
        )
        dtype, what = np.min_scalar_type(2 * reach), f"routes between {size:,} nodes"
        require_memory(dtype.itemsize * size**2, what, _ADVICE)
        require_work(size * (size + len(arcs) * min(1, 2 * reach / sources)), what, _ADVICE)
        self.graph = graph
        self.distances = np.zeros((size, size), dtype)
        self._tables = arcs.indptr, arcs.indices, self.distances
        queues = np.empty((2, size + 1), np.int32)
        for first in range(0, size, sources):
            masks = np.zeros((3, size), np.uint64)
            timetable_kernels.fill_distances(
                arcs.indptr, arcs.indices, first, masks, queues, self.distances
            )

    def next_port(self, place: int, goal: int) -> int:
        """Return the least port of a node that leads nearer to a goal."""
        arc: int = timetable_kernels.next_arc(*self._tables, place, goal)
        return arc - int(self.graph.arcs.indptr.item(place))


class Duties(NamedTuple):
    """One node's part of a `Timetable`: what it sends and receives in each step, in order.

    Each event has a port, complemented if the node sends on it, and the source of its token.
    """

    ports: Sequence[int]
    sources: Sequence[int]
    offsets: Sequence[int]

    def move(self, node: Node, step: int, token: str, sender: int | None) -> Steps[str]:
        """Take part in a step, and return the token that ``sender`` sends here, if any.

        All tokens of a step have one length. A node acts as soon as it holds what it must send,
        which is never later than the timetable says.
        """
        held, bits, (ports, sources, offsets) = {node.id: token}, len(token), self
        for event in range(offsets[step], offsets[step + 1]):
            if (port := ports[event]) >= 0:
                held[sources[event]] = yield node.read(port, bits)
            else:
                node.stream(~port, held.pop(sources[event]))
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

    def __init__(self, routes: Routes, steps: Sequence[Indices]) -> None:
        """Schedule steps, each given as the goal of every node's token, or -1 for no token."""
        self._graph, arcs, distances = routes.graph, routes.graph.arcs, routes.distances
        sources = [np.flatnonzero(goals >= 0) for goals in steps]
        hops = [
            int(distances[own, goals[own]].sum()) for own, goals in zip(sources, steps, strict=True)
        ]
        require_memory(HOP_BYTES * sum(hops), f"a timetable of {sum(hops):,} hops", _ADVICE)
        self._moves, self.slots = [], []
        busy, slot = np.zeros(len(arcs), np.int32), 0
        for goals, own, count in zip(steps, sources, hops, strict=True):
            tokens, moves = np.stack([own, own], 1, dtype=np.int32), np.empty((3, count), np.int32)
            last = timetable_kernels.schedule(
                arcs.indptr, arcs.indices, distances, goals, tokens, busy, slot, moves
            )
            self._moves.append(moves)
            self.slots.append(last - slot)
            slot = last

    def duties(self, ports: Array | None = None) -> list[Duties]:
        """Return each node's part. ``ports`` gives each arc's port in a network with more edges."""
        graph, count = self._graph, len(self.slots)
        arcs, tails = graph.arcs, graph.arcs.tails()
        if ports is None:
            ports = np.arange(len(arcs)) - arcs.indptr[tails]
        near = ports.astype(np.int32)
        far = near[arcs.indptr[arcs.indices] + far_ports(graph)]
        slots, used, sources = np.concatenate(self._moves, axis=1)
        steps = np.arange(count, dtype=np.int32).repeat(self.slots)[slots - 1]
        # All sends, then all receipts: a stable sort keeps that order within a slot.
        nodes = np.concatenate([tails[used], arcs.indices[used]])
        order = sort_order((nodes, graph.num_nodes), (np.tile(slots, 2), sum(self.slots) + 1))
        events = np.concatenate([~near[used], far[used]])[order], np.tile(sources, 2)[order]
        keys = nodes * np.int64(count) + np.tile(steps, 2)
        sizes = np.bincount(keys, minlength=graph.num_nodes * count).reshape(-1, count)
        spans = pairwise(offsets_of(sizes.sum(axis=1)).tolist())
        return [
            Duties(
                *(
                    array("i", part.tobytes())
                    for part in (events[0][a:b], events[1][a:b], offsets_of(own))
                )
            )
            for (a, b), own in zip(spans, sizes, strict=True)
        ]
