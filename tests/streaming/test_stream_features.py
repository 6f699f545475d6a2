"""Feature files that are written in chunks have the bytes of those written at once."""

import io
import json

import networkx as nx
import numpy as np
import pytest

import tellapart as ta
from tellapart.features import export
from tellapart.features.selection import Selection


def at_once(paths, suffix, **wanted):
    tables = Selection.take_from(wanted, 0).tables(ta.as_graphs(paths))
    if suffix == ".csv":
        export.write_csv(tables[0], stream := io.BytesIO(), with_header=True)
    else:
        arrays = {name: values.copy() for name, values, _ in export.archive_arrays(tables)}
        np.savez(stream := io.BytesIO(), **arrays)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("suffix", "wanted"),
    [
        (".csv", {"walks": 4, "rwse": 3}),
        (".csv", {"resistance": True}),
        (".npz", {"walks": 5, "distances": True}),
        (".npz", {"walks": 3, "samples": 4}),
    ],
)
def test_chunks_change_no_byte(atlas, tmp_path, suffix, wanted):
    (sparse := tmp_path / "more.s6").write_bytes(nx.to_sparse6_bytes(nx.cycle_graph(9)) * 40)
    paths, output = [atlas, sparse], tmp_path / f"features{suffix}"
    ta.streaming.write_features(paths, output, **wanted)
    assert output.read_bytes() == at_once(paths, suffix, **wanted)


def test_one_chunk_with_counts_past_64_bits_makes_all_of_them_digits(tmp_path):
    small, large = (nx.to_graph6_bytes(nx.complete_graph(n), header=False) for n in (3, 10))
    (path := tmp_path / "cliques.g6").write_bytes(small * 200 + large + small * 200)
    ta.streaming.write_features(path, output := tmp_path / "walks.npz", walks=21)
    assert output.read_bytes() == at_once(path, ".npz", walks=21)
    assert np.load(output)["walks"][600, 21] == "10941898913151235920"


def test_molecules_keep_their_rows(cli, molecules, tmp_path):
    result = cli("features", molecules, "--walks", 3, "-o", tmp_path / "out.csv", "--json")
    assert (tmp_path / "out.csv").read_bytes() == at_once(molecules, ".csv", walks=3)
    assert json.loads(result.out)["nodes"]["rows"] == ta.read(molecules).num_nodes


def test_edges_of_a_directed_set_are_arcs_in_every_chunk(tmp_path):
    (path := tmp_path / "arcs.d6").write_bytes(b"&AO\n" + b"&AW\n" * 200)
    wanted = {"distances": True, "pairs": "edges"}
    ta.streaming.write_features(path, text := io.BytesIO(), **wanted)
    assert text.getvalue() == at_once(path, ".csv", **wanted)


def test_a_bad_shard_leaves_no_file(cli, atlas, tmp_path):
    (path := tmp_path / "bad.g6").write_bytes(atlas.read_bytes() + b"F?\n")
    assert cli("features", path, "-o", tmp_path / "out.npz").status == 2
    assert list(tmp_path.iterdir()) == [path]
