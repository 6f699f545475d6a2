"""What the tests above 1-WL share: the request, the starting hashes, and the chance of an error.

These tests name a color by 128 bits that depend on one graph and a seed. So graphs are refined
one at a time, and their colors still compare. Equal colors always get equal names.
"""

import hashlib
import math
from typing import NamedTuple

import numpy as np

from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import number_rows
from tellapart.refinement import batch_kernels
from tellapart.refinement.engine import initial_colors
from tellapart.refinement.fingerprints import seeds_and_keys
from tellapart.refinement.relations import Direction, Relations, relations_of
from tellapart.runtime.arrays import Array, Indices, Integers, Words, owners_of
from tellapart.runtime.threads import serial_chunks

ERROR_BUDGET = 2.0**-41
"""The share of a test in the bound of 2^-40 on a model's error. Its steps have the rest."""


class Request(NamedTuple):
    """How to run a test. Without a seed, hashes use the pinned constants of fingerprints."""

    depth: int | None = None
    direction: Direction = "both"
    seed: int | None = None


class Separation(NamedTuple):
    """The first depth at which two graphs differ, and a color class that shows it.

    Attributes
    ----------
    depth
        The number of rounds.
    graph, nodes
        A member of the class: a node or a tuple of nodes, by position in graph 0 or graph 1.
    counts
        How many members the class has in each graph.
    """

    depth: int
    graph: int
    nodes: tuple[int, ...]
    counts: tuple[int, int]


def first_difference(colors: Indices, split: int, depth: int) -> Separation | None:
    """Find the first item whose color is not equally frequent before and after ``split``."""
    if not len(colors):
        return None
    if (classes := int(colors.max()) + 1) > 8 * len(colors):  # A few colors of a large set.
        return first_difference(classes_of(colors), split, depth)
    before = np.bincount(colors[:split], minlength=classes)
    after = np.bincount(colors[split:], minlength=classes)
    item = int((before != after)[colors].argmax())
    side, counts = int(item >= split), (int(before[colors[item]]), int(after[colors[item]]))
    return Separation(depth, side, (item - side * split,), counts) if len(set(counts)) > 1 else None


def starting_hashes(
    graphs: GraphSet, relations: Relations, seed: int | None
) -> tuple[Words, Words]:
    """Return a hash for each node's label, and an odd key for each relation code."""
    if seed is None:
        labels, keys = seeds_and_keys(graphs, relations)
    else:
        count = 1 if graphs.node_labels is None else graphs.node_labels.count
        salt = np.frombuffer(hashlib.blake2b(str(seed).encode(), digest_size=16).digest(), "<u8")
        codes = np.arange(count + max(relations.count, 1))
        hashes = hashed(np.broadcast_to(salt, (len(codes), 2)), codes, codes)
        labels, keys = hashes[:count], hashes[count:] | np.uint64(1)
    return labels.take(initial_colors(graphs), axis=0), keys


def hashed(colors: Words, *columns: Array) -> Words:
    """Return hashes of shape (items, 2) that have absorbed some columns of integers."""
    lanes = np.array(colors.T, np.uint64, order="C")
    words = np.array(columns, np.uint64, order="C")
    for start, stop in serial_chunks(len(colors)):
        batch_kernels.absorb(lanes, words, start, stop)
    return np.ascontiguousarray(lanes.T)


def classes_of(*columns: Array) -> Indices:
    """Number the distinct rows of some columns of colors or hashes, in order of appearance."""
    parts = [(c if c.ndim == 2 else c[:, None]).astype(np.uint64, copy=False) for c in columns]
    return number_rows(np.concatenate(parts, axis=1))[0]


def node_types(graphs: GraphSet) -> Indices:
    """Number the nodes by their labels and loops, which is where tuples and GD-WL start."""
    relations, loops = relations_of(graphs), np.zeros(graphs.num_nodes, np.int32)
    own = np.flatnonzero(owners_of(relations.indptr) == relations.indices)
    if len(own):
        loops[relations.indices[own]] = 1 + relations.codes[own]
    return classes_of(initial_colors(graphs), loops)


def settled_depth(rounds: Integers, before: Words, after: Words) -> int:
    """Return the depth at which every graph is stable and their classes are final.

    A graph's last round splits none of its own classes, but may set it apart from another graph.
    ``before`` and ``after`` are the hashes around that round.
    """
    most = int(rounds.max(initial=0))
    last = rounds == most
    return most and most - int(classes_of(before[last]).max() == classes_of(after[last]).max())


def sum_chance(terms: int, degree: int) -> float:
    """Bound the chance that different sums of that many products agree modulo 2^64.

    Each product has ``degree`` independent random factors. Their difference has a coefficient of
    at most ``terms``, so it vanishes only if the factors hold the other powers of two.
    """
    bits = 64 - max(terms, 1).bit_length()
    return math.comb(bits + degree - 1, degree - 1) * 2.0**-bits


def merge_chance(chance: float, words: int) -> float:
    """Bound the chance that two colors merge, if each word that they absorb agrees with that."""
    mixing = (words + 2) * 2.0**-64
    return (chance ** (words - words // 2) + mixing) * (chance ** (words // 2) + mixing)


def union_bound(items: float, rounds: int, chance: float) -> float:
    """Bound the chance that any two of the items merge in any round."""
    return (rounds + 1) * items * items / 2 * chance


def certainty(error: float) -> str:
    """Say what kind of result has this error bound.

    >>> certainty(0), certainty(1e-13)
    ('exact', 'wrong with a chance below 2^-43')
    """
    return f"wrong with a chance below 2^{math.frexp(error)[1]}" if error else "exact"
