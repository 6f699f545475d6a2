"""The pairs that a model is tried on, with the rungs of the ladder that separate each."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import numpy as np

from tellapart.graphs import generators
from tellapart.graphs.building import concatenate
from tellapart.graphs.graphset import GraphSet
from tellapart.io.convert import as_graphs
from tellapart.models.comparing import compare_pairs
from tellapart.probing.samples import Sample
from tellapart.runtime.errors import TellapartError
from tellapart.runtime.limits import limits

RUNGS = ("wl", "wl+walks:4", "wl+walks:8", "spd-wl", "rd-wl", "marked-wl", "2-fwl")
_RUNG_WORK = 2e10

_EASY = {
    "path / star": ([(0, 1), (1, 2), (2, 3)], [(0, 1), (0, 2), (0, 3)]),
    "trees with equal degrees": (
        [(0, 1), (1, 2), (2, 3), (3, 4), (1, 5)],
        [(0, 1), (1, 2), (2, 3), (3, 4), (2, 5)],
    ),
    "square / tetrahedron": (
        [(0, 1), (1, 2), (2, 3), (3, 0)],
        [(0, 1), (1, 2), (2, 3), (3, 0), (0, 2), (1, 3)],
    ),
}
"""Pairs that 1-WL separates: at depth 1, at depth 2, and only by counting neighbors."""


class Pair(NamedTuple):
    """Two graphs, and whether each rung separates them."""

    name: str
    first: Sample
    second: Sample
    rungs: Mapping[str, bool]


def built_in_pairs(template: Sample, max_nodes: int) -> list[Pair]:
    """Return the built-in pairs that are small enough, with constant rows of the template."""
    return [
        Pair(name, _dressed(pair[0], template), _dressed(pair[1], template), rungs)
        for name, pair, rungs in _built_in()
        if pair.sizes.max() <= max_nodes
    ]


def placed(samples: list[Sample]) -> list[Pair]:
    """Return a user's consecutive graphs as pairs."""
    rungs = _rungs_of(as_graphs([sample.data() for sample in samples]))
    sides = zip(samples[::2], samples[1::2], rungs, strict=True)
    return [Pair(f"pair {index}", *each) for index, each in enumerate(sides)]


@cache
def _built_in() -> list[tuple[str, GraphSet, dict[str, bool]]]:
    pairs = {name: as_graphs(list(edges), directed=False) for name, edges in _EASY.items()}
    pairs |= {" / ".join(names): pair for names, pair in generators.hard_pairs().items()}
    for skips in ((2, 3), (9, 12)):
        pairs["CSL, skips {} / {}".format(*skips)] = generators.csl(skips=skips, copies=1)
    pairs["CFI over K4"] = generators.BUILT_IN["cfi"]()
    rungs = _rungs_of(concatenate(list(pairs.values())))
    return list(zip(pairs, pairs.values(), rungs, strict=True))


def _rungs_of(graphs: GraphSet) -> list[dict[str, bool]]:
    """Compare each pair on every rung that is defined for the graphs, and takes only seconds."""
    found = {RUNGS[0]: compare_pairs(graphs, RUNGS[0])}
    for rung in RUNGS[1:]:
        with suppress(TellapartError), limits(work=_RUNG_WORK):
            found[rung] = compare_pairs(graphs, rung)
    return [
        {rung: results[pair].distinguished for rung, results in found.items()}
        for pair in range(len(graphs) // 2)
    ]


def _dressed(graph: GraphSet, template: Sample) -> Sample:
    ends = np.stack([graph.arcs.tails(), graph.arcs.indices], dtype=np.int64)
    return template.shaped(graph.num_nodes, ends, None)
