"""`Cluster`: the runner for Dask distributed."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from functools import partial
from operator import itemgetter
from typing import Any, TypeVar

from tellapart.runtime.errors import InputError, TellapartError, import_extra
from tellapart.streaming.running import Pieces, Runner, on_one_thread

_Item = TypeVar("_Item")
_Value = TypeVar("_Value")
_Summary = TypeVar("_Summary")
_Bucket = TypeVar("_Bucket")

_CONNECT_SECONDS = 5
_LEAST_WORKERS = 4
"""Work is queued for at least this many, since more may join."""
_BRANCHES = 8


class Cluster(Runner):
    """Runs on a Dask client's workers. Dask repeats the work of any worker that is lost."""

    remote = True

    def __init__(self, client: Any) -> None:
        self._client, threads = client, sum(client.nthreads().values())
        if not threads:
            print("tellapart: waiting for a worker to join the cluster", file=sys.stderr)
        # Dask drops the work of a future that nothing refers to, so none needs cancelling.
        submit = partial(client.submit, pure=False)
        super().__init__(submit, max(threads, _LEAST_WORKERS), cancels=False)

    @staticmethod
    def connect(address: str, stack: ExitStack) -> "Cluster":
        """Connect to a scheduler for as long as the stack lasts."""
        distributed = import_extra("distributed", "dask")
        try:
            client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"cannot reach a Dask scheduler at {address} ({error}): give the address that "
                "`dask scheduler` prints, such as tcp://127.0.0.1:8786"
            ) from None
        stack.callback(_close, client)
        return Cluster(client)

    def map(self, function: Callable[[_Item], _Value], items: Iterable[_Item]) -> Iterator[_Value]:
        with _explained():
            yield from super().map(function, items)

    def shuffle(
        self,
        scatter: Callable[[_Item], tuple[_Summary, dict[_Bucket, Any]]],
        gather: Callable[[_Bucket, Pieces], _Value],
        items: Sequence[_Item],
    ) -> tuple[list[_Summary], list[tuple[_Bucket, _Value]]]:
        """Shuffle from worker to worker. The caller receives no piece."""
        if not items:
            return [], []
        bag = import_extra("dask.bag", "dask")
        scattered = bag.from_sequence(enumerate(items), partition_size=1).starmap(
            partial(_scattered, scatter)
        )
        grouped = (
            scattered.pluck(1)
            .flatten()
            .groupby(itemgetter(0), shuffle="tasks", max_branch=_BRANCHES)
        )
        results = [scattered.pluck(0), grouped.starmap(partial(_gathered, gather))]
        with _explained():
            summaries, gathered = self._client.compute(results, sync=True)
        return summaries, gathered


def _close(client: Any) -> None:
    """Close a client, without the traceback that Dask logs if it was trying to reconnect."""
    logger = logging.getLogger("distributed.client")
    disabled, logger.disabled = logger.disabled, True
    try:
        client.close()
    finally:
        logger.disabled = disabled


def _scattered(scatter: Callable[[Any], Any], number: int, item: Any) -> tuple[Any, list[Any]]:
    summary, pieces = on_one_thread(scatter, item)
    return summary, [(bucket, (number, piece)) for bucket, piece in pieces.items()]


def _gathered(gather: Callable[..., Any], bucket: Any, entries: list[Any]) -> tuple[Any, Any]:
    pieces = sorted((piece for _, piece in entries), key=itemgetter(0))
    return bucket, on_one_thread(gather, bucket, pieces)


@contextmanager
def _explained() -> Iterator[None]:
    from distributed import KilledWorker
    from distributed.client import ClosedClientError
    from distributed.comm.core import CommClosedError

    try:
        yield
    except KilledWorker:
        raise TellapartError(
            "one shard ended every worker that tried it: give the workers more memory"
        ) from None
    except (CancelledError, ClosedClientError, CommClosedError):
        raise TellapartError("the Dask scheduler was lost, or cancelled the work") from None
