"""Sorting records into the buckets of a shuffle, and naming graphs while their shards are apart.

A graph's *place* is its shard's number times 2^32, plus its position in that shard.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from tellapart.graphs.counting import sort_by
from tellapart.runtime.arrays import Array, Indices, Integers, Words

_BUCKET_BYTES = 2**24
_MOST_BUCKETS = 2**14


def bucket_count(size: float, workers: int) -> int:
    """Return how many buckets records of that many bytes need: one a worker, unless tiny."""
    needed = size / _BUCKET_BYTES
    return int(min(max(1, needed, min(workers, 64 * needed)), _MOST_BUCKETS))


def by_bucket(hashes: Words, count: int) -> Iterator[tuple[int, Indices]]:
    """Yield each bucket that gets some of these 64-bit hashes, with their positions in order."""
    buckets = ((hashes >> np.uint64(32)) * np.uint64(count) >> np.uint64(32)).astype(np.int32)
    offsets, (order,) = sort_by(buckets, count, np.arange(len(buckets), dtype=np.int32))
    for bucket, (start, stop) in enumerate(pairwise(offsets.tolist())):
        if start < stop:
            yield bucket, order[start:stop]


def places_of(positions: Sequence[tuple[int, Array]]) -> Integers:
    """Return the places of graphs, given shards' numbers with positions in those shards."""
    return np.concatenate([local.astype(np.int64) + (shard << 32) for shard, local in positions])


def positions_at(places: Integers, starts: Array) -> Array:
    """Return the positions in the whole input, given the position at which each shard starts."""
    positions: Array = starts[places >> 32] + (places & (2**32 - 1)).astype(starts.dtype)
    return positions
