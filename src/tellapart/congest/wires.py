"""The directed edges: each is a queue that lets ``bandwidth`` bits through in a round.

Time on a wire is counted in bits: position ``p`` crosses in round ``p // bandwidth + 1``. A queue
has no gaps, so the position after its last bit says when each of its bits arrives. A long message
therefore costs one step of the simulator, not one for each round that it takes.
"""

from array import array
from collections import defaultdict

from tellapart.congest.errors import BandwidthError
from tellapart.congest.node import Inbox, WaitForEach
from tellapart.congest.topology import far_ports
from tellapart.graphs.graphset import GraphSet

_NOTHING = "", 0


class Wires:
    """The bits that are queued, in flight or unread, and the counts of all traffic.

    Attributes
    ----------
    ends
        For each arc, the position after its last bit.
    unread
        By node and port, the bits that the node has not read, whether or not they have arrived,
        and the position after them. They are the sender's own string until a part is added or read.
    changes
        By position, how the number of busy wires changes there.
    log
        If traced, the arc, first position and bits of everything sent.
    """

    def __init__(self, graph: GraphSet, bandwidth: int, trace: bool) -> None:
        self.bandwidth = bandwidth
        self._tails = graph.arcs.tails
        self.firsts: list[int] = graph.arcs.indptr.tolist()
        # Packed, since in a large network every separate int object is a cache miss.
        self.heads = array("i", graph.arcs.indices.tobytes())
        self.ports = array("i", far_ports(graph).tobytes())
        self.ends = [0] * len(self.heads)
        self.sent = [0] * len(self.heads)
        self.unread: list[dict[int, tuple[str | bytearray, int]]] = [{} for _ in self.firsts[1:]]
        self.changes: defaultdict[int, int] = defaultdict(int)
        self.messages = 0
        self.fullest = 0
        self.log: list[tuple[int, int, str]] | None = [] if trace else None

    def queue(self, arc: int, size: int, may_queue: bool, now: int) -> int:
        """Find room for bits behind those on an arc, and return the position after them."""
        base = now * self.bandwidth
        start = max(self.ends[arc], base)
        if not may_queue and start + size - base > self.bandwidth:
            node = int(self._tails()[arc])
            raise BandwidthError(
                node,
                now + 1,
                self.bandwidth,
                f"{start + size - base:,} bits on port {arc - self.firsts[node]} pass the limit of "
                f"{self.bandwidth:,} a round (width x precision): send fewer, or queue them with "
                "node.stream",
            )
        self.count(start, size, 1)
        return start + size

    def count(self, start: int, size: int, arcs: int) -> None:
        """Meter ``size`` bits from a position on, on so many arcs."""
        bandwidth, end = self.bandwidth, start + size
        self.changes[start] += arcs
        self.changes[end] -= arcs
        self.messages += arcs * (-start // bandwidth - -end // bandwidth)  # Rounds newly in use.
        if self.fullest < bandwidth:
            self.fullest = max(self.fullest, min(bandwidth, size + start % bandwidth))

    def append(self, node: int, port: int, bits: str, end: int) -> None:
        """Put bits behind those that are unread at a port."""
        held = self.unread[node][port][0]
        if isinstance(held, str):
            held = bytearray(held, "ascii")
        held += bits.encode()
        self.unread[node][port] = held, end

    def arrival(self, node: int, port: int, count: int) -> int | None:
        """Return the round by which ``count`` unread bits are at a port; None if not yet sent."""
        held, end = self.unread[node].get(port, _NOTHING)
        return -((len(held) - count - end) // self.bandwidth) if len(held) >= count else None

    def take(self, node: int, port: int, least: int, most: int, now: int) -> str:
        """Remove and return up to ``most`` unread bits of a port, if ``least`` have arrived."""
        unread = self.unread[node]
        held, end = unread[port]
        count = size = len(held)
        if (late := end - now * self.bandwidth) > 0:
            count -= late
        if count < least:
            return ""
        if count == size <= most:
            del unread[port]
            return held if isinstance(held, str) else held.decode()
        if isinstance(held, str):
            held = bytearray(held, "ascii")
            unread[port] = held, end
        bits = held[: count if count < most else most].decode()
        del held[: len(bits)]
        return bits

    def take_each(self, node: int, wait: WaitForEach, now: int) -> bool:
        """Go on reading ports. Return whether all are read, or else make it wait for the next."""
        unread, heard, ports, count = self.unread[node], wait.heard, wait.ports, wait.least
        arrived = now * self.bandwidth
        for index in range(len(heard), len(ports)):
            port = ports[index]
            held, end = unread.get(port, _NOTHING)
            if type(held) is str and len(held) == count and end <= arrived:  # The usual case.
                del unread[port]
                heard.append(held)
            elif held and (bits := self.take(node, port, count, count, now)):
                heard.append(bits)
            else:
                wait.port = port
                return False
        return True

    def take_all(self, node: int, inbox: Inbox, now: int) -> Inbox:
        """Add all bits that have arrived at a node to an inbox, and put it in order of ports."""
        for port, (held, _) in list(self.unread[node].items()):
            if bits := self.take(node, port, 1, len(held), now):
                inbox[port] = inbox.get(port, "") + bits
        return dict(sorted(inbox.items())) if len(inbox) > 1 else inbox
