"""Shards: the parts of the input that a worker reads by itself, one chunk after another."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from tellapart.graphs.graphset import GraphSet
from tellapart.io.combining import combine
from tellapart.io.options import Options
from tellapart.io.reading import read_with
from tellapart.io.sources import File, PathLike, open_file
from tellapart.runtime.arrays import Array, Integers
from tellapart.runtime.errors import InputError
from tellapart.streaming.layouts import Layout
from tellapart.streaming.lines import Lines
from tellapart.streaming.skipping import Skipping

_Value = TypeVar("_Value")
_READ_BYTES = 2**20


@dataclass(frozen=True, eq=False)
class Chunk:
    """Graphs whose ids count from the start of their shard, and the text that they came from.

    ``first`` is the position of the first graph in the shard, and ``rows`` the line of each graph.
    """

    graphs: GraphSet
    first: int = 0
    text: bytes = b""
    rows: Integers | None = None

    def lines(self) -> Lines:
        """Return the line of each graph."""
        lines = Lines.of(self.text)
        return lines if self.rows is None or len(lines) == len(self.rows) else lines.take(self.rows)


@dataclass(eq=False)
class Tally:
    """What a shard held. Its lines and rows count from 0.

    Attributes
    ----------
    rejected_rows, rejected_lines
        The rows that gave no graph, and their lines.
    skipped_lines
        All lines that gave no graph.
    """

    graphs: int = 0
    lines: int = 0
    rejected_rows: list[int] = field(default_factory=list)
    rejected_lines: list[int] = field(default_factory=list)
    skipped_lines: list[int] = field(default_factory=list)
    notes: tuple[str, ...] = ()

    @property
    def rows(self) -> int:
        """The number of rows, rejected or not."""
        return self.graphs + len(self.rejected_rows)

    def lines_of(self, graphs: Array) -> Array:
        """Return the lines of some of the shard's graphs."""
        return Skipping(self.skipped_lines, self.graphs).at(graphs)


@dataclass(frozen=True, eq=False)
class Shard(ABC):
    """A small, picklable description of some input.

    With ``own_ids``, graphs keep the ids that their file gives them, such as a molecule's row.
    Otherwise they are numbered, as in a set made of several files.
    """

    own_ids: bool

    @abstractmethod
    def scan(self, function: Callable[[Chunk], _Value]) -> tuple[Tally, list[_Value]]:
        """Apply a function to each chunk that has graphs."""


@dataclass(frozen=True, eq=False)
class Whole(Shard):
    """Input that is read in one piece, or that a pipe has given already."""

    parts: Sequence[PathLike | GraphSet]
    options: Options

    def read(self) -> GraphSet:
        """Return all the graphs."""
        parts = [p if isinstance(p, GraphSet) else read_with(p, self.options) for p in self.parts]
        return combine(parts)

    def scan(self, function: Callable[[Chunk], _Value]) -> tuple[Tally, list[_Value]]:
        graphs = self.read()
        tally = Tally(len(graphs), notes=(*graphs.source.assumptions, *graphs.source.notes))
        return tally, [function(Chunk(graphs if self.own_ids else replace(graphs, graph_ids=None)))]


@dataclass(frozen=True, eq=False)
class LineShard(Shard):
    """Whole lines from below the header of a file with one graph a line."""

    layout: Layout

    @abstractmethod
    def blocks(self) -> Iterator[bytes]:
        """Yield the lines, in blocks of about the layout's chunk size."""

    @abstractmethod
    def lines_above(self) -> int:
        """Count the file's lines above the shard. Only an error message needs this."""

    def scan(self, function: Callable[[Chunk], _Value]) -> tuple[Tally, list[_Value]]:
        tally = Tally()
        return tally, list(map(function, self.chunks(tally)))

    def chunks(self, tally: Tally) -> Iterator[Chunk]:
        """Yield the chunks that have graphs, and count everything in the tally."""
        chunks = (self._parse(self.layout.plain(block), tally) for block in self.blocks())
        return (chunk for chunk in chunks if len(chunk.graphs))

    def pick(self, wanted: Array) -> Lines:
        """Return some lines, given in rising order, without parsing any."""
        parts, first = [], 0
        for block in self.blocks():
            lines = Lines.of(self.layout.plain(block))
            start, stop = wanted.searchsorted([first, first + len(lines)])
            parts.append(lines.take(wanted[start:stop] - first))
            first += len(lines)
        return Lines.concatenate(parts)

    def _parse(self, text: bytes, tally: Tally) -> Chunk:
        try:
            graphs, lines = self.layout.parse(text)
        except InputError:
            self.layout.parse(text, self.lines_above() + tally.lines + 1)  # Names the true line.
            raise
        lines, count = lines - 1, text.count(b"\n")
        kept = np.asarray(graphs.ids_of_graphs(np.arange(len(graphs))))
        ids = kept + tally.rows if self.own_ids else np.arange(len(graphs)) + tally.graphs
        if len(graphs) < count:
            rejected = np.delete(np.arange(len(lines)), kept)
            tally.rejected_rows += (rejected + tally.rows).tolist()
            tally.rejected_lines += (lines[rejected] + tally.lines).tolist()
            lines = lines[kept]
            tally.skipped_lines += (np.delete(np.arange(count), lines) + tally.lines).tolist()
        tally.graphs += len(graphs)
        tally.lines += count
        return Chunk(replace(graphs, graph_ids=ids), tally.graphs - len(graphs), text, lines)


@dataclass(frozen=True, eq=False)
class Block(LineShard):
    """Lines that the caller has read from a pipe or has unpacked."""

    text: bytes
    above: int

    def blocks(self) -> Iterator[bytes]:
        return _cut(self.text, self.layout.chunk_bytes)

    def lines_above(self) -> int:
        return self.above


@dataclass(frozen=True, eq=False)
class ByteRange(LineShard):
    """The lines of a plain file of ``size`` bytes that begin in ``range(start, stop)``."""

    path: Path
    size: int
    start: int
    stop: int

    def blocks(self) -> Iterator[bytes]:
        return _cut(self._read()[1], self.layout.chunk_bytes)

    def lines_above(self) -> int:
        left, count = self._read()[0], 0
        for block in File(self.layout.name, lambda: self.path.open("rb")).blocks(whole=False):
            count += len(block[:left].splitlines())
            if (left := left - len(block)) <= 0:
                break
        return count

    def _read(self) -> tuple[int, bytes]:
        """Return where the first line begins, and the lines."""
        try:
            with self.path.open("rb") as stream:
                if os.fstat(stream.fileno()).st_size != self.size:
                    raise InputError(f"{self.layout.name}: its size changed while it was read")
                if self.start:
                    stream.seek(self.start - 1)
                    stream.readline(self.stop - self.start + 1)
                first = stream.tell()
                text = stream.read(max(0, self.stop - first))
                return first, text + stream.readline() if text and text[-1] != 10 else text
        except OSError as error:
            raise InputError(
                f"{self.path}: a worker cannot read it ({error.strerror}): every worker must see "
                "the input under this path"
            ) from None


@dataclass(frozen=True, eq=False)
class Packed(LineShard):
    """All of a compressed file."""

    path: Path

    def blocks(self) -> Iterator[bytes]:
        with open_file(self.path) as file:
            for block in blocks_below_header(file, self.layout, _READ_BYTES):
                yield from _cut(block, self.layout.chunk_bytes)

    def lines_above(self) -> int:
        return self.layout.header_lines


def blocks_below_header(file: File, layout: Layout, size: int) -> Iterator[bytes]:
    """Yield a file's rows in blocks of whole lines."""
    left = len(layout.header)
    for block in file.blocks(size, whole=False):
        if len(block) > left:
            yield block[left:]
        left = max(0, left - len(block))


def _cut(text: bytes, size: int) -> Iterator[bytes]:
    start = 0
    while start < len(text):
        stop = text.find(b"\n", start + size) + 1 or len(text)
        yield text[start:stop]
        start = stop
