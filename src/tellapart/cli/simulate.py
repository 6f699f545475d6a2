"""``tellapart simulate``."""

import json as json_module
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import tellapart as ta
from tellapart.cli.options import DataOptions
from tellapart.cli.simulate_text import show
from tellapart.runtime.errors import require_choice
from tellapart.runtime.files import atomic_write

_PLOT_FORMATS = ("png", "svg", "pdf")


def run(
    data: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    protocol: str = "all",
    width: int = 1,
    precision: int = 32,
    iterations: int = 1,
    failure_probability: float = 1e-6,
    num_colors: int | None = None,
    budget: str | None = None,
    model: str | None = None,
    seed: int = 0,
    graph: int | None = None,
    largest_component: bool = False,
    plan: bool = False,
    plot: Path | None = None,
    json: bool = False,
    options: DataOptions = DataOptions(),  # noqa: B008 (it is frozen)
) -> None:
    """Run WL steps bit by bit under a limit on width and precision, and count the layers.

    Example: tellapart simulate csl --width 2 --precision 8 --plot depth.png

    Parameters
    ----------
    data
        A file, a folder, - for standard input, or a built-in set such as csl.
    protocol
        tree, virtual-node or virtual-edges (error-free); biased-hash, hash or hash-rank
        (randomized); or all.
    width
        The words in a message.
    precision
        The bits in a word.
    iterations
        The number of WL steps.
    failure_probability
        What a randomized protocol may risk.
    num_colors
        The number of colors. By default, the least that each protocol allows.
    budget
        The most local work of a node in a round, such as 500, n^2 or "4 n log n".
    model
        Run on the graph that this model's preprocessing builds, edge labels included, and account
        for all three phases. For example wl+walks:8 or 2-fwl.
    seed
        The seed of the random bits and of the virtual edges.
    graph
        Which graph of a set, counted from 0. By default the largest.
    largest_component
        Keep only the graph's largest component: tree and hash-rank need a connected graph.
    plan
        Print the bounds only, and simulate nothing.
    plot
        Draw depth against bandwidth, and traffic per round, to a .png, .svg or .pdf file.
    json
        Print JSON.
    """
    from tellapart.cli.simulate_figures import choose, figures

    require_choice("protocol", protocol, ["all", *ta.congest.PROTOCOLS])
    if plan and budget is not None:
        raise ta.InputError("--budget is enforced in a run: leave it out, or leave out --plan")
    plot_format = plot.suffix[1:].lower() if plot else "png"
    require_choice("plot format", plot_format, _PLOT_FORMATS)
    found = figures(
        *choose(options.read(data), graph, largest_component),
        protocol,
        model=model,
        simulate=not plan,
        budget=budget,
        width=width,
        precision=precision,
        iterations=iterations,
        failure_probability=failure_probability,
        num_colors=num_colors,
        seed=seed,
    )
    if json:
        print(json_module.dumps(found.document, indent=2))
    else:
        show(found.document, simulated=not plan)
    if plot:  # Last, so that a path that cannot be written loses no result.
        with atomic_write(plot) as stream:
            ta.congest.plot(found.plan, found.simulations).savefig(stream, format=plot_format)
