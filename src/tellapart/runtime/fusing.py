"""When to use a kernel that only joins other kernels, to spare the calls between them."""

from collections.abc import Callable
from itertools import count

_UNFUSED_CALLS = 100


def once_frequent() -> Callable[[], bool]:
    """Return a function that turns true once it has been called often in this process.

    A fused kernel saves microseconds a call and takes seconds to compile, so a short command
    should not meet it. It must give the very result of the calls that it replaces.
    """
    calls = count()
    return lambda: next(calls) >= _UNFUSED_CALLS
