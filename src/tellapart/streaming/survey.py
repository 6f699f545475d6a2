"""`Survey`: the 1-WL classes of graphs that stay in their files."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import groupby, pairwise

import numpy as np

from tellapart.graphs.building import concatenate
from tellapart.graphs.graphset import GraphSet
from tellapart.refinement.engine import refine_graphs
from tellapart.refinement.relations import Direction
from tellapart.runtime.arrays import Array, Indices, offsets_of
from tellapart.runtime.limits import require_indexable, require_memory
from tellapart.streaming.buckets import bucket_count, positions_at
from tellapart.streaming.layouts import Layout
from tellapart.streaming.lines import Lines
from tellapart.streaming.outlines import outline_of
from tellapart.streaming.records import NODES, RECORD_BYTES, STABLE, Recorder, Summary, Totals
from tellapart.streaming.shards import LineShard, Tally
from tellapart.streaming.stream import Stream

_PROBED_SHARDS = 8
_WITNESS_NODES = 2**20
_LEAST_REACH = 8
_BYTES_A_GRAPH = 100
"""What the records and the checks on them take in the calling process."""


@dataclass(frozen=True, eq=False)
class Excerpt:
    """The lines of the graphs at some positions, with a part for each file."""

    positions: Array
    parts: list[tuple[Layout, Lines]]

    def holds(self, positions: Array) -> bool:
        """Whether it has all these graphs."""
        places = self.positions.searchsorted(positions.astype(self.positions.dtype))
        return bool(
            places.max(initial=-1) < len(self.positions)
            and (self.positions[places] == positions).all()
        )

    def graphs(self, positions: Array) -> GraphSet:
        """Parse some of its graphs, given in rising order."""
        places = self.positions.searchsorted(positions.astype(self.positions.dtype))
        sets, first = [], 0
        for layout, lines in self.parts:
            start, stop = places.searchsorted([first, first + len(lines)])
            if start < stop:
                sets.append(layout.graphs(lines.take(places[start:stop] - first)))
            first += len(lines)
        return sets[0] if len(sets) == 1 else concatenate(sets)


class Survey:
    """Hashes input with one graph a line, and groups the fingerprints in a shuffle.

    It keeps a few numbers for each graph. One pass over the input gives the classes at the first
    ``depths`` depths and at the stable one, and usually the stable depth too.

    Attributes
    ----------
    sizes, totals
        The number of nodes in each graph, and the size of all together.
    """

    def __init__(self, stream: Stream, direction: Direction, depths: int) -> None:
        stream.compiled = True
        self._stream, self._direction, self._shards = stream, direction, stream.line_shards()
        self._merges: dict[int, list[Array]] = {}
        self._known = set(range(depths))
        depth, self._recorder = self._plan()
        first = replace(self._recorder, stable=True, depths=range(depths), window=_window(depth))
        summaries, witnesses = self._pass(first)
        self._tallies = [summary.tally for summary in summaries]
        self._sources = [summary.source for summary in summaries]
        self.totals = Totals.added([summary.totals for summary in summaries])
        self.sizes = np.concatenate([summary.sizes for summary in summaries])
        self._first_search = depth, witnesses

    def __len__(self) -> int:
        return int(self._starts[-1])

    def outline(self) -> GraphSet:
        """Return as many graphs without nodes, with the input's ids, targets, splits and source."""
        return outline_of(self._stream, self._shards, self._tallies, self._sources)

    def classes(self, depth: int | None = None) -> Indices:
        """Number the graphs by their fingerprints at a depth, in order of appearance."""
        if depth is not None and depth not in self._known:
            self._known.add(depth)
            self._pass(replace(self._recorder, depths=range(depth, depth + 1)))
        leaders = np.arange(len(self), dtype=np.int32)
        for kind in (STABLE, *([] if depth is None else [depth])):
            for followers, earlier in self._merges.get(kind, ()):
                leaders[followers] = earlier
        leaders = leaders[leaders]  # The first of a shard may follow one in an earlier shard.
        numbers: Indices = (leaders == np.arange(len(self), dtype=np.int32)).cumsum(dtype=np.int32)
        numbers -= 1
        return numbers.take(leaders)

    def forget_depths(self) -> None:
        """Free the records of all depths but the stable one."""
        self._merges, self._known = {STABLE: self._merges[STABLE]}, set()

    @cached_property
    def depth(self) -> int:
        """The depth at which the node colors of all graphs together are stable.

        The stable depth of any subset is a lower bound. A pass finds the graphs with nodes that
        agree at that bound and differ some rounds later, and those graphs give a better one. It is
        final if it lies within those rounds and no such graph was left out.
        """
        depth, witnesses = self._first_search
        while any(map(len, witnesses)):
            graphs = self.graphs(np.unique(np.concatenate(witnesses)))
            found = refine_graphs(graphs, None, self._direction).depth
            complete = max(map(len, witnesses)) <= self._recorder.witnesses
            if found <= depth or (complete and found < _window(depth)[1]):
                return max(depth, found)
            depth = found
            witnesses = self._pass(replace(self._recorder, window=_window(depth)))[1]
        return depth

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
        picked = zip(requests, self._stream.runner.map(_pick, requests), strict=True)
        parts = [
            (layout, Lines.concatenate([lines for _, lines in run]))
            for layout, run in groupby(picked, lambda each: each[0][0].layout)
        ]
        return Excerpt(positions, parts)

    def graphs(self, positions: Array) -> GraphSet:
        """Read some graphs again, given in rising order."""
        return self.excerpt(positions).graphs(positions)

    def _plan(self) -> tuple[int, Recorder]:
        """Learn from a few chunks a lower bound on the stable depth, and how many records come."""
        probed = self._shards[:: -(-len(self._shards) // _PROBED_SHARDS) or 1]
        probes = np.array(
            [(0, 1, 1, 1), *self._stream.runner.map(partial(_probe, self._direction), probed)]
        )
        _, text, graphs, nodes = probes.sum(axis=0).tolist()
        scale, workers = self._stream.text_bytes / text, self._stream.runner.workers
        for_graphs, for_nodes = (
            bucket_count(RECORD_BYTES * scale * count, workers) for count in (graphs, nodes)
        )
        witnesses = max(2, _WITNESS_NODES * graphs // nodes // for_nodes)
        buckets = for_graphs, for_nodes
        return int(probes[:, 0].max()), Recorder(
            self._direction, False, range(0), None, buckets, witnesses
        )

    def _pass(self, recorder: Recorder) -> tuple[list[Summary], list[Array]]:
        """Keep a pass's merges, and return its summaries and each bucket's witnesses."""
        summaries, gathered = self._stream.runner.shuffle(
            recorder.scatter, recorder.gather, self._shards
        )
        counts = [summary.tally.graphs for summary in summaries]
        if recorder.stable:
            self._stream.account(self._shards, [summary.tally for summary in summaries])
            require_indexable(sum(counts), "graphs")
            what = f"the audit of {sum(counts):,} graphs"
            require_memory(_BYTES_A_GRAPH * sum(counts), what, "audit them in parts")
            self._starts = offsets_of(counts)
        for summary, start in zip(summaries, self._starts[:-1], strict=True):
            while summary.merges:
                kind, merges = summary.merges.popitem()
                self._merges.setdefault(kind, []).append(merges + start)
        witnesses: list[Array] = []
        while gathered:
            (kind, _), places = gathered.pop()
            kept = witnesses if kind == NODES else self._merges[kind]
            kept.append(positions_at(places, self._starts))
        return summaries, witnesses


def _window(depth: int) -> tuple[int, int]:
    return depth, depth + max(_LEAST_REACH, depth // 2)


def _probe(direction: Direction, shard: LineShard) -> tuple[int, int, int, int]:
    """Return the stable depth, bytes, graphs and nodes of a shard's first chunk."""
    chunk = next(shard.chunks(Tally()), None)
    if chunk is None:
        return 0, 0, 0, 0
    graphs = chunk.graphs
    return (
        refine_graphs(graphs, None, direction).depth,
        len(chunk.text),
        len(graphs),
        graphs.num_nodes,
    )


def _pick(request: tuple[LineShard, Array]) -> Lines:
    return request[0].pick(request[1])
