"""A real scheduler and two worker processes give the results of one process."""

import gzip
import io
import operator
import os
import signal
import socket
import subprocess
import sys
from functools import partial

import pytest

import tellapart as ta
from tellapart.streaming import cluster as cluster_module
from tellapart.streaming import stream as stream_module
from tellapart.streaming.running import Runner

dask, distributed = pytest.importorskip("dask"), pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    with (
        # Dask would wait half a minute for a worker that a test has killed.
        dask.config.set({"distributed.comm.timeouts.connect": "3s"}),
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            protocol="tcp",
            host="127.0.0.1",
            dashboard_address=None,
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(autouse=True)
def small_shards(monkeypatch):
    monkeypatch.setattr(stream_module, "_REMOTE_CHUNKS", 10)


@pytest.fixture
def paths(atlas, atlas_lines, tmp_path):
    (packed := tmp_path / "more.g6.gz").write_bytes(gzip.compress(b"".join(atlas_lines[::-2])))
    return [packed, atlas]


@pytest.mark.parametrize(
    "command",
    [["hash"], ["hash", "--unique"], ["hash", "--unique", "--model", "iso"], ["features"]],
    ids=" ".join,
)
def test_commands_print_the_same(cli, client, paths, command):
    expected = cli(*command, *paths)
    assert expected.status == 0
    assert cli(*command, *paths, "--scheduler", client.scheduler.address) == expected


def test_molecules(cli, client, molecules):
    expected = cli("hash", molecules, "--unique")
    found = cli("hash", molecules, "--unique", "--scheduler", client.scheduler.address)
    assert found.out == expected.out != ""


def test_the_audit_shuffles_on_the_workers(client, paths, monkeypatch):
    expected = ta.audit(paths, models=[]).to_dict()
    monkeypatch.delattr(Runner, "shuffle")
    found = ta.audit(paths, models=[], executor=client).to_dict()
    assert found | {"exactness": ""} == expected | {"exactness": ""}
    assert client.status == "running"


def test_a_bad_shard(cli, client, atlas, atlas_lines, tmp_path):
    (path := tmp_path / "bad.g6").write_bytes(atlas.read_bytes() + b"F?\n")
    for unique in ([], ["--unique"]):
        options = "--scheduler", client.scheduler.address, "-o", tmp_path / "out"
        result = cli("hash", path, *unique, *options)
        assert (result.status, f"line {len(atlas_lines) + 1}:" in result.err) == (2, True)
        assert list(tmp_path.iterdir()) == [path]


def test_a_closed_pipe_gives_one_line(client, atlas, tmp_path):
    (path := tmp_path / "long.g6").write_bytes(atlas.read_bytes() * 100)
    command = [sys.executable, "-m", "tellapart", "hash", "--scheduler", client.scheduler.address]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*command, *[path] * 12], **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        said = [line for line in process.stderr if b"compiling" not in line]
    assert said == [b"tellapart: the pipe was closed before all the output was written\n"]


def test_a_large_compressed_file_does_not_come_back_in_one_piece(client, paths, monkeypatch):
    def starts(longest):
        monkeypatch.setattr(stream_module, "_LONGEST_SHARD", longest)
        with stream_module.open_stream(paths[0], client) as stream:
            return {shift for shift, _ in stream.scan(operator.attrgetter("first"))}

    assert len(starts(1)) > len(starts(16)) == 1


def test_an_unreachable_scheduler(cli, atlas, tmp_path, monkeypatch):
    with socket.socket() as released:
        released.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{released.getsockname()[1]}"
    monkeypatch.setattr(cluster_module, "_CONNECT_SECONDS", 0.3)
    result = cli("hash", atlas, "--scheduler", address, "-o", tmp_path / "out")
    assert (result.status, f"cannot reach a Dask scheduler at {address}" in result.err) == (2, True)
    assert list(tmp_path.iterdir()) == []


def test_a_worker_that_is_killed_in_mid_run_changes_nothing(client, atlas, tmp_path):
    """The worker kills itself on reaching the last shard, when it holds results of earlier ones."""
    size, marker = atlas.stat().st_size, tmp_path / "killed"

    def arm():
        from tellapart.streaming.shards import ByteRange

        blocks = ByteRange.blocks

        def fatal(shard):
            if shard.stop == size and not marker.exists():
                marker.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return blocks(shard)

        ByteRange.blocks = fatal

    def written(write, **keywords):
        write(atlas, text := io.BytesIO(), **keywords)
        return text.getvalue()

    def audited(**keywords):
        return ta.audit(atlas, models=[], **keywords).to_dict() | {"exactness": ""}

    writers = ta.streaming.write_fingerprints, ta.streaming.write_unique
    for run in (*(partial(written, write) for write in writers), audited):
        client.wait_for_workers(2)
        marker.unlink(missing_ok=True)
        client.run(arm)
        assert run(executor=client) == run()
        assert marker.exists()


def test_local_processes_take_work_that_holds_the_gil(atlas, monkeypatch):
    monkeypatch.setattr(stream_module, "_WORTH_PROCESSES", 2)
    with ta.limits(threads=2), stream_module.open_stream(atlas, "processes") as stream:
        assert os.getpid() not in stream.runner.map(operator.call, [os.getpid] * 3)
