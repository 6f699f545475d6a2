"""The tests above 1-WL, restated slowly and plainly: joint rounds through one dictionary.

Each returns the partitions of the nodes, of the graphs, and of the ordered pairs.
"""

from collections import Counter
from fractions import Fraction
from itertools import combinations, product

from tests.plain import Plain, partition
from tests.refinement import naive_wl


def bag(values):
    return frozenset(Counter(values).items())


def relation(graph, u, v):
    def labels(a, b):
        return bag(x for tail, head, x in graph.arcs if (tail, head) == (a, b))

    return ("equal", graph.labels[u], labels(u, u)) if u == v else (labels(u, v), labels(v, u))


def settle(colors, signature, depth):
    colors = dict(zip(colors, partition(colors.values()), strict=True))
    for _ in range(10**6 if depth is None else depth):
        new = partition([(color, signature(colors, *item)) for item, color in colors.items()])
        if new == list(colors.values()):
            break
        colors = dict(zip(colors, new, strict=True))
    return colors


def nodes_of(graphs):
    return [(g, u) for g, graph in enumerate(graphs) for u in range(len(graph))]


def pairs_of(graphs):
    return [(g, u, v) for g, u in nodes_of(graphs) for v in range(len(graphs[g]))]


def histograms(graphs, colors):
    return partition([bag(c for i, c in colors.items() if i[0] == g) for g in range(len(graphs))])


def tuples(graphs, order, folklore, depth=None):
    def signature(colors, g, nodes):
        table = [
            [colors[g, (*nodes[:i], w, *nodes[i + 1 :])] for i in range(order)]
            for w in range(len(graphs[g]))
        ]
        return bag(map(tuple, table)) if folklore else tuple(map(bag, zip(*table, strict=True)))

    types = {(g, u, v): relation(graphs[g], u, v) for g, u, v in pairs_of(graphs)}
    start = {
        (g, nodes): tuple(types[g, u, v] for u in nodes for v in nodes)
        for g, graph in enumerate(graphs)
        for nodes in product(range(len(graph)), repeat=order)
    }
    colors = settle(start, signature, depth)
    return (
        partition([colors[g, (u,) * order] for g, u in nodes_of(graphs)]),
        histograms(graphs, colors),
        partition([colors[g, (u, *[v] * (order - 1))] for g, u, v in pairs_of(graphs)]),
    )


def hops(graph):
    table = {(u, u): 0 for u in range(len(graph))}
    for step in range(len(graph)):
        for (u, v), (tail, head, _) in product([p for p in table if table[p] == step], graph.arcs):
            if tail == v:
                table.setdefault((u, head), step + 1)
    return table


def resistances(graph):
    """By taking out every other node with the star-mesh transform."""
    table = {(u, u): 0 for u in range(len(graph))}
    for s, t in combinations(range(len(graph)), 2):
        conductance = Counter((u, v) for u, v, _ in graph.arcs if u != v)
        for w in set(range(len(graph))) - {s, t}:
            star = {v: c for (u, v), c in conductance.items() if u == w}
            conductance = Counter({p: c for p, c in conductance.items() if w not in p})
            for u, v in product(star, star):
                if u != v:
                    conductance[u, v] += Fraction(star[u] * star[v]) / sum(star.values())
        if conductance[s, t]:
            table[s, t] = table[t, s] = 1 / Fraction(conductance[s, t])
    return table


def distances(graphs, measure, depth=None):
    tables = [measure(graph) for graph in graphs]
    seen = {
        (g, u, v): (tables[g].get((u, v)), tables[g].get((v, u)), relation(graphs[g], u, v))
        for g, u, v in pairs_of(graphs)
    }

    def signature(colors, g, u):
        return bag((seen[g, u, v], colors[g, v]) for v in range(len(graphs[g])))

    start = {(g, u): relation(graphs[g], u, u) for g, u in nodes_of(graphs)}
    colors = settle(start, signature, depth)
    pairs = [(colors[g, u], colors[g, v], seen[g, u, v]) for g, u, v in pairs_of(graphs)]
    return list(colors.values()), histograms(graphs, colors), partition(pairs)


def subgraphs(graphs, kind, depth=None, direction="both"):
    """``kind`` is "marked", "deleted" or a radius."""
    parts, members = [], []
    for g, root in nodes_of(graphs):
        graph, kept = graphs[g], {root}
        if isinstance(kind, str):
            kept = set(range(len(graph))) - ({root} if kind == "deleted" else set())
        else:
            views = naive_wl.views(graph, direction)
            for _ in range(kind):
                kept |= {v for u in kept for _, v in views[u]}
        place = {u: index for index, u in enumerate(kept)}
        arcs = [(place[u], place[v], x) for u, v, x in graph.arcs if u in kept and v in kept]
        parts.append(Plain(tuple((graph.labels[u], u == root) for u in kept), tuple(arcs)))
        members += [(g, root, u) for u in kept]
    plain = naive_wl.node_colors(graphs, depth, direction)
    own = partition(list(zip(plain, naive_wl.graph_colors(parts, depth, direction), strict=True)))
    colors = dict(zip(nodes_of(graphs), own, strict=True))
    inner = dict(zip(members, naive_wl.node_colors(parts, depth, direction), strict=True))
    pairs = [
        (colors[g, u], colors[g, v], inner.get((g, u, v)), inner.get((g, v, u)))
        for g, u, v in pairs_of(graphs)
    ]
    return own, histograms(graphs, colors), partition(pairs)


def run(graphs, name, depth=None, direction="both"):
    if name in ("spd-wl", "rd-wl"):
        return distances(graphs, hops if name == "spd-wl" else resistances, depth)
    if name[0].isdigit():
        return tuples(graphs, int(name[0]), "fwl" in name, depth)
    kind = int(name[-1]) if name.startswith("ego") else name.removesuffix("-wl")
    return subgraphs(graphs, kind, depth, direction)
