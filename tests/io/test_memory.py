import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from hypothesis import given

import tellapart as ta
from tests import plain
from tests.io import naive


def to_networkx(graph):
    result = nx.MultiDiGraph()
    result.add_nodes_from((f"n{u}", {"kind": label}) for u, label in enumerate(graph.labels))
    result.add_edges_from((f"n{u}", f"n{v}", {"bond": label}) for u, v, label in graph.arcs)
    return result


def to_igraph(graph):
    import igraph

    return igraph.Graph(
        len(graph),
        [arc[:2] for arc in graph.arcs],
        directed=True,
        vertex_attrs={"kind": list(graph.labels)},
        edge_attrs={"bond": [arc[2] for arc in graph.arcs]},
    )


def to_rustworkx(graph):
    import rustworkx

    result = rustworkx.PyDiGraph()
    gap = result.add_node({})
    result.add_nodes_from([{"kind": label} for label in graph.labels])
    result.add_edges_from([(u + 1, v + 1, {"bond": label}) for u, v, label in graph.arcs])
    result.remove_node(gap)
    return result


@pytest.mark.parametrize("convert", [to_networkx, to_igraph, to_rustworkx])
@given(graphs=plain.graph_lists())
def test_libraries_give_the_same_graphs(convert, graphs):
    ours = ta.as_graphs([convert(g) for g in graphs], node_attr="kind", edge_attr="bond")
    expected = plain.build(*graphs)
    assert ours.sizes.tolist() == expected.sizes.tolist()
    assert naive.node_labels(ours) == naive.node_labels(expected)
    assert naive.arcs(ours) == naive.arcs(expected)


@pytest.mark.parametrize(
    ("kind", "edges", "directed"),
    [
        (nx.Graph, 2, False),
        (nx.DiGraph, 2, True),
        (nx.MultiGraph, 3, False),
        (nx.MultiDiGraph, 3, True),
    ],
)
def test_four_kinds_of_networkx_graph(kind, edges, directed):
    graph = kind([("b", "a"), ("b", "a"), ("a", "a")])
    for each in (graph, graph.subgraph(["a", "b"])):
        ours = ta.as_graphs(each)
        assert (ours.num_edges, ours.directed, naive.node_ids(ours)) == (
            edges,
            directed,
            list(each),
        )
        ids = naive.node_ids(ours)
        assert [(ids[u], ids[v]) for u, v in ours.edges] == list(each.edges())


def test_only_named_attributes_are_features():
    graph = nx.karate_club_graph()
    bare, weighted = ta.as_graphs(graph), ta.as_graphs(graph, edge_attr="weight")
    assert (bare.node_labels, bare.arcs.labels, bare.source.ignored) == (
        None,
        None,
        ("club", "weight"),
    )
    assert (weighted.adjacency() != nx.to_scipy_sparse_array(graph)).nnz == 0
    assert ta.as_graphs(graph, weight="weight", features="labels").arcs.weights is None
    worded = ta.as_graphs(nx.DiGraph([(0, 1, {"weight": "heavy"})]), edge_attr="weight")
    assert (naive.arcs(worded), worded.arcs.weights) == ([(0, 1, "heavy")], None)
    with pytest.raises(ta.InputError, match="choose from 'club'"):
        ta.as_graphs(graph, node_attr="clubs")


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "lil", "dense", "nested"])
def test_matrices(layout):
    dense = np.array([[0, 2.5, 0], [2.5, 0, 1], [0, 0, 3]])
    forms = {"dense": dense, "nested": dense.tolist()}
    matrix = forms[layout] if layout in forms else scipy.sparse.csr_array(dense).asformat(layout)
    assert naive.arcs(ta.as_graphs(matrix)) == [(0, 1, 2.5), (1, 0, 2.5), (1, 2, 1), (2, 2, 3)]


def test_a_sparse_matrix_is_left_as_it_was():
    matrix = scipy.sparse.csr_matrix(([1, 0, 1, 1], [1, 0, 0, 0], [0, 2, 4]), shape=(2, 2))
    assert naive.arcs(ta.as_graphs(matrix)) == [(0, 1, 1), (1, 0, 2)]
    assert (matrix.nnz, matrix.indices.flags.writeable) == (4, True)
    assert ta.as_graphs(scipy.sparse.eye_array(3)).arcs.labels is None


@given(plain.graphs())
def test_a_sparse_matrix_is_the_graph_of_its_entries(graph):
    expected = ta.as_graphs(plain.build(graph).adjacency().toarray(), format="matrix").arcs
    arcs = ta.as_graphs(plain.build(graph).adjacency()).arcs
    for name in ("indptr", "indices", "weights", "directed", "has_loops", "has_parallel"):
        assert np.array_equal(getattr(arcs, name), getattr(expected, name))


def test_a_damaged_sparse_matrix_is_refused():
    for column in (2, -1):
        with pytest.raises(ta.InputError, match="damaged"):
            ta.as_graphs(scipy.sparse.csr_array(([1], [column], [0, 1, 1]), shape=(2, 2)))


def test_edge_arrays_in_each_shape():
    rows = [(0, 1), (1, 3), (1, 3)]
    for edges in (rows, [list(r) for r in rows], np.array(rows), np.array(rows).T, iter(rows)):
        graphs = ta.as_graphs(edges)
        assert (graphs.num_nodes, graphs.edges.tolist()) == (4, [list(r) for r in rows])
        assert "one arc" in graphs.source.assumptions[0]
    assert ta.as_graphs(nx.grid_2d_graph(2, 3).edges, directed=False).sizes.tolist() == [6]
    assert ta.as_graphs(rows, num_nodes=9).num_nodes == 9
    assert naive.arcs(ta.as_graphs([("a", "b", 0.5)]), named=True) == [("a", "b", 0.5)]
    assert ta.as_graphs([rows, [(0, 1)]]).sizes.tolist() == [4, 2]
    assert ta.as_graphs(np.ones((5, 3, 3))).sizes.tolist() == [3] * 5


def test_a_two_by_two_integer_array_needs_its_format():
    array = np.array([[0, 1], [2, 3]])
    with pytest.raises(ta.InputError, match="three ways"):
        ta.as_graphs(array)
    assert ta.as_graphs(array, format="edges").edges.tolist() == [[0, 1], [2, 3]]
    assert ta.as_graphs(array, format="edge-index").edges.tolist() == [[0, 2], [1, 3]]


def test_huge_ids_are_names():
    graphs = ta.as_graphs([(10**15, 5), (5, -3), (2**70, 5)])
    assert naive.arcs(graphs, named=True) == [(5, -3, 1), (10**15, 5, 1), (2**70, 5, 1)]
    assert naive.node_ids(ta.as_graphs([(10**15, 5)])) == [5, 10**15]


@given(plain.graphs())
def test_undirected_adds_only_the_missing_arcs(graph):
    wanted = {
        arc: max(graph.arcs.count(arc), graph.arcs.count((arc[1], arc[0], arc[2])))
        for u, v, x in graph.arcs
        for arc in ((u, v, x), (v, u, x))
    }
    expected = sorted(arc for arc, count in wanted.items() for _ in range(count))
    assert naive.arcs(ta.as_graphs(plain.build(graph), directed=False)) == expected


def test_data_frames():
    frame = pd.DataFrame({"weight": [2, 3], "to": ["b", "c"], "from": ["a", "b"], "year": [1, 2]})
    graphs = ta.as_graphs(frame)
    assert naive.arcs(graphs, named=True) == [("a", "b", 2), ("b", "c", 3)]
    assert (graphs.source.used, graphs.source.ignored) == (("weight",), ("year",))
    square = nx.to_pandas_adjacency(nx.path_graph("xyz"))
    assert naive.arcs(ta.as_graphs(square), named=True) == naive.both_ways(["xy", "yz"])
    with pytest.raises(ta.InputError, match="row 1: an id is missing"):
        ta.as_graphs(pd.DataFrame({"u": [1, 2], "v": [2, None]}))


def test_molecules_have_the_features_of_ogb():
    from rdkit import Chem

    graphs = ta.as_graphs([Chem.MolFromSmiles("C=O"), Chem.MolFromSmiles("[Na+]")])
    assert naive.node_labels(graphs)[:2] == [
        (5, 0, 3, 5, 2, 0, 1, 0, 0),
        (7, 0, 1, 5, 0, 0, 1, 0, 0),
    ]
    assert naive.arcs(graphs) == naive.both_ways([(0, 1, (1, 0, 0))])
    with pytest.raises(ta.InputError, match="node_attr"):
        ta.as_graphs(Chem.MolFromSmiles("C"), node_attr="charge")


def test_mixed_lists_and_paths():
    graphs = ta.as_graphs([nx.path_graph(3), np.ones((4, 4)), ta.read("csl")[0], "csl"])
    assert graphs.sizes[:4].tolist() == [3, 4, 41, 41]
    assert ta.as_graphs(graphs) is graphs
    assert len(ta.as_graphs(np.fromiter([nx.path_graph(2)] * 3, object))) == 3


def test_features_can_be_taken_from_a_set():
    labelled = ta.as_graphs([(0, 1, "a"), (1, 0, "b")])
    assert naive.arcs(ta.as_graphs(labelled, features="none")) == naive.both_ways([(0, 1)])


@pytest.mark.parametrize(
    "data",
    [None, 3, {"a": 1}, [1, 2], np.zeros((4, 5)), [(0, 1), (1,)], [(0.5, 1)], [nx.Graph(), None]],
)
def test_what_is_no_graph_is_refused(data):
    with pytest.raises(ta.InputError):
        ta.as_graphs(data)


def test_no_library_is_imported_to_recognize_its_objects():
    code = (
        "import sys, tellapart as ta; ta.as_graphs([(0, 1)]); ta.read('csl');"
        "sys.exit(bool({'networkx', 'torch', 'igraph', 'pandas', 'rdkit'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("directed", [None, False])
def test_edges_listed_both_ways_take_a_target_for_each_row(directed):
    graphs = ta.as_graphs([(1, 0), (1, 2), (2, 2), (0, 1), (2, 1)], directed=directed)
    annotated = ta.annotate(graphs, targets=[5, 6, 7, 5, 6], task="edge")
    assert annotated.edges.tolist() == [[1, 2], [2, 2], [0, 1]]
    assert annotated.targets.values.ravel().tolist() == [6, 7, 5]
