"""Whole WL steps at 32 bits on large graphs. Each runs in a new process, to measure its memory."""

import multiprocessing
import resource
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import tellapart as ta
from benchmarks.harness import Row, data, time_once
from tellapart import congest
from tellapart.congest.topology import network_of

SECONDS, BYTES = 60, 2e9


def enron():
    return congest.largest_component(ta.read(data("edgelists/email-Enron.txt.gz")))


def cora():
    return congest.underlying(ta.read(data("node/cora/Cora_edgelist.txt")))


def million_edges():
    return network_of(200_000, *np.random.default_rng(0).integers(0, 200_000, (2, 1_000_100)))


CASES = [
    ("tree", enron, "email-Enron's largest component"),
    ("hash-rank", enron, "email-Enron's largest component"),
    ("virtual-node", enron, "email-Enron's largest component"),
    ("hash", million_edges, "a random graph of 10^6 edges"),
    ("virtual-edges", cora, "Cora"),
]


def measure(protocol, load):
    graph = load()
    seconds, result = time_once(lambda: congest.simulate_wl(graph, protocol, width=1, precision=32))
    peak = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    assert result.check()
    assert result.rounds <= result.bound
    return seconds, peak, result.rounds


def run():
    spawn = multiprocessing.get_context("spawn")
    for protocol, load, name in CASES:
        with ProcessPoolExecutor(1, spawn) as pool:
            seconds, peak, rounds = pool.submit(measure, protocol, load).result()
        work = f"`{protocol}` on {name} ({rounds:,} rounds)"
        yield Row(work, seconds, "one minute", SECONDS, within=1)
        yield Row(f"{work}: the whole process", peak, "2 GB", BYTES, within=1, unit="bytes")
