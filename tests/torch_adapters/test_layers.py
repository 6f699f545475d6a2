import copy
import pickle
from itertools import combinations
from unittest.mock import patch

import networkx as nx
import numpy as np
import pytest
import torch
import torch_geometric as pyg
from hypothesis import given, settings
from hypothesis import strategies as st
from torch_geometric.data import Batch, Data

import tellapart as ta
from tellapart.features.operators import OPERATORS
from tellapart.graphs import generators
from tellapart.nn import DiagonalConv, FilterConv, VarianceConv, WLConv, matrices
from tellapart.transforms import as_dataset
from tests import plain
from tests.plain import partition

DECALIN = as_dataset("decalin")[0].edge_index
ARCS = torch.tensor([[0, 0, 1, 2, 2, 3, 3], [1, 1, 2, 0, 3, 3, 1]])


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def tensors(graph):
    arcs = torch.tensor(graph.arcs, dtype=torch.long).reshape(-1, 3)
    return arcs[:, :2].T, arcs[:, 2]


def naive_powers(graph, operator, highest):
    matrix = torch.zeros(len(graph), len(graph), dtype=torch.float64)
    for tail, head, weight in graph.arcs:
        matrix[head, tail] += weight
    degrees = matrix.sum(dim=1)
    inverse = torch.diag(torch.where(degrees > 0, 1 / degrees, 0))
    shift = {
        "adjacency": matrix,
        "laplacian": torch.diag(degrees) - matrix,
        "random-walk": inverse @ matrix,
        "normalized": inverse.sqrt() @ matrix @ inverse.sqrt(),
    }[operator]
    return torch.stack([torch.linalg.matrix_power(shift, k) for k in range(highest + 1)])


@pytest.mark.parametrize("kernel_work", [matrices._KERNEL_WORK, -1])
@given(plain.graphs(), st.sampled_from(OPERATORS), st.integers(0, 3), st.sampled_from([2, 5]))
def test_the_filter_equals_dense_powers(kernel_work, graph, operator, hops, width):
    layer = FilterConv(3, width, hops, operator=operator).double()
    x = torch.randn(2, len(graph), 3, dtype=torch.float64)
    powers = naive_powers(graph, operator, hops)
    expected = torch.einsum("kij,bjc,kcd->bid", powers, x, layer.weight) + layer.bias
    with patch.object(matrices, "_KERNEL_WORK", kernel_work):
        assert torch.allclose(layer(x, *tensors(graph)), expected)
        assert torch.allclose(layer(x[0], *tensors(graph)), expected[0])


@given(plain.graphs(), st.sampled_from(OPERATORS), st.booleans())
def test_the_diagonal_layer_equals_dense_powers(graph, operator, gradient):
    layer = DiagonalConv(2, 4, operator=operator).double()
    edge_index, weights = tensors(graph)
    out = layer(edge_index, len(graph), weights.double().requires_grad_(gradient))
    diagonals = naive_powers(graph, operator, 4).diagonal(dim1=1, dim2=2)
    assert torch.allclose(out, diagonals.T @ layer.weight + layer.bias)


def test_the_normalized_filter_is_tagconv():
    ours, theirs = FilterConv(3, 4, 3, operator="normalized"), pyg.nn.TAGConv(3, 4, 3)
    ours.weight.data = torch.stack([linear.weight.detach().T for linear in theirs.lins])
    x, weights = torch.randn(5, 3), torch.rand(7)
    assert torch.allclose(ours(x, ARCS, weights), theirs(x, ARCS, weights), atol=1e-6)


def test_a_sparse_adj_t_equals_its_edges():
    layer, x, weights = FilterConv(3, 4), torch.randn(4, 3), torch.rand(7)
    adj_t = torch.sparse_coo_tensor(ARCS.flip(0), weights, (4, 4), check_invariants=True)
    assert torch.allclose(layer(x, adj_t.coalesce()), layer(x, ARCS, weights), atol=1e-6)


@pytest.mark.parametrize("learned", [False, True])
@pytest.mark.parametrize("operator", OPERATORS)
def test_gradients(operator, learned):
    x = torch.randn(5, 3, dtype=torch.float64, requires_grad=True)
    weights = (0.5 + torch.rand(7, dtype=torch.float64)).requires_grad_(learned)
    wide, narrow = (FilterConv(3, width, 2, operator=operator).double() for width in (4, 1))
    diagonal = DiagonalConv(2, 4, operator=operator, scaled=True).double()

    def function(x, weights):
        return wide(x, ARCS, weights), narrow(x, ARCS, weights), diagonal(ARCS, 5, weights)

    assert torch.autograd.gradcheck(function, (x, weights), fast_mode=True)
    assert torch.autograd.gradgradcheck(function, (x, weights), fast_mode=True)
    assert torch.allclose(diagonal(ARCS, 5, weights), diagonal(ARCS, 5, weights.detach()))


def test_the_variance_has_gradients_for_its_taps():
    layer = VarianceConv(2, 2).double()

    def function(taps):
        return torch.func.functional_call(layer, {"weight": taps}, (DECALIN, 10))

    assert torch.autograd.gradcheck(function, layer.weight.detach().requires_grad_())


def test_table_1():
    layer = DiagonalConv(1, 5, bias=False).double()
    layer.weight.data = torch.tensor([10, 1, -1 / 2, 1 / 3, -1 / 4, 1 / 5]).double()[:, None]
    expected = [7.5, 7.5, 7.25, 7.25, 5.25, 5.25, 7.25, 7.25, 7.5, 7.5]
    assert layer(DECALIN, 10).flatten().tolist() == pytest.approx(expected)


@pytest.mark.parametrize("noise", ["rademacher", "gaussian"])
def test_proposition_4_2_the_variance_is_a_diagonal_filter(noise):
    exact, sampled = VarianceConv(1, 2), VarianceConv(1, 2, samples=200_000, noise=noise)
    diagonal = DiagonalConv(1, 4, bias=False)
    exact.weight.data = sampled.weight.data = torch.tensor([[1], [1 / 2], [1 / 4]])
    diagonal.weight.data = torch.tensor([[1], [1], [3 / 4], [1 / 4], [1 / 16]])
    expected = diagonal(DECALIN, 10)
    assert expected[[0, 2, 4], 0].tolist() == [2.875, 2.9375, 4.0625]
    assert torch.allclose(exact(DECALIN, 10), expected)
    assert torch.allclose(sampled(DECALIN, 10), expected, rtol=0.015)


def test_the_variance_on_a_directed_graph_is_sampled_or_refused():
    graph, layer = plain.Plain((1, 1, 1), ((0, 1, 1), (1, 2, 1))), VarianceConv(1, 2, samples=10**5)
    response = torch.einsum(
        "kij,k->ij", naive_powers(graph, "adjacency", 2).float(), layer.weight[:, 0]
    )
    out = layer(tensors(graph)[0], 3)
    assert torch.allclose(out[:, 0], response.square().sum(dim=1), rtol=0.02)
    with pytest.raises(ta.InputError, match="symmetric"):
        VarianceConv(1, 2)(tensors(graph)[0], 3)


def test_proposition_6_1_a_diagonal_layer_is_one_tap_on_closed_walks():
    diagonal, one_tap = DiagonalConv(4, 6).double(), FilterConv(7, 4, 0).double()
    one_tap.weight.data = diagonal.weight.data[None]
    walks = torch.tensor(ta.closed_walks("decalin", 6), dtype=torch.float64)
    assert torch.allclose(diagonal(DECALIN, 10), one_tap(walks, DECALIN))


@pytest.fixture(scope="module")
def atlas():
    """All graphs of 6 nodes, with whether each two differ in eigenvalues, and under 1-WL."""
    graphs = [graph for graph in nx.graph_atlas_g() if len(graph) == 6]
    spectra = np.array([np.poly(nx.to_numpy_array(graph)).round() for graph in graphs])
    colors = ta.refine(graphs).graph_colors
    batch = Batch.from_data_list(list(as_dataset(graphs)))
    return batch, (spectra[:, None] != spectra).any(axis=2), colors[:, None] != colors


def separated(outputs):
    return (outputs[:, None] - outputs).abs().amax(dim=2).numpy(force=True) > 1e-9


def test_theorem_4_1_the_variance_separates_exactly_the_different_spectra(atlas):
    batch, spectral, _ = atlas
    out = VarianceConv(4, 3).double()(batch.edge_index, batch.num_nodes)
    assert (separated(pyg.nn.global_add_pool(out, batch.batch)) == spectral).all()


@pytest.mark.parametrize("kind", ["FilterNet", "DiagonalNet", "GIN"])
def test_theorem_6_2_and_corollary_6_3(atlas, kind):
    batch, spectral, by_wl = atlas
    assert (spectral & ~by_wl).any()
    assert (by_wl & ~spectral).any()
    model = getattr(ta.nn, kind)(4, 32, walk_length=6).double().eval()
    assert separated(model(batch))[spectral | by_wl].all()


def test_gin_on_ones_separates_exactly_what_wl_does(atlas):
    batch, _, by_wl = atlas
    model = ta.nn.GIN(4, 64, dropout=0).double()
    assert (separated(model(batch)) == by_wl).all()


NETWORKS = {
    "GIN": lambda: ta.nn.GIN(3, 8, 2, walk_length=4, in_channels=2),
    "FilterNet": lambda: ta.nn.FilterNet(3, 8, 2, in_channels=2, K=2, operator="normalized"),
    "DiagonalNet": lambda: ta.nn.DiagonalNet(3, 8, 2, in_channels=2),
    "GraphormerGD": lambda: ta.nn.GraphormerGD(3, 8, in_channels=2),
    "TransformerGDEgo": lambda: ta.nn.TransformerGDEgo(3, 8, in_channels=2),
}


def as_data(graph):
    edge_index, weights = tensors(graph)
    x = torch.tensor(graph.labels, dtype=torch.long)[:, None].expand(-1, 2)
    return Data(x=x, edge_index=edge_index, edge_weight=weights.double())


@pytest.mark.parametrize("name", NETWORKS)
@settings(max_examples=15)
@given(plain.graph_lists(directed=False), st.randoms(use_true_random=False))
def test_networks_are_equivariant_and_ignore_batch_mates(name, graphs, random):
    model = NETWORKS[name]().double().eval()

    def of_nodes(data):
        return model.node_states(data)[-1] if hasattr(model, "node_states") else model(data)

    order = random.sample(range(len(graphs[0])), len(graphs[0]))
    moved = of_nodes(as_data(graphs[0].relabelled(order)))
    assert torch.allclose(moved[order], of_nodes(as_data(graphs[0])))
    together = model(Batch.from_data_list([as_data(graph) for graph in graphs]))
    assert torch.allclose(together, torch.cat([model(as_data(graph)) for graph in graphs]))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32, torch.float64])
@pytest.mark.parametrize("name", NETWORKS)
def test_networks_train_in_every_float_type(name, dtype):
    model = NETWORKS[name]().to(dtype)
    out = model(Batch.from_data_list([as_data(plain.cycles(3, 4)), as_data(plain.path(9))]))
    out.square().mean().backward()
    assert out.dtype == dtype
    assert all(each.grad.isfinite().all() for each in model.parameters())


@pytest.mark.parametrize("name", NETWORKS)
def test_reset_parameters_reaches_every_parameter(name):
    model = NETWORKS[name]()
    for parameter in model.parameters():
        parameter.data.fill_(7)
    model.reset_parameters()
    assert not any((parameter == 7).any() for parameter in model.parameters())


@pytest.mark.parametrize("operator", OPERATORS)
def test_layers_stay_on_their_device(operator):
    x, edge_index = torch.empty(4, 3, device="meta"), ARCS.to("meta")
    assert FilterConv(3, 2, operator=operator).to("meta")(x, edge_index).is_meta
    assert VarianceConv(2, operator=operator, samples=4).to("meta")(edge_index, 4).is_meta
    assert DiagonalConv(2, operator=operator).to("meta")(ARCS, 4).is_meta


def test_graphormer_attention_follows_its_definition():
    model = ta.nn.GraphormerGD(2, 8, 1, heads=2).double()
    graph = nx.disjoint_union(nx.cycle_graph(4), nx.path_graph(2))
    hops = torch.tensor(ta.distances(graph)).nan_to_num(posinf=33).long()
    closeness = 1 / (1 + torch.tensor(ta.resistance(graph, "all")))
    pairs, layer = model.pairs, model.layers[0]
    basis = (-((closeness[..., None] - pairs.centers) * pairs.sharpness).square()).exp()
    phi = pairs.table(hops) + pairs.mlp(basis)
    x = model.embed(torch.ones(6, 1, dtype=torch.float64))
    query, key, value = (part.chunk(2, dim=1) for part in layer.project(x).chunk(3, dim=1))
    heads = [
        (phi[..., h] * (query[h] @ key[h].T / 2 + phi[..., 2 + h]).softmax(dim=1)) @ value[h]
        for h in range(2)
    ]
    x = x + layer.merge(torch.cat(heads, dim=1))
    assert torch.allclose(model(as_dataset(graph)[0]), model.head(x + layer.feed_forward(x)))


def test_the_ego_model_sees_one_hop_with_the_whole_graphs_resistances():
    model = ta.nn.TransformerGDEgo(4, 16).double()
    two_squares = nx.Graph([(0, 1), (0, 2), (0, 3), (0, 4), (1, 5), (2, 5), (3, 6), (4, 6)])
    four_paths = nx.star_graph(4)
    four_paths.add_edges_from(edge for u in range(1, 5) for edge in ((u, u + 4), (u + 4, 9)))
    with_a_tail = two_squares.copy()
    nx.add_path(with_a_tail, [5, 7, 8])
    centers = [model(data)[0] for data in as_dataset([two_squares, with_a_tail, four_paths])]
    assert torch.allclose(centers[0], centers[1])
    assert not torch.allclose(centers[0], centers[2], atol=1e-6)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: FilterConv(3, 2)(torch.ones(4, 2), ARCS), "x must have the shape"),
        (lambda: FilterConv(3, 2)(torch.ones(4, 3), ARCS.T), "edge_index must hold"),
        (lambda: FilterConv(3, 2)(torch.ones(4, 3), ARCS, torch.ones(7, 2)), "one number"),
        (lambda: FilterConv(3, 2)(torch.ones(3, 3), ARCS), "outside the 3"),
        (lambda: FilterConv(3, 4)(torch.ones(4, 3), -ARCS), "outside the 4"),
        (lambda: FilterConv(3, 2, operator="normalised"), "did you mean"),
        (lambda: DiagonalConv(1, 20).half()(DECALIN, 10), "more than torch.float16 holds"),
        (lambda: ta.nn.GIN(2, in_channels=3)(Data(edge_index=ARCS, num_nodes=4)), "has no x"),
        (lambda: ta.nn.GraphormerGD(2, 10), "multiple of heads"),
        (lambda: ta.nn.GraphormerGD(2)(Data(edge_index=ARCS, num_nodes=4)), "undirected"),
        (lambda: WLConv()(torch.zeros(3), ARCS), "edge 4 joins 2 and 3"),
        (lambda: WLConv()(torch.zeros(4), -ARCS), "edge 0"),
        (lambda: WLConv()(torch.zeros(4), ARCS, torch.zeros(2)), "2 rows for 7 edges"),
        (lambda: WLConv().histogram(torch.tensor([5])), "colors that this module"),
        (lambda: ta.nn.quantize(ta.nn.FilterNet(2), None), "takes a tellapart.nn.GIN"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(ta.InputError, match=message):
        call()


def test_attention_on_a_huge_graph_is_refused():
    with pytest.raises(ta.LimitError):
        ta.nn.GraphormerGD(2)(Data(edge_index=DECALIN, num_nodes=10**6))


@given(plain.graph_lists(min_nodes=1))
def test_wlconv_gives_pygs_numbers_from_call_to_call(graphs):
    ours, theirs = WLConv(), pyg.nn.WLConv()
    for graph in graphs:
        x, edge_index = torch.tensor(graph.labels), tensors(graph)[0]
        colors = ours(x, edge_index)
        assert torch.equal(colors, theirs(x, edge_index))
        assert torch.equal(ours.histogram(colors), theirs.histogram(colors))
    assert len(ours.hashmap) == ours.num_colors == len(theirs.hashmap)


@given(plain.graph_lists(), st.integers(1, 3))
def test_wlconv_with_rows_and_edge_labels_agrees_with_the_engine(graphs, depth):
    convs, found = [WLConv() for _ in range(depth)], []
    for graph in graphs:
        edge_index, labels = tensors(graph)
        colors = torch.tensor(graph.labels).reshape(-1, 1) * torch.tensor([0.5, -0.0])
        for conv in convs:
            colors = conv(colors, edge_index, labels)
        found += colors.tolist()
    expected = ta.refine(plain.build(*graphs), depth=depth, direction="incoming").node_colors
    assert partition(found) == partition(expected)


def test_wlconv_keeps_its_colors_as_it_grows_and_is_copied():
    conv, x, none = WLConv(), torch.arange(-15_000, 15_000), torch.empty(2, 0, dtype=torch.long)
    assert conv(x[:100], none).tolist() == list(range(100))
    assert conv(x, none).tolist() == list(range(30_000))
    for other in (copy.deepcopy(conv), pickle.loads(pickle.dumps(conv))):
        assert torch.equal(other(x.flip(0).double(), none), torch.arange(30_000).flip(0))
    conv.reset_parameters()
    assert conv(x[-1:], none).tolist() == [0]


@pytest.mark.parametrize("norm", [False, True])
def test_sparse_histograms_equal_dense_ones(norm):
    batch, conv = Batch.from_data_list(list(as_dataset(generators.random_graphs(5)))), WLConv()
    colors = conv(torch.zeros(batch.num_nodes), batch.edge_index)
    sparse = conv.histogram(colors, batch.batch, norm, sparse=True)
    assert torch.allclose(sparse.to_dense(), conv.histogram(colors, batch.batch, norm))


@pytest.mark.parametrize(("mlp_layers", "norm"), [(1, True), (2, True), (2, False)])
def test_a_trained_network_runs_in_the_engine(mlp_layers, norm):
    batch = Batch.from_data_list(list(as_dataset(generators.csl(11, (2, 3), copies=3))))
    model = ta.nn.GIN(2, 8, 2, walk_length=4, mlp_layers=mlp_layers, norm=norm, dropout=0)
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    for _ in range(80):
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(model(batch), batch.y.flatten().long()).backward()
        optimizer.step()
    runs = [ta.nn.quantize(model, batch, precision=bits).run(batch) for bits in (4, 12, 24)]
    assert model.training
    assert torch.allclose(runs[-1].outputs.float(), model.eval()(batch), rtol=1e-3, atol=1e-3)
    assert all(coarse.error > fine.error for coarse, fine in combinations(runs, 2))
    assert (runs[-1].share, runs[-1].rounds, runs[-1].max_edge_bits) == (1, 2, 8 * 24)
    assert "100.0% of 6 predictions agree" in str(runs[-1])
