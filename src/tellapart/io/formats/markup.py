"""GraphML and GML, through igraph's readers."""

import re
import tempfile
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import igraph

from tellapart.graphs.annotations import Level, Source
from tellapart.graphs.building import from_edges
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Field
from tellapart.io.combining import combine
from tellapart.io.memory.igraph import attribute, chosen_fields, structure
from tellapart.io.options import Options
from tellapart.io.sources import File
from tellapart.io.tables.columns import Frame
from tellapart.io.tables.ids import keys_of
from tellapart.io.tables.parts import splits_of_columns
from tellapart.io.tables.tasks import targets_of_columns
from tellapart.runtime.errors import InputError

MAX_GRAPHS = 100
"""The most graphs in one GraphML file: igraph parses the whole file for each."""

_IGRAPH_PLACE = re.compile(r"^Error at \S+: |\s*-- .*$", re.DOTALL)
_EDGE_DIRECTION = re.compile(rb"<edge\s[^<>]*?\bdirected\s*=\s*[\"'](true|false)")


def read(file: File, options: Options) -> GraphSet:
    """Read the graphs of a file. Only the attributes that the options name are features."""
    sets = []
    for graph in _parse(file, options.format == "graphml"):
        try:
            sets.append(_convert(graph, file, options))
        except InputError as error:
            raise file.error(str(error)) from None
    return combine(sets)


def _parse(file: File, is_graphml: bool) -> list[Any]:
    content = file.read()
    count = _count_graphs(file, content) if is_graphml else 1
    if not is_graphml and len(re.findall(rb"(?m)^graph\s*\[", content)) > 1:
        raise file.error("it holds several graphs, and GML is read one graph a file: split it")
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # About nested attributes, which are never features.
        path = Path(folder, "graph")
        path.write_bytes(content)
        try:
            if not is_graphml:
                return [igraph.Graph.Read_GML(str(path))]
            graphs = [igraph.Graph.Read_GraphML(str(path), index) for index in range(count)]
        except (igraph.InternalError, UnicodeError, NotImplementedError, ValueError) as error:
            cause = " ".join(_IGRAPH_PLACE.sub("", str(error)).split())
            raise file.error(
                f"this is not valid {'GraphML' if is_graphml else 'GML'}: {cause}"
            ) from None
    directions = {flag == b"true" for flag in _EDGE_DIRECTION.findall(content)}
    if directions - {graph.is_directed() for graph in graphs}:
        raise file.error("some edges override edgedefault: set that, and list two-way edges twice")
    return graphs


def _count_graphs(file: File, content: bytes) -> int:
    if b"<!ENTITY" in content:
        raise file.error("it declares XML entities, which can expand without limit: remove them")
    count = len(
        re.findall(rb"<(?:\w{1,20}:)?graph[\s>/]", re.sub(rb"(?s)<!--.*?(-->|\Z)", b"", content))
    )
    if count > MAX_GRAPHS:
        raise file.error(
            f"it holds {count:,} graphs, above the limit of {MAX_GRAPHS} a file: split it"
        )
    return max(count, 1)


def _convert(graph: Any, file: File, options: Options) -> GraphSet:
    node_names, edge_names = graph.vs.attributes(), graph.es.attributes()
    annotated = (*options.target_columns, *options.split_columns)
    on_edges = options.task in ("edge", "link") or (
        options.task is None
        and bool(annotated)
        and annotated[0] not in node_names
        and annotated[0] in edge_names
    )
    if annotated and options.task == "graph":
        raise InputError("attributes give node or edge targets: give graph targets with --targets")
    chosen = replace(
        options,
        node_attr=tuple(name for name in options.node_attr if on_edges or name not in annotated),
        edge_attr=tuple(
            name for name in options.edge_attr if not on_edges or name not in annotated
        ),
    )
    fields = chosen_fields([graph], chosen)
    unused = [name for name in edge_names if name not in ("id", *chosen.edge_names)]
    fields["edge_fields"] += [Field(name, graph.es[name], ignored=True) for name in unused]
    level: Level = "edge" if on_edges else "node"
    items = graph.es if on_edges else graph.vs
    table = Frame("attributes", annotated, [attribute([items], name, level) for name in annotated])
    tasks, parts = (
        range(len(options.target_columns)),
        range(len(options.target_columns), len(annotated)),
    )
    ids = None
    if "id" in node_names:
        keys = keys_of(graph.vs["id"])
        ids = keys.values[:, 0] if keys.names is None else graph.vs["id"]
    ignored = tuple(name for name in node_names if name not in ("id", *chosen.node_attr))
    return from_edges(
        *structure([graph]),
        undirected=not graph.is_directed(),
        features=options.features,
        merge=not options.multigraph,
        source=Source(file.basename, options.format or "", ignored=ignored),
        node_ids=ids,
        targets=targets_of_columns(table, tasks, level) if tasks else None,
        splits=splits_of_columns(table, parts, level),
        **fields,  # type: ignore[arg-type]
    )
