import networkx as nx
import numpy as np
import pytest

import tellapart as ta
from tests import plain
from tests.plain import build

PATHS = [plain.path(size) for size in (2, 3, 2, 4, 3, 5)]


def listed(parts):
    return {name: part.tolist() for name, part in parts.items()}


def test_a_given_split_keeps_its_test_items():
    split = {"train": [0, 1, 3], "valid": [4], "test": [2]}
    assert listed(ta.clean_split(build(*PATHS), split=split)) == {
        "train": [3],
        "valid": [4],
        "test": [2],
    }


def test_conflicts_can_be_dropped():
    parts = ta.clean_split(
        build(*PATHS), [0, 0, 1, 0, 0, 0], fractions=(1, 0, 0), drop_conflicts=True
    )
    assert parts["train"].tolist() == [1, 3, 5]


def test_a_new_split_is_stratified_seeded_and_passes_the_audit():
    graphs = ta.as_graphs(2 * nx.graph_atlas_g()[1:201])
    targets = np.tile(np.arange(200) % 5 == 0, 2)
    parts = ta.clean_split(graphs, targets)
    assert [(len(part), targets[part].sum()) for part in parts.values()] == [
        (160, 32),
        (20, 4),
        (20, 4),
    ]
    assert listed(parts) == listed(ta.clean_split(graphs, targets))
    assert listed(parts) != listed(ta.clean_split(graphs, targets, seed=1))
    assert ta.audit(graphs, targets, split=parts, models=[]).leakage["isomorphic_to_train"] == 0
    assert ta.audit(graphs[np.concatenate([*parts.values()])], models=[]).duplicated == 0


def test_bad_fractions_are_refused():
    with pytest.raises(ta.InputError, match="add up to 1"):
        ta.clean_split(build(*PATHS), fractions=(80, 10, 10))
