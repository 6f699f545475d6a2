"""The lower bounds of the CONGEST paper's Table 1, beside protocols run on their gadgets."""

from collections.abc import Iterator, Sequence

import numpy as np

from tellapart.congest.gadgets import Gadget, PairsGadget, RowsGadget, StarGadget
from tellapart.congest.reductions import Reduction, find_failure, play
from tellapart.experiments import Cell, Options, Result, Row, Table

_PRECISION = 8
_FAILURE = 0.01


def run(options: Options) -> Result:
    """Solve each two-party problem with WL protocols, then starve them until they fail."""
    scales, seed = (1, 2, 4, 8, 16) if options.full else (1, 2, 4), options.seed
    rows = [RowsGadget(32 * scale, 8 * scale) for scale in scales]
    pairs = [PairsGadget(100 * scale) for scale in scales]
    rows.append(RowsGadget(10, 1, bridge=10 * scales[-1]))
    pairs.append(PairsGadget(2, bridge=10 * scales[-1]))
    return Result(
        "What one WL step must cost: the lower bounds of the CONGEST paper's Table 1",
        {"width x precision": _PRECISION, "failure probability": _FAILURE, "seed": seed},
        [
            Table(
                "Theorem 2: rounds on gadgets for equality",
                list(_depths(rows, ["tree", "virtual-node"], "Ω(D + m / wp)", seed)),
            ),
            Table(
                "Theorem 6: random bits of hash, on stars",
                [_random_bits(StarGadget(500 * scale), seed) for scale in scales],
            ),
            Table(
                "Theorem 7: rounds on gadgets for exists-equal, with as many colors as nodes",
                list(_depths(pairs, ["tree", "hash-rank"], "Ω(D + n / wp)", seed)),
            ),
            Table("Inputs tried until a starved protocol fails", list(_searches(seed))),
        ],
        [
            "A lower bound holds for the worst input of its family. Each measured figure is the "
            "greater of two runs, on equal and on independent random inputs.",
            "The gadgets with a long bridge show the term D.",
            "A virtual node adds edges across the cut, so Theorem 2 does not bind it.",
            "Theorem 7's explicit bound is for error-free protocols only: the paper's proof for "
            "bounded error has a gap, so hash-rank is shown without one.",
            "A node that is stopped keeps its old color, so tree fails wherever it is cut short, "
            "and not only below the bound.",
            "The stars that are searched are too small for Theorem 6's explicit bound. Its "
            "counting still applies: their hubs have more types than the protocol has colors.",
        ],
    )


def _play_twice(gadget: Gadget, protocol: str, seed: int) -> list[Reduction]:
    alice, bob = np.random.default_rng(seed).integers(0, gadget.base, (2, gadget.digits))
    return [
        play(
            gadget,
            alice,
            other,
            protocol,
            width=1,
            precision=_PRECISION,
            seed=seed,
            failure_probability=_FAILURE,
        )
        for other in (alice, bob)
    ]


def _details(gadget: Gadget, games: list[Reduction], least: int | None) -> dict[str, Cell]:
    graph = games[0].simulation.graph
    return {
        "explicit lower bound": least,
        "n": graph.num_nodes,
        "m": graph.num_edges,
        "bridge": gadget.bridge,
        "bits across the cut": max(game.cut_bits for game in games),
        "right answers": f"{sum(game.answer == game.truth for game in games)} of {len(games)}",
    }


def _depths(
    gadgets: Sequence[Gadget], protocols: list[str], order: str, seed: int
) -> Iterator[Row]:
    for protocol in protocols:
        for gadget in gadgets:
            games = _play_twice(gadget, protocol, seed)
            rounds = max(game.simulation.rounds for game in games)
            least = gadget.least_rounds(width=1, precision=_PRECISION)
            yield Row(
                protocol,
                rounds,
                None if protocol == "virtual-node" else order,
                _details(gadget, games, least if protocol == "tree" else None),
            )


def _random_bits(gadget: StarGadget, seed: int) -> Row:
    games = _play_twice(gadget, "hash", seed)
    simulation = games[0].simulation
    least = StarGadget(gadget.digits, simulation.num_colors).least_random_bits(
        depth=simulation.rounds, width=1, precision=_PRECISION, failure_probability=_FAILURE
    )
    return Row("hash", simulation.random_bits, "Ω(log n)", _details(gadget, games, least))


def _searches(seed: int) -> Iterator[Row]:
    rows, pairs = RowsGadget(32, 8), PairsGadget(20)
    short = [gadget.least_rounds(width=1, precision=_PRECISION) - 1 for gadget in (rows, pairs)]
    for label, gadget, protocol, rounds, random_bits, failure in [
        (f"Theorem 2: tree, stopped after {short[0]} rounds", rows, "tree", short[0], 0, _FAILURE),
        ("Theorem 2: hash at risk 9/10, with a fixed seed", rows, "hash", None, 0, 0.9),
        ("Stars: hash at risk 1/2, with a fixed seed", StarGadget(12), "hash", None, 0, 0.5),
        ("Stars: hash at risk 1/5, with 2 random bits", StarGadget(16), "hash", None, 2, 0.2),
        (f"Theorem 7: tree, stopped after {short[1]} rounds", pairs, "tree", short[1], 0, _FAILURE),
    ]:
        found = find_failure(
            gadget,
            protocol,
            width=1,
            precision=_PRECISION,
            rounds=rounds,
            random_bits=random_bits,
            seed=seed,
            failure_probability=failure,
        )
        if found is None:
            yield Row(label, "none found")
        else:
            details: dict[str, Cell] = {
                "failure probability": found.probability,
                "at nodes": " and ".join(map(str, found.nodes)),
                "found by": "a fooling pair" if found.fooled else "a direct run",
            }
            yield Row(label, found.attempts, None, details)
