import copy
import pickle

import networkx as nx
import numpy as np
import pytest
import torch
import torch_geometric as pyg
from hypothesis import given, settings
from hypothesis import strategies as st
from torch_geometric.data import Batch, Data, HeteroData, InMemoryDataset
from torch_geometric.loader import DataLoader

import tellapart as ta
from tellapart import transforms
from tellapart.congest.expanders import expander_edges
from tellapart.graphs import generators
from tellapart.transforms import AddRandomWalkPE, VirtualEdges, VirtualNode, as_dataset
from tellapart.transforms.values import as_tensor
from tests import plain

EVERY = [
    transforms.AddClosedWalks(5),
    transforms.AddClosedWalks(3, None, operator="laplacian", scaled=False),
    AddRandomWalkPE(4),
    transforms.AddEdgeResistance(),
    transforms.AddEdgeResistance(None),
    transforms.AddSubstructureCounts(cycles=4, cliques=3),
    transforms.AddDistances("hops", "shortest-path", "resistance"),
    VirtualNode(),
    VirtualEdges(seed=1),
    transforms.FromModel("wl+virtual-node+rwse:3"),
]
EDGE = torch.tensor([[0, 1], [1, 0]])


def as_data(graph):
    arcs = torch.tensor(graph.arcs, dtype=torch.long).reshape(-1, 3)
    return Data(
        x=torch.tensor(graph.labels, dtype=torch.float).reshape(-1, 1),
        edge_index=arcs[:, :2].T,
        edge_weight=arcs[:, 2].float(),
        edge_attr=arcs[:, 2:].float(),
        y=torch.tensor([len(graph)]),
        root_index=torch.arange(min(len(graph), 1)),
        name=f"{len(graph)} nodes",
    )


def stored(graphs):
    dataset = InMemoryDataset()
    dataset.data, dataset.slices = dataset.collate(graphs)
    return dataset


def assert_same(first, second):
    assert len(first) == len(second)
    for one, other in zip(first, second, strict=True):
        assert set(one.keys()) == set(other.keys())
        for name, value in one:
            is_tensor = isinstance(value, torch.Tensor)
            assert torch.equal(value, other[name]) if is_tensor else value == other[name], name


@pytest.mark.parametrize("transform", EVERY, ids=repr)
@settings(max_examples=15)
@given(plain.graph_lists(directed=False))
def test_every_way_of_calling_gives_the_same_graphs(transform, drawn):
    graphs = [as_data(graph) for graph in drawn]
    before, expected = copy.deepcopy(graphs), [transform(graph) for graph in graphs]
    batch, dataset = Batch.from_data_list(graphs), stored(graphs)
    assert_same(transform(batch).to_data_list(), expected)
    assert_same([transform(batch)], [Batch.from_data_list(expected)])
    assert_same(transform.apply_to(graphs), expected)
    assert_same(transform.apply_to(graphs[:1]), expected[:1])
    assert_same(transform.apply_to(dataset), expected)
    assert_same(transform.apply_to(dataset[[1, 0]]), expected[1::-1])
    for original in (graphs, batch.to_data_list(), dataset):
        assert_same(original, before)
    assert len(transform.apply_to([])) == 0


@pytest.mark.parametrize("nested", [False, True])
def test_graphs_that_a_subset_leaves_out_are_not_read(nested):
    one_way = as_data(plain.Plain((1, 1), ((0, 1, 1),)))
    graphs = [as_data(plain.path(3)), one_way, as_data(plain.cycles(4))]
    for index, graph in enumerate(graphs * nested):
        graph.notes = {"name": str(index)}
    transform, subset = transforms.AddEdgeResistance(), stored(graphs)[[-1, 0, 2]]
    assert_same(transform.apply_to(subset), [transform(graph) for graph in subset])
    assert ta.as_graphs(subset).sizes.tolist() == [4, 3, 4]


def test_a_subset_of_one_graph_keeps_its_fields_that_are_no_tensors():
    dataset = stored([Data(x=torch.ones(2, 1), smiles=text, tags=[text]) for text in ("CC", "CO")])
    (graph,) = VirtualNode().apply_to(dataset[1:])
    assert (graph.smiles, graph.tags) == ("CO", ["CO"])
    assert dataset[1].smiles == "CO"


def test_a_graph_without_edges_may_hold_empty_tensors_of_any_type():
    bond = Data(edge_index=EDGE, edge_attr=torch.ones(2, 3, dtype=torch.long), num_nodes=2)
    atom = Data(edge_index=torch.tensor([]), edge_attr=torch.tensor([]), num_nodes=1)
    result = VirtualNode().apply_to([atom, bond])
    assert [graph.edge_attr.shape for graph in result] == [(2, 3), (6, 3)]
    assert result[1].edge_attr.dtype == torch.long


@given(plain.graph_lists())
def test_graphs_come_out_of_a_result_as_pyg_would_take_them(drawn):
    result = VirtualNode().apply_to([as_data(graph) for graph in drawn])
    for dataset in (result, result.copy(), as_dataset(plain.build(*drawn))):
        assert_same(dataset, [InMemoryDataset.get(dataset, at) for at in range(len(drawn))])


def test_transforms_run_in_loader_workers():
    dataset = as_dataset(generators.random_graphs(8))
    chain = pyg.transforms.Compose(pickle.loads(pickle.dumps(EVERY[:-3])))
    expected = [chain(graph) for graph in dataset]
    dataset.transform = chain
    loader = DataLoader(dataset, batch_size=4, num_workers=1, timeout=60)
    assert_same([graph for batch in loader for graph in batch.to_data_list()], expected)


def test_a_data_set_keeps_its_class_and_its_own_transform_runs_once():
    class Mine(InMemoryDataset):
        pass

    dataset = Mine()
    dataset.data, dataset.slices = dataset.collate([as_data(plain.path(n)) for n in (2, 3)])
    assert type(AddRandomWalkPE(2).apply_to(dataset)) is Mine
    dataset.transform = VirtualNode()
    result = AddRandomWalkPE(2).apply_to(dataset)
    assert [len(graph.random_walk_pe) for graph in result] == [3, 4]
    assert result.y.tolist() == [2, 3]


def test_transforms_print_their_parameters():
    assert len(set(map(repr, EVERY))) == len(EVERY)
    assert repr(EVERY[2]) == "AddRandomWalkPE(walk_length=4, attr_name='random_walk_pe')"


@given(plain.graphs(min_nodes=1))
def test_return_probabilities_equal_dense_powers(graph):
    matrix = np.zeros((len(graph), len(graph)))
    for tail, head, weight in graph.arcs:
        matrix[tail, head] += weight
    steps = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1)
    expected = np.transpose([np.linalg.matrix_power(steps, k).diagonal() for k in range(1, 6)])
    assert np.allclose(AddRandomWalkPE(5)(as_data(graph)).random_walk_pe.numpy(), expected)


@given(plain.graphs(min_nodes=1))
def test_closed_walk_encodings_are_the_counts(graph):
    data = as_data(graph)
    counts = ta.closed_walks(data, 5).astype(float)
    unscaled = transforms.AddClosedWalks(5, scaled=False)(data).closed_walks
    assert np.allclose(unscaled.numpy(), counts)
    scaled = transforms.AddClosedWalks(5)(data).closed_walks
    assert np.allclose(scaled.numpy(), np.log1p(counts) / [1, 1, 2, 3, 4, 5])


def test_return_probabilities_equal_pygs_on_simple_graphs():
    for graph in as_dataset(generators.random_graphs(5)):
        graph.x = torch.ones(graph.num_nodes)
        ours, theirs = AddRandomWalkPE(8, None), pyg.transforms.AddRandomWalkPE(8, None)
        assert torch.allclose(ours(graph).x, theirs(graph).x, atol=1e-6)


def test_light_weights_count_in_full():
    triangle = as_dataset(nx.cycle_graph(3))[0]
    triangle.edge_weight = torch.full((6,), 0.25)
    assert AddRandomWalkPE(4)(triangle).random_walk_pe[0].tolist() == [0, 0.5, 0.25, 0.375]


@pytest.mark.parametrize("size", [2, 2002])
def test_parallel_edges_add_up_at_every_size(size):
    graph = Data(edge_index=EDGE.repeat(1, 2), num_nodes=size)
    assert AddRandomWalkPE(2)(graph).random_walk_pe[0].tolist() == [0, 1]


@pytest.mark.parametrize("graph", ["hexagon", "petersen"])
def test_encodings_are_functions_of_the_graph(graph):
    data = transforms.FromModel("wl+walks:30+rwse:30+cycles:6+resistance+pair-resistance")(
        as_dataset(graph)[0]
    )
    assert len(data.x.unique(dim=0)) == len(data.edge_attr.unique(dim=0)) == 1


def test_a_last_bit_does_not_decide_the_rounding():
    tie = 1 + 2.0**-24
    assert len(as_tensor(np.array([np.nextafter(tie, 0), tie, np.nextafter(tie, 2)])).unique()) == 1


def test_default_scaling_stays_small_on_a_dense_graph():
    walks = transforms.AddClosedWalks(40)(as_dataset(nx.complete_graph(100))[0]).closed_walks
    assert 0 <= walks.min() <= walks.max() < np.log(100)


def test_resistances_follow_the_columns_of_edge_index():
    graph = nx.lollipop_graph(4, 2)
    data = pyg.utils.from_networkx(graph).edge_subgraph(torch.randperm(16))
    expected = [nx.resistance_distance(graph, u, v) for u, v in data.edge_index.T.tolist()]
    found = transforms.AddEdgeResistance()(data).edge_resistance
    assert found.flatten().tolist() == pytest.approx(expected)


def test_distances_across_components_are_marked():
    graph = as_data(plain.undirected(5, [(0, 1, 2), (1, 2, 2), (3, 4, 1)]))
    data = transforms.AddDistances("hops", "shortest-path", "resistance", scaled=False)(graph)
    rows = dict(
        zip(map(tuple, data.pair_index.T.tolist()), data.pair_distance.tolist(), strict=True)
    )
    assert (rows[0, 2], rows[0, 3]) == ([2, 4, 1], [-1, -1, -1])


def test_virtual_nodes_keep_the_graphs_of_a_batch_apart():
    graph = Data(edge_index=EDGE, num_nodes=2)
    by_hand = Data(edge_index=torch.cat([EDGE, EDGE + 2], 1), batch=torch.tensor([0, 0, 1, 1]))
    for batch in (Batch.from_data_list([graph, graph]), by_hand):
        result = VirtualNode()(batch)
        assert result.batch.tolist() == [0, 0, 0, 1, 1, 1]
        assert ta.as_graphs(result).sizes.tolist() == [3, 3]


def test_the_vectors_of_follow_batch_grow_too():
    graphs, followed = [as_data(plain.path(2)), as_data(plain.cycles(3))], ["x", "edge_attr"]
    expected = Batch.from_data_list([VirtualNode()(graph) for graph in graphs], followed)
    assert_same([VirtualNode()(Batch.from_data_list(graphs, followed))], [expected])


def test_the_virtual_node_is_pygs_on_one_graph():
    graph = as_data(plain.cycles(5))
    assert_same([VirtualNode()(graph)], [pyg.transforms.VirtualNode()(graph)])


def test_virtual_edges_connect_each_graph_and_follow_the_seed():
    def draw(seed):
        torch.manual_seed(seed)
        return VirtualEdges().apply_to(as_dataset([nx.path_graph(200)] * 2))

    first, second = draw(0)
    virtual = nx.Graph(first.edge_index[:, first.edge_type == 1].T.tolist())
    assert len(virtual) == 200
    assert nx.diameter(virtual) <= 5
    assert (first.edge_type == 0).sum() == 2 * 199
    assert first.edge_index.tolist() != second.edge_index.tolist()
    assert_same(draw(0), [first, second])


@given(st.lists(st.integers(0, 40), max_size=5), st.integers(0, 2**63))
def test_expanders_are_simple_connected_and_independent_of_their_mates(sizes, seed):
    seeds = np.full(len(sizes), seed, np.uint64)
    alone = [expander_edges(np.array([size]), seeds[:1]) for size in sizes]
    together = expander_edges(np.array(sizes), seeds)
    shifted = [edges + sum(sizes[:index]) for index, edges in enumerate(alone)]
    assert together.T.tolist() == [edge for edges in shifted for edge in edges.T.tolist()]
    for size, edges in zip(sizes, alone, strict=True):
        graph = nx.Graph(edges.T.tolist())
        assert (edges[0] < edges[1]).all()
        assert graph.number_of_edges() == edges.shape[1]
        assert size < 2 or nx.node_connected_component(graph, 0) == set(range(size))


def test_each_pair_is_a_virtual_edge_as_often_as_in_a_naive_draw():
    size, draws, generator = 6, 4000, np.random.default_rng(0)
    edges = expander_edges(np.full(draws, size), np.arange(draws, dtype=np.uint64)) % size
    shares = np.unique(edges, axis=1, return_counts=True)[1] / draws
    naive = np.triu(generator.random((draws, size, size)) < 2 * np.log(size) / size, 1)
    reach = np.linalg.matrix_power(naive + naive.swapaxes(1, 2) + np.eye(size), size)
    expected = naive[reach.all(axis=(1, 2))].sum(axis=(1, 2)).mean() / 15
    assert shares == pytest.approx([expected] * 15, abs=0.03)


@pytest.mark.parametrize("kind", [tuple, list, np.array])
def test_as_dataset_keeps_the_values_of_feature_rows(kind):
    graph, rows = nx.path_graph(3), [[0.5, 1], [2, -3], [0.5, 1]]
    nx.set_node_attributes(graph, dict(enumerate(map(kind, rows))), "row")
    assert as_dataset(ta.as_graphs(graph, node_attr="row"))[0].x.tolist() == rows


def test_as_dataset_keeps_what_tells_graphs_apart():
    graphs = [nx.path_graph(2) for _ in range(3)]
    for graph, (atom, weight) in zip(graphs, (("C", 0.5), ("N", 0.5), ("C", 2)), strict=True):
        nx.set_node_attributes(graph, atom, "atom")
        nx.set_edge_attributes(graph, weight, "weight")
    dataset = as_dataset(ta.as_graphs(graphs, node_attr="atom", edge_attr="weight"))
    assert dataset[1].x.tolist() == [[0, 1], [0, 1]]
    assert dataset[2].edge_weight.tolist() == [2, 2]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: t(HeteroData()), "to_homogeneous"),
        (lambda t: t([Data()]), "use apply_to"),
        (lambda t: t(Data(edge_index=EDGE + 1, num_nodes=2)), "names node 2"),
        (lambda t: t(Data(edge_index=-EDGE, num_nodes=2)), "names node -1"),
        (lambda t: t(Data(edge_index=EDGE.float(), num_nodes=2)), "must hold integers"),
        (lambda t: t(Data(adj_t=torch.eye(2), num_nodes=2)), "before ToSparseTensor"),
        (lambda t: t(Data(x=torch.ones(3, 1), num_nodes=2)), "x has 3 rows for 2 nodes"),
        (lambda t: t.apply_to(Data(num_nodes=1)), "call the transform itself"),
        (lambda t: t.apply_to([nx.path_graph(2)]), "as_dataset"),
        (lambda t: t.apply_to([Data(num_nodes=1), Data(num_nodes=1, y=1)]), "differ in y"),
        (lambda t: t.apply_to([Data(x=torch.ones(1, n)) for n in (1, 2)]), "x cannot be joined"),
        (lambda t: t.apply_to([Data(edge_index=EDGE, num_nodes=n) for n in (1, 2)]), "graph 0"),
        (lambda _: VirtualNode()(Data(edge_index=EDGE + 1, num_nodes=2)), "names node 2"),
        (lambda _: VirtualEdges()(Data(edge_index=EDGE, batch=EDGE[0])), "different graphs"),
        (lambda _: AddRandomWalkPE(0), "at least 1"),
        (lambda _: transforms.AddSubstructureCounts(), "give cycles"),
        (lambda _: transforms.AddDistances("resistence"), "did you mean"),
        (lambda _: transforms.AddClosedWalks(99, scaled=False)(as_dataset("k33")[0]), "overflow"),
        (
            lambda _: VirtualNode()(Data(edge_index=EDGE, edge_type=EDGE[0], num_nodes=2)),
            "give num_edge_types",
        ),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(ta.InputError, match=message):
        call(AddRandomWalkPE(2, None))
