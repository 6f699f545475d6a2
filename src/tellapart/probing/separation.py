"""Whether a model separates a pair, judged against the noise between relabellings."""

from collections.abc import Sequence

import numpy as np

from tellapart.probing.ladder import Pair
from tellapart.probing.results import PairVerdict, Witness
from tellapart.probing.runner import Runner
from tellapart.probing.soundness import beyond_rounding, magnitudes
from tellapart.runtime.arrays import Array
from tellapart.runtime.progress import Progress

_COPIES = 6
_WITHIN_NOISE, _BEYOND_NOISE = 2, 16
"""A gap of up to the first many noises is none; only one past the second is a separation."""


def judge_pairs(
    runner: Runner, pairs: Sequence[Pair], together: bool, generator: np.random.Generator
) -> tuple[PairVerdict, ...]:
    """Judge each pair. Copies share a batch only if ``together`` says that this is harmless."""
    verdicts = []
    with Progress("Probing pairs", len(pairs)) as progress:
        for pair in pairs:
            verdicts.append(_judge(runner, pair, together, generator))
            progress.advance()
    return tuple(verdicts)


def _judge(
    runner: Runner, pair: Pair, together: bool, generator: np.random.Generator
) -> PairVerdict:
    # In a regular graph every order of a sum is the same, so relabelling would show no rounding.
    # A third graph, one edge away, shows how much there is.
    graphs = pair.first, pair.second, pair.first.rewired(generator)
    copies = [graph.relabelled(generator) for _ in range(_COPIES) for graph in graphs]
    batches = [copies] if together else [[each] for each in copies]
    outputs = [np.sort(out, axis=0) for batch in batches for out in runner.outputs(batch)]
    separated, ratio = _verdict(outputs[::3], outputs[1::3], outputs[2::3], runner.epsilon)
    inputs = [copies[0].data()], [copies[1].data()]
    witness = Witness(inputs, (0, 0), (outputs[0], outputs[1]))
    return PairVerdict(pair.name, separated, ratio, pair.rungs, witness)


def _verdict(
    first: list[Array], second: list[Array], third: list[Array], epsilon: float
) -> tuple[bool | None, float]:
    if not (_usable(first) and _usable(second)):
        return None, np.nan
    if first[0].shape != second[0].shape:
        return True, np.inf
    own = np.maximum(_spread(first), _spread(second))
    alike = _usable(third) and third[0].shape == first[0].shape
    noise = np.maximum(own, _spread(third)) if alike else own
    scales = magnitudes(first + second)
    noise = np.maximum(noise, np.median(noise) if noise.size else 0) + 2 * epsilon * scales
    gaps = np.abs(np.mean(np.subtract(first, second), axis=0)).max(axis=0, initial=0)
    with np.errstate(divide="ignore"):
        ratio = float(np.divide(gaps, noise, np.zeros_like(gaps), where=gaps > 0).max(initial=0))
    if ratio > _BEYOND_NOISE:
        return True, ratio
    drowned = gaps.any() and (noise > beyond_rounding(epsilon) * scales.max(initial=0)).any()
    return None if ratio > _WITHIN_NOISE or drowned else False, ratio


def _usable(outputs: list[Array]) -> bool:
    return len({out.shape for out in outputs}) == 1 and bool(np.isfinite(outputs).all())


def _spread(outputs: list[Array]) -> Array:
    """Return how far each column moves between relabellings, at the row where it moves most."""
    spread: Array = np.ptp(outputs, axis=0).max(axis=0, initial=0).astype(np.float64)
    return spread
