import datetime
import enum
import os
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tellapart as ta
from tests import plain
from tests.plain import Plain, build, partition
from tests.refinement import naive_fingerprints as naive
from tests.refinement import naive_wl

depths, directions = st.none() | st.integers(0, 4), st.sampled_from(["both", "incoming"])
MIXED = Plain(
    ("C", 2.5, (1, "x")), ((0, 1, "a"), (0, 1, "b"), (1, 0, "a"), (2, 2, "c"), (1, 2, "a"))
)


def edge(*labels):
    return plain.undirected(2, [(0, 1)], labels)


@given(plain.graph_lists(), depths, directions)
def test_fingerprints_follow_the_scheme_and_separate_what_wl_does(graphs, depth, direction):
    found = ta.fingerprint(build(*graphs), depth=depth, direction=direction).tolist()
    assert found == [naive.fingerprint(graph, depth, direction) for graph in graphs]
    assert partition(found) == naive_wl.graph_colors(graphs, depth, direction)


@given(plain.graph_lists(), st.integers(0, 4))
def test_node_fingerprints_follow_the_scheme(graphs, depth):
    found = ta.node_fingerprint(build(*graphs), depth=depth).tolist()
    assert found == [naive.as_hex(h) for graph in graphs for h in naive.node_hashes(graph, depth)]
    assert partition(found) == naive_wl.node_colors(graphs, depth)


@pytest.mark.parametrize("direction", ["both", "incoming"])
def test_large_graphs_follow_the_scheme_alone_and_in_a_batch(direction):
    random = np.random.default_rng(0)
    arcs = tuple((u, v, 1 + u % 2) for u, v in random.integers(300, size=(330, 2)).tolist())
    spine = [(u, u + 1) for u in range(299)]
    graphs = [
        plain.path(256),
        plain.path(257),
        plain.cycles(300),
        plain.cycles(100, 200),
        plain.undirected(301, [*spine, (149, 300)]),
        plain.undirected(301, [*spine, (148, 300)]),
        Plain((1, 2, 1) * 100, arcs),
        MIXED,
    ]
    expected = [naive.fingerprint(graph, None, direction) for graph in graphs]
    assert partition(expected) == [0, 1, 2, 2, 3, 4, 5, 6]
    shuffled = [graph.relabelled(random.permutation(len(graph)).tolist()) for graph in graphs]
    assert ta.fingerprint(build(*shuffled), direction=direction).tolist() == expected
    assert [ta.fingerprint(build(g), direction=direction)[0] for g in graphs] == expected


@pytest.mark.parametrize("last", [7, -(2**63), 0.5, 3.0])
def test_wide_rows_follow_the_scheme(last):
    for kind in (int, float, str):
        graph = Plain(tuple((*map(kind, range(u, u + 20)), last) for u in range(20)), ())
        assert ta.fingerprint(build(graph), depth=0).tolist() == [naive.fingerprint(graph, 0)]


def test_a_giant_among_small_graphs_at_a_given_depth():
    graphs = [MIXED, plain.path(5000), plain.cycles(3)]
    expected = [naive.fingerprint(graph, 2) for graph in graphs]
    assert ta.fingerprint(build(*graphs), depth=2).tolist() == expected


PINNED = [
    (Plain((), ()), None, "a706dd2f4d197e6fc1a2dd8543e1733e"),
    (plain.cycles(6), None, "621d4f22db5d024b7016bb8065a93196"),
    (plain.path(6), 3, "dc7e198d1484714ea313b92735b11ef7"),
    (MIXED, None, "297886ca96c43f39db9740c595f8dcca"),
    (plain.path(1000), None, "05ec88f8a735a049607d5b23b4a67bd1"),
    (edge(None, b"x"), 1, "fd4d15f88f21e00e413290e20686f4db"),
    (edge(frozenset("ab"), Fraction(1, 3)), 1, "ffd88610166b22f55926251699cc20b2"),
    (edge(datetime.date(2020, 1, 2), float("nan")), 1, "ef65128fab9b098df37cbab01c8fbbc6"),
]


@pytest.mark.parametrize(("graph", "depth", "expected"), PINNED)
def test_stored_fingerprints_never_change(graph, depth, expected):
    assert ta.FINGERPRINT_SCHEME == 1
    assert ta.fingerprint(build(graph), depth=depth).tolist() == [expected]


def test_another_process_with_another_hash_seed_agrees():
    code = (
        "import tellapart as ta; from tests.refinement.test_fingerprints import *;"
        "print(*(ta.fingerprint(build(g), depth=d)[0] for g, d, _ in PINNED))"
    )
    environment = {**os.environ, "PYTHONHASHSEED": "7"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert printed.split() == [expected for _, _, expected in PINNED]


class Element(enum.Enum):
    CARBON = 6


@pytest.mark.parametrize(
    ("first", "second", "equal"),
    [
        ((0.0, 2.5), (-0.0, 2.5), True),
        ((1, 2), (1.0, 2.0), True),
        ((np.float32(0.5), True), (Decimal("0.5"), np.int8(1)), True),
        ((float("nan"), 2**70), (np.float32("nan"), 2.0**70), True),
        ((np.array([1.0, 2.0]), 0), ([1, 2], 0), True),
        ((1, 2), ("1", "2"), False),
        ((1, 111), (11, 11), False),
        ((-1, 0), (-2, 0), False),  # Python hashes -1 and -2 alike.
        ((2**53, 0), (2**53 + 1, 0), False),
        ((Element.CARBON, 0), (6, 0), False),
        ((np.zeros(1500), 0), (np.eye(1500)[700], 0), False),
    ],
)
def test_labels_count_by_value(first, second, equal):
    graphs = [nx.path_graph(2), nx.path_graph(2)]
    for graph, labels in zip(graphs, (first, second), strict=True):
        nx.set_node_attributes(graph, dict(enumerate(labels)), "x")
    apart = [ta.fingerprint(ta.as_graphs(g, node_attr="x"), depth=0)[0] for g in graphs]
    together = ta.refine(ta.as_graphs(graphs, node_attr="x"), depth=0).graph_colors
    assert (apart[0] == apart[1]) == (together[0] == together[1]) == equal


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (Plain((1,) * 3, ((0, 1, 0), (0, 2, 0))), Plain((1,) * 3, ((1, 0, 0), (2, 0, 0)))),
        (plain.path(4), plain.undirected(4, [(0, 1), (0, 2), (0, 3)])),
        (Plain((1, 1), ((0, 1, "a"), (0, 1, "b"))), Plain((1, 1), ((0, 1, "a"), (0, 1, "a")))),
    ],
    ids=["direction", "path and star", "parallel arcs"],
)
def test_pairs_that_part_at_depth_one(first, second):
    counts = [len(set(ta.fingerprint(build(first, second), depth=depth))) for depth in (0, 1)]
    assert counts == [1, 2]


def test_any_object_is_a_label_but_not_a_fingerprint():
    graphs = build(edge(object(), object()))
    assert ta.refine(graphs).node_colors.tolist() == [0, 1]
    with pytest.raises(ta.InputError, match="same in every process"):
        ta.fingerprint(graphs)


def test_an_absurd_depth_is_refused_at_once():
    with pytest.raises(ta.LimitError, match="leave the depth out"):
        ta.fingerprint(build(plain.path(3)), depth=10**12)
