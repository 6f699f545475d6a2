"""The three properties that every graph model should have."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tellapart.probing.results import Check, Witness
from tellapart.probing.runner import Runner
from tellapart.probing.samples import Sample
from tellapart.runtime.arrays import Array, Floats
from tellapart.runtime.errors import InputError

_RELABELLINGS = 2
_ROUNDING_POWER, _FAULT_POWER = 0.75, 0.4
"""A relative change up to epsilon to the first is rounding; past the second, it is a fault."""

_SHRINKING = 100
"""How far a change must shrink in doubles to be taken for rounding."""


class _Trial(NamedTuple):
    """A graph whose output alone should equal the one at a position of a batch."""

    graph: Sample
    batch: Sequence[Sample]
    position: int = 0


def beyond_rounding(epsilon: float) -> float:
    """Return the relative change of an output that rounding cannot explain."""
    return float(epsilon**_FAULT_POWER)


def magnitudes(outputs: Sequence[Array]) -> Floats:
    """Return a scale for each column, at least that of a typical column, since terms may cancel."""
    largest = np.abs(np.vstack(outputs), dtype=float).max(axis=0, initial=0)
    scales: Floats = np.maximum(largest, np.median(largest) if largest.size else 0)
    return scales


def check_soundness(
    runner: Runner, graphs: list[Sample], generator: np.random.Generator
) -> dict[str, Check]:
    """Compare each graph's output alone with its output again, relabelled, and among others."""
    judge = _Judge(runner, graphs)
    checks = {"deterministic": judge.check([_Trial(graph, [graph]) for graph in graphs])}
    if checks["deterministic"].passed is False:
        hidden = Check(None, "the model's own randomness hides it")
        return checks | {"invariant": hidden, "batch_independent": hidden}
    copies = [
        (graph, graph.relabelled(generator)) for graph in graphs for _ in range(_RELABELLINGS)
    ]
    checks["invariant"] = judge.check([_Trial(graph, [other]) for graph, other in copies])
    if runner.level == "batch":
        return checks | {"batch_independent": Check(None, "it returns one result for a batch")}
    batches = graphs[:4], graphs, graphs[::-3]
    trials = [_Trial(graph, batch, at) for batch in batches for at, graph in enumerate(batch)]
    return checks | {"batch_independent": judge.check(trials)}


class _Judge:
    def __init__(self, runner: Runner, graphs: list[Sample]) -> None:
        self._runner = runner
        self._alone = {graph: runner.outputs([graph])[0] for graph in graphs}
        usable = [out for out in self._alone.values() if np.isfinite(out).all()]
        alike = len({out.shape[1] for out in usable}) == 1
        self._typical = np.median([magnitudes([out]) for out in usable], axis=0) if alike else 0.0

    def check(self, trials: list[_Trial]) -> Check:
        batches = {id(trial.batch): trial.batch for trial in trials}
        results = {key: self._runner.outputs(batch) for key, batch in batches.items()}
        outputs = [(self._alone[t.graph], results[id(t.batch)][t.position]) for t in trials]
        changes = np.array([self._change(*pair) for pair in outputs])
        epsilon, doubt = self._runner.epsilon, None
        for index in np.flatnonzero(changes > epsilon**_ROUNDING_POWER).tolist():
            trial, change = trials[index], changes[index]
            remaining, large = self._change_in_doubles(trial), change > beyond_rounding(epsilon)
            vanishes = remaining < change / _SHRINKING
            if vanishes and not large:
                continue
            inputs = [trial.graph.data()], [each.data() for each in trial.batch]
            witness = Witness(inputs, (0, trial.position), outputs[index])
            reason = f"an output changed by {change:.2g} of its size at {trial.graph.size} nodes"
            if not vanishes and (large or remaining > change / 2):
                return Check(False, reason, witness)
            cause = "is rounding, since it vanishes in float64" if vanishes else "may be rounding"
            doubt = doubt or Check(None, f"{reason}, which {cause}", witness)
        if doubt is not None:
            return doubt
        if np.isnan(changes).any():
            return Check(None, "some outputs are not finite")
        sizes = max(trial.graph.size for trial in trials)
        return Check(True, f"up to {sizes} nodes, outputs agree within {changes.max():.2g}")

    def _change(self, first: Array, second: Array) -> float:
        """Return the largest relative difference; NaN if both outputs are not finite."""
        finite = np.isfinite(first).all(), np.isfinite(second).all()
        if first.shape != second.shape or finite[0] != finite[1]:
            return np.inf
        if not finite[0]:
            return np.nan
        scales = np.maximum(magnitudes([first, second]), self._typical)
        return float((np.abs(first - second) / np.where(scales, scales, 1)).max(initial=0))

    def _change_in_doubles(self, trial: _Trial) -> float:
        """Rounding shrinks with the type, and a fault does not. NaN if the model cannot tell."""
        if (wide := self._runner.in_doubles) is None:
            return np.nan
        try:
            alone, among = wide.outputs([trial.graph]), wide.outputs(trial.batch)
        except InputError:
            return np.nan
        return self._change(alone[0], among[trial.position])
