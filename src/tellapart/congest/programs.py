"""What each node does in the six protocols for a WL step.

Nothing here sees the graph. A node has its id, its ports, its input and the public `Knowledge`,
and each phase starts on what the node itself has heard.
"""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeAlias

from tellapart.congest.bitstrings import bits_for, decode, encode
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
    """A node's input: its color, the kind of edge on each original port, and any timetable."""

    color: int
    kinds: dict[int, int]
    duties: Duties | None = None


def tree(known: Knowledge, node: Node) -> History:
    """Theorem 1: the root gathers every type, and hands out their ranks."""

    def describe(slots: list[int]) -> str:
        return encode(node.degree, known.id_bits) + encode(slots, known.slot_bits)

    def body_bits(header: str) -> int:
        return (int(header[known.id_bits :], 2) + 1) * known.slot_bits

    def key(record: str) -> list[int]:
        return decode(record[2 * known.id_bits :], known.slot_bits)

    return _rank_at_root(known, node, describe, key, 2 * known.id_bits, body_bits)


def biased_hash(known: Knowledge, family: BiasedFamily, node: Node) -> History:
    """Theorem 3: nodes exchange labels of small bias, and hash their sum."""
    color, history = node.input.color, []
    for _ in range(known.iterations):
        member = family.draw(partial(node.random_below, public=True))
        slots = {port: kind * known.num_colors + color for port, kind in node.input.kinds.items()}
        heard = yield from exchange(node, {port: member.label(s) for port, s in slots.items()})
        labels = len({color, *slots.values()})
        node.charge(family.label_bits * (2 * known.slot_bits * labels + node.degree + 1))
        history.append(color := member(member.label(color), heard))
    return history


def hash_(known: Knowledge, family: HashFamily, node: Node) -> History:
    """Theorem 4: nodes exchange colors, and hash their types."""
    color, history = node.input.color, []
    for _ in range(known.iterations):
        slots = yield from _learn_type(known, node, color)
        history.append(color := _hash_type(family, node, slots))
    return history


def hash_rank(known: Knowledge, family: HashFamily, node: Node) -> History:
    """Theorem 5: the root gathers the hashes of the types, and hands out their ranks."""
    return _rank_at_root(
        known,
        node,
        describe=lambda slots: encode(_hash_type(family, node, slots), family.hash_bits),
        key=lambda record: [int(record[known.id_bits :], 2)],
    )


def virtual_node(known: Knowledge, node: Node) -> History:
    """Theorem 9: node n, on every node's last port, gathers the types and hands out ranks."""
    if known.size == 1:
        return [0] * known.iterations
    if node.id == known.size:
        return (yield from _rank_as_hub(known, node))
    color, history, hub = node.input.color, [], node.degree - 1
    for _ in range(known.iterations):
        slots = yield from _learn_type(known, node, color)
        node.stream(hub, encode(hub, known.id_bits) + encode(slots, known.slot_bits))
        history.append(color := int((yield node.read(hub, known.id_bits)), 2))
    return history


def virtual_edges(known: Knowledge, max_degree: int, node: Node) -> History:
    """Theorem 10: the nodes rank their padded types together, by sorting over virtual edges."""
    (color, kinds, duties), history = node.input, []
    slot_bits = bits_for(known.slot_values + 1)
    padding = encode(known.slot_values, slot_bits) * (max_degree - len(kinds))
    for _ in range(known.iterations):
        slots = yield from _learn_type(known, node, color)
        (color,) = yield from rank_keys(node, duties, [encode(slots, slot_bits) + padding])
        history.append(color)
    return history


def _learn_type(known: Knowledge, node: Node, color: int) -> Steps[list[int]]:
    kinds, message = node.input.kinds, encode(color, known.color_bits)
    everywhere = len(kinds) == node.degree
    heard = yield from exchange(node, message if everywhere else dict.fromkeys(kinds, message))
    node.charge(len(heard) * bits_for(len(heard)))
    pairs = zip(kinds.values(), heard, strict=True)
    return [color, *sorted([kind * known.num_colors + int(bits, 2) for kind, bits in pairs])]


def _hash_type(family: HashFamily, node: Node, slots: list[int]) -> int:
    node.charge(2 * len(slots) + family.slot_bits + family.hash_bits)
    return family.draw(partial(node.random_below, public=True))(slots)


def _rank_at_root(
    known: Knowledge,
    node: Node,
    describe: Callable[[list[int]], str],
    key: Callable[[str], list[int]],
    *framing: Any,
) -> History:
    color, history = node.input.color, []
    spanning: Tree | None = None
    for _ in range(known.iterations):
        slots = yield from _learn_type(known, node, color)
        record = encode(node.id, known.id_bits) + describe(slots)
        spanning = spanning or (yield from flood(node))
        gathered = yield from upcast(node, spanning, record, *framing)
        answers = encode(_ranks(node, list(map(key, gathered.records))), known.id_bits)
        color = int((yield from scatter(node, spanning, gathered, answers, known.id_bits)), 2)
        history.append(color)
    return history


def _rank_as_hub(known: Knowledge, node: Node) -> History:
    for _ in range(known.iterations):
        types = []
        for port in node.ports:
            degree = int((yield node.read(port, known.id_bits)), 2)
            slots = yield node.read(port, (degree + 1) * known.slot_bits)
            types.append(decode(slots, known.slot_bits))
        for port, rank in enumerate(_ranks(node, types)):
            node.stream(port, encode(rank, known.id_bits))
    return []


def _ranks(node: Node, keys: list[list[int]]) -> list[int]:
    """Return, for each key, the number of smaller ones."""
    node.charge(sum(map(len, keys)) * bits_for(len(keys)))
    ordered = sorted(keys)
    return [bisect_left(ordered, key) for key in keys]
