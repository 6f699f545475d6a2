"""The tests that pair a node's 1-WL color with something more, such as its subgraph's."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from tellapart.features.costs import Cost
from tellapart.graphs.graphset import GraphSet
from tellapart.models.parts import Colors
from tellapart.models.plain_wl import NodeBasedTest, Search, node_based, wl_cost
from tellapart.refinement import auxiliary
from tellapart.refinement.deep_subgraphs import JointRounds
from tellapart.refinement.engine import refine_graphs
from tellapart.refinement.error_bounds import ERROR_BUDGET
from tellapart.refinement.fingerprints import (
    node_fingerprints,
    pooled,
    stable_hashes,
)
from tellapart.refinement.hashing import hashed
from tellapart.refinement.multisets import combine
from tellapart.refinement.request import Request
from tellapart.refinement.separations import Separation, first_differences
from tellapart.refinement.stability import settled_depth
from tellapart.refinement.subgraph_costs import PLAIN_ROUNDS, subgraph_cost
from tellapart.refinement.subgraph_kernels import DELETED, MARKED
from tellapart.refinement.subgraphs import Subgraphs
from tellapart.runtime.arrays import Array, Indices, Integers, Words

_MOST_RUNS = 4


class PairedTest(NodeBasedTest):
    """A test that colors a node by its 1-WL color together with something more."""

    @abstractmethod
    def node_hashes(self, graphs: GraphSet, request: Request) -> Words:
        """Hash what each node has beyond its 1-WL color."""

    def fingerprints(self, graphs: GraphSet, request: Request) -> Words:
        return pooled(self.node_fingerprints(graphs, request), graphs.node_offsets)

    def node_fingerprints(self, graphs: GraphSet, request: Request) -> Words:
        if request.depth is None:
            plain = stable_hashes(graphs, request.direction)
        else:
            plain = node_fingerprints(graphs, request.depth, request.direction)
        return hashed(plain, *self.node_hashes(graphs, request).T)

    def compared(self, graphs: GraphSet, request: Request) -> tuple[Search, int, float]:
        last = self.colors(graphs, request)

        def compare(depth: int, pairs: Integers) -> Mapping[int, Separation]:
            if depth == last.depth:
                return first_differences(last.nodes(), graphs.node_offsets, pairs, depth)
            part = graphs[(2 * pairs[:, None] + np.arange(2)).ravel()]
            colors = self.colors(part, request._replace(depth=depth)).nodes()
            found = first_differences(colors, part.node_offsets, np.arange(len(pairs)), depth)
            return {pairs.item(index): why for index, why in found.items()}

        return compare, last.depth, last.error


@dataclass(frozen=True, repr=False)
class SubgraphWL(PairedTest):
    """``marked-wl``, ``deleted-wl`` and ``ego-wl:R``."""

    radius: int

    def __post_init__(self) -> None:
        names = {MARKED: "marked-wl", DELETED: "deleted-wl"}
        vars(self).update(name=names.get(self.radius, f"ego-wl:{self.radius}"))

    def estimate(self, graphs: GraphSet, depth: int | None) -> Cost:
        return Cost(*np.add(wl_cost(graphs), subgraph_cost(graphs, self.radius, depth)).tolist())

    def node_hashes(self, graphs: GraphSet, request: Request) -> Words:
        return Subgraphs(graphs, self.radius, request).of_roots().after

    def colors(self, graphs: GraphSet, request: Request) -> Colors:
        history = refine_graphs(graphs, request.depth, request.direction)
        goes_on = request.depth is None or request.depth > PLAIN_ROUNDS
        requests = [request._replace(depth=PLAIN_ROUNDS) if goes_on else request]
        colors, error = history.colors, 1.0
        while True:
            subgraphs = Subgraphs(graphs, self.radius, requests[-1])
            roots = subgraphs.of_roots()
            colors, error = combine(colors, roots.after), error * subgraphs.error(roots)
            if error <= ERROR_BUDGET or len(requests) == _MOST_RUNS:
                break
            # Billions of colors need a second run: classes stay merged only if both runs err.
            requests.append(requests[0]._replace(seed=(request.seed or 0) + len(requests)))
        depth = max(history.depth, settled_depth(roots.rounds, roots.before, roots.after))
        stable = history.stable and roots.rounds.max(initial=-1) != request.depth
        deep = np.where(goes_on & (roots.rounds == PLAIN_ROUNDS), roots.sizes, 0)
        if deep.any():
            joint = JointRounds(subgraphs, deep, request.depth)
            colors = combine(joint.of_roots(colors))
            depth, stable = max(depth, joint.depth), stable and joint.stable
        pairs = partial(self._pair_colors, graphs, requests, colors, deep, request.depth)
        return node_based(graphs, colors, depth, bool(stable))._replace(pairs=pairs, error=error)

    def _pair_colors(
        self,
        graphs: GraphSet,
        requests: list[Request],
        colors: Indices,
        deep: Integers,
        depth: int | None,
        pairs: Array,
    ) -> Indices:
        runs = [Subgraphs(graphs, self.radius, request) for request in requests]
        # An unordered pair is asked for both ways anyway.
        asked = np.concatenate([pairs, pairs[:, ::-1]]) if graphs.directed else pairs
        exact = JointRounds(runs[0], deep, depth).of_pairs(colors, asked)
        found = combine(colors[asked], exact, *(run.of_pairs(asked) for run in runs))
        return combine(*found.reshape(2, len(pairs))) if graphs.directed else found

    def auxiliary_graph(self, graphs: GraphSet) -> GraphSet:
        return auxiliary.subgraph_union(graphs, self.radius)
