"""`Archive`: a .npz file whose arrays arrive in pieces."""

import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

import numpy as np

from tellapart.runtime.arrays import Array
from tellapart.streaming.inputs import scratch_errors, scratch_folder


class Archive:
    """Gathers arrays, with all but the last piece of each in a temporary file."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack, self._arrays = stack, dict[str, _Pieces]()
        self._folder: Path | None = None

    def add(self, name: str, values: Array, has_rows: bool) -> None:
        """Append rows to an array. An array without rows keeps its first value."""
        if name not in self._arrays:
            self._arrays[name] = _Pieces(values)
        elif has_rows:
            with scratch_errors():
                self._folder = self._folder or scratch_folder(self._stack)
                self._arrays[name].append(values, self._folder / name)

    def write(self, stream: BinaryIO) -> None:
        """Write what `numpy.savez` would for the joined arrays."""
        with zipfile.ZipFile(stream, "w") as archive:
            for name, pieces in self._arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    dtype = pieces.dtype
                    header = {"descr": dtype.str, "fortran_order": False, "shape": pieces.shape}
                    np.lib.format.write_array_header_1_0(member, header)
                    for piece in pieces:
                        member.write(
                            np.ascontiguousarray(piece, dtype).reshape(-1).view(np.uint8).data
                        )


class _Pieces:
    def __init__(self, first: Array) -> None:
        self.shape, self._last, self._stored = first.shape, first, 0
        self._types, self._path = {first.dtype}, Path()

    @property
    def dtype(self) -> np.dtype[np.generic]:
        """Counts past 64 bits are digits, and then all the others must be."""
        if len({each.kind for each in self._types}) == 1:
            return np.result_type(*self._types)
        return np.dtype(f"U{max(map(_width, self))}")

    def append(self, values: Array, path: Path) -> None:
        with path.open("ab") as stream:
            np.save(stream, self._last, allow_pickle=False)
        self._last, self._stored, self._path = values, self._stored + 1, path
        self._types.add(values.dtype)
        self.shape = (self.shape[0] + len(values), *self.shape[1:])

    def __iter__(self) -> Iterator[Array]:
        if self._stored:
            with self._path.open("rb") as stream:
                yield from (np.load(stream, allow_pickle=False) for _ in range(self._stored))
        yield self._last


def _width(piece: Array) -> int:
    if piece.dtype.kind == "U":
        return piece.itemsize // 4
    return max(len(str(piece.min(initial=0))), len(str(piece.max(initial=0))))
