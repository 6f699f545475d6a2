"""Writing files so that a failed run harms nothing, and users' text stays text."""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from tellapart.runtime.errors import InputError


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Open a file that takes the place of ``path`` only once it is complete."""
    try:
        if Path(path).exists() and not Path(path).is_file():  # A pipe or device is not replaced.
            with Path(path).open("wb") as stream:
                yield stream
            return
        target = Path(path).resolve()
        draft = target.with_name(f".{uuid.uuid4().hex}.part")
        try:
            with draft.open("xb") as stream:
                if target.exists():
                    shutil.copymode(target, draft)
                yield stream
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"{path}: cannot write: {error.strerror or error}") from error


def require_not_input(output: str | os.PathLike[str], inputs: Iterable[Any]) -> None:
    """Refuse to write over a file that the same run reads."""
    for path in inputs if Path(output).is_file() else ():
        if path and Path(path).exists() and Path(output).samefile(path):
            raise InputError(f"{output} is the input, and would be lost: name another file")


def spreadsheet_text(value: object) -> str:
    """Return a CSV cell that a spreadsheet will not run as a formula.

    >>> spreadsheet_text("=1+1"), spreadsheet_text(-1)
    ("'=1+1", '-1')
    """
    is_formula = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{value}" if is_formula else str(value)


def printable(value: object) -> str:
    r"""Return text for a terminal, with control characters spelled out.

    >>> print(printable("a\x1b[2J"))
    a\x1b[2J
    """
    text = str(value)
    return (
        text
        if text.isprintable()
        else "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
    )
