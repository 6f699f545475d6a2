import copy

import networkx as nx
import numpy as np
import pytest
import torch
from torch_geometric.data import Batch, Data
from torch_geometric.nn import (
    GAT,
    GCN,
    GIN,
    GCNConv,
    GINEConv,
    GraphSAGE,
    SGConv,
    global_add_pool,
    global_mean_pool,
)
from torch_geometric.transforms import AddLaplacianEigenvectorPE
from torch_geometric.utils import to_dense_adj

import tellapart as ta
from tellapart.graphs import generators


class Pooled(torch.nn.Module):
    def __init__(self, kind=GIN, inputs=1, outputs=4, pool=global_add_pool, layers=3):
        super().__init__()
        self.layers, self.pool = kind(inputs, 32, layers), pool
        self.head = torch.nn.Linear(32, outputs)

    def forward(self, batch):
        return self.head(self.pool(self.layers(batch.x, batch.edge_index), batch.batch))


class Amended(Pooled):
    """A sound model plus a term that is not."""

    def __init__(self, term):
        super().__init__()
        self.term = term

    def forward(self, batch):
        out = super().forward(batch)
        return out + self.term(batch, out)


def first_degrees(batch):
    return torch.bincount(batch.edge_index[0])[batch.ptr[:-1], None]


def traces(batch, dtype=torch.int64):
    adjacency = to_dense_adj(batch.edge_index, batch.batch).to(dtype)
    powers = [torch.linalg.matrix_power(adjacency, k) for k in range(1, 11)]
    return torch.stack([power.diagonal(dim1=1, dim2=2).sum(1) for power in powers], 1)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("kind", [GIN, GCN, GraphSAGE])
def test_message_passing_is_never_credited_beyond_wl(kind):
    for seed in range(50):
        torch.manual_seed(seed)
        pool = global_mean_pool if seed % 3 == 0 else global_add_pool
        model = Pooled(kind, 1, (1, 4, 32, 2)[seed % 4], pool, layers=2 + seed % 2)
        found = ta.probe(model, seed=seed)
        assert (found.beyond_wl, found.exceeds) == (False, ()), seed
        assert (found.deterministic, found.invariant, found.batch_independent) == (True,) * 3, seed


def test_gin_reaches_wl_and_mean_aggregation_does_not():
    assert ta.probe(Pooled(GIN)).reaches == ("wl",)
    assert ta.probe(Pooled(GraphSAGE)).reaches == ()


@pytest.mark.parametrize("kind", ["GIN", "FilterNet", "DiagonalNet"])
def test_closed_walk_networks_are_credited(kind):
    found = ta.probe(getattr(ta.nn, kind)(8, walk_length=10))
    assert found.beyond_wl is found.invariant is found.batch_independent is True
    assert "wl+walks:8" in found.reaches
    assert "2-fwl" not in found.exceeds
    (first,), (second,) = found.witnesses["beyond_wl"].inputs
    assert not ta.compare(first, second, "wl").distinguished


@pytest.mark.parametrize("dtype", [torch.int64, torch.float64, torch.float32])
def test_an_exact_trace_model_is_credited(dtype):
    found = ta.probe(lambda batch: traces(batch, dtype))
    verdicts = {pair.name: pair.separated for pair in found.pairs}
    assert found.beyond_wl is found.invariant is verdicts["CSL, skips 9 / 12"] is True
    assert verdicts["shrikhande / rook"] is False


def test_a_transform_is_part_of_the_model():
    fix = ta.transforms.FromModel("wl+cliques:4")
    found = ta.probe(Pooled(inputs=3), transform=fix)
    assert found.invariant is True
    assert "2-fwl" in found.exceeds


def test_normalizing_over_the_batch_is_caught_with_a_witness():
    model = Amended(lambda batch, out: -0.5 * out.mean(dim=0))
    found = ta.probe(model)
    assert (found.batch_independent, found.invariant, found.beyond_wl) == (False, True, False)
    witness = found.witnesses["batch_independent"]
    for graphs, position, output in zip(
        witness.inputs, witness.position, witness.outputs, strict=True
    ):
        replayed = model(Batch.from_data_list(graphs))[position]
        assert replayed.tolist() == pytest.approx(output[0].tolist())


@pytest.mark.parametrize("size", [1, 1e-4])
def test_a_fault_above_twenty_nodes_is_caught(size):
    def term(batch, out):
        return size * out * first_degrees(batch) * (batch.ptr.diff() > 20)[:, None]

    found = ta.probe(Amended(term))
    assert (found.invariant, found.batch_independent) == (False, True)
    assert not found.beyond_wl
    (graph,), (relabelled,) = found.witnesses["invariant"].inputs
    assert graph.num_nodes > 20
    assert not ta.compare(graph, relabelled, "iso").distinguished
    assert ta.probe(Amended(term), max_nodes=20).invariant is True


def test_random_signs_of_eigenvectors_are_caught():
    encoding = AddLaplacianEigenvectorPE(2, None, is_undirected=True)
    found = ta.probe(Pooled(inputs=3), transform=encoding, max_nodes=20)
    assert found.deterministic is False
    assert not found.beyond_wl


def test_randomness_is_inconclusive_and_not_expressive():
    found = ta.probe(Amended(lambda batch, out: torch.randn_like(out)))
    assert found.deterministic is False
    assert found.invariant is found.batch_independent is found.beyond_wl is None
    assert "Beyond 1-WL: inconclusive" in str(found)


def test_a_small_change_that_cannot_be_rerun_in_doubles_is_inconclusive():
    found = ta.probe(lambda batch: 1 + 1e-4 * first_degrees(batch))
    assert found.invariant is None
    assert "invariant" in found.witnesses


def test_amplified_rounding_is_not_called_a_fault():
    model = GAT(1, 32, 4, norm="graph_norm")  # On constant input, it normalizes only rounding.
    found = ta.probe(model, call=lambda model, b: model(b.x, b.edge_index, batch=b.batch))
    assert found.invariant is not False
    assert not found.beyond_wl


def test_outputs_that_are_not_finite_are_inconclusive():
    found = ta.probe(lambda batch: torch.full((batch.num_graphs, 2), torch.nan))
    assert found.invariant is found.beyond_wl is None


def test_the_model_and_the_generator_are_left_alone():
    model = ta.nn.GIN(4, walk_length=3)
    model.kept = model(ta.transforms.as_dataset("prism")[0])
    before, state = copy.deepcopy(model.state_dict()), torch.get_rng_state()
    first = ta.probe(model, seed=3)
    assert model.training
    assert all(torch.equal(value, before[name]) for name, value in model.state_dict().items())
    assert torch.equal(state, torch.get_rng_state())
    assert str(first) == str(ta.probe(model, seed=3))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64, torch.bfloat16])
def test_node_outputs_through_a_call(dtype):
    found = ta.probe(GCN(7, 16, 2).to(dtype), call=lambda model, b: model(b.x, b.edge_index))
    assert (found.invariant, found.batch_independent, found.beyond_wl) == (True, True, False)


def test_node_outputs_must_follow_their_nodes():
    assert ta.probe(lambda batch: batch.x.roll(1, 0)).invariant is False
    assert ta.probe(ta.nn.GraphormerGD(4, 16, 1), max_nodes=20).beyond_wl is True


def test_a_model_of_one_graph_at_a_time():
    found = ta.probe(lambda batch: traces(batch).sum(0))
    assert (found.invariant, found.batch_independent, found.beyond_wl) == (True, None, True)


def test_an_example_gives_integer_and_edge_features():
    class Molecular(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.atoms, self.bonds = torch.nn.Embedding(9, 8), torch.nn.Embedding(3, 8)
            self.conv = GINEConv(torch.nn.Linear(8, 8))

        def forward(self, batch):
            x = self.conv(self.atoms(batch.z), batch.edge_index, self.bonds(batch.edge_type))
            return global_add_pool(x.tanh(), batch.batch)

    ends = torch.tensor([[0, 1, 1, 2], [1, 0, 2, 1]])
    example = Data(z=torch.tensor([6, 7, 8]), edge_index=ends, num_nodes=3)
    example.edge_type = torch.tensor([0, 0, 2, 2])
    found = ta.probe(Molecular(), example=example)
    assert (found.invariant, found.batch_independent, found.beyond_wl) == (True, True, False)
    with pytest.raises(ta.InputError, match="Give example="):
        ta.probe(Molecular())


def test_a_users_pairs_in_every_form():
    hexagon, triangles = nx.cycle_graph(6), nx.disjoint_union(*[nx.cycle_graph(3)] * 2)
    graphs = [hexagon, triangles, hexagon, nx.relabel_nodes(hexagon, lambda u: u * 5 % 6)]
    dataset = ta.transforms.as_dataset(graphs)
    for pairs in (graphs, [graphs[:2], graphs[2:]], ta.as_graphs(graphs), dataset, list(dataset)):
        found = ta.probe(traces, pairs, max_nodes=6)
        assert [pair.separated for pair in found.pairs] == [True, False]
        assert found.beyond_wl is True


def test_a_pair_that_differs_in_features_is_not_beyond_wl():
    first, second = ta.transforms.as_dataset(generators.hard_pairs()["prism", "k33"])
    first.x, second.x = torch.ones(6, 5), torch.zeros(6, 5)
    found = ta.probe(Pooled(inputs=5), [(first, second)])
    assert (found.pairs[0].separated, found.beyond_wl) == (True, None)


def test_equal_means_over_different_sizes_are_not_separated():
    pairs = [(nx.cycle_graph(n), nx.cycle_graph(n + 7)) for n in range(3, 23)]
    found = ta.probe(Pooled(outputs=64, pool=global_mean_pool), pairs)
    assert not any(pair.separated for pair in found.pairs)
    assert max(pair.ratio for pair in found.pairs) > 0


def test_gin_gets_no_pair_of_brec(data):
    pairs = ta.read(data / "brec/brec.g6")[np.r_[0:40, 120:140, 320:340]]
    assert not any(pair.separated for pair in ta.probe(Pooled(), pairs).pairs)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["GIN"], "PyTorch model or a function"),
        ([lambda batch: (batch.x, batch.x)], "returned a tuple"),
        ([lambda batch: batch.edge_index.T], "row for each graph or node"),
        ([traces, [nx.path_graph(3)]], "even number"),
        ([GIN(1, 4, 2)], "call=lambda"),
    ],
)
def test_misuse_gets_advice(arguments, message):
    with pytest.raises(ta.InputError, match=message):
        ta.probe(*arguments)


@pytest.mark.parametrize("kind", [GCNConv, SGConv])
def test_a_layer_that_caches_its_graph_is_probed_on_the_probes_graphs(kind):
    layer = kind(3, 4, cached=True)
    before = layer(torch.ones(2, 3), torch.tensor([[0, 1], [1, 0]]))
    found = ta.probe(layer, call=lambda model, batch: model(batch.x, batch.edge_index))
    assert (found.invariant, found.batch_independent, found.beyond_wl) == (True, True, False)
    assert layer.cached
    assert torch.equal(layer(torch.ones(2, 3), torch.tensor([[0], [0]])), before)
