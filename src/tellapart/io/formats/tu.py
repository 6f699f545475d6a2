"""The text format of the TU Dortmund collection. Nodes and graphs count from 1."""

from pathlib import PurePosixPath

import numpy as np

from tellapart.graphs.annotations import Source, Targets
from tellapart.graphs.building import first_crossing, from_edges
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Field, number_rows
from tellapart.io.options import Options
from tellapart.io.sources import File, Folder
from tellapart.io.text.numbers import read_counts, read_matrix, read_rows, require_within
from tellapart.runtime.arrays import Array
from tellapart.runtime.errors import InputError
from tellapart.runtime.limits import require_indexable, require_memory

_NEAR_ROWS = 2**14


def read(folder: Folder, options: Options) -> GraphSet:
    """Read a folder or archive with ``NAME_A.txt`` and ``NAME_graph_indicator.txt``."""
    prefix = folder.find("_A.txt")
    if prefix is None:
        raise InputError(f"{folder.name}: a TU data set needs a file NAME_A.txt")
    files = {
        path[len(prefix) + 1 : -4]: file
        for path, file in folder.files.items()
        if path.startswith(f"{prefix}_") and path.endswith(".txt")
    }
    owners = _read_owners(folder.require(f"{prefix}_graph_indicator.txt"))
    target_part = next((part for part in ("graph_labels", "graph_attributes") if part in files), "")
    targets = _read_targets(files[target_part], int(owners.max())) if target_part else None
    sizes = np.bincount(owners, minlength=1 if targets is None else len(targets.values) + 1)[1:]
    is_bare = not options.multigraph and not files.keys() & {"edge_labels", "edge_attributes"}
    tails, heads, merged = _read_arcs(files["A"], owners, is_bare)
    node_fields = _read_fields(files, "node", len(owners))
    node_ids = np.arange(1, len(owners) + 1, dtype=np.int32)
    if (owners[1:] < owners[:-1]).any():
        order = owners.argsort(kind="stable")
        places, node_ids = order.argsort().astype(np.int32), node_ids[order]
        tails, heads = places[tails], places[heads]
        node_fields = [Field(f.name, np.asarray(f.values)[order], f.real) for f in node_fields]
    unused = target_part == "graph_labels" and "graph_attributes" in files
    return from_edges(
        sizes,
        tails,
        heads,
        node_fields=node_fields,
        edge_fields=_read_fields(files, "edge", len(tails)),
        features=options.features,
        merge=not options.multigraph,
        merged=merged,
        source=Source(PurePosixPath(prefix).name, "tu", ignored=("graph_attributes",) * unused),
        graph_ids=np.arange(1, len(sizes) + 1),
        node_ids=node_ids,
        targets=targets,
    )


def _read_owners(file: File) -> Array:
    owners = read_counts(file, 1, "graphs")
    count = int(owners.max())
    require_indexable(count, f"graphs in {file.name}")
    require_memory(32 * count, f"the {count:,} graphs of {file.name}", "check its largest number")
    return owners


def _read_targets(file: File, least: int) -> Targets:
    values = read_matrix(file)[0]
    if len(values) < least:
        raise file.error(f"it has {len(values):,} rows for {least:,} graphs: it may be cut short")
    is_class = file.basename.endswith("labels.txt")
    return Targets.numeric("graph", values, "graph_labels" if is_class else "graph_attributes")


def _read_arcs(file: File, owners: Array, merge: bool) -> tuple[Array, Array, int]:
    """Return the tails, the heads, and how many repeated rows were dropped."""
    ends, cells = read_matrix(file, whole=True, width=2)
    if not len(ends):
        raise file.error("the file is empty")
    require_within(ends, 1, len(owners), "node", cells.error)
    ends -= 1
    if (row := first_crossing(owners, *ends.T)) is not None:
        cause = f"nodes {ends[row, 0] + 1} and {ends[row, 1] + 1} belong to different graphs"
        raise cells.error(cause, 2 * row)
    kept = _without_near_repeats(ends) if merge else ends
    tails, heads = (ends if len(kept) == len(ends) else kept.copy()).T  # A copy frees the rest.
    return tails, heads, len(ends) - len(kept)


def _without_near_repeats(ends: Array) -> Array:
    """Drop repeats in place, before sorting takes memory. Some sets list every row twice."""
    count = 0
    for start in range(0, len(ends), _NEAR_ROWS):
        rows = ends[start : start + _NEAR_ROWS]
        firsts = number_rows(rows)[1]
        if len(firsts) == len(rows) and not start:
            return ends
        ends[count : count + len(firsts)] = rows[firsts]
        count += len(firsts)
    return ends[:count]


def _read_fields(files: dict[str, File], item: str, count: int) -> list[Field]:
    return [
        Field(name, read_rows(files[name], count, f"{item}s"), real=name.endswith("attributes"))
        for name in (f"{item}_labels", f"{item}_attributes")
        if name in files
    ]
