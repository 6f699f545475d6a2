"""Seeded random bits, counted as they are read."""

import hashlib
from collections import Counter
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, Protocol, TypeAlias, TypeVar

_Member = TypeVar("_Member", covariant=True)

Draw: TypeAlias = Callable[[int], int]
"""A source of randomness: given a limit, it returns a uniform number below it."""

_BLOCK_BITS = 512
_PUBLIC = -1


class Family(Protocol[_Member]):
    """A family of hash functions."""

    def draw(self, below: Draw) -> _Member:
        """Return the member that some random numbers pick."""


class Coins:
    """One endless public string, which every node reads from its start, and one for each node."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._public_read: Counter[int] = Counter()
        self._private_read: Counter[int] = Counter()
        self._member_at = lru_cache(maxsize=8)(self._draw_member)

    def draw(self, node: int, count: int, public: bool) -> int:
        """Return the next ``count`` bits that this node has not read."""
        read = self._public_read if public else self._private_read
        start = read[node]
        read[node] = stop = start + count
        value = 0
        for block in range(start // _BLOCK_BITS, -(-stop // _BLOCK_BITS)):
            value = value << _BLOCK_BITS | _block(self._seed, _PUBLIC if public else node, block)
        return value >> (-stop % _BLOCK_BITS) & ((1 << count) - 1)

    def below(self, node: int, limit: int, public: bool) -> int:
        """Draw until a number is below the limit."""
        while (value := self.draw(node, (limit - 1).bit_length(), public)) >= limit:
            pass
        return value

    def member(self, node: int, family: Family[_Member]) -> _Member:
        """Draw from a family by public bits: once for all nodes that have read equally far."""
        member: _Member
        member, self._public_read[node] = self._member_at(family.draw, self._public_read[node])
        return member

    def _draw_member(self, draw: Callable[[Draw], Any], start: int) -> tuple[Any, int]:
        self._public_read[_PUBLIC] = start
        return draw(partial(self.below, _PUBLIC, public=True)), self._public_read[_PUBLIC]

    @property
    def public_bits(self) -> int:
        """The longest part of the public string that any node has read."""
        return max(self._public_read.values(), default=0)

    @property
    def private_bits(self) -> int:
        """The private bits that all nodes have read together."""
        return self._private_read.total()


@lru_cache(maxsize=256)
def _block(seed: int, owner: int, block: int) -> int:
    return int.from_bytes(hashlib.blake2b(b"%d %d %d" % (seed, owner, block)).digest())
