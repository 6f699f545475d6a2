"""Closed walks, resistance, distances and substructure counts beside their peers."""

import warnings
from dataclasses import replace

import igraph
import networkit
import networkx as nx
import numpy as np
import torch
from scipy.sparse import csgraph, diags_array, eye_array, kron
from scipy.sparse.linalg import splu
from torch_geometric.data import Data
from torch_geometric.transforms import AddRandomWalkPE

import tellapart as ta
from benchmarks.harness import Row, best_time, data, molecules, peak_memory, time_once


def grid(side):
    path = diags_array([np.ones(side - 1)] * 2, offsets=[-1, 1])
    matrix = (kron(path, eye_array(side)) + kron(eye_array(side), path)).tocsr()
    matrix.eliminate_zeros()
    return ta.as_graphs(matrix, features="none")


def as_data(graph):
    arcs = np.stack([graph.arcs.tails(), graph.arcs.indices])
    return Data(edge_index=torch.from_numpy(arcs).long(), num_nodes=graph.num_nodes)


def as_igraph(graph):
    return igraph.Graph(graph.num_nodes, graph.edges)


def probabilities(graphs, length):
    return ta.closed_walks(graphs, length, "random-walk")


def walks_of_molecules():
    graphs = ta.as_graphs(molecules())
    items, transform = [as_data(graph) for graph in graphs], AddRandomWalkPE(20)
    peer, encoded = time_once(lambda: [transform(item).random_walk_pe for item in items])
    assert np.allclose(probabilities(graphs, 20)[:, 1:], torch.cat(encoded), atol=1e-5)
    work, name = "Return probabilities, 20 steps, 5,000 molecules", "PyG `AddRandomWalkPE`"
    yield Row(work, best_time(lambda: probabilities(graphs, 20)), name, peer, 50)
    ours = best_time(lambda: probabilities(items, 20))
    yield Row("The same from a list of PyG graphs", ours, name, peer, 2)
    ours = best_time(lambda: ta.features.walk_keys(graphs, 20, "random-walk"))
    yield Row("The same as exact keys", ours, name, peer, 2)


def walks_of_large_graphs():
    transform = AddRandomWalkPE(16)
    for work, graph, faster in (
        ("Barabasi-Albert graph, 3,000 nodes", nx.barabasi_albert_graph(3000, 3, seed=0), 50),
        ("100x100 grid", grid(100), 10),
    ):
        item, runs = as_data(ta.as_graphs(graph)), []

        def peer(item=item, runs=runs):
            with warnings.catch_warnings(action="ignore"):
                runs.append(time_once(lambda: transform(item).random_walk_pe))

        def ours(item=item):
            return probabilities(item, 16)

        memory = peak_memory(peer)  # The peer is slow, so one run gives its time and its memory.
        assert np.allclose(ours()[:, 1:], runs[0][1], atol=1e-5)
        name = "PyG `AddRandomWalkPE`"
        yield Row(f"16 steps, {work}", best_time(ours), name, runs[0][0], faster)
        yield Row("Its memory", peak_memory(ours), name, memory, 10, unit="bytes")


def walks_scale_linearly():
    small, large = grid(250), grid(1000)
    name = "16 times that of a 250x250 grid"
    times = [best_time(lambda g=g: probabilities(g, 16)) for g in (small, large)]
    yield Row("16 steps, 1000x1000 grid", times[1], name, 16 * times[0], within=1.5)
    sizes = [peak_memory(lambda g=g: probabilities(g, 16)) for g in (small, large)]
    yield Row("Its memory", sizes[1], name, 16 * sizes[0], within=1.5, unit="bytes")


def resistance_of_molecules():
    graphs = ta.as_graphs(molecules())
    peer, tables = time_once(lambda: [nx.resistance_distance(graph) for graph in molecules()])
    for table, matrix in zip(tables[::50], ta.resistance(graphs, "all")[::50], strict=True):
        assert np.allclose([[row[v] for v in sorted(row)] for row in table.values()], matrix)
    ours = best_time(lambda: ta.resistance(graphs, "all"))
    yield Row("All-pairs resistance, 5,000 molecules", ours, "networkx", peer, 50)
    ours = best_time(lambda: ta.resistance(molecules(), "all"))
    yield Row("The same from networkx graphs", ours, "networkx", peer, 50)


def resistance_of_a_small_grid():
    graph, network = grid(50), networkit.Graph(2500)
    for tail, head in graph.edges.tolist():
        network.addEdge(tail, head)
    network.indexEdges()
    centrality = networkit.centrality.SpanningEdgeCentrality(network, 1e-9)
    peer = time_once(centrality.run)[0]
    scores = np.array(centrality.scores())[[network.edgeId(*e) for e in graph.edges.tolist()]]
    inverse = np.linalg.inv(csgraph.laplacian(graph.adjacency()).toarray() + 1 / 2500)
    exact = inverse.diagonal()[graph.edges].sum(axis=1) - 2 * inverse[*graph.edges.T]
    assert np.abs(ta.resistance(graph) - exact).max() < 1e-9
    assert np.allclose(scores, exact, atol=1e-4)
    ours = best_time(lambda: ta.resistance(replace(graph)))  # A set would keep its ordering.
    yield Row("Edge resistances, 50x50 grid", ours, "NetworKit, exact", peer, 200)


def resistance_of_large_graphs():
    for work, graph in (
        ("300x300 grid", grid(300)),
        ("Barabasi-Albert graph, 8,000 nodes", nx.barabasi_albert_graph(8000, 3, seed=0)),
    ):
        graphs = ta.as_graphs(graph)
        grounded = csgraph.laplacian(graphs.adjacency()).tocsc()[1:, 1:]
        options = {"diag_pivot_thresh": 0, "options": {"SymmetricMode": True}}
        peer = best_time(lambda m=grounded, o=options: splu(m, "MMD_AT_PLUS_A", **o))
        assert abs(ta.resistance(graphs).sum() - (graphs.num_nodes - 1)) < 1e-6  # Foster's theorem.
        ours = best_time(lambda g=graphs: ta.resistance(replace(g)))
        yield Row(f"Edge resistances, {work}", ours, "one tuned `splu`", peer, within=4)


def distances():
    graph = ta.read(data("node/cora/Cora_edgelist.txt"))
    matrix = graph.adjacency()
    peer, expected = time_once(lambda: csgraph.shortest_path(matrix, unweighted=True))
    assert np.array_equal(ta.distances(graph), expected)
    yield Row("All-pairs hops, Cora", best_time(lambda: ta.distances(graph)), "SciPy", peer, 2)


def substructures():
    features, graphs = ta.features, ta.as_graphs(molecules())
    network = as_igraph(graphs[:500])
    peer, cycles = time_once(lambda: network.simple_cycles(min=3, max=8))
    assert features.cycle_counts(graphs[:500], 8).sum() == sum(map(len, cycles))
    ours = best_time(lambda: features.cycle_counts(graphs[:500], 8))
    yield Row("Cycles of up to 8 nodes, 500 molecules", ours, "igraph", peer, 2)
    graph = ta.read(data("edgelists/CA-GrQc.txt"))
    network = as_igraph(graph).simplify()
    peer, cliques = time_once(lambda: network.cliques(3, 4))
    assert features.clique_counts(graph, 4).sum() == sum(map(len, cliques))
    ours = best_time(lambda: features.clique_counts(graph, 4))
    yield Row("Cliques of up to 4 nodes, CA-GrQc", ours, "igraph", peer, 2)


def run():
    yield from walks_of_molecules()
    yield from walks_of_large_graphs()
    yield from walks_scale_linearly()
    yield from resistance_of_molecules()
    yield from resistance_of_a_small_grid()
    yield from resistance_of_large_graphs()
    yield from distances()
    yield from substructures()
