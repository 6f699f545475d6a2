import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tellapart as ta
from tellapart.features import (
    covariance_filter,
    diagonal_module,
    eigenpairs,
    estimate_closed_walks,
    estimate_variance,
    frequency_module,
    graph_filter,
)
from tellapart.graphs.generators import csl
from tests import plain
from tests.features import naive

TABLE_TAPS = (10, 1, -1 / 2, 1 / 3, -1 / 4, 1 / 5)
DECALIN_ROW = np.array([7.5, 7.5, 7.25, 7.25, 5.25, 5.25, 7.25, 7.25, 7.5, 7.5])
SMALL_TAPS = (1, 1 / 2, 1 / 4)

taps = st.lists(st.integers(-3, 3), min_size=1, max_size=5)


def relu(values):
    return np.maximum(values, 0)


@pytest.mark.parametrize("module", [diagonal_module, frequency_module])
@pytest.mark.parametrize(
    ("graph", "expected"),
    [
        (naive.PRISM, 125 / 12),
        (naive.K33, 7 / 4),
        (naive.DECALIN, DECALIN_ROW),
        (naive.BICYCLOPENTYL, DECALIN_ROW + 0.4),
        ("01 12 23 34 45 50", 15 / 2),
        ("01 12 20 34 45 53", 61 / 6),
    ],
)
def test_table_1(module, graph, expected):
    np.testing.assert_allclose(module(naive.written(graph), TABLE_TAPS, activation=relu), expected)


def test_the_ten_csl_sums():
    coefficients = [0] + [(-1) ** (k + 1) / k for k in range(1, 10)]
    sums = diagonal_module(csl(), coefficients).reshape(10, 15, 41).sum(axis=2)
    assert (sums == sums[:, :1]).all()
    assert sums[:5, 0].round(2).tolist() == [73615.50, -45967.83, 1059.17, -30592.83, -25344.83]
    assert sums[5:, 0].round(2).tolist() == [-26000.83, -17554.83, -28542.83, 16065.17, -21162.83]


@given(naive.weighted_lists(), taps, st.sampled_from(["adjacency", "random-walk", "laplacian"]))
def test_the_filter_is_the_matrix_polynomial(graphs, coefficients, operator):
    graph = graphs[0]
    matrix = naive.operator(graph, operator).astype(float)
    expected = sum(h * np.linalg.matrix_power(matrix, k) for k, h in enumerate(coefficients))
    built = naive.weighted(graph)
    filtered = graph_filter(built, coefficients, np.eye(len(graph)), operator)
    np.testing.assert_allclose(filtered, expected, atol=1e-7)
    diagonal = diagonal_module(built, coefficients, operator)
    np.testing.assert_allclose(diagonal, expected.diagonal(), atol=1e-7)


@given(
    naive.weighted_lists(weights=(1, 0, 0.25), directed=False),
    taps,
    st.sampled_from(["adjacency", "normalized", "laplacian"]),
)
def test_frequency_forms_and_the_covariance_filter(graphs, coefficients, operator):
    built = naive.weighted(*graphs)
    matrix = graph_filter(built, coefficients, np.eye(built.num_nodes), operator)
    white, ones = (
        frequency_module(built, coefficients, operator, signal=name) for name in ("white", "ones")
    )
    np.testing.assert_allclose(white, diagonal_module(built, coefficients, operator), atol=1e-7)
    np.testing.assert_allclose(ones, matrix.sum(axis=1), atol=1e-7)
    squared = covariance_filter(coefficients, variance=2)
    covariance = graph_filter(built, squared, np.eye(built.num_nodes), operator)
    np.testing.assert_allclose(covariance, 2 * matrix @ matrix.T, atol=1e-6)


def test_a_long_decomposition_in_another_process_gives_the_same(monkeypatch):
    monkeypatch.setattr(eigenpairs, "_SLOW_SIZE", 0)
    np.testing.assert_allclose(
        frequency_module(naive.written(naive.DECALIN), TABLE_TAPS), DECALIN_ROW
    )


def test_the_variance_example():
    assert covariance_filter(SMALL_TAPS).tolist() == [1, 1, 3 / 4, 1 / 4, 1 / 16]
    exact = diagonal_module(naive.written(naive.DECALIN), covariance_filter(SMALL_TAPS))
    assert exact[[0, 2, 4]].tolist() == [2.875, 2.9375, 4.0625]


@pytest.mark.parametrize("distribution", ["gaussian", "rademacher"])
def test_estimates_have_the_predicted_errors(distribution):
    decalin = naive.written(naive.DECALIN)
    matrix = graph_filter(decalin, SMALL_TAPS, np.eye(10))
    exact = (matrix**2).sum(axis=1)
    variances = 2 * (exact**2 - (matrix**4).sum(axis=1) * (distribution == "rademacher"))
    copies = decalin[np.zeros(1000, int)]  # Independent runs, in several batches of draws.
    estimate = estimate_variance(copies, SMALL_TAPS, samples=100, distribution=distribution)
    values = estimate.values.reshape(-1, 10)
    np.testing.assert_allclose(values.mean(axis=0), exact, rtol=0.02)
    np.testing.assert_allclose(values.var(axis=0), variances / 100, rtol=0.2)
    reported = (estimate.standard_errors.reshape(-1, 10) ** 2).mean(axis=0)
    np.testing.assert_allclose(reported, variances / 100, rtol=0.05)
    relative = np.sqrt(np.mean((values / exact - 1) ** 2))
    assert relative == pytest.approx({"gaussian": 0.14, "rademacher": 0.09}[distribution], abs=0.01)


@pytest.mark.parametrize("operator", ["adjacency", "random-walk"])
def test_estimated_walks_cover_the_exact_ones_on_any_threads(operator):
    graph = ta.as_graphs(nx.gnm_random_graph(300, 900, seed=0, directed=True))
    estimate = estimate_closed_walks(graph, 5, operator, samples=3000)
    misses = np.abs(estimate.values - ta.closed_walks(graph, 5, operator))
    assert (misses <= 5 * estimate.standard_errors + 1e-12).all()
    with ta.limits(threads=1):
        again = estimate_closed_walks(graph, 5, operator, samples=3000)
    assert np.array_equal(estimate.values, again.values)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda g: graph_filter(g, [], [1, 1, 1]), "at least one number"),
        (lambda g: graph_filter(g, [1], [1, 1]), "each of the 3 nodes"),
        (lambda g: graph_filter(g, [1], ["a", "b", "c"]), "finite real numbers"),
        (lambda g: graph_filter(g, [1] * 3000, [1, 1, 1]), "range of floats"),
        (lambda g: diagonal_module(g, [np.nan]), "finite real numbers"),
        (lambda g: covariance_filter([1], -1), "variance must be"),
        (lambda g: frequency_module(g, [1], "random-walk"), "use 'normalized'"),
        (lambda g: estimate_variance(g, [1], samples=1), "at least 2"),
        (lambda g: estimate_variance(g, [1], distribution="normal"), "unknown distribution"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ta.InputError, match=message):
        call(plain.build(plain.path(3)))


@pytest.mark.parametrize("operator", ["random-walk", "normalized"])
def test_weights_without_a_float_reciprocal_still_normalize(operator):
    edge = naive.weighted(naive.of_networkx(nx.path_graph(2), [5e-324]))
    assert ta.features.graph_filter(edge, [0, 1], [1, 0], operator).tolist() == [0, 1]


@pytest.mark.parametrize("module", ["diagonal_module", "frequency_module"])
def test_a_module_that_overflows_is_refused(module):
    with pytest.raises(ta.InputError, match="range of floats"):
        getattr(ta.features, module)(nx.cycle_graph(5), [0, 0, 1e308])
