"""`Runner`: a private copy of the user's model, and its output for each graph of a batch."""

import copy
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor
from torch.nn import Module
from torch_geometric.data import Batch
from torch_geometric.nn import MessagePassing

from tellapart.probing.samples import Sample, plain_example
from tellapart.runtime.arrays import Array
from tellapart.runtime.errors import InputError

_ADVICE = (
    "Give example=, a Data that it takes; call=lambda model, batch: ..., if it takes other "
    "arguments; or transform=, if it needs preprocessing"
)


@contextmanager
def seeded_torch(seed: int) -> Iterator[None]:
    """Seed PyTorch's generator, and restore it afterwards."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


class Runner:
    """Runs a model on samples.

    Attributes
    ----------
    level
        What the model returns a row for. ``"batch"`` means that it takes one graph at a time.
    epsilon
        The spacing of floats at 1 in the coarsest type among its parameters and outputs.
    """

    def __init__(
        self,
        model: Any,
        call: Callable[[Any, Any], Any] | None,
        transform: Callable[[Any], Any] | None,
    ) -> None:
        if call is None and not callable(model):
            raise InputError(f"probe takes a PyTorch model or a function, not {model!r}")
        self._model = _uncached(_private_copy(model)).eval() if isinstance(model, Module) else model
        self._call, self._transform = call, transform
        self.level: Literal["graph", "node", "batch"] = "graph"
        parameters = list(self._model.parameters()) if isinstance(model, Module) else []
        types = [each.dtype for each in parameters if each.is_floating_point()]
        self._dtype = types[0] if types else None
        self._device = parameters[0].device if parameters else torch.device("cpu")
        self.epsilon = max((torch.finfo(dtype).eps for dtype in types), default=0.0)

    def accepted(self, example: Any, pairs: list[Sample] | None) -> Sample:
        """Return a graph whose fields the model takes, and learn what its output rows are."""
        labelled = [sample for sample in pairs or [] if sample.nodes and sample.ends.size]
        if example is not None:
            templates = [Sample.of(example)]
            if not templates[0].ends.size:
                raise InputError("the example needs at least one edge")
        else:
            templates = labelled[:1] or [plain_example(width) for width in self._widths()]
            if not labelled and pairs and pairs[0].edges and pairs[0].ends.size:
                templates = [each.filled(pairs[0]) for each in templates]
        errors = []
        for template in templates:
            try:
                return self._calibrated(template)
            except InputError as error:
                errors.append(error)
        raise errors[0]

    def outputs(self, samples: Sequence[Sample]) -> list[Array]:
        """Return each graph's output from one batch, with a row a node or just one row."""
        out, starts = self._run(samples)
        if self.level == "batch" or (self.level == "graph" and len(samples) == 1):
            return [out.reshape(1, -1)]
        expected = len(samples) if self.level == "graph" else starts[-1]
        if out.shape[:1] != (expected,):
            raise InputError(
                f"the model returned the shape {out.shape} for {expected} {self.level}s"
            )
        rows = out.reshape(expected, -1 if expected else 0)
        if self.level == "graph":
            return list(rows[:, None])
        return [
            rows[start + (np.arange(sample.size) if sample.places is None else sample.places)]
            for start, sample in zip(starts, samples, strict=False)
        ]

    @cached_property
    def in_doubles(self) -> "Runner | None":
        """The same model in float64, if it is a module of a coarser type."""
        if self._dtype in (None, torch.float64) or self._device.type == "mps":
            return None
        wide = copy.copy(self)
        wide._model, wide._dtype = _private_copy(self._model).double(), torch.float64
        return wide

    def _widths(self) -> list[int]:
        """Return the widths of ``x`` to try: what the first layer declares, and 1."""
        modules = self._model.modules() if isinstance(self._model, Module) else []
        declared = (getattr(m, "in_channels", getattr(m, "in_features", None)) for m in modules)
        first = next((width for width in declared if isinstance(width, int) and width > 0), 1)
        return sorted({first, 1}, reverse=True)

    def _calibrated(self, template: Sample) -> Sample:
        cycles = [template.shaped(size, _cycle(size), None) for size in (5, 6, 4)]
        (alone, _), (three, starts) = self._run(cycles[:1]), self._run(cycles)
        if three.shape[:1] == (starts[-1],) and alone.shape != three.shape:
            self.level = "node"
        elif three.shape[:1] == (3,) and alone.shape != three.shape:
            self.level = "graph"
        elif alone.shape == three.shape:
            self.level = "batch"
        else:
            raise InputError(
                f"the model returned the shape {three.shape} for 3 graphs of {starts[-1]} nodes: "
                "give call=lambda model, batch: ..., which returns a row for each graph or node"
            )
        return template

    def _run(self, samples: Sequence[Sample]) -> tuple[Array, list[int]]:
        try:
            graphs = [sample.data(_cloned) for sample in samples]
            if self._transform is not None:
                graphs = list(map(self._transform, graphs))
            batch = Batch.from_data_list(graphs).apply(self._converted)
            starts = batch.ptr.tolist()
            with torch.no_grad():
                out = self._model(batch) if self._call is None else self._call(self._model, batch)
        except Exception as error:
            sizes = ", ".join(map(str, dict.fromkeys(sample.size for sample in samples)))
            raise InputError(
                f"the model failed on graphs of {sizes} nodes ({type(error).__name__}: {error}). "
                + _ADVICE
            ) from error
        if not isinstance(out, Tensor | np.ndarray | float | int):
            raise InputError(
                f"the model returned a {type(out).__name__}: give call=lambda model, batch: ..., "
                "which returns one tensor"
            )
        out = torch.as_tensor(out).detach().cpu().to_dense()
        if out.is_complex():
            out = torch.view_as_real(out)
        if out.is_floating_point():
            self.epsilon = max(self.epsilon, torch.finfo(out.dtype).eps)
        return (out.double() if out.is_floating_point() else out.long()).numpy().copy(), starts

    def _converted(self, tensor: Tensor) -> Tensor:
        return tensor.to(self._device, self._dtype if tensor.is_floating_point() else None)


def _private_copy(model: Module) -> Module:
    """Copy a module, even one that keeps results of its last training step."""
    kept = [value for module in model.modules() for value in vars(module).values()]
    detached = {id(v): v.detach().clone() for v in kept if isinstance(v, Tensor) and not v.is_leaf}
    try:
        return copy.deepcopy(model, detached)
    except (RuntimeError, TypeError) as error:
        raise InputError(
            f"the model cannot be copied ({error}): to probe it in place, call model.eval() and "
            "pass lambda batch: model(batch)"
        ) from error


def _uncached(model: Module) -> Module:
    """Switch off PyG's ``cached=True``, under which a layer reuses the first graph that it saw."""
    for layer in model.modules():
        if isinstance(layer, MessagePassing) and getattr(layer, "cached", False):
            kept = [name for name in vars(layer) if name.startswith("_cached_")]
            vars(layer).update(dict.fromkeys(kept), cached=False)
    return model


def _cloned(value: Any) -> Any:
    return value.clone() if isinstance(value, Tensor) else value


def _cycle(size: int) -> Array:
    edges = np.stack([np.arange(size), (np.arange(size) + 1) % size])
    return np.hstack([edges, edges[::-1]])
