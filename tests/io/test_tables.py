from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tellapart as ta
from tests.io import naive

EDGES = [(0, 1, 0.5), (1, 2, 2.0), (2, 3, 1234.5), (3, 0, 0.25), (1, 3, 0.5)]


@given(
    delimiter=st.sampled_from([",", ", ", ";", "\t", " ", "   ", "|"]),
    header=st.sampled_from(
        [None, ("source", "target", "weight"), ("a", "b", "c"), ("Node 1", "Node 2", "Cost")]
    ),
    above=st.sampled_from(
        ["", "\ufeff", "My network\n", "# made today\n%\n\n", "Survey, May 2024\n\n"]
    ),
    ending=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    spell=st.sampled_from(["{}", '"{}"', "{:03}", "{}.0", "nœud{}", "{:.18e}"]),
    offset=st.sampled_from([0, 1, 10**15]),
    comma=st.booleans(),
)
def test_an_edge_list_however_saved(
    tmp_path_factory, delimiter, header, above, ending, spell, offset, comma
):
    def cell(text):
        return (
            f'"{text}"'
            if delimiter.strip(" ") in text and (delimiter.strip(" ") or " " in text)
            else text
        )

    rows = [
        (
            spell.format(u + offset),
            spell.format(v + offset),
            cell(str(w).replace(".", ",."[not comma])),
        )
        for u, v, w in EDGES
    ]
    lines = [delimiter.join(row) for row in ([map(cell, header)] if header else []) + rows]
    path = tmp_path_factory.getbasetemp() / "saved.txt"
    path.write_bytes((above + "\n".join(lines)).replace("\n", ending).encode())
    assert naive.arcs(ta.read(path)) == naive.both_ways(EDGES)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("0 1\n1 0\n0 1\n1 1\n", {}, naive.both_ways([(0, 1), (1, 1)])),
        ("0 1\n0 1\n", {"multigraph": True, "directed": True}, [(0, 1, 1)] * 2),
        ("0 1 2\n0 1 3\n", {"features": "none"}, naive.both_ways([(0, 1)] * 2)),
        ("# Directed graph\n# Nodes: 2 Edges: 1\n5\t7\n", {}, [(5, 7, 1)]),
        ("# Directed graph\n5\t7\n", {"directed": False}, naive.both_ways([(5, 7)])),
        ("% bip unweighted\n1 1\n", {}, naive.both_ways([("left 1", "right 1")])),
        ("Source,Target,Type,Id,Weight\na,b,Directed,0,2\n", {}, [("a", "b", 2)]),
        (",0,1\n0,5,6\n1,6,5\n", {}, naive.both_ways([(5, 6)])),
        ("to,note,from\n1,x,2\n", {"directed": True}, [(2, 1, 1)]),
        ("1 2 # first\n2\t3\n#3 4\n", {}, naive.both_ways([(1, 2), (2, 3)])),
        ("1,2 # first\n2,3\n", {}, naive.both_ways([(1, 2), (2, 3)])),
        ("1,2,,\n,,,\n2,3,,\n", {}, naive.both_ways([(1, 2), (2, 3)])),
        (
            "New York,Rome\nRome,Le Havre\n",
            {"directed": True},
            [("New York", "Rome", 1), ("Rome", "Le Havre", 1)],
        ),
        ("0 00\n00 000\n", {"directed": True}, [("0", "00", 1), ("00", "000", 1)]),
        ("007 008\n", {"directed": True}, [("007", "008", 1)]),
        ("node1 node2\nx1 x2\nx2 x3\n", {"directed": True}, [("x1", "x2", 1), ("x2", "x3", 1)]),
        (
            "node1 node2\nnode2 node3\n",
            {"directed": True},
            [("node1", "node2", 1), ("node2", "node3", 1)],
        ),
        ("1;2;1,234\n", {"decimal": "comma", "directed": True}, [(1, 2, 1.234)]),
        ("head\trelation\ttail\nx\tlikes\ty\n", {"directed": True}, [("x", "y", "likes")]),
        (
            "9 5 1\n9 6 2\n",
            {"columns": (2, 3), "weight": 1, "directed": True},
            [(5, 1, 9), (6, 2, 9)],
        ),
        (f"{2**64} {2**63}\n", {"directed": True}, [(2**64, 2**63, 1)]),
    ],
)
def test_edge_lists(write, text, options, expected):
    assert naive.arcs(ta.read(write(text), **options), named=True) == expected


def test_only_a_bare_edge_list_assumes_its_direction(write):
    assert "--directed" in ta.read(write("0 1\n")).source.assumptions[0]
    assert not ta.read(write("0 1\n"), directed=False).source.assumptions
    assert not ta.read(write("% sym\n0 1\n")).source.assumptions


def test_what_networkx_writes(tmp_path):
    graph = nx.karate_club_graph()
    nx.write_edgelist(graph, tmp_path / "karate")
    assert naive.arcs(ta.read(tmp_path / "karate")) == naive.both_ways(graph.edges(data="weight"))


@pytest.mark.parametrize(
    ("first", "weight", "options", "nodes"),
    [
        ("4 6", "", {}, 4),
        ("6 6", "", {}, 6),
        ("4", "", {}, 4),
        ("5 6", " 2", {}, 5),
        ("4 4 6", " 2", {}, 4),
    ],
)
def test_a_first_line_of_counts(write, first, weight, options, nodes):
    rows = [f"{u} {v}{weight}" for u in range(4) for v in range(u)]
    graphs = ta.read(write("\n".join([first, *rows])), **options)
    assert (graphs.num_nodes, graphs.num_edges) == (nodes, 6)


def test_options_settle_whether_a_first_line_is_counts(write):
    path = write("3 2\n1 2\n1 3\n")
    assert (ta.read(path, header=True).num_edges, ta.read(path, header=False).num_edges) == (2, 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("# only\n", "no rows"),
        ("0 1\n1 2\n2", "line 3: an id is missing"),
        ("0 1\n1 2\n2 3 4\n3 4\n", "line 3: expected 2 columns"),
        ("0 1 2\n1 2 2\n2 3\n", "line 3: the weight is missing"),
        ("0 1\n1 2 2\n2 3 2\n", "line 1: this line has fewer columns"),
        ("0,1\n1,NaN\n", "line 2: expected an id"),
        ("0 1 0.5\n1 2 1.5\n2 3 2.5\n3 4 oops\n4 5 3.5\n", "line 4: expected a number"),
        ('a,b\n"b,c\nc,d\n', "line 2: a quote"),
        ("3 2\n1 2\n1 3\n", "line 1: .*--no-header"),
        ("person friend\nann bob\nbob cy\n", "line 1: .*--no-header"),
        ("1;2;1,234\n2;3;5\n", "line 1: .*--decimal"),
        ("a b\n#c a\nb a\n", "line 2: .*comment or data"),
        ("0,1,0\n1,0,1\n0,1,0\n", "adjacency matrix"),
        ("x likes y\ny likes z\nz hates x\n", "--columns 1,3"),
        ("# Nodes: 3 Edges: 2\n0 1\n", "line 2: its header promises 2 edges"),
        ("0 1\n1 2\n".encode("utf-16"), "not UTF-8"),
        ("a b\nb é\n".encode("latin-1"), "line 2: this is not UTF-8"),
    ],
)
def test_bad_and_ambiguous_edge_lists(write, text, message):
    with pytest.raises(ta.InputError, match=f"data.txt.*{message}"):
        ta.read(write(text))


def test_sparse_ids_keep_their_order(write):
    ids = np.sort(np.random.default_rng(0).integers(-(10**17), 10**17, 50)).tolist()
    graphs = ta.read(write("".join(f"{v} {u}\n" for u, v in pairwise(ids))))
    assert naive.node_ids(graphs) == ids
