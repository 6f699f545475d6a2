"""The features by their definitions, in rationals, and weighted graphs to try them on."""

import math
from fractions import Fraction
from itertools import combinations, permutations

import flint
import networkx as nx
import numpy as np
from hypothesis import strategies as st

from tellapart.features.residues import PINNED_PRIME, key_of
from tellapart.graphs.building import from_edges
from tellapart.graphs.labels import Field
from tests import plain

PRISM = "01 02 04 12 15 23 34 35 45"
K33 = "01 03 05 12 14 23 25 34 45"
DECALIN = "01 02 13 24 35 45 46 57 68 79 89"
BICYCLOPENTYL = "01 02 13 24 34 45 56 57 68 79 89"

PRIME_IN_PARTS = (float(PINNED_PRIME >> 32 << 32), float(PINNED_PRIME % 2**32))
"""Two float weights that add up to the pinned prime."""


def written(text):
    """A graph of at most ten nodes from its edges, such as "01 12"."""
    edges = [(int(u), int(v)) for u, v in text.split()]
    return plain.build(plain.undirected(1 + max(map(max, edges)), edges))


def weighted(*graphs):
    """A GraphSet of Plain graphs whose arc labels are weights."""
    starts = np.cumsum([0, *map(len, graphs)]).tolist()
    arcs = [(u + s, v + s, w) for g, s in zip(graphs, starts, strict=False) for u, v, w in g.arcs]
    ends, weights = np.array([a[:2] for a in arcs], int).reshape(-1, 2), [a[2] for a in arcs]
    fields = [Field("weight", np.array(weights, float), weight=True)] * any(w != 1 for w in weights)
    return from_edges([len(g) for g in graphs], ends[:, 0], ends[:, 1], edge_fields=fields)


def of_networkx(graph, weights=None):
    """A Plain graph, with one weight for each edge in turn."""
    edges = list(nx.convert_node_labels_to_integers(graph).edges())
    weights = [1] * len(edges) if weights is None else weights
    return plain.undirected(len(graph), [(*e, w) for e, w in zip(edges, weights, strict=False)])


@st.composite
def weighted_lists(draw, weights=(1, 2, 0, 0.25, 0.1, 7), **options):
    """A few graphs, the last a relabelled copy of the first, with weights as arc labels."""
    values = [None, draw(st.sampled_from(weights)), draw(st.sampled_from(weights))]
    return [
        plain.Plain(g.labels, tuple((u, v, values[label]) for u, v, label in g.arcs))
        for g in draw(plain.graph_lists(**options))
    ]


def keys(values, prime=PINNED_PRIME):
    return [keys(v, prime) if isinstance(v, list) else key_of(v, prime) for v in values]


def floats(values):
    return [
        floats(v) if isinstance(v, list) else math.inf if v is None else float(v) for v in values
    ]


def operator(graph, name):
    """The matrix of Fractions. The normalized operator is given as its similar random walk."""
    matrix = np.full((len(graph), len(graph)), Fraction(0), object)
    for u, v, weight in graph.arcs:
        matrix[u, v] += Fraction(weight)
    degrees = matrix.sum(axis=1)
    if name == "laplacian":
        return np.diag(degrees) - matrix
    return matrix if name == "adjacency" else matrix / np.where(degrees, degrees, 1)[:, None]


def _flint(matrix):
    entries = [flint.fmpq(x.numerator, x.denominator) for x in matrix.ravel()]
    return flint.fmpq_mat(*matrix.shape, entries)


def _fraction(number):
    return Fraction(int(number.p), int(number.q))


def closed_walks(graph, length, name="adjacency"):
    matrix = _flint(operator(graph, name))
    power, rows = matrix, [[Fraction(1)] for _ in range(len(graph))]
    for _ in range(length):
        for node, row in enumerate(rows):
            row.append(_fraction(power[node, node]))
        power = power * matrix
    return rows


def characteristic_polynomial(graph, name="adjacency"):
    return _flint(operator(graph, name)).charpoly()


def resistances(graph):
    """The matrix by an inverse of each component's grounded Laplacian; None is infinity."""
    laplacian, support = operator(graph, "laplacian"), nx.empty_graph(len(graph))
    support.add_edges_from((u, v) for u, v, weight in graph.arcs if weight)
    table = [[None] * len(graph) for _ in range(len(graph))]
    for ground, *rest in map(list, nx.connected_components(support)):
        inverse = _flint(laplacian[np.ix_(rest, rest)]).inv()
        table[ground][ground] = Fraction(0)
        for i, u in enumerate(rest):
            table[u][ground] = table[ground][u] = _fraction(inverse[i, i])
            for j, v in enumerate(rest):
                table[u][v] = _fraction(inverse[i, i] + inverse[j, j] - 2 * inverse[i, j])
    return table


def spanning_trees(size, edges):
    """Every spanning tree, as a tuple of edge positions."""
    choices = combinations(range(len(edges)), size - 1)
    graphs = ((c, nx.MultiGraph([edges[e] for e in c])) for c in choices)
    return [chosen for chosen, graph in graphs if len(graph) == size and nx.is_tree(graph)]


def distances(graph, hops=False):
    """Floyd and Warshall's algorithm; None is infinity."""
    nodes = range(len(graph))
    table = [[0 if u == v else math.inf for v in nodes] for u in nodes]
    for u, v, weight in graph.arcs:
        table[u][v] = min(table[u][v], 1 if hops else Fraction(weight))
    for via in nodes:
        for u in nodes:
            for v in nodes:
                table[u][v] = min(table[u][v], table[u][via] + table[via][v])
    return [[None if d == math.inf else d for d in row] for row in table]


def substructures(graph, size, cycles):
    """Try every set of nodes, and for cycles every order of it."""
    joined = {(u, v) for u, v, _ in graph.arcs} | {(v, u) for u, v, _ in graph.arcs}
    counts = np.zeros((len(graph), size - 2), int)
    for k in range(3, size + 1):
        for nodes in combinations(range(len(graph)), k):
            tours = ((nodes[0], *rest) for rest in permutations(nodes[1:]) if rest[0] < rest[-1])
            counts[list(nodes), k - 3] += (
                sum(all((t[i - 1], t[i]) in joined for i in range(k)) for t in tours)
                if cycles
                else joined.issuperset(combinations(nodes, 2))
            )
    return counts
