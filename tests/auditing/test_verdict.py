import math

import networkx as nx
import pytest

import tellapart as ta
from tellapart.auditing.candidates import Candidate
from tellapart.auditing.snippets import code_for

HEXAGON, PATH = nx.cycle_graph(6), nx.path_graph(4)
TRIANGLES = nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3))


def test_a_gain_on_the_test_part_alone_is_not_denied():
    graphs = [HEXAGON, HEXAGON, HEXAGON, TRIANGLES]
    report = ta.audit(graphs, [1, 1, 0, 1], split={"train": [0, 1], "test": [2, 3]})
    assert report.stable.best == report.isomorphism.best
    assert report.verdict[0].startswith("Expressivity limits you on the test part")
    assert "no model can pass 100% accuracy on the test part" in report.verdict[0]


def test_a_test_part_that_cannot_gain_is_not_called_limited():
    split = {"train": [0, 1], "test": [2]}
    opening = ta.audit([HEXAGON, TRIANGLES, PATH], [0, 1, 1], split=split).verdict[0]
    assert "but not on the test part: plain message passing can reach 100%" in opening


def test_one_item_and_one_group_read_as_singulars():
    assert "1 of 1 graph is alone in its class" in ta.audit([PATH], [1], "graph").verdict[-1]
    split = {"train": [0, 1, 2], "test": [3]}
    report = ta.audit([HEXAGON, TRIANGLES, PATH, PATH], [0, 1, 1, 0], split=split, models="2-fwl")
    assert "changes the architecture" in report.verdict[1]
    assert "Leakage: 1 of 1 test graph is isomorphic to a training graph." in report.verdict
    assert not any("group" in finding.message for finding in report.findings)


def test_findings_on_links_give_advice_that_links_can_take():
    targets = {(0, 2): 1, (0, 3): 0, (0, 1): 1, (1, 4): 0}
    split = {"train": [(0, 2), (0, 3)], "test": [(0, 1), (1, 4)]}
    messages = {f.kind: f.message for f in ta.audit(HEXAGON, targets, "link", split).findings}
    assert "clean_split" not in messages["leakage"]
    assert messages["shortcut"].startswith("1 target link to be predicted is an edge of")


def test_an_undefined_metric_is_refused():
    with pytest.raises(ta.InputError, match="ROC-AUC is undefined"):
        ta.audit([HEXAGON, TRIANGLES], [1, 1], metric="roc-auc")


@pytest.mark.parametrize("size", [1e300, 1e-300])
def test_rmse_neither_overflows_nor_vanishes(size):
    report = ta.audit([HEXAGON, TRIANGLES], [size, -size], metric="rmse")
    assert math.isclose(report.stable.best, size)
    assert report.recommendation == "wl+walks:3"


def test_a_built_in_target_names_itself_when_the_graph_is_directed():
    with pytest.raises(ta.InputError, match="bridges is a target for undirected graphs"):
        ta.audit(nx.DiGraph([(0, 1)]), "bridges")


@pytest.mark.parametrize(
    "steps", ["walks:3", "resistance", "walks:3+resistance", "pair-resistance", "virtual-node"]
)
def test_the_code_names_each_field_that_it_widens(steps):
    torch = pytest.importorskip("torch")
    code, names = code_for(Candidate(ta.Model.parse(f"wl+{steps}"))), {}
    exec(code, names)
    graph = ta.transforms.as_dataset(HEXAGON)[0]
    graph.x, graph.edge_attr = torch.ones(6, 1).long(), torch.ones(12, 1).long()
    changed = names["transform"](graph)
    for field in ("x", "edge_attr"):
        widened = changed[field].shape[1] > 1
        assert (f"columns to data.{field}:" in code) == widened
        assert (f"embeds an integer {field}," in code) == widened
    assert ("adds a node" in code) == (changed.num_nodes > 6)
