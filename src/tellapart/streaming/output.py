"""Where streamed results go."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, TypeAlias

from tellapart.io.sources import PathLike
from tellapart.runtime.files import atomic_write, require_not_input
from tellapart.streaming.stream import Paths

Output: TypeAlias = PathLike | BinaryIO


@contextmanager
def open_output(output: Output, paths: Paths) -> Iterator[BinaryIO]:
    """Yield an open stream as it is, or a file that appears only once it is complete."""
    if not isinstance(output, str | os.PathLike):
        yield output
        return
    require_not_input(output, [paths] if isinstance(paths, str | os.PathLike) else paths)
    with atomic_write(output) as stream:
        yield stream
