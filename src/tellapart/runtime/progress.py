"""Progress and notices, on standard error."""

import math
import sys
import threading
import time
from typing import Any, Self

_QUIET_SECONDS = 1.0
_display = threading.Lock()
_always_announce = False
_announced = False


def _on_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


def always_announce_compilation() -> None:
    """Announce compilation even when standard error is no terminal, as a command should."""
    global _always_announce
    _always_announce = True


def announce_compilation() -> None:
    """Say, once in a process, why this run is slow."""
    global _announced
    if not _announced and (_always_announce or _on_terminal()):
        _announced = True
        print("tellapart: compiling for this machine; later runs skip this", file=sys.stderr)


class Progress:
    """A bar that appears on a terminal once work has lasted a second, and then removes itself.

    Only one bar shows at a time. `advance` may be called from any thread.

    >>> with Progress("Counting", total=2) as progress:
    ...     progress.advance(2)
    """

    def __init__(self, description: str, total: float | None = None) -> None:
        self._description = description
        self._total = total
        self._done = 0.0
        self._due = time.monotonic() + _QUIET_SECONDS
        self._bar: Any = None

    def advance(self, amount: float = 1) -> None:
        """Record finished work."""
        self._done += amount
        if self._bar is not None:
            self._bar.update(self._bar.task_ids[0], completed=self._done)
        elif time.monotonic() < self._due:
            return
        elif not _on_terminal():
            self._due = math.inf
        elif _display.acquire(blocking=False):
            from rich import console, markup, progress

            bar = progress.Progress(
                console=console.Console(stderr=True), transient=True, redirect_stdout=False
            )
            bar.add_task(markup.escape(self._description), total=self._total, completed=0)
            bar.start()
            self._bar = bar

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._bar is not None:
            self._bar.stop()
            _display.release()
