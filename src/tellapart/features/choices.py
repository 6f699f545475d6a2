"""Which features go into a file. Nothing heavy is imported here."""

from dataclasses import dataclass
from typing import Literal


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
