import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tellapart as ta
from tellapart.graphs import counting, sorting
from tellapart.graphs.annotations import Split, Targets
from tellapart.graphs.building import add_labels, concatenate, from_edges
from tellapart.graphs.labels import Field, Labels
from tests import plain


def arcs_of(graphs):
    arcs = graphs.arcs
    values = [1] if arcs.labels is None else arcs.labels.values()
    codes = [0] * len(arcs) if arcs.labels is None else arcs.codes.tolist()
    keys = list(zip(arcs.tails().tolist(), arcs.indices.tolist(), codes, strict=True))
    assert keys == sorted(keys)
    return sorted((u, v, values[code]) for u, v, code in keys)


def check(size, rows, undirected, merge, labelled):
    table = np.array(rows, np.int64).reshape(-1, 4)
    fields = [Field("label", table[:, 2]), Field("time", table[:, 3], ignored=True)]
    graphs = from_edges(
        [size],
        table[:, 0],
        table[:, 1],
        undirected=undirected,
        merge=merge,
        edge_fields=fields[:labelled],
        targets=Targets.numeric("edge", np.arange(len(rows))),
    )
    seen, kept = set(), []
    for index, (u, v, *rest) in enumerate(rows):
        key = (frozenset((u, v)) if undirected else (u, v), *rest[:labelled])
        if not merge or key not in seen:
            kept.append((index, u, v, rest[0] if labelled else 1))
        seen.add(key)
    arcs = [row[1:] for row in kept]
    arcs = sorted(arcs + [(v, u, x) for u, v, x in arcs if undirected and u != v])
    assert arcs_of(graphs) == arcs
    assert graphs.directed == (arcs != sorted((v, u, x) for u, v, x in arcs))
    assert graphs.arcs.has_loops == any(u == v for u, v, _ in arcs)
    assert graphs.arcs.has_parallel == (len({arc[:2] for arc in arcs}) < len(arcs))
    listed = [row for row in kept if undirected or graphs.directed or row[1] <= row[2]]
    assert graphs.edges.tolist() == [[u, v] for _, u, v, _ in listed]
    assert graphs.targets.values[:, 0].tolist() == [row[0] for row in listed]


@given(
    st.lists(st.tuples(*[st.integers(0, top) for top in (3, 3, 2, 1)]), max_size=14),
    st.booleans(),
    st.booleans(),
    st.integers(0, 2),
    st.booleans(),
)
def test_rows_become_sorted_arcs(rows, undirected, merge, labelled, in_one_call):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sorting, "_is_frequent", lambda: in_one_call)
        patch.setattr(sorting, "_ROWS_AT_ONCE", 3)
        check(5, rows, undirected, merge, labelled)


@pytest.mark.parametrize("size", [1, 700, 2**16, 2**16 + 1, 2**18, 300_001])
@pytest.mark.parametrize(("rows", "threads"), [(1000, 1), (40_000, 1), (40_000, 3)])
def test_counting_sorts_equal_stable_sorts(monkeypatch, size, rows, threads):
    monkeypatch.setattr("tellapart.runtime.threads._CHUNK_WORK", 9000)
    keys, minor = np.random.default_rng(size).integers(size, size=(2, rows), dtype=np.int32)
    keys[::3], keys[1] = keys[0], size - 1
    with ta.limits(threads=threads):
        offsets, (ordered,) = counting.sort_by(keys, size, minor)
        order = counting.sort_order((keys, size), (minor, size))
    assert (ordered == minor[keys.argsort(kind="stable")]).all()
    assert (offsets == np.sort(keys).searchsorted(np.arange(size + 1))).all()
    assert (counting.count_keys(keys, size) == np.diff(offsets)).all()
    assert (order == np.lexsort((minor, keys))).all()


@pytest.mark.parametrize("undirected", [False, True])
@pytest.mark.parametrize("labelled", [0, 2])
def test_long_rows_of_hubs(undirected, labelled):
    rows = np.random.default_rng(0).integers(0, (6, 300, 3, 2), (3000, 4))
    check(300, rows.tolist(), undirected, True, labelled)


def test_input_of_several_chunks_agrees_with_scipy():
    from scipy.sparse import coo_array

    size = 300_000
    tails, heads = np.random.default_rng(0).integers(0, size, (2, 900_000))
    matrix = coo_array((np.ones(len(tails)), (tails, heads)), (size, size)).tocsr()
    graphs = from_edges([size], tails, heads, undirected=True, merge=True)
    assert (graphs.adjacency() != (matrix + matrix.T > 0)).nnz == 0
    arcs = graphs.arcs.tails(), graphs.arcs.indices
    assert not from_edges([size], *arcs).directed
    for lost in (0, len(tails), len(graphs.arcs) - 1):
        assert from_edges([size], *(np.delete(ends, lost) for ends in arcs)).directed


@pytest.mark.parametrize(
    ("sizes", "head", "message"),
    [
        ([2], 2, "names node 2"),
        ([2], -1, "names node -1"),
        ([2], 2**32, "names node"),
        ([1, 1], 1, "different graphs"),
    ],
)
@pytest.mark.parametrize("rows", [1, 5000])
def test_bad_ends_are_refused(sizes, head, message, rows):
    with pytest.raises(ta.InputError, match=f"edge {rows - 1} .*{message}"):
        from_edges(sizes, np.zeros(rows, int), np.array([0] * (rows - 1) + [head]))


def test_too_many_nodes_are_refused_before_allocating():
    with pytest.raises(ta.LimitError):
        from_edges([10**12], np.array([0]), np.array([1]))


def test_features_choose_among_fields():
    fields = [Field("kind", ["a", "a"]), Field("size", np.array([0.5, 1.5]), real=True)]
    for features, used, count in [("all", ("kind", "size"), 2), ("labels", ("kind",), 1)]:
        graphs = from_edges(
            [2], np.array([0]), np.array([1]), node_fields=fields, features=features
        )
        assert (graphs.source.used, graphs.node_labels.count) == (used, count)


def test_edge_splits_follow_merged_rows():
    split = Split("split", "edge", {"test": np.array([2])})
    graphs = from_edges([3], np.array([0, 0, 1]), np.array([1, 1, 2]), merge=True, splits=(split,))
    assert graphs.edges[graphs.splits[0].parts["test"]].tolist() == [[1, 2]]


@given(plain.graph_lists())
def test_concatenating_equals_building_together(graphs):
    assert arcs_of(concatenate([plain.build(g) for g in graphs])) == arcs_of(plain.build(*graphs))


def test_added_arc_labels_can_make_a_graph_directed():
    graphs = add_labels(plain.build(plain.path(2)), arcs=Labels.of(["a", "b"]))
    assert graphs.directed
    assert arcs_of(graphs) == [(0, 1, (1, "a")), (1, 0, (1, "b"))]
