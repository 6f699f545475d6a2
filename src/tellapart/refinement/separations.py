"""`Separation`: a color class that shows two graphs to differ."""

from typing import NamedTuple

import numpy as np

from tellapart.graphs.graphset import GraphSet
from tellapart.refinement.engine import initial_colors
from tellapart.refinement.multisets import combine
from tellapart.refinement.relations import relations_of
from tellapart.runtime.arrays import Indices, owners_of


class Separation(NamedTuple):
    """The first depth at which two graphs differ, and a color class that shows it.

    Attributes
    ----------
    depth
        The number of rounds.
    graph, nodes
        A member of the class: a node or a tuple of nodes, by position in graph 0 or graph 1.
    counts
        How many members the class has in each graph.
    """

    depth: int
    graph: int
    nodes: tuple[int, ...]
    counts: tuple[int, int]


def first_difference(colors: Indices, split: int, depth: int) -> Separation | None:
    """Find the first item whose color is not equally frequent before and after ``split``."""
    if not len(colors):
        return None
    if (classes := int(colors.max()) + 1) > 8 * len(colors):  # A few colors of a large set.
        return first_difference(combine(colors), split, depth)
    before = np.bincount(colors[:split], minlength=classes)
    after = np.bincount(colors[split:], minlength=classes)
    item = int((before != after)[colors].argmax())
    side, counts = int(item >= split), (int(before[colors[item]]), int(after[colors[item]]))
    return Separation(depth, side, (item - side * split,), counts) if len(set(counts)) > 1 else None


def node_types(graphs: GraphSet) -> Indices:
    """Number the nodes by their labels and loops, which is where tuples and GD-WL start."""
    relations, loops = relations_of(graphs), np.zeros(graphs.num_nodes, np.int32)
    own = np.flatnonzero(owners_of(relations.indptr) == relations.indices)
    if len(own):
        loops[relations.indices[own]] = 1 + relations.codes[own]
    return combine(initial_colors(graphs), loops)
