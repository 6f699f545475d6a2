"""Keeps BLAS off its own threads, which ignore our limit and stall if a core is busy."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any


class _Blas:
    def __init__(self) -> None:
        self._lock, self._users, self._limit = threading.Lock(), 0, ExitStack()

    @contextmanager
    def on_one_thread(self) -> Iterator[None]:
        with self._lock:  # The setting is the whole process's: the last to leave restores it.
            if not self._users:
                self._limit.enter_context(_controller().limit(limits=1))
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._limit.close()


@cache
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


on_one_thread = _Blas().on_one_thread
