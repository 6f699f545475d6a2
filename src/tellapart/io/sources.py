"""Where bytes come from: files, folders, gzip, zip archives and standard input."""

import gzip
import io
import os
import stat
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, TypeAlias

from tellapart.runtime.errors import InputError, LimitError
from tellapart.runtime.limits import format_bytes, memory_limit
from tellapart.runtime.progress import Progress

PathLike: TypeAlias = str | os.PathLike[str]

BLOCK_BYTES = 2**16
MAX_EXPANSION = 200
FREE_EXPANSION = 64 * 10**6
"""Compressed input may expand to this many bytes, or to `MAX_EXPANSION` times its size."""

_HEAD_BYTES = 2**16
_REPLAYED_BYTES = 2**18
_FOLDER_DEPTH = 4
_GZIP, _ZIP, _BYTE_ORDER_MARK = b"\x1f\x8b", b"PK\x03\x04", b"\xef\xbb\xbf"
_READ_ERRORS = (OSError, EOFError, zlib.error, zipfile.BadZipFile, RuntimeError, UnicodeError)


@dataclass(frozen=True, eq=False)
class File:
    """Bytes with a name. gzip is undone, and a byte-order mark is dropped.

    Attributes
    ----------
    name
        What messages call it.
    stored
        The bytes that it takes where it is stored, or None for a pipe.
    declared
        The size that its zip archive promises, or 0.
    """

    name: str
    opener: Callable[[], IO[bytes]]
    stored: int | None = None
    declared: int = 0

    @cached_property
    def basename(self) -> str:
        """The name without folders or ``.gz``."""
        return self.name.replace(os.sep, "/").rpartition("/")[2].removesuffix(".gz")

    @cached_property
    def suffix(self) -> str:
        """The ending of `basename`, in lower case."""
        stem, dot, ending = self.basename.rpartition(".")
        return dot + ending.lower() if stem else ""

    @cached_property
    def head(self) -> bytes:
        """The first bytes. A pipe can still be read once after this."""
        with self._open() as (stream, _):
            return bytes(stream.read(_HEAD_BYTES)).removeprefix(_BYTE_ORDER_MARK)

    @property
    def is_short(self) -> bool:
        """Whether `head` is all of it."""
        return len(self.head) < _HEAD_BYTES - len(_BYTE_ORDER_MARK)

    @cached_property
    def head_lines(self) -> bytes:
        """The whole lines of `head`, or all of it if it holds no line end."""
        return self.head if self.is_short else self.head[: _last_line_end(self.head) or None]

    def error(self, cause: str, line: int | None = None) -> InputError:
        """Return the error for something wrong in this file."""
        return InputError(f"{self.name}{'' if line is None else f', line {line}'}: {cause}")

    def read(self) -> bytes:
        """Return all the bytes."""
        return self.head if self.is_short else b"".join(self._pieces(16 * BLOCK_BYTES, whole=True))

    def blocks(self, size: int = BLOCK_BYTES, whole: bool = True) -> Iterator[bytes]:
        """Yield blocks of whole lines, of about ``size`` bytes.

        ``whole=False`` says that the caller keeps none of them, which lifts the limit on their sum.
        """
        if len(self.head) <= size and self.is_short:
            yield from filter(None, [self.head])
            return
        pending: list[bytes] = []
        for piece in self._pieces(size, whole):
            if cut := _last_line_end(piece):
                yield b"".join([*pending, memoryview(piece)[:cut]])
                pending = []
            pending.append(piece[cut:])
        if rest := b"".join(pending):
            yield rest

    def _pieces(self, size: int, whole: bool) -> Iterator[bytes]:
        with self._open() as (stream, raw), Progress(f"Reading {self.basename}") as progress:
            if self.stored is not None:
                promised = self.declared or (self.stored if stream is raw else _gzip_size(raw))
                _require_size(self.name, promised, self.stored, whole)
            total, piece = 0, stream.read(size).removeprefix(_BYTE_ORDER_MARK)
            while piece:
                total += len(piece)
                used = (self.stored or 0) if self.declared else raw.tell()
                _require_size(self.name, total, used, whole)
                yield piece
                progress.advance(len(piece))
                piece = stream.read(size)

    @contextmanager
    def _open(self) -> Iterator[tuple[Any, Any]]:
        """Yield the stream of its content, and the one that this is unpacked from."""
        try:
            with self.opener() as raw:
                is_packed = raw.peek(2)[:2] == _GZIP  # type: ignore[attr-defined]
                yield gzip.GzipFile(fileobj=raw) if is_packed else raw, raw
        except _READ_ERRORS as error:
            raise _unreadable(self.name, error) from None


@dataclass(frozen=True)
class Folder:
    """A folder or zip archive. ``files`` are keyed by their paths inside it, without ``.gz``."""

    name: str
    files: Mapping[str, File]

    def find(self, ending: str) -> str | None:
        """Return the start of the one path, nearest the top, that ends in this way."""
        starts = [path.removesuffix(ending) for path in self.files if path.endswith(ending)]
        depth = min((start.count("/") for start in starts), default=0)
        nearest = [start for start in starts if start.count("/") == depth]
        if len(nearest) > 1:
            raise InputError(
                f"{self.name}: it holds several data sets ({nearest[0]}{ending}, "
                f"{nearest[1]}{ending}): give the folder of one"
            )
        return nearest[0] if nearest else None

    def title(self, prefix: str) -> str:
        """Return the name of the folder that the paths with this start are in."""
        return PurePosixPath(prefix).name or Path(self.name).resolve().name.removesuffix(".zip")

    def require(self, path: str) -> File:
        """Return a file that the format cannot do without."""
        if path not in self.files:
            raise InputError(f"{self.name}: {path} is missing: copy or download the set again")
        return self.files[path]


@contextmanager
def open_input(path: PathLike) -> Iterator[File | Folder]:
    """Open a file, a folder, a zip archive, or standard input for ``-``."""
    name = os.fspath(path)
    with ExitStack() as stack:
        try:
            found = _locate(name, stack)
        except InputError:
            raise
        except (*_READ_ERRORS, ValueError) as error:
            raise _unreadable(name, error) from None
        yield found


@contextmanager
def open_file(path: PathLike) -> Iterator[File]:
    """Open what must be one file. A zip archive of one file will do."""
    with open_input(path) as found:
        if isinstance(found, Folder) and len(found.files) != 1:
            raise InputError(f"{found.name}: it holds {len(found.files)} files: give one of them")
        yield found if isinstance(found, File) else next(iter(found.files.values()))


def bytes_file(name: str, content: bytes) -> File:
    """Wrap bytes that are already in memory."""
    return File(name, lambda: io.BufferedReader(io.BytesIO(content)), len(content))


def with_plain_line_ends(block: bytes) -> bytes:
    """Return lines that each end in LF alone, the last one too."""
    if b"\r" in block:
        block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return block if block.endswith(b"\n") else block + b"\n"


def _locate(name: str, stack: ExitStack) -> File | Folder:
    status = None if name == "-" else os.stat(name)  # noqa: PTH116 (Path takes "" for ".")
    if status and stat.S_ISDIR(status.st_mode):
        return Folder(name, dict(_walk(str(Path(name)), "", _FOLDER_DEPTH)))
    if status and stat.S_ISREG(status.st_mode):
        file = File(name, partial(_open_path, name), status.st_size)
        is_archive = file.head.startswith(_ZIP)
        return _unzip(name, stack.enter_context(file.opener()), stack) if is_archive else file
    if name == "-" and sys.stdin is None:
        raise InputError("standard input is closed: give a file, or pipe the data in")
    pipe = sys.stdin.buffer if name == "-" else stack.enter_context(_open_path(name))
    name, start = "standard input" if name == "-" else name, pipe.read(_REPLAYED_BYTES)
    if start.startswith(_ZIP):
        return _unzip(name, io.BytesIO(start + pipe.read()), stack)
    if len(start) < _REPLAYED_BYTES:
        return bytes_file(name, start)
    return File(name, lambda: io.BufferedReader(_Replay(start, pipe)))


def _open_path(path: str) -> IO[bytes]:
    return io.BufferedReader(io.FileIO(path))


def _walk(folder: str, prefix: str, depth: int) -> Iterator[tuple[str, File]]:
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if _is_hidden(entry.name):
            continue
        if entry.is_file():
            file = File(entry.path, partial(_open_path, entry.path), entry.stat().st_size)
            yield prefix + entry.name.removesuffix(".gz"), file
        elif depth > 1 and entry.is_dir() and os.access(entry, os.R_OK | os.X_OK):
            yield from _walk(entry.path, f"{prefix}{entry.name}/", depth - 1)


def _unzip(name: str, stream: IO[bytes], stack: ExitStack) -> Folder:
    stored = stream.seek(0, os.SEEK_END)
    archive = stack.enter_context(zipfile.ZipFile(stream))
    files = {}
    for member in archive.infolist():
        path = PurePosixPath(member.filename.replace("\\", "/"))
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # zipfile expands the other methods without a bound on each step.
            raise NotImplementedError("only stored and deflated members are supported")
        if not member.filename.endswith("/") and not any(map(_is_hidden, path.parts)):
            opener = partial(archive.open, member)
            files[str(path).removesuffix(".gz")] = File(
                f"{name}/{path}", opener, stored, max(member.file_size, 1)
            )
    _require_size(name, sum(file.declared for file in files.values()), stored, whole=False)
    return Folder(name, files)


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def _gzip_size(raw: IO[bytes]) -> int:
    """Return the size that gzip ends with, unless deflate cannot reach it, as in a cut file."""
    stored = raw.seek(-4, os.SEEK_END) + 4
    size = int.from_bytes(raw.read(4), "little")
    raw.seek(0)
    return size if size <= 1032 * stored else 0


def _require_size(name: str, size: int, stored: int, whole: bool) -> None:
    """Refuse ``stored`` bytes that expand too far; and too many to hold, if they are kept whole."""
    if size <= FREE_EXPANSION:
        return
    if size > MAX_EXPANSION * stored:
        raise LimitError(
            f"{name}: it expands to {format_bytes(size)} or more, past the limit of "
            f"{MAX_EXPANSION} times its size: unpack it yourself if you trust it"
        )
    if whole and size > (limit := memory_limit() / 4):
        raise LimitError(
            f"{name}: it holds {format_bytes(size)} or more, past the limit of "
            f"{format_bytes(limit)}, a quarter of the memory (TELLAPART_MEMORY): split it"
        )


def _last_line_end(piece: bytes) -> int:
    """Return the length of the whole lines. A last CR may yet be followed by LF."""
    return piece.rfind(b"\n") + 1 or piece.rfind(b"\r", 0, -1) + 1


def _unreadable(name: str, error: Exception) -> InputError:
    if isinstance(error, FileNotFoundError):
        return InputError(f"{name}: no such file or folder")
    if isinstance(error, OSError) and error.strerror:
        return InputError(f"{name}: cannot read it: {error.strerror}")
    return InputError(f"{name}: cannot unpack it, so it may be damaged or cut short ({error})")


class _Replay(io.RawIOBase):
    """A pipe whose first bytes, already read, are given again."""

    def __init__(self, start: bytes, pipe: IO[bytes]) -> None:
        self._start, self._pipe, self._position = io.BytesIO(start), pipe, 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        count: int = self._start.readinto(buffer) or self._pipe.readinto(buffer)  # type: ignore[attr-defined]
        self._position += count
        return count
