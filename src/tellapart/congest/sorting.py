"""Sorting and ranking inside a network, by a bitonic sorting network (Lemmas 6 and 7).

Each node holds equally many keys, all of one length, so that they compare as strings. The parts
follow a `Timetable` of `sorting_steps`, which is made before the keys are known.
"""

from functools import lru_cache
from itertools import accumulate, pairwise

import numpy as np

from tellapart.congest.bitstrings import bits_for, encode, split
from tellapart.congest.node import Node, Steps
from tellapart.congest.timetables import Duties
from tellapart.runtime.arrays import Indices

_WORD = 64


@lru_cache
def sorting_masks(size: int) -> tuple[int, ...]:
    """Return the layers of Batcher's network. In each, node i meets i XOR mask, if that exists.

    >>> sorting_masks(8)
    (1, 3, 1, 7, 2, 1)
    """
    masks = []
    for stage in range(1, bits_for(size) + 1):
        masks += [2**stage - 1, *(2**bit for bit in reversed(range(stage - 1)))]
    return tuple(masks)


def sorting_steps(size: int) -> list[Indices]:
    """Return the goals of each layer, then of the shifts by 1, 2, 4, ..."""
    nodes = np.arange(size, dtype=np.int32)
    steps = [nodes ^ mask for mask in sorting_masks(size)]
    steps += [nodes + 2**bit for bit in range(bits_for(size))]
    return [np.where(goals < size, goals, -1) for goals in steps]


def sort_keys(
    node: Node, duties: Duties, keys: list[str]
) -> Steps[tuple[list[str], list[list[int]]]]:
    """Sort all keys over the nodes, by id. Also return the merges, with which to undo that.

    A merge is the order that it gave to the keys of both partners, or empty if none moved.
    """
    count, bits, own, size = len(keys), len(keys[0]), node.id, node.size
    effort = 2 * count * -(-bits // _WORD)
    node.charge(effort * bits_for(count))
    merges = [sorted(range(count), key=keys.__getitem__)]
    keys = [keys[index] for index in merges[0]]
    for step, mask in enumerate(sorting_masks(size)):
        partner, order = own ^ mask, []
        sender = partner if partner < size else None
        if received := (yield from duties.move(node, step, "".join(keys), sender)):
            node.charge(effort)
            lower, theirs = own < partner, split(received, bits)
            both = keys + theirs if lower else theirs + keys
            if both[count - 1] > both[count]:
                order = sorted(range(2 * count), key=both.__getitem__)
                keys = [both[index] for index in (order[:count] if lower else order[count:])]
        merges.append(order)
    return keys, merges


def rank_keys(node: Node, duties: Duties, keys: list[str]) -> Steps[list[int]]:
    """Return, for each of a node's keys, how many distinct keys in the network are smaller."""
    count, own, size = len(keys), node.id, node.size
    masks, rank_bits = sorting_masks(size), bits_for(size * count)
    keys, merges = yield from sort_keys(node, duties, keys)
    before = yield from duties.move(node, len(masks), keys[-1], _earlier(node, 1))
    rises = list(accumulate(int(a != b) for a, b in pairwise([before or keys[0], *keys])))
    total = rises[-1]
    for bit in range(bits_for(size)):
        token, sender = encode(total, rank_bits), _earlier(node, 2**bit)
        total += int((yield from duties.move(node, len(masks) + bit, token, sender)) or "0", 2)
    ranks = [encode(total - rises[-1] + rise, rank_bits) for rise in rises]
    for step in reversed(range(len(masks))):
        partner = own ^ masks[step]
        sender = partner if partner < size else None
        if received := (yield from duties.move(node, step, "".join(ranks), sender)):
            node.charge(2 * count)
            if order := merges[step + 1]:
                lower, theirs = own < partner, split(received, rank_bits)
                both = _unsort(ranks + theirs if lower else theirs + ranks, order)
                ranks = both[:count] if lower else both[count:]
    return [int(rank, 2) for rank in _unsort(ranks, merges[0])]


def _earlier(node: Node, distance: int) -> int | None:
    return node.id - distance if node.id >= distance else None


def _unsort(values: list[str], order: list[int]) -> list[str]:
    restored = values.copy()
    for place, value in enumerate(values):
        restored[order[place]] = value
    return restored
