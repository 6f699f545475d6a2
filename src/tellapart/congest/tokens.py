"""Routing, sorting and ranking of up to L tokens a node (Definitions 6 and 7), as whole runs.

They work on any connected graph, and are fast on an expander. Routes are prepared from the graph
alone; the tokens are known only to the nodes that hold them.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from tellapart.congest.bitstrings import bits_for, encode, split
from tellapart.congest.engine import UNLIMITED, bandwidth_of, run
from tellapart.congest.node import Node, Steps
from tellapart.congest.runs import Run
from tellapart.congest.sorting import rank_keys, sort_keys, sorting_steps
from tellapart.congest.timetables import Duties, Routes, Timetable
from tellapart.congest.topology import as_network
from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.errors import InputError, require_count


def route_tokens(
    graph: Any,
    tokens: Sequence[Sequence[tuple[int, int]]],
    *,
    bits: int,
    width: int,
    precision: int,
    trace: bool = False,
) -> Run:
    """Deliver each node's ``(destination, value)`` tokens, whose values have ``bits`` bits.

    A token carries its destination, and each node has a table of next hops on shortest paths.
    ``outputs`` lists the values that reached each node, in ascending order.

    >>> import networkx as nx
    >>> tokens = [[(2, 7), (2, 5)], [], [(0, 1)]]
    >>> route_tokens(nx.path_graph(3), tokens, bits=3, width=1, precision=5).outputs
    [[1], [], [5, 7]]
    """
    routes = Routes(_checked(graph, tokens, bits), "routing")
    size, id_bits = len(tokens), bits_for(len(tokens))
    goals = [require_count("a destination", goal) for own in tokens for goal, _ in own]
    if max(goals, default=-1) >= size:
        raise InputError(f"a token goes to node {max(goals)}, but there are {size} nodes")
    length = id_bits + bits
    # No hop takes longer than all tokens together, so by this round all have arrived. Waiting
    # for it adds nothing to the cost, which is the last round that carries a bit.
    slot = -(-length // bandwidth_of(width, precision))
    deadline = int(routes.distances.max(initial=0)) * len(goals) * slot

    def program(node: Node) -> Steps[list[int]]:
        waiting, next_port = node.input
        delivered, begun = [], dict.fromkeys(node.ports, "")
        while True:
            for token in waiting:
                if (goal := int(token[:id_bits], 2)) == node.id:
                    delivered.append(int(token[id_bits:], 2))
                else:
                    node.stream(next_port(goal), token)
            if node.round >= deadline:
                return sorted(delivered)
            waiting = []
            for port, piece in (yield node.receive(deadline - node.round)).items():
                text = begun[port] + piece
                whole = len(text) - len(text) % length
                waiting += split(text[:whole], length)
                begun[port] = text[whole:]

    inputs = [
        (
            [encode(goal, id_bits) + encode(value, bits) for goal, value in own],
            partial(routes.next_port, source),
        )
        for source, own in enumerate(tokens)
    ]
    return run(
        routes.graph,
        program,
        width=width,
        precision=precision,
        inputs=inputs,
        trace=trace,
        **UNLIMITED,
    )


def sort_tokens(
    graph: Any,
    keys: Sequence[Sequence[int]],
    *,
    bits: int,
    width: int,
    precision: int,
    trace: bool = False,
) -> Run:
    """Sort keys of ``bits`` bits over the nodes (Lemma 6).

    If no node starts with more than L keys, ``outputs`` has the L least at node 0, the next L at
    node 1, and so on.

    >>> import networkx as nx
    >>> sort_tokens(nx.path_graph(3), [[9, 4], [7], [1, 4]], bits=4, width=1, precision=8).outputs
    [[1, 4], [4, 7], [9]]
    """

    def part(node: Node, duties: Duties, own: list[str]) -> Steps[list[int]]:
        held, _ = yield from sort_keys(node, duties, own)
        return [int(key, 2) for key in held if key[0] == "0"]

    return _with_keys(graph, keys, bits, part, width=width, precision=precision, trace=trace)


def rank_tokens(
    graph: Any,
    keys: Sequence[Sequence[int]],
    *,
    bits: int,
    width: int,
    precision: int,
    trace: bool = False,
) -> Run:
    """Tell each key's first holder how many distinct keys are smaller (Lemma 7).

    >>> import networkx as nx
    >>> rank_tokens(nx.path_graph(3), [[9, 4], [7], [1, 4]], bits=4, width=1, precision=8).outputs
    [[3, 1], [2], [0, 1]]
    """

    def part(node: Node, duties: Duties, own: list[str]) -> Steps[list[int]]:
        ranks = yield from rank_keys(node, duties, own)
        return [rank for rank, key in zip(ranks, own, strict=True) if key[0] == "0"]

    return _with_keys(graph, keys, bits, part, width=width, precision=precision, trace=trace)


def sorting_duties(graph: Any) -> list[Duties]:
    """Return each node's part of the timetable that `sort_keys` and `rank_keys` follow.

    >>> import networkx as nx
    >>> from tellapart import congest
    >>> def by_degree(node):
    ...     return congest.rank_keys(node, node.input, [congest.encode(node.degree, 2)])
    >>> graph = nx.star_graph(3)
    >>> congest.run(graph, by_degree, width=1, precision=2, inputs=sorting_duties(graph)).outputs
    [[1], [0], [0], [0]]
    """
    network = as_network(graph)
    return Timetable(Routes(network, "sorting"), sorting_steps(network.num_nodes)).duties()


def _with_keys(
    graph: Any,
    keys: Sequence[Sequence[int]],
    bits: int,
    part: Callable[[Node, Duties, list[str]], Steps[list[int]]],
    **options: Any,
) -> Run:
    """Run a part on keys that are filled up to equally many, by blanks with a leading 1."""
    network = _checked(graph, keys, bits)
    most, blank = max([1, *map(len, keys)]), "1" * (bits + 1)
    filled = [
        ["0" + encode(key, bits) for key in own] + [blank] * (most - len(own)) for own in keys
    ]
    inputs = list(zip(sorting_duties(network), filled, strict=True))
    return run(network, lambda node: part(node, *node.input), inputs=inputs, **options, **UNLIMITED)


def _checked(graph: Any, tokens: Sequence[object], bits: int) -> GraphSet:
    network = as_network(graph)
    require_count("bits", bits, 1)
    if len(tokens) != network.num_nodes:
        raise InputError(f"give a list of tokens for each of the {network.num_nodes:,} nodes")
    return network
