"""Rounds of a tuple or distance test, on a few graphs of one size at a time.

Each graph runs until a round splits none of its own classes. That round spells out its stable
quotient, so two graphs end with equal hashes exactly when joint rounds never separate them.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from tellapart.graphs.graphset import GraphSet
from tellapart.refinement.error_bounds import ERROR_BUDGET, merge_chance, union_bound
from tellapart.refinement.hashing import hashed, starting_hashes
from tellapart.refinement.multisets import combine
from tellapart.refinement.relations import relations_of
from tellapart.refinement.request import Request
from tellapart.refinement.rules import Batch, Rounds, Rule
from tellapart.refinement.separations import Separation, first_differences
from tellapart.refinement.stability import Stability
from tellapart.runtime.arrays import Array, Integers, Words
from tellapart.runtime.limits import require_indexable
from tellapart.runtime.progress import Progress
from tellapart.runtime.threads import Workers

_BATCH_ENTRIES = 2**15
_SHARED_WORK = 2**23
"""From this many operations a round, all threads share one batch: memory then holds only one."""
_USUAL_ROUNDS = 15


class _Plan(NamedTuple):
    members: Integers
    size: int
    words: int
    work: float


@dataclass
class Hashes:
    """What is kept of each graph's last colors. Hashes have the shape (items, 2).

    Attributes
    ----------
    graphs, nodes, pairs
        The hashes of the graphs, the nodes, and the pairs that were asked for.
    rounds, before, after
        The rounds that each graph ran, and the sums of its colors around the last of them.
    error
        With a seed, a bound on the chance that any two different colors share a hash.
    separations
        In lockstep, by the position of the pair.
    """

    graphs: Words
    nodes: Words
    pairs: Words
    rounds: Integers
    before: Words
    after: Words
    error: float = 0.0
    separations: dict[int, Separation] = field(default_factory=dict)


def hash_colors(
    graphs: GraphSet,
    rule: Rule,
    request: Request,
    *,
    pairs: Array | None = None,
    lockstep: bool = False,
) -> Hashes:
    """Run a test on each graph. Memory follows the largest one.

    ``pairs`` holds nodes of the set, sorted by graph. In ``lockstep``, graphs 2i and 2i + 1 have
    one size, and stop as soon as they differ.
    """
    depth = request.depth
    rounds = _USUAL_ROUNDS if depth is None else min(depth, _USUAL_ROUNDS)
    while True:
        run = _Run(graphs, rule, request, pairs, lockstep)
        hashes = run.all_batches(rounds)
        planned, rounds = rounds, int(hashes.rounds.max(initial=0))
        if request.seed is None or hashes.error <= ERROR_BUDGET or rounds <= planned:
            return hashes


class _Run:
    def __init__(
        self, graphs: GraphSet, rule: Rule, request: Request, pairs: Array | None, lockstep: bool
    ) -> None:
        self.graphs, self.rule, self.request, self.lockstep = graphs, rule, request, lockstep
        self.relations = relations_of(graphs)
        self.starts = starting_hashes(graphs, self.relations, request.seed)
        self.pairs = np.empty((0, 2), np.int64) if pairs is None else pairs
        self.pair_graphs = graphs.node_offsets.searchsorted(self.pairs[:, 0], side="right") - 1
        whole, before, after = np.zeros((3, len(graphs), 2), np.uint64)
        self.stable = np.zeros(len(graphs), np.bool_)
        nodes, found = (np.empty((n, 2), np.uint64) for n in (graphs.num_nodes, len(self.pairs)))
        rounds = np.zeros(len(graphs), np.int64)
        self.out = Hashes(whole, nodes, found, rounds, before, after)

    def all_batches(self, planned_rounds: int) -> Hashes:
        graphs, out = self.graphs, self.out
        order = np.argsort(-graphs.sizes, kind="stable")[: np.count_nonzero(graphs.sizes)]
        groups = np.split(order, np.flatnonzero(np.diff(graphs.sizes[order], prepend=0)))[1:]
        words = [self._words(group, planned_rounds, len(groups)) for group in groups]
        self._settle_all([plan for each in map(self._plans, groups, words) for plan in each])
        for group, count in zip(groups, words, strict=True):
            out.error += self._error(group, int(out.rounds[group].max()), count)
        # A stable color determines its graph's, so adding that merges and splits nothing. It does
        # stand for the rounds that were not run.
        known = out.after * self.stable[:, None]
        out.nodes = hashed(out.nodes, *known[graphs.graph_of_node].T)
        out.pairs = hashed(out.pairs, *known[self.pair_graphs].T)
        out.graphs = hashed(out.after, graphs.sizes, graphs.sizes)
        return out

    def _plans(self, group: Integers, words: int) -> list[_Plan]:
        size, together = int(self.graphs.sizes[group[0]]), 1 + self.lockstep
        length = together * max(1, _BATCH_ENTRIES // (together * size ** max(self.rule.order, 2)))
        work = float(self.rule.round_work(float(size)))
        parts = (group[start : start + length] for start in range(0, len(group), length))
        return [_Plan(members, size, words, len(members) * work) for members in parts]

    def _settle_all(self, plans: list[_Plan]) -> None:
        # Splits would be sliced again with every batch, in time that follows the whole set.
        graphs, total = replace(self.graphs, targets=None, splits=()), sum(p.work for p in plans)
        most = _SHARED_WORK if len(plans) > 1 else 0
        small = [plan for plan in plans if plan.work <= most]
        with (
            self.rule.running(),
            Progress("Refining colors", total) as progress,
            Workers() as workers,
        ):

            def settle(plan: _Plan, threads: Workers | None) -> None:
                inputs = graphs, self.relations, *self.starts
                batch = Batch(*inputs, plan.members, plan.size, plan.words, threads, progress)
                self._settle(batch, plan.work)

            for plan in plans:
                if plan.work > most:
                    settle(plan, workers)
            chunks = [(index, index + 1) for index in range(len(small))]
            workers.map(lambda index, _: settle(small[index], None), chunks)

    def _words(self, group: Integers, rounds: int, groups: int) -> int:
        if self.request.seed is None:
            return self.rule.pinned_words
        enough = (
            n for n in self.rule.words if self._error(group, rounds, n) * groups < ERROR_BUDGET
        )
        return next(enough, self.rule.words[-1])

    def _error(self, group: Integers, rounds: int, words: int) -> float:
        size = int(self.graphs.sizes[group[0]])
        items = len(group) * float(size) ** self.rule.order
        chance = merge_chance(self.rule.chance(size), words)
        if self.request.depth is not None or self.lockstep:
            return union_bound(items, rounds, chance)
        # A split that one round misses, a later one makes. Two graphs end with wrong classes only
        # if their last round misses them all, and then any one split bounds that chance.
        names = union_bound(max(items, len(group) * size**2), rounds, merge_chance(0, words))
        return names + union_bound(len(group) + 1, rounds, chance)

    def _settle(self, batch: Batch, work: float) -> None:
        require_indexable(batch.size**self.rule.order, "tuples")
        state, members, depth = self.rule.start(batch), batch.members, self.request.depth
        # After `order` more rounds each item has seen its whole graph. Nearer to the depth than
        # that, items of different graphs may still be alike, and must run equally many rounds.
        last_count = np.inf if depth is None else depth - self.rule.order
        stability, rounds = Stability(len(members)), 0
        before = sums = state.colors.sum(axis=2).T
        while True:
            stable = np.zeros(len(members), np.bool_)
            if max(rounds, 1) <= last_count:
                stable = stability.reached(state.colors)
            done = stable | (rounds == depth)
            if self.lockstep:
                differ = (sums[::2] != sums[1::2]).any(axis=1)
                done = (differ | done[::2] | done[1::2]).repeat(2)
                for row in (2 * np.flatnonzero(differ)).tolist():
                    found = self._separation(state.colors[:, row : row + 2], batch.size, rounds)
                    self.out.separations[int(members[row]) // 2] = found
            if done.any():
                ended = members[done]
                self.out.after[ended], self.out.before[ended] = sums[done], before[done]
                self.stable[ended], self.out.rounds[ended] = stable[done], rounds
                self._record(state, np.flatnonzero(done), ended, batch.size)
                if len(ended) == len(members):
                    batch.progress.advance(work)
                    return
                state.keep(~done)
                stability.keep(~done)
                members, sums = members[~done], sums[~done]
            state.step()
            batch.progress.advance(work / 4)  # Nobody knows how many rounds are left.
            work -= work / 4
            before, sums, rounds = sums, state.colors.sum(axis=2).T, rounds + 1

    def _record(self, state: Rounds, rows: Array, ended: Integers, size: int) -> None:
        firsts = self.graphs.node_offsets[ended]
        diagonal = state.colors[:, rows, :: sum(size**k for k in range(self.rule.order))]
        self.out.nodes[firsts[:, None] + np.arange(size)] = diagonal.transpose(1, 2, 0)
        if len(self.pairs):
            bounds = zip(*self.pair_graphs.searchsorted([ended, ended + 1]).tolist(), strict=True)
            for row, first, (start, stop) in zip(rows, firsts, bounds, strict=True):
                self.out.pairs[start:stop] = state.of_pairs(
                    row, *(self.pairs[start:stop] - first).T
                )

    def _separation(self, colors: Words, size: int, depth: int) -> Separation:
        items, offsets = combine(colors.reshape(2, -1).T), colors.shape[2] * np.arange(3)
        found = first_differences(items, offsets, np.arange(1), depth)[0]
        nodes = np.unravel_index(found.nodes[0], (size,) * self.rule.order)
        return found._replace(nodes=tuple(map(int, nodes)))
