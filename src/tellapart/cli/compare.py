"""``tellapart compare``."""

import json as json_module
from typing import Annotated, Literal

from cyclopts import Parameter

import tellapart as ta
from tellapart.cli.options import DataOptions
from tellapart.cli.tables import print_table
from tellapart.runtime.errors import InputError

_Data = Annotated[str | None, Parameter(allow_leading_hyphen=True)]


def run(
    a: _Data = None,
    b: _Data = None,
    /,
    *,
    pairs: _Data = None,
    model: str | None = None,
    depth: int | None = None,
    direction: Literal["both", "incoming"] = "both",
    json: bool = False,
    options: DataOptions = DataOptions(),  # noqa: B008 (it is frozen)
) -> None:
    """Find the cheapest model that separates two graphs, or test one model, and explain.

    Example: tellapart compare shrikhande rook

    Parameters
    ----------
    a
        The first graph: a file, - for standard input, or a built-in graph such as decalin.
    b
        The second graph.
    pairs
        In place of A and B: a file whose graphs 0 and 1, 2 and 3, and so on are the pairs.
    model
        TEST[+STEP...], such as wl, wl+walks:8, 2-fwl or iso. By default, climb from cheap to dear.
    depth
        The most rounds. By default, until stable.
    direction
        Whether a node sees incoming and outgoing arcs, or only incoming ones as in a PyG layer.
    json
        Print JSON.
    """
    chosen = None if model is None else ta.Model.parse(model)
    if a is not None and b is not None and pairs is None:
        found = ta.compare(options.read(a), options.read(b), chosen, depth, direction=direction)
        print(json_module.dumps(found.to_dict(), indent=2) if json else found)
        return
    if a is not None or pairs is None:
        raise InputError("give two graphs, as in compare A B, or one file with --pairs FILE")
    results = ta.compare_pairs(options.read(pairs), chosen, depth, direction=direction)
    separated = sum(found.distinguished for found in results)
    if json:
        from tellapart.models.comparison import SCHEMA

        rows = [found.to_dict(spectra=False) for found in results]
        print(
            json_module.dumps({"schema": SCHEMA, "separated": separated, "pairs": rows}, indent=2)
        )
        return
    verdicts = {True: "isomorphic", False: "distinguished", None: "indistinguishable"}
    print_table(
        ["pair", "verdict", "model", "depth"],
        [[row, verdicts[r.isomorphic], r.model, r.depth] for row, r in enumerate(results)],
    )
    print(f"\n{separated:,} of {len(results):,} pairs distinguished.")
    if skipping := sum(any(attempt.skipped for attempt in r.attempts) for r in results):
        print(f"For {skipping:,} pairs some models were skipped: --json says which, and why.")
