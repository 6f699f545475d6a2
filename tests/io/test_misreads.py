"""Input that could pass for something else is read as it was meant, or refused."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import tellapart as ta
from tests.io import naive

PATH = [(5, 6), (6, 7)]
NUMBERED = "".join(f"{row},{row % 3 + 20},{(row + 1) % 4 + 20}\n" for row in range(9))


@pytest.mark.parametrize(
    ("text", "options", "rows"),
    [
        ("5 6 1217567877\n6 7 1217567900\n", {}, PATH),
        ("5,6,1217567877000\n6,7,1217567900000\n", {}, PATH),
        ("5 6 2020-01-01 10:00\n6 7 2020-01-02 11:00\n", {}, PATH),
        ("src,dst,created_at\n5,6,17\n6,7,18\n", {}, PATH),
        ("5 6 1217567877\n6 7 12\n", {}, [(5, 6, 1217567877), (6, 7, 12)]),
        ("5 6 1217567877\n", {"weight": 3}, [(5, 6, 1217567877)]),
        ("weight,a,b\n0.5,5,6\n2,6,7\n", {}, [(5, 6, 0.5), (6, 7, 2)]),
        ("v,w,cost\n5,6,2\n", {}, [(5, 6, 2)]),
        ("start_time,end_time,a,b\n1,2,5,6\n3,4,6,7\n", {}, PATH),
        ("src_type,src_id,dst_type,dst_id\nu,5,u,6\nu,6,u,7\n", {"features": "none"}, PATH),
        ('"from" "to"\n"1" 5 6\n"2" 6 7\n', {}, PATH),
        ("Node 1 Node 2\n5 6\n6 7\n", {"header": True}, PATH),
        ("a,start\nstart,end\nend,b\n", {}, [("a", "start"), ("start", "end"), ("end", "b")]),
        ("user_id,item_id\n1,1\n2,1\n", {}, [("left 1", "right 1"), ("left 2", "right 1")]),
        ("user_id,item_id\n1,3\n2,3\n", {}, [(1, 3), (2, 3)]),
        ("0,1,2,3,4\n1,2,3,4,0\n", {"columns": "1,2"}, [(0, 1, 2), (1, 2, 3)]),
    ],
)
def test_edge_lists(write, text, options, rows):
    assert naive.arcs(ta.read(write(text), **options), named=True) == naive.both_ways(rows)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("source,target\n1,2\nsource,target\n2,3\n", "line 3: the header occurs again"),
        ("from,to\na,b\nb,c\nc,d\nfrom,to\nd,e\n", "line 5: the header occurs again"),
        ("a,b,weight\n1,2,0,5\n2,3,1,5\n", "line 1: the header has 3 columns and the rows have 4"),
        ("1 2\n2 3\nTotal 2\n", "line 3: expected an id"),
        ("1,2\n1.23457E+11,6\n", "line 2: a spreadsheet rounded"),
        ("target,weight\na,0.5\nb,2\n", "two ids"),
        ("(1, 2)\n(2, 3)\n", "not brackets"),
        ('{"nodes":[{"id":1},{"id":2}],"links":[]}', "JSON"),
        ("0: 1 2\n1: 0 2\n2: 0 1\n", "neighbors"),
        ("0,1,2,3,4\n1,2,3,4,0\n", "one edge a column"),
        ("0.5,1,2\n0.7,2,3\n", "--columns 2,3"),
        (NUMBERED, "--columns 2,3"),
    ],
)
def test_edge_lists_that_are_refused(write, text, message):
    with pytest.raises(ta.InputError, match=message):
        ta.read(write(text))


def test_skipped_titles_and_times_are_reported(write):
    source = ta.read(write("My network\n5,6,2020-01-01\n6,7,2020-01-02\n")).source
    assert "'My network' was skipped" in source.notes[0]
    assert "--edge-attr 3" in source.assumptions[-1]


@pytest.fixture
def path(write):
    return write("1 2\n2 3\n3 4\n", "edges.txt")


@pytest.mark.parametrize(
    "text",
    [
        "id,train_mask,test_mask\n4,False,True\n1,True,False\n2,TRUE,FALSE\n3,false,true\n",
        "train_mask,test_mask\n1,0\n1,0\n0,1\n0,1\n",
        "test,4\ntrain,1\ntrain,2\ntest,3\n",
        "id,label,split\n1,a,train\n2,b,train\n3,a,test\n4,b,test\n",
    ],
)
def test_split_tables(write, path, text):
    assert naive.parts(ta.read(path, split=write(text))) == [{"train": [0, 1], "test": [2, 3]}]


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (
            "id,a,train,test\n1,0,1,0\n2,1,1,0\n3,1,0,1\n4,1,0,0\n",
            [{"train": [0, 1], "test": [2]}],
        ),
        (
            "id,a,split\n1,0,train\n2,1,unused\n3,1,test\n4,1,\n",
            [{"train": [0], "test": [2], "unused": [1]}],
        ),
        ("id,a,split\n1,0,0\n2,1,0\n3,1,1\n4,1,2\n", []),
    ],
)
def test_parts_beside_targets_are_no_targets(write, path, text, parts):
    graphs = ta.read(path, targets=write(text))
    assert (graphs.targets.names, naive.parts(graphs)) == (("a",), parts)


@pytest.mark.parametrize(
    ("option", "text", "message"),
    [
        ("split", "train,test\n1,3\n2,4\n", "a column of ids for each part"),
        ("split", "train 1 2\ntest 3 4\n", "--id-column"),
        ("targets", "y\n0\n1\n\n1\n", "3 rows for 4 nodes"),
    ],
)
def test_tables_that_are_refused(write, path, option, text, message):
    with pytest.raises(ta.InputError, match=message):
        ta.read(path, **{option: write(text)})


def test_targets(write, path):
    tasks = ta.read(path, targets=write("y1,y2\n4,0\n3,1\n2,0\n1,1\n"))
    assert (naive.targets(tasks, 0), naive.targets(tasks, 1)) == ([4, 3, 2, 1], [0, 1, 0, 1])
    last = ta.read(path, targets=write("a,4\nb,3\nc,2\nd,1\n"), target_columns=1)
    assert naive.targets(last) == list("dcba")
    chosen = ta.read(path, targets=write("id,valid\n1,0\n2,1\n"), target_columns="valid")
    assert (naive.targets(chosen), chosen.splits) == ([0, 1, None, None], ())
    truths = ta.read(path, targets=write("1,TRUE\n2,false\n3,True\n4,False\n"))
    assert naive.targets(truths) == ["True", "False"] * 2
    with pytest.raises(ta.InputError, match="row 40: expected a number"):
        ta.annotate(nx.path_graph(41), targets=[*range(40), ">100"])


def test_a_total_is_no_node(write):
    rows = "node,y\na,1\nb,2\nc,3\nTotal,6\n"
    with pytest.raises(ta.InputError, match=r"line 5: .* no node 'Total'"):
        ta.read(write("a b\nb c\n", "edges.txt"), targets=write(rows))


def test_the_edges_of_networkx():
    grid = ta.as_graphs(list(nx.grid_2d_graph(2, 2).edges), directed=False)
    assert (len(grid), grid.num_nodes, grid.num_edges) == (1, 4, 4)
    assert naive.arcs(ta.as_graphs(nx.MultiDiGraph([(0, 1), (0, 1)]).edges)) == [(0, 1, 1)] * 2


def test_an_estimator_with_attributes_takes_a_converted_set():
    karate = [nx.karate_club_graph()]
    kernel = ta.sklearn.WLKernel(depth=1, node_attr="club").fit(karate)
    assert kernel.transform(ta.as_graphs(karate, node_attr="club")) == kernel.transform(karate)


def test_guessed_columns_of_molecules_are_reported(write):
    pytest.importorskip("rdkit")
    graphs = ta.read(write("smiles,Model,pIC50\nCCO,Train,9.1\nCCN,Test,8\n"))
    target, split = graphs.source.assumptions
    assert "'pIC50'" in target
    assert "'Model'" in split


def test_repeated_rows_of_a_tu_set_near_and_far(write):
    rows = np.random.default_rng(0).integers(0, 200, (40_000, 2)).tolist()
    write("1\n" * 200, "T/T_graph_indicator.txt")
    folder = write("".join(f"{u + 1}, {v + 1}\n" for u, v in rows), "T/T_A.txt").parent
    graphs, distinct = ta.read(folder), list(dict.fromkeys(map(tuple, rows)))
    assert list(map(tuple, graphs.edges.tolist())) == distinct
    assert graphs.source.notes[0].startswith(f"{len(rows) - len(distinct):,} repeated")
    assert ta.read(folder, multigraph=True).num_edges == len(rows)


def test_the_extra_edge_files_of_ogb(write):
    files = {
        "num-node-list": "2\n",
        "num-edge-list": "3\n",
        "edge": "0,1\n0,1\n0,1\n",
        "edge_reltype": "7\n7\n8\n",
        "edge_year": "2001\n2002\n2002\n",
    }
    paths = [write(text, f"set/raw/{name}.csv") for name, text in files.items()]
    graphs = ta.read(paths[0].parents[1])
    assert naive.arcs(graphs) == naive.both_ways([(0, 1, 7), (0, 1, 7), (0, 1, 8)])


@pytest.mark.parametrize(
    ("data", "option"),
    [
        (np.eye(3), {"node_attr": "x"}),
        (nx.path_graph(3), {"num_nodes": 5}),
        ([nx.path_graph(3)], {"format": "edges"}),
        (PATH, {"edge_attr": "x"}),
        (pd.DataFrame(PATH), {"node_attr": "x"}),
        (ta.as_graphs(PATH), {"weight": "x"}),
        ("csl", {"num_nodes": 5}),
    ],
)
def test_options_that_would_do_nothing(data, option):
    with pytest.raises(ta.InputError, match="leave"):
        ta.as_graphs(data, **option)
