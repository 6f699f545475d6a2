import json
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tellapart as ta
from tests import plain
from tests.plain import build
from tests.refinement import naive_wl

HEXAGON, TRIANGLES, PATH = plain.cycles(6), plain.cycles(3, 3), plain.path(6)


def most_right(classes, labels):
    counts = Counter((c, y) for c, y in zip(classes, labels, strict=True) if y is not None)
    return sum(
        max(n for (c, _), n in counts.items() if c == each) for each in {c for c, _ in counts}
    )


def of_kind(report, kind):
    return [finding for finding in report.findings if finding.kind == kind]


@given(plain.graph_lists(max_nodes=5, min_nodes=1), st.sampled_from(["graph", "node"]), st.data())
def test_bounds_equal_the_definitions(graphs, task, data):
    colors = naive_wl.graph_colors if task == "graph" else naive_wl.node_colors
    orbits = (naive_wl.isomorphism_classes if task == "graph" else naive_wl.node_orbits)(graphs)
    labels = data.draw(st.lists(st.sampled_from("ab"), min_size=len(orbits), max_size=len(orbits)))
    test = sorted(data.draw(st.sets(st.integers(1, len(orbits) - 1), min_size=1)))
    train = [item for item in range(len(orbits)) if item not in test]
    report = ta.audit(build(*graphs), labels, task, {"train": train, "test": test}).to_dict()

    def expected(classes):
        on_test = most_right([classes[i] for i in test], [labels[i] for i in test]) / len(test)
        return len(set(classes)), most_right(classes, labels) / len(labels), on_test

    def found(row):
        return row["classes"], row["best"], row["best_by_split"]["test"]

    depths = range(len(naive_wl.rounds(graphs)))
    rows = [expected(colors(graphs, depth)) for depth in depths]
    assert [found(row) for row in report["depths"]] == rows
    assert found(report["stable"]) == rows[-1]
    assert found(report["isomorphism"]) == expected(orbits)
    for key, classes in (("isomorphic_to", orbits), ("indistinguishable_from", colors(graphs))):
        seen = {classes[item] for item in train}
        assert report["leakage"][f"{key}_train"] == sum(classes[item] in seen for item in test)


def test_collisions_are_kept_apart_from_label_conflicts():
    graphs = build(HEXAGON, TRIANGLES, PATH, PATH.relabelled([5, 3, 1, 0, 2, 4]), plain.path(2))
    report = ta.audit(graphs, ["x", "y", "x", "y", "x"])
    found = {finding.kind: finding.items for finding in report.findings}
    assert found == {"collision": [0, 1], "label-conflict": [2, 3], "duplicate": [2, 3]}
    assert (report.stable.best, report.isomorphism.best, report.duplicated) == (0.6, 0.8, 2)
    assert report.verdict[0].startswith("Expressivity limits you")
    assert "The gain rests on 2 graphs." in report.verdict[1]


def test_findings_use_the_users_ids():
    star = nx.Graph([("hub", "left"), ("hub", "right")])
    report = ta.audit(star, {"right": 1, "hub": 0, "left": 0})
    assert (report.task, of_kind(report, "label-conflict")[0].groups) == (
        "node",
        [["left", "right"]],
    )
    both = ta.audit([nx.path_graph(1), star], [0, 0, 0, 1], "node")
    assert of_kind(both, "label-conflict")[0].items == [[1, "left"], [1, "right"]]


def test_several_tasks_and_missing_targets():
    targets = np.array([[0, 1], [1, np.nan], [1, 1], [np.nan, np.nan]])
    report = ta.audit(build(PATH, PATH, PATH, HEXAGON), targets)
    assert (report.items, report.stable.best) == (4, pytest.approx((2 / 3 + 1) / 2))
    assert of_kind(report, "label-conflict")[0].items == [0, 1, 2]


def test_real_targets_are_scored_by_mae_unless_told_otherwise():
    graphs, targets = build(PATH, PATH, PATH, HEXAGON), [0.5, 1.5, 4.0, 9.0]
    assert (ta.audit(graphs, targets).metric, ta.audit(graphs, targets).stable.best) == (
        "mae",
        0.875,
    )
    assert ta.audit(graphs, targets, metric="rmse").stable.best == pytest.approx((6.5 / 4) ** 0.5)


def test_without_targets_the_goal_is_classes():
    report = ta.audit(build(HEXAGON, TRIANGLES, HEXAGON))
    assert (report.metric, report.stable.best, report.stable.classes) == (None, None, 1)
    assert next(t for t in report.models if t.model == report.recommendation).bound.classes == 2
    assert "sorts 3 graphs into 1 class, where 2 differ" in report.verdict[0]


def test_several_splits_are_bounded_one_by_one():
    folds = [{"train": [2, 3], "test": [0, 1]}, {"train": [0, 3], "test": [1, 2]}]
    report = ta.audit(build(PATH, PATH, HEXAGON, HEXAGON), [0, 1, 0, 0], split=folds)
    scores = report.stable.best_by_split
    assert [score for name, score in scores.items() if name.endswith("test")] == [0.75, 0.5, 1.0]
    assert "75% accuracy on the test parts" in report.verdict[0]
    assert (report.leakage["test_items"], report.leakage["isomorphic_to_train"]) == (4, 2)
    assert of_kind(report, "leakage")[0].items == [1, 2]


def test_the_depth_after_which_nothing_is_gained_may_lie_past_the_rows():
    near_the_end = [min(node, 99 - node) < 30 for node in range(100)]
    report = ta.audit(nx.path_graph(100), near_the_end)
    assert (len(report.depths), report.enough_depth, report.stable_depth) == (16, 30, 49)


def test_incoming_arcs_alone_give_a_lower_bound():
    graph, targets = nx.DiGraph([(0, 1), (2, 3), (2, 4)]), [0, 0, 1, 0, 0]
    assert ta.audit(graph, targets).stable.best == 1
    assert ta.audit(graph, targets, direction="incoming").stable.best == 0.8


def test_duplicate_nodes_across_a_split():
    graph = nx.empty_graph(5, nx.DiGraph)
    graph.add_edges_from([(0, 3), (0, 4), (1, 3), (1, 4), (2, 3), (4, 0)])
    split = {"train": [0, 2, 3, 4], "test": [1]}
    report = ta.audit(graph, list("aaabb"), split=split)
    assert (report.leakage["isomorphic_to_train"], report.leakage["duplicates_of_train"]) == (0, 1)
    assert [(f.kind, f.items) for f in report.findings] == [("duplicate", [0, 1]), ("leakage", [1])]


def test_capacity_is_reported_on_request():
    report = ta.audit("csl", width=4, precision=8, models=[])
    assert report.to_dict()["capacity"]["one_layer"] is True
    assert "One layer of 32 bits" in str(report)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"targets": [0, 1, 2], "metric": "roc-auc"}, "needs two classes"),
        ({"targets": list("abc"), "metric": "mae"}, "holds text"),
        ({"targets": [0, 1, np.inf]}, "infinite|inf"),
        ({"targets": ["active", "inactive", "active"], "metric": "f1"}, "which class"),
        ({"metric": "f1"}, "needs targets"),
        ({"task": "nodes"}, "did you mean 'node'"),
        ({"width": 8}, "both a width and a precision"),
        ({"models": ["wl+distance"]}, "for edge and link tasks"),
        ({"targets": "bridges", "task": "node"}, "a target for edges"),
        ({"budget": -1}, "budget must be"),
    ],
)
def test_bad_arguments_are_explained(options, message):
    with pytest.raises(ta.InputError, match=message):
        ta.audit(build(PATH, PATH, HEXAGON), **options)


def test_independent_results_on_public_data(data, cli, monkeypatch):
    path = data.parent / "expected-audits.json"
    if not path.exists():
        pytest.skip("there is no expected-audits.json beside TELLAPART_DATA")
    monkeypatch.chdir(data)
    for arguments, expected in json.loads(path.read_text()).items():
        report = json.loads(cli("audit", *arguments.split(), "--json").out)

        def pair(row, items=report["items"]):
            return [row["classes"], round(row["best"] * items)]

        found = {
            "items": report["items"],
            "depths": [pair(row) for row in (report["depths"] + 4 * [report["stable"]])[:5]],
            "stable": pair(report["stable"]),
            "iso": pair(report["isomorphism"]),
            "duplicated": report["isomorphism"]["duplicated"],
            "stable_classes": report["stable"]["classes"],
            "iso_classes": report["isomorphism"]["classes"],
            "stable_mae": round(report["stable"]["best"], 6),
            **report.get("leakage", {}),
        }
        if "stable_rmse" in expected:
            found["stable_rmse"] = round(ta.audit(arguments, metric="rmse").stable.best, 6)
        assert {key: found[key] for key in expected} == expected, arguments


def test_imdb_is_limited_by_its_duplicates(data):
    report = ta.audit(data / "tu/IMDB-BINARY")
    assert (report.stable.best, report.recommendation) == (0.886, "wl")
    assert report.verdict[0].startswith("Expressivity is not your limit; duplicates are.")
    assert [finding.kind for finding in report.findings] == ["label-conflict", "duplicate"]
