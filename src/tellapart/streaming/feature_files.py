"""Feature files for input of any size."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from tellapart.features import export
from tellapart.features.export import Table
from tellapart.features.selection import Selection
from tellapart.runtime.errors import InputError
from tellapart.streaming.archives import Archive
from tellapart.streaming.output import Output, open_output
from tellapart.streaming.shards import Chunk
from tellapart.streaming.stream import Paths, Stream, open_stream


def write_features(
    paths: Paths, output: Output | None, *, seed: int = 0, executor: Any = None, **options: Any
) -> dict[str, Any]:
    """Write features of nodes and pairs as ``tellapart features`` does, and describe them.

    graph6, sparse6, digraph6 and SMILES take constant memory, and give the same bytes as if they
    had been read whole. Other formats, random estimates, and the edges of digraph6 are read whole.

    Parameters
    ----------
    output
        A ``.npz`` or ``.csv`` path, which is replaced only once the file is complete; a binary
        stream, for CSV; or None, which puts the values in the result.
    seed
        Decides the random draws of ``samples`` and ``sketch``.
    options
        The command's options as keywords: ``walks``, ``operator``, ``scaled``, ``rwse``,
        ``samples``, ``cycles``, ``cliques``, ``resistance``, ``sketch``, ``distances`` and
        ``pairs``; and those of `tellapart.read` that say how to read graphs.
    paths, executor
        As in `fingerprints`.

    Returns
    -------
    dict
        What ``tellapart features --json`` prints.

    Examples
    --------
    >>> import io, tellapart as ta
    >>> ta.streaming.write_features("prism", text := io.BytesIO(), walks=3)["nodes"]["rows"]
    6
    >>> text.getvalue().splitlines()[:2]
    [b'graph,node,walks_0,walks_1,walks_2,walks_3', b'0,0,1,0,3,2']
    """
    selection, is_archive = Selection.take_from(options, seed), _is_archive(output)
    if selection.on_nodes and selection.on_pairs and output is not None and not is_archive:
        raise InputError("a CSV holds features of nodes or of pairs: write a .npz, or run twice")
    with ExitStack() as stack:
        stream = stack.enter_context(open_stream(paths, executor, options, bulky=True))
        if output is None:
            (tables,) = _chunk_tables(stream, selection, whole=True)
            return export.to_dict(tables, with_values=True)
        written, archive = stack.enter_context(open_output(output, paths)), Archive(stack)
        described: dict[str, Any] = {}
        for tables in _chunk_tables(stream, selection, whole=False):
            if is_archive:
                for array in export.archive_arrays(tables):
                    archive.add(*array)
            else:
                export.write_csv(tables[0], written, with_header=not described)
            for table in tables if described else ():
                described[f"{table.level}s"]["rows"] += len(table)
            described = described or export.to_dict(tables, with_values=False)
        if is_archive:
            archive.write(written)
        return described


def _is_archive(output: Output | None) -> bool:
    if not isinstance(output, str | os.PathLike):
        return False
    if (suffix := Path(output).suffix.lower()) not in (".npz", ".csv"):
        raise InputError(f"{output}: name a .npz or a .csv file")
    return suffix == ".npz"


def _chunk_tables(stream: Stream, selection: Selection, whole: bool) -> Iterator[list[Table]]:
    # Whether an edge is one row or two depends on whether any graph of the set is directed.
    on_edges, inputs = selection.on_pairs and not selection.every_pair, stream.line_inputs
    whole = whole or not inputs or selection.is_random
    whole = whole or (on_edges and any(each.layout.has_arcs for each in inputs))
    for shift, (tables, directed) in stream.scan(partial(_tables, selection), whole):
        if directed and on_edges and not whole:
            raise InputError(
                "directed graphs follow undirected ones, which changes what an edge is: put them "
                "in a file of their own, or use --undirected or --pairs all"
            )
        yield [table.shifted(shift) for table in tables]


def _tables(selection: Selection, chunk: Chunk) -> tuple[list[Table], bool]:
    return selection.tables(chunk.graphs), chunk.graphs.directed
