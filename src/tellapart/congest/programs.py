"""What each node does in the six protocols for a WL step.

Nothing here sees the graph. A node has its id, its ports, its input and the public `Knowledge`,
and each phase starts on what the node itself has heard.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

from tellapart.congest.bitstrings import bits_for, encode
from tellapart.congest.hashing import BiasedFamily, HashFamily
from tellapart.congest.node import Node, Steps
from tellapart.congest.sorting import rank_keys
from tellapart.congest.timetables import Duties
from tellapart.congest.trees import Tree, exchange, flood, scatter, upcast

History: TypeAlias = Steps[list[int]]
"""A program that returns the node's color after each iteration."""


@dataclass(frozen=True)
class Knowledge:
    """What all nodes know: n, C, the number of iterations, and how many kinds of edge there are."""

    size: int
    num_colors: int
    iterations: int
    kinds: int

    @cached_property
    def id_bits(self) -> int:
        """I: the bits of an id, a degree or a rank."""
        return bits_for(self.size)

    @cached_property
    def color_bits(self) -> int:
        """c: the bits of a color."""
        return bits_for(self.num_colors)

    @cached_property
    def slot_values(self) -> int:
        """A slot of a type is ``kind * C + color``, so just a color where edges are all alike."""
        return self.kinds * self.num_colors

    @cached_property
    def slot_bits(self) -> int:
        """The bits of a slot."""
        return bits_for(self.slot_values)


class Local(NamedTuple):
    """A node's input: its color, its original ports, and any timetable.

    ``kinds`` has the kind of edge on each of those ports, and is empty if all edges are alike.
    """

    color: int
    ports: Sequence[int]
    kinds: Sequence[int]
    duties: Duties | None = None


def tree(known: Knowledge, node: Node) -> History:
    """Theorem 1: the root gathers every type, and hands out their ranks."""
    header_bits = 2 * known.id_bits

    def describe(color: int) -> Steps[str]:
        slots = yield from _learn_type(known, node, color, known.slot_bits)
        return encode(node.degree, known.id_bits) + "".join(slots)

    def body_bits(header: str) -> int:
        return (int(header[known.id_bits :], 2) + 1) * known.slot_bits

    return _rank_at_root(known, node, describe, known.slot_bits, header_bits, body_bits)


def biased_hash(known: Knowledge, family: BiasedFamily, node: Node) -> History:
    """Theorem 3: nodes exchange labels of small bias, and hash their sum."""
    color, history = node.input.color, []
    for _ in range(known.iterations):
        member = node.random_member(family)
        own = member.label(color)
        slots = [kind * known.num_colors + color for kind in node.input.kinds]
        heard = yield from exchange(
            node, dict(enumerate(map(member.label, slots))) if slots else own
        )
        labels = len({color, *slots})
        node.charge(family.label_bits * (2 * known.slot_bits * labels + node.degree + 1))
        history.append(color := member(own, heard))
    return history


def hash_(known: Knowledge, family: HashFamily, node: Node) -> History:
    """Theorem 4: nodes exchange colors, and hash their types."""
    color, history = node.input.color, []
    for _ in range(known.iterations):
        slots = yield from _learn_type(known, node, color, family.slot_bits)
        history.append(color := _hash_type(family, node, slots))
    return history


def hash_rank(known: Knowledge, family: HashFamily, node: Node) -> History:
    """Theorem 5: the root gathers the hashes of the types, and hands out their ranks."""

    def describe(color: int) -> Steps[str]:
        slots = yield from _learn_type(known, node, color, family.slot_bits)
        return encode(_hash_type(family, node, slots), family.hash_bits)

    bits = family.hash_bits
    return _rank_at_root(known, node, describe, bits, known.id_bits, lambda header: bits)


def virtual_node(known: Knowledge, node: Node) -> History:
    """Theorem 9: node n, on every node's last port, gathers the types and hands out ranks."""
    if known.size == 1:
        return [0] * known.iterations
    if node.id == known.size:
        return (yield from _rank_as_hub(known, node))
    color, history, hub = node.input.color, [], node.degree - 1
    for _ in range(known.iterations):
        slots = yield from _learn_type(known, node, color, known.slot_bits)
        node.stream(hub, encode(hub, known.id_bits) + "".join(slots))
        history.append(color := int((yield node.read(hub, known.id_bits)), 2))
    return history


def virtual_edges(known: Knowledge, max_degree: int, node: Node) -> History:
    """Theorem 10: the nodes rank their padded types together, by sorting over virtual edges."""
    (color, ports, _, duties), history = node.input, []
    slot_bits = bits_for(known.slot_values + 1)
    padding = encode(known.slot_values, slot_bits) * (max_degree - len(ports))
    for _ in range(known.iterations):
        slots = yield from _learn_type(known, node, color, slot_bits)
        (color,) = yield from rank_keys(node, duties, ["".join(slots) + padding])
        history.append(color)
    return history


def _learn_type(known: Knowledge, node: Node, color: int, slot_bits: int) -> Steps[list[str]]:
    """Return the slots of the node's type. Having one length, they compare as their numbers do."""
    (_, ports, kinds, _), message = node.input, encode(color, known.color_bits)
    if len(ports) == node.degree:
        node.stream_all(message)
        heard = yield node.read_each(len(message))
    else:
        for port in ports:
            node.stream(port, message)
        heard = yield node.read_each(len(message), ports)
    node.charge(len(heard) * bits_for(len(heard)))
    if kinds:
        pairs = zip(kinds, heard, strict=True)
        heard = [encode(kind * known.num_colors + int(bits, 2), slot_bits) for kind, bits in pairs]
    return [bits.zfill(slot_bits) for bits in (message, *sorted(heard))]


def _hash_type(family: HashFamily, node: Node, slots: list[str]) -> int:
    node.charge(2 * len(slots) + family.slot_bits + family.hash_bits)
    return node.random_member(family).of_bits(slots)


def _rank_at_root(
    known: Knowledge,
    node: Node,
    describe: Callable[[int], Steps[str]],
    word_bits: int,
    header_bits: int,
    body_bits: Callable[[str], int],
) -> History:
    """A record is an id and a description. What follows its header is the key that is ranked."""
    color, history = node.input.color, []
    spanning: Tree | None = None
    for _ in range(known.iterations):
        record = encode(node.id, known.id_bits) + (yield from describe(color))
        spanning = spanning or (yield from flood(node))
        gathered = yield from upcast(node, spanning, record, header_bits, body_bits)
        keys = [each[header_bits:] for each in gathered.records]
        answers = encode(_ranks(node, keys, word_bits), known.id_bits) if keys else None
        color = int((yield from scatter(node, spanning, gathered, answers, known.id_bits)), 2)
        history.append(color)
    return history


def _rank_as_hub(known: Knowledge, node: Node) -> History:
    for _ in range(known.iterations):
        types = []
        for port in node.ports:
            degree = int((yield node.read(port, known.id_bits)), 2)
            types.append((yield node.read(port, (degree + 1) * known.slot_bits)))
        for port, rank in enumerate(_ranks(node, types, known.slot_bits)):
            node.stream(port, encode(rank, known.id_bits))
    return []


def _ranks(node: Node, keys: list[str], word_bits: int) -> list[int]:
    """Return, for each key, the number of smaller ones."""
    node.charge(sum(map(len, keys)) // word_bits * bits_for(len(keys)))
    ordered = sorted(keys)
    return [bisect_left(ordered, key) for key in keys]
