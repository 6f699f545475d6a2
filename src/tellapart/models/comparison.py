"""`Comparison`: the verdict on two graphs, and its explanation."""

from dataclasses import dataclass, field
from functools import cached_property

from tellapart.graphs.graphset import GraphSet
from tellapart.models.climbing import Attempt
from tellapart.refinement.hashing import Separation
from tellapart.runtime.arrays import Indices

SCHEMA = 1
"""The version of `Comparison.to_dict`."""


@dataclass(frozen=True, eq=False)
class Comparison:
    distinguished: bool
    model: str
    separation: Separation | None
    error_bound: float
    _set: GraphSet = field(repr=False)
    _pair: int = field(repr=False)
    mapping: Indices | None = None
    attempts: tuple[Attempt, ...] = ()

    @property
    def depth(self) -> int | None:
        return None if self.separation is None else self.separation.depth

    @cached_property
    def graphs(self) -> GraphSet:
        return self._set if len(self._set) == 2 else self._set[2 * self._pair : 2 * self._pair + 2]
