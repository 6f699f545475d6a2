"""`Comparison`: the verdict on two graphs, and its explanation."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from tellapart import features
from tellapart.graphs.graphset import GraphSet
from tellapart.models.climbing import REFUSALS, Attempt, at_most, reason_for
from tellapart.refinement.error_bounds import certainty
from tellapart.refinement.separations import Separation
from tellapart.runtime.arrays import Indices
from tellapart.runtime.files import printable

if TYPE_CHECKING:
    from tellapart.features.spectra import SpectralDiagnosis

SCHEMA = 1
"""The version of `Comparison.to_dict`."""
SPECTRA_WORK, WALK_WORK = 2.5e8, 4e9
"""The most estimated operations of the two costly explanations."""

_SHOWN_NODES = 40
_Found = TypeVar("_Found")


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Whether two graphs are told apart, by what, and why. `str` explains it in words.

    Attributes
    ----------
    distinguished
        Whether the model separates the graphs. True is certain. False does not mean isomorphic.
    model
        The text form of the model that was asked for, or of the cheapest that separates.
    separation
        A color class whose counts differ, at the first depth at which one does. None for ``iso``.
    error_bound
        A bound on the chance that False is wrong; 0 if the verdict is exact.
    max_depth
        The most rounds that were allowed.
    mapping
        If the graphs were found isomorphic: the node of the second for each node of the first.
    attempts
        The models that the search ruled out or skipped on its way.
    """

    distinguished: bool
    model: str
    separation: Separation | None
    error_bound: float
    max_depth: int | None
    _set: GraphSet
    _position: int
    mapping: Indices | None = None
    attempts: tuple[Attempt, ...] = ()
    _skipped: dict[str, str] = field(default_factory=dict, init=False)

    def __repr__(self) -> str:
        verdict = f"distinguished={self.distinguished}"
        return f"Comparison({verdict}, model={self.model!r}, depth={self.depth})"

    @property
    def depth(self) -> int | None:
        """The least number of rounds that separates the graphs."""
        return None if self.separation is None else self.separation.depth

    @property
    def isomorphic(self) -> bool | None:
        """Whether the graphs are isomorphic; None if that was not tested."""
        return True if self.mapping is not None else False if self.distinguished else None

    @cached_property
    def graphs(self) -> GraphSet:
        """The two graphs."""
        first = 2 * self._position
        return self._set if len(self._set) == 2 else self._set[first : first + 2]

    @cached_property
    def spectra(self) -> "SpectralDiagnosis | None":
        """How the adjacency spectra differ, computed on first use; None if skipped."""
        return self._within_limits("spectra", SPECTRA_WORK, features.diagnose_spectra)

    @cached_property
    def walk_length(self) -> int | None:
        """The length of the shortest closed walks that differ, labels aside; None if none do."""
        if self.spectra is not None:
            return self.spectra.walk_length
        return self._within_limits("walk_length", WALK_WORK, features.separating_walk_length)

    def to_dict(self, *, spectra: bool = True) -> dict[str, Any]:
        """Return plain values for JSON. ``spectra=False`` leaves out what takes cubic time."""
        result: dict[str, Any] = {
            "schema": SCHEMA,
            "distinguished": self.distinguished,
            "model": self.model,
            "depth": self.depth,
            "max_depth": self.max_depth,
            "error_bound": self.error_bound,
            "isomorphic": self.isomorphic,
            "mapping": None if self.mapping is None else self._mapped_ids(),
            "color_class": self._color_class(),
            "attempts": [
                {"model": model, **({"skipped": why} if why else {"distinguished": False})}
                for model, why in self.attempts
            ],
        }
        if spectra and not self.isomorphic:
            result["spectra"] = self.spectra and {
                "cospectral": self.spectra.cospectral,
                "exact": self.spectra.exact,
                "conditions": list(self.spectra.conditions),
                "eigenvalues": [
                    {**asdict(each), "multiplicities": list(each.multiplicities)}
                    for each in self.spectra.eigenvalues
                ],
            }
            result["walk_length"] = self.walk_length
            result["skipped"] = dict(self._skipped)
        return result

    def __str__(self) -> str:
        return "\n".join(map(printable, self._sentences()))

    def _sentences(self) -> Iterator[str]:
        if self.mapping is not None:
            shown = ", ".join(f"{u} -> {v}" for u, v in self._mapped_ids(_SHOWN_NODES))
            more = len(self.mapping) - _SHOWN_NODES
            yield "Isomorphic: no model can tell the graphs apart."
            yield f"Mapping: {shown or 'no nodes'}" + f", and {more:,} more" * (more > 0)
            return
        if (found := self._color_class()) is not None:
            nodes, side = ", ".join(map(str, found["nodes"])), ("first", "second")[found["graph"]]
            member = f"node {nodes}" if len(found["nodes"]) == 1 else f"the tuple ({nodes})"
            yield f"Distinguished by {self.model} at depth {self.depth}."
            sizes = "{:,} in the first graph and {:,} in the second".format(*found["counts"])
            yield f"The color class of {member} of the {side} graph has size {sizes}."
        elif self.distinguished:
            yield "Distinguished by iso: the graphs are not isomorphic."
        else:
            within = "" if self.max_depth is None else f" up to depth {self.max_depth}"
            yield f"Indistinguishable by {self.model}{within} ({certainty(self.error_bound)})."
            yield "That does not show that the graphs are isomorphic."
        if failed := [attempt.model for attempt in self.attempts if not attempt.skipped]:
            yield f"Not by: {', '.join(failed)}."
        yield from (f"Skipped {model}: {why}." for model, why in self.attempts if why)
        if self.spectra is not None:
            yield f"Labels aside: {self.spectra}"
            return
        yield f"Skipped the spectra: {self._skipped['spectra']}."
        if self.walk_length:
            yield f"Closed walks of length {self.walk_length} separate the graphs."
        elif "walk_length" in self._skipped:
            yield f"Skipped the closed walks: {self._skipped['walk_length']}."
        else:
            yield "No closed walks differ." if self.walk_length is None else "Their sizes differ."

    def _within_limits(
        self, name: str, work: float, explain: Callable[[GraphSet, GraphSet], _Found]
    ) -> _Found | None:
        try:
            with at_most(work):
                return explain(self.graphs[0], self.graphs[1])
        except REFUSALS as error:
            self._skipped[name] = reason_for(error)
            return None

    def _color_class(self) -> dict[str, Any] | None:
        if self.separation is None:
            return None
        _, graph, nodes, counts = self.separation
        return {"graph": graph, "nodes": self._ids(graph, np.array(nodes)), "counts": list(counts)}

    def _mapped_ids(self, most: int | None = None) -> list[list[Any]]:
        assert self.mapping is not None
        images = self.mapping[:most]
        pairs = zip(self._ids(0, np.arange(len(images))), self._ids(1, images), strict=True)
        return list(map(list, pairs))

    def _ids(self, side: int, nodes: Any) -> list[Any]:
        """Return the user's ids as numbers or text. A node that a step added has none."""
        first, stop = self._set.node_offsets[2 * self._position + side :][:2]
        own = first + nodes < stop
        ids = iter(self._set.ids_of_nodes(first + nodes[own]))
        return [_plain(next(ids)) if is_own else "(added)" for is_own in own]


def _plain(name: Any) -> int | str:
    return int(name) if isinstance(name, int | np.integer) else str(name)
