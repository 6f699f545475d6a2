"""The public `compare` and `compare_pairs`."""

from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

from tellapart.graphs.building import concatenate
from tellapart.graphs.graphset import GraphSet
from tellapart.io.convert import as_graphs
from tellapart.models import climbing
from tellapart.models.climbing import REFUSALS, Attempt, at_most, reason_for
from tellapart.models.comparison import Comparison
from tellapart.models.iso import Isomorphism
from tellapart.models.model import Model, make_request, preprocess
from tellapart.refinement.isomorphism import mappings
from tellapart.refinement.relations import Direction
from tellapart.refinement.request import Request
from tellapart.runtime.errors import InputError, LimitError, require_count
from tellapart.runtime.progress import Progress

_GLANCE_WORK = 5e8


def compare(
    a: Any,
    b: Any,
    model: str | Model | None = None,
    depth: int | None = None,
    *,
    direction: Direction = "both",
    seed: int = 0,
) -> Comparison:
    """Find out whether a model separates two graphs, or which model is the cheapest that does.

    "Distinguished" is always certain. Isomorphic graphs come with a mapping, if no model or
    ``iso`` was asked for.

    Parameters
    ----------
    a, b
        One graph each, as anything that `as_graphs` takes.
    model
        A `Model` or its text form. By default, try ``wl``, test for isomorphism, and then climb:
        by what a user must change, and within that by estimated cost. A model above 3e10
        operations is listed as skipped. The answer is ``iso`` if nothing else separates.
    depth, direction, seed
        As in `refine`.

    Examples
    --------
    >>> import tellapart as ta
    >>> found = ta.compare("decalin", "bicyclopentyl", "spd-wl")
    >>> found.distinguished, found.depth
    (True, 1)
    >>> ta.compare("shrikhande", "rook").model
    'wl+cliques:4'
    """
    sides = as_graphs(a), as_graphs(b)
    for name, side in zip(("first", "second"), sides, strict=True):
        if len(side) != 1:
            raise InputError(
                f"the {name} input holds {len(side):,} graphs, not one: pick one, or compare "
                "consecutive graphs with compare_pairs (--pairs)"
            )
    return compare_pairs(concatenate(sides), model, depth, direction=direction, seed=seed)[0]


def compare_pairs(
    graphs: Any,
    model: str | Model | None = None,
    depth: int | None = None,
    *,
    direction: Direction = "both",
    seed: int = 0,
) -> list[Comparison]:
    """Compare graphs 0 and 1 of a set, 2 and 3, and so on, as `compare` does, all in one run.

    Examples
    --------
    >>> import tellapart as ta
    >>> [found.distinguished for found in ta.compare_pairs(ta.read("csl")[12:16], "2-fwl")]
    [False, True]
    """
    request = make_request(depth, direction, require_count("seed", seed))
    first, graphs = Model.parse("wl" if model is None else model), as_graphs(graphs)
    if len(graphs) % 2:
        raise InputError(f"pairs need an even number of graphs, not {len(graphs):,}")
    if model is not None:
        return _compare(graphs, first, request, mapped=isinstance(first.test, Isomorphism))
    results = _compare(graphs, first, request, mapped=True)
    undecided = [pair for pair, found in enumerate(results) if found.isomorphic is None]
    with Progress("Comparing pairs", len(undecided)) as progress:
        for pair in undecided:
            results[pair] = _search(results[pair], request)
            progress.advance()
    return results


def _compare(
    graphs: GraphSet, model: Model, request: Request, *, mapped: bool = False
) -> list[Comparison]:
    """Run one model. If ``mapped``, isomorphic pairs get a mapping: under ``iso``, all of them."""
    built, error = preprocess(model, graphs, request, together=2)
    found, test_error = model.test.separations(built, request)
    name, pairs, exact = str(model), range(len(graphs) // 2), isinstance(model.test, Isomorphism)
    maps = mappings(graphs, complete=exact) if mapped and len(found) < len(pairs) else {}
    return [
        Comparison(
            distinguished=pair in found,
            model="iso" if pair in maps and not exact else name,
            separation=found.get(pair),
            error_bound=0.0 if pair in found else error + test_error,
            max_depth=request.depth,
            _set=graphs,
            _position=pair,
            mapping=maps.get(pair),
        )
        for pair in pairs
    ]


def _search(plain: Comparison, request: Request) -> Comparison:
    """Go on from a pair that 1-WL leaves together, and that has no evident mapping."""
    pair, attempts, different = plain.graphs, [Attempt(plain.model)], False
    result = cache(lambda model: _compare(pair, model, request)[0])
    # Isomorphic graphs would climb in vain. Short walks spare most other pairs that test.
    with suppress(*REFUSALS), at_most(_GLANCE_WORK):
        different = result(Model.parse("wl+walks:8")).distinguished
    try:
        with at_most(climbing.RUNG_WORK):
            if not different and (mapped := mappings(pair)):
                return replace(plain, model="iso", mapping=mapped[0])
        different = True
    except LimitError as error:
        attempts.append(Attempt("iso", reason_for(error)))
    model, failed = climbing.climb(pair, lambda model: result(model).distinguished)
    found = replace(plain, distinguished=True, model="iso") if different else plain
    return replace(found if model is None else result(model), attempts=(*attempts, *failed))
