"""`as_dataset`: any graphs as a PyG data set."""

from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch_geometric.data import Data

from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Block, Labels
from tellapart.io.convert import as_graphs
from tellapart.runtime.arrays import Array
from tellapart.runtime.limits import require_memory
from tellapart.transforms.datasets import Graphs, stored_in
from tellapart.transforms.joined import Joined


def as_dataset(graphs: Any) -> Any:
    """Return anything that `tellapart.as_graphs` takes as a PyG ``InMemoryDataset``.

    Labels become ``x`` and ``edge_attr``: numbers and rows of numbers as they are, and other values
    one-hot. Weights also become ``edge_weight``, and targets of graphs or nodes ``y``, as floats
    with one column a task. Floats take PyTorch's default type. Arcs are sorted by their ends, and
    an undirected edge is listed both ways.

    Examples
    --------
    >>> dataset = as_dataset("csl")
    >>> len(dataset), dataset[0]
    (150, Data(edge_index=[2, 164], y=[1, 1], num_nodes=41))
    """
    graphs = as_graphs(graphs)
    data = Data(num_nodes=graphs.num_nodes)
    data._store._num_nodes = graphs.sizes.tolist()
    joined, arcs = Joined(data, graphs.sizes, {}, local=True), graphs.arcs
    joined.put_pairs("edge_index", np.stack([arcs.tails(), arcs.indices]), graphs.arc_offsets)
    if graphs.node_labels is not None:
        joined.put("x", _rows(graphs.node_labels), graphs.node_offsets)
    if arcs.labels is not None:
        joined.put("edge_attr", _rows(arcs.labels), graphs.arc_offsets)
    if arcs.weights is not None:
        joined.put("edge_weight", _floats(arcs.weights), graphs.arc_offsets)
    _put_targets(joined, graphs)
    return stored_in(Graphs(), joined)


def _put_targets(joined: Joined, graphs: GraphSet) -> None:
    offsets: dict[str, Array] = {"graph": np.arange(len(graphs) + 1), "node": graphs.node_offsets}
    if graphs.targets is not None and graphs.targets.level in offsets:
        joined.put("y", _floats(graphs.targets.values), offsets[graphs.targets.level])


def _rows(labels: Labels) -> Tensor:
    blocks = [_numbers(block, len(labels)) for block in labels.blocks]
    table = np.concatenate(blocks, axis=1)
    rows = _floats(table) if table.dtype.kind == "f" else torch.tensor(table, dtype=torch.long)
    return rows[torch.tensor(labels.codes)]


def _numbers(block: Block, items: int) -> Array:
    if not isinstance(block, list):
        return block
    rows = [value if isinstance(value, tuple) else (value,) for value in block]
    entries = list(chain.from_iterable(rows))
    kinds = set(map(type, entries))
    if kinds <= {bool, int, float} and len(widths := set(map(len, rows))) <= 1:
        whole = float not in kinds and max(map(abs, entries), default=0) < 2**63
        table = np.array(entries, np.int64 if whole else np.float64)
        return table.reshape(len(rows), max(widths, default=1))
    codes = Labels.of(block)
    what = f"one-hot rows for {codes.count:,} different labels"
    require_memory(8.0 * codes.count * (items + len(block)), what, "use numbers as labels")
    one_hot: Array = codes.codes[:, None] == np.arange(codes.count)
    return one_hot.astype(np.float32)


def _floats(values: Array) -> Tensor:
    return torch.tensor(values, dtype=torch.get_default_dtype())
