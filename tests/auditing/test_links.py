from itertools import pairwise, product

import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import tellapart as ta
from tellapart.auditing.loading import load_task
from tests import plain
from tests.auditing import naive_pairs
from tests.auditing.test_audit import most_right

NON_EDGES = np.array([(u, v, v - u == 3) for u, v in nx.non_edges(nx.cycle_graph(6))], int)
FIXES = ["wl+distance", "wl+common-neighbors", "wl+link-resistance", "wl+marked-ends", "2-fwl"]


def links(task):
    return {
        tuple(sorted(pair)): y
        for pair, (y,) in zip(task.nodes.tolist(), task.targets.values, strict=True)
    }


def test_non_edges_of_a_hexagon_collide_until_their_distance_is_known():
    report = ta.audit(nx.cycle_graph(6), NON_EDGES, "link")
    assert (report.stable.classes, report.stable.best, report.isomorphism.best) == (1, 2 / 3, 1)
    assert report.recommendation in ("wl+distance", "wl+common-neighbors")
    report = ta.audit(nx.cycle_graph(6), NON_EDGES, "link", models="wl+distance")
    assert "distance is 2 against 3" in report.examples[0].explanation.replace(
        "3 against 2", "2 against 3"
    )


def test_node_features_are_not_tried_on_links_whose_ends_are_symmetric():
    def reasons(graph, pairs):
        return {t.model: t.skipped for t in ta.audit(graph, pairs, "link").models}

    assert "symmetric" in reasons(nx.cycle_graph(6), NON_EDGES)["wl+walks:3"]
    rings = nx.disjoint_union_all(map(nx.cycle_graph, (3, 3, 4, 4)))
    assert reasons(rings, np.array([(0, 3, 1), (6, 10, 0)]))["wl+walks:3"] is None


def test_every_link_fix_separates_them_and_node_features_do_not():
    report = ta.audit(nx.cycle_graph(6), NON_EDGES, "link", models=[*FIXES, "wl+walks:6"])
    best = {trial.model: trial.bound.best for trial in report.models}
    assert best == {"wl": 2 / 3, "wl+walks:6": 2 / 3, **dict.fromkeys(FIXES, 1)}


@pytest.mark.parametrize("model", FIXES[:4])
def test_the_printed_code_separates_the_links(model):
    utils, torch = pytest.importorskip("torch_geometric.utils"), pytest.importorskip("torch")
    data, names = utils.from_networkx(nx.cycle_graph(6)), {}
    exec(ta.audit(data, NON_EDGES, "link", models=model).code, names)
    pairs = [(0, 2), (0, 3), (1, 5)]
    if "mark_ends" in names:
        a, b, c = ta.fingerprint([names["mark_ends"](data, *pair) for pair in pairs])
    else:
        a, b, c = names["pair_features"](data, torch.tensor(pairs).t()).tolist()
    assert a == c != b


def test_without_targets_edges_are_held_out_and_negatives_sampled():
    graph = nx.gnm_random_graph(60, 200, seed=0)
    task, left_in = load_task(graph, None, "link", None, 0)
    kept = set(map(tuple, task.graphs.edges.tolist()))
    assert (len(links(task)), len(kept), len(left_in)) == (40, 180, 0)
    assert all(graph.has_edge(*pair) == y and pair not in kept for pair, y in links(task).items())
    assert links(load_task(graph, None, "link", None, 0)[0]) == links(task)
    assert links(load_task(graph, None, "link", None, 1)[0]) != links(task)


def test_held_out_positives_leave_the_graph_and_are_a_finding():
    graph, positives = nx.cycle_graph(30), np.array([(0, 1), (5, 6), (9, 8), (0, 15)])
    split = {"train": [0], "test": [1, 2, 3]}
    task, _ = load_task(graph, positives, "link", split, 0)
    assert task.graphs.num_edges == 28
    assert task.targets.values[task.splits[0].parts["test"], 0].tolist() == [1, 1, 1, 0, 0, 0]
    found = [f for f in ta.audit(graph, positives, "link", split).findings if f.kind == "shortcut"]
    assert [finding.items for finding in found] == [[[5, 6], [9, 8]]]


def test_a_directed_link_keeps_its_order():
    pairs = np.array([(0, 2, 1), (2, 0, 0)])
    assert ta.audit(nx.path_graph(3, nx.DiGraph), pairs, "link").stable.best == 1
    assert ta.audit(nx.path_graph(4), pairs, "link").stable.best == 0.5


def test_an_edge_has_its_own_label_and_the_features_of_steps():
    prism = nx.circular_ladder_graph(3)
    rungs = [abs(u - v) == 3 for u, v in prism.edges]
    report = ta.audit(prism, rungs, "edge", models=["wl+resistance", "wl+walks:3"])
    assert [trial.bound.best for trial in report.models] == [2 / 3, 2 / 3, 1]
    nx.set_edge_attributes(prism, dict(zip(prism.edges, rungs, strict=True)), "rung")
    assert ta.audit(ta.as_graphs(prism, edge_attr="rung"), rungs, "edge").depths[0].best == 1


def test_parallel_edges_are_read_out_with_their_own_features():
    graph = plain.undirected(5, [(0, 1, 1), (0, 1, 2), (2, 3, 2), (3, 4, 1), (3, 4, 2), (3, 4, 1)])
    task = load_task(plain.build(plain.path(3), graph), None, "edge", None, 0)[0]
    for part in (task, task.around(np.arange(2, len(task)))):
        assert part.graphs.arcs.codes[part.arcs].tolist() == part.own.tolist()
        assert part.graphs.arcs.indices[part.arcs].tolist() == part.nodes[:, 1].tolist()


def test_edge_features_of_a_changed_graph_get_no_bound():
    models = ["wl+virtual-node+resistance", "wl+resistance+virtual-node"]
    report = ta.audit(nx.cycle_graph(6), [0, 1] * 3, "edge", models=models)
    skipped = {trial.model: trial.skipped for trial in report.models}
    assert "before those that change the graph" in skipped[models[0]]
    assert skipped[models[1]] is None


def test_a_complete_graph_has_no_negatives():
    with pytest.raises(ta.InputError, match="no negative link"):
        ta.audit(nx.complete_graph(5), task="link")


@pytest.mark.parametrize(
    ("name", "items"),
    [("node/cora/Cora_edgelist.txt", 1056), ("edgelists/facebook_combined.txt", 17646)],
)
def test_public_graphs(data, name, items):
    report = ta.audit(data / name, task="link", metric="average-precision")
    assert (report.items, report.depths[0].best) == (items, pytest.approx(0.5))
    assert 0.99 < report.stable.best <= report.isomorphism.best


@pytest.mark.parametrize("split_labels", [False, True])
def test_the_links_of_a_pyg_link_split_are_the_items(split_labels):
    pyg = pytest.importorskip("torch_geometric")
    pyg.seed_everything(0)
    whole = ta.transforms.as_dataset(nx.cycle_graph(40))[0]
    divide = pyg.transforms.RandomLinkSplit(is_undirected=True, split_labels=split_labels)
    test = divide(whole)[2]
    names = ["pos_edge_label", "neg_edge_label"] if split_labels else ["edge_label"]
    expected = {
        tuple(sorted(pair)): label
        for name in names
        for pair, label in zip(test[f"{name}_index"].T.tolist(), test[name].tolist(), strict=True)
    }
    for level in (None, "link"):
        task = load_task(test, None, level, None, 0)[0]
        assert links(task) == expected
        assert not task.graphs.source.ignored
    assert ta.audit(test, task="node").items == 40
    assert ta.audit(pyg.data.Batch.from_data_list([test, test])).items == 2 * len(task)
    with pytest.raises(ta.InputError, match="from_data_list"):
        ta.audit([test, test])


def test_text_labels_must_say_which_links_exist(tmp_path):
    (path := tmp_path / "links.csv").write_text("from,to,label\n0,2,yes\n0,3,no\n")
    assert ta.audit(nx.cycle_graph(6), path, "link", metric="f1").isomorphism.best == 1
    path.write_text("from,to,label\n0,2,edge\n0,3,non-edge\n")
    with pytest.raises(ta.InputError, match="which links exist"):
        ta.audit(nx.cycle_graph(6), path, "link")


@st.composite
def symmetric_digraphs(draw):
    """Arcs repeated around a ring, so that many pairs collide; and perhaps one arc more."""
    size = draw(st.integers(2, 5))
    node, label = st.integers(0, size - 1), st.integers(1, 2)
    steps = draw(st.lists(st.tuples(node, label), max_size=3))
    arcs = [(u, (u + step) % size, x) for step, x in steps for u in range(size)]
    arcs += draw(st.lists(st.tuples(node, node, label), max_size=1))
    return plain.Plain((1,) * size, tuple(arcs))


def assert_bounds_by_brute_force(graphs, pairs, own, targets, ordered, report, direction):
    homes = [(graph, node) for graph in graphs for node in range(len(graph))]
    for trial in report.models:
        classes = [
            (x, naive_pairs.pair_class(trial.model, *homes[u], homes[v][1], direction, ordered))
            for (u, v), x in zip(pairs.tolist(), own, strict=True)
        ]
        expected = len(set(classes)), most_right(classes, targets) / len(classes)
        assert (trial.bound.classes, trial.bound.best) == expected, trial.model
        assert trial.model != "iso" or trial.bound == report.isomorphism


@given(
    st.lists(symmetric_digraphs() | plain.graphs(5, 2), min_size=1, max_size=3),
    st.sampled_from(["edge", "link"]),
    st.sampled_from(["both", "incoming"]),
)
def test_pair_bounds_equal_the_definitions_with_loops_and_parallel_arcs(graphs, task, direction):
    built = plain.build(*graphs)
    spans = pairwise(built.node_offsets.tolist())
    pairs = np.array([pair for span in spans for pair in product(range(*span), repeat=2)])
    pairs = pairs if built.directed else pairs[pairs[:, 0] <= pairs[:, 1]]
    own = [0] * len(pairs)
    if task == "edge":
        assume(built.num_edges)
        pairs = built.edges
        own = built.arcs.codes[built.edge_arcs] if built.arcs.labels else [0] * len(pairs)
    kinds = np.random.default_rng(0).integers(2, 5, len(pairs))  # No link is taken out as a 1.
    targets = kinds if task == "edge" else (pairs, kinds)
    report = ta.audit(built, targets, task, models=list(naive_pairs.MODELS), direction=direction)
    assert len(report.models) == len(naive_pairs.MODELS)
    assert_bounds_by_brute_force(graphs, pairs, own, kinds, built.directed, report, direction)


def test_links_stay_ordered_when_the_only_one_way_arc_is_held_out():
    left = plain.path(4)
    graph = plain.Plain(left.labels, (*left.arcs, (0, 2, 1)))
    pairs, targets = np.array([(0, 2), (2, 0), (3, 1), (0, 3)]), np.array([1, 0, 0, 0])
    report = ta.audit(plain.build(graph), (pairs, targets), "link", models=list(naive_pairs.MODELS))
    assert_bounds_by_brute_force([left], pairs, [0] * 4, targets, True, report, "both")


def test_an_ordered_pair_is_seen_from_both_ends():
    """Node 0 hears node 1 and not node 3, which shows only in the subgraphs of those two."""
    graph, pairs = plain.Plain((1,) * 4, ((1, 0, 1), (3, 2, 1))), np.array([(0, 1), (0, 3)])
    report = ta.audit(
        plain.build(graph), (pairs, [2, 3]), "link", models="marked-wl", direction="incoming"
    )
    assert [trial.bound.best for trial in report.models] == [0.5, 1]
