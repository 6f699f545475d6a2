"""Exact label-preserving isomorphism: classes of graphs, orbits of nodes and pairs, mappings."""

from dataclasses import replace

import numpy as np

from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import number_rows
from tellapart.refinement.engine import graph_colors, refine_colors, refine_graphs
from tellapart.refinement.forms import Forms
from tellapart.refinement.multisets import combine, find_rows, multiset_classes
from tellapart.refinement.pieces import Pieces, cut
from tellapart.refinement.representatives import representatives
from tellapart.runtime.arrays import Array, Indices, Integers, owners_of, positions_of
from tellapart.runtime.limits import require_work

_COPY_OPERATIONS = 200
"""For each node and entry of a piece, the work of refining and ordering one marked copy."""


def isomorphism_classes(graphs: GraphSet, colors: Indices | None = None) -> Indices:
    """Number the graphs by isomorphism class, given their stable node colors if known."""
    colors = refine_graphs(graphs).colors if colors is None else colors
    classes = graph_colors(graphs, colors)
    if not len(shared := np.flatnonzero(np.bincount(classes)[classes] > 1)):
        return classes
    pieces, starts = cut(graphs, colors, shared)
    kinds = pieces.groups()
    hard = pieces.unsettled()
    if len(hard := hard[np.bincount(kinds)[kinds[hard]] > 1]):
        kinds[hard] = len(pieces) + Forms(pieces.take(hard), combine(kinds[hard])).exact().kinds
    apart = np.zeros(len(graphs), np.int32)
    apart[shared] = multiset_classes(starts, kinds, classes[shared])[0]
    return combine(classes, apart)


def node_orbits(
    graphs: GraphSet, colors: Indices | None = None, *, complete: bool = True
) -> Indices:
    """Number the nodes, alike where an isomorphism of their graphs maps one to the other.

    No model that is equivariant, and sees one graph at a time, separates such nodes. Unless
    ``complete``, time is that of 1-WL, and a few orbits may fall apart.
    """
    colors = refine_graphs(graphs).colors if colors is None else colors
    if colors.max(initial=-1) + 1 == len(colors):
        return colors.copy()
    return _orbits(graphs, colors, cut(graphs, colors)[0], complete)


def _orbits(graphs: GraphSet, colors: Indices, pieces: Pieces, complete: bool = True) -> Indices:
    within = np.empty_like(colors)
    within[pieces.nodes] = pieces.sizes.repeat(pieces.sizes)
    if len(hard := pieces.unsettled()):
        part = pieces.take(hard)
        forms = Forms(part, part.groups())
        within[part.nodes] = -1 - (forms.exact() if complete else forms).orbits(complete)
    orbits = combine(colors, within)
    if len(graphs) == 1:
        return orbits
    return combine(graph_colors(graphs, orbits)[graphs.graph_of_node], orbits)


def pair_orbits(graphs: GraphSet, pairs: Array, colors: Indices | None = None) -> Indices:
    """Number pairs of nodes as `node_orbits` does nodes. Order counts if the set is directed."""
    colors = refine_graphs(graphs).colors if colors is None else colors
    pieces = cut(graphs, colors)[0]
    ends = _orbits(graphs, colors, pieces)[pairs]
    if not graphs.directed:
        flipped = (ends[:, 0] > ends[:, 1])[:, None]
        pairs, ends = (np.where(flipped, rows[:, ::-1], rows) for rows in (pairs, ends))
    positions = np.empty_like(pieces.nodes)
    positions[pieces.nodes] = np.arange(len(positions), dtype=np.int32)
    pairs = positions[pairs]
    homes = owners_of(pieces.offsets)[pairs]
    # Pieces move independently, so only ends in one piece can constrain each other.
    together, same = homes[:, 0] == homes[:, 1], pairs[:, 0] == pairs[:, 1]
    tied = np.flatnonzero(together & ~same & ~pieces.discrete[homes[:, 0]])
    links = together + np.int64(2) * same
    links[tied], settled = _links(pieces, pairs[tied], homes[tied, 0])
    classes = combine(ends, links)
    if not len(doubtful := tied[~settled & (np.bincount(classes)[classes[tied]] > 1)]):
        return classes
    # In a set that is not directed, ends of one orbit get one mark, and their order is immaterial.
    marks = graphs.directed | (ends[doubtful, 0] != ends[doubtful, 1])
    pairs = np.where(marks[:, None], pairs[doubtful], np.sort(pairs[doubtful]))
    repeats, once = number_rows(pairs)
    homes, groups = homes[doubtful[once], 0], classes[doubtful[once]]
    links[doubtful] = -1 - _marked_classes(pieces, homes, pairs[once], marks[once], groups)[repeats]
    return combine(ends, links)


def _links(pieces: Pieces, pairs: Array, homes: Indices) -> tuple[Array, Array]:
    """Code how the ends of pairs in one piece are related, and say where that settles the orbit.

    It does for an entry of a settled piece, and where either end has no other entry like it.
    """
    if not len(pairs):
        return homes, homes > 0
    entries = np.stack([pieces.tails, pieces.heads], axis=1)
    forth, back = find_rows(entries, np.concatenate([pairs, pairs[:, ::-1]])).reshape(2, -1)
    alike = combine(pieces.tails, pieces.colors[pieces.heads], pieces.codes)
    alone = np.bincount(alike)[alike] == 1
    settled = alone[forth] | alone[back] | ~np.isin(homes, pieces.unsettled())
    return np.where(forth < 0, 1, 4 + pieces.codes[forth]), settled & (forth >= 0)


def _marked_classes(
    pieces: Pieces, homes: Indices, pairs: Array, marks: Array, groups: Indices
) -> Integers:
    """Classify pairs by copies of their pieces, in which the ends have colors of their own."""
    sizes = pieces.sizes[homes] + pieces.entry_counts[homes].astype(np.int64)
    require_work(
        _COPY_OPERATIONS * float(sizes.sum()),
        "the isomorphism test of pairs",
        "raise the limit, or use a model other than iso",
    )

    def classify(items: Integers) -> Indices:
        copies = pieces.take(homes[items])
        ends = pairs[items] + (copies.offsets[:-1] - pieces.offsets[homes[items]])[:, None]
        colors = copies.colors + np.int32(2)
        colors[ends[:, 0]], colors[ends[:, 1]] = 0, marks[items]
        colors = refine_colors(copies.relations(), colors).colors
        alike = multiset_classes(copies.offsets, colors, groups[items])[0]
        return Forms(replace(copies, colors=colors), alike).exact().kinds

    return representatives(groups, sizes, classify, "Testing pairs")


def mappings(graphs: GraphSet, *, complete: bool = True) -> dict[int, Indices]:
    """Map the nodes of graph 2i to those of graph 2i + 1, for each i at which they are isomorphic.

    Unless ``complete``, time is that of 1-WL, and a few isomorphic pairs may be left out.
    """
    colors = graphs.derived(refine_graphs).colors
    classes = graph_colors(graphs, colors)
    chosen = np.flatnonzero((classes[::2] == classes[1::2]).repeat(2))
    pieces, starts = cut(graphs, colors, chosen)
    # List the first graphs of all pairs, then the second ones, with each node in its image's turn.
    firsts, sides = chosen[::2], chosen % 2
    if pieces.discrete.all():  # By color and then by piece: pieces that share one color share all.
        keys = (sides << 31).repeat(graphs.sizes[chosen]) | pieces.colors
        listed = pieces.nodes[np.sort(keys << 31 | np.arange(len(keys))) & (2**31 - 1)]
    else:  # By the kind of the piece, and then by place.
        forms = Forms(pieces, pieces.groups())
        forms = forms.exact() if complete else forms
        listed = np.empty_like(pieces.nodes)
        listed[pieces.offsets[:-1].repeat(pieces.sizes) + forms.places] = pieces.nodes
        turns = (chosen // 2 + sides * len(graphs)).repeat(np.diff(starts))
        listed = listed[positions_of(pieces.offsets, (turns << 32 | forms.kinds).argsort())]
        kinds = multiset_classes(starts, forms.kinds)[0]
        firsts = firsts[kinds[::2] == kinds[1::2]]
    nodes, images = listed.reshape(2, -1)
    found = -graphs.node_offsets[1:].repeat(graphs.sizes)
    found[nodes] += images
    spans = zip(*graphs.node_offsets[[firsts, firsts + 1]].tolist(), strict=True)
    return {first // 2: found[a:b] for first, (a, b) in zip(firsts.tolist(), spans, strict=True)}
