from itertools import combinations_with_replacement, product

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tellapart as ta
from tellapart import congest
from tellapart.congest import PairsGadget, RowsGadget, StarGadget
from tests.congest.naive_congest import is_wl_step, neighbors_of, types_of

GADGETS = [
    RowsGadget(3, 2),
    RowsGadget(2, 1, bridge=3),
    StarGadget(4),
    PairsGadget(2),
    PairsGadget(1, bridge=4),
]
BYTE = {"width": 1, "precision": 8}


def test_golden_bounds():
    assert (RowsGadget(32, 8).num_colors, RowsGadget(32, 8).least_rounds(**BYTE)) == (146, 12)
    assert (PairsGadget(100).num_colors, PairsGadget(100).least_rounds(**BYTE)) == (602, 46)
    options = {"depth": 1, "width": 1, "precision": 11}
    assert StarGadget(1000, 2002).least_random_bits(failure_probability=0.01, **options) == 11
    assert StarGadget(1000).least_random_bits(failure_probability=0.5, **options) == 0
    assert RowsGadget(32, 8, bridge=40).least_rounds(**BYTE) == 42
    assert PairsGadget(2, bridge=40).least_rounds(**BYTE) == 42


def test_shapes():
    graph = RowsGadget(5, 3).build([[0] * 5] * 3, [[1] * 5] * 3).graph
    assert (graph.num_nodes, graph.num_edges) == (4 * 5 + 2 * 3 + 2, 2 * 3 * 6 + 4 * 5 - 1)
    for gadget in GADGETS:
        instance = gadget.build([0] * gadget.digits, [1] * gadget.digits)
        whole = nx.Graph(dict(enumerate(neighbors_of(instance.graph))))
        assert nx.is_connected(whole)
        assert nx.cut_size(whole, range(instance.side)) == 1
        assert nx.shortest_path_length(whole, 0, instance.side) == gadget.bridge
        assert max(instance.colors) < gadget.num_colors == len(whole)


def test_numbers_pick_pairs_in_lexicographic_order():
    gadget = PairsGadget(1)
    pairs = [tuple(gadget.build([number], [0]).colors[2:4]) for number in range(gadget.base)]
    assert pairs == list(combinations_with_replacement(range(8), 2))


@pytest.mark.parametrize("gadget", [RowsGadget(2, 2), StarGadget(3), PairsGadget(1)])
def test_one_wl_step_decides_the_problem_for_all_inputs(gadget):
    for alice, bob in product(product(range(gadget.base), repeat=gadget.digits), repeat=2):
        graph, colors, side = gadget.build(alice, bob)
        types = types_of(graph, colors)
        watched = ([types[node + shift] for node in gadget.watched] for shift in (0, side))
        assert gadget.answer(*watched) == gadget.truth(alice, bob)


@given(st.sampled_from(GADGETS), st.sampled_from(list(congest.PROTOCOLS)), st.data())
def test_any_protocol_solves_the_problem_and_its_cut_is_metered(gadget, protocol, data):
    digits = st.lists(st.integers(0, 1), min_size=gadget.digits, max_size=gadget.digits)
    alice = data.draw(digits)
    bob = data.draw(st.just(alice) | digits)
    result = congest.play(gadget, alice, bob, protocol, trace=True, **BYTE)
    assert result.answer == result.truth
    trace, side = result.simulation.run.trace, gadget.side
    crossing = [each.bits for each in trace if (each.sender < side) != (each.receiver < side)]
    assert result.cut_bits == len("".join(crossing))


@pytest.mark.parametrize("gadget", [RowsGadget(32, 8), PairsGadget(100)])
def test_the_error_free_protocol_respects_the_bound_and_others_escape_it(gadget):
    same = [1] * gadget.digits
    rounds = {
        protocol: congest.play(gadget, same, same, protocol, **BYTE).simulation.rounds
        for protocol in ("tree", "hash")
    }
    assert rounds["hash"] < gadget.least_rounds(**BYTE) <= rounds["tree"]


def fails(gadget, found, protocol, seed, **options):
    run = congest.play(gadget, found.alice, found.bob, protocol, seed=seed, **options).simulation
    return not is_wl_step(run.graph, *run.history.tolist())


def test_a_fixed_seed_must_fail_with_4096_inputs_and_2028_colors():
    gadget, options = StarGadget(12), {"failure_probability": 0.5, **BYTE}
    assert congest.play(gadget, [0] * 12, [0] * 12, "hash", **options).simulation.num_colors == 2028
    found = [congest.find_failure(gadget, "hash", seed=seed, **options) for seed in range(6)]
    assert all(fails(gadget, each, "hash", seed, **options) for seed, each in enumerate(found))
    fooled = next(each for each in found if each.fooled)
    result = congest.play(gadget, fooled.alice, fooled.bob, "hash", seed=fooled.seeds[0], **options)
    assert (result.answer, result.truth) == (True, False)


def test_too_few_random_bits_fail_more_often_than_allowed():
    gadget, options = StarGadget(12), {"failure_probability": 0.2, **BYTE}
    found = congest.find_failure(gadget, "hash", random_bits=2, **options)
    assert found.probability == 0.25
    assert fails(gadget, found, "hash", *found.seeds, **options)


def test_one_input_is_found_that_defeats_several_seeds():
    def fingerprint(node):
        heard = yield from congest.exchange(node, congest.encode(node.input, 5))
        weights = [node.random_below(5, public=True) for _ in range(32)]
        return node.input or 25 + sum(weights[int(color, 2)] for color in heard) % 5

    gadget, options = StarGadget(12, num_colors=32), {"failure_probability": 0.25, **BYTE}
    found = congest.find_failure(gadget, fingerprint, random_bits=3, **options)
    assert (list(found.seeds), found.probability, found.fooled) == ([0, 1, 2], 3 / 8, True)
    assert all(fails(gadget, found, fingerprint, seed, **options) for seed in found.seeds)


def test_too_few_rounds_fail_and_enough_do_not():
    gadget = RowsGadget(12, 2)
    options = {"width": 1, "precision": 1, "attempts": 8}
    found = congest.find_failure(gadget, "tree", rounds=gadget.least_rounds(**BYTE) - 1, **options)
    assert found.fooled
    assert found.alice != found.bob
    assert congest.find_failure(gadget, "tree", **options) is None
    assert congest.find_failure(gadget, "tree", rounds=10**5, **options) is None


def test_a_program_of_ones_own_is_fooled():
    def add_colors(node):
        heard = yield from congest.exchange(node, congest.encode(node.input, 4))
        return node.input or 20 + sum(int(color, 2) for color in heard)

    found = congest.find_failure(StarGadget(5, num_colors=100), add_colors, **BYTE)
    assert (found.fooled, found.nodes, found.attempts) == (True, (0, 6), 3)
    assert sum(found.alice) == sum(found.bob) == 1


def test_bad_arguments_are_refused():
    for make in (
        lambda: StarGadget(0),
        lambda: StarGadget(3, num_colors=7),
        lambda: StarGadget(3).build([0, 1], [0, 1, 1]),
        lambda: StarGadget(3).build([0, 1, 2], [0, 1, 1]),
    ):
        with pytest.raises(ta.InputError):
            make()
    with pytest.raises(ta.LimitError, match="random bits"):
        congest.find_failure(StarGadget(30), "hash", random_bits=100, **BYTE)
