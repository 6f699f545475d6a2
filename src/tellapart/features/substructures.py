"""Counts of the cycles and cliques at each node."""

import threading
from typing import Any

import numpy as np

from tellapart.features import substructure_kernels as kernels
from tellapart.features.costs import STEP_BUDGET, Cost, PerThread
from tellapart.features.simple import simplified
from tellapart.io.convert import as_graphs
from tellapart.runtime.arrays import Integers, offsets_of
from tellapart.runtime.errors import require_count
from tellapart.runtime.limits import require_memory, require_work, thread_limit
from tellapart.runtime.progress import Progress
from tellapart.runtime.threads import Workers, even_chunks, weighted_chunks

_SAMPLED_ABOVE = 1e8
_ROOTS, _TRIALS = 64, 32
_ADVICE = "use a smaller size, or closed walks, which take polynomial time"


def cycle_counts(graphs: Any, size: int) -> Integers:
    """Count the simple cycles of each length from 3 to ``size`` that pass through each node.

    Cycles need not be induced. Direction, weights, loops and repeated edges are ignored. Counts are
    exact, so they also serve as keys. Time grows exponentially with ``size``, about as the number
    of paths of ``size - 2`` edges that can still return.

    Returns
    -------
    array of shape (nodes, size - 2)

    Raises
    ------
    LimitError
        At once if the estimated work passes the limit, and otherwise if the work itself does.

    Examples
    --------
    >>> import networkx as nx, tellapart as ta
    >>> ta.features.cycle_counts(nx.petersen_graph(), 6)[0].tolist()
    [0, 0, 6, 6]
    """
    return _Search(graphs, size, cycles=True).count()


def clique_counts(graphs: Any, size: int) -> Integers:
    """Count the cliques of 3 to ``size`` nodes that hold each node.

    Cliques need not be maximal. Time follows the number of cliques of ``size - 1`` nodes. All else
    is as in `cycle_counts`.

    >>> import networkx as nx, tellapart as ta
    >>> ta.features.clique_counts(nx.complete_graph(5), 6)[0].tolist()
    [6, 4, 1, 0]
    """
    return _Search(graphs, size, cycles=False).count()


def cycle_cost(graphs: Any, size: int) -> Cost:
    """Estimate the cost of `cycle_counts`: from the degrees, or by sampling if that looks dear.

    >>> import tellapart as ta
    >>> ta.features.cycle_cost(ta.read("csl"), 6).operations < 1e7
    True
    """
    return _Search(graphs, size, cycles=True).cost()


def clique_cost(graphs: Any, size: int) -> Cost:
    """Estimate the cost of `clique_counts`: from the degrees, or by sampling if that looks dear.

    >>> import tellapart as ta
    >>> ta.features.clique_cost(ta.read("csl"), 4).operations < 1e7
    True
    """
    return _Search(graphs, size, cycles=False).cost()


class _Search:
    """The graphs with their nodes ranked by degree, which keeps searches away from hubs."""

    def __init__(self, data: Any, size: int, cycles: bool) -> None:
        self._graphs = graphs = as_graphs(data)
        self._size, self._cycles = require_count("size", size, 3), cycles
        self._searched = max(3, min(self._size, int(graphs.sizes.max(initial=0))))
        nodes = graphs.num_nodes
        self._what = f"{'cycles' if cycles else 'cliques'} of up to {size:,} nodes"
        self._memory = 8.0 * (self._searched + 1) ** 2 + 16.0 * len(graphs.arcs)
        self._memory += (8.0 * self._size + 12) * nodes * (1 + thread_limit())
        arcs, (order, self._ranks) = simplified(graphs), np.zeros((2, nodes), np.int32)
        kernels.rank_nodes(graphs.node_offsets, arcs.indptr, order, self._ranks)
        ranked = arcs.indptr, arcs.indices, graphs.graph_of_node, order, self._ranks
        self._indptr, self._turns = np.zeros(nodes + 1, np.int32), np.zeros(len(graphs))
        self._indices = np.empty(len(arcs) if cycles else len(arcs) // 2, np.int32)
        chunks, cursors = weighted_chunks(arcs.indptr, 1 / 16), self._indptr[1:]
        for start, stop in chunks:
            kernels.fill_rows(ranked, cycles, cursors, cursors[:0], self._turns, start, stop)
        cursors[:] = offsets_of(cursors)[:-1]  # Each ends where the next row starts.
        for start, stop in chunks:
            kernels.fill_rows(ranked, cycles, cursors, self._indices, self._turns, start, stop)
        bounds = arcs.indptr[graphs.node_offsets]
        self._edges = (bounds[1:] - bounds[:-1]) / 2

    def cost(self) -> Cost:
        graphs, paths = self._graphs, self._edges
        branching, operations = self._turns / np.maximum(paths, 1), 40.0 * graphs.num_nodes
        for length in range(2, self._searched):
            operations += float(paths @ (branching + 8))
            if length + 1 == self._searched or operations > _SAMPLED_ABOVE or not paths.any():
                break
            # Ranks leave one start of each path to be searched, and one order of each clique.
            share = length / (length + 1) if self._cycles else 1 / (length + 1)
            paths = paths * share * np.minimum(np.maximum(graphs.sizes - length, 0), branching)
        return Cost(self._sample() if operations > _SAMPLED_ABOVE else operations, self._memory)

    def _sample(self) -> float:
        """Estimate the work from roots that are drawn in proportion to their squared degrees."""
        require_memory(self._memory, self._what, _ADVICE)
        chances = np.diff(self._indptr).astype(np.float64) ** 2 + 1
        marks = (np.arange(_ROOTS) + 0.5) * (chances.sum() / _ROOTS)
        roots, repeats = np.unique(chances.cumsum().searchsorted(marks), return_counts=True)
        scratch = self._scratch()
        steps = [
            kernels.probe(self._indptr, self._indices, self._cycles, root, scratch, _TRIALS)
            for root in roots.tolist()
        ]
        with np.errstate(over="ignore"):
            return float((repeats * steps / chances[roots]).sum() * chances.sum() / _ROOTS)

    def _scratch(self) -> kernels.Scratch:
        nodes, size = len(self._ranks), self._searched
        return (
            np.zeros(3, np.int64),
            np.zeros((size, 2), np.int32),
            np.zeros((size, size - 2), np.int64),
            np.zeros((3, nodes), np.int32),
            np.zeros((nodes, size - 2), np.int64),
        )

    def count(self) -> Integers:
        cost, nodes = self.cost(), len(self._ranks)
        cost.require(self._what, _ADVICE)
        kernel = kernels.count_cycles if self._cycles else kernels.count_cliques
        scratch, stopped, spent = PerThread(self._scratch), threading.Event(), [0]

        def search(start: int, stop: int) -> None:
            state = scratch.get()[0]
            state[kernels.ROOT], state[kernels.DEPTH] = start, -1
            while state[kernels.ROOT] < stop and not stopped.is_set():
                steps = kernel(self._indptr, self._indices, stop, scratch.get(), STEP_BUDGET)
                spent[0] += steps
                require_work(spent[0], self._what, _ADVICE)

        chunks = even_chunks(nodes, min(cost.operations / max(nodes, 1), STEP_BUDGET))
        if len(chunks) == 1:
            search(0, nodes)
        else:
            with Progress(f"Counting {self._what}", nodes) as progress, Workers() as workers:
                try:
                    workers.map(search, chunks, progress)
                finally:
                    stopped.set()  # One root can take hours, so Ctrl-C must reach into the chunks.
        counts = np.zeros((nodes, self._size - 2), np.int64)
        for *_, part in scratch.made.values():
            counts[:, : part.shape[1]] += part.take(self._ranks, axis=0)
        return counts // 2 if self._cycles else counts
