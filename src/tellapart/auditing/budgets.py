"""How an audit divides its budget of work. The command line reads this, so it stays light."""

DEFAULT_BUDGET = 4e9
OVER_BUDGET = "over the budget of work (--budget)"


def for_shortcuts(budget: float) -> float:
    """Return the operations that the steps of the shortcut check may take."""
    return 0.1 * budget


def for_isomorphism(budget: float) -> float:
    """Return the operations that the isomorphism test may take."""
    return 10 * max(budget, DEFAULT_BUDGET)


def for_memory(budget: float) -> float:
    """Return the bytes that one model of the search may take."""
    return 2**31 + budget / 8
