"""Plain tables for the terminal."""

from collections.abc import Iterable, Sequence

from tellapart.runtime.files import printable


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns: to the right where a column holds numbers. None is a dash.

    >>> print_table(["protocol", "rounds"], [["tree", 1200], ["hash", None]])
    protocol  rounds
    tree       1,200
    hash           -
    """
    columns = []
    for heading, *cells in zip(headings, *rows, strict=True):
        texts = [printable(heading), *map(_text, cells)]
        align = str.rjust if any(isinstance(cell, int | float) for cell in cells) else str.ljust
        width = max(map(len, texts))
        columns.append([align(text, width) for text in texts])
    for line in zip(*columns, strict=True):
        print("  ".join(line).rstrip())


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, int):
        return f"{cell:,}" if abs(cell) < 10**12 else f"{cell:.3g}"
    if isinstance(cell, float):
        return f"{cell:,.7g}"
    return "-" if cell is None else printable(cell)
