"""GD-WL, with hops or with resistances."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import partial

import numpy as np

from tellapart import features
from tellapart.features.residues import choose_primes
from tellapart.features.resistances import check_conductors, resistance_bits, resistance_residues
from tellapart.graphs.graphset import GraphSet
from tellapart.models.steps import KEY_ERROR
from tellapart.models.tuple_wl import DenseTest
from tellapart.refinement import auxiliary
from tellapart.refinement.distances import Distances


class DistanceWL(DenseTest):
    """GD-WL."""

    @abstractmethod
    def rule(self, graphs: GraphSet, seed: int | None) -> Distances:
        """Return the distance, with keys that agree across any parts of the set."""

    def auxiliary_graph(self, graphs: GraphSet) -> GraphSet:
        return auxiliary.complete_graph(graphs, self.rule(graphs, 0).keys)


@dataclass(frozen=True, repr=False)
class ShortestPathWL(DistanceWL):
    """``spd-wl``: the distance is the number of hops."""

    name = "spd-wl"

    def rule(self, graphs: GraphSet, seed: int | None) -> Distances:
        return Distances(partial(features.distance_keys, weighted=False))

    def setup_operations(self, graphs: GraphSet) -> float:
        return 2 * float(graphs.sizes @ (np.diff(graphs.arc_offsets) + 4.0 * graphs.sizes))


@dataclass(frozen=True, repr=False)
class ResistanceWL(DistanceWL):
    """``rd-wl``: the distance is the exact effective resistance."""

    name, key_error = "rd-wl", KEY_ERROR

    def rule(self, graphs: GraphSet, seed: int | None) -> Distances:
        check_conductors(graphs)
        # Resistances need to differ only between graphs of one size.
        counts = np.bincount(graphs.sizes)
        pairs = int(np.linalg.norm(counts * np.arange(float(len(counts))) ** 2))
        primes = choose_primes(seed, pairs, resistance_bits(graphs))
        return Distances(partial(resistance_residues, pairs="all", primes=primes))

    def setup_operations(self, graphs: GraphSet) -> float:
        return features.resistance_cost(graphs, "all", keys=True).operations
