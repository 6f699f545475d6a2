"""Small files that are cut into many shards."""

import random

import networkx as nx
import pytest

from tellapart.streaming import layouts, stream

MOLECULES = ["CCO", "OCC", "c1ccccc1", "C1CCCCC1", "C1CC1.C1CC1", "C(", "CC(=O)O", "N", "CC.[Na+]"]


@pytest.fixture(autouse=True)
def tiny_chunks(monkeypatch):
    monkeypatch.setattr(layouts, "_CHUNK_BYTES", {"graph6": 200, "smiles": 60})
    monkeypatch.setattr(stream, "_WORTH_PROCESSES", 10**4)


def shuffled(graph, rng):
    order = rng.sample(list(graph), len(graph))
    return nx.from_numpy_array(nx.to_numpy_array(graph, order)) if order else graph


@pytest.fixture(scope="session")
def atlas_lines():
    """All graphs of up to 7 nodes, and relabelled copies of a third of them, in a random order."""
    rng = random.Random(0)
    graphs = nx.graph_atlas_g()
    graphs += [shuffled(graph, rng) for graph in graphs[::3]]
    rng.shuffle(graphs)
    return [nx.to_graph6_bytes(graph, header=False) for graph in graphs]


@pytest.fixture(scope="session")
def atlas(tmp_path_factory, atlas_lines):
    path = tmp_path_factory.mktemp("streaming") / "atlas.g6"
    path.write_bytes(b"".join(atlas_lines))
    return path


@pytest.fixture(scope="session")
def molecules(tmp_path_factory):
    """A table with targets and a split, some blank rows, and rows that RDKit rejects."""
    pytest.importorskip("rdkit")
    rng, rows = random.Random(1), ["name,smiles,label,split"]
    for row in range(150):
        smiles = rng.choice(MOLECULES) if row % 2 else "C" * rng.randint(1, 12) + "O"
        rows.append(f'"m, {row}",{smiles},{rng.choice("ab")},{rng.choice(["train", "test"])}')
        rows += [""] * (row % 40 == 7)
    path = tmp_path_factory.mktemp("streaming") / "molecules.csv"
    path.write_text("\n".join(rows))
    return path
