"""The model and its constructions, restated slowly: every round, every edge, every bit."""

from collections import deque

from hypothesis import strategies as st

from tellapart.congest.randomness import Coins
from tests import plain


def neighbors_of(graph):
    starts, heads = graph.arcs.indptr.tolist(), graph.arcs.indices.tolist()
    return [heads[starts[node] : starts[node + 1]] for node in range(graph.num_nodes)]


def types_of(graph, colors):
    colors = list(colors)
    return [
        (colors[node], *sorted(colors[other] for other in others))
        for node, others in enumerate(neighbors_of(graph))
    ]


def is_wl_step(graph, before, after):
    return plain.partition(types_of(graph, before)) == plain.partition(after)


@st.composite
def networks(draw, connected=False, min_nodes=1, max_nodes=8):
    size = draw(st.integers(min_nodes, max_nodes))
    node = st.integers(0, size - 1)
    edges = draw(st.lists(st.tuples(node, node), max_size=2 * size))
    if connected:
        order = draw(st.permutations(range(size)))
        edges += [(order[k], order[draw(st.integers(0, k - 1))]) for k in range(1, size)]
    return plain.build(plain.undirected(size, {(min(e), max(e)) for e in edges if e[0] != e[1]}))


class Stuck(Exception):
    pass


class Oversize(Exception):
    pass


class NaiveNode:
    """The interface of Node, over one queue of single bits for each direction of each port."""

    def __init__(self, id, degree, input, size, bandwidth, coins):
        self.id, self.degree, self.input = id, degree, input
        self.size, self.bandwidth, self.coins = size, bandwidth, coins
        self.ports, self.round = range(degree), 0
        self.outgoing = [deque() for _ in self.ports]
        self.arrived = ["" for _ in self.ports]

    def stream(self, port, bits):
        self.outgoing[port].extend(bits)

    def send(self, port, bits):
        self.stream(port, bits)
        if bits and len(self.outgoing[port]) > self.bandwidth:
            raise Oversize

    def stream_all(self, bits, skip=None):
        for port in set(self.ports) - {skip}:
            self.stream(port, bits)

    def send_all(self, bits, skip=None):
        for port in set(self.ports) - {skip}:
            self.send(port, bits)

    def read(self, port, count):
        return "read", port, count, count

    def read_each(self, count, ports=None):
        return "each", self.ports if ports is None else ports, count

    def read_some(self, port, most=10**9):
        return "read", port, 1, most

    def receive(self, within):
        return "receive", self.round + within

    def sleep(self, rounds=1):
        return "sleep", self.round + rounds

    def random_bits(self, count, public=False):
        return self.coins.draw(self.id, count, public)

    def random_below(self, limit, public=False):
        value = self.random_bits((limit - 1).bit_length(), public)
        return value if value < limit else self.random_below(limit, public)

    def random_member(self, family):
        return family.draw(lambda limit: self.random_below(limit, public=True))

    def charge(self, units):
        pass

    def serve(self, wait):
        """Whether the wait is over, and with what."""
        kind, *details = wait or ("receive", None)
        if kind == "read":
            port, least, most = details
            if len(self.arrived[port]) < least:
                return False, None
            bits, self.arrived[port] = self.arrived[port][:most], self.arrived[port][most:]
            return True, bits
        if kind == "each":
            ports, count = details
            if any(len(self.arrived[port]) < count for port in ports):
                return False, None
            return True, [self.serve(self.read(port, count))[1] for port in ports]
        if kind == "sleep":
            return self.round == details[0], None
        inbox = {port: bits for port, bits in enumerate(self.arrived) if bits}
        self.arrived = ["" for _ in self.ports]
        return bool(inbox) or self.round == details[0], inbox


def naive_run(graph, program, bandwidth, inputs=None, seed=0):
    """Return the outputs, and every message as (round, sender, receiver, bits)."""
    neighbors, coins, size = neighbors_of(graph), Coins(seed), graph.num_nodes
    inputs = inputs or [None] * size
    nodes = [
        NaiveNode(u, len(neighbors[u]), inputs[u], size, bandwidth, coins) for u in range(size)
    ]
    programs = [program(node) for node in nodes]
    waits, outputs, trace, now = dict.fromkeys(range(size), ("sleep", 0)), [None] * size, [], 0
    while True:
        for u in list(waits):
            nodes[u].round = now
            try:
                while (served := nodes[u].serve(waits[u]))[0]:
                    waits[u] = programs[u].send(served[1])
            except StopIteration as stop:
                outputs[u] = stop.value
                del waits[u]
        now += 1
        before = len(trace)
        for u, node in enumerate(nodes):
            for v, queue in zip(neighbors[u], node.outgoing, strict=True):
                if bits := "".join(queue.popleft() for _ in range(min(bandwidth, len(queue)))):
                    nodes[v].arrived[neighbors[v].index(u)] += bits
                    trace.append((now, u, v, bits))
        timed = any(wait and wait[0] in ("receive", "sleep") for wait in waits.values())
        if len(trace) == before and not timed:
            if waits:
                raise Stuck
            return outputs, trace


def field_product(first, second, modulus):
    product = 0
    for bit in range(second.bit_length()):
        product ^= (first << bit) * (second >> bit & 1)
    while product.bit_length() >= modulus.bit_length():
        product ^= modulus << product.bit_length() - modulus.bit_length()
    return product


def matrix_hash(family, x, y, slots):
    """A z, from every entry of the matrix and every bit of the padded type."""
    padded = [*slots, *[family.num_colors] * (family.size - len(slots))]
    vector = [slot >> bit & 1 for slot in padded for bit in range(family.slot_bits)]
    power, result = 1, 0
    for row in range(family.hash_bits):
        for bit in vector:
            result ^= (bit & (power & y).bit_count()) << row
            power = field_product(power, x, family.modulus)
    return result
