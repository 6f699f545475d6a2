"""A user's own flood program beside PyDistSim's, and the planner beside the runs that it spares.

PyDistSim pins old versions, so it runs in an environment of its own: the interpreter that
PYDISTSIM_PYTHON names, or else a temporary one. Its time for a message grows with the grid, so the
grids that it would take minutes on are held against its rate on 1,600 nodes, which favors it.
Neither side's time includes building the graph, except in the rows that start from networkx.
"""

import json
import os
import subprocess
import tempfile
import venv
from functools import partial
from pathlib import Path

import networkx as nx

import tellapart as ta
from benchmarks.harness import Row, best_time, time_once
from tellapart import congest


def flood(node):
    source = min((yield)) if node.id else None
    node.send_all("1", skip=source)
    return True


class Flood(congest.Program):
    def start(self):
        if self.node.id == 0:
            self.node.send_all("1")
            self.halt(True)

    def receive(self, inbox):
        self.node.send_all("1", skip=min(inbox))
        self.halt(True)


def pydistsim_floods(repeats_by_side):
    with tempfile.TemporaryDirectory() as folder:
        python = os.environ.get("PYDISTSIM_PYTHON")
        if not python:
            venv.create(folder, with_pip=True)
            python = Path(folder, "bin", "python")
            subprocess.run([python, "-m", "pip", "install", "-q", "pydistsim==2.1.2"], check=True)
        script = Path(__file__).with_name("pydistsim_flood.py")
        return {
            side: json.loads(subprocess.check_output([python, script, str(side), str(repeats)]))
            for side, repeats in repeats_by_side.items()
        }


def run():
    peers = pydistsim_floods({20: 5, 40: 1})
    for side in (20, 40, 100, 317):
        grid = nx.grid_2d_graph(side, side)
        peer = peers.get(side, peers[40])
        cases = [("generator", flood, ta.as_graphs(grid), 100)]
        if side in (20, 317):
            cases += [("class", Flood, cases[0][2], 100), ("from networkx", flood, grid, None)]
        for name, program, graph, target in cases:
            once = partial(congest.run, graph, program, width=1, precision=1)
            result = once()
            assert all(result.outputs)
            if side in peers:
                assert (len(result.outputs), result.messages) == (
                    peer["informed"],
                    peer["messages"],
                )
            yield Row(
                f"Flood on {side**2:,} nodes, {name}: one message",
                best_time(once, 0.5) / result.messages,
                f"PyDistSim on {peer['informed']:,} nodes",
                peer["seconds"] / peer["messages"],
                faster=target,
            )

    graph, options = ta.as_graphs(nx.grid_2d_graph(16, 16)), {"width": 1, "precision": 32}
    seconds, results = time_once(
        lambda: [congest.simulate_wl(graph, name, **options) for name in congest.PROTOCOLS]
    )
    needs = congest.plan(graph, **options).needs
    assert all(each.rounds <= needs[each.protocol].depth for each in results)
    planning = best_time(lambda: congest.plan(graph, **options), 0.3)
    yield Row("Plan for a grid of 256 nodes", planning, "simulating all six protocols", seconds)
