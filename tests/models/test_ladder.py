"""Every test above 1-WL against its plain restatement."""

from unittest import mock

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tellapart as ta
from tellapart.models import subgraph_wl
from tellapart.models.tuple_wl import DenseTest
from tellapart.refinement import batches, representatives, rules, stability, tuples
from tellapart.refinement.request import Request
from tests import plain
from tests.models import naive_ladder as naive
from tests.plain import build, partition
from tests.refinement.lifts import lifts
from tests.refinement.naive_wl import isomorphism_classes

SIZES = {
    "spd-wl": 7,
    "rd-wl": 6,
    "marked-wl": 7,
    "deleted-wl": 7,
    "ego-wl:1": 7,
    "ego-wl:2": 7,
    "2-wl": 6,
    "3-wl": 4,
    "2-fwl": 6,
    "3-fwl": 4,
    "4-fwl": 3,
}
each_test = pytest.mark.parametrize("name", SIZES)
depths = st.sampled_from([None, None, 0, 1, 2, 3, 4, 5, 40])


def draw_graphs(data, name):
    """A few graphs, often of one size, since all of these tests can count nodes."""
    most = data.draw(st.integers(0, SIZES[name]))
    least = data.draw(st.sampled_from([0, most, most]))
    return data.draw(plain.graph_lists(max_nodes=most, min_nodes=least, directed=name != "rd-wl"))


def refines(fine, coarse):
    return len(set(zip(fine, coarse, strict=True))) == len(set(fine))


@each_test
@settings(max_examples=30)
@given(data=st.data(), depth=depths, direction=st.sampled_from(["both", "incoming"]))
def test_colors_and_fingerprints_match_joint_rounds(name, data, depth, direction):
    drawn = draw_graphs(data, name)
    graphs = build(*drawn)
    nodes, classes, pairs = naive.run(drawn, name, depth, direction)
    coloring = ta.refine(graphs, name, depth, direction=direction)
    assert partition(coloring.node_colors) == nodes
    assert partition(coloring.graph_colors) == classes
    assert coloring.error_bound < 2**-40
    assert refines(nodes, ta.refine(graphs, "wl", depth, direction=direction).node_colors)

    listed = naive.pairs_of(drawn)
    if not graphs.directed:
        of = dict(zip(listed, pairs, strict=True))
        pairs = partition([frozenset([of[g, u, v], of[g, v, u]]) for g, u, v in listed])
    ends = [(graphs.node_offsets[g] + u, graphs.node_offsets[g] + v) for g, u, v in listed]
    assert partition(coloring.pair_colors(ends)) == pairs

    hashes = ta.fingerprint(graphs, name, depth, direction=direction)
    assert partition(hashes) == classes
    assert ta.fingerprint(build(drawn[0]), name, depth, direction=direction)[0] == hashes[-1]
    if depth is None:
        again = ta.refine(graphs, name, coloring.depth, direction=direction)
        assert partition(again.graph_colors) == classes
    else:
        assert (
            partition(ta.node_fingerprint(graphs, name, depth=depth, direction=direction)) == nodes
        )


@pytest.mark.parametrize("name", ["marked-wl", "deleted-wl", "ego-wl:3"])
@settings(max_examples=25)
@given(
    drawn=plain.graph_lists(max_nodes=9) | lifts(),
    depth=depths,
    direction=st.sampled_from(["both", "incoming"]),
    plain_rounds=st.integers(1, 3),
    batch=st.sampled_from([1, 30, 10**6]),
)
def test_the_engine_finishes_deep_subgraphs(name, drawn, depth, direction, plain_rounds, batch):
    graphs = build(*drawn)
    pairs = [np.add((u, v), graphs.node_offsets[g]) for g, u, v in naive.pairs_of(drawn)]

    def run(depth):
        coloring = ta.refine(graphs, name, depth, direction=direction)
        colors = coloring.node_colors, coloring.graph_colors, coloring.pair_colors(pairs)
        return coloring, list(map(partition, colors))

    with (
        mock.patch.object(subgraph_wl, "PLAIN_ROUNDS", plain_rounds),
        mock.patch.object(representatives, "_BATCH_SIZE", batch),
    ):
        coloring, found = run(depth)
    hashed, expected = run(depth)
    assert found == expected
    assert coloring.depth <= hashed.depth
    assert found[:2] == run(coloring.depth)[1][:2]
    assert not coloring.stable or found[:2] == run(None)[1][:2]


@given(drawn=plain.graph_lists(max_nodes=9) | lifts())
def test_stable_2_wl_from_1_wl_equals_its_rounds(drawn):
    graphs, test, request = build(*drawn), ta.Model("2-wl").test, Request(None, "both", 0)
    pairs = [np.add((u, v), graphs.node_offsets[g]) for g, u, v in naive.pairs_of(drawn)]
    pairs = np.array(pairs, np.int64).reshape(-1, 2)
    found, expected = (
        (*map(partition, (c.nodes(), c.graphs(), c.pairs(pairs))), c.depth, c.stable)
        for c in (test.colors(graphs, request), DenseTest.colors(test, graphs, request))
    )
    assert found == expected


def test_deep_subgraphs_that_differ_add_no_rounds_to_the_depth():
    graphs = build(plain.cycles(100, 104), plain.cycles(102, 102))
    coloring = ta.refine(graphs, "marked-wl")
    # In the longest cycle, the node opposite the mark is alone in its class after 51 rounds,
    # but for the other cycle, from which the next round parts it.
    assert (coloring.depth, coloring.stable) == (52, True)


def test_long_paths_take_quadratic_work_unless_fingerprints_are_wanted():
    path = build(plain.path(1000))
    with ta.limits(work=1e9):
        coloring = ta.refine(path, "deleted-wl")
        assert (coloring.depth, coloring.stable, coloring.node_colors.max()) == (499, True, 499)
        with pytest.raises(ta.LimitError, match="give a low depth, or use refine"):
            ta.fingerprint(path, "deleted-wl")


@pytest.mark.parametrize("name", [name for name in SIZES if name != "4-fwl"])
@settings(max_examples=12)
@given(data=st.data())
def test_wl_on_the_auxiliary_graph_gives_the_same_classes(name, data):
    graphs = build(*draw_graphs(data, name))
    built = ta.Model(name).auxiliary_graph(graphs)
    assert partition(ta.refine(built).graph_colors) == partition(
        ta.refine(graphs, name).graph_colors
    )


GOLDEN = {
    "wl": "-----",
    "2-wl": "-----",
    "spd-wl": "Y-Y--",
    "rd-wl": "YYYY-",
    "ego-wl:1": "YY---",
    "marked-wl": "YYYY-",
    "deleted-wl": "YYYY-",
    "3-wl": "YYYY-",
    "2-fwl": "YYYY-",
    "3-fwl": "YYYYY",
    "4-wl": "YYYYY",
    "iso": "YYYYY",
}


@pytest.mark.parametrize("name", GOLDEN)
def test_golden_table(name):
    for pair, mark in zip(ta.generators.hard_pairs().values(), GOLDEN[name], strict=True):
        ways = [ta.refine(pair, name).graph_colors, ta.fingerprint(pair, name)]
        if name != "iso" and (name != "4-wl" or pair.num_nodes < 30):
            ways.append(ta.refine(ta.Model(name).auxiliary_graph(pair)).graph_colors)
        assert [bool(a != b) for a, b in ways] == [mark == "Y"] * len(ways)
        assert ta.compare(*pair, name).distinguished == (mark == "Y")


@settings(max_examples=25)
@given(size=st.integers(6, 10), degree=st.integers(2, 4), seed=st.integers(0, 2**16))
def test_order_among_tests(size, degree, seed):
    size += size * degree % 2
    graphs = ta.as_graphs([nx.random_regular_graph(degree, size, seed + k) for k in range(8)])
    lower = ["spd-wl", "deleted-wl", "ego-wl:1", "ego-wl:2"]
    middle = ["marked-wl", "rd-wl", "wl+walks:10", "wl+rwse:10", "wl+resistance"]
    names = ["wl", "2-wl", *lower, *middle, "2-fwl", "3-wl", "3-fwl", "4-wl", "iso"]
    classes = {name: partition(ta.refine(graphs, name).graph_colors) for name in names}
    assert all(refines(classes["marked-wl"], classes[name]) for name in lower)
    assert all(refines(classes["2-fwl"], classes[name]) for name in middle)
    assert all(refines(classes[name], classes["wl"]) for name in names)
    assert all(refines(classes["iso"], classes[name]) for name in names)
    assert refines(classes["3-fwl"], classes["2-fwl"])
    for oblivious, folklore in [("2-wl", "wl"), ("3-wl", "2-fwl"), ("4-wl", "3-fwl")]:
        assert classes[oblivious] == classes[folklore]


def test_subgraph_tests_keep_what_wl_separates():
    lone = plain.undirected(2, [])
    assert ta.compare(build(plain.path(2)), build(lone), "deleted-wl").distinguished
    uneven = plain.undirected(8, [(u, u + 1) for u in range(7) if u != 2])
    even = plain.undirected(8, [(u, u + 1) for u in range(7) if u != 3])
    assert ta.compare(build(uneven), build(even), "ego-wl:1").distinguished


def test_resistance_on_a_rounding_tie():
    text = "01 02 03 04 05 06 12 13 14 24 25 35 36"
    edges = [tuple(map(int, edge)) for edge in text.split()]
    for graph in (plain.undirected(7, edges), plain.cycles(100), plain.cycles(128)):
        one = build(graph)
        assert not ta.compare(one, ta.generators.shuffle(one), "rd-wl").distinguished


@pytest.mark.parametrize("name", ["spd-wl", "rd-wl", "marked-wl", "2-wl", "2-fwl", "3-fwl"])
def test_threads_and_batches_change_nothing(name, monkeypatch):
    graphs = ta.generators.csl(17, (2, 3, 4), copies=2)
    with ta.limits(threads=1):
        expected = ta.fingerprint(graphs, name)
    monkeypatch.setattr(batches, "_BATCH_ENTRIES", 1)
    monkeypatch.setattr(stability, "serial_chunks", lambda count: [(0, 5), (5, count)])
    monkeypatch.setattr(rules, "_WAKING_WORK", 0)
    monkeypatch.setattr(rules, "even_chunks", lambda count, cost: [(0, 1), (1, count)])
    monkeypatch.setattr(tuples, "_PRODUCT_STEPS", 1)
    for shared_work in (0, np.inf):
        monkeypatch.setattr(batches, "_SHARED_WORK", shared_work)
        with ta.limits(threads=3):
            assert (ta.fingerprint(graphs, name) == expected).all()


@pytest.mark.parametrize("name", ["spd-wl", "2-wl", "2-fwl", "3-wl"])
@settings(max_examples=20)
@given(drawn=plain.graph_lists(min_nodes=7), sample=st.integers(1, 30), depth=depths)
def test_sampled_class_counts_stop_in_the_same_round(name, drawn, sample, depth):
    graphs = build(*drawn, plain.path(7))
    expected = ta.fingerprint(graphs, name, depth)
    with mock.patch.multiple(stability, _SAMPLE=sample, _SAMPLED_ITEMS=range(10**6)):
        assert (ta.fingerprint(graphs, name, depth) == expected).all()


@pytest.mark.parametrize("direction", ["both", "incoming"])
def test_ego_nets_around_a_hub(direction):
    spokes = [(u, 150, 1 + u % 2) for u in range(300)] + [(150, u, 1) for u in range(0, 300, 3)]
    rim = [(u, u + 1, 1) for u in range(0, 299, 7)]
    drawn = [plain.path(3), plain.Plain((1,) * 300, (*spokes, *spokes[::5], *rim, (150, 0, 2)))]
    found = ta.refine(build(*drawn), "ego-wl:1", direction=direction).node_colors
    assert partition(found) == naive.run(drawn, "ego-wl:1", None, direction)[0]


def test_matrix_products_in_strips(monkeypatch):
    graph = ta.generators.csl(41, (5,), copies=1)
    expected = ta.fingerprint(graph, "2-fwl")
    monkeypatch.setattr(tuples, "_PRODUCT_STEPS", 1)
    assert ta.fingerprint(graph, "2-fwl") == expected


def test_more_rounds_than_planned_keep_the_error_bound(monkeypatch):
    monkeypatch.setattr(batches, "_USUAL_ROUNDS", 0)
    for size in range(20, 60):
        assert 0 < ta.refine(build(plain.path(size)), "2-fwl").error_bound <= 2**-41


def test_huge_depth_costs_no_more_than_stability():
    graphs = build(plain.path(6), plain.cycles(6))
    for name in ("spd-wl", "marked-wl", "2-fwl"):
        coloring = ta.refine(graphs, name, 10**12)
        assert (coloring.stable, coloring.node_colors.max()) == (True, 3)
        assert not ta.refine(graphs, name, 1).stable


@given(plain.graph_lists(max_nodes=5))
def test_iso_fingerprints_are_canonical(drawn):
    hashes = ta.fingerprint(build(*drawn), "iso")
    assert partition(hashes) == isomorphism_classes(drawn)
    assert ta.fingerprint(build(drawn[0]), "iso")[0] == hashes[-1]


def test_iso_fingerprints_ignore_the_order_of_label_codes():
    def ring(size, labels):
        edges = [(u, (u + 1) % size, labels[u % 2]) for u in range(size)]
        return plain.undirected(size, edges, [labels[u % 3 > 0] for u in range(size)])

    alone = ta.fingerprint(build(ring(12, "ab")), "iso")[0]
    mixed = ta.generators.shuffle(build(ring(6, "ba"), ring(12, "ab"), ring(12, "ba")))
    assert (ta.fingerprint(mixed, "iso") == alone).tolist() == [False, True, False]
