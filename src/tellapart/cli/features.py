"""``tellapart features``."""

import json as json_module
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import tellapart as ta
from tellapart.cli.options import DataOptions
from tellapart.cli.paths import Paths
from tellapart.features.choices import NodeFeatures, PairFeatures
from tellapart.runtime.files import printable

_OfNodes = Annotated[NodeFeatures, Parameter(name="*", group="Features of nodes")]
_OfPairs = Annotated[PairFeatures, Parameter(name="*", group="Features of pairs")]


def run(
    data: Paths,
    /,
    *,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    json: bool = False,
    seed: int = 0,
    scheduler: str | None = None,
    of_nodes: _OfNodes = NodeFeatures(),  # noqa: B008 (they are frozen)
    of_pairs: _OfPairs = PairFeatures(),  # noqa: B008
    options: DataOptions = DataOptions(),  # noqa: B008
) -> None:
    """Write closed walks, resistances and other features to a file.

    Rows follow the input's order and carry its ids. graph6, sparse6, digraph6 and SMILES of any
    size take constant memory. For example:

    ```
    tellapart features csl --walks 8 --cycles 6 -o csl.csv
    tellapart features edges.txt --rwse 16 --resistance -o features.npz
    ```

    Parameters
    ----------
    data
        Files, folders, - for standard input, or a built-in set such as csl.
    output
        A .npz or .csv file, replaced only once it is complete. By default CSV is printed.
    json
        Print JSON: the features themselves, or with --output a list of what was written.
    seed
        Decides the random draws of --samples and --sketch.
    scheduler
        Run on the Dask cluster with this scheduler, such as tcp://127.0.0.1:8786.
    """
    described = ta.streaming.write_features(
        data,
        output or (None if json else sys.stdout.buffer),
        seed=seed,
        executor=scheduler or "processes",
        **asdict(of_nodes),
        **asdict(of_pairs),
        **options.keywords(),
    )
    if json:
        print(json_module.dumps(described))
    elif output:
        for level in filter(described.__contains__, ("nodes", "pairs")):
            rows, blocks = described[level]["rows"], described[level]["features"]
            names = ", ".join(f"{name} ({block['accuracy']})" for name, block in blocks.items())
            print(f"{printable(output)}: {rows:,} {level} with {names}")
