"""1-WL colors and fingerprints, from each kind of input."""

import warnings

import networkx as nx

import tellapart as ta
from benchmarks.sweep.cases import Beside, Case, products
from tests.plain import partition

warnings.filterwarnings("ignore", "The hashes produced")


def networkx_hashes(given):
    options = {"iterations": 3, "node_attr": given.node_attr}
    return [nx.weisfeiler_lehman_graph_hash(graph, **options) for graph in given.networkx]


NETWORKX = Beside(
    "networkx", networkx_hashes, faster=2, agree=lambda a, b: partition(a) == partition(b)
)

CASES = [
    Case("`refine`, depth 3", "refine", lambda s: ta.refine(s.graphs(), depth=3), products(3, 20)),
    Case(
        "`fingerprint`, from networkx",
        "fingerprint as_graphs",
        lambda s: ta.fingerprint(ta.as_graphs(s.networkx, node_attr=s.node_attr), depth=3),
        NETWORKX,
    ),
]
