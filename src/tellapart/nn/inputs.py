"""What every network does with its input and its parameters."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import Module

from tellapart.runtime.errors import InputError


def node_features(data: Any, in_channels: int, like: Tensor) -> Tensor:
    """Return ``data.x`` with the type of a tensor, or no columns if the network takes none."""
    if not in_channels:
        return like.new_empty(data.num_nodes, 0)
    x: Tensor | None = data.x
    if x is not None and x.dim() == 1:
        x = x[:, None]
    if x is None or x.shape[1:] != (in_channels,):
        found = "no x" if x is None else f"x of shape {tuple(x.shape)}"
        raise InputError(f"the network has in_channels={in_channels}, but the data has {found}")
    return x.to(like.dtype)


def sum_pool(states: Tensor, data: Any) -> Tensor:
    """Return the sum of each graph's rows. A graph without nodes gets zeros."""
    if data.batch is None:
        return states.sum(dim=0, keepdim=True)
    count = len(data.ptr) - 1 if hasattr(data, "ptr") else int(data.batch.max()) + 1
    return states.new_zeros(count, states.size(1)).index_add_(0, data.batch, states)


@torch.no_grad()
def reset_children(module: Module) -> None:
    """Reset every layer inside a module, through any containers."""
    for child in module.children():
        if callable(reset := getattr(child, "reset_parameters", None)):
            reset()
        else:
            reset_children(child)
