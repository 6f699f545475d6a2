"""Small inputs that other tools get wrong. Most such cases are tested beside their feature."""

import networkx as nx
import numpy as np
import pytest

import tellapart as ta
from tests.plain import build, undirected

TRANSITIVE = pytest.mark.parametrize("graph", [nx.cycle_graph(6), nx.petersen_graph()])
TRIANGLE, PATH = [(0, 1), (1, 2), (2, 0)], [(0, 1), (1, 2)]


def data_of(edges, size, **fields):
    import torch
    from torch_geometric.data import Data

    arcs = torch.tensor([*edges, *((v, u) for u, v in edges)]).T
    return Data(edge_index=arcs, num_nodes=size, **{k: torch.tensor(v) for k, v in fields.items()})


def edge_hash(labels):
    graph = nx.path_graph(2)
    nx.set_node_attributes(graph, dict(enumerate(labels)), "a")
    return ta.weisfeiler_lehman_graph_hash(graph, node_attr="a", iterations=1)


def test_the_drop_in_hash_compares_labels_by_value():
    assert edge_hash((0.0, 2.5)) == edge_hash((-0.0, 2.5))
    assert edge_hash((1, 2)) == edge_hash((1.0, 2.0)) != edge_hash(("1", "2"))
    assert edge_hash((1, 111)) != edge_hash((11, 11))
    assert edge_hash((np.zeros(1500), 0)) != edge_hash((np.eye(1500)[700], 0))


@pytest.mark.parametrize(
    ("kind", "first", "second"),
    [
        (nx.DiGraph, [(0, 1, 0), (0, 2, 0)], [(1, 0, 0), (2, 0, 0)]),
        (nx.MultiDiGraph, [(0, 1, "a"), (0, 1, "b")], [(0, 1, "a"), (0, 1, "a")]),
    ],
)
def test_the_drop_in_hash_keeps_direction_and_parallel_arcs(kind, first, second):
    graphs = [kind([(u, v, {"b": label}) for u, v, label in arcs]) for arcs in (first, second)]
    assert len({ta.weisfeiler_lehman_graph_hash(g, "b", iterations=1) for g in graphs}) == 2


@TRANSITIVE
@pytest.mark.parametrize("step", ["walks:12", "rwse:20", "cycles:6", "cliques:3"])
def test_a_steps_node_values_are_a_function_of_the_graph(graph, step):
    values = ta.Model("wl", [step]).steps[0].values(ta.as_graphs(graph))
    assert (len(values), len(np.unique(values, axis=0))) == (len(graph), 1)


@TRANSITIVE
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("AddClosedWalks", {"length": 12}),
        ("AddClosedWalks", {"length": 12, "operator": "normalized"}),
        ("AddRandomWalkPE", {"walk_length": 20}),
        ("AddSubstructureCounts", {"cycles": 6, "cliques": 3}),
    ],
)
def test_a_transforms_node_encoding_is_a_function_of_the_graph(graph, name, options):
    transform = getattr(ta.transforms, name)(attr_name="encoding", **options)
    rows = transform(data_of(graph.edges, len(graph))).encoding
    assert (len(rows), len(rows.unique(dim=0))) == (len(graph), 1)


def test_the_random_walk_transform_uses_weights_and_parallel_edges():
    triangle = data_of(TRIANGLE, 3, edge_weight=[0.25] * 6)
    returns = ta.transforms.AddRandomWalkPE(4)(triangle).random_walk_pe
    assert returns.tolist() == [[0, 1 / 2, 1 / 4, 3 / 8]] * 3
    for size in (2, 2002):
        returns = ta.transforms.AddRandomWalkPE(2)(data_of([(0, 1)] * 2, size)).random_walk_pe
        assert returns[0].tolist() == [0, 1]


def test_virtual_nodes_keep_the_graphs_of_a_batch_apart():
    from torch_geometric.data import Batch

    batch = Batch.from_data_list([data_of([(0, 1)], 2)] * 2)
    for built in (ta.transforms.VirtualNode()(batch), ta.Model("wl+virtual-node").apply(batch)):
        graphs = ta.as_graphs(built)
        assert (graphs.sizes.tolist(), len(graphs.arcs)) == ([3, 3], 12)


@pytest.mark.parametrize(("edges", "pair"), [(TRIANGLE, ("CCO", "COO")), (PATH, ("CCN", "CCO"))])
def test_a_canonical_form_holds_the_label_values(edges, pair):
    apart = [ta.fingerprint(build(undirected(3, edges, labels)), "iso")[0] for labels in pair]
    assert apart[0] != apart[1]
