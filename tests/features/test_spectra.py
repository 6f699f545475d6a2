import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tellapart as ta
from tellapart.features import (
    diagnose_spectra,
    diagonal_module,
    graph_filter,
    separating_walk_length,
    separation,
)
from tellapart.graphs.generators import csl
from tests import plain
from tests.features import naive

HEXAGON, TRIANGLES = plain.build(plain.cycles(6)), plain.build(plain.cycles(3, 3))
STAR, SQUARE_AND_NODE = (
    nx.star_graph(4),
    plain.build(plain.undirected(5, [(0, 1), (1, 2), (2, 3), (3, 0)])),
)


def first_difference(one, other, operator, summary):
    longest = 2 * max(len(one), len(other))
    tables = [naive.closed_walks(graph, longest, operator) for graph in (one, other)]
    differing = (k for k in range(longest + 1) if summary(tables[0], k) != summary(tables[1], k))
    return next(differing, None)


def by_node(rows, length):
    return sorted(row[: length + 1] for row in rows)


@given(
    st.integers(0, 6).flatmap(
        lambda n: naive.weighted_lists((1, 2, 0.25), directed=False, min_nodes=n, max_nodes=n)
    ),
    st.sampled_from(["adjacency", "normalized", "laplacian"]),
)
def test_verdicts_match_characteristic_polynomials(graphs, operator):
    one, other = graphs[:2]
    diagnosis = diagnose_spectra(naive.weighted(one), naive.weighted(other), operator=operator)
    polynomials = [naive.characteristic_polynomial(graph, operator) for graph in (one, other)]
    assert diagnosis.exact
    assert diagnosis.cospectral == (polynomials[0] == polynomials[1])
    unshared = len(one) - polynomials[0].gcd(polynomials[1]).degree()
    assert sum(abs(np.diff(e.multiplicities)[0]) for e in diagnosis.eigenvalues) == 2 * unshared
    assert diagnosis.walk_length == first_difference(one, other, operator, by_node)
    assert diagnosis.trace_length == first_difference(
        one, other, operator, lambda rows, k: sum(row[k] for row in rows)
    )


@given(plain.graph_lists())
def test_the_separating_length_on_any_graphs(graphs):
    one, other = graphs[:2]
    expected = first_difference(one, other, "adjacency", by_node)
    assert separating_walk_length(naive.weighted(one), naive.weighted(other)) == expected


@pytest.mark.parametrize(
    ("one", "other", "length"),
    [(naive.PRISM, naive.K33, 3), (naive.DECALIN, naive.BICYCLOPENTYL, 5)],
)
def test_ones_cannot_see_what_differs_in_the_figures(one, other, length):
    graphs = naive.written(one), naive.written(other)
    diagnosis = diagnose_spectra(*graphs)
    assert (diagnosis.cospectral, diagnosis.conditions) == (False, ())
    assert diagnosis.walk_length == diagnosis.trace_length == length
    assert all(eigenvalue.hidden_from_ones for eigenvalue in diagnosis.eigenvalues)
    chosen = next(e for e in diagnosis.eigenvalues if e.value == diagnosis.filter.eigenvalue)
    traces = [diagonal_module(graph, diagnosis.filter.coefficients).sum() for graph in graphs]
    np.testing.assert_allclose(traces, chosen.multiplicities, atol=1e-7)
    walks = [ta.closed_walks(graph, length) for graph in graphs]
    assert diagnose_spectra(*graphs, walks).conditions[0] == 1


def test_a_nonzero_projection_is_not_enough_for_condition_3():
    diagnosis = diagnose_spectra(HEXAGON, TRIANGLES)
    top = diagnosis.eigenvalues[-1]
    assert (top.value, top.multiplicities) == (pytest.approx(2), (1, 2))
    assert (top.condition, top.hidden_from_ones, diagnosis.conditions) == (None, True, ())


def test_an_impulse_meets_conditions_2_and_3_and_the_filter_shows_it():
    impulse = np.eye(6)[:, :2]
    diagnosis = diagnose_spectra(HEXAGON, TRIANGLES, (impulse, impulse))
    assert diagnosis.conditions == (2, 3)
    assert [e.condition for e in diagnosis.eigenvalues] == [2, 3, 2, 3]
    for graph, output in zip((HEXAGON, TRIANGLES), diagnosis.filter.outputs, strict=True):
        filtered = graph_filter(graph, diagnosis.filter.coefficients, impulse)
        np.testing.assert_allclose(filtered, output, atol=1e-12)
    assert not np.allclose(*(np.sort(output, axis=0) for output in diagnosis.filter.outputs))


def test_ones_see_the_difference_between_a_path_and_a_star():
    diagnosis = diagnose_spectra(nx.path_graph(4), nx.star_graph(3))
    assert diagnosis.conditions == (2,)
    assert [e.hidden_from_ones for e in diagnosis.eigenvalues].count(False) == 4


def test_node_counts_separate_a_cospectral_pair():
    diagnosis = diagnose_spectra(STAR, SQUARE_AND_NODE)
    assert (diagnosis.cospectral, diagnosis.trace_length, diagnosis.walk_length) == (True, None, 2)
    assert (diagnosis.eigenvalues, diagnosis.filter) == ((), None)


@pytest.mark.parametrize("proof_work", [0, 2e9])
def test_no_walk_separates_strongly_regular_graphs(monkeypatch, proof_work):
    monkeypatch.setattr(separation, "_PROOF_WORK", proof_work)
    steps = [(0, 1), (1, 0), (1, 1)]
    shrikhande = nx.Graph(
        ((a, b), ((a + x) % 4, (b + y) % 4)) for a, b in np.ndindex(4, 4) for x, y in steps
    )
    rook = nx.cartesian_product(nx.complete_graph(4), nx.complete_graph(4))
    diagnosis = diagnose_spectra(shrikhande, rook, operator="normalized")
    assert (diagnosis.cospectral, diagnosis.walk_length) == (True, None)
    assert diagnosis.exact == bool(proof_work) == ("2^-40" not in str(diagnosis))


def test_a_difference_below_the_precision_of_floats_is_found():
    one, other = (naive.weighted(plain.undirected(2, [(0, 1, w)])) for w in (1.0, 1 + 2.0**-52))
    diagnosis = diagnose_spectra(one, other)
    assert (diagnosis.cospectral, diagnosis.trace_length, diagnosis.eigenvalues) == (False, 2, ())
    assert "too little for floats" in str(diagnosis)


def test_the_hardest_csl_pair_differs_at_length_eight():
    nine, twelve = csl(skips=(9, 12), copies=1)
    assert separating_walk_length(nine, twelve) == 8
    assert separating_walk_length(nine, twelve, longest=7) is None


def test_graphs_of_different_sizes():
    diagnosis = diagnose_spectra(nx.empty_graph(0), nx.path_graph(2))
    assert (diagnosis.walk_length, diagnosis.conditions) == (0, (1, 2))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((nx.DiGraph([(0, 1)]), HEXAGON), "undirected graphs only"),
        (([STAR, STAR], HEXAGON), "one graph on each side"),
        ((HEXAGON, TRIANGLES, [np.ones(6)]), "must be a pair"),
        ((HEXAGON, TRIANGLES, [np.ones(6), np.ones((6, 2))]), "same number of columns"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(ta.InputError, match=message):
        diagnose_spectra(*arguments)
