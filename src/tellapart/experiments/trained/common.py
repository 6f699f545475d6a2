"""What all trained experiments share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import torch
from torch_geometric.data import Data

from tellapart.experiments import Cell
from tellapart.graphs.graphset import GraphSet
from tellapart.probing.runner import seeded_torch
from tellapart.runtime.arrays import Array


@contextmanager
def seeded(*seed: int) -> Iterator[np.random.Generator]:
    """Make a training run repeatable, and restore PyTorch's generator and threads afterwards.

    It runs on one thread: its operations are too small to share, and sums keep their order.
    """
    generator, threads = np.random.default_rng(seed), torch.get_num_threads()
    with seeded_torch(int(generator.integers(2**62))):
        torch.set_num_threads(1)
        try:
            yield generator
        finally:
            torch.set_num_threads(threads)


def as_batch(graphs: GraphSet, **fields: Array) -> Any:
    """Return graphs as one PyG batch, with more fields."""
    structure = {
        "edge_index": np.stack([graphs.arcs.tails(), graphs.arcs.indices]),
        "batch": graphs.graph_of_node,
        "ptr": graphs.node_offsets,
    }
    fields |= {name: values.astype(np.int64) for name, values in structure.items()}
    tensors = {name: torch.from_numpy(values) for name, values in fields.items()}
    return Data(num_nodes=graphs.num_nodes, **tensors)


def setting_of(schedule: NamedTuple) -> dict[str, Cell]:
    """Return a schedule's fields under their printed names."""
    return {name.replace("_", " "): value for name, value in schedule._asdict().items()}


def percent(fraction: float) -> float:
    """Write a fraction as the papers do."""
    return round(100 * float(fraction), 2)
