"""A real scheduler and two worker processes give the results of one process."""

import gzip
import io
import operator
import os
import signal
import socket

import pytest

import tellapart as ta
from tellapart.streaming import cluster as cluster_module
from tellapart.streaming import stream as stream_module
from tellapart.streaming.running import Runner

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    with (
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

    for write in (ta.streaming.write_fingerprints, ta.streaming.write_unique):
        client.wait_for_workers(2)
        marker.unlink(missing_ok=True)
        client.run(arm)
        write(atlas, expected := io.BytesIO())
        write(atlas, found := io.BytesIO(), executor=client)
        assert marker.exists()
        assert found.getvalue() == expected.getvalue()


def test_local_processes_take_work_that_holds_the_gil(atlas, monkeypatch):
    monkeypatch.setattr(stream_module, "_WORTH_PROCESSES", 2)
    with ta.limits(threads=2), stream_module.open_stream(atlas, "processes") as stream:
        assert os.getpid() not in stream.runner.map(operator.call, [os.getpid] * 3)
