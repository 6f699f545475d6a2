"""Features of one graph in unbounded rationals, for the rare case that nothing faster is exact."""

import heapq
from collections import defaultdict
from fractions import Fraction

from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.limits import require_work

_OPERATION = 3000  # Nanoseconds for a step on short fractions.
_ADVICE = "round the weights to fewer digits"

Rows = list[dict[int, Fraction]]


def _arcs(graph: GraphSet) -> list[tuple[int, int, Fraction]]:
    arcs = graph.arcs
    weights = [1] * len(arcs) if arcs.weights is None else arcs.weights.tolist()
    ends = arcs.tails().tolist(), arcs.indices.tolist()
    return list(zip(*ends, map(Fraction, weights), strict=True))


def _rows(graph: GraphSet, loops: bool) -> Rows:
    rows: Rows = [defaultdict(Fraction) for _ in range(graph.num_nodes)]
    for tail, head, weight in _arcs(graph):
        if weight and (loops or tail != head):
            rows[tail][head] += weight
    return rows


def return_probabilities(graph: GraphSet, length: int) -> list[list[Fraction]]:
    """Return the chance that a random walk is back at its node after each number of steps."""
    work = _OPERATION * graph.num_nodes * len(graph.arcs) * length
    require_work(work, "return probabilities in rationals", _ADVICE)
    rows = _rows(graph, loops=True)
    degrees = [sum(row.values()) for row in rows]
    table = []
    for source in range(graph.num_nodes):
        chances, returns = {source: Fraction(1)}, [Fraction(1)]
        for _ in range(length):
            following: dict[int, Fraction] = defaultdict(Fraction)
            for node, chance in chances.items():
                for other, weight in rows[node].items():
                    following[other] += chance * weight / degrees[node]
            chances = following
            returns.append(chances.get(source, Fraction(0)))
        table.append(returns)
    return table


def resistances(graph: GraphSet) -> Rows:
    """Return each node's resistance to the nodes of its component, as `resistance_kernels` does."""
    require_work(_OPERATION * float(graph.num_nodes) ** 3, "resistance in rationals", _ADVICE)
    rows = _rows(graph, loops=False)
    for node, row in enumerate(rows):
        degree = sum(row.values())
        for one, conductance in row.items():
            del rows[one][node]
            for other in row.keys() - {one}:
                rows[one][other] += conductance * row[other] / degree
    table: Rows = [{node: Fraction(0)} for node in range(len(rows))]
    for node, row in reversed(list(enumerate(rows))):
        if row:
            degree = sum(row.values(), Fraction(0))
            means = {
                other: sum(conductance * table[one][other] for one, conductance in row.items())
                / degree
                for other in table[next(iter(row))]
            }
            shift = (1 - sum(row[one] * means[one] for one in row) / Fraction(2)) / degree
            for other, mean in means.items():
                table[node][other] = table[other][node] = mean + shift
    return table


def scaled_distances(graph: GraphSet, sources: list[int], bits: int) -> list[dict[int, int]]:
    """Return the distances from each source, times ``2^bits``, which must make them whole."""
    work = _OPERATION / 10 * len(sources) * len(graph.arcs)
    require_work(work, "shortest paths in unbounded integers", _ADVICE)
    lengths: list[list[tuple[int, int]]] = [[] for _ in range(graph.num_nodes)]
    for tail, head, weight in _arcs(graph):
        lengths[tail].append((head, int(weight * 2**bits)))
    table = []
    for source in sources:
        settled: dict[int, int] = {}
        heap = [(0, source)]
        while heap:
            distance, node = heapq.heappop(heap)
            if node not in settled:
                settled[node] = distance
                for other, length in lengths[node]:
                    if other not in settled:
                        heapq.heappush(heap, (distance + length, other))
        table.append(settled)
    return table
