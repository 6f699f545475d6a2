"""The shortest closed walks that tell two graphs apart, decided without floats."""

import math
from typing import Any, NamedTuple

import numpy as np

from tellapart.features.operators import Operator
from tellapart.features.powers import ADVICE
from tellapart.features.residues import choose_primes, draw_primes, primes_to_hold
from tellapart.features.walks import plan_walks, walk_residue_cost, walk_residues
from tellapart.graphs.building import concatenate
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import number_rows
from tellapart.io.convert import as_graphs
from tellapart.runtime.arrays import Integers
from tellapart.runtime.errors import InputError, require_count

_PROOF_WORK = 2e9
"""Equality is proved, by primes whose product passes every value, if that takes no more work."""

_PRIME_WORK = 1e6


class Separation(NamedTuple):
    """The least lengths at which closed walks differ by node and, if asked, in total."""

    by_node: int | None
    in_total: int | None
    exact: bool


def separating_walk_length(
    one: Any, other: Any, longest: int | None = None, operator: Operator = "adjacency"
) -> int | None:
    """Return the least length up to which the nodes' closed walks tell two graphs apart.

    That is the least ``k`` for which the rows of ``closed_walks(graph, k)`` differ as multisets.
    It is 0 for graphs of different sizes. None means that no length up to ``longest`` does, and by
    default that none at all does. Labels are ignored and directed graphs are allowed.

    A length that is returned certainly separates. That no shorter one does is proved if it takes
    about two seconds or less, and otherwise wrong with a chance below 2^-40.

    >>> import networkx as nx, tellapart as ta
    >>> triangles = nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3))
    >>> ta.features.separating_walk_length(nx.cycle_graph(6), triangles)
    3
    """
    longest = None if longest is None else require_count("longest", longest)
    return separate(pair_of(one, other), operator, longest, totals=False).by_node


def pair_of(one: Any, other: Any) -> GraphSet:
    """Return two graphs as one set."""
    sets = [as_graphs(one), as_graphs(other)]
    if any(len(each) != 1 for each in sets):
        raise InputError(
            f"give one graph on each side, not {len(sets[0]):,} and {len(sets[1]):,}: pick one of "
            "a set as in graphs[0]"
        )
    return concatenate(sets)


def separate(pair: GraphSet, operator: str, longest: int | None, totals: bool) -> Separation:
    """Try ever longer walks until they differ: in total, or if not ``totals`` then by node.

    Equal totals up to the number of nodes mean equal characteristic polynomials, and those fix all
    longer walks from the shorter ones.
    """
    size, length = int(pair.sizes[0]), 2
    longest = size if longest is None else min(longest, size)
    while True:
        length = min(2 * length, longest)
        powers = plan_walks(pair, length, operator)
        if size != pair.sizes[1]:
            return Separation(0, 0, True)
        bits = powers.bits + math.log2(size + 1)
        needed = primes_to_hold(bits)
        proved = needed * (walk_residue_cost(powers, 1).operations + _PRIME_WORK) <= _PROOF_WORK
        primes = draw_primes(0, needed) if proved else choose_primes(0, 2 * size + length, bits)
        walk_residue_cost(powers, len(primes)).require(f"exact {powers}", ADVICE)
        keys = np.stack([walk_residues(powers, prime) for prime in primes], axis=2)
        in_total = _first_in_total(keys, primes) if totals else None
        found = Separation(_first_by_node(keys), in_total, len(primes) == needed)
        if length == longest or (found.in_total if totals else found.by_node) is not None:
            return found


def _first_by_node(keys: Integers) -> int | None:
    size, codes = len(keys) // 2, np.zeros(len(keys), np.int32)
    for length in range(keys.shape[1]):
        codes = number_rows(np.column_stack([codes, keys[:, length]]))[0]
        if not np.array_equal(np.sort(codes[:size]), np.sort(codes[size:])):
            return length
    return None


def _first_in_total(keys: Integers, primes: list[int]) -> int | None:
    size = len(keys) // 2
    high, low = (part.sum(axis=0) for part in np.divmod(keys[:size] - keys[size:], 2**31))
    totals = (high.astype(object) * 2**31 + low.astype(object)) % np.array(primes, object)
    differing = (totals != 0).any(axis=1)
    return int(differing.argmax()) if differing.any() else None
