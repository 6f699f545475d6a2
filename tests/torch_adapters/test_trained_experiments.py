import json
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest

import tellapart as ta
from tellapart.experiments import csl, cut_edges, cut_vertices, reproduce, tu
from tellapart.experiments.trained import detection
from tellapart.experiments.trained.classification import Classification, Curves, Schedule
from tellapart.graphs import generators

WITHOUT_TORCH = """
import sys
sys.modules["torch"] = sys.modules["torch_geometric"] = None
import tellapart as ta
from tellapart.experiments import reproduce

for use in (
    lambda: ta.nn.GIN,
    lambda: ta.transforms.FromModel,
    lambda: ta.probe(len),
    lambda: reproduce("csl"),
    lambda: reproduce("cut-edges"),
):
    try:
        use()
    except ta.MissingExtraError as error:
        print(error)
print(reproduce("table1").tables[0].rows[1].measured)
"""


def figures(table):
    return {row.label: row.measured for row in table.rows}


def test_without_the_extra_one_error_says_how_to_install_it():
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT_TORCH], capture_output=True, text=True, check=True
    )
    *errors, last = done.stdout.splitlines()
    assert errors == [errors[0]] * 5
    assert 'pip install ".[torch]"' in errors[0]
    assert last == "1.75 (x6)"


def test_table1_matches_the_paper(cli):
    outputs, sums = json.loads(cli("reproduce", "table1", "--json", "--seed", 4).out)["tables"]
    assert [row["measured"] for row in outputs["rows"]] == [r["published"] for r in outputs["rows"]]
    assert max(abs(row["measured"] - row["published"]) for row in sums["rows"]) <= 0.5


def test_closed_walks_learn_csl_and_ones_cannot(monkeypatch):
    monkeypatch.setattr(
        csl, "QUICK", Schedule(folds=3, epochs=8, batches=8, batch_size=16, width=16)
    )
    monkeypatch.setattr(csl, "csl", lambda seed: generators.csl(13, (2, 3, 5), 6, seed))
    accuracies, engine = reproduce("csl").tables
    assert [row.measured for row in accuracies.rows] == [100, 33.33, 100]
    assert figures(engine)["16-bit words"] == 100


def test_folds_partition_the_graphs_and_keep_their_parts_apart():
    task = Classification(generators.csl(), tu.QUICK, 0)
    assert sorted(np.concatenate([fold.test for fold in task.folds])) == list(range(150))
    assert all(sorted(np.concatenate(fold)) == list(range(150)) for fold in task.folds)


def test_the_sound_protocol_never_looks_at_test_scores():
    curves = Curves(valid=np.array([[1, 0, 0], [1, 1, 0]]), test=np.array([[1, 2, 9], [3, 4, 8]]))
    assert curves.chosen_on_validation().tolist() == [1, 4]
    assert curves.chosen_on_test().tolist() == [9, 8]


def test_tu_is_seeded_and_stays_within_the_bound_of_each_fold(monkeypatch, data, cli):
    monkeypatch.setattr(tu, "QUICK", Schedule(folds=3, epochs=2, batches=2, batch_size=8, width=4))
    arguments = "reproduce", "tu", "--data", data / "gin-text/PTC/PTC.txt", "--json"
    printed = cli(*arguments).out
    assert printed == cli(*arguments).out
    optimistic, _, folds = json.loads(printed)["tables"]
    assert [row["published"] for row in optimistic["rows"]] == [63.6, 65.7, 62.5]
    assert len(folds["rows"]) == 3
    for row in folds["rows"]:
        assert row["details"]["GIN, ones"] <= row["details"]["bound, ones"] < 100
        assert row["measured"] <= row["details"]["bound, closed walks"]


def test_tu_refuses_graphs_without_classes(cli, tmp_path):
    (tmp_path / "edges.txt").write_text("0 1\n1 2\n")
    outcome = cli("reproduce", "tu", "--data", tmp_path / "edges.txt")
    assert outcome.status == 2
    assert "one class for each graph" in outcome.err


@pytest.fixture
def small(monkeypatch):
    for module in (cut_edges, cut_vertices):
        monkeypatch.setattr(module, "QUICK", detection.Schedule(1, 1, 1, 8, 8))
        monkeypatch.setattr(
            module, "random_graphs", lambda seed: generators.random_graphs(20, seed)
        )


@pytest.mark.usefixtures("small")
def test_a_threshold_on_resistance_finds_every_bridge():
    found = figures(reproduce("cut-edges").tables[0])
    assert found["threshold on resistance"] == 100
    assert found["an end has degree 1"] > found["majority class"]


@pytest.mark.usefixtures("small")
def test_cut_vertices_come_with_baselines_and_f1():
    *models, by_degrees, majority = reproduce("cut-vertices").tables[0].rows
    assert [row.published for row in models] == [100, 99.5]
    assert majority.measured > 90
    assert majority.details["F1"] == 0
    assert by_degrees.details["F1"] > 90


@pytest.mark.parametrize(
    ("kind", "truth"),
    [
        ("GraphormerGD", "bridges"),
        ("GraphormerGD", "cut_vertices"),
        ("TransformerGDEgo", "cut_vertices"),
    ],
)
def test_the_transformers_learn_cuts_of_small_graphs(monkeypatch, kind, truth):
    monkeypatch.setattr(detection, "_LEARNING_RATE", 0.01)
    graphs = ta.as_graphs([nx.lollipop_graph(3 + index % 2, 2 + index % 3) for index in range(20)])
    task = detection.Detection(graphs, getattr(ta.features, truth), truth == "bridges", seed=0)
    runs = task.fit_transformer(getattr(ta.nn, kind), detection.Schedule(1, 25, 1, 16, 16))
    assert task.row(kind, runs).measured == 100
