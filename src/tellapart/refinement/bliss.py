"""Canonical orders and orbits of pieces from bliss, through igraph.

bliss takes plain graphs with colored vertices. In a piece whose codes are not all equal, each entry
becomes a vertex, colored by its code, between its tail and its reverse. Stored ``iso`` fingerprints
depend on that encoding, and on the order of the colors.
"""

from collections.abc import Iterator
from itertools import chain, pairwise
from typing import Any

import numpy as np

from tellapart.refinement.piece_kernels import join_orbits
from tellapart.refinement.pieces import Pieces
from tellapart.runtime.arrays import Array, Indices, offsets_of, owners_of
from tellapart.runtime.limits import require_work
from tellapart.runtime.progress import Progress


def canonical_places(pieces: Pieces) -> Indices:
    """Return the place of each node in the canonical order of its piece."""
    encoded = _Encoded(pieces)
    orders = (graph.canonical_permutation(sh="fsm", color=colors) for graph, colors in encoded)
    order = np.fromiter(chain.from_iterable(orders), np.int32, encoded.offsets[-1])
    order = order[order < pieces.sizes.repeat(np.diff(encoded.offsets))]
    starts, places = pieces.offsets[:-1].repeat(pieces.sizes), np.empty_like(pieces.nodes)
    places[starts + order] = np.arange(len(order)) - starts
    return places


def orbits(pieces: Pieces) -> Indices:
    """Return the first node of each node's orbit."""
    nodes = np.arange(len(pieces.nodes), dtype=np.int32)
    found, spans = nodes.copy(), pairwise(pieces.offsets.tolist())
    for (graph, colors), (start, stop) in zip(_Encoded(pieces), spans, strict=True):
        for images in graph.automorphism_group(sh="fsm", color=colors):
            join_orbits(nodes[start:stop], start + np.array(images, np.int32), found)
    return found


def dense_ranks(owners: Indices, values: Array) -> Array:
    """Rank the values among the distinct values of their owner. ``owners`` must be sorted."""
    shifted = values - values.min(initial=0)
    ranks = np.unique(owners.astype(np.int64) << 32 | shifted, return_inverse=True)[1]
    starts = np.flatnonzero(np.diff(owners, prepend=-1))
    ranks -= np.minimum.reduceat(ranks, starts)[owners]
    return ranks


class _Encoded:
    """Yields each piece as a graph of igraph with its colors. A piece's nodes come first."""

    def __init__(self, pieces: Pieces) -> None:
        owners, homes = owners_of(pieces.offsets), owners_of(pieces.entry_offsets)
        tails, heads, codes = pieces.tails, pieces.heads, pieces.codes
        mixed = np.zeros(len(pieces), np.bool_)
        mixed[homes[codes != codes[pieces.entry_offsets[homes]]]] = True
        self.offsets = offsets_of(pieces.sizes + mixed * pieces.entry_counts)
        nodes = np.arange(len(owners)) - pieces.offsets[owners]
        colors = np.empty(self.offsets[-1], np.int64)
        colors[self.offsets[owners] + nodes] = pieces.colors
        edges = np.stack([nodes[tails], nodes[heads]], axis=1)
        if len(split := np.flatnonzero(mixed[homes])):
            middles = split + (pieces.sizes - pieces.entry_offsets[:-1])[homes[split]]
            colors[self.offsets[homes[split]] + middles] = -1 - codes[split]
            ends, reverses = (heads[split], tails[split]), np.empty_like(middles)
            reverses[np.lexsort(ends)] = middles[np.lexsort(ends[::-1])]
            edges[split, 1] = middles
            homes = np.append(homes, homes[split])
            order = homes.argsort(kind="stable")
            edges, homes = np.vstack([edges, np.c_[middles, reverses]])[order], homes[order]
        once = edges[:, 0] < edges[:, 1]
        self._edges = edges[once]
        self._edge_offsets = homes[once].searchsorted(np.arange(len(pieces) + 1))
        self._colors = dense_ranks(owners_of(self.offsets), colors)
        # bliss is exponential at worst, and usually refines once for each node of a color.
        repeats = pieces.sizes / (np.maximum.reduceat(self._colors, self.offsets[:-1]) + 1.0)
        require_work(
            (1e4 + (pieces.sizes + pieces.entry_counts.astype(np.float64)) * (500 + repeats)).sum(),
            "the isomorphism test",
            "raise the limit, or use a model other than iso",
        )

    def __iter__(self) -> Iterator[tuple[Any, list[int]]]:
        import igraph  # It takes most of a second to load, and few inputs need it.

        spans = zip(
            *(pairwise(a.tolist()) for a in (self.offsets, self._edge_offsets)), strict=True
        )
        with Progress("Testing isomorphism", len(self.offsets) - 1) as progress:
            for (start, stop), (first, last) in spans:
                graph = igraph.GraphBase(stop - start, self._edges[first:last].data)
                yield graph, self._colors[start:stop].tolist()
                progress.advance()
