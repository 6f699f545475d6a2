"""`run`: a node program on a graph, under the rules of RL-CONGEST."""

import gc
from collections.abc import Collection, Iterator, Mapping, Set
from contextlib import contextmanager
from itertools import repeat
from numbers import Real
from types import GeneratorType
from typing import Any

import numpy as np

from tellapart.congest.meter import Budget, Meter, work_allowed
from tellapart.congest.node import Common, Node, NodeProgram, Steps, as_generator
from tellapart.congest.randomness import Coins
from tellapart.congest.runs import Run
from tellapart.congest.scheduler import Scheduler
from tellapart.congest.topology import as_network, degrees_of
from tellapart.congest.wires import Wires
from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.arrays import frozen
from tellapart.runtime.errors import InputError, require_count
from tellapart.runtime.limits import require_memory

UNLIMITED: Mapping[str, Any] = {"max_rounds": 2**62, "max_seconds": None, "count_lines": False}
"""Options of `run` for this package's own programs, which halt and declare their work."""

_NODE_BYTES, _ARC_BYTES = 1000, 300
_LEAST_ROUND_LIMIT = 10_000
_MAX_BANDWIDTH = 2**31


def run(
    graph: Any,
    program: NodeProgram,
    *,
    width: int,
    precision: int,
    inputs: Collection[Any] | None = None,
    seed: int = 0,
    budget: Budget | None = None,
    count_lines: bool | None = None,
    max_rounds: int | None = None,
    max_seconds: float | None = 10,
    trace: bool = False,
) -> Run:
    """Run one copy of a program on each node, in synchronous rounds, until all have halted.

    In each round, each directed edge carries at most ``width * precision`` bits. The simulation is
    exact to the bit and depends only on ``seed``. Its time follows the messages sent and the
    nodes that they wake: sleeping nodes and silent rounds are free.

    Parameters
    ----------
    graph
        A simple undirected graph. The graphs of a set form one network.
    program
        A generator function of a `Node`, or a subclass of `Program`.
    width, precision
        The words in a message, and the bits in a word.
    inputs
        One value for each node, in node order, which the node finds in ``node.input``.
    seed
        The seed of the public and private random bits.
    budget
        The most local work of one node in one round: a number, a function of the number of nodes,
        or text such as ``"n^2"`` or ``"4 n log n"``.
    count_lines
        Whether each line of Python that a program runs is a unit of work, beside one for each
        turn and those given to `Node.charge`. This is slower. By default, if there is a budget.
    max_rounds
        When to give up. By default, 10,000 or four times the nodes and edges, whichever is more.
    max_seconds
        The processor time after which one node's turn counts as endless; None for no limit.
    trace
        Whether to keep every message.

    Raises
    ------
    BandwidthError, BudgetError, DeadlockError, NonHaltingError
        Each names the node, the round and the limit.

    Examples
    --------
    >>> import networkx as nx
    >>> def distance(node):
    ...     if node.id != 0:
    ...         yield
    ...     node.send_all("1")
    ...     return node.round
    >>> result = run(nx.path_graph(4), distance, width=1, precision=1)
    >>> result.outputs, result.rounds, result.total_bits, result.cut_bits([0, 1])
    ([0, 1, 2, 3], 4, 6, 2)
    """
    network = as_network(graph)
    size, bandwidth = network.num_nodes, bandwidth_of(width, precision)
    if max_rounds is None:
        max_rounds = max(_LEAST_ROUND_LIMIT, 4 * (size + network.num_edges))
    max_rounds = require_count("max_rounds", max_rounds)
    if max_seconds is not None and not (isinstance(max_seconds, Real) and 0 < max_seconds < 1e9):
        raise InputError(f"max_seconds must be a positive number or None, not {max_seconds!r}")
    require_network_memory(size, len(network.arcs))
    meter, coins = Meter(work_allowed(budget, size)), Coins(require_count("seed", seed))
    common = Common(size, bandwidth, meter, coins)
    with _collecting_rarely():
        wires = Wires(network, bandwidth, trace)
        programs = _start(network, program, common, wires.firsts, inputs)
        if count_lines or (count_lines is None and budget is not None):
            programs = list(map(meter.counting_lines, programs))
        scheduler = Scheduler(common, wires, programs)
        with meter.watching(max_seconds):
            scheduler.run(max_rounds)
    arc_bits = frozen(np.array(wires.sent, np.int64))
    return Run(
        outputs=scheduler.outputs,
        rounds=-(-max(wires.ends, default=0) // bandwidth),
        bandwidth=bandwidth,
        max_edge_bits=wires.fullest,
        messages=wires.messages,
        total_bits=int(arc_bits.sum()),
        public_random_bits=coins.public_bits,
        private_random_bits=coins.private_bits,
        max_work=scheduler.max_work,
        work=frozen(np.array(scheduler.work, np.int64)),
        halted=frozen(np.array(scheduler.halted, np.int64)),
        arc_bits=arc_bits,
        graph=network,
        _changes=wires.changes,
        _log=wires.log,
    )


def bandwidth_of(width: int, precision: int) -> int:
    """Return the bits that an edge carries in a round."""
    bandwidth = require_count("width", width, 1) * require_count("precision", precision, 1)
    if bandwidth > _MAX_BANDWIDTH:
        raise InputError(f"width x precision must be at most 2^31 bits, not {bandwidth:,}")
    return bandwidth


def require_network_memory(nodes: int, arcs: int, held: float = 0) -> None:
    """Refuse a network that would not fit, whose nodes hold that many more bytes together."""
    require_memory(
        _NODE_BYTES * nodes + _ARC_BYTES * arcs + held,
        f"simulating {nodes:,} nodes and {arcs // 2:,} edges",
        "use a smaller graph, or the planner",
    )


def one_per_node(name: str, given: Collection[Any], size: int) -> Collection[Any]:
    """Return values in node order, or refuse them."""
    # Copies, since a row of an array is a view that leads to every other node's value.
    values = given.tolist() if hasattr(given, "tolist") else given
    if (
        isinstance(values, Mapping | Set)
        or not isinstance(values, Collection)
        or len(values) != size
    ):
        raise InputError(f"{name} must list one value for each of the {size:,} nodes, in order")
    return values


def _start(
    network: GraphSet,
    program: NodeProgram,
    common: Common,
    firsts: list[int],
    inputs: Collection[Any] | None,
) -> list[Steps[Any]]:
    size = network.num_nodes
    values = repeat(None) if inputs is None else one_per_node("inputs", inputs, size)
    nodes = map(Node, repeat(common), range(size), firsts, degrees_of(network).tolist(), values)
    started = list(map(as_generator(program), nodes))
    if not {GeneratorType}.issuperset(map(type, started)):
        raise InputError("a node program must be a generator function: it needs a 'yield'")
    return started


@contextmanager
def _collecting_rarely() -> Iterator[None]:
    """Keep the cycle collector from walking all the live nodes again and again."""
    thresholds = gc.get_threshold()
    if thresholds[0]:
        gc.set_threshold(max(thresholds[0], 1_000_000), *thresholds[1:])
    try:
        yield
    finally:
        if thresholds[0] < 1_000_000:  # Otherwise it is the setting of a run on another thread.
            gc.set_threshold(*thresholds)
