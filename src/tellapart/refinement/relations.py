"""`Relations`: what each node sees of its neighbors, as one coded entry a neighbor."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from tellapart.graphs.arcs import NO_CODES, count_keys, gather, sort_order
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Labels
from tellapart.refinement.multisets import multiset_classes
from tellapart.runtime.arrays import Indices, frozen, offsets_of, owners_of, positions_of
from tellapart.runtime.errors import require_choice
from tellapart.runtime.limits import require_indexable, require_memory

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
        return graphs.derived(_arcs if graphs.arcs.simple else _bundles)
    require_choice("direction", direction, ("both", "incoming"))
    return graphs.derived(_incoming)


def _arcs(graphs: GraphSet) -> Relations:
    arcs = graphs.arcs
    count = 1 if arcs.labels is None else arcs.labels.count
    return Relations(arcs.indptr, arcs.indices, arcs.codes, count, not arcs.directed, arcs.labels)


def _incoming(graphs: GraphSet) -> Relations:
    return _arcs(graphs).transposed()


def _bundles(graphs: GraphSet) -> Relations:
    arcs, size = graphs.arcs, graphs.num_nodes
    what = "arc ends (directed or with loops or parallel edges)"
    require_indexable(max(2 * len(arcs), ROLES * _arcs(graphs).count), what)
    require_memory(100 * len(arcs), f"{2 * len(arcs):,} {what}", "split the input")
    tails, heads = arcs.tails(), arcs.indices
    base = np.zeros(len(arcs), np.int32) if arcs.labels is None else arcs.codes * np.int32(ROLES)
    between = tails != heads
    tokens = np.concatenate([np.where(between, base + OUT, base + LOOP), base[between] + IN])
    nodes, others = np.concatenate([tails, heads[between]]), np.concatenate([heads, tails[between]])
    order = sort_order((nodes, size), (others, size))
    nodes, others, tokens = gather(nodes, order), gather(others, order), gather(tokens, order)
    edges = np.ones(len(order) + 1, np.bool_)
    edges[1:-1] = (nodes[1:] != nodes[:-1]) | (others[1:] != others[:-1])
    offsets = np.flatnonzero(edges).astype(np.int32)
    codes, leaders = multiset_classes(offsets, tokens)
    return Relations(
        frozen(offsets_of(count_keys(gather(nodes, offsets[:-1]), size))),
        frozen(gather(others, offsets[:-1])),
        frozen(codes),
        len(leaders),
        not arcs.directed,
        arcs.labels,
        frozen(offsets_of(offsets[leaders + 1] - offsets[leaders])),
        frozen(tokens[positions_of(offsets, leaders)]),
    )
