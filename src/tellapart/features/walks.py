"""Closed walks: the diagonals of the powers of a graph operator."""

import math
from typing import Any

import numpy as np

from tellapart.features import rationals
from tellapart.features.costs import Cost
from tellapart.features.matrices import ring_degrees
from tellapart.features.operators import (
    STOCHASTIC,
    Operator,
    check_operator,
    weighted_degrees,
)
from tellapart.features.powers import ADVICE, Powers
from tellapart.features.residues import (
    EXACT_FLOATS,
    PRIME_BITS,
    choose_primes,
    draw_primes,
    encode,
    key_of,
    primes_to_hold,
    reconstruct,
    ring_of,
)
from tellapart.graphs.graphset import GraphSet
from tellapart.io.convert import as_graphs
from tellapart.runtime.arrays import Array, Floats, Integers
from tellapart.runtime.errors import InputError, require_count


def closed_walks(
    graphs: Any, length: int, operator: Operator = "adjacency", *, scaled: bool = False
) -> Array:
    """Count the closed walks at each node: column ``k`` is the diagonal of ``S^k``.

    A walk follows arcs forwards and weighs the product of their weights. Parallel edges add up, and
    a loop is one entry on the diagonal. No power is formed: sources are pushed through the ball of
    radius ``length / 2`` around them, and walks through a few hubs are counted for all nodes at
    once. Time follows the sizes of the balls without those hubs, and memory the input and the
    result.

    Parameters
    ----------
    graphs
        Anything that `tellapart.as_graphs` takes.
    length
        The longest walk.
    operator
        With the weights ``A`` and the outgoing weight of each node ``D``: ``"adjacency"`` is ``A``,
        ``"laplacian"`` is ``D - A``, ``"random-walk"`` is ``D^-1 A`` and ``"normalized"`` is
        ``D^-1/2 A D^-1/2``. The last two both give return probabilities, which are 0 after the
        first column at a node that no weight leaves.
    scaled
        Return floats for model input: a count ``c`` of length ``k`` becomes
        ``sign(c) log(1 + |c|) / k``. That stays near the logarithm of the degree at every length,
        depends on no other graph, and in float32 keeps apart counts that differ by more than
        about ``1.2e-7 log(c)`` of their size. Probabilities need no scaling and get none.

    Returns
    -------
    array of shape (nodes, length + 1)
        With whole weights, counts are exact: int64 if all fit, and otherwise Python integers.
        Fractional weights give float64, as do probabilities, which typically keep ten digits or
        more however small they are, and whose every bit is the same in any node order.

    Raises
    ------
    InputError
        If a weight is not finite, or is negative in a random walk, or floats would overflow.
    LimitError
        If the work or the memory would pass its limit.

    Examples
    --------
    >>> import networkx as nx, tellapart as ta
    >>> ta.closed_walks(nx.cycle_graph(3), 4)[0].tolist()
    [1, 0, 2, 2, 6]
    >>> ta.closed_walks(nx.cycle_graph(3), 4, "random-walk")[0].tolist()
    [1.0, 0.0, 0.5, 0.25, 0.375]
    >>> ta.closed_walks(nx.complete_graph(10), 21)[0, 21]
    10941898913151235920
    """
    powers = plan_walks(graphs, length, operator)
    values = powers.floats()
    if operator in STOCHASTIC:
        return values
    if _whole(powers.graphs) and not (scaled and np.isfinite(values).all()):
        values = _exact_counts(powers, values)
    else:
        require_finite(values)
    return _scale(values) if scaled else values


def walk_keys(
    graphs: Any, length: int, operator: Operator = "adjacency", *, seed: int | None = None
) -> Integers:
    """Return a row of integers for each node, equal wherever the exact `closed_walks` are equal.

    Keys are residues of the exact values, with float weights taken as the rationals that they are.
    Different rows prove different values.

    Parameters
    ----------
    graphs, length, operator
        As in `closed_walks`.
    seed
        By default one pinned prime is used, so keys from any set or process can be compared. A seed
        draws as many primes as keep the chance that any two unequal rows of this call get equal
        keys below 2^-40. Each prime gives ``length + 1`` columns.

    Examples
    --------
    >>> import numpy as np, tellapart as ta
    >>> len(np.unique(ta.features.walk_keys(ta.read("csl"), 20, "random-walk"), axis=0))
    10
    """
    powers = plan_walks(graphs, length, operator)
    primes = _key_primes(powers, seed)
    walk_residue_cost(powers, len(primes)).require(f"exact {powers}", ADVICE)
    keys = [walk_residues(powers, prime) for prime in primes]
    return keys[0] if len(keys) == 1 else np.concatenate(keys, axis=1)


def walk_cost(
    graphs: Any, length: int, operator: Operator = "adjacency", *, keys: bool = False
) -> Cost:
    """Estimate the cost of `closed_walks`, or with ``keys`` that of `walk_keys` with a seed.

    The estimate takes time linear in the input. Counts past 2^53 take several times as long.

    >>> import tellapart as ta
    >>> ta.features.walk_cost(ta.read("csl"), 8).operations
    885600.0
    """
    powers = plan_walks(graphs, length, operator)
    return walk_residue_cost(powers, len(_key_primes(powers, 0))) if keys else powers.cost


def plan_walks(graphs: Any, length: int, operator: str) -> Powers:
    """Validate a request for closed walks, and plan it."""
    graphs = as_graphs(graphs)
    check_operator(graphs, operator)
    return Powers(graphs, require_count("length", length), operator)


def walk_residue_cost(powers: Powers, primes: int) -> Cost:
    """Return the cost of `walk_residues` for that many primes."""
    return powers.cost if _fit_floats(powers) else powers.residue_cost(primes)


def walk_residues(powers: Powers, prime: int) -> Integers:
    """Return the keys of the diagonals for one prime."""
    if _fit_floats(powers):
        counts: Integers = powers.floats().astype(np.int64) % prime
        return counts
    graphs, ring = powers.graphs, ring_of(prime)
    keys = powers.residues(ring)
    if powers.operator in STOCHASTIC and graphs.arcs.weights is not None:
        degrees = ring_degrees(graphs, encode(graphs.arcs.weights, len(graphs.arcs), ring), ring)
        without_reciprocal = (degrees == 0) & (weighted_degrees(graphs) > 0)
        for graph in np.unique(graphs.graph_of_node[without_reciprocal]).tolist():
            rows = rationals.return_probabilities(graphs[graph], powers.length)
            first = graphs.node_offsets[graph]
            keys[first : first + len(rows)] = [[key_of(v, prime) for v in row] for row in rows]
    return keys


def require_finite(values: Floats) -> None:
    """Refuse diagonals that overflowed."""
    finite = np.isfinite(values)
    if not finite.all():
        raise InputError(
            f"closed walks of length {finite.all(axis=0).argmin()} pass the range of floats: "
            "use a smaller length, smaller weights or the random-walk operator"
        )


def _key_primes(powers: Powers, seed: int | None) -> list[int]:
    return choose_primes(seed, powers.graphs.num_nodes, powers.bits)


def _fit_floats(powers: Powers) -> bool:
    """Whether the degrees alone show that floats give exact counts."""
    return powers.operator not in STOCHASTIC and _whole(powers.graphs) and powers.bits < 54


def _whole(graphs: GraphSet) -> bool:
    weights = graphs.arcs.weights
    return weights is None or bool((weights == np.rint(weights)).all())


def _exact_counts(powers: Powers, values: Floats) -> Array:
    """Return whole counts, redoing modulo primes those that floats may have rounded."""
    graphs = powers.graphs
    weights, bounds = graphs.arcs.weights, values
    signed = powers.operator == "laplacian" or (weights is not None and (weights < 0).any())
    if signed and powers.bits >= 54:
        bounds = powers.floats(absolute=True)
    # Where no term is negative, every term that enters a count is at most that count.
    largest = float(bounds.max(initial=1))
    if largest < EXACT_FLOATS:
        return values.astype(np.int64)
    huge = ~(bounds < 2.0 ** (PRIME_BITS - 2))  # One prime holds all other counts, with their sign.
    bits = unknown = powers.bits
    if finite := math.isfinite(largest):  # The floats give the leading bits, and primes the rest.
        roundings = (powers.length + 2) * (len(graphs.arcs) + 3 * graphs.num_nodes)
        bits = math.log2(largest)
        unknown = max(bits + math.log2(roundings) - 50, 0)
    operations, memory = powers.residue_cost(primes_to_hold(unknown))
    memory += int(huge.sum()) * 3 * (40 + bits / 7)
    Cost(operations, memory).require(f"exact {powers}", ADVICE)
    first, *others = primes = draw_primes(0, primes_to_hold(unknown))
    counts = powers.residues(ring_of(first))
    residues = [counts[huge], *(powers.residues(ring_of(prime))[huge] for prime in others)]
    exact = reconstruct(residues, primes, np.frompyfunc(int, 1, 1)(values[huge]) if finite else 0)
    if signed:
        counts[counts > first // 2] -= first
    if not -(2**63) <= exact.min(initial=0) <= exact.max(initial=0) < 2**63:
        counts = counts.astype(object)
    counts[huge] = exact
    return counts


def _scale(counts: Array) -> Floats:
    if counts.dtype == object:
        logarithms = np.frompyfunc(math.log, 1, 1)(1 + np.abs(counts)).astype(np.float64)
    else:
        logarithms = np.log1p(np.abs(counts))
    np.negative(logarithms, out=logarithms, where=counts < 0)
    logarithms[:, 1:] /= np.arange(1, counts.shape[1])
    scaled: Floats = logarithms
    return scaled
