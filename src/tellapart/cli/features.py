"""``tellapart features``."""

import json as json_module
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

import tellapart as ta
from tellapart.cli.options import DataOptions
from tellapart.runtime.errors import InputError, require_count
from tellapart.runtime.files import atomic_write, printable

if TYPE_CHECKING:
    from tellapart.features.export import Block

_DEFAULT_LENGTH = 8
_ROUNDED = "exact up to rounding"


@Parameter(name="*", group="Features of nodes")
@dataclass(frozen=True, kw_only=True)
class NodeFeatures:
    """What to compute for each node.

    Parameters
    ----------
    walks
        Closed walks of length 0 up to this. With no feature named, 8.
    operator
        The matrix whose powers --walks takes.
    scaled
        Write log(1 + count) / length for --walks, as model input.
    rwse
        Return probabilities after 1 up to this many steps.
    samples
        Estimate --walks and --rwse from this many random inputs, and add standard errors.
    cycles
        Cycles of 3 up to this many nodes.
    cliques
        Cliques of 3 up to this many nodes.
    """

    walks: int | None = None
    operator: Literal["adjacency", "random-walk", "normalized", "laplacian"] = "adjacency"
    scaled: bool = False
    rwse: int | None = None
    samples: int | None = None
    cycles: int | None = None
    cliques: int | None = None


@Parameter(name="*", group="Features of pairs")
@dataclass(frozen=True, kw_only=True)
class PairFeatures:
    """What to compute for pairs of nodes.

    Parameters
    ----------
    resistance
        Effective resistance, with weights as conductances.
    sketch
        Estimate --resistance on edges to this relative tolerance, such as 0.25.
    distances
        Shortest-path distance, with weights as lengths.
    pairs
        The edges, or all ordered pairs of each graph. By default all with --distances, and
        otherwise the edges.
    """

    resistance: bool = False
    sketch: float | None = None
    distances: bool = False
    pairs: Literal["edges", "all"] | None = None


def run(
    data: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    json: bool = False,
    seed: int = 0,
    of_nodes: NodeFeatures = NodeFeatures(),
    of_pairs: PairFeatures = PairFeatures(),
    options: DataOptions = DataOptions(),  # noqa: B008
) -> None:
    """Write closed walks, resistances and other features to a file.

    Rows follow the input's order and carry its ids. For example:

    ```
    tellapart features csl --walks 8 --cycles 6 -o csl.csv
    tellapart features edges.txt --rwse 16 --resistance -o features.npz
    ```

    Parameters
    ----------
    data
        A file, a folder, - for standard input, or a built-in set such as csl.
    output
        A .npz or .csv file, replaced only once it is complete. By default CSV is printed.
    json
        Print JSON: the features themselves, or with --output a list of what was written.
    seed
        Decides the random draws of --samples and --sketch.
    """
    from tellapart.features import export

    on_pairs = of_pairs.resistance or of_pairs.distances
    named = (of_nodes.walks, of_nodes.rwse, of_nodes.cycles, of_nodes.cliques)
    on_nodes = any(size is not None for size in named)
    if not on_nodes and not on_pairs:
        of_nodes, on_nodes = replace(of_nodes, walks=_DEFAULT_LENGTH), True
    every = of_pairs.pairs == "all" or (of_pairs.pairs is None and of_pairs.distances)
    _check_options(of_nodes, of_pairs, every)
    suffix = _check_output(data, output)
    if on_nodes and on_pairs and suffix != ".npz" and (output or not json):
        raise InputError("a CSV holds features of nodes or of pairs: write a .npz, or run twice")
    graphs = options.read(data)
    for sentence in (*graphs.source.assumptions, *graphs.source.notes):
        print(f"tellapart: {printable(sentence)}", file=sys.stderr)
    with atomic_write(output) if output else nullcontext(sys.stdout.buffer) as stream:
        tables = []
        if on_pairs:  # First, because these are the likelier to be refused.
            blocks = list(_pair_blocks(graphs, of_pairs, every, seed))
            tables.append(export.pair_table(graphs, every, blocks))
        if on_nodes:
            tables.insert(0, export.node_table(graphs, list(_node_blocks(graphs, of_nodes, seed))))
        if suffix == ".npz":
            export.write_npz(tables, stream)
        elif output or not json:
            export.write_csv(tables[0], stream)
    if json:
        print(json_module.dumps(export.to_dict(tables, with_values=output is None)))
    elif output:
        for table in tables:
            names = ", ".join(f"{block.name} ({block.accuracy})" for block in table.blocks)
            print(f"{printable(output)}: {len(table):,} {table.level}s with {names}")


def _check_options(of_nodes: NodeFeatures, of_pairs: PairFeatures, every: bool) -> None:
    """Refuse an option that would otherwise be ignored."""
    no_walks, sampled = of_nodes.walks is None, of_nodes.samples is not None
    for broken, message in (
        (no_walks and of_nodes.operator != "adjacency", "--operator needs --walks"),
        (of_nodes.scaled and (no_walks or sampled), "--scaled needs --walks without --samples"),
        (sampled and no_walks and of_nodes.rwse is None, "--samples needs --walks or --rwse"),
        (
            of_pairs.sketch is not None and (every or not of_pairs.resistance),
            "--sketch needs --resistance on edges",
        ),
        (
            of_pairs.pairs and not (of_pairs.resistance or of_pairs.distances),
            "--pairs needs --resistance or --distances",
        ),
    ):
        if broken:
            raise InputError(message)


def _check_output(data: str, output: Path | None) -> str | None:
    if output is None:
        return None
    if output.suffix.lower() not in (".npz", ".csv"):
        raise InputError(f"{output}: name a .npz or a .csv file")
    if output.exists() and Path(data).exists() and output.samefile(data):
        raise InputError(f"{output} is the input, and would be lost: name another file")
    return output.suffix.lower()


def _node_blocks(graphs: "ta.GraphSet", wanted: NodeFeatures, seed: int) -> Iterator["Block"]:
    from tellapart.features.export import Block

    for name, length, first, operator in (
        ("walks", wanted.walks, 0, wanted.operator),
        ("rwse", wanted.rwse, 1, "random-walk"),
    ):
        if length is None:
            continue
        require_count(f"--{name}", length, first)
        if wanted.samples is None:
            values = ta.closed_walks(graphs, length, operator, scaled=wanted.scaled)
            parts = [(name, values, _ROUNDED if values.dtype.kind == "f" else "exact")]
        else:
            estimate = ta.features.estimate_closed_walks(
                graphs, length, operator, samples=wanted.samples, seed=seed
            )
            parts = [
                (name, estimate.values, f"estimated from {estimate.samples:,} samples"),
                (f"{name}_error", estimate.standard_errors, "standard errors"),
            ]
        for title, values, accuracy in parts:
            columns = [f"{title}_{k}" for k in range(first, length + 1)]
            yield Block(title, columns, values[:, first:], accuracy)
    for name, size in (("cycles", wanted.cycles), ("cliques", wanted.cliques)):
        if size is not None:
            count = ta.features.cycle_counts if name == "cycles" else ta.features.clique_counts
            counts = count(graphs, require_count(f"--{name}", size, 3))
            yield Block(name, [f"{name}_{k}" for k in range(3, size + 1)], counts, "exact")


def _pair_blocks(
    graphs: "ta.GraphSet", wanted: PairFeatures, every: bool, seed: int
) -> Iterator["Block"]:
    from tellapart.features.export import column_block

    if wanted.sketch is not None:
        sketch = ta.features.sketch_resistance(graphs, tolerance=wanted.sketch, seed=seed)
        chance = 1 - sketch.failure_probability
        accuracy = f"all within {100 * sketch.tolerance:g}% with probability {chance:g}"
        yield column_block("resistance", sketch.values, accuracy)
    elif wanted.resistance:
        yield column_block(
            "resistance", ta.resistance(graphs, "each" if every else "edges"), _ROUNDED
        )
    if wanted.distances:
        accuracy = "exact" if graphs.arcs.weights is None else _ROUNDED
        yield column_block("distance", ta.distances(graphs, "each" if every else "edges"), accuracy)
