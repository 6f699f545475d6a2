"""More nodes and edges for joined graphs, with every field of nodes or edges kept in step."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from tellapart.runtime.arrays import Array, offsets_of, owners_of
from tellapart.transforms.joined import Joined, Level, holds_nodes


class Growth(NamedTuple):
    """The nodes or edges of grown graphs.

    Of the old items followed by the added ones, ``order`` groups those of each graph; it is None
    for one graph. ``offsets`` is where each graph's items then start.
    """

    total: int
    order: Array | None
    offsets: Array

    def arranged(self, values: Array) -> Array:
        """Put rows for the old items, followed by rows for the added ones, in their new order."""
        return values if self.order is None else values.take(self.order, axis=0)

    def padded(self, rows: Tensor, fill: int) -> Tensor:
        """Return the rows of the old items, with constant rows for the added ones."""
        count, *widths = rows.shape
        rows = torch.cat([rows.to_dense(), rows.new_full((self.total - count, *widths), fill)])
        if self.order is None:
            return rows
        return rows.index_select(0, torch.from_numpy(self.order).to(rows.device))


def moved(joined: Joined, sizes: Array) -> Array:
    """Return the new number of each node, once the graphs have grown to these sizes."""
    nodes = np.arange(joined.num_nodes)
    if len(sizes) > 1:
        nodes += (offsets_of(sizes) - joined.offsets)[:-1].repeat(joined.sizes)
    return nodes


def grow(
    joined: Joined, sizes: Array, *added: Array, keep_edges: bool = True
) -> dict[Level, Growth]:
    """Give each graph more nodes and edges after its own. ``added`` uses the new node numbers.

    Added items get zeros in every field, and a weight of 1. Unless ``keep_edges``, the old edges
    move to ``input_edge_index``, with their fields as they are.
    """
    joined.require_valid_edges()
    if not keep_edges:
        joined.put_pairs("input_edge_index", joined.ends, joined.offsets_of("edge"))
    old = joined.ends if keep_edges else joined.ends[:, :0]
    if len(sizes) == 1:
        ends = np.concatenate([old, *added], axis=1)
        nodes, edges = _alone(sizes.item()), _alone(ends.shape[1])
    else:
        numbers, graphs = moved(joined, sizes), np.arange(len(sizes))
        ends = np.concatenate([numbers.take(old), *added], axis=1)
        nodes = _grouped(
            np.append(graphs.repeat(joined.sizes), graphs.repeat(sizes - joined.sizes)), len(sizes)
        )
        edges = _grouped(graphs.repeat(sizes).take(ends[0]), len(sizes))
        ends = np.stack([edges.arranged(ends[0]), edges.arranged(ends[1])])
        if not joined.local:
            _renumber(joined, numbers, nodes.offsets)
    growths: dict[Level, Growth] = {"node": nodes, "edge": edges}
    for name, level in [(name, joined.level(name)) for name in joined.fields]:
        if level == "node" or (level == "edge" and keep_edges):
            _grow_field(joined, name, growths[level])
    _resize(joined, sizes, nodes.total)
    joined.ends = ends
    joined.put_pairs("edge_index", ends, edges.offsets)
    return growths


def _alone(count: int) -> Growth:
    return Growth(count, None, np.array((0, count)))


def _grouped(owners: Array, graphs: int) -> Growth:
    offsets = offsets_of(np.bincount(owners, minlength=graphs))
    return Growth(len(owners), owners.argsort(kind="stable"), offsets)


def _renumber(joined: Joined, numbers: Array, offsets: Array) -> None:
    """Follow the moved nodes in the other fields of a batch that hold node numbers."""
    for name, old in joined.fields.items():
        if name != "edge_index" and holds_nodes(name, old):
            joined.fields[name] = torch.from_numpy(numbers).to(old)[old]
            joined.note_increments(name, offsets)


def _grow_field(joined: Joined, name: str, growth: Growth) -> None:
    fields = joined.fields
    if name.rpartition("_")[2] != "batch" or "batch" not in fields:
        joined.put(name, growth.padded(fields[name], int(name == "edge_weight")), growth.offsets)
        return
    # This is ``batch``, or a vector such as ``x_batch`` that PyG's ``follow_batch`` added.
    fields[name] = torch.from_numpy(owners_of(growth.offsets)).to(fields[name])
    if (starts := name.removesuffix("batch") + "ptr") in fields:
        fields[starts] = torch.from_numpy(growth.offsets).to(fields[starts])


def _resize(joined: Joined, sizes: Array, total: int) -> None:
    joined.sizes, joined.num_nodes = sizes, total
    if "num_nodes" in joined.fields or "x" not in joined.fields:
        joined.fields["num_nodes"] = total
        if joined.slices is not None:
            joined.data._store._num_nodes = sizes.tolist()
