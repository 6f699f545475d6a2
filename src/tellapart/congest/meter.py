"""Local work: the budget TIME(f(n)), the meter, and the guard against a round that never ends."""

import math
import re
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from numbers import Real
from pathlib import Path
from types import FrameType
from typing import Any, TypeAlias

from tellapart.congest.errors import BudgetError, NonHaltingError
from tellapart.runtime.errors import InputError

Budget: TypeAlias = float | str | Callable[[int], float]
"""The work of one node in one round: a number, text such as "4 n log n", or a function of n."""

_NUMBER = r"\d+(?:\.\d+)?(?:e\d+)?"
_BUDGET = re.compile(
    rf"(?P<factor>{_NUMBER})?"
    rf"(?P<n>n(?:\^(?P<power>{_NUMBER}))?)?"
    rf"(?P<log>log(?:\^(?P<log_power>{_NUMBER}))?(?:n|\(n\)))?"
)
_OWN_CODE = str(Path(__file__).parent)
_TICKS = 4


def work_allowed(budget: Budget | None, size: int) -> float:
    """Return what a budget allows on a network of that many nodes.

    >>> work_allowed("4 n log n", 256), work_allowed("n^2", 10), work_allowed(lambda n: n + 1, 10)
    (8192.0, 100.0, 11.0)
    """
    if budget is None:
        return math.inf
    size = max(size, 1)
    allowed: object = budget(size) if callable(budget) else budget
    try:
        text = re.sub(r"[\s*]", "", budget.replace("**", "^")) if isinstance(budget, str) else ""
        if text and (parts := _BUDGET.fullmatch(text)):
            power = float(parts["power"] or 1) if parts["n"] else 0
            log_power = float(parts["log_power"] or 1) if parts["log"] else 0
            allowed = float(parts["factor"] or 1) * size**power
            allowed *= max(1, math.log2(size)) ** log_power
        if isinstance(allowed, Real) and float(allowed) >= 1:
            return float(allowed)
    except OverflowError:
        return math.inf
    raise InputError(
        "budget must be a number of at least 1, a function of n that returns one, or text such as "
        f"'500', 'n^2' or '4 n log n', not {allowed!r}"
    )


class Meter:
    """The round, the node whose turn it is (-1 between turns), and its work in that turn."""

    __slots__ = ("allowed", "node", "round", "spent")

    def __init__(self, allowed: float) -> None:
        self.allowed = allowed
        self.node = -1
        self.round = 0
        self.spent = 0

    def charge(self, units: int) -> None:
        """Add work to the current turn, and end the run if that passes the budget."""
        self.spent += units
        if self.spent > self.allowed:
            raise BudgetError(
                self.node,
                self.round,
                self.allowed,
                f"{self.spent:,} units of local work pass the budget of {self.allowed:,.0f} a "
                "round: raise the budget, or spread the work over more rounds or nodes",
            )

    def counting_lines(self, program: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        """Wrap a program so that each line of Python that it runs is one unit of work."""
        value = None
        while True:
            previous = sys.gettrace()
            sys.settrace(self._on_call)
            try:
                wait = program.send(value)
            except StopIteration as stop:
                return stop.value
            finally:
                sys.settrace(previous)
            value = yield wait

    def _on_call(self, frame: FrameType, event: str, argument: object) -> Any:
        """Leave out this package's own lines: its parts call `charge`, which needs no tracing."""
        return None if frame.f_code.co_filename.startswith(_OWN_CODE) else self._on_line

    def _on_line(self, frame: FrameType, event: str, argument: object) -> Any:
        if event == "line":
            self.charge(1)
        return self._on_line

    @contextmanager
    def watching(self, seconds: float | None) -> Iterator[None]:
        """End a turn that takes that much processor time. Only a POSIX main thread has a timer."""
        on_main_thread = threading.current_thread() is threading.main_thread()
        if seconds is None or not on_main_thread or not hasattr(signal, "setitimer"):
            yield
            return
        last, ticks = (-1, -1), 0

        def on_tick(number: int, frame: FrameType | None) -> None:
            nonlocal last, ticks
            turn = (self.node, self.round)
            last, ticks = turn, ticks + 1 if turn == last and self.node >= 0 else 0
            if ticks >= _TICKS:
                raise NonHaltingError(
                    *turn,
                    seconds,
                    f"still computing after {seconds:g} s in this one round: "
                    "make its loop yield, or raise max_seconds",
                )

        handler = signal.signal(signal.SIGVTALRM, on_tick)
        timer = signal.setitimer(signal.ITIMER_VIRTUAL, seconds / _TICKS, seconds / _TICKS)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, *timer)
            signal.signal(signal.SIGVTALRM, handler or signal.SIG_DFL)
