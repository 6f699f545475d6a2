"""Closed walks, resistance, distances, substructures, filters and spectra, and their command."""

from dataclasses import replace
from functools import cache, partial
from itertools import chain, pairwise
from operator import eq
from types import SimpleNamespace

import igraph
import networkit
import numpy as np
from scipy.sparse import csgraph, diags
from scipy.sparse.linalg import splu

import tellapart as ta
from benchmarks.sweep.cases import Beside, Case, command, products, start_up
from benchmarks.sweep.shapes import shapes_but
from tellapart import features

# No feature reads labels, so one labelled shape stands for both, as the sparse random graph.
ALL = shapes_but("64 features")
UNDIRECTED = shapes_but("64 features", "directed")
HUBS, MESHES = ("star", "wheel"), ("path", "grid", "tiny graphs")
EXPANDERS = ("dense", "scale-free", "giant among tiny", "text labels")
FEW = ("wheel", "grid", "tiny graphs")
LENGTH, TAPS = 8, [1, 1 / 2, 1 / 4, 1 / 8, 1 / 16]


def close(ours, theirs):
    return np.allclose(np.asarray(ours, float), theirs, rtol=1e-6, atol=1e-12)


def each_close(ours, theirs):
    return all(map(close, ours, theirs))


def peer(name, call, agree=close, size=None):
    return Beside(name, call, faster=2, agree=agree, size=size)


@cache
def as_igraph(given):
    """All the graphs as one, so that the peer is called once."""
    return igraph.Graph(given.nodes, given.edges.tolist()).simplify()


@cache
def as_networkit(given):
    tails, heads = given.edges.T.astype(np.uint64, order="C")
    return networkit.GraphFromCoo((tails, heads), given.nodes, False, given.directed, True)


@cache
def blocks(given):
    ends = pairwise([0, *given.sizes.cumsum().tolist()])
    return [given.matrix[first:stop, first:stop] for first, stop in ends]


@cache
def drawn_pairs(given, count=100):
    """Random pairs in the last graph."""
    return given.nodes - 1 - np.random.default_rng(0).integers(given.sizes[-1], size=(count, 2))


def cubes(given):
    return float((given.sizes.astype(float) ** 3).sum())


# Closed walks


def half_powers(given, operator, length=LENGTH):
    matrix, degrees = given.matrix, np.diff(given.matrix.indptr).astype(float)
    if operator == "laplacian":
        matrix = diags(degrees) - matrix
    elif operator != "adjacency":
        scaling = diags(np.maximum(degrees, 1) ** -0.5)
        matrix = scaling @ matrix @ scaling
    power, columns = matrix, [np.ones(given.nodes), matrix.diagonal()]
    for k in range(2, length + 1):
        if k % 2:
            power = power @ matrix
        else:
            back = power.T.tocsr() if given.directed else power
        columns.append(np.ravel(power.multiply(back).sum(axis=1)))
    return np.stack(columns, axis=1)


@cache
def half_walks(given):
    """The job: the walks of half the length from each node, or the whole graph if that is less.

    Nodes of very high degree are first taken out, for two sparse products a step each.
    """
    matrix, degrees = given.matrix, np.diff(given.matrix.indptr)
    kept = degrees <= 16 * degrees.mean()
    walks = kept.astype(float)
    for _ in range(LENGTH // 2):
        walks = kept * (matrix @ walks)
    return np.minimum(walks, matrix.nnz).sum() + 2 * LENGTH * (1 + (~kept).sum()) * matrix.nnz


def walks(operator, shapes, size, beside_size):
    name = "SciPy half powers"
    return Case(
        f"`closed_walks`, {operator}, length {LENGTH}",
        "closed_walks features.closed_walks",
        lambda s: ta.closed_walks(s.graphs(), LENGTH, operator),
        peer(name, partial(half_powers, operator=operator), size=beside_size),
        half_walks,
        size,
        shapes,
    )


def same_classes(keys, values):
    return len(np.unique(keys, axis=0)) == len(np.unique(values.round(11), axis=0))


WALKS = [
    *(
        walks(operator, *sizes)
        for operator in ("adjacency", "random-walk")
        for sizes in [
            (HUBS, 300_000, 2_000),
            (MESHES, 300_000, 30_000),
            ((*EXPANDERS, "directed"), 50_000, 5_000),
        ]
    ),
    walks("normalized", FEW, 200_000, 2_000),
    walks("laplacian", (*FEW, "directed"), 200_000, 2_000),
    Case(
        "`closed_walks`, length 4",
        "closed_walks",
        lambda s: ta.closed_walks(s.graphs(), 4),
        peer("SciPy half powers", lambda s: half_powers(s, "adjacency", 4)),
        shapes=("scale-free", "directed", "giant among tiny"),
    ),
    Case(
        f"`walk_keys`, random-walk, length {LENGTH}",
        "features.walk_keys",
        lambda s: features.walk_keys(s.graphs(), LENGTH, "random-walk"),
        peer("SciPy, in floats", lambda s: half_powers(s, "random-walk"), same_classes, 2_000),
        half_walks,
        50_000,
        (*FEW, "scale-free", "directed"),
    ),
    Case(
        "`diagonal_module`",
        "features.diagonal_module features.covariance_filter",
        lambda s: features.diagonal_module(s.graphs(), features.covariance_filter(TAPS)),
        peer("SciPy", lambda s: half_powers(s, "adjacency") @ np.convolve(TAPS, TAPS), size=2_000),
        half_walks,
        200_000,
        FEW,
    ),
]

# Resistance and distances


def inverted(given):
    matrices = []
    for block in blocks(given):
        dense = block.toarray()
        inverse = np.linalg.inv(np.diag(dense.sum(axis=1)) - dense + 1 / len(dense))
        matrices.append(inverse.diagonal() + inverse.diagonal()[:, None] - 2 * inverse)
    return matrices


def factored(given):
    matrix = diags(np.diff(given.matrix.indptr) + 1e-9) - given.matrix
    return splu(matrix.tocsc(), "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})


def factor_work(given):
    """The job: no order avoids a dense core in a well-connected graph, or a separator in a grid."""
    if given.shape in EXPANDERS:
        return cubes(given)
    return given.size**1.5 if given.shape == "grid" else given.size


def solved(given):
    pairs, columns = drawn_pairs(given), np.arange(100)
    currents = np.zeros((given.nodes, 100))
    currents[pairs[:, 0], columns] += 1
    currents[pairs[:, 1], columns] -= 1
    return np.einsum("ij,ij->j", currents, factored(given).solve(currents))


def hops_of_pairs(given):
    search = partial(networkit.distance.BidirectionalBFS, as_networkit(given))
    found = [
        u != v and search(u, v, False).run().getDistance()
        for u, v in drawn_pairs(given, 1000).tolist()
    ]
    return np.where(np.array(found) > given.nodes, np.inf, found)


def all_hops(given):
    if len(given.sizes) > 1:
        return [np.array(graph.distances()) for graph in given.igraph]
    found = networkit.distance.APSP(as_networkit(given)).run().getDistances(asarray=True)
    return [np.where(found > given.nodes, np.inf, found)]


@cache
def with_lengths(given):
    matrix = given.matrix.copy()
    matrix.data = 1.0 + given.arcs.sum(axis=1) % 7
    return matrix, ta.as_graphs(matrix)


def sketched(given):
    centrality = networkit.centrality.SpanningEdgeCentrality(as_networkit(given), 0.25)
    centrality.runParallelApproximation()
    return np.array(centrality.scores())


def marks(count, chosen):
    marked = np.zeros(count, bool)
    marked[chosen] = True
    return marked


def searches(given):
    return given.pairs * given.size / given.nodes


ONE_SPLU = Beside("one tuned `splu`", factored, within=2)
PAIRS = [
    *(
        Case(
            "`resistance` on edges",
            "resistance features.resistance",
            lambda s: ta.resistance(s.graphs()),
            ONE_SPLU,
            factor_work,
            *sizes,
        )
        for sizes in [(200_000, (*HUBS, *MESHES)), (20_000, EXPANDERS)]
    ),
    Case(
        "`resistance` of 100 pairs",
        "resistance",
        lambda s: ta.resistance(s.graphs(), drawn_pairs(s)),
        peer("SciPy `splu` and solves", solved, partial(np.allclose, rtol=0.01)),
        factor_work,
        20_000,
        ("star", "path", "grid", "scale-free"),
    ),
    Case(
        "`resistance` of all pairs",
        "resistance",
        lambda s: ta.resistance(s.graphs(), "each"),
        peer("NumPy inverse", inverted, each_close, 2_000),
        lambda s: cubes(s) if s.shape in EXPANDERS else s.pairs,
        5_000,
        UNDIRECTED,
    ),
    Case(
        "`resistance_keys` on edges",
        "features.resistance_keys",
        lambda s: features.resistance_keys(s.graphs()),
        Beside("one tuned `splu`, in floats", factored, within=4),
        factor_work,
        20_000,
        (*FEW, "scale-free"),
    ),
    Case(
        "`sketch_resistance`",
        "features.sketch_resistance",
        lambda s: features.sketch_resistance(s.graphs()).values,
        peer("NetworKit", sketched, lambda a, b: abs(a.sum() / b.sum() - 1) < 0.3),
        size=20_000,
        shapes=("star", "dense", "scale-free"),
    ),
    Case(
        "`distances` of all pairs",
        "distances features.distances",
        lambda s: ta.distances(s.graphs(), "each"),
        peer("NetworKit; igraph for sets", all_hops, each_close, 2_000),
        searches,
        6_000,
        ALL,
    ),
    Case(
        "`distances` of all pairs, with lengths",
        "distances",
        lambda s: ta.distances(replace(with_lengths(s)[1])),
        peer("SciPy", lambda s: csgraph.shortest_path(with_lengths(s)[0]), size=2_000),
        searches,
        4_000,
        (*HUBS, "path", "grid", "dense", "directed"),
    ),
    Case(
        "`distances` of 1,000 pairs",
        "distances",
        lambda s: ta.distances(s.graphs(), drawn_pairs(s, 1000)),
        peer("NetworKit, from both ends", hops_of_pairs),
        size=100_000,
        shapes=ALL,
    ),
    Case(
        "`distance_keys` of all pairs",
        "features.distance_keys",
        lambda s: features.distance_keys(s.graphs()),
        peer(
            "NetworKit; igraph for sets",
            all_hops,
            lambda a, b: close(a[: b[0].size, 0], b[0].ravel()),
            2_000,
        ),
        searches,
        6_000,
        FEW,
    ),
    Case(
        "`bridges`",
        "features.bridges",
        lambda s: features.bridges(s.graphs()),
        peer("igraph", lambda s: marks(len(s.edges), as_igraph(s).bridges())),
        shapes=UNDIRECTED,
    ),
    Case(
        "`cut_vertices`",
        "features.cut_vertices",
        lambda s: features.cut_vertices(s.graphs()),
        peer("igraph", lambda s: marks(s.nodes, as_igraph(s).articulation_points())),
        shapes=UNDIRECTED,
    ),
]

# Substructures


def counted(given, found, size):
    lengths = np.fromiter(map(len, found), int, len(found))
    cells = np.fromiter(chain.from_iterable(found), int) * (size - 2) + lengths.repeat(lengths) - 3
    return np.bincount(cells, minlength=given.nodes * (size - 2)).reshape(given.nodes, -1)


def triangles(given):
    degrees = np.array(as_igraph(given).degree())
    shares = as_igraph(given).transitivity_local_undirected(mode="zero")
    return (shares * (degrees * (degrees - 1) / 2))[:, None]


def dense_work(power):
    """The job, where a dense graph has about its size to this power of what is counted."""
    return lambda given: given.size ** (power if given.shape == "dense" else 1)


SUBSTRUCTURES = [
    Case(
        "`clique_counts`, triangles",
        "features.clique_counts",
        lambda s: features.clique_counts(s.graphs(), 3),
        peer("igraph", triangles),
        dense_work(1.5),
        300_000,
        ALL,
    ),
    Case(
        "`clique_counts`, up to 4 nodes",
        "features.clique_counts",
        lambda s: features.clique_counts(s.graphs(), 4),
        peer("igraph", lambda s: counted(s, as_igraph(s).cliques(3, 4), 4), size=2_000),
        dense_work(2),
        50_000,
        (*FEW, "dense", "scale-free"),
    ),
    Case(
        "`cycle_counts`, up to 5 nodes",
        "features.cycle_counts",
        lambda s: features.cycle_counts(s.graphs(), 5),
        peer("igraph", lambda s: counted(s, as_igraph(s).simple_cycles(min=3, max=5), 5), size=500),
        size=200_000,
        shapes=shapes_but("64 features", "dense"),
    ),
    Case(
        "`common_neighbors` on edges",
        "features.common_neighbors",
        lambda s: features.common_neighbors(s.graphs()),
        peer(
            "NetworKit",
            lambda s: np.array(
                networkit.sparsification.TriangleEdgeScore(as_networkit(s)).run().scores()
            ),
            lambda ours, theirs: close(np.sort(ours), np.sort(theirs)),
        ),
        dense_work(1.5),
        300_000,
        UNDIRECTED,
    ),
]

# Filters, estimators and spectra


def eigenpairs(given):
    return [np.linalg.eigh(block.toarray()) for block in blocks(given)]


@cache
def less_an_edge(given):
    other = given.matrix.copy()
    other.data[np.isin(given.arcs, given.edges[0]).all(axis=1)] = 0
    other.eliminate_zeros()
    return ta.as_graphs(other, features="none")


def separated(given):
    other = SimpleNamespace(
        matrix=less_an_edge(given).adjacency(), nodes=given.nodes, directed=given.directed
    )
    tables = [half_powers(each, "adjacency", 4) for each in (given, other)]
    one, other = (table[np.lexsort(table.T[::-1])] for table in tables)
    return (one != other).any(axis=0).argmax() if (one != other).any() else None


SPECTRA = [
    Case(
        "`graph_filter`",
        "features.graph_filter",
        lambda s: features.graph_filter(s.graphs(), TAPS, np.ones(s.nodes)),
        products(4, 3),
        shapes=ALL,
    ),
    Case(
        "`estimate_closed_walks`, 32 samples",
        "features.estimate_closed_walks",
        lambda s: features.estimate_closed_walks(s.graphs(), 4, samples=32),
        products(128, 2),
        size=200_000,
        shapes=(*FEW, "scale-free", "directed"),
    ),
    Case(
        "`estimate_variance`, 32 samples",
        "features.estimate_variance",
        lambda s: features.estimate_variance(s.graphs(), TAPS, samples=32),
        products(128, 2),
        size=200_000,
        shapes=(*FEW, "scale-free"),
    ),
    Case(
        "`frequency_module`",
        "features.frequency_module",
        lambda s: features.frequency_module(s.graphs(), TAPS),
        Beside("NumPy `eigh` of each graph", eigenpairs, within=1.5, size=1_500),
        cubes,
        2_000,
        (*FEW, "scale-free", "giant among tiny"),
    ),
    Case(
        "`diagnose_spectra`",
        "features.diagnose_spectra",
        lambda s: features.diagnose_spectra(s.graphs(), less_an_edge(s)),
        Beside("NumPy `eigh` of one graph", eigenpairs, within=4, size=1_500),
        cubes,
        2_000,
        ("wheel", "grid", "scale-free"),
    ),
    Case(
        "`separating_walk_length`",
        "features.separating_walk_length",
        lambda s: features.separating_walk_length(s.graphs(), less_an_edge(s), 4),
        peer("SciPy half powers", separated, eq, 2_000),
        size=100_000,
        shapes=("wheel", "grid", "scale-free", "directed"),
    ),
]


def estimates(given):
    graphs = given.graphs()
    return (
        features.walk_cost(graphs, LENGTH),
        features.distance_cost(graphs),
        features.cycle_cost(graphs, 6),
        features.clique_cost(graphs, 4),
        features.common_neighbor_cost(graphs),
    )


CASES = [
    *WALKS,
    *PAIRS,
    *SUBSTRUCTURES,
    *SPECTRA,
    Case(
        "Five estimates of cost",
        "features.walk_cost features.distance_cost features.cycle_cost features.clique_cost "
        "features.common_neighbor_cost",
        estimates,
        products(200, 1),
        shapes=ALL,
    ),
    Case(
        "`resistance_cost`",
        "features.resistance_cost",
        lambda s: features.resistance_cost(s.graphs()),
        ONE_SPLU,
        size=200_000,
        shapes=FEW,
    ),
    Case(
        "`tellapart features --rwse 8 --cycles 5`",
        "tellapart:features",
        lambda s: command("features", s.file, "--rwse", 8, "--cycles", 5, "-o", s.folder / "x.csv"),
        start_up(3),
        shapes=("tiny graphs",),
    ),
]
