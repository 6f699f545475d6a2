"""What people call their columns, their parts and their missing values, and how numbers look."""

import re
from collections.abc import Iterable
from functools import lru_cache

from tellapart.graphs.annotations import PART_NAMES

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "<na>", "?"})

END_WORDS = (
    ({"head", "subject"}, {"tail", "object"}),
    (
        {"source", "src", "from", "start", "origin", "tail", "u", "parent"},
        {"target", "dst", "dest", "destination", "to", "end", "head", "v", "child"},
    ),
)
"""Words for the two ends of an edge. Knowledge graphs run from head to tail."""

INDEX_WORDS = frozenset({"id", "ids", "idx", "index", "row", "unnamed"})
ID_WORDS = INDEX_WORDS | {"node", "vertex", "graph", "name", "cid"}
LABEL_WORDS = frozenset({"label", "labels", "class", "target", "y", "category"})
WEIGHT_WORDS = frozenset({"weight", "weights", "w"})
TIME_WORDS = frozenset({"time", "timestamp", "ts", "date", "datetime", "year", "created"})
MEASURE_WORDS = TIME_WORDS | WEIGHT_WORDS - {"w"}
"""Words that no column of nodes has in its name."""

SPLIT_WORDS = frozenset({"split", "part", "partition", "subset", "set", "fold"})
HEADER_WORDS = ID_WORDS.union(
    *END_WORDS[0], *END_WORDS[1], LABEL_WORDS, WEIGHT_WORDS, SPLIT_WORDS, {"smiles"}
)

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_]+")
_NUMBER = re.compile(r"[-+]?(?:\d[\d.,]*|[.,]\d+)(?:[eE][-+]?\d+)?", re.ASCII)


def is_number(cell: str) -> bool:
    """Return whether a cell is written like a number."""
    return _NUMBER.fullmatch(cell) is not None


@lru_cache(maxsize=256, typed=True)
def words(name: object) -> tuple[str, ...]:
    """Return the words of a name, in lower case.

    >>> words("FromNodeId"), words("CSL_train.txt")
    (('from', 'node', 'id'), ('csl', 'train', 'txt'))
    """
    return tuple(map(str.lower, _WORD.findall(str(name))))


def has_header_words(row: Iterable[str], least: int) -> bool:
    """Whether enough cells are usual column names. ``node1`` is one, but may be an id as well."""
    names = [found for cell in row if (found := words(cell))]
    known = [name for name in names if not name[-1].isdigit() and HEADER_WORDS.intersection(name)]
    return sum(len(name) > 1 or len(name[0]) > 1 for name in known) >= least and not any(
        word.isdigit() for name in known for word in name
    )


def part_name(name: object) -> str | None:
    """Return the one usual part that a name such as ``val_mask`` or ``CSL_train.txt`` speaks of."""
    parts = {PART_NAMES[word] for word in words(name) if word in PART_NAMES}
    return parts.pop() if len(parts) == 1 else None


def is_named_for_part(name: object) -> bool:
    """Return whether a column's name says nothing but a part, as ``test_mask`` does."""
    return bool(part_name(name)) and set(words(name)) <= {*PART_NAMES, "mask", "is", "in", "idx"}


def shown(value: object) -> str:
    """Return a cell or an id for a message: quoted if it is text, and cut if it is long."""
    return repr(f"{value[:37]}..." if isinstance(value, str) and len(value) > 40 else value)
