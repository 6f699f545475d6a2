"""Node fingerprints at every depth up to a given one."""

from collections.abc import Iterator

from tellapart.graphs.graphset import GraphSet
from tellapart.models.model import Model, make_request, own_nodes, preprocess
from tellapart.models.plain_wl import PlainWL
from tellapart.refinement.fingerprints import hash_rounds, node_fingerprints, seeds_and_keys
from tellapart.refinement.relations import Direction, relations_of
from tellapart.runtime.arrays import Words
from tellapart.runtime.limits import require_work

_ROUND_OVERHEAD = 1e5


def fingerprints_by_depth(
    graphs: GraphSet, model: Model, depth: int, direction: Direction = "both"
) -> Iterator[Words]:
    """Yield `node_fingerprint` at depth 0, 1, ...

    The steps run once. 1-WL goes on from depth to depth, and other tests start anew for each.
    """
    request = make_request(depth, direction, None)
    require_work(
        depth * (graphs.num_nodes + len(graphs.arcs) + _ROUND_OVERHEAD),
        f"keeping the colors of {depth:,} rounds",
        "lower the depth",
    )
    built = preprocess(model, graphs, request)[0]
    own = own_nodes(graphs, built) if built.num_nodes > graphs.num_nodes else slice(None)
    if isinstance(model.test, PlainWL):
        relations = relations_of(built, direction)
        hashes, keys = node_fingerprints(built, 0, direction), seeds_and_keys(built, relations)[1]
        yield hashes[own]
        for _ in range(depth):
            hashes = hash_rounds(relations, keys, hashes.copy(), 1)
            yield hashes[own]
    else:
        for level in range(depth + 1):
            yield model.test.node_fingerprints(built, request._replace(depth=level))[own]
