"""What a node program sees: a `Node`, and nothing else."""

from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypeVar

from tellapart.congest.meter import Meter
from tellapart.congest.randomness import Coins, Family
from tellapart.runtime.errors import InputError, require_count

_Output = TypeVar("_Output")

Inbox: TypeAlias = dict[int, str]
Steps: TypeAlias = Generator[Any, Any, _Output]
"""A node program, or a part of one that is used with ``yield from``."""

Sending: TypeAlias = tuple[int, int, int, str, bool]
"""The first arc, the end of the arcs, an arc to skip, the bits, and whether they may queue."""

ANY_PORT, NO_PORT = -1, -2
_EVERYTHING = 2**62


class Wait:
    """What a program yields. `Node.read`, `Node.receive` and `Node.sleep` make these."""

    __slots__ = ("least", "most", "port", "rounds")

    def __init__(self, port: int, least: int, most: int, rounds: int | None) -> None:
        self.port = port
        self.least = least
        self.most = most
        self.rounds = rounds


class WaitForEach(Wait):
    """A wait for equally many bits on each of several ports. `Node.read_each` makes these."""

    __slots__ = ("heard", "ports")

    def __init__(self, ports: Sequence[int], count: int) -> None:
        super().__init__(NO_PORT, count, count, None)
        self.ports = ports
        self.heard: list[str] = []


@dataclass(slots=True)
class Common:
    """What the nodes of one run share with the engine."""

    size: int
    bandwidth: int
    meter: Meter
    coins: Coins
    outbox: list[Sending] = field(default_factory=list)


class Node:
    """One node's view of the network.

    A message is a string of "0" and "1". Bits sent in one round arrive in the next at the
    earliest, in order, and stay at their port until they are read. A bare ``yield`` sleeps until
    there are any, and returns them all as ``{port: bits}``. ``return`` halts with an output.

    Attributes
    ----------
    id
        A number in ``range(size)``: the node's position in the input.
    degree
        The number of ports. They are numbered from 0, and do not say who is at the other end.
    input
        This node's entry of ``inputs``.
    """

    __slots__ = ("_common", "_first", "degree", "id", "input")

    def __init__(self, common: Common, id: int, first: int, degree: int, input: Any) -> None:
        self._common = common
        self._first = first
        self.id = id
        self.degree = degree
        self.input = input

    @property
    def ports(self) -> range:
        """The numbers of the ports."""
        return range(self.degree)

    @property
    def size(self) -> int:
        """The number of nodes in the network."""
        return self._common.size

    @property
    def bandwidth(self) -> int:
        """Width x precision: the bits that an edge carries in each direction in a round."""
        return self._common.bandwidth

    @property
    def round(self) -> int:
        """The number of rounds that are over."""
        return self._common.meter.round

    def send(self, port: int, bits: str) -> None:
        """Send bits in the next round. It is an error if the edge cannot carry them then."""
        arc = self._first + self._port(port)
        self._common.outbox.append((arc, arc + 1, -1, _bits(bits), False))

    def send_all(self, bits: str, skip: int | None = None) -> None:
        """`send` on every port but ``skip``."""
        first = self._first
        skipped = -1 if skip is None else first + self._port(skip)
        self._common.outbox.append((first, first + self.degree, skipped, _bits(bits), False))

    def stream(self, port: int, bits: str) -> None:
        """Queue any number of bits on a port. `bandwidth` of them leave in each round."""
        arc = self._first + self._port(port)
        self._common.outbox.append((arc, arc + 1, -1, _bits(bits), True))

    def stream_all(self, bits: str, skip: int | None = None) -> None:
        """`stream` on every port but ``skip``."""
        first = self._first
        skipped = -1 if skip is None else first + self._port(skip)
        self._common.outbox.append((first, first + self.degree, skipped, _bits(bits), True))

    def read(self, port: int, count: int) -> Wait:
        """Yield this to get exactly the next ``count`` bits of a port, however long they take."""
        count = require_count("count", count)
        return Wait(self._port(port), count, count, None)

    def read_each(self, count: int, ports: Iterable[int] | None = None) -> Wait:
        """Yield this to `read` every port in turn, or the given ones, and get a list."""
        chosen = range(self.degree) if ports is None else [*map(self._port, ports)]
        return WaitForEach(chosen, require_count("count", count))

    def read_some(self, port: int, most: int = _EVERYTHING) -> Wait:
        """Yield this to get the bits of a port as soon as there are any, up to ``most``."""
        return Wait(self._port(port), 1, require_count("most", most, 1), None)

    def receive(self, within: int) -> Wait:
        """Yield this to wait as a bare ``yield`` does, but get ``{}`` after ``within`` rounds."""
        return Wait(ANY_PORT, 1, _EVERYTHING, require_count("within", within))

    def sleep(self, rounds: int = 1) -> Wait:
        """Yield this to let rounds pass. Bits that arrive meanwhile stay at their ports."""
        return Wait(NO_PORT, 0, 0, require_count("rounds", rounds))

    def random_bits(self, count: int, *, public: bool = False) -> int:
        """Return a number of ``count`` random bits. All nodes read the same public string."""
        return self._common.coins.draw(self.id, require_count("count", count), public)

    def random_below(self, limit: int, *, public: bool = False) -> int:
        """Return a uniform number in ``range(limit)``. Rejected draws count as random bits too."""
        return self._common.coins.below(self.id, require_count("limit", limit, 1), public)

    def random_member(self, family: Family[_Output]) -> _Output:
        """Return the member of a `HashFamily` that the next public bits pick."""
        return self._common.coins.member(self.id, family)

    def charge(self, units: int) -> None:
        """Declare local work that the meter cannot see, such as a sort or an array operation."""
        self._common.meter.charge(require_count("units", units))

    def _port(self, port: int) -> int:
        if type(port) is not int or port < 0:
            port = require_count("port", port)
        if port >= self.degree:
            raise InputError(f"node {self.id} has {self.degree} ports, so no port {port}")
        return port


def _bits(bits: str) -> str:
    if type(bits) is not str or bits.encode().translate(None, b"01"):
        raise InputError(
            f"a message is a string of 0 and 1, not {repr(bits)[:40]}: "
            "tellapart.congest.encode(number, bits) makes one"
        )
    return bits


class Program:
    """A node program as a class: override `start` and `receive`, and call `halt` when done.

    Attributes
    ----------
    node
        The `Node` that this instance runs on.
    every_round
        Whether `receive` is also called in rounds that bring nothing.
    """

    every_round = False
    _outputs: tuple[Any, ...] = ()

    def __init__(self, node: Node) -> None:
        self.node = node

    def start(self) -> None:
        """Act before the first round."""

    def receive(self, inbox: Inbox) -> None:
        """Act on the bits that a round brought, by port."""

    def halt(self, output: Any = None) -> None:
        """Stop this node, with an output, once the current call returns."""
        self._outputs = (output,)


NodeProgram: TypeAlias = Callable[[Node], Steps[Any]] | type[Program]


def as_generator(program: NodeProgram) -> Callable[[Node], Steps[Any]]:
    """Return a program of either kind as a generator function."""
    if not callable(program):
        raise InputError(f"a node program is a generator function or a Program, not {program!r}")
    if not isinstance(program, type):
        return program
    if not issubclass(program, Program):
        raise InputError(f"derive {program.__name__} from tellapart.congest.Program")

    def steps(node: Node) -> Steps[Any]:
        state = program(node)
        state.start()
        while not state._outputs:
            state.receive((yield node.receive(1) if state.every_round else None))
        return state._outputs[0]

    return steps
