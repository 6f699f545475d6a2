"""The bounds against networks that people run, trained to overfit."""

import networkx as nx
import numpy as np
import pytest

import tellapart as ta

torch = pytest.importorskip("torch")
pyg = pytest.importorskip("torch_geometric")

GRAPH = nx.gnm_random_graph(80, 90, seed=0)


def trained_accuracy(network, targets):
    torch.manual_seed(0)
    network.reset_parameters()
    layers = [torch.nn.Linear(32, 64), torch.nn.Tanh(), torch.nn.Linear(64, 2)]
    head = torch.nn.Sequential(torch.nn.BatchNorm1d(32), *layers).double()
    edge_index, y = pyg.utils.from_networkx(GRAPH).edge_index, torch.tensor(targets).long()
    optimizer = torch.optim.Adam([*network.double().parameters(), *head.parameters()], 0.02)
    best = 0
    for _ in range(120):
        scores = head(network(torch.ones(len(y), 1).double(), edge_index))
        best = max(best, (scores.argmax(dim=1) == y).double().mean().item())
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(scores, y).backward()
        optimizer.step()
    return best


@pytest.mark.parametrize("layers", [1, 2])
@pytest.mark.parametrize(("name", "reach"), [("GIN", 0), ("GraphSAGE", 0), ("GAT", 0), ("GCN", 1)])
def test_no_trained_network_passes_its_row(name, reach, layers):
    targets = np.random.default_rng(0).integers(2, size=len(GRAPH))
    bound = ta.audit(GRAPH, targets, models=[]).depths[layers + reach].best
    assert 0.5 <= trained_accuracy(getattr(pyg.nn, name)(1, 32, layers), targets) <= bound < 1


def test_one_gcn_layer_does_pass_the_row_of_depth_one():
    targets = [any(GRAPH.degree[v] == 1 for v in GRAPH[u]) for u in GRAPH]
    depths = ta.audit(GRAPH, targets, models=[]).depths
    assert depths[1].best < trained_accuracy(pyg.nn.GCN(1, 32, 1), targets) <= depths[2].best
