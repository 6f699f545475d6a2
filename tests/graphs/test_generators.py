"""The generators, against networkx and the properties that define them."""

import networkx as nx
import numpy as np
import pytest

import tellapart as ta
from tellapart.graphs import generators


def as_networkx(graph):
    kind = nx.DiGraph if graph.directed else nx.Graph
    return nx.from_scipy_sparse_array(graph.adjacency(), create_using=kind)


def strong_regularity(graph):
    matrix = graph.adjacency().toarray()
    square, apart = matrix @ matrix, matrix + np.eye(len(matrix)) == 0
    values = [np.unique(part) for part in (square.diagonal(), square[matrix == 1], square[apart])]
    return len(matrix), *(value.item() for value in values)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("hexagon", nx.cycle_graph(6)),
        ("two-triangles", nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3))),
        ("prism", nx.circular_ladder_graph(3)),
        ("k33", nx.complete_bipartite_graph(3, 3)),
        ("decalin", nx.hexagonal_lattice_graph(1, 2)),
        (
            "bicyclopentyl",
            nx.Graph([*nx.cycle_graph(5).edges, *nx.cycle_graph(range(5, 10)).edges, (0, 5)]),
        ),
        ("petersen", nx.petersen_graph()),
        ("dodecahedron", nx.dodecahedral_graph()),
        ("desargues", nx.desargues_graph()),
        ("rook", nx.cartesian_product(nx.complete_graph(4), nx.complete_graph(4))),
    ],
)
def test_built_in_graphs(name, expected):
    assert nx.is_isomorphic(as_networkx(ta.read(name)), expected)


def test_shrikhande_and_rook():
    shrikhande, rook = generators.shrikhande(), generators.rook()
    assert strong_regularity(shrikhande) == strong_regularity(rook) == (16, 6, 2, 2)
    assert not nx.is_isomorphic(as_networkx(shrikhande), as_networkx(rook))
    assert (generators.rook(1).num_nodes, generators.rook(1).num_edges) == (1, 0)


@pytest.mark.parametrize("order", [5, 9, 13, 25, 49, 81, 125])
def test_paley_graphs(order):
    quarter = order // 4
    assert strong_regularity(generators.paley(order)) == (order, 2 * quarter, quarter - 1, quarter)


@pytest.mark.parametrize("order", [3, 7, 27])
def test_paley_tournaments(order):
    matrix = generators.paley(order).adjacency().toarray()
    assert (matrix + matrix.T + np.eye(order) == 1).all()
    assert set((matrix @ matrix.T).ravel()) == {order // 2, order // 4}


@pytest.mark.parametrize("labelled", [False, True])
@pytest.mark.parametrize(
    ("base", "treewidth"),
    [
        (nx.path_graph(2), 1),
        (nx.balanced_tree(2, 2), 1),
        (nx.cycle_graph(4), 2),
        (nx.grid_2d_graph(2, 3), 2),
        (nx.MultiGraph([(0, 1), (0, 1), (0, 1)]), 2),
        (nx.complete_graph(4), 3),
        (nx.wheel_graph(5), 3),
    ],
)
def test_cfi_graphs_need_the_treewidth_of_their_base(base, treewidth, labelled):
    pair = generators.cfi(base, labelled=labelled)
    assert pair.sizes.tolist() == [sum(2 * d + 2 ** (d - 1) for _, d in base.degree)] * 2
    verdicts = [ta.compare(*pair, f"{k}-fwl").distinguished for k in (1, 2, 3)]
    assert verdicts == [k >= treewidth for k in (1, 2, 3)]


def test_cfi_takes_edges_or_a_set():
    edges = list(nx.petersen_graph().edges)
    hashes = [ta.fingerprint(generators.cfi(base), "iso") for base in (edges, ta.read("petersen"))]
    assert hashes[0].tolist() == hashes[1].tolist()
    assert hashes[0][0] != hashes[0][1]


def test_csl():
    graphs = generators.csl()
    for position, skip in enumerate(generators.CSL_SKIPS):
        expected = ta.as_graphs(nx.circulant_graph(41, [1, skip]))
        assert ta.compare(graphs[15 * position + 7], expected).isomorphic
    assert graphs.targets.values[::15, 0].tolist() == list(range(10))


def test_random_graphs():
    graphs = generators.random_graphs()
    assert (len(graphs), graphs.arcs.simple) == (200, True)
    assert 20 <= graphs.sizes.min() < 25 < 95 < graphs.sizes.max() <= 100
    assert graphs.num_edges == pytest.approx(2.5 * (graphs.num_nodes - 200), rel=0.03)
    assert (graphs.edges == ta.read("random-graphs").edges).all()


@pytest.mark.parametrize(
    ("make", "error"),
    [
        (lambda: generators.paley(15), ta.InputError),
        (lambda: generators.paley(16), ta.InputError),
        (lambda: generators.paley(10**18 + 9), ta.LimitError),
        (lambda: generators.rook(10**6), ta.LimitError),
        (lambda: generators.petersen(6, 3), ta.InputError),
        (lambda: generators.csl(41, [21]), ta.InputError),
        (lambda: generators.csl(10**12), ta.LimitError),
        (lambda: generators.cfi([]), ta.InputError),
        (lambda: generators.cfi([(0, 0)]), ta.InputError),
        (lambda: generators.cfi([1, 2]), ta.InputError),
        (lambda: generators.cfi("prism"), ta.InputError),
        (lambda: generators.cfi(nx.star_graph(60)), ta.LimitError),
    ],
)
def test_refusals(make, error):
    with pytest.raises(error):
        make()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ta.generators.cfi(np.array([[0, 1, 2], [1, 2, 0]])), "pairs of nodes"),
        (lambda: ta.generators.cfi(nx.DiGraph([(0, 1), (1, 2)])), "no direction"),
        (lambda: ta.generators.cfi(ta.read("cfi")), "one graph, not 2"),
        (lambda: ta.generators.shuffle(nx.path_graph(3)), "as_graphs"),
        (lambda: ta.generators.csl(seed=-1), "seed must be"),
    ],
)
def test_input_that_would_be_misread(call, message):
    with pytest.raises(ta.InputError, match=message):
        call()


def test_cfi_over_parallel_edges():
    assert ta.generators.cfi(nx.MultiGraph([(0, 1), (0, 1)])).num_edges == 24


@pytest.mark.parametrize("name", ["csl", "rook", "paley", "petersen", "random_graphs"])
def test_an_absurd_size_is_refused(name):
    with pytest.raises(ta.LimitError, match="memory"):
        getattr(ta.generators, name)(10**400)


@pytest.mark.parametrize("skips", [2, []])
def test_skips_must_be_a_list(skips):
    with pytest.raises(ta.InputError, match="at least one skip"):
        ta.generators.csl(skips=skips)
