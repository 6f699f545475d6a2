import pytest
import torch
from hypothesis import given
from torch_geometric.data import Batch, Data, HeteroData, InMemoryDataset

import tellapart as ta
from tests import plain
from tests.io import naive


def to_data(graph, **extra):
    rows = torch.tensor(graph.arcs, dtype=torch.long).reshape(-1, 3)
    x = torch.tensor(graph.labels, dtype=torch.float32).reshape(-1, 1)
    return Data(x=x, edge_index=rows[:, :2].T, edge_attr=rows[:, 2], **extra)


class Collated(InMemoryDataset):
    def __init__(self, graphs, transform=None):
        super().__init__(None, transform)
        self.data, self.slices = self.collate(graphs)


@pytest.mark.parametrize("collect", [list, Batch.from_data_list, Collated])
@given(graphs=plain.graph_lists())
def test_collections_give_the_same_graphs(collect, graphs):
    data = [
        to_data(g, y=torch.tensor([k]), secret=torch.rand(len(g))) for k, g in enumerate(graphs)
    ]
    ours, expected = ta.as_graphs(collect(data)), plain.build(*graphs)
    assert ours.sizes.tolist() == expected.sizes.tolist()
    assert naive.node_labels(ours) == naive.node_labels(expected)
    assert naive.arcs(ours) == naive.arcs(expected)
    assert naive.targets(ours) == list(range(len(graphs)))
    assert (ours.source.used, ours.source.ignored) == (("x", "edge_attr"), ("secret",))


def test_a_data_set_keeps_its_indices_and_transform():
    data = [
        Data(edge_index=to_data(plain.path(n)).edge_index, num_nodes=n, y=torch.tensor([n]))
        for n in (2, 3, 4)
    ]
    subset = ta.as_graphs(Collated(data)[[2, 0]])
    assert (subset.sizes.tolist(), naive.targets(subset), subset.graph_ids) == (
        [4, 2],
        [4, 2],
        None,
    )

    def marked(graph):
        graph.x = torch.arange(graph.num_nodes)
        return graph

    assert naive.node_labels(ta.as_graphs(Collated(data, marked)[:1])) == [0, 1]


def test_node_targets_and_masks():
    masks = torch.tensor([[True, False], [False, True], [False, False]])
    data = to_data(
        plain.path(3), y=torch.tensor([1, 0, 1]), train_mask=masks, test_mask=~masks.any(1)
    )
    graphs = ta.as_graphs(data)
    assert (graphs.targets.level, naive.targets(graphs)) == ("node", [1, 0, 1])
    assert naive.parts(graphs) == [{"train": [0], "test": [2]}, {"train": [1], "test": [2]}]


def test_graphs_with_different_fields_and_tensors_of_any_kind():
    weighted = Data(
        edge_index=torch.tensor([[0], [1]]),
        edge_weight=torch.tensor([0.5], requires_grad=True),
        num_nodes=2,
    )
    graphs = ta.as_graphs([weighted, Data(x=torch.ones(1, 1, dtype=torch.bfloat16))])
    assert (graphs.sizes.tolist(), graphs.arcs.weights.tolist()) == ([2, 1], [0.5])
    assert naive.arcs(ta.as_graphs(torch.eye(3).to_sparse())) == [(0, 0, 1), (1, 1, 1), (2, 2, 1)]
    assert ta.as_graphs(torch.tensor([[0, 1], [2, 3]])).edges.tolist() == [[0, 2], [1, 3]]


def test_bad_data_is_refused():
    stray = Data(x=torch.ones(2, 1), edge_index=torch.tensor([[0], [2]]))
    with pytest.raises(ta.InputError, match="graph 0 names a node outside"):
        ta.as_graphs([stray, stray])
    with pytest.raises(ta.InputError, match="to_homogeneous"):
        ta.as_graphs(HeteroData())


def test_an_empty_edge_index_of_any_shape():
    bond = Data(edge_index=torch.tensor([[0, 1], [1, 0]]), num_nodes=2)
    graphs = ta.as_graphs([bond, Data(edge_index=torch.tensor([]), num_nodes=1)])
    assert (graphs.sizes.tolist(), graphs.num_edges) == ([2, 1], 1)


def test_graphs_whose_fields_differ_in_width_or_type():
    def lone(x):
        return Data(x=x, edge_index=torch.empty(2, 0, dtype=torch.long))

    widths = [lone(torch.ones(1, width)) for width in (1, 2, 2, 1)]
    assert plain.partition(ta.refine(widths).graph_colors) == [0, 1, 1, 0]
    large = [lone(torch.tensor([2**30 + 1])), lone(torch.tensor([2.0**30]))]
    assert naive.node_labels(ta.as_graphs(large)) == [2**30 + 1, 2**30]
