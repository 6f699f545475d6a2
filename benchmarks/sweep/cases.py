"""What the sweep measures: a call beside a peer or a floor, and as its input grows tenfold."""

import gc
import importlib
import inspect
import re
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from functools import partial
from operator import attrgetter
from pathlib import Path

import numpy as np

import tellapart as ta
from benchmarks.harness import COMMAND, START_UP, Row, time_once
from benchmarks.sweep.shapes import SHAPES, sample
from docs.build_api import is_result, public_names
from tellapart.cli.app import COMMANDS

SMALL = 60
"""The size of a molecule: here a call's fixed cost shows."""

GROWTH = 2
"""How much more a unit of work may cost in ten times the input, which leaves a cache or two."""

KINDS = LARGE_PEER, SMALL_PEER, FLOOR, GROWN = "Peer", "Peer, at size 60", "Floor", "Growth"

AREAS = sorted(path.stem.removeprefix("area_") for path in Path(__file__).parent.glob("area_*.py"))
_NO_WORK = {"limits", "models.CostClass", "models.Model"}  # Settings, and `Model` once more.


@dataclass(frozen=True)
class Beside:
    """A peer, which we must be ``faster`` than, or a floor, which we must be ``within`` of.

    ``call`` takes a `Sample`. ``agree(ours, theirs)`` checks the two results. A floor is not timed
    on the smallest input, where it costs less than one Python call.
    """

    name: str
    call: Callable
    faster: float | None = None
    within: float | None = None
    agree: Callable | None = None
    size: int | None = None  # The larger input, where not a tenth of the case's.


@dataclass(frozen=True)
class Case:
    """One feature through one interface.

    ``call`` takes a `Sample`, whose forms are built before the clock starts. ``job`` gives the work
    that the result needs, in any unit: the sample's size, unless the result or the best known
    method is larger. ``names`` are the public names and commands that the call exercises.
    """

    work: str
    names: str
    call: Callable
    beside: Beside | None = None
    job: Callable = attrgetter("size")
    size: int = 500_000
    shapes: tuple[str, ...] = tuple(SHAPES)


def products(count, within):
    """The floor of a call that passes over the graph ``count`` times."""

    def multiply(given):
        vector = np.ones(given.nodes)
        for _ in range(count):
            given.matrix @ vector

    return Beside(f"{count} sparse product{'s' * (count > 1)}", multiply, within=within)


def start_up(within):
    """The floor of a command."""
    return Beside("importing Numba and SciPy", lambda _: subprocess.run(START_UP), within=within)


def command(*arguments):
    """Run the command line as a whole process, and return its output."""
    return subprocess.run([COMMAND, *map(str, arguments)], check=True, capture_output=True).stdout


def cases(areas=(), pattern=""):
    for area in areas or AREAS:
        for case in importlib.import_module(f"benchmarks.sweep.area_{area}").CASES:
            if re.search(pattern, case.work):
                yield case


def untimed():
    """The public functions, classes and commands that no case names. Results and errors aside."""
    names = {f"tellapart:{name}" for name in COMMANDS} | set(_public(ta, "")) - _NO_WORK
    return sorted(names - {name for case in cases() for name in case.names.split()})


def _public(module, prefix):
    for name, value in public_names(module).items():
        if inspect.ismodule(value):
            yield from _public(value, f"{prefix}{name}.")
        elif inspect.isfunction(value) or (inspect.isclass(value) and _does_work(value)):
            yield prefix + name


def _does_work(kind):
    is_record = is_result(kind) or issubclass(kind, tuple | Enum | Exception)
    return not is_record and not inspect.isabstract(kind)


def measure(case, shape):
    """Yield the rows of one shape, each with its kind."""
    beside, small, large = case.beside, sample(shape, case.size // 10), sample(shape, case.size)
    case.call(sample(shape, SMALL))  # Compiles.

    def compared(size, seconds):
        given = sample(shape, size)
        ours, result = _timed(case.call, given, seconds)
        theirs, expected = _timed(beside.call, given, seconds)
        assert beside.agree is None or beside.agree(result, expected), (case.work, shape, size)
        work = f"{case.work}: {shape}, size {size:,}"
        return Row(work, ours, beside.name, theirs, beside.faster, beside.within)

    def grown(seconds):
        factor = case.job(large) / case.job(small)
        before, after = (_timed(case.call, given, seconds)[0] for given in (small, large))
        work = f"{case.work}: {shape}, size {case.size:,}"
        return Row(work, after, f"{factor:.3g} times a tenth of it", factor * before, within=GROWTH)

    if beside is not None:
        if beside.within is None:
            yield SMALL_PEER, _settled(partial(compared, SMALL))
        kind = LARGE_PEER if beside.within is None else FLOOR
        yield kind, _settled(partial(compared, beside.size or case.size // 10))
    yield GROWN, _settled(grown)


def _settled(measured):
    """Measure briefly. A miss may be noise, so it is measured again for longer, and that stands."""
    row = measured(0.02)
    return row if row.met else measured(0.15)


def _timed(call, given, seconds):
    """The least time of the calls in that long, and the result. The first call builds the input."""
    least, result = time_once(lambda: call(given))
    gc.freeze()  # The samples are no garbage of the call's.
    deadline = time.perf_counter() + seconds
    while True:
        least = min(least, time_once(lambda: call(given))[0])
        if time.perf_counter() > deadline:
            return least, result
