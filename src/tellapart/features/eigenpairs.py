"""Dense eigendecompositions of each graph's operator."""

import os
import subprocess
import sys
from collections.abc import Iterator

import numpy as np

from tellapart.features.costs import Cost
from tellapart.features.operators import require_undirected, sparse_operator
from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.arrays import Array, Floats, positions_of
from tellapart.runtime.errors import InputError
from tellapart.runtime.threads import even_chunks

_SLOW_SIZE = 1500
_DECOMPOSE = """
import sys, numpy as np
matrix = np.frombuffer(sys.stdin.buffer.read()).reshape(int(sys.argv[1]), -1)
sys.stdout.buffer.writelines(map(np.ascontiguousarray, np.linalg.eigh(matrix)))
"""


def require_spectra(graphs: GraphSet, operator: str) -> None:
    """Refuse an operator that is not symmetric, or graphs too large to decompose."""
    require_undirected(graphs, "the spectrum")
    if operator == "random-walk":
        raise InputError(
            "the random-walk operator is not symmetric: use 'normalized', which has the same "
            "eigenvalues and closed walks"
        )
    sizes = graphs.sizes.astype(np.float64)
    Cost(float((sizes**3).sum()) / 4, 72 * sizes.max(initial=0) ** 2).require(
        f"the eigenvectors of {graphs.num_nodes:,} nodes", "use closed walks, which need none"
    )


def eigenpairs(graphs: GraphSet, operator: str) -> Iterator[tuple[Array, Floats, Floats]]:
    """Yield graphs of one size, their ascending eigenvalues, and their eigenvectors as columns."""
    require_spectra(graphs, operator)
    matrix = sparse_operator(graphs, operator)
    lengths = np.diff(matrix.indptr)
    for size in np.unique(graphs.sizes).tolist():
        alike = np.flatnonzero(graphs.sizes == size)
        for start, stop in even_chunks(len(alike), size**2 * (40 + size / 4)):
            firsts = graphs.node_offsets[alike[start:stop]]
            nodes = (firsts[:, None] + np.arange(size)).ravel()
            entries = positions_of(matrix.indptr, nodes)
            owners, rows = np.divmod(np.arange(len(nodes)).repeat(lengths[nodes]), max(size, 1))
            stack = np.zeros((len(firsts), size, size))
            stack[owners, rows, matrix.indices[entries] - firsts[owners]] = matrix.data[entries]
            values, vectors = _aside(stack) if size > _SLOW_SIZE else np.linalg.eigh(stack)
            yield alike[start:stop], values, vectors


def _aside(stack: Floats) -> tuple[Floats, Floats]:
    """Decompose in a process that Ctrl-C ends. LAPACK cannot be stopped, even on another thread."""
    size = stack.shape[1]
    command = [sys.executable, "-P", "-c", _DECOMPOSE, str(size)]
    settings = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    runs = (
        subprocess.run(
            command, input=matrix.tobytes(), env=settings, capture_output=True, check=True
        )
        for matrix in stack
    )
    found = np.stack([np.frombuffer(run.stdout) for run in runs])
    return found[:, :size], found[:, size:].reshape(stack.shape)
