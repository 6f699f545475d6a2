"""Stable colors of one graph with 10^8 edges, each size in a process of its own."""

import resource
import subprocess
import sys
from dataclasses import replace

import numpy as np

import tellapart as ta
from benchmarks.harness import Row, time_once

REPEATS = 3


def measure(edges, directed):
    """Print the least seconds of refining, those of the first call from an array, and the peak."""
    random = np.random.default_rng(0)
    ta.refine(ta.as_graphs(random.integers(10**5, size=(10**6, 2)), directed=directed))
    rows = random.integers(edges // 10, size=(edges, 2), dtype=np.int32)  # With loops and repeats.
    building, graph = time_once(lambda: ta.as_graphs(rows, directed=directed))

    def refine():
        coloring = ta.refine(replace(graph))  # A copy that has cached nothing.
        assert coloring.stable
        assert coloring.node_colors.max() > 0.99 * (edges // 10)

    times = [time_once(refine)[0] for _ in range(REPEATS)]
    print(
        min(times), building + times[0], 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    )


def run():
    for kind in ("undirected", "directed"):
        (small, small_whole, _), (large, large_whole, peak) = (
            map(float, subprocess.check_output([sys.executable, "-m", __name__, *given]).split())
            for given in ([str(10**7), kind], [str(10**8), kind])
        )
        work = f"Stable colors of 10^8 random {kind} edges"
        yield Row(work, large, "10^7 edges", small, within=15)
        yield Row("A first call, from an array", large_whole, "10^7 edges", small_whole, within=15)
        yield Row("Peak memory of that process", peak, "the limit", 8e9, within=1, unit="bytes")


if __name__ == "__main__":
    measure(int(sys.argv[1]), sys.argv[2] == "directed")
