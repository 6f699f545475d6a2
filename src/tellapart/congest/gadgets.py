"""The families of graphs behind the lower bounds (Theorems 2, 6 and 7).

A gadget has two sides, built from Alice's input and from Bob's, whose hubs are joined by a bridge.
One WL step on it compares the two inputs, so much must cross that bridge.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from tellapart.congest import bounds
from tellapart.congest.bitstrings import bits_for
from tellapart.congest.engine import bandwidth_of, require_network_memory
from tellapart.congest.hashing import as_probability
from tellapart.congest.topology import network_of
from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.errors import InputError, require_count

Side: TypeAlias = tuple[list[int], list[tuple[int, int]]]
"""The colors and edges of one side. Its hub is node 0, and has color 0."""


class Instance(NamedTuple):
    """A gadget for two inputs. Alice holds the nodes ``range(side)``, and Bob all the others."""

    graph: GraphSet
    colors: list[int]
    side: int


class Gadget(ABC):
    """A family of gadgets.

    Attributes
    ----------
    digits, base
        An input is that many numbers in ``range(base)``.
    side, size
        The nodes of one side, and of the whole gadget.
    watched
        The nodes of Alice's side whose new colors decide the answer. Bob's follow ``side`` later.
    num_colors
        C: by default, the number of nodes.
    bridge
        The number of edges between the hubs.
    """

    base = 2

    def __init__(
        self, digits: int, side: int, watched: range, num_colors: int | None, bridge: int = 1
    ) -> None:
        self.digits, self.side, self.watched = digits, side, watched
        self.bridge = require_count("bridge", bridge, 1)
        self.size = 2 * side + self.bridge - 1
        self.num_colors = (
            self.size if num_colors is None else require_count("num_colors", num_colors, self.size)
        )

    def build(self, alice: ArrayLike, bob: ArrayLike) -> Instance:
        """Return the gadget for two inputs."""
        require_network_memory(self.size, 4 * (self.size + self.digits))
        (colors, edges), (more_colors, more_edges) = map(self._side, map(self.read, (alice, bob)))
        path = list(pairwise([0, *range(2 * self.side, self.size), self.side]))
        ends = np.concatenate([edges, np.array(more_edges) + self.side, path])
        colors += more_colors + [0] * (self.bridge - 1)
        return Instance(network_of(self.size, ends[:, 0], ends[:, 1]), colors, self.side)

    def read(self, given: ArrayLike) -> tuple[int, ...]:
        """Return an input as a flat tuple, or refuse it."""
        digits = tuple(np.ravel(given).tolist())
        if len(digits) != self.digits or not all(
            isinstance(digit, int) and 0 <= digit < self.base for digit in digits
        ):
            raise InputError(f"an input is {self.digits:,} numbers from 0 to {self.base - 1:,}")
        return digits

    def truth(self, alice: ArrayLike, bob: ArrayLike) -> bool:
        """Return the right answer to the two parties' problem."""
        return self.read(alice) == self.read(bob)

    def answer(self, alice: Sequence[int], bob: Sequence[int]) -> bool:
        """Return Bob's answer, from the new colors of the watched nodes of both sides."""
        return list(alice) == list(bob)

    def answer_bits(self, num_colors: int) -> int:
        """Return the bits that Alice sends after the run, so that Bob can answer."""
        return len(self.watched) * bits_for(num_colors)

    def least_rounds(self, *, width: int, precision: int) -> int:
        """Return a depth that every error-free protocol needs on some gadget of this family."""
        rows, bandwidth = len(self.watched), bandwidth_of(width, precision)
        return bounds.equality_rounds(self.digits // rows, rows, self.num_colors, bandwidth)

    @abstractmethod
    def _side(self, digits: tuple[int, ...]) -> Side: ...


class RowsGadget(Gadget):
    """Theorem 2: are two tables of ``rows`` x ``length`` bits equal?

    Each side has a path of ``2 * length`` differently colored nodes, and a node for each row that
    is joined to one of two path nodes for each of its bits. ``bridge`` is the number of edges
    between the hubs.

    >>> RowsGadget(length=32, rows=8).least_rounds(width=1, precision=8)
    12
    """

    def __init__(
        self, length: int, rows: int, num_colors: int | None = None, bridge: int = 1
    ) -> None:
        self.length, self.rows = require_count("length", length, 1), require_count("rows", rows, 1)
        side = 2 * length + rows + 1
        super().__init__(rows * length, side, range(side - rows, side), num_colors, bridge)

    def least_rounds(self, *, width: int, precision: int) -> int:
        # A row with more types than there are colors must hear from its twin.
        by_distance = self.bridge + 2 if self.length >= self.num_colors.bit_length() else 0
        return max(by_distance, super().least_rounds(width=width, precision=precision))

    def _side(self, digits: tuple[int, ...]) -> Side:
        length = self.length
        edges = list(pairwise([*range(1, length + 1), *range(2 * length, length, -1)]))
        for row, node in enumerate(self.watched):
            bits = digits[row * length : (row + 1) * length]
            edges += [(node, 0), *((node, j + length * bit) for j, bit in enumerate(bits, 1))]
        return list(range(self.side)), edges


class StarGadget(Gadget):
    """Theorem 6: are two strings of ``length`` bits equal? Each bit colors one leaf of a hub.

    >>> gadget = StarGadget(1000)
    >>> gadget.least_random_bits(depth=1, width=1, precision=11, failure_probability=0.01)
    11
    """

    def __init__(self, length: int, num_colors: int | None = None) -> None:
        super().__init__(require_count("length", length, 1), length + 1, range(1), num_colors)

    def least_random_bits(
        self, *, depth: int, width: int, precision: int, failure_probability: float | Fraction
    ) -> int:
        """Return the random bits that every protocol of that depth needs on this family."""
        return bounds.equality_random_bits(
            self.digits,
            self.num_colors,
            require_count("depth", depth),
            bandwidth_of(width, precision),
            as_probability(failure_probability),
        )

    def _side(self, digits: tuple[int, ...]) -> Side:
        leaves = [leaf + self.digits * bit for leaf, bit in enumerate(digits, 1)]
        return [0, *leaves], [(0, leaf) for leaf in range(1, self.side)]


class PairsGadget(Gadget):
    """Theorem 7: do two lists of ``length`` numbers agree anywhere?

    Each number, counted from 0, picks a pair of colors ``r <= s`` in lexicographic order, for the
    two leaves of one child of the hub. ``bridge`` is the number of edges between the hubs.

    >>> PairsGadget(100).least_rounds(width=1, precision=8)
    46
    """

    def __init__(self, length: int, num_colors: int | None = None, bridge: int = 1) -> None:
        length = require_count("length", length, 1)
        super().__init__(length, 3 * length + 1, range(1, length + 1), num_colors, bridge)
        self.base = math.comb(self.num_colors + 1, 2)

    def truth(self, alice: ArrayLike, bob: ArrayLike) -> bool:
        return any(a == b for a, b in zip(self.read(alice), self.read(bob), strict=True))

    def answer(self, alice: Sequence[int], bob: Sequence[int]) -> bool:
        return not set(alice).isdisjoint(bob)

    def answer_bits(self, num_colors: int) -> int:
        return num_colors

    def least_rounds(self, *, width: int, precision: int) -> int:
        bandwidth = bandwidth_of(width, precision)
        by_traffic = bounds.exists_equal_rounds(self.digits, self.num_colors, bandwidth)
        return max(self.bridge + 2, by_traffic)

    def _side(self, digits: tuple[int, ...]) -> Side:
        colors, edges = [0, *self.watched], [(0, child) for child in self.watched]
        for child, number in zip(self.watched, digits, strict=True):
            # Counted from the last pair, the pairs with r = C - 1 - k start at k (k + 1) / 2.
            from_last = self.base - 1 - number
            block = (math.isqrt(8 * from_last + 1) - 1) // 2
            edges += [(child, len(colors)), (child, len(colors) + 1)]
            last = self.num_colors - 1
            colors += [last - block, last - (from_last - math.comb(block + 1, 2))]
        return colors, edges
