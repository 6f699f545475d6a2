"""The audit of each task, `clean_split`, and the forms of a report.

Nothing else audits. The nearest thing in use is a script that counts networkx's hashes at one
depth: it is the peer of the bounds alone, and the floor of an audit that also searches and probes.
"""

import json
from functools import cache

import numpy as np

import tellapart as ta
from benchmarks.sweep.cases import Beside, Case, command, start_up
from benchmarks.sweep.peers import graph_hashes, node_hashes
from benchmarks.sweep.shapes import SETS

SIZE = 50_000


def peer(hashes):
    def agree(report, theirs):
        return [*report.depths, *[report.stable] * 3][3].classes == len(set(theirs))

    return Beside("networkx's hashes", hashes, faster=2, agree=agree)


def floor(hashes):
    return Beside("networkx's hashes", hashes, within=10)


@cache
def annotations(given, task):
    count = {"graph": len(given.sizes), "node": given.nodes, "edge": len(given.edges)}[task]
    random, tested = np.random.default_rng(0), np.arange(count) % 5 == 0
    labels = {"accuracy": random.integers(2, size=count), "mae": random.random(count)}
    return labels, {"train": ~tested, "test": tested}


def audit(task, metric=None, split=False, **options):
    def call(given):
        labels, parts = annotations(given, task) if metric or split else ({}, None)
        targets = labels.get(metric)
        return ta.audit(given.graphs(), targets, task, parts if split else None, **options)

    return call


report = cache(audit("node", "accuracy", split=True, models=[]))


@cache
def frame(given):
    import pandas as pd

    return pd.DataFrame({column.title: column.values for column in report(given).columns})


def case(work, names, call, beside, **options):
    return Case(work, names, call, beside, **{"size": SIZE, **options})


CASES = [
    case(
        "`audit`, bounds of graphs",
        "audit",
        audit("graph", "accuracy", True, models=[]),
        peer(graph_hashes),
        shapes=SETS,
    ),
    case(
        "`audit`, bounds of nodes",
        "audit",
        audit("node", "mae", True, models=[]),
        peer(node_hashes),
    ),
    case(
        "`audit` of graphs, no targets", "audit", audit("graph"), floor(graph_hashes), shapes=SETS
    ),
    case(
        "`audit` of graphs, MAE", "audit", audit("graph", "mae"), floor(graph_hashes), shapes=SETS
    ),
    case(
        "`audit` of nodes, accuracy, split",
        "audit",
        audit("node", "accuracy", True),
        floor(node_hashes),
    ),
    case("`audit` of edges, no targets", "audit", audit("edge"), floor(node_hashes)),
    case(
        "`audit` of edges, accuracy, split",
        "audit",
        audit("edge", "accuracy", True),
        floor(node_hashes),
    ),
    case("`audit` of sampled links", "audit", audit("link"), floor(node_hashes)),
    case(
        "`clean_split` of graphs",
        "clean_split",
        lambda s: ta.clean_split(s.graphs(), task="graph"),
        Beside("networkx's hashes", graph_hashes, faster=2),
        shapes=SETS,
    ),
    case(
        "`clean_split` of nodes",
        "clean_split",
        lambda s: ta.clean_split(s.graphs(), annotations(s, "node")[0]["accuracy"], "node"),
        Beside("networkx's hashes", node_hashes, faster=2),
    ),
    case(
        "A report as text, JSON and HTML",
        "Report",
        lambda s: (str(report(s)), json.dumps(report(s).to_dict()), report(s).to_html()),
        Beside("the audit", report.__wrapped__, within=10),
        shapes=("star", "grid", "dense", "directed", "tiny graphs"),
    ),
    case(
        "`Report.to_csv`",
        "Report",
        lambda s: report(s).to_csv(s.folder / "ours.csv"),
        Beside("pandas", lambda s: frame(s).to_csv(s.folder / "theirs.csv", index=False), faster=2),
        shapes=("grid", "tiny graphs"),
    ),
    case(
        "`tellapart audit`",
        "tellapart:audit",
        lambda s: command("audit", s.file),
        start_up(3),
        shapes=("scale-free", "tiny graphs"),
    ),
]
