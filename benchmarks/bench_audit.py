"""The audit, in one process and as a whole command."""

import json
import os
import subprocess
import tempfile

import networkx as nx
import numpy as np

import tellapart as ta
from benchmarks.harness import COMMAND, START_UP, Row, best_time, command_time, data, time_once
from tellapart.graphs.generators import random_graphs
from tests.plain import partition

NODE_SETS = [
    "node/cora/Cora_edgelist.txt --targets node/cora/Cora_category.txt",
    "node/citeseer/Citeseer_edgelist.txt --targets node/citeseer/Citeseer_category.txt",
    "node/airports/usa-airports.edgelist --targets node/airports/labels-usa-airports.txt",
    "node/airports/brazil-airports.edgelist --targets node/airports/labels-brazil-airports.txt",
    "node/chameleon/chameleon_directed.npz",
    "node/chameleon/out1_graph_edges.txt --targets node/chameleon/labels.csv",
    "node/squirrel/squirrel_directed.npz",
    "node/squirrel/out1_graph_edges.txt --targets node/squirrel/labels.csv",
    "node/texas",
]
START_UP_NAME = "importing Numba and SciPy"


def in_process():
    held = ta.read(data("tu/NCI1"))
    graphs = []
    for each in held:
        graphs.append(graph := nx.Graph())
        graph.add_nodes_from(enumerate({"x": code} for code in each.node_labels.codes.tolist()))
        graph.add_edges_from(each.edges.tolist())
    peer, hashes = time_once(
        lambda: [nx.weisfeiler_lehman_graph_hash(g, node_attr="x", iterations=3) for g in graphs]
    )
    assert ta.audit(held).depths[3].classes == max(partition(hashes)) + 1
    ours = best_time(lambda: ta.audit(data("tu/NCI1")))
    yield Row("`ta.audit` of NCI1, reading included", ours, "networkx's hashes", peer, faster=10)


def growth():
    def seconds(count, task):
        graphs = random_graphs(count)
        items = len(graphs) if task == "graph" else graphs.num_nodes
        targets = np.random.default_rng(0).integers(2, size=items)
        return best_time(lambda: ta.audit(graphs, targets, task))

    for task in ("graph", "node"):
        work = f"`ta.audit` of 20,000 random graphs, {task} task"
        yield Row(work, seconds(20_000, task), "2,000 graphs", seconds(2000, task), within=12)


def first_run():
    floor, command = command_time(START_UP), [COMMAND, "audit", data("tu/MUTAG")]
    yield Row("`tellapart audit` of MUTAG", command_time(command), START_UP_NAME, floor, within=2)
    with tempfile.TemporaryDirectory() as empty:
        cold = {**os.environ, "NUMBA_CACHE_DIR": empty}
        ours, done = time_once(lambda: subprocess.run(command, env=cold, capture_output=True))
    assert done.returncode == 0
    assert b"compiling" in done.stderr
    yield Row("Its first run, which compiles", ours, START_UP_NAME, floor, within=15)


def every_set():
    root = data("")
    sets = [str(p.relative_to(root)) for f in ("tu", "ogb") for p in sorted((root / f).iterdir())]
    times = {True: {}, False: {}}
    for arguments in (*sets, *NODE_SETS):
        command = [COMMAND, "audit", *arguments.split()]
        printed = subprocess.check_output([*command, "--json"], cwd=root, stderr=subprocess.DEVNULL)
        report = json.loads(printed)
        at_bound = report["stable"]["best"] == report["isomorphism"]["best"]
        # The machine's speed drifts, so each set has its own floor, timed in turns with it.
        turns = [[command_time(c, 0, cwd=root) for c in (command, START_UP)] for _ in range(2)]
        times[at_bound][arguments.split()[0]] = np.min(turns, axis=0)
    for at_bound, kind, within in ((True, "at the bound", 3), (False, "that need a search", 10)):
        name, (ours, floor) = max(times[at_bound].items(), key=lambda each: np.divide(*each[1]))
        work = f"`tellapart audit`, slowest of {len(times[at_bound])} sets {kind} ({name})"
        yield Row(work, ours, START_UP_NAME, floor, within=within)


def run():
    yield from in_process()
    yield from growth()
    yield from first_run()
    yield from every_set()
