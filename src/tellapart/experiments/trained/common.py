"""What all trained experiments share."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from tellapart.probing.runner import seeded_torch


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


def percent(fraction: float) -> float:
    """Write a fraction as the papers do."""
    return round(100 * float(fraction), 2)
