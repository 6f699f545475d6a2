"""`Request`: the options that all tests share."""

from typing import NamedTuple

from tellapart.refinement.relations import Direction


class Request(NamedTuple):
    """How to run a test. Without a seed, hashes use the pinned constants of fingerprints."""

    depth: int | None = None
    direction: Direction = "both"
    seed: int | None = None
