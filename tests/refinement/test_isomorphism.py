from itertools import product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tellapart as ta
from tellapart.graphs.building import concatenate
from tellapart.graphs.generators import csl, shuffle
from tellapart.refinement.isomorphism import (
    isomorphism_classes,
    mappings,
    node_orbits,
    pair_orbits,
)
from tellapart.refinement.multisets import combine
from tests import plain
from tests.plain import Plain, build, partition
from tests.refinement import naive_wl


@st.composite
def regular_graphs(draw):
    """Unions of permutations, which 1-WL rarely separates, so that bliss has to."""
    size, both_ways = draw(st.integers(3, 6)), draw(st.booleans())
    labels = draw(st.lists(st.integers(1, 2), min_size=1, max_size=2))
    graphs = []
    for _ in range(3):
        rows = [(u, v, x) for x in labels for u, v in enumerate(draw(st.permutations(range(size))))]
        graphs.append(
            plain.undirected(size, rows) if both_ways else Plain((1,) * size, tuple(rows))
        )
    return [*graphs, graphs[0].relabelled(draw(st.permutations(range(size))))]


small_sets = plain.graph_lists(max_nodes=5) | regular_graphs()


@given(small_sets)
def test_classes_and_orbits_equal_brute_force(graphs):
    assert partition(isomorphism_classes(build(*graphs))) == naive_wl.isomorphism_classes(graphs)
    assert partition(node_orbits(build(*graphs))) == naive_wl.node_orbits(graphs)


@given(small_sets)
def test_pair_orbits_equal_brute_force(graphs):
    built = build(*graphs)
    pairs, keys = [], []
    for graph, start in zip(graphs, built.node_offsets.tolist(), strict=False):
        least, orders = naive_wl.least_form(graph)
        for u, v in product(range(len(graph)), repeat=2):
            images = [(p[u], p[v]) if built.directed else sorted((p[u], p[v])) for p in orders]
            pairs.append((start + u, start + v))
            keys.append((least, *min(images)))
    assert partition(pair_orbits(built, np.array(pairs, int).reshape(-1, 2))) == partition(keys)


@given(small_sets)
def test_a_mapping_is_found_exactly_when_one_exists(graphs):
    classes = naive_wl.isomorphism_classes(graphs)
    for other, expected in zip(graphs, classes, strict=True):
        mapping = mappings(build(graphs[0], other)).get(0)
        assert (mapping is not None) == (expected == classes[0])
        if mapping is not None:
            assert naive_wl.form(graphs[0].relabelled(mapping.tolist())) == naive_wl.form(other)


def test_every_graph_of_the_atlas_matches_only_its_shuffled_copy():
    atlas = ta.as_graphs(nx.graph_atlas_g())
    classes = isomorphism_classes(concatenate([atlas, shuffle(atlas)]))
    assert partition(classes) == 2 * list(range(len(atlas)))


@pytest.mark.parametrize(
    ("edges", "first", "second"),
    [([(0, 1), (1, 2), (0, 2)], "CCO", "COO"), ([(0, 1), (1, 2)], "CCN", "CCO")],
)
def test_label_values_count(edges, first, second):
    graphs = build(plain.undirected(3, edges, first), plain.undirected(3, edges, second))
    assert isomorphism_classes(graphs).tolist() == [0, 1]


def test_indistinguishable_is_not_isomorphic():
    pair, mixed = build(plain.cycles(6), plain.cycles(3, 3)), build(plain.cycles(3, 4))
    assert ta.refine(pair).graph_colors.tolist() == [0, 0]
    assert partition(isomorphism_classes(pair)) == [0, 1]
    assert ta.refine(mixed).node_colors.max() == 0
    assert partition(node_orbits(mixed)) == [0, 0, 0, 1, 1, 1, 1]
    assert partition(isomorphism_classes(csl())) == np.arange(10).repeat(15).tolist()


def test_brec_has_two_repeated_graphs(data):
    assert isomorphism_classes(ta.read(data / "brec/brec.g6")).max() + 1 == 798


def test_combine_keeps_hashes_exact_beside_signed_columns():
    hashes = np.array([[2**63, 5], [2**63 + 1, 5], [2**63, 5], [2**63, 5]], np.uint64)
    assert partition(combine(hashes, np.array([-1, -1, -1, 2]))) == [0, 1, 0, 2]
