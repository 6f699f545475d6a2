"""Loops of the subgraph tests, which cut out a subgraph for each root and run 1-WL's rounds on it.

Stored fingerprints depend on them: see docs/models.md.
"""

from typing import NamedTuple

import numpy as np

from tellapart.refinement.batch_kernels import count_distinct, cross
from tellapart.refinement.fingerprint_kernels import hash_round, pool
from tellapart.runtime.arrays import Indices, Integers, Words
from tellapart.runtime.hash_kernels import mix
from tellapart.runtime.jit import helper, kernel
from tellapart.runtime.search_kernels import lower_bound

MARKED, DELETED = -1, -2
"""What stands in place of an ego net's radius."""
_HUB_RATIO = 64
"""A list this many times longer than the subgraph is searched for its members, not read."""


class Structure(NamedTuple):
    """The arrays of a `Relations`."""

    indptr: Indices
    indices: Indices
    codes: Indices


class Scratch(NamedTuple):
    """Room for a subgraph as large as the largest graph."""

    nodes: Indices
    places: Indices  # By node of the graph: its place in ``nodes`` + 1; zero between roots.
    hashes: Words  # Of shape (2, nodes, 2).
    table: Indices


class Results(NamedTuple):
    """By root: its subgraph's hash after and before the last round, its rounds and its size."""

    after: Words
    before: Words
    rounds: Integers
    sizes: Integers


class Questions(NamedTuple):
    """By root, the nodes whose last hashes in its subgraph are wanted. Empty if none are."""

    offsets: Indices
    nodes: Indices
    answers: Words  # Left as they are for nodes outside the subgraph.


@helper
def _choose_nodes(
    whole: Structure, root: int, first: int, stop: int, radius: int, scratch: Scratch
) -> int:
    """List the nodes of a root's subgraph, and return how many they are."""
    nodes, places = scratch.nodes, scratch.places
    count = 0
    if radius < 0:
        for node in range(first, stop):
            if radius == MARKED or node != root:
                nodes[count] = node
                count += 1
                places[node - first] = count
        return count
    nodes[0], places[root - first] = root, 1
    reached, count = 0, 1
    for _ in range(min(radius, stop - first)):
        frontier, reached = range(reached, count), count
        for place in frontier:
            for k in range(whole.indptr[nodes[place]], whole.indptr[nodes[place] + 1]):
                if places[whole.indices[k] - first] == 0:
                    nodes[count] = whole.indices[k]
                    count += 1
                    places[whole.indices[k] - first] = count
    return count


@helper
def _induce(whole: Structure, first: int, size: int, scratch: Scratch, part: Structure) -> None:
    filled = np.uint32(0)
    for place in range(size):
        node = np.uint32(scratch.nodes[place])
        start, stop = np.uint32(whole.indptr[node]), np.uint32(whole.indptr[node + 1])
        # A hub lies in the ego net of each of its neighbors: reading its whole list is quadratic.
        searched = stop - start > _HUB_RATIO * size
        for member in range(size if searched else 1):
            low, high = start, stop
            if searched:
                wanted, end = np.int64(scratch.nodes[member]), np.int64(stop)
                low = np.uint32(lower_bound(whole.indices, np.int64(start), end, wanted))
                high = np.uint32(lower_bound(whole.indices, np.int64(low), end, wanted + 1))
            for k in range(low, high):
                other = scratch.places[np.uint32(whole.indices[k] - first)]
                part.indices[filled] = other - 1
                if len(whole.codes):
                    part.codes[filled] = whole.codes[k]
                filled = np.uint32(filled + (other > 0))
        part.indptr[place + 1] = filled


@helper
def _cross_and_count(hashes: Words, size: int, table: Indices) -> int:
    for node in range(size):
        hashes[node, 0], hashes[node, 1] = cross(hashes[node, 0], hashes[node, 1])
    count: int = count_distinct(hashes[:size, 0], hashes[:size, 1], table)
    return count


@kernel
def hash_subgraphs(
    roots: Indices,
    owners: Indices,
    offsets: Indices,
    whole: Structure,
    seeds: Words,
    keys: Words,
    radius: int,
    depth: int,
    scratch: Scratch,
    part: Structure,
    view: Structure,
    results: Results,
    questions: Questions,
) -> None:
    """Refine each root's subgraph for ``depth`` rounds, or until a round splits no class.

    ``view`` is ``part`` read-only, the type that the shared kernel takes. The last subgraph stays
    in ``part`` and ``scratch.nodes``.
    """
    answers = questions.answers
    for index in range(len(roots)):
        root = np.int64(roots[index])
        first, stop = np.int64(offsets[owners[root]]), np.int64(offsets[owners[root] + 1])
        size = _choose_nodes(whole, root, first, stop, radius, scratch)
        _induce(whole, first, size, scratch, part)
        old, new = scratch.hashes[0], scratch.hashes[1]
        for place in range(size):
            node = scratch.nodes[place]
            old[place, 0], old[place, 1] = seeds[node, 0], seeds[node, 1]
            if node == root:
                old[place, 0], old[place, 1] = mix(seeds[node, 0]), mix(seeds[node, 1])
        rounds, classes, origin = 0, -1, np.int64(0)
        while True:
            before, classes = classes, _cross_and_count(old, size, scratch.table)
            if classes <= before or rounds == depth:
                break
            hash_round(view.indptr, view.indices, view.codes, keys, old, new, origin, origin, size)
            old, new = new, old
            rounds += 1
        pool(old, origin, size, results.after, index)
        pool(new if rounds else old, origin, size, results.before, index)
        results.rounds[index], results.sizes[index] = rounds, size
        if len(questions.nodes):
            for asked in range(questions.offsets[index], questions.offsets[index + 1]):
                at = scratch.places[questions.nodes[asked] - first] - 1
                if at >= 0:
                    answers[asked, 0], answers[asked, 1] = old[at, 0], old[at, 1]
        for place in range(size):
            scratch.places[scratch.nodes[place] - first] = 0
