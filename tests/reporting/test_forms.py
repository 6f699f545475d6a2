"""The terminal, JSON, HTML and CSV forms of a report, and the command that prints them."""

import csv
import json
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import tellapart as ta

HOSTILE = ["<script>alert(1)</script>", "=1+1", "[bold]x\x1b[2J"]


@pytest.fixture(scope="module")
def hostile():
    """A node audit with collisions and conflicts, in which every name is hostile."""
    graph = nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(4))
    graph = nx.relabel_nodes(graph, dict(enumerate(HOSTILE)))
    targets = [HOSTILE[1], *HOSTILE[1:], *4 * HOSTILE[:1]]
    return ta.audit(graph, targets, split={"train": [0, 3], "test": [1, 4]}, models="wl+walks:3")


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def test_names_stay_text_on_the_page_and_nothing_is_fetched(hostile):
    page = Tags(hostile.to_html())
    assert HOSTILE[0] in page.text
    assert not page.tags & {"script", "img", "iframe", "object"}
    assert [value for name, value in page.attributes if name in ("src", "href")] == ["data:,"]
    assert dict(Tags(hostile._repr_html_()).attributes)["srcdoc"] == hostile.to_html()


def test_names_stay_text_in_the_terminal(hostile):
    assert "[bold]x\\x1b[2J" in str(hostile)
    assert "\x1b" not in str(hostile)


def test_names_stay_text_in_the_csv_which_has_every_item(hostile, tmp_path):
    hostile.to_csv(tmp_path / "items.csv")
    with (tmp_path / "items.csv").open(newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert [row["node"] for row in rows] == [HOSTILE[0], "'=1+1", HOSTILE[2], "3", "4", "5", "6"]
    assert [row["part"] for row in rows] == ["train", "test", "", "train", "test", "", ""]
    assert [row["label-conflict"] for row in rows] == list("1110000")
    assert rows[1]["target"] == "'=1+1"


def test_the_csv_gives_back_awkward_names_and_numbers(tmp_path):
    names, targets = ["a,b", 'say "%s"', "two\nlines", "end\r"], [0.25, -2.0, None, 1e20]
    ta.audit(nx.path_graph(names), targets, "node", models=[]).to_csv(tmp_path / "items.csv")
    with (tmp_path / "items.csv").open(newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert [row["node"] for row in rows] == names
    assert [row["target"] for row in rows] == ["0.25", "-2", "", "1e+20"]


def test_the_page_stays_small_for_many_items():
    size = 200_000
    edges = np.stack([np.arange(size), np.arange(size) ^ 1], axis=1)
    report = ta.audit(edges, np.random.default_rng(0).integers(2, size=size), models=[])
    assert (report.findings[0].count, len(report.findings[0].items)) == (size, 10_000)
    assert len(report.to_html()) < 50_000


def covers(new, old):
    """Whether ``new`` has every key of ``old``, with values of the same type."""
    if isinstance(old, dict):
        return all(key in new and covers(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return not old or any(covers(each, old[0]) for each in new)
    return type(new) is type(old)


def test_programs_that_read_schema_1_keep_working(hostile):
    stored = json.loads(Path(__file__).with_name("report-schema-1.json").read_text())
    assert covers(hostile.to_dict(), stored)
    for key in ("schema", "items", "depths", "stable", "isomorphism", "leakage", "recommendation"):
        assert hostile.to_dict()[key] == stored[key]


def test_the_command_prints_what_python_returns(cli, tmp_path):
    page, table = tmp_path / "report.html", tmp_path / "items.csv"
    outcome = cli("audit", "csl", "--json", "--html", page, "--csv", table)
    assert (outcome.status, json.loads(outcome.out)) == (0, ta.audit("csl").to_dict())
    assert page.read_text() == ta.audit("csl").to_html()
    assert len(table.read_text().splitlines()) == 151
    assert cli("audit", "csl").out.startswith("Expressivity limits you")


def test_fail_on_sets_the_exit_status(cli):
    assert cli("audit", "csl", "--models", "wl", "--fail-on", "leakage,collision").status == 1
    assert cli("audit", "csl", "--models", "wl", "--fail-on", "label-conflict").status == 0
    mistyped = cli("audit", "csl", "--fail-on", "leak")
    assert (mistyped.status, "did you mean 'leakage'" in mistyped.err) == (2, True)


@pytest.mark.parametrize(
    "arguments", [["missing.g6"], ["csl", "--models", "wl+wakls:3"], ["csl", "--width", "wide"], []]
)
def test_bad_input_is_one_line_and_status_2(cli, arguments):
    outcome = cli("audit", *arguments)
    assert (outcome.status, outcome.out, len(outcome.err.splitlines())) == (2, "", 1)


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_the_page_fits_a_phone_and_prints(hostile, tmp_path):
    # The page allows no script, so another page measures it, in a frame as wide as a phone.
    frame = hostile._repr_html_().replace(" sandbox", "").replace("width:100%", "width:360px")
    (tmp_path / "phone.html").write_text(
        frame + "<script>onload = () => { const page = frames[0].document;"
        "const drawn = [...page.querySelectorAll('figure svg')]"
        ".map(s => s.getBoundingClientRect());"
        "document.title = [page.documentElement.scrollWidth, drawn.length,"
        "Math.min(...drawn.map(box => box.height)) | 0] }</script>"
    )
    hostile.to_html(tmp_path / "report.html")
    chromium = [
        "chromium",
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        f"--user-data-dir={tmp_path / 'profile'}",
        *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
    ]

    def browse(option, name):
        command = [*chromium, option, (tmp_path / name).as_uri()]
        return subprocess.run(
            command, capture_output=True, text=True, check=True, timeout=120
        ).stdout

    measured = re.search(r"<title>([\d,]+)</title>", browse("--dump-dom", "phone.html"))[1]
    width, drawings, least_height = map(int, measured.split(","))
    assert width <= 360
    assert drawings == 8
    assert least_height > 100
    browse(f"--print-to-pdf={tmp_path / 'report.pdf'}", "report.html")
    assert 1 <= len(re.findall(rb"/Type /Page\b", (tmp_path / "report.pdf").read_bytes())) <= 8


@pytest.mark.parametrize("option", ["--csv", "--html"])
@pytest.mark.parametrize("name", ["edges.txt", "labels.csv"])
def test_an_export_never_replaces_an_input(cli, tmp_path, option, name):
    texts = {"edges.txt": "a b\nb c\n", "labels.csv": "node,label\na,0\nb,1\nc,0\n"}
    for each, text in texts.items():
        (tmp_path / each).write_text(text)
    inputs = tmp_path / "edges.txt", "--targets", tmp_path / "labels.csv"
    outcome = cli("audit", *inputs, option, tmp_path / name)
    assert (outcome.status, "would be lost" in outcome.err) == (2, True)
    assert (tmp_path / name).read_text() == texts[name]
