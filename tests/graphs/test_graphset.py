import pickle
from collections import Counter
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tellapart as ta
from tellapart.graphs.annotations import Split, Targets
from tests import plain
from tests.plain import build


@given(plain.graph_lists(), st.data())
def test_indexing_gives_the_chosen_graphs(graphs, data):
    picks = data.draw(st.lists(st.integers(-len(graphs), len(graphs) - 1), max_size=5))
    taken, expected = build(*graphs)[picks], build(*(graphs[pick] for pick in picks))
    assert ta.fingerprint(taken).tolist() == ta.fingerprint(expected).tolist()
    assert (taken.directed, taken.edges.tolist()) == (expected.directed, expected.edges.tolist())
    assert list(taken.graph_ids) == [pick % len(graphs) for pick in picks]


@given(plain.graph_lists(), st.slices(6))
def test_slices_and_iteration_equal_indexing_by_positions(graphs, chosen):
    built, positions = build(*graphs), list(range(len(graphs)))

    def contents(part):
        values = part.edges, part.sizes, part.graph_ids, ta.fingerprint(part)
        return [each.tolist() for each in values], part.directed, part.arcs.simple

    assert contents(built[chosen]) == contents(built[positions[chosen]])
    assert list(map(contents, built)) == [contents(built[[at]]) for at in positions]


@pytest.mark.parametrize(
    ("level", "count", "kept"),
    [("graph", 2, [1]), ("node", 7, [3, 4, 5, 6]), ("edge", 5, [2, 3, 4])],
)
def test_targets_and_splits_follow_their_items(level, count, kept):
    graphs = replace(
        build(plain.path(3), plain.path(4)),
        targets=Targets.numeric(level, np.arange(count)),
        splits=(Split("one", level, {"test": np.array([0, count - 1])}),),
    )[np.array([False, True])]
    assert graphs.targets.values[:, 0].tolist() == kept
    assert graphs.splits[0].parts["test"].tolist() == [len(kept) - 1]


def test_a_set_is_read_only_also_after_pickling():
    graphs = pickle.loads(pickle.dumps(ta.as_graphs([nx.path_graph("abc"), nx.path_graph(2)])))
    assert [graph.num_edges for graph in graphs] == [2, 1]
    assert list(graphs.ids_of_nodes(np.arange(5))) == ["a", "b", "c", 0, 1]
    with pytest.raises(ValueError, match="read-only"):
        graphs.arcs.indices[0] = 1


def test_bad_indices_are_refused():
    graphs = build(plain.path(2))
    with pytest.raises(IndexError):
        graphs[1]
    with pytest.raises(ta.InputError, match="positions, a slice or a mask"):
        graphs["a"]


@given(plain.graphs(max_nodes=4))
def test_directed_false_pairs_arcs_off_with_their_reverses(graph):
    unpaired, expected = Counter(), []
    for u, v, label in graph.arcs:
        if u != v and unpaired[v, u, label]:
            unpaired[v, u, label] -= 1
        else:
            unpaired[u, v, label] += 1
            expected.append((u, v, label))
    found = ta.as_graphs(build(graph), directed=False)
    wanted = build(plain.undirected(len(graph), expected, graph.labels))
    assert (found.directed, found.num_edges) == (False, len(expected))
    assert ta.fingerprint(found) == ta.fingerprint(wanted)
    rows = np.array(graph.arcs, float).reshape(-1, 3)
    direct = ta.as_graphs(rows, directed=False, format="edges", num_nodes=len(graph))
    assert direct.edges.tolist() == found.edges.tolist()


@pytest.mark.parametrize("change", ["none", "drop up", "drop down", "relabel"])
@pytest.mark.parametrize("size", [40, 30_000])
def test_one_odd_arc_at_a_hub_makes_a_graph_directed(size, change):
    hub = size // 2
    graph = plain.undirected(size, [(u, hub, 2) for u in (*range(size), *range(0, size, 3))])
    arcs = list(graph.arcs)
    if change != "none":
        arcs.remove((hub, 3, 2) if change == "drop down" else (3, hub, 2))
        arcs += [(3, hub, 1)] * (change == "relabel")
    with ta.limits(threads=3):
        built = build(plain.Plain(graph.labels, tuple(arcs)))
    assert (built.directed, built.arcs.has_loops, built.arcs.has_parallel) == (
        change != "none",
        True,
        True,
    )
