"""`read`: files as a `GraphSet`."""

from pathlib import Path
from typing import Any

import numpy as np

from tellapart.graphs.annotations import Source, Targets
from tellapart.graphs.building import from_edges
from tellapart.graphs.generators import BUILT_IN
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Field
from tellapart.io.options import Options


def read(path: Any, *, features: Any = "all", **options: Any) -> GraphSet:
    """Read a built-in set, a TU folder or a graph6 file."""
    return read_with(path, Options(features=features))


def read_with(path: Any, options: Options) -> GraphSet:
    """Read with options that are already gathered."""
    if path in BUILT_IN:
        return BUILT_IN[path]()
    path = Path(path)
    if path.is_dir():

        def load(part: str, dtype: Any = np.int64) -> Any:
            file = path / f"{path.name}_{part}.txt"
            return np.loadtxt(file, dtype, delimiter=",", ndmin=2) if file.exists() else None

        def fields(item: str) -> list[Field]:
            both = (f"{item}_labels", np.int64, False), (f"{item}_attributes", float, True)
            return [Field(n, v, real) for n, t, real in both if (v := load(n, t)) is not None]

        ends, labels = load("A") - 1, load("graph_labels")
        return from_edges(
            np.bincount(load("graph_indicator")[:, 0] - 1, minlength=len(labels)),
            *ends.T,
            node_fields=fields("node"),
            edge_fields=fields("edge"),
            features=options.features,
            merge=True,
            source=Source(path.name, "tu"),
            graph_ids=np.arange(1, len(labels) + 1),
            targets=Targets.numeric("graph", labels),
        )
    sizes, rows, start = [], [], 0
    for line in path.read_bytes().removeprefix(b">>graph6<<").split():
        digits = np.frombuffer(line, np.uint8) - 63
        skip = 4 if digits[0] == 63 else 1
        size = int(digits[0] if skip == 1 else digits[1:4] @ np.array([4096, 64, 1]))
        bits = np.unpackbits(digits[skip:, None], axis=1)[:, 2:].ravel()[: size * (size - 1) // 2]
        rows.append(np.array(np.tril_indices(size, -1))[::-1, bits > 0] + start)
        sizes.append(size)
        start += size
    ends = np.concatenate(rows, axis=1)
    return from_edges(sizes, *ends, undirected=True, source=Source(path.name, "graph6"))
