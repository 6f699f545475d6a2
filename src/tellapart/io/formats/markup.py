"""GraphML and GML, through igraph's readers."""

import re
import tempfile
import warnings
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from typing import Any

import igraph

from tellapart.graphs.annotations import Level, Source
from tellapart.graphs.building import from_edges
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Field
from tellapart.io.combining import combine
from tellapart.io.memory.igraph import attribute, chosen_fields, structure
from tellapart.io.options import Options
from tellapart.io.sources import FREE_EXPANSION, MAX_EXPANSION, File
from tellapart.io.tables.columns import Frame
from tellapart.io.tables.ids import keys_of
from tellapart.io.tables.parts import splits_of_columns
from tellapart.io.tables.tasks import targets_of_columns
from tellapart.runtime.errors import InputError

_IGRAPH_PLACE = re.compile(r"^Error at \S+: |\s*-- .*$", re.DOTALL)
# These start with plain letters, which a search skips to at the speed of memory.
_GML_GRAPH = re.compile(rb"graph(?<![^\n]graph)\s*\[")
_GRAPH_WORD = re.compile(rb"graph[\s>/]")
_DIRECTION = re.compile(rb"directed(?<=\sdirected)\s*=\s*[\"'](true|false)")
_COMMENT = re.compile(rb"<!--.*?(-->|\Z)", re.DOTALL)
_TAG_START = re.compile(rb"<(\w{1,20}:)?\Z")
_WHOLE_GRAPH = re.compile(rb"[^>]*/>|.*</(\w+:)?graph\s*>", re.DOTALL)


def read(file: File, options: Options) -> GraphSet:
    """Read the graphs of a file. Only the attributes that the options name are features."""
    documents = _graphml_documents(file) if options.format == "graphml" else [_gml_document(file)]
    sets: list[GraphSet] = []
    for document in documents:
        try:
            sets.append(_convert(_parse(document, options.format == "graphml"), file, options))
        except InputError as error:
            raise file.error(f"graph {len(sets) + 1}: {error}" if sets else str(error)) from None
    return combine(sets)


def _gml_document(file: File) -> bytes:
    if len(_GML_GRAPH.findall(content := file.read())) > 1:
        raise file.error("it holds several graphs, and GML is read one graph a file: split it")
    return content


def _graphml_documents(file: File) -> Iterable[bytes]:
    """Return one document for each graph, since igraph reads only the first of a file."""
    if b"<!ENTITY" in (content := file.read()):
        raise file.error("it declares XML entities, which can expand without limit: remove them")
    text = _COMMENT.sub(b"", content)
    words = map(re.Match.start, _GRAPH_WORD.finditer(text))
    starts = [tag.start() for at in words if (tag := _TAG_START.search(text, max(at - 22, 0), at))]
    if len(starts) < 2:
        return [content]
    end = max(text.rfind(b"</"), starts[-1])
    spans = list(pairwise([*starts, end]))
    if not all(_WHOLE_GRAPH.match(text, *span) for span in spans):
        raise file.error("a graph is nested in another, or cut short: save flat graphs")
    top, bottom = text[: starts[0]], text[end:]
    if (len(top) + len(bottom)) * len(spans) > max(FREE_EXPANSION, MAX_EXPANSION * len(text)):
        raise file.error(f"its header is too long to read with {len(spans):,} graphs: split it")
    return (top + text[start:stop] + bottom for start, stop in spans)


def _parse(document: bytes, is_graphml: bool) -> Any:
    parse = igraph.Graph.Read_GraphML if is_graphml else igraph.Graph.Read_GML
    # igraph reads only real files. It warns about nested attributes, which are never features.
    with tempfile.TemporaryFile() as stream, warnings.catch_warnings(action="ignore"):
        stream.write(document)
        stream.seek(0)
        try:
            graph = parse(stream)
        except (igraph.InternalError, UnicodeError, NotImplementedError, ValueError) as error:
            cause = " ".join(_IGRAPH_PLACE.sub("", str(error)).split())
            kind = "GraphML" if is_graphml else "GML"
            raise InputError(f"this is not valid {kind}: {cause}") from None
    for found in _DIRECTION.finditer(document) if is_graphml else ():
        tag = document[max(found.start() - 1000, 0) : found.start()].rpartition(b">")[2]
        if b"<edge" in tag and (found[1] == b"true") != graph.is_directed():
            raise InputError(
                "some edges override edgedefault: set that, and list two-way edges twice"
            )
    return graph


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
        ids = graph.vs["id"]
        if set(map(type, ids)) != {str} and (keys := keys_of(ids)).names is None:  # As in GML.
            ids = keys.values[:, 0]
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
