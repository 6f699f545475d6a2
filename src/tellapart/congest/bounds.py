"""The explicit bounds on one WL step, with every constant.

Upper bounds are the rounds of a protocol on a graph of the given shape. Lower bounds hold for the
worst input of a family of gadgets, and say nothing about any other graph.
"""

import math
from fractions import Fraction
from typing import NamedTuple

from tellapart.congest.bitstrings import bits_for

_ROUNDING = 1e-9


class Shape(NamedTuple):
    """All that the upper bounds ask of a graph. The eccentricity is that of node 0.

    With several kinds of edge, a slot of a type holds an edge's kind beside a color.
    """

    size: int
    edges: int
    max_degree: int
    eccentricity: int
    kinds: int = 1


def rounds_for(bandwidth: int, *lengths: int) -> int:
    """Return the rounds that messages take, when each starts in a new round."""
    return sum(-(-length // bandwidth) for length in lengths)


def tree_rounds(shape: Shape, num_colors: int, bandwidth: int) -> int:
    """Theorem 1.

    >>> tree_rounds(Shape(size=5, edges=4, max_degree=2, eccentricity=4), 5, 8)
    24
    """
    id_bits, slot_bits = bits_for(shape.size), bits_for(shape.kinds * num_colors)
    records = shape.size * (2 * id_bits + slot_bits) + 2 * shape.edges * slot_bits
    return _through_root(shape, bits_for(num_colors), records, bandwidth)


def hash_rank_rounds(shape: Shape, num_colors: int, hash_bits: int, bandwidth: int) -> int:
    """Theorem 5."""
    records = shape.size * (bits_for(shape.size) + hash_bits)
    return _through_root(shape, bits_for(num_colors), records, bandwidth)


def _through_root(shape: Shape, color_bits: int, records: int, bandwidth: int) -> int:
    up, down = records + 2 * shape.size, shape.size * bits_for(shape.size)
    return 3 * shape.eccentricity - 1 + rounds_for(bandwidth, color_bits, up, down)


def virtual_node_rounds(shape: Shape, num_colors: int, bandwidth: int) -> int:
    """Theorem 9."""
    id_bits = bits_for(shape.size)
    record = id_bits + (shape.max_degree + 1) * bits_for(shape.kinds * num_colors)
    return rounds_for(bandwidth, bits_for(num_colors), record, id_bits)


def virtual_edge_rounds(shape: Shape, num_colors: int, slots: list[int], bandwidth: int) -> int:
    """Theorem 10, given the slots of each step of `sorting_steps`."""
    id_bits = bits_for(shape.size)
    sorting, shifts = sum(slots[:-id_bits]), slots[-id_bits:]
    key_bits = (shape.max_degree + 1) * bits_for(shape.kinds * num_colors + 1)
    return (
        rounds_for(bandwidth, bits_for(num_colors))
        + rounds_for(bandwidth, key_bits) * (sorting + shifts[0])
        + rounds_for(bandwidth, id_bits) * (sorting + sum(shifts))
    )


def typical_slots(size: int) -> list[int]:
    """Estimate the slots of each step without routing, by a fit to 8 to 4,096 nodes."""
    steps = bits_for(size) * (bits_for(size) + 3) // 2
    return [min(size - 1, round(math.log2(size) / 2 + 1))] * steps


def equality_rounds(length: int, rows: int, num_colors: int, bandwidth: int) -> int:
    """Theorem 2: the least depth of any error-free protocol on its gadgets."""
    return _rounds_to_tell(rows * (length - math.log2(num_colors)), bandwidth)


def exists_equal_rounds(length: int, num_colors: int, bandwidth: int) -> int:
    """Theorem 7: the least depth of any error-free protocol on its gadgets."""
    return _rounds_to_tell(length * (math.log2(num_colors + 1) - 1), bandwidth)


def equality_random_bits(
    length: int, num_colors: int, depth: int, bandwidth: int, failure: Fraction
) -> int:
    """Theorem 6: the fewest random bits of any protocol of that depth on its gadgets."""
    seeds = (length - 1) // (2 * depth * (bandwidth + 1) + 2 * bits_for(num_colors))
    if seeds < 1 or 2 * failure >= 1:
        return 0
    return bits_for(math.ceil(seeds / (2 * failure)))


def _rounds_to_tell(information: float, bandwidth: int) -> int:
    """A round gives a bridge under 2^(B + 1) choices each way, since length tells something too."""
    return max(0, math.ceil(information / (2 * (bandwidth + 1)) * (1 - _ROUNDING)))
