"""What `probe` returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

_QUESTIONS = {
    "deterministic": "Deterministic",
    "invariant": "Independent of node and edge order",
    "batch_independent": "Independent of batch mates",
}


@dataclass(frozen=True)
class Witness:
    """Two inputs whose outputs differ.

    Attributes
    ----------
    inputs
        Two lists of PyG ``Data``, before any transform. Each list was one batch.
    position
        Which graph of each batch the outputs belong to.
    outputs
        Its two outputs, as arrays. Rows of nodes are brought into one order.
    """

    inputs: tuple[list[Any], list[Any]]
    position: tuple[int, int]
    outputs: tuple[Any, Any] = field(repr=False)


@dataclass(frozen=True)
class Check:
    """One property. ``passed`` is None if the evidence is inconclusive; ``reason`` says why."""

    passed: bool | None
    reason: str
    witness: Witness | None = None


@dataclass(frozen=True)
class PairVerdict:
    """What the model does with one pair.

    Attributes
    ----------
    separated
        True, False, or None if inconclusive.
    ratio
        The largest difference between the two graphs' outputs, in units of their noise.
    rungs
        For each model of the ladder that could be run on the pair, whether it separates it.
    """

    name: str
    separated: bool | None
    ratio: float
    rungs: Mapping[str, bool]
    witness: Witness = field(repr=False)


@dataclass(frozen=True, repr=False)
class Probe:
    """The findings on a model. Each answer is True, False, or None if inconclusive."""

    checks: Mapping[str, Check]
    pairs: tuple[PairVerdict, ...]

    @property
    def deterministic(self) -> bool | None:
        """Whether equal input gave equal output, up to rounding."""
        return self.checks["deterministic"].passed

    @property
    def invariant(self) -> bool | None:
        """Whether no order of nodes or edges changed an output; for nodes, equivariance."""
        return self.checks["invariant"].passed

    @property
    def batch_independent(self) -> bool | None:
        """Whether each graph's output was the same alone and among others."""
        return self.checks["batch_independent"].passed

    @property
    def beyond_wl(self) -> bool | None:
        """Whether the model separates some pair that 1-WL does not."""
        verdicts = {pair.separated for pair in self.pairs if not pair.rungs["wl"]}
        return True if True in verdicts else False if verdicts == {False} else None

    @property
    def witnesses(self) -> dict[str, Witness]:
        """The evidence against each check that did not pass, and for ``beyond_wl``."""
        found = {name: check.witness for name, check in self.checks.items() if check.witness}
        if beyond := [pair for pair in self.pairs if pair.separated and not pair.rungs["wl"]]:
            found["beyond_wl"] = beyond[0].witness
        return found

    @property
    def reaches(self) -> tuple[str, ...]:
        """The rungs that separate some of the pairs, and only pairs that the model separates."""
        return tuple(
            rung
            for rung in self._rungs()
            if {pair.separated for pair in self.pairs if pair.rungs[rung]} == {True}
        )

    @property
    def exceeds(self) -> tuple[str, ...]:
        """The rungs that fail on some pair which the model separates."""
        separated = [pair for pair in self.pairs if pair.separated]
        return tuple(rung for rung in self._rungs() if not all(p.rungs[rung] for p in separated))

    def _rungs(self) -> list[str]:
        return [rung for rung in self.pairs[0].rungs if all(rung in p.rungs for p in self.pairs)]

    def __repr__(self) -> str:
        lines = [
            f"{_QUESTIONS[name]}: {_answer(check.passed)} ({check.reason})"
            for name, check in self.checks.items()
        ]
        lines += [
            f"Beyond 1-WL: {_answer(self.beyond_wl)}",
            f"On these pairs, reaches: {', '.join(self.reaches) or 'no rung'}",
            f"On these pairs, exceeds: {', '.join(self.exceeds) or 'no rung'}",
            "",
        ]
        width = max(len(pair.name) for pair in self.pairs)
        lines.append(f"{'pair':{width}}  {'separated':12}  {'gap/noise':>9}  first rung that does")
        for pair in self.pairs:
            first = next((rung for rung, does in pair.rungs.items() if does), "none")
            answer = _answer(pair.separated)
            lines.append(f"{pair.name:{width}}  {answer:12}  {pair.ratio:9.2g}  {first}")
        return "\n".join(lines)


def _answer(value: bool | None) -> str:
    return "inconclusive" if value is None else "yes" if value else "no"
