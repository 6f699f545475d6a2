from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tellapart as ta
from tellapart.features import ordering, resistance, resistance_cost, resistance_keys, resistances
from tellapart.features.factoring import Factoring
from tellapart.features.ordering import Ordering, ordering_of
from tellapart.features.residues import FLOAT_RING
from tests import plain
from tests.features import naive


def check_against_rationals(graphs):
    built = naive.weighted(*graphs)
    tables = [naive.resistances(graph) for graph in graphs]
    every = [value for table in tables for row in table for value in row]
    flat = np.concatenate([matrix.ravel() for matrix in resistance(built, "each")])
    np.testing.assert_allclose(flat, naive.floats(every), rtol=1e-12)
    assert resistance_keys(built, "all")[:, 0].tolist() == naive.keys(every)
    owners, firsts = built.graph_of_node, built.node_offsets
    drawn = np.random.default_rng(0).integers(0, max(len(owners), 1), (min(len(owners), 9), 2))
    arcs = np.stack([built.arcs.tails(), built.arcs.indices], axis=1)
    for choice, ends in (("edges", built.edges), ("arcs", arcs), (drawn, drawn)):
        exact = [
            tables[g][u - firsts[g]][v - firsts[g]] if (g := owners[u]) == owners[v] else None
            for u, v in ends
        ]
        np.testing.assert_allclose(resistance(built, choice), naive.floats(exact), rtol=1e-12)
        assert resistance_keys(built, choice)[:, 0].tolist() == naive.keys(exact)


@given(naive.weighted_lists(directed=False, max_nodes=20))
def test_small_graphs_match_rationals(graphs):
    check_against_rationals(graphs)


@settings(max_examples=30)
@given(naive.weighted_lists(directed=False, max_nodes=20))
def test_sparse_factors_match_rationals(graphs):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(resistances, "_SMALL_GRAPH", 3)
        check_against_rationals(graphs)


@pytest.mark.parametrize(
    "graph",
    [
        nx.grid_2d_graph(18, 18),
        nx.barabasi_albert_graph(400, 3, seed=1),
        nx.gnm_random_graph(500, 600, seed=2),
        nx.wheel_graph(300),
        nx.complete_graph(260),
    ],
    ids=["grid", "scale-free", "disconnected", "hub", "complete"],
)
def test_every_route_on_a_large_graph_agrees_with_the_pseudoinverse(graph):
    graphs, size = ta.as_graphs(graph), len(graph)
    inverse = np.linalg.pinv(nx.laplacian_matrix(graph).toarray(), rtol=1e-10, hermitian=True)
    expected = inverse.diagonal() + inverse.diagonal()[:, None] - 2 * inverse
    expected[np.isinf(ta.features.distances(graphs))] = np.inf
    np.testing.assert_allclose(resistance(graphs, "all"), expected, atol=1e-10)
    keys = resistance_keys(graphs, "all").reshape(size, size)
    few, many = (np.random.default_rng(0).integers(0, size, (n, 2)) for n in (5, 50_000))
    for choice, ends in (("edges", graphs.edges), (few, few), (many, many)):
        np.testing.assert_allclose(resistance(graphs, choice), expected[*ends.T], atol=1e-10)
        assert np.array_equal(resistance_keys(graphs, choice)[:, 0], keys[*ends.T])


def test_close_pairs_of_a_large_graph_widen_the_pattern():
    graphs = ta.as_graphs(nx.grid_2d_graph(40, 40))
    ends = np.argwhere(ta.features.distances(graphs) == 2).astype(np.int32)
    with ta.limits(memory=2e7):
        plan = Factoring(graphs, 0, np.tile(ends, (4, 1)), on_edges=False)
    assert plan._route == plan._invert_selected
    values = np.empty(4 * len(ends))
    assert plan.solve(FLOAT_RING, values)
    np.testing.assert_allclose(values[: len(ends)], resistance(graphs, "all")[*ends.T], rtol=1e-12)


def test_the_order_fills_about_as_little_as_superlu():
    from scipy.sparse import eye_array
    from scipy.sparse.linalg import splu

    for graph in (nx.grid_2d_graph(40, 40), nx.barabasi_albert_graph(1000, 2, seed=0)):
        matrix = (nx.laplacian_matrix(graph) + eye_array(len(graph))).tocsc()
        factor = splu(matrix, "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
        assert Ordering(ta.as_graphs(graph)).starts[-1] < 1.2 * (factor.L.nnz - len(graph))


def test_components_are_infinitely_apart():
    matrix = resistance(naive.written("01 12 34"), "all")
    assert (matrix[0, 2], matrix[0, 3]) == (2, np.inf)


def test_uneven_weights_lose_no_relative_accuracy():
    weights = 10.0 ** np.random.default_rng(0).integers(-40, 40, 60)
    check_against_rationals([naive.of_networkx(nx.gnm_random_graph(25, 60, seed=0), weights)])


def test_a_rounding_tie_does_not_reach_the_keys():
    edges = "01 02 03 04 05 06 12 13 14 24 25 35 36"
    mirrored = edges.translate(str.maketrans("0123456", "6543210"))
    one, other = (resistance_keys(naive.written(text), "all")[:, 0] for text in (edges, mirrored))
    assert np.array_equal(one, other[::-1])
    assert naive.keys([Fraction(47, 128)])[0] in one


@pytest.mark.parametrize("small_graph", [0, 256])
@pytest.mark.parametrize("ends", [((0, 1), (0, 1)), ((0, 1), (0, 2)), ((1, 2), (1, 3))])
def test_a_pivot_that_the_prime_divides_changes_no_key(monkeypatch, small_graph, ends):
    monkeypatch.setattr(resistances, "_SMALL_GRAPH", small_graph)
    edges = [(*pair, part) for pair, part in zip(ends, naive.PRIME_IN_PARTS, strict=True)]
    graph = plain.undirected(5, [*edges, (2, 3, 3.0), (0, 3, 1.0)][: 3 + (ends[0] == ends[1])])
    check_against_rationals([graph, plain.path(3), graph.relabelled([3, 2, 4, 0, 1])])


def test_seeded_keys_use_more_primes_and_give_the_same_classes():
    graphs = ta.read("csl")
    pinned, drawn = resistance_keys(graphs, "all"), resistance_keys(graphs, "all", seed=7)
    assert (pinned.shape[1], drawn.shape[1]) == (1, 2)
    assert plain.partition(pinned[:, 0]) == plain.partition(list(map(tuple, drawn.tolist())))


def test_keys_cost_more_for_each_prime():
    graphs = ta.read("csl")
    edges, every = (
        resistance_cost(graphs, pairs, keys=True).operations / resistance_cost(graphs, pairs)[0]
        for pairs in ([[0, 1]], "all")
    )
    assert every == pytest.approx(2 * edges)


@settings(max_examples=15)
@given(st.integers(2, 6), st.randoms(use_true_random=False))
def test_lemma_5_an_edge_lies_in_that_share_of_the_spanning_trees(size, random):
    edges = [(random.randrange(node), node) for node in range(1, size)]
    edges += [tuple(sorted(random.sample(range(size), 2))) for _ in range(4)]
    trees = naive.spanning_trees(size, edges)
    shares = [Fraction(sum(e in tree for tree in trees), len(trees)) for e in range(len(edges))]
    graphs = plain.build(plain.undirected(size, edges))
    assert resistance_keys(graphs, edges)[:, 0].tolist() == naive.keys(shares)


@pytest.mark.parametrize(
    ("graph", "pairs", "message"),
    [
        (plain.Plain((1, 1), ((0, 1, 1),)), "edges", "undirected graphs only"),
        (plain.undirected(2, [(0, 1, -2)]), "edges", "weight -2, but resistance needs"),
        (plain.undirected(2, [(0, 1, 1e-200)]), "edges", "rescale"),
        (plain.path(3), "edge", "did you mean 'edges'"),
        (plain.path(3), [[0, 3]], "pair 0 names node 3"),
        (plain.path(3), [[0, 1], [-1, 0]], "pair 1 names node -1"),
        (plain.path(3), [[0, 1, 2], [1, 2, 0]], "needs transposing"),
        (plain.path(3), [[0.5, 1]], "integer array"),
        (plain.path(3), [[0], [1, 2]], "two nodes in every row"),
    ],
)
def test_bad_input_is_refused(graph, pairs, message):
    with pytest.raises(ta.InputError, match=message):
        resistance(naive.weighted(graph), pairs)


def test_requests_past_a_limit_are_refused_with_the_alternative():
    million = plain.from_edges([10**6], np.empty(0, int), np.empty(0, int))
    assert resistance_cost(million, "all").memory == 8e12
    with pytest.raises(ta.LimitError, match=r'8 TB of memory.*pairs="edges"'):
        resistance(million, "all")
    with ta.limits(work=1e6), pytest.raises(ta.LimitError, match=r"operations.*sketch_resistance"):
        resistance(nx.random_regular_graph(6, 1000, seed=0))


def test_a_minor_refuses_hopeless_graphs_early_and_no_others(monkeypatch):
    monkeypatch.setattr(ordering, "_MINOR_NODES", 500)
    sizes, order = [], Ordering._order
    monkeypatch.setattr(Ordering, "_order", lambda s, p: sizes.append(len(p[0]) - 1) or order(s, p))
    with ta.limits(work=1e6), pytest.raises(ta.LimitError, match="first part"):
        resistance(nx.random_regular_graph(8, 6000, seed=0))
    assert max(sizes) <= 600
    cliques = nx.caveman_graph(700, 4)
    np.testing.assert_allclose(resistance(cliques), 1 / 2)
    assert resistance(nx.grid_2d_graph(50, 50)).sum() == pytest.approx(2499)


def test_a_set_keeps_its_orderings_only_while_the_limits_stay():
    graphs = ta.as_graphs([nx.cycle_graph(300), nx.grid_2d_graph(20, 20)])
    with ta.limits(work=10):
        assert not ordering_of(graphs, 1).complete
    ordering = ordering_of(graphs, 1)
    assert np.array_equal(ta.resistance(graphs)[300:], ta.resistance(graphs[1]))
    assert ordering.complete
    assert ordering_of(graphs, 1) is ordering
