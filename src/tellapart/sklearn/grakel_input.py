"""Samples in GraKeL's format: ``[structure, node labels, edge labels]``, or its ``Graph``."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import chain, count, repeat
from typing import Any

import numpy as np
from scipy import sparse

from tellapart.graphs.annotations import Source
from tellapart.graphs.building import from_edges
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import DEFAULT_LABEL, Field
from tellapart.runtime.errors import InputError

_Arc = tuple[Hashable, Hashable]


def recognizes(samples: Any) -> bool:
    """Whether these samples are in GraKeL's format."""
    if not isinstance(samples, list | tuple) or not samples:
        return False
    first = samples[0]
    if isinstance(first, list | tuple):
        return len(first) in (2, 3) and isinstance(first[1], Mapping)
    return _is_graph_object(first)


def convert(samples: Sequence[Any]) -> GraphSet:
    """Convert samples as GraKeL's WL kernels read them: a pair is one arc, whatever its weight."""
    sizes: list[int] = []
    ends: list[int] = []
    names: list[Hashable] = []
    node_labels: list[Any] = []
    edge_labels: list[Any] = []
    labelled = False
    for index, sample in enumerate(samples):
        try:
            structure, of_node, of_arc = _parts(sample)
            nodes, arcs = _structure(structure)
            if of_node and (unlabelled := [node for node in nodes if node not in of_node]):
                raise KeyError(unlabelled[0])
            nodes = of_node or dict.fromkeys(chain(nodes, *arcs), DEFAULT_LABEL)
            position = dict(zip(nodes, count(len(names))))
            ends += map(position.__getitem__, chain.from_iterable(arcs))
            if of_arc:
                labelled = True
                edge_labels += [of_arc[arc if arc in of_arc else arc[::-1]] for arc in arcs]
            else:
                edge_labels += repeat(DEFAULT_LABEL, len(arcs))
            node_labels += nodes.values()
        except KeyError as error:
            raise InputError(
                f"graph {index} has no label for {error}: label all of its nodes or edges, or none"
            ) from None
        except (AttributeError, TypeError, ValueError) as error:
            raise InputError(
                f"graph {index} is not [edges or matrix, node labels, edge labels], as the first "
                f"graph suggests ({error}): give all graphs in one format"
            ) from None
        names += nodes
        sizes.append(len(nodes))
    pairs = np.fromiter(ends, np.int32, len(ends))
    return from_edges(
        sizes,
        pairs[::2].copy(),
        pairs[1::2].copy(),
        node_fields=[Field("node labels", node_labels)],
        edge_fields=[Field("edge labels", edge_labels)] if labelled else [],
        source=Source("graphs", "GraKeL"),
        node_ids=names,
    )


def _is_graph_object(sample: Any) -> bool:
    return type(sample).__module__ == "grakel.graph"


def _parts(sample: Any) -> tuple[Any, ...]:
    if _is_graph_object(sample):
        # Asking for a form that the object lacks would change the object, with a warning.
        form = "adjacency" if sample._format == "adjacency" else "dictionary"
        structure = sample.adjacency_matrix if form == "adjacency" else sample.edge_dictionary
        return structure, *(sample.get_labels(kind, form, True) for kind in ("vertex", "edge"))
    structure, of_node, *rest = sample
    return structure, of_node, rest[0] if rest else None


def _structure(given: Any) -> tuple[Any, list[_Arc]]:
    """Return the nodes that the structure lists, and its distinct arcs."""
    is_table = isinstance(given, list) and len(given) > 0 and isinstance(given[0], list)
    if is_table or hasattr(given, "shape"):
        matrix: Any = given if sparse.issparse(given) else np.asarray(given)
        if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
            raise ValueError(f"a matrix of shape {matrix.shape} is not square")
        tails, heads = matrix.nonzero()
        return range(matrix.shape[0]), list(zip(tails.tolist(), heads.tolist(), strict=True))
    if isinstance(given, Mapping) and not np.isscalar(next(iter(given.values()), 0)):
        arcs = [(tail, head) for tail, heads in given.items() for head in heads]
        return given, arcs if all(type(v) is dict for v in given.values()) else _distinct(arcs)
    return (), _distinct([(tail, head) for tail, head, *_ in given])


def _distinct(arcs: list[_Arc]) -> list[_Arc]:
    return list(dict.fromkeys(arcs))
