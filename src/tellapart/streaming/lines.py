"""`Lines`: many lines of text in one buffer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tellapart.runtime.arrays import Array, Bools, Integers


@dataclass(frozen=True, eq=False)
class Lines:
    r"""Line ``i`` is ``letters[offsets[i]:offsets[i + 1]]``, and ends in LF.

    >>> bytes(Lines.of(b"a\nbc\nd\n").take(np.array([2, 1])))
    b'd\nbc\n'
    """

    letters: Array
    offsets: Integers

    @staticmethod
    def of(text: bytes) -> "Lines":
        """Index text whose lines all end in LF."""
        letters = np.frombuffer(text, np.uint8)
        return Lines(letters, np.append(0, np.flatnonzero(letters == 10) + 1))

    @staticmethod
    def concatenate(parts: Sequence["Lines"]) -> "Lines":
        """Put lines one after another."""
        starts = np.cumsum([0, *(len(part.letters) for part in parts)])
        ends = [part.offsets[1:] + start for part, start in zip(parts, starts, strict=False)]
        letters = np.concatenate([np.empty(0, np.uint8), *(part.letters for part in parts)])
        return Lines(letters, np.concatenate([starts[:1], *ends]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __bytes__(self) -> bytes:
        return self.letters.tobytes()

    def take(self, chosen: Array) -> "Lines":
        """Return the lines at these positions, in time that follows their length."""
        starts = self.offsets[chosen]
        lengths = self.offsets[1:][chosen] - starts
        offsets = np.append(0, lengths.cumsum())
        places = (starts - offsets[:-1]).repeat(lengths) + np.arange(offsets[-1])
        return Lines(self.letters[places], offsets)

    def where(self, chosen: Bools) -> "Lines":
        """Return the lines that a mask picks, which is quicker than `take` if they are many."""
        lengths = np.diff(self.offsets)
        return Lines(self.letters[chosen.repeat(lengths)], np.append(0, lengths[chosen].cumsum()))

    def equals(self, other: "Lines") -> Bools:
        """Return which lines are the same as those at the same positions of as many others."""
        same: Bools = np.diff(self.offsets) == np.diff(other.offsets)
        if len(chosen := np.flatnonzero(same)):
            ours, theirs = self.take(chosen), other.take(chosen)
            same[chosen] = np.logical_and.reduceat(
                ours.letters == theirs.letters, ours.offsets[:-1]
            )
        return same
