import json
import subprocess
import sys

import pytest

from tellapart import congest
from tellapart.experiments import EXPERIMENTS


@pytest.fixture
def two_parts(tmp_path):
    path = tmp_path / "two.txt"
    path.write_text("0 1\n1 2\n2 3\n3 4\n4 4\n7 8\n")
    return path


def rows_of(outcome):
    assert outcome.status == 0, outcome.err
    return {row["protocol"]: row for row in json.loads(outcome.out)["protocols"]}


def test_all_protocols_side_by_side_with_a_plot(cli, tmp_path):
    outcome = cli("simulate", "csl", "--width", 2, "--precision", 8, "--plot", tmp_path / "a.png")
    rows = [line.split() for line in outcome.out.splitlines() if line.endswith("yes")]
    assert [row[0] for row in rows] == list(congest.PROTOCOLS)
    assert all(int(row[2]) <= int(row[3]) for row in rows)
    assert "the largest of 150" in outcome.out
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_the_json_format_is_pinned(cli, two_parts):
    arguments = "--protocol", "tree", "--precision", 8, "--largest-component", "--json"
    document = json.loads(cli("simulate", two_parts, *arguments).out)
    assert "The largest component has 5 of 7 nodes." in document.pop("notes")
    assert document == {
        "schema": 1,
        "nodes": 5,
        "edges": 4,
        "max_degree": 2,
        "bandwidth": 8,
        "iterations": 1,
        "failure_probability": 1e-6,
        "one_layer_bits": 26,
        "lower_bounds": [],
        "protocols": [
            {
                "protocol": "tree",
                "theorem": 1,
                "bound": 24,
                "estimated": False,
                "num_colors": 5,
                "seed_bits": 0,
                "failure_probability": 0.0,
                "skipped": None,
                "rounds": 17,
                "max_edge_bits": 8,
                "total_bits": 216,
                "random_bits": 0,
                "max_work": 40,
                "preprocessing": {},
                "correct": True,
                "colors": [0, 2, 2, 2, 0],
            }
        ],
    }


def test_a_disconnected_graph_gets_the_offer_of_its_largest_component(cli, two_parts):
    rows = rows_of(cli("simulate", two_parts, "--json"))
    assert [name for name, row in rows.items() if row["skipped"]] == ["tree", "hash-rank"]
    outcome = cli("simulate", two_parts, "--protocol", "tree")
    assert outcome.status == 2
    assert "needs a connected graph" in outcome.err
    assert "--largest-component" in outcome.err
    assert "parallel edges and any edge labels were dropped" in cli("simulate", two_parts).out


def test_a_plan_runs_nothing_and_gives_the_same_bounds(cli):
    planned, measured = (
        rows_of(cli("simulate", "csl", "--json", "--graph", 20, *more)) for more in (["--plan"], [])
    )
    assert all("rounds" not in row for row in planned.values())
    assert [row["bound"] for row in planned.values()] == [r["bound"] for r in measured.values()]


def test_a_budget_stops_only_the_protocols_that_pass_it(cli):
    rows = rows_of(cli("simulate", "csl", "--budget", "3n", "--json"))
    assert [name for name, row in rows.items() if not row["skipped"]] == ["hash", "virtual-edges"]
    assert "budget of 123" in rows["tree"]["skipped"]


def test_protocols_past_the_work_limit_are_skipped(cli, monkeypatch):
    monkeypatch.setenv("TELLAPART_WORK", "2e7")
    rows = rows_of(cli("simulate", "csl", "--json"))
    assert rows["hash"]["correct"]
    assert "--protocol virtual-edges" in rows["virtual-edges"]["skipped"]


@pytest.mark.parametrize(
    "arguments",
    [
        ("simulate", "csl", "--protocol", "three"),
        ("simulate", "csl", "--width", 0),
        ("simulate", "csl", "--graph", 150),
        ("simulate", "csl", "--budget", "print(1)"),
        ("simulate", "csl", "--budget", "print(1)", "--plan"),
        ("simulate", "csl", "--plot", "depth.bmp"),
        ("simulate", "csl", "--protocol", "tree", "--budget", "n"),
        ("reproduce", "depth"),
        ("reproduce", "tu"),
        ("reproduce", "wl-depth", "--data", "csl"),
    ],
)
def test_bad_input_is_one_line_and_status_2(cli, arguments):
    outcome = cli(*arguments)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)


def test_help_loads_no_compiler():
    code = (
        "import sys; from tellapart.cli.app import run\n"
        "run(['simulate', '--help']); run(['reproduce', '--help']); run(['reproduce'])\n"
        "assert not {'numba', 'torch', 'matplotlib'} & set(sys.modules)"
    )
    listing = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True).stdout
    assert all(name.encode() in listing for name in EXPERIMENTS)


def test_wl_depth_stays_within_the_bounds_and_the_published_orders(cli):
    summary, depths = json.loads(cli("reproduce", "wl-depth", "--json").out)["tables"]
    assert all(row["measured"] <= row["details"]["bound"] for row in depths["rows"])
    assert {row["details"]["WL"] for row in depths["rows"]} == {"holds"}
    for row in summary["rows"]:
        ratios = [float(ratio) for ratio in row["details"]["measured / published"].split(",")]
        assert ratios[-1] <= 1.25 * ratios[0]


def test_lower_bounds_lie_below_the_measurements(cli):
    *measured, searches = json.loads(cli("reproduce", "lower-bounds", "--json").out)["tables"]
    for row in (row for table in measured for row in table["rows"]):
        assert row["measured"] >= (row["details"]["explicit lower bound"] or 0)
        assert row["details"]["right answers"] == "2 of 2"
    assert all(row["details"]["failure probability"] > 0 for row in searches["rows"])


def test_a_result_prints_measured_beside_published(cli, monkeypatch):
    from tellapart.experiments import Result, Row, Table, wl_depth

    rows = [Row("a\x1b[2J", 1234, 0.5, {"n": 3}), Row("b", 1, None, {"m": "x"})]
    result = Result("Title", {"seed": 0}, [Table("Table", rows)], ["Note."])
    monkeypatch.setattr(wl_depth, "run", lambda options: result)
    assert cli("reproduce", "wl-depth").out.splitlines()[3:] == [
        "Table",
        "          measured  published  n  m",
        r"a\x1b[2J     1,234        0.5  3  -",
        "b                1          -  -  x",
        "",
        "Note.",
    ]
