"""The public files have the sizes that were counted for them independently."""

import numpy as np
import pytest

import tellapart as ta
from tests.io import naive

SIZES = """
brec/brec.g6 800 27804 114752
brec/raw/cfi.npy 200 16348 37592
graph8c/graph8c.g6 11117 88936 160220
exp/EXP/GRAPHSAT.txt 1200 58442 72530
exp/CEXP 1200 66938 83736
tu/MUTAG 188 3371 3721
tu/PTC_MR 344 4915 5054
tu/PROTEINS 1113 43471 81044
tu/NCI1 4110 122747 132753
tu/IMDB-BINARY 1000 19773 96531
tu/IMDB-MULTI 1500 19502 98903
tu/AIDS 2000 31385 32390
tu/Mutagenicity 4337 131488 133447
tu/Fingerprint 2800 15167 12378
tu/Letter-high 2250 10507 10125
tu/Cuneiform 267 5680 11961
tu-zip/MUTAG.zip 188 3371 3721
gin-text/NCI1/NCI1.txt 4110 122747 132753
gin-text/PTC/PTC.txt 344 8792 8931
smiles/delaney-processed.csv 1128 14991 15428
smiles/BBBP.csv 2039 49068 52921
smiles/bace.csv 1513 51577 55768
ogb/ogbg_molbace 1513 51577 55768
node/cora/cora.cites 1 2708 5278
node/citeseer/citeseer.cites 1 3327 4552
node/chameleon/chameleon_directed.npz 1 2277 31371
node/squirrel 1 5201 198353
node/texas 1 183 279
node/airports/brazil-airports.edgelist 1 131 1003
edgelists/wiki-Vote.txt 1 7115 100762
edgelists/email-Enron.txt.gz 1 36692 183831
edgelists/CA-GrQc.txt 1 5242 14484
edgelists/facebook_combined.txt 1 4039 88234
edgelists/foodweb-baydry.konect 1 128 2106
formats/dimacs/rome99.gr 1 3353 4831
formats/dimacs/myciel3.col 1 11 20
formats/gml/power.gml 1 4941 6594
formats/gml/celegansneural.gml 1 297 2148
formats/graphml/grateful-dead.xml 1 808 6481
formats/graphml/airlines.graphml 1 235 1297
formats/graphml/test.graphml 1 6 7
formats/mtx/bips98_606.mtx 1 7135 15190
formats/mtx/chesapeake.mtx 1 39 170
formats/metis/wing.graph 1 62032 121544
formats/sparse6/ellinghamHorton78Graph.s6 1 78 117
formats/sparse6/sample-geng-header.s6 21 105 130
formats/graph6/graph5.g6.gz 34 170 170
"""


@pytest.mark.parametrize("row", SIZES.strip().splitlines())
def test_sizes(data, row):
    name, *sizes = row.split()
    graphs = ta.read(data / name)
    low, high = np.sort(graphs.edges, axis=1).astype(np.int64).T
    edges = len(np.unique((low * graphs.num_nodes + high)[low != high]))
    assert [len(graphs), graphs.num_nodes, edges] == list(map(int, sizes))


def test_smiles_give_the_molecules_of_the_ogb_folder(data):
    ours, theirs = (
        ta.read(data / "smiles/delaney-processed.csv"),
        ta.read(data / "ogb/ogbg_molesol"),
    )
    assert naive.node_labels(ours) == naive.node_labels(theirs)
    assert naive.arcs(ours) == naive.arcs(theirs)


def test_targets_and_splits(data):
    csl = ta.read(
        data / "csl/csl.g6", targets=data / "csl/csl_labels.csv", split=data / "csl/splits"
    )
    assert (csl.targets.names, [len(s.parts["test"]) for s in csl.splits]) == (("label",), [30] * 5)
    chameleon = ta.read(data / "node/chameleon", targets=data / "node/chameleon/labels.csv")
    packed = ta.read(data / "node/chameleon/chameleon_directed.npz")
    assert (naive.targets(chameleon), naive.arcs(chameleon)) == (
        naive.targets(packed),
        naive.arcs(packed),
    )
    assert len(packed.splits) == 10
