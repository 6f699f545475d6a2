"""``tellapart hash``."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

import tellapart as ta
from tellapart.cli.options import DataOptions
from tellapart.cli.paths import Paths
from tellapart.runtime.errors import InputError


def run(
    data: Paths,
    /,
    *,
    model: str = "wl",
    depth: int | None = None,
    direction: Literal["both", "incoming"] = "both",
    nodes: bool = False,
    unique: bool = False,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    scheduler: str | None = None,
    options: DataOptions = DataOptions(),  # noqa: B008 (it is frozen)
) -> None:
    """Print one line a graph, in input order: 32 hex digits, a tab and the graph's id.

    Graphs that the model cannot tell apart get the same digits, in every run and on every machine.
    graph6, sparse6, digraph6 and SMILES of any size take constant memory. For example:

    ```
    tellapart hash csl --model wl+walks:8
    nauty-geng -c 9 | tellapart hash - --unique | nauty-countg
    ```

    Parameters
    ----------
    data
        Files, folders, - for standard input, or a built-in set such as csl.
    model
        TEST[+STEP...], such as wl, wl+walks:8, 2-fwl or iso.
    depth
        The number of rounds. By default, until stable.
    direction
        Whether a node sees incoming and outgoing arcs, or only incoming ones as in a PyG layer.
    nodes
        Print one line a node, with the ids of its graph and of the node. Needs --depth.
    unique
        Print only the first graph of each class: its own line, if the input has one graph a line,
        and otherwise its digits and id. With --model iso this is exact.
    output
        Write to this file, which appears only once it is complete.
    scheduler
        Run on the Dask cluster with this scheduler, such as tcp://127.0.0.1:8786.
    """
    if unique and nodes:
        raise InputError("--unique keeps whole graphs: leave out --nodes")
    arguments = data, output or sys.stdout.buffer, model, depth
    keywords = {"direction": direction, "executor": scheduler or "processes", **options.keywords()}
    if unique:
        ta.streaming.write_unique(*arguments, **keywords)
    else:
        ta.streaming.write_fingerprints(*arguments, nodes=nodes, **keywords)
