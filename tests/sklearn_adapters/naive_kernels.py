"""WL features and kernels from nested tuples, with no hashing."""

from collections import Counter
from itertools import permutations

import networkx as nx
import numpy as np


def colors_by_depth(graph, depth):
    """Each node's unfolded tree at depths 0 to depth, for a Plain graph."""
    levels = [[(0, label) for label in graph.labels]]
    for level in range(1, depth + 1):
        old, new = levels[-1], []
        for u in range(len(graph)):
            seen = {}
            for tail, head, label in graph.arcs:
                if tail == u:
                    seen.setdefault(head, []).append(("loop" if head == u else "out", label))
                elif head == u:
                    seen.setdefault(tail, []).append(("in", label))
            children = Counter((tuple(sorted(arcs)), old[v]) for v, arcs in seen.items())
            new.append((level, old[u], frozenset(children.items())))
        levels.append(new)
    return levels


def counts(graph, depth):
    return Counter(color for level in colors_by_depth(graph, depth) for color in level)


def subtree(a, b, depth):
    theirs = counts(b, depth)
    return sum(count * theirs[color] for color, count in counts(a, depth).items())


def intersection(a, b, depth):
    return (counts(a, depth) & counts(b, depth)).total()


def best_assignment(a, b, depth):
    """The best matching of nodes, where a pair scores the depths at which it agrees."""
    few, many = sorted(
        (list(zip(*colors_by_depth(g, depth), strict=True)) for g in (a, b)), key=len
    )
    return max(
        sum(x == y for u, v in zip(few, chosen, strict=True) for x, y in zip(u, v, strict=True))
        for chosen in permutations(many, len(few))
    )


def gram(function, rows, columns, depth, normalize=False):
    values = np.array([[function(a, b, depth) for b in columns] for a in rows], float)
    if normalize:
        own = ([function(g, g, depth) or 1 for g in side] for side in (rows, columns))
        values /= np.sqrt(np.outer(*own))
    return values


def as_networkx(graph, kind=nx.MultiDiGraph):
    """A Plain graph with the attributes `a` on nodes and `b` on edges."""
    result = kind()
    result.add_nodes_from((u, {"a": label}) for u, label in enumerate(graph.labels))
    arcs = [arc for arc in graph.arcs if result.is_directed() or arc[0] <= arc[1]]
    result.add_edges_from((u, v, {"b": label}) for u, v, label in arcs)
    return result
