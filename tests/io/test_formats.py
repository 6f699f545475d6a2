import gzip
import io
import pickle
import sys
import zipfile

import networkx as nx
import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

import tellapart as ta
from tellapart.io.formats import graph6, smiles
from tellapart.io.options import Options
from tellapart.io.sources import bytes_file
from tests.io import naive, samples

PATH = naive.both_ways([(0, 1), (1, 2)])


def folder(write, files, **changes):
    paths = [
        write(text, f"set/{name}")
        for name, text in {**files, **changes}.items()
        if text is not None
    ]
    return paths[0].parents[len(next(iter(files)).split("/")) - 1]


@given(
    st.lists(
        st.tuples(
            st.sampled_from([0, 1, 2, 3, 4, 5, 8, 16, 63, 70]), st.integers(0, 99), st.booleans()
        ),
        min_size=1,
        max_size=4,
    )
)
def test_graph6_and_sparse6_agree_with_networkx(drawn):
    graphs = [nx.gnp_random_graph(size, 0.3, seed) for size, seed, _ in drawn]
    writers = [nx.to_sparse6_bytes if sparse else nx.to_graph6_bytes for *_, sparse in drawn]
    ours, lines = graph6.parse_lines(
        b"\n".join(w(g) for w, g in zip(writers, graphs, strict=True)), 5
    )
    assert ours.sizes.tolist() == [len(g) for g in graphs]
    assert naive.arcs(ours) == naive.arcs(ta.as_graphs(graphs))
    assert lines.tolist() == list(range(5, 5 + 2 * len(graphs), 2))


def test_digraph6_and_multigraphs_in_sparse6():
    expected = [(0, 2, 1), (0, 4, 1), (3, 1, 1), (3, 4, 1)]  # The example in nauty's formats.txt.
    assert naive.arcs(graph6.parse_lines(b"&DI?AO?")[0]) == expected
    assert naive.arcs(graph6.parse_lines(b"+DI?AO?")[0]) == sorted(
        (v, u, 1) for u, v, _ in expected
    )
    rows = [(0, 1), (0, 1), (2, 2)]
    line = nx.to_sparse6_bytes(nx.MultiGraph(rows))
    assert naive.arcs(graph6.parse_lines(line)[0]) == naive.both_ways(rows)


def test_tu_keeps_a_last_graph_without_edges(write):
    graphs = ta.read(folder(write, samples.TU))
    assert (graphs.sizes.tolist(), graphs.graph_ids.tolist()) == ([2, 2, 1], [1, 2, 3])
    assert naive.arcs(graphs, named=True) == naive.both_ways([(1, 2, 0), (3, 4, 1)])
    assert (naive.node_labels(graphs)[1], naive.targets(graphs)) == ((1, 1.5, 2), [1, -1, 1])
    assert naive.node_labels(ta.read(folder(write, samples.TU) / "T_A.txt", features="labels")) == [
        0,
        1,
        0,
        1,
        0,
    ]


def test_tu_regression_targets_and_scattered_nodes(write):
    changes = {
        "T_graph_labels.txt": None,
        "T_graph_attributes.txt": "0.5\n1.5\n2.5\n",
        "T_graph_indicator.txt": "2\n2\n1\n1\n3\n",
    }
    graphs = ta.read(folder(write, samples.TU, **changes))
    assert (naive.targets(graphs), naive.node_ids(graphs)) == ([0.5, 1.5, 2.5], [3, 4, 1, 2, 5])
    assert naive.arcs(graphs) == naive.both_ways([(0, 1, 1), (2, 3, 0)])


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", ",\n"),
        lambda text: text.replace(", ", ";").replace(".", ","),
    ],
)
def test_tu_files_that_a_spreadsheet_saved(write, resave):
    clean = ta.read(folder(write, samples.TU))
    changes = {name: resave(text) for name, text in samples.TU.items()}
    graphs = ta.read(folder(write, samples.TU, **changes))
    for view in (naive.arcs, naive.node_labels, naive.targets):
        assert view(graphs) == view(clean)


def test_ogb(write):
    graphs = ta.read(folder(write, samples.OGB))
    assert naive.arcs(graphs) == naive.both_ways([(0, 1), (2, 3), (3, 4)])
    assert (naive.targets(graphs, 1), naive.parts(graphs)) == (
        [None, 1],
        [{"train": [1], "test": [0]}],
    )


def test_geom_gcn(write):
    graphs = ta.read(folder(write, samples.GEOM_GCN))
    assert (naive.arcs(graphs), naive.node_labels(graphs)) == (
        [(0, 1, 1)],
        [(0, 1), (1, 0), (1, 1)],
    )
    assert naive.targets(graphs) == [3, 4, 3]


@pytest.mark.parametrize(
    ("files", "changes", "message"),
    [
        (samples.TU, {"T_A.txt": "1, 2\n2"}, "T_A.txt, line 2: expected 2 numbers"),
        (samples.TU, {"T_A.txt": "1, 2\n2, 9\n"}, "T_A.txt, line 2: there is no node 9"),
        (samples.TU, {"T_A.txt": "1, 2\n\n2, 3\n"}, "T_A.txt, line 3: .*different graphs"),
        (
            samples.TU,
            {"T_node_labels.txt": "0\nx\n0\n0\n0\n"},
            "labels.txt, line 2: expected a number",
        ),
        (samples.TU, {"T_node_labels.txt": "0\n"}, "labels.txt, line 1: it has 1 rows for 5 nodes"),
        (samples.TU, {"T_graph_indicator.txt": None}, "T_graph_indicator.txt is missing"),
        (samples.OGB, {"raw/edge.csv": "0,2\n0,1\n1,2\n"}, "edge.csv, line 1: there is no node 2"),
        (samples.OGB, {"split/s/test.csv": "2\n"}, "test.csv, line 1: there is no graph 2"),
    ],
)
def test_inconsistent_folders(write, files, changes, message):
    with pytest.raises(ta.InputError, match=message):
        ta.read(folder(write, files, **changes))


@pytest.mark.parametrize("format", samples.PATHS)
def test_each_format_is_guessed_plain_gzipped_zipped_and_piped(write, monkeypatch, format):
    content, name = samples.PATHS[format].encode(), "g.graph" if format == "metis" else "g"
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as opened:
        opened.writestr(f"inner//{name}", content)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(content))))
    read = [
        ta.read(write(b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n"), name)),
        ta.read(write(gzip.compress(content), f"{name}.gz")),
        ta.read(write(archive.getvalue(), "g.zip")),
        ta.read("-", format=format),
    ]
    for graphs in read:
        assert graphs.source.format == format
        assert [arc[:2] for arc in naive.arcs(graphs)] == [arc[:2] for arc in PATH]


def test_gin_text_whose_first_node_is_a_hub(write):
    leaves = range(1, 20_000)
    text = f"1\n20000 0\n0 19999 {' '.join(map(str, leaves))}\n" + "0 1 0\n" * len(leaves)
    assert ta.read(write(text)).num_edges == len(leaves)


def test_a_closed_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    with pytest.raises(ta.InputError, match="standard input is closed"):
        ta.read("-")


def test_a_long_pipe(monkeypatch):
    text = "".join(f"{k} {k + 1}\n" for k in range(50_000))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert ta.read("-").num_edges == 50_000


def test_weights_and_attributes(write):
    metis = ta.read(write("3 1 011\n% note\n7 2 5\n8 1 5\n9\n", "g.graph"))
    assert (naive.node_labels(metis), naive.arcs(metis)) == (
        [7, 8, 9],
        naive.both_ways([(0, 1, 5)]),
    )
    assert naive.arcs(ta.read(write("p sp 3 2\na 1 2 4\na 1 2 5\n"))) == [(0, 1, 4), (0, 1, 5)]
    assert naive.node_labels(ta.read(write("1\n2 0\n4 1 1 0.5\n4 1 0 1.5\n"))) == [
        (4, 0.5),
        (4, 1.5),
    ]
    path = write(samples.PATHS["graphml"])
    assert ta.read(path).node_labels is None
    assert naive.node_labels(ta.read(path, node_attr="kind")) == ["x", "y", "x"]
    as_target = ta.read(path, node_attr="kind", target_columns="kind")
    assert (as_target.node_labels, naive.targets(as_target)) == (None, ["x", "y", "x"])


def test_numpy_files(tmp_path):
    matrix = scipy.sparse.csr_array(nx.to_numpy_array(nx.path_graph(3)))
    csr = {key: np.asarray(getattr(matrix, key)) for key in ("data", "indices", "indptr", "shape")}
    scipy.sparse.save_npz(tmp_path / "a.npz", matrix.tocoo())
    np.savez(
        tmp_path / "b.npz",
        labels=[1, 0, 1],
        **{f"{p}_{k}": v for k, v in csr.items() for p in ("adj", "attr")},
    )
    np.savez_compressed(
        tmp_path / "c.npz",
        edges=[[0, 1], [1, 2]],
        y=[1, 0, 1],
        test_masks=np.eye(3, dtype=bool)[:2],
    )
    np.save(tmp_path / "d.npy", ["Bg"])
    np.save(tmp_path / "e.npy", matrix.toarray())
    assert all(naive.arcs(ta.read(path)) == PATH for path in tmp_path.iterdir())
    assert ta.read(tmp_path / "b.npz").node_labels.codes.tolist() == [0, 1, 0]
    assert [split["test"] for split in naive.parts(ta.read(tmp_path / "c.npz"))] == [[0], [1]]


def test_sparse_feature_rows_are_equal_by_value(tmp_path):
    rows = scipy.sparse.csr_array([[np.nan, 0], [0, 2], [np.nan, 0], [0, 0], [2, 0]])
    csr = {f"attr_{key}": getattr(rows, key) for key in ("data", "indices", "indptr", "shape")}
    np.savez(tmp_path / "a.npz", edges=[[0, 1]], **csr)
    graphs = ta.read(tmp_path / "a.npz")
    assert graphs.node_labels.codes.tolist() == [0, 1, 0, 2, 3]
    assert naive.node_labels(graphs)[1] == ((1,), (2,))


def test_pickles_are_never_loaded(tmp_path):
    np.save(tmp_path / "a.npy", np.array([{}]))
    (tmp_path / "a.pkl").write_bytes(pickle.dumps([]))
    for path in tmp_path.iterdir():
        with pytest.raises(ta.InputError, match="pickled"):
            ta.read(path)


def test_rejected_molecules_are_reported_and_the_rest_keep_their_rows(write):
    path = write("name,smiles,y,set\na, CCO ,1,train\n\nb,C1CC,0,train\nc,,0,test\nd,N#N,,test\n")
    graphs = ta.read(path)
    assert (graphs.graph_ids.tolist(), naive.targets(graphs)) == ([0, 3], [1, None])
    assert "row 1 (line 4), row 2 (line 5)" in graphs.source.notes[0]
    assert naive.parts(graphs) == [{"train": [0], "test": [1]}]
    for test in ([2, 3], [1]):  # By row, and by position among the accepted.
        assert naive.parts(ta.read(path, split={"train": [0], "test": test})) == naive.parts(graphs)
    assert naive.targets(ta.read(path, targets=[5, 6, 7, 8])) == [5, 8]
    by_name = ta.read(path, id_column="name", targets=write("name,y\nd,1\nb,2\na,3\n", "t.csv"))
    assert (by_name.graph_ids, naive.targets(by_name)) == (["a", "d"], [3, 1])


def test_smiles_in_blocks_of_lines():
    lines = [b"id,smiles\n", b"1,CCO\n", b"2,C(\n", b"\n", b"3,N\n"]
    parser = smiles.line_parser(bytes_file("m.csv", b"".join(lines)), Options())
    (first, at), (second, later) = parser(b"".join(lines[:2])), parser(b"".join(lines[2:]), 3)
    assert (first.num_nodes, at.tolist(), second.num_nodes, later.tolist()) == (3, [2], 1, [3, 5])
    assert second.graph_ids.tolist() == [1]


@pytest.mark.parametrize(
    ("header", "cell", "is_bare"),
    [
        ("", "1", True),
        ("name", "1", True),
        ("note", "x", True),
        ("y", "x", False),
        ("gap", "1", False),
        ("gap", "", False),
        ("split", "x", False),
    ],
)
def test_the_first_lines_of_a_bare_table_give_its_source(write, header, cell, is_bare):
    text = (header and f"smiles,{header}\n") + f"CCO,{cell}\nC(,{cell}\nCCCN,{cell}\n"
    parser = smiles.line_parser(bytes_file("m.smi", text.encode()), Options())
    assert parser.is_bare == is_bare
    if is_bare:
        graphs, lines = parser(text.encode())
        assert parser.source(graphs.source, [1], lines[1:]) == ta.read(write(text, "m.smi")).source


def test_graphml_with_several_graphs(write):
    graph = '<graph edgedefault="undirected"><node id="a"/><edge source="a" target="a"%s/></graph>'
    key = '<key id="k" for="node" attr.name="k" attr.type="int"><default>7</default></key>'
    text = f"<graphml><!-- <graph> --><desc>a graph </desc>{key}{graph * 150}<graph/></graphml>"
    graphs = ta.read(write(text.replace("%s", ' directed="false"'), "g.graphml"), node_attr="k")
    assert (graphs.sizes.tolist(), naive.node_labels(graphs)) == ([1] * 150 + [0], [7] * 150)
    for inside, message in (
        (graph % "" + graph % ' directed="true"', "graph 2: some edges override edgedefault"),
        (f'<graph><node id="b">{graph % ""}</node></graph>', "nested"),
    ):
        with pytest.raises(ta.InputError, match=message):
            ta.read(write(f"<graphml>{inside}</graphml>", "g.graphml"))


def test_smiles_with_names_of_several_words(write):
    assert ta.read(
        write("CCO ethyl alcohol\nc1ccccc1\nCC(=O)O acid\n", "m.smi")
    ).sizes.tolist() == [3, 6, 4]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("g.g6", "Bg\nD~\n", "line 2: the line's length"),
        ("g.g6", "Bg\nB 1\n", "line 2: this is not graph6"),
        ("g", "2\n2 0\n0 1 1\n0 1 0\n", "line 1: it promises 2 graphs"),
        ("g", "1\n3 0\n0 1 1\n0 1 0\n", "line 2: the file ends"),
        ("g", "1\n2 0\n0 1 1\n0 1 2\n", "line 4: there is no node 2"),
        ("g", "p edge 3 3\ne 1 2\n", "line 1: it promises 3 edges"),
        ("g.graph", "2 1\n2\n2\n", "both its ends"),
        ("g.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 1\n1 3 1\n", "line 3"),
        ("g.gml", "graph [\nnode [ id 1\n", "not valid GML"),
        ("g.graphml", '<!DOCTYPE x [<!ENTITY a "b">]><graphml/>', "entities"),
        ("g.gz", gzip.compress(b"0 1\n" * 99)[:-9], "damaged or cut short"),
        ("g.zip", b"PK\x03\x04abc", "damaged or cut short"),
    ],
)
def test_damaged_files(write, name, content, message):
    with pytest.raises(ta.InputError, match=f"{name}[,:].*{message}"):
        ta.read(write(content, name))


def test_missing_files_and_options_that_do_not_apply(write):
    with pytest.raises(ta.InputError, match="nowhere: no such file"):
        ta.read("nowhere")
    with pytest.raises(ta.InputError, match="--weight does not apply to graph6"):
        ta.read(write("Bg\n"), weight="w")
    with pytest.raises(ta.InputError, match="did you mean 'graph6'"):
        ta.read(write("Bg\n"), format="graph-6")
