"""The streamed audit gives the report of the audit in memory."""

import gzip
import io
import json
import random
import sys
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tellapart as ta
from tellapart.auditing import loading, search, streamed
from tellapart.streaming import buckets, survey
from tellapart.streaming.stream import open_stream
from tests.plain import partition

CHEAP = {"models": ["wl+walks:4"]}


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(streamed, "_BATCH_BYTES", 1000)
    monkeypatch.setattr(buckets, "_BUCKET_BYTES", 2**15)


def assert_equal_reports(paths, *arguments, **options):
    expected = ta.audit(paths, *arguments, **options)
    with ThreadPoolExecutor(2) as pool:
        found = ta.audit(paths, *arguments, executor=pool, **options)
    assert "fingerprints" in found.exactness
    assert "fingerprints" not in expected.exactness
    assert found.to_dict() | {"exactness": ""} == expected.to_dict() | {"exactness": ""}
    assert found.examples == expected.examples
    for ours, theirs in zip(found.columns, expected.columns, strict=True):
        cells = [cell for at in range(0, found.items, 99) for cell in ours.values[at : at + 99]]
        same = partition if ours.title.startswith("class:") else np.nan_to_num
        if isinstance(theirs.values[0], str):
            same = list
        assert (ours.title, list(same(cells))) == (theirs.title, list(same(theirs.values)))
    return found


def write(path, graphs):
    path.write_bytes(b"".join(nx.to_sparse6_bytes(each, header=False) for each in graphs))
    return path


def test_without_targets_and_with_sampled_costs(atlas, monkeypatch):
    monkeypatch.setattr(search, "_MOST_ESTIMATED", 1000)
    monkeypatch.setattr(search, "_SAMPLED_GRAPHS", 100)
    report = assert_equal_reports(atlas, **CHEAP)
    assert (report.stable.classes, report.isomorphism.classes) == (1227, 1253)


def test_targets_and_splits_are_matched_by_id_over_several_files(atlas_lines, tmp_path):
    paths = [tmp_path / "first.g6", tmp_path / "second.g6.gz"]
    paths[0].write_bytes(b"".join(atlas_lines[:700]).replace(b"_\n", b"_\n\n"))
    paths[1].write_bytes(gzip.compress(b"".join(atlas_lines[700:])))
    rng = random.Random(2)
    ids = rng.sample(range(len(atlas_lines)), len(atlas_lines) - 5)
    targets, split = tmp_path / "targets.csv", tmp_path / "split.csv"
    targets.write_text("id,label\n" + "".join(f"{i},{rng.choice('xy')}\n" for i in ids))
    split.write_text("id,split\n" + "".join(f"{i},{'test' if i % 3 else 'train'}\n" for i in ids))
    report = assert_equal_reports(paths, targets, None, split, **CHEAP)
    assert {each.kind for each in report.findings} >= {"collision", "label-conflict", "leakage"}
    report.to_csv(tmp_path / "items.csv")
    assert len((tmp_path / "items.csv").read_text().splitlines()) == len(atlas_lines) + 1


@pytest.mark.parametrize("metric", ["roc-auc", "f1", "ap", "hits@3", "mae", "rmse", None])
def test_graphs_that_are_alone_count_as_sums(atlas_lines, tmp_path, metric):
    """With two tasks, missing targets, and parts that overlap, so that lone graphs leak too."""
    (path := tmp_path / "some.g6").write_bytes(b"".join(atlas_lines[:400]))
    targets = np.random.default_rng(0).choice([0, 1, np.nan], (400, 2)) if metric else None
    split = [{"train": range(250), "test": range(240, 380)}, {"valid": [0], "test": [1, 2]}]
    assert_equal_reports(path, targets, split=split, metric=metric, **CHEAP)


def test_only_graphs_that_collide_are_held(tmp_path):
    lines = [nx.to_graph6_bytes(graph, header=False) for graph in nx.graph_atlas_g()]
    (path := tmp_path / "atlas.g6").write_bytes(b"".join(lines))
    with open_stream(path) as stream:
        found = survey.Survey(stream, "both", 16, annotated=False)
    pairs = [each for listed in found.grouping()._pairs.values() for each in listed]
    assert (sum(each.shape[1] for each in pairs), len(found.sizes)) == (1253 - 1227, 0)
    assert [found.grouping().count(depth) for depth in (1, 2, 3, 4)] == [494, 1157, 1223, 1227]
    path.write_bytes(b"".join(lines[:30]))
    assert assert_equal_reports(path).alone == 30


def test_an_isomorphism_test_past_its_budget_is_skipped(atlas, monkeypatch):
    monkeypatch.setattr("tellapart.auditing.budgets.for_isomorphism", lambda budget: 1)
    assert assert_equal_reports(atlas, **CHEAP).isomorphism is None


@pytest.mark.parametrize("options", [{}, {"id_column": "name", "features": "none"}])
def test_molecules_with_their_own_targets(molecules, options):
    report = assert_equal_reports(molecules, **CHEAP, **options)
    assert report.leakage["isomorphic_to_train"] > 0


@pytest.mark.parametrize("header", ["", "smiles name\n"])
def test_molecules_without_targets_are_never_read_whole(molecules, tmp_path, monkeypatch, header):
    from tellapart.io.formats import smiles

    rows = [row.split(",")[2] + " name" for row in molecules.read_text().splitlines()[1:] if row]
    (path := tmp_path / "list.smi").write_text(header + "\n".join([*rows[:9], "", *rows[9:]]))
    assert "RDKit rejected" in assert_equal_reports(path, **CHEAP).source.notes[0]
    assert_equal_reports([path, path], **CHEAP)
    monkeypatch.delattr(smiles, "read")
    with ThreadPoolExecutor(1) as pool:
        assert ta.audit(path, executor=pool, **CHEAP).duplicated


@pytest.mark.parametrize("direction", ["both", "incoming"])
def test_directed_graphs(tmp_path, direction):
    rng = random.Random(3)
    lines = [bytes([38, 63 + 4, *(63 + rng.randrange(64) for _ in range(3))]) for _ in range(400)]
    (path := tmp_path / "arcs.d6").write_bytes(b"\n".join([*lines, *[b"Bw"] * 200]))
    assert assert_equal_reports(path, direction=direction, **CHEAP).size["directed"]


def test_depths_past_the_listed_ones(tmp_path):
    """The two graphs have equal colors for 20 rounds, and one of 300 nodes is hashed otherwise."""
    pairs = [nx.disjoint_union(nx.path_graph(a), nx.path_graph(b)) for a, b in [(44, 48), (46, 46)]]
    path = write(tmp_path / "paths.s6", [*pairs, nx.star_graph(300)] * 2)
    assert assert_equal_reports(path, [0, 1, 2] * 2, models=[]).enough_depth > 16


graphs = st.one_of(
    st.builds(nx.path_graph, st.integers(0, 30)),
    st.builds(nx.cycle_graph, st.integers(3, 9)),
    st.builds(nx.tadpole_graph, st.integers(3, 6), st.integers(1, 20)),
    st.builds(nx.gnm_random_graph, st.integers(2, 9), st.integers(0, 9), st.integers(0, 9)),
)


@settings(max_examples=40)
@given(st.lists(graphs, min_size=1, max_size=12), st.sampled_from([1, 2**20]))
def test_the_joint_stable_depth_and_every_partition(tmp_path_factory, listed, witness_nodes):
    path = write(tmp_path_factory.getbasetemp() / "depths.s6", listed)
    with pytest.MonkeyPatch.context() as patch, open_stream(path) as stream:
        patch.setattr("tellapart.streaming.layouts._CHUNK_BYTES", {"graph6": 3})
        patch.setattr(survey, "_WITNESS_NODES", witness_nodes)
        found = survey.Survey(stream, "both", 3, annotated=True)
        assert found.depth == ta.refine(path).depth
        for depth in (0, 1, 2, 5, None):
            expected, grouping = ta.refine(path, depth=depth).graph_colors, found.grouping(depth)
            classes = grouping.classes(depth)
            assert grouping.count(depth) == expected.max() + 1
            assert np.array_equal(classes[:, None] == classes, expected[:, None] == expected)


def test_a_small_graph_can_deepen_the_joint_stable_depth(tmp_path, monkeypatch):
    """The middle of the path looks like a cycle for one round after the path itself is stable."""
    monkeypatch.setattr("tellapart.streaming.layouts._CHUNK_BYTES", {"graph6": 3})
    path = write(tmp_path / "two.s6", [nx.path_graph(41), nx.cycle_graph(3)])
    assert assert_equal_reports(path).stable_depth == 21


def test_large_input_is_streamed_by_itself(cli, atlas, monkeypatch):
    def exactness(*arguments):
        return json.loads(cli("audit", *arguments, "--json", "--models", "wl").out)["exactness"]

    assert exactness(atlas) == "All classes are exact."
    monkeypatch.setattr(loading, "_STREAMED_BYTES", 1000)
    assert "streamed" in exactness(atlas, atlas)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(atlas.read_bytes())))
    assert "streamed" in exactness("-")
    assert exactness(atlas, "--task", "node") == "All classes are exact."


def test_what_cannot_be_streamed_is_refused_an_executor(atlas):
    for data, options in [("csl", {}), (atlas, {"task": "node"}), (ta.read(atlas), {})]:
        with pytest.raises(ta.InputError, match="executor"):
            ta.audit(data, executor=ThreadPoolExecutor(1), **options)


@pytest.mark.parametrize(
    "mistake",
    [{"metric": "acuracy"}, {"models": "wl+wakls:3"}, {"width": 8}, {"targets": "absent.csv"}],
)
def test_a_mistake_is_refused_before_the_input_is_read(atlas, monkeypatch, mistake):
    monkeypatch.delattr(loading, "Survey")
    with pytest.raises(ta.InputError):
        ta.audit(atlas, executor=ThreadPoolExecutor(1), **mistake)
