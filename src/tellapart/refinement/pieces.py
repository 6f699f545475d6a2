"""`Pieces`: what is left for an isomorphism test once the stable colors are known.

An isomorphism keeps stable 1-WL colors. Where every node of one color is related in the same way
to every other node of a second color in its graph, those edges add nothing to the colors. Without
them a graph falls into *pieces*, and two graphs that 1-WL leaves together are isomorphic exactly
when their pieces are.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tellapart.graphs.counting import sort_order
from tellapart.graphs.graphset import GraphSet
from tellapart.refinement import piece_kernels as kernels
from tellapart.refinement.multisets import combine
from tellapart.refinement.relations import Relations, relations_of
from tellapart.runtime.arrays import (
    Array,
    Bools,
    Indices,
    frozen,
    offsets_of,
    owners_of,
    positions_of,
)


@dataclass(eq=False)
class Pieces:
    """Connected graphs with colored nodes and coded entries, one after another in a CSR.

    Attributes
    ----------
    offsets
        Where the nodes of each piece start.
    nodes, colors
        For each node, its position in the set that was cut, and its color.
    indptr, heads, codes
        The entries. Each has a reverse entry, whose code follows from its own.
    discrete
        Which pieces have no color twice.
    """

    offsets: Indices
    nodes: Indices
    colors: Indices
    indptr: Indices
    heads: Indices
    codes: Indices
    discrete: Bools

    def __len__(self) -> int:
        return len(self.discrete)

    @cached_property
    def sizes(self) -> Indices:
        """The number of nodes in each piece."""
        return self.offsets[1:] - self.offsets[:-1]

    @cached_property
    def entry_offsets(self) -> Indices:
        """Where the entries of each piece start."""
        return self.indptr[self.offsets]

    @cached_property
    def entry_counts(self) -> Indices:
        """The number of entries in each piece."""
        return self.entry_offsets[1:] - self.entry_offsets[:-1]

    @cached_property
    def tails(self) -> Indices:
        """The node that each entry belongs to."""
        return owners_of(self.indptr)

    @cached_property
    def rows(self) -> kernels.Rows:
        """The form that walks take."""
        seen, width = self.colors[self.heads], int(self.codes.max(initial=0)) + 1
        columns = [(self.tails, len(self.nodes)), (seen, int(self.colors.max(initial=0)) + 1)]
        order = sort_order(*columns, *[(self.codes, width)] * (width > 1))
        keys = seen[order] * np.int64(width) + self.codes[order]
        return kernels.Rows(self.offsets, self.colors, self.indptr, self.heads[order], keys)

    def relations(self) -> Relations:
        """Return the form that the engine takes."""
        count = int(self.codes.max(initial=0)) + 1
        indptr, heads, codes = (frozen(a.view()) for a in (self.indptr, self.heads, self.codes))
        return Relations(indptr, heads, codes, count, symmetric=count == 1)

    def groups(self) -> Indices:
        """Number the pieces by size and colors. Pieces that share one color share all."""
        return combine(np.minimum.reduceat(self.colors, self.offsets[:-1]), self.sizes)

    def unsettled(self, cycles: int = 1) -> Array:
        """Return the pieces that repeat a color, and have more than that many cycles.

        The colors spell out a piece's universal cover. If a piece is discrete or has at most one
        cycle, its size settles the rest: its group is its class, and its colors are its orbits.
        """
        return np.flatnonzero(~self.discrete & (self.entry_counts // 2 >= self.sizes + cycles))

    def take(self, chosen: Array) -> "Pieces":
        """Return the chosen pieces, which may repeat."""
        if len(chosen) == len(self) and (chosen == np.arange(len(self))).all():
            return self
        nodes, offsets = positions_of(self.offsets, chosen), offsets_of(self.sizes[chosen])
        entries = positions_of(self.entry_offsets, chosen)
        shifts = (offsets[:-1] - self.offsets[chosen]).repeat(self.entry_counts[chosen])
        return Pieces(
            offsets,
            self.nodes[nodes],
            self.colors[nodes],
            offsets_of(self.indptr[1:][nodes] - self.indptr[nodes]),
            self.heads[entries] + shifts,
            self.codes[entries],
            self.discrete[chosen],
        )


def cut(graphs: GraphSet, colors: Indices, chosen: Array | None = None) -> tuple[Pieces, Indices]:
    """Cut all or some graphs, given their stable colors. Also say where each one's pieces start."""
    relations = relations_of(graphs)
    chosen = np.arange(len(graphs)) if chosen is None else chosen
    colors = np.require(colors, np.int32, ["C", "W"])
    by_color = tuple(np.zeros((4, colors.max(initial=0) + 1), np.int32))
    by_node = _, nodes, offsets, indptr, repeats = tuple(np.zeros((5, len(colors) + 1), np.int32))
    by_entry = heads, codes = tuple(np.empty((2, len(relations.indices)), np.int32))
    structure = graphs.node_offsets, relations.indptr, relations.indices, relations.codes
    starts = np.zeros(len(chosen) + 1, np.int32)
    kernels.cut(chosen, *structure, colors, by_color, by_node, by_entry, starts)
    count = starts[-1]
    size = offsets[count]
    entries = indptr[: size + 1], heads[: indptr[size]], codes[: indptr[size]]
    members = offsets[: count + 1], nodes[:size], colors[nodes[:size]]
    return Pieces(*members, *entries, repeats[:count] == 0), starts
