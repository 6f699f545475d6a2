"""Subgraphs that take many rounds, side by side in the engine, which reads only what changed."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tellapart.graphs.labels import number_rows
from tellapart.refinement.engine import History, initial_colors, refine_colors
from tellapart.refinement.multisets import combine, multiset_classes
from tellapart.refinement.representatives import representatives
from tellapart.refinement.subgraphs import Subgraphs, evident_orbits
from tellapart.runtime.arrays import Array, Indices, Integers, frozen, offsets_of, owners_of


class JointRounds:
    """Exact 1-WL on the subgraphs of the roots that have a size in ``sizes``.

    Only subgraphs whose roots have one color need to be held together.

    Attributes
    ----------
    depth
        After `of_roots`, the first depth at which each subgraph is stable and their classes final.
    stable
        As in `History`, over all those subgraphs.
    """

    def __init__(self, subgraphs: Subgraphs, sizes: Integers, most_rounds: int | None) -> None:
        self._subgraphs, self._sizes, self._most_rounds = subgraphs, sizes, most_rounds
        self.depth, self.stable = 0, True

    def of_roots(self, colors: Indices) -> Array:
        """Split the roots' colors by their subgraphs. The result has gaps."""
        deep, split = np.flatnonzero(self._sizes), colors.copy()
        orbits, firsts = number_rows(self._subgraphs.graphs.derived(evident_orbits)[deep, None])
        roots = deep[firsts]

        def classify(items: Integers) -> Indices:
            _, offsets, history = self._refine(roots[items], colors)
            classes, leaders = multiset_classes(offsets, history.colors)
            parted = len(leaders) > len(np.unique(colors[roots[items]]))
            self.depth = max(self.depth, _own_depth(history, offsets) if parted else history.depth)
            self.stable &= history.stable
            return classes

        split[deep] = len(colors) + self._in_batches(roots, colors, classify)[orbits]
        return split

    def of_pairs(self, colors: Indices, pairs: Array) -> Indices:
        """Number each pair's second node in the subgraph of its first, given final ``colors``.

        The numbers compare among pairs whose first nodes have one color.
        """
        found, asked = np.zeros(len(pairs), np.int32), np.flatnonzero(self._sizes[pairs[:, 0]])
        asked = asked[pairs[asked, 0].argsort()]
        roots, starts = np.unique(pairs[asked, 0], return_index=True)
        rows_of, table = np.split(asked, starts[1:]), np.zeros_like(colors)

        def classify(items: Integers) -> Array:
            nodes, offsets, history = self._refine(roots[items], colors)
            inner = history.colors
            # A color first occurs in the subgraph that stands for its class in every batch.
            firsts = np.unique(inner, return_index=True)[1]
            places = 1 + firsts - offsets[offsets.searchsorted(firsts, side="right") - 1]
            for item, start, stop in zip(items, offsets[:-1], offsets[1:], strict=True):
                table[nodes[start:stop]] = places[inner[start:stop]]
                found[rows_of[item]] = table[pairs[rows_of[item], 1]]
                table[nodes[start:stop]] = 0
            return colors.take(roots[items])

        self._in_batches(roots, colors, classify)
        return found

    def _in_batches(
        self, roots: Integers, colors: Indices, classify: Callable[[Integers], Array]
    ) -> Integers:
        graphs = self._subgraphs.graphs
        sizes = self._sizes[roots] + np.diff(graphs.arc_offsets)[graphs.graph_of_node[roots]]
        return representatives(colors[roots], sizes, classify, "Refining subgraphs")

    def _refine(self, roots: Integers, colors: Indices) -> tuple[Indices, Indices, History]:
        """Return the nodes of the subgraphs, where each one starts, and their joint colors."""
        members, parts = zip(*map(self._subgraphs.cut_out, roots.tolist()), strict=True)
        nodes, sizes = np.concatenate(members), self._sizes[roots]
        offsets = offsets_of(sizes)
        indices = [part.indices + start for part, start in zip(parts, offsets, strict=False)]
        relations = replace(
            self._subgraphs.relations,
            indptr=frozen(offsets_of(np.concatenate([np.diff(part.indptr) for part in parts]))),
            indices=frozen(np.concatenate(indices)),
            codes=frozen(np.concatenate([part.codes for part in parts])),
        )
        labels = 2 * initial_colors(self._subgraphs.graphs)[nodes] + (nodes == roots.repeat(sizes))
        start = combine(colors[roots].repeat(sizes), labels)
        return nodes, offsets, refine_colors(relations, start, self._most_rounds)


def _own_depth(history: History, offsets: Indices) -> int:
    """Leave out the last rounds, which only set apart the nodes of subgraphs known to differ."""
    owners = owners_of(offsets)

    def counts(depth: int) -> tuple[int, int]:
        colors = history.at(depth)
        return combine(owners, colors).max(), len(multiset_classes(offsets, colors)[1])

    return bisect_left(range(history.depth), counts(history.depth), key=counts)
