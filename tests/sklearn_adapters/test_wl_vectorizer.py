from collections import Counter
from dataclasses import replace
from functools import cache

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tellapart as ta
from tellapart.sklearn import WLVectorizer
from tellapart.sklearn.vocabulary import Vocabulary
from tests import plain
from tests.plain import Plain, build, undirected
from tests.sklearn_adapters import naive_kernels as naive

MODELS = ["wl", "wl+walks:4", "wl+resistance", "wl+virtual-node", "spd-wl", "ego-wl:1", "2-fwl"]


def named_rows(vectorizer, counts):
    names = vectorizer.get_feature_names_out()
    return [{names[at]: row[at] for at in np.flatnonzero(row)} for row in counts.toarray()]


@given(plain.graph_lists(), plain.graph_lists(), st.integers(0, 3))
def test_counts_are_those_of_the_definition(fitted, unseen, depth):
    vectorizer = WLVectorizer(depth=depth).fit(build(*fitted))
    counts = vectorizer.transform(build(*fitted, *unseen))
    known = {color for graph in fitted for color in naive.counts(graph, depth)}
    rows = [naive.counts(graph, depth) for graph in (*fitted, *unseen)]
    expected = sorted([row[color] for row in rows] for color in known)
    assert sorted(counts.toarray().T.tolist()) == expected
    assert counts.has_canonical_format


@given(plain.graph_lists())
def test_columns_do_not_depend_on_the_order_of_graphs(graphs):
    forward = WLVectorizer().fit_transform(build(*graphs)).toarray()
    assert np.array_equal(
        forward[::-1], WLVectorizer().fit_transform(build(*graphs[::-1])).toarray()
    )


@pytest.mark.parametrize("model", MODELS)
def test_any_model_counts_its_node_fingerprints(model):
    graphs = [nx.cycle_graph(6), nx.path_graph(4), nx.bull_graph(), nx.Graph(), nx.wheel_graph(5)]
    vectorizer = WLVectorizer(model, 2)
    rows = named_rows(vectorizer, vectorizer.fit_transform(graphs))
    for graph, row in zip(graphs, rows, strict=True):
        levels = {depth: ta.node_fingerprint(graph, model, depth=depth) for depth in range(3)}
        assert row == Counter(f"depth{d}_{color}" for d in levels for color in levels[d])
    known = set(vectorizer.fit(graphs[:2]).get_feature_names_out())
    kept = [{name: row[name] for name in known & set(row)} for row in rows]
    assert named_rows(vectorizer, vectorizer.transform(graphs)) == kept


def test_a_stronger_model_separates_more():
    for model, distinct in (("wl", 1), (ta.Model("wl", ["cycles:3"]), 2)):
        counts = WLVectorizer(model).fit_transform(["hexagon", "two-triangles"])
        assert len(np.unique(counts.toarray(), axis=0)) == distinct


def test_incoming_direction():
    stars = [nx.DiGraph([(0, 1), (0, 2), (3, 4)])]
    assert WLVectorizer(depth=1).fit_transform(stars).shape == (1, 4)
    assert WLVectorizer(depth=1, direction="incoming").fit_transform(stars).shape == (1, 3)


@pytest.mark.parametrize("model", ["wl", "spd-wl"])
def test_hashing_needs_no_fit_and_keeps_products(model):
    graphs = [nx.gnm_random_graph(8, 10, seed) for seed in range(10)] + [nx.cycle_graph(4)]
    hashing = WLVectorizer(model, 4, n_features=2**30)
    hashed, exact = hashing.transform(graphs), WLVectorizer(model, 4).fit_transform(graphs)
    assert hashed.shape == (11, 2**30)
    assert [sorted(hashed[[g]].data) for g in range(11)] == [
        sorted(exact[[g]].data) for g in range(11)
    ]
    assert len(np.unique(hashed.indices)) == exact.shape[1]
    assert (hashing.transform(graphs[3:4]) != hashed[[3]]).nnz == 0
    assert WLVectorizer(model, 4, n_features=1).fit_transform(graphs)[0, 0] == 5 * 8


def test_hashed_columns_are_pinned():
    counts = WLVectorizer(depth=2, n_features=1000).transform([nx.path_graph(3)])
    assert counts.indices.tolist() == [84, 103, 570, 613, 735]
    assert counts.data.tolist() == [2, 1, 1, 2, 3]


def test_colors_that_share_a_lane_stay_apart():
    known = np.array([[5, 9], [5, 1], [7, 1], [5, 9]], np.uint64)
    vocabulary, (columns,) = Vocabulary.learn([known])
    assert columns.tolist() == [1, 0, 2, 1]
    wanted = np.array([[5, 9], [5, 4], [7, 2], [9, 9], [7, 1]], np.uint64)
    assert vocabulary.columns([wanted], 0)[0].tolist() == [1, 3, 4, 5, 2]


@given(st.lists(st.integers(0, 2**64 - 1), max_size=40), st.integers(0, 40))
def test_search_finds_hashes_however_they_are_spread(lanes, split):
    hashes = np.array([lanes, lanes], np.uint64).T.copy()
    vocabulary, known = Vocabulary.learn([hashes[:split]])[0], sorted(set(lanes[:split]))
    order = known + list(dict.fromkeys(lane for lane in lanes if lane not in known))
    assert vocabulary.columns([hashes], 0)[0].tolist() == list(map(order.index, lanes))


def test_a_stale_fit_is_refused():
    vectorizer = WLVectorizer().fit("petersen")
    with pytest.raises(ta.InputError, match="fit it again"):
        vectorizer.set_params(depth=2).transform("petersen")
    vectorizer.fit("petersen").vocabulary_ = replace(vectorizer.vocabulary_, scheme=0)
    with pytest.raises(ta.InputError, match="scheme 0"):
        vectorizer.transform("petersen")


@pytest.mark.parametrize("n_features", [None, 7])
@given(plain.graph_lists(max_nodes=5), st.integers(0, 2))
def test_traces_account_for_every_count(n_features, graphs, depth):
    held, vectorizer = build(*graphs), WLVectorizer(depth=depth, n_features=n_features)
    left = vectorizer.fit_transform(held).toarray()
    levels = [naive.colors_by_depth(graph, depth) for graph in graphs]
    trees = vectorizer.trace(held)
    for tree in trees:
        np.subtract.at(left[:, tree.column], tree.graphs, 1)
        roots = zip(tree.graphs, tree.nodes, strict=True)
        assert len({levels[graph][tree.depth][node] for graph, node in roots}) == 1
    assert not left.any()
    assert len({(tree.depth, tree.text) for tree in trees}) == len(trees)


def test_trace_by_name_or_column():
    graph = nx.Graph([("c", "o", {"bond": 2}), ("c", "h", {"bond": 1}), ("c", "h2", {"bond": 1})])
    nx.set_node_attributes(graph, {node: node[0].upper() for node in graph}, "atom")
    vectorizer = WLVectorizer(depth=1, node_attr="atom", edge_attr="bond").fit([graph])
    trees = {tree.text: tree for tree in vectorizer.trace([graph])}
    assert trees["'C'(2 x -1- 'H', -2- 'O')"].nodes == ["c"]
    tree = trees["'H'(-1- 'C')"]
    assert vectorizer.get_feature_names_out()[tree.column] == tree.name
    for feature in (tree.name, tree.column, np.array([tree.column])):
        assert [each.nodes for each in vectorizer.trace([graph], feature)] == [["h", "h2"]]
    assert [each.column for each in vectorizer.trace([graph], [4, 0])] == [4, 0]
    assert vectorizer.trace([graph.subgraph("c")], tree.name) == []
    for feature in ("depth1_", -1, 6, 1.5, [True]):
        with pytest.raises(ta.InputError, match="no feature"):
            vectorizer.trace([graph], feature)


def test_texts_show_direction_and_loops_and_stay_short():
    graph = build(Plain(("a", "b", "c"), ((0, 0, 1), (0, 1, 1), (2, 0, 1))))
    hashing = WLVectorizer(depth=1, n_features=1)
    assert "'a'(-> 'b', <- 'c', loop- 'a')" in map(str, hashing.trace(graph, "bucket0"))
    dense = build(undirected(9, nx.complete_graph(9).edges, "abcdefghi"))
    assert max(len(tree.text) for tree in hashing.set_params(depth=9).trace(dense)) == 2000


@pytest.mark.parametrize("graph", [nx.gnm_random_graph(25, 150, seed=0), nx.wheel_graph(30)])
def test_shared_and_cut_texts_are_those_of_plain_unfolding(graph):
    @cache
    def unfold(node, height):
        if not height:
            return "*"
        children = Counter(unfold(other, height - 1) for other in graph[node])
        parts = (text if n == 1 else f"{n} x {text}" for text, n in sorted(children.items()))
        text = f"*({', '.join(parts)})"
        return text if len(text) <= 2000 else text[:1997] + "..."

    for tree in WLVectorizer(depth=4).fit([graph]).trace([graph]):
        assert tree.text == unfold(tree.nodes[-1], tree.depth)
