"""WL kernels and features beside GraKeL, and the drop-in hash functions beside networkx."""

import warnings
from functools import partial

import grakel
import networkx as nx
import numpy as np

import tellapart as ta
from benchmarks.harness import Row, best_time, data, molecules, time_once
from tellapart.sklearn import WLKernel, WLVectorizer
from tests.plain import partition

warnings.filterwarnings("ignore", "The hashes produced")


def in_three_forms(name):
    """A TU set with its node labels alone: as a GraphSet, for networkx, and for GraKeL."""
    held = ta.read(data(f"tu/{name}"), features="labels")
    graphs = []
    for each in held:
        labels = each.node_labels
        values = [1] * each.num_nodes if labels is None else np.take(labels.values(), labels.codes)
        graph = nx.Graph()
        graph.add_nodes_from((node, {"label": int(value)}) for node, value in enumerate(values))
        graph.add_edges_from(each.edges.tolist())
        graphs.append(graph)
    return held, graphs, for_grakel(graphs)


def for_grakel(graphs):
    return list(grakel.graph_from_networkx(graphs, node_labels_tag="label"))


def timed(function, slow):
    """The time and result of a peer's call, repeated unless it is slow."""
    seconds, result = time_once(function)
    return seconds if seconds > slow else best_time(function, 0.5), result


def subtree(name, depths, faster):
    held, graphs, samples = in_three_forms(name)
    conversion = best_time(partial(for_grakel, graphs), 0.1)
    for depth in depths:
        peer = grakel.WeisfeilerLehman(n_iter=depth)
        theirs, expected = timed(partial(peer.fit_transform, samples), 0.3)
        kernel = WLKernel(depth=depth, node_attr="label", edge_labels=False)
        for work, given, extra in (
            (f"WL subtree kernel of {name} ({len(held):,} graphs), depth {depth}", held, 0),
            ("The same from networkx objects", graphs, conversion),
            ("The same from GraKeL's own input", samples, 0),
        ):
            assert np.array_equal(kernel.fit_transform(given), expected)
            ours = best_time(partial(kernel.fit_transform, given), 0.5)
            yield Row(work, ours, "GraKeL", theirs + extra, faster=faster if given is held else 2)
    # GraKeL has no vectorizer, but its fit builds the same counts.
    counts = (vectorizer := WLVectorizer(depth=depth, edge_labels=False)).fit_transform(held)
    assert np.array_equal((counts[:100] @ counts.T).toarray(), expected[:100])
    ours = best_time(partial(vectorizer.fit_transform, held), 0.3)
    theirs = timed(partial(peer.fit, samples), 0.3)[0]
    yield Row(f"WL features of {name}, depth {depth}", ours, "GraKeL's `fit`", theirs, faster=2)
    unseen = [graphs[0].subgraph(list(graphs[0])[1:]).copy()]
    theirs, expected = timed(partial(peer.transform, for_grakel(unseen)), 0.3)
    assert np.array_equal(kernel.transform(unseen), expected)
    ours = best_time(partial(kernel.transform, unseen), 0.2)
    yield Row(
        f"Kernel row of a new networkx graph against {name}", ours, "GraKeL", theirs, faster=2
    )


def optimal_assignment():
    held, _, samples = in_three_forms("MUTAG")
    peer = grakel.WeisfeilerLehmanOptimalAssignment(n_iter=3, normalize=True)
    theirs, expected = timed(partial(peer.fit_transform, samples), 1)
    kernel = WLKernel(kind="optimal-assignment", normalize=True, edge_labels=False)
    assert np.array_equal(kernel.fit_transform(held), expected)
    ours = best_time(partial(kernel.fit_transform, held), 0.3)
    yield Row("Normalized optimal assignment kernel of MUTAG", ours, "GraKeL", theirs, faster=20)


def hashes():
    attributes = {"node_attr": "atom", "edge_attr": "bond"}
    for what, graphs, options in (
        ("1,000 molecules", molecules()[:1000], attributes),
        ("the 1,252 atlas graphs of 1 to 7 nodes", nx.graph_atlas_g()[1:], {}),
        ("200 digraphs of 20 nodes", [nx.gn_graph(20, seed=seed) for seed in range(200)], {}),
        ("a graph of 10,000 nodes", [nx.gnm_random_graph(10_000, 30_000, seed=0)], {}),
    ):
        for name in ("weisfeiler_lehman_graph_hash", "weisfeiler_lehman_subgraph_hashes"):
            calls = [partial(each_graph, getattr(m, name), graphs, options) for m in (ta, nx)]
            assert classes(calls[0]()) == classes(calls[1]())
            ours, theirs = (best_time(call, 0.3) for call in calls)
            yield Row(f"`{name}` of {what}, one a call", ours, "networkx", theirs, faster=2)


def each_graph(function, graphs, options):
    return [function(graph, **options) for graph in graphs]


def classes(results):
    if isinstance(results[0], dict):
        return partition([own[-1] for result in results for own in result.values()])
    return partition(results)


def run():
    yield from subtree("NCI1", (3, 5), faster=20)
    yield from subtree("IMDB-BINARY", (3,), faster=2)
    yield from subtree("MUTAG", (3,), faster=2)
    yield from optimal_assignment()
    yield from hashes()
