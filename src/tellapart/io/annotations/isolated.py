"""Nodes that an edge list cannot show, since they have no edge, but that its targets name."""

from dataclasses import replace

import numpy as np

from tellapart.graphs.arcs import Arcs
from tellapart.graphs.graphset import GraphSet, Ids
from tellapart.io.annotations.matching import known_ids, mismatch
from tellapart.io.combining import with_notes
from tellapart.io.tables.ids import Keys
from tellapart.io.tables.parts import in_order
from tellapart.io.tables.vocabulary import words
from tellapart.runtime.arrays import offsets_of


def add_listed_nodes(graphs: GraphSet, keys: Keys) -> GraphSet:
    """Add to an edge list's graph the nodes that only a table names, unless the ids mismatch."""
    known = known_ids(graphs, "node")
    if graphs.source.format != "edgelist" or len(graphs) != 1 or graphs.node_labels is not None:
        return graphs
    found = known.find(keys)
    if found.min(initial=0) >= 0 or mismatch(known, keys, found):
        return graphs
    covered, new = len(in_order(found[found >= 0])), np.unique(keys.values[found < 0])
    uncovered = graphs.num_nodes - covered
    if uncovered == len(new) or (covered <= 4 * len(new) and uncovered > len(new) // 4):
        return graphs  # Each side has ids that the other lacks, as when some are spelled otherwise.
    old = known.ids if known.integers is None else known.integers
    ids: Ids
    if keys.names is None and isinstance(old, np.ndarray):
        ids = np.union1d(old, new)
        places = ids.searchsorted(old).astype(np.int32)
    else:
        names = new.tolist() if keys.names is None else [keys.names[code] for code in new.tolist()]
        is_stray = isinstance(old, np.ndarray) and not all(str(n).isdecimal() for n in names)
        if is_stray or any(words(name) in (("total",), ("sum",)) for name in names):
            return graphs  # Such a row is no node, and will be refused.
        ids = [*(old.tolist() if isinstance(old, np.ndarray) else old), *names]
        places = np.arange(len(old), dtype=np.int32)
    arcs, degrees = graphs.arcs, np.zeros(len(ids), np.int32)
    degrees[places] = np.diff(arcs.indptr)
    grown = replace(
        graphs,
        node_offsets=offsets_of([len(ids)]),
        arcs=Arcs(offsets_of(degrees), places[arcs.indices], arcs.labels, arcs.weights),
        node_ids=ids,
        targets=None,
        splits=tuple(
            replace(
                split,
                parts={name: places[part].astype(np.int64) for name, part in split.parts.items()},
            )
            if split.level == "node"
            else split
            for split in graphs.splits
            if split.level != "link"
        ),
    )
    note = f"{len(new):,} nodes occur only among the targets, and were added as isolated nodes."
    return with_notes(grown, note)
