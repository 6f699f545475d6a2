import json

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tellapart as ta
from tellapart import congest
from tellapart.congest import bounds
from tests import plain


def test_one_layer_needs_exactly_the_planned_bits():
    graph, options = nx.petersen_graph(), {"failure_probability": 0.01, "iterations": 3}
    bits = congest.plan(graph, width=1, precision=1, **options).one_layer_bits
    rounds = [
        congest.simulate_wl(graph, "hash", width=1, precision=precision, **options).rounds
        for precision in (bits, bits - 1)
    ]
    assert (bits, rounds) == (16, [3, 6])


def test_a_plan_says_why_a_protocol_does_not_apply():
    needs = congest.plan(plain.build(plain.cycles(3, 3)), width=1, precision=8, num_colors=6).needs
    assert [name for name, need in needs.items() if need.depth] == ["virtual-node", "virtual-edges"]
    assert "connected" in needs["tree"].unavailable
    assert "54,000,000 colors" in needs["hash"].unavailable


def test_large_graphs_get_an_estimate_near_the_routed_depth():
    routed, estimated = (
        congest.plan(nx.cycle_graph(size), width=1, precision=64).needs["virtual-edges"]
        for size in (1000, 5000)
    )
    assert (routed.estimated, estimated.estimated) == (False, True)
    shape = bounds.Shape(1000, 1000, 2, 0)
    guess = bounds.virtual_edge_rounds(shape, 1000, bounds.typical_slots(1000), 64)
    assert guess == pytest.approx(routed.depth, rel=0.15)


def test_lower_bounds_come_from_gadgets_no_larger_than_the_graph():
    options = {"width": 1, "precision": 8}
    result = congest.plan(nx.gnm_random_graph(146, 655, seed=0), **options)
    fitting = [
        bounds.equality_rounds(length, rows, 146, 8)
        for length in range(1, 40)
        for rows in range(1, 80)
        if 4 * length + 2 * rows + 2 <= 146 and 2 * rows * (length + 1) + 4 * length - 1 <= 655
    ]
    least = {bound.theorem: bound.least for bound in result.lower_bounds}
    assert least[2] == max(fitting) == 12
    assert least[7] == congest.PairsGadget(24).least_rounds(**options)
    assert all(bound.statement.startswith("On some graph") for bound in result.lower_bounds)
    json.dumps(result.to_dict())


def test_the_bound_on_random_bits_is_for_one_step_of_hash():
    options = {"width": 1, "precision": 32}
    result = congest.plan(nx.cycle_graph(5002), failure_probability=0.01, iterations=8, **options)
    need, bound = result.needs["hash"], result.lower_bounds[-1]
    gadget = congest.StarGadget(2500, need.num_colors)
    least = gadget.least_random_bits(depth=need.depth // 8, failure_probability=0.01 / 8, **options)
    assert (bound.theorem, bound.least) == (6, least)
    assert "no virtual node or edge" in bound.statement


@given(plain.graph_lists(), st.integers(1, 12))
def test_capacity_is_the_worst_plan_of_the_underlying_graphs(drawn, precision):
    graphs = plain.build(*drawn)
    result = congest.capacity(graphs, width=1, precision=precision)
    plans = {
        index: congest.plan(graph, width=1, precision=precision)
        for index, graph in enumerate(congest.underlying(graphs))
        if graph.num_nodes
    }
    for name, worst in (("tree", result.tree), ("virtual-node", result.virtual_node)):
        depths = {k: plan.needs[name].depth for k, plan in plans.items() if plan.needs[name].depth}
        assert (worst and worst.depth) == max(depths.values(), default=None)
        assert worst is None or depths[worst.graph] == worst.depth
    assert result.disconnected == sum(plan.needs["tree"].depth is None for plan in plans.values())
    assert result.one_layer_bits == max([21, *(plan.one_layer_bits for plan in plans.values())])
    assert not plans or ("underlying" in result.sentences()[-1]) == result.simplified
    json.dumps(result.to_dict())


def test_the_risk_of_one_layer_is_theorem_4_read_backwards():
    result = congest.capacity(ta.read("csl"), width=2, precision=8)
    assert result.failure_probability == 3 * 41**2 / 2**17
    assert (result.one_layer, result.set_failure_probability) == (False, 1.0)
    options = {"width": 2, "precision": 8, "failure_probability": result.failure_probability}
    assert congest.simulate_wl(ta.read("csl")[0], "hash", **options).rounds == 1
    assert congest.capacity(nx.path_graph(2), width=512, precision=32).failure_probability > 0


def test_a_set_without_a_connected_graph_gets_the_depth_of_its_largest_component():
    result = congest.capacity(
        nx.Graph([(0, 1), *nx.path_graph("abcde").edges]), width=1, precision=8
    )
    assert (result.tree, result.disconnected, result.component_tree) == (None, 1, 24)
    assert "largest component alone it takes up to 24 layers" in " ".join(result.sentences())
