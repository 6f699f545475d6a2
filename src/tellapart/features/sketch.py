"""Approximate resistances, for graphs whose factor is too large (Spielman and Srivastava, 2008)."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csgraph, csr_array, diags_array, triu
from scipy.special import chdtr, chdtrc

from tellapart.features import sketch_kernels
from tellapart.features.arithmetic_kernels import LANES
from tellapart.features.costs import Cost, map_in_order
from tellapart.features.pairs import PairChoice, listed_pairs
from tellapart.features.residues import FLOAT_RING
from tellapart.features.resistances import check_conductors, require_float_range
from tellapart.graphs.graphset import GraphSet
from tellapart.io.convert import as_graphs
from tellapart.runtime.arrays import Floats
from tellapart.runtime.errors import InputError, LimitError, require_count
from tellapart.runtime.limits import require_work, thread_limit

_SOLVER_SHARE = 0.01
"""The part of the tolerance that is left to the linear solver."""

_FEWEST_STEPS = 15
_BUDGET = 2**24
_EDGES_AT_ONCE = 2**12
_ADVICE = "use a larger tolerance"


@dataclass(frozen=True)
class Sketch:
    """Approximate resistances.

    Attributes
    ----------
    values
        One for each pair. Zeros and infinities are exact.
    tolerance, failure_probability
        Except with that probability, all values at once are within ``1 ± tolerance`` times the
        true ones.
    projections
        The number of random currents. A single value's relative standard error is
        ``sqrt(2 / projections)``, several times less than the tolerance.
    """

    values: Floats
    tolerance: float
    failure_probability: float
    projections: int


def sketch_resistance(
    graphs: Any,
    pairs: PairChoice = "edges",
    *,
    tolerance: float = 0.25,
    failure_probability: float = 0.01,
    seed: int = 0,
) -> Sketch:
    """Estimate `tellapart.resistance` on edges or given pairs, in memory linear in the graph.

    Gaussian noise on the edges gives a squared voltage between two nodes that is their resistance
    times a chi-squared variable, whose tails fix the number of projections. Each takes one solve by
    conjugate gradients, whose error is bounded and counted in the tolerance. Those converge fastest
    on well-connected graphs, which are the ones with large factors. Never use the values as colors.

    Raises
    ------
    LimitError
        If the work passes its limit, as soon as the solver's pace shows that it will.

    Examples
    --------
    >>> import networkx as nx, tellapart as ta
    >>> sketch = ta.features.sketch_resistance(nx.complete_graph(20), tolerance=0.2)
    >>> bool((abs(sketch.values / 0.1 - 1) < 0.2).all())
    True
    """
    graphs, seed = as_graphs(graphs), require_count("seed", seed)
    check_conductors(graphs)
    require_float_range(graphs)
    for name, value in (("tolerance", tolerance), ("failure_probability", failure_probability)):
        if not 0 < value < 1:
            raise InputError(f"{name} must lie between 0 and 1, not {value!r}")
    ends = listed_pairs(graphs, pairs)
    blocks = _blocks(tolerance, failure_probability / max(len(ends), 1))
    what = f"a sketch of {len(ends):,} pairs of nodes with {blocks * LANES:,} projections"
    step_cost = 3.0 * len(graphs.arcs) + 20.0 * graphs.num_nodes + 100
    Cost(
        blocks * (_FEWEST_STEPS * step_cost + 80.0 * len(graphs.arcs) + 10.0 * len(ends)),
        64.0 * len(graphs.arcs)
        + (48.0 * LANES * graphs.num_nodes + 16 * len(ends)) * thread_limit(),
    ).require(what, _ADVICE)
    network = _Network(graphs, _SOLVER_SHARE * tolerance, step_cost)

    def project(block: int) -> Floats:
        squares = np.empty(len(ends))
        voltages = network.voltages(np.random.default_rng([seed, block]), what, blocks)
        sketch_kernels.square_drops(ends, voltages, squares)
        return squares

    values = np.zeros(len(ends))
    for squares in map_in_order(project, blocks, "Sketching resistances"):
        values += squares
    values /= blocks * LANES
    components = network.components[ends]
    values[components[:, 0] != components[:, 1]] = np.inf
    return Sketch(values, tolerance, failure_probability, blocks * LANES)


def _blocks(tolerance: float, failure_probability: float) -> int:
    """Return the fewest blocks of projections that keep one value within the tolerance."""
    low = max(math.sqrt(1 - tolerance) + _SOLVER_SHARE * tolerance, 0) ** 2
    high = (math.sqrt(1 + tolerance) - _SOLVER_SHARE * tolerance) ** 2

    def enough(blocks: int) -> bool:
        count = float(blocks * LANES)
        return bool(chdtr(count, count * low) + chdtrc(count, count * high) <= failure_probability)

    return bisect_left(range(2**50), True, lo=1, key=enough)


class _Network:
    """The normalized Laplacian, and how small a residual makes a solve accurate enough."""

    def __init__(self, graphs: GraphSet, accuracy: float, step_cost: float) -> None:
        upper = triu(graphs.adjacency(), k=1).tocoo()
        upper.eliminate_zeros()
        self._ends = np.stack([upper.row, upper.col], axis=1).astype(np.int32)
        self._roots, self._step_cost = np.sqrt(upper.data), step_cost
        adjacency = csr_array(upper + upper.T)
        self.components = csgraph.connected_components(adjacency, directed=False)[1]
        degrees: Floats = adjacency.sum(axis=1)
        self._scales = 1 / np.sqrt(np.where(degrees > 0, degrees, 1))
        scaling = diags_array(self._scales)
        matrix = csr_array(scaling @ (diags_array(degrees) - adjacency) @ scaling)
        self._matrix = matrix.indptr.astype(np.int32), matrix.indices.astype(np.int32), matrix.data
        # The error's energy is at most that of the residual current routed over a spanning forest,
        # whose edges each carry at most half of that current's 1-norm.
        upper.data = 1 / upper.data
        forest = float(csgraph.minimum_spanning_tree(upper).sum())
        self._goal = 4 * accuracy**2 / max(forest * float(degrees.sum()), 1)

    def voltages(self, random: np.random.Generator, what: str, blocks: int) -> Floats:
        """Return the voltages under `LANES` random currents, one row a node."""
        size = len(self._scales)
        solution, residual, direction, _ = vectors = np.zeros((4, size * LANES))
        for start in range(0, len(self._ends), _EDGES_AT_ONCE):
            part = slice(start, start + _EDGES_AT_ONCE)
            noise = random.standard_normal(LANES * len(self._roots[part]))
            sketch_kernels.inject(self._ends[part], self._roots[part], noise, FLOAT_RING, residual)
        currents = residual.reshape(size, LANES)
        currents *= self._scales[:, None]
        direction[:] = residual
        norms, ratios = np.einsum("ij,ij->j", currents, currents), np.empty(LANES)
        steps, at_once = 0, int(_BUDGET / self._step_cost) + 1
        while not (norms <= self._goal).all():
            require_work(blocks * steps * self._step_cost, what, _ADVICE)
            if steps > 20 * size + 1000 or not np.isfinite(norms).all():
                raise LimitError(
                    f"{what} does not converge, because the weights are too uneven: use "
                    "tellapart.resistance, whose accuracy they do not affect"
                )
            steps += sketch_kernels.iterate(
                self._matrix, FLOAT_RING, tuple(vectors), norms, ratios, at_once, self._goal
            )
        voltages: Floats = solution.reshape(size, LANES) * self._scales[:, None]
        return voltages
