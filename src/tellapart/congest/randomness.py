"""Seeded random bits, counted as they are read."""

import hashlib
from collections import Counter
from functools import lru_cache

_BLOCK_BITS = 512
_PUBLIC = -1


class Coins:
    """One endless public string, which every node reads from its start, and one for each node."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._public_read: Counter[int] = Counter()
        self._private_read: Counter[int] = Counter()

    def draw(self, node: int, count: int, public: bool) -> int:
        """Return the next ``count`` bits that this node has not read."""
        read = self._public_read if public else self._private_read
        start = read[node]
        read[node] = stop = start + count
        value = 0
        for block in range(start // _BLOCK_BITS, -(-stop // _BLOCK_BITS)):
            value = value << _BLOCK_BITS | _block(self._seed, _PUBLIC if public else node, block)
        return value >> (-stop % _BLOCK_BITS) & ((1 << count) - 1)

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
