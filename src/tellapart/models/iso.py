"""``iso``: exact isomorphism, as a test."""

from dataclasses import dataclass
from functools import partial
from typing import NoReturn

import numpy as np

from tellapart.features.costs import Cost
from tellapart.graphs.graphset import GraphSet
from tellapart.models.parts import Colors, Separations, Test
from tellapart.models.plain_wl import wl_cost
from tellapart.refinement.canonical import canonical_fingerprints
from tellapart.refinement.engine import refine_graphs
from tellapart.refinement.isomorphism import isomorphism_classes, node_orbits, pair_orbits
from tellapart.refinement.request import Request
from tellapart.runtime.arrays import Words
from tellapart.runtime.errors import InputError


@dataclass(frozen=True, repr=False)
class Isomorphism(Test):
    """``iso``: the bound on every test. Nodes and pairs are colored by their orbits."""

    name = "iso"

    def estimate(self, graphs: GraphSet, depth: int | None) -> Cost:
        plain = wl_cost(graphs)
        return Cost(4 * plain.operations + 5e3 * len(graphs), 4 * plain.memory)

    def colors(self, graphs: GraphSet, request: Request) -> Colors:
        _require_no_depth(request)
        history = graphs.derived(refine_graphs)
        return Colors(
            partial(node_orbits, graphs, history.colors),
            partial(isomorphism_classes, graphs, history.colors),
            partial(pair_orbits, graphs, colors=history.colors),
            history.depth,
            True,
        )

    def fingerprints(self, graphs: GraphSet, request: Request) -> Words:
        _require_no_depth(request)
        return canonical_fingerprints(graphs)

    def node_fingerprints(self, graphs: GraphSet, request: Request) -> NoReturn:
        raise InputError("iso has no node fingerprints: tellapart.refine gives the orbits")

    def separations(self, graphs: GraphSet, request: Request) -> Separations:
        classes = self.colors(graphs, request).graphs()
        return Separations(dict.fromkeys(np.flatnonzero(classes[::2] != classes[1::2]).tolist()))


def _require_no_depth(request: Request) -> None:
    if request.depth is not None:
        raise InputError("iso runs no rounds: leave the depth out")
