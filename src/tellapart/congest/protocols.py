"""The six protocols as seen from outside: what each needs, its preprocessing, and its bound."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np

from tellapart.congest import bounds, programs
from tellapart.congest.bitstrings import bits_for
from tellapart.congest.engine import require_network_memory
from tellapart.congest.expanders import sample_expander
from tellapart.congest.hashing import BiasedFamily, HashFamily, hash_values
from tellapart.congest.node import NodeProgram
from tellapart.congest.programs import Local
from tellapart.congest.sorting import sorting_steps
from tellapart.congest.timetables import HOP_BYTES, Routes, Timetable
from tellapart.congest.topology import degrees_of, network_of, renumbered, require_connected
from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.arrays import Array, Indices
from tellapart.runtime.errors import InputError
from tellapart.runtime.limits import require_work

_PORT_BYTES, _HISTORY_BYTES = 100, 60
_TRANSFER = 4000
"""The operations (nanoseconds, roughly) of one send with the read that answers it."""


@dataclass(frozen=True)
class Request:
    """What the user asks of a protocol. ``colors_in_use`` is one more than the largest color."""

    bandwidth: int
    iterations: int
    failure: Fraction
    num_colors: int | None
    colors_in_use: int
    seed: int

    @property
    def step_failure(self) -> Fraction:
        """What each iteration may risk."""
        return self.failure / self.iterations


@dataclass(frozen=True)
class Prepared:
    """What the engine runs, and counts of what the preprocessing added."""

    graph: GraphSet
    program: NodeProgram
    inputs: list[Any]
    added: Mapping[str, int] = field(default_factory=dict)


class Protocol(ABC):
    """One protocol on one graph. Making it raises `InputError` if it does not apply there."""

    name: ClassVar[str]
    theorem: ClassVar[int]
    randomized: ClassVar[bool] = False

    def __init__(self, graph: GraphSet, request: Request) -> None:
        self.graph, self.request = graph, request
        self.size = max(graph.num_nodes, 1)
        self.failure = request.step_failure
        least = max(request.colors_in_use, self.least_colors(self.size, self.failure))
        if request.num_colors is not None and request.num_colors < least:
            raise InputError(
                f"{self.name} needs at least {least:,} colors here, not {request.num_colors:,}: "
                "raise num_colors, or leave it out"
            )
        self.num_colors = request.num_colors or least
        kinds = int(graph.derived(_kinds_of).max(initial=0)) + 1
        self.known = programs.Knowledge(self.size, self.num_colors, request.iterations, kinds)
        max_degree = int(degrees_of(graph).max(initial=0))
        self.shape = bounds.Shape(
            self.size, graph.num_edges, max_degree, self._eccentricity(), kinds
        )

    @staticmethod
    def least_colors(size: int, failure: Fraction) -> int:
        """Return the least C for one iteration on that many nodes."""
        return size

    @abstractmethod
    def step_rounds(self, bandwidth: int) -> int:
        """Return the bound on the rounds of one iteration."""

    def step_random_bits(self) -> int:
        """Return the size of the public seed of one iteration."""
        return 0

    def prepare(self, colors: list[int]) -> Prepared:
        """Refuse a run that would pass the limits, or else do its preprocessing."""
        what = f"simulating {self.name} on {self.size:,} nodes"
        transfers = len(self.graph.arcs) + 4 * self.size + self._transfers()
        advice = "use a smaller graph, more bandwidth, or the planner"
        require_work(_TRANSFER * transfers * self.request.iterations, what, advice)
        held = len(self.graph.arcs) * (_PORT_BYTES + self.known.slot_bits) + self._bytes_held()
        held += _HISTORY_BYTES * self.size * self.request.iterations
        require_network_memory(self.size, len(self.graph.arcs), held)
        return self._prepare(self._locals(colors))

    @abstractmethod
    def _prepare(self, inputs: list[Local]) -> Prepared: ...

    def _locals(self, colors: list[int]) -> list[Local]:
        kinds = self.graph.derived(_kinds_of).tolist() if self.known.kinds > 1 else ()
        spans = zip(colors, pairwise(self.graph.arcs.indptr.tolist()), strict=True)
        return [
            Local(color, range(stop - start), kinds[start:stop]) for color, (start, stop) in spans
        ]

    def _eccentricity(self) -> int:
        return 0

    def _transfers(self) -> float:
        """Estimate the sends of one iteration, after the exchange of colors."""
        return 0

    def _bytes_held(self) -> float:
        return 0


def _kinds_of(graph: GraphSet) -> Array:
    return renumbered(graph.arcs.codes)


class _OnTree(Protocol):
    @property
    def _depths(self) -> Indices:
        return require_connected(self.graph, self.name)

    def _eccentricity(self) -> int:
        return int(self._depths.max(initial=0))

    def _forwardings(self, record_bits: Any) -> float:
        pieces = 2 + (record_bits + self.known.id_bits) / self.request.bandwidth
        return float((np.maximum(self._depths - 1, 0) * pieces).sum()) + len(self.graph.arcs)


class _Hashing(Protocol):
    randomized = True

    @cached_property
    def family(self) -> HashFamily:
        return HashFamily(self.size, self.known.slot_values, self.failure)

    def step_random_bits(self) -> int:
        return self.family.seed_bits


class TreeProtocol(_OnTree):
    """Theorem 1."""

    name, theorem = "tree", 1

    def step_rounds(self, bandwidth: int) -> int:
        return bounds.tree_rounds(self.shape, self.num_colors, bandwidth)

    def _transfers(self) -> float:
        slots = degrees_of(self.graph) + 1.0
        return self._forwardings(2 * self.known.id_bits + slots * self.known.slot_bits)

    def _prepare(self, inputs: list[Local]) -> Prepared:
        return Prepared(self.graph, partial(programs.tree, self.known), inputs)


class BiasedHashProtocol(Protocol):
    """Theorem 3."""

    name, theorem, randomized = "biased-hash", 3, True

    @cached_property
    def family(self) -> BiasedFamily:
        """The hash family of each iteration."""
        return BiasedFamily(self.size, self.known.slot_values, self.failure)

    def step_rounds(self, bandwidth: int) -> int:
        return bounds.rounds_for(bandwidth, self.family.label_bits)

    def step_random_bits(self) -> int:
        return self.family.seed_bits

    @staticmethod
    def least_colors(size: int, failure: Fraction) -> int:
        return BiasedFamily(size, 1, failure).values

    def _transfers(self) -> float:
        labels = self.size if self.request.iterations > 1 else self.request.colors_in_use
        distinct = min(labels * self.known.kinds, self.size + len(self.graph.arcs))
        return 2 * self.family.label_bits * distinct  # Not sends, but the time of their labels.

    def _prepare(self, inputs: list[Local]) -> Prepared:
        return Prepared(self.graph, partial(programs.biased_hash, self.known, self.family), inputs)


class HashProtocol(_Hashing):
    """Theorem 4."""

    name, theorem = "hash", 4

    def step_rounds(self, bandwidth: int) -> int:
        return bounds.rounds_for(bandwidth, self.known.color_bits)

    @staticmethod
    def least_colors(size: int, failure: Fraction) -> int:
        return hash_values(size, failure)

    def _prepare(self, inputs: list[Local]) -> Prepared:
        return Prepared(self.graph, partial(programs.hash_, self.known, self.family), inputs)


class HashRankProtocol(_Hashing, _OnTree):
    """Theorem 5."""

    name, theorem = "hash-rank", 5

    def step_rounds(self, bandwidth: int) -> int:
        hash_bits = self.family.hash_bits
        return bounds.hash_rank_rounds(self.shape, self.num_colors, hash_bits, bandwidth)

    def _transfers(self) -> float:
        return self._forwardings(self.known.id_bits + self.family.hash_bits)

    def _prepare(self, inputs: list[Local]) -> Prepared:
        return Prepared(self.graph, partial(programs.hash_rank, self.known, self.family), inputs)


class VirtualNodeProtocol(Protocol):
    """Theorem 9."""

    name, theorem = "virtual-node", 9

    def step_rounds(self, bandwidth: int) -> int:
        return bounds.virtual_node_rounds(self.shape, self.num_colors, bandwidth)

    def _prepare(self, inputs: list[Local]) -> Prepared:
        size, arcs = len(inputs), self.graph.arcs
        tails = np.concatenate([arcs.tails(), np.arange(size)])
        graph = network_of(size + 1, tails, np.concatenate([arcs.indices, np.full(size, size)]))
        program = partial(programs.virtual_node, self.known)
        return Prepared(graph, program, [*inputs, None], {"nodes": 1, "edges": size})


class VirtualEdgesProtocol(Protocol):
    """Theorem 10, over a timetable that is made centrally from the virtual edges alone."""

    name, theorem = "virtual-edges", 10

    @cached_property
    def _routes(self) -> Routes:
        return Routes(sample_expander(self.graph.num_nodes, self.request.seed), self.name)

    @cached_property
    def _timetable(self) -> Timetable:
        return Timetable(self._routes, sorting_steps(self.graph.num_nodes))

    def step_rounds(self, bandwidth: int) -> int:
        return self.rounds_with(self._timetable.slots, bandwidth)

    def rounds_with(self, slots: list[int], bandwidth: int) -> int:
        """Return the length of a timetable whose steps have these slots."""
        return bounds.virtual_edge_rounds(self.shape, self.num_colors, slots, bandwidth)

    @property
    def _hops(self) -> float:
        return 0.7 * self.size * sum(bounds.typical_slots(self.size))

    @property
    def _key_bits(self) -> int:
        return (self.shape.max_degree + 1) * bits_for(self.known.slot_values + 1)

    def _transfers(self) -> float:
        return self._hops * (3 + self._key_bits / _TRANSFER)

    def _bytes_held(self) -> float:
        return self.size**2 + HOP_BYTES * self._hops + 8 * self.size * self._key_bits

    def _prepare(self, inputs: list[Local]) -> Prepared:
        size, real, virtual = len(inputs), self.graph.arcs, self._routes.graph.arcs
        tails = np.concatenate([real.tails(), virtual.tails()])
        heads = np.concatenate([real.indices, virtual.indices])
        graph = network_of(size, tails, heads)
        keys = graph.arcs.tails().astype(np.int64) * size + graph.arcs.indices
        ports = keys.searchsorted(tails.astype(np.int64) * size + heads) - graph.arcs.indptr[tails]
        moved, starts = ports[: len(real)].tolist(), real.indptr.tolist()
        duties = self._timetable.duties(ports[len(real) :])
        inputs = [
            Local(own.color, moved[start:stop], own.kinds, part)
            for own, (start, stop), part in zip(inputs, pairwise(starts), duties, strict=True)
        ]
        return Prepared(
            graph,
            partial(programs.virtual_edges, self.known, self.shape.max_degree),
            inputs,
            {"edges": len(virtual) // 2, "slots": sum(self._timetable.slots)},
        )


_EVERY: tuple[type[Protocol], ...] = (
    TreeProtocol,
    BiasedHashProtocol,
    HashProtocol,
    HashRankProtocol,
    VirtualNodeProtocol,
    VirtualEdgesProtocol,
)
PROTOCOLS: Mapping[str, type[Protocol]] = {protocol.name: protocol for protocol in _EVERY}
"""The protocols by name, in the order of their theorems."""
