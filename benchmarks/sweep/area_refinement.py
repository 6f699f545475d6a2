"""1-WL colors and fingerprints from each kind of input, the `GraphSet` itself, and generators."""

from functools import cache

import networkx as nx
import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from sknetwork.topology import color_weisfeiler_lehman

import tellapart as ta
from benchmarks.sweep.cases import Beside, Case, products
from benchmarks.sweep.peers import graph_hashes, node_hashes, same_classes
from benchmarks.sweep.shapes import LABELLED, SETS, shapes_but

ONE_BARE_GRAPH = shapes_but(*SETS, *LABELLED)


def through_networkx(build):
    """The peer for input that networkx must convert too: ``build(given, kind of graph)``."""

    def hashes(given):
        return graph_hashes(given, build(given, nx.DiGraph if given.directed else nx.Graph))

    return Beside("networkx", hashes, faster=2, agree=same_classes)


def from_igraph(given, kind):
    return [graph.to_networkx(kind) for graph in given.igraph]


def from_rustworkx(given, kind):
    graphs = [nx.from_edgelist(graph.edge_list(), kind) for graph in given.rustworkx]
    for ours, theirs in zip(graphs, given.rustworkx, strict=True):
        ours.add_nodes_from((node, row or {}) for node, row in enumerate(theirs.nodes()))
    return graphs


GRAPH_HASHES = Beside("networkx", graph_hashes, faster=2, agree=same_classes)
NODE_HASHES = Beside("networkx", node_hashes, faster=2, agree=same_classes)


def converted(given, form):
    return ta.as_graphs(getattr(given, form), node_attr=given.node_attr)


def hashed(data, given):
    return ta.fingerprint(ta.as_graphs(data, directed=given.directed and None), depth=3)


@cache
def shuffled(given):
    return np.random.default_rng(0).permutation(given.edges)


@cache
def tuples(given):
    return list(map(tuple, given.edges.tolist()))


@cache
def frame(given):
    return pd.DataFrame(shuffled(given), columns=["source", "target"])


@cache
def dense(given):
    return given.matrix.toarray()


def scipy_from_edges(given):
    rows = shuffled(given)
    matrix = coo_array((np.ones(len(rows)), rows.T), (given.nodes,) * 2).tocsr()
    return matrix if given.directed else matrix + matrix.T


def ring(given):
    return max(given.size // 5, 7)


CASES = [
    Case(
        "`refine`, depth 3",
        "refine",
        lambda s: ta.refine(s.graphs(), depth=3).graph_colors,
        products(3, within=20),
    ),
    Case("`refine`, until stable", "refine", lambda s: ta.refine(s.graphs()).graph_colors),
    Case(
        "`refine`, incoming arcs",
        "refine",
        lambda s: ta.refine(s.graphs(), depth=3, direction="incoming"),
        products(3, within=20),
        shapes=("directed",),
    ),
    Case(
        "`refine`, from SciPy",
        "refine as_graphs",
        lambda s: ta.refine(s.matrix, depth=3).node_colors,
        Beside("scikit-network", lambda s: color_weisfeiler_lehman(s.matrix, 3), faster=2),
        shapes=shapes_but("directed", *LABELLED),
    ),
    Case(
        "`refine`, from networkx",
        "refine as_graphs",
        lambda s: ta.refine(converted(s, "networkx"), depth=3).node_colors,
        NODE_HASHES,
        size=200_000,
    ),
    Case(
        "`Coloring.pair_colors`",
        "models.Coloring",
        lambda s: ta.refine(s.graphs(), depth=3).pair_colors(s.edges),
    ),
    Case(
        "`fingerprint`, depth 3",
        "fingerprint",
        lambda s: ta.fingerprint(s.graphs(), depth=3),
        products(3, within=20),
    ),
    Case("`fingerprint`, until stable", "fingerprint", lambda s: ta.fingerprint(s.graphs())),
    *(
        Case(
            f"`fingerprint`, from {form}",
            "fingerprint as_graphs",
            lambda s, form=form: ta.fingerprint(converted(s, form), depth=3),
            peer,
            size=200_000,
        )
        for form, peer in (
            ("networkx", GRAPH_HASHES),
            ("igraph", through_networkx(from_igraph)),
            ("rustworkx", through_networkx(from_rustworkx)),
        )
    ),
    *(
        Case(
            f"`fingerprint`, from {name}",
            "fingerprint as_graphs",
            lambda s, form=form: hashed(form(s), s),
            through_networkx(build),
            size=200_000,
            shapes=ONE_BARE_GRAPH,
        )
        for name, form, build in (
            (
                "an edge array",
                shuffled,
                lambda s, kind: [nx.from_edgelist(shuffled(s).tolist(), kind)],
            ),
            ("tuples", tuples, lambda s, kind: [nx.from_edgelist(tuples(s), kind)]),
            (
                "pandas",
                frame,
                lambda s, kind: [nx.from_pandas_edgelist(frame(s), create_using=kind)],
            ),
        )
    ),
    Case(
        "`fingerprint`, from a dense matrix",
        "fingerprint as_graphs",
        lambda s: hashed(dense(s), s),
        through_networkx(lambda s, kind: [nx.from_numpy_array(dense(s))]),
        shapes=("dense",),
    ),
    Case(
        "`node_fingerprint`, from networkx",
        "node_fingerprint as_graphs",
        lambda s: ta.node_fingerprint(converted(s, "networkx"), depth=3),
        NODE_HASHES,
        size=200_000,
    ),
    Case(
        "`as_graphs`, from an edge array",
        "as_graphs",
        lambda s: ta.as_graphs(shuffled(s), directed=s.directed and None),
        Beside("SciPy's COO to CSR", scipy_from_edges, within=2),
        shapes=ONE_BARE_GRAPH,
    ),
    Case(
        "`GraphSet`: half of its graphs, edges, matrix",
        "GraphSet",
        lambda s: ((half := s.graphs()[::-2]).edges, half.adjacency()),
        products(1, within=50),
    ),
    Case(
        "`GraphSet`: graph by graph",
        "GraphSet",
        lambda s: list(s.graphs()),
        Beside("PyG's `to_data_list`", lambda s: s.batch.to_data_list(), faster=2),
        size=100_000,
        shapes=SETS,
    ),
    Case("`generators.shuffle`", "generators.shuffle", lambda s: ta.generators.shuffle(s.graphs())),
    Case(
        "`generators.csl`",
        "generators.csl",
        lambda s: ta.generators.csl(ring(s), [2], 1),
        Beside("networkx", lambda s: nx.circulant_graph(ring(s), [1, 2]), within=0.5),
        shapes=("path",),
    ),
    Case(
        "`generators.cfi`",
        "generators.cfi",
        lambda s: ta.generators.cfi(s.graphs()),
        size=50_000,
        shapes=("path", "grid"),
    ),
    Case(
        "The other generators",
        " ".join(
            f"generators.{name}"
            for name in ("petersen", "rook", "paley", "random_graphs", "shrikhande", "hard_pairs")
        ),
        lambda s: (
            ta.generators.petersen(ring(s)),
            ta.generators.rook(round(s.size ** (1 / 3))),
            ta.generators.paley({50_000: 401, 500_000: 1277}.get(s.size + 1, 13)),
            ta.generators.random_graphs(1 + s.size // 200),
            ta.generators.hard_pairs(),
        ),
        shapes=("path",),
    ),
]
