"""Worker processes on this machine. They import this module first, so it must stay light."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import Connection, wait


@contextmanager
def process_pool(count: int) -> Iterator[ProcessPoolExecutor]:
    """Yield a pool whose workers end at once when the caller fails, is interrupted or is killed."""
    context = multiprocessing.get_context("spawn")
    watched, held = context.Pipe(duplex=False)
    with watched, held, ProcessPoolExecutor(count, context, _watch, (watched,)) as pool:
        try:
            yield pool
        except BaseException:
            held.close()
            raise


def _watch(lifeline: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_it() -> None:
        wait([lifeline])
        os._exit(1)

    threading.Thread(target=end_with_it, daemon=True).start()
