"""The search for the cheapest fix. Its choices rest on estimates alone, never on the clock."""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter

import numpy as np

from tellapart.auditing.candidates import Candidate, Outcome
from tellapart.auditing.partitions import disagreeing, varies
from tellapart.auditing.scoring import Scorer
from tellapart.auditing.tasks import Task
from tellapart.models.parts import Change
from tellapart.refinement.multisets import combine
from tellapart.refinement.relations import Direction
from tellapart.reporting.report import Bound, Trial
from tellapart.runtime.arrays import Indices
from tellapart.runtime.errors import InputError, LimitError
from tellapart.runtime.progress import Progress

_SHARES = {Change.NODE_FEATURES: 0.4, Change.EDGE_FEATURES: 0.6}
"""How much of the budget may be gone after each kind of change, so that the next gets a turn."""
_MEMORY_BUDGET = 2**31
OVER_BUDGET = "over the budget of work (--budget)"
_AT_BOUND = "a cheaper model already reaches the bound for any model"


@dataclass(frozen=True, eq=False)
class Result:
    """A candidate that ran: every item's class, and the outcome on `Search.part`."""

    candidate: Candidate
    classes: Indices
    bound: Bound
    outcome: Outcome | None = None


@dataclass(order=True)
class _Entry:
    change: Change
    cost: float
    position: int
    candidate: Candidate = field(compare=False)
    promise: Bound | None = field(compare=False, default=None)


class Search:
    """Runs candidates, cheapest first, on one item of each orbit that still collides.

    Attributes
    ----------
    trials, best
        Every model that ran or was skipped, and the cheapest with the best score.
    items, part
        The items that candidates are run on, and the task of those alone.
    error
        A bound on the chance that some candidate merged classes.
    """

    def __init__(
        self,
        task: Task,
        scorer: Scorer,
        plain: Result,
        orbits: Indices | None,
        direction: Direction,
    ) -> None:
        self._task, self._scorer, self._plain, self._direction = task, scorer, plain, direction
        self._orbits = np.arange(len(task), dtype=np.int32) if orbits is None else orbits
        self.ceiling = scorer.bound(self._orbits)
        self.best, self.error = plain, 0.0
        cost = plain.candidate.estimate(task).operations
        self.trials = [Trial("wl", str(Change.NOTHING), cost, plain.bound)]
        colliding = np.flatnonzero(varies(plain.classes, self._orbits))
        firsts = np.unique(self._orbits[colliding], return_index=True)[1]
        self.items = np.sort(colliding[firsts])
        self.part = task.around(self.items) if len(self.items) else None
        self._queue: list[_Entry] = []
        self._gainers: list[Result] = []
        self._seen, self._spent = {"wl"}, 0.0

    @property
    def can_gain(self) -> bool:
        """Whether the best model so far is below the bound."""
        return self._scorer.beats(self.ceiling, self.best.bound)

    def run_all(self, candidates: Iterable[Candidate]) -> None:
        """Run each of the user's own candidates, whatever it costs."""
        for candidate in candidates:
            self._push(candidate)
        while self._queue:
            self._try(heapq.heappop(self._queue))

    def run_within(self, budget: float, candidates: Iterable[Candidate]) -> None:
        """Run candidates and their useful combinations until one reaches the bound."""
        if not self.can_gain:
            return
        # On a large graph even an estimate takes time, so each kind of change waits for its turn.
        by_change = groupby(sorted(candidates, key=attrgetter("change")), attrgetter("change"))
        with Progress("Trying stronger models") as progress:
            for change, group in by_change:
                for candidate in group:
                    if self.can_gain:
                        self._push(candidate)
                    else:
                        self._skip(candidate, _AT_BOUND)
                while self._queue:
                    self._try_within(budget * _SHARES.get(change, 1), heapq.heappop(self._queue))
                    progress.advance()

    def _try_within(self, budget: float, entry: _Entry) -> None:
        assert self.part is not None
        if entry.promise and not self._scorer.beats(entry.promise, self.best.bound):
            return
        if not self.can_gain:
            self._skip(entry.candidate, _AT_BOUND)
            return
        operations, memory = entry.candidate.estimate(self.part)
        if self._spent + operations > budget or memory > _MEMORY_BUDGET + budget / 8:
            self._skip(entry.candidate, OVER_BUDGET)
            return
        self._spent += operations
        result = self._try(entry)
        if result and self.can_gain and self._scorer.beats(result.bound, self._plain.bound):
            self._push_combinations(result)

    def _push(self, candidate: Candidate, promise: Bound | None = None) -> None:
        if str(candidate) in self._seen:
            return
        self._seen.add(str(candidate))
        try:
            cost = candidate.estimate(self._task).operations
        except (InputError, LimitError) as error:
            self._skip(candidate, str(error))
        else:
            entry = _Entry(candidate.change, cost, len(self._seen), candidate, promise)
            heapq.heappush(self._queue, entry)

    def _push_combinations(self, result: Result) -> None:
        """Queue the result with each earlier one whose classes, joined with its own, do better."""
        for other in self._gainers:
            if (joined := result.candidate.joined(other.candidate)) is not None:
                promise = self._scorer.bound(combine(result.classes, other.classes))
                if self._scorer.beats(promise, self.best.bound):
                    self._push(joined, promise)
        if all(varies(each.classes, result.classes).any() for each in self._gainers):  # It is news.
            self._gainers.append(Result(result.candidate, result.classes, result.bound))

    def _try(self, entry: _Entry) -> Result | None:
        candidate, plain = entry.candidate, self._plain
        result = Result(candidate, plain.classes, plain.bound)
        if self.part is not None:
            try:
                outcome = candidate.run(self.part, self._direction)
            except LimitError as error:
                self._skip(candidate, str(error))
                return None
            by_orbit = np.zeros(len(self._task), np.int32)
            by_orbit[self._orbits[self.items]] = outcome.classes
            classes = combine(plain.classes, by_orbit[self._orbits])
            self.error += outcome.error
            unchanged = classes.max() + 1 == plain.bound.classes
            bound = plain.bound if unchanged else self._scorer.bound(classes)
            result = Result(candidate, classes, bound, outcome)
        targets = self._task.targets
        gained = (
            varies(plain.classes, result.classes)
            if targets is None
            else disagreeing(plain.classes, targets, result.classes)
        )
        row = str(candidate), str(candidate.change), entry.cost, result.bound, int(gained.sum())
        self.trials.append(Trial(*row))
        if candidate.model.test.name != "iso" and self._scorer.beats(result.bound, self.best.bound):
            self.best = result
        return result

    def _skip(self, candidate: Candidate, reason: str) -> None:
        self.trials.append(Trial(str(candidate), str(candidate.change), 0, skipped=reason))
