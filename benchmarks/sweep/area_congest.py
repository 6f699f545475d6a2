"""The simulator. The job of a run is the traffic that its protocol must send.

Its floor is the least that a simulator in Python can do: start a generator for each node, and hand
one an inbox for each message, with no metering and no local work. The one peer, PyDistSim, is in
``bench_congest.py``.
"""

import io
import math
from functools import cache, partial
from itertools import cycle, islice

import numpy as np

import tellapart as ta
from benchmarks.bench_congest import Flood, flood
from benchmarks.sweep.cases import Beside, Case, command, products, start_up
from benchmarks.sweep.shapes import SETS, shapes_but
from tellapart import congest

WORD = {"width": 1, "precision": 32}
UNDIRECTED = shapes_but("directed")
CONNECTED = shapes_but("directed", *SETS)
EXTREMES = ("star", "path", "dense", "scale-free")
LONG, SHORT = ("path",), shapes_but("directed", "path", *SETS)
"""Traffic to a root is quadratic on a path, which therefore gets a smaller size."""


def bare_loop(nodes, messages):
    def program():
        while True:
            yield

    programs = [program() for _ in range(nodes)]
    for each in programs:
        next(each)
    for each in islice(cycle(programs), messages):
        each.send({0: "1"})


def simulated(work, names, call, size, shapes, within=60):
    """A case whose call returns a `Run`."""
    counts = {}

    def measured(given):
        run = call(given)
        counts[given] = run.graph.num_nodes, run.messages
        return run

    def traffic(given):
        if given not in counts:
            measured(given)
        return counts[given]

    # On a dozen nodes the floor is less than the fixed cost of a call.
    floor = Beside(
        "a bare loop", lambda s: bare_loop(*traffic(s)), within=within, size=max(size // 10, 200)
    )
    return Case(work, names, measured, floor, lambda s: sum(traffic(s)), size, shapes)


def wl_step(protocol, size, shapes, note="", form=lambda given: given.graphs(), **options):
    def call(given):
        return congest.simulate_wl(form(given), protocol, **WORD, **options).run

    work = f"`simulate_wl`, `{protocol}`{note}"
    return simulated(work, "congest.simulate_wl", call, size, shapes)


def running(program, form=lambda given: given.graphs(), **options):
    return lambda given: congest.run(form(given), program, **WORD, **options)


def traced(given):
    run = congest.run(given.graphs(), flood, trace=True, **WORD)
    assert len(run.trace) == run.bits_per_round.sum() >= run.cut_bits([0])
    return run


def swap_ids(node):
    bits = congest.bits_for(node.size)
    heard = yield from congest.exchange(node, congest.encode(node.id, bits))
    return congest.decode("".join(heard), bits)


def broadcast(node):
    tree = yield from congest.flood(node)
    return (yield from congest.downcast(node, tree, None if node.id else "10" * 64, 128))


def echo(node):
    tree = yield from congest.flood(node)
    gathered = yield from congest.upcast(node, tree, congest.encode(node.id, 24))
    return (yield from congest.scatter(node, tree, gathered, "".join(gathered.records), 24))


@cache
def keys(given):
    return np.random.default_rng(0).integers(given.nodes, size=(given.nodes, 2)).tolist()


def routed(given):
    tokens = [[(goal, 1) for goal in own] for own in keys(given)]
    return congest.route_tokens(given.graphs(), tokens, bits=8, **WORD)


def on_keys(function):
    return lambda given: function(given.graphs(), keys(given), bits=15, **WORD)


def relu_network(width):
    weights = np.random.default_rng(0).integers(-9, 9, (2 * width, width))
    layers = [congest.Layer([congest.Dense(weights, shift=4)], kind) for kind in ("sum", "max")]
    return congest.ReluNetwork(layers, precision=8)


NETWORK = relu_network(16)


@cache
def rows(given):
    return np.random.default_rng(0).integers(-128, 128, (given.nodes, NETWORK.width))


def in_floats(given):
    values, weights = rows(given).astype(float), np.ones((2 * NETWORK.width, NETWORK.width))
    for _ in NETWORK.layers:
        values = np.maximum(np.hstack([values, given.matrix @ values]) @ weights, 0)


@cache
def wl_colors(given):
    return [ta.refine(given.graphs(), depth=depth).node_colors for depth in (1, 2)]


def hashed(given):
    """One type with a slot for each node, as the hub of a star has."""
    family = congest.HashFamily(given.nodes, given.nodes, 1e-6)
    return congest.TypeHash(family, 3, 5, 7, 11)(range(given.nodes))


def multiplied(given):
    field = congest.BinaryField(73, lanes=given.nodes)
    return field.multiply(*[field.pack(range(given.nodes))] * 2)


GADGETS = {
    "RowsGadget": lambda size: congest.RowsGadget(math.isqrt(size), math.isqrt(size) // 2),
    "StarGadget": lambda size: congest.StarGadget(size // 4),
    "PairsGadget": lambda size: congest.PairsGadget(size // 12),
}


def played(make, given):
    gadget = make(given.size)
    alice, bob = np.random.default_rng(0).integers(gadget.base, size=(2, gadget.digits))
    return congest.play(gadget, alice, bob, "tree", **WORD).simulation.run


def searched(given):
    return congest.find_failure(GADGETS["StarGadget"](given.size), "hash", attempts=4, **WORD)


def plays(given):
    gadget = GADGETS["StarGadget"](given.size)
    for _ in range(4):
        congest.play(gadget, *[[0] * gadget.digits] * 2, "hash", **WORD)


def drawn(given):
    runs = [congest.simulate_wl(given.graphs(), "tree", **WORD)]
    congest.plot(congest.plan(given.graphs(), **WORD), runs).savefig(io.BytesIO(), format="png")


def empty_figure(given):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11.2, 4.2), dpi=130, layout="constrained")
    figure.subplots(1, 2, subplot_kw={"xscale": "log", "yscale": "log"})
    figure.savefig(io.BytesIO(), format="png")


def hops(given):
    """About the hops of a timetable: three for each token of each step."""
    return 3 * given.nodes * math.comb(congest.bits_for(given.nodes) + 2, 2)


@cache
def with_hub(given):
    return congest.build_network(given.graphs(), "wl+virtual-node")[0]


def for_each_node(within):
    return Beside("a bare loop", lambda given: bare_loop(1, given.nodes), within=within)


CASES = [
    simulated("`run`, a generator", "congest.run congest.Node", running(flood), 40_000, CONNECTED),
    simulated("`run`, a class", "congest.Program", running(Flood), 40_000, EXTREMES),
    simulated(
        "`run`, from networkx", "congest.run", running(flood, lambda s: s.networkx), 20_000, LONG
    ),
    simulated(
        "`run`, counting lines", "congest.run", running(flood, budget="n"), 20_000, EXTREMES, 120
    ),
    simulated("`run`, with its trace", "congest.run", traced, 20_000, EXTREMES, 120),
    simulated(
        "`exchange`",
        "congest.exchange congest.encode congest.decode congest.bits_for",
        running(swap_ids),
        15_000,
        (*EXTREMES, "tiny graphs"),
    ),
    simulated(
        "`flood`, `downcast`", "congest.flood congest.downcast", running(broadcast), 8_000, EXTREMES
    ),
    *(
        simulated("`upcast`, `scatter`", "congest.upcast congest.scatter", running(echo), *where)
        for where in [(6_000, ("star", "dense", "scale-free")), (300, LONG)]
    ),
    wl_step("hash", 10_000, UNDIRECTED),
    wl_step("hash", 5_000, ("grid",), ", from PyG", lambda given: given.pyg),
    wl_step("hash", 4_000, ("scale-free",), ", 3 steps", iterations=3),
    wl_step("biased-hash", 10_000, (*EXTREMES, "tiny graphs")),
    wl_step("biased-hash", 2_000, ("text labels", "64 features")),
    wl_step("virtual-node", 8_000, UNDIRECTED),
    *(wl_step(protocol, 2_500, SHORT) for protocol in ("tree", "hash-rank")),
    *(wl_step(protocol, 300, LONG) for protocol in ("tree", "hash-rank")),
    wl_step("virtual-edges", 600, (*EXTREMES, "tiny graphs")),
    simulated("`route_tokens`", "congest.route_tokens", routed, 6_000, ("star", "scale-free")),
    simulated("`route_tokens`", "congest.route_tokens", routed, 400, ("path", "dense")),
    simulated(
        "`sort_tokens`",
        "congest.sort_tokens congest.sort_keys congest.sorting_duties",
        on_keys(congest.sort_tokens),
        400,
        EXTREMES,
    ),
    simulated(
        "`rank_tokens`",
        "congest.rank_tokens congest.rank_keys",
        on_keys(congest.rank_tokens),
        300,
        EXTREMES,
    ),
    simulated(
        "`ReluNetwork.run`",
        "congest.ReluNetwork congest.Layer congest.Dense",
        lambda s: NETWORK.run(s.graphs(), rows(s)),
        4_000,
        (*EXTREMES, "tiny graphs"),
        200,
    ),
    Case(
        "`ReluNetwork.evaluate`",
        "congest.ReluNetwork",
        lambda s: NETWORK.evaluate(s.graphs(), rows(s)),
        Beside("two sum layers in SciPy's floats", in_floats, within=4),
        size=100_000,
        shapes=UNDIRECTED,
    ),
    Case(
        "`plan`",
        "congest.plan",
        lambda s: congest.plan(s.graphs(), **WORD),
        products(1, 100),
        shapes=shapes_but("directed", "dense"),
    ),
    Case(
        "`plan`, with routes",
        "congest.plan",
        lambda s: congest.plan(s.graphs(), **WORD),
        Beside("a bare loop over the hops", lambda s: bare_loop(1, hops(s)), within=4),
        job=hops,
        size=8_000,
        shapes=("path", "dense"),
    ),
    Case(
        "`capacity`",
        "congest.capacity",
        lambda s: congest.capacity(s.graphs(), **WORD),
        products(1, 60),
    ),
    Case(
        "`satisfies_wl`",
        "congest.satisfies_wl congest.wl_violation",
        lambda s: congest.satisfies_wl(s.graphs(), *wl_colors(s)),
        products(1, 60),
        shapes=UNDIRECTED,
    ),
    Case(
        "`largest_component`",
        "congest.largest_component congest.underlying",
        lambda s: congest.largest_component(s.graphs()),
        products(1, 60),
    ),
    Case(
        "`account`",
        "congest.account congest.build_network congest.readout",
        lambda s: congest.account(s.graphs(), "wl+virtual-node", iterations=1, **WORD),
        Beside(
            "its run alone", lambda s: congest.simulate_wl(with_hub(s), "hash", **WORD), within=1.5
        ),
        size=5_000,
        shapes=("grid", "tiny graphs"),
    ),
    Case(
        "`TypeHash`",
        "congest.HashFamily congest.TypeHash",
        hashed,
        for_each_node(30),
        size=200_000,
        shapes=LONG,
    ),
    Case(
        "`BinaryField`",
        "congest.BinaryField",
        multiplied,
        for_each_node(30),
        size=40_000,
        shapes=LONG,
    ),
    *(
        simulated(
            f"`play` on a `{name}`",
            f"congest.play congest.Gadget congest.{name}",
            partial(played, make),
            6_000,
            LONG,
        )
        for name, make in GADGETS.items()
    ),
    Case(
        "`find_failure`",
        "congest.find_failure",
        searched,
        Beside("playing its attempts", plays, within=2),
        size=3_000,
        shapes=LONG,
    ),
    Case(
        "`plot`",
        "congest.plot",
        drawn,
        Beside("an empty figure", empty_figure, within=3),
        size=1_000,
        shapes=("grid",),
    ),
    Case(
        "`tellapart simulate`",
        "tellapart:simulate",
        lambda s: command("simulate", s.file),
        start_up(3),
        size=600,
        shapes=("scale-free",),
    ),
    Case(
        "`tellapart reproduce table1`, which has one size",
        "tellapart:reproduce",
        lambda _: command("reproduce", "table1"),
        start_up(3),
        job=lambda _: 1,
        size=600,
        shapes=LONG,
    ),
]
