"""Streaming: the 11,716,571 connected graphs on 10 nodes, beside nauty and on a Dask cluster.

It needs nauty's programs on the path, and about 4 GB of temporary space.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

import tellapart as ta
from benchmarks.harness import COMMAND, START_UP, Row, command_time, peak_memory, time_once

GRAPHS, WL_CLASSES = 11_716_571, 11_670_697
MB = 1e6


def nauty(name):
    found = shutil.which(f"nauty-{name}") or shutil.which(name)
    return found or sys.exit(f"nauty's {name} is not on the path.")


def measured(arguments, output=os.devnull):
    """The time and the peak resident size of a whole process."""
    with Path(output).open("wb") as stream:
        start = time.perf_counter()
        process = subprocess.Popen(arguments, stdout=stream, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return time.perf_counter() - start, 1024 * usage.ru_maxrss


def count_lines(path):
    with path.open("rb") as stream:
        return sum(block.count(b"\n") for block in iter(lambda: stream.read(2**20), b""))


def commands(small, large, out):
    """These run first, as a child's peak size starts at that of its parent."""
    for options in (["hash"], ["hash", "--unique", "--model", "iso"]):
        measured([COMMAND, *options, small])
    labelg = measured([nauty("labelg"), "-q", large], out)[0]
    seconds, peak = measured([COMMAND, "hash", large], out)
    assert count_lines(out) == GRAPHS
    yield Row("`hash`, 11.7 million graphs", seconds, "`labelg`", labelg, faster=2)
    yield Row("its peak memory", peak, "the limit", 500 * MB, within=1, unit="bytes")

    shortg = measured([nauty("shortg"), "-q", large, out])[0]
    assert count_lines(out) == GRAPHS
    for model, classes in (("wl", WL_CLASSES), ("iso", GRAPHS)):
        seconds, _ = measured([COMMAND, "hash", large, "--unique", "--model", model], out)
        assert count_lines(out) == classes
        yield Row(f"`hash --unique --model {model}` on them", seconds, "`shortg`", shortg)

    seconds, peak = measured([COMMAND, "audit", large, "--json"], out)
    report = json.loads(out.read_text())
    assert (report["stable"]["classes"], report["isomorphism"]["classes"]) == (WL_CLASSES, GRAPHS)
    yield Row("`audit` of them", seconds, "`shortg`, which only finds duplicates", shortg)
    yield Row("its peak memory", peak, "the limit", 2000 * MB, within=1, unit="bytes")
    start_up = command_time([COMMAND, "hash", "csl"], 2)
    yield Row("`hash csl`", start_up, "importing Numba and SciPy", command_time(START_UP, 2))


@contextmanager
def workers(count):
    from distributed import Client, LocalCluster

    local = {"protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with (
        LocalCluster(n_workers=count, threads_per_worker=1, processes=True, **local) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def on_workers(count, small, large):
    with workers(count) as client:

        def checksum(paths):
            chunks = ta.streaming.fingerprints(paths, raw=True, executor=client)
            return np.bitwise_xor.reduce([np.bitwise_xor.reduce(words) for _, words in chunks])

        checksum([small] * 4)
        return time_once(lambda: checksum(large))


def held_by_the_caller(small, large):
    with workers(2) as client:
        ta.audit(small, executor=client)
        peak = peak_memory(lambda: ta.audit(large, executor=client))
    work = "Their audit on Dask: the memory that the caller and the scheduler add"
    yield Row(work, peak, "the limit of `hash`", 500 * MB, within=1, unit="bytes")


def cluster(small, large):
    (one, expected), (two, found) = (on_workers(count, small, large) for count in (1, 2))
    assert (found == expected).all()
    yield Row("Their fingerprints on two single-thread Dask workers", two, "one", one, faster=1.7)


def run():
    with tempfile.TemporaryDirectory() as name:
        small, large, out = (Path(name, each) for each in ("9.g6", "10.g6", "out"))
        for nodes, path in (("9", small), ("10", large)):
            measured([nauty("geng"), "-c", nodes], path)
        yield from commands(small, large, out)
        yield from cluster(small, large)
        yield from held_by_the_caller(small, large)
