"""The round loop. It wakes only the nodes that have something to do, and skips idle rounds."""

from heapq import heappop, heappush
from typing import Any

from tellapart.congest.errors import DeadlockError, NonHaltingError, SimulationError
from tellapart.congest.node import ANY_PORT, NO_PORT, Common, Inbox, Steps, Wait
from tellapart.congest.wires import Wires
from tellapart.runtime.errors import InputError
from tellapart.runtime.progress import Progress

# A node's state is one of these two, or the Wait that it has yielded.
_LISTENING = Wait(ANY_PORT, 1, 0, None)
_HALTED = Wait(NO_PORT, 0, 0, None)
_LATER = object()
_PROGRESS_TURNS = 2**12


class Scheduler:
    """Runs the nodes' generators until all have halted.

    Nodes take their turns in order of id, so that ports fill an inbox in ascending order. What
    they send reaches the wires only when all have had their turn.
    """

    def __init__(self, common: Common, wires: Wires, programs: list[Steps[Any]]) -> None:
        size = len(programs)
        self.outputs: list[Any] = [None] * size
        self.halted = [0] * size
        self.work = [0] * size
        self.max_work = 0
        self._outbox, self._meter, self._wires = common.outbox, common.meter, wires
        self._programs: list[Any] = programs
        self._states = [_LISTENING] * size
        self._running = size
        self._calendar: dict[int, list[tuple[int, Wait]]] = {}
        self._dates: list[int] = []

    def run(self, max_rounds: int) -> None:
        """Play rounds until every node has halted."""
        meter = self._meter
        woken: dict[int, Any] = dict.fromkeys(range(len(self._programs)))
        with Progress("Simulating") as progress:
            while True:
                order = sorted(woken)
                for start in range(0, len(order), _PROGRESS_TURNS):
                    self._take_turns(order[start : start + _PROGRESS_TURNS], woken)
                    progress.advance()
                woken = self._deliver()
                if not self._running:
                    return
                now = meter.round + 1
                if now in self._calendar:
                    self._wake(heappop(self._dates), woken)
                while not woken:
                    if not self._dates:
                        raise self._deadlock()
                    self._wake(now := heappop(self._dates), woken)
                if now > max_rounds:
                    raise NonHaltingError(
                        min(woken),
                        now,
                        max_rounds,
                        f"still running after the limit of {max_rounds:,} rounds: "
                        "make every node return, or raise max_rounds",
                    )
                meter.round = now

    def _take_turns(self, nodes: list[int], woken: dict[int, Any]) -> None:
        meter, programs, states, work = self._meter, self._programs, self._states, self.work
        unread, now, halts = self._wires.unread, meter.round, 0
        for node in nodes:
            meter.node = node
            meter.spent = 1
            value = woken[node]
            try:
                if node in unread and states[node] is _LISTENING:
                    value = self._wires.take_all(node, value, now)
                wait = programs[node].send(value)
                while wait is not None or node in unread:
                    if (value := self._serve(node, wait, now)) is _LATER:
                        break
                    wait = programs[node].send(value)
                else:
                    states[node] = _LISTENING
            except StopIteration as stop:
                states[node] = _HALTED
                programs[node] = None  # Cheaper to free now, while it is in the cache.
                self.outputs[node] = stop.value
                self.halted[node] = now
                halts += 1
            except Exception as error:
                if not isinstance(error, SimulationError):
                    error.add_note(f"in the program of node {node}, round {now}")
                raise
            work[node] += meter.spent
            if meter.spent > self.max_work:
                self.max_work = meter.spent
                meter.charge(0)  # A program may have caught the error of its budget.
        meter.node = -1
        self._running -= halts

    def _serve(self, node: int, wait: object, now: int) -> object:
        """Return what a node waits for, or put the node to sleep and return _LATER."""
        wires = self._wires
        if wait is None:
            wait = _LISTENING
        elif not isinstance(wait, Wait):
            raise InputError(
                f"node {node} yielded {repr(wait)[:40]}: yield nothing, or node.read(...), "
                "node.receive(...) or node.sleep(...); run a part with 'yield from'"
            )
        date = None
        if wait.port >= 0:
            if not wait.least:
                return ""
            date = wires.arrival(node, wait.port, wait.least)
            if date is not None and date <= now:
                return wires.take(node, wait.port, wait.most, now)
        elif wait.port == ANY_PORT:
            if (inbox := wires.take_all(node, {}, now)) or wait.rounds == 0:
                return inbox
            if node in wires.unread:
                date = now + 1
        elif wait.rounds == 0:
            return None
        if date is None and wait.rounds is not None:
            date = now + wait.rounds
        # A copy, since the calendar tells a current entry from a stale one by identity.
        self._states[node] = wait = Wait(wait.port, wait.least, wait.most, wait.rounds)
        if date is not None:
            self._book(date, node, wait)
        return _LATER

    def _book(self, date: int, node: int, wait: Wait) -> None:
        if date in self._calendar:
            self._calendar[date].append((node, wait))
        else:
            self._calendar[date] = [(node, wait)]
            heappush(self._dates, date)

    def _wake(self, date: int, woken: dict[int, Any]) -> None:
        for node, wait in self._calendar.pop(date):
            if self._states[node] is not wait or node in woken:
                continue
            if wait.port >= 0:
                woken[node] = self._wires.take(node, wait.port, wait.most, date)
            else:
                listens = wait.port == ANY_PORT
                woken[node] = self._wires.take_all(node, {}, date) if listens else None

    def _deliver(self) -> dict[int, Inbox]:
        """Put the outbox on the wires, and return the inboxes of the listeners that it wakes."""
        wires, states, now = self._wires, self._states, self._meter.round
        ends, sent, heads, ports = wires.ends, wires.sent, wires.heads, wires.ports
        base = now * wires.bandwidth
        shortcut = wires.bandwidth if wires.log is None else 0
        woken: dict[int, Inbox] = {}
        messages = total = 0
        for first, stop, skipped, bits, may_queue in self._outbox:
            size = len(bits)
            if not size:
                continue
            end, before = base + size, messages
            for arc in range(first, stop):
                if arc == skipped:
                    continue
                head = heads[arc]
                state = states[head]
                if size > shortcut or ends[arc] > base:
                    wires.carry(arc, bits, may_queue, now)
                    if state is _LISTENING and head not in woken:
                        woken[head] = {}
                else:  # The usual case of `carry`: one round's message on an idle wire.
                    ends[arc] = end
                    sent[arc] += size
                    messages += 1
                    if state is _LISTENING:
                        if head in woken:
                            woken[head][ports[arc]] = bits
                        else:
                            woken[head] = {ports[arc]: bits}
                        continue
                if state is not _HALTED:
                    self._hold(head, ports[arc], bits, state, now)
            total += size * (messages - before)
            if size > wires.fullest and messages > before:
                wires.fullest = size
        self._outbox.clear()
        if messages:
            wires.messages += messages
            wires.changes[base] += total  # Only the round of a position matters.
            wires.changes[base + 1] -= total
        return woken

    def _hold(self, node: int, port: int, bits: str, wait: Wait, now: int) -> None:
        self._wires.hold(node, port, bits)
        if wait.port == port:
            if (date := self._wires.arrival(node, port, wait.least)) is not None:
                self._book(date, node, wait)
        elif wait.port == ANY_PORT and wait is not _LISTENING:
            self._book(now + 1, node, wait)

    def _deadlock(self) -> DeadlockError:
        node = next(node for node, state in enumerate(self._states) if state is not _HALTED)
        wait = self._states[node]
        wanted = f"{wait.least:,} bits on port {wait.port}" if wait.port >= 0 else "any message"
        return DeadlockError(
            node,
            self._meter.round,
            wait.least,
            f"deadlock: it waits for {wanted}, and no node will act again "
            f"({self._running:,} of {len(self._states):,} have not halted)",
        )
