"""The round loop. It wakes only the nodes that have something to do, and skips idle rounds."""

from heapq import heappop, heappush
from typing import Any

from tellapart.congest.errors import DeadlockError, NonHaltingError, SimulationError
from tellapart.congest.node import ANY_PORT, NO_PORT, Common, Inbox, Steps, Wait, WaitForEach
from tellapart.congest.wires import Wires
from tellapart.runtime.errors import InputError
from tellapart.runtime.progress import Progress

# A node's state is one of these, or the Wait that it has yielded. A listener has no unread bit,
# so a short message goes straight to its inbox.
_LISTENING = Wait(ANY_PORT, 1, 0, None)
_EXPECTING = Wait(ANY_PORT, 1, 0, None)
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
        self._alarms = [0] * size  # An entry of the calendar is stale unless its date is here.
        self._calendar: dict[int, list[int]] = {}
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
            try:
                wait = programs[node].send(woken[node])
                while wait is not None or unread[node]:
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
        wires, date = self._wires, None
        if wait is None:
            wait = _EXPECTING
        elif type(wait) is not Wait:
            if isinstance(wait, WaitForEach):
                return self._serve_each(node, wait, now)
            raise InputError(
                f"node {node} yielded {repr(wait)[:40]}: yield nothing, or node.read(...), "
                "node.receive(...) or node.sleep(...); run a part with 'yield from'"
            )
        if (port := wait.port) >= 0:
            if not wait.least:
                return ""
            if port in wires.unread[node]:
                if bits := wires.take(node, port, wait.least, wait.most, now):
                    return bits
                date = wires.arrival(node, port, wait.least)
        elif port == ANY_PORT:
            if (inbox := wires.take_all(node, {}, now)) or wait.rounds == 0:
                return inbox
            if wires.unread[node]:
                date = now + 1
        elif wait.rounds == 0:
            return None
        self._states[node] = wait
        if date is not None:
            self._book(node, date)
        elif wait.rounds is not None:
            self._book(node, now + wait.rounds)
        return _LATER

    def _serve_each(self, node: int, wait: WaitForEach, now: int) -> object:
        if not wait.least:
            return [""] * len(wait.ports)
        if self._wires.take_each(node, wait, now):
            heard, wait.heard = wait.heard, []
            return heard
        self._states[node] = wait
        if date := self._wires.arrival(node, wait.port, wait.least):
            self._book(node, date)
        return _LATER

    def _book(self, node: int, date: int) -> None:
        self._alarms[node] = date
        if date in self._calendar:
            self._calendar[date].append(node)
        else:
            self._calendar[date] = [node]
            heappush(self._dates, date)

    def _wake(self, date: int, woken: dict[int, Any]) -> None:
        wires, alarms = self._wires, self._alarms
        for node in self._calendar.pop(date):
            if alarms[node] != date:
                continue
            alarms[node], wait = 0, self._states[node]
            if type(wait) is WaitForEach:
                if (heard := self._serve_each(node, wait, date)) is not _LATER:
                    woken[node] = heard
            elif wait.port >= 0:
                woken[node] = wires.take(node, wait.port, wait.least, wait.most, date)
            elif wait.port == ANY_PORT:
                woken[node] = wires.take_all(node, woken.get(node, {}), date)
            else:
                woken[node] = None

    def _deliver(self) -> dict[int, Inbox]:
        """Put the outbox on the wires, and return the inboxes of the listeners that it wakes."""
        wires, states, now = self._wires, self._states, self._meter.round
        ends, sent, heads, ports = wires.ends, wires.sent, wires.heads, wires.ports
        bandwidth, unread, log = wires.bandwidth, wires.unread, wires.log
        base, next_base = now * bandwidth, (now + 1) * bandwidth
        woken: dict[int, Inbox] = {}
        started: dict[int, int] = {}  # By size, the messages on idle wires: metered together.
        for first, stop, skipped, bits, may_queue in self._outbox:
            if not (size := len(bits)):
                continue
            idle_end, idle = base + size, 0
            idle_until = base if size <= bandwidth or may_queue else -1  # `queue` refuses the rest.
            for arc in range(first, stop):
                if arc == skipped:
                    continue
                if ends[arc] <= idle_until:
                    end = idle_end
                    idle += 1
                else:
                    end = wires.queue(arc, size, may_queue, now)
                ends[arc] = end
                sent[arc] += size
                if log is not None:
                    log.append((arc, end - size, bits))
                head = heads[arc]
                if (wait := states[head]) is _HALTED:
                    continue
                port = ports[arc]
                if wait is _LISTENING and end == idle_end <= next_base:
                    if head in woken:
                        woken[head][port] = bits
                    else:
                        woken[head] = {port: bits}
                    continue
                if port in unread[head]:
                    wires.append(head, port, bits, end)
                else:
                    unread[head][port] = bits, end
                if wait.port == ANY_PORT:
                    self._book(head, now + 1)
                elif wait.port == port and (date := wires.arrival(head, port, wait.least)):
                    self._book(head, date)
            if idle:
                started[size] = started.get(size, 0) + idle
        self._outbox.clear()
        for size, arcs in started.items():
            wires.count(base, size, arcs)
        return woken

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
