"""`Neighborhoods`: every ordered pair of neighbors of every node."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tellapart.graphs.counting import count_keys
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

    def spread(self, distances: Array, rows: slice = slice(None)) -> Array:
        """Turn rows for `pairs` into rows of d(s, t), d(s, u) and d(u, t), with d(s, s) = 0."""
        firsts, seconds = self.first_links[rows], self.second_links[rows]
        lower, gaps = np.minimum(firsts, seconds), np.abs(firsts - seconds)
        between = distances[self._pairs_before[lower] + gaps - 1]
        between[gaps == 0] = 0
        return np.hstack([between, distances[firsts], distances[seconds]])

    @cached_property
    def _pairs_before(self) -> Indices:
        """For each neighbor s of each u, how many of `pairs` come before its first (s, t)."""
        links = len(self.neighbors)
        later = self.offsets[1:][owners_of(self.offsets)] - np.arange(1, links + 1)
        return links + offsets_of(later)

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
