import networkx as nx
import numpy as np
import pytest

import tellapart as ta
from tellapart.graphs.building import concatenate
from tests import plain
from tests.plain import build


def scores(report):
    return {trial.model: trial.bound.best for trial in report.models if trial.bound}


def test_csl_needs_walks_of_length_eight():
    report = ta.audit("csl")
    walks = [scores(report)[f"wl+walks:{length}"] for length in range(3, 9)]
    assert (scores(report)["wl"], walks) == (0.1, [0.2, 0.3, 0.5, 0.6, 0.9, 1.0])
    assert report.recommendation == "wl+walks:8"
    costs = [trial.cost for trial in report.models if trial.bound]
    assert costs == sorted(costs)
    assert "2-fwl" in [trial.model for trial in report.models if trial.skipped]


def test_running_on_colliding_classes_alone_equals_running_on_all():
    graphs = ta.as_graphs(nx.graph_atlas_g()[1:])
    names = ["wl+walks:3", "wl+cycles:5", "wl+resistance", "spd-wl", "ego-wl:1", "2-fwl", "iso"]
    for task, colors in (("graph", "graph_colors"), ("node", "node_colors")):
        report = ta.audit(graphs, task=task, models=names)
        expected = {m: getattr(ta.refine(graphs, m), colors).max() + 1 for m in ["wl", *names]}
        assert {trial.model: trial.bound.classes for trial in report.models} == expected
        assert report.recommendation != "iso"


def test_two_fixes_are_combined_when_neither_is_enough():
    # Only cliques part the strongly regular pair; only a long walk parts the two cycle sets.
    long_cycles = build(plain.cycles(22), plain.cycles(11, 11))
    report = ta.audit(concatenate([ta.read("shrikhande"), ta.read("rook"), long_cycles]), range(4))
    assert report.recommendation == "wl+cliques:4+walks:11"
    assert scores(report)[report.recommendation] == 1


def test_a_budget_skips_models_and_says_so():
    report = ta.audit("csl", budget=0)
    assert (report.recommendation, scores(report)) == ("wl", {"wl": 0.1})
    assert all("budget" in trial.skipped for trial in report.models[1:])
    assert "No stronger model was tried." in report.verdict
    tried = ta.audit("csl", models="wl+walks:2")
    assert "None of the models that were tried does better." in tried.verdict


def test_a_model_that_cannot_run_is_skipped_with_its_reason():
    rings = [nx.cycle_graph(6, nx.DiGraph), nx.disjoint_union(*2 * [nx.cycle_graph(3, nx.DiGraph)])]
    report = ta.audit(rings, [0, 1], models="wl+resistance")
    skipped = {trial.model: trial.skipped for trial in report.models}
    assert "directed" in skipped["wl+resistance"]


def test_a_users_own_step_competes():
    def component_sizes(graphs):
        labels = ta.distances(graphs, "each")
        return np.concatenate([np.isfinite(matrix).sum(axis=1) for matrix in labels])

    mine = ta.Model("wl", [ta.models.NodeStep("component-size", component_sizes)])
    report = ta.audit(build(plain.cycles(6), plain.cycles(3, 3)), [0, 1], models=[mine, "2-fwl"])
    assert (report.recommendation, report.code) == ("wl+component-size", None)


def test_exp_is_fixed(data):
    report = ta.audit(data / "exp/EXP/GRAPHSAT.txt")
    assert (report.stable.best, scores(report)[report.recommendation]) == (0.5, 1)


@pytest.mark.parametrize("model", [None, "wl+resistance", "spd-wl", "marked-wl", "2-fwl"])
def test_the_printed_code_applies_the_fix(model):
    utils = pytest.importorskip("torch_geometric.utils")
    graphs = [nx.cycle_graph(6), nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3))]
    dataset = [utils.from_networkx(graph) for graph in (*graphs, graphs[0])]
    names = {}
    exec(ta.audit(dataset, [0, 1, 0], models=model).code, names)
    for fixed in (map(names["transform"], dataset), names["transform"].apply_to(dataset)):
        assert plain.partition(ta.refine(list(fixed)).graph_colors) == [0, 1, 0]
