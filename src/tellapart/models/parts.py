"""The two kinds of part that a `Model` is made of: any number of steps, then a test."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from tellapart.features.costs import Cost
from tellapart.graphs.arcs import Arcs
from tellapart.graphs.building import add_labels
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Labels
from tellapart.refinement.request import Request
from tellapart.refinement.separations import Separation
from tellapart.runtime.arrays import Array, Floats, Indices, Integers, Words
from tellapart.runtime.errors import InputError

Items: TypeAlias = Literal["nodes", "arcs", "neighborhoods", "graphs"]


class Change(IntEnum):
    """What a user must change to get a model's power, from least to most."""

    NOTHING = 0
    NODE_FEATURES = 1
    EDGE_FEATURES = 2
    ARCHITECTURE = 3

    def __str__(self) -> str:
        return self.name.lower().replace("_", " ")


@dataclass(frozen=True)
class CostClass:
    """How time grows with the size of a graph: the degree of a polynomial, or None if #P-hard.

    >>> print(CostClass(1), CostClass(3), CostClass(None), sep="; ")
    linear; polynomial of degree 3; #P-hard in general
    """

    degree: int | None

    def __str__(self) -> str:
        if self.degree is None:
            return "#P-hard in general"
        return "linear" if self.degree == 1 else f"polynomial of degree {self.degree}"


LINEAR, HARD = CostClass(1), CostClass(None)


class Step(ABC):
    """Preprocessing that builds a new graph. `NodeStep`, `EdgeStep` and `GraphStep` make your own.

    Methods take a `GraphSet`. Their ``seed`` draws the primes of exact keys; None takes the pinned
    prime of fingerprints, with which a key depends on one graph alone.

    Attributes
    ----------
    name
        The text form.
    change, cost_class
        What a user must change to apply the step, and how its time grows.
    radius
        An item's value depends only on the subgraph within this many hops. None if unbounded.
    items
        What the rows of `keys` and `values` belong to: nodes, arcs in stored order, or the rows of
        `Neighborhoods`. A step on ``"graphs"`` only builds a graph, and has no values.
    """

    name: str
    change: Change
    cost_class: CostClass
    radius: int | None
    items: Items

    def __repr__(self) -> str:
        return f"<step {self.name}>"

    @abstractmethod
    def estimate(self, graphs: GraphSet) -> Cost:
        """Estimate the operations and bytes of `apply`."""

    def keys(self, graphs: GraphSet, seed: int | None = 0) -> Integers:
        """Return a row of integers for each item, equal wherever the exact values are equal."""
        raise InputError(f"{self.name} builds a graph and has no values of its own: use apply")

    def values(self, graphs: GraphSet) -> Floats | None:
        """Return a row of floats for each item, as input for a network; None if not numbers."""
        return None

    def error(self, graphs: GraphSet) -> float:
        """Bound the chance that seeded keys merge two different values."""
        return 0.0

    def apply(self, graphs: GraphSet, seed: int | None = 0) -> GraphSet:
        """Return the graphs that the step builds. Added nodes follow each graph's own."""
        return with_labels(graphs, Labels.of(self.keys(graphs, seed)), self.items, seed)


def with_labels(graphs: GraphSet, labels: Labels, items: Items, seed: int | None) -> GraphSet:
    """Return the set with more labels on its nodes or arcs."""
    if items == "arcs":
        if seed is None:
            old, labels = graphs.arcs, digested(labels)
            own = digested(old.labels or Labels.default(len(labels)))
            graphs = replace(graphs, arcs=Arcs(old.indptr, old.indices, own, old.weights))
        return add_labels(graphs, arcs=labels)
    if seed is None:
        own = graphs.node_labels or Labels.default(len(labels))
        graphs, labels = replace(graphs, node_labels=digested(own)), digested(labels)
    return add_labels(graphs, nodes=labels)


def digested(labels: Labels) -> Labels:
    """Return the same codes with digests for values.

    Joined labels are rows, and a row's digest would tell a tuple from the same numbers in columns.
    """
    return Labels(labels.codes, (labels.digests().view(np.int64),))


class Colors(NamedTuple):
    """A test's result. The colors are functions, so that a caller pays only for those it needs."""

    nodes: Callable[[], Indices]
    graphs: Callable[[], Indices]
    pairs: Callable[[Array], Indices]
    depth: int
    stable: bool
    error: float = 0.0


class Test(ABC):
    """The message passing of a model. `DistanceTest` and `NodeTest` make your own.

    Attributes
    ----------
    name
        The text form.
    change
        What a user must change to get its power.
    """

    name: str
    change = Change.ARCHITECTURE

    def __repr__(self) -> str:
        return f"<test {self.name}>"

    @abstractmethod
    def estimate(self, graphs: GraphSet, depth: int | None) -> Cost:
        """Estimate the operations and bytes of `colors`."""

    @abstractmethod
    def colors(self, graphs: GraphSet, request: Request) -> Colors:
        """Color the set in one joint color space."""

    @abstractmethod
    def fingerprints(self, graphs: GraphSet, request: Request) -> Words:
        """Hash each graph."""

    @abstractmethod
    def node_fingerprints(self, graphs: GraphSet, request: Request) -> Words:
        """Hash each node at the request's depth."""

    @abstractmethod
    def separations(self, graphs: GraphSet, request: Request) -> "Separations":
        """Compare graphs 2i and 2i + 1."""

    def auxiliary_graph(self, graphs: GraphSet) -> GraphSet:
        """Return graphs on which stable 1-WL gives this test's classes."""
        raise InputError(f"{self.name} has no auxiliary graph: it is no kind of message passing")


class Separations(NamedTuple):
    """The pairs that a test separates, by position, with the reason where it has one."""

    found: dict[int, Separation | None]
    error: float = 0.0
