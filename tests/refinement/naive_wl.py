"""1-WL and isomorphism, restated slowly and plainly."""

from itertools import permutations

from tests.plain import partition


def views(graph, direction="both"):
    """For each node, the (relation, node) pairs that it sees."""
    if direction == "incoming":
        return [[((x,), u) for u, v, x in graph.arcs if v == node] for node in range(len(graph))]
    between = {}
    for u, v, label in graph.arcs:
        between.setdefault((u, v), []).append(label)
        between.setdefault((v, u), [])
    seen = [[] for _ in range(len(graph))]
    for u, v in between:
        seen[u].append(((u == v, tuple(sorted(between[u, v])), tuple(sorted(between[v, u]))), v))
    return seen


def rounds(graphs, direction="both"):
    """The joint node colors at each depth, up to the first stable one."""
    seen, start = [], 0
    for graph in graphs:
        seen += [[(r, start + v) for r, v in view] for view in views(graph, direction)]
        start += len(graph)
    history = [partition([label for graph in graphs for label in graph.labels])]
    while True:
        old = history[-1]
        new = partition(
            [(old[u], *sorted((r, old[v]) for r, v in view)) for u, view in enumerate(seen)]
        )
        if new == old:
            return history
        history.append(new)


def node_colors(graphs, depth=None, direction="both"):
    history = rounds(graphs, direction)
    return history[-1 if depth is None else min(depth, len(history) - 1)]


def graph_colors(graphs, depth=None, direction="both"):
    colors = iter(node_colors(graphs, depth, direction))
    return partition([tuple(sorted(next(colors) for _ in g.labels)) for g in graphs])


def form(graph):
    return graph.labels, tuple(sorted(graph.arcs))


def least_form(graph):
    """The least form of all relabellings, and the relabellings that give it."""
    forms = [(form(graph.relabelled(p)), p) for p in permutations(range(len(graph)))]
    least = min(forms)[0]
    return least, [order for each, order in forms if each == least]


def isomorphism_classes(graphs):
    return partition([least_form(graph)[0] for graph in graphs])


def node_orbits(graphs):
    keys = []
    for graph in graphs:
        least, orders = least_form(graph)
        keys += [(least, min(order[u] for order in orders)) for u in range(len(graph))]
    return partition(keys)
