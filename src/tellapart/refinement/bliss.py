"""Canonical forms and automorphisms from bliss, through igraph."""

from typing import Any

import numpy as np

from tellapart.runtime.arrays import Array, Integers


class Encoded:
    """A graph with colored nodes and coded relations, as the plain graph that bliss takes.

    Each entry ``(tail, head, code)`` must have a reverse entry, whose code follows from its own.
    Unless all codes are equal, each entry becomes a vertex, colored by its code, between its tail
    and its reverse. Entries must be sorted by tail, then head.
    """

    def __init__(self, colors: Array, tails: Array, heads: Array, codes: Array) -> None:
        import igraph  # It takes most of a second to load, and few inputs need it.

        self._size = size = len(colors)
        self._codes = np.unique(codes)
        if len(self._codes) > 1:
            middles = size + np.arange(len(tails))
            reverses = size + np.lexsort((tails, heads))
            tails, heads = np.concatenate([tails, middles]), np.concatenate([middles, reverses])
            colors = np.concatenate([colors, -1 - codes])
        once = tails < heads
        self._tails, self._heads, self._colors = tails[once], heads[once], colors
        self._ranks = np.unique(colors, return_inverse=True)[1].tolist()
        edges = zip(self._tails.tolist(), self._heads.tolist(), strict=True)
        self._graph: Any = igraph.GraphBase(len(colors), list(edges))

    def canonical(self) -> tuple[bytes, Integers]:
        """Return a key that only isomorphic graphs share, and each node's canonical position."""
        order = np.array(self._graph.canonical_permutation(sh="fsm", color=self._ranks))
        positions = order.argsort()
        tails, heads = positions[self._tails], positions[self._heads]
        edges = np.sort(np.minimum(tails, heads) * len(order) + np.maximum(tails, heads))
        parts = [len(order), len(self._codes)], self._codes, self._colors[order], edges
        return np.concatenate(parts, dtype=np.int64).tobytes(), positions[: self._size]

    def automorphisms(self) -> Integers:
        """Return generators of the automorphism group, one row of node images each."""
        generators = self._graph.automorphism_group(sh="fsm", color=self._ranks)
        images = [generator[: self._size] for generator in generators]
        return np.array(images, np.int64).reshape(-1, self._size)
