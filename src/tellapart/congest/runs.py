"""`Run`: the outputs of a run, and everything that was measured."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.arrays import Bools, Integers, frozen
from tellapart.runtime.errors import InputError
from tellapart.runtime.limits import require_memory


class Message(NamedTuple):
    """The bits that crossed one directed edge in one round. Rounds count from 1."""

    round: int
    sender: int
    receiver: int
    bits: str


@dataclass(frozen=True, eq=False)
class Run:
    """What a run did. Every figure is counted, and exact.

    Attributes
    ----------
    outputs
        What each node's program returned.
    rounds
        The last round that carried a bit: the depth.
    max_edge_bits
        The most bits on one directed edge in one round. It never passes ``bandwidth``.
    messages
        How many times a directed edge carried something in a round.
    public_random_bits, private_random_bits
        The length of the public string that was read, and the sum over all nodes' own strings.
    max_work, work
        The most local work of one node in one round, and the total of each node.
    halted
        The round after which each node returned.
    arc_bits
        The bits on each directed edge over the whole run, in the order of ``graph.arcs``.
    """

    outputs: list[Any] = field(repr=False)
    rounds: int
    bandwidth: int
    max_edge_bits: int
    messages: int
    total_bits: int
    public_random_bits: int
    private_random_bits: int
    max_work: int
    work: Integers = field(repr=False)
    halted: Integers = field(repr=False)
    arc_bits: Integers = field(repr=False)
    graph: GraphSet = field(repr=False)
    _changes: Mapping[int, int] = field(repr=False)
    _log: Sequence[tuple[int, int, str]] | None = field(repr=False)

    @property
    def random_bits(self) -> int:
        """Public and private random bits together."""
        return self.public_random_bits + self.private_random_bits

    @cached_property
    def bits_per_round(self) -> Integers:
        """The bits on all edges in each round, the first at index 0."""
        require_memory(16 * self.rounds, f"traffic of {self.rounds:,} rounds", "use total_bits")
        steps = np.zeros(self.rounds + 2, np.int64)
        for position, change in self._changes.items():
            if change:
                index, offset = divmod(position, self.bandwidth)
                steps[index] += change * (self.bandwidth - offset)
                steps[index + 1] += change * offset
        return frozen(steps.cumsum()[: self.rounds])

    @cached_property
    def trace(self) -> list[Message]:
        """Every message, by round, sender and receiver. It needs ``trace=True``."""
        return self._messages(np.ones(len(self.arc_bits), np.bool_))

    def cut_bits(self, side: ArrayLike) -> int:
        """Return the bits that crossed, both ways, between some nodes and all the others.

        ``side`` holds the positions of those nodes, or is a mask of them.
        """
        return int(self.arc_bits[self._crossing(side)].sum())

    def cut_trace(self, side: ArrayLike) -> list[Message]:
        """Return the part of `trace` that crosses a cut."""
        return self._messages(self._crossing(side))

    def _crossing(self, side: ArrayLike) -> Bools:
        nodes = np.asarray(sorted(side) if isinstance(side, set | frozenset) else side)
        inside = np.zeros(self.graph.num_nodes, np.bool_)
        try:
            inside[nodes if nodes.size else slice(0)] = True
        except IndexError as error:
            raise InputError(f"a side is a mask of nodes, or their positions: {error}") from None
        crossing: Bools = inside[self.graph.arcs.tails()] != inside[self.graph.arcs.indices]
        return crossing

    def _messages(self, chosen: Bools) -> list[Message]:
        if self._log is None:
            raise InputError("this run kept no trace: run it with trace=True")
        require_memory(
            400 * min(self.messages, int(self.arc_bits[chosen].sum())),
            "this trace",
            "trace a cut, or a smaller run",
        )
        wanted, bandwidth = chosen.tolist(), self.bandwidth
        pieces: defaultdict[tuple[int, int], str] = defaultdict(str)
        for arc, start, bits in self._log:
            if wanted[arc]:
                for at in range(-(start % bandwidth), len(bits), bandwidth):
                    pieces[(start + at) // bandwidth + 1, arc] += bits[max(at, 0) : at + bandwidth]
        tails, heads = self.graph.arcs.tails().tolist(), self.graph.arcs.indices.tolist()
        return [
            Message(round, tails[arc], heads[arc], bits)
            for (round, arc), bits in sorted(pieces.items())
        ]
