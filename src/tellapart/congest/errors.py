"""The ways in which a run can break the model's rules."""

from typing import Any

from tellapart.runtime.errors import TellapartError


class SimulationError(TellapartError):
    """A node program broke a rule. ``node``, ``round`` and ``limit`` say where and which."""

    def __init__(self, node: int, round: int, limit: float, problem: str) -> None:
        super().__init__(f"node {node}, round {round}: {problem}")
        self.node, self.round, self.limit, self._problem = node, round, limit, problem

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.node, self.round, self.limit, self._problem)


class BandwidthError(SimulationError):
    """An edge was given more bits in one round than width x precision."""


class BudgetError(SimulationError):
    """A node did more local work in one round than its budget allows."""


class DeadlockError(SimulationError):
    """A node waits for bits that nobody will send. The limit is the number that it waits for."""


class NonHaltingError(SimulationError):
    """A node passed the limit on rounds, or on the processor time of one round."""
