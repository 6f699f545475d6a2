from itertools import product
from unittest import mock

import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tellapart as ta
from tellapart.graphs.building import concatenate
from tellapart.graphs.generators import csl, shuffle
from tellapart.refinement import bliss, representatives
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
from tests.refinement.lifts import lifts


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


def canonical_form(graph, marks=()):
    """bliss on the whole graph, in which each arc is a path of two colored vertices."""
    colors = [2 * label + (u in marks) for u, label in enumerate(graph.labels)]
    if marks:
        colors[marks[0]] += 10
    edges = []
    for u, v, label in graph.arcs:
        edges += (u, len(colors)), (len(colors), len(colors) + 1), (len(colors) + 1, v)
        colors += 20 + label, 30
    whole = igraph.Graph(len(colors), edges, vertex_attrs={"color": colors})
    whole = whole.permute_vertices(whole.canonical_permutation(color=colors))
    return *whole.vs["color"], *sorted(whole.get_edgelist())


@settings(max_examples=40)
@given(lifts(), st.sampled_from([1, 100, 10**6]), st.randoms(use_true_random=False))
def test_symmetric_graphs_equal_bliss_alone(drawn, batch, random):
    graphs, size = build(*drawn), len(drawn[0])
    classes = partition(map(canonical_form, drawn))
    assert partition(isomorphism_classes(graphs)) == classes
    assert partition(ta.fingerprint(graphs, "iso")) == classes
    orbits = [canonical_form(graph, [u]) for graph in drawn for u in range(size)]
    assert partition(node_orbits(graphs)) == partition(orbits)

    some = random.choices(list(product(range(size), repeat=2)), k=8)
    listed = [(g, u, v) for g, graph in enumerate(drawn) for u, v, *_ in (*graph.arcs[:8], *some)]
    forms = [[canonical_form(drawn[g], ends) for ends in ((u, v), (v, u))] for g, u, v in listed]
    keys = [
        (u == v, form[0] if graphs.directed else min(form))
        for (_, u, v), form in zip(listed, forms, strict=True)
    ]
    pairs = np.array([(g * size + u, g * size + v) for g, u, v in listed])
    with mock.patch.object(representatives, "_BATCH_SIZE", batch):
        assert partition(pair_orbits(graphs, pairs)) == partition(keys)

    alike = {pair for pair in range(len(drawn) // 2) if classes[2 * pair] == classes[2 * pair + 1]}
    assert set(mappings(graphs, complete=False)) <= set(mappings(graphs)) == alike
    for pair, mapping in [*mappings(graphs).items(), *mappings(graphs, complete=False).items()]:
        first, second = drawn[2 * pair : 2 * pair + 2]
        assert naive_wl.form(first.relabelled(mapping.tolist())) == naive_wl.form(second)


@pytest.mark.parametrize(
    ("graph", "orbits"),
    [
        (nx.grid_2d_graph(21, 21), 66),
        (nx.grid_2d_graph(20, 30), 150),
        (nx.wheel_graph(300), 2),
        (nx.balanced_tree(2, 6), 7),
        (nx.path_graph(300), 150),
    ],
)
def test_common_shapes_need_no_bliss(graph, orbits, monkeypatch):
    monkeypatch.setattr(bliss, "_Encoded", None)
    one = ta.as_graphs(graph)
    both = concatenate([one, shuffle(one)])
    assert isomorphism_classes(both).tolist() == [0, 0]
    assert node_orbits(both).max() + 1 == orbits
    assert list(mappings(both)) == [0]
    monkeypatch.undo()
    with ta.limits(work=3e7):  # A copy of the graph for each edge would take ten times that.
        half = pair_orbits(both, both.edges).reshape(2, -1)
    assert set(half[0]) == set(half[1])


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
