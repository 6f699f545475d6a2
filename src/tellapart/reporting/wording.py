"""How numbers and ids read, in findings and in every form of the report."""

from typing import Any


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "graph"), counted(1200, "class")
    ('1 graph', '1,200 classes')
    """
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")


def agreeing(count: int, singular: str = "is", plural: str = "are") -> str:
    """
    >>> agreeing(1), agreeing(2, "has", "have")
    ('is', 'have')
    """
    return singular if count == 1 else plural


def score_text(score: float | None, is_error: bool = False, digits: int = 1) -> str:
    """Write a score. A share that is not 1 never reads as 100%.

    >>> score_text(0.886), score_text(0.99996), score_text(1.0), score_text(0.001475, True)
    ('88.6%', '99.996%', '100%', '0.001475')
    """
    if score is None:
        return "-"
    if is_error:
        return f"{score:.{digits + 3}g}"
    while score < 1 and round(100 * score, digits) == 100 and digits < 12:
        digits += 1
    return f"{100 * score:.{digits}f}".rstrip("0").rstrip(".") + "%"


def id_text(name: Any) -> str:
    """Write an item's id, which is a list for edges, links and nodes of several graphs."""
    return f"({', '.join(map(str, name))})" if isinstance(name, list) else str(name)


def cost_text(operations: float) -> str:
    """
    >>> cost_text(1234567)
    '1.2e6'
    """
    return f"{operations:.1e}".replace("e+0", "e").replace("e+", "e")
