import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tellapart as ta
from tellapart.features import clique_cost, clique_counts, cycle_cost, cycle_counts, substructures
from tests import plain
from tests.features import naive


@given(plain.graph_lists(), st.integers(3, 8), st.booleans())
def test_counts_match_enumeration(graphs, size, cycles):
    expected = np.concatenate([naive.substructures(graph, size, cycles) for graph in graphs])
    count = cycle_counts if cycles else clique_counts
    assert np.array_equal(count(plain.build(*graphs), size), expected)


@pytest.mark.parametrize("size", [3, 4, 5, 6])
@pytest.mark.parametrize("budget", [1, 2**23])
def test_searches_match_networkx_however_often_they_pause(monkeypatch, size, budget):
    monkeypatch.setattr(substructures, "STEP_BUDGET", budget)
    graph = nx.compose(nx.barabasi_albert_graph(30, 2, seed=0), nx.complete_graph(7))
    for count, found in (
        (cycle_counts, nx.simple_cycles(graph, size)),
        (clique_counts, nx.enumerate_all_cliques(graph)),
    ):
        expected = np.zeros((len(graph), size - 2), int)
        for nodes in found:
            if 3 <= len(nodes) <= size:
                expected[nodes, len(nodes) - 3] += 1
        assert np.array_equal(count(graph, size), expected)


def test_threads_add_up_to_the_closed_forms():
    complete = nx.complete_graph(40)
    assert (cycle_counts(complete, 5) == [math.perm(39, k) // 2 for k in (2, 3, 4)]).all()
    assert (clique_counts(complete, 6) == [math.comb(39, k) for k in (2, 3, 4, 5)]).all()


def test_hubs_and_long_cycles_are_not_mistaken_for_hard_cases():
    assert not cycle_counts(nx.star_graph(50_000), 8).any()
    assert cycle_counts(nx.cycle_graph(300), 300).sum(axis=0).tolist() == [0] * 297 + [300]


@pytest.mark.parametrize("estimate", [clique_cost, cycle_cost])
@pytest.mark.parametrize("size", [3, 6])
def test_a_hub_does_not_inflate_the_estimate(estimate, size):
    star, path = (estimate(make(20_000), size) for make in (nx.star_graph, nx.path_graph))
    assert star.operations < 2 * path.operations


def test_hopeless_searches_are_refused_with_an_estimate():
    complete = nx.complete_graph(100)
    assert 0.1 < clique_cost(complete, 11).operations / (20 * math.comb(100, 10)) < 10
    assert 0.1 < cycle_cost(complete, 9).operations / (100 * math.perm(100, 7) / 7) < 10
    for count in (cycle_counts, clique_counts):
        with pytest.raises(ta.LimitError, match=r"about .* operations.*smaller size"):
            count(complete, 20)


def test_the_limit_also_stops_a_search_that_was_underestimated(monkeypatch):
    monkeypatch.setattr(substructures._Search, "cost", lambda self: ta.features.Cost(1, 1))
    with ta.limits(work=1e7), pytest.raises(ta.LimitError, match="cycles of up to 20 nodes"):
        cycle_counts(nx.complete_graph(100), 20)


def test_sizes_start_at_three():
    with pytest.raises(ta.InputError, match="at least 3"):
        cycle_counts(nx.path_graph(3), 2)
