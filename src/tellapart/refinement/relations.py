"""`Relations`: what each node sees of its neighbors, as one coded entry a neighbor."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from tellapart.graphs.arcs import NO_CODES
from tellapart.graphs.counting import count_keys, sort_by
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Labels, number_rows
from tellapart.refinement.multiset_kernels import Lists
from tellapart.refinement.multisets import multiset_classes
from tellapart.refinement.relation_kernels import ROLES, join_directions
from tellapart.runtime.arrays import Indices, frozen, offsets_of, owners_of, positions_of
from tellapart.runtime.errors import require_choice
from tellapart.runtime.limits import require_indexable, require_memory
from tellapart.runtime.threads import map_chunks, weighted_chunks

Direction: TypeAlias = Literal["both", "incoming"]

_NO_BUNDLE = -1
_WAYS = np.array([[1, 0, 0], [0, 1, 0], [1, 1, 0], [0, 0, 1]], np.int32)
"""For each role of a neighbor, whether there are arcs to it, arcs from it, and loops."""
_FEW_CODES = 64
"""Up to here, codes that never occur cost less than finding them."""


class Meaning(NamedTuple):
    """What relation codes stand for. A *bundle* is the multiset of labels of some parallel arcs.

    Attributes
    ----------
    bundles
        For each code, the bundle of the arcs out, of the arcs in and of the loops, or -1 for none.
    offsets, labels
        Bundle ``b`` holds the label codes ``labels[offsets[b]:offsets[b + 1]]``.
    """

    bundles: Indices
    offsets: Indices
    labels: Indices


_ONE_EDGE = Meaning(np.empty((0, 3), np.int32), *np.empty((2, 0), np.int32))


@dataclass(eq=False)
class Relations:
    """A CSR in which node ``u`` sees the nodes ``indices[indptr[u]:indptr[u + 1]]``, in order.

    Attributes
    ----------
    codes, count
        How ``u`` is related to each node that it sees, in ``range(count)``. Empty if all are 0.
    symmetric
        Whether each entry has a reverse entry with the same code.
    labels, meaning
        The arcs' labels, and the arcs that each code stands for. If ``meaning`` is empty, code
        ``c`` is one edge with label code ``c``.
    """

    indptr: Indices
    indices: Indices
    codes: Indices
    count: int
    symmetric: bool
    labels: Labels | None = None
    meaning: Meaning = _ONE_EDGE

    @cached_property
    def longest(self) -> int:
        """The most entries that a node has."""
        return int((self.indptr[1:] - self.indptr[:-1]).max(initial=0))

    @property
    def lists(self) -> Lists:
        """The form that kernels take."""
        return Lists(self.indptr[:-1], self.indptr[1:], self.indices, self.codes)

    def times_seen(self) -> Indices:
        """Return how many entries name each node."""
        if self.symmetric or len(self.meaning.bundles):  # Neighbors list each other.
            return self.indptr[1:] - self.indptr[:-1]
        return count_keys(self.indices, len(self.indptr) - 1)

    def arcs_of(self, code: int) -> list[list[int]]:
        """Return the label codes of the arcs out, of the arcs in and of the loops of a code."""
        bundles, offsets, labels = self.meaning
        if not len(bundles):
            return [[code], [code], []]
        return [
            labels[offsets[b] : offsets[b + 1]].tolist() if b >= 0 else [] for b in bundles[code]
        ]

    def transposed(self) -> "Relations":
        """Return the relations in which each node lists those that see it, with their codes."""
        if self.symmetric:
            return self
        tags = [self.codes] if len(self.codes) else []
        indptr, (indices, *tags) = sort_by(
            self.indices, len(self.indptr) - 1, owners_of(self.indptr), *tags
        )
        structure = frozen(indptr), frozen(indices), frozen(tags[0]) if tags else NO_CODES
        return Relations(*structure, self.count, False, self.labels, self.meaning)


def relations_of(graphs: GraphSet, direction: Direction = "both") -> Relations:
    """Return what 1-WL sees of a set, computed once.

    With ``"both"``, a node has one entry for each neighbor, coded by the labels of all arcs to it
    and of all arcs from it, and one for itself if it has loops. With ``"incoming"``, it has one
    entry for each arc that ends at it, loops and parallel arcs included, as in a PyG layer.
    """
    if direction == "both":
        return graphs.derived(_arcs if graphs.arcs.simple else _joined)
    require_choice("direction", direction, ("both", "incoming"))
    return graphs.derived(_incoming)


def _arcs(graphs: GraphSet) -> Relations:
    arcs = graphs.arcs
    count = 1 if arcs.labels is None else arcs.labels.count
    return Relations(arcs.indptr, arcs.indices, arcs.codes, count, not arcs.directed, arcs.labels)


def _incoming(graphs: GraphSet) -> Relations:
    return _arcs(graphs).transposed()


def _joined(graphs: GraphSet) -> Relations:
    arcs, out = graphs.arcs, _arcs(graphs)
    most = len(arcs) * (1 + arcs.directed)
    what = "arc ends (directed, or with loops or parallel edges)"
    require_memory(14 * most, f"{most:,} {what}", "split the input")
    offsets = np.arange(out.count + 1, dtype=np.int32)
    labels = offsets[:-1]
    if arcs.has_parallel:
        out, offsets, labels = _bundled(out)
    require_indexable(most + ROLES * out.count, what)
    back = out.transposed()
    indptr, indices, codes, unequal = _join(out, back)
    bundles = (np.arange(1, out.count + 1, dtype=np.int32)[:, None, None] * _WAYS - 1).reshape(
        -1, 3
    )
    if len(unequal):
        extra, firsts = number_rows(unequal[:, 1:])
        codes[unequal[:, 0]] = len(bundles) + extra
        pairs = np.pad(unequal[firsts, 1:], ((0, 0), (0, 1)), constant_values=_NO_BUNDLE)
        bundles = np.concatenate([bundles, pairs])
    if len(bundles) > _FEW_CODES:
        dense, firsts = number_rows(codes[:, None])
        codes, bundles = dense, bundles[codes[firsts]]
    structure = frozen(indptr), frozen(indices), frozen(codes)
    meaning = Meaning(bundles, offsets, labels)
    return Relations(*structure, len(bundles), out.symmetric, arcs.labels, meaning)


def _bundled(arcs: Relations) -> tuple[Relations, Indices, Indices]:
    """Code each arc by its bundle. Also return the bundles, as `Meaning` holds them."""
    repeats = np.zeros(len(arcs.indices) + 1, np.bool_)
    np.equal(arcs.indices[1:], arcs.indices[:-1], out=repeats[1:-1])
    repeats[arcs.indptr] = False
    members = np.flatnonzero(repeats[:-1] | repeats[1:])
    offsets = np.flatnonzero(np.append(~repeats[members], True))
    codes = arcs.codes.copy() if len(arcs.codes) else np.zeros(len(arcs.indices), np.int32)
    labels, singles = codes[members], np.arange(arcs.count, dtype=np.int32)
    classes, leaders = multiset_classes(offsets, labels)
    codes[members] = (arcs.count + classes).repeat(np.diff(offsets))
    return (
        replace(arcs, codes=frozen(codes), count=arcs.count + len(leaders)),
        np.append(singles, arcs.count + offsets_of(np.diff(offsets)[leaders])),
        np.append(singles, labels[positions_of(offsets, leaders)]),
    )


def _join(out: Relations, back: Relations) -> tuple[Indices, Indices, Indices, Indices]:
    """Run `join_directions` on all cores, and return its CSR and its unequal rows."""
    room = out.indptr if out.symmetric else out.indptr + back.indptr
    indptr = np.zeros(len(room), np.int32)
    indices, codes = np.empty(room.item(-1), np.int32), np.empty(room.item(-1), np.int32)

    def join(start: int, stop: int) -> tuple[int, int, Indices]:
        at = room.item(start)
        unequal = np.empty((room.item(stop) - at, 3), np.int32)
        count, unequals = join_directions(
            out.lists, back.lists, start, stop, indptr[1:], indices[at:], codes[at:], unequal
        )
        return at, count, unequal[:unequals].copy()

    (_, end, unequal), *later = map_chunks(join, weighted_chunks(room, 4), "Listing neighbors")
    for at, count, rows in later:  # Close the gaps between the chunks.
        indices[end : end + count] = indices[at : at + count]
        codes[end : end + count] = codes[at : at + count]
        rows[:, 0] += end
        end += count
    if later:
        unequal = np.concatenate([unequal, *(rows for _, _, rows in later)])
    return np.add.accumulate(indptr, out=indptr), indices[:end], codes[:end], unequal
