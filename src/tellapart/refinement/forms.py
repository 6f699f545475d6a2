"""`Forms`: pieces with their nodes in an order, so that equal forms prove an isomorphism.

A walk through a piece orders it in linear time, and nearly always gives isomorphic pieces one form.
bliss decides what that leaves open, and sees each form once.
"""

from functools import cached_property

import numpy as np

from tellapart.graphs.labels import number_rows
from tellapart.refinement import bliss
from tellapart.refinement import piece_kernels as kernels
from tellapart.refinement.multisets import combine, multiset_classes
from tellapart.refinement.pieces import Pieces
from tellapart.runtime.arrays import Array, Indices, owners_of, positions_of


class Forms:
    """Pieces in groups, which count from 0, and the place of each node in its piece.

    Attributes
    ----------
    kinds, leaders
        Pieces of one kind are of one group, and the same once their nodes are named by their
        places. ``leaders`` holds one piece of each kind.
    """

    def __init__(self, pieces: Pieces, groups: Indices, places: Indices | None = None) -> None:
        self.pieces, self.groups = pieces, groups
        self.places = _walk(pieces) if places is None else places
        self.kinds = self.leaders = np.arange(len(pieces), dtype=np.int32)
        if groups.max(initial=-1) + 1 < len(pieces):
            tails = pieces.tails
            ends = self.places[tails], self.places[pieces.heads]
            entries = combine(*ends, pieces.colors[tails], pieces.codes)
            self.kinds, self.leaders = multiset_classes(pieces.entry_offsets, entries, groups)

    def exact(self) -> "Forms":
        """Return forms whose kinds are the isomorphism classes within each group."""
        groups = self.groups[self.leaders]
        if not len(rivals := self.leaders[np.bincount(groups)[groups] > 1]):
            return self
        places = bliss.canonical_places(self.pieces.take(rivals))
        return Forms(self.pieces, self.groups, self._spread(rivals, places))

    def canonical_places(self) -> Indices:
        """Return each node's place in bliss's canonical order of its piece."""
        return self._spread(self.leaders, bliss.canonical_places(self.pieces.take(self.leaders)))

    def orbits(self, complete: bool) -> Indices:
        """Number the nodes, alike within a kind where an isomorphism maps one to the other.

        Unless ``complete``, only the symmetries that walks find count.
        """
        pieces = self.pieces.take(self.leaders)
        cells, firsts = number_rows(np.stack([owners_of(pieces.offsets), pieces.colors], axis=1))
        orbits, failed = np.arange(len(cells), dtype=np.int32), np.zeros(len(pieces), np.bool_)
        scratch = tuple(np.zeros((5, len(cells)), np.int32))
        kernels.find_symmetries(pieces.rows, firsts[cells], scratch, orbits, failed)
        if complete and len(hard := np.flatnonzero(failed)):
            nodes = positions_of(pieces.offsets, hard)
            orbits[nodes] = nodes[bliss.orbits(pieces.take(hard))]
        return self._spread(self.leaders, orbits)

    def _spread(self, leaders: Array, values: Indices) -> Indices:
        """Copy values from some leaders' nodes to all of their kinds. Others keep their places."""
        pieces, table = self.pieces, np.empty_like(self.places)
        table[self._slots] = self.places
        table[self._slots[positions_of(pieces.offsets, leaders)]] = values
        return table.take(self._slots)

    @cached_property
    def _slots(self) -> Indices:
        """For each node, a position that only the nodes of its kind and place have."""
        return self.pieces.offsets[self.leaders[self.kinds]].repeat(self.pieces.sizes) + self.places


def _walk(pieces: Pieces) -> Indices:
    places = np.empty_like(pieces.nodes)
    kernels.walk(pieces.rows, np.empty_like(places), places)
    return places
