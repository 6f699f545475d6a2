"""`Stream`: the input of one call, cut into shards, with the runner that works on them."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from dataclasses import fields
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from tellapart.graphs.generators import BUILT_IN
from tellapart.graphs.graphset import GraphSet
from tellapart.io.options import Options
from tellapart.io.reading import check_options, read_opened
from tellapart.io.sources import PathLike
from tellapart.runtime.errors import InputError, require_choice
from tellapart.runtime.limits import thread_limit
from tellapart.runtime.progress import Progress
from tellapart.streaming.inputs import LineInput, open_source
from tellapart.streaming.ledger import Ledger
from tellapart.streaming.running import Runner
from tellapart.streaming.shards import Chunk, LineShard, Shard, Tally, Whole

Paths: TypeAlias = PathLike | Sequence[PathLike]
_Value = TypeVar("_Value")

_LOCAL_CHUNKS, _REMOTE_CHUNKS = 8, 32
"""The chunks in a shard: a task on a cluster must outweigh its round trip."""
_WORTH_PROCESSES = 2
"""Input of more shards than this repays the start of worker processes."""
_LONGEST_SHARD = 16
"""A compressed file of more shards than this is unpacked by the caller, to keep results small."""
_SHORT_LINE = 2**12


class Stream:
    """Files and pipes, in order. Get one from `open_stream`.

    Parameters
    ----------
    compiled
        Whether the work on a chunk is quick and free of the GIL, so that threads suit it.
    bulky
        Whether the result of a chunk is far larger than its text, so that each is its own shard.

    Attributes
    ----------
    sources
        For each path, input with one graph a line, or else what `Whole` reads.
    """

    def __init__(
        self,
        paths: Paths,
        options: Options,
        executor: Any,
        stack: ExitStack,
        *,
        compiled: bool = False,
        bulky: bool = False,
    ) -> None:
        listed = [paths] if isinstance(paths, str | os.PathLike) else paths
        if not is_paths(listed):
            raise InputError("give a path or a list of paths: objects in memory need no stream")
        if sum(os.fspath(path) == "-" for path in listed) > 1:
            raise InputError("standard input can be read only once: give - once")
        check_options(options)
        self.options, self._executor, self._stack = options, executor, stack
        self.sources = [open_source(path, options, stack) for path in listed]
        self._compiled, self._bulky = compiled, bulky

    @property
    def line_inputs(self) -> list[LineInput]:
        """All the sources if each has one graph a line, and otherwise none."""
        inputs = [each for each in self.sources if isinstance(each, LineInput)]
        return inputs if len(inputs) == len(self.sources) else []

    @property
    def has_small_graphs(self) -> bool:
        """Whether each source has one graph a line, and begins with lines that are short."""
        lengths = [each.layout.line_bytes for each in self.line_inputs]
        return bool(lengths) and max(lengths) <= _SHORT_LINE

    @property
    def is_bare(self) -> bool:
        """Whether the input with one graph a line brings no targets, splits or ids of its own."""
        return all(each.layout.is_bare for each in self.line_inputs)

    @property
    def _weight(self) -> float:
        """The size of the input with one graph a line, in chunks. A long pipe has no known size."""
        inputs = (each for each in self.sources if isinstance(each, LineInput))
        return sum(
            float("inf") if each.size is None else each.size / each.layout.chunk_bytes
            for each in inputs
        )

    @property
    def remote(self) -> bool:
        """Whether the work goes to a Dask cluster."""
        return not isinstance(self._executor, Executor | None) and self._executor != "processes"

    @cached_property
    def runner(self) -> Runner:
        """The runner that the caller chose, or the one that suits the work."""
        executor = self._executor
        if isinstance(executor, Executor):
            return Runner(executor.submit, 2 * thread_limit())
        if self.remote:
            from tellapart.streaming.cluster import Cluster

            if isinstance(executor, str):
                return Cluster.connect(executor, self._stack)
            if not hasattr(executor, "get_executor"):
                raise InputError(
                    "executor must be a concurrent.futures executor, a Dask client, a scheduler's "
                    f"address or 'processes', not {executor!r}"
                )
            return Cluster(executor)
        inputs = self.line_inputs
        if thread_limit() == 1 or not self.has_small_graphs:
            return Runner()  # One chunk at a time, on all cores.
        if self._compiled and all(each.layout.reader == "graph6" for each in inputs):
            return Runner.on_threads(self._stack)
        if executor == "processes" and self._weight > _WORTH_PROCESSES * _LOCAL_CHUNKS:
            return Runner.on_processes(self._stack)
        return Runner()

    @property
    def text_bytes(self) -> int:
        """Estimate the size of the unpacked text, once no pipe is left."""
        return sum(each.text_bytes for each in self.line_inputs)

    def spool(self) -> None:
        """Copy to temporary files what only this process could read, and read only in order."""
        self.sources = [each.spooled(self._stack, self.remote) for each in self.line_inputs]

    def line_shards(self) -> list[LineShard]:
        """Return shards that can be read more than once, of input with one graph a line."""
        self.spool()
        return [shard for shard in self.shards() if isinstance(shard, LineShard)]

    def account(self, shards: Sequence[Shard], tallies: Sequence[Tally]) -> None:
        """Report what was left out of all the shards, and refuse input without a graph."""
        ledger = Ledger()
        for shard, tally in zip(shards, tallies, strict=True):
            ledger.enter(shard, tally)
        ledger.close(self.line_inputs)

    def whole(self) -> Whole:
        """Return all the input as one shard, for work that needs all graphs at once."""
        return Whole(True, [self._at_once(each) for each in self.sources], self.options)

    def shards(self, longest: float = math.inf) -> Iterator[Shard]:
        """Yield the shards in order. None has more than about ``longest`` times the usual text."""
        own_ids = len(self.sources) == 1
        chunks = 1 if self._bulky else _REMOTE_CHUNKS if self.remote else _LOCAL_CHUNKS
        for source in self.sources:
            if isinstance(source, LineInput):
                size = chunks * source.layout.chunk_bytes
                in_one = self.remote and source.text_bytes <= longest * size
                yield from source.shards(size, own_ids, in_one)
            else:
                yield Whole(own_ids, [self._at_once(source)], self.options)

    def scan(
        self, function: Callable[[Chunk], _Value], whole: bool = False
    ) -> Iterator[tuple[int, _Value]]:
        """Yield the function of each chunk in order, after what must be added to its graph ids.

        With ``whole``, all the input is one chunk.
        """
        started, ledger = deque[Shard](), Ledger()

        def noted(shards: Iterable[Shard]) -> Iterator[Shard]:
            for shard in shards:
                started.append(shard)
                yield shard

        shards = noted([self.whole()] if whole else self.shards(_LONGEST_SHARD))
        results = self.runner.map(partial(_scan, function), shards)
        with Progress("Reading graphs") as progress:
            for tally, values in results:
                shift = ledger.enter(started.popleft(), tally)
                yield from ((shift, value) for value in values)
                progress.advance(tally.graphs)
        ledger.close(self.line_inputs)

    def _at_once(self, source: LineInput | GraphSet | PathLike) -> GraphSet | PathLike:
        if isinstance(source, LineInput):
            with source.opened() as file:
                return read_opened(file, self.options)
        if isinstance(source, GraphSet) or source in BUILT_IN or not self.remote:
            return source
        return Path(source).absolute()


@contextmanager
def open_stream(
    paths: Paths, executor: Any = None, options: Mapping[str, Any] = {}, **work: bool
) -> Iterator[Stream]:
    """Open a `Stream` with keywords of `tellapart.read`, checking each input at once."""
    with ExitStack() as stack:
        yield Stream(paths, named_options(options), executor, stack, **work)


def named_options(keywords: Mapping[str, Any]) -> Options:
    """Gather keywords of `tellapart.read`."""
    for name in keywords:
        require_choice("option", name, [each.name for each in fields(Options)])
    return Options.of(**keywords)


def is_paths(data: Any) -> bool:
    """Whether the data is a path, or a list of nothing but paths."""
    listed = data if isinstance(data, list | tuple) else [data]
    return bool(listed) and all(isinstance(each, str | os.PathLike) for each in listed)


def _scan(function: Callable[[Chunk], _Value], shard: Shard) -> tuple[Tally, list[_Value]]:
    return shard.scan(function)
