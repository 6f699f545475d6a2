"""The options that several commands share. Nothing heavy is imported here."""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

if TYPE_CHECKING:
    from tellapart.graphs.graphset import GraphSet

_Several = Annotated[list[str] | None, Parameter(consume_multiple=False)]


@Parameter(name="*", group="Reading")
@dataclass(frozen=True, kw_only=True)
class DataOptions:
    """How to read DATA. Use it as ``options: DataOptions = DataOptions()`` in a command.

    Parameters
    ----------
    format
        The format, where the guess is wrong: tu, ogb, geom-gcn, gin, graph6, sparse6, digraph6,
        edgelist, smiles, graphml, gml, mtx, dimacs, metis, npz or npy.
    features
        Which input features count: all; labels, without real-valued attributes; or none.
    directed
        Whether a row of an edge list is one arc. By default it is an undirected edge, unless the
        file says otherwise.
    multigraph
        Keep identical rows as parallel edges.
    node_attr
        A node attribute that is a feature (GraphML, GML). Repeat it for several.
    edge_attr
        An edge attribute or column that is a feature. Repeat it for several.
    weight
        The edge attribute or column that holds weights.
    columns
        The two columns with the ends of the edges, as in from,to; or the one with SMILES. Columns
        go by name, or by number from 1.
    header
        Whether an edge list or SMILES table starts with column names.
    delimiter
        What separates its columns: one character, tab or space.
    decimal
        The decimal mark in tables: point or comma.
    """

    format: str | None = None
    features: Literal["all", "labels", "none"] = "all"
    directed: Annotated[bool | None, Parameter(negative="--undirected")] = None
    multigraph: bool = False
    node_attr: _Several = None
    edge_attr: _Several = None
    weight: str | None = None
    columns: str | None = None
    header: Annotated[bool | None, Parameter(negative="--no-header")] = None
    delimiter: str | None = None
    decimal: Literal["point", "comma"] | None = None

    def keywords(self) -> dict[str, Any]:
        """Return the options as keywords of `tellapart.read`."""
        return _keywords(self)

    def read(self, data: str, **extra: Any) -> "GraphSet":
        """Read a file, a folder, standard input or a built-in set."""
        from tellapart.io.reading import read

        return read(data, **self.keywords(), **extra)


@Parameter(name="*", group="Targets and splits")
@dataclass(frozen=True, kw_only=True)
class TargetOptions:
    """What is predicted. Use it as ``options.read(data, **targets.keywords())``.

    Parameters
    ----------
    targets
        A table of ids and targets. By default, the targets that come with DATA.
    split
        A table of ids and parts, or a folder or files named for train, valid and test. Repeat it
        for several files.
    task
        What the items are. By default the nodes of one graph, or the graphs of a set.
    target_columns
        A column or attribute that holds targets, in the targets file or else in DATA. Repeat it
        for several tasks.
    split_columns
        A column or attribute that names each item's part. Repeat it for several splits.
    id_column
        The column with the items' ids; for edges and links two, as in from,to.
    """

    targets: str | None = None
    split: _Several = None
    task: Literal["graph", "node", "edge", "link"] | None = None
    target_columns: Annotated[_Several, Parameter(name="--target-column")] = None
    split_columns: Annotated[_Several, Parameter(name="--split-column")] = None
    id_column: str | None = None

    def keywords(self) -> dict[str, Any]:
        """Return the options as keywords of `tellapart.read`."""
        return _keywords(self)


def _keywords(options: Any) -> dict[str, Any]:
    return {field.name: getattr(options, field.name) for field in fields(options)}
