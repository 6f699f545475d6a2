import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import dijkstra

import tellapart as ta
from tellapart.features import distance_keys, distances, path_kernels
from tests import plain
from tests.features import naive


@given(naive.weighted_lists(), st.booleans())
def test_values_and_keys_match_floyd_warshall(graphs, weighted):
    built = naive.weighted(*graphs)
    tables = [naive.distances(graph, hops=not weighted) for graph in graphs]
    every = [value for table in tables for row in table for value in row]
    flat = np.concatenate([m.ravel() for m in distances(built, "each", weighted=weighted)])
    np.testing.assert_allclose(flat, naive.floats(every), rtol=1e-14)
    assert distance_keys(built, weighted=weighted)[:, 0].tolist() == naive.keys(every)
    owners, firsts = built.graph_of_node, built.node_offsets
    drawn = np.random.default_rng(0).integers(0, max(len(owners), 1), (3 * len(owners), 2))
    for choice, ends in (("edges", built.edges), (drawn, drawn)):
        exact = [
            tables[g][u - firsts[g]][v - firsts[g]] if (g := owners[u]) == owners[v] else None
            for u, v in ends
        ]
        np.testing.assert_allclose(distances(built, choice, weighted=weighted), naive.floats(exact))
        assert distance_keys(built, choice, weighted=weighted)[:, 0].tolist() == naive.keys(exact)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
def test_a_large_graph_matches_scipy(weighted, directed):
    matrix = nx.to_scipy_sparse_array(nx.gnm_random_graph(700, 1000, seed=0, directed=directed))
    matrix = matrix.astype(float).tocoo()
    matrix.data += (matrix.row * matrix.col) % 7 / 3
    expected = dijkstra(matrix.tocsr(), unweighted=not weighted)
    np.testing.assert_allclose(distances(matrix, weighted=weighted), expected)
    ends = np.random.default_rng(0).integers(0, 700, (900, 2))
    np.testing.assert_allclose(distances(matrix, ends, weighted=weighted), expected[*ends.T])


@pytest.mark.parametrize("directed", [False, True])
def test_hops_of_few_pairs_cost_far_less_than_a_search_each(directed):
    graphs = ta.as_graphs(nx.gnm_random_graph(5000, 15_000, seed=0, directed=directed))
    ends = np.random.default_rng(0).integers(0, 5000, (200, 2))
    expected = dijkstra(graphs.adjacency(), indices=ends[:, 0])[np.arange(200), ends[:, 1]]
    assert np.array_equal(distances(graphs, ends), expected)
    assert ta.features.distance_cost(graphs, ends).operations < 200 * len(graphs.arcs) / 5


def test_keys_do_not_depend_on_the_order_of_addition():
    path = naive.weighted(naive.of_networkx(nx.path_graph(4), [0.1, 0.2, 0.3]))
    there, back = distances(path, [[0, 3], [3, 0]])
    assert there != back
    assert len(np.unique(distance_keys(path, [[0, 3], [3, 0]], seed=0), axis=0)) == 1


def test_bad_lengths_and_large_requests_are_refused():
    negative = naive.weighted(plain.undirected(2, [(0, 1, -1)]))
    with pytest.raises(ta.InputError, match="shortest path needs weights of at least 0"):
        distances(negative)
    assert distances(negative, weighted=False)[0, 1] == 1
    with pytest.raises(ta.LimitError, match="8 TB"):
        distances(plain.from_edges([10**6], np.empty(0, int), np.empty(0, int)))


def test_names_given_as_pairs_are_refused_with_the_remedy():
    with pytest.raises(ta.InputError, match="do not give their names"):
        ta.distances(nx.path_graph("abc"), [("a", "c")])


def test_a_search_by_length_stops_at_its_last_target():
    star = naive.weighted(naive.of_networkx(nx.star_graph(50), [2] * 50))
    found, queue = np.full(51, float(path_kernels.UNREACHED)), np.empty(52, np.int32)
    found[0] = path_kernels.WANTED
    graph = star.arcs.indptr, star.arcs.indices, star.arcs.weights
    heap = np.empty(102), np.empty(102, np.int32), np.full(51, np.inf)
    assert path_kernels.add_lengths(graph, 0, 1, 1, found, queue, heap) == 2
    assert found[0] == 2
