"""Sorting and ranking inside a network, by a bitonic sorting network (Lemmas 6 and 7).

Each node holds equally many keys, all of one length, so that they compare as strings. The parts
follow a `Timetable` of `sorting_steps`, which is made before the keys are known.
"""

from itertools import accumulate, pairwise

import numpy as np

from tellapart.congest.bitstrings import bits_for, decode, encode, split
from tellapart.congest.node import Node, Steps
from tellapart.congest.timetables import Duties
from tellapart.runtime.arrays import Array

_WORD = 64


def sorting_masks(size: int) -> list[int]:
    """Return the layers of Batcher's network. In each, node i meets i XOR mask, if that exists.

    >>> sorting_masks(8)
    [1, 3, 1, 7, 2, 1]
    """
    masks = []
    for stage in range(1, bits_for(size) + 1):
        masks += [2**stage - 1, *(2**bit for bit in reversed(range(stage - 1)))]
    return masks


def sorting_steps(size: int) -> list[Array]:
    """Return the goals of each layer, then of the shifts by 1, 2, 4, ..."""
    nodes = np.arange(size)
    steps = [nodes ^ mask for mask in sorting_masks(size)]
    steps += [nodes + 2**bit for bit in range(bits_for(size))]
    return [np.where(goals < size, goals, -1) for goals in steps]


def sort_keys(
    node: Node, duties: Duties, keys: list[str]
) -> Steps[tuple[list[str], list[list[int]]]]:
    """Sort all keys over the nodes, by id. Also return the merges, with which to undo that."""
    count, bits = len(keys), len(keys[0])
    effort = 2 * count * -(-bits // _WORD)
    node.charge(effort * bits_for(count))
    merges = [sorted(range(count), key=keys.__getitem__)]
    keys = [keys[index] for index in merges[0]]
    for step, mask in enumerate(sorting_masks(node.size)):
        partner = _partner(node, mask)
        received = yield from duties.move(node, step, "".join(keys), partner)
        order = []
        if partner is not None:
            node.charge(effort)
            lower, theirs = node.id < partner, split(received, bits)
            both = keys + theirs if lower else theirs + keys
            order = sorted(range(2 * count), key=both.__getitem__)
            keys = [both[index] for index in (order[:count] if lower else order[count:])]
        merges.append(order)
    return keys, merges


def rank_keys(node: Node, duties: Duties, keys: list[str]) -> Steps[list[int]]:
    """Return, for each of a node's keys, how many distinct keys in the network are smaller."""
    count, masks = len(keys), sorting_masks(node.size)
    rank_bits = bits_for(node.size * count)
    keys, merges = yield from sort_keys(node, duties, keys)
    before = yield from duties.move(node, len(masks), keys[-1], _earlier(node, 1))
    rises = list(accumulate(int(a != b) for a, b in pairwise([before or keys[0], *keys])))
    total = rises[-1]
    for bit in range(bits_for(node.size)):
        token, sender = encode(total, rank_bits), _earlier(node, 2**bit)
        total += int((yield from duties.move(node, len(masks) + bit, token, sender)) or "0", 2)
    ranks = [total - rises[-1] + rise for rise in rises]
    for step, mask in reversed(list(enumerate(masks))):
        partner = _partner(node, mask)
        received = yield from duties.move(node, step, encode(ranks, rank_bits), partner)
        if partner is not None:
            node.charge(2 * count)
            lower, theirs = node.id < partner, decode(received, rank_bits)
            both = _unsort(ranks + theirs if lower else theirs + ranks, merges[step + 1])
            ranks = both[:count] if lower else both[count:]
    return _unsort(ranks, merges[0])


def _partner(node: Node, mask: int) -> int | None:
    return partner if (partner := node.id ^ mask) < node.size else None


def _earlier(node: Node, distance: int) -> int | None:
    return node.id - distance if node.id >= distance else None


def _unsort(values: list[int], order: list[int]) -> list[int]:
    return [value for _, value in sorted(zip(order, values, strict=True))]
