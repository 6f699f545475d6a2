"""networkx's hashes at depth 3, the peer of several areas, and how classes are compared."""

import warnings

import networkx as nx

from tests.plain import partition

warnings.filterwarnings("ignore", "The hashes produced")


def graph_hashes(given, graphs=None):
    options = {"iterations": 3, "node_attr": given.node_attr}
    return [nx.weisfeiler_lehman_graph_hash(graph, **options) for graph in graphs or given.networkx]


def node_hashes(given):
    options = {"iterations": 3, "node_attr": given.node_attr}
    every = (nx.weisfeiler_lehman_subgraph_hashes(graph, **options) for graph in given.networkx)
    return [own[-1] for hashes in every for own in hashes.values()]


def same_classes(ours, theirs):
    return partition(ours) == partition(theirs)
