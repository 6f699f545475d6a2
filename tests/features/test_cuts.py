import networkx as nx
import numpy as np
import pytest
from hypothesis import given

import tellapart as ta
from tellapart.features import bridges, costs, cut_vertices
from tests import plain
from tests.features import naive


def check_against_tarjan(graphs, methods=("search", "resistance")):
    union = nx.empty_graph(graphs.num_nodes, nx.MultiGraph)
    union.add_edges_from(graphs.edges.tolist())
    expected = set(map(frozenset, nx.bridges(union)))
    marks = [frozenset(edge) in expected for edge in graphs.edges.tolist()]
    for method in methods:
        assert bridges(graphs, method=method).tolist() == marks
        found = np.flatnonzero(cut_vertices(graphs, method=method))
        assert set(found) == set(nx.articulation_points(union))


@given(naive.weighted_lists(directed=False, max_nodes=12))
def test_theorem_8_on_any_undirected_graphs(graphs):
    check_against_tarjan(naive.weighted(*graphs))


def test_theorem_8_on_every_graph_of_up_to_seven_nodes():
    check_against_tarjan(ta.as_graphs(nx.graph_atlas_g()))


def test_the_search_can_pause_at_every_step(monkeypatch):
    monkeypatch.setattr(costs, "STEP_BUDGET", 1)
    check_against_tarjan(ta.as_graphs(nx.gnm_random_graph(300, 330, seed=0)), ["search"])


def test_theorem_8_on_a_large_graph():
    check_against_tarjan(ta.as_graphs(nx.gnm_random_graph(1500, 1800, seed=0)))


def test_the_hub_of_a_fan_is_no_cut_vertex_though_floats_say_so():
    edges = [(0, u) for u in range(1, 45)] + [(u, u + 1) for u in range(1, 44)]
    fan = plain.build(plain.undirected(45, edges))
    across, one, other = ta.resistance(fan, [[1, 44], [1, 0], [0, 44]])
    assert across == pytest.approx(one + other, abs=1e-15)
    assert not cut_vertices(fan, method="resistance").any()


@pytest.mark.parametrize("find", [bridges, cut_vertices])
def test_bad_requests_are_refused(find):
    with pytest.raises(ta.InputError, match="undirected graphs only"):
        find(nx.DiGraph([(0, 1)]))
    with pytest.raises(ta.InputError, match="did you mean 'resistance'"):
        find(nx.path_graph(2), method="resistances")


def test_edge_resistances_alone_do_not_decide_cut_vertices():
    squares = naive.written("01 12 23 30 04 45 56 60")
    paths = naive.written("01 12 29 03 34 49 05 56 69 07 78 89")
    for graph in (squares, paths):
        np.testing.assert_allclose(ta.resistance(graph), 3 / 4)
    assert (cut_vertices(squares)[0], cut_vertices(paths)[0]) == (True, False)
