"""A GraphSet as plain values."""

import numpy as np


def values_of(labels, length):
    if labels is None:
        return [1] * length
    values = labels.values()
    return [values[code] for code in labels.codes.tolist()]


def node_ids(graphs):
    ids = graphs.ids_of_nodes(np.arange(graphs.num_nodes))
    return ids.tolist() if isinstance(ids, np.ndarray) else list(ids)


def node_labels(graphs):
    return values_of(graphs.node_labels, graphs.num_nodes)


def arcs(graphs, named=False):
    """Sorted (tail, head, label) triples."""
    ids = node_ids(graphs) if named else range(graphs.num_nodes)
    own = graphs.arcs
    rows = zip(own.tails(), own.indices, values_of(own.labels, len(own)), strict=True)
    return sorted((ids[tail], ids[head], label) for tail, head, label in rows)


def both_ways(rows):
    rows = [(*row, 1)[:3] for row in rows]
    return sorted(rows + [(v, u, label) for u, v, label in rows if u != v])


def targets(graphs, task=0):
    """One task's targets, as numbers or class names, with None for missing ones."""
    classes = graphs.targets.classes[task]
    column = graphs.targets.values[:, task].tolist()
    return [None if v != v else classes[int(v)] if classes else v for v in column]


def parts(graphs):
    return [{name: part.tolist() for name, part in s.parts.items()} for s in graphs.splits]
