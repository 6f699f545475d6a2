"""The raw folders of the Open Graph Benchmark, with their splits."""

from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np

from tellapart.graphs.annotations import Level, Source, Split, Targets
from tellapart.graphs.building import from_edges, node_offsets
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Field
from tellapart.io.options import Options
from tellapart.io.sources import Folder
from tellapart.io.text.numbers import read_counts, read_matrix, read_rows, require_within
from tellapart.runtime.arrays import Array
from tellapart.runtime.errors import InputError

# OGB keeps this fact in its package, not in its folders: these sets store arcs, not edges.
_DIRECTED_SETS = ("ogbn_arxiv", "ogbn_papers100m", "ogbl_citation2", "ogbg_code2", "ogbl_wikikg2")
_DIRECTED_NAMES = {*_DIRECTED_SETS, *(name.split("_")[1] for name in _DIRECTED_SETS)}
_EDGE_FILES = ("edge-feat", "edge_reltype", "edge_weight", "edge_year")


def read(folder: Folder, options: Options) -> GraphSet:
    """Read a folder or archive with ``raw/edge.csv.gz`` and the files beside it."""
    raw = folder.find("num-node-list.csv")
    if raw is None:
        raise InputError(f"{folder.name}: an OGB data set needs raw/num-node-list.csv.gz")
    root = raw.removesuffix("raw/")
    name = folder.title(root)
    sizes = read_counts(folder.files[f"{raw}num-node-list.csv"], 0, "counts")
    tails, heads = _read_edges(folder, raw, sizes)
    counts: dict[Level, int] = {"graph": len(sizes), "node": int(sizes.sum()), "edge": len(tails)}

    def rows(stem: str, item: Level) -> Array | None:
        file = folder.files.get(f"{raw}{stem}.csv")
        return None if file is None else read_rows(file, counts[item], f"{item}s")

    def fields(item: Level, *stems: str) -> list[Field]:
        # A year is no feature, but keeps the edges of different years apart.
        return [
            replace(options.field(stem, values, stem == "edge_weight"), ignored=stem == "edge_year")
            for stem in stems
            if (values := rows(stem, item)) is not None
        ]

    level: Level = "node" if f"{raw}node-label.csv" in folder.files else "graph"
    labels = rows(f"{level}-label", level)
    directed = options.directed
    assumptions: tuple[str, ...] = ()
    if directed is None:
        directed = name.lower().replace("-", "_") in _DIRECTED_NAMES
        if not directed and len(sizes) == 1 and not name.startswith("ogb"):
            assumptions = ("Edges were taken as undirected (--directed reads them as arcs).",)
    read_here = ("num-", "edge.", *_EDGE_FILES, "node-feat.", f"{level}-label.")
    others = [path[len(raw) :] for path in folder.files if raw and path.startswith(raw)]
    ignored = tuple(path.removesuffix(".csv") for path in others if not path.startswith(read_here))
    return from_edges(
        sizes,
        tails,
        heads,
        undirected=not directed,
        node_fields=fields("node", "node-feat"),
        edge_fields=fields("edge", *_EDGE_FILES),
        features=options.features,
        merge=not options.multigraph,
        source=Source(name, "ogb", ignored=ignored, assumptions=assumptions),
        targets=None if labels is None else Targets.numeric(level, labels, f"{level}-label"),
        splits=_read_splits(folder, f"{root}split/", level, counts[level]),
    )


def _read_edges(folder: Folder, raw: str, sizes: Array) -> tuple[Array, Array]:
    count_file = folder.require(f"{raw}num-edge-list.csv")
    counts = read_counts(count_file, 0, "counts")
    if len(counts) != len(sizes):
        raise count_file.error(f"it has {len(counts):,} rows for {len(sizes):,} graphs")
    promised = int(counts.sum(dtype=np.float64))
    starts = node_offsets(sizes, promised, folder.name)[:-1]
    file = folder.require(f"{raw}edge.csv")
    ends, cells = read_matrix(file, whole=True, width=2)
    if len(ends) != promised:
        raise file.error(f"it has {len(ends):,} rows, but num-edge-list promises {promised:,}")
    require_within(ends, 0, (sizes - 1).repeat(counts)[:, None], "node", cells.error)
    shifts = starts.repeat(counts)
    return ends[:, 0] + shifts, ends[:, 1] + shifts


def _read_splits(folder: Folder, root: str, level: Level, count: int) -> tuple[Split, ...]:
    splits: dict[str, dict[str, Array]] = {}
    for part in ("train", "valid", "test"):
        for path, file in folder.files.items():
            if path.startswith(root) and path.endswith(f"/{part}.csv"):
                items, cells = read_matrix(file, whole=True, width=1)
                require_within(items, 0, count - 1, level, cells.error)
                parts = splits.setdefault(PurePosixPath(path).parent.name, {})
                parts[part] = items[:, 0].astype(np.int64)
    return tuple(Split(name, level, parts) for name, parts in splits.items())
