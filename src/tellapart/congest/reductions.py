"""Alice and Bob run a protocol on a gadget, and the search for an input that fools it."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tellapart.congest.gadgets import Gadget
from tellapart.congest.hashing import as_probability
from tellapart.congest.node import NodeProgram
from tellapart.congest.protocols import PROTOCOLS
from tellapart.congest.relation import wl_violation
from tellapart.congest.simulation import Simulation, simulate_wl
from tellapart.runtime.errors import require_choice, require_count
from tellapart.runtime.limits import require_work
from tellapart.runtime.progress import Progress

Digits = tuple[int, ...]

_NODE_OPERATIONS = 50_000
_MAX_RANDOM_BITS = 512


@dataclass(frozen=True)
class Reduction:
    """A two-party problem, solved by one WL step.

    Attributes
    ----------
    answer, truth
        What Bob concludes from the new colors, and what is so.
    cut_bits
        The bits that crossed between the sides in the run, over virtual edges too.
    answer_bits
        The bits that Alice then sends Bob.
    """

    answer: bool
    truth: bool
    cut_bits: int
    answer_bits: int
    simulation: Simulation = field(repr=False)


@dataclass(frozen=True)
class Failure:
    """Inputs on whose gadget a protocol breaks the WL relation, as checked by running it.

    Attributes
    ----------
    nodes
        Two nodes that it colors wrongly, under the first of the seeds.
    seeds, probability
        The seeds under which it was seen to fail, and their share of all its seeds.
    fooled
        Whether the proof's argument found it: the runs on ``(alice, alice)`` and ``(bob, bob)``
        put the same bits on the cut and gave the watched nodes the same colors.
    attempts
        The number of inputs that were tried.
    """

    alice: Digits
    bob: Digits
    nodes: tuple[int, int]
    seeds: range
    probability: float
    fooled: bool
    attempts: int


def play(
    gadget: Gadget,
    alice: ArrayLike,
    bob: ArrayLike,
    protocol: str | NodeProgram,
    *,
    width: int,
    precision: int,
    seed: int = 0,
    failure_probability: float | Fraction = 1e-6,
    trace: bool = False,
) -> Reduction:
    """Solve a gadget's problem with any protocol of `simulate_wl`, and meter the cut.

    A program of your own has the gadget's colors. A named protocol gets more if it needs them, and
    the gadget's bounds are then those of one that is built with as many.

    Examples
    --------
    >>> from tellapart.congest import StarGadget
    >>> result = play(StarGadget(3), [0, 1, 1], [0, 1, 0], "tree", width=1, precision=8)
    >>> result.answer, result.truth, result.cut_bits
    (False, False, 84)
    """
    instance, num_colors = gadget.build(alice, bob), gadget.num_colors
    if not callable(protocol):
        require_choice("protocol", protocol, PROTOCOLS)
        needed = PROTOCOLS[protocol].least_colors(gadget.size, as_probability(failure_probability))
        num_colors = max(num_colors, needed)
    simulation = simulate_wl(
        instance.graph,
        protocol,
        width=width,
        precision=precision,
        colors=instance.colors,
        seed=seed,
        num_colors=num_colors,
        failure_probability=failure_probability,
        trace=trace,
    )
    return Reduction(
        answer=gadget.answer(*_watched(gadget, simulation.colors.tolist())),
        truth=gadget.truth(alice, bob),
        cut_bits=simulation.run.cut_bits(range(gadget.side)),
        answer_bits=gadget.answer_bits(num_colors),
        simulation=simulation,
    )


def find_failure(
    gadget: Gadget,
    protocol: str | NodeProgram,
    *,
    width: int,
    precision: int,
    rounds: int | None = None,
    random_bits: int = 0,
    seed: int = 0,
    failure_probability: float | Fraction = 1e-6,
    attempts: int = 2000,
) -> Failure | None:
    """Search a family for an input on which a protocol fails more often than it may.

    The search follows the proofs. It gives both parties one input after another, until two inputs
    leave the same trace on the cut and the same watched colors. Giving one of them to each party
    then fools both sides. None means only that these attempts found nothing.

    Parameters
    ----------
    rounds
        Stop the protocol after so many rounds. A node that has not halted keeps its old color.
    random_bits
        The protocol picks among only ``2 ** random_bits`` seeds, counted from ``seed``. With none
        it is deterministic.
    failure_probability
        The protocol's own setting, and the share of seeds that an input must exceed.

    Examples
    --------
    With its seed fixed, ``hash`` has 2,028 colors here for the hub's 4,096 types:

    >>> from tellapart.congest import StarGadget
    >>> found = find_failure(StarGadget(12), "hash", width=1, precision=11, failure_probability=0.5)
    >>> found.probability
    1.0
    """
    choices = 2 ** min(require_count("random_bits", random_bits), _MAX_RANDOM_BITS)
    needed = math.floor(as_probability(failure_probability) * choices) + 1
    attempts = min(require_count("attempts", attempts, 1), gadget.base ** min(gadget.digits, 64))
    rounds = None if rounds is None else require_count("rounds", rounds)
    require_work(
        float(needed) * attempts * gadget.size * _NODE_OPERATIONS,
        f"trying {attempts:,} inputs under {needed:.3g} seeds",
        "use fewer random bits or attempts",
    )
    seeds = range(require_count("seed", seed), seed + needed)
    options = {"width": width, "precision": precision, "failure_probability": failure_probability}

    def observe(alice: Digits, bob: Digits) -> list[_Observation]:
        return [_observe(gadget, alice, bob, protocol, rounds, seed=s, **options) for s in seeds]

    seen: dict[Hashable, Digits] = {}
    with Progress("Searching", attempts) as progress:
        for attempt in range(attempts):
            bob = _digits_of(attempt, gadget)
            alice, observed = bob, observe(bob, bob)
            twin = seen.setdefault(tuple(each.view for each in observed), bob)
            cut_short = attempt > 0 and any(each.cut_short for each in observed)
            if (twin != bob or cut_short) and not all(each.violation for each in observed):
                alice = twin if twin != bob else _digits_of(attempt - 1, gadget)
                observed = observe(alice, bob)
            if (nodes := observed[0].violation) and all(each.violation for each in observed):
                fooled = alice == twin != bob
                return Failure(alice, bob, nodes, seeds, needed / choices, fooled, attempt + 1)
            progress.advance()
    return None


@dataclass(frozen=True)
class _Observation:
    view: Hashable
    violation: tuple[int, int] | None
    cut_short: bool


def _observe(
    gadget: Gadget,
    alice: Digits,
    bob: Digits,
    protocol: str | NodeProgram,
    rounds: int | None,
    **options: Any,
) -> _Observation:
    simulation = play(gadget, alice, bob, protocol, trace=True, **options).simulation
    last = simulation.rounds if rounds is None else rounds
    late = np.minimum(simulation.run.halted[: gadget.size], simulation.rounds) > last
    before = simulation.history[0]
    after = np.where(late, before, simulation.colors)
    heard = tuple(each for each in simulation.run.cut_trace(range(gadget.side)) if each[0] <= last)
    return _Observation(
        view=(heard, *map(tuple, _watched(gadget, after.tolist()))),
        violation=wl_violation(simulation.graph, before, after),
        cut_short=bool(late.any()),
    )


def _watched(gadget: Gadget, colors: list[int]) -> tuple[list[int], list[int]]:
    start, stop = gadget.watched.start, gadget.watched.stop
    return colors[start:stop], colors[gadget.side + start : gadget.side + stop]


def _digits_of(number: int, gadget: Gadget) -> Digits:
    digits = []
    for _ in range(gadget.digits):
        number, digit = divmod(number, gadget.base)
        digits.append(digit)
    return tuple(digits)
