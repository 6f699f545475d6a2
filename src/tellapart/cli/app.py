"""The ``tellapart`` program: its commands, and how it ends."""

import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from cyclopts import App, CycloptsError, Parameter

from tellapart.runtime.errors import TellapartError
from tellapart.runtime.files import printable
from tellapart.runtime.progress import always_announce_compilation

BAD_INPUT = 2
_INTERRUPTED, _CLOSED_PIPE = 130, 141

app = App(
    name="tellapart",
    help="What a GNN can and cannot tell apart in your data, and the cheapest fix.",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
# A command's module loads only when that command runs.
for _name, _summary in {
    "audit": "Find what limits a GNN on a data set.",
    "compare": "Find the cheapest model that separates two graphs.",
    "hash": "Print a fingerprint for each graph.",
    "features": "Write closed walks, resistances and other features to a file.",
    "simulate": "Run one WL step under a limit on width and precision.",
    "reproduce": "Rerun an experiment of the papers.",
}.items():
    app.command(f"tellapart.cli.{_name}:run", name=_name, help=_summary)


def run(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status. A command may return its own status."""
    always_announce_compilation()
    try:
        status = app(arguments, exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Quiets the last flush.
        return _CLOSED_PIPE
    except CycloptsError as error:
        return _fail(f"{' '.join(str(error).split())} See --help.")
    except (TellapartError, OSError) as error:
        return _fail(error)
    except MemoryError:
        return _fail("out of memory: use a smaller input or a cheaper model")
    return status if isinstance(status, int) else 0


def _fail(message: object) -> int:
    print(f"tellapart: {printable(message)}", file=sys.stderr)
    return BAD_INPUT


def main() -> NoReturn:
    """The entry point of the installed command."""
    sys.exit(run())
