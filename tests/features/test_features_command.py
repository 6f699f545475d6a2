import csv
import json
import subprocess
import sys

import numpy as np
import pytest

import tellapart as ta


@pytest.fixture
def edges(tmp_path):
    """A triangle with a tail, and an edge apart."""
    path = tmp_path / "edges.txt"
    path.write_text("c a\na b\nb c\nb z\nx y\n")
    return path


def test_csv_follows_the_input_and_is_pinned(cli, edges):
    assert cli("features", edges, "--walks", 3, "--rwse", 1, "--cycles", 3).out.splitlines()[
        :5
    ] == [
        "graph,node,walks_0,walks_1,walks_2,walks_3,rwse_1,cycles_3",
        "0,c,1,0,2,2,0.0,1",
        "0,a,1,0,2,2,0.0,1",
        "0,b,1,0,3,2,0.0,1",
        "0,z,1,0,1,0,0.0,0",
    ]
    lines = cli("features", edges, "--resistance", "--distances").out.splitlines()
    assert (lines[0], len(lines)) == ("graph,source,target,resistance,distance", 37)
    assert {"0,b,z,1.0,1.0", "0,c,x,inf,inf"} < set(lines)


def test_an_archive_holds_nodes_and_pairs_and_is_pinned(cli, edges, tmp_path):
    output = tmp_path / "out.npz"
    result = cli("features", edges, "--cliques", 3, "--resistance", "-o", output)
    assert "6 nodes with cliques (exact)" in result.out
    with np.load(output) as archive:
        assert {name: archive[name].tolist() for name in archive} == {
            "schema": 1,
            "node_graph": [0] * 6,
            "node_id": list("cabzxy"),
            "cliques": [[1], [1], [1], [0], [0], [0]],
            "cliques_columns": ["cliques_3"],
            "cliques_accuracy": "exact",
            "pair_graph": [0] * 5,
            "pair_source": list("cabbx"),
            "pair_target": list("abczy"),
            "resistance": [[pytest.approx(value)] for value in (2 / 3, 2 / 3, 2 / 3, 1, 1)],
            "resistance_columns": ["resistance"],
            "resistance_accuracy": "exact up to rounding",
        }


def test_json_holds_the_values_or_a_summary(cli, edges, tmp_path):
    described = json.loads(cli("features", edges, "--walks", 1, "--distances", "--json").out)
    assert described["schema"] == 1
    assert described["nodes"] == {
        "rows": 6,
        "ids": {"graph": [0] * 6, "node": list("cabzxy")},
        "features": {
            "walks": {
                "columns": ["walks_0", "walks_1"],
                "accuracy": "exact",
                "values": [[1, 0]] * 6,
            }
        },
    }
    assert described["pairs"]["features"]["distance"]["values"][3:5] == [[2], [None]]
    summary = json.loads(cli("features", edges, "--json", "-o", tmp_path / "out.csv").out)
    assert list(summary["nodes"]["features"]["walks"]) == ["columns", "accuracy"]


def test_every_digit_of_a_set_survives(cli, tmp_path):
    graphs = ta.read("csl")
    cli("features", "csl", "--walks", 40, "-o", tmp_path / "out.npz")
    with np.load(tmp_path / "out.npz") as archive:
        assert list(map(int, archive["walks"][-1])) == ta.closed_walks(graphs[-1], 40)[-1].tolist()
        assert (archive["node_graph"][-1], archive["node_id"][-1]) == (149, 40)
    cli("features", "csl", "--scaled", "-o", tmp_path / "out.csv")
    written = np.loadtxt(tmp_path / "out.csv", delimiter=",", skiprows=1)
    assert np.array_equal(written[:, 2:], ta.closed_walks(graphs, 8, scaled=True))


def test_estimates_say_that_they_are_estimates(cli, edges):
    options = "--rwse", 2, "--samples", 50, "--resistance", "--sketch", 0.5, "--json"
    described = json.loads(cli("features", edges, *options).out)
    assert described["nodes"]["features"]["rwse"]["accuracy"] == "estimated from 50 samples"
    assert described["nodes"]["features"]["rwse_error"]["columns"][-1] == "rwse_error_2"
    assert "within 50%" in described["pairs"]["features"]["resistance"]["accuracy"]


def test_ids_stay_text_in_a_spreadsheet(cli, tmp_path):
    path = tmp_path / "edges.csv"
    path.write_text('source,target\n=1+1,"a,""b"\n=1+1,é\n', encoding="utf-8")
    rows = list(csv.reader(cli("features", path, "--walks", 0).out.splitlines()))
    assert [row[1] for row in rows[1:]] == ["'=1+1", 'a,"b', "é"]


def test_a_failed_run_leaves_the_old_file_and_nothing_else(cli, edges, tmp_path):
    output = tmp_path / "out.npz"
    output.write_text("old")
    result = cli("features", edges, "--directed", "--resistance", "-o", output)
    assert (result.status, output.read_text()) == (2, "old")
    assert "undirected graphs only" in result.err
    assert sorted(tmp_path.iterdir()) == [edges, output]


def test_the_input_is_never_overwritten(cli, edges):
    path = edges.rename(edges.with_suffix(".csv"))
    assert "is the input" in cli("features", path, "-o", path).err
    assert path.read_text().startswith("c a")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--walks", 2, "--resistance"), "write a .npz"),
        (("-o", "out.txt"), "name a .npz or a .csv"),
        (("--cycles", 2), "--cycles must be a whole number of at least 3"),
        (("--rwse", 2, "--scaled"), "--scaled needs --walks"),
        (("--sketch", 0.1), "--sketch needs --resistance"),
        (("--pairs", "all"), "--pairs needs"),
    ],
)
def test_bad_options_are_refused(cli, edges, options, message):
    result = cli("features", edges, *options)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_help_does_not_load_numba():
    code = "import sys, tellapart.cli.app as app; app.run(['features', '--help']);"
    code += "sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0
