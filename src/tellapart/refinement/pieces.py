"""`Pieces`: what is left for an isomorphism test once the stable colors are known.

An isomorphism keeps stable 1-WL colors. Where every node of one color is related in the same way
to every other node of a second color in its graph, those edges add nothing to the colors. Without
them a graph falls into *pieces*, and two graphs that 1-WL leaves together are isomorphic exactly
when their pieces are. Colors settle pieces that are trees or have no color twice; bliss the rest.
"""

from collections.abc import Iterator

import numpy as np

from tellapart.graphs.arcs import count_keys, sort_order
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import number_rows
from tellapart.refinement.bliss import Encoded
from tellapart.refinement.multisets import combine
from tellapart.refinement.piece_kernels import least_connected
from tellapart.refinement.relations import relations_of
from tellapart.runtime.arrays import Array, Bools, Indices, offsets_of, owners_of, positions_of
from tellapart.runtime.limits import require_work
from tellapart.runtime.progress import Progress


class Pieces:
    """The connected components that are left without the edges that the colors imply."""

    def __init__(self, graphs: GraphSet, colors: Indices) -> None:
        self.colors = colors
        self.tails, self.heads, self.codes = _telling_entries(graphs, colors)
        self.of_node, firsts = number_rows(
            _components(len(colors), self.tails, self.heads)[:, None]
        )
        self.count = len(firsts)
        self.sizes = count_keys(self.of_node, self.count)
        self.entry_counts = count_keys(self.of_node[self.tails], self.count)
        # Pieces that share a color cover one quotient, each of its colors at least once.
        self.least_colors = colors[firsts]
        np.minimum.at(self.least_colors, self.of_node, colors)
        distinct = number_rows(np.stack([self.of_node, colors], axis=1))[1]
        self.color_counts = count_keys(self.of_node[distinct], self.count)
        self.discrete: Bools = self.color_counts == self.sizes
        self.settled: Bools = self.discrete | (self.entry_counts == 2 * (self.sizes - 1))

    def classify(self, searched: Bools, *, orbits: bool = False) -> tuple[Indices, Indices]:
        """Return the kind of each piece, and each node's canonical place in a searched piece.

        In graphs that 1-WL leaves together, pieces of one kind are isomorphic. With ``orbits``, a
        node's place is the least place in its orbit.
        """
        forms: dict[bytes, int] = {}
        least_in_orbit: dict[int, Array] = {}
        form_of_piece, places = np.zeros(self.count, np.int32), np.zeros_like(self.colors)
        pieces = np.flatnonzero(searched)
        for piece, (nodes, entries) in zip(pieces, self.each(pieces), strict=True):
            encoded = Encoded(self.colors[nodes], *entries)
            key, positions = encoded.canonical()
            form_of_piece[piece] = form = forms.setdefault(key, len(forms) + 1)
            places[nodes] = positions = positions.argsort().argsort()
            if orbits:
                if form not in least_in_orbit:
                    images = positions[encoded.automorphisms()]
                    tails = np.broadcast_to(positions, images.shape)
                    least_in_orbit[form] = _components(len(nodes), tails.ravel(), images.ravel())
                places[nodes] = least_in_orbit[form][positions]
        return combine(self.least_colors, self.sizes, form_of_piece), places

    def each(self, pieces: Array) -> Iterator[tuple[Indices, tuple[Array, Array, Array]]]:
        """Yield the nodes of each chosen piece, and its tails, heads and codes, for bliss."""
        if not len(pieces):
            return
        # bliss is exponential at worst, and usually refines once for each node of a color.
        spans = (self.sizes + self.entry_counts.astype(np.float64))[pieces]
        require_work(
            (1e5 + spans * (500 + self.sizes[pieces] / self.color_counts[pieces])).sum(),
            "the isomorphism test",
            "raise the limit, or use a model other than iso",
        )
        node_order = sort_order((self.of_node, self.count))
        entry_order = sort_order((self.of_node[self.tails], self.count))
        node_offsets, entry_offsets = offsets_of(self.sizes), offsets_of(self.entry_counts)
        local = np.empty_like(node_order)
        local[node_order] = np.arange(len(local)) - node_offsets[:-1].repeat(self.sizes)
        with Progress("Testing isomorphism", len(pieces)) as progress:
            for piece in pieces.tolist():
                nodes = node_order[node_offsets[piece] : node_offsets[piece + 1]]
                entries = entry_order[entry_offsets[piece] : entry_offsets[piece + 1]]
                ends = local[self.tails[entries]], local[self.heads[entries]]
                yield nodes, (*ends, self.codes[entries])
                progress.advance()


def _telling_entries(graphs: GraphSet, colors: Indices) -> tuple[Indices, Indices, Indices]:
    """Return the tails, heads and codes of the relations that the stable colors do not imply."""
    relations = relations_of(graphs)
    cells = combine(graphs.graph_of_node, colors)
    cell_sizes = np.bincount(cells).astype(np.int32)[cells]
    nodes = np.flatnonzero(cell_sizes > 1).astype(np.int32)
    entries = positions_of(relations.indptr, nodes)
    tails = nodes[owners_of(offsets_of(relations.indptr[nodes + 1] - relations.indptr[nodes]))]
    heads = relations.indices[entries]
    kept = (cell_sizes[heads] > 1) & (tails != heads)
    tails, heads, entries = tails[kept], heads[kept], entries[kept]
    codes = relations.codes[entries] if len(relations.codes) else np.zeros_like(entries)
    alike = combine(tails, colors[heads], codes)
    kept = np.bincount(alike)[alike] < cell_sizes[heads] - (colors[tails] == colors[heads])
    return tails[kept], heads[kept], codes[kept]


def _components(size: int, tails: Array, heads: Array) -> Indices:
    least = np.arange(size, dtype=np.int32)
    least_connected(tails.astype(np.int32), heads.astype(np.int32), least)
    return least
