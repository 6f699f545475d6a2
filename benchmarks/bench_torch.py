"""Transforms and layers beside PyG's own, from PyG objects to PyG objects."""

import copy
from functools import partial

import torch
import torch_geometric as pyg
from torch_geometric.data import Batch, Data, InMemoryDataset

import tellapart as ta
from benchmarks.harness import Row, best_time, data, time_once

WALK_LENGTH, WL_ROUNDS = 20, 3


def run():
    torch.manual_seed(0)
    molecules = graphs_of("smiles/zinc_test.txt")
    proteins, cora = graphs_of("tu/PROTEINS"), graphs_of("node/cora/Cora_edgelist.txt")
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # These operations are small, and threads make their times erratic.
    yield from random_walks(molecules, proteins)
    batches = {
        "128 molecules": Batch.from_data_list(molecules[:128]),
        "5,000 molecules": Batch.from_data_list(molecules),
        "PROTEINS": Batch.from_data_list(proteins),
    }
    for name, batch in batches.items():
        yield colors(name, batch)
    one_hot = batches["128 molecules"].clone()
    one_hot.x = torch.nn.functional.one_hot(one_hot.x[:, 0].unique(return_inverse=True)[1]).float()
    yield colors("128 molecules, one-hot", one_hot, one_hot.x)
    for name, graph, inputs, outputs in (
        ("one molecule", molecules[0], 16, 16),
        ("128 molecules", batches["128 molecules"], 4, 4),
        ("128 molecules", batches["128 molecules"], 64, 64),
        ("Cora", cora[0], 1433, 16),
        ("PROTEINS", batches["PROTEINS"], 32, 32),
    ):
        yield filters(name, graph, inputs, outputs)
    torch.set_num_threads(threads)


def graphs_of(name):
    """The graphs as a list of separate Data, as a user's own code would make them."""
    dataset = ta.transforms.as_dataset(ta.read(data(name), features="labels"))
    return [Data(**{k: v for k, v in graph.clone() if k != "y"}) for graph in dataset]


def random_walks(molecules, proteins):
    ours = ta.transforms.AddRandomWalkPE(WALK_LENGTH)
    theirs = pyg.transforms.AddRandomWalkPE(WALK_LENGTH)
    peer = "PyG AddRandomWalkPE"
    for name, graphs in (
        ("500 molecules", molecules[:500]),
        ("200 of PROTEINS", proteins[:200]),
    ):
        spent, expected = time_once(partial(each, theirs, graphs))
        agree(each(ours, graphs), expected)
        spent = min(spent, best_time(partial(each, theirs, graphs), 0.3)) if spent < 1 else spent
        ours_time = best_time(partial(each, ours, graphs), 0.4)
        yield Row(f"Random-walk encoding, graph by graph, {name}", ours_time, peer, spent, 3)
    dataset = InMemoryDataset()
    dataset.data, dataset.slices = dataset.collate(molecules)
    for name, source in (("an InMemoryDataset", dataset), ("a list", molecules)):
        spent, expected = time_once(partial(each, theirs, copy.copy(source)))
        agree(ours.apply_to(source), expected)
        ours_time = best_time(partial(ours.apply_to, source), 0.5)
        work = f"Random-walk encoding, 5,000 molecules in {name}"
        yield Row(work, ours_time, peer, spent, 30)
    ours_time = best_time(lambda: list(ours.apply_to(molecules)), 0.5)
    yield Row("The same, then every graph taken out as a Data", ours_time, peer, spent, 2)


def each(transform, graphs):
    return [transform(graph) for graph in graphs]


def agree(ours, theirs):
    encodings = (torch.cat([graph.random_walk_pe for graph in each]) for each in (ours, theirs))
    assert torch.allclose(*encodings, atol=1e-5)


def colors(name, batch, x=None):
    """Each call starts from empty dictionaries."""

    def refine(convs):
        colors = start
        for conv in convs:
            conv.reset_parameters()
            colors = conv(colors, batch.edge_index)
        return colors

    start = batch.x[:, 0].contiguous() if x is None else x
    ours, theirs = (
        partial(refine, [kind() for _ in range(WL_ROUNDS)])
        for kind in (ta.nn.WLConv, pyg.nn.WLConv)
    )
    spent, expected = time_once(theirs)
    assert torch.equal(ours(), expected)
    spent = min(spent, best_time(theirs, 0.3)) if spent < 0.3 else spent
    return Row(
        f"WLConv, {WL_ROUNDS} rounds, {name}", best_time(ours, 0.3), "PyG WLConv", spent, 100
    )


def filters(name, graph, inputs, outputs):
    ours = ta.nn.FilterConv(inputs, outputs, 3, operator="normalized")
    theirs = pyg.nn.TAGConv(inputs, outputs, 3)
    ours.weight.data = torch.stack([linear.weight.detach().T for linear in theirs.lins])
    x = torch.randn(graph.num_nodes, inputs, requires_grad=True)
    assert torch.allclose(ours(x, graph.edge_index), theirs(x, graph.edge_index), atol=1e-4)
    ours_time, peer_time = (
        best_time(lambda layer=layer: layer(x, graph.edge_index).square().sum().backward(), 0.3)
        for layer in (ours, theirs)
    )
    work = f"FilterConv({inputs}, {outputs}, K=3), forward and backward, {name}"
    return Row(work, ours_time, "PyG TAGConv", peer_time, 2)
