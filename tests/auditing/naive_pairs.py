"""The class of an ordered pair (graph, u, v) under each model, from the definitions alone.

Colors are numbers from one table, so those of different graphs compare. Every refinement runs for
as many rounds as it could need, whether or not it has become stable.
"""

from functools import cache, partial
from itertools import permutations, product

import numpy as np

from tests.plain import Plain

_NAMES = {}


def name(*value):
    return _NAMES.setdefault(value, len(_NAMES))


def bag(values):
    return tuple(sorted(values))


@cache
def relation(graph, u, v):
    def labels(tail, head):
        return bag(x for a, b, x in graph.arcs if (a, b) == (tail, head))

    return name(u == v, labels(u, v), labels(v, u))


@cache
def passed(graph, direction, rounds=12):
    """Message passing. With both directions, a message holds all arcs between its two nodes."""
    if direction == "incoming":
        seen = [(v, x, u) for u, v, x in graph.arcs]
    else:
        joined = {pair for u, v, _ in graph.arcs for pair in ((u, v), (v, u))}
        seen = [(u, relation(graph, u, v), v) for u, v in joined]
    colors = [name(label) for label in graph.labels]
    for _ in range(rounds):
        colors = [
            name(color, bag((how, colors[v]) for u, how, v in seen if u == node))
            for node, color in enumerate(colors)
        ]
    return colors


def with_labels(graph, more):
    return Plain(tuple(zip(graph.labels, more, strict=True)), graph.arcs)


@cache
def powers(graph):
    matrix = np.zeros((len(graph), len(graph)), np.int64)
    for u, v, _ in graph.arcs:
        matrix[u, v] += 1
    return [np.linalg.matrix_power(matrix, k) for k in range(max(len(graph), 4))]


def hops(graph, u, v):
    return next((k for k, power in enumerate(powers(graph)) if power[u, v]), -1)


def wl(graph, u, v, direction):
    return passed(graph, direction)[u], passed(graph, direction)[v]


def walks(graph, u, v, direction):
    counts = [tuple(power[w, w] for power in powers(graph)[:4]) for w in range(len(graph))]
    return wl(with_labels(graph, counts), u, v, direction)


def virtual_node(graph, u, v, direction):
    hub = len(graph)
    arcs = [arc for w in range(hub) for arc in ((w, hub, 0), (hub, w, 0))]
    return wl(Plain((*graph.labels, 0), (*graph.arcs, *arcs)), u, v, direction)


def distance(graph, u, v, direction):
    return wl(graph, u, v, direction), hops(graph, u, v)


def common_neighbors(graph, u, v, direction):
    near = [{b if a == w else a for a, b, _ in graph.arcs if w in (a, b)} for w in (u, v)]
    return wl(graph, u, v, direction), len(near[0] & near[1] - {u, v})


def marked_ends(graph, u, v, direction, ordered):
    marks = [(w == u) + (w == v) * (1 + ordered) for w in range(len(graph))]
    return wl(graph, u, v, direction), bag(passed(with_labels(graph, marks), direction))


def in_subgraphs(subgraph, graph, u, v, direction):
    """``subgraph(graph, root, direction)`` gives the nodes that the root's subgraph keeps."""

    def copy(root):
        kept = subgraph(graph, root, direction)
        part = Plain(graph.labels, tuple(arc for arc in graph.arcs if {*arc[:2]} <= kept))
        colors = passed(with_labels(part, [w == root for w in range(len(graph))]), direction)
        return {w: colors[w] for w in kept}

    bags = bag(copy(u).values()), bag(copy(v).values())
    return wl(graph, u, v, direction), bags, copy(u).get(v), copy(v).get(u)


def every_node(graph, root, direction):
    return set(range(len(graph)))


def other_nodes(graph, root, direction):
    return set(range(len(graph))) - {root}


def near_nodes(graph, root, direction):
    out = {v for u, v, _ in graph.arcs if u == root and direction == "both"}
    return {root, *out, *(u for u, v, _ in graph.arcs if v == root)}


def _apart(graph, u, v):
    return relation(graph, u, v), hops(graph, u, v), hops(graph, v, u)


@cache
def _by_distance(graph):
    nodes, colors = range(len(graph)), [name(label) for label in graph.labels]
    for _ in range(12):
        colors = [
            name(colors[u], bag((_apart(graph, u, v), colors[v]) for v in nodes)) for u in nodes
        ]
    return colors


def spd_wl(graph, u, v, direction):
    return _by_distance(graph)[u], _by_distance(graph)[v], _apart(graph, u, v)


@cache
def _folklore(graph):
    nodes = range(len(graph))
    colors = {
        (u, v): name(
            graph.labels[u],
            graph.labels[v],
            *(relation(graph, *p) for p in product((u, v), repeat=2)),
        )
        for u, v in product(nodes, nodes)
    }
    for _ in range(8):
        colors = {
            (u, v): name(color, bag((colors[u, w], colors[w, v]) for w in nodes))
            for (u, v), color in colors.items()
        }
    return colors


def fwl(graph, u, v, direction):
    return _folklore(graph)[u, v]


@cache
def _forms(graph):
    copies = [(graph.relabelled(order), order) for order in permutations(range(len(graph)))]
    forms = [((copy.labels, bag(copy.arcs)), order) for copy, order in copies]
    least = min(forms)[0]
    return least, [order for form, order in forms if form == least]


def orbit(graph, u, v, direction):
    form, orders = _forms(graph)
    return form, min((order[u], order[v]) for order in orders)


MODELS = {
    "wl": wl,
    "wl+walks:3": walks,
    "wl+virtual-node": virtual_node,
    "wl+distance": distance,
    "wl+common-neighbors": common_neighbors,
    "wl+marked-ends": marked_ends,
    "spd-wl": spd_wl,
    "marked-wl": partial(in_subgraphs, every_node),
    "deleted-wl": partial(in_subgraphs, other_nodes),
    "ego-wl:1": partial(in_subgraphs, near_nodes),
    "2-fwl": fwl,
    "iso": orbit,
}


def pair_class(model, graph, u, v, direction, ordered):
    """A pair's class, which is the same both ways round unless pairs are ordered."""
    more = (ordered,) * (model == "wl+marked-ends")
    ways = [(u, v)] if ordered else [(u, v), (v, u)]
    return frozenset(MODELS[model](graph, *ends, direction, *more) for ends in ways)
