from contextlib import contextmanager
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tellapart as ta
from tellapart.features import closed_walks, powers, routes, walk_cost, walk_keys
from tellapart.features.operators import OPERATORS, sparse_operator
from tellapart.features.twins import first_twins
from tellapart.graphs.generators import csl, shuffle
from tests import plain
from tests.features import naive


def reference(graphs, length, operator):
    return [row for graph in graphs for row in naive.closed_walks(graph, length, operator)]


@given(naive.weighted_lists(), st.integers(0, 9), st.sampled_from(OPERATORS))
def test_values_and_keys_match_matrix_powers(graphs, length, operator):
    exact, built = reference(graphs, length, operator), naive.weighted(*graphs)
    values = closed_walks(built, length, operator)
    assert values.shape == (built.num_nodes, length + 1)
    np.testing.assert_allclose(values.ravel(), np.ravel(naive.floats(exact)), 1e-9, 1e-13)
    assert walk_keys(built, length, operator).tolist() == naive.keys(exact)


@given(
    naive.weighted_lists(weights=(1, 3, -2, 2**40)),
    st.integers(0, 45),
    st.sampled_from(["adjacency", "laplacian"]),
)
def test_whole_counts_are_exact_at_any_size(graphs, length, operator):
    exact = reference(graphs, length, operator)
    counts = closed_walks(naive.weighted(*graphs), length, operator)
    assert counts.tolist() == exact
    fits = all(-(2**63) <= count < 2**63 for row in exact for count in row)
    assert counts.dtype == (np.int64 if fits else object)


@pytest.mark.parametrize("operator", ["adjacency", "random-walk", "laplacian"])
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("length", [1, 6, 7])
def test_local_balls_match_sparse_powers_on_large_graphs(operator, directed, length):
    parts = [nx.gnm_random_graph(n, 2 * n, seed=n, directed=directed) for n in (40, 700, 0, 19)]
    graphs = ta.as_graphs(parts)
    matrix = power = sparse_operator(graphs, operator)
    values = closed_walks(graphs, length, operator)
    for k in range(1, length + 1):
        np.testing.assert_allclose(values[:, k], power.diagonal(), atol=1e-14)
        power = power @ matrix
    with ta.limits(threads=1):
        assert np.array_equal(values, closed_walks(graphs, length, operator))


@contextmanager
def routed(singly, hub_degrees):
    """Plan even the least graph, with its route and its hubs decided here."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(powers, "_ONE_CALL", -1)
        patch.setattr(routes, "LARGE_GRAPH", 2)
        patch.setattr(routes, "_HUB_DEGREES", hub_degrees)
        patch.setattr(routes.Routes, "hub_cost", lambda *_: 0)
        patch.setattr(routes.Routes, "_expands", lambda *_: singly)
        yield


ROUTES = pytest.mark.parametrize(
    "route", [(True, 99), (True, 1), (False, 1), (False, 0.5)], ids=str
)


@ROUTES
@settings(max_examples=30)
@given(naive.weighted_lists(), st.integers(0, 9), st.sampled_from(OPERATORS))
def test_every_route_matches_matrix_powers(route, graphs, length, operator):
    exact, built = reference(graphs, length, operator), naive.weighted(*graphs)
    with routed(*route):
        values, keys = closed_walks(built, length, operator), walk_keys(built, length, operator)
    np.testing.assert_allclose(values.ravel(), np.ravel(naive.floats(exact)), 1e-9, 1e-13)
    assert keys.tolist() == naive.keys(exact)


@ROUTES
@settings(max_examples=20)
@given(
    naive.weighted_lists(weights=(1, 3, -2, 2**40)),
    st.integers(0, 30),
    st.sampled_from(["adjacency", "laplacian"]),
)
def test_every_route_gives_exact_counts(route, graphs, length, operator):
    with routed(*route):
        counts = closed_walks(naive.weighted(*graphs), length, operator)
    assert counts.tolist() == reference(graphs, length, operator)


@ROUTES
@settings(max_examples=20)
@given(naive.weighted_lists(weights=(1, 0.1, 7, 1e-30), max_nodes=16), st.integers(3, 9))
def test_every_route_keeps_the_digits_and_bits_of_probabilities(route, graphs, length):
    built = naive.weighted(*graphs)
    with routed(*route):
        one, other = (closed_walks(g, length, "random-walk") for g in (built, shuffle(built)))
    exact = np.ravel(naive.floats(reference(graphs, length, "random-walk")))
    np.testing.assert_allclose(one.ravel(), exact, rtol=1e-10, atol=0)
    assert np.array_equal(np.unique(one, axis=0), np.unique(other, axis=0))


def test_routes_follow_the_shape_and_not_the_order():
    hubs = nx.cycle_graph(3000)
    hubs.add_edges_from((hub, node) for hub in (-1, -2, -3) for node in range(3000))
    sparse = nx.gnm_random_graph(4000, 8000, seed=0)
    graphs = ta.as_graphs([hubs, sparse, nx.grid_2d_graph(60, 60), nx.wheel_graph(100)])
    for plan in (routes.Routes(graphs, 6), routes.Routes(shuffle(graphs), 6)):
        assert (plan.singly.sum(), plan.is_hub.sum()) == (1, 3)
    one, other = (closed_walks(g, 6, "random-walk") for g in (graphs, shuffle(graphs)))
    assert np.array_equal(np.unique(one, axis=0), np.unique(other, axis=0))


@settings(max_examples=60)
@given(naive.weighted_lists(), st.integers(3, 9), st.sampled_from(OPERATORS))
def test_twins_in_place_of_hubs_match_matrix_powers(graphs, length, operator):
    exact, built = reference(graphs, length, operator), naive.weighted(*graphs)
    with routed(False, 0.5), pytest.MonkeyPatch.context() as patch:
        patch.setattr(routes, "first_twins", lambda arcs, nodes, _: first_twins(arcs, nodes, 1e9))
        values, keys = closed_walks(built, length, operator), walk_keys(built, length, operator)
    np.testing.assert_allclose(values.ravel(), np.ravel(naive.floats(exact)), 1e-9, 1e-13)
    assert keys.tolist() == naive.keys(exact)


def test_twins_keep_their_bits_in_any_order_and_any_set():
    graph = nx.complete_bipartite_graph(20, 2000)
    graph.add_edges_from((node, node + 1) for node in range(20, 80))
    alone = ta.as_graphs(graph)
    among = ta.as_graphs([nx.gnm_random_graph(4000, 8000, seed=0), graph, nx.wheel_graph(900)])
    assert list(routes.Routes(among, 8).twins) == [1]
    values, shuffled = (closed_walks(g, 8, "random-walk") for g in (alone, shuffle(alone)))
    assert np.array_equal(closed_walks(among, 8, "random-walk")[4000:6020], values)
    assert np.array_equal(np.sort(values, axis=0), np.sort(shuffled, axis=0))
    step = sparse_operator(alone, "random-walk")
    np.testing.assert_allclose(values[:, 3], (step @ step).multiply(step.T).sum(axis=1))


def test_counts_pass_every_fixed_width():
    assert closed_walks(nx.complete_graph(10), 21)[0, 21] == 10941898913151235920
    counts = closed_walks(nx.complete_graph(100), 160)[0]
    assert counts.tolist() == [(99**k + 99 * (-1) ** k) // 100 for k in range(161)]
    assert closed_walks(nx.star_graph(1000), 16)[:2, 16].tolist() == [1000**8, 1000**7]


def test_large_weights_that_cancel_in_a_degree_round_nothing():
    star = plain.Plain((1,) * 4, ((0, 1, 2.0**60), (0, 2, 1), (0, 3, -(2.0**60))))
    assert closed_walks(naive.weighted(star), 1, "laplacian")[0].tolist() == [1, 1]


def test_weights_and_parallel_edges_enter_probabilities():
    triangle = naive.weighted(naive.of_networkx(nx.cycle_graph(3), [0.25] * 3))
    assert closed_walks(triangle, 4, "random-walk")[0].tolist() == [1, 0, 1 / 2, 1 / 4, 3 / 8]
    for size in (2, 2002):
        double = plain.build(plain.undirected(size, [(0, 1), (0, 1)]))
        assert closed_walks(double, 2, "random-walk")[0].tolist() == [1, 0, 1]


@pytest.mark.parametrize("operator", OPERATORS)
@pytest.mark.parametrize("graph", [nx.cycle_graph(6), nx.petersen_graph()])
def test_rows_of_a_transitive_graph_are_identical(graph, operator):
    assert len(np.unique(closed_walks(graph, 16, operator), axis=0)) == 1


@pytest.mark.parametrize("directed", [False, True])
def test_probabilities_keep_every_bit_in_any_node_order(directed):
    graph = nx.gnm_random_graph(600, 2000, seed=1, directed=directed)
    weights = np.random.default_rng(0).random(2000)
    nx.set_edge_attributes(graph, dict(zip(graph.edges, weights, strict=True)), "weight")
    for graphs in (ta.as_graphs(graph), ta.as_graphs(nx.to_scipy_sparse_array(graph))):
        one, other = (closed_walks(g, 9, "random-walk") for g in (graphs, shuffle(graphs)))
        assert np.array_equal(np.unique(one, axis=0), np.unique(other, axis=0))


@pytest.mark.parametrize("length", [2, 3])
def test_probabilities_keep_every_bit_alone_and_among_copies(length):
    graph = nx.disjoint_union(nx.gnm_random_graph(40, 110, seed=1), nx.empty_graph(480))
    together = closed_walks([graph] * 3, length, "random-walk")
    assert closed_walks(graph, length, "random-walk").tolist() == together[:520].tolist()


def test_csl_needs_length_eight():
    counts = closed_walks(csl(), 8)
    assert [len(np.unique(counts[:, :k], axis=0)) for k in range(3, 10)] == [1, 2, 3, 5, 6, 9, 10]
    assert len(np.unique(walk_keys(csl(), 20, "random-walk"), axis=0)) == 10


def test_scaled_counts_are_small_and_keep_csl_apart_in_float32():
    for length in (8, 40):
        scaled = closed_walks(csl(), length, scaled=True).astype(np.float32)
        assert len(np.unique(scaled, axis=0)) == 10
        assert 0 <= scaled.min() <= scaled.max() < np.log(4)


def test_scaling_keeps_signs_and_survives_the_range_of_floats():
    negative = naive.weighted(naive.of_networkx(nx.cycle_graph(3), [-1] * 3))
    assert closed_walks(negative, 3, scaled=True)[0, 3] == pytest.approx(-np.log(3) / 3)
    scaled = closed_walks(nx.complete_graph(10), 400, scaled=True)
    assert scaled[0, 400] == pytest.approx(np.log(9) - np.log(10) / 400)


def test_a_degree_that_the_prime_divides_keeps_keys_a_function_of_the_value():
    high, low = naive.PRIME_IN_PARTS
    graphs = [plain.undirected(3, [(0, 1, high), (0, 2, low)]), plain.path(3)]
    keys = walk_keys(naive.weighted(*graphs), 4, "random-walk")
    assert keys.tolist() == naive.keys(reference(graphs, 4, "random-walk"))
    assert keys[0].tolist() == keys[4].tolist()


def test_drawn_primes_separate_what_the_pinned_one_merges():
    high, low = naive.PRIME_IN_PARTS
    loops = naive.weighted(plain.Plain((1, 1), ((0, 0, high), (0, 0, low))))
    assert len(np.unique(walk_keys(loops, 1), axis=0)) == 1
    assert len(np.unique(walk_keys(loops, 1, seed=0), axis=0)) == 2


def test_keys_are_pinned():
    keys = walk_keys(nx.cycle_graph(3), 3, "random-walk")[0].tolist()
    assert keys == [1, 0, 945242397894624972, 472621198947312486]
    assert keys == naive.keys([1, 0, Fraction(1, 2), Fraction(1, 4)])


def test_cost_follows_the_balls_and_not_the_square_of_the_size():
    small, large = (walk_cost(nx.grid_2d_graph(side, side), 8) for side in (50, 100))
    assert 3 < large.operations / small.operations < 6


@pytest.mark.parametrize(
    ("weight", "operator", "message"),
    [
        (np.nan, "adjacency", "weight nan.*finite"),
        (-1, "random-walk", "from 0 to 1 in graph 0 has weight -1"),
        (1e15 + 0.5, "adjacency", "length 2[12] pass the range of floats"),
        (1, "random_walk", "did you mean 'random-walk'"),
    ],
)
def test_bad_input_is_refused(weight, operator, message):
    with pytest.raises(ta.InputError, match=message):
        closed_walks(naive.weighted(plain.undirected(2, [(0, 1, weight)])), 30, operator)


def test_requests_past_a_limit_are_refused_with_the_alternative():
    with pytest.raises(ta.LimitError, match=r"TB of memory.*estimate_closed_walks"):
        closed_walks(csl(), 10**9)
    with ta.limits(work=1e8), pytest.raises(ta.LimitError, match="exact closed walks"):
        closed_walks(csl(), 200)
    with pytest.raises(ta.InputError, match="length must be a whole number"):
        closed_walks(csl(), -1)


@pytest.mark.parametrize("operator", ["adjacency", "random-walk", "laplacian"])
@pytest.mark.parametrize("directed", [False, True])
def test_short_walks_beside_a_hub_take_linear_work(operator, directed):
    wheel = nx.MultiGraph(nx.wheel_graph(2000))
    wheel.add_edges_from((0, node) for node in range(0, 2000, 7))
    graphs = ta.as_graphs(nx.MultiDiGraph([*wheel.edges(), (5, 0)]) if directed else wheel)
    matrix = sparse_operator(graphs, operator)
    cubes = (matrix @ matrix).multiply(matrix.T).sum(axis=1)
    np.testing.assert_allclose(closed_walks(graphs, 3, operator)[:, 3], cubes, atol=1e-14)
    assert walk_cost(graphs, 3, operator).operations < 1000 * graphs.num_nodes


def test_rounding_lifts_no_probability_above_one():
    stars = [nx.star_graph(leaves) for leaves in range(1, 30)]
    assert closed_walks(stars, 10, "random-walk").max() == 1


def _leaking_ring(size):
    arcs = [(u, v, w) for u in range(size) for v, w in (((u + 1) % size, 1), (size, 9))]
    return plain.Plain((1,) * (size + 1), tuple(arcs))


@pytest.mark.parametrize(
    ("graph", "length"),
    [
        (naive.of_networkx(nx.cycle_graph(61)), 61),
        (naive.of_networkx(nx.lollipop_graph(3, 14)), 30),
        (naive.of_networkx(nx.complete_graph(4), [1e-20, 1, 1e-90, 1, 3, 1e-40]), 7),
        (naive.of_networkx(nx.path_graph(3), [1e-200, 1]), 4),
        (naive.of_networkx(nx.path_graph(3), [5e-324, 1e-323]), 4),
        (_leaking_ring(20), 20),
    ],
)
def test_tiny_probabilities_keep_their_digits_and_zeros_stay_zero(graph, length):
    exact = naive.floats(reference([graph], length, "random-walk"))
    built = naive.weighted(graph)
    one, other = (closed_walks(g, length, "random-walk") for g in (built, shuffle(built)))
    np.testing.assert_allclose(one, exact, rtol=1e-10, atol=0)
    assert np.array_equal(np.unique(one, axis=0), np.unique(other, axis=0))


@pytest.mark.parametrize("weight", [1, 0.1])
def test_probabilities_are_exact_where_degrees_are_powers_of_two(weight):
    shapes = nx.path_graph(5), nx.star_graph(8), nx.cycle_graph(3), nx.complete_graph(5)
    graphs = [naive.of_networkx(shape, [weight] * 10) for shape in shapes[:: 1 + (weight != 1)]]
    values = closed_walks(naive.weighted(*graphs), 8, "random-walk")
    assert values.tolist() == reference(graphs, 8, "random-walk")


@pytest.mark.parametrize("operator", ["adjacency", "random-walk", "laplacian"])
def test_hubs_of_one_graph_among_others(operator):
    edges = [(0, leaf, 1 + (leaf % 5 == 0)) for leaf in range(1, 900)]
    edges += [(1, 2, 1), (3, 3, 1), (0, 4, 1), *((900, leaf, 1) for leaf in range(700, 900))]
    lone = plain.undirected(600, [])
    graphs = naive.weighted(plain.path(3), lone, plain.undirected(903, edges), lone)
    matrix = sparse_operator(graphs, operator)
    square = matrix @ matrix
    values = closed_walks(graphs, 4, operator)
    np.testing.assert_allclose(values[:, 3], square.multiply(matrix.T).sum(axis=1), rtol=1e-10)
    np.testing.assert_allclose(values[:, 4], square.multiply(square.T).sum(axis=1), rtol=1e-10)


def test_stars_and_wheels_take_linear_work():
    star = ta.as_graphs(nx.star_graph(20_000))
    for graph in (star, nx.wheel_graph(20_000)):
        assert walk_cost(graph, 8).operations < 1000 * 20_000
    assert closed_walks(star, 8)[[0, 1, -1], 8].tolist() == [20_000**4, 20_000**3, 20_000**3]


def test_probabilities_are_estimated_dearer_than_counts():
    assert walk_cost(csl(), 8, "random-walk").operations > walk_cost(csl(), 8).operations


def test_one_large_term_at_a_hub_does_not_swamp_the_small_ones():
    graph = nx.star_graph(30_000)
    graph.add_edges_from([(1, 2), (3, 30_001)])
    graphs = ta.as_graphs(graph)
    matrix = sparse_operator(graphs, "random-walk")
    values = closed_walks(graphs, 10, "random-walk")
    for source in (0, 1, 3, 9, 30_001):
        column = np.eye(1, graphs.num_nodes, source)[0]
        exact = [1, *((column := matrix @ column)[source] for _ in range(10))]
        np.testing.assert_allclose(values[source], exact, rtol=1e-9)
