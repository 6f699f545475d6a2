"""Message-passing ReLU networks of constant depth and fixed precision.

This is the class of local computation that the paper's section 4 compares with TC^0: each node
applies a fixed number of integer affine maps and ReLUs to words of a fixed number of bits.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from tellapart.congest import relu_kernels
from tellapart.congest.engine import UNLIMITED, run
from tellapart.congest.meter import Budget
from tellapart.congest.node import Node, Steps
from tellapart.congest.runs import Run
from tellapart.congest.topology import as_network, degrees_of
from tellapart.graphs.arcs import Arcs
from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.arrays import Integers, frozen
from tellapart.runtime.errors import InputError, require_choice, require_count
from tellapart.runtime.threads import even_chunks, map_chunks

Aggregate: TypeAlias = Literal["sum", "mean", "max"]

_MAX_PRECISION = 32
_ACCUMULATOR = 2.0**62
_WORD_WORK = 50
"""The operations on one word of a vector, beside the products."""


class Dense:
    """The map ``x -> saturate(relu((x @ weights + bias) >> shift))``, on integers.

    The shift rounds down: add ``2 ** (shift - 1)`` to the bias to round to the nearest.
    """

    def __init__(
        self, weights: ArrayLike, bias: ArrayLike | None = None, shift: int = 0, relu: bool = True
    ) -> None:
        self.weights = _integers("weights", weights, 2)
        outputs = self.weights.shape[1]
        self.bias = _integers("bias", np.zeros(outputs, np.int64) if bias is None else bias, 1)
        self.shift, self.relu = require_count("shift", shift), relu
        if len(self.bias) != outputs or not self.weights.size:
            raise InputError(
                f"weights of shape {self.weights.shape} need a row and a column, "
                f"and {outputs} biases, not {len(self.bias)}"
            )

    def __call__(self, values: Integers, precision: int) -> Integers:
        """Apply the map to a vector, or to one in each row."""
        rows, limit = np.array(values, np.int64, order="C", ndmin=2), 1 << precision - 1
        if rows.shape[1:] != self.weights.shape[:1]:
            raise InputError(f"this map takes {len(self.weights)} values, not shape {rows.shape}")
        result = np.empty((len(rows), len(self.bias)), np.int64)
        limits = min(self.shift, 63), 0 if self.relu else -limit, limit - 1
        relu_kernels.apply_map(rows, self.weights, self.bias, limits, result)
        return result if np.ndim(values) > 1 else result[0]


@dataclass(frozen=True)
class Layer:
    """One round. The first map acts on a node's vector followed by the aggregate of its neighbors'.

    The aggregate is exact and is not saturated. A mean rounds down, and no neighbors give zeros.
    """

    maps: Sequence[Dense]
    aggregate: Aggregate = "sum"

    def __post_init__(self) -> None:
        require_choice("aggregate", self.aggregate, get_args(Aggregate))
        if not self.maps:
            raise InputError("a layer needs at least one Dense map")

    @cached_property
    def products(self) -> int:
        """The multiplications at one node."""
        return sum(dense.weights.size for dense in self.maps)

    def update(self, own: Integers, aggregate: Integers, precision: int) -> Integers:
        """Return the next vector of a node, or of one in each row."""
        values = np.concatenate([own, aggregate], axis=-1)
        for dense in self.maps:
            values = dense(values, precision)
        return values


class ReluNetwork:
    """Layers whose activations are signed integers of ``precision`` bits, which saturate.

    `evaluate` computes it with arrays and `run` as a node program, and they agree bit for bit.
    With ``concatenate``, the output is the input and every layer's vector, side by side.

    Attributes
    ----------
    depth, width
        The number of layers, and the longest vector that crosses an edge.

    Examples
    --------
    >>> import networkx as nx
    >>> add = Layer([Dense([[1], [1]])])
    >>> network = ReluNetwork([add, add], precision=4)
    >>> network.evaluate(nx.path_graph(4), [[1]] * 4).tolist()
    [[5], [7], [7], [5]]
    >>> result = network.run(nx.path_graph(4), [[1]] * 4)
    >>> result.outputs, result.rounds, result.max_edge_bits
    ([[5], [7], [7], [5]], 2, 4)
    """

    def __init__(self, layers: Sequence[Layer], precision: int, concatenate: bool = False) -> None:
        self.layers, self.concatenate = tuple(layers), concatenate
        self.precision = require_count("precision", precision, 2)
        if precision > _MAX_PRECISION or not self.layers:
            raise InputError(f"a network has a layer or more, of at most {_MAX_PRECISION} bits")
        self._places = np.arange(precision)[::-1]
        self._worth = np.append(-1 << precision - 1, 1 << self._places[1:])
        self._lengths = [len(layer.maps[0].weights) // 2 for layer in self.layers]
        self.depth, self.width = len(self.layers), max(self._lengths)
        length = self._lengths[0]
        for index, layer in enumerate(self.layers):
            length *= 2
            for dense in layer.maps:
                if len(dense.weights) != length:
                    raise InputError(
                        f"a map of layer {index} has {len(dense.weights)} rows for {length} "
                        "values: a layer's first map takes the node's vector and the aggregate"
                    )
                length = dense.weights.shape[1]

    def evaluate(self, graphs: Any, inputs: ArrayLike) -> Integers:
        """Return the output of every node, in an array of one row a node, from its input row."""
        network, values = self._checked(graphs, inputs)
        states = [values]
        for layer in self.layers:
            states.append(values := self._next_values(network.arcs, layer, frozen(values.view())))
        return np.concatenate(states, axis=1) if self.concatenate else values

    def run(
        self, graphs: Any, inputs: ArrayLike, *, budget: Budget | None = None, trace: bool = False
    ) -> Run:
        """Run the network in the engine, one round a layer. Each product is a unit of work."""
        network, values = self._checked(graphs, inputs)
        return run(
            network,
            self.program,
            width=self.width,
            precision=self.precision,
            inputs=values,
            budget=budget,
            trace=trace,
            **UNLIMITED,
        )

    def program(self, node: Node) -> Steps[list[int]]:
        """The network as a node program. Words cross an edge in two's complement."""
        precision, places, worth = self.precision, self._places, self._worth
        states = [values := np.array(node.input, np.int64)]
        for layer in self.layers:
            digits = (values[:, None] >> places).astype(np.uint8) & 1 | ord("0")
            node.send_all(digits.tobytes().decode())
            text = "".join((yield node.receive(1)).values()) or "0" * digits.size
            heard = (np.frombuffer(text.encode(), np.uint8) & 1).reshape(-1, *digits.shape) @ worth
            aggregate = heard.max(axis=0) if layer.aggregate == "max" else heard.sum(axis=0)
            if layer.aggregate == "mean":
                aggregate //= len(heard)
            node.charge(heard.size + layer.products)
            states.append(values := layer.update(values, aggregate, precision))
        output: list[int] = (np.concatenate(states) if self.concatenate else values).tolist()
        return output

    def _next_values(self, arcs: Arcs, layer: Layer, values: Integers) -> Integers:
        following = np.empty((len(values), len(layer.maps[-1].bias)), np.int64)

        def update(start: int, stop: int) -> None:
            own, indptr = values[start:stop], arcs.indptr[start : stop + 1]
            aggregate, greatest = np.zeros_like(own), layer.aggregate == "max"
            relu_kernels.aggregate_rows(indptr, arcs.indices, values, greatest, aggregate)
            if layer.aggregate == "mean":
                aggregate //= np.maximum(np.diff(indptr), 1)[:, None]
            following[start:stop] = layer.update(own, aggregate, self.precision)

        map_chunks(update, even_chunks(len(values), layer.products + _WORD_WORK * values.shape[1]))
        return following

    def _checked(self, graphs: Any, inputs: ArrayLike) -> tuple[GraphSet, Integers]:
        network, values = as_network(graphs), _integers("inputs", inputs, 2)
        limit, shape = 1 << self.precision - 1, (network.num_nodes, self._lengths[0])
        if values.shape != shape:
            raise InputError(f"inputs must have the shape {shape}, not {values.shape}")
        if values.size and not -limit <= values.min() <= values.max() < limit:
            raise InputError(f"inputs of {self.precision} bits lie from {-limit} to {limit - 1}")
        max_degree = int(degrees_of(network).max(initial=1))
        for index, layer in enumerate(self.layers):
            for place, dense in enumerate(layer.maps):
                summed = max_degree if place == 0 and layer.aggregate == "sum" else 1
                gains = np.abs(dense.weights.astype(np.float64)).sum(axis=0) * limit * summed
                if (gains + np.abs(dense.bias.astype(np.float64))).max() >= _ACCUMULATOR:
                    raise InputError(
                        f"layer {index} could overflow 64 bits: scale its weights down"
                    )
        return network, values


def _integers(name: str, values: ArrayLike, dimensions: int) -> Integers:
    array = np.asarray(values)
    if array.ndim != dimensions or not np.can_cast(array.dtype, np.int64):
        raise InputError(
            f"{name} must be integers in an array of {dimensions} dimensions, "
            f"not {array.dtype} of shape {array.shape}"
        )
    return frozen(array.astype(np.int64, order="C"))
