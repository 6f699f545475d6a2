"""The text forms of the built-in tests and steps."""

import difflib
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple, TypeVar

from tellapart.models.distance_wl import ResistanceWL, ShortestPathWL
from tellapart.models.iso import Isomorphism
from tellapart.models.parts import Step, Test
from tellapart.models.plain_wl import PlainWL
from tellapart.models.steps import PairResistance, Resistance, Substructures, VirtualNode, Walks
from tellapart.models.subgraph_wl import SubgraphWL
from tellapart.models.tuple_wl import TupleWL
from tellapart.refinement.subgraph_kernels import DELETED, MARKED
from tellapart.runtime.errors import InputError

_Part = TypeVar("_Part")
_NUMBER = re.compile("[0-9]+")
_PLACEHOLDER = re.compile("[KR]")


class _Range(NamedTuple):
    least: int
    usual: int
    most: int = 10**9


def _tuples(order: int, folklore: bool) -> Test:
    return PlainWL() if order == 1 else TupleWL(order, folklore)


TESTS: Mapping[str, Callable[..., Test]] = {
    "wl": PlainWL,
    "spd-wl": ShortestPathWL,
    "rd-wl": ResistanceWL,
    "marked-wl": partial(SubgraphWL, MARKED),
    "deleted-wl": partial(SubgraphWL, DELETED),
    "ego-wl:R": SubgraphWL,
    "K-wl": partial(_tuples, folklore=False),
    "K-fwl": partial(_tuples, folklore=True),
    "iso": Isomorphism,
}
STEPS: Mapping[str, Callable[..., Step]] = {
    "walks:K": Walks,
    "rwse:K": partial(Walks, operator="random-walk"),
    "cycles:K": partial(Substructures, kind="cycles"),
    "cliques:K": partial(Substructures, kind="cliques"),
    "resistance": Resistance,
    "pair-resistance": PairResistance,
    "virtual-node": VirtualNode,
}
_RANGES = {
    "ego-wl:R": _Range(1, 2),
    "K-wl": _Range(1, 3, 60),  # An array has at most 64 axes.
    "K-fwl": _Range(1, 2, 60),
    "walks:K": _Range(1, 8),
    "rwse:K": _Range(1, 16),
    "cycles:K": _Range(3, 6),
    "cliques:K": _Range(3, 4),
}


def parse_test(text: str) -> Test:
    """Return the test of that name."""
    if _form_of(text, STEPS):
        raise InputError(f"{text!r} is a step, and a model starts with a test: try 'wl+{text}'")
    return _parse(text, TESTS, "test")


def parse_step(text: str) -> Step:
    """Return the step of that name."""
    if _form_of(text, TESTS):
        raise InputError(f"{text!r} is a test: a model has one, before its steps")
    return _parse(text, STEPS, "step")


def _form_of(text: str, parts: Mapping[str, object]) -> str | None:
    plain = text.strip().lower()
    matching = (f for f in parts if re.fullmatch(_PLACEHOLDER.sub("[0-9]{1,18}", f), plain))
    return next(matching, None)


def _parse(text: str, parts: Mapping[str, Callable[..., _Part]], kind: str) -> _Part:
    numbers = _NUMBER.findall(text)
    if (form := _form_of(text, parts)) is None:
        raise InputError(
            f"unknown {kind} {text!r}: {_nearest(text, parts, numbers)}choose from "
            f"{', '.join(parts)}, as in wl+walks:8"
        )
    if form not in _RANGES:
        return parts[form]()
    least, _, most = _RANGES[form]
    if not least <= int(numbers[0]) <= most:
        raise InputError(f"the number in {form} must be from {least} to {most:,}, not {numbers[0]}")
    return parts[form](int(numbers[0]))


def _nearest(text: str, parts: Mapping[str, object], numbers: list[str]) -> str:
    def filled(form: str) -> str:
        least, usual, most = _RANGES.get(form, _Range(0, 0))
        valid = numbers and len(numbers[0]) < 10 and least <= int(numbers[0]) <= most
        return _PLACEHOLDER.sub(numbers[0] if valid else str(usual), form)

    names = difflib.get_close_matches(text.lower(), list(map(filled, parts)), n=3, cutoff=0.5)
    return f"did you mean {' or '.join(map(repr, names))}? " if names else ""
