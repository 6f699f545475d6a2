"""The linear parts of the algebraic paper's GNN: graph filters and the diagonal module."""

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from tellapart.features.eigenpairs import eigenpairs
from tellapart.features.operators import Operator, sparse_operator
from tellapart.features.walks import plan_walks, require_finite
from tellapart.io.convert import as_graphs
from tellapart.runtime.arrays import Floats, positions_of
from tellapart.runtime.errors import InputError, require_choice

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Activation = Callable[[Floats], Floats] | None


def graph_filter(
    graphs: Any, coefficients: ArrayLike, signal: ArrayLike, operator: Operator = "adjacency"
) -> Floats:
    """Return ``sum_k h_k S^k x``, with one sparse product for each coefficient after the first.

    Parameters
    ----------
    graphs, operator
        As in `tellapart.closed_walks`.
    coefficients
        ``h``, from the power 0 up.
    signal
        ``x``: one number or one row for each node.

    Examples
    --------
    >>> import networkx as nx, tellapart as ta
    >>> ta.features.graph_filter(nx.path_graph(3), [1, 2], [1, 0, 0]).tolist()
    [1.0, 2.0, 0.0]
    """
    graphs = as_graphs(graphs)
    taps, values = checked_taps(coefficients), checked_signal(signal, graphs.num_nodes)
    filtered = apply_filter(sparse_operator(graphs, operator), taps, values)
    return require_in_range(filtered)


def covariance_filter(coefficients: ArrayLike, variance: float = 1.0) -> Floats:
    """Return the filter whose matrix is the covariance of a filter's output on white input.

    For a symmetric operator that is ``variance * H^2``, so ``K`` coefficients become ``2K - 1``.
    Its `diagonal_module` is what `estimate_variance` samples.

    >>> import tellapart as ta
    >>> ta.features.covariance_filter([1, 1 / 2, 1 / 4]).tolist()
    [1.0, 1.0, 0.75, 0.25, 0.0625]
    """
    taps = checked_taps(coefficients)
    if not 0 <= variance < np.inf:
        raise InputError(f"variance must be a finite number of at least 0, not {variance!r}")
    return variance * np.convolve(taps, taps)


def diagonal_module(
    graphs: Any,
    coefficients: ArrayLike,
    operator: Operator = "adjacency",
    *,
    activation: Activation = None,
) -> Floats:
    """Return ``activation(sum_k h_k diag(S^k))`` for each node, in floats.

    This is the layer that needs no input. Its cost is that of `tellapart.closed_walks`.

    >>> import networkx as nx, tellapart as ta
    >>> taps = [10, 1, -1 / 2, 1 / 3, -1 / 4, 1 / 5]
    >>> ta.features.diagonal_module(nx.complete_bipartite_graph(3, 3), taps).tolist()
    [1.75, 1.75, 1.75, 1.75, 1.75, 1.75]
    """
    taps = checked_taps(coefficients)
    walks = plan_walks(graphs, len(taps) - 1, operator).floats()
    require_finite(walks)
    # BLAS may round equal rows differently.
    output = require_in_range(np.einsum("nk,k->n", walks, taps))
    return output if activation is None else activation(output)


def frequency_module(
    graphs: Any,
    coefficients: ArrayLike,
    operator: Operator = "adjacency",
    *,
    signal: Literal["white", "ones"] = "white",
    activation: Activation = None,
) -> Floats:
    """Return a filter's output from the eigenpairs of each undirected graph, in cubic time.

    With the response ``h(t) = sum_k h_k t^k``, ``"white"`` gives ``sum_i h(t_i) u_i^2``, which is
    the `diagonal_module`. ``"ones"`` gives ``sum_i h(t_i) (u_i . 1) u_i``, the `graph_filter` of
    the all-ones input, in which every eigenvector that adds up to 0 is lost.

    >>> import networkx as nx, tellapart as ta
    >>> ta.features.frequency_module(nx.cycle_graph(3), [0, 0, 0, 1]).round(9).tolist()
    [2.0, 2.0, 2.0]
    """
    graphs, taps = as_graphs(graphs), checked_taps(coefficients)
    require_choice("signal", signal, ("white", "ones"))
    output = np.empty(graphs.num_nodes)
    for chosen, values, vectors in eigenpairs(graphs, operator):
        weights = vectors if signal == "white" else vectors.sum(axis=1, keepdims=True)
        with np.errstate(over="ignore", invalid="ignore"):
            responses = np.polynomial.polynomial.polyval(values, taps)[:, :, None]
            outputs: Floats = (vectors * weights) @ responses
        output[positions_of(graphs.node_offsets, chosen)] = require_in_range(outputs.ravel())
    return output if activation is None else activation(output)


def apply_filter(matrix: "csr_array[np.float64]", taps: Floats, signal: Floats) -> Floats:
    """Evaluate a filter by Horner's rule."""
    output: Floats = taps[-1] * signal
    for tap in taps[-2::-1]:
        output = np.asarray(matrix @ output)
        output += tap * signal
    return output


def checked_taps(coefficients: ArrayLike) -> Floats:
    """Return a filter's coefficients as floats."""
    taps = _finite_floats("coefficients", coefficients)
    if taps.ndim != 1 or not len(taps):
        raise InputError(
            f"coefficients must be a list of at least one number, not {coefficients!r}"
        )
    return taps


def checked_signal(signal: ArrayLike, nodes: int) -> Floats:
    """Return an input as floats."""
    values = _finite_floats("the input", signal)
    if values.ndim not in (1, 2) or len(values) != nodes:
        raise InputError(
            f"the input has shape {values.shape}: give one number or one row for each of the "
            f"{nodes:,} nodes"
        )
    return values


def require_in_range(output: Floats) -> Floats:
    """Return an output unless it overflowed."""
    if not np.isfinite(output).all():
        raise InputError(
            "the output passes the range of floats: use fewer powers, smaller weights or the "
            "normalized operator"
        )
    return output


def _finite_floats(name: str, numbers: ArrayLike) -> Floats:
    with suppress(TypeError, ValueError):
        if not np.iscomplexobj(numbers) and np.isfinite(values := np.asarray(numbers, float)).all():
            return values
    raise InputError(f"{name} must hold finite real numbers only")
