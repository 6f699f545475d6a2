from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tellapart as ta
from tellapart.congest import BudgetError, Dense, Layer, ReluNetwork
from tests.congest.naive_congest import neighbors_of, networks


def naive_layer(layer, own, heard, precision):
    columns = list(zip(*heard, strict=True)) or [[0]] * len(own)
    combine = {"sum": sum, "max": max, "mean": lambda column: sum(column) // len(column)}
    values, limit = own + list(map(combine[layer.aggregate], columns)), 2 ** (precision - 1)
    for dense in layer.maps:
        sums = np.array(values, object) @ dense.weights.astype(object) + dense.bias.astype(object)
        lowest = 0 if dense.relu else -limit
        values = [min(max(total // 2**dense.shift, lowest), limit - 1) for total in sums]
    return values


@given(networks(), st.sampled_from([2, 5, 8, 32]), st.booleans(), st.integers(0, 10**6))
def test_arrays_engine_and_plain_integers_agree(graph, precision, concatenate, seed):
    random, limit = np.random.default_rng(seed), 2 ** (precision - 1)
    lengths, layers = random.integers(1, 4, random.integers(2, 5)).tolist(), []
    for before, after in pairwise(lengths):
        maps = [
            Dense(random.integers(-9, 9, shape), random.integers(-9, 9, shape[1]), shift, relu)
            for shape, shift, relu in [((2 * before, 3), 3, True), ((3, after), 2, False)]
        ]
        layers.append(Layer(maps, str(random.choice(["sum", "mean", "max"]))))
    network = ReluNetwork(layers, precision, concatenate)
    inputs = random.integers(-limit, limit, (graph.num_nodes, lengths[0]))
    states = [inputs.tolist()]
    for layer in layers:
        last, pairs = states[-1], enumerate(neighbors_of(graph))
        states.append(
            [naive_layer(layer, last[u], [last[v] for v in vs], precision) for u, vs in pairs]
        )
    expected = np.hstack(states).tolist() if concatenate else states[-1]
    result = network.run(graph, inputs)
    assert network.evaluate(graph, inputs).tolist() == result.outputs == expected
    if graph.num_edges:
        assert (result.rounds, result.max_edge_bits) == (len(layers), max(lengths[:-1]) * precision)


def test_a_large_graph_is_evaluated_in_chunks_as_the_engine_runs_it():
    graph, random = nx.barabasi_albert_graph(400, 2, seed=0), np.random.default_rng(0)
    maps = [Dense(random.integers(-9, 9, (12, 6)), shift=4, relu=False)]
    network = ReluNetwork([Layer(maps, kind) for kind in ("sum", "mean", "max")], 8, True)
    inputs = np.asfortranarray(random.integers(-128, 128, (400, 6)))
    assert network.evaluate(graph, inputs).tolist() == network.run(graph, inputs).outputs


def test_each_product_counts_against_the_budget():
    network = ReluNetwork([Layer([Dense(np.ones((4, 5), int))])], precision=8)
    inputs = np.ones((4, 2), int)
    assert network.run(nx.star_graph(3), inputs).max_work == 1 + 3 * 2 + 4 * 5
    with pytest.raises(BudgetError, match="node 0, round 1"):
        network.run(nx.star_graph(3), inputs, budget=26)


def test_bad_networks_and_inputs_are_refused():
    add, graph = Layer([Dense([[1], [1]])]), nx.path_graph(2)
    for make in (
        lambda: Dense([[0.5]]),
        lambda: Dense([[1]], [1, 2]),
        lambda: Dense([[1]])([1, 2], 8),
        lambda: Layer([]),
        lambda: Layer(add.maps, "min"),
        lambda: ReluNetwork([], 8),
        lambda: ReluNetwork([add], 33),
        lambda: ReluNetwork([Layer([Dense([[1]] * 3)])], 8),
        lambda: ReluNetwork([Layer([Dense([[1, 1], [1, 1]])]), add], 8),
        lambda: ReluNetwork([add], 4).evaluate(graph, [[8], [0]]),
        lambda: ReluNetwork([add], 4).evaluate(graph, [[1]]),
        lambda: ReluNetwork([Layer([Dense([[2**40], [1]])])], 32).run(graph, [[1], [1]]),
    ):
        with pytest.raises(ta.InputError):
            make()
