"""1-WL fingerprints behind the signatures of networkx's two hash functions."""

import struct
from collections.abc import Hashable, Iterable
from itertools import chain, count
from operator import itemgetter
from typing import Any

from tellapart.graphs.digests import canonical, digest_values
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import DEFAULT_LABEL
from tellapart.io.convert import as_graphs
from tellapart.models import networkx_kernels as kernels
from tellapart.models.depths import fingerprints_by_depth
from tellapart.models.model import Model
from tellapart.models.networkx_kernels import POOLED
from tellapart.refinement.fingerprints import graph_fingerprints
from tellapart.runtime.errors import InputError, require_count
from tellapart.runtime.limits import require_memory

_WIDEST = 64
_DIRECT_NODES, _DIRECT_ROUNDS = 1024, 64
"""Up to these sizes, building a `GraphSet` would take longer than all the rounds."""
_REMEMBERED_LABELS = 2**14
_STRING_BYTES = 64

_flatten = chain.from_iterable


def weisfeiler_lehman_graph_hash(
    G: Any,
    edge_attr: Any = None,
    node_attr: Any = None,
    iterations: int = 3,
    digest_size: int = 16,
) -> str:
    """Return a graph's 1-WL hash. The signature is networkx's; the digests are not.

    With the default ``digest_size``, this is ``fingerprint(graph, depth=iterations)``, which is
    much faster for many graphs at once. Isomorphic graphs get equal hashes, and so does any pair
    that ``iterations`` rounds cannot tell apart. Each round takes linear time.

    Parameters
    ----------
    G
        A networkx graph of any kind, multigraphs included, or one graph that `as_graphs` takes.
    edge_attr, node_attr
        The attributes that hold labels, which compare by value.
    iterations
        The number of rounds, at least 1.
    digest_size
        The number of bytes, from 1 to 64, each written as two hexadecimal digits. No more than 16
        carry information.

    Examples
    --------
    >>> import networkx as nx, tellapart as ta
    >>> path = ta.weisfeiler_lehman_graph_hash(nx.path_graph(4), iterations=1)
    >>> path == ta.weisfeiler_lehman_graph_hash(nx.star_graph(3), iterations=1), len(path)
    (False, 32)
    """
    depth, width = _checked(iterations, digest_size)
    spelled = _hash_directly(G, edge_attr, node_attr, depth, POOLED, width)
    if spelled is None:
        hashes = graph_fingerprints(_one_graph(G, edge_attr, node_attr), depth)
        kernels.spell(hashes, width, spelled := bytearray(width), 0, 0)
    return spelled.hex()


def weisfeiler_lehman_subgraph_hashes(
    G: Any,
    edge_attr: Any = None,
    node_attr: Any = None,
    iterations: int = 3,
    digest_size: int = 16,
    include_initial_labels: bool = False,
) -> dict[Hashable, list[str]]:
    """Return each node's 1-WL hashes at depths 1 to ``iterations``, as networkx's function does.

    With the default ``digest_size``, they are those of `node_fingerprint`.

    Parameters
    ----------
    G, edge_attr, node_attr, iterations, digest_size
        As in `weisfeiler_lehman_graph_hash`.
    include_initial_labels
        Put the hash of the node's initial label first. As in networkx, the initial label in a
        graph without labels is the degree, so there the first two hashes are equal.

    Examples
    --------
    >>> import networkx as nx, tellapart as ta
    >>> hashes = ta.weisfeiler_lehman_subgraph_hashes(nx.path_graph("abcde"), iterations=2)
    >>> [ours == theirs for ours, theirs in zip(hashes["b"], hashes["c"])]
    [True, False]
    """
    depth, width = _checked(iterations, digest_size)
    labelled = edge_attr is not None or node_attr is not None
    first = 0 if include_initial_labels else 1
    nodes: Iterable[Hashable] = G
    spelled = _hash_directly(G, edge_attr, node_attr, depth, first, width)
    if spelled is None:
        graph = _one_graph(G, edge_attr, node_attr)
        labelled = labelled or graph.node_labels is not None or graph.arcs.labels is not None
        nodes = range(graph.num_nodes) if graph.node_ids is None else graph.node_ids
        spelled = _hash_nodes(graph, depth, first, width)
    words = iter(spelled.hex(" ", width).split())
    hashes = dict(zip(nodes, map(list, zip(*[words] * (depth + 1 - first)))))  # noqa: B905
    if include_initial_labels and not labelled:
        for own in hashes.values():
            own[0] = own[1]
    return hashes


def _checked(iterations: int, digest_size: int) -> tuple[int, int]:
    if require_count("digest_size", digest_size, 1) > _WIDEST:
        raise InputError(f"digest_size must be at most {_WIDEST} bytes, not {digest_size}")
    return require_count("iterations", iterations, 1), int(digest_size)


def _one_graph(graph: Any, edge_attr: Any, node_attr: Any) -> GraphSet:
    graphs = as_graphs(graph, node_attr=node_attr, edge_attr=edge_attr)
    if len(graphs) != 1:
        raise InputError(f"this function hashes one graph, not {len(graphs):,}: use fingerprint")
    return graphs


def _hash_nodes(graph: GraphSet, depth: int, first: int, width: int) -> bytearray:
    stride, total = (depth + 1 - first) * width, (depth + 1) * graph.num_nodes
    require_memory(
        total * (5 * width + _STRING_BYTES), f"{total:,} hashes as text", "use node_fingerprint"
    )
    spelled = bytearray(graph.num_nodes * stride)
    for level, hashes in enumerate(fingerprints_by_depth(graph, Model(), depth)):
        if level >= first:
            kernels.spell(hashes, width, spelled, (level - first) * width, stride)
    return spelled


class _Digests(dict[Any, bytes]):
    """The digests of recent labels. Only canonical values are keys, since others may change."""

    def __missing__(self, label: Any) -> bytes:
        if len(self) >= _REMEMBERED_LABELS:
            self.clear()
        value = canonical(label)
        digest = self[value] = digest_values([value]).tobytes()
        return digest


_digest_of = _Digests().__getitem__
_UNLABELLED = digest_values([DEFAULT_LABEL]).tobytes()


def _hash_directly(
    graph: Any, edge_attr: Any, node_attr: Any, depth: int, first: int, width: int
) -> bytearray | None:
    """Hash a small, plain networkx graph from its dictionaries. Return None for anything else."""
    adjacency = getattr(graph, "_adj", None)
    if type(adjacency) is not dict or graph.is_multigraph():
        return None
    if (size := len(adjacency)) > _DIRECT_NODES or depth > _DIRECT_ROUNDS:
        return None
    rows = [*adjacency.values()]
    if graph.is_directed():
        rows += graph._pred.values()
    nodes, arcs = _UNLABELLED * size, _UNLABELLED
    try:
        if node_attr is not None:
            nodes = b"".join(map(_digest_of, map(itemgetter(node_attr), graph._node.values())))
        if edge_attr is not None:
            records = _flatten(map(dict.values, rows))
            arcs = b"".join(map(_digest_of, map(itemgetter(edge_attr), records)))
    except (KeyError, TypeError):  # Missing attributes and feature rows are left to `as_graphs`.
        return None
    position = dict(zip(adjacency, count())).__getitem__
    numbers = (*map(len, rows), *map(position, _flatten(rows)))
    spelled = bytearray(width if first == POOLED else size * (depth + 1 - first) * width)
    structure = struct.pack(f"{len(numbers)}i", *numbers)
    kernels.hash_graph(structure, len(rows), nodes, arcs, depth, first, width, spelled)
    return spelled
