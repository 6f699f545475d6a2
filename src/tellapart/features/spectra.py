"""Why two graphs' spectra differ, and whether a GNN on given inputs can see it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tellapart.features.eigenpairs import eigenpairs, require_spectra
from tellapart.features.filters import checked_signal
from tellapart.features.operators import Operator
from tellapart.features.separation import pair_of, separate
from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.arrays import Floats
from tellapart.runtime.errors import InputError

TOLERANCE = 1e-9
"""Eigenvalues, and projections of an input, count as equal within this share of the largest."""


@dataclass(frozen=True)
class Eigenvalue:
    """An eigenvalue whose multiplicity differs between two graphs.

    Attributes
    ----------
    multiplicities
        In the first graph and in the second; 0 where it is no eigenvalue.
    hidden_from_ones
        Whether the all-ones input has the same part in its eigenspace in both graphs, up to the
        order of the nodes. Mostly that part is zero, because the eigenvectors add up to 0.
    condition
        The condition of Theorem 2.2 that it meets with the given inputs: 2, 3 or None.
    """

    value: float
    multiplicities: tuple[int, int]
    hidden_from_ones: bool
    condition: int | None


@dataclass(frozen=True, eq=False)
class SeparatingFilter:
    """The polynomial that is 1 at one eigenvalue and 0 at all others of both graphs.

    As a filter it projects on that eigenspace. Its diagonal adds up to the multiplicity, so it
    separates the graphs on white input, and on the given inputs too if a condition holds.

    Attributes
    ----------
    roots
        The other eigenvalues.
    outputs
        The filtered inputs of the two graphs, taken from the eigenvectors.
    """

    eigenvalue: float
    roots: Floats
    outputs: tuple[Floats, Floats]

    @property
    def coefficients(self) -> Floats:
        """Its coefficients for `graph_filter`. Past about 25 roots, rounding swamps this form."""
        monic = np.polynomial.polynomial.polyfromroots(self.roots)
        return np.asarray(monic / np.prod(self.eigenvalue - self.roots), np.float64)


@dataclass(frozen=True, eq=False)
class SpectralDiagnosis:
    """What the spectra say about two graphs. `str` explains it.

    Attributes
    ----------
    cospectral
        Whether the characteristic polynomials are equal, so that Assumption 2.1 fails.
    walk_length, trace_length
        The least length at which closed walks differ node by node, and in total; or None.
    exact
        Whether these three are proved. If not, a difference is still certain, and the chance of a
        missed one is below 2^-40.
    eigenvalues
        Those that differ, ascending. They come from floats, so a difference below ``tolerance``
        times the largest eigenvalue is not listed.
    conditions
        The conditions of Theorem 2.2 that hold, each of which lets some GNN separate the graphs.
        1: the inputs are no row permutations of each other. 2: an input has a part in the
        eigenspace of an eigenvalue that only its graph has. 3: a shared eigenvalue has different
        multiplicities, and the inputs' parts there are no row permutations of each other.
    filter
        The filter for the eigenvalue that best shows the difference, or None if none is listed.
    """

    cospectral: bool
    walk_length: int | None
    trace_length: int | None
    exact: bool
    eigenvalues: tuple[Eigenvalue, ...]
    conditions: tuple[int, ...]
    filter: SeparatingFilter | None
    tolerance: float = TOLERANCE

    def __str__(self) -> str:
        hidden = sum(each.hidden_from_ones for each in self.eigenvalues)
        if self.cospectral:
            doubt = "" if self.exact else " (wrong with a chance below 2^-40)"
            spectra = f"The graphs are cospectral{doubt}."
        elif self.eigenvalues:
            spectra = (
                f"The spectra differ at {len(self.eigenvalues)} eigenvalues, of which the all-ones "
                f"input cannot see {hidden}."
            )
        else:
            spectra = "The spectra differ, but by too little for floats to show where."
        held = " and ".join(map(str, self.conditions))
        inputs = f"The inputs meet condition {held}" if held else "The inputs meet no condition"
        walks = f"Closed walks of length {self.walk_length} separate the graphs."
        if not self.walk_length:
            walks = "Their sizes differ." if self.walk_length == 0 else "No closed walks differ."
        return f"{spectra} {inputs} of Theorem 2.2. {walks}"


def diagnose_spectra(
    one: Any,
    other: Any,
    inputs: Sequence[ArrayLike] | None = None,
    operator: Operator = "adjacency",
) -> SpectralDiagnosis:
    """Compare the spectra of two undirected graphs, by Theorem 2.2 of the algebraic paper.

    Cospectrality and the walk lengths are decided on exact traces. Where the spectra differ, the
    eigenvalues come from two dense decompositions, so time is cubic in the nodes and memory
    quadratic.

    Parameters
    ----------
    one, other
        One graph each. Weights count, and other labels do not.
    inputs
        The two graphs' input features, with one number or row a node. By default all ones.
    operator
        ``"adjacency"``, ``"normalized"`` or ``"laplacian"``.

    Examples
    --------
    >>> import networkx as nx, tellapart as ta
    >>> prism, k33 = nx.circular_ladder_graph(3), nx.complete_bipartite_graph(3, 3)
    >>> print(ta.features.diagnose_spectra(prism, k33))
    The spectra differ at 4 eigenvalues, of which the all-ones input cannot see 4.
    The inputs meet no condition of Theorem 2.2. Closed walks of length 3 separate the graphs.
    """
    pair = pair_of(one, other)
    signals = _checked_inputs(pair, inputs)
    require_spectra(pair, operator)
    walks = separate(pair, operator, None, totals=True)
    cospectral = walks.in_total is None
    eigenvalues, witness = ([], None) if cospectral else _differences(pair, operator, signals)
    conditions = {each.condition for each in eigenvalues if each.condition is not None}
    if sorted(signals[0].tolist()) != sorted(signals[1].tolist()):
        conditions.add(1)
    return SpectralDiagnosis(
        cospectral, *walks, tuple(eigenvalues), tuple(sorted(conditions)), witness
    )


def _checked_inputs(pair: GraphSet, inputs: Sequence[ArrayLike] | None) -> list[Floats]:
    if inputs is None:
        return [np.ones((size, 1)) for size in pair.sizes]
    if len(inputs) != 2:
        raise InputError("inputs must be a pair: the first graph's features and the second's")
    signals = [checked_signal(x, size) for x, size in zip(inputs, pair.sizes.tolist(), strict=True)]
    signals = [signal[:, None] if signal.ndim == 1 else signal for signal in signals]
    if len({signal.shape[1] for signal in signals}) > 1:
        raise InputError("the two inputs must have the same number of columns")
    return signals


def _differences(
    pair: GraphSet, operator: str, signals: list[Floats]
) -> tuple[list[Eigenvalue], SeparatingFilter | None]:
    """Group the eigenvalues of both graphs, and examine the groups that are split unevenly."""
    found = {
        graph: (values, vectors)
        for stack in eigenpairs(pair, operator)
        for graph, values, vectors in zip(*stack, strict=True)
    }
    spectra = found[0], found[1]
    merged = np.sort(np.concatenate([values for values, _ in spectra]))
    margin = TOLERANCE * np.abs(merged).max()
    firsts = np.flatnonzero(np.diff(merged, prepend=-np.inf) > margin)
    centers = np.add.reduceat(merged, firsts) / np.diff(firsts, append=len(merged))
    bounds = np.array([values.searchsorted([*merged[firsts], np.inf]) for values, _ in spectra])
    centers[np.abs(centers) <= margin] = 0
    gaps = np.diff(centers, prepend=-np.inf, append=np.inf)
    scales = np.abs(np.concatenate(signals)).max(axis=0)
    scales[scales == 0] = 1
    inputs = [np.column_stack([np.ones(len(signal)), signal]) for signal in signals]
    eigenvalues, best, witness = [], (False, 0.0), None
    for position in np.flatnonzero(np.diff(bounds[0] - bounds[1])).tolist():
        spans = bounds[:, position : position + 2].tolist()
        spaces = [vectors[:, i:j] for (_, vectors), (i, j) in zip(spectra, spans, strict=True)]
        counts = spaces[0].shape[1], spaces[1].shape[1]
        gap = min(gaps[position], gaps[position + 1])
        noise = max(TOLERANCE, 1e-5 * margin / gap)  # Close eigenvalues blur their eigenvectors.
        one, other = (space @ (space.T @ x) for space, x in zip(spaces, inputs, strict=True))
        seen = not _alike(one[:, 1:] / scales, other[:, 1:] / scales, noise, shared=all(counts))
        hidden = _alike(one[:, :1], other[:, :1], noise, shared=all(counts))
        value, condition = float(centers[position]), (3 if all(counts) else 2) if seen else None
        eigenvalues.append(Eigenvalue(value, counts, hidden, condition))
        if (seen, gap) > best:
            best = seen, gap
            witness = SeparatingFilter(
                value, np.delete(centers, position), (one[:, 1:], other[:, 1:])
            )
    return eigenvalues, witness


def _alike(one: Floats, other: Floats, noise: float, shared: bool) -> bool:
    """Whether two projections are both zero, or else are shared and match row for row."""
    if max(np.abs(one).max(initial=0), np.abs(other).max(initial=0)) <= noise:
        return True
    if not shared or len(one) != len(other):
        return False
    if np.abs(np.sort(one, axis=0) - np.sort(other, axis=0)).max() > noise:
        return False
    from scipy.sparse import csgraph, csr_array
    from scipy.spatial.distance import cdist

    close = csr_array(cdist(one, other, "chebyshev") <= noise)
    return bool((csgraph.maximum_bipartite_matching(close) >= 0).all())
