"""The search for the cheapest model that separates two graphs which 1-WL leaves together."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import NamedTuple

from tellapart.graphs.graphset import GraphSet
from tellapart.models.model import Model
from tellapart.models.parts import Change
from tellapart.runtime.errors import InputError, LimitError
from tellapart.runtime.limits import limits, work_limit

RUNG_WORK = 3e10
"""The most estimated operations of one model that the search tries unasked."""
REFUSALS = InputError, LimitError
"""What is raised where a model or an explanation does not apply, or would not fit."""


class Attempt(NamedTuple):
    """A model that failed to separate two graphs, or was skipped for the reason given."""

    model: str
    skipped: str | None = None


class _Rung(NamedTuple):
    """Models that grow stronger with a number, of which the strongest is tried first."""

    form: str
    numbers: range = range(1)

    def model(self, index: int) -> Model:
        return Model.parse(self.form.format(self.numbers[index]))

    def weakest(self, separates: Callable[[Model], bool]) -> Model:
        """Return the first model that separates, given that the last does."""
        others = range(len(self.numbers) - 1)
        return self.model(bisect_left(others, True, key=lambda index: separates(self.model(index))))


def climb(pair: GraphSet, separates: Callable[[Model], bool]) -> tuple[Model | None, list[Attempt]]:
    """Return the cheapest model that separates, if any does, and those that were ruled out.

    Models go by what the user must change, then by their estimated operations.
    """
    failed: dict[str, Attempt] = {}  # By form: the strongest stands for the others.
    skipped: list[Attempt] = []
    closed: set[str] = set()

    def attempt(rung: _Rung, action: Callable[[Model], float], index: int) -> float | None:
        try:
            return action(rung.model(index))
        except REFUSALS as error:
            closed.add(rung.form)  # Its stronger models would fail in the same way.
            skipped.append(Attempt(str(rung.model(index)), reason_for(error)))
            return None

    def cost(model: Model) -> float:
        return model.estimate(pair).operations

    rungs = list(_rungs(int(pair.sizes.max())))
    with at_most(RUNG_WORK):
        for change in Change:
            tier = (r for r in rungs if r.model(0).change == change and r.form not in closed)
            priced = [(price, rung) for rung in tier if (price := attempt(rung, cost, 0))]
            best: tuple[float, Model] | None = None
            for price, rung in sorted(priced, key=lambda entry: entry[0]):
                if best is not None and price >= best[0]:
                    break
                if rung.form in closed or (found := attempt(rung, separates, -1)) is None:
                    continue
                if not found:
                    failed[rung.form] = Attempt(str(rung.model(-1)))
                    continue
                model = rung.weakest(separates)
                closed.add(rung.form)
                if best is None or cost(model) < best[0]:
                    best = cost(model), model
            if best is not None:
                return best[1], [*failed.values(), *skipped]
    return None, [*failed.values(), *skipped]


def at_most(work: float) -> AbstractContextManager[None]:
    """Lower the limit on work, for something that the user did not ask for by name."""
    return limits(work=min(work_limit(), work))


def reason_for(refusal: Exception) -> str:
    """Return why something was skipped, without the advice for those who asked for it."""
    return str(refusal).partition(" (TELLAPART_")[0]


def _rungs(size: int) -> Iterator[_Rung]:
    for form, least, tops in (
        ("wl+walks:{}", 1, (4, 8, 16, 32, 64)),
        ("wl+rwse:{}", 1, (4, 8, 16, 32, 64)),
        ("wl+cycles:{}", 3, (4, 6, 8)),
        ("wl+cliques:{}", 3, (4, 6, 8)),
        ("ego-wl:{}", 1, (1, 2, 4)),
        ("{}-fwl", 2, (2, 3, 4, 5)),
    ):
        for top in tops:  # No number above the size adds anything.
            if numbers := range(least, min(top, size) + 1):
                yield _Rung(form, numbers)
            least = top + 1
    yield from map(_Rung, ("wl+resistance", "spd-wl", "rd-wl", "marked-wl", "deleted-wl"))
    yield _Rung("wl+pair-resistance")
