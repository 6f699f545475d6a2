"""Files with one graph a line. It needs nauty's programs on the path."""

import io
import subprocess
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import networkx as nx
import numpy as np

import tellapart as ta
from benchmarks.bench_scale import nauty
from benchmarks.sweep.cases import Beside, Case, command, start_up
from benchmarks.sweep.shapes import LABELLED, shapes_but

warnings.filterwarnings("ignore", "The hashes produced")

PLAIN = {"shapes": shapes_but("directed", *LABELLED), "size": 100_000}
"""nauty's formats have no labels, and its programs take minutes on one large, symmetric graph."""
TINY = {"shapes": ("tiny graphs",), "size": 3_000_000}


@cache
def lines(given):
    """The sample as graph6 if no graph has over 8 nodes, and otherwise as sparse6."""
    path = given.folder / "lines"
    if given.sizes.max() > 8:
        path.write_bytes(b"".join(nx.to_sparse6_bytes(g, header=False) for g in given.networkx))
        return path
    starts = given.sizes.cumsum() - given.sizes
    owners = starts.searchsorted(given.edges[:, 0], side="right") - 1
    low, high = (given.edges - starts[owners, None]).T
    bits = np.zeros((len(starts), 30), np.uint8)
    bits[owners, high * (high - 1) // 2 + low] = 1
    digits = bits.reshape(-1, 5, 6) @ 2 ** np.arange(5, -1, -1)
    letters = np.c_[63 + given.sizes, 63 + digits, np.full(len(starts), 10)].astype(np.uint8)
    lengths = 1 + (given.sizes * (given.sizes - 1) // 2 + 5) // 6
    path.write_bytes(letters[(np.arange(7) < lengths[:, None]) | (letters == 10)].tobytes())
    return path


def networkx_hashes(given):
    read = {ord(":"): nx.from_sparse6_bytes}
    graphs = (read.get(x[0], nx.from_graph6_bytes)(x) for x in lines(given).read_bytes().split())
    return [nx.weisfeiler_lehman_graph_hash(graph) for graph in graphs]


def program(name, **target):
    def run(given):
        arguments = [nauty(name), "-q", lines(given), "-"]
        return subprocess.run(arguments, check=True, capture_output=True).stdout

    return Beside(f"`{name}`", run, size=TINY["size"], **target)


def written(write, *arguments):
    def call(given):
        write(lines(given), text := io.BytesIO(), *arguments)
        return text.getvalue()

    return call


def as_many_lines(ours, theirs):
    return ours.count(b"\n") == theirs.count(b"\n")


def streamed_audit(given):
    with ThreadPoolExecutor(2) as pool:
        return ta.audit(lines(given), task="graph", executor=pool)


CASES = [
    Case(
        "`streaming.fingerprints`",
        "streaming.fingerprints",
        lambda s: list(ta.streaming.fingerprints(lines(s))),
        Beside("networkx", networkx_hashes, faster=2),
        **PLAIN,
    ),
    Case(
        "`write_fingerprints`",
        "streaming.write_fingerprints",
        written(ta.streaming.write_fingerprints),
        program("labelg", faster=2, agree=as_many_lines),
        **TINY,
    ),
    Case(
        "`write_unique`",
        "streaming.write_unique",
        written(ta.streaming.write_unique),
        program("shortg", faster=2),
        **TINY,
    ),
    Case(
        "`write_unique` under `iso`",
        "streaming.write_unique",
        written(ta.streaming.write_unique, "iso"),
        program("shortg", faster=2, agree=as_many_lines),
        **TINY,
    ),
    Case(
        "`write_features` of closed walks",
        "streaming.write_features",
        lambda s: ta.streaming.write_features(lines(s), s.folder / "ours.npz", walks=4),
        Beside(
            "the same in memory",
            lambda s: np.savez(s.folder / "theirs.npz", ta.closed_walks(lines(s), 4)),
            within=3,
        ),
        **PLAIN,
    ),
    Case(
        "`audit`, streamed",
        "audit",
        streamed_audit,
        Beside(
            "the same in memory",
            lambda s: ta.audit(ta.read(lines(s)), task="graph"),
            within=3,
            size=30_000,
        ),
        shapes=PLAIN["shapes"],
        size=30_000,
    ),
    Case(
        "`tellapart hash`",
        "tellapart:hash",
        lambda s: command("hash", lines(s)),
        start_up(2),
        **TINY,
    ),
]
