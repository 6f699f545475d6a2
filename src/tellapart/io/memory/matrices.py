"""Adjacency matrices, sparse and dense. An entry other than 0 is an arc from its row to its column."""

from collections.abc import Sequence
from typing import Any, get_args

import numpy as np

from tellapart.graphs.annotations import Source
from tellapart.graphs.arcs import Arcs
from tellapart.graphs.building import Features, node_offsets
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Labels
from tellapart.io.combining import combine
from tellapart.io.options import Options
from tellapart.runtime.arrays import Array, offsets_of
from tellapart.runtime.errors import InputError, require_choice
from tellapart.runtime.threads import even_chunks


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
    return _from_csr(offsets, indptr, indices, rows[tails, heads], options)


def _from_sparse(matrix: Any, options: Options) -> GraphSet:
    size = _order(matrix.shape, matrix.dtype)
    offsets = node_offsets([size], matrix.nnz)
    csr = matrix.tocsr()
    indices = csr.indices[: csr.nnz]
    if len(indices) and indices.view(f"u{indices.itemsize}").max() >= size:
        raise InputError(f"the sparse matrix is damaged: it has a column outside 0 to {size - 1}")
    ones = _all_ones(csr.data[: csr.nnz])
    if not csr.has_canonical_format or not (ones or csr.data.all()):
        csr, ones = csr.copy(), False
        csr.sum_duplicates()
        csr.eliminate_zeros()
    arrays = csr.indptr.astype(np.int32), csr.indices[: csr.nnz].astype(np.int32)
    return _from_csr(offsets, *arrays, csr.data[: 0 if ones else csr.nnz], options)


def _from_csr(
    offsets: Array, indptr: Array, indices: Array, data: Array, options: Options
) -> GraphSet:
    require_choice("features", options.features, get_args(Features))
    if _all_ones(data):
        return GraphSet(offsets, Arcs(indptr, indices), source=Source("matrix", "matrix"))
    if options.features != "all":
        source = Source("matrix", "matrix", ignored=("weights",))
        return GraphSet(offsets, Arcs(indptr, indices), source=source)
    arcs = Arcs(indptr, indices, Labels.of(data), data.astype(np.float64))
    return GraphSet(offsets, arcs, source=Source("matrix", "matrix", used=("weights",)))


def _all_ones(values: Array) -> bool:
    return all((values[start:stop] == 1).all() for start, stop in even_chunks(len(values), 8))


def _order(shape: tuple[int, ...], dtype: np.dtype[Any]) -> int:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(f"an adjacency matrix must be square, not of shape {shape}")
    if dtype.kind not in "biuf":
        raise InputError(f"an adjacency matrix must hold real numbers, not {dtype}")
    return int(shape[0])
