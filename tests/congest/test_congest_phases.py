import json

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tellapart as ta
from tellapart import congest
from tests import plain

OPTIONS = {"width": 2, "precision": 32}


@pytest.mark.parametrize("protocol", congest.PROTOCOLS)
@settings(max_examples=25)
@given(plain.graphs(simple=True, min_nodes=1, max_nodes=9), st.integers(1, 20), st.integers(1, 2))
def test_edge_labels_count_on_request(protocol, drawn, precision, iterations):
    graph = congest.largest_component(plain.build(drawn))
    options = {"width": 1, "precision": precision, "iterations": iterations}
    result = congest.simulate_wl(graph, protocol, edge_labels=True, **options)
    expected = ta.refine(graph, depth=iterations).node_colors
    assert plain.partition(result.colors) == plain.partition(expected)
    assert result.check()
    assert result.rounds <= result.bound
    assert result.bound == congest.plan(graph, edge_labels=True, **options).needs[protocol].depth


def test_edge_labels_are_no_part_of_the_papers_relation():
    graph = plain.build(plain.undirected(3, [(0, 1, "a"), (1, 2, "b")]))
    colors = congest.simulate_wl(graph, "tree", **OPTIONS).colors
    assert colors.tolist() == [0, 2, 0]
    assert congest.satisfies_wl(graph, [0, 0, 0], colors)
    assert congest.wl_violation(graph, [0, 0, 0], colors, edge_labels=True) == (0, 2)


@pytest.mark.parametrize(
    "model", ["wl", "wl+walks:4+virtual-node", "wl+resistance", "spd-wl", "marked-wl", "2-fwl"]
)
def test_the_three_phases_compute_the_models_classes(model):
    tailed = plain.undirected(5, [(0, 1), (1, 2), (0, 2), (2, 3, 2), (3, 4)])
    graphs = plain.build(
        plain.cycles(6), plain.cycles(3, 3), tailed, tailed.relabelled([4, 2, 0, 1, 3])
    )
    result, expected = congest.account(graphs, model, **OPTIONS), ta.refine(graphs, model)
    assert plain.partition(result.node_colors) == plain.partition(expected.node_colors)
    assert plain.partition(result.graph_colors) == plain.partition(expected.graph_colors)
    assert result.message_passing.check()


def test_each_stage_states_its_cost_and_the_graph_that_it_builds():
    result = congest.account(nx.cycle_graph(5), "2-wl+cliques:3+virtual-node", "tree", **OPTIONS)
    assert [(s.name, s.cost_class, s.radius, s.nodes, s.edges) for s in result.preprocessing] == [
        ("cliques:3", "#P-hard in general", 1, 5, 5),
        ("virtual-node", "linear", 0, 6, 10),
        ("G' of 2-wl", None, None, 36, 180),
    ]
    assert (result.message_passing.graph.num_nodes, result.readout.operations) == (36, 36)
    with pytest.raises(ta.InputError, match="no auxiliary graph"):
        congest.account(nx.cycle_graph(5), "iso", **OPTIONS)


def test_cuts_are_global_until_resistances_are_given():
    pair, middles = [nx.path_graph(21), nx.cycle_graph(21)], [10, 31]
    assert ta.features.cut_vertices(pair)[middles].tolist() == [True, False]
    assert len(set(congest.account(pair, "wl", iterations=10, **OPTIONS).node_colors[middles])) == 1
    given = congest.account(pair, "wl+resistance", iterations=1, **OPTIONS)
    assert len(set(given.node_colors[middles])) == 2


def test_the_command_accounts_for_a_model(cli):
    arguments = "simulate", "csl", "--model", "spd-wl+walks:4", "--protocol", "hash"
    document = json.loads(cli(*arguments, "--json").out)
    assert [stage["name"] for stage in document["stages"]][:2] == ["walks:4", "G' of spd-wl"]
    assert (document["edges"], document["protocols"][0]["correct"]) == (41 * 20, True)
    assert "polynomial of degree 2" in cli(*arguments).out
