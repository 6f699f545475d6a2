"""1-WL colors and fingerprints, beside networkx, PyG and scikit-network."""

import warnings

import networkx as nx
import numpy as np
import scipy.sparse as sp
from sknetwork.topology import color_weisfeiler_lehman

import tellapart as ta
from benchmarks.harness import Row, best_time, molecules, peak_memory, time_once
from tests.plain import partition

ATTRIBUTES = {"node_attr": "atom", "edge_attr": "bond"}
warnings.filterwarnings("ignore", "The hashes produced")


def matrix(size, tails, heads):
    """A simple undirected graph, in the form that scikit-network wants."""
    tails, heads = tails[tails != heads].astype(np.int32), heads[tails != heads].astype(np.int32)
    upper = sp.csr_matrix((np.ones(len(tails), bool), (tails, heads)), shape=(size, size))
    return upper + upper.T


def random_graph(size, edges):
    return matrix(size, *np.random.default_rng(0).integers(size, size=(2, edges)))


def networkx_hashes(graphs):
    return [nx.weisfeiler_lehman_graph_hash(g, iterations=3, **ATTRIBUTES) for g in graphs]


def fingerprints():
    graphs = molecules()
    held = ta.as_graphs(graphs, **ATTRIBUTES)
    assert partition(ta.fingerprint(held, depth=3)) == partition(networkx_hashes(graphs))
    peer = best_time(lambda: networkx_hashes(graphs))

    def convert_and_hash(given):
        return ta.fingerprint(ta.as_graphs(given, **ATTRIBUTES), depth=3)

    ours = best_time(lambda: ta.fingerprint(held, depth=3))
    yield Row("Fingerprints of 5,000 molecules, depth 3", ours, "networkx", peer, faster=250)
    ours = best_time(lambda: convert_and_hash(graphs))
    yield Row("The same from networkx objects", ours, "networkx", peer, faster=5)
    ours = best_time(lambda: [convert_and_hash(graph) for graph in graphs])
    yield Row("The same, one molecule a call", ours, "networkx", peer, faster=2)


def molecule_colors():
    import torch
    from torch_geometric.nn import WLConv

    atoms, bare = ta.as_graphs(molecules(), node_attr="atom"), ta.as_graphs(molecules())
    x = torch.tensor(atoms.node_labels.codes).long()
    edge_index = torch.tensor(np.stack([atoms.arcs.tails(), atoms.arcs.indices])).long()
    peer, colors = time_once(
        lambda: WLConv()(WLConv()(WLConv()(x, edge_index), edge_index), edge_index)
    )
    assert partition(colors.numpy()) == partition(ta.refine(atoms, depth=3).node_colors)
    ours = best_time(lambda: ta.refine(atoms, depth=3))
    yield Row("Exact colors of the molecules, depth 3", ours, "PyG `WLConv`", peer, faster=300)
    adjacency = sp.csr_matrix(bare.adjacency())
    agrees(ta.refine(bare, depth=3).node_colors, color_weisfeiler_lehman(adjacency, max_iter=3))
    peer = best_time(lambda: color_weisfeiler_lehman(adjacency, max_iter=3))
    ours = best_time(lambda: ta.refine(bare, depth=3))
    yield Row("The same without labels", ours, "scikit-network", peer, faster=5)


def agrees(ours, theirs):
    """scikit-network's float hashes merge classes, so each of ours must lie in one of its."""
    assert len(np.unique(ours * np.int64(len(ours)) + theirs)) == len(np.unique(ours))


def large_graphs():
    size = 10**6
    graph = random_graph(size, 5 * size)
    peer, colors = time_once(lambda: color_weisfeiler_lehman(graph))
    agrees(ta.refine(graph).node_colors, colors)
    work = "Stable colors of a random graph, 10^6 nodes and 5x10^6 edges"
    held = ta.as_graphs(graph)
    yield Row(work, best_time(lambda: ta.refine(held)), "scikit-network", peer, faster=4)
    ours = best_time(lambda: ta.refine(graph))
    yield Row("The same from a SciPy matrix", ours, "scikit-network", peer, faster=4)
    stored = graph.indices.nbytes + graph.indptr.nbytes + graph.data.nbytes
    peak = peak_memory(lambda: ta.refine(graph))
    yield Row("Its peak memory", peak, "the input CSR", stored, within=3, unit="bytes")
    path = ta.as_graphs(matrix(size, np.arange(size - 1), np.arange(1, size)))
    assert ta.refine(path).depth == size // 2 - 1
    sparse = ta.as_graphs(random_graph(size, size))
    for name, call in (("colors", ta.refine), ("fingerprint", ta.fingerprint)):
        ours, peer = (best_time(lambda: call(each)) for each in (path, sparse))  # noqa: B023
        work = f"Stable {name} of a path of 10^6 nodes"
        yield Row(work, ours, "a random graph of its size", peer, within=10)


def run():
    yield from fingerprints()
    yield from molecule_colors()
    yield from large_graphs()
