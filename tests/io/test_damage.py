"""Damaged and hostile files give an error of ours, quickly, and never anything else."""

import gzip
import os
import random
import subprocess
import sys
import zipfile
from contextlib import suppress

import numpy as np
import pytest

import tellapart as ta
from tests.io import samples

ROUNDS = int(os.environ.get("TELLAPART_FUZZ_ROUNDS", "60"))
PIECES = [
    *(bytes([letter]) for letter in b'\n\r\t ,;"#%{}~?:&-.0\x00\xff'),
    *(
        b"-1",
        b"1e999",
        b"nan",
        b"~~",
        b">>",
        b"9" * 7,
        b"9" * 18,
        b"9" * 30,
        b"2147483648",
        "²".encode(),
    ),
]
TABLES = {
    "targets": ["node,label\na,x\nc,y\n", "a 1.5\nb 2\nz 3\n", "u,v,y\na,b,1\nb,c,0\n"],
    "split": ["id,split\na,train\nc,test\n", "train\ntest\ntest\n"],
}
LISTS = ["3 2\n1 2 0.5\n2 3 1\n", "% sym\n% 2 3 3\n1 2\n2 3\n", "0 1 {'weight': 2}\n1 2 {}\n"]


def damaged(content, rng):
    content = bytearray(content.encode() if isinstance(content, str) else content)
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(content) + 1)
        stop = start + rng.choice([0, 0, 1, 1, 3, 1000])
        content[start:stop] = rng.choice([b"", rng.choice(PIECES), content[start - 6 : start]])
    return bytes(content)


def survives(content, path, **options):
    try:
        with suppress(ta.TellapartError), ta.limits(memory=10**8):
            graphs = ta.read(path, **options)
            assert graphs.arcs.indptr[-1] == len(graphs.arcs)
            assert (
                graphs.graph_of_node[graphs.arcs.indices]
                == graphs.graph_of_node[graphs.arcs.tails()]
            ).all()
    except Exception as error:
        error.add_note(f"content: {content!r}, options: {options}")
        raise


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("format", "text"), [*samples.PATHS.items(), *(("edgelist", t) for t in LISTS)]
)
def test_damaged_files(write, format, text):
    rng = random.Random(text)
    for _ in range(ROUNDS):
        content = damaged(text, rng)
        survives(content, write(content), format=rng.choice([format, format, None]))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("files", [samples.TU, samples.OGB, samples.GEOM_GCN])
def test_damaged_folders(write, tmp_path, files):
    rng = random.Random(0)
    for name, text in files.items():
        write(text, name)
    for name in rng.choices(list(files), k=ROUNDS):
        content = write(damaged(files[name], rng), name).read_bytes()
        survives((name, content), tmp_path)
        write(files[name], name)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("option", "text"), [(o, t) for o, texts in TABLES.items() for t in texts])
def test_damaged_targets_and_splits(write, option, text):
    rng, edges = random.Random(text), write("a b\nb c\n", "edges")
    for _ in range(ROUNDS):
        content, task = damaged(text, rng), rng.choice([None, None, "node", "edge", "link"])
        path = write(content, rng.choice(["table", "test.txt"]))
        survives(content, edges, task=task, **{option: path})


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["a.npy", "a.npz", "a.gz"])
def test_damaged_binary_files(write, tmp_path, name):
    np.save(tmp_path / "a.npy", np.eye(3))
    np.savez_compressed(tmp_path / "a.npz", edges=[[0, 1]], x=[1, 2])
    write(gzip.compress(b"0 1\n", mtime=0), "a.gz")
    rng, whole = random.Random(0), (tmp_path / name).read_bytes()
    for _ in range(ROUNDS):
        content = damaged(whole, rng)
        survives(content, write(content, name))


HUGE = {
    "a.col": f"p edge {10**12} 1\ne 1 2\n",
    "b.col": f"p edge {2 * 10**9} 1\ne 1 2\n",
    "a.graph": f"{10**12} 1\n2\n1\n",
    "a.mtx": f"%%MatrixMarket matrix coordinate pattern general\n{10**12} {10**12} 1\n1 2\n",
    "b.mtx": f"%%MatrixMarket matrix coordinate pattern general\n2 2 {10**12}\n1 2\n",
    "a.g6": "~~~~~~~~??\n",
    "a.s6": ":~~~~~~~~??\n",
    "gin.txt": f"1\n{10**12} 0\n0 1 1\n",
    "snap.txt": f"# Nodes: {10**12} Edges: 1\n0 1\n",
    "counts.txt": f"{10**12} 2\n0 1 5\n1 2 5\n",
    "tu/T_A.txt": "1, 1\n",
    "tu/T_graph_indicator.txt": f"{10**12}\n",
    "ogb/raw/num-node-list.csv": f"{10**12}\n",
    "ogb/raw/num-edge-list.csv": "1\n",
}
CAPPED = """
import os, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))
import tellapart as ta
for entry in os.scandir(sys.argv[1]):
    try:
        sys.exit(f"{entry.name} gave {ta.read(entry.path)}")
    except ta.TellapartError as error:
        assert entry.name in str(error), error
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on address space")
def test_huge_promises_are_refused_under_a_cap_on_memory(write, tmp_path):
    for name, text in HUGE.items():
        write(text, name)
    member = gzip.compress(b"0 1\n" * 250_000)
    write(member * 5000, "bomb.gz")
    with zipfile.ZipFile(
        tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=6
    ) as archive:
        archive.writestr("edges.txt", b"0 1\n" * 17_000_000)
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, tmp_path], capture_output=True, env=environment
    )
    assert done.returncode == 0, done.stderr.decode()
