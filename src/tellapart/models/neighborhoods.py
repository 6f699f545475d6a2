"""`Neighborhoods`: every ordered pair of neighbors of every node."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tellapart.graphs.arcs import count_keys
from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.arrays import Array, Bools, Indices, offsets_of, owners_of, positions_of
from tellapart.runtime.limits import require_indexable, require_memory


@dataclass(frozen=True, eq=False)
class Neighborhoods:
    """One row (u, s, t) for each node u and any two of its neighbors, s = t included, in order.

    Loops are left out, and parallel edges count once.

    Attributes
    ----------
    offsets, neighbors
        The neighbors of ``u`` are ``neighbors[offsets[u]:offsets[u + 1]]``.
    first_links, second_links
        For each row, where s and t stand in ``neighbors``.

    Examples
    --------
    >>> import networkx as nx, tellapart as ta
    >>> rows = Neighborhoods.of(ta.as_graphs(nx.path_graph(3)))
    >>> rows.centers.tolist(), rows.firsts.tolist(), rows.seconds.tolist()
    ([0, 1, 1, 1, 1, 2], [1, 0, 0, 2, 2, 1], [1, 0, 2, 0, 2, 1])
    """

    offsets: Indices
    neighbors: Indices
    first_links: Indices
    second_links: Indices

    @staticmethod
    def count(graphs: GraphSet) -> float:
        """Bound the number of rows."""
        degrees = np.diff(graphs.arcs.indptr).astype(np.float64)
        return float(degrees @ degrees)

    @staticmethod
    def of(graphs: GraphSet) -> "Neighborhoods":
        """List the rows of a set."""
        rows, what = Neighborhoods.count(graphs), "pairs of neighbors"
        require_memory(64 * rows, f"{rows:,.0f} {what}", "use the step resistance, on edges alone")
        require_indexable(int(rows), what)
        tails, heads = graphs.arcs.tails(), graphs.arcs.indices
        kept = tails != heads
        kept[1:] &= (tails[1:] != tails[:-1]) | (heads[1:] != heads[:-1])
        tails = tails[kept]
        offsets = offsets_of(count_keys(tails, graphs.num_nodes))
        firsts = owners_of(offsets_of(np.diff(offsets)[tails]))
        return Neighborhoods(offsets, heads[kept], firsts, positions_of(offsets, tails))

    @cached_property
    def centers(self) -> Indices:
        """Each row's u."""
        return owners_of(self.offsets)[self.first_links]

    @cached_property
    def firsts(self) -> Indices:
        """Each row's s."""
        return self.neighbors[self.first_links]

    @cached_property
    def seconds(self) -> Indices:
        """Each row's t."""
        return self.neighbors[self.second_links]

    @cached_property
    def adjacent(self) -> Bools:
        """Whether an edge joins each row's s and t."""
        return self._find(self.firsts, self.seconds)[1]

    def pairs(self) -> Indices:
        """Return the pairs whose values `spread` takes: each (u, s), then each (s, t), s < t."""
        once = self.first_links < self.second_links
        firsts = np.concatenate([owners_of(self.offsets), self.firsts[once]])
        return np.stack([firsts, np.concatenate([self.neighbors, self.seconds[once]])], axis=1)

    def spread(self, distances: Array) -> Array:
        """Turn rows for `pairs` into rows of d(s, t), d(s, u) and d(u, t), with d(s, s) = 0."""
        between = np.zeros((len(self.first_links), distances.shape[1]), distances.dtype)
        once = np.flatnonzero(self.first_links < self.second_links)
        degrees = np.diff(self.offsets)[self.centers[once]]
        mirrored = once + (self.second_links[once] - self.first_links[once]) * (degrees - 1)
        between[once] = between[mirrored] = distances[len(self.neighbors) :]
        return np.hstack([between, distances[self.first_links], distances[self.second_links]])

    def on_arcs(self, graphs: GraphSet, distances: Array) -> Array:
        """Turn rows for `pairs` into rows for the arcs, with 0 on loops."""
        links, found = self._find(graphs.arcs.tails(), graphs.arcs.indices)
        values = np.zeros((len(links), distances.shape[1]), distances.dtype)
        values[found] = distances[links[found]]
        return values

    def _find(self, tails: Indices, heads: Indices) -> tuple[Array, Bools]:
        size = np.int64(len(self.offsets))
        known = np.append(owners_of(self.offsets) * size + self.neighbors, size * size)
        wanted = tails * size + heads
        links = known.searchsorted(wanted)
        return links, known[links] == wanted
