"""The errors that tellapart raises on purpose. The command line prints each as one line."""

import difflib
import importlib
from collections.abc import Collection
from numbers import Integral
from types import ModuleType


class TellapartError(Exception):
    """The root of every error that tellapart raises on purpose."""


class InputError(TellapartError, ValueError):
    """An argument or a file cannot be used. The message says what, where and what to do."""


class LimitError(TellapartError):
    """A request was refused, before it started, because it would pass a limit."""


class MissingExtraError(TellapartError, ImportError):
    """A feature needs an optional dependency that is not installed."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"this feature needs {error.name}, which comes with the '{extra}' extra: "
            f'run pip install ".[{extra}]" in your copy of tellapart'
        ) from None


def require_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Refuse a value that is not one of the choices, naming the nearest."""
    if isinstance(value, str) and value in choices:
        return
    nearest = difflib.get_close_matches(str(value).lower(), choices, n=1)
    hint = f"did you mean {nearest[0]!r}? " if nearest else ""
    raise InputError(f"unknown {name} {value!r}: {hint}choose from {', '.join(choices)}")


def require_count(name: str, value: object, least: int = 0) -> int:
    """Return a whole number of at least ``least`` as an ``int``, or refuse it."""
    if type(value) is int and value >= least:
        return value
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)
