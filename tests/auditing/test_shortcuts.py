import networkx as nx
import numpy as np
import pytest

import tellapart as ta


def shortcuts(report):
    return {f.details["step"]: f.details for f in report.findings if f.kind == "shortcut"}


def test_resistance_is_a_zero_hop_shortcut_for_bridges():
    found = shortcuts(ta.audit("random-graphs", "bridges"))["resistance"]
    assert (found["radius"], found["accuracy"], found["accuracy_without"]) == (0, 1, 0.5)
    assert (found["step_cost"], found["task_cost"]) == ("polynomial of degree 3", "linear")
    assert "1 if resistance > 0." in found["rule"]


def test_pair_resistance_is_a_one_hop_shortcut_for_cut_vertices():
    found = shortcuts(ta.audit("random-graphs", "cut-vertices"))["pair-resistance"]
    assert (found["radius"], found["accuracy"]) == (1, 1)
    assert "R(s,u) + R(u,t) - R(s,t)" in found["rule"]


def test_walks_are_a_shortcut_for_triangles_only_where_the_probe_cannot_see_them():
    found = shortcuts(ta.audit("random-graphs", "triangles"))
    assert found["walks:4"]["radius"] == 0
    assert all(details["radius"] == 0 for details in found.values())


def test_a_users_step_that_leaks_the_target_is_flagged_unless_the_input_does_too():
    graph = nx.gnm_random_graph(300, 600, seed=0)
    targets = np.random.default_rng(0).integers(2, size=300)
    model = ta.Model("wl", [ta.models.NodeStep("leak", lambda graphs: targets)])
    assert shortcuts(ta.audit(graph, targets, models=model))["leak"]["radius"] == 0
    nx.set_node_attributes(graph, dict(enumerate(targets)), "answer")
    assert not shortcuts(ta.audit(ta.as_graphs(graph, node_attr="answer"), targets, models=model))


@pytest.mark.parametrize("size", [12, 48, 200])
def test_random_targets_are_never_flagged_even_with_unique_features(size):
    graphs = ta.as_graphs(nx.gnm_random_graph(size, 3 * size, seed=size))
    unique = ta.Model("wl", [ta.models.NodeStep("id", lambda each: np.arange(each.num_nodes))])
    for seed in range(50):
        targets = np.random.default_rng(seed).integers(2, size=size)
        report = ta.audit(graphs, targets, models=[unique, "wl+walks:6+resistance"], seed=seed)
        assert not shortcuts(report)
        assert ("shortcuts" in report.skipped) <= (size < 200)
