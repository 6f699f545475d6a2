"""The CONGEST paper's Appendix H: finding bridges or cut vertices among random graphs."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import GELU, Linear, ModuleList, Sequential
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from tellapart.experiments import Cell, Row
from tellapart.experiments.trained.common import as_batch, percent, seeded, setting_of
from tellapart.graphs.graphset import GraphSet
from tellapart.nn.graphormer import GraphormerGD, Scopes
from tellapart.runtime.arrays import Bools, Floats
from tellapart.runtime.progress import Progress

_HEADS, _LEARNING_RATE = 4, 1e-3
_GRAPHS_A_STEP = 2
_SLOPE, _ITERATIONS, _PATIENCE = 50, 10_000, 100


class Schedule(NamedTuple):
    """How often, how long and how large to train."""

    runs: int
    epochs: int
    layers: int
    width: int
    ffn_width: int

    def describe(self, graphs: GraphSet, seed: int) -> dict[str, Cell]:
        """Return the setting, for a result."""
        split: dict[str, Cell] = {"graphs": len(graphs), "split": "60/20/20"}
        return {**split, **setting_of(self), "heads": _HEADS, "seed": seed}


QUICK = Schedule(runs=3, epochs=20, layers=2, width=32, ffn_width=64)
PAPER = Schedule(runs=10, epochs=100, layers=4, width=64, ffn_width=512)


class _Batch(NamedTuple):
    data: Any
    scopes: list[Scopes]
    edges: Tensor
    truth: Tensor


class Detection:
    """A yes or no for each node, or each edge, of some graphs that are split 60/20/20 in order."""

    def __init__(
        self, graphs: GraphSet, truth: Callable[[GraphSet], Bools], of_edges: bool, seed: int
    ) -> None:
        cuts = np.array([0.6, 0.8]) * len(graphs)
        parts = np.split(np.arange(len(graphs)), cuts.astype(int))
        self.train, self.valid, self.test = (graphs[part] for part in parts)
        self.truth, self.of_edges, self.seed = truth, of_edges, seed

    def row(self, label: str, runs: Sequence[Bools], published: float | None = None) -> Row:
        """Score the test predictions of some runs."""
        truth, said = self.truth(self.test), np.array(runs)
        errors, hits = (said != truth).sum(axis=1), (said & truth).sum(axis=1)
        details: dict[str, Cell] = {
            "F1": percent(np.mean(2 * hits / np.maximum(2 * hits + errors, 1))),
            "errors in each run": ", ".join(map(str, errors)),
        }
        return Row(label, percent(1 - errors.mean() / len(truth)), published, details)

    def majority(self) -> Row:
        """Score the most frequent answer of the training graphs."""
        answer = self.truth(self.train).mean() > 0.5
        return self.row("majority class", [np.full(len(self.truth(self.test)), answer)])

    def title(self, items: str) -> str:
        """Return the heading of a table of rows."""
        truth = self.truth(self.test)
        return f"Test accuracy (%) on {len(truth):,} {items}, {truth.sum():,} of them positive"

    def fit_threshold(self, feature: Callable[[GraphSet], Floats], run: int) -> tuple[Bools, float]:
        """Learn ``a`` in ``sigmoid(50 (x - a))``. Return the test predictions, and ``a``."""
        train, valid = (
            (torch.tensor(feature(part)), torch.tensor(self.truth(part), dtype=torch.float64))
            for part in (self.train, self.valid)
        )
        with seeded(self.seed, run) as generator:
            threshold = torch.tensor(generator.random(), requires_grad=True)
            optimizer = torch.optim.Adam([threshold], _LEARNING_RATE)
            lowest, best, waited = math.inf, 0.0, 0
            for _ in range(_ITERATIONS):
                optimizer.zero_grad()
                torch.autograd.backward(cross_entropy(_SLOPE * (train[0] - threshold), train[1]))
                optimizer.step()
                loss = cross_entropy(_SLOPE * (valid[0] - threshold), valid[1]).item()
                if loss < lowest:
                    lowest, best, waited = loss, threshold.item(), 0
                elif (waited := waited + 1) >= _PATIENCE:
                    break
        return feature(self.test) >= best, best

    def fit_transformer(self, kind: type[GraphormerGD], schedule: Schedule) -> list[Bools]:
        """Return each run's test predictions, from its epoch of least validation loss."""
        with seeded(self.seed):  # Its weights are not used, and must not draw on the caller's seed.
            measuring = kind(1)
        parts = [self._batches(part, measuring) for part in (self.train, self.valid, self.test)]
        with Progress(f"Training {kind.__name__}", schedule.runs * schedule.epochs) as progress:
            return [self._fit(kind, schedule, run, parts, progress) for run in range(schedule.runs)]

    def _model(self, kind: type[GraphormerGD], schedule: Schedule) -> ModuleList:
        width = schedule.width
        encoder = kind(width, width, schedule.layers, heads=_HEADS, ffn_channels=schedule.ffn_width)
        head = Sequential(Linear((1 + self.of_edges) * width, width), GELU(), Linear(width, 1))
        return ModuleList([encoder, head])

    def _logits(self, model: ModuleList, batch: _Batch) -> Tensor:
        states = model[0](batch.data, batch.scopes)
        if self.of_edges:
            first, second = states[batch.edges]
            states = torch.cat([first + second, first * second], dim=1)
        logits: Tensor = model[1](states)[:, 0]
        return logits

    def _fit(
        self,
        kind: type[GraphormerGD],
        schedule: Schedule,
        run: int,
        parts: list[list[_Batch]],
        progress: Progress,
    ) -> Bools:
        train, valid, test = parts
        lowest, said = math.inf, np.zeros(len(self.truth(self.test)), np.bool_)
        with seeded(self.seed, run) as generator:
            model = self._model(kind, schedule)
            optimizer = torch.optim.Adam(model.parameters(), _LEARNING_RATE, fused=True)
            steps = schedule.epochs * len(train)
            scheduler = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, steps)
            for _ in range(schedule.epochs):
                for index in generator.permutation(len(train)):
                    optimizer.zero_grad()
                    logits = self._logits(model, train[index])
                    torch.autograd.backward(cross_entropy(logits, train[index].truth))
                    torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
                    optimizer.step()
                    scheduler.step()
                with torch.no_grad():
                    loss = sum(
                        cross_entropy(self._logits(model, each), each.truth, reduction="sum").item()
                        for each in valid
                    )
                    if loss < lowest:
                        lowest = loss
                        said = torch.cat([self._logits(model, each) > 0 for each in test]).numpy()
                progress.advance()
        return said

    def _batches(self, graphs: GraphSet, model: GraphormerGD) -> list[_Batch]:
        batches = []
        for start in range(0, len(graphs), _GRAPHS_A_STEP):
            few = graphs[start : start + _GRAPHS_A_STEP]
            data, edges = as_batch(few), torch.tensor(few.edges.T, dtype=torch.long)
            truth = torch.tensor(self.truth(few), dtype=torch.get_default_dtype())
            batches.append(_Batch(data, model.preprocess(data), edges, truth))
        return batches
