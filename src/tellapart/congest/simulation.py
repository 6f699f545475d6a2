"""`simulate_wl`: WL steps, run bit by bit through the engine."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise
from typing import Any

import numpy as np

from tellapart.congest.engine import UNLIMITED, bandwidth_of, one_per_node, run
from tellapart.congest.hashing import as_probability
from tellapart.congest.meter import Budget
from tellapart.congest.node import NodeProgram
from tellapart.congest.protocols import PROTOCOLS, Request
from tellapart.congest.relation import satisfies_wl
from tellapart.congest.runs import Run
from tellapart.congest.topology import renumbered, wl_network
from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.arrays import Array, frozen
from tellapart.runtime.errors import InputError, require_choice, require_count

_MAX_COLOR_BITS = 512


@dataclass(frozen=True, eq=False)
class Simulation:
    """The colors that a protocol computed, and what that cost.

    Attributes
    ----------
    rounds, bound
        The measured depth, and the protocol's bound on it (None for a program of your own).
    max_edge_bits, random_bits
        The most bits on one directed edge in one round, and the random bits that were read.
    num_colors
        C: all colors lie in ``range(num_colors)``.
    failure_probability
        A bound on the chance that different types got one color: 0 for an error-free protocol,
        and None for a program of your own. Equal types always get equal colors.
    preprocessing
        Counts of what was prepared before the first round: virtual nodes, edges and route slots.
    history
        The colors before the first iteration and after each, one row for each. They are int64,
        or Python integers if C passes 2^63.
    run
        Every other measurement. Its graph includes the virtual nodes and edges.
    graph
        The input, with edge labels only if they counted.
    """

    protocol: str
    rounds: int
    bound: int | None
    max_edge_bits: int
    random_bits: int
    num_colors: int
    failure_probability: float | None
    preprocessing: Mapping[str, int]
    history: Array = field(repr=False)
    run: Run = field(repr=False)
    graph: GraphSet = field(repr=False)

    @property
    def colors(self) -> Array:
        """The color of each node after the last iteration."""
        last: Array = self.history[-1]
        return last

    def check(self) -> bool:
        """Return whether every iteration satisfies the WL relation."""
        return all(
            satisfies_wl(self.graph, *step, edge_labels=True) for step in pairwise(self.history)
        )


def simulate_wl(
    graph: Any,
    protocol: str | NodeProgram,
    *,
    width: int,
    precision: int,
    colors: Collection[int] | None = None,
    seed: int = 0,
    num_colors: int | None = None,
    failure_probability: float | Fraction = 1e-6,
    iterations: int = 1,
    edge_labels: bool = False,
    budget: Budget | None = None,
    trace: bool = False,
) -> Simulation:
    """Compute WL steps by messages of at most ``width * precision`` bits, and count the rounds.

    Two nodes get one color exactly when they had one color and equal multisets of neighbors'
    colors. Every bit passes through `run`, and no node sees more than its own ports. The protocols
    use node ids, so they show what a network can compute, not what an equivariant one learns.

    Parameters
    ----------
    graph
        A simple undirected graph. The graphs of a set form one network.
    protocol
        Error-free: ``"tree"`` (Theorem 1), ``"virtual-node"`` (9), ``"virtual-edges"`` (10).
        Randomized: ``"biased-hash"`` (3), ``"hash"`` (4), ``"hash-rank"`` (5). ``"tree"`` and
        ``"hash-rank"`` need a connected graph. Or a node program of your own, which finds its
        color in ``node.input`` and returns the new one.
    width, precision
        The words in a message, and the bits in a word.
    colors
        A whole number for each node. By default the node labels, numbered from 0.
    seed
        The seed of the public random bits and of the virtual edges.
    num_colors
        C, which is at least the number of nodes. By default, the least that the protocol allows.
    failure_probability
        What a randomized protocol may risk, over all iterations together.
    iterations
        The number of WL steps, all in one run.
    edge_labels
        Whether a neighbor's color counts together with its edge's label, as in `tellapart.refine`.
        The paper's WL relation has no edge labels.
    budget, trace
        As in `run`.

    Examples
    --------
    >>> import networkx as nx
    >>> result = simulate_wl(nx.path_graph(5), "tree", width=1, precision=8)
    >>> result.colors.tolist(), result.rounds, result.bound
    ([0, 2, 2, 2, 0], 17, 24)
    """
    network = wl_network(graph, edge_labels)
    start = starting_colors(network, colors)
    request = make_request(
        start, width, precision, iterations, failure_probability, num_colors, seed
    )
    options: dict[str, Any] = {"seed": seed, "budget": budget, "trace": trace}
    options |= {"width": width, "precision": precision}
    if callable(protocol):
        return _simulate_own(network, protocol, start, request, options)
    require_choice("protocol", protocol, PROTOCOLS)
    chosen = PROTOCOLS[protocol](network, request)
    prepared = chosen.prepare(start)
    result = run(prepared.graph, prepared.program, inputs=prepared.inputs, **options, **UNLIMITED)
    steps = [[own[step] for own in result.outputs[: len(start)]] for step in range(iterations)]
    return Simulation(
        protocol=chosen.name,
        rounds=result.rounds,
        bound=iterations * chosen.step_rounds(request.bandwidth),
        max_edge_bits=result.max_edge_bits,
        random_bits=result.random_bits,
        num_colors=chosen.num_colors,
        failure_probability=float(request.failure) if chosen.randomized else 0.0,
        preprocessing=prepared.added,
        history=_table([start, *steps], chosen.num_colors),
        run=result,
        graph=network,
    )


def starting_colors(graph: GraphSet, colors: Collection[int] | None) -> list[int]:
    """Return the given colors as integers, or else number the graph's node labels."""
    if colors is not None:
        given = one_per_node("colors", colors, graph.num_nodes)
        return [require_count("a color", color) for color in given]
    if graph.node_labels is None:
        return [0] * graph.num_nodes
    numbered: list[int] = renumbered(graph.node_labels.codes).tolist()
    return numbered


def make_request(
    colors: list[int],
    width: int,
    precision: int,
    iterations: int,
    failure_probability: float | Fraction,
    num_colors: int | None,
    seed: int,
) -> Request:
    """Check the arguments that `simulate_wl` and `plan` share."""
    request = Request(
        bandwidth=bandwidth_of(width, precision),
        iterations=require_count("iterations", iterations, 1),
        failure=as_probability(failure_probability),
        num_colors=None if num_colors is None else require_count("num_colors", num_colors, 1),
        colors_in_use=max(colors, default=0) + 1,
        seed=require_count("seed", seed),
    )
    if max(request.colors_in_use, request.num_colors or 0) > 2**_MAX_COLOR_BITS:
        raise InputError(f"colors may have at most {_MAX_COLOR_BITS} bits: renumber them")
    return request


def _simulate_own(
    graph: GraphSet,
    program: NodeProgram,
    start: list[int],
    request: Request,
    options: dict[str, Any],
) -> Simulation:
    if request.iterations != 1 or graph.arcs.labels is not None:
        raise InputError("a program of your own takes neither iterations nor edge_labels")
    result = run(graph, program, inputs=start, **options)
    after = [require_count("the color that a node returns", color) for color in result.outputs]
    least = max(len(start), request.colors_in_use, max(after, default=0) + 1)
    if request.num_colors is not None and request.num_colors < least:
        raise InputError(f"this run used {least:,} colors, more than {request.num_colors:,}")
    return Simulation(
        protocol=getattr(program, "__name__", "program"),
        rounds=result.rounds,
        bound=None,
        max_edge_bits=result.max_edge_bits,
        random_bits=result.random_bits,
        num_colors=request.num_colors or least,
        failure_probability=None,
        preprocessing={},
        history=_table([start, after], least),
        run=result,
        graph=graph,
    )


def _table(rows: list[list[int]], num_colors: int) -> Array:
    return frozen(np.array(rows, np.int64 if num_colors <= 2**63 else object))
