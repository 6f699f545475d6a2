import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings

import tellapart as ta
from tellapart.features import sketch_resistance
from tests.features import naive


@settings(max_examples=20)
@given(naive.weighted_lists(directed=False))
def test_any_small_graphs_meet_the_tolerance(graphs):
    built = naive.weighted(*graphs)
    pairs = np.indices((built.num_nodes,) * 2).reshape(2, -1).T
    sketch = sketch_resistance(built, pairs, tolerance=0.5, failure_probability=1e-6)
    np.testing.assert_allclose(sketch.values, ta.resistance(built, pairs), rtol=0.5)


@pytest.mark.parametrize("graph", [nx.random_regular_graph(4, 500, seed=0), nx.path_graph(100)])
def test_errors_are_as_stated_on_any_threads(graph):
    weights = np.random.default_rng(0).lognormal(size=graph.number_of_edges())
    built = naive.weighted(naive.of_networkx(graph, weights))
    sketch = sketch_resistance(built, tolerance=0.2)
    errors = sketch.values / ta.resistance(built) - 1
    assert np.abs(errors).max() < sketch.tolerance
    assert errors.std() == pytest.approx(np.sqrt(2 / sketch.projections), rel=0.2)
    with ta.limits(threads=1):
        assert np.array_equal(sketch_resistance(built, tolerance=0.2).values, sketch.values)


def test_weights_too_uneven_for_the_solver_are_refused_and_not_answered_wrongly():
    weights = 10.0 ** np.random.default_rng(0).integers(-40, 40, 60)
    built = naive.weighted(naive.of_networkx(nx.gnm_random_graph(25, 60, seed=0), weights))
    with pytest.raises(ta.LimitError, match="too uneven"):
        sketch_resistance(built)


def test_bad_requests_are_refused():
    path = nx.path_graph(3)
    with pytest.raises(ta.InputError, match="tolerance must lie between"):
        sketch_resistance(path, tolerance=0)
    with pytest.raises(ta.InputError, match="not all pairs"):
        sketch_resistance(path, "all")
    with pytest.raises(ta.LimitError, match="larger tolerance"):
        sketch_resistance(path, tolerance=1e-6)
