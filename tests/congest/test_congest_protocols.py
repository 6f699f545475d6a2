import random
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tellapart as ta
from tellapart import congest
from tellapart.congest.simulation import make_request
from tellapart.congest.topology import network_of
from tests import plain
from tests.congest.naive_congest import is_wl_step, naive_run, networks, types_of

ON_A_TREE = ("tree", "hash-rank")
RANDOMIZED = ("biased-hash", "hash", "hash-rank")
every_protocol = pytest.mark.parametrize("protocol", congest.PROTOCOLS)


def draw_case(data, protocol, max_nodes):
    graph = data.draw(networks(connected=protocol in ON_A_TREE, max_nodes=max_nodes))
    color = st.integers(0, data.draw(st.sampled_from([0, 1, 3, 40])))
    return graph, data.draw(st.lists(color, min_size=graph.num_nodes, max_size=graph.num_nodes))


@every_protocol
@given(st.data(), st.integers(1, 3), st.integers(1, 4) | st.integers(1, 70), st.integers(1, 3))
def test_a_correct_step_within_the_limit_and_the_planned_bound(
    protocol, data, width, precision, iterations
):
    graph, colors = draw_case(data, protocol, 12)
    options = {"width": width, "precision": precision, "colors": colors, "iterations": iterations}
    options["seed"] = data.draw(st.integers(0, 1000))
    result = congest.simulate_wl(graph, protocol, trace=True, **options)
    assert all(is_wl_step(graph, *step) for step in pairwise(result.history.tolist()))
    assert result.history.shape == (iterations + 1, graph.num_nodes)
    assert 0 <= result.colors.min() <= result.colors.max() < result.num_colors
    longest = max((len(message.bits) for message in result.run.trace), default=0)
    assert longest == result.max_edge_bits <= width * precision
    need = congest.plan(graph, **options).needs[protocol]
    assert result.rounds <= result.bound == need.depth
    assert (result.num_colors, result.random_bits > 0) == (need.num_colors, protocol in RANDOMIZED)
    assert need.random_bits <= result.random_bits + 2 * iterations
    if protocol in ("hash", "biased-hash"):
        assert result.rounds == (result.bound if graph.num_edges else 0)


@every_protocol
@settings(max_examples=15)
@given(st.data(), st.integers(1, 9), st.integers(1, 2))
def test_the_transcript_is_that_of_an_engine_that_plays_every_round(
    protocol, data, bandwidth, iterations
):
    graph, colors = draw_case(data, protocol, 6)
    request = make_request(colors, 1, bandwidth, iterations, 0.01, None, 3)
    prepared = congest.PROTOCOLS[protocol](graph, request).prepare(colors)
    outputs, trace = naive_run(prepared.graph, prepared.program, bandwidth, prepared.inputs, 3)
    options = {"colors": colors, "iterations": iterations, "failure_probability": 0.01, "seed": 3}
    result = congest.simulate_wl(
        graph, protocol, width=1, precision=bandwidth, trace=True, **options
    )
    assert (result.run.outputs, result.run.trace) == (outputs, trace)


def test_golden_path():
    result = congest.simulate_wl(nx.path_graph(5), "tree", width=1, precision=8, num_colors=5)
    assert (result.colors.tolist(), result.bound) == ([0, 2, 2, 2, 0], 24)


@pytest.mark.parametrize("size", [2, 3, 7, 16, 17, 33, 69])
def test_error_free_protocols_give_the_stated_ranks(size):
    graph = ta.as_graphs(nx.connected_watts_strogatz_graph(size, 2, 0.5, seed=size))
    colors = random.Random(size).choices(range(2), k=size)
    types = types_of(graph, colors)
    padded = [(*each, *[size] * (size - len(each))) for each in types]
    found = {
        name: congest.simulate_wl(graph, name, width=2, precision=8, colors=colors).colors.tolist()
        for name in ("tree", "virtual-node", "virtual-edges")
    }
    assert found["tree"] == found["virtual-node"] == [sum(t < own for t in types) for own in types]
    assert found["virtual-edges"] == [sorted(set(padded)).index(own) for own in padded]


@pytest.mark.parametrize("protocol", RANDOMIZED)
def test_randomized_protocols_fail_sometimes_and_no_more_often_than_allowed(protocol):
    graph, colors, seeds = plain.build(plain.path(6)), range(6), 300
    options = {"width": 1, "precision": 64, "colors": colors, "failure_probability": 0.5}
    results = [congest.simulate_wl(graph, protocol, seed=seed, **options) for seed in range(seeds)]
    failures = [not is_wl_step(graph, colors, result.colors) for result in results]
    assert 0 < sum(failures) <= 0.5 * seeds
    assert not results[failures.index(True)].check()
    assert results[failures.index(False)].check()


@every_protocol
def test_iterations_match_refinement_and_start_from_the_labels(protocol):
    graph = plain.build(plain.undirected(9, pairwise(range(9)), "baaaaaaaa"))
    result = congest.simulate_wl(graph, protocol, width=1, precision=16, iterations=3)
    assert plain.partition(result.colors) == plain.partition(ta.refine(graph, depth=3).node_colors)


@every_protocol
def test_tiny_graphs_cost_nothing(protocol):
    for size in (0, 1):
        result = congest.simulate_wl(nx.empty_graph(size), protocol, width=1, precision=1)
        assert (len(result.colors), result.rounds) == (size, 0)


@every_protocol
def test_components_share_one_color_space_or_are_refused(protocol):
    graphs = [nx.path_graph(3), nx.star_graph(3)]
    if protocol in ON_A_TREE:
        with pytest.raises(ta.InputError, match=r"needs a connected graph.*largest_component"):
            congest.simulate_wl(graphs, protocol, width=1, precision=8)
    else:
        result = congest.simulate_wl(graphs, protocol, width=1, precision=8)
        assert plain.partition(result.colors) == [0, 1, 0, 2, 0, 0, 0]


@every_protocol
def test_colors_may_pass_64_bits(protocol):
    colors = [2**80, 0, 2**80, 2**80 + 1]
    result = congest.simulate_wl(
        nx.path_graph(4), protocol, width=4, precision=8, colors=colors, failure_probability=1e-25
    )
    assert result.check()
    assert is_wl_step(result.graph, colors, result.colors)


def test_a_budget_tells_a_central_sort_from_a_shared_one():
    graph, options = nx.cycle_graph(64), {"width": 1, "precision": 32, "budget": "n"}
    assert congest.simulate_wl(graph, "virtual-edges", **options).run.max_work <= 64
    with pytest.raises(congest.BudgetError, match="node 64"):
        congest.simulate_wl(graph, "virtual-node", **options)


def test_a_program_of_ones_own_is_checked_like_the_others():
    def degree(node):
        yield node.sleep(0)
        return node.degree

    options = {"width": 1, "precision": 1}
    assert congest.simulate_wl(nx.path_graph(4), degree, **options).check()
    assert not congest.simulate_wl(nx.path_graph(4), degree, colors=[1, 0, 0, 0], **options).check()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"protocol": "three"}, "did you mean 'tree'"),
        ({"protocol": "hash", "num_colors": 100}, "at least 13,500,000 colors"),
        ({"num_colors": 2}, "at least 3 colors"),
        ({"colors": [0, 1, 5], "num_colors": 5}, "at least 6 colors"),
        ({"colors": [0, 1]}, "each of the 3 nodes"),
        ({"colors": [0, 1, -1]}, "a color must be"),
        ({"colors": np.array([0.5, 1, 1])}, "a color must be"),
        ({"failure_probability": 0}, "failure_probability"),
        ({"failure_probability": float("nan")}, "failure_probability"),
        ({"iterations": 0}, "iterations"),
        ({"graph": nx.Graph([(0, 0), (0, 1)])}, "loops.*underlying"),
    ],
)
def test_bad_arguments_are_refused(options, message):
    usual = {"graph": nx.path_graph(3), "protocol": "tree", "width": 1, "precision": 8}
    with pytest.raises(ta.InputError, match=message):
        congest.simulate_wl(**usual | options)


@pytest.mark.parametrize("protocol", ["tree", "virtual-edges"])
def test_a_hopeless_run_is_refused_before_it_starts(protocol):
    graph = network_of(10**6, np.arange(10**6 - 1), np.arange(1, 10**6))
    with pytest.raises(ta.LimitError, match="planner"):
        congest.simulate_wl(graph, protocol, width=1, precision=8)


@pytest.mark.parametrize("values", [{3, 1, 2}, np.array(3)])
def test_values_without_an_order_of_nodes_are_refused(values):
    path, byte = nx.path_graph(3), {"width": 1, "precision": 8}
    with pytest.raises(ta.InputError, match="each of the 3 nodes, in order"):
        ta.congest.simulate_wl(path, "tree", colors=values, **byte)
    with pytest.raises(ta.InputError, match="each of the 3 nodes, in order"):
        ta.congest.run(path, ta.congest.flood, inputs=values, **byte)
