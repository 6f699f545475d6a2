from collections import defaultdict
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tellapart as ta
from tellapart.refinement import engine, engine_kernels, multisets
from tellapart.refinement.relations import relations_of
from tellapart.runtime.arrays import frozen, owners_of
from tests import plain
from tests.plain import Plain, build, partition
from tests.refinement import naive_wl

directions = st.sampled_from(["both", "incoming"])


def force(patch, mode):
    patch.setattr(engine, "_SMALL_WORK", 2**30 if mode == "small" else 0)
    patch.setattr(engine, "_is_frequent", lambda: True)
    patch.setattr(engine, "_TOLERATED_WASTE", 0 if mode != "dense" else 2**60)
    patch.setattr(engine, "_ROUND_COST", 2**16 if mode == "sparse" else 0)


def deep_graphs(seed):
    """Graphs that need many rounds, with hubs, twins, direction and labels."""
    random = np.random.default_rng(seed)
    size = int(random.integers(20, 60))
    spine = [(u, u + 1) for u in range(size - 1)]
    hubs = [(hub, u) for hub in (size, size + 1) for u in range(size)]
    complement = [(u, v) for u in range(size) for v in range(u + 2, size)]
    tree = [(u, int(random.integers(max(0, u - 3), u)), u % 2) for u in range(1, size)]
    regular = nx.random_regular_graph(6, 2 * size, seed=seed).edges
    graphs = [
        plain.undirected(size + 2, spine + hubs),
        plain.undirected(size, complement),
        plain.undirected(size, tree),
        plain.undirected(2 * size, list(regular)[1:]),
        Plain((1,) * size, tuple((u, v, 1) for u, v in spine)),
    ]
    graphs = [graphs[seed % 5], graphs[int(random.integers(5))]]
    return graphs + [g.relabelled(random.permutation(len(g)).tolist()) for g in graphs]


def check_history(graphs, history, direction="both"):
    expected = naive_wl.rounds(graphs, direction)
    assert history.stable
    assert history.depth == len(expected) - 1
    for depth, colors in enumerate(expected):
        assert partition(history.at(depth)) == colors
        assert history.count(depth) == len(set(colors)) == history.at(depth).max(initial=-1) + 1


@pytest.mark.parametrize("mode", ["dense", "small"])
@given(plain.graph_lists(max_nodes=9), st.none() | st.integers(0, 3), directions)
def test_refine_equals_the_definition(mode, graphs, depth, direction):
    with pytest.MonkeyPatch.context() as patch:
        force(patch, mode)
        coloring = ta.refine(build(*graphs), depth=depth, direction=direction)
    assert partition(coloring.node_colors) == naive_wl.node_colors(graphs, depth, direction)
    assert partition(coloring.graph_colors) == naive_wl.graph_colors(graphs, depth, direction)


@pytest.mark.parametrize("direction", ["both", "incoming"])
@pytest.mark.parametrize("seed", range(10))
def test_dense_and_sparse_rounds_give_the_same_classes_and_names(monkeypatch, seed, direction):
    graphs, names = deep_graphs(seed), []
    for mode in ("dense", "sparse", "mixed", "small"):
        force(monkeypatch, mode)
        history = engine.refine_graphs(build(*graphs), None, direction)
        check_history(graphs, history, direction)
        built = build(*graphs)
        relations, colors = relations_of(built, direction), engine.initial_colors(built)
        keys = multisets.scrambled(relations.count)
        names.append(engine.refine_colors(relations, colors, keys=keys).names.tolist())
        stopped = engine.refine_graphs(build(*graphs), 3, direction)
        assert partition(stopped.colors) == partition(history.at(3))
    assert names[0] == names[1] == names[2] == names[3]


@given(plain.graph_lists(max_nodes=9) | st.just([plain.path(300)]), directions)
def test_small_input_gets_the_same_numbers_in_one_call_as_in_many(graphs, direction):
    colors = []
    for fused in (bool, lambda: True):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(engine, "_is_frequent", fused)
            colors.append(ta.refine(build(*graphs), direction=direction).node_colors.tolist())
    assert colors[0] == colors[1]


@pytest.mark.parametrize("mode", ["dense", "sparse", "small"])
@pytest.mark.parametrize("key", [0, 2**63])
@given(graphs=plain.graph_lists(max_nodes=9) | st.integers(0, 4).map(deep_graphs))
def test_a_hash_of_one_bit_or_none_still_gives_exact_classes(mode, key, graphs):
    built = build(*graphs)
    relations = relations_of(built)
    keys = np.full(max(relations.count, 1), key, np.uint64)
    with pytest.MonkeyPatch.context() as patch:
        force(patch, mode)
        history = engine.refine_colors(relations, engine.initial_colors(built), keys=keys)
    check_history(graphs, history)


@given(st.lists(st.lists(st.integers(0, 3), max_size=9), max_size=12), st.booleans())
def test_multiset_classes_are_exact_whatever_the_hash(rows, weak):
    rows += [[*range(15), *row] for row in rows]
    rows += [row[::-1] for row in rows]
    offsets = np.cumsum([0, *map(len, rows)])
    with pytest.MonkeyPatch.context() as patch:
        if weak:
            patch.setattr(multisets.kernels, "sum_mixed", lambda _, __, sums: sums.fill(0))
        classes, leaders = multisets.multiset_classes(offsets, np.concatenate([[], *rows]))
    assert partition(classes) == partition([tuple(sorted(row)) for row in rows])
    assert classes[leaders].tolist() == list(range(len(leaders)))


def test_a_long_path_takes_few_dense_rounds(monkeypatch):
    dense_rounds, split = [], engine_kernels.split
    engine.refine_graphs(build(plain.path(3000)))  # Compiles the kernels that call ``split``.
    monkeypatch.setattr(engine_kernels, "split", lambda *a: dense_rounds.append(split(*a)))
    coloring = ta.refine(nx.path_graph(100_000))
    assert (coloring.depth, coloring.node_colors.max() + 1) == (49_999, 50_000)
    assert len(dense_rounds) < 5


@pytest.mark.parametrize("labels", [3, 2**15, 2**16 - 1, 2**16, 2**21])
def test_short_lists_are_packed_exactly_at_every_width(monkeypatch, labels):
    force(monkeypatch, "dense")
    random = np.random.default_rng(labels)
    rows = random.integers(400, size=(500, 2)).tolist()
    graph = plain.undirected(400, [(u, v, 1 + u % 2) for u, v in rows if u != v])
    relations = relations_of(build(graph))
    # Lone nodes of their own colors come first, so that the graph's colors need all the bits.
    colors = np.concatenate([np.arange(labels - 2), labels - 1 - np.arange(400) % 2])
    wide = replace(
        relations,
        indptr=frozen(np.pad(relations.indptr, (labels - 2, 0))),
        indices=frozen(relations.indices + np.int32(labels - 2)),
    )
    refined = engine.refine_colors(wide, colors.astype(np.int32), 1).colors[-400:]
    assert partition(refined) == naive_wl.node_colors([Plain((1, 2) * 200, graph.arcs)], 1)


@pytest.mark.parametrize("kinds", [1, 3, 40])
@pytest.mark.parametrize("directed", [False, True])
def test_relations_in_many_chunks_list_the_arcs_between_each_pair(monkeypatch, kinds, directed):
    monkeypatch.setattr("tellapart.runtime.threads._SERIAL_WORK", 8)
    rows = np.random.default_rng(kinds).integers((25, 25, kinds), size=(300, 3)).tolist()
    graph = Plain((1,) * 25, tuple(rows)) if directed else plain.undirected(25, rows)
    with ta.limits(threads=3):
        relations = relations_of(build(graph))
    expected = defaultdict(lambda: [[], [], []])
    for u, v, label in sorted(map(tuple, graph.arcs)):
        expected[u, v][2 if u == v else 0].append(label)
        expected[v, u][1] += [label] * (u != v)
    values, ends = relations.labels.values(), (owners_of(relations.indptr), relations.indices)
    assert list(zip(*ends, strict=True)) == sorted(expected)
    for code, pair in zip(relations.codes, sorted(expected), strict=True):
        assert [sorted(values[x] for x in way) for way in relations.arcs_of(code)] == expected[pair]


def test_threads_do_not_change_colors():
    graphs = ta.as_graphs(nx.gnm_random_graph(40_000, 60_000, seed=0))
    with ta.limits(threads=1):
        alone = ta.refine(graphs).node_colors
    with ta.limits(threads=5):
        assert (ta.refine(graphs).node_colors == alone).all()


def test_a_random_graph_that_a_peer_miscounts():
    assert ta.refine(nx.gnm_random_graph(10000, 20000, seed=1)).node_colors.max() + 1 == 9780


def test_the_atlas_at_each_depth():
    atlas = ta.as_graphs(nx.graph_atlas_g()[1:])
    counts = [ta.refine(atlas, depth=depth).graph_colors.max() + 1 for depth in (1, 2, 3, 4)]
    assert counts == [493, 1156, 1222, 1226]


def test_depth_beyond_stability_changes_nothing():
    coloring = ta.refine(
        build(plain.path(6), plain.path(6).relabelled([3, 0, 5, 1, 4, 2])), depth=40
    )
    assert (coloring.graph_colors.tolist(), len(set(coloring.node_colors))) == ([0, 0], 3)
    assert (coloring.depth, coloring.stable) == (40, True)


@pytest.mark.parametrize("depth", [-1, 1.5, "2", True])
def test_a_bad_depth_is_refused(depth):
    with pytest.raises(ta.InputError, match="depth must be a whole number"):
        ta.refine(build(plain.path(2)), depth=depth)


def test_published_counts_of_undistinguished_pairs(data):
    sizes = np.bincount(ta.refine(data / "graph8c/graph8c.g6").graph_colors)
    assert (sizes * (sizes - 1) // 2).sum() == 312
    for name, expected in (("EXP", 600), ("CEXP", 300)):
        colors = ta.refine(data / "exp" / name / "GRAPHSAT.txt").graph_colors
        assert (colors[0::2] == colors[1::2]).sum() == expected
