"""Fingerprints of input of any size."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from tellapart.graphs.graphset import GraphSet, Ids
from tellapart.models.fingerprinting import fingerprint, node_fingerprint
from tellapart.models.model import Model, make_request
from tellapart.refinement.fingerprints import as_hex
from tellapart.refinement.relations import Direction
from tellapart.runtime.arrays import Array, Words
from tellapart.runtime.errors import InputError
from tellapart.runtime.files import printable
from tellapart.streaming.output import Output, open_output
from tellapart.streaming.shards import Chunk
from tellapart.streaming.stream import Paths, open_stream

_QUICK_DEPTH = 64
_FEW_ROWS = 4096
"""Fewer rows than this are written in less time than a kernel takes to load."""
_ROWS_AT_ONCE = 2**16


@dataclass(frozen=True)
class Hasher:
    """Hashes the graphs, or the nodes, of a chunk."""

    model: Model
    depth: int | None
    direction: Direction
    nodes: bool = False

    def __post_init__(self) -> None:
        make_request(self.depth, self.direction, None)
        if self.nodes and self.depth is None:
            raise InputError("--nodes needs --depth, such as --depth 3")

    @property
    def compiled(self) -> bool:
        """Whether a chunk takes one short run of kernels."""
        return str(self.model) == "wl" and (self.depth or 0) <= _QUICK_DEPTH

    def words(self, graphs: GraphSet) -> Words:
        """Return the fingerprints."""
        if self.nodes and self.depth is not None:
            return node_fingerprint(
                graphs, self.model, depth=self.depth, direction=self.direction, raw=True
            )
        return fingerprint(graphs, self.model, self.depth, direction=self.direction, raw=True)

    def __call__(self, chunk: Chunk) -> tuple[Words, list[Ids]]:
        """Return the fingerprints, and the columns of ids that name them."""
        graphs = chunk.graphs
        if not self.nodes:
            return self.words(graphs), [_compact(graphs.ids_of_graphs(np.arange(len(graphs))))]
        nodes = graphs.ids_of_nodes(np.arange(graphs.num_nodes))
        return self.words(graphs), [graphs.ids_of_graphs(graphs.graph_of_node), nodes]


def fingerprints(
    paths: Paths,
    model: str | Model = "wl",
    depth: int | None = None,
    *,
    direction: Direction = "both",
    raw: bool = False,
    executor: Any = None,
    **options: Any,
) -> Iterator[tuple[Ids, Array]]:
    """Yield the ids and the fingerprints of the graphs in some files, a chunk at a time.

    Joined, they equal those of `tellapart.fingerprint` on the same paths. graph6, sparse6,
    digraph6 and SMILES take constant memory; any other file is one chunk.

    Parameters
    ----------
    paths
        A path as in `tellapart.read`, or a list of them.
    model, depth, direction, raw
        As in `tellapart.fingerprint`.
    executor
        Where the work runs: a `concurrent.futures.Executor` or a Dask ``Client``, which stays
        open; the address of a Dask scheduler; or ``"processes"``, which starts a process for each
        core where threads would not help. By default, on threads of this process.
    options
        The options of `tellapart.read` that say how to read graphs, such as ``format``.

    Examples
    --------
    >>> import tellapart as ta
    >>> [len(set(digits)) for ids, digits in ta.streaming.fingerprints(["csl", "prism"])]
    [1, 1]
    """
    hasher = Hasher(Model.parse(model), depth, direction)
    for words, ids in _hashed(paths, hasher, executor, options):
        yield ids[0], words if raw else as_hex(words)


def write_fingerprints(
    paths: Paths,
    output: Output,
    model: str | Model = "wl",
    depth: int | None = None,
    *,
    direction: Direction = "both",
    nodes: bool = False,
    executor: Any = None,
    **options: Any,
) -> None:
    """Write one line a graph, in input order: 32 hex digits, a tab and the graph's id.

    Parameters
    ----------
    output
        A binary stream; or a path, which is replaced only once the file is complete.
    nodes
        Write one line a node, with the ids of its graph and of the node. It needs a depth.
    paths, model, depth, direction, executor, options
        As in `fingerprints`.

    Examples
    --------
    >>> import io, tellapart as ta
    >>> ta.streaming.write_fingerprints(["prism", "k33"], text := io.BytesIO())
    >>> [line[32:] for line in text.getvalue().decode().splitlines()]
    ['\\t0', '\\t1']
    """
    hasher = Hasher(Model.parse(model), depth, direction, nodes)
    with open_output(output, paths) as stream:
        for words, ids in _hashed(paths, hasher, executor, options):
            stream.writelines(rows_as_text(words, ids))


def rows_as_text(words: Words, ids: list[Ids]) -> Iterator[Any]:
    """Yield buffers with a line for each fingerprint and its ids."""
    for start in range(0, len(words), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        part, columns = words[rows], [column[rows] for column in ids]
        if len(part) >= _FEW_ROWS and all(map(_are_counts, columns)):
            from tellapart.streaming.text_kernels import write_rows

            table = np.stack([np.asarray(column, np.int64) for column in columns], axis=1)
            text = np.empty(len(part) * (33 + len(ids) * (1 + len(str(table.max())))), np.uint8)
            yield text[: write_rows(np.require(part, requirements=["C", "W"]), table, text)].data
        else:
            cells = (
                map(printable, c.tolist() if isinstance(c, np.ndarray) else c) for c in columns
            )
            lines = map("\t".join, zip(as_hex(part).tolist(), *cells, strict=True))
            yield "\n".join([*lines, ""]).encode()


def _hashed(
    paths: Paths, hasher: Hasher, executor: Any, options: dict[str, Any]
) -> Iterator[tuple[Words, list[Ids]]]:
    work = {"compiled": hasher.compiled, "bulky": hasher.nodes}
    with open_stream(paths, executor, options, **work) as stream:
        for shift, (words, ids) in stream.scan(hasher):
            yield words, [_shifted(ids[0], shift), *ids[1:]]


def _compact(ids: Ids) -> Ids:
    """Return consecutive numbers as a range, which costs nothing to send."""
    if isinstance(ids, np.ndarray) and len(ids) and _are_counts(ids) and (np.diff(ids) == 1).all():
        return range(ids[0], ids[-1] + 1)
    return ids


def _shifted(ids: Ids, shift: int) -> Ids:
    if isinstance(ids, range):
        return np.arange(ids.start + shift, ids.stop + shift)
    return np.asarray(ids) + shift if shift else ids


def _are_counts(ids: Ids) -> bool:
    return isinstance(ids, np.ndarray) and ids.dtype.kind == "i" and ids.min() >= 0
