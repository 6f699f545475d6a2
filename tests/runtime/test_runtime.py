import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tellapart as ta
from tellapart.runtime import jit, progress, threads
from tellapart.runtime.files import atomic_write
from tellapart.runtime.limits import require_memory, thread_limit

COMMANDS = ["audit", "compare", "hash", "features", "simulate", "reproduce"]


def test_importing_and_help_load_neither_numba_nor_torch():
    code = (
        "import sys, tellapart; from tellapart.cli.app import run;"
        f"assert not any(run([*name, '--help']) for name in [[], *zip({COMMANDS})]);"
        "assert not {'numba', 'torch'} & sys.modules.keys()"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert all(printed.count(f"tellapart {name} ") >= 2 for name in COMMANDS)  # Usage, example.


@given(st.lists(st.integers(0, 10**6), max_size=40), st.floats(0, 100))
def test_chunks_cover_every_item_once(sizes, cost):
    for chunks in (
        threads.weighted_chunks(np.cumsum([0, *sizes]), cost),
        threads.even_chunks(len(sizes), cost * 10**4),
        threads.serial_chunks(len(sizes)),
    ):
        assert [item for chunk in chunks for item in range(*chunk)] == list(range(len(sizes)))


def test_a_failure_on_any_thread_reaches_the_caller():
    both_started = threading.Barrier(2, timeout=30)

    def fail_off_the_main_thread(start, stop):
        both_started.wait()
        if threading.current_thread() is not threading.main_thread():
            raise ZeroDivisionError

    with ta.limits(threads=2), pytest.raises(ZeroDivisionError):
        threads.map_chunks(fail_off_the_main_thread, [(0, 1), (1, 2)])


def count_classes(seed):
    with ta.limits(threads=2):
        graph = ta.as_graphs(nx.gnm_random_graph(30_000, 40_000, seed=seed))
        return int(ta.refine(graph).node_colors.max()), str(ta.fingerprint(graph, depth=3)[0])


@pytest.mark.filterwarnings("ignore:.*fork.*")
def test_calls_work_from_threads_and_after_a_fork():
    expected = [count_classes(seed) for seed in range(2)]
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(count_classes, range(2))) == expected
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(count_classes, range(2)).get(120) == expected


def test_ctrl_c_interrupts_long_work():
    graph = ta.as_graphs(nx.path_graph(10_000))
    ta.node_fingerprint(graph, depth=1)
    timer = threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        ta.fingerprint(graph, depth=10**7)  # Minutes of work.
    signal.signal(signal.SIGINT, previous)


def test_progress_shows_only_on_a_terminal(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", -1)
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    for terminal in (False, True):
        monkeypatch.setattr(progress, "_on_terminal", lambda terminal=terminal: terminal)
        with progress.Progress("[bold]Counting", 2) as bar:
            bar.advance()
        assert ("[bold]Counting" in capsys.readouterr().err) == terminal


def test_limits_nest_and_come_from_the_environment(monkeypatch):
    monkeypatch.setenv("TELLAPART_THREADS", "3")
    with ta.limits(memory=1000), ta.limits(threads=5):
        assert thread_limit() == 5
        with pytest.raises(ta.LimitError, match=r"it would need about 2 kB.*1 kB.*ask for less"):
            require_memory(2000, "it", "ask for less")
    assert thread_limit() == 3
    monkeypatch.setenv("TELLAPART_THREADS", "many")
    with pytest.raises(ta.InputError, match="TELLAPART_THREADS must be a positive number"):
        thread_limit()


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path):
    def write_and_fail():
        with atomic_write(tmp_path / "result") as stream:
            stream.write(b"new")
            raise KeyboardInterrupt

    (tmp_path / "result").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_and_fail()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_the_cache_key_follows_imported_kernels(tmp_path, monkeypatch):
    (tmp_path / "tellapart").mkdir()
    (tmp_path / "tellapart/a_kernels.py").write_text("from tellapart.b_kernels import f")
    monkeypatch.setattr(jit, "_SOURCE_ROOT", tmp_path)
    keys = set()
    for source in ("one", "two"):
        (tmp_path / "tellapart/b_kernels.py").write_text(source)
        jit._source_key.cache_clear()
        keys.add(jit._source_key("tellapart.a_kernels"))
    assert len(keys) == 2


def test_a_users_own_numba_code_compiles_undisturbed(capsys):
    names = {}
    exec("def double(x): return 2 * x", names)  # This function belongs to no module.
    assert numba.njit(names["double"])(2) == 4
    assert not capsys.readouterr().err
