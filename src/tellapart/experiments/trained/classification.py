"""The algebraic paper's graph classification: its three models, trained fold by fold."""

from typing import Any, NamedTuple

import numpy as np
import torch
from sklearn.model_selection import StratifiedKFold

from tellapart.experiments import Cell
from tellapart.experiments.trained.common import as_batch, seeded, setting_of
from tellapart.features.walks import closed_walks
from tellapart.graphs.graphset import GraphSet
from tellapart.nn.networks import GIN
from tellapart.runtime.arrays import Array, Floats, positions_of
from tellapart.runtime.errors import InputError
from tellapart.runtime.progress import Progress

LAYERS, WALK_LENGTH = 4, 11
_LEARNING_RATE, _HALVINGS = 0.01, 4


class Architecture(NamedTuple):
    """One of the paper's models."""

    name: str
    mlp_layers: int
    walks: bool


MODELS = (
    Architecture("proposed (linear, closed walks)", 1, True),
    Architecture("GIN, ones", 2, False),
    Architecture("GIN, closed walks", 2, True),
)


class Schedule(NamedTuple):
    """How long and how wide to train."""

    folds: int
    epochs: int
    batches: int
    batch_size: int
    width: int

    def describe(self, seed: int) -> dict[str, Cell]:
        """Return the setting, for a result."""
        return {**setting_of(self), "layers": LAYERS, "longest walk": WALK_LENGTH, "seed": seed}


PAPER = Schedule(folds=10, epochs=200, batches=50, batch_size=128, width=64)


class Fold(NamedTuple):
    """The graphs of each part."""

    train: Array
    valid: Array
    test: Array


class Curves(NamedTuple):
    """Accuracies after each epoch, in the shape (folds, epochs)."""

    valid: Floats
    test: Floats

    def chosen_on_test(self) -> Floats:
        """Return each fold's score at the epoch with the best mean test score: optimistic."""
        return self.test[:, self.test.mean(axis=0).argmax()]

    def chosen_on_validation(self) -> Floats:
        """Return each fold's test score at its own last best validation epoch."""
        epochs = -1 - self.valid[:, ::-1].argmax(axis=1)
        scores: Floats = self.test[np.arange(len(epochs)), epochs]
        return scores


class Classification:
    """A set of graphs with one class each, in stratified folds.

    Each fold validates on the test part of the next, and trains on the rest.
    """

    def __init__(self, graphs: GraphSet, schedule: Schedule, seed: int) -> None:
        self.graphs, self.schedule, self.seed = graphs, schedule, seed
        self.classes = _classes(graphs, schedule.folds)
        shuffle = int(np.random.default_rng(seed).integers(2**32))
        splitter = StratifiedKFold(schedule.folds, shuffle=True, random_state=shuffle)
        tests = [test for _, test in splitter.split(self.classes, self.classes)]
        self.folds = [
            Fold(np.setdiff1d(np.arange(len(graphs)), np.append(valid, test)), valid, test)
            for test, valid in zip(tests, tests[1:] + tests[:1], strict=True)
        ]
        walks = closed_walks(graphs, WALK_LENGTH, scaled=True)[:, 2:]
        self._walks = walks.astype(np.float32)

    def cross_validate(self) -> dict[Architecture, Curves]:
        """Train every model on every fold."""
        total = len(MODELS) * len(self.folds) * self.schedule.epochs
        with Progress("Training", total) as progress:
            runs = {
                model: [self.train(model, fold, progress)[1] for fold in range(len(self.folds))]
                for model in MODELS
            }
        return {model: Curves(*np.transpose(scores, (2, 0, 1))) for model, scores in runs.items()}

    def train(self, kind: Architecture, fold: int, progress: Progress) -> tuple[GIN, Floats]:
        """Return the trained model, and its validation and test accuracy after each epoch."""
        schedule, parts = self.schedule, self.folds[fold]
        held_out, scores = self.batch(np.append(parts.valid, parts.test)), []
        with seeded(self.seed, fold) as generator:
            model = GIN(
                int(self.classes.max()) + 1,
                schedule.width,
                LAYERS,
                in_channels=self._walks.shape[1] * kind.walks,
                mlp_layers=kind.mlp_layers,
            )
            optimizer = torch.optim.Adam(model.parameters(), _LEARNING_RATE, fused=True)
            halving = max(1, schedule.epochs // _HALVINGS)
            scheduler = torch.optim.lr_scheduler.StepLR(optimizer, halving, 0.5)
            for _ in range(schedule.epochs):
                model.train()
                for _ in range(schedule.batches):
                    batch = self.batch(generator.permutation(parts.train)[: schedule.batch_size])
                    optimizer.zero_grad()
                    torch.autograd.backward(
                        torch.nn.functional.cross_entropy(model(batch), batch.y)
                    )
                    optimizer.step()
                scheduler.step()
                with torch.no_grad():
                    right = (model.eval()(held_out).argmax(dim=1) == held_out.y).numpy()
                scores.append([part.mean() for part in np.split(right, [len(parts.valid)])])
                progress.advance()
        return model, np.array(scores)

    def batch(self, chosen: Array) -> Any:
        """Return some graphs as one PyG batch, with their closed walks as ``x``."""
        x = self._walks[positions_of(self.graphs.node_offsets, chosen)]
        return as_batch(self.graphs[chosen], x=x, y=self.classes[chosen])


def _classes(graphs: GraphSet, folds: int) -> Array:
    targets, name = graphs.targets, graphs.source.name
    if targets is None or targets.level != "graph" or targets.values.shape[1] != 1:
        raise InputError(f"{name} needs one class for each graph, as a TU folder has")
    values = targets.values[:, 0]
    _, classes, counts = np.unique(values, return_inverse=True, return_counts=True)
    if (values != np.rint(values)).any() or len(counts) < 2 or counts.max() < folds:
        raise InputError(
            f"{name} needs whole-number classes for all graphs, at least two of them, and "
            f"{folds} graphs in the largest"
        )
    return classes.astype(np.int64)
