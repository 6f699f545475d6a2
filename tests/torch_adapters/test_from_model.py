import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from torch_geometric.data import Batch, Data
from torch_geometric.loader import DataLoader

import tellapart as ta
from tellapart.graphs import generators
from tellapart.models import DistanceTest, EdgeStep, GraphStep, NodeStep, NodeTest
from tellapart.transforms import FromModel, as_dataset
from tests import plain
from tests.plain import partition

STEPS = ["walks:6", "rwse:6", "cycles:5", "cliques:4", "resistance", "pair-resistance"]
ORDERS = ["virtual-node", "walks:4+virtual-node", "resistance+virtual-node+walks:4+resistance"]
TESTS = ["spd-wl", "rd-wl", "marked-wl", "deleted-wl", "ego-wl:1", "2-wl", "2-fwl", "3-wl"]
MODELS = ["wl", *(f"wl+{steps}" for steps in STEPS + ORDERS), *TESTS, "spd-wl+cycles:4"]


def classes(graphs, model="wl", **options):
    return partition(ta.refine(graphs, model, **options).graph_colors)


@pytest.fixture(scope="module")
def hard():
    pairs = [p for p in generators.hard_pairs().values() if p.sizes.max() <= 10]
    graphs = ta.as_graphs([*pairs, nx.empty_graph(0), nx.empty_graph(1), nx.star_graph(4)])
    return ta.as_graphs([graphs, generators.shuffle(graphs)])


@pytest.mark.parametrize("model", MODELS)
def test_message_passing_on_the_result_has_the_models_classes(hard, model):
    dataset, transform = as_dataset(hard), FromModel(model)
    whole, expected = transform.apply_to(dataset), classes(hard, model)
    assert classes(whole) == classes(whole, direction="incoming") == expected
    batch = transform(Batch.from_data_list(list(dataset)))
    for index, graph in enumerate(dataset):
        alone = transform(graph)
        for name in ("x", "edge_index", "edge_attr"):
            if name in alone:
                assert torch.equal(alone[name], whole[index][name])
                assert torch.equal(alone[name], batch[index][name])
    assert sum(batch.num_graphs for batch in DataLoader(whole, batch_size=7)) == len(hard)


@pytest.mark.parametrize("model", MODELS)
@settings(max_examples=12)
@given(plain.graph_lists(max_nodes=5, simple=True))
def test_labelled_graphs_keep_the_models_classes(model, drawn):
    graphs = plain.build(*drawn)
    result = FromModel(model).apply_to(as_dataset(graphs))
    assert classes(result, direction="incoming") == classes(graphs, model)


@pytest.mark.parametrize("model", ["spd-wl", "marked-wl", "ego-wl:2", "deleted-wl", "2-fwl"])
@settings(max_examples=15)
@given(plain.graph_lists(max_nodes=4, labelled=False))
def test_direction_loops_and_parallel_edges_reach_the_auxiliary_graph(model, drawn):
    graphs = plain.build(*drawn)
    result = FromModel(model).apply_to(as_dataset(graphs))
    assert classes(result, direction="incoming") == classes(graphs, model)


@pytest.mark.parametrize("model", ["wl+walks:8", "wl+rwse:20", "wl+resistance", "rd-wl"])
def test_float32_neither_splits_nor_merges_the_classes_of_csl(model):
    assert classes(FromModel(model).apply_to(as_dataset("csl"))) == classes("csl", model)


@pytest.mark.parametrize(
    "model", ["wl+walks:8", "wl+rwse:16", "wl+cycles:6", "wl+resistance", "wl+pair-resistance"]
)
def test_float32_keeps_the_classes_of_all_small_graphs(data, model):
    graphs = ta.read(data / "graph8c/graph8c.g6")
    graphs = ta.as_graphs([graphs, generators.shuffle(graphs[::5])])
    assert classes(FromModel(model).apply_to(as_dataset(graphs))) == classes(graphs, model)


def test_pair_resistance_has_a_column_that_is_one_at_cut_vertices():
    graph = nx.convert_node_labels_to_integers(nx.barbell_graph(4, 1))
    x = FromModel("wl+pair-resistance")(as_dataset(graph)[0]).x
    assert set((x[:, 0] == 1).nonzero().flatten().tolist()) == set(nx.articulation_points(graph))


def test_integer_features_keep_their_values_or_their_type():
    graph = as_dataset(nx.cycle_graph(3))[0]
    graph.x, graph.edge_attr = torch.tensor([[5], [118], [7]]), torch.ones(6, 2, dtype=torch.long)
    appended = FromModel("wl+walks:3+resistance")(graph)
    assert appended.x[:, 0].tolist() == [5, 118, 7]
    assert appended.x[0, -1].item() == pytest.approx(np.log(3) / 3)
    assert appended.edge_attr[0].tolist() == pytest.approx([1, 1, 2 / 3])
    apart = FromModel("wl+walks:3+resistance", "pe", "edge_pe")(graph)
    assert apart.x is graph.x
    assert apart.edge_attr is graph.edge_attr
    assert torch.equal(apart.pe, appended.x[:, 1:])
    graph.x = graph.x + 2**40
    with pytest.raises(ta.InputError, match="x holds integers"):
        FromModel("wl+walks:3")(graph)


def test_node_targets_and_masks_stay_with_each_graphs_own_nodes():
    graph = Data(
        edge_index=torch.tensor([[0, 1], [1, 0]]),
        y=torch.tensor([4, 5, 6]),
        train_mask=torch.tensor([True, False, True]),
        num_nodes=3,
    )
    result = FromModel("2-wl")(graph)
    assert result.num_nodes == 9
    assert result.y[result.train_mask].tolist() == [4, 6]


def test_edge_targets_stay_with_the_input_edges():
    graph = as_dataset(nx.path_graph(3))[0]
    graph.edge_label = torch.arange(4)
    for result in FromModel("marked-wl")(Batch.from_data_list([graph, graph])).to_data_list():
        assert torch.equal(result.input_edge_index, graph.edge_index)
        assert torch.equal(result.edge_label, graph.edge_label)


def test_a_users_own_parts():
    def triangles(graphs):
        matrix = graphs.adjacency()
        return (matrix @ matrix * matrix).sum(axis=1)

    def common(graph):
        return (graph.adjacency() @ graph.adjacency()).toarray()

    graphs = ta.as_graphs(["prism", "k33", generators.shuffle(ta.read("prism"))])
    for model in (
        ta.Model("wl", [NodeStep("triangles", triangles)]),
        ta.Model("wl", [NodeStep("words", lambda g: [f"{n} of them" for n in triangles(g)])]),
        ta.Model("wl", [EdgeStep("shared", lambda g: common(g)[tuple(g.edges.T)])]),
        ta.Model(DistanceTest("common", common)),
    ):
        assert classes([FromModel(model)(graph) for graph in as_dataset(graphs)]) == [0, 1, 0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["iso"], "no kind of message passing"),
        ([ta.Model(NodeTest("mine", len))], "no kind of message passing"),
        ([ta.Model("wl", [GraphStep("mine", lambda graphs: graphs)])], "PyG transform"),
        (["2-fwl", "pe"], "leave out attr_name"),
    ],
)
def test_models_without_a_transform_are_refused_at_once(arguments, message):
    with pytest.raises(ta.InputError, match=message):
        FromModel(*arguments)


@pytest.mark.parametrize("model", ["spd-wl", "3-fwl", "marked-wl"])
def test_a_huge_auxiliary_graph_is_refused(model):
    with pytest.raises(ta.LimitError):
        FromModel(model)(Data(edge_index=torch.tensor([[0, 1], [1, 0]]), num_nodes=10**6))
