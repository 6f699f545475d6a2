"""`Ledger`: what the shards of a stream held, taken in input order."""

import sys
from collections.abc import Sequence

from tellapart.runtime.errors import InputError
from tellapart.runtime.files import printable
from tellapart.streaming.inputs import LineInput
from tellapart.streaming.shards import LineShard, Shard, Tally


class Ledger:
    """Follows the shards in order: it places their ids, and reports what they left out."""

    def __init__(self) -> None:
        self._ids = self._graphs = self._lines = 0
        self._layout: object = None
        self._told: set[str] = set()

    def enter(self, shard: Shard, tally: Tally) -> int:
        """Return the id at which a shard's own numbering starts."""
        for note in tally.notes:
            if note not in self._told:
                self._told.add(note)
                _tell(note)
        if isinstance(shard, LineShard):
            if shard.layout is not self._layout:
                self._layout, self._lines = shard.layout, shard.layout.header_lines
            if lines := [f"line {self._lines + line + 1}" for line in tally.rejected_lines]:
                _tell(f"{shard.layout.name}: left out, as RDKit rejects them: {', '.join(lines)}")
            self._lines += tally.lines
        first = self._ids
        self._ids += tally.rows if shard.own_ids else tally.graphs
        self._graphs += tally.graphs
        return first

    def close(self, inputs: Sequence[LineInput]) -> None:
        """Refuse input that gave no graph."""
        if not self._graphs and inputs:
            raise InputError(f"{inputs[0].layout.name}: the file holds no graph")


def _tell(sentence: str) -> None:
    print(f"tellapart: {printable(sentence)}", file=sys.stderr)
