import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import tellapart as ta
from tellapart.sklearn import WLKernel, WLVectorizer
from tests import plain
from tests.plain import build, undirected
from tests.sklearn_adapters import naive_kernels as naive

KINDS = {"subtree": naive.subtree, "optimal-assignment": naive.intersection}


@pytest.mark.parametrize("kind", KINDS)
@given(plain.graph_lists(6), plain.graph_lists(6), st.integers(0, 3), st.booleans())
def test_values_are_those_of_the_definition(kind, fitted, unseen, depth, normalize):
    kernel = WLKernel(depth=depth, kind=kind, normalize=normalize)
    gram = kernel.fit_transform(build(*fitted))
    assert np.array_equal(gram, naive.gram(KINDS[kind], fitted, fitted, depth, normalize))
    expected = naive.gram(KINDS[kind], unseen, fitted, depth, normalize)
    assert np.array_equal(kernel.transform(build(*unseen)), expected)
    together = kernel.fit_transform(build(*fitted, *unseen))
    assert np.array_equal(together[len(fitted) :, : len(fitted)], expected)


@given(plain.graphs(5), plain.graphs(5), st.integers(0, 2))
def test_the_assignment_is_optimal(a, b, depth):
    gram = WLKernel(depth=depth, kind="optimal-assignment").fit_transform(build(a, b))
    assert gram[0, 1] == naive.best_assignment(a, b, depth)


def test_edge_labels_count():
    ring = [(0, 1), (1, 2), (2, 3), (3, 0)]
    graphs = build(
        *(
            undirected(4, [(*edge, label) for edge, label in zip(ring, labels, strict=True)])
            for labels in ([1, 2, 1, 2], [1, 1, 2, 2])
        )
    )
    assert WLKernel(depth=1).fit_transform(graphs).tolist() == [[32, 24], [24, 22]]
    assert WLKernel(depth=1, edge_labels=False).fit_transform(graphs).tolist() == [[32, 32]] * 2


def test_transform_gives_the_columns_of_fit_transform():
    graphs = build(
        undirected(3, [(0, 1), (1, 2)], "aba"),
        undirected(3, [(0, 1), (1, 2), (2, 0)], "abb"),
        undirected(4, [(0, 1), (1, 2), (2, 3)], "abca"),
    )
    assert WLKernel(depth=2).fit(graphs[0]).transform(graphs).tolist() == [[15], [4], [7]]
    assert WLKernel(depth=2).fit_transform(graphs)[:, 0].tolist() == [15, 4, 7]


def test_edgeless_graphs():
    graphs = build(undirected(1, [], "a"), undirected(3, [(0, 1)], "aba"))
    assert WLKernel(depth=2).fit_transform(graphs).tolist() == [[3, 4], [4, 11]]


def test_graphs_without_nodes():
    kernel = WLKernel(normalize=True)
    assert kernel.fit_transform([nx.Graph(), nx.path_graph(2)]).tolist() == [[0, 0], [0, 1]]
    assert kernel.transform([]).shape == (0, 2)
    assert kernel.fit([nx.Graph()]).transform([nx.path_graph(2)]).tolist() == [[0]]


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("model", ["wl", "wl+cycles:4", "spd-wl"])
def test_common_and_rare_colors_add_up(model, threads):
    graphs = ta.as_graphs([nx.gnm_random_graph(12, 10 + seed % 9, seed) for seed in range(301)])
    counts = WLVectorizer(model, 2).fit_transform(graphs)
    with ta.limits(threads=threads):
        assert np.array_equal(
            WLKernel(model, 2).fit_transform(graphs), (counts @ counts.T).toarray()
        )
        least = WLKernel(model, 2, kind="optimal-assignment").fit_transform(graphs)
    table = counts.toarray()
    assert np.array_equal(least[::50], [np.minimum(row, table).sum(axis=1) for row in table[::50]])


def test_large_values_are_exact():
    size = 70_001
    gram = WLKernel(depth=1).fit_transform([sparse.csr_array((size, size))] * 4)
    assert (gram == 2 * size**2).all()


def test_a_matrix_past_the_limit_is_refused():
    graphs = ta.as_graphs([nx.path_graph(1)] * 2000)
    with ta.limits(memory=1e7), pytest.raises(ta.LimitError, match="WLVectorizer"):
        WLKernel().fit_transform(graphs)


def test_values_are_those_of_grakel(data):
    grakel = pytest.importorskip("grakel")
    graphs = ta.read(data / "tu/MUTAG")
    samples = [
        [g.adjacency().toarray(), dict(enumerate(g.node_labels.codes.tolist()))] for g in graphs
    ][::3]
    peers = grakel.WeisfeilerLehman, grakel.WeisfeilerLehmanOptimalAssignment
    for kind, peer in zip(KINDS, peers, strict=True):
        for normalize in (False, True):
            expected = peer(n_iter=3, normalize=normalize).fit_transform(samples)
            kernel = WLKernel(kind=kind, normalize=normalize, edge_labels=False)
            assert np.array_equal(kernel.fit_transform(graphs[::3]), expected)
            assert np.array_equal(kernel.fit_transform(samples), expected)
