"""`read` in every format and `annotate`, beside the fastest reader of each that we know.

A peer's call ends with a graph, as ours does: a table that pandas or NumPy read goes on to SciPy.
Where we call the fastest reader ourselves (igraph, SciPy, RDKit), it is the floor.
"""

from dataclasses import replace
from functools import cache
from itertools import pairwise
from operator import attrgetter
from pathlib import Path

import igraph
import networkit
import networkx as nx
import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse
from rdkit import Chem

import tellapart as ta
from benchmarks.sweep.cases import Beside, Case
from benchmarks.sweep.shapes import LABELLED, SETS, shapes_but

ONE_GRAPH = shapes_but(*SETS, *LABELLED)
FEW = ("star", "scale-free")


def saved(name):
    """Turn ``write(sample, path)`` into a function that gives the path, and writes it once."""

    def decorate(write):
        @cache
        def path_of(given):
            (path := given.folder / name).parent.mkdir(exist_ok=True)
            write(given, path)
            return str(path)

        return path_of

    return decorate


def write_rows(path, line, *columns, header=""):
    path.parent.mkdir(exist_ok=True, parents=True)
    path.write_text(header + "".join(map(f"{line}\n".format, *(c.tolist() for c in columns))))


def write_matrix(path, rows):
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows.astype(str).tolist()))


def neighbors(given, shift):
    """Each node's neighbors as text, after adding ``shift`` to each arc's head."""
    heads, ends = (given.arcs[:, 1] + shift).astype(str).tolist(), given.matrix.indptr.tolist()
    return [heads[start:stop] for start, stop in pairwise(ends)]


def first_nodes(given):
    """The first node of each node's graph."""
    return (given.sizes.cumsum() - given.sizes).repeat(given.sizes)


def names(nodes):
    return np.char.add("user.", np.char.mod("%x@example.org", nodes * 7919))


@saved("plain.txt")
def plain(given, path):
    write_rows(path, "{} {}", *given.edges.T)


@saved("names.csv")
def named(given, path):
    write_rows(path, "{},{}", *names(given.edges.T), header="source,target\n")


@saved("weights.csv")
def weighted(given, path):
    weights = np.random.default_rng(0).random(len(given.edges))
    write_rows(path, "{},{},{!r}", *given.edges.T, weights, header="source,target,weight\n")


@saved("dictionaries.txt")
def dictionaries(given, path):
    weights = np.random.default_rng(0).random(len(given.edges))
    write_rows(path, "{} {} {{'weight': {}}}", *given.edges.T, weights)


@saved("graphs.g6")
def graph6(given, path):
    path.write_bytes(b"".join(nx.to_graph6_bytes(g, header=False) for g in given.networkx))


@saved("graphs.s6")
def sparse6(given, path):
    path.write_bytes(b"".join(nx.to_sparse6_bytes(g, header=False) for g in given.networkx))


@saved("graphs.d6")
def digraph6(given, path):
    def line(graph):
        bits = np.triu(nx.to_numpy_array(graph, dtype=int)).ravel()
        sixes = np.append(bits, [0] * (-len(bits) % 6)).reshape(-1, 6) @ 2 ** np.arange(5, -1, -1)
        return b"&%c%b\n" % (63 + len(graph), (sixes + 63).astype(np.uint8).tobytes())

    path.write_bytes(b"".join(map(line, given.networkx)))


@saved("ogbg_set")
def ogb(given, path):
    owners = np.arange(len(given.sizes)).repeat(given.sizes)[given.edges[:, 0]]
    ends = given.edges - first_nodes(given)[given.edges]
    write_rows(path / "raw/edge.csv", "{},{}", *ends.T)
    write_rows(path / "raw/num-node-list.csv", "{}", given.sizes)
    write_rows(path / "raw/num-edge-list.csv", "{}", np.bincount(owners))
    if given.labels is not None:
        write_matrix(path / "raw/node-feat.csv", given.labels)


@saved("geom")
def geom_gcn(given, path):
    write_rows(path / "out1_graph_edges.txt", "{}\t{}", *given.arcs.T, header="node_id\tnode_id\n")
    nodes = np.arange(given.nodes)
    rows = np.array([",".join(row) for row in (given.labels > 0.5).astype(int).astype(str)])
    table = path / "out1_node_feature_label.txt"
    write_rows(table, "{}\t{}\t{}", nodes, rows, nodes % 5, header="node_id\tfeature\tlabel\n")


@saved("gin.txt")
def gin(given, path):
    rows = iter(neighbors(given, -first_nodes(given)[given.arcs[:, 1]]))
    lines = [str(len(given.sizes))]
    for size in given.sizes.tolist():
        lines += [f"{size} {size % 2}"]
        lines += [f"0 {len(row := next(rows))} {' '.join(row)}" for _ in range(size)]
    path.write_text("\n".join(lines))


@saved("graph.metis")
def metis(given, path):
    lines = [f"{given.nodes} {len(given.edges)}", *map(" ".join, neighbors(given, 1))]
    path.write_text("\n".join(lines) + "\n")


@saved("graph.dimacs")
def dimacs(given, path):
    header = f"p max {given.nodes} {len(given.edges)}\nn 1 s\nn 2 t\n"
    write_rows(path, "a {} {} {}", *given.edges.T + 1, given.edges.sum(1) % 9 + 1, header=header)


@saved("graph.mtx")
def mtx(given, path):
    scipy.io.mmwrite(path, given.matrix, field="pattern")


@saved("graph.graphml")
def graphml(given, path):
    given.igraph[0].write_graphml(str(path))


@saved("graph.gml")
def gml(given, path):
    given.igraph[0].write_gml(str(path))


@saved("graph.npz")
def npz(given, path):
    features = {} if given.labels is None else {"node_features": given.labels}
    np.savez(path, edges=given.edges, **features)


@saved("sparse.npz")
def sparse_npz(given, path):
    matrices = {"adj": given.matrix, "attr": scipy.sparse.csr_matrix(given.labels > 0.8, dtype="f")}
    keys = ("data", "indices", "indptr", "shape")
    np.savez(path, **{f"{n}_{k}": getattr(m, k) for n, m in matrices.items() for k in keys})


@saved("edges.npy")
def npy(given, path):
    np.save(path, given.arcs)


@saved("molecules.csv")
def smiles(given, path):
    chains = np.array([f"c1ccccc1{'C' * size}(=O)N" for size in given.sizes])
    write_rows(path, "{},{}", chains, given.sizes % 2, header="smiles,label\n")


@saved("roles.csv")
def roles(given, path):
    nodes = np.random.default_rng(0).permutation(given.nodes)
    parts = np.array(["train", "valid", "test"])[nodes % 3]
    write_rows(path, "{},{},{}", names(nodes), nodes % 7, parts, header="node,label,split\n")


@saved("split")
def split_folder(given, path):
    nodes = np.random.default_rng(0).permutation(given.nodes)
    for part, items in zip(("train", "valid", "test"), np.array_split(nodes, 3), strict=True):
        write_rows(path / f"{part}.csv", "{}", items)


def as_matrix(tails, heads, weights=None):
    size = max(tails.max(), heads.max()) + 1
    weights = np.ones(len(tails)) if weights is None else weights
    half = scipy.sparse.csr_array((weights, (tails, heads)), shape=(size, size))
    return half + half.T


def pandas_names(path):
    table = pd.read_csv(path)
    return as_matrix(*pd.factorize(table.to_numpy().ravel())[0].reshape(-1, 2).T)


def pandas_weights(path):
    table = pd.read_csv(path)
    return as_matrix(*(table[name].to_numpy() for name in table))


def pyg_tu(path):
    from torch_geometric.io import read_tu_data

    return read_tu_data(str(path), path.name)[0]


def pandas_ogb(path):
    """As OGB's own reader, without its loop over the graphs."""
    read = {f.stem: pd.read_csv(f, header=None).to_numpy() for f in Path(path, "raw").iterdir()}
    sizes, counts = read["num-node-list"][:, 0], read["num-edge-list"][:, 0]
    return as_matrix(*read["edge"].T + (sizes.cumsum() - sizes).repeat(counts))


def pandas_geom_gcn(path):
    texts = pd.read_csv(f"{path}/out1_node_feature_label.txt", sep="\t")["feature"]
    np.loadtxt(texts, np.int64, delimiter=",")
    return as_matrix(*pd.read_csv(f"{path}/out1_graph_edges.txt", sep="\t").to_numpy().T)


def numpy_archive(path):
    with np.load(path) as archive:
        return as_matrix(*dict(archive)["edges"].T)


def rdkit_molecules(path):
    """Parsing alone: no feature is asked for."""
    return [
        Chem.MolFromSmiles(line.partition(",")[0]) for line in Path(path).read_text().split()[1:]
    ]


def edge_count(theirs):
    """The edges of whatever a peer returns."""
    if isinstance(theirs, list):
        return sum(map(edge_count, theirs))
    for name in ("ecount", "number_of_edges", "numberOfEdges", "GetNumBonds"):
        if hasattr(theirs, name):
            return getattr(theirs, name)()
    return theirs.nnz if hasattr(theirs, "nnz") else theirs.num_edges


def same_edges(ours, theirs):
    return edge_count(theirs) in (ours.num_edges, len(ours.arcs))


def reading(work, path_of, peer_name, peer, shapes=FEW, size=300_000, job=None, **target):
    target = target or {"faster": 2}
    beside = Beside(peer_name, lambda s: peer(path_of(s)), **{"agree": same_edges, **target})
    return Case(
        f"`read`, {work}",
        "read",
        lambda s: ta.read(path_of(s), directed=s.directed or None),
        beside,
        job or attrgetter("size"),
        size,
        shapes,
    )


def words(within):
    """The floor of a format that has no compiled reader."""
    return {"within": within, "agree": None}


def gin_rows(path):
    """The part of GIN's loader that comes before it builds networkx graphs."""
    return [[int(word) for word in line.split()] for line in Path(path).read_text().splitlines()]


def split_words(path):
    return Path(path).read_text().split()


@cache
def with_names(given):
    return ta.read(named(given))


@cache
def named_index(given):
    return pd.Index(with_names(given).node_ids).to_numpy()


@cache
def by_name(given):
    return dict(zip(names(np.arange(given.nodes)).tolist(), range(given.nodes), strict=True))


@cache
def edge_table(given):
    rows = np.random.default_rng(0).permutation(given.edges)
    return pd.DataFrame({"source": rows[:, 1], "target": rows[:, 0], "y": rows.sum(1) % 7})


def pandas_roles(given):
    table = pd.read_csv(roles(given), index_col="node").reindex(named_index(given))
    return table["label"].to_numpy(), table.groupby("split").indices


def pandas_edges(given):
    table = edge_table(given)
    ends = np.sort(table[["source", "target"]].to_numpy(), axis=1)
    rows = pd.DataFrame({"u": ends[:, 0], "v": ends[:, 1], "y": table["y"]})
    return (pd.DataFrame(given.edges, columns=["u", "v"]).merge(rows, how="left")["y"].to_numpy(),)


def pandas_split(given):
    path = split_folder(given)
    return {p: pd.read_csv(f"{path}/{p}.csv", header=None) for p in ("train", "valid", "test")}


def same_targets(ours, theirs):
    return np.array_equal(ours.targets.values[:, 0], theirs[0])


def annotating(work, call, beside):
    return Case(f"`annotate`, {work}", "annotate", call, beside, size=300_000, shapes=FEW)


PANDAS, WORDS = "pandas and SciPy", "splitting the file into words"
CASES = [
    reading("edge list", plain, "igraph", igraph.Graph.Read_Edgelist, ONE_GRAPH),
    reading("CSV of long names", named, PANDAS, pandas_names, (*FEW, "dense")),
    reading("CSV of 17-digit weights", weighted, PANDAS, pandas_weights),
    reading("networkx's edge list", dictionaries, "networkx", nx.read_edgelist, size=60_000),
    reading("graph6", graph6, "networkx", nx.read_graph6, ("tiny graphs", "dense"), 60_000),
    reading("sparse6", sparse6, "networkx", nx.read_sparse6, (*SETS, "star"), 60_000),
    reading("digraph6", digraph6, WORDS, split_words, ("tiny graphs",), 60_000, **words(10)),
    reading("TU", attrgetter("file"), "PyG", pyg_tu, (*SETS, *LABELLED), 60_000),
    reading("OGB", ogb, PANDAS, pandas_ogb, (*SETS, "64 features"), 100_000),
    reading("Geom-GCN", geom_gcn, PANDAS, pandas_geom_gcn, ("64 features",), 100_000),
    reading("GIN text", gin, "GIN's own parsing", gin_rows, (*SETS, "star"), faster=2, agree=None),
    reading("METIS", metis, "NetworKit", networkit.graphio.METISGraphReader().read),
    reading("DIMACS", dimacs, "igraph", lambda path: igraph.Graph.Read_DIMACS(path, True)),
    reading("Matrix Market", mtx, "SciPy", lambda p: scipy.io.mmread(p).tocsr(), within=2),
    reading("GraphML", graphml, "igraph", igraph.Graph.Read_GraphML, size=60_000, within=1.5),
    reading("GML", gml, "igraph", igraph.Graph.Read_GML, size=60_000, within=1.5),
    reading(
        ".npz of edges", npz, "NumPy and SciPy", numpy_archive, (*FEW, "64 features"), within=2
    ),
    reading(
        ".npz of sparse matrices",
        sparse_npz,
        "loading its arrays",
        lambda path: dict(np.load(path)),
        ("64 features",),
        **words(3),
    ),
    reading(".npy", npy, "NumPy and SciPy", lambda path: as_matrix(*np.load(path).T), within=1),
    reading("SMILES", smiles, "RDKit's parsing", rdkit_molecules, SETS[:1], 12_000, within=3),
    annotating(
        "CSV by name",
        lambda s: ta.annotate(replace(with_names(s)), targets=roles(s)),
        Beside("pandas", pandas_roles, faster=2, agree=same_targets),
    ),
    annotating(
        "mapping by name",
        lambda s: ta.annotate(replace(with_names(s)), targets=by_name(s)),
        Beside(
            "pandas",
            lambda s: (pd.Series(by_name(s)).reindex(named_index(s)).to_numpy(),),
            faster=2,
            agree=same_targets,
        ),
    ),
    annotating(
        "frame of edges",
        lambda s: ta.annotate(s.graphs(), targets=edge_table(s)),
        Beside("pandas", pandas_edges, faster=2, agree=same_targets),
    ),
    annotating(
        "folder of parts",
        lambda s: ta.annotate(s.graphs(), split=split_folder(s)),
        Beside("pandas", pandas_split, faster=2),
    ),
    annotating(
        "arrays",
        lambda s: ta.annotate(
            s.graphs(), targets=(y := np.arange(s.nodes) % 7), split={"test": y > 4}
        ),
        Beside(
            "one pass to make them", lambda s: np.flatnonzero(np.arange(s.nodes) % 7 > 4), within=10
        ),
    ),
]
