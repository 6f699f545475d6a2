"""The directed edges: each is a queue that lets ``bandwidth`` bits through in a round.

Time on a wire is counted in bits: position ``p`` crosses in round ``p // bandwidth + 1``. A queue
has no gaps, so the position after its last bit says when each of its bits arrives. A long message
therefore costs one step of the simulator, not one for each round that it takes.
"""

from array import array
from collections import defaultdict

from tellapart.congest.errors import BandwidthError
from tellapart.congest.node import Inbox
from tellapart.congest.topology import far_ports
from tellapart.graphs.graphset import GraphSet


class Wires:
    """The bits that are queued, in flight or unread, and the counts of all traffic.

    Attributes
    ----------
    ends
        For each arc, the position after its last bit.
    unread
        By node and port, the bits that the node has not read, whether or not they have arrived.
    changes
        By position, how the number of busy wires changes there.
    log
        If traced, the arc, first position and bits of everything sent.
    """

    def __init__(self, graph: GraphSet, bandwidth: int, trace: bool) -> None:
        self.bandwidth = bandwidth
        self.firsts: list[int] = graph.arcs.indptr.tolist()
        # Packed, since in a large network every separate int object is a cache miss.
        self.heads = array("i", graph.arcs.indices.tobytes())
        ports = far_ports(graph)
        self.ports = array("i", ports.tobytes())
        self._backs = array("i", (graph.arcs.indptr[graph.arcs.indices] + ports).tobytes())
        self.ends = [0] * len(self.heads)
        self.sent = [0] * len(self.heads)
        self.unread: dict[int, dict[int, bytearray]] = {}
        self.changes: defaultdict[int, int] = defaultdict(int)
        self.messages = 0
        self.fullest = 0
        self.log: list[tuple[int, int, str]] | None = [] if trace else None

    def carry(self, arc: int, bits: str, may_queue: bool, now: int) -> None:
        """Put bits on an arc, behind those already there, after ``now`` rounds."""
        bandwidth = self.bandwidth
        base, start = now * bandwidth, self.ends[arc]
        if start < base:
            start = base
        self.ends[arc] = end = start + len(bits)
        if not may_queue and end - base > bandwidth:
            raise self._oversize(arc, now, end - base)
        self.sent[arc] += len(bits)
        self.changes[start] += 1
        self.changes[end] -= 1
        self.messages += -start // bandwidth - -end // bandwidth  # The rounds newly in use.
        if self.fullest < bandwidth:
            self.fullest = max(self.fullest, min(bandwidth, end - start + start % bandwidth))
        if self.log is not None:
            self.log.append((arc, start, bits))

    def hold(self, node: int, port: int, bits: str) -> None:
        """Keep bits at a port until they are read."""
        if node not in self.unread:
            self.unread[node] = {port: bytearray(bits, "ascii")}
        elif port in (buffers := self.unread[node]):
            buffers[port] += bits.encode()
        else:
            buffers[port] = bytearray(bits, "ascii")

    def arrival(self, node: int, port: int, count: int) -> int | None:
        """Return the round by which ``count`` unread bits are at a port; None if not yet sent."""
        buffer = self.unread[node].get(port) if node in self.unread else None
        if buffer is None or len(buffer) < count:
            return None
        end = self.ends[self._backs[self.firsts[node] + port]]
        return -((len(buffer) - count - end) // self.bandwidth)

    def take(self, node: int, port: int, most: int, now: int) -> str:
        """Remove and return up to ``most`` of the bits that have arrived at a port."""
        buffers = self.unread[node]
        buffer = buffers[port]
        end = self.ends[self._backs[self.firsts[node] + port]]
        count = min(most, len(buffer) + now * self.bandwidth - end)
        if count < len(buffer):
            bits = buffer[:count].decode()
            del buffer[:count]
            return bits
        del buffers[port]
        if not buffers:
            del self.unread[node]
        return buffer.decode()

    def take_all(self, node: int, inbox: Inbox, now: int) -> Inbox:
        """Add all bits that have arrived at a node to an inbox, and put it in order of ports."""
        for port in list(self.unread.get(node, ())):
            if bits := self.take(node, port, len(self.unread[node][port]), now):
                inbox[port] = inbox.get(port, "") + bits
        return dict(sorted(inbox.items()))

    def _oversize(self, arc: int, now: int, count: int) -> BandwidthError:
        back = self._backs[arc]
        return BandwidthError(
            self.heads[back],
            now + 1,
            self.bandwidth,
            f"{count:,} bits on port {self.ports[back]} pass the limit of {self.bandwidth:,} a "
            "round (width x precision): send fewer, or queue them with node.stream",
        )
