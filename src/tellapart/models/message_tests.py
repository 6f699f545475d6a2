"""Moved."""

from tellapart.models.iso import Isomorphism as Isomorphism
from tellapart.models.plain_wl import PlainWL as PlainWL
from tellapart.models.plain_wl import wl_cost as wl_cost
from tellapart.models.subgraph_wl import SubgraphWL as SubgraphWL
