"""The public `probe`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tellapart.probing.results import Probe
from tellapart.runtime.errors import import_extra, require_count


def probe(
    model: Any,
    pairs: Any = None,
    *,
    call: Callable[[Any, Any], Any] | None = None,
    example: Any = None,
    transform: Callable[[Any], Any] | None = None,
    max_nodes: int = 100,
    seed: int = 0,
) -> Probe:
    """Check a PyTorch graph model from outside: is it sound, and what can it tell apart?

    A copy of the model runs in evaluation mode. It is tested for determinism, for invariance under
    the order of nodes and edges, and for independence of its batch mates. A pair counts as
    separated only if its outputs differ by far more than relabelling the same graph makes them
    differ. Findings are about these weights on these graphs: they prove nothing about others.

    Parameters
    ----------
    model
        A module, or any function, that maps a PyG ``Batch`` to one row a graph or one row a node.
    pairs
        Pairs ``(a, b)``, or consecutive graphs, of PyG ``Data`` or of anything that `as_graphs`
        takes. By default, built-in pairs from each rung of the ladder.
    call
        A function ``call(model, batch)``, for a model that is not called as ``model(batch)``.
    example
        A ``Data`` that the model takes, before ``transform``. The probe's graphs get the same
        fields, with rows from it. By default they have an ``x`` as wide as the first layer wants.
    transform
        The model's preprocessing, applied to each graph after it is relabelled.
    max_nodes
        The size of the largest graph that the probe makes.
    seed
        Draws the graphs and their relabellings.

    Examples
    --------
    >>> import tellapart as ta
    >>> found = ta.probe(ta.nn.GIN(8))
    >>> found.invariant, found.batch_independent, found.beyond_wl
    (True, True, False)
    >>> ta.probe(ta.nn.GIN(8, walk_length=8)).beyond_wl
    True
    """
    import_extra("torch_geometric", "torch")
    from tellapart.probing import ladder, samples
    from tellapart.probing.runner import Runner, seeded_torch
    from tellapart.probing.separation import judge_pairs
    from tellapart.probing.soundness import check_soundness

    require_count("max_nodes", max_nodes, 6)
    generator = np.random.default_rng(require_count("seed", seed))
    given = None if pairs is None else samples.user_pairs(pairs)
    with seeded_torch(seed):
        runner = Runner(model, call, transform)
        template = runner.accepted(example, given)
        checks = check_soundness(
            runner, samples.assorted(template, max_nodes, generator), generator
        )
        if given is None:
            tried = ladder.built_in_pairs(template, max_nodes)
        else:
            tried = ladder.placed([template.filled(sample) for sample in given])
        together = checks["batch_independent"].passed is True
        verdicts = judge_pairs(runner, tried, together, generator)
    return Probe(checks, verdicts)
