"""Reading files and converting objects, beside the readers that people use now."""

import gzip
import shutil
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import networkx as nx
import numpy as np
import scipy.sparse

import tellapart as ta
from benchmarks.harness import Row, best_time, data, molecules, peak_memory, time_once

_CAPPED = """
import resource, sys, time
resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))
import tellapart as ta
ta.read(sys.argv[1])
start = time.perf_counter()
try:
    ta.read(sys.argv[2])
except ta.LimitError:
    print(time.perf_counter() - start)
"""


def run():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield from graph6(folder)
        yield from edge_lists(folder)
        yield from texts(folder)
        yield from tu_folders(folder)
        yield from refusals(folder)
    yield from smiles()
    yield from objects()


def result_bytes(graphs):
    """The size of every array that a set holds."""
    arcs = graphs.arcs
    arrays = [graphs.node_offsets, arcs.indptr, arcs.indices, arcs.weights, graphs.input_arcs]
    arrays += [graphs.node_ids, graphs.graph_ids, graphs.targets and graphs.targets.values]
    for labels in (graphs.node_labels, arcs.labels):
        arrays += [] if labels is None else [labels.codes, *labels.blocks]
    names = graphs.node_ids if isinstance(graphs.node_ids, list) else []
    sizes = [array.nbytes for array in arrays if isinstance(array, np.ndarray)]
    return sum(sizes) + sys.getsizeof(names) + sum(map(sys.getsizeof, names))


def memory(work, path):
    peak = peak_memory(lambda: ta.read(path))
    size = result_bytes(ta.read(path))
    return Row(f"Memory to read {work}", peak, "the result", size, within=4, unit="bytes")


def graph6(folder):
    for name in ("graph8c/graph8c.g6", "sr/sr351668.g6"):
        path = data(name)
        peer, theirs = time_once(lambda path=path: nx.read_graph6(path))
        assert np.array_equal(ta.read(path).arcs.indptr, ta.as_graphs(theirs).arcs.indptr)
        ours = best_time(lambda path=path: ta.read(path), 0.3)
        yield Row(f"Read {path.name}", ours, "networkx", peer, faster=100)
        del theirs
    path = folder / "many.g6"
    path.write_bytes(data("graph8c/graph8c.g6").read_bytes() * 90)
    yield memory("a million graph6 lines", path)


def edge_lists(folder):
    path = folder / "random.txt"
    rows = np.random.default_rng(0).integers(0, 200_000, (1_000_000, 2))
    path.write_text("".join(f"{u} {v}\n" for u, v in rows.tolist()))
    for name, file in (
        ("10^6 random edges", path),
        ("email-Enron", data("edgelists/email-Enron.txt.gz")),
    ):
        peer, theirs = time_once(lambda file=file: nx.read_edgelist(file, nodetype=int))
        graphs = ta.read(file)
        assert (graphs.num_nodes, graphs.num_edges) == (len(theirs), theirs.number_of_edges())
        del theirs
        ours = best_time(lambda file=file: ta.read(file), 0.4)
        yield Row(f"Read {name}", ours, "networkx", peer, faster=20)
        bare = best_time(lambda file=file: np.loadtxt(file, np.int64), 0.4)
        yield Row(f"Read {name}", ours, "numpy.loadtxt", bare, within=2)
        yield memory(name, file)


def texts(folder):
    random, path = np.random.default_rng(0), folder / "texts.txt"
    rows = list(zip(*random.integers(0, 20_000, (2, 10**5)), random.random(10**5), strict=True))
    for name, line, kinds in (
        ("10^5 edges between names", "n{} n{}\n", {}),
        ("10^5 weighted edges", "{} {} {:.6f}\n", {"nodetype": int, "data": [("weight", float)]}),
    ):
        path.write_text("".join(line.format(*row) for row in rows))
        peer, theirs = time_once(lambda kinds=kinds: nx.read_edgelist(path, **kinds))
        assert ta.read(path).num_nodes == len(theirs)
        yield Row(f"Read {name}", best_time(lambda: ta.read(path), 0.3), "networkx", peer, faster=5)
    line = "https://example.org/people/{} https://example.org/people/{}\n"
    path.write_text("".join(line.format(*row) for row in rows))
    yield memory("10^5 edges between long names", path)


def tu_folders(folder):
    from torch_geometric.io import read_tu_data

    for name in ("NCI1", "PROTEINS"):
        path = shutil.copytree(data(f"tu/{name}"), folder / name)
        peer, (theirs, *_) = time_once(lambda path=path: read_tu_data(str(path), path.name))
        assert len(ta.read(path).arcs) == theirs.edge_index.shape[1]
        ours = best_time(lambda path=path: ta.read(path), 0.3)
        yield Row(f"Read TU {name}", ours, "PyG read_tu_data", peer, faster=3)
        yield memory(f"TU {name}", path)
    yield memory("TU IMDB-BINARY, which lists every arc twice", data("tu/IMDB-BINARY"))


def refusals(folder):
    files = {
        "small.col": b"p edge 2 1\ne 1 2\n",
        "header.col": b"p edge 1000000000000 1\ne 1 2\n",
        "bomb.gz": gzip.compress(b"0 1\n" * 250_000) * 10_000,
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)
    for name, work in (("header.col", "a header of 10^12 nodes"), ("bomb.gz", "10 GB of gzip")):
        command = [sys.executable, "-c", _CAPPED, folder / "small.col", folder / name]
        ours = float(subprocess.run(command, capture_output=True, check=True).stdout)
        yield Row(f"Refuse {work} under a 2 GB cap", ours, "one second", 1.0, within=1)


def smiles():
    from rdkit import Chem

    def bare():
        rows = []
        for text in path.read_text().split():
            molecule = Chem.MolFromSmiles(text)
            for atom in map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms())):
                row = atom.GetAtomicNum(), atom.GetChiralTag(), atom.GetTotalDegree()
                row += atom.GetFormalCharge(), atom.GetTotalNumHs(), atom.GetNumRadicalElectrons()
                rows.append((*row, atom.GetHybridization(), atom.GetIsAromatic(), atom.IsInRing()))
            for bond in map(molecule.GetBondWithIdx, range(molecule.GetNumBonds())):
                row = bond.GetBondType(), bond.GetStereo(), bond.GetIsConjugated()
                rows.append((*row, bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()))
        return len(rows)

    path = data("smiles/zinc_test.txt")
    ta.as_graphs(Chem.MolFromSmiles("CC"))
    (peer, count), (ours, graphs) = time_once(bare), time_once(lambda: ta.read(path))
    assert graphs.num_nodes + graphs.num_edges == count
    yield Row("Read 5,000 SMILES", ours, "RDKit's own calls", peer, within=1.5)


def objects():
    graphs, names = molecules(), {"node_attr": "atom", "edge_attr": "bond"}

    def hashes(some):
        return [nx.weisfeiler_lehman_graph_hash(g, iterations=3, **names) for g in some]

    assert ta.as_graphs(graphs, **names).num_edges == sum(g.number_of_edges() for g in graphs)
    with warnings.catch_warnings(action="ignore"):
        every, one = (
            time_once(lambda: hashes(graphs))[0],
            best_time(lambda: hashes(graphs[:200]), 0.3),
        )
    ours = best_time(lambda: ta.as_graphs(graphs, **names), 0.5)
    yield Row("Convert 5,000 networkx molecules", ours, "networkx's hashes", every, faster=5)
    ours = best_time(lambda: [ta.as_graphs(g, **names) for g in graphs[:200]], 0.3)
    yield Row("Convert one networkx molecule", ours / 200, "networkx's hash", one / 200, faster=3)
    size = 10**6
    ends = np.random.default_rng(0).integers(0, size, (2, 10**7), np.int32)
    matrix = scipy.sparse.csr_matrix((np.ones(10**7, np.bool_), tuple(ends)), (size, size))
    assert np.array_equal(ta.as_graphs(matrix).arcs.indices, matrix.indices)
    ours, copy = best_time(lambda: ta.as_graphs(matrix), 0.3), best_time(matrix.copy, 0.3)
    yield Row("Convert a directed CSR matrix of 10^7 entries", ours, "copying it", copy, within=3)
    half = scipy.sparse.triu(matrix, format="csr")
    symmetric = half + half.T
    ours = best_time(lambda: ta.as_graphs(symmetric), 0.3)
    peer = time_once(lambda: (symmetric != symmetric.T).nnz)[0]
    yield Row("Convert a symmetric one", ours, "SciPy's test of symmetry", peer, faster=2)
