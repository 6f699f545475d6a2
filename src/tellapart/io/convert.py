"""`as_graphs`: in-memory objects as a `GraphSet`."""

from typing import Any

from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.errors import InputError


def as_graphs(data: Any) -> GraphSet:
    """Return ``data`` as a `GraphSet`."""
    if isinstance(data, GraphSet):
        return data
    raise InputError(f"cannot take a {type(data).__name__} as graphs")
