"""``tellapart hash``."""

import sys
from typing import Annotated, Literal

from cyclopts import Parameter

import tellapart as ta
from tellapart.cli.options import DataOptions
from tellapart.runtime.errors import InputError
from tellapart.runtime.files import printable


def run(
    data: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    model: str = "wl",
    depth: int | None = None,
    direction: Literal["both", "incoming"] = "both",
    nodes: bool = False,
    options: DataOptions = DataOptions(),  # noqa: B008 (it is frozen)
) -> None:
    """Print one line a graph, in input order: 32 hex digits, a tab and the graph's id.

    Graphs that the model cannot tell apart get the same digits, in every run and on every machine.

    Example: tellapart hash csl --model wl+walks:8

    Parameters
    ----------
    data
        A file, a folder, - for standard input, or a built-in set such as csl.
    model
        TEST[+STEP...], such as wl, wl+walks:8, 2-fwl or iso.
    depth
        The number of rounds. By default, until stable.
    direction
        Whether a node sees incoming and outgoing arcs, or only incoming ones as in a PyG layer.
    nodes
        Print one line a node, with the ids of its graph and of the node. Needs --depth.
    """
    import numpy as np

    if nodes and depth is None:
        raise InputError("--nodes needs --depth, such as --depth 3")
    graphs = options.read(data)
    if nodes and depth is not None:
        digits = ta.node_fingerprint(graphs, model, depth=depth, direction=direction)
        ids = [
            graphs.ids_of_graphs(graphs.graph_of_node),
            graphs.ids_of_nodes(np.arange(graphs.num_nodes)),
        ]
    else:
        digits = ta.fingerprint(graphs, model, depth, direction=direction)
        ids = [graphs.ids_of_graphs(np.arange(len(graphs)))]
    columns = (map(printable, c.tolist() if isinstance(c, np.ndarray) else c) for c in ids)
    sys.stdout.writelines(
        "\t".join(row) + "\n" for row in zip(digits.tolist(), *columns, strict=True)
    )
