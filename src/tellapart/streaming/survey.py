"""`Survey`: the 1-WL classes of graphs that stay in their files."""

from dataclasses import replace
from functools import cached_property, partial
from itertools import groupby, pairwise
from typing import TypeAlias

import numpy as np

from tellapart.graphs.graphset import GraphSet
from tellapart.refinement.engine import refine_graphs
from tellapart.refinement.relations import Direction
from tellapart.runtime.arrays import Array, Integers, offsets_of
from tellapart.runtime.limits import require_indexable, require_memory
from tellapart.streaming.buckets import bucket_count, positions_at
from tellapart.streaming.excerpts import Excerpt
from tellapart.streaming.groupings import Grouping
from tellapart.streaming.lines import Lines
from tellapart.streaming.outlines import outline_of
from tellapart.streaming.records import RECORD_BYTES, Kind, Merges, Recorder, Summary
from tellapart.streaming.shards import LineShard, Tally
from tellapart.streaming.sizes import Size
from tellapart.streaming.stream import Stream
from tellapart.streaming.windows import Window

_Gathered: TypeAlias = list[tuple[tuple[Kind, int], Merges | Integers]]

_PROBED_SHARDS = 8
_WITNESS_NODES = 2**20
_BYTES_A_GRAPH = 100
"""What the calling process needs for a graph that it holds the target or the class of."""


class Survey:
    """Hashes input with one graph a line, and groups the fingerprints in a shuffle.

    One pass gives the classes at the first ``depths`` depths and at the stable one, and usually
    the stable depth too. The caller learns which graphs share a stable class, and of the other
    depths only counts, unless the graphs are ``annotated``: scoring targets takes every class.

    Attributes
    ----------
    size
        The size of all graphs together.
    sizes
        The number of nodes in each graph, if they are annotated.
    """

    def __init__(self, stream: Stream, direction: Direction, depths: int, annotated: bool) -> None:
        self.stream, self.direction, self._shards = stream, direction, stream.line_shards()
        window, self._recorder = self._plan(annotated)
        self._depths = range(depths)
        summaries, gathered = self._pass(depths=self._depths, window=window)
        self._tallies = [summary.tally for summary in summaries]
        self._sources = [summary.source for summary in summaries]
        stream.account(self._shards, self._tallies)
        self.size = Size.added([summary.size for summary in summaries])
        require_indexable(len(self), "graphs")
        self._starts = offsets_of([tally.graphs for tally in self._tallies])
        self.sizes = np.concatenate([summary.sizes for summary in summaries])
        self._first_search = window, self._witnesses(gathered)
        self._grouping = self._grouped(summaries, gathered)
        held = len(self) if annotated else len(self) - self._grouping.count()
        what = f"the audit of {held:,} graphs that collide or have targets"
        require_memory(_BYTES_A_GRAPH * held, what, "audit them in parts")

    def __len__(self) -> int:
        return self.size.graphs

    def outline(self) -> GraphSet:
        """Return as many graphs without nodes, with the input's ids, targets, splits and source."""
        return outline_of(self.stream, self._shards, self._tallies, self._sources)

    def grouping(self, depth: int | None = None) -> Grouping:
        """Return a grouping that has this depth, which may take a pass."""
        if depth is None or depth in self._depths:
            return self._grouping
        return self._grouped(*self._pass(depths=range(depth, depth + 1)))

    @cached_property
    def depth(self) -> int:
        """The depth at which the node colors of all graphs together are stable.

        The stable depth of any subset is a lower bound. A pass finds the graphs with nodes that
        agree at that bound and differ some rounds later, and those graphs give a better one. It is
        final if it lies within those rounds and no such graph was left out.
        """
        window, witnesses = self._first_search
        while any(map(len, witnesses)):
            graphs = self.excerpt(np.unique(np.concatenate(witnesses))).graphs()
            found = refine_graphs(graphs, None, self.direction).depth
            complete = max(map(len, witnesses)) <= self._recorder.witnesses
            if found <= window.near or (complete and found < window.far):
                return max(window.near, found)
            window = Window(found)
            witnesses = self._witnesses(self._pass(window=window)[1])
        return window.near

    def excerpt(self, positions: Array) -> Excerpt:
        """Read the lines of some graphs again, given in rising order."""
        bounds = pairwise(positions.searchsorted(self._starts.astype(positions.dtype)))
        requests = [
            (shard, tally.lines_of(positions[start:stop] - first))
            for shard, tally, first, (start, stop) in zip(
                self._shards, self._tallies, self._starts[:-1], bounds, strict=True
            )
            if start < stop
        ]
        picked = zip(requests, self.stream.runner.map(_pick, requests), strict=True)
        runs = groupby(picked, lambda each: each[0][0].layout)
        return Excerpt([(key, Lines.concatenate([lines for _, lines in run])) for key, run in runs])

    def _plan(self, annotated: bool) -> tuple[Window, Recorder]:
        """Learn from a few chunks a lower bound on the stable depth, and how many records come."""
        probed = self._shards[:: -(-len(self._shards) // _PROBED_SHARDS) or 1]
        probes = np.array(
            [(0, 1, 1, 1), *self.stream.runner.map(partial(_probe, self.direction), probed)]
        )
        _, text, graphs, nodes = probes.sum(axis=0).tolist()
        scale, workers = self.stream.text_bytes / text, self.stream.runner.workers
        for_graphs, for_nodes = (
            bucket_count(RECORD_BYTES * scale * count, workers) for count in (graphs, nodes)
        )
        witnesses = max(2, _WITNESS_NODES * graphs // nodes // for_nodes)
        recorder = Recorder(self.direction, annotated, (for_graphs, for_nodes), witnesses)
        return Window(int(probes[:, 0].max())), recorder

    def _pass(
        self, depths: range = range(0), window: Window | None = None
    ) -> tuple[list[Summary], _Gathered]:
        recorder = replace(self._recorder, depths=depths, window=window)
        return self.stream.runner.shuffle(recorder.scatter, recorder.gather, self._shards)

    def _witnesses(self, gathered: _Gathered) -> list[Array]:
        """Return the positions of each bucket's witnesses."""
        return [positions_at(p, self._starts) for _, p in gathered if not isinstance(p, Merges)]

    def _grouped(self, summaries: list[Summary], gathered: _Gathered) -> Grouping:
        """Move a pass's merges to a grouping, so that none is held twice."""
        grouping = Grouping(len(self))
        for summary, start in zip(summaries, self._starts[:-1], strict=True):
            while summary.merges:
                kind, (number, pairs) = summary.merges.popitem()
                grouping.add(kind, number, None if pairs is None else pairs + start)
        while gathered:
            (kind, _), merges = gathered.pop()
            if isinstance(merges, Merges):
                number, pairs = merges
                grouping.add(
                    kind, number, None if pairs is None else positions_at(pairs, self._starts)
                )
        return grouping


def _probe(direction: Direction, shard: LineShard) -> tuple[int, int, int, int]:
    """Return the stable depth, bytes, graphs and nodes of a shard's first chunk."""
    chunk = next(shard.chunks(Tally()), None)
    if chunk is None:
        return 0, 0, 0, 0
    graphs = chunk.graphs
    depth = refine_graphs(graphs, None, direction).depth
    return depth, len(chunk.text), len(graphs), graphs.num_nodes


def _pick(request: tuple[LineShard, Array]) -> Lines:
    return request[0].pick(request[1])
