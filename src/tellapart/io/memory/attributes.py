"""Features from the attribute dictionaries that graph libraries keep on nodes and edges."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any

from tellapart.graphs.labels import Field
from tellapart.io.options import Options
from tellapart.runtime.errors import InputError

Records = Sequence[Mapping[Any, Any]]

SAMPLED_RECORDS = 64


def attribute_fields(nodes: Records, edges: Records, options: Options) -> dict[str, list[Field]]:
    """Return the chosen attributes, as the field arguments of `from_edges`."""
    edge_fields = []
    for name in options.edge_names:
        weight = options.is_weight(name)
        values = attribute(edges, name, "edge", 1 if weight else None)
        edge_fields.append(options.field(name, values, weight))
    node_fields = [options.field(n, attribute(nodes, n, "node")) for n in options.node_attr]
    return {"node_fields": node_fields, "edge_fields": edge_fields}


def attribute(records: Records, name: Hashable, item: str, default: Any = None) -> list[Any]:
    """Return one attribute of every record. Some may lack it, but not all."""
    try:
        return list(map(itemgetter(name), records))
    except KeyError:
        if not any(name in record for record in records):
            raise unknown_attribute(name, item, chain.from_iterable(records)) from None
        return [record.get(name, default) for record in records]


def unknown_attribute(name: Hashable, item: str, known: Any) -> InputError:
    """Return the error for a name that is not among the known ones."""
    names = ", ".join(map(repr, list(dict.fromkeys(known))[:20]))
    advice = f"choose from {names}" if names else f"the {item}s have none"
    return InputError(f"no {item} has the attribute {name!r}: {advice}")


def unused_names(nodes: Records, edges: Records, options: Options) -> tuple[str, ...]:
    """Return the attributes of the first nodes and edges that are not features."""
    records = filter(None, (*nodes[:SAMPLED_RECORDS], *edges[:SAMPLED_RECORDS]))
    names = set().union(*records).difference(options.node_attr, options.edge_names)
    return tuple(sorted(map(str, names))) if names else ()
