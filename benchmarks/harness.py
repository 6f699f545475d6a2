"""Timing, inputs and the result row that every benchmark module shares.

A module ``bench_NAME.py`` has a function ``run()`` that yields `Row` values. It checks, with
``assert``, that the product and its peer agree before it reports a ratio.
"""

import gc
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

COMMAND = str(Path(sys.executable).with_name("tellapart"))
START_UP = [sys.executable, "-c", "import numba, scipy.sparse"]


@dataclass(frozen=True)
class Row:
    """One comparison. The target is peer / ours >= faster, or ours / peer <= within."""

    work: str
    ours: float
    peer_name: str
    peer: float
    faster: float | None = None
    within: float | None = None
    unit: str = "s"

    @property
    def gap(self):
        """Our figure over the most that the target allows; 0 without a target."""
        if self.within is not None:
            return self.ours / (self.within * self.peer)
        return (self.faster or 0) * self.ours / self.peer

    @property
    def met(self):
        return self.gap <= 1

    def markdown(self):
        if self.within is not None:
            ratio, target = f"{self.ours / self.peer:.3g}x of it", f"within {self.within:g}x"
        else:
            ratio = f"{self.peer / self.ours:,.{0 if self.peer > 20 * self.ours else 1}f}x ahead"
            target = f"{self.faster:g}x" if self.faster else "none"
        cells = [self.work, self._amount(self.ours), self.peer_name, self._amount(self.peer), ratio]
        return f"| {' | '.join(cells)} | {target}{'' if self.met else ', **missed**'} |"

    def _amount(self, value):
        if self.unit == "bytes":
            return f"{value / 1e6:,.1f} MB"
        if self.unit == "s" and value < 0.9995:
            return f"{value * 1e3:.3g} ms" if value >= 0.9995e-3 else f"{value * 1e6:.3g} µs"
        return f"{value:.3g} {self.unit}"


def best_time(function, seconds=1.0):
    """The least time of the calls that fit in about that many seconds, after one to warm up."""
    function()
    gc.collect()
    times, deadline = [], time.perf_counter() + seconds
    while not times or time.perf_counter() < deadline:
        times.append(time_once(function)[0])
    return min(times)


def time_once(function):
    """The time of one call, and its result: for peers too slow to repeat."""
    start = time.perf_counter()
    result = function()
    return time.perf_counter() - start, result


def command_time(arguments, seconds=3.0, **options):
    """The least time of a whole process."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return best_time(lambda: subprocess.run(arguments, check=True, **quiet, **options), seconds)


def peak_memory(function):
    """How far the resident size rises during a call, in bytes (Linux with glibc)."""
    import ctypes

    def status(key):
        return 1024 * int(Path("/proc/self/status").read_text().split(key)[1].split()[0])

    gc.collect()
    ctypes.CDLL("libc.so.6").malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = status("VmRSS:")
    function()
    return status("VmHWM:") - before


def data(name):
    """A path in the folder of public data sets."""
    if not os.environ.get("TELLAPART_DATA"):
        sys.exit("Set TELLAPART_DATA to the folder of public data sets: see docs/performance.md.")
    return Path(os.environ["TELLAPART_DATA"], name)


@cache
def molecules():
    """The 5,000 ZINC test molecules as networkx graphs, with `atom` and `bond` attributes."""
    import networkx as nx
    from rdkit import Chem

    graphs = []
    for smiles in data("smiles/zinc_test.txt").read_text().split():
        molecule, graph = Chem.MolFromSmiles(smiles), nx.Graph()
        for atom in molecule.GetAtoms():
            graph.add_node(atom.GetIdx(), atom=atom.GetAtomicNum())
        for bond in molecule.GetBonds():
            graph.add_edge(
                bond.GetBeginAtomIdx(), bond.GetEndAtomIdx(), bond=int(bond.GetBondType())
            )
        graphs.append(graph)
    return graphs
