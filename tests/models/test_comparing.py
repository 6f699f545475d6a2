"""`compare`, `compare_pairs` and their command."""

import json
import subprocess
import sys

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tellapart as ta
from tellapart.models import climbing, comparison
from tests import plain
from tests.models import naive_ladder as naive
from tests.plain import build
from tests.refinement import naive_wl


@pytest.mark.parametrize("name", ["wl", "spd-wl", "marked-wl", "ego-wl:1", "2-wl", "2-fwl"])
@settings(max_examples=25)
@given(st.lists(plain.graphs(min_nodes=4, max_nodes=5, labelled=False), min_size=4, max_size=4))
def test_the_depth_is_the_first_that_separates(name, drawn):
    for found, pair in zip(
        ta.compare_pairs(build(*drawn), name), (drawn[:2], drawn[2:]), strict=True
    ):

        def classes(depth, pair=pair):
            return (
                naive_wl.graph_colors(pair, depth)
                if name == "wl"
                else naive.run(pair, name, depth)[1]
            )

        assert found.distinguished == (classes(None) == [0, 1])
        assert found.depth == next((d for d in range(8) if classes(d) == [0, 1]), None)
        if found.distinguished and name[0] != "2":
            colors = ta.refine(build(*pair), name, found.depth).node_colors.tolist()
            sides = colors[: len(pair[0])], colors[len(pair[0]) :]
            _, side, (node,), counts = found.separation
            assert counts == tuple(each.count(sides[side][node]) for each in sides)
            assert counts[0] != counts[1]


def test_a_deep_difference_and_a_limit_on_depth():
    uneven = plain.undirected(100, [(u, u + 1) for u in range(99) if u != 45])
    even = plain.undirected(100, [(u, u + 1) for u in range(99) if u != 49])
    first = next(d for d in range(50) if naive_wl.graph_colors([uneven, even], d) == [0, 1])
    assert ta.compare(build(uneven), build(even)).depth == first > 20
    short = ta.compare(build(uneven), build(even), "wl", first - 1)
    assert (short.distinguished, short.depth, short.isomorphic) == (False, None, None)
    assert f"up to depth {first - 1} (exact)" in str(short)


def test_a_class_of_tuples():
    found = ta.compare("prism", "k33", "2-fwl").to_dict()
    # The twelve arcs on a triangle.
    assert found["color_class"] == {"graph": 0, "nodes": [0, 1], "counts": [12, 0]}


@pytest.mark.parametrize(
    ("a", "b", "model", "walk_length"),
    [
        ("hexagon", "two-triangles", "wl+walks:3", 3),
        ("prism", "k33", "wl+walks:3", 3),
        ("decalin", "bicyclopentyl", "wl+walks:5", 5),
        ("shrikhande", "rook", "wl+cliques:4", None),
    ],
)
def test_the_climb_stops_at_the_cheapest_model(a, b, model, walk_length):
    found = ta.compare(a, b)
    assert (found.distinguished, found.model, found.walk_length) == (True, model, walk_length)
    assert found.spectra.cospectral == (walk_length is None)
    assert not any(ta.compare(a, b, attempt.model).distinguished for attempt in found.attempts)


def test_the_climb_reaches_the_tuple_tests_and_reports_what_it_skipped(monkeypatch):
    pair = ta.read("cfi")
    assert ta.compare(*pair).model == "3-fwl"
    monkeypatch.setattr(climbing, "RUNG_WORK", 1e7)
    found = ta.compare(*pair)
    assert (found.distinguished, found.model, found.depth) == (True, "iso", None)
    assert "above the limit of 1e+07" in dict(found.attempts)["3-fwl"]
    assert "Skipped 3-fwl" in str(found)


def test_the_climb_skips_what_does_not_apply_to_directed_graphs():
    def rings(*sizes):
        return nx.disjoint_union_all(nx.cycle_graph(size, nx.DiGraph) for size in sizes)

    found = ta.compare(rings(140), rings(70, 70))
    assert (found.model, found.spectra, found.walk_length) == ("spd-wl", None, 70)
    assert "directed" in dict(found.attempts)["wl+resistance"]
    assert "directed" in found.to_dict()["skipped"]["spectra"]


@settings(max_examples=25)
@given(plain.graph_lists(max_graphs=1))
def test_isomorphic_graphs_come_with_a_mapping(drawn):
    for model in (None, "iso"):
        found = ta.compare(build(drawn[0]), build(drawn[1]), model)
        assert (found.distinguished, found.isomorphic, found.model) == (False, True, "iso")
        mapped = drawn[0].relabelled(found.mapping.tolist())
        assert naive_wl.form(mapped) == naive_wl.form(drawn[1])


def test_ids_are_the_users_and_stay_text():
    one, other = nx.Graph([("a", "\x1b[2J"), ("a", (1, 2))]), nx.path_graph([5, 6, 7])
    found = ta.compare(one, other)
    assert ["a", 6] in json.loads(json.dumps(found.to_dict()))["mapping"]
    assert "\x1b" not in str(found)


def test_a_class_of_added_nodes():
    found = ta.compare(nx.path_graph(3), nx.empty_graph(3), "2-fwl+virtual-node")
    assert found.distinguished
    assert found._ids(0, found.graphs.sizes[:1] - [0, 1]) == ["(added)", 2]


def test_costly_explanations_are_skipped_with_the_reason(monkeypatch):
    monkeypatch.setattr(comparison, "SPECTRA_WORK", 1)
    monkeypatch.setattr(comparison, "WALK_WORK", 1)
    found = ta.compare("prism", "k33")
    assert set(found.to_dict()["skipped"]) == {"spectra", "walk_length"}
    assert "Skipped the spectra: the eigenvectors of 12 nodes would take" in str(found)
    assert "Skipped the closed walks" in str(found)


def test_the_command_explains(cli):
    done = cli("compare", "decalin", "bicyclopentyl")
    assert done.status == 0
    assert done.out.startswith("Distinguished by wl+walks:5 at depth 0.\nThe color class of node 0")
    assert "The spectra differ" in done.out
    assert "Closed walks of length 5" in done.out
    assert cli("compare", "rook", "shrikhande", "--model", "2-fwl").out.startswith(
        "Indistinguishable by 2-fwl (wrong with a chance below 2^-"
    )


def test_the_json_format(cli):
    found = json.loads(cli("compare", "hexagon", "two-triangles", "--json").out)
    last = found["spectra"].pop("eigenvalues")[-1]
    assert last == {
        "value": pytest.approx(2),
        "multiplicities": [1, 2],
        "hidden_from_ones": True,
        "condition": None,
    }
    assert found == {
        "schema": 1,
        "distinguished": True,
        "model": "wl+walks:3",
        "depth": 0,
        "max_depth": None,
        "error_bound": 0,
        "isomorphic": False,
        "mapping": None,
        "color_class": {"graph": 0, "nodes": [0], "counts": [6, 0]},
        "attempts": [{"model": "wl", "distinguished": False}],
        "spectra": {"cospectral": False, "exact": True, "conditions": []},
        "walk_length": 3,
        "skipped": {},
    }


def test_a_file_of_pairs(cli, tmp_path):
    prism, k33 = nx.circular_ladder_graph(3), nx.complete_bipartite_graph(3, 3)
    graphs = [prism, k33, prism, prism, k33, nx.path_graph(4)]
    file = tmp_path / "pairs.g6"
    file.write_bytes(b"".join(nx.to_graph6_bytes(graph, header=False) for graph in graphs))
    for model, expected in [("wl", [False, False, True]), ("2-fwl", [True, False, True])]:
        found = json.loads(cli("compare", "--pairs", file, "--model", model, "--json").out)
        assert [pair["distinguished"] for pair in found["pairs"]] == expected
    rows = [line.split() for line in cli("compare", "--pairs", file).out.splitlines()]
    assert rows[1:4] == [
        ["0", "distinguished", "wl+walks:3", "0"],
        ["1", "isomorphic", "iso", "-"],
        ["2", "distinguished", "wl", "0"],
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("rook", "give two graphs"),
        ("rook rook --pairs csl", "give two graphs"),
        ("csl rook", "the first input holds 150 graphs"),
        ("--pairs rook", "even number"),
        ("rook rook --model 2fwl", "'2-fwl'"),
        ("rook rook --model 9-fwl", "try a cheaper model"),
        ("rook rook --depth -1", "depth must be"),
    ],
)
def test_bad_input_to_the_command(cli, arguments, message):
    done = cli("compare", *arguments.split())
    assert (done.status, done.out) == (2, "")
    assert message in done.err


def test_help_loads_no_numba():
    code = "import sys, tellapart.cli.app as a; a.run(['compare', '--help']); "
    subprocess.run([sys.executable, "-c", code + "sys.exit('numba' in sys.modules)"], check=True)


def test_hash_takes_any_model(cli):
    lines = cli("hash", "csl", "--model", "2-fwl").out.splitlines()
    assert [line[:32] for line in lines] == ta.fingerprint("csl", "2-fwl").tolist()


def test_iso_after_steps_still_gives_the_mapping():
    found = ta.compare("prism", "prism", "iso+virtual-node")
    assert (found.isomorphic, found.model, len(found.mapping)) == (True, "iso+virtual-node", 6)
