"""The upper bounds of the CONGEST paper's Table 1, and its Theorems 9 and 10, as measured."""

import math
from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from tellapart.congest.bitstrings import bits_for
from tellapart.congest.protocols import PROTOCOLS
from tellapart.congest.simulation import Simulation, simulate_wl
from tellapart.congest.topology import degrees_of, network_of
from tellapart.experiments import Options, Result, Row, Table
from tellapart.features.paths import distances
from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.progress import Progress

_QUICK_SIZES, _FULL_SIZES = (32, 64, 128, 256), (64, 256, 1024, 2048)
_WIDTH = 5
"""Words of log2 n bits in a message: enough for one layer of both hash protocols."""


class _Figure(NamedTuple):
    """A measured quantity, and the published order of growth with its value."""

    quantity: str
    measured: int
    order: str
    value: float


def run(options: Options) -> Result:
    """Run each protocol on growing graphs, and divide what it took by the published order."""
    sizes = _FULL_SIZES if options.full else _QUICK_SIZES
    ratios: defaultdict[tuple[str, str], list[tuple[int, float]]] = defaultdict(list)
    depths: defaultdict[str, list[Row]] = defaultdict(list)
    with Progress("Simulating", len(sizes) * len(PROTOCOLS)) as progress:
        for size in sizes:
            generator = np.random.default_rng([options.seed, size])
            graph, colors = _graph(size, generator), generator.integers(0, 4, size)
            diameter = int(np.max(distances(graph)))
            for name, protocol in PROTOCOLS.items():
                result = simulate_wl(
                    graph,
                    name,
                    width=_WIDTH,
                    precision=bits_for(size),
                    colors=colors,
                    seed=options.seed,
                    failure_probability=Fraction(1, size),
                )
                label = f"{name} (Theorem {protocol.theorem})"
                for figure in _figures(result, diameter):
                    point = figure.measured, figure.measured / figure.value
                    ratios[f"{label}: {figure.quantity}", figure.order].append(point)
                details = {"n": size, "m": graph.num_edges, "D": diameter, "bound": result.bound}
                verdict = "holds" if result.check() else "fails"
                depths[name].append(Row(label, result.rounds, None, details | {"WL": verdict}))
                progress.advance()
    summary = [
        Row(
            label,
            ", ".join(f"{measured:,}" for measured, _ in points),
            order,
            {"measured / published": ", ".join(f"{ratio:.2f}" for _, ratio in points)},
        )
        for (label, order), points in ratios.items()
    ]
    return Result(
        "What one WL step costs: the upper bounds of the CONGEST paper's Table 1",
        {
            "n": ", ".join(map(str, sizes)),
            "width": _WIDTH,
            "precision": "log2 n",
            "failure probability": "1/n",
            "seed": options.seed,
        },
        [
            Table("Depth d, bits wp on an edge and random bits R, for each n", summary),
            Table(
                "Rounds beside the explicit bound", [r for rows in depths.values() for r in rows]
            ),
        ],
        [
            "A ratio that levels off or falls as n grows agrees with the published order.",
            "R counts the bits that were read, so it varies with the draws that were rejected.",
            "The graphs are random, with about n^1.5 edges. Node 0 hangs by one edge, which is the "
            "worst case for a protocol that gathers there.",
            "Theorems 9 and 10 are not in Table 1. The routing of virtual-edges is not the "
            "paper's, so its ratio is to log^2 n layers of about log n slots.",
        ],
    )


def _graph(size: int, generator: np.random.Generator) -> GraphSet:
    """A path through all nodes keeps the graph connected."""
    tails, heads = generator.integers(1, size, (2, round(size**1.5)))
    path = np.arange(size)
    return network_of(size, np.append(tails, path[:-1]), np.append(heads, path[1:]))


def _figures(result: Simulation, diameter: int) -> Iterator[_Figure]:
    graph, log = result.graph, math.log2(result.graph.num_nodes)
    words = log / result.run.bandwidth
    largest_type = int(degrees_of(graph).max()) * words
    orders = {
        "tree": ("O(D + m log n / wp)", diameter + graph.num_edges * words),
        "hash-rank": ("O(D + n log n / wp)", diameter + graph.num_nodes * words),
        "virtual-node": ("O(Δ log n / wp)", largest_type),
        "virtual-edges": ("not claimed; Δ log^4 n / wp", largest_type * log**3),
    }
    yield _Figure("d", result.rounds, *orders.get(result.protocol, ("1", 1)))
    if result.protocol not in orders:
        yield _Figure("wp", result.max_edge_bits, "O(log n)", log)
    if result.protocol == "biased-hash":
        yield _Figure("R", result.random_bits, "O(log^2 n)", log**2)
    elif result.random_bits:
        yield _Figure("R", result.random_bits, "Θ(log n)", log)
