"""Loops that cut graphs into pieces, walk through a piece, and find its symmetries."""

from typing import NamedTuple

import numpy as np

from tellapart.graphs.forest_kernels import root_of
from tellapart.runtime.arrays import Bools, Indices, Integers
from tellapart.runtime.jit import kernel

_MOST_SYMMETRIES = 8
"""Each symmetry costs two walks. A piece that needs more of them is left to bliss."""


@kernel
def cut(
    chosen: Integers,
    node_offsets: Indices,
    indptr: Indices,
    indices: Indices,
    codes: Indices,
    colors: Indices,
    by_color: tuple[Indices, ...],
    by_node: tuple[Indices, ...],
    by_entry: tuple[Indices, ...],
    counts: Indices,
) -> None:
    """List the pieces of the chosen graphs, by breadth-first search over the telling entries.

    The arrays of ``by_color`` are scratch. Those of ``by_node`` and ``by_entry`` receive the arrays
    of `Pieces`, and ``counts`` the pieces up to each graph. All but ``by_entry`` start at zero.
    """
    cell_sizes, tallies, first_codes, last_piece = by_color
    places, nodes, offsets, starts, repeats = by_node
    heads, kept_codes = by_entry
    pieces = listed = entries = done = 0
    for index in range(len(chosen)):
        members = range(node_offsets[chosen[index]], node_offsets[chosen[index] + 1])
        for member in members:
            cell_sizes[np.uint32(colors[np.uint32(member)])] += 1
        for root in members:
            if places[np.uint32(root)]:
                continue
            nodes[listed], places[root] = root, listed + 1
            listed += 1
            pieces += 1
            while done < listed:
                node = np.uint32(nodes[done])
                own = np.uint32(colors[node])
                repeats[pieces - 1] |= last_piece[own] == pieces
                last_piece[own] = pieces
                stop = indptr[node + 1] if cell_sizes[own] > 1 else indptr[node]
                row = range(np.uint32(indptr[node]), np.uint32(stop))
                for k in row:  # Count the neighbors of each color that are related as the first is.
                    color = np.uint32(colors[np.uint32(indices[k])])
                    if indices[k] != node:
                        code = codes[k] if len(codes) else 0
                        if tallies[color] == 0:
                            first_codes[color] = code
                        tallies[color] += code == first_codes[color]
                for k in row:
                    other = np.uint32(indices[k])
                    color = np.uint32(colors[other])
                    if other != node and tallies[color] + (color == own) < cell_sizes[color]:
                        if places[other] == 0:
                            nodes[listed], places[other] = other, listed + 1
                            listed += 1
                        heads[entries] = places[other] - 1
                        kept_codes[entries] = codes[k] if len(codes) else 0
                        entries += 1
                for k in row:
                    tallies[np.uint32(colors[np.uint32(indices[k])])] = 0
                done += 1
                starts[done] = entries
            offsets[pieces] = listed
        for member in members:
            cell_sizes[np.uint32(colors[np.uint32(member)])] = 0
        counts[index + 1] = pieces


class Rows(NamedTuple):
    """Pieces in which each node's entries are sorted by key: the head's color, then the code."""

    offsets: Indices
    colors: Indices
    indptr: Indices
    heads: Indices
    keys: Integers


@kernel
def _walk(rows: Rows, piece: int, start: int, order: Indices, places: Indices) -> None:
    """List a piece's nodes in ``order``, from a start, and give each its place in the piece.

    The walk takes a neighbor that is the only unlisted one with its key, and looks at each node
    twice for those. Only when none is left does it guess, and only then does numbering matter.
    """
    indptr, heads, keys = rows.indptr, rows.heads, rows.keys
    first, stop = np.int64(rows.offsets[piece]), np.int64(rows.offsets[piece + 1])
    for node in range(first, stop):
        places[node] = -1
    order[first], places[start] = start, 0
    listed, fresh, stale, guessing, guess = first + 1, first, first, first, indptr[start]
    while listed < stop:
        if fresh < listed:
            node, fresh = order[fresh], fresh + 1
            low, high = indptr[node], indptr[node + 1]
        elif stale < listed:
            node, stale = order[stale], stale + 1
            low, high = indptr[node], indptr[node + 1]
        elif guess < indptr[order[guessing] + 1]:
            low, high, guess = guess, guess + 1, guess + 1
        else:
            guessing += 1
            low = high = guess = indptr[order[guessing]]
        free = found = 0
        for k in range(np.uint32(low), np.uint32(high)):
            if places[np.uint32(heads[k])] < 0:
                free, found = free + 1, heads[k]
            if k + 1 == high or keys[k + 1] != keys[k]:
                if free == 1:
                    order[listed], places[found] = found, listed - first
                    listed += 1
                free = 0


@kernel
def walk(rows: Rows, order: Indices, places: Indices) -> None:
    """Walk through each piece from a node of its least color."""
    for piece in range(len(rows.offsets) - 1):
        start = np.int64(rows.offsets[piece])
        for node in range(start, rows.offsets[piece + 1]):
            if rows.colors[node] < rows.colors[start]:
                start = np.int64(node)
        _walk(rows, piece, start, order, places)


@kernel
def join_orbits(nodes: Indices, images: Indices, orbits: Indices) -> None:
    """Join each node's set with its image's. Each node of ``nodes`` ends up with its least."""
    for index in range(len(nodes)):
        a, b = root_of(orbits, np.int64(nodes[index])), root_of(orbits, np.int64(images[index]))
        orbits[max(a, b)] = min(a, b)
    for node in nodes:
        orbits[node] = root_of(orbits, np.int64(node))


@kernel
def find_symmetries(
    rows: Rows, firsts: Indices, scratch: tuple[Indices, ...], orbits: Indices, failed: Bools
) -> None:
    """Try to show that the colors are the orbits, and mark the pieces in which that fails.

    ``firsts`` names a node of each node's color and piece. If the walks from the two look the same,
    they spell out a symmetry. ``orbits`` starts as the identity, and ``scratch`` at zero.
    """
    order, places, images, image_places, marks = scratch
    indptr, heads, keys = rows.indptr, rows.heads, rows.keys
    for piece in range(len(failed)):
        first, stop, found = rows.offsets[piece], rows.offsets[piece + 1], 0
        for node in range(first, stop):
            if failed[piece] or orbits[node] == orbits[firsts[node]]:
                continue
            _walk(rows, piece, np.int64(firsts[node]), order, places)
            _walk(rows, piece, np.int64(node), images, image_places)
            found += 1
            wrong = found > _MOST_SYMMETRIES
            for at in range(first, stop):
                own, image = order[at], images[at]
                wrong |= rows.colors[own] != rows.colors[image]
                for k in range(indptr[own], indptr[own + 1]):
                    marks[first + places[heads[k]]] = k
                # Nodes of one color have equally many entries, so one inclusion is enough.
                for k in range(indptr[image], indptr[image + 1]):
                    twin = marks[first + image_places[heads[k]]]
                    wrong |= (twin < indptr[own]) | (twin >= indptr[own + 1])
                    wrong |= keys[twin] != keys[k]
                    wrong |= places[heads[twin]] != image_places[heads[k]]
            failed[piece] = wrong
            if not wrong:
                join_orbits(order[first:stop], images[first:stop], orbits)
