"""The scikit-learn transformers, beside GraKeL."""

from functools import cache

import grakel
import numpy as np

from benchmarks.sweep.cases import Beside, Case
from benchmarks.sweep.shapes import SETS, shapes_but
from tellapart.sklearn import WLKernel, WLVectorizer


@cache
def for_grakel(given):
    """Lists of neighbors, and labels. GraKeL needs every node to have one."""
    return [
        [{u: list(row) for u, row in graph.adjacency()}, dict(graph.nodes("x", default=1))]
        for graph in given.networkx
    ]


def subtrees():
    return grakel.WeisfeilerLehman(n_iter=3)


@cache
def fitted(given, kind):
    if kind is subtrees:
        return subtrees().fit(for_grakel(given))
    return kind(node_attr=given.node_attr).fit(given.networkx)


def peer(call, agree=np.array_equal, size=None):
    return Beside("GraKeL", call, faster=2, agree=agree, size=size)


def entries(given):
    return given.size + len(given.sizes) ** 2


UNDIRECTED = shapes_but("directed")  # GraKeL sees only the arcs that leave a node.
GRAM = peer(lambda s: subtrees().fit_transform(for_grakel(s)))
ROW = peer(lambda s: fitted(s, subtrees).transform(for_grakel(s)[:1]))
FIT = peer(lambda s: subtrees().fit(for_grakel(s)), None)
VECTORIZER, KERNEL = "sklearn.WLVectorizer", "sklearn.WLKernel"

CASES = [
    Case(
        "`WLVectorizer.fit_transform`",
        VECTORIZER,
        lambda s: WLVectorizer().fit_transform(s.graphs()),
        FIT,
        size=200_000,
    ),
    Case(
        "`WLVectorizer.fit`, from networkx",
        VECTORIZER,
        lambda s: WLVectorizer(node_attr=s.node_attr).fit(s.networkx),
        FIT,
        size=100_000,
    ),
    Case(
        "`WLVectorizer.transform`",
        VECTORIZER,
        lambda s: fitted(s, WLVectorizer).transform(s.graphs()),
        FIT,
        size=100_000,
    ),
    Case(
        "`WLVectorizer`, hashed",
        VECTORIZER,
        lambda s: WLVectorizer(n_features=2**20).transform(s.graphs()),
        FIT,
        size=100_000,
    ),
    Case(
        "`WLVectorizer.trace`, ten features",
        VECTORIZER,
        lambda s: (v := fitted(s, WLVectorizer)).trace(
            s.graphs(), np.linspace(0, len(v.vocabulary_) - 1, 10, dtype=int)
        ),
        Beside("`transform`", lambda s: fitted(s, WLVectorizer).transform(s.graphs()), within=100),
        size=100_000,
    ),
    Case(
        "`WLKernel.fit_transform`, from networkx",
        KERNEL,
        lambda s: WLKernel(node_attr=s.node_attr).fit_transform(s.networkx),
        GRAM,
        entries,
        50_000,
        UNDIRECTED,
    ),
    Case(
        "`WLKernel.fit_transform`, from GraKeL's input",
        KERNEL,
        lambda s: WLKernel().fit_transform(for_grakel(s)),
        GRAM,
        entries,
        50_000,
        UNDIRECTED,
    ),
    Case(
        "`WLKernel.transform`, one networkx graph",
        KERNEL,
        lambda s: fitted(s, WLKernel).transform(s.networkx[:1]),
        ROW,
        size=100_000,
        shapes=UNDIRECTED,
    ),
    Case(
        "`WLKernel`, optimal assignment",
        KERNEL,
        lambda s: WLKernel(kind="optimal-assignment").fit_transform(s.graphs()),
        peer(
            lambda s: grakel.WeisfeilerLehmanOptimalAssignment(n_iter=3).fit_transform(
                for_grakel(s)
            ),
            size=2_000,
        ),
        entries,
        50_000,
        SETS,
    ),
]
