"""Diagonals estimated from white random input, for graphs too large for exact counts.

Estimates are equivariant only in distribution, so they must never serve as colors.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from tellapart.features.costs import Cost, map_in_order
from tellapart.features.estimator_kernels import merge, moments
from tellapart.features.filters import apply_filter, checked_taps, require_in_range
from tellapart.features.operators import Operator, sparse_operator
from tellapart.graphs.graphset import GraphSet
from tellapart.io.convert import as_graphs
from tellapart.runtime.arrays import Floats
from tellapart.runtime.errors import require_choice, require_count
from tellapart.runtime.limits import thread_limit

Distribution: TypeAlias = Literal["rademacher", "gaussian"]

_BATCH_ENTRIES = 2**18


@dataclass(frozen=True)
class Estimate:
    """Means over random draws.

    Attributes
    ----------
    values
        The unbiased estimates.
    standard_errors
        The standard deviation of each estimate, from the spread of the draws. It falls as the
        square root of ``samples``.
    samples
        The number of draws.
    """

    values: Floats
    standard_errors: Floats
    samples: int


def estimate_variance(
    graphs: Any,
    coefficients: ArrayLike,
    operator: Operator = "adjacency",
    *,
    samples: int = 1000,
    distribution: Distribution = "rademacher",
    seed: int = 0,
) -> Estimate:
    """Estimate the variance, at each node, of a `graph_filter` on white input of variance 1.

    For a symmetric operator the limit is the `diagonal_module` of the `covariance_filter`. Time is
    the edges times the coefficients times the samples, and memory does not grow with the samples.

    Parameters
    ----------
    graphs, coefficients, operator
        As in `graph_filter`.
    samples
        The number of draws. Gaussian input has a relative standard error of ``sqrt(2 / samples)``.
    distribution
        ``"gaussian"``, or ``"rademacher"`` for random signs, which is never less accurate.
    seed
        Decides the draws, whatever the number of threads.

    Examples
    --------
    >>> import networkx as nx, tellapart as ta
    >>> estimate = ta.features.estimate_variance(nx.cycle_graph(5), [1, 1], samples=10_000)
    >>> bool((abs(estimate.values - 3) < 4 * estimate.standard_errors).all())
    True
    """
    graphs, taps = as_graphs(graphs), checked_taps(coefficients)
    matrix = sparse_operator(graphs, operator)

    def squares(noise: Floats) -> Iterator[tuple[Floats, Floats]]:
        filtered = apply_filter(matrix, taps, noise)
        yield filtered, filtered

    estimate = _average(graphs, squares, 1, len(taps), samples, distribution, seed)
    return Estimate(estimate.values[:, 0], estimate.standard_errors[:, 0], estimate.samples)


def estimate_closed_walks(
    graphs: Any,
    length: int,
    operator: Operator = "adjacency",
    *,
    samples: int = 1000,
    distribution: Distribution = "rademacher",
    seed: int = 0,
) -> Estimate:
    """Estimate `tellapart.closed_walks` as the covariance of white input ``x`` with ``S^k x``.

    Time is the edges times the length times the samples, however large the balls are. The error
    at a node follows the norm of its row of ``S^k``, so check the standard errors: small counts
    beside large ones need many samples. The options are those of `estimate_variance`.

    >>> import networkx as nx, tellapart as ta
    >>> estimate = ta.features.estimate_closed_walks(nx.cycle_graph(3), 3, samples=10_000)
    >>> estimate.values[0].round().astype(int).tolist()
    [1, 0, 2, 2]
    """
    graphs, length = as_graphs(graphs), require_count("length", length)
    matrix = sparse_operator(graphs, operator)

    def products(noise: Floats) -> Iterator[tuple[Floats, Floats]]:
        yield noise, noise
        moved = noise
        for _ in range(length):
            moved = np.asarray(matrix @ moved)
            yield moved, noise

    return _average(graphs, products, length + 1, length + 1, samples, distribution, seed)


def _average(
    graphs: GraphSet,
    measure: Callable[[Floats], Iterator[tuple[Floats, Floats]]],
    columns: int,
    steps: int,
    samples: int,
    distribution: str,
    seed: int,
) -> Estimate:
    """Average the products of what ``measure`` yields from noise with one column a draw."""
    samples, seed = require_count("samples", samples, 2), require_count("seed", seed)
    require_choice("distribution", distribution, get_args(Distribution))
    nodes = graphs.num_nodes
    width = min(max(_BATCH_ENTRIES // max(nodes, 1), 8), samples)
    Cost(
        float(samples) * steps * (len(graphs.arcs) / 2 + 4 * nodes),
        8.0 * nodes * (4 * columns + 5 * width) * thread_limit(),
    ).require(f"{samples:,} samples at {nodes:,} nodes", "use fewer samples or fewer powers")

    def summarize(batch: int) -> tuple[int, Floats, Floats]:
        random, count = np.random.default_rng([seed, batch]), min(width, samples - batch * width)
        if distribution == "gaussian":
            noise = random.standard_normal((nodes, count))
        else:
            heads = random.integers(0, 2, (nodes, count), np.bool_).view(np.int8)
            noise = (2 * heads - 1).astype(np.float64)
        means, spreads = np.empty((2, columns, nodes))
        with np.errstate(over="ignore", invalid="ignore"):
            for column, factors in enumerate(measure(noise)):
                moments(*factors, means[column], spreads[column])
        return count, means.ravel(), spreads.ravel()

    means, spreads = np.zeros((2, columns, nodes))
    for batch, (count, *more) in enumerate(
        map_in_order(summarize, -(-samples // width), "Sampling")
    ):
        merge(means.ravel(), spreads.ravel(), batch * width, *more, count)
    errors = np.sqrt(require_in_range(spreads) / (samples * (samples - 1)))
    return Estimate(means.T.copy(), errors.T.copy(), samples)
