import gc
import pickle
import random
import signal
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tellapart as ta
from tellapart import congest
from tellapart.congest.meter import work_allowed
from tests import plain
from tests.congest.naive_congest import Oversize, Stuck, naive_run, networks

PATH = plain.build(plain.path(3))


def run(program, graph=PATH, precision=4, **options):
    return congest.run(graph, program, width=1, precision=precision, **options)


def erratic(node):
    """Does a seeded mix of everything that a node can do, and returns all that it saw."""
    choose, seen = random.Random(node.input), []
    risky = node.input // 100 % 3 == 0
    for _ in range(choose.randrange(14)):
        length = choose.choice([1, node.bandwidth, choose.randrange(4 * node.bandwidth)])
        bits = "".join(choose.choices("01", k=length))
        port = choose.randrange(node.degree) if node.degree else None
        action = choose.randrange(13)
        if action < 2 and port is not None:
            node.stream(port, bits)
        elif action < 5:
            node.stream_all(bits, skip=choose.choice([None, port]))
        elif action < 7:
            seen.append((node.round, list((yield node.receive(choose.randrange(4))).items())))
        elif action == 7:
            seen.append((yield node.sleep(choose.randrange(3))))
        elif action == 8 and risky:
            node.send_all(bits[: node.bandwidth])
        elif action == 9 and (risky or node.round < 2):
            seen.append(list((yield).items()))
        elif action == 10 and port is not None and (risky or node.round == 0):
            seen.append((yield choose.choice([node.read, node.read_some])(port, length or 1)))
        elif action == 11 and (risky or node.round == 0):
            node.stream_all(bits)
            ports = choose.choice([None, choose.sample(node.ports, choose.randint(0, node.degree))])
            seen.append((yield node.read_each(choose.choice([0, 1, node.bandwidth]), ports)))
    return node.round, seen


@settings(max_examples=600)
@given(networks(max_nodes=5), st.integers(1, 6), st.integers(0, 10**6))
def test_any_program_behaves_as_if_every_round_were_played(graph, bandwidth, seed):
    inputs = [100 * seed + node for node in range(graph.num_nodes)]
    try:
        outputs, trace = naive_run(graph, erratic, bandwidth, inputs)
    except (Oversize, Stuck) as error:
        expected = congest.DeadlockError if isinstance(error, Stuck) else congest.BandwidthError
        with pytest.raises(expected):
            run(erratic, graph, bandwidth, inputs=inputs)
        return
    per_round = Counter()
    for when, _, _, bits in trace:
        per_round[when] += len(bits)
    for traced in (False, True):
        result = run(erratic, graph, bandwidth, inputs=inputs, trace=traced)
        assert result.outputs == outputs
        assert result.rounds == max(per_round, default=0)
        assert result.messages == len(trace)
        assert result.total_bits == per_round.total()
        assert result.max_edge_bits == max((len(message[3]) for message in trace), default=0)
        assert result.bits_per_round.tolist() == [per_round[k + 1] for k in range(result.rounds)]
        assert result.halted.tolist() == [output[0] for output in outputs]
        crossing = [message for message in trace if (message[1] == 0) != (message[2] == 0)]
        assert result.cut_bits([0]) == sum(len(message[3]) for message in crossing)
    assert result.trace == trace
    assert result.cut_trace({0}) == crossing


def test_a_class_runs_like_a_generator():
    class Largest(congest.Program):
        every_round = True

        def start(self):
            self.best = self.node.input
            self.node.send_all(congest.encode(self.best, 4))

        def receive(self, inbox):
            heard = max((int(bits, 2) for bits in inbox.values()), default=0)
            if heard > self.best:
                self.best = heard
                self.node.send_all(congest.encode(heard, 4))
            if self.node.round == 10:
                self.halt(self.best)

    result = run(Largest, inputs=np.array([9, 2, 3]))
    assert (result.outputs, result.rounds, result.halted.tolist()) == ([9, 9, 9], 3, [10] * 3)


def test_silent_rounds_and_long_messages_take_few_turns():
    def program(node):
        yield node.sleep(10**12)
        return len((yield from congest.exchange(node, "10" * 10**5))[0])

    result = run(program, precision=1, max_rounds=10**13)
    assert (result.rounds, result.outputs) == (10**12 + 2 * 10**5, [2 * 10**5] * 3)
    assert result.work.tolist() == [3, 3, 3]
    with pytest.raises(ta.LimitError):
        _ = result.bits_per_round


def test_one_wait_serves_again_and_again():
    def program(node):
        node.stream_all(congest.encode(node.id, 2) * 2)
        halves = node.read_each(2)
        return (yield halves), (yield halves)

    assert run(program, precision=1).outputs[1] == (["00", "10"], ["00", "10"])


def test_a_shared_draw_reads_the_public_bits_like_any_other():
    family = congest.HashFamily(3, 5, 0.1)

    def program(node, shared):
        yield node.sleep(0)
        node.random_bits(node.id // 2, public=True)
        below = partial(node.random_below, public=True)
        member = node.random_member(family) if shared else family.draw(below)
        return member([1, 4]), node.random_bits(30, public=True)

    shared, alone = (run(partial(program, shared=shared)) for shared in (True, False))
    assert (shared.outputs, shared.random_bits) == (alone.outputs, alone.random_bits)
    assert shared.outputs[0] == shared.outputs[1] != shared.outputs[2]


def test_random_bits_are_shared_or_private_and_counted():
    def program(node):
        yield node.sleep(0)
        first = node.random_bits(500, public=True)
        return first, node.random_bits(20 + node.id, public=True), node.random_bits(70)

    def at_once(node):
        yield node.sleep(0)
        return node.random_bits(520, public=True)

    result = run(program)
    firsts, seconds, private = zip(*result.outputs, strict=True)
    assert run(at_once).outputs == [firsts[0] << 20 | seconds[0]] * 3
    assert (len(set(firsts)), len(set(private))) == (1, 3)
    assert (result.public_random_bits, result.private_random_bits) == (522, 210)
    assert result.random_bits == 732
    assert run(program).outputs == result.outputs != run(program, seed=1).outputs


def test_random_below_is_uniform_and_counts_rejected_draws():
    def program(node):
        yield node.sleep(0)
        return Counter(node.random_below(5) for _ in range(2000))

    result = run(program)
    assert all(abs(sum(result.outputs, Counter())[value] - 1200) < 120 for value in range(5))
    assert result.private_random_bits == pytest.approx(6000 * 3 * 8 / 5, rel=0.03)


def twice(node):
    yield node.sleep(2)
    if node.id == 1:
        node.send(1, "101")
        node.send(1, "01")


def behind_a_queue(node):
    if node.id == 2:
        node.stream(0, "1" * 8)
        yield node.sleep()
        node.send(0, "1")


def starved(node):
    if node.id == 0:
        node.send(0, "11")
    elif node.id == 1:
        yield node.read(0, 3)


def chatter(node):
    while True:
        node.send_all("1")
        yield


def busy(node):
    yield node.sleep(node.id + 1)
    for _ in range(100 * node.id):
        pass


def spinning(node):
    yield node.sleep()
    while node.id == 2:
        pass


def hiding(node):
    yield node.sleep()
    with pytest.raises(congest.BudgetError):
        node.charge(10**6)


@pytest.mark.parametrize(
    ("program", "options", "kind", "where"),
    [
        (twice, {}, congest.BandwidthError, (1, 3, 4)),
        (behind_a_queue, {}, congest.BandwidthError, (2, 2, 4)),
        (starved, {}, congest.DeadlockError, (1, 0, 3)),
        (chatter, {}, congest.NonHaltingError, (0, 10_001, 10_000)),
        (chatter, {"max_rounds": 7}, congest.NonHaltingError, (0, 8, 7)),
        (busy, {"budget": "3 n^2"}, congest.BudgetError, (1, 2, 27)),
        (spinning, {"budget": 50}, congest.BudgetError, (2, 1, 50)),
        (spinning, {"max_seconds": 0.1}, congest.NonHaltingError, (2, 1, 0.1)),
        (hiding, {"budget": 9, "count_lines": False}, congest.BudgetError, (0, 1, 9)),
    ],
)
def test_a_broken_rule_names_node_round_and_limit(program, options, kind, where):
    settings = sys.gettrace(), gc.get_threshold(), signal.getsignal(signal.SIGVTALRM)
    with pytest.raises(kind) as caught:
        run(program, **options)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.node, error.round, error.limit) == where
    assert str(error).startswith(f"node {where[0]}, round {where[1]:d}: ")
    assert f"{where[2]:,}" in str(error).split(": ", 1)[1]
    assert settings == (sys.gettrace(), gc.get_threshold(), signal.getsignal(signal.SIGVTALRM))


def test_work_is_turns_charges_and_on_request_lines():
    def program(node):
        node.charge(10 * node.id)
        yield from busy(node)

    assert run(program).work.tolist() == [2, 12, 22]
    counted = run(busy, count_lines=True)
    assert np.diff(counted.work).tolist() == [200, 200]
    assert run(busy, budget=counted.max_work).max_work == counted.max_work
    with pytest.raises(congest.BudgetError):
        run(busy, budget=counted.max_work - 1)


def test_budgets_are_read_as_text_and_never_run():
    for text, value in {"n": 16, "2*n**2": 512, "log^2 n": 16, "1e3": 1000, "n log(n)": 64}.items():
        assert work_allowed(text, 16) == value
    for bad in ("print(1)", "", "n^", "2^n", 0, float("nan"), lambda n: None):
        with pytest.raises(ta.InputError, match="budget"):
            work_allowed(bad, 16)


def test_runs_work_on_other_threads():
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda _: run(congest.flood).rounds, range(4)))
    assert results == [3] * 4


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda node: node.send(0, 1), "string of 0 and 1"),
        (lambda node: node.send_all("0 1"), "string of 0 and 1"),
        (lambda node: node.stream(0, "0b1"), "string of 0 and 1"),
        (lambda node: node.send(1, "1"), "no port 1"),
        (lambda node: node.send(-1, "1"), "port must be"),
        (lambda node: node.read_each(1, [0, 1]), "no port 1"),
        (lambda node: node.charge(-5), "units must be"),
        (lambda node: congest.encode(4, 2), "does not fit"),
        (lambda node: congest.encode(-1, 2), "does not fit"),
        (lambda node: congest.flood(node), "yield from"),
    ],
)
def test_misuse_is_explained_and_located(action, message):
    def program(node):
        yield action(node)

    with pytest.raises(ta.InputError, match=message) as caught:
        run(program)
    assert caught.value.__notes__ == ["in the program of node 0, round 0"]


def test_bad_arguments_are_refused():
    for program, options in [
        (lambda node: 1, {}),
        (dict, {}),
        ("flood", {}),
        (busy, {"inputs": [1]}),
        (busy, {"inputs": {0: 1, 1: 1, 2: 1}}),
        (busy, {"precision": 0}),
        (busy, {"precision": 2**40}),
        (busy, {"max_seconds": 0}),
        (busy, {"graph": nx.DiGraph([(0, 1)])}),
    ]:
        with pytest.raises(ta.InputError):
            run(program, **options)
    with pytest.raises(ta.InputError, match="trace=True"):
        _ = run(busy).trace
    with pytest.raises(ta.InputError, match="side"):
        run(busy).cut_bits([3])


def test_a_network_may_have_no_node():
    assert (run(busy, nx.Graph()).outputs, run(busy, nx.Graph()).rounds) == ([], 0)
