"""One graph for each class, in the input's own format."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any, TypeAlias

import numpy as np

from tellapart.models.iso import Isomorphism
from tellapart.models.model import Model
from tellapart.refinement.isomorphism import isomorphism_classes
from tellapart.refinement.relations import Direction
from tellapart.runtime.arrays import Array, Integers, Words
from tellapart.runtime.errors import InputError
from tellapart.streaming.buckets import bucket_count, by_bucket, places_of
from tellapart.streaming.hashing import Hasher, rows_as_text
from tellapart.streaming.layouts import Layout
from tellapart.streaming.lines import Lines
from tellapart.streaming.output import Output, open_output
from tellapart.streaming.running import Pieces
from tellapart.streaming.shards import Chunk, LineShard, Tally
from tellapart.streaming.sieves import ExactSieve, Sieve, are_firsts
from tellapart.streaming.stream import Paths, Stream, open_stream

_Piece: TypeAlias = tuple[Array, Words, Lines | None]

_CHUNKS_AT_ONCE = 8
"""The isomorphism test has a fixed cost, which the few repeats of one chunk would not repay."""


def write_unique(
    paths: Paths,
    output: Output,
    model: str | Model = "wl",
    depth: int | None = None,
    *,
    direction: Direction = "both",
    executor: Any = None,
    **options: Any,
) -> None:
    """Write the first graph of each class, in input order.

    Input with one graph a line is echoed line by line, below the header if it is a table. Memory
    follows the number of classes, which a Dask cluster spreads over its workers. Input in any other
    format is read whole, and gives the lines of `write_fingerprints` for the graphs that are kept.

    Classes are those of the fingerprints. Under ``iso`` they are exact: a graph is dropped only
    once it is shown to be isomorphic to an earlier one.

    Parameters
    ----------
    paths, output, model, depth, direction, executor, options
        As in `write_fingerprints`.

    Examples
    --------
    >>> import io, tellapart as ta
    >>> ta.streaming.write_unique("csl", text := io.BytesIO(), "iso")
    >>> len(text.getvalue().splitlines())
    10
    """
    hasher = Hasher(Model.parse(model), depth, direction)
    # Steps are functions of the graph, so they change no isomorphism class.
    exact = isinstance(hasher.model.test, Isomorphism) and depth is None
    first_test = Hasher(Model(), None, "both") if exact else hasher
    with (
        open_stream(paths, executor, options, compiled=first_test.compiled) as stream,
        open_output(output, paths) as written,
    ):
        if not stream.line_inputs:
            rows = stream.scan(partial(_first_rows, hasher, exact), whole=True)
            written.writelines(text for _, text in rows)
            return
        job = _Job(first_test, _one_layout(stream), exact)
        header = job.layout.header
        for text in _shuffled(stream, job) if stream.remote else _online(stream, job):
            written.writelines([header and job.layout.plain(header), text])
            header = b""


@dataclass(frozen=True)
class _Job:
    hasher: Hasher
    layout: Layout
    exact: bool
    buckets: int = 1

    def sieve(self) -> Sieve:
        return ExactSieve(self.layout) if self.exact else Sieve()

    def hash(self, chunk: Chunk) -> tuple[Words, Lines]:
        return self.hasher.words(chunk.graphs), chunk.lines()

    def scatter(self, shard: LineShard) -> tuple[tuple[Tally, Array], dict[int, _Piece]]:
        """Send on only the shard's own firsts, so that a frequent graph cannot flood a bucket."""
        tally, chunks = shard.scan(self.hash)
        if not chunks:
            return (tally, np.empty(0, np.uint8)), {}
        words, lines = _joined(chunks)
        firsts, pieces = np.flatnonzero(self.sieve().firsts(words, lines)), dict[int, _Piece]()
        for bucket, members in by_bucket(words[firsts, 0], self.buckets):
            chosen = firsts[members]
            pieces[bucket] = chosen, words[chosen], lines.take(chosen) if self.exact else None
        dropped = np.ones(tally.graphs, np.bool_)
        dropped[firsts] = False
        return (tally, np.packbits(dropped)), pieces

    def gather(self, bucket: int, pieces: Pieces) -> Integers:
        """Return the places of the graphs that an earlier shard makes redundant."""
        sieve = self.sieve()
        return places_of(
            [
                (shard, chosen[~sieve.firsts(words, lines)])
                for shard, (chosen, words, lines) in pieces
            ]
        )


def _online(stream: Stream, job: _Job) -> Iterator[bytes]:
    sieve, chunks = job.sieve(), (hashed for _, hashed in stream.scan(job.hash))
    while some := list(islice(chunks, _CHUNKS_AT_ONCE)):
        words, lines = _joined(some)
        yield bytes(lines.where(sieve.firsts(words, lines)))


def _joined(chunks: list[tuple[Words, Lines]]) -> tuple[Words, Lines]:
    words, lines = zip(*chunks, strict=True)
    return np.concatenate(words), Lines.concatenate(lines)


def _shuffled(stream: Stream, job: _Job) -> Iterator[bytes]:
    shards = stream.line_shards()
    job = replace(job, buckets=bucket_count(4 * stream.text_bytes, stream.runner.workers))
    summaries, gathered = stream.runner.shuffle(job.scatter, job.gather, shards)
    stream.account(shards, [tally for tally, _ in summaries])
    late = np.sort(np.concatenate([places for _, places in gathered]))
    bounds = late.searchsorted(np.arange(len(shards) + 1) << 32)
    requests = (
        (shard, tally, dropped, late[bounds[number] : bounds[number + 1]] - (number << 32))
        for number, (shard, (tally, dropped)) in enumerate(zip(shards, summaries, strict=True))
    )
    yield from stream.runner.map(_kept_lines, requests)


def _kept_lines(request: tuple[LineShard, Tally, Array, Array]) -> bytes:
    shard, tally, packed, late = request
    dropped = np.unpackbits(packed, count=tally.graphs)
    dropped[late] = True
    return bytes(shard.pick(tally.lines_of(np.flatnonzero(dropped == 0))))


def _first_rows(hasher: Hasher, exact: bool, chunk: Chunk) -> bytes:
    graphs = chunk.graphs
    if exact:
        firsts = np.flatnonzero(are_firsts(isomorphism_classes(graphs)))
        words = hasher.words(graphs[firsts])
    else:
        words = hasher.words(graphs)
        firsts = np.flatnonzero(Sieve().firsts(words, None))
        words = words[firsts]
    return b"".join(rows_as_text(words, [graphs.ids_of_graphs(firsts)]))


def _one_layout(stream: Stream) -> Layout:
    first, *others = (each.layout for each in stream.line_inputs)
    for other in others:
        if not first.agrees_with(other):
            raise InputError(
                f"{first.name} and {other.name} differ in format or columns, so their lines do not "
                "make one file: give --unique files of one kind"
            )
    return first
