"""Cutting files and pipes into shards."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from tellapart.graphs.generators import BUILT_IN
from tellapart.graphs.graphset import GraphSet
from tellapart.io.options import Options
from tellapart.io.reading import identify, read_opened, refuse_unused
from tellapart.io.sources import File, PathLike, open_file, open_input, with_plain_line_ends
from tellapart.runtime.errors import InputError
from tellapart.streaming.layouts import Layout, is_line_format, layout_of
from tellapart.streaming.shards import (
    Block,
    ByteRange,
    LineShard,
    Packed,
    blocks_below_header,
)

_USUAL_PACKING = 4


@dataclass(frozen=True, eq=False)
class LineInput:
    """A file or pipe with one graph a line.

    Attributes
    ----------
    size
        The bytes that it takes where it is stored, or None for a pipe that has not ended yet.
    pipe
        The open pipe, if it is one. It can be read once.
    first
        Where the rows begin in a plain file. None if the file cannot be entered at any line.
    """

    path: Path
    layout: Layout
    size: int | None
    pipe: File | None = None
    first: int | None = None

    @property
    def text_bytes(self) -> int:
        """An estimate of the size of the unpacked text; 0 for a pipe that has not ended."""
        return (self.size or 0) * (_USUAL_PACKING if self.first is None else 1)

    @contextmanager
    def opened(self) -> Iterator[File]:
        """Open all of it, under the name that the user gave."""
        with ExitStack() as stack:
            file = self.pipe or stack.enter_context(open_file(self.path))
            yield replace(file, name=self.layout.name)

    def shards(self, size: int, own_ids: bool, in_one: bool) -> Iterator[LineShard]:
        """Yield shards of about ``size`` bytes; or a compressed file ``in_one``, still packed."""
        if self.first is not None and self.size is not None:
            for start in range(self.first, self.size, size):
                stop = min(start + size, self.size)
                yield ByteRange(own_ids, self.layout, self.path, self.size, start, stop)
        elif in_one and self.pipe is None:
            yield Packed(own_ids, self.layout, self.path)
        else:
            with self.opened() as file:
                above = self.layout.header_lines
                for block in blocks_below_header(file, self.layout, size):
                    yield Block(own_ids, self.layout, block, above)
                    above += len(block.splitlines()) if b"\r" in block else block.count(b"\n")

    def spooled(self, stack: ExitStack, remote: bool) -> "LineInput":
        """Return input whose shards hold no text, which may take a plain temporary copy."""
        if self.first is not None or (remote and self.pipe is None):
            return self
        with self.opened() as file, scratch_errors():
            path = scratch_folder(stack) / "input"
            header = self.layout.header and with_plain_line_ends(self.layout.header)
            with path.open("wb") as stream:
                stream.write(header)
                rows = blocks_below_header(file, self.layout, 2**20)
                stream.writelines(map(with_plain_line_ends, rows))
        layout = replace(self.layout, header=header)
        return LineInput(path, layout, path.stat().st_size, first=len(header))


def open_source(
    path: PathLike, options: Options, stack: ExitStack
) -> LineInput | GraphSet | PathLike:
    """Return input with one graph a line. Of any other, return its path, or a pipe's graphs."""
    if isinstance(path, str) and path in BUILT_IN:
        return path
    is_pipe = os.fspath(path) == "-" or not (Path(path).is_file() or Path(path).is_dir())
    if not is_pipe and options.format is not None and not is_line_format(options.format):
        return path
    with ExitStack() as own:
        opened = (stack if is_pipe else own).enter_context(open_input(path))
        found, format = identify(opened, options.format)
        refuse_unused(found.name, format, options)
        layout = layout_of(found, format, options) if isinstance(found, File) else None
        if layout is None or not isinstance(found, File):
            return read_opened(opened, options) if is_pipe else path
        if is_pipe:
            return LineInput(Path(path), layout, found.stored, pipe=found)
        if Path(found.name).is_file():
            return _stored(Path(found.name).absolute(), layout, found.head)
        if isinstance(opened, File) or len(opened.files) == 1:  # An archive of this file alone.
            return LineInput(Path(path).absolute(), layout, found.stored)
        return path


def scratch_folder(stack: ExitStack) -> Path:
    """Make a private temporary folder that lasts as long as the stack."""
    return Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tellapart-")))


@contextmanager
def scratch_errors() -> Iterator[None]:
    """Explain a failure to write temporary files."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"cannot write temporary files in {tempfile.gettempdir()}: "
            f"{error.strerror or error}: set TMPDIR to a folder with more room"
        ) from error


def _stored(path: Path, layout: Layout, head: bytes) -> LineInput:
    """Describe a file on disk, whose unpacked text begins with ``head``."""
    with path.open("rb") as stream:
        start = stream.read(len(head))
    is_plain = start == head and (b"\n" in head or b"\r" not in head)
    # After a byte-order mark or a lone CR, a range could not tell that a line begins.
    first = len(layout.header) if is_plain and layout.header[-1:] != b"\r" else None
    return LineInput(path, layout, path.stat().st_size, first=first)
