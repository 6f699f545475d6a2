"""The search for the cheapest fix. Its choices rest on estimates alone, never on the clock."""

import heapq
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from tellapart.auditing import budgets
from tellapart.auditing.candidates import Candidate, Outcome
from tellapart.auditing.classes import Classes
from tellapart.auditing.partitions import disagreeing, refined, varies
from tellapart.auditing.tasks import Task
from tellapart.models.parts import Change
from tellapart.refinement.isomorphism import node_orbits
from tellapart.refinement.multisets import combine
from tellapart.refinement.relations import Direction
from tellapart.reporting.report import Bound, Trial
from tellapart.runtime.arrays import Indices
from tellapart.runtime.errors import InputError, LimitError
from tellapart.runtime.progress import Progress

_SHARES = {Change.NODE_FEATURES: 0.4, Change.EDGE_FEATURES: 0.6}
"""How much of the budget may be gone after each kind of change, so that the next gets a turn."""
_MOST_ESTIMATED, _SAMPLED_GRAPHS = 2**16, 2**14
"""On more graphs than the first, the cost of a model is scaled up from that on the second."""
_AT_BOUND = "a cheaper model already reaches the bound for any model"
_SYMMETRIC_ENDS = "no feature of nodes can do better, since the ends that collide are symmetric"


@dataclass(frozen=True, eq=False)
class Result:
    """A candidate that ran: every held item's class, and the outcome on `Search.part`."""

    candidate: Candidate
    classes: Indices
    bound: Bound
    outcome: Outcome | None = None


@dataclass(frozen=True, eq=False)
class _Split:
    """A candidate that ran, with the classes of only the items that collide."""

    candidate: Candidate
    classes: Indices
    bound: Bound


@dataclass(order=True)
class _Entry:
    change: Change
    cost: float
    position: int
    candidate: Candidate = field(compare=False)
    promise: Bound | None = field(compare=False, default=None)
    dearer: Sequence[Candidate] = field(compare=False, default=())


class Search:
    """Runs candidates, cheapest first, on one item of each orbit that still collides.

    Attributes
    ----------
    trials, best
        Every model that ran or was skipped, and the cheapest with the best score.
    items, part
        The items that candidates are run on, and the task of those alone.
    direction
        What the models see of arcs.
    error
        A bound on the chance that some candidate merged classes.
    """

    def __init__(self, whole: Task, classes: Classes, stable: Bound, direction: Direction) -> None:
        task, scorer, plain = (
            classes.task,
            classes.scorer,
            Result(Candidate(), classes.plain, stable),
        )
        self._count, self._scorer, self._plain, self.direction = (
            len(whole),
            scorer,
            plain,
            direction,
        )
        orbits = np.arange(len(task), dtype=np.int32) if classes.orbits is None else classes.orbits
        self.ceiling = scorer.bound(orbits)
        self.best, self.error = plain, 0.0
        self._sample = _sample(whole)
        self.trials = [Trial("wl", str(Change.NOTHING), self._cost(plain.candidate), plain.bound)]
        self._colliding = colliding = np.flatnonzero(varies(plain.classes, orbits))
        self._coarse = combine(plain.classes[colliding])
        self._targets = task.targets and task.targets.take(colliding)
        _, firsts, orbit = np.unique(orbits[colliding], return_index=True, return_inverse=True)
        self.items = np.sort(colliding[firsts])
        self._stand_ins = self.items.searchsorted(colliding[firsts])[orbit]
        self.part = task.around(self.items) if len(self.items) else None
        self._queue: list[_Entry] = []
        self._gainers: list[_Split] = []
        self._positions, self._spent = {"wl": 0}, 0.0
        self._has_orbits = classes.orbits is not None

    @property
    def can_gain(self) -> bool:
        """Whether the best model so far is below the bound."""
        return self._scorer.beats(self.ceiling, self.best.bound)

    def run_all(self, candidates: Iterable[Candidate]) -> None:
        """Run each of the user's own candidates, whatever it costs."""
        for candidate in filter(self._is_new, candidates):
            self._push([candidate])
        while self._queue:
            self._try(heapq.heappop(self._queue))

    def run_within(self, budget: float, families: Iterable[Sequence[Candidate]]) -> None:
        """Run candidates and their useful combinations until one reaches the bound."""

        def kind(family: Sequence[Candidate]) -> Change:
            return family[0].change

        # Even an estimate takes time, so each kind of change waits for its turn, and each member
        # of a family for that of the one before.
        with Progress("Trying stronger models") as progress:
            for change, group in groupby(sorted(families, key=kind), kind):
                futile = self._why_futile(change)
                for family in group:
                    self._push([*filter(self._is_new, family)], futile=futile)
                while self._queue:
                    entry = heapq.heappop(self._queue)
                    self._try_within(budget * _SHARES.get(change, 1), entry)
                    self._push(entry.dearer, futile=None if self.can_gain else _AT_BOUND)
                    progress.advance()

    def _why_futile(self, change: Change) -> str | None:
        """Return the reason why no fix of this kind can beat the best so far, if there is one."""
        if not self.can_gain:
            return _AT_BOUND
        if change == Change.NODE_FEATURES and self.part and self.part.of_pairs and self._has_orbits:
            ends = self.part.classes(node_orbits(self.part.graphs))
            most = self._of_all(combine(self._coarse, ends[self._stand_ins]))
            if not self._scorer.beats(self._scorer.bound(most), self.best.bound):
                return _SYMMETRIC_ENDS
        return None

    def _try_within(self, budget: float, entry: _Entry) -> None:
        assert self.part is not None
        if entry.promise and not self._scorer.beats(entry.promise, self.best.bound):
            return
        if not self.can_gain:
            self._skip(entry.candidate, _AT_BOUND)
            return
        operations, memory = entry.candidate.estimate(self.part)
        if self._spent + operations > budget or memory > budgets.for_memory(budget):
            self._skip(entry.candidate, budgets.OVER_BUDGET)
            return
        self._spent += operations
        result = self._try(entry)
        if result and self.can_gain and self._scorer.beats(result.bound, self._plain.bound):
            self._push_combinations(result)

    def _cost(self, candidate: Candidate) -> float:
        return candidate.estimate(self._sample).operations * (self._count / len(self._sample))

    def _of_all(self, classes: Indices) -> Indices:
        """Return every held item's class, given those of the items that collide."""
        return refined(self._plain.classes, self._colliding, classes)

    def _is_new(self, candidate: Candidate) -> bool:
        """Give a candidate its place among those of equal cost, unless it has one."""
        place = len(self._positions)
        return self._positions.setdefault(str(candidate), place) == place

    def _push(
        self, family: Sequence[Candidate], promise: Bound | None = None, futile: str | None = None
    ) -> None:
        """Queue the first of a family that can run, with the rest behind it."""
        for at, candidate in enumerate(family):
            if futile:
                self._skip(candidate, futile)
                continue
            try:
                cost = self._cost(candidate)
            except (InputError, LimitError) as error:
                self._skip(candidate, str(error))
            else:
                order = candidate.change, cost, self._positions[str(candidate)]
                heapq.heappush(self._queue, _Entry(*order, candidate, promise, family[at + 1 :]))
                return

    def _push_combinations(self, result: _Split) -> None:
        """Queue the result with each earlier one whose classes, joined with its own, do better."""
        for other in self._gainers:
            if (joined := result.candidate.joined(other.candidate)) is not None:
                promise = self._scorer.bound(self._of_all(combine(result.classes, other.classes)))
                if self._scorer.beats(promise, self.best.bound) and self._is_new(joined):
                    self._push([joined], promise)
        if all(varies(each.classes, result.classes).any() for each in self._gainers):  # It is news.
            self._gainers.append(result)

    def _try(self, entry: _Entry) -> _Split | None:
        candidate, coarse = entry.candidate, self._coarse
        classes, bound, outcome = coarse, self._plain.bound, None
        if self.part is not None:
            try:
                outcome = candidate.run(self.part, self.direction)
            except LimitError as error:
                self._skip(candidate, str(error))
                return None
            self.error += outcome.error
            classes = combine(coarse, outcome.classes[self._stand_ins])
            if classes.max() > coarse.max():
                bound = self._scorer.bound(self._of_all(classes))
        targets = self._targets
        gained = (
            varies(coarse, classes) if targets is None else disagreeing(coarse, targets, classes)
        )
        row = str(candidate), str(candidate.change), entry.cost, bound, int(gained.sum())
        self.trials.append(Trial(*row))
        if candidate.model.test.name != "iso" and self._scorer.beats(bound, self.best.bound):
            self.best = Result(candidate, self._of_all(classes), bound, outcome)
        return _Split(candidate, classes, bound)

    def _skip(self, candidate: Candidate, reason: str) -> None:
        self.trials.append(Trial(str(candidate), str(candidate.change), 0, skipped=reason))


def _sample(task: Task) -> Task:
    """Return the task on which costs are estimated: all of it, or evenly spaced graphs of many."""
    # Direction and weights decide whether a model applies at all, so a sample must not hide them.
    if task.level == "graph" and len(task) > _MOST_ESTIMATED and task.graphs.arcs.weights is None:
        sample = task.around(np.arange(_SAMPLED_GRAPHS) * len(task) // _SAMPLED_GRAPHS)
        if sample.size.directed == task.size.directed:
            return sample
    return task.in_memory()
