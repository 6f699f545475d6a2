"""The tests above 1-WL, beside one matrix product and networkx's 1-WL hashes."""

import time
import warnings

import networkx as nx
import numpy as np

import tellapart as ta
from benchmarks.harness import Row, best_time, data, peak_memory, time_once
from tests.models.test_public_data import BREC, CATEGORY

EXPECTED = {**BREC, "3-wl": BREC["2-fwl"], "3-fwl": (60, 140, 100, 80)}
HASHES = "networkx 1-WL hashes, depth 3"
warnings.filterwarnings("ignore", "The hashes produced")


def networkx_hashes(graphs):
    return [nx.weisfeiler_lehman_graph_hash(graph, iterations=3) for graph in graphs]


def check(model, colors):
    assert tuple(np.bincount(CATEGORY, colors[::2] != colors[1::2])) == EXPECTED[model], model


def folklore_rounds():
    for size in (200, 1000):
        graph = ta.as_graphs(nx.random_regular_graph(3, size, seed=0))
        rounds = ta.refine(graph, "2-fwl").depth + 1  # The last shows that nothing splits.
        ours = best_time(lambda graph=graph: ta.refine(graph, "2-fwl").node_colors) / rounds
        left, right = np.random.default_rng(0).random((2, size, size))
        peer = best_time(lambda left=left, right=right: left @ right)
        time.sleep(0.2)  # The threads of BLAS spin for a while.
        yield Row(f"A 2-FWL round, n = {size:,}", ours, "one float64 product", peer, within=8)


def brec():
    graphs, objects = ta.read(data("brec/brec.g6")), nx.read_graph6(data("brec/brec.g6"))
    peer = best_time(lambda: networkx_hashes(objects))
    for model in ("spd-wl", "rd-wl", "marked-wl", "2-fwl"):
        for way, call in {
            "colors": lambda model=model: ta.refine(graphs, model).graph_colors,
            "fingerprints of networkx objects": lambda model=model: ta.fingerprint(objects, model),
        }.items():
            check(model, call())
            yield Row(f"`{model}` on BREC: {way}", best_time(call), HASHES, peer, within=2)
    ours = best_time(lambda: ta.compare_pairs(graphs, "2-fwl"))
    yield Row("`2-fwl` on BREC: pairs with their explanations", ours, HASHES, peer, within=2)


def cubic_tests():
    graphs, objects = ta.read(data("brec/brec.g6")), nx.read_graph6(data("brec/brec.g6"))
    peer, runs = best_time(lambda: networkx_hashes(objects)), []
    check("3-wl", ta.refine(graphs, "3-wl").graph_colors)
    ta.refine("prism", "3-fwl")
    memory = peak_memory(lambda: runs.extend(time_once(lambda: ta.refine(graphs, "3-fwl"))))
    check("3-fwl", runs[1].graph_colors)
    yield Row("`3-fwl` on BREC", runs[0], HASHES, peer, within=2000)
    yield Row("`3-fwl` on BREC: memory", memory, "the allowance", 4e9, within=1, unit="bytes")


def one_pair():
    pair = [nx.gnm_random_graph(100, 200, seed) for seed in (0, 1)]
    assert ta.compare(*pair).distinguished
    assert len(set(networkx_hashes(pair))) == 2
    ours, peer = best_time(lambda: ta.compare(*pair)), best_time(lambda: networkx_hashes(pair))
    yield Row("`compare` on two networkx graphs of 100 nodes", ours, HASHES, peer, faster=2)


def run():
    yield from folklore_rounds()
    yield from one_pair()
    yield from brec()
    yield from cubic_tests()
