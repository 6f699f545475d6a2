"""`Relations`: what each node sees of its neighbors, as one coded entry a neighbor."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from tellapart.graphs.arcs import NO_CODES, count_keys, gather, sort_order
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Labels, number_rows
from tellapart.refinement.multiset_kernels import Lists
from tellapart.refinement.multisets import multiset_classes
from tellapart.refinement.relation_kernels import ITSELF, join_directions
from tellapart.runtime.arrays import Indices, frozen, offsets_of, owners_of, positions_of
from tellapart.runtime.errors import require_choice
from tellapart.runtime.limits import require_indexable, require_memory
from tellapart.runtime.threads import map_chunks, weighted_chunks

Direction: TypeAlias = Literal["both", "incoming"]

OUT, IN, LOOP, ROLES = 0, 1, 2, 3


@dataclass(eq=False)
class Relations:
    """A CSR in which node ``u`` sees the nodes ``indices[indptr[u]:indptr[u + 1]]``, in order.

    Attributes
    ----------
    codes, count
        How ``u`` is related to each node that it sees, in ``range(count)``. Empty if all are 0.
    symmetric
        Whether each entry has a reverse entry with the same code.
    labels, token_offsets, tokens
        What the codes mean. Code ``c`` is the multiset of its segment of ``tokens``, each of them
        ``ROLES * label code + role``. Without tokens, it is one edge with label code ``c``.
    """

    indptr: Indices
    indices: Indices
    codes: Indices
    count: int
    symmetric: bool
    labels: Labels | None = None
    token_offsets: Indices = field(default_factory=lambda: NO_CODES)
    tokens: Indices = field(default_factory=lambda: NO_CODES)

    @cached_property
    def longest(self) -> int:
        """The most entries that a node has."""
        return int((self.indptr[1:] - self.indptr[:-1]).max(initial=0))

    @property
    def lists(self) -> Lists:
        """The form that kernels take."""
        return Lists(self.indptr[:-1], self.indptr[1:], self.indices, self.codes)

    def transposed(self) -> "Relations":
        """Return the relations in which each node lists those that see it, with their codes."""
        if self.symmetric:
            return self
        size = len(self.indptr) - 1
        order = sort_order((self.indices, size))
        return Relations(
            frozen(offsets_of(count_keys(self.indices, size))),
            frozen(gather(owners_of(self.indptr), order)),
            frozen(gather(self.codes, order)) if len(self.codes) else NO_CODES,
            self.count,
            False,
            self.labels,
            self.token_offsets,
            self.tokens,
        )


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
    arcs, plain = graphs.arcs, _arcs(graphs)
    most = len(arcs) * (1 + arcs.directed)
    what = "arc ends (directed, or with loops or parallel edges)"
    require_indexable(max(most, ROLES * plain.count), what)
    require_memory(14 * most, f"{most:,} {what}", "split the input")
    bundles, bundle_offsets, bundle_labels = _bundles(plain, arcs.has_parallel)
    out = replace(plain, codes=bundles)
    back, degrees = out.transposed(), np.empty(graphs.num_nodes, np.int32)
    room = out.indptr.astype(np.int64) + (back.indptr if arcs.directed else 0)

    indices, codes = np.empty(room[-1], np.int32), np.empty(room[-1], np.int32)

    def join(start: int, stop: int) -> tuple[slice, Indices]:
        at, pairs = room[start], np.empty((room[stop] - room[start], 2), np.int32)
        count = join_directions(out.lists, back.lists, start, stop, degrees, indices[at:], pairs)
        codes[at : at + count], firsts = number_rows(pairs[:count])
        return slice(at, at + count), pairs[firsts]

    # Each chunk numbers its own pairs of bundles, so that the pairs are never all held at once.
    chunks = map_chunks(join, weighted_chunks(room, 8), "Listing neighbors")
    pairs = np.concatenate([distinct for _, distinct in chunks])
    (joint, firsts), end = number_rows(pairs), 0
    for span, distinct in chunks:  # Close the gaps, and change to the joint numbers.
        target = slice(end, end := end + span.stop - span.start)
        indices[target], codes[target] = indices[span], joint.take(codes[span])
        joint = joint[len(distinct) :]
    meaning = _tokens(pairs[firsts], bundle_offsets, bundle_labels)
    structure = frozen(offsets_of(degrees)), frozen(indices[:end]), frozen(codes[:end])
    return Relations(*structure, len(firsts), not arcs.directed, arcs.labels, *meaning)


def _bundles(arcs: Relations, has_parallel: bool) -> tuple[Indices, Indices, Indices]:
    """Code each arc by the labels of all arcs with its ends, and list each code's labels."""
    singles = np.arange(arcs.count + 1, dtype=np.int32)
    if not has_parallel:
        return arcs.codes, singles, singles[:-1]
    repeats = np.zeros(len(arcs.indices) + 1, np.bool_)
    np.equal(arcs.indices[1:], arcs.indices[:-1], out=repeats[1:-1])
    repeats[arcs.indptr] = False
    members = np.flatnonzero(repeats[:-1] | repeats[1:])
    offsets = np.flatnonzero(np.append(~repeats[members], True))
    codes = arcs.codes.copy() if len(arcs.codes) else np.zeros(len(arcs.indices), np.int32)
    labels = codes[members]
    classes, leaders = multiset_classes(offsets, labels)
    codes[members] = (arcs.count + classes).repeat(np.diff(offsets))
    return (
        frozen(codes),
        np.append(singles[:-1], arcs.count + offsets_of(np.diff(offsets)[leaders])),
        np.append(singles[:-1], labels[positions_of(offsets, leaders)]),
    )


def _tokens(pairs: Indices, offsets: Indices, labels: Indices) -> tuple[Indices, Indices]:
    """Spell out pairs of bundles, as `Relations.token_offsets` and `Relations.tokens`."""
    present = pairs >= 0
    sizes = np.diff(offsets)[pairs.clip(0)] * present
    roles = np.where(pairs[:, 1:] == ITSELF, LOOP, [OUT, IN]).repeat(sizes.ravel())
    tokens = ROLES * labels[positions_of(offsets, pairs[present])] + roles
    return frozen(offsets_of(sizes.sum(axis=1))), frozen(tokens.astype(np.int32))
