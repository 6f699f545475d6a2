"""`Selection`: the features that were asked for, computed as tables."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from typing import Any

from tellapart import features
from tellapart.features.choices import NodeFeatures, PairFeatures
from tellapart.features.export import Block, Table, column_block, node_table, pair_table
from tellapart.graphs.graphset import GraphSet
from tellapart.runtime.errors import InputError, require_choice, require_count

_DEFAULT_LENGTH = 8
_ROUNDED = "exact up to rounding"


@dataclass(frozen=True)
class Selection:
    """Features of nodes and of pairs, with the seed of those that are estimated."""

    of_nodes: NodeFeatures
    of_pairs: PairFeatures
    seed: int

    @staticmethod
    def take_from(keywords: dict[str, Any], seed: int) -> "Selection":
        """Remove the keywords that choose features, and check them. The default is closed walks."""
        of_nodes, of_pairs = (
            {each.name: keywords.pop(each.name) for each in fields(kind) if each.name in keywords}
            for kind in (NodeFeatures, PairFeatures)
        )
        chosen = Selection(NodeFeatures(**of_nodes), PairFeatures(**of_pairs), seed)
        if not chosen.on_nodes and not chosen.on_pairs:
            chosen = replace(chosen, of_nodes=replace(chosen.of_nodes, walks=_DEFAULT_LENGTH))
        require_choice("pairs", chosen.of_pairs.pairs or "all", ("edges", "all"))
        _check_options(chosen.of_nodes, chosen.of_pairs, chosen.every_pair)
        return chosen

    @property
    def on_nodes(self) -> bool:
        """Whether there is a table of nodes."""
        wanted = self.of_nodes
        return any(
            k is not None for k in (wanted.walks, wanted.rwse, wanted.cycles, wanted.cliques)
        )

    @property
    def on_pairs(self) -> bool:
        """Whether there is a table of pairs."""
        return self.of_pairs.resistance or self.of_pairs.distances

    @property
    def every_pair(self) -> bool:
        """Whether that table has all pairs, rather than the edges."""
        wanted = self.of_pairs
        return wanted.pairs == "all" or (wanted.pairs is None and wanted.distances)

    @property
    def is_random(self) -> bool:
        """Whether some values are estimated, by draws that depend on the whole set."""
        return self.of_nodes.samples is not None or self.of_pairs.sketch is not None

    def tables(self, graphs: GraphSet) -> list[Table]:
        """Compute the table of nodes, that of pairs, or both in that order."""
        tables = []
        if self.on_pairs:  # First, because these are the likelier to be refused.
            blocks = list(_pair_blocks(graphs, self.of_pairs, self.every_pair, self.seed))
            tables.append(pair_table(graphs, self.every_pair, blocks))
        if self.on_nodes:
            tables.insert(
                0, node_table(graphs, list(_node_blocks(graphs, self.of_nodes, self.seed)))
            )
        return tables


def _check_options(of_nodes: NodeFeatures, of_pairs: PairFeatures, every: bool) -> None:
    """Refuse an option that would otherwise be ignored."""
    no_walks, sampled = of_nodes.walks is None, of_nodes.samples is not None
    for broken, message in (
        (no_walks and of_nodes.operator != "adjacency", "--operator needs --walks"),
        (of_nodes.scaled and (no_walks or sampled), "--scaled needs --walks without --samples"),
        (sampled and no_walks and of_nodes.rwse is None, "--samples needs --walks or --rwse"),
        (
            of_pairs.sketch is not None and (every or not of_pairs.resistance),
            "--sketch needs --resistance on edges",
        ),
        (
            of_pairs.pairs and not (of_pairs.resistance or of_pairs.distances),
            "--pairs needs --resistance or --distances",
        ),
    ):
        if broken:
            raise InputError(message)


def _node_blocks(graphs: GraphSet, wanted: NodeFeatures, seed: int) -> Iterator[Block]:
    for name, length, first, operator in (
        ("walks", wanted.walks, 0, wanted.operator),
        ("rwse", wanted.rwse, 1, "random-walk"),
    ):
        if length is None:
            continue
        require_count(f"--{name}", length, first)
        if wanted.samples is None:
            values = features.closed_walks(graphs, length, operator, scaled=wanted.scaled)
            parts = [(name, values, _ROUNDED if values.dtype.kind == "f" else "exact")]
        else:
            estimate = features.estimate_closed_walks(
                graphs, length, operator, samples=wanted.samples, seed=seed
            )
            parts = [
                (name, estimate.values, f"estimated from {estimate.samples:,} samples"),
                (f"{name}_error", estimate.standard_errors, "standard errors"),
            ]
        for title, values, accuracy in parts:
            columns = [f"{title}_{k}" for k in range(first, length + 1)]
            yield Block(title, columns, values[:, first:], accuracy)
    for name, size in (("cycles", wanted.cycles), ("cliques", wanted.cliques)):
        if size is not None:
            count = features.cycle_counts if name == "cycles" else features.clique_counts
            counts = count(graphs, require_count(f"--{name}", size, 3))
            yield Block(name, [f"{name}_{k}" for k in range(3, size + 1)], counts, "exact")


def _pair_blocks(graphs: GraphSet, wanted: PairFeatures, every: bool, seed: int) -> Iterator[Block]:
    if wanted.sketch is not None:
        sketch = features.sketch_resistance(graphs, tolerance=wanted.sketch, seed=seed)
        chance = 1 - sketch.failure_probability
        accuracy = f"all within {100 * sketch.tolerance:g}% with probability {chance:g}"
        yield column_block("resistance", sketch.values, accuracy)
    elif wanted.resistance:
        yield column_block(
            "resistance", features.resistance(graphs, "each" if every else "edges"), _ROUNDED
        )
    if wanted.distances:
        accuracy = "exact" if graphs.arcs.weights is None else _ROUNDED
        yield column_block(
            "distance", features.distances(graphs, "each" if every else "edges"), accuracy
        )
