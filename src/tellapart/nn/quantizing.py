"""A trained `GIN` as a network of integers, which the RL-CONGEST engine runs."""

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import BatchNorm1d, Linear, Module

from tellapart.congest.relu import Dense, Layer, ReluNetwork
from tellapart.graphs.graphset import GraphSet
from tellapart.io.convert import as_graphs
from tellapart.nn.networks import GIN
from tellapart.runtime.arrays import Floats, Integers
from tellapart.runtime.errors import InputError, require_count

_MAX_PRECISION = 24
"""Products of two such words leave 14 bits of a 64-bit accumulator for widths and degrees."""

_HEADROOM = 1.25
_RANGE_OF_CHANNELS = 8
"""A channel that calibration left quiet still gets this fraction of its layer's range."""


@dataclass(frozen=True)
class Agreement:
    """How the engine's run compares with the network in floats.

    Attributes
    ----------
    outputs
        The scores from the engine's node states, one row a graph.
    share
        The fraction of graphs with the same predicted class (the same sign, for one output).
    error
        The largest difference in a score, over the largest score.
    rounds, max_edge_bits, total_bits
        The depth of the run, the most bits on one edge in one round, and all its traffic.
    """

    outputs: Tensor
    share: float
    error: float
    rounds: int
    max_edge_bits: int
    total_bits: int

    def __str__(self) -> str:
        return (
            f"{self.share:.1%} of {len(self.outputs):,} predictions agree, and scores within "
            f"{self.error:.2g} of the largest, in {self.rounds} rounds of at most "
            f"{self.max_edge_bits:,} bits an edge"
        )


class QuantizedGIN:
    """What `quantize` returns.

    Attributes
    ----------
    network
        The message passing, as a `tellapart.congest.ReluNetwork`. The input features are its
        preprocessing, and pooling and heads its postprocessing: those stay in floats.
    """

    def __init__(self, model: GIN, network: ReluNetwork, units: list[Floats]) -> None:
        self.network, self._model, self._units = network, model, units

    @torch.no_grad()
    def run(self, data: Any) -> Agreement:
        """Run a ``Data`` or ``Batch`` of simple undirected graphs in the engine, and compare."""
        data, graphs = _on_cpu(data), _plain_graphs(data)
        states = self._model.node_states(data)
        expected = self._model.read_out(states, data)
        limit = 2 ** (self.network.precision - 1)
        inputs = _rounded(np.clip(states[0].numpy() / self._units[0], -limit, limit - 1))
        run = self.network.run(graphs, inputs)
        units = np.concatenate(self._units)
        words = torch.from_numpy(np.reshape(run.outputs, (-1, len(units))) * units)
        layers = torch.split(words, [len(unit) for unit in self._units], dim=1)
        outputs = self._model.read_out(list(layers), data)
        same = _classes(outputs) == _classes(expected)
        error = (outputs - expected).abs().max() / expected.abs().max().clamp(min=1e-300)
        share = float(same.double().mean())
        return Agreement(
            outputs, share, float(error), run.rounds, run.max_edge_bits, run.total_bits
        )


@torch.no_grad()
def quantize(model: GIN, calibration: Any, *, precision: int = 16) -> QuantizedGIN:
    """Turn a trained `GIN` into integers of ``precision`` bits, leaving the model as it is.

    Batch normalization is folded into the weights. Each channel's unit is set so that the largest
    value on ``calibration``, a ``Data`` or ``Batch``, nearly fills a word; larger ones saturate.

    Examples
    --------
    >>> import tellapart as ta
    >>> graph = ta.transforms.as_dataset("csl")[0]
    >>> result = quantize(GIN(10, 8, walk_length=4), graph).run(graph)
    >>> result.rounds, result.max_edge_bits, result.error < 0.01
    (4, 128, True)
    """
    if not isinstance(model, GIN):
        raise InputError(f"quantize takes a tellapart.nn.GIN, not a {type(model).__name__}")
    if require_count("precision", precision, 2) > _MAX_PRECISION:
        raise InputError(f"precision must be at most {_MAX_PRECISION} bits, not {precision}")
    model = copy.deepcopy(model).cpu().double().eval()
    adjacency = _plain_graphs(calibration).adjacency()
    values = model.node_states(_on_cpu(calibration))[0].numpy()
    units, layers = [_units(values, precision)], []
    for mlp in model.layers:
        values, unit, maps = values + adjacency @ values, units[-1], list[Dense]()
        for weights, bias in _affine_maps(mlp):
            values = np.maximum(values @ weights + bias, 0)
            weights = unit[:, None] * weights
            unit = _units(values, precision)
            weights = weights if maps else np.vstack([weights, weights])
            maps.append(_dense(weights / unit, bias / unit, precision))
        layers.append(Layer(maps))
        units.append(unit)
    return QuantizedGIN(model, ReluNetwork(layers, precision, concatenate=True), units)


def _affine_maps(mlp: Module) -> list[tuple[Floats, Floats]]:
    """Return the weights and bias before each ReLU."""
    maps, parts = [], list(mlp.children())
    for linear, norm in zip(parts[::3], parts[1::3], strict=True):
        assert isinstance(linear, Linear)
        if isinstance(norm, BatchNorm1d):
            linear = torch.nn.utils.fuse_linear_bn_eval(linear, norm)
        maps.append((linear.weight.numpy(force=True).T, linear.bias.numpy(force=True)))
    return maps


def _units(values: Floats, precision: int) -> Floats:
    """Return what 1 stands for in each channel."""
    largest = np.abs(values).max(axis=0, initial=0)
    if not np.isfinite(largest).all():
        raise InputError("the model's activations are not finite on the calibration data")
    ranges = np.maximum(largest, (largest.max() or 1) / _RANGE_OF_CHANNELS)
    units: Floats = _HEADROOM * ranges / (2 ** (precision - 1) - 1)
    return units


def _dense(weights: Floats, bias: Floats, precision: int) -> Dense:
    """Scale by the power of two that makes the weights fill a word, and round to the nearest."""
    bits = int(np.frexp(np.abs(weights).max())[1])
    shift = int(np.clip(precision - 1 - bits, 0, 58 - _MAX_PRECISION))
    return Dense(_rounded(weights * 2**shift), _rounded(bias * 2**shift + 2**shift // 2), shift)


def _rounded(values: Floats) -> Integers:
    return np.rint(values).astype(np.int64)


def _classes(scores: Tensor) -> Tensor:
    return scores.argmax(dim=1) if scores.size(1) > 1 else scores[:, 0] > 0


def _on_cpu(data: Any) -> Any:
    return copy.copy(data).cpu()


def _plain_graphs(data: Any) -> GraphSet:
    if data.edge_weight is not None:
        raise InputError("the engine's edges have no weights: remove edge_weight")
    return as_graphs(data, features="none")
