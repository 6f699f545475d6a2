"""Where streamed results go."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

from tellapart.io.sources import PathLike
from tellapart.runtime.errors import InputError
from tellapart.runtime.files import atomic_write
from tellapart.streaming.stream import Paths

Output: TypeAlias = PathLike | BinaryIO


@contextmanager
def open_output(output: Output, paths: Paths) -> Iterator[BinaryIO]:
    """Yield an open stream as it is, or a file that appears only once it is complete."""
    if not isinstance(output, str | os.PathLike):
        yield output
        return
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        if Path(output).is_file() and Path(path).exists() and Path(output).samefile(path):
            raise InputError(f"{output} is the input, and would be lost: name another file")
    with atomic_write(output) as stream:
        yield stream
