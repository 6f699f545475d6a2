"""`read`: files as a `GraphSet`."""

import importlib
import os
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from tellapart.graphs.annotations import Level
from tellapart.graphs.building import Features
from tellapart.graphs.generators import BUILT_IN
from tellapart.graphs.graphset import GraphSet
from tellapart.io.annotating import annotate_with
from tellapart.io.annotations.pairs import edges_as_links
from tellapart.io.combining import symmetrize
from tellapart.io.formats.guessing import guess_file, guess_folder, only_file
from tellapart.io.options import Names, Options
from tellapart.io.sources import File, Folder, PathLike, open_input
from tellapart.runtime.errors import InputError, require_choice

FORMATS = {
    "tu": "tu",
    "ogb": "ogb",
    "geom-gcn": "geom_gcn",
    "npz": "npz",
    "gin": "gin",
    "graph6": "graph6",
    "sparse6": "graph6",
    "digraph6": "graph6",
    "edgelist": "edgelist",
    "smiles": "smiles",
    "graphml": "markup",
    "gml": "markup",
    "mtx": "mtx",
    "dimacs": "dimacs",
    "metis": "metis",
    "npy": "npy",
}
"""Each format, and the module under ``formats`` that reads it."""

_FOLDER_FORMATS = ("tu", "ogb", "geom-gcn", "npz")
_TABLE_OPTIONS = ("columns", "header", "delimiter", "target_columns", "split_columns")
_ATTRIBUTE_OPTIONS = ("edge_attr", "weight", "target_columns", "split_columns")
_OWN_OPTIONS = {
    "edgelist": {*_TABLE_OPTIONS, *_ATTRIBUTE_OPTIONS},
    "smiles": {*_TABLE_OPTIONS},
    "graphml": {*_ATTRIBUTE_OPTIONS, "node_attr"},
    "gml": {*_ATTRIBUTE_OPTIONS, "node_attr"},
}


def read(
    path: PathLike,
    *,
    format: str | None = None,
    features: Features = "all",
    node_attr: Names = None,
    edge_attr: Names = None,
    weight: str | int | None = None,
    directed: bool | None = None,
    multigraph: bool = False,
    columns: Names = None,
    header: bool | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    targets: Any = None,
    split: Any = None,
    task: Level | None = None,
    target_columns: Names = None,
    split_columns: Names = None,
    id_column: Names = None,
) -> GraphSet:
    """Read graphs, with their ids and any targets and splits.

    Nothing is dropped or guessed silently: ``source`` on the result lists what was used, ignored,
    merged and assumed. Time and memory are linear in the size of the input.

    Parameters
    ----------
    path
        A file, which may be gzipped; a folder or zip archive; ``"-"`` for standard input; or the
        name of a built-in set, such as ``"csl"``.
    format
        One of ``tu``, ``ogb``, ``geom-gcn``, ``gin``, ``graph6``, ``sparse6``, ``digraph6``,
        ``edgelist``, ``smiles``, ``graphml``, ``gml``, ``mtx``, ``dimacs``, ``metis``, ``npz`` and
        ``npy``. By default it is guessed from the name and the first lines.
    features
        ``"all"``; ``"labels"``, which leaves out real-valued attributes; or ``"none"``.
    node_attr, edge_attr, weight
        The attributes (GraphML, GML) or columns (edge lists) that are features, and the one that
        holds weights. Columns go by name, or by number from 1.
    directed
        Whether a row of an edge list is one arc. By default it is an undirected edge, unless the
        file says otherwise. ``False`` makes any graph undirected.
    multigraph
        Whether identical rows are parallel edges, rather than one edge.
    columns
        The two columns with the ends of the edges, or the one with SMILES.
    header, delimiter, decimal
        For tables, where the guess is wrong: whether the first row is a header; one character,
        ``"tab"`` or ``"space"``; and ``"point"`` or ``"comma"``.
    targets, split, task, target_columns, split_columns, id_column
        As in `annotate`. Without ``targets`` or ``split``, the columns are those of ``path``.

    Raises
    ------
    InputError
        If a file is missing, damaged or ambiguous. The message names the file and the line.
    LimitError
        If a header or an archive promises more than the limits allow.

    Examples
    --------
    >>> import tellapart as ta
    >>> graphs = ta.read("csl")
    >>> graphs, graphs.targets.level
    (GraphSet(150 graphs, 6150 nodes, 12300 edges), 'graph')
    """
    options = Options.of(
        format=format,
        features=features,
        node_attr=node_attr,
        edge_attr=edge_attr,
        weight=weight,
        directed=directed,
        multigraph=multigraph,
        columns=columns,
        header=header,
        delimiter=delimiter,
        decimal=decimal,
        id_column=id_column,
        target_columns=target_columns,
        split_columns=split_columns,
        task=task,
    )
    if task == "edge" and isinstance(targets, str | os.PathLike) and _is_same(path, targets):
        targets = None  # Read once, so that the column of targets is no feature.
    graphs = read_with(path, options_of_data(options, targets, split))
    return annotate_with(graphs, targets, split, options)


def options_of_data(options: Options, targets: Any, split: Any) -> Options:
    """Return the options without the columns that concern targets or splits given apart."""
    if targets is not None:
        return replace(options, target_columns=(), split_columns=(), has_targets=True)
    return options if split is None else replace(options, split_columns=())


def read_with(path: PathLike, options: Options) -> GraphSet:
    """Read the data alone, with options that are already gathered."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(
            f"read takes a path, not a {type(path).__name__}: use as_graphs for objects"
        )
    check_options(options)
    if isinstance(path, str) and path in BUILT_IN:
        refuse_unused(path, "built-in", options)
        return BUILT_IN[path]()
    with open_input(_data_set_of(path, options)) as found:
        return read_opened(found, options)


def read_opened(found: File | Folder, options: Options) -> GraphSet:
    """Read what `open_input` gave."""
    found, format = identify(found, options.format)
    refuse_unused(found.name, format, options)
    if isinstance(found, File) and not found.head.strip() and found.is_short:
        raise found.error("the file is empty")
    reader = importlib.import_module(f"tellapart.io.formats.{FORMATS[format]}")
    graphs: GraphSet = reader.read(found, replace(options, format=format))
    if options.task == "link" and any(split.level == "edge" for split in graphs.splits):
        graphs = edges_as_links(graphs)
    return symmetrize(graphs) if options.directed is False else graphs


def identify(found: File | Folder, format: str | None = None) -> tuple[File | Folder, str]:
    """Return what holds the data, which may be the one file of a folder, and its format."""
    if isinstance(found, Folder):
        format = format or guess_folder(found)
        if format in _FOLDER_FORMATS:
            return found, format
        found = only_file(found)
    format = format or guess_file(found)
    if format in _FOLDER_FORMATS or found.suffix in (".npz", ".zip"):
        raise found.error(
            "expected a folder or a zip archive: it may be damaged, or --format wrong"
        )
    return found, format


def _data_set_of(path: PathLike, options: Options) -> PathLike:
    """Return the folder, when given the edge file of a TU set, which is not one graph."""
    name = os.fspath(path)
    is_tu = name.endswith("_A.txt") and options.format in (None, "tu") and Path(name).is_file()
    return (
        Path(name).parent if is_tu and Path(f"{name[:-6]}_graph_indicator.txt").is_file() else path
    )


def _is_same(first: PathLike, second: PathLike) -> bool:
    return Path(first).resolve() == Path(second).resolve()


def check_options(options: Options) -> None:
    """Refuse an option whose value is not among its choices."""
    require_choice("features", options.features, get_args(Features))
    for name, choices in (
        ("format", FORMATS),
        ("decimal", ("point", "comma")),
        ("task", get_args(Level)),
    ):
        if getattr(options, name) is not None:
            require_choice(name, getattr(options, name), choices)


def refuse_unused(name: str, format: str, options: Options) -> None:
    """Refuse an option that would have no effect on this format."""
    own = _OWN_OPTIONS.get(format, ())
    for option in ("node_attr", "num_nodes", *_ATTRIBUTE_OPTIONS, *_TABLE_OPTIONS):
        if option not in own and getattr(options, option) not in (None, ()):
            flag = option.replace("_columns", "_column").replace("_", "-")
            raise InputError(
                f"{name}: --{flag} does not apply to {format} data: leave it out, or check --format"
            )
