"""Parts of node programs that work on a spanning tree. Use each with ``yield from``.

Below, B is the bandwidth and e is the greatest distance from the root.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from tellapart.congest.node import Node, Steps
from tellapart.runtime.errors import InputError


class Tree(NamedTuple):
    """A node's ports in a spanning tree. The root has no parent."""

    parent: int | None
    children: tuple[int, ...]


class Gathered(NamedTuple):
    """What an `upcast` leaves at a node.

    Attributes
    ----------
    records
        At the root, the record of every node, in preorder. Elsewhere it is empty.
    sizes
        The number of nodes in each child's subtree.
    """

    records: list[str]
    sizes: list[int]


def exchange(node: Node, messages: str | Mapping[int, str]) -> Steps[list[str]]:
    """Send one message on all ports, or one each on some. Return one of equal length from each."""
    heard: list[str] = []
    if isinstance(messages, str):
        node.stream_all(messages)
        heard += yield node.read_each(len(messages))
        return heard
    for port, message in messages.items():
        node.stream(port, message)
    for port, message in messages.items():
        heard.append((yield node.read(port, len(message))))
    return heard


def flood(node: Node, root: int = 0) -> Steps[Tree]:
    """Build a breadth-first tree of a connected graph in e + 1 rounds (Lemma 1).

    Each node sends 1 to its parent, the least port that it first hears from, and 0 elsewhere.
    No port may hold unread bits when it starts.

    >>> import networkx as nx
    >>> from tellapart import congest
    >>> congest.run(nx.path_graph(3), flood, width=1, precision=1).outputs[1]
    Tree(parent=0, children=(1,))
    """
    heard = {} if node.id == root else (yield)
    parent = min(heard, default=None)
    node.stream_all("0", skip=parent)
    if parent is not None:
        node.stream(parent, "1")
    others = [port for port in node.ports if port not in heard]
    answers = zip(others, (yield node.read_each(1, others)), strict=True)
    return Tree(parent, tuple(port for port, answer in answers if answer == "1"))


def downcast(node: Node, tree: Tree, message: str | None, bits: int) -> Steps[str]:
    """Give every node the root's message of that many bits, in bits/B + e - 1 rounds (Lemma 2)."""
    if tree.parent is not None:
        return (yield from _relay(node, tree.parent, tree.children, bits))
    if message is None or len(message) != bits:
        raise InputError(f"the root of a downcast must give a message of {bits} bits")
    for child in tree.children:
        node.stream(child, message)
    return message


def upcast(
    node: Node,
    tree: Tree,
    record: str,
    header_bits: int | None = None,
    body_bits: Callable[[str], int] = lambda header: 0,
) -> Steps[Gathered]:
    """Bring a record from every node to the root, in (bits + 2n)/B + e - 1 rounds (Lemma 3).

    Records have one length, or else begin with ``header_bits`` bits from which ``body_bits``
    finds the length of the rest. A node sends its record, then 1 and the stream of each child,
    then 0. It passes on bits as they arrive, without waiting for the end of a record.
    """
    header_bits = len(record) if header_bits is None else header_bits
    if header_bits + body_bits(record[:header_bits]) != len(record):
        raise InputError(f"node {node.id} has a record whose header misstates its length")
    parent = tree.parent
    gathered = Gathered([record] if parent is None else [], [])
    if parent is not None:
        node.stream(parent, record + ("1" if tree.children else "0"))
    for child in tree.children:
        count, records = yield from _pass_up(node, child, parent, header_bits, body_bits)
        gathered.sizes.append(count)
        gathered.records.extend(records)
        if parent is not None:
            node.stream(parent, "0" if child == tree.children[-1] else "1")
    return gathered


def _pass_up(
    node: Node, child: int, parent: int | None, header_bits: int, body_bits: Callable[[str], int]
) -> Steps[tuple[int, list[str]]]:
    """Read a child's stream, and count its records. The root keeps them, and others pass them on.

    ``text`` is parsed ``needed`` bits at a time: a header, or all up to the next marker. A marker
    of 1 opens a stream, and one of 0 closes the last that is open.
    """
    text, needed, in_header, unclosed, count = "", header_bits, True, 1, 0
    records: list[str] = []
    while unclosed:
        if len(text) < needed:
            if parent is None:
                text += yield node.read(child, needed - len(text))
                continue
            # No more than is sure to belong to this stream, since a later phase may follow it.
            piece = yield node.read_some(child, needed - len(text) + unclosed - (not in_header))
            node.stream(parent, piece)
            text += piece
        elif in_header:
            needed, in_header, count = needed + body_bits(text[:needed]) + 1, False, count + 1
        else:
            if parent is None and len(records) < count:
                records.append(text[: needed - 1])
            in_header, text = text[needed - 1] == "1", text[needed:]
            needed, unclosed = (header_bits, unclosed + 1) if in_header else (1, unclosed - 1)
    return count, records


def scatter(
    node: Node, tree: Tree, gathered: Gathered, answers: str | None, bits: int
) -> Steps[str]:
    """Answer an `upcast`: give each node its own ``bits`` bits, within the rounds of a `downcast`.

    The root gives ``answers``, joined in the order of the records. Each subtree gets only its own.
    """
    if tree.parent is not None:
        own = yield from _relay(node, tree.parent, (), bits)
        for child, size in zip(tree.children, gathered.sizes, strict=True):
            yield from _relay(node, tree.parent, (child,), size * bits)
        return own
    if answers is None or len(answers) != bits * len(gathered.records):
        raise InputError(f"the root of a scatter must give {bits} bits for each record")
    start = bits
    for child, size in zip(tree.children, gathered.sizes, strict=True):
        node.stream(child, answers[start : start + size * bits])
        start += size * bits
    return answers[:bits]


def _relay(node: Node, source: int, targets: Sequence[int], count: int) -> Steps[str]:
    """Read that many bits, and pass each on in the round after it arrives."""
    if not targets:
        whole: str = yield node.read(source, count)
        return whole
    pieces = []
    while count:
        piece = yield node.read_some(source, count)
        for target in targets:
            node.stream(target, piece)
        pieces.append(piece)
        count -= len(piece)
    return "".join(pieces)
