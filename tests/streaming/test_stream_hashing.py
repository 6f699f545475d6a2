"""Streamed fingerprints equal those in memory, however the input is stored and cut."""

import gzip
import io
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tellapart as ta
from tellapart.streaming import hashing, inputs, layouts, sieves
from tellapart.streaming.stream import open_stream

needs_full_disk = pytest.mark.skipif(not Path("/dev/full").exists(), reason="no /dev/full")


def in_memory(paths, *arguments, **options):
    graphs = ta.as_graphs(paths, **options)
    ids = graphs.ids_of_graphs(np.arange(len(graphs)))
    return "".join(
        f"{d}\t{i}\n" for d, i in zip(ta.fingerprint(graphs, *arguments), ids, strict=True)
    )


def piped(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(content))))


def zipped(content):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("inner.g6", content)
    return buffer.getvalue()


RESAVED = {
    "plain": lambda text: text,
    "no last line end": lambda text: text[:-1],
    "CRLF": lambda text: text.replace(b"\n", b"\r\n"),
    "CR": lambda text: text.replace(b"\n", b"\r"),
    "byte-order mark": lambda text: b"\xef\xbb\xbf" + text,
    "header and comments": lambda text: b">>graph6<<" + text.replace(b"_\n", b"_\n\n# note\n"),
    "gzip": gzip.compress,
    "zip": zipped,
}


@pytest.mark.parametrize("kind", RESAVED)
def test_files_and_pipes_give_the_lines_of_the_set_in_memory(
    cli, atlas, tmp_path, monkeypatch, kind
):
    content, path = RESAVED[kind](atlas.read_bytes()), tmp_path / "graphs"
    path.write_bytes(content)
    assert cli("hash", path).out == in_memory(atlas)
    assert cli("hash", path, "--unique").out == cli("hash", atlas, "--unique").out
    monkeypatch.setattr("tellapart.io.sources._REPLAYED_BYTES", 2**17)
    piped(monkeypatch, content)
    assert cli("hash", "-").out == in_memory(atlas)


def test_a_pipe_longer_than_its_buffer(cli, atlas, tmp_path, monkeypatch):
    monkeypatch.setattr(layouts, "_CHUNK_BYTES", {"graph6": 2**15})
    (path := tmp_path / "long.g6").write_bytes(atlas.read_bytes() * 30)
    piped(monkeypatch, path.read_bytes())
    assert cli("hash", "-").out == in_memory(path)
    piped(monkeypatch, path.read_bytes())
    assert cli("hash", "-", "--unique").out == cli("hash", atlas, "--unique").out


@given(
    st.lists(st.sampled_from([b"@", b"Bw", b"", b"#" * 30, b"DQc"]), max_size=12), st.integers(1, 9)
)
def test_byte_ranges_hold_each_line_once(tmp_path_factory, lines, size):
    path = tmp_path_factory.getbasetemp() / "ranges.g6"
    path.write_bytes(text := b"\n".join([b"A_", *lines]))
    with open_stream(path) as stream:
        shards = stream.line_inputs[0].shards(size, True, False)
        assert b"".join(block for shard in shards for block in shard.blocks()) == text


@pytest.mark.parametrize("arguments", [("wl", 2), ("wl+walks:4", None)])
def test_several_inputs_of_any_format_are_numbered_through(atlas, tmp_path, arguments):
    (sparse := tmp_path / "more.s6").write_bytes(nx.to_sparse6_bytes(nx.path_graph(300)) * 3)
    (edges := tmp_path / "edges.txt").write_text("a b\nb c\n")
    paths = [sparse, edges, "prism", atlas]
    for executor in (None, ThreadPoolExecutor(3)):
        ta.streaming.write_fingerprints(paths, text := io.BytesIO(), *arguments, executor=executor)
        assert text.getvalue().decode() == in_memory(paths, *arguments)


def test_chunks_in_python(atlas):
    ids, words = zip(*ta.streaming.fingerprints(atlas, raw=True), strict=True)
    assert len(ids) > 10
    assert np.array_equal(np.concatenate(words), ta.fingerprint(atlas, raw=True))
    assert np.array_equal(np.concatenate(ids), np.arange(len(ta.read(atlas))))


def test_the_text_kernel_writes_what_python_does(cli, atlas, monkeypatch):
    plain = cli("hash", atlas, "--nodes", "--depth", 2).out
    assert [line[:32] for line in plain.splitlines()] == list(ta.node_fingerprint(atlas, depth=2))
    monkeypatch.setattr(hashing, "_FEW_ROWS", 1)
    assert cli("hash", atlas, "--nodes", "--depth", 2).out == plain
    ids = np.array([0, 9, 10, 10**18, 2**63 - 1])
    text = b"".join(hashing.rows_as_text(np.zeros((5, 2), np.uint64), [ids]))
    assert [int(line[33:]) for line in text.splitlines()] == ids.tolist()


def test_molecules_keep_their_rows_and_rejects_are_named(cli, molecules):
    result = cli("hash", molecules)
    assert result.out == in_memory(molecules)
    rows = molecules.read_text().splitlines()
    rejected = [number for number, row in enumerate(rows, 1) if ",C(," in row]
    named = [int(word.strip(",")) for word in result.err.split() if word.strip(",").isdigit()]
    assert named == rejected != []
    assert cli("hash", molecules, molecules).out == in_memory([molecules, molecules])


def test_a_cell_of_two_lines_is_never_misread(cli, tmp_path):
    pytest.importorskip("rdkit")
    (path := tmp_path / "notes.csv").write_text('smiles,note\nCC,"a\nCO"\nCCC,"b ""c"", d"\n')
    assert cli("hash", path).out == in_memory(path)
    path.write_text("smiles,note\n" + f'CC,"{"x" * 999}"\n' * 70 + 'CC,"a\nCO"\n')
    result = cli("hash", path)
    assert (result.status, "line 72: a quoted cell" in result.err) == (2, True)


def firsts(lines, classes):
    return b"".join(lines[i] for i in sorted(np.unique(classes, return_index=True)[1])).decode()


@pytest.mark.parametrize(("model", "depth"), [("wl", None), ("wl", 1), ("iso", None)])
def test_unique_echoes_the_first_of_each_class(cli, atlas, atlas_lines, model, depth):
    result = cli("hash", atlas, "--unique", "--model", model, *["--depth", 1] * bool(depth))
    assert result.out == firsts(atlas_lines, ta.refine(atlas, model, depth).graph_colors)
    assert len(result.out.splitlines()) == {"iso": 1253, "wl": 494 if depth else 1227}[model]


def test_unique_under_iso_with_copies_and_renamings(cli, tmp_path, monkeypatch):
    drawn = [nx.random_regular_graph(2, 6 + seed % 4, seed) for seed in range(80)]
    lines = [nx.to_graph6_bytes(drawn[k], header=False) for k in np.arange(300) * 7 % 97 % 80]
    (path := tmp_path / "rings.g6").write_bytes(b"".join(lines))
    monkeypatch.setattr(sieves, "_BATCH_BYTES", 100)
    expected = firsts(lines, ta.refine(path, "iso").graph_colors)
    assert cli("hash", path, "--unique", "--model", "iso").out == expected


def test_unique_under_iso_does_not_trust_hashes(cli, atlas_lines, tmp_path, monkeypatch):
    (path := tmp_path / "some.g6").write_bytes(b"".join(atlas_lines[:300]))
    expected = firsts(atlas_lines, ta.refine(path, "iso").graph_colors)

    def by_size(graphs):
        return np.stack([graphs.sizes, graphs.sizes], axis=1).astype(np.uint64)

    monkeypatch.setattr(sieves, "canonical_fingerprints", by_size)
    monkeypatch.setattr(hashing.Hasher, "words", lambda self, graphs: by_size(graphs))
    assert cli("hash", path, "--unique", "--model", "iso").out == expected


@given(st.lists(st.lists(st.integers(0, 40), max_size=30), max_size=8))
def test_the_sieve_numbers_keys_as_a_dict_does(batches):
    sieve, seen = sieves.Sieve(), {}
    for batch in batches:
        classes = sieve.add(np.array([(k % 7, k // 7) for k in batch], np.uint64).reshape(-1, 2))[0]
        assert classes.tolist() == [seen.setdefault(key, len(seen)) for key in batch]


def test_unique_molecules_stay_a_table(cli, molecules, tmp_path):
    output = tmp_path / "unique.csv"
    assert cli("hash", molecules, molecules, "--unique", "--model", "iso", "-o", output).status == 0
    rows, given_rows = output.read_text().splitlines(), molecules.read_text().splitlines()
    assert rows[0] == given_rows[0]
    assert set(rows) <= set(given_rows)
    assert (
        len(rows) - 1 == len(ta.read(output)) == len(set(ta.refine(molecules, "iso").graph_colors))
    )


def test_unique_in_other_formats_prints_ids(cli):
    every, kept = cli("hash", "csl").out.splitlines(), cli("hash", "csl", "--unique").out
    assert kept.splitlines() == every[:1]
    assert len(cli("hash", "csl", "--unique", "--model", "iso").out.splitlines()) == 10


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_bad_shard_is_named_by_line_and_leaves_the_old_file(cli, atlas_lines, tmp_path, pack):
    lines = [*atlas_lines[:1500], b"F?\n", *atlas_lines[1500:]]
    (path := tmp_path / "bad.g6").write_bytes(pack(b"".join(lines)))
    (output := tmp_path / "old.txt").write_text("old")
    result = cli("hash", path, "-o", output)
    assert (result.status, "bad.g6, line 1501:" in result.err) == (2, True)
    assert output.read_text() == "old"
    assert sorted(each.name for each in tmp_path.iterdir()) == ["bad.g6", "old.txt"]


def test_refusals(cli, atlas, molecules, tmp_path):
    (empty := tmp_path / "empty.g6").write_text("# nothing\n")
    (short := tmp_path / "short.g6.gz").write_bytes(gzip.compress(atlas.read_bytes())[:-900])
    for arguments, message in [
        ((empty,), "holds no graph"),
        ((short,), "cut short"),
        ((atlas, tmp_path / "absent"), "no such file"),
        ((atlas, "-o", atlas), "would be lost"),
        ((atlas, molecules, "--unique"), "differ in format"),
        ((atlas, "--unique", "--nodes"), "leave out --nodes"),
        ((atlas, "--unique", "--model", "iso", "--depth", 1), "leave the depth out"),
        ((atlas, "--modle", "wl"), "no option --modle"),
        ((atlas, "--weight", "w"), "does not apply"),
        (("-", "-"), "only once"),
    ]:
        result = cli("hash", *arguments)
        assert (result.status, result.out, message in result.err) == (2, "", True), result.err
    for keywords in ({"executor": 4}, {"fromat": "graph6"}):
        with pytest.raises(ta.InputError, match=r"executor must|did you mean"):
            next(ta.streaming.fingerprints(atlas, **keywords))


@needs_full_disk
def test_a_full_disk(cli, atlas, tmp_path, monkeypatch):
    result = cli("hash", atlas, "-o", "/dev/full")
    assert (result.status, "No space left" in result.err) == (2, True)
    (tmp_path / "input").symlink_to("/dev/full")
    (packed := tmp_path / "atlas.g6.gz").write_bytes(gzip.compress(atlas.read_bytes()))
    monkeypatch.setattr(inputs, "scratch_folder", lambda stack: tmp_path)
    with pytest.raises(ta.InputError, match=r"No space left.*TMPDIR"):
        ta.audit(packed, executor=ThreadPoolExecutor(1))


def test_a_closed_pipe_ends_the_command_with_one_line(atlas, tmp_path):
    (path := tmp_path / "long.g6").write_bytes(atlas.read_bytes() * 300)
    command = [sys.executable, "-m", "tellapart", "hash", path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().decode() == in_memory(atlas).splitlines(True)[0]
        process.stdout.close()
        said = [line for line in process.stderr if b"compiling" not in line]
    assert said == [b"tellapart: the pipe was closed before all the output was written\n"]
    assert process.returncode == 141


def test_a_terminated_command_leaves_no_draft(atlas, tmp_path):
    command = [sys.executable, "-m", "tellapart", "hash", "-", "-o", tmp_path / "hashes"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0) as process:
        while not any(tmp_path.iterdir()):
            process.stdin.write(atlas.read_bytes())
        process.terminate()
        process.stdin.close()  # Python may see a signal only once a read returns.
    assert (process.returncode, list(tmp_path.iterdir())) == (143, [])
