"""`plan`: what one WL step needs on a graph, by the bounds alone."""

from collections.abc import Callable, Collection
from dataclasses import asdict, dataclass, field, replace
from fractions import Fraction
from functools import partial
from typing import Any

from tellapart.congest import bounds
from tellapart.congest.bitstrings import bits_for
from tellapart.congest.hashing import hash_values
from tellapart.congest.protocols import PROTOCOLS, Protocol, Request, VirtualEdgesProtocol
from tellapart.congest.simulation import make_request, starting_colors
from tellapart.congest.topology import DisconnectedError, degrees_of, wl_network
from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.errors import InputError, require_choice, require_count

_LARGEST_TIMETABLE = 4096


@dataclass(frozen=True)
class Need:
    """What one protocol needs.

    Attributes
    ----------
    depth
        A bound on its rounds: the `Simulation.bound` of the same arguments, unless ``estimated``.
    random_bits
        The size of its public seeds. A run usually reads more, since some draws are rejected.
    estimated
        Whether the routes of ``virtual-edges`` were estimated, as they are above 4,096 nodes.
    unavailable
        Why the protocol does not apply, in which case the figures are None.
    disconnected
        Whether that reason is a graph of several components.
    """

    protocol: str
    theorem: int
    depth: int | None = None
    num_colors: int | None = None
    random_bits: int | None = None
    failure_probability: float | None = None
    estimated: bool = False
    unavailable: str | None = None
    disconnected: bool = False


@dataclass(frozen=True)
class LowerBound:
    """A bound for the worst graph of a family no larger than the user's, not for the user's own."""

    theorem: int
    resource: str
    least: int
    statement: str


@dataclass(frozen=True)
class Plan:
    """What WL steps need on one graph.

    Attributes
    ----------
    needs
        By protocol name.
    one_layer_bits
        The least width x precision at which one of the protocols, ``hash``, takes one layer for
        each step. ``num_colors`` does not enter: the colors are then the hashes.
    """

    nodes: int
    edges: int
    max_degree: int
    bandwidth: int
    iterations: int
    failure_probability: float
    needs: dict[str, Need]
    one_layer_bits: int
    lower_bounds: list[LowerBound]
    _rounds: dict[str, Callable[[int], int] | None] = field(repr=False, compare=False)

    def depth_at(self, protocol: str, bandwidth: int) -> int | None:
        """Return a protocol's depth at another width x precision; None if it does not apply."""
        require_choice("protocol", protocol, self.needs)
        rounds, bandwidth = self._rounds[protocol], require_count("bandwidth", bandwidth, 1)
        return None if rounds is None else self.iterations * rounds(bandwidth)

    def to_dict(self) -> dict[str, Any]:
        """Return the plan as plain values."""
        values = asdict(replace(self, _rounds={}))
        del values["_rounds"]
        return values


def plan(
    graph: Any,
    *,
    width: int,
    precision: int,
    colors: Collection[int] | None = None,
    seed: int = 0,
    num_colors: int | None = None,
    failure_probability: float | Fraction = 1e-6,
    iterations: int = 1,
    edge_labels: bool = False,
) -> Plan:
    """Return the depth, colors and random bits of each protocol, without simulating any.

    It takes the arguments of `simulate_wl`, and linear time, apart from the routes of
    ``virtual-edges`` on up to 4,096 nodes.

    Examples
    --------
    >>> import networkx as nx
    >>> result = plan(nx.grid_2d_graph(10, 10), width=1, precision=32)
    >>> result.needs["tree"].depth, result.needs["virtual-node"].depth, result.one_layer_bits
    (227, 4, 34)
    """
    network = wl_network(graph, edge_labels)
    start = starting_colors(network, colors)
    request = make_request(
        start, width, precision, iterations, failure_probability, num_colors, seed
    )
    hashes = hash_values(max(len(start), 1), request.step_failure)
    found = {name: _need(kind, network, request) for name, kind in PROTOCOLS.items()}
    return Plan(
        nodes=network.num_nodes,
        edges=network.num_edges,
        max_degree=int(degrees_of(network).max(initial=0)),
        bandwidth=request.bandwidth,
        iterations=request.iterations,
        failure_probability=float(request.failure),
        needs={name: need for name, (need, _) in found.items()},
        one_layer_bits=bits_for(max(hashes, request.colors_in_use)),
        lower_bounds=_lower_bounds(network.num_nodes, network.num_edges, request),
        _rounds={name: rounds for name, (_, rounds) in found.items()},
    )


def _need(
    kind: type[Protocol], graph: GraphSet, request: Request
) -> tuple[Need, Callable[[int], int] | None]:
    """Also return the rounds of one iteration as a function of the bandwidth."""
    try:
        protocol = kind(graph, request)
    except DisconnectedError as error:
        return Need(kind.name, kind.theorem, unavailable=error.problem, disconnected=True), None
    except InputError as error:
        return Need(kind.name, kind.theorem, unavailable=str(error)), None
    rounds: Callable[[int], int] = protocol.step_rounds
    estimated = False
    if isinstance(protocol, VirtualEdgesProtocol) and protocol.size > _LARGEST_TIMETABLE:
        rounds, estimated = partial(protocol.rounds_with, bounds.typical_slots(protocol.size)), True
    need = Need(
        kind.name,
        kind.theorem,
        depth=request.iterations * rounds(request.bandwidth),
        num_colors=protocol.num_colors,
        random_bits=request.iterations * protocol.step_random_bits(),
        failure_probability=float(request.failure) if kind.randomized else 0.0,
        estimated=estimated,
    )
    return need, rounds


def _lower_bounds(nodes: int, edges: int, request: Request) -> list[LowerBound]:
    """Take the largest gadget of each family that has no more nodes and edges than the graph."""
    bandwidth, found = request.bandwidth, []
    colors = max(nodes, 1, request.num_colors or request.colors_in_use)
    family = f"On some graph of at most {nodes:,} nodes and {edges:,} edges"
    depths = {
        2: _hardest_equality(nodes, edges, colors, bandwidth),
        7: bounds.exists_equal_rounds(min(nodes - 2, edges - 1) // 6, colors, bandwidth),
    }
    for theorem, least in depths.items():
        if least > 1:
            statement = (
                f"{family}, any error-free step with {colors:,} colors and no virtual node or "
                f"edge needs depth {least:,} or more (Theorem {theorem})."
            )
            found.append(LowerBound(theorem, "depth", least, statement))
    failure = request.step_failure
    hashes = max(hash_values(max(nodes, 1), failure), colors)
    depth, leaves = bounds.rounds_for(bandwidth, bits_for(hashes)), min(nodes - 2, edges - 1) // 2
    if least := bounds.equality_random_bits(leaves, hashes, depth, bandwidth, failure):
        statement = (
            f"{family}, any step with the depth, colors and risk of hash, and no virtual node or "
            f"edge, needs {least:,} random bits or more (Theorem 6)."
        )
        found.append(LowerBound(6, "random bits", least, statement))
    return found


def _hardest_equality(nodes: int, edges: int, colors: int, bandwidth: int) -> int:
    """Try a few hundred lengths for Theorem 2's gadget, each with as many rows as fit."""
    hardest = 0
    for length in {round((nodes // 4) ** (step / 400)) for step in range(401)}:
        rows = min(nodes // 2 - 2 * length - 1, (edges - 4 * length + 1) // (2 * length + 2))
        if rows > 0:
            hardest = max(hardest, bounds.equality_rounds(length, rows, colors, bandwidth))
    return hardest
