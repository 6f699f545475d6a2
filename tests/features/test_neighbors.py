from itertools import product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given

import tellapart as ta
from tellapart.features import common_neighbors
from tests import plain


@given(plain.graph_lists())
def test_counts_match_intersections_of_sets(graphs):
    built = plain.build(*graphs)
    around = [set() for _ in range(built.num_nodes)]
    for u, v in built.edges.tolist():
        around[u] |= {v} - {u}
        around[v] |= {u} - {v}
    every = list(product(range(built.num_nodes), repeat=2))
    for choice, pairs in (("edges", built.edges.tolist()), (np.array(every), every)):
        expected = [len(around[u] & around[v]) for u, v in pairs]
        assert common_neighbors(built, choice).tolist() == expected


def test_long_rows_are_searched_from_either_end():
    graph = nx.barabasi_albert_graph(300, 2, seed=0)
    graph.add_edges_from((0, node) for node in range(2, 300, 2))
    graph.add_node(300)
    square = (nx.adjacency_matrix(graph) @ nx.adjacency_matrix(graph)).toarray()
    pairs = np.indices(square.shape).reshape(2, -1).T
    for order in (pairs, pairs[:, ::-1]):
        assert np.array_equal(common_neighbors(graph, order), square.ravel())


def test_all_pairs_are_refused():
    with pytest.raises(ta.InputError, match="not all pairs"):
        common_neighbors(plain.build(plain.path(3)), "all")


def test_pairs_at_a_hub_cost_the_lesser_degree():
    wheel = ta.as_graphs(nx.wheel_graph(20_000))
    assert ta.features.common_neighbor_cost(wheel).operations < 200 * wheel.num_nodes
    spokes = (wheel.edges == 0).any(axis=1)
    assert ta.features.common_neighbors(wheel).tolist() == (1 + spokes).tolist()
