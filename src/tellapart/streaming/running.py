"""`Runner`: work on shards, through any standard executor."""

import contextvars
import pickle
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from tellapart.runtime.errors import TellapartError
from tellapart.runtime.limits import limits, thread_limit
from tellapart.runtime.progress import Progress
from tellapart.runtime.threads import map_chunks
from tellapart.streaming.inputs import scratch_errors, scratch_folder

_Item = TypeVar("_Item")
_Value = TypeVar("_Value")
_Summary = TypeVar("_Summary")
_Bucket = TypeVar("_Bucket")

Pieces: TypeAlias = list[tuple[int, Any]]
"""What each shard sent to one bucket, with the shard's number, in input order."""


class Runner:
    """Runs a function on each of some items. Without an executor's ``submit``, in this thread.

    ``workers`` is how many items can run at once, and ``remote`` whether they run on a cluster.
    """

    remote = False

    def __init__(
        self, submit: Callable[..., Any] | None = None, workers: int = 1, cancels: bool = True
    ) -> None:
        self._submit, self.workers, self._cancels = submit, workers, cancels

    @staticmethod
    def on_threads(stack: ExitStack) -> "Runner":
        """Return a runner with a thread for each core, which inherit the caller's limits."""
        settings = list(contextvars.copy_context().items())

        def inherit() -> None:
            for variable, value in settings:
                variable.set(value)

        pool = ThreadPoolExecutor(thread_limit(), "tellapart", inherit)
        stack.callback(pool.shutdown, cancel_futures=True)
        return Runner(pool.submit, thread_limit())

    @staticmethod
    def on_processes(stack: ExitStack) -> "Runner":
        """Return a runner with a process for each core, for work that holds the GIL."""
        from tellapart.streaming.processes import process_pool

        # The pool fails its own futures when it ends, and trips over any that were cancelled.
        pool = stack.enter_context(process_pool(thread_limit()))
        return Runner(pool.submit, thread_limit(), cancels=False)

    def map(self, function: Callable[[_Item], _Value], items: Iterable[_Item]) -> Iterator[_Value]:
        """Yield the results in order, with a bounded number of items under way."""
        items = iter(items)
        first = list(islice(items, 2))
        if self._submit is None or (len(first) < 2 and not self.remote):
            yield from map(function, chain(first, items))  # The function itself may use all cores.
            return
        pending: deque[Future[_Value]] = deque()
        try:
            for item in chain(first, items):
                pending.append(self._submit(on_one_thread, function, item))
                while len(pending) > 2 * self.workers + 1:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        except BrokenExecutor:
            raise TellapartError("a worker process died, perhaps for lack of memory") from None
        finally:
            for future in pending if self._cancels else ():
                future.cancel()

    def shuffle(
        self,
        scatter: Callable[[_Item], tuple[_Summary, dict[_Bucket, Any]]],
        gather: Callable[[_Bucket, Pieces], _Value],
        items: Sequence[_Item],
    ) -> tuple[list[_Summary], list[tuple[_Bucket, _Value]]]:
        """Bring together the pieces that items send to each bucket, here through temporary files.

        Returns each item's summary, in order, and what ``gather`` made of each bucket, in any
        order.
        """
        summaries, files, counts = [], dict[_Bucket, Path](), Counter[_Bucket]()
        with ExitStack() as stack, Progress("Hashing graphs", len(items)) as progress:
            with scratch_errors():
                folder = scratch_folder(stack)
            for number, (summary, pieces) in enumerate(self.map(scatter, items)):
                summaries.append(summary)
                counts.update(pieces.keys())
                for bucket, piece in pieces.items():
                    path = files.setdefault(bucket, folder / str(len(files)))
                    with scratch_errors(), path.open("ab") as stream:
                        pickle.dump((number, piece), stream, pickle.HIGHEST_PROTOCOL)
                progress.advance()
            buckets = list(files)

            def gather_one(place: int, _: int) -> tuple[_Bucket, _Value]:
                bucket = buckets[place]
                with files[bucket].open("rb") as stream:  # Only this call wrote it.
                    pieces = [pickle.load(stream) for _ in range(counts[bucket])]
                files[bucket].unlink()
                return bucket, gather(bucket, pieces)

            each_alone = list(pairwise(range(len(buckets) + 1)))
            return summaries, map_chunks(gather_one, each_alone, "Grouping")


def on_one_thread(function: Callable[..., _Value], *arguments: Any) -> _Value:
    """Call a function without threads of its own: the executor decides how many cores work."""
    with limits(threads=1):
        return function(*arguments)
