"""`Grouping`: the classes that one pass of a survey found, held as the graphs that were merged."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from tellapart.runtime.arrays import Array, Indices
from tellapart.streaming.records import Kind


class Grouping:
    """The classes of ``size`` graphs, at the depths of one pass and at the stable one (None)."""

    def __init__(self, size: int) -> None:
        self._size, self._merged = size, Counter[Kind]()
        self._pairs: dict[Kind, list[Array]] = {}

    def add(self, kind: Kind, number: int, pairs: Array | None) -> None:
        """Take in merges, by position in the whole input."""
        self._merged[kind] += number
        if pairs is not None:
            self._pairs.setdefault(kind, []).append(pairs)

    def count(self, depth: int | None = None) -> int:
        """Return the number of classes."""
        return self._size - sum(self._merged[kind] for kind in self._kinds(depth))

    def classes(self, depth: int | None = None) -> Indices:
        """Number all graphs. At a depth, this needs a pass that was recorded in full."""
        return _numbered(self._size, self._pairs_at(depth))

    def shared(self, others: Array) -> tuple[Array, Indices]:
        """Return the positions and stable classes of the graphs that collide, and of ``others``."""
        pairs = list(self._pairs_at(None))
        positions = np.unique(np.concatenate([others.astype(np.int32), *map(np.ravel, pairs)]))
        return positions, _numbered(len(positions), map(positions.searchsorted, pairs))

    def _kinds(self, depth: int | None) -> list[Kind]:
        settled = [kind for kind in self._merged if kind[1] and (depth is None or kind[0] <= depth)]
        return settled if depth is None else [*settled, (depth, False)]

    def _pairs_at(self, depth: int | None) -> Iterator[Array]:
        return (pairs for kind in self._kinds(depth) for pairs in self._pairs.get(kind, ()))


def _numbered(size: int, merges: Iterable[Array]) -> Indices:
    """Number items in order of appearance, given rows of followers and of the items they follow."""
    leaders = np.arange(size, dtype=np.int32)
    for followers, earlier in merges:
        leaders[followers] = earlier
    leaders = leaders[leaders]  # The first of a shard may follow one in an earlier shard.
    numbers: Indices = (leaders == np.arange(size, dtype=np.int32)).cumsum(dtype=np.int32)
    numbers -= 1
    return numbers.take(leaders)
