import inspect
import warnings

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tellapart as ta
from tests import plain
from tests.sklearn_adapters.naive_kernels import as_networkx

graph_hash, subgraph_hashes = ta.weisfeiler_lehman_graph_hash, ta.weisfeiler_lehman_subgraph_hashes
KINDS = [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]
ATTRIBUTES = [{}, {"node_attr": "a"}, {"edge_attr": "b"}, {"node_attr": "a", "edge_attr": "b"}]


def theirs(function, *arguments, **options):
    with warnings.catch_warnings(action="ignore"):
        return getattr(nx, function.__name__)(*arguments, **options)


def assert_are_fingerprints(graph, depth, **attributes):
    held = ta.as_graphs(graph, **attributes)
    assert graph_hash(graph, iterations=depth, **attributes) == ta.fingerprint(held, depth=depth)[0]
    levels = [ta.node_fingerprint(held, depth=level) for level in range(1, depth + 1)]
    expected = {node: [level[at] for level in levels] for at, node in enumerate(graph)}
    found = subgraph_hashes(graph, iterations=depth, **attributes)
    assert found == expected
    assert list(found) == list(graph)


@pytest.mark.parametrize("function", [graph_hash, subgraph_hashes])
def test_signatures_are_those_of_networkx(function):
    def spelled(each):
        listed = inspect.signature(each).parameters.values()
        return [(p.name, p.default, p.kind) for p in listed if not p.name.startswith("backend")]

    assert spelled(function) == spelled(getattr(nx, function.__name__))


@pytest.mark.parametrize("kind", KINDS)
@given(plain.graphs(), st.sampled_from(ATTRIBUTES), st.integers(1, 4), st.booleans())
def test_hashes_are_fingerprints(kind, drawn, attributes, depth, named):
    graph = as_networkx(drawn, kind)
    if named:
        graph = nx.relabel_nodes(graph, {u: ("node", -u) for u in graph})
    assert_are_fingerprints(graph, depth, **attributes)


@pytest.mark.parametrize("size", [1, 8, 15, 16, 17, 64])
@pytest.mark.parametrize("initial", [False, True])
def test_both_paths_give_the_same_digests_of_any_size(size, initial):
    graph = nx.karate_club_graph()
    options = {"node_attr": "club", "digest_size": size}
    digest = graph_hash(graph, **options)
    assert digest == graph_hash(nx.MultiGraph(graph), **options)
    assert len(bytes.fromhex(digest)) == size
    assert digest[:32] == graph_hash(graph, node_attr="club")[: 2 * size]
    hashes = subgraph_hashes(graph, include_initial_labels=initial, **options)
    assert hashes == subgraph_hashes(
        nx.MultiGraph(graph), include_initial_labels=initial, **options
    )
    assert {len(word) for own in hashes.values() for word in own} == {2 * size}


def test_a_long_digest_is_pinned():
    assert graph_hash(nx.path_graph(4), digest_size=24) == (
        "cfbb7a8136f3f991edbe4be47bae983bfa495982754ed8aa"
    )


@given(
    plain.graphs(simple=True, min_nodes=1),
    st.sampled_from(ATTRIBUTES),
    st.integers(1, 3),
    st.booleans(),
)
def test_each_position_splits_nodes_as_in_networkx(drawn, attributes, depth, initial):
    graph = as_networkx(drawn, nx.Graph)
    options = {"iterations": depth, "include_initial_labels": initial, **attributes}

    def partitions(hashes):
        return [plain.partition(level) for level in zip(*map(hashes.get, graph), strict=True)]

    ours = partitions(subgraph_hashes(graph, **options))
    assert ours == partitions(theirs(subgraph_hashes, graph, **options))
    assert len(ours) == depth + initial


def test_atlas_classes():
    atlas = nx.graph_atlas_g()[1:]
    classes = [len({graph_hash(g, iterations=depth) for g in atlas}) for depth in (1, 2, 3, 4)]
    assert classes == [493, 1156, 1222, 1226]


def test_views_large_graphs_and_many_rounds():
    graph = nx.gn_graph(30, seed=0)
    nx.set_node_attributes(graph, {u: u % 3 for u in graph}, "a")
    for view in (graph.subgraph(range(3, 12)), graph.reverse(copy=False), nx.freeze(graph.copy())):
        assert_are_fingerprints(view, 2, node_attr="a")
        assert graph_hash(view, node_attr="a") == graph_hash(view.copy(), node_attr="a")
    assert_are_fingerprints(nx.path_graph(1500), 2)
    assert_are_fingerprints(nx.path_graph(6), 70)


@pytest.mark.parametrize(
    "labels",
    [
        [0.0, -0.0, float("nan")],
        [np.int64(1), np.float32(0.1), True],
        [[1, 2], np.array([1, 2]), (1, 2.0)],
        ["é", b"x", None],
        [(float("nan"), 1), 2**70, frozenset("ab")],
    ],
)
def test_labels_of_any_kind(labels):
    graph = nx.path_graph(3)
    nx.set_node_attributes(graph, dict(enumerate(labels)), "a")
    nx.set_edge_attributes(graph, dict(zip(graph.edges, labels, strict=False)), "b")
    assert_are_fingerprints(graph, 2, node_attr="a", edge_attr="b")


def test_weights_and_missing_attributes():
    graph = nx.karate_club_graph()
    assert_are_fingerprints(graph, 2, edge_attr="weight")
    del graph.nodes[3]["club"], graph.edges[0, 1]["weight"]
    assert_are_fingerprints(graph, 2, node_attr="club", edge_attr="weight")
    with pytest.raises(ta.InputError, match="no node has the attribute 'clubs'"):
        graph_hash(graph, node_attr="clubs")


def test_a_changed_label_is_not_remembered():
    import torch

    graph, label = nx.path_graph(2), torch.tensor([1, 2])
    nx.set_node_attributes(graph, dict.fromkeys(graph, label), "a")
    before = graph_hash(graph, node_attr="a")
    label[0] = 5
    assert graph_hash(graph, node_attr="a") != before


def test_other_input():
    assert graph_hash("petersen") == graph_hash(nx.petersen_graph())
    assert list(subgraph_hashes([("x", "y")])) == ["x", "y"]
    assert subgraph_hashes(nx.Graph()) == subgraph_hashes(nx.MultiGraph()) == {}
    with pytest.raises(ta.InputError, match="one graph, not 2"):
        graph_hash([nx.path_graph(2), nx.path_graph(3)])


@pytest.mark.parametrize("function", [graph_hash, subgraph_hashes])
@pytest.mark.parametrize(
    "options", [{"iterations": 0}, {"iterations": 1.5}, {"digest_size": 0}, {"digest_size": 65}]
)
def test_bad_options_are_value_errors(function, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        function(nx.path_graph(3), **options)
    with pytest.raises(ta.LimitError):
        function(nx.path_graph(3), iterations=10**12)
