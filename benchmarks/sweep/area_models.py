"""Every test and step, users' own parts, comparing, and the functions that networkx also has."""

import warnings
from dataclasses import replace
from functools import cache

import networkx as nx
import numpy as np
import pynauty
from scipy.sparse import block_diag, csgraph

import tellapart as ta
from benchmarks.sweep.cases import Beside, Case, command, products, start_up
from benchmarks.sweep.peers import same_classes
from benchmarks.sweep.shapes import SETS, SHAPES, shapes_but
from tellapart import models

warnings.filterwarnings("ignore", "The hashes produced")

UNDIRECTED, SINGLE = shapes_but("directed"), shapes_but(*SETS)
FEW = ("wheel", "grid", "scale-free", "tiny graphs")
DEPTH = 3


def power(order):
    return lambda given: float((given.sizes.astype(float) ** order).sum())


def rooted(given):
    """The job of a pass over its graph for each node."""
    return given.pairs * given.size / given.nodes


def neighbor_pairs(given):
    return float((np.diff(given.matrix.indptr) ** 2.0).sum())


def ego_nets(given):
    """The job of radius 1: each edge meets the neighbors of its lesser end."""
    return given.size + np.diff(given.matrix.indptr)[given.edges].min(axis=1).sum()


def refined(model, depth=None):
    return lambda s: ta.refine(s.graphs(), model, depth).graph_colors


# The tests above 1-WL. No library offers them, so each stands beside a floor.


def passes(job, within):
    """The floor of a test whose every round adds up one number for each unit of its job."""

    def add(given):
        for _ in range(DEPTH + 1):
            (np.ones(int(job(given))) * 3).sum()

    return Beside(f"{DEPTH + 1} NumPy passes over that many numbers", add, within=within)


def ladder(model, job, size, floor, shapes=tuple(SHAPES)):
    """Tiny graphs make no job large, so there are more of them."""
    stable = Case(
        f"`refine`, {model}",
        "refine Model models.Model models.Test",
        refined(model),
        None,
        job,
        size,
        shapes,
    )
    shallow = Case(
        f"`fingerprint`, {model}, depth {DEPTH}",
        "fingerprint",
        lambda s: ta.fingerprint(s.graphs(), model, DEPTH),
        replace(floor, size=size),
        job,
        size,
        FEW[:-1],
    )
    tiny = {"size": 20_000, "shapes": FEW[-1:]}
    return [
        replace(stable, shapes=tuple(shape for shape in shapes if shape != FEW[-1])),
        replace(stable, **tiny),
        shallow,
        replace(shallow, beside=replace(floor, size=20_000), **tiny),
    ]


TESTS = [
    *ladder("spd-wl", rooted, 2_000, passes(rooted, 20)),
    *ladder("rd-wl", power(3), 1_000, passes(power(3), 20), UNDIRECTED),
    *ladder("marked-wl", rooted, 1_200, passes(rooted, 20)),
    *ladder("deleted-wl", rooted, 1_200, passes(rooted, 20)),
    *ladder("ego-wl:1", ego_nets, 50_000, passes(ego_nets, 50)),
    *ladder("2-wl", power(2), 1_500, passes(power(2), 50)),
    *ladder("2-fwl", power(3), 600, passes(power(3), 20)),
    *ladder("3-wl", power(3), 150, passes(power(3), 200), FEW),
    *ladder("3-fwl", power(4), 150, passes(power(4), 200), FEW),
    Case(
        "`fingerprint`, marked-wl, until stable",
        "fingerprint",
        lambda s: ta.fingerprint(s.graphs(), "marked-wl"),
        job=rooted,
        size=800,
        shapes=("path", *FEW),
    ),
    *(
        Case(
            f"`pair_colors` of the edges, {model}",
            "refine",
            lambda s, model=model: ta.refine(s.graphs(), model).pair_colors(s.edges),
            job=job,
            size=size,
            shapes=("path", *FEW),
        )
        for model, job, size in [
            ("marked-wl", rooted, 1_000),
            ("2-fwl", power(3), 400),
            ("iso", lambda s: s.size, 100_000),
        ]
    ),
    Case(
        "`Model.auxiliary_graph`, spd-wl",
        "Model",
        lambda s: ta.Model("spd-wl").auxiliary_graph(s.graphs()),
        job=power(2),
        size=1_000,
        shapes=FEW,
    ),
    Case(
        "`Model.estimate`, marked-wl with walks",
        "Model",
        lambda s: ta.Model("marked-wl+walks:4").estimate(s.graphs()),
        size=200_000,
    ),
]

# Isomorphism


@cache
def colors_of(given):
    """Each graph's labels as numbers, which bliss and nauty need."""
    if given.labels is None:
        return [None] * len(given.sizes)
    codes = np.unique(given.labels, axis=0, return_inverse=True)[1].ravel()
    return [part.tolist() for part in np.split(codes, given.sizes.cumsum()[:-1])]


def bliss_forms(given):
    forms = []
    for graph, colors in zip(given.igraph, colors_of(given), strict=True):
        ordered = graph.permute_vertices(graph.canonical_permutation(sh="fsm", color=colors))
        forms.append((len(graph.vs), *sorted(ordered.get_edgelist())))
    return forms


def bliss_generators(given):
    pairs = zip(given.igraph, colors_of(given), strict=True)
    return [graph.automorphism_group(sh="fsm", color=colors) for graph, colors in pairs]


@cache
def for_nauty(given):
    return [pynauty.Graph(len(g), adjacency_dict=nx.to_dict_of_lists(g)) for g in given.networkx]


def nauty_forms(given):
    return [pynauty.certificate(graph) for graph in for_nauty(given)]


@cache
def twin(given):
    """The same graphs, with the nodes of each in another order."""
    owners = np.arange(len(given.sizes)).repeat(given.sizes)
    order = np.lexsort((np.random.default_rng(0).random(given.nodes), owners))
    edges = order.argsort()[given.edges]
    labels = None if given.labels is None else given.labels[order]
    return replace(given, edges=edges[edges[:, 0].argsort()], labels=labels)


@cache
def changed(given):
    """The twin, without one edge of each graph."""
    other = twin(given)
    firsts = other.edges[:, 0].searchsorted(given.sizes.cumsum() - given.sizes)
    return replace(other, edges=np.delete(other.edges, firsts, axis=0))


def bliss_verdicts(given):
    sides = given.igraph, twin(given).igraph, colors_of(given), colors_of(twin(given))
    return [
        a.isomorphic_bliss(b, True, sh1="fsm", color1=first, color2=second)[0]
        for a, b, first, second in zip(*sides, strict=True)
    ]


def for_bliss(work, names, call, peer, agree=None):
    """bliss takes more than quadratic time on a star, so there it gets a smaller one."""
    return [
        Case(
            work, names, call, Beside("bliss", peer, 2, None, agree, most), size=200_000, shapes=on
        )
        for on, most in [(("star",), 1_000), (shapes_but("star"), None)]
    ]


def in_pairs(given, other):
    return replace(_in_pairs(given, other))


@cache
def _in_pairs(given, other):
    both = ta.as_graphs([given.graphs(), other(given).graphs()])
    return both[np.arange(len(both)).reshape(2, -1).T.ravel()]


ISOMORPHISM = [
    *for_bliss(
        "`fingerprint`, iso",
        "fingerprint",
        lambda s: ta.fingerprint(s.graphs(), "iso"),
        bliss_forms,
        same_classes,
    ),
    Case(
        "`refine`, iso: classes",
        "refine",
        refined("iso"),
        Beside("pynauty", nauty_forms, faster=2, agree=same_classes),
        shapes=("tiny graphs",),
    ),
    *for_bliss(
        "`refine`, iso: orbits",
        "refine",
        lambda s: ta.refine(s.graphs(), "iso").node_colors,
        bliss_generators,
    ),
    *for_bliss(
        "`compare_pairs`, isomorphic, with mappings",
        "compare_pairs",
        lambda s: [found.isomorphic for found in ta.compare_pairs(in_pairs(s, twin))],
        bliss_verdicts,
        list.__eq__,
    ),
]

# Steps, which should cost little more than their values and 1-WL


def step(name, job, size, shapes=FEW):
    model = ta.Model("wl", name)
    (part,) = model.steps

    def parts(given):
        return part.keys(given.graphs()), ta.refine(given.graphs())

    floor = Beside("its keys, and 1-WL", parts, within=3)
    return [
        Case(f"`refine`, {model}", "refine models.Step", refined(model), floor, job, size, shapes),
        Case(
            f"`fingerprint`, {model}",
            "fingerprint",
            lambda s: ta.fingerprint(s.graphs(), model),
            floor,
            job,
            size,
            ("grid", "tiny graphs"),
        ),
    ]


def degrees(graphs):
    return np.diff(graphs.arcs.indptr)


def own(part, test="wl"):
    model = ta.Model(test, part)
    name = f"models.{type(part or test).__name__}"
    return Case(
        f"`refine`, with a `{name}`",
        f"{name} models.CostClass",
        refined(model, DEPTH),
        products(DEPTH, 100),
    )


MESHES = ("wheel", "path", "grid", "tiny graphs")
STEPS = [
    *step("walks:4", ego_nets, 100_000, tuple(SHAPES)),
    *step("rwse:4", ego_nets, 100_000),
    *step("cycles:4", ego_nets, 100_000),
    *step("cliques:3", ego_nets, 100_000),
    *step("resistance", lambda s: s.size ** (1.5 if s.shape == "grid" else 1), 30_000, MESHES),
    *step("pair-resistance", neighbor_pairs, 3_000, MESHES),
    Case(
        "`refine`, wl+virtual-node",
        "refine",
        refined("wl+virtual-node", DEPTH),
        products(DEPTH, 100),
        size=200_000,
    ),
    *(
        replace(case, size=200_000, shapes=(*FEW, "directed", "text labels"))
        for case in [
            own(models.NodeStep("degree", degrees, cost_class=models.CostClass(1))),
            own(models.EdgeStep("degrees", lambda g: degrees(g)[g.edges].sum(axis=1))),
            own(models.GraphStep("unchanged", lambda graphs: graphs)),
            own((), models.NodeTest("degree", degrees)),
        ]
    ),
    Case(
        "`refine`, with a `models.DistanceTest`",
        "models.DistanceTest",
        refined(ta.Model(models.DistanceTest("hops", lambda g: hops(g.adjacency())))),
        Beside(
            "its function", lambda s: [hops(g.adjacency()) for g in s.graphs()], None, 3, size=1_500
        ),
        rooted,
        1_500,
        FEW,
    ),
    Case(
        "`Neighborhoods`",
        "models.Neighborhoods",
        lambda s: models.Neighborhoods.of(s.graphs()).adjacent,
        job=neighbor_pairs,
        size=3_000,
        shapes=FEW,
    ),
]


def hops(matrix):
    return csgraph.shortest_path(matrix, "D", unweighted=True)


# Comparing, and networkx's signatures


def hashes(library, name="weisfeiler_lehman_graph_hash"):
    function = getattr(library, name)
    return lambda s: [function(graph, node_attr=s.node_attr) for graph in s.networkx]


def hashes_differ(other):
    def compare(given):
        return [a != b for a, b in zip(hashes(nx)(given), hashes(nx)(other(given)), strict=True)]

    return Beside("networkx's hashes, depth 3", compare, faster=2, agree=list.__eq__)


def compared(other, *options):
    def compare(given):
        sides = (*given.networkx, *other(given).networkx)
        if given.node_attr:
            sides = [ta.as_graphs(graph, node_attr=given.node_attr) for graph in sides]
        return [ta.compare(*sides, *options).distinguished]

    return compare


def last_hashes(results):
    return [own[-1] for result in results for own in result.values()]


@cache
def rings(given):
    """A pair that 1-WL leaves together: the graph beside a hexagon, and beside two triangles."""
    graph = given.graphs()
    return [
        ta.as_graphs(block_diag([graph.adjacency(), ta.read(name).adjacency()], "csr"))
        for name in ("hexagon", "two-triangles")
    ]


COMPARING = [
    *(
        Case(work, "compare", compared(*how), hashes_differ(how[0]), size=50_000, shapes=SINGLE)
        for work, how in [
            ("`compare`, different, from networkx", [changed]),
            ("`compare`, wl, depth 3, alike, from networkx", [twin, "wl", DEPTH]),
        ]
    ),
    Case(
        "`compare_pairs`, different",
        "compare_pairs",
        lambda s: [found.distinguished for found in ta.compare_pairs(in_pairs(s, changed))],
        hashes_differ(changed),
        size=200_000,
        shapes=SETS,
    ),
    Case(
        "`compare`, climbing to closed walks",
        "compare",
        lambda s: ta.compare(*rings(s)).model,
        job=ego_nets,
        size=50_000,
        shapes=("star", "wheel", "path", "grid", "scale-free"),
    ),
    Case(
        "`weisfeiler_lehman_graph_hash`",
        "weisfeiler_lehman_graph_hash",
        hashes(ta),
        Beside("networkx", hashes(nx), faster=2, agree=same_classes),
        size=100_000,
    ),
    Case(
        "`weisfeiler_lehman_subgraph_hashes`",
        "weisfeiler_lehman_subgraph_hashes",
        hashes(ta, "weisfeiler_lehman_subgraph_hashes"),
        Beside(
            "networkx",
            hashes(nx, "weisfeiler_lehman_subgraph_hashes"),
            faster=2,
            agree=lambda ours, theirs: same_classes(last_hashes(ours), last_hashes(theirs)),
        ),
        size=100_000,
    ),
    Case(
        "`tellapart compare`, isomorphic",
        "tellapart:compare",
        lambda s: command("compare", s.file, twin(s).file),
        start_up(within=2),
        shapes=("grid",),
    ),
]

CASES = [*TESTS, *ISOMORPHISM, *STEPS, *COMPARING]
