"""The text form, the estimates and the refusals."""

import pickle
import tracemalloc

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import csr_array

import tellapart as ta
from tellapart.models import Change, subgraph_wl
from tests import plain
from tests.plain import build, partition

CHANGES = {
    Change.NOTHING: ["wl"],
    Change.NODE_FEATURES: ["wl+walks:8", "wl+rwse:4", "wl+cycles:5+cliques:4"],
    Change.EDGE_FEATURES: ["wl+resistance", "wl+resistance+walks:3"],
    Change.ARCHITECTURE: [
        *("wl+pair-resistance", "wl+virtual-node", "spd-wl", "rd-wl+walks:4", "marked-wl"),
        *("deleted-wl", "ego-wl:2", "2-wl", "3-wl", "2-fwl", "3-fwl", "iso"),
    ],
}
MODELS = [name for names in CHANGES.values() for name in names]


def test_text_form_round_trips():
    for change, names in CHANGES.items():
        for name in names:
            model = ta.Model.parse(name)
            assert (str(model), model.change) == (name, change)
            assert model == ta.Model(model.test, model.steps) == pickle.loads(pickle.dumps(model))
    assert len({ta.Model(name) for name in 2 * MODELS}) == len(MODELS)
    assert ta.Model(" WL + Walks:8") == ta.Model() + "walks:8" == ta.Model("wl", "walks:8")
    assert str(ta.Model("1-wl")) == str(ta.Model("1-fwl")) == "wl"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2fwl", "did you mean '2-fwl'"),
        ("marked", "did you mean 'marked-wl'"),
        ("ego-wl", "did you mean 'ego-wl:2'"),
        ("wl+walk:12", "did you mean 'walks:12'"),
        ("wl+walks:-1", "did you mean 'walks:1'"),
        ("wl+resistence", "did you mean 'resistance'"),
        ("walks:8", r"try 'wl\+walks:8'"),
        ("wl+2-fwl", "is a test"),
        ("wl+cycles:2", "from 3"),
        ("0-wl", "from 1"),
        ("wl+walks:" + "9" * 5000, "unknown step"),
        ("", "choose from wl"),
        (3, "a model is text"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_mistyped_models(text, message):
    with pytest.raises(ta.InputError, match=message):
        ta.refine("prism", text)


@pytest.mark.parametrize("name", MODELS)
def test_sets_without_nodes_or_graphs(name):
    empty, lone = plain.undirected(0, []), plain.undirected(1, [])
    for drawn in ([], [empty], [empty, lone, empty, lone]):
        graphs = build(*drawn)
        coloring = pickle.loads(pickle.dumps(ta.refine(graphs, name)))
        assert partition(coloring.graph_colors) == partition(drawn)
        assert partition(ta.fingerprint(graphs, name)) == partition(drawn)
        assert coloring.node_colors.tolist() == [0] * graphs.num_nodes
        assert len(coloring.pair_colors([])) == 0
    found = ta.compare_pairs(build(empty, empty, empty, lone), name)
    assert [each.distinguished for each in found] == [False, True]


def test_estimates_rise_up_the_ladder():
    ladder = ["wl", "wl+walks:4", "wl+walks:8", "spd-wl", "2-fwl", "3-wl", "3-fwl"]
    costs = [ta.Model(name).estimate("random-graphs").operations for name in ladder]
    assert costs == sorted(costs)


@pytest.mark.parametrize(
    ("name", "limit", "cheaper"),
    [("3-fwl", "memory", "2-fwl"), ("60-fwl", "memory", "2-fwl"), ("2-fwl", "work", "spd-wl")],
)
def test_a_model_that_would_not_fit_is_refused_before_it_allocates(name, limit, cheaper):
    graph = ta.as_graphs(nx.cycle_graph(2000))
    message = f"{name} on 2,000 nodes would .* about .*TELLAPART_{limit.upper()}.*such as {cheaper}"
    with ta.limits(**{limit: 2e9}):
        for call in (
            ta.refine,
            ta.fingerprint,
            ta.refine,
        ):  # The last is measured, with all loaded.
            tracemalloc.start()
            with pytest.raises(ta.LimitError, match=message):
                call(graph, name)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
    assert peak < 1e6


@pytest.mark.parametrize("name", ["spd-wl", "rd-wl", "marked-wl", "3-wl", "2-fwl", "3-fwl"])
def test_memory_follows_the_largest_graph_and_the_estimate(name):
    size, copies = (41, 8) if name[0] == "3" else (251, 8)
    peaks = []
    for graphs in (ta.generators.csl(size, (5,), count) for count in (1, 1, copies)):
        tracemalloc.start()
        with ta.limits(threads=1):
            ta.refine(graphs, name)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < min(
        1.5 * peaks[1] + 400 * graphs.num_nodes, ta.Model(name).estimate(graphs).memory
    )


def test_a_subgraph_test_runs_again_to_keep_its_error_bound(monkeypatch):
    once = ta.refine("csl", "marked-wl")
    monkeypatch.setattr(subgraph_wl, "ERROR_BUDGET", once.error_bound / 2)
    twice = ta.refine("csl", "marked-wl")
    assert twice.error_bound == once.error_bound**2
    assert (twice.node_colors == once.node_colors).all()


@pytest.mark.parametrize("name", ["marked-wl", "deleted-wl", "2-wl"])
def test_estimates_count_the_rounds_of_a_long_tail(name):
    thin = ta.as_graphs(nx.lollipop_graph(30, 570))
    mixed = nx.gnm_random_graph(600, thin.num_edges, seed=0)
    estimate = ta.Model(name).estimate
    assert estimate(thin).operations > 8 * estimate(mixed).operations
    assert estimate(thin) == estimate(ta.generators.shuffle(thin))
    assert estimate(thin, 2).operations < 2 * estimate(mixed, 2).operations


def test_ego_nets_of_a_star_are_linear():
    star = ta.as_graphs(np.stack([np.zeros(200_000, int), np.arange(1, 200_001)], axis=1))
    with ta.limits(work=1e9):
        assert ta.refine(star, "ego-wl:1").node_colors.max() == 1


def test_the_cheaper_model_asks_no_larger_change():
    with pytest.raises(ta.LimitError, match=r"such as wl\+walks:8"), ta.limits(memory=1e9):
        ta.refine("prism", "wl+walks:999999999")


def test_colors_do_not_depend_on_the_seed():
    for name in ("2-fwl", "rd-wl", "ego-wl:2+rwse:8"):
        first, second = (ta.refine("csl", name, seed=seed).node_colors for seed in (0, 2**70))
        assert (first == second).all()


def test_iso_gives_orbits():
    graph = build(plain.cycles(3, 4))
    assert partition(ta.refine(graph).node_colors) == [0] * 7
    coloring = ta.refine(graph, "iso")
    assert (coloring.exact, partition(coloring.node_colors)) == (True, [0] * 3 + [1] * 4)
    assert partition(coloring.pair_colors([(3, 4), (3, 5), (6, 3), (0, 1)])) == [0, 1, 0, 2]


@pytest.mark.parametrize("pairs", [[(0, 6)], [(0, 12)], [(-1, 0)], [0, 1], [(0.0, 1.0)]])
def test_bad_pairs(pairs):
    with pytest.raises(ta.InputError, match="pair"):
        ta.refine(["prism", "k33"], "2-fwl").pair_colors(pairs)


def test_resistance_needs_undirected_graphs():
    with pytest.raises(ta.InputError, match="directed"):
        ta.refine(ta.generators.paley(7), "rd-wl")


def test_an_auxiliary_graph_that_would_not_fit_is_refused():
    with pytest.raises(ta.LimitError, match="without building it"):
        ta.Model("3-fwl").auxiliary_graph(nx.cycle_graph(1000))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ta.Model("2-fwl").estimate("prism", -1), "depth must be"),
        (lambda: ta.Model("wl", 3), "a step is text"),
        (lambda: ta.refine("prism", ta.models.NodeStep("own", len)), "needs a test"),
        (lambda: ta.models.NodeStep("own", len, cost_class=2), "CostClass"),
        (lambda: ta.refine("prism").pair_colors([(0, 1), (2,)]), "two node positions"),
    ],
)
def test_misuse_is_explained(call, message):
    with pytest.raises(ta.InputError, match=message):
        call()


def test_a_model_extends_another():
    assert ta.Model(ta.Model("wl+walks:3"), ["rwse:2"]) == ta.Model("wl+walks:3+rwse:2")


def test_a_step_may_return_sparse_rows():
    step = ta.models.NodeStep(
        "degree", lambda graphs: csr_array(graphs.adjacency().sum(1)[:, None])
    )
    assert ta.refine(nx.path_graph(3), ta.Model("wl", step), 0).node_colors.max() == 1
