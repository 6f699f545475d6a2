"""Shapes of input that nothing was tuned to: each call beside its peer, and as the input grows."""

import warnings

import networkx as nx
import numpy as np

import tellapart as ta
from benchmarks.harness import Row, best_time, time_once
from tests.plain import partition

warnings.filterwarnings("ignore", "The hashes produced")


def labelled(graph, values):
    nx.set_node_attributes(graph, dict(zip(graph, values, strict=True)), "x")
    return graph


def shapes(size):
    """Lists of networkx graphs with about ``size`` nodes and edges in all."""
    random, half, side = np.random.default_rng(0), size // 2, int((size / 3) ** 0.5)
    tiny = [nx.gnm_random_graph(4, 1 + seed % 5, seed=seed) for seed in range(size // 7)]
    sparse = [nx.gnm_random_graph(size // 4, 3 * size // 4, seed=seed) for seed in range(3)]
    names = [f"kind {number}" for number in random.integers(size // 40, size=size // 4)]
    return {
        "a star": [nx.star_graph(half)],
        "a path": [nx.path_graph(half)],
        "a grid": [nx.convert_node_labels_to_integers(nx.grid_2d_graph(side, side))],
        "a dense graph": [nx.gnp_random_graph(int(2 * size**0.5), 0.5, seed=0)],
        "a scale-free graph": [nx.barabasi_albert_graph(size // 4, 3, seed=0)],
        "a directed graph": [nx.gnm_random_graph(size // 4, 3 * size // 4, 0, directed=True)],
        "many tiny graphs": tiny,
        "a giant among small ones": [*tiny[: size // 70], sparse[0]],
        "text labels": [labelled(sparse[1], names)],
        "rows of 64 features": [
            labelled(sparse[2], map(tuple, random.integers(2, size=(size // 4, 64)).tolist()))
        ],
    }


def attribute(graphs):
    return "x" if "x" in graphs[-1].nodes[0] else None


CALLS = {
    "`ta.refine`": ta.refine,
    "`ta.fingerprint`": ta.fingerprint,
    "`ta.audit`": ta.audit,
    "`ta.closed_walks`, 4 steps": lambda graphs: ta.closed_walks(graphs, 4),
    "`WLVectorizer`": lambda graphs: ta.sklearn.WLVectorizer().fit_transform(graphs),
}


def beside_networkx():
    for name, graphs in shapes(100_000).items():
        options = {"node_attr": attribute(graphs)}

        def ours(graphs=graphs, options=options):
            return ta.fingerprint(ta.as_graphs(graphs, **options), depth=3)

        peer, hashes = time_once(
            lambda: [nx.weisfeiler_lehman_graph_hash(g, iterations=3, **options) for g in graphs]  # noqa: B023
        )
        assert partition(ours()) == partition(hashes)
        work = f"Fingerprints from networkx objects: {name}"
        yield Row(work, best_time(ours, 0.2), "networkx", peer, faster=2)


def growth():
    """For each call, the shape on which ten times the input costs most."""
    small, large = (
        {name: ta.as_graphs(g, node_attr=attribute(g)) for name, g in shapes(size).items()}
        for size in (50_000, 500_000)
    )
    for call, function in CALLS.items():
        rows = []
        for name in large:
            times = (best_time(lambda: function(s[name]), 0.05) for s in (large, small))  # noqa: B023
            work = f"{call}, worst of {len(large)} shapes ({name})"
            rows.append(Row(work, next(times), "a tenth of the input", next(times), within=20))
        yield max(rows, key=lambda row: row.ours / row.peer)


def run():
    yield from beside_networkx()
    yield from growth()
