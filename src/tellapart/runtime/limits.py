"""Limits on memory, work and threads. Jobs state their estimate here before they allocate."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from types import MappingProxyType

from tellapart.runtime.errors import InputError, LimitError

MAX_INDEX = 2**31 - 2
"""The most nodes, and the most arcs, in one `GraphSet`: indices have 32 bits."""

_DEFAULT_WORK = 2e12
_HUGE = 1e300  # An estimate in whole numbers can pass what a float holds.
_ASSUMED_MEMORY = 16 * 2**30
_overrides: ContextVar[Mapping[str, float]] = ContextVar("limits", default=MappingProxyType({}))


@contextmanager
def limits(
    *, memory: float | None = None, work: float | None = None, threads: int | None = None
) -> Iterator[None]:
    """Change the limits inside a ``with`` block.

    The environment variables ``TELLAPART_MEMORY``, ``TELLAPART_WORK`` and ``TELLAPART_THREADS``
    set the same limits for a whole process.

    Parameters
    ----------
    memory
        The most bytes that one request may need. By default, 80% of what the process may use.
    work
        The most operations that one request may need. By default, 2e12.
    threads
        The most threads that one call uses. By default, one for each available core.

    Examples
    --------
    >>> import tellapart as ta
    >>> with ta.limits(memory=2e9, threads=1):
    ...     len(ta.read("csl"))
    150
    """
    given = {"memory": memory, "work": work, "threads": threads}
    changes = {name: _positive(name, value) for name, value in given.items() if value is not None}
    token = _overrides.set({**_overrides.get(), **changes})
    try:
        yield
    finally:
        _overrides.reset(token)


def memory_limit() -> float:
    """Return the most bytes that one request may need."""
    return _setting("memory") or 0.8 * _available_memory()


def work_limit() -> float:
    """Return the most operations that one request may need."""
    return _setting("work") or _DEFAULT_WORK


def thread_limit() -> int:
    """Return the most threads that one call may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, int(_setting("threads") or cores or 1))


def require_memory(size: float, what: str, advice: str) -> None:
    """Refuse a job that needs ``size`` bytes if that passes the limit."""
    if size > (limit := memory_limit()):
        raise LimitError(
            f"{what} would need about {format_bytes(size)} of memory, above the limit of "
            f"{format_bytes(limit)} (TELLAPART_MEMORY): {advice}"
        )


def require_work(operations: float, what: str, advice: str) -> None:
    """Refuse a job of that many operations if that passes the limit."""
    if operations > (limit := work_limit()):
        raise LimitError(
            f"{what} would take about {min(operations, _HUGE):.2g} operations, above the limit of "
            f"{limit:.2g} (TELLAPART_WORK): {advice}"
        )


def require_indexable(count: int, what: str) -> None:
    """Refuse more nodes or arcs than one `GraphSet` holds."""
    if count > MAX_INDEX:
        raise LimitError(
            f"{count:,} {what} pass the limit of {MAX_INDEX:,} in one set: split the input"
        )


def format_bytes(size: float) -> str:
    """Write a size for people.

    >>> format_bytes(8e12)
    '8 TB'
    """
    size = min(size, _HUGE)
    for unit in ("bytes", "kB", "MB", "GB", "TB"):
        if size < 999.5:
            return f"{size:.3g} {unit}"
        size /= 1000
    return f"{size:.3g} PB"


def _setting(name: str) -> float | None:
    if name in (overrides := _overrides.get()):
        return overrides[name]
    variable = f"TELLAPART_{name.upper()}"
    text = os.environ.get(variable)
    return _positive(variable, text) if text else None


def _positive(name: str, value: float | str) -> float:
    with suppress(ValueError):
        if float(value) > 0:
            return float(value)
    raise InputError(f"{name} must be a positive number, such as 4 or 8e9, not {value!r}")


@cache
def _available_memory() -> int:
    """Return the least of the physical memory, the container's share and ``ulimit -v``."""
    if os.name != "posix":
        return _ASSUMED_MEMORY
    import resource

    sizes = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    sizes.append(resource.getrlimit(resource.RLIMIT_AS)[0])
    with suppress(OSError, ValueError):
        sizes.append(int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return min(size for size in sizes if size > 0)
