"""Sparse and dense matrices. An entry other than 0 is an arc from its row to its column."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce
from operator import or_
from typing import Any

import numpy as np

from tellapart.graphs.annotations import Source
from tellapart.graphs.arcs import Arcs
from tellapart.graphs.building import FEATURES, node_offsets
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Labels
from tellapart.io.combining import combine
from tellapart.io.memory.matrix_kernels import OUTSIDE, UNSORTED, copy_rows
from tellapart.io.options import Options
from tellapart.runtime.arrays import Array, frozen, offsets_of
from tellapart.runtime.errors import InputError, require_choice
from tellapart.runtime.threads import even_chunks, map_chunks, weighted_chunks

_SOURCE = Source("matrix", "matrix")


def convert(matrices: Sequence[Any], options: Options) -> GraphSet:
    """Convert SciPy's sparse matrices. Repeated entries add up, as they do in SciPy."""
    return combine([_from_sparse(matrix, options) for matrix in matrices])


def from_dense(stack: Array, options: Options) -> GraphSet:
    """Convert matrices of one size, given in an array of shape (graphs, nodes, nodes)."""
    count, size = len(stack), _order(stack.shape[1:], stack.dtype)
    rows = stack.reshape(count * size, size)
    tails, heads = rows.nonzero()
    offsets = node_offsets(np.full(count, size), len(heads))
    indptr = offsets_of(np.bincount(tails, minlength=count * size))
    indices = (heads + tails // max(size, 1) * size).astype(np.int32)
    values = rows[tails, heads]
    return _from_csr(offsets, indptr, indices, None if _all_ones(values) else values, options)


def _from_sparse(matrix: Any, options: Options) -> GraphSet:
    size = _order(matrix.shape, matrix.dtype)
    offsets = node_offsets([size], matrix.nnz)
    csr = matrix.tocsr()
    indptr, indices, flags = _copy_structure(csr)
    values = csr.data[: len(indices)]
    if not flags & UNSORTED and _all_ones(values):
        return _from_csr(offsets, indptr, indices, None, options)
    if flags & UNSORTED or not values.all():
        csr = csr.copy()
        csr.sum_duplicates()
        csr.eliminate_zeros()
        (indptr, indices, _), values = _copy_structure(csr), csr.data
    return _from_csr(offsets, indptr, indices, None if _all_ones(values) else values, options)


def _copy_structure(csr: Any) -> tuple[Array, Array, int]:
    """Copy and check a CSR in one pass on all cores. Also return its UNSORTED flag."""
    indptr = csr.indptr.astype(np.int32)
    given = frozen(np.ascontiguousarray(csr.indices).view())
    flags = OUTSIDE
    if (
        indptr[0] == 0
        and indptr[-1] <= len(given)
        and not np.count_nonzero(indptr[1:] < indptr[:-1])
    ):
        indices = np.empty(indptr[-1], np.int32)
        copy = partial(copy_rows, indptr, given, indices)
        flags = reduce(or_, map_chunks(copy, weighted_chunks(indptr), "Converting"), 0)
    if flags & OUTSIDE:
        raise InputError(
            f"the sparse matrix is damaged: it names places outside its {len(indptr) - 1} rows"
        )
    return indptr, indices, flags


def _from_csr(
    offsets: Array,
    indptr: Array,
    indices: Array,
    values: Array | None,
    options: Options,
) -> GraphSet:
    """Wrap sorted rows, with their entries unless all are 1."""
    require_choice("features", options.features, FEATURES)
    source, labels, weights = _SOURCE, None, None
    if values is not None and options.features == "all":
        source = replace(source, used=("weights",))
        labels, weights = Labels.of(values), values.astype(np.float64)
    elif values is not None:
        source = replace(source, ignored=("weights",))
    return GraphSet(offsets, Arcs(indptr, indices, labels, weights), source=source)


def _all_ones(values: Array) -> bool:
    chunks = even_chunks(len(values), 8)
    return not any(np.count_nonzero(values[start:stop] != 1) for start, stop in chunks)


def _order(shape: tuple[int, ...], dtype: np.dtype[Any]) -> int:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(f"an adjacency matrix must be square, not of shape {shape}")
    if dtype.kind not in "biuf":
        raise InputError(f"an adjacency matrix must hold real numbers, not {dtype}")
    return int(shape[0])
