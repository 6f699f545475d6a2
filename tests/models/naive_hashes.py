"""The fingerprints of the tests above 1-WL, in plain Python, as docs/models.md specifies them."""

import struct
from itertools import combinations_with_replacement, product
from math import isqrt, prod

from tests.models.naive_ladder import hops
from tests.plain import Plain
from tests.refinement import naive_fingerprints as scheme
from tests.refinement.naive_fingerprints import WORD, mix, pair, total


def absorb(color, *words):
    lanes = list(color)
    for index, word in enumerate(words):
        lanes[index % 2] = mix(lanes[index % 2] + word)
    high = lanes[1] ^ mix(lanes[0])
    return lanes[0] ^ mix(high), high


def settle(colors, step):
    while True:
        before, colors = len(set(colors.values())), step(colors)
        if len(set(colors.values())) <= before:
            return colors


def pair_types(graph):
    types = dict.fromkeys(product(range(len(graph)), repeat=2), (0, 0))
    for u, view in enumerate(scheme.keyed_views(graph, "both")):
        types.update({(u, v): key for key, v in view})
        types[u, u] = total([types[u, u], pair(scheme.digest(graph.labels[u]), 1)])
    return types


def spd_wl(graph):
    types, table, nodes = pair_types(graph), hops(graph), range(len(graph))
    keys = {p: absorb(types[p], table.get(p, -1), table.get(p[::-1], -1)) for p in types}

    def step(c):
        return {
            u: absorb(c[u], *(sum(keys[u, v][i] * c[v][i] for v in nodes) for i in (0, 1)))
            for u in nodes
        }

    return finish(settle({u: absorb(types[u, u]) for u in nodes}, step), graph)


def tuples(graph, order, folklore):
    types, nodes = pair_types(graph), range(len(graph))

    def line_sums(c, u):
        lines = (total(c[*u[:i], w, *u[i + 1 :]] for w in nodes) for i in range(order))
        return total(absorb(line, i, i) for i, line in enumerate(lines))

    def table(color, index):
        return mix(color[0] + index * color[1])

    def signed(bits):
        return (-1) ** (bits & 1) * (((bits >> 1) * isqrt(2**53 // len(graph)) >> 31) + 1)

    def matrix_products(c, u):
        for j in range(4):
            terms = ((table(c[u[0], w], j) >> 32, table(c[w, u[1]], j) % 2**32) for w in nodes)
            entry = sum(signed(left) * signed(right) for left, right in terms)
            yield from struct.unpack("<Q", struct.pack("<d", entry))

    def word_products(c, u):
        for j in range(2):
            yield sum(
                prod(table(c[*u[:i], *u[i + 1 :], w], j * order + i) for i in range(order))
                for w in nodes
            )

    words = line_sums if not folklore else matrix_products if order == 2 else word_products
    start = {
        u: absorb(
            total(absorb(types[p], k, k) for k, p in enumerate(combinations_with_replacement(u, 2)))
        )
        for u in product(nodes, repeat=order)
    }
    return finish(settle(start, lambda c: {u: absorb(c[u], *words(c, u)) for u in c}), graph)


def finish(colors, graph):
    return scheme.as_hex(absorb(total(colors.values()), len(graph), len(graph)))


def subgraphs(graph, deleted, depth):
    def of_root(root):
        kept = [u for u in range(len(graph)) if u != root or not deleted]
        arcs = [(kept.index(u), kept.index(v), x) for u, v, x in graph.arcs if {u, v} <= set(kept)]
        views = scheme.keyed_views(Plain(tuple(kept), tuple(arcs)), "both")
        seeds = {u: pair(scheme.digest(graph.labels[u]), 1) for u in kept}
        colors = [absorb(map(mix, seeds[u]) if u == root else seeds[u]) for u in kept]
        for _ in range(depth):
            before, colors = len(set(colors)), list(map(absorb, scheme.one_round(views, colors)))
            if len(set(colors)) <= before:
                break
        return pair(total(colors), len(kept))

    nodes = [absorb(h, *of_root(root)) for root, h in enumerate(scheme.node_hashes(graph, depth))]
    return scheme.as_hex(pair(total(nodes), len(graph)))


def with_node_keys(graph, keys):
    def halves(label):
        return [word - WORD * (word >> 63) for word in scheme.digest(label)]

    labels = [(*halves(own), *halves(key)) for own, key in zip(graph.labels, keys, strict=True)]
    return Plain(tuple(labels), graph.arcs)
