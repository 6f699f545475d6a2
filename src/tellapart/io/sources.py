"""Where bytes come from: files, folders, gzip, zip archives and standard input."""

import gzip
import io
import os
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

BLOCK_BYTES = 2**17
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

    @property
    def basename(self) -> str:
        """The name without folders or ``.gz``."""
        return Path(self.name).name.removesuffix(".gz")

    @property
    def suffix(self) -> str:
        """The ending of `basename`, in lower case."""
        return Path(self.basename).suffix.lower()

    @cached_property
    def head(self) -> bytes:
        """The first bytes. A pipe can still be read once after this."""
        with self._open() as (read, _):
            return read(_HEAD_BYTES).removeprefix(_BYTE_ORDER_MARK)

    @property
    def head_lines(self) -> bytes:
        """The whole lines of `head`, or all of it if it holds no line end."""
        head = self.head
        return head if len(head) < _HEAD_BYTES - 3 else head[: _last_line_end(head) or None]

    def error(self, cause: str, line: int | None = None) -> InputError:
        """Return the error for something wrong in this file."""
        return InputError(f"{self.name}{'' if line is None else f', line {line}'}: {cause}")

    def read(self) -> bytes:
        """Return all the bytes."""
        return b"".join(self._pieces(16 * BLOCK_BYTES, whole=True))

    def blocks(self, size: int = BLOCK_BYTES, whole: bool = True) -> Iterator[bytes]:
        """Yield blocks of whole lines, of about ``size`` bytes.

        ``whole=False`` says that the caller keeps none of them, which lifts the limit on their sum.
        """
        pending: list[bytes] = []
        for piece in self._pieces(size, whole):
            if cut := _last_line_end(piece):
                yield b"".join([*pending, memoryview(piece)[:cut]])
                pending = []
            pending.append(piece[cut:])
        if rest := b"".join(pending):
            yield rest

    def _pieces(self, size: int, whole: bool) -> Iterator[bytes]:
        with self._open() as (read, promised), Progress(f"Reading {self.basename}") as progress:
            total, piece = 0, read(size).removeprefix(_BYTE_ORDER_MARK)
            while piece:
                total += len(piece)
                if promised is not None:
                    self._check_expansion(promised[0], self.stored or 0, whole)
                    self._check_expansion(total, promised[1](), whole)
                elif whole and total > FREE_EXPANSION:
                    self._check_expansion(total, total, whole)
                yield piece
                progress.advance(len(piece))
                piece = read(size)

    @contextmanager
    def _open(
        self,
    ) -> Iterator[tuple[Callable[[int], bytes], tuple[int, Callable[[], int]] | None]]:
        """Yield the function that reads; if packed, also the promised size and the bytes used."""
        try:
            with ExitStack() as stack:
                raw: Any = stack.enter_context(self.opener())
                promised, stream = self.declared, raw
                if raw.peek(2)[:2] == _GZIP:
                    if self.stored is not None and not self.declared and self.stored > 4:
                        raw.seek(-4, os.SEEK_END)  # gzip ends with its size, modulo 2^32.
                        promised = _plausible(int.from_bytes(raw.read(4), "little"), self.stored)
                        raw.seek(0)
                    stream = stack.enter_context(gzip.GzipFile(fileobj=raw))
                sizes = promised, lambda: (self.declared and self.stored) or raw.tell()
                yield stream.read, sizes if stream is not raw or self.declared else None
        except _READ_ERRORS as error:
            raise _unreadable(self.name, error) from None

    def _check_expansion(self, size: int, stored: int, whole: bool) -> None:
        if size <= FREE_EXPANSION:
            return
        if size > MAX_EXPANSION * stored:
            raise LimitError(
                f"{self.name}: it expands to {format_bytes(size)} or more, past the limit of "
                f"{MAX_EXPANSION} times its size: unpack it yourself if you trust it"
            )
        if whole and size > (limit := memory_limit() / 4):
            raise LimitError(
                f"{self.name}: it holds {format_bytes(size)} or more, past the limit of "
                f"{format_bytes(limit)}, a quarter of the memory (TELLAPART_MEMORY): split it"
            )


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
    if name != "-" and Path(name).is_dir() and name:
        return Folder(name, dict(_walk(Path(name), "", _FOLDER_DEPTH)))
    if name != "-" and Path(name).is_file():
        stream = stack.enter_context(_open_path(name))
        return _unzip(name, stream, stack) if stream.read(4) == _ZIP else _disk_file(Path(name))
    if not name:
        raise FileNotFoundError
    pipe = sys.stdin.buffer if name == "-" else stack.enter_context(_open_path(name))
    name, start = "standard input" if name == "-" else name, pipe.read(_REPLAYED_BYTES)
    if start.startswith(_ZIP):
        return _unzip(name, io.BytesIO(start + pipe.read()), stack)
    if len(start) < _REPLAYED_BYTES:
        return bytes_file(name, start)
    return File(name, lambda: io.BufferedReader(_Replay(start, pipe)))


def _open_path(path: PathLike) -> IO[bytes]:
    return Path(path).open("rb")


def _disk_file(path: Path) -> File:
    return File(str(path), partial(_open_path, path), path.stat().st_size)


def _walk(folder: Path, prefix: str, depth: int) -> Iterator[tuple[str, File]]:
    for entry in sorted(folder.iterdir()):
        if _is_hidden(entry.name):
            continue
        if entry.is_file():
            yield prefix + entry.name.removesuffix(".gz"), _disk_file(entry)
        elif depth > 1 and entry.is_dir() and os.access(entry, os.R_OK | os.X_OK):
            yield from _walk(entry, f"{prefix}{entry.name}/", depth - 1)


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
    whole = File(name, lambda: stream)
    whole._check_expansion(sum(file.declared for file in files.values()), stored, whole=False)
    return Folder(name, files)


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def _plausible(size: int, stored: int) -> int:
    """Return a promised size, unless deflate cannot reach it, as when a file was cut short."""
    return size if size <= 1032 * stored else 0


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
