"""The refinement engine: exact 1-WL, round by round, in O((n + m) log n) over all rounds.

A round is *dense* (every node that still shares its class reads all its neighbors, on all cores) or
*sparse* (recolored nodes tell those that see them). Both give the same classes.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tellapart.graphs.arcs import NO_CODES
from tellapart.graphs.counting import count_keys
from tellapart.graphs.graphset import GraphSet
from tellapart.refinement import engine_kernels as kernels
from tellapart.refinement import multiset_kernels
from tellapart.refinement.engine_kernels import (
    CHANGED,
    CLASSES,
    DEPTH,
    WORK,
    Frontier,
    Grouping,
    State,
)
from tellapart.refinement.multiset_kernels import Lists
from tellapart.refinement.multisets import combine, group_exactly, multiset_classes, scrambled
from tellapart.refinement.relations import Direction, Relations, relations_of
from tellapart.runtime.arrays import Indices, Words, frozen
from tellapart.runtime.fusing import once_frequent
from tellapart.runtime.progress import Progress
from tellapart.runtime.threads import Workers, even_chunks

_SPARSE_COST = 8
"""How many times dearer an entry is in a sparse round than in a dense one."""
_ROUND_COST = 4096
"""The fixed cost of a dense round, in entries."""
_TOLERATED_WASTE = 2**19
"""Dense work that may be wasted before sparse rounds start: small input never compiles them."""
_SMALL_WORK = 2**10
"""Up to these nodes and entries, the calls of a round would cost more than its work."""
_STEPS_PER_CALL = 2**20
_is_frequent = once_frequent()


@dataclass(frozen=True, eq=False)
class History:
    """The node colors after every round, held as the tree in which the classes split.

    Attributes
    ----------
    colors
        The last colors, numbered from 0 without gaps.
    names
        For each node, a hash of its last class. If `refine_colors` was given names and keys, it
        depends on those and on the sizes of classes, not on any numbering.
    depth
        The number of rounds that split a class.
    stable
        Whether it is known that no further round would.
    parents, births
        For each class, the class that it split from and the round in which it did.
    """

    colors: Indices
    names: Words
    depth: int
    stable: bool
    parents: Indices
    births: Indices

    def count(self, depth: int | None = None) -> int:
        """Return the number of node classes at a depth; by default, the last."""
        if depth is None or depth >= self.depth:
            return len(self.births)
        return int(self.births.searchsorted(np.int32(depth), side="right"))

    def at(self, depth: int) -> Indices:
        """Return the node colors at a depth, numbered from 0 without gaps."""
        if depth >= self.depth:
            return self.colors
        known = self.count(depth)
        ancestors = self.parents.copy()
        ancestors[:known] = np.arange(known)
        while ancestors.max() >= known:
            ancestors = ancestors.take(ancestors)
        return ancestors.take(self.colors)


def refine_graphs(
    graphs: GraphSet, depth: int | None = None, direction: Direction = "both"
) -> History:
    """Run 1-WL on a set, in one joint color space, to a depth or until stable."""
    return refine_colors(relations_of(graphs, direction), initial_colors(graphs), depth)


def stable_depths(graphs: GraphSet) -> Indices:
    """Return the rounds that 1-WL takes on each graph alone, for the estimates of dearer tests.

    Graphs so small that their rounds matter little, or so large that they are refused at any number
    of rounds, get 0.
    """
    depths = np.zeros(len(graphs), np.int32)
    if len(chosen := np.flatnonzero((graphs.sizes > 64) & (graphs.sizes < 2**19))):
        part = graphs if len(chosen) == len(graphs) else graphs[chosen]
        history = refine_colors(
            relations_of(part), combine(part.graph_of_node, initial_colors(part))
        )
        depths[chosen] = np.maximum.reduceat(history.births[history.colors], part.node_offsets[:-1])
    return depths


def initial_colors(graphs: GraphSet) -> Indices:
    """Return the node colors at depth 0, possibly with gaps."""
    labels = graphs.node_labels
    return np.zeros(graphs.num_nodes, np.int32) if labels is None else labels.codes


def graph_colors(graphs: GraphSet, node_colors: Indices) -> Indices:
    """Number the graphs by their multisets of node colors."""
    if len(graphs) == 1:
        return np.zeros(1, np.int32)
    return multiset_classes(graphs.node_offsets, node_colors)[0]


def refine_colors(
    relations: Relations,
    colors: Indices,
    depth: int | None = None,
    *,
    names: Words | None = None,
    keys: Words | None = None,
) -> History:
    """Refine any starting colors under any relations.

    ``names`` (one a node, equal within a color) and ``keys`` (one a relation code) seed the hashes.
    They decide `History.names` and the speed, never the classes.
    """
    state = _initial_state(colors, names)
    engine = _Engine(relations, state, keys)
    stable = engine.run(len(colors) + 1 if depth is None else min(depth, len(colors) + 1))
    classes, rounds = int(state.counters[CLASSES]), int(state.counters[DEPTH])
    tree = state.parents[:classes], state.births[:classes]
    return History(state.colors, state.names, rounds, stable, *tree)


def _initial_state(colors: Indices, names: Words | None) -> State:
    size = len(colors)
    counts = count_keys(colors, colors.item(colors.argmax()) + 1 if size else 0)
    if (classes := np.count_nonzero(counts)) < len(counts):
        used = counts > 0
        colors, counts = (used.cumsum(dtype=np.int32) - np.int32(1)).take(colors), counts[used]
    # Two blocks rather than many arrays: the allocator then reuses them, or maps huge pages.
    kept, scratch = np.zeros((3, size), np.int32), np.zeros((7, size), np.int32)
    kept[0], scratch[0, :classes] = colors, counts
    names = scrambled(int(classes)).take(colors) if names is None else names.copy()
    counters, words = np.array((classes, 0, size, 2**62)), np.empty((2, size), np.uint64)
    return State(counters, names, words[0], words[1], *kept, *scratch)


def _grouping(rows: int, longest: int) -> Grouping:
    pending, table = np.empty(rows, np.int32), np.empty(4 * rows + 2, np.int32)
    return Grouping(pending, table, multiset_kernels.new_scratch(longest))


class _Engine:
    def __init__(self, relations: Relations, state: State, keys: Words | None) -> None:
        self.relations, self.state = relations, state
        self.keys = scrambled(max(relations.count, 1)) if keys is None else np.array(keys)
        self.size = len(state.colors)
        self.dense_work = self.size + len(relations.indices)
        self.is_small = self.dense_work <= _SMALL_WORK  # Then every round is dense and unpacked.
        # Packed sums would make the names depend on the numbering.
        self.may_pack = keys is None and not self.is_small
        self.degrees = relations.times_seen()  # The work of recoloring each node.

    def run(self, depth: int) -> bool:
        """Run rounds up to a depth, and return whether the colors are known to be stable."""
        counters, rows = self.state.counters, np.arange(self.size, dtype=np.int32)
        if self.is_small and _is_frequent():
            grouping, lists = _grouping(self.size, self.dense_work), self.relations.lists
            kernels.read_everything(
                self.state, grouping, rows, lists, self.keys, self.degrees, depth
            )
        else:
            self._mixed_rounds(rows, depth)
        return not counters.item(CHANGED) or counters.item(CLASSES) == self.size

    def _mixed_rounds(self, rows: Indices, depth: int) -> None:
        counters, waste = self.state.counters, 0
        with Progress("Refining colors") as progress, Workers() as workers:
            while counters[CHANGED] and counters[CLASSES] < self.size and counters[DEPTH] < depth:
                if 2 * counters[CLASSES] > len(rows):  # Many may be alone in their class by now.
                    rows = rows[(self.state.sizes > 1).take(self.state.colors.take(rows))]
                dense = len(rows) * self.dense_work // self.size + _ROUND_COST
                if counters[WORK] <= min(dense // _SPARSE_COST, self.capacity):
                    waste += dense
                    if waste > _TOLERATED_WASTE and not self.is_small:
                        self._sparse_rounds(depth, progress)
                        if not counters[CHANGED] or counters[DEPTH] >= depth:
                            break
                self._dense_round(rows, workers)
                progress.advance()

    @property
    def capacity(self) -> int:
        """The most work in a sparse round. Above it, a dense round costs O(that work)."""
        return (self.dense_work + _ROUND_COST) // _SPARSE_COST

    @cached_property
    def watchers(self) -> Lists:
        return self.relations.transposed().lists

    def _dense_round(self, rows: Indices, workers: Workers) -> None:
        state, lists, cost = self.state, self.relations.lists, self.dense_work / self.size
        colors, names, keys = state.colors, state.names, self.keys
        classes, kinds = int(state.counters[CLASSES]), max(self.relations.count, 1)
        if classes == 1 < kinds:
            # All neighbors look alike, so the codes stand in for them, and no read is scattered.
            lists, colors = (
                lists._replace(members=lists.tags, tags=NO_CODES),
                np.arange(kinds, dtype=np.int32),
            )
            names, keys, classes, kinds = keys, names[:1], kinds, 1
        shift = classes.bit_length()
        bits = shift + (kinds - 1).bit_length()
        exact = min(multiset_kernels.MOST_PACKED, 64 // bits) if self.may_pack else 0

        def hash_rows(start: int, stop: int) -> None:
            chunk = rows[start:stop]
            if exact:
                rest = state.leaders[start:stop]  # Free until the rows are grouped.
                packing = colors, shift, bits, state.sums, rest
                chunk = rest[: multiset_kernels.pack_short(chunk, lists, *packing)]
            multiset_kernels.sum_names(chunk, lists, keys, names, state.sums, False)

        if self.may_pack and classes == kinds == 1:  # A multiset of one element is its size.
            np.subtract(lists.stops, lists.starts, out=state.sums, casting="unsafe")
            exact = self.relations.longest
        else:
            workers.map(hash_rows, even_chunks(len(rows), cost))
        count = group_exactly(
            rows,
            lists,
            colors,
            state.colors,
            state.sums,
            (state.groups, state.leaders),
            longest=self.relations.longest,
            exact=exact,
            cost=4 * cost,
            workers=workers,
        )
        kernels.split(state, rows, count, self.degrees)

    def _sparse_rounds(self, depth: int, progress: Progress) -> None:
        state, size, counters = self.state, self.size, self.state.counters
        most_touched = min(size, 2 * self.capacity)
        frontier = Frontier(
            heads=np.full(size, -1, np.int32),
            after=np.empty(size, np.int32),
            before=np.empty(size, np.int32),
            touched=np.empty(most_touched, np.int32),
            grouping=_grouping(most_touched, self.relations.longest),
        )
        news = Lists(
            np.empty(size, np.int32),
            np.zeros(size, np.int32),
            np.empty(self.capacity, np.int32),
            np.empty(self.capacity if len(self.relations.codes) else 0, np.int32),
        )
        view = Lists(*(frozen(array.view()) for array in news))
        kernels.link(np.arange(size, dtype=np.int32), state, frontier, False)
        while 0 < counters[WORK] <= self.capacity and counters[DEPTH] < depth:
            lists = self.watchers, news, view
            kernels.follow_changes(
                state, frontier, *lists, self.keys, self.degrees, depth, _STEPS_PER_CALL
            )
            progress.advance()
