"""`Layout`: how the lines of one file become graphs, in the formats with one graph a line."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from tellapart.graphs.graphset import GraphSet
from tellapart.io.combining import symmetrize
from tellapart.io.options import Options
from tellapart.io.reading import FORMATS
from tellapart.io.sources import File, with_plain_line_ends
from tellapart.io.text.cells import BLANKS
from tellapart.runtime.arrays import Integers
from tellapart.runtime.errors import InputError
from tellapart.streaming.lines import Lines

_CHUNK_BYTES = {"graph6": 2**17, "smiles": 2**14}
"""By reader, the text that is parsed at once: its graphs fit the cache, or take tens of ms."""
_NAUTY_HEADER = re.compile(rb"(?m)^[ \t]*>>[^<\n]*<*")


@dataclass(frozen=True, eq=False)
class Layout:
    """What a worker must know to parse any lines of a file.

    Attributes
    ----------
    reader
        ``"graph6"``, for all three of nauty's formats, or ``"smiles"``.
    header
        The lines above the first row of a table, as they are stored.
    parser
        Takes text and the number of its first line. Returns the graphs and the line of each row.
        Where rows may give no graph, the graphs' ids say which rows did.
    line_bytes
        The mean length of the first lines.
    has_arcs
        Whether some of the first lines are digraph6, and their direction is kept.
    cells
        In a table, what separates the cells, and which of them holds the graph.
    is_bare
        Whether the file has no targets, splits or ids.
    """

    name: str
    reader: str
    undirected: bool
    line_bytes: float
    parser: Callable[[bytes, int], tuple[GraphSet, Integers]]
    header: bytes = b""
    has_arcs: bool = False
    cells: tuple[str, int] | None = None
    is_bare: bool = True

    @property
    def chunk_bytes(self) -> int:
        """How much text to parse at once."""
        return _CHUNK_BYTES[self.reader]

    @property
    def header_lines(self) -> int:
        """The number of lines in `header`."""
        return len(self.header.splitlines())

    def parse(self, text: bytes, first_line: int = 1) -> tuple[GraphSet, Integers]:
        """Parse whole lines from below the header, as `parser` does."""
        if found := self.open_quote(text):
            line = first_line + len(text[: found.end()].splitlines()) - 1
            raise InputError(
                f"{self.name}, line {line}: a quoted cell goes on past the line's end, but a table "
                "that is read in chunks needs one row a line: remove the line break"
            )
        graphs, lines = self.parser(text, first_line)
        return symmetrize(graphs) if self.undirected else graphs, lines

    def open_quote(self, text: bytes) -> re.Match[bytes] | None:
        """Find the first quoted cell of a table that does not end on its line."""
        if self.cells is None or self.cells[0] == BLANKS or b'"' not in text:
            return None
        delimiter = re.escape(self.cells[0].encode())
        closed = rb'(?: *"(?:[^"\r\n]|"")*+"|(?! *"))[^%b\r\n]*+' % delimiter
        return re.search(
            rb'(?m)^(?![#%%])(?:%b%b)*+ *"(?:[^"\r\n]|"")*+(?!")' % (closed, delimiter), text
        )

    def graphs(self, lines: Lines) -> GraphSet:
        """Parse lines that are known to hold one graph each."""
        return self.parse(bytes(lines))[0]

    def agrees_with(self, other: "Layout") -> bool:
        """Whether lines of both files can stand in one file."""
        return len({(e.reader, e.cells, *e.header.splitlines()[-1:]) for e in (self, other)}) == 1

    def plain(self, text: bytes) -> bytes:
        """Return the same lines ending in LF, and without marks that only a file's top may have."""
        text = with_plain_line_ends(text)
        return _NAUTY_HEADER.sub(b"", text) if self.reader == "graph6" and b">" in text else text


def is_line_format(format: str) -> bool:
    """Whether a format has one graph a line."""
    return FORMATS[format] in _CHUNK_BYTES


def layout_of(file: File, format: str, options: Options) -> Layout | None:
    """Return the layout of a file, or None if it does not have one graph a line."""
    reader, undirected, head = FORMATS[format], options.directed is False, file.head
    lines = head.splitlines(keepends=True)
    common = partial(Layout, file.name, reader, undirected, len(head) / max(1, len(lines)))
    if reader == "graph6":
        from tellapart.io.formats.graph6 import parse_lines

        has_arcs = not undirected and (b"&" in head or b"+" in head)
        return common(partial(parse_lines, name=file.name), has_arcs=has_arcs)
    if reader == "smiles":
        from tellapart.io.formats.smiles import line_parser

        parser = line_parser(file, options)
        layout = common(
            replace(parser, header_lines=0),
            header=b"".join(lines[: parser.header_lines]),
            cells=(parser.delimiter, parser.column),
            is_bare=parser.is_bare,
        )
        return None if layout.open_quote(file.head_lines) else layout
    return None
