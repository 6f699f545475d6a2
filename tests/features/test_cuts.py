import networkx as nx
import numpy as np
import pytest
from hypothesis import given

import tellapart as ta
from tellapart.features import bridges, cut_vertices
from tests import plain
from tests.features import naive


def check_against_tarjan(graphs):
    union = nx.empty_graph(graphs.num_nodes, nx.MultiGraph)
    union.add_edges_from(graphs.edges.tolist())
    expected = set(map(frozenset, nx.bridges(union)))
    assert bridges(graphs).tolist() == [frozenset(e) in expected for e in graphs.edges.tolist()]
    assert set(np.flatnonzero(cut_vertices(graphs))) == set(nx.articulation_points(union))


@given(naive.weighted_lists(directed=False, max_nodes=12))
def test_theorem_8_on_any_undirected_graphs(graphs):
    check_against_tarjan(naive.weighted(*graphs))


def test_theorem_8_on_every_graph_of_up_to_seven_nodes():
    check_against_tarjan(ta.as_graphs(nx.graph_atlas_g()))


def test_theorem_8_on_a_large_graph():
    check_against_tarjan(ta.as_graphs(nx.gnm_random_graph(1500, 1800, seed=0)))


def test_the_hub_of_a_fan_is_no_cut_vertex_though_floats_say_so():
    edges = [(0, u) for u in range(1, 45)] + [(u, u + 1) for u in range(1, 44)]
    fan = plain.build(plain.undirected(45, edges))
    across, one, other = ta.resistance(fan, [[1, 44], [1, 0], [0, 44]])
    assert across == pytest.approx(one + other, abs=1e-15)
    assert not cut_vertices(fan).any()


def test_edge_resistances_alone_do_not_decide_cut_vertices():
    squares = naive.written("01 12 23 30 04 45 56 60")
    paths = naive.written("01 12 29 03 34 49 05 56 69 07 78 89")
    for graph in (squares, paths):
        np.testing.assert_allclose(ta.resistance(graph), 3 / 4)
    assert (cut_vertices(squares)[0], cut_vertices(paths)[0]) == (True, False)
