"""Built-in steps, and the steps and tests that users write."""

from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings

import tellapart as ta
from tellapart.graphs.labels import Labels
from tellapart.models import DistanceTest, EdgeStep, GraphStep, Neighborhoods, NodeStep, NodeTest
from tests import plain
from tests.models import naive_ladder as naive
from tests.plain import Plain, build, partition
from tests.refinement import naive_wl

STEPS = ["walks:4", "rwse:4", "cycles:5", "cliques:4", "resistance", "pair-resistance"]


def step(name):
    return ta.Model("wl", [name]).steps[0]


def with_node_values(graph, values):
    return Plain(tuple(zip(graph.labels, values, strict=True)), graph.arcs)


def with_resistances(graph):
    table = naive.resistances(graph)
    return Plain(graph.labels, tuple((u, v, (x, table[u, v])) for u, v, x in graph.arcs))


def assert_same_classes(model, drawn, built, depth=None):
    graphs = build(*drawn)
    coloring = ta.refine(graphs, model, depth)
    colors = iter(naive_wl.node_colors(built, depth))
    own = [[next(colors) for _ in b.labels][: len(g)] for g, b in zip(drawn, built, strict=True)]
    assert partition(coloring.node_colors) == partition([c for row in own for c in row])
    assert partition(coloring.graph_colors) == naive_wl.graph_colors(built, depth)
    assert partition(ta.fingerprint(graphs, model, depth)) == naive_wl.graph_colors(built, depth)
    if depth is not None:
        hashes = ta.node_fingerprint(graphs, model, depth=depth)
        assert partition(hashes) == partition(coloring.node_colors)


@pytest.mark.parametrize("name", ["walks", "rwse"])
@settings(max_examples=30)
@given(plain.graph_lists(max_nodes=5))
def test_walk_steps(name, drawn):
    def walks(graph):
        matrix = np.zeros((len(graph),) * 2, object)
        for u, v, _ in graph.arcs:
            matrix[u, v] += 1
        for row in matrix if name == "rwse" else ():
            row *= Fraction(1, sum(row) or 1)
        return zip(*(np.linalg.matrix_power(matrix, k).diagonal() for k in (1, 2, 3)), strict=True)

    built = [with_node_values(graph, walks(graph)) for graph in drawn]
    assert_same_classes(f"wl+{name}:3", drawn, built, 0)


@settings(max_examples=30)
@given(plain.graph_lists(max_nodes=5, directed=False))
def test_resistance_step(drawn):
    assert_same_classes("wl+resistance", drawn, list(map(with_resistances, drawn)), 1)


@settings(max_examples=30)
@given(plain.graph_lists(max_nodes=6, directed=False))
def test_pair_resistance_step(drawn):
    built, expected = [], []
    for first, graph in zip(build(*drawn).node_offsets, drawn, strict=False):
        r, nodes = naive.resistances(graph), range(len(graph))
        near = [sorted({b for a, b, _ in graph.arcs if a == u != b}) for u in nodes]
        rows = [
            [[(r[s, t], r[s, u], r[u, t], t in near[s]) for t in near[u]] for s in near[u]]
            for u in nodes
        ]
        values = [naive.bag(map(naive.bag, table)) for table in rows]
        built.append(with_node_values(with_resistances(graph), values))
        expected += [(first + u, *row) for u in nodes for line in rows[u] for row in line]
    for depth in (0, 1):
        assert_same_classes("wl+pair-resistance", drawn, built, depth)
    graphs, part = build(*drawn), step("pair-resistance")
    rows = Neighborhoods.of(graphs)
    found = np.column_stack([rows.centers, part.values(graphs), rows.adjacent])
    np.testing.assert_allclose(found, np.array(expected, float).reshape(-1, 5))
    assert partition(map(tuple, part.keys(graphs))) == partition(row[1:4] for row in expected)


@settings(max_examples=30)
@given(plain.graph_lists())
def test_virtual_node_step(drawn):
    def joined(graph):
        spokes = [(u, len(graph), 0) for u in range(len(graph))]
        return Plain((*graph.labels, 0), (*graph.arcs, *spokes, *((v, u, x) for u, v, x in spokes)))

    for depth in (2, None):
        assert_same_classes("wl+virtual-node", drawn, list(map(joined, drawn)), depth)


def test_virtual_nodes_keep_graphs_apart():
    built = step("virtual-node").apply(build(plain.path(2), plain.path(2)))
    assert (len(built), built.num_nodes, built.num_edges, built.directed) == (2, 6, 6, False)


def test_pairs_are_named_by_the_original_nodes():
    coloring = ta.refine(build(plain.cycles(6), plain.cycles(6)), "2-fwl+virtual-node")
    assert partition(coloring.pair_colors([(0, 2), (0, 3), (9, 6), (6, 10)])) == [0, 1, 1, 0]


def test_substructure_steps():
    pair = ta.generators.hard_pairs()["decalin", "bicyclopentyl"]
    assert [ta.compare(*pair, f"wl+cycles:{k}").distinguished for k in (4, 5)] == [False, True]
    assert step("cliques:4").values(ta.generators.rook())[0].tolist() == [6, 2]


def test_csl_classes():
    counts = [ta.refine("csl", f"wl+walks:{k}").graph_colors.max() + 1 for k in range(2, 9)]
    assert counts == [1, 2, 3, 5, 6, 9, 10]
    assert ta.refine("csl", "wl+walks:8").exact
    walks = ta.refine("csl", "wl+rwse:20")
    assert (walks.graph_colors.max() + 1, walks.exact) == (10, False)
    assert walks.error_bound < 2**-40


@pytest.mark.parametrize("name", [*STEPS, "virtual-node", "virtual-node+resistance+walks:3"])
def test_fingerprints_ignore_the_batch_and_the_form_of_labels(name):
    graph = nx.wheel_graph(5)
    for node in graph:
        graph.nodes[node]["x"] = (node % 2, 7)
    as_tuples = ta.as_graphs(graph, node_attr="x")
    rows = Labels.of(np.array([(node % 2, 7) for node in graph]))
    as_rows = ta.GraphSet(as_tuples.node_offsets, as_tuples.arcs, rows)
    other = build(plain.undirected(70, [(0, v, "x") for v in range(1, 70)], ["a"] * 70))
    sets = [as_tuples, as_rows, [other, as_rows]]
    assert len({ta.fingerprint(graphs, f"wl+{name}")[-1] for graphs in sets}) == 1


def test_steps_declare_their_cost_class_and_radius():
    declared = {s.name: (str(s.cost_class), s.radius) for s in map(step, [*STEPS, "virtual-node"])}
    assert declared == {
        "walks:4": ("polynomial of degree 2", 2),
        "rwse:4": ("polynomial of degree 2", 3),
        "cycles:5": ("#P-hard in general", 2),
        "cliques:4": ("#P-hard in general", 1),
        "resistance": ("polynomial of degree 3", None),
        "pair-resistance": ("polynomial of degree 3", None),
        "virtual-node": ("linear", 0),
    }


def test_node_step_labels_compare_by_value():
    values = NodeStep("values", lambda graphs: [0.0, -0.0, 0, "0", np.nan, float("nan")])
    graph = build(plain.cycles(6))
    assert partition(ta.refine(graph, ta.Model() + values, 0).node_colors) == [0, 0, 0, 1, 2, 2]
    assert partition(values.keys(graph)[:, 0]) == [0, 0, 0, 1, 2, 2]
    assert values.values(graph) is None
    halves = NodeStep("halves", lambda graphs: [Fraction(u, 2) for u in range(6)])
    assert halves.values(graph).tolist() == [[u / 2] for u in range(6)]


@settings(max_examples=30)
@given(plain.graph_lists())
def test_edge_step_labels_reach_both_arcs_of_their_edge(drawn):
    graphs = build(*drawn)
    built = EdgeStep("row", lambda graphs: np.arange(graphs.num_edges)).apply(graphs)
    assert built.directed == graphs.directed
    ends = zip(built.arcs.tails().tolist(), built.arcs.indices.tolist(), strict=True)
    values = built.arcs.labels.values()
    old = graphs.arcs.labels or Labels.default(len(graphs.arcs))
    for (u, v), code in zip(ends, built.arcs.codes, strict=True):
        label, row = values[code]
        assert {u, v} == set(graphs.edges[row].tolist())
        assert label == old.values()[old.codes[graphs.edge_arcs[row]]]


def test_graph_step_may_add_nodes():
    def subdivided(graphs):
        for graph in graphs:
            size, built = graph.num_nodes, nx.empty_graph(graph.num_nodes)
            built.add_edges_from((u, size + row) for row, e in enumerate(graph.edges) for u in e)
            yield built

    model = ta.Model("wl", [GraphStep("subdivided", subdivided)])
    coloring = ta.refine(build(plain.path(3), plain.path(2)), model)
    assert partition(coloring.node_colors) == [0, 1, 0, 2, 2]
    assert (str(model), str(model.change)) == ("wl+subdivided", "architecture")


@settings(max_examples=25)
@given(plain.graph_lists(max_nodes=5))
def test_a_distance_of_the_users(drawn):
    model = ta.Model(DistanceTest("hops", ta.distances))
    expected = naive.run(drawn, "spd-wl")
    assert partition(ta.refine(build(*drawn), model).node_colors) == expected[0]
    assert partition(ta.fingerprint(build(*drawn), model)) == expected[1]
    assert partition(ta.refine(model.auxiliary_graph(build(*drawn))).graph_colors) == expected[1]


def test_a_test_of_the_users():
    model = ta.Model(NodeTest("triangles", lambda graphs: ta.closed_walks(graphs, 3)[:, 3]))
    assert ta.compare("prism", "k33", model).depth == 0
    assert not ta.compare("decalin", "bicyclopentyl", model).distinguished
    assert len(set(ta.fingerprint("csl", model))) == 2


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (ta.Model() + NodeStep("short", lambda graphs: [1]), "short returned 1 values for 6 nodes"),
        (ta.Model() + NodeStep("none", lambda graphs: None), "none must return a sequence"),
        (ta.Model() + EdgeStep("map", lambda graphs: {}), "map must return a sequence"),
        (ta.Model() + GraphStep("less", lambda graphs: nx.path_graph(2)), "own nodes first"),
        (ta.Model(DistanceTest("flat", lambda graph: [1] * 36)), "6 x 6 distances"),
    ],
)
def test_bad_results_of_users_functions(model, message):
    with pytest.raises(ta.InputError, match=message):
        ta.refine("prism", model)


def test_pair_resistance_in_chunks(monkeypatch):
    expected = ta.fingerprint(["decalin", "petersen"], "wl+pair-resistance")
    monkeypatch.setattr("tellapart.models.steps.even_chunks", lambda n, cost: [(0, 7), (7, n)])
    assert (ta.fingerprint(["decalin", "petersen"], "wl+pair-resistance") == expected).all()
